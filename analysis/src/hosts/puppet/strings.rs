//! The functions that make and change strings.

use super::types;
use crate::escape::Escape;
use crate::interpreter::{Call, Interpreter};
use crate::libraries::operations::regex::{self, Pattern};
use crate::libraries::operations::text;
use crate::libraries::ruby;
use crate::value::{Alphabet, Kind, Piece, Read, Shape, Source, Spot, Value};

/// A string of several lines is a template in its own right. Any other is one string of data.
pub(super) fn interpolated(_: &mut Interpreter<'_>, call: &Call) -> Value {
    let piece = |(value, spot): (&Value, &Spot)| match value.shape() {
        Shape::Str(text) if value.facts().origin == Some(spot.at) => Piece::Literal(text.clone(), spot.at),
        _ => Piece::operand(value.clone(), Spot { nested: false, ..*spot }),
    };
    let pieces: Vec<_> = call.arguments.iter().zip(&call.spots).map(piece).collect();
    let has_lines = pieces.iter().any(|piece| matches!(piece, Piece::Literal(text, _) if text.contains('\n')));
    if has_lines { Value::output(pieces) } else { Value::concat(pieces) }.defined_at(call.spot.at)
}

/// `String(value, format)`. It writes collections and floats in a notation of its own.
pub(super) fn converted(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    if let Some((_, [])) = types::parts(&call.subject())
        && let Shape::Handle(name) = call.subject().shape()
    {
        return call.subject().reshaped(Shape::Str(name.clone()));
    }
    let is_scalar = |value: &Value| !matches!(value.kind(), Kind::List | Kind::Map);
    let is_plain = call.arguments.len() == 1 && call.subject().alternatives().iter().all(is_scalar);
    if is_plain { text::string(interpreter, call) } else { call.derived(Kind::Text) }
}

pub(super) fn index(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let wanted = call.arguments.get(1).and_then(Value::constant);
    let position = |text: &str| {
        let found = text.find(wanted.as_deref()?).map(|at| text[..at].chars().count() as i64);
        Some(found.map_or_else(|| Value::of(Shape::Null), Value::int))
    };
    text::on_constants(interpreter, call, position, |value| Value::derived(Kind::Number, [value]))
}

pub(super) fn split(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let separator = call.arguments.get(1).and_then(types::pattern).and_then(|pattern| pattern.literal());
    text::split_by(interpreter, call, |text| Some(text.split_terminator(separator.as_deref()?).collect()))
}

/// `regsubst(target, pattern, replacement, flags)`
pub(super) fn regsubst(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let subject = call.subject();
    if subject.alternatives().iter().any(|value| value.kind() == Kind::List) {
        return Value::list_of(call.derived(Kind::Text));
    }
    let (Some(pattern), Some(flags)) = (call.arguments.get(1).and_then(types::pattern), call.text(3, "flags", ""))
    else {
        return call.derived(Kind::Text);
    };
    let is_global = flags.contains('G');
    let has_table = call.arguments.get(2).is_some_and(|replacement| replacement.kind() == Kind::Map);
    match pattern.source.as_str() {
        _ if is_global && has_table && interpreter.unit.is_preview() => {
            regex::replaced_from(interpreter, call, &pattern, &call.arguments[2])
        }
        "[&<>]" if is_global && has_table => call.escaped(Escape::Xml { quotes: false }),
        "[&<>\"']" if is_global && has_table => call.escaped(Escape::Xml { quotes: true }),
        source if source.contains("---") && call.text(2, "replacement", "").is_some_and(|text| text.is_empty()) => {
            without_marker(&subject)
        }
        _ => {
            let pattern =
                (!flags.contains(['E', 'M'])).then(|| Pattern { ignore_case: flags.contains('I'), ..pattern });
            let changed = ruby::substitute_matches(interpreter, call, pattern, (!is_global).then_some(1));
            match changed.shape() {
                Shape::Escaped(_) => changed,
                // A whole template that is tidied is still judged as it was written.
                _ if subject.alternatives().iter().any(Value::is_output) => subject,
                // The pattern may well be there to take out what would break.
                _ => changed.with(|facts| facts.alphabet = Alphabet::Opaque),
            }
        }
    }
}

/// YAML without the `---` that starts it.
fn without_marker(yaml: &Value) -> Value {
    yaml.each(|yaml| match yaml.shape() {
        Shape::Escaped(escaped) if matches!(escaped.escape, Escape::Prefix(_)) => escaped.inner.clone(),
        _ => yaml.clone(),
    })
}

/// Each of these reads the clock unless it is given a time.
pub(super) fn time(_: &mut Interpreter<'_>, call: &Call) -> Value {
    let reads_clock = match call.name.as_str() {
        "Timestamp" => call.arguments.is_empty(),
        "strftime" => matches!(call.subject().shape(), Shape::Str(_)),
        _ => true,
    };
    let value = call.derived(Kind::Text);
    if reads_clock { value.reading(Read::new(Source::Clock, &call.name, call.spot)) } else { value }
}
