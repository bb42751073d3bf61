//! What `values.schema.json` says of the values that no file sets.

use renderlint_parser::yaml::{Node, Schema};
use rustc_hash::FxHashMap;

use super::charts::Chart;
use crate::evidence::Evidence;
use crate::tracker::Tracker;
use crate::value::{Kind, Secret, Shape, Standing, Value, from_yaml};
use crate::{FileId, Location};

pub(super) fn applied(unit: &Tracker<'_>, chart: &Chart, values: Value) -> Value {
    let Some(file) = unit.find(&format!("{}/values.schema.json", chart.directory)) else { return values };
    let documents = unit.yaml(file.id()).unwrap_or_default();
    documents.first().and_then(|root| Described { unit, file: file.id() }.value(root, &values)).unwrap_or(values)
}

struct Described<'a> {
    unit: &'a Tracker<'a>,
    file: FileId,
}

impl Described<'_> {
    /// `None` when the schema adds nothing to the value.
    fn value(&self, schema: &Node, value: &Value) -> Option<Value> {
        let text = |key| schema.get(key).and_then(Node::text);
        let at = Location { file: self.file, span: schema.span };
        let is_unset = value.is_unset();
        let supposed = |value: Value| value.weakened(Standing::Supposed).defined_at(at);
        if let Some(properties) = schema.get("properties").filter(|_| is_unset || value.kind() == Kind::Map) {
            return self.fields(properties, value);
        }
        if text("format") == Some("password") || text("writeOnly") == Some("true") {
            let value = if is_unset { supposed(Value::unknown(Kind::Text)) } else { value.clone() };
            return Some(value.secret(&Secret::new(Evidence::Schema, Some(at))));
        }
        let read = |node| supposed(from_yaml(node, self.file, Schema::Go, self.unit.policy, &mut |_| None));
        let others: Vec<_> = match (schema.get("enum"), text("type").filter(|_| is_unset)) {
            (Some(choices), _) => choices.items().iter().map(read).collect(),
            (_, Some("boolean")) => vec![supposed(Value::unknown(Kind::Bool))],
            (_, Some("integer" | "number")) => vec![supposed(Value::unknown(Kind::Number))],
            (_, Some("array")) => vec![supposed(Value::unknown(Kind::List))],
            (_, Some("object")) => vec![supposed(Value::unknown(Kind::Map))],
            _ => return None,
        };
        Some(Value::one_of(std::iter::once(value.clone()).chain(others)))
    }

    fn fields(&self, properties: &Node, whole: &Value) -> Option<Value> {
        let mut entries = match whole.shape() {
            Shape::Map(map) => map.entries.clone(),
            Shape::OneOf(_) => return None,
            _ => Vec::new(),
        };
        let positions: FxHashMap<_, usize> = entries.iter().map(|(key, _)| key.clone()).zip(0..).collect();
        let mut is_changed = false;
        for (key, schema) in properties.entries() {
            let key = key.text()?.into();
            let position = positions.get(&key).copied();
            let known = position.map_or_else(Value::absent, |at| entries[at].1.clone());
            let Some(value) = self.value(schema, &known) else { continue };
            let value = value.named(&key, None, self.unit.policy);
            is_changed = true;
            match position {
                Some(at) => entries[at].1 = value,
                None => entries.push((key, value)),
            }
        }
        let described = is_changed.then(|| whole.reshaped(Value::map(entries, None).shape().clone()))?;
        Some(match whole.kind() {
            Kind::Map => described,
            _ => Value::one_of([whole.clone(), described.weakened(Standing::Supposed)]),
        })
    }
}
