//! File names, as POSIX has them.

use super::{Sequence, plain_constant, text};
use crate::interpreter::{Call, Interpreter};
use crate::paths::file_name;
use crate::value::{Kind, Piece, Shape, Source, Spot, Standing, Value};

pub(crate) fn basename(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let unknown = |value: &Value| after_last_slash(value).unwrap_or_else(|| text::substring(value));
    on_any_machine(text::on_constants(interpreter, call, |path| Some(Value::str(file_name(path))), unknown))
}

/// A file's own name is the same in every checkout.
pub(crate) fn on_any_machine(name: Value) -> Value {
    let is_other = |source| !matches!(source, Source::Host | Source::HostPath);
    if name.has_reads() { name.with(|facts| facts.reads = facts.reads.filtered(is_other)) } else { name }
}

/// The end of a path whose directory is written out, though other parts are unknown.
fn after_last_slash(path: &Value) -> Option<Value> {
    let Shape::Text(text) = path.shape() else { return None };
    let (index, start) = text.pieces.iter().enumerate().rev().find_map(|(index, piece)| match piece {
        Piece::Literal(text, at) if text.contains('/') => Some((index, Piece::Literal(file_name(text).into(), *at))),
        _ => None,
    })?;
    let pieces = std::iter::once(start).chain(text.pieces[index + 1..].iter().cloned()).collect();
    Some(path.part(&Value::concat(pieces)).weakened(Standing::Data).depending_on(&path.facts().reads))
}

pub(crate) fn dirname(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    text::cut(interpreter, call, |path| {
        let head = &path[..path.len() - file_name(path).len()];
        Some(Some(head.trim_end_matches('/')).filter(|trimmed| !trimmed.is_empty()).unwrap_or(head))
    })
}

/// The path without its extension, and the extension with its dot.
pub(crate) fn split_extension(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    text::split_by(interpreter, call, |path| {
        let name = file_name(path).trim_start_matches('.');
        let extension = name.rfind('.').map_or(0, |dot| name.len() - dot);
        Some(<[&str; 2]>::from(path.split_at(path.len() - extension)).into())
    })
}

/// Joins a list of parts, of which an absolute one starts anew.
pub(crate) fn join(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    if call.subject().kind() == Kind::Text {
        return call.subject();
    }
    Sequence::each(interpreter, call, |_, parts| {
        let mut pieces = Vec::new();
        let mut needs_slash = false;
        for part in parts.all() {
            let text = plain_constant(part);
            if text.as_ref().is_some_and(|text| text.starts_with('/')) {
                pieces.clear();
            } else if needs_slash {
                pieces.push(Piece::Literal("/".into(), call.spot.at));
            }
            needs_slash = text.is_none_or(|text| !text.is_empty() && !text.ends_with('/'));
            pieces.push(Piece::operand(part.clone(), call.spot));
        }
        parts.stamp(Value::concat(pieces))
    })
}

/// Any path that a shell pattern matches. It keeps the pattern's literal parts, for linking.
pub(crate) fn matching(glob: &Value, spot: Spot) -> Value {
    let unknown = || Piece::operand(Value::unknown(Kind::Text), spot);
    let of_pattern = |pattern: &String| {
        let mut pieces = Vec::new();
        let mut rest = pattern.as_str();
        while let Some(at) = rest.find(['*', '?', '[', '{']) {
            pieces.extend([Piece::Literal(rest[..at].into(), spot.at), unknown()]);
            let is_bracket = rest[at..].starts_with(['[', '{']);
            rest = &rest[at + rest[at..].find([']', '}']).filter(|_| is_bracket).unwrap_or(0) + 1..];
        }
        pieces.push(Piece::Literal(rest.into(), spot.at));
        pieces.retain(|piece| !matches!(piece, Piece::Literal(text, _) if text.is_empty()));
        Value::concat(pieces)
    };
    Value::one_of(glob.patterns().iter().map(of_pattern)).weakened(Standing::Data)
}
