//! The `sensitive` mark.

use std::rc::Rc;

use renderlint_parser::ast::Name;

use crate::Location;
use crate::evidence::{Evidence, Heuristic};
use crate::policy::Policy;
use crate::value::{Kind, Mark, Secret, Shape, Value};

/// Gives a value the mark that hides it in a plan. A switch or a number stays no secret.
pub(crate) fn sensitive(value: &Value, why: Evidence, at: Location, policy: &Policy) -> Value {
    marked(value, &Rc::new(Secret { why, at: Some(at), mark: Mark::Kept }), 2, policy)
}

/// A collection is marked part by part, for so many `levels`.
fn marked(value: &Value, secret: &Rc<Secret>, levels: u32, policy: &Policy) -> Value {
    let inner = |key: Option<&Name>, part: &Value| match key {
        Some(key) if policy.is_surely_plain_field(key) => part.clone().silenced_by(Heuristic::PlainField),
        _ => marked(part, secret, levels - 1, policy),
    };
    value.each(|value| match value.shape() {
        Shape::Map(_) | Shape::List(_) if levels > 0 => value.map_parts(inner),
        _ if matches!(value.kind(), Kind::Bool | Kind::Number) => value.clone(),
        _ => value.clone().secret(secret),
    })
}
