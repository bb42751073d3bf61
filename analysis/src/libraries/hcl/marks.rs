//! The `sensitive` mark.

use std::rc::Rc;

use renderlint_parser::ast::Name;

use crate::Location;
use crate::evidence::{Evidence, Heuristic};
use crate::policy::Policy;
use crate::value::{Kind, List, Map, Mark, Secret, Shape, Value};

/// Gives a value the mark that hides it in a plan. A switch or a number stays no secret.
pub(crate) fn sensitive(value: &Value, why: Evidence, at: Location, policy: &Policy) -> Value {
    marked(value, &Rc::new(Secret { why, at: Some(at), mark: Mark::Kept }), 2, policy)
}

/// A collection is marked part by part, for so many `levels`.
fn marked(value: &Value, secret: &Rc<Secret>, levels: u32, policy: &Policy) -> Value {
    let inner = |part: &Value| marked(part, secret, levels - 1, policy);
    value.each(|value| match value.shape() {
        Shape::Map(map) if levels > 0 => {
            let entry = |(key, part): &(Name, Value)| {
                (
                    key.clone(),
                    if policy.is_surely_plain_field(key) {
                        part.clone().silenced_by(Heuristic::PlainField)
                    } else {
                        inner(part)
                    },
                )
            };
            let entries = map.entries.iter().map(entry).collect();
            value.reshaped(Shape::Map(Rc::new(Map::new(entries, map.rest.as_ref().map(inner)))))
        }
        Shape::List(list) if levels > 0 => {
            let items = list.items.iter().map(inner).collect();
            value.reshaped(Shape::List(Rc::new(List { items, rest: list.rest.as_ref().map(inner) })))
        }
        _ if matches!(value.kind(), Kind::Bool | Kind::Number) => value.clone(),
        _ => value.clone().secret(secret),
    })
}
