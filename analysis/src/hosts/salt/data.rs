//! YAML as Salt reads it.

use renderlint_parser::yaml::{self, Schema, Style};

use super::pillar::united;
use crate::evidence::Evidence;
use crate::interpreter::{Call, Interpreter};
use crate::layout::document::{Node, read_yaml};
use crate::libraries::operations;
use crate::tracker::Tracker;
use crate::value::{Kind, Secret, Shape, Standing, Value, from_yaml};
use crate::{FileId, Location};

/// The scalars that Salt reads otherwise than YAML 1.1 does, and those that a renderer decrypts.
fn special(text: &str, is_plain: bool, at: Location) -> Option<Value> {
    let secret = |why| Value::unknown(Kind::Text).secret(&Secret::new(why, Some(at)));
    let value = match text.trim_start() {
        text if text.starts_with("-----BEGIN PGP MESSAGE-----") => secret(Evidence::Gpg),
        text if text.starts_with("NACL[") => secret(Evidence::Nacl),
        // `0644` is 644, so no digit is lost.
        digits if is_plain && digits.starts_with('0') && digits.bytes().all(|byte| matches!(byte, b'0'..=b'7')) => {
            Value::int(digits.parse().ok()?)
        }
        _ => return None,
    };
    Some(value.defined_at(at))
}

/// A file without tags.
pub(super) fn plain(unit: &Tracker<'_>, file: FileId) -> Value {
    let Some(documents) = unit.yaml(file) else { return Value::unknown(Kind::Any) };
    let mut special = |node: &yaml::Node| {
        let yaml::Kind::Scalar(scalar) = &node.kind else { return None };
        special(&scalar.text, scalar.style == Style::Plain && node.tag.is_none(), Location { file, span: node.span })
    };
    let read = |node| from_yaml(node, file, Schema::Yaml11, unit.policy, &mut special);
    documents.first().map_or_else(|| Value::of(Shape::Null), read)
}

/// What a template wrote, on any way through it.
pub(super) fn rendered(unit: &Tracker<'_>, output: &Value) -> Value {
    united(read_yaml(unit, output, Schema::Yaml11).iter().map(|document| of(unit, document)).collect())
}

/// A node's value, with what each key's name says.
pub(super) fn of(unit: &Tracker<'_>, node: &Node) -> Value {
    let whole = node.value();
    // A hole brings its own value, which was defined elsewhere.
    let is_written_here = whole.facts().origin == Some(node.at);
    let value = match (node.literal(), whole.shape()) {
        (Some((text, style)), shape) => special(text, style == Style::Plain, node.at).unwrap_or_else(|| match shape {
            Shape::Text(_) => Value::str(text).defined_at(node.at),
            _ => whole.clone(),
        }),
        (_, Shape::List(_)) if is_written_here => {
            Value::list(node.items().iter().map(|item| of(unit, item)).collect(), None).defined_at(node.at)
        }
        (_, Shape::Map(_)) if is_written_here => {
            let entry = |(key, value): (Node, Node)| {
                let key = key.text();
                (key.clone(), key.iter().fold(of(unit, &value), |value, key| value.named(key, None, unit.policy)))
            };
            Value::keyed(node.entries().into_iter().map(entry)).defined_at(node.at)
        }
        _ => whole.clone(),
    };
    let is_scalar = !matches!(value.kind(), Kind::Map | Kind::List);
    if node.dormant && is_scalar { value.weakened(Standing::Supposed) } else { value }
}

/// What `load_yaml` makes of a string, or of the text of a block.
pub(super) fn loaded(interpreter: &Interpreter<'_>, call: &Call, text: &Value) -> Value {
    match text.shape() {
        Shape::Text(written) if written.is_output => rendered(interpreter.unit, text),
        _ => {
            let call = Call::within(call, &call.name, call.style, vec![text.clone()]);
            operations::data::parsed(interpreter, &call, Schema::Yaml11)
        }
    }
}
