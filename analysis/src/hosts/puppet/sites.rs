//! Finds the rendered templates in the content of the declared files.

use std::cmp::Ordering;

use renderlint_parser::puppet::construct;
use rustc_hash::{FxHashMap, FxHashSet};

use super::catalog::{Catalog, defaults};
use super::engines::EPP;
use super::frame::Frame;
use super::resources::Resource;
use super::sensitive;
use super::sinks::{self, Target};
use super::templates::Rendered;
use crate::Related;
use crate::formats::SHELL;
use crate::resources::{commands, texts};
use crate::site::{Diff, Sink, Site, Step};
use crate::value::{Condition, Identity, Kind, Shape, Spot, Value};

/// The templates' outputs, and which of them some site holds.
struct Outputs {
    all: Vec<Rendered>,
    by_identity: FxHashMap<Identity, usize>,
    placed: FxHashSet<usize>,
}

impl Outputs {
    /// Notes each template inside a value as placed, and gives the first.
    fn place(&mut self, value: &Value) -> Option<usize> {
        let mut first = None;
        value.walk(|value| {
            let index = self.by_identity.get(&value.identity());
            first = first.or(index.copied());
            self.placed.extend(index);
            !matches!(value.shape(), Shape::List(_) | Shape::Map(_))
        });
        first
    }
}

/// Puppet applies resources in the order of the manifests, unless they say otherwise. An `exec` that waits for
/// anything is taken to wait for the files that it changes, and likewise one that must come first.
fn turn(resource: &Resource) -> Ordering {
    let has = |keys: &[&str]| resource.kind == "exec" && keys.iter().any(|key| resource.get(key).is_some());
    if has(&["require", "subscribe", "refreshonly"]) {
        Ordering::Greater
    } else if has(&["before"]) {
        Ordering::Less
    } else {
        Ordering::Equal
    }
}

impl Catalog<'_> {
    pub fn owner(&self) -> Option<String> {
        (!self.part.module.is_empty()).then(|| self.part.module.to_string())
    }

    pub fn add_sites(&self) {
        let mut resources = self.settled_resources();
        resources.sort_by_key(turn);
        let all = self.rendered.take();
        let by_identity = all.iter().map(|rendered| rendered.output.identity()).zip(0..).collect();
        let mut outputs = Outputs { all, by_identity, placed: FxHashSet::default() };
        let concats: Vec<_> = resources.iter().filter(|resource| sinks::is_concat(resource)).collect();
        for resource in &resources {
            if resource.kind == "exec" {
                let value = |key| resource.get(key).map(|attribute| &attribute.value);
                let steps = commands::steps(value("command").unwrap_or(&resource.title), value("cwd"), resource.at);
                steps.into_iter().for_each(|step| self.unit.add_step(step));
                self.add_commands(resource, &mut outputs);
                continue;
            }
            let target = Target::of(resource, &concats);
            let ensures =
                |state| resource.get("ensure").and_then(|it| it.value.constant()).is_some_and(|it| it == state);
            let is_directory =
                resource.get("content").is_none() && resource.get("source").is_none() || ensures("directory");
            if let Some(mode) = target.mode().filter(|_| is_directory && resource.kind == "file") {
                // Puppet lets whoever may read a directory search it too.
                let bits = mode.bits | (mode.bits & 0o444) >> 2;
                target.paths().into_iter().for_each(|path| self.unit.add_step(Step::Directory { path, bits }));
            }
            for content in resource.get("content").iter().flat_map(|content| content.value.alternatives()) {
                let rendered = outputs.place(content).map(|index| &outputs.all[index]);
                let is_template = content.is_output() || rendered.is_some();
                if !ensures("absent") && (is_template || content.has_secret() || content.has_reads()) {
                    self.add_file(resource, &target, content, rendered);
                }
            }
        }
        // A template that another one renders ends before it.
        for index in (0..outputs.all.len()).rev() {
            let Rendered { output, engine, template, call, reached, .. } = outputs.all[index].clone();
            if template.is_some() && !outputs.placed.contains(&index) {
                outputs.place(&output);
                let site = Site::new(engine, sensitive::accepted(&output), Sink::Unknown);
                self.unit.add_site(Site { at: Some(call), template, reached, owner: self.owner(), ..site });
            }
        }
    }

    /// An `exec` gives its command and its guards to a shell, unless they are lists of words.
    fn add_commands(&self, resource: &Resource, outputs: &mut Outputs) {
        let value = |key| resource.get(key).map(|attribute| &attribute.value);
        let is_shell = |provider: &Value| provider.constant().is_some_and(|it| it == "shell" || it == "posix");
        for key in ["command", "unless", "onlyif"].into_iter().filter(|_| value("provider").is_none_or(is_shell)) {
            let given = value(key).or((key == "command").then_some(&resource.title));
            let Some(command) = given.filter(|it| it.kind() != Kind::List) else { continue };
            let at = resource.get(key).and_then(|it| it.places).map_or(resource.at, |(_, value)| value);
            let Some(output) = texts::script(&sensitive::accepted(command), Spot::at(at)) else { continue };
            let rendered = outputs.place(command).map(|index| &outputs.all[index]);
            let log = (key == "command" && !sensitive::may_be_wrapped(command)).then(|| Diff {
                printed: "with the command, in the agent's log and report when it fails",
                by_default: false,
                remedy: "Wrap the command in `Sensitive`",
                hide: Vec::new(),
                idle: None,
            });
            self.unit.add_site(Site {
                at: Some(resource.at),
                template: rendered.and_then(|rendered| rendered.template),
                format: Some(&SHELL),
                keeps_first: true,
                log,
                ..Site::new(rendered.map_or(&EPP, |it| it.engine), output, Sink::Document("a shell command"))
            });
        }
    }

    fn add_file(&self, resource: &Resource, target: &Target<'_>, content: &Value, rendered: Option<&Rendered>) {
        // A defined type that is handed its content serves other callers too, so it is not ours to edit.
        let caller = resource.via.get(rendered.map_or(0, |rendered| rendered.depth)).copied();
        let sink = target.sink(self.unit, sensitive::may_be_wrapped(content), caller.is_none());
        let output = sensitive::accepted(content);
        let output = match output.shape() {
            Shape::Text(text) if !text.is_output && output.facts().secret.is_none() => {
                Value::output(text.pieces.clone())
            }
            _ => output,
        };
        let notifies = [resource, target.file].into_iter().find_map(|resource| resource.get("notify")?.places);
        let on_change = notifies.map(|(_, at)| Related { at, message: "each change refreshes this".to_owned() });
        let setting = |key| target.file.get(key).map(|attribute| &attribute.value);
        self.unit.add_site(Site {
            at: Some(caller.unwrap_or(resource.at)),
            template: rendered.and_then(|rendered| rendered.template),
            validator: setting("validate_cmd").and_then(|command| command.patterns().into_iter().next()),
            owner: self.owner(),
            reached: rendered.map_or(Condition::Always(true), |rendered| rendered.reached.clone()),
            on_change: on_change.into_iter().collect(),
            keeps_first: setting("replace").is_some_and(sinks::is_off),
            ..Site::new(rendered.map_or(&EPP, |rendered| rendered.engine), output, Sink::File(Box::new(sink)))
        });
    }

    /// The resources, with their defaults and overrides.
    fn settled_resources(&self) -> Vec<Resource> {
        let mut resources = std::mem::take(&mut self.declared.borrow_mut().resources);
        if resources.iter().any(|resource| resource.kind != "exec" && resource.get("mode").is_none()) {
            self.read_top_scope_defaults();
        }
        let declared = self.declared.borrow();
        for resource in &mut resources {
            let titles = resource.title.patterns();
            let overrides =
                declared.overrides.iter().filter(|(kind, title, _)| *kind == resource.kind && titles.contains(title));
            resource.attributes.splice(..0, declared.defaults_for(&resource.kind, resource.defaults));
            resource.attributes.extend(overrides.map(|(.., attribute)| attribute.clone()));
        }
        resources
    }

    fn read_top_scope_defaults(&self) {
        self.unit.look_up(construct::AMEND);
        for file in self.layout.main_manifests(&self.part.root) {
            for (statement, _) in defaults(&self.manifest(file)) {
                Frame::new(self, file).run(std::slice::from_ref(statement));
            }
        }
    }
}
