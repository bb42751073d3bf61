//! The `sensitive` mark.

use std::rc::Rc;

use renderlint_parser::ast::Name;

use crate::value::{Kind, List, Map, Mark, Secret, Shape, Value};
use crate::{Location, names};

/// Fields that are no secret just because the object around them is marked.
const PUBLIC_FIELDS: &[&str] = &[
    "id", "name", "user", "username", "host", "hostname", "endpoint", "port", "region", "database", "version", "type",
];

/// Gives a value the mark that hides it in a plan. A switch or a number stays no secret.
pub(crate) fn sensitive(value: &Value, why: &'static str, at: Location) -> Value {
    marked(value, &Rc::new(Secret { why, at: Some(at), mark: Mark::Kept }), 2)
}

/// A collection is marked part by part, for so many `levels`.
fn marked(value: &Value, secret: &Rc<Secret>, levels: u32) -> Value {
    let inner = |part: &Value| marked(part, secret, levels - 1);
    value.each(|value| match value.shape() {
        Shape::Map(map) if levels > 0 => {
            let entry = |(key, part): &(Name, Value)| {
                (key.clone(), if names::ends_in(key, PUBLIC_FIELDS) { part.clone() } else { inner(part) })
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
