//! `.Values`: all that a chart's values files, and those of its parents, can make it.

use std::cell::RefCell;

use renderlint_parser::yaml::{Node, Schema, Typed};
use rustc_hash::FxHashMap;

use super::charts::{Chart, Charts, Link};
use super::{references, schema};
use crate::paths::{file_name, parent};
use crate::tracker::Tracker;
use crate::value::{Facts, Kind, Shape, Standing, Value, from_yaml};
use crate::{FileId, Location};

/// Helm reads every number as a float. Below this one, Go prints a whole one as it would an integer.
pub(super) const FIRST_WITH_EXPONENT: u64 = 1_000_000;

/// Each alias of a subchart is another way to install all below it, so the ways multiply with the depth.
const MAX_ANCESTORS: usize = 4;

pub(super) struct Values<'a> {
    pub unit: &'a Tracker<'a>,
    pub charts: &'a Charts,
    /// The strings that hold actions, which `tpl` may run.
    pub templated: &'a RefCell<FxHashMap<Location, Node>>,
}

impl Values<'_> {
    pub fn of(&self, chart: &Chart) -> Value {
        if chart.values.is_empty() && chart.parents.is_empty() {
            return Value::unknown(Kind::Map).weakened(Standing::Data);
        }
        let mut layers = self.installed(chart, &[], self.defaults(chart));
        let optional = |chart: &Chart| {
            Vec::from_iter(chart.values.iter().copied().filter(|&file| Some(file) != self.defaults_file(chart)))
        };
        layers.extend(optional(chart).into_iter().map(|file| self.given(Some(file), &[])));
        for link in &chart.parents {
            let files = optional(&self.charts.all[link.chart]);
            layers.extend(files.into_iter().map(|file| self.given(Some(file), &[&link.key])));
        }
        let values =
            layers.into_iter().reduce(|a, b| merged(&a, &b, either)).unwrap_or_else(|| Value::map(Vec::new(), None));
        schema::applied(self.unit, chart, references::without_references(self.unit, &values)).weakened(Standing::Data)
    }

    /// What the chart gets when it is installed alone, with `settings` laid over its defaults.
    pub fn with(&self, chart: &Chart, settings: &Value) -> Value {
        merged(&self.defaults(chart), settings, |_, given| given.clone())
    }

    fn defaults(&self, chart: &Chart) -> Value {
        let defaults = |chart: &Chart| self.given(self.defaults_file(chart), &[]);
        chart.dependencies.iter().filter(|link| link.is_local).fold(defaults(chart), |own, link| {
            merged(&own, &under(&link.key, defaults(&self.charts.all[link.chart])), |own, _| own.clone())
        })
    }

    pub fn defaults_file(&self, chart: &Chart) -> Option<FileId> {
        chart.values.first().copied().filter(|&file| file_name(self.unit.path(file)) == "values.yaml")
    }

    /// The `values` at a path of the chart's own, for each way to install it, with its parents' defaults laid over them.
    fn installed(&self, chart: &Chart, path: &[&str], values: Value) -> Vec<Value> {
        let holds_it =
            |link: &Link| parent(&chart.directory) == format!("{}/charts", self.charts.all[link.chart].directory);
        // A vendored chart is never installed alone.
        let mut all = Vec::from_iter((!chart.parents.iter().any(holds_it)).then(|| values.clone()));
        for link in &chart.parents {
            let (parent, path) = (&self.charts.all[link.chart], [&[link.key.as_str()], path].concat());
            let values = merged(&values, &self.given(self.defaults_file(parent), &path), |_, given| given.clone());
            if holds_it(link) && path.len() < MAX_ANCESTORS {
                all.extend(self.installed(parent, &path, values).into_iter().reduce(|a, b| merged(&a, &b, either)));
            } else {
                all.push(values);
            }
        }
        all
    }

    /// What a file gives the subchart at a path of keys, or its own chart.
    fn given(&self, file: Option<FileId>, path: &[&str]) -> Value {
        let part = |path: &[&str]| self.part_of(file?, path);
        let own = part(path).unwrap_or_else(|| Value::map(Vec::new(), None));
        match path.first().and_then(|_| part(&["global"])) {
            Some(global) => merged(&own, &under("global", global), |_, global| global.clone()),
            None => own,
        }
    }

    /// The map that a file holds at a path of keys.
    fn part_of(&self, file: FileId, path: &[&str]) -> Option<Value> {
        // A values file that another tool renders first is no YAML yet.
        let is_rendered =
            || !self.unit.file(file).path().ends_with("/values.yaml") && self.unit.try_yaml(file).is_err();
        let documents = if is_rendered() { None } else { self.unit.yaml(file) }?;
        let node = path.iter().try_fold(documents.first()?, |node, key| node.get(key))?;
        let float = |shape| Some(Value::new(shape, Facts { is_float: true, ..Facts::default() }));
        let mut special = |node: &Node| match node.typed(Schema::Go)? {
            Typed::Int { value, .. } if value.unsigned_abs() >= FIRST_WITH_EXPONENT => {
                float(Shape::Float(value as f64))
            }
            Typed::Int { value, octal } => float(Shape::Int { value, octal }),
            Typed::Float(value) => float(Shape::Float(value)),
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

fn under(key: &str, value: Value) -> Value {
    Value::map(vec![(key.into(), value)], None)
}

/// For a file that may or may not be given.
fn either(first: &Value, second: &Value) -> Value {
    Value::one_of([first.clone(), second.clone()])
}

/// Helm merges maps. `choose` decides between any other two values.
fn merged(first: &Value, second: &Value, choose: fn(&Value, &Value) -> Value) -> Value {
    let (Shape::Map(own), Shape::Map(more)) = (first.shape(), second.shape()) else {
        return choose(first, second);
    };
    let mut entries = own.entries.clone();
    for (key, value) in &more.entries {
        match own.position(key) {
            Some(at) => entries[at].1 = merged(&entries[at].1, value, choose),
            None => entries.push((key.clone(), value.clone())),
        }
    }
    first.reshaped(Value::map(entries, None).shape().clone())
}
