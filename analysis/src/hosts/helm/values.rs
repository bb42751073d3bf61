//! `.Values`: a chart's defaults, below those of its parents and the values of an environment.

use std::cell::RefCell;

use renderlint_parser::ast::SyntaxError;
use renderlint_parser::yaml::{self, Node, Schema, Typed};
use rustc_hash::FxHashMap;

use super::charts::{Chart, Charts, Link, MAX_ANCESTORS};
use super::environments::Environment;
use super::layers::coalesced;
use super::{references, schema};
use crate::paths::file_name;
use crate::tracker::Tracker;
use crate::value::{Facts, Kind, Shape, Standing, Value, from_yaml};
use crate::{FileId, Location};

/// Helm reads every number as a float. Below this one, Go prints a whole one as it would an integer.
pub(super) const FIRST_WITH_EXPONENT: u64 = 1_000_000;

#[derive(Clone, Copy)]
pub(super) struct Values<'a> {
    pub unit: &'a Tracker<'a>,
    pub charts: &'a Charts,
    /// `None` for the defaults.
    pub environment: Option<&'a Environment<'a>>,
    /// The strings that hold actions, which `tpl` may run.
    pub templated: &'a RefCell<FxHashMap<Location, Node>>,
}

impl Values<'_> {
    pub fn of(&self, chart: &Chart) -> Value {
        if let Some(environment) = self.environment {
            return self.refined(chart, &self.in_environment(chart, environment, &self.given_by(environment.release)));
        }
        if chart.values.is_empty() && chart.parents.is_empty() {
            return unknown();
        }
        let ways = self.installed(chart, &[], self.defaults(chart));
        self.refined(chart, &ways.into_iter().reduce(|a, b| merged(&a, &b, either)).unwrap_or_else(empty))
    }

    /// With what the schema and the comments say.
    pub fn refined(&self, chart: &Chart, values: &Value) -> Value {
        // That is reported, and says nothing of which keys the chart has.
        let is_unread = |file| self.unit.yaml(file).is_none_or(|roots| roots.iter().any(is_no_map));
        if self.defaults_file(chart).is_some_and(is_unread) {
            return unknown();
        }
        schema::applied(self.unit, chart, references::without_references(self.unit, values)).weakened(Standing::Data)
    }

    /// What the chart gets in the environment, or else when it is installed alone, with `settings` laid over that.
    pub fn with(&self, chart: &Chart, settings: &Value) -> Value {
        let own = match self.environment {
            Some(environment) => self.in_environment(chart, environment, &self.given_by(environment.release)),
            None => self.defaults(chart),
        };
        merged(&own, settings, |_, given| given.clone())
    }

    /// `given` is what the environment's release gives.
    pub fn in_environment(&self, chart: &Chart, environment: &Environment<'_>, given: &Value) -> Value {
        let own = match environment.through[..] {
            [] if environment.release.replaces_defaults => self.with_dependencies(chart, empty(), 0),
            _ => self.defaults(chart),
        };
        self.along(own, &environment.through, environment, given)
    }

    /// A chart's own values, below those of each of its ancestors, and then of the release.
    fn along(&self, mut values: Value, through: &[&Link], environment: &Environment<'_>, given: &Value) -> Value {
        let mut path = Vec::new();
        for link in through {
            path.insert(0, link.key.as_str());
            let is_replaced = environment.release.replaces_defaults && path.len() == through.len();
            let file = self.defaults_file(&self.charts.all[link.chart]).filter(|_| !is_replaced);
            values = coalesced(&values, &self.given(file, &path));
        }
        coalesced(&values, &part_for(given, &path))
    }

    /// Whether each `condition`, or else the `tags`, on the way from the release's chart lets this one be installed.
    pub fn is_enabled(&self, chart: &Chart, environment: &Environment<'_>, given: &Value) -> bool {
        let (through, own) = (&environment.through, |chart: &Chart| self.given(self.defaults_file(chart), &[]));
        let charts = Vec::from_iter([chart].into_iter().chain(through.iter().map(|link| &self.charts.all[link.chart])));
        let switch = |values: &Value, path: &str| Some(at_path(values, path)?.boolean());
        through.iter().enumerate().all(|(depth, link)| {
            let Some(declared) = charts[depth + 1].declared_as(self.unit, &link.key) else { return true };
            let by_condition = declared.get("condition").and_then(Node::text).and_then(|paths| {
                let values = coalesced(&under(&link.key, own(charts[depth])), &own(charts[depth + 1]));
                let values = self.along(values, &through[depth + 1..], environment, given);
                paths.split(',').find_map(|path| switch(&values, path.trim()))
            });
            let by_tags = || {
                let (tags, values) = (declared.get("tags")?, coalesced(&own(charts[through.len()]), given));
                let all = tags.items().iter().filter_map(|tag| switch(&values, &format!("tags.{}", tag.text()?)));
                all.map(|is_on| is_on != Some(false)).max()
            };
            by_condition.map(|is_on| is_on != Some(false)).or_else(by_tags).unwrap_or(true)
        })
    }

    fn defaults(&self, chart: &Chart) -> Value {
        self.with_dependencies(chart, self.given(self.defaults_file(chart), &[]), 0)
    }

    /// A chart's own values win over those of its dependencies, also where it imports them.
    fn with_dependencies(&self, chart: &Chart, own: Value, depth: usize) -> Value {
        let below = |own: Value, more: Value| merged(&own, &more, |own, _| own.clone());
        chart.dependencies.iter().filter(|link| link.is_local && depth < MAX_ANCESTORS).fold(own, |own, link| {
            let inner = &self.charts.all[link.chart];
            let theirs = self.with_dependencies(inner, self.given(self.defaults_file(inner), &[]), depth + 1);
            let all = below(own, under(&link.key, theirs));
            let declared = chart.declared_as(self.unit, &link.key);
            let imports = declared.iter().filter_map(|it| it.get("import-values")).flat_map(Node::items);
            Vec::from_iter(imports.filter_map(|import| imported(&all, &link.key, import))).into_iter().fold(all, below)
        })
    }

    pub fn defaults_file(&self, chart: &Chart) -> Option<FileId> {
        chart.values.first().copied().filter(|&file| file_name(self.unit.path(file)) == "values.yaml")
    }

    /// The `values` at a path of the chart's own, for each way to install it, with its parents' defaults laid over
    /// them.
    fn installed(&self, chart: &Chart, path: &[&str], values: Value) -> Vec<Value> {
        let holds_it = |link: &Link| chart.home() == format!("{}/charts", self.charts.all[link.chart].directory);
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
        with_globals(path, |path| self.part_of(file?, path))
    }

    /// The map that a file holds at a path of keys.
    pub fn part_of(&self, file: FileId, path: &[&str]) -> Option<Value> {
        // A values file that another tool renders first is no YAML yet.
        let has_tags = || ["{{", "{%", "<%", "${"].iter().any(|tag| self.unit.file(file).text().contains(tag));
        let is_rendered =
            !self.unit.path(file).ends_with("/values.yaml") && self.unit.try_yaml(file).is_err() && has_tags();
        let documents = if is_rendered { None } else { self.unit.yaml(file) }?;
        if let Some(root) = documents.iter().find(|root| is_no_map(root)).filter(|_| !has_tags()) {
            let error = SyntaxError { span: root.span, message: "it holds no map".to_owned(), past_limit: false };
            self.unit.malformed(file, "as a chart's values", &error);
        }
        let nodes = documents.iter().filter_map(|root| path.iter().try_fold(root, |node, key| node.get(key)));
        let maps = nodes.map(|node| self.read(file, node)).filter(|map| map.kind() == Kind::Map);
        maps.reduce(|earlier, later| merged(&earlier, &later, |_, later| later.clone()))
    }

    pub fn read(&self, file: FileId, node: &Node) -> Value {
        let float = |shape| Some(Value::new(shape, Facts { is_float: true, ..Facts::default() }));
        let mut special = |node: &Node| match node.typed(Schema::Go)? {
            Typed::Int { value, .. } if value.unsigned_abs() >= FIRST_WITH_EXPONENT => {
                float(Shape::Float(value as f64))
            }
            Typed::Int { value, octal } => float(Shape::Int { value, octal }),
            Typed::Float(value) => float(Shape::Float(value)),
            // A blank for the user to fill in, so its name counts.
            Typed::Null => Some(Value::of(Shape::Null).weakened(Standing::Data)),
            // SOPS encrypts a value of any type into such a string.
            Typed::Text if node.text()?.starts_with("ENC[AES256_GCM,") => Some(Value::unknown(Kind::Any)),
            Typed::Text if node.text()?.contains("{{") => {
                self.templated.borrow_mut().insert(Location { file, span: node.span }, node.clone());
                None
            }
            _ => None,
        };
        from_yaml(node, file, Schema::Go, self.unit.policy, &mut special)
    }
}

fn is_no_map(root: &Node) -> bool {
    !matches!(root.kind, yaml::Kind::Map(_)) && root.typed(Schema::Go) != Some(Typed::Null)
}

fn unknown() -> Value {
    Value::unknown(Kind::Map).weakened(Standing::Data)
}

pub(super) fn empty() -> Value {
    Value::map(Vec::new(), None)
}

fn at_keys<'v, 'k>(values: &'v Value, keys: impl IntoIterator<Item = &'k str>) -> Option<&'v Value> {
    keys.into_iter()
        .try_fold(values, |value, key| if let Shape::Map(map) = value.shape() { map.get(key) } else { None })
}

fn at_path<'v>(values: &'v Value, path: &str) -> Option<&'v Value> {
    at_keys(values, path.split('.')).filter(|value| !value.is_unset())
}

/// What a chart's values hold for the subchart at a path of keys.
pub(super) fn part_for(values: &Value, path: &[&str]) -> Value {
    with_globals(path, |path| at_keys(values, path.iter().copied()).filter(|it| it.kind() == Kind::Map).cloned())
}

/// The `part` at a path, with the `global` of each chart above it. The topmost wins.
fn with_globals(path: &[&str], part: impl Fn(&[&str]) -> Option<Value>) -> Value {
    let globals = (0..path.len()).rev().filter_map(|depth| part(&[&path[..depth], &["global"]].concat()));
    globals.fold(part(path).unwrap_or_else(empty), |own, global| {
        merged(&own, &under("global", global), |_, it| it.clone())
    })
}

/// What an item of `import-values` brings from the dependency under `key`.
fn imported(values: &Value, key: &str, import: &Node) -> Option<Value> {
    let (from, to) = match import.text() {
        Some(name) => (format!("exports.{name}"), "."),
        None => (import.get("child")?.text()?.to_owned(), import.get("parent")?.text()?),
    };
    let part = at_path(at_keys(values, [key])?, &from).filter(|part| part.kind() == Kind::Map)?;
    Some(to.rsplit('.').filter(|key| !key.is_empty()).fold(part.clone(), |inner, key| under(key, inner)))
}

fn under(key: &str, value: Value) -> Value {
    Value::map(vec![(key.into(), value)], None)
}

/// For a file that may or may not be given.
fn either(first: &Value, second: &Value) -> Value {
    Value::one_of([first.clone(), second.clone()])
}

/// Helm merges maps. `choose` decides between any other two values.
pub(super) fn merged(first: &Value, second: &Value, choose: fn(&Value, &Value) -> Value) -> Value {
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
