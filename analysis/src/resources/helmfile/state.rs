//! A state file in each of its environments: its values, its bases, and the states that it includes.

use std::cell::RefCell;

use globset::GlobBuilder;
use renderlint_parser::ast::Name;
use renderlint_parser::yaml::Schema;

use super::releases::known_text;
use super::{Context, Renderer};
use crate::evidence::Evidence;
use crate::layout::document::{Node, read_yaml};
use crate::paths::{join, parent};
use crate::resources::releases::Release;
use crate::tracker::Tracker;
use crate::value::{Kind, Secret, Shape, Value, from_yaml};
use crate::{FileId, Location};

pub(crate) const DEFAULT: &str = "default";

pub(crate) struct Helmfile<'a> {
    pub(super) renderer: Renderer<'a>,
    file: FileId,
    /// The states and bases that are being read.
    open: RefCell<Vec<FileId>>,
}

#[derive(Default)]
pub(crate) struct Deployment {
    /// Each template with its output, and the entry that names it.
    pub renders: Vec<(FileId, Value, Option<Location>)>,
    pub releases: Vec<Release>,
}

/// helmfile merges maps, and replaces all else.
fn merged(first: &Value, second: &Value) -> Value {
    let (Shape::Map(own), Shape::Map(more)) = (first.shape(), second.shape()) else { return second.clone() };
    let mut entries = own.entries.clone();
    for (key, value) in &more.entries {
        match own.position(key) {
            Some(at) => entries[at].1 = merged(&entries[at].1, value),
            None => entries.push((key.clone(), value.clone())),
        }
    }
    Value::map(entries, more.rest.clone().or_else(|| own.rest.clone()))
}

/// Values that may hold any further key, at any depth.
fn opened(values: &Value) -> Value {
    let Shape::Map(map) = values.shape() else { return values.clone() };
    let entries = map.entries.iter().map(|(key, value)| (key.clone(), opened(value))).collect();
    values.reshaped(Value::map(entries, Some(Value::data(Kind::Any))).shape().clone())
}

/// The items under a key that today's values lead to, each once.
pub(super) fn listed(documents: &[Node], key: &str) -> Vec<Node> {
    let all = documents.iter().filter_map(|document| document.get(key)).flat_map(|list| list.items());
    all.filter(|item| item.is_new && !item.dormant).collect()
}

impl<'a> Helmfile<'a> {
    pub fn new(unit: &'a Tracker<'a>, file: FileId, is_checking: bool) -> Self {
        Self { renderer: Renderer { unit, is_checking }, file, open: RefCell::default() }
    }

    /// Those that it declares, or else the one that helmfile assumes.
    pub fn environments(&self) -> Vec<Name> {
        let mut names = self.declared(self.file);
        if names.is_empty() {
            names.push(DEFAULT.into());
        }
        names
    }

    fn declared(&self, state: FileId) -> Vec<Name> {
        let documents = self.outline(state, &Context::default());
        let entries = documents.iter().filter_map(|it| it.get("environments")).flat_map(|it| it.entries());
        let mut names = Vec::from_iter(entries.filter_map(|(name, _)| name.text()));
        self.inside(state, || {
            let included = listed(&documents, "helmfiles").into_iter().flat_map(|it| self.included(state, &it));
            names.extend(included.flat_map(|inner| self.declared(inner)));
        });
        names.sort_unstable();
        names.dedup();
        names
    }

    pub fn deploy(&self, environment: &Name) -> Deployment {
        let mut deployment = Deployment::default();
        self.deploy_state(self.file, environment, &Value::map(Vec::new(), None), &mut deployment);
        deployment
    }

    /// Runs `work`, unless the file has led to itself.
    fn inside(&self, file: FileId, work: impl FnOnce()) {
        if !self.open.borrow().contains(&file) && self.renderer.unit.spend(1000, Location::start_of(file)) {
            self.open.borrow_mut().push(file);
            self.renderer.unit.nested(Location::start_of(file), work);
            self.open.borrow_mut().pop();
        }
    }

    /// `given` is what the including state passes.
    fn deploy_state(&self, state: FileId, environment: &Name, given: &Value, into: &mut Deployment) {
        let unit = self.renderer.unit;
        let values = |name: &Name, into: &mut Deployment| merged(&self.values(state, name, into), given);
        let mut names = if self.renderer.is_checking { self.declared(state) } else { Vec::new() };
        names.retain(|name| name != environment);
        let others = unit.traced(|| names.iter().map(|name| values(name, &mut Deployment::default())).collect()).0;
        let own = values(environment, into);
        let context =
            Context { environment: Value::str(environment.clone()), values: own, others, ..Context::default() };
        let documents = self.documents(state, &context.before_releases(), None, into);
        self.releases(state, &documents, &context, into);
        self.inside(state, || {
            for entry in listed(&documents, "helmfiles") {
                let sources = entry.get("values").map(|it| it.items()).unwrap_or_default();
                let given = self.layered(state, &sources, &context, Value::map(Vec::new(), None), into);
                for inner in self.included(state, &entry) {
                    self.deploy_state(inner, environment, &given, into);
                }
            }
        });
    }

    fn included(&self, state: FileId, entry: &Node) -> Vec<FileId> {
        self.files(state, &entry.get("path").unwrap_or_else(|| entry.clone()))
    }

    /// Those that a path in a state names. It may be a glob.
    fn files(&self, state: FileId, path: &Node) -> Vec<FileId> {
        known_text(&path.value()).map(|path| self.files_at(state, &path)).unwrap_or_default()
    }

    pub(super) fn files_at(&self, state: FileId, path: &str) -> Vec<FileId> {
        let unit = self.renderer.unit;
        let path = join(parent(unit.path(state)), path);
        let glob = || GlobBuilder::new(&path).literal_separator(true).build().ok();
        match path.split_once(['*', '?']).and_then(|(start, _)| Some((start, glob()?.compile_matcher()))) {
            Some((start, glob)) => {
                unit.under(parent(start)).filter(|it| glob.is_match(it.path())).map(|it| it.id()).collect()
            }
            None => Vec::from_iter(unit.find(&path).map(|file| file.id())),
        }
    }

    /// What a state says before its values are known, which is enough to find them.
    fn outline(&self, state: FileId, context: &Context) -> Vec<Node> {
        let context = Context { values: Value::data(Kind::Map), ..context.before_releases() };
        self.renderer.unit.traced(|| self.documents(state, &context, None, &mut Deployment::default())).0
    }

    /// Those of the file's bases, and then its own.
    fn documents(&self, file: FileId, context: &Context, at: Option<Location>, into: &mut Deployment) -> Vec<Node> {
        if !self.renderer.has_tags(file) && self.renderer.unit.yaml(file).is_none() {
            return Vec::new();
        }
        let (own, mut all) = (self.rendered(file, context, at, into), Vec::new());
        self.inside(file, || {
            for base in listed(&own, "bases") {
                for inner in self.files(file, &base) {
                    all.extend(self.documents(inner, context, Some(base.at), into));
                }
            }
        });
        all.extend(own);
        all
    }

    pub(super) fn rendered(
        &self,
        file: FileId,
        context: &Context,
        at: Option<Location>,
        into: &mut Deployment,
    ) -> Vec<Node> {
        let Some(output) = self.renderer.render(file, context) else { return Vec::new() };
        let documents = read_yaml(self.renderer.unit, &output, Schema::Yaml12);
        into.renders.extend(self.renderer.has_tags(file).then_some((file, output, at)));
        documents
    }

    fn values(&self, state: FileId, name: &Name, into: &mut Deployment) -> Value {
        let context = Context { environment: Value::str(name.clone()), ..Context::default() };
        let documents = self.outline(state, &context);
        let own = Vec::from_iter(documents.iter().filter_map(|it| it.get("environments")?.get(name)));
        let sources = [listed(&documents, "values"), listed(&own, "defaults"), listed(&own, "values")].concat();
        let values = self.layered(state, &sources, &context, Value::map(Vec::new(), None), into);
        listed(&own, "secrets").iter().fold(values, |values, path| match self.files(state, path)[..] {
            [file] => merged(&values, &self.data(file, true)),
            _ => opened(&values),
        })
    }

    /// Each source is a map, or the path of a file.
    fn layered(
        &self,
        state: FileId,
        sources: &[Node],
        context: &Context,
        mut values: Value,
        into: &mut Deployment,
    ) -> Value {
        let (unit, mut is_whole) = (self.renderer.unit, true);
        for source in sources {
            let files = self.files(state, source);
            let mut layers = Vec::from_iter(Some(source.value()).filter(|value| value.kind() == Kind::Map));
            for file in files {
                if unit.path(file).ends_with(".gotmpl") {
                    // Whether it sees the earlier values depends on a setting, so none is taken to be missing.
                    let context = Context { values: opened(&values), ..context.clone() };
                    let documents = self.rendered(file, &context, Some(source.at), into);
                    is_whole &= documents.len() == 1;
                    layers.extend(documents.iter().rev().map(|it| named(unit, &it.value())));
                } else {
                    layers.push(self.data(file, false));
                }
            }
            is_whole &= !layers.is_empty() && layers.iter().all(|it| matches!(it.shape(), Shape::Map(_)));
            let maps = layers.iter().filter(|it| matches!(it.shape(), Shape::Map(_)));
            values = maps.fold(values, |values, layer| merged(&values, layer));
        }
        if is_whole { values } else { opened(&values) }
    }

    fn data(&self, file: FileId, is_encrypted: bool) -> Value {
        let unit = self.renderer.unit;
        let documents = if unit.path(file).ends_with(".hcl") { None } else { unit.yaml(file) };
        let Some(documents) = documents else { return Value::unknown(Kind::Any) };
        let mut special = |node: &renderlint_parser::yaml::Node| {
            let secret = || Secret::new(Evidence::Sops, Some(Location { file, span: node.span }));
            let text = node.text().filter(|text| is_encrypted && text.starts_with("ENC["))?;
            Some(if text.ends_with("type:str]") {
                Value::unknown(Kind::Text).secret(&secret())
            } else {
                Value::vague(Kind::Any)
            })
        };
        let read = |root| from_yaml(root, file, Schema::Yaml12, unit.policy, &mut special);
        documents.first().map(read).filter(|it| !it.is_unset()).unwrap_or_else(|| Value::map(Vec::new(), None))
    }
}

/// With what each key's name says.
fn named(unit: &Tracker<'_>, value: &Value) -> Value {
    let Shape::Map(map) = value.shape() else { return value.clone() };
    let entries = map.entries.iter().map(|(key, it)| (key.clone(), named(unit, it).named(key, None, unit.policy)));
    value.reshaped(Value::map(entries.collect(), map.rest.clone()).shape().clone())
}
