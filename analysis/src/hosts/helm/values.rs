//! `.Values`: all that a chart's values files, and those of its parents, can make it.

use std::cell::RefCell;

use renderlint_parser::yaml::{Node, Schema, Typed};
use rustc_hash::FxHashMap;

use super::charts::{Chart, Charts};
use super::{references, schema};
use crate::unit::Unit;
use crate::value::{Kind, Shape, Standing, Value, from_yaml};
use crate::{FileId, Location};

/// Helm reads every number as a float. Below this one, Go prints a whole one as it would an integer.
const FIRST_WITH_EXPONENT: u64 = 1_000_000;

pub(super) struct Values<'a> {
    pub unit: &'a Unit<'a>,
    pub charts: &'a Charts,
    /// The strings that hold actions, which `tpl` may run.
    pub templated: &'a RefCell<FxHashMap<Location, Node>>,
}

impl Values<'_> {
    pub fn of(&self, chart: &Chart) -> Value {
        if chart.values.is_empty() && chart.parents.is_empty() {
            return Value::unknown(Kind::Map).weakened(Standing::Data);
        }
        let mut layers: Vec<Value> = chart.values.iter().filter_map(|&file| self.part_of(file, None)).collect();
        let under = |key: &str, value| Value::map(vec![(key.into(), value)], None);
        for link in chart.dependencies.iter().filter(|link| link.is_local) {
            let defaults = self.charts.all[link.chart].values.first().and_then(|&file| self.part_of(file, None));
            layers.extend(defaults.map(|defaults| under(&link.key, defaults)));
        }
        for link in &chart.parents {
            for &file in &self.charts.all[link.chart].values {
                layers.extend(self.part_of(file, Some(&link.key)));
                layers.extend(self.part_of(file, Some("global")).map(|global| under("global", global)));
            }
        }
        let values = layers.into_iter().reduce(|a, b| either(&a, &b)).unwrap_or_else(|| Value::map(Vec::new(), None));
        schema::applied(self.unit, chart, references::without_references(self.unit, &values)).weakened(Standing::Data)
    }

    /// The map that a file holds, or holds under a key.
    fn part_of(&self, file: FileId, key: Option<&str>) -> Option<Value> {
        // A values file that another tool renders first is no YAML yet.
        let is_rendered =
            || !self.unit.file(file).path().ends_with("/values.yaml") && self.unit.try_yaml(file).is_err();
        let documents = if is_rendered() { None } else { self.unit.yaml(file) }?;
        let node = key.map_or(documents.first(), |key| documents.first()?.get(key))?;
        let mut special = |node: &Node| match node.typed(Schema::Go)? {
            Typed::Int { value, .. } if value.unsigned_abs() >= FIRST_WITH_EXPONENT => {
                Some(Value::of(Shape::Float(value as f64)))
            }
            // A blank for the user to fill in, so its name counts.
            Typed::Null => Some(Value::of(Shape::Null).weakened(Standing::Data)),
            Typed::Text if node.text()?.contains("{{") => {
                self.templated.borrow_mut().insert(Location { file, span: node.span }, node.clone());
                None
            }
            _ => None,
        };
        Some(from_yaml(node, file, Schema::Go, self.unit.policy, &mut special)).filter(|map| map.kind() == Kind::Map)
    }
}

/// Helm merges maps, and any other value replaces the one before it, if its file is given.
fn either(first: &Value, second: &Value) -> Value {
    let (Shape::Map(own), Shape::Map(more)) = (first.shape(), second.shape()) else {
        return Value::one_of([first.clone(), second.clone()]);
    };
    let mut entries = own.entries.clone();
    for (key, value) in &more.entries {
        match own.position(key) {
            Some(at) => entries[at].1 = either(&entries[at].1, value),
            None => entries.push((key.clone(), value.clone())),
        }
    }
    first.reshaped(Value::map(entries, None).shape().clone())
}
