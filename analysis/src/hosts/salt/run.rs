//! One unit's work, and what it remembers.

use renderlint_parser::ast::Name;
use renderlint_parser::{Span, jinja};

use super::engine::ENGINE;
use super::layout::{self, Part};
use super::references::Caller;
use super::renderer::{self, Renderer};
use super::scope::{Context, Imported};
use super::{Deployment, states};
use crate::hosts::memo::Memo;
use crate::libraries::jinja::has_tags;
use crate::ordered::OrderedMap;
use crate::paths::{ancestors, below, file_name, fits, join};
use crate::resources::writes::compare;
use crate::site::{Sink, Site};
use crate::tracker::{DirEntry, Mentions, Program};
use crate::unit::Unit;
use crate::value::{Piece, Shape, Value};
use crate::{Dialect, FileId, formats};

pub(super) struct StateRender<'a> {
    pub unit: &'a Unit<'a>,
    pub deployment: &'a Deployment,
    pub root: &'a str,
    /// What each import gave. `None` while it runs.
    pub imports: Memo<(FileId, bool), Option<Imported>>,
    /// Each pillar file's data, and each top-level key's value. Both are absent while they are worked out.
    pub pillar_files: Memo<FileId>,
    pub pillar_keys: Memo<Name>,
    pub mentions: Mentions,
}

impl<'a> StateRender<'a> {
    pub fn new(unit: &'a Unit<'a>, deployment: &'a Deployment, root: &'a str) -> Self {
        let (imports, pillar_files, pillar_keys, mentions) = Default::default();
        Self { unit, deployment, root, imports, pillar_files, pillar_keys, mentions }
    }

    pub fn check_states(&self, part: &Part) {
        let unit = self.unit;
        unit.set_root(Some(self.root.into()));
        let state_files = part.files(unit).filter(|file| layout::is_state_of(unit, part, file.path()));
        let outputs = state_files.filter_map(|file| Some((file.id(), self.check_sls(file.id(), false)?)));
        let outputs = OrderedMap::from_iter(outputs);
        let mut states: Vec<_> = outputs.iter().flat_map(|(file, output)| states::read(unit, *file, output)).collect();
        states::open_extended(&mut states);
        let watchers = states::Watchers::among(&states);
        let mut readings: OrderedMap<_, usize> = OrderedMap::default();
        states.iter().for_each(|state| *readings.entry(state.at).or_default() += 1);
        let write = |state: &states::State| {
            self.check_sources(state);
            let content = self.apply(state, &watchers);
            // A state whose arguments depend on a condition is read once for each.
            if readings[&state.at] > 1 {
                return None;
            }
            let Shape::Text(sls) = outputs.get(&state.file)?.shape() else { return None };
            super::writes::of(state, &sls.pieces, &watchers, content)
        };
        compare(unit, states.iter().filter_map(write).collect());
        // Templates that import others go first, since a library is better understood through its users.
        let (libraries, others): (Vec<_>, Vec<_>) = part
            .files(unit)
            .filter(|file| layout::has_template_name(file.path()))
            .partition(|file| file_name(file.path()).ends_with("map.jinja"));
        for file in others.into_iter().chain(libraries) {
            self.unit.if_unlinked(file.id(), || self.check_unlinked(file.id()));
        }
    }

    pub fn check_pillar(&self) {
        for file in self.unit.under(self.root).filter(|file| layout::is_sls(file.path())) {
            self.check_sls(file.id(), true);
            self.check_unread(file.id());
        }
    }

    pub fn check_unlinked(&self, file: FileId) {
        if let Some(program) = self.program(file) {
            let output = Context::new(self, file).interpreter().render(&program);
            self.unit.add_site(Site { template: Some(file), ..Site::new(&ENGINE, output, Sink::Unknown) });
        }
    }

    /// A state or pillar file is itself a template of YAML. Gives what it writes.
    fn check_sls(&self, file: FileId, is_pillar: bool) -> Option<Value> {
        let text = self.unit.text(file)?;
        let renderer = renderer::of(text);
        if let Renderer::Other(name) = renderer {
            self.unit.skip(file, format!("Salt gives it to the `{name}` renderer, which is not Jinja and YAML"));
            return None;
        }
        let output = self.render_sls(file)?;
        if renderer == Renderer::Yaml || !has_tags(text) {
            self.unit.yaml(file);
        }
        if renderer == Renderer::JinjaYaml {
            let sink = Sink::Document(if is_pillar { "the pillar" } else { "the states that Salt compiles" });
            // Salt compiles it anew on each run, so what varies is judged in the files that its states write.
            let site = Site { keeps_first: true, ..Site::new(&ENGINE, output.clone(), sink) };

            self.unit.add_site(Site { template: Some(file), format: Some(&formats::YAML), ..site });
        }
        Some(output)
    }

    pub fn render_sls(&self, file: FileId) -> Option<Value> {
        let text = self.unit.text(file)?;
        match renderer::of(text) {
            Renderer::JinjaYaml => {
                let mut context = Context::new(self, file);
                context.caller = Caller::Compiler;
                Some(context.interpreter().render(&self.program(file)?))
            }
            Renderer::Yaml => {
                let at = self.unit.entry(file).at(Span::new(0, text.len()));
                Some(Value::output(vec![Piece::Literal(text.into(), at)]))
            }
            Renderer::Other(_) => None,
        }
    }

    pub fn program(&self, file: FileId) -> Option<Program> {
        self.unit.program(file, Dialect::Jinja, ENGINE.host, |source| jinja::parse(source, &jinja::Options::salt()))
    }

    /// The directories that a path in the file server can start from, for code in `from`. A checkout may lack the
    /// marks of its root, so each directory above the file is tried last.
    pub fn roots(&self, from: FileId) -> impl Iterator<Item = &'a str> {
        let path = self.unit.path(from);
        let layout = &self.deployment.layout;
        let own_pillar = layout.pillars.iter().filter(move |root| below(path, root).is_some()).map(String::as_str);
        own_pillar.chain([self.root]).chain(layout.roots.iter().map(String::as_str)).chain(ancestors(path))
    }

    /// The files that a `Value::patterns` string can mean, under the first root that has any.
    pub fn find(&self, from: FileId, pattern: &str) -> Vec<DirEntry<'a>> {
        let unit = self.unit;
        let pattern = pattern.trim_start_matches('/');
        let Some((start, _)) = pattern.split_once('{') else {
            return unit.find_template(self.roots(from).map(|root| join(root, pattern))).into_iter().collect();
        };
        // A name that is wholly unknown reaches nothing.
        let name = file_name(pattern);
        if name.starts_with('{') && name.ends_with('}') {
            return Vec::new();
        }
        let directory = start.rsplit_once('/').map_or("", |(directory, _)| directory);
        let under = |root: &str| -> Vec<_> {
            let is_match = |file: &DirEntry<'_>| below(file.path(), root).is_some_and(|path| fits(pattern, path));
            unit.under(&join(root, directory)).filter(is_match).collect()
        };
        let roots = self.roots(from).take(if directory.is_empty() { 1 } else { usize::MAX });
        roots.map(under).find(|files| !files.is_empty()).unwrap_or_default()
    }

    /// A file's path as the file server knows it.
    pub fn served_path(&self, file: FileId) -> &'a str {
        let path = self.unit.path(file);
        self.roots(file).find_map(|root| below(path, root)).unwrap_or(path)
    }
}
