//! `Sensitive` values.
//!
//! Nearly everything that turns one into text gives its placeholder, so it carries that mark until it reaches one of
//! the places that know it: `unwrap`, an EPP tag, or a resource's content.

use std::rc::Rc;

use crate::Location;
use crate::evidence::Evidence;
use crate::value::{Kind, Mark, Piece, Secret, Shape, Value};

const PLACEHOLDER: Mark = Mark::Placeholder("Sensitive [value redacted]");

pub(super) fn wrap(value: Value, at: Option<Location>) -> Value {
    value.each(|value| match value.kind() {
        Kind::Null => value.clone(),
        _ => value.clone().secret(&Rc::new(Secret {
            why: Evidence::SensitiveValue,
            at: at.or(value.facts().origin),
            mark: PLACEHOLDER,
        })),
    })
}

/// A secret that may or may not come wrapped.
pub(super) fn perhaps(at: Option<Location>) -> Rc<Secret> {
    Secret::new(Evidence::SensitiveType, at)
}

pub(super) fn is_wrapped(value: &Value) -> bool {
    value.facts().secret.as_ref().is_some_and(|secret| secret.mark == PLACEHOLDER)
}

pub(super) fn may_be_wrapped(value: &Value) -> bool {
    is_wrapped(value) || value.facts().secret.as_ref().is_some_and(|secret| secret.why == Evidence::SensitiveType)
}

/// Wrapping a whole template or collection says nothing of which part is the secret.
fn remarked(value: &Value, mark: Mark) -> Value {
    let is_whole = matches!(value.shape(), Shape::Text(text) if text.is_output || has_secret_hole(&text.pieces))
        || matches!(value.shape(), Shape::Map(map) if !map.entries.is_empty());
    let secret = value.facts().secret.as_ref().filter(|_| !is_whole);
    let secret = secret.map(|secret| Rc::new(Secret { mark, ..Secret::clone(secret) }));
    value.clone().with(|facts| facts.secret.clone_from(&secret))
}

fn has_secret_hole(pieces: &[Piece]) -> bool {
    pieces.iter().any(|piece| matches!(piece, Piece::Hole(hole) if hole.value.has_secret()))
}

pub(super) fn unwrap(value: &Value, at: Location) -> Value {
    value.each(|value| if is_wrapped(value) { remarked(value, Mark::Stripped(at)) } else { value.clone() })
}

/// The value as a place that knows `Sensitive` takes it.
pub(super) fn accepted(value: &Value) -> Value {
    value.each(|value| if is_wrapped(value) { remarked(value, Mark::Kept) } else { value.clone() })
}

/// EPP writes the secret of a tag that is `Sensitive`, and wraps its whole output.
pub(super) fn epp_output(output: Value) -> Value {
    let (Shape::Text(text), true) = (output.shape(), output.has_secret()) else { return output };
    let first = Piece::holes(&text.pieces).find(|hole| hole.value.alternatives().iter().any(is_wrapped));
    let Some(first) = first.map(|hole| hole.tag) else { return output };
    wrap(Value::output(Piece::refilled(&text.pieces, |hole| accepted(&hole.value))), Some(first))
}
