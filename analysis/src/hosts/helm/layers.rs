//! How Helm puts a release's values together: its files and flags first, and then the chart's defaults below them.

use renderlint_parser::ast::Name;

use super::values::{Values, empty, merged};
use crate::Location;
use crate::resources::releases::{Layer, Release};
use crate::value::{Kind, Shape, Standing, Value};

impl Values<'_> {
    /// What the release gives, before any default. A null is still there.
    pub fn given_by(&self, release: &Release) -> Value {
        let laid =
            |below: Value, layer| Some(self.laid(&below, layer)).filter(|it| it.kind() == Kind::Map).unwrap_or(below);
        release.layers.iter().fold(empty(), laid)
    }

    fn laid(&self, below: &Value, layer: &Layer) -> Value {
        let null = || Value::of(Shape::Null);
        match layer {
            Layer::File(file) => {
                self.part_of(*file, &[]).map_or_else(null, |own| merged(below, &own, |_, own| own.clone()))
            }
            Layer::Scalar(written) => self.read(self.unit.file(written.0).id(), &written.1),
            Layer::Flag { at, text, is_string } => flag(text, *is_string).defined_at(*at),
            Layer::Unknown(at) => Value::data(Kind::Any).defined_at(*at),
            Layer::List(at, items) => {
                Value::list(items.iter().map(|it| self.laid(&null(), it)).collect(), None).defined_at(*at)
            }
            Layer::Map(at, entries) => self.with_entries(below, entries).defined_at(*at),
            Layer::Item(index, item) => {
                let mut items = if let Shape::List(list) = below.shape() { list.items.clone() } else { Vec::new() };
                items.resize(items.len().max(index + 1), null());
                items[*index] = self.laid(&items[*index], item);
                Value::list(items, None)
            }
        }
    }

    fn with_entries(&self, below: &Value, more: &[(Name, Location, Layer)]) -> Value {
        let own = if let Shape::Map(map) = below.shape() { Some(map) } else { None };
        let mut entries = own.map(|map| map.entries.clone()).unwrap_or_default();
        for (key, _, layer) in more {
            let value = |below: &Value| self.laid(below, layer).named(key, None, self.unit.policy);
            match own.and_then(|map| map.position(key)) {
                Some(at) => entries[at].1 = value(&entries[at].1),
                None => entries.push((key.clone(), value(&Value::of(Shape::Null)))),
            }
        }
        Value::map(entries, None)
    }
}

/// `--set` knows booleans, null and whole numbers. Such a number is no float, as one in a file is.
fn flag(text: &Name, is_string: bool) -> Value {
    let number = text.parse().ok().filter(|_| text == "0" || !text.starts_with('0'));
    match (text.to_ascii_lowercase().as_str(), number) {
        _ if is_string => Value::str(text.clone()),
        (word @ ("true" | "false"), _) => Value::of(Shape::Bool(word == "true")),
        ("null", _) => Value::of(Shape::Null).weakened(Standing::Data),
        (_, Some(number)) => Value::int(number),
        _ => Value::str(text.clone()),
    }
}

/// What is given wins, and its null deletes a default.
pub(super) fn coalesced(defaults: &Value, given: &Value) -> Value {
    let (Shape::Map(own), Shape::Map(more)) = (defaults.shape(), given.shape()) else { return given.clone() };
    let kept = own.entries.iter().filter_map(|(key, default)| match more.get(key) {
        Some(value) if matches!(value.shape(), Shape::Null) => None,
        value => Some((key.clone(), value.map_or_else(|| default.clone(), |value| coalesced(default, value)))),
    });
    let added = more.entries.iter().filter(|(key, _)| own.get(key).is_none()).cloned();
    defaults.reshaped(Value::map(kept.chain(added).collect(), None).shape().clone())
}
