//! Turns the resources that write files into render sites.

use rustc_hash::FxHashMap;

use super::edits;
use super::resources::Resource;
use super::run::Run;
use super::steps;
use crate::libraries::ruby;
use crate::paths::file_name;
use crate::resources::modes::NEW_FILE;
use crate::resources::writes::compare;
use crate::site::{Diff, FileSink, Setting, Sink, Site};
use crate::value::{Kind, Piece, Shape, Value};
use crate::{FileId, Location, Related, limits};

/// The behaviour of the variables, and the mode, of each render of a template by a declaration.
type Renders = FxHashMap<(Location, FileId), Vec<(u64, Option<Vec<String>>)>>;

fn is_windows_path(path: &str) -> bool {
    path.get(1..2) == Some(":") || path.contains('\\')
}

impl Run<'_> {
    pub fn converge(&self) {
        let mut renders = FxHashMap::default();
        let resources = self.collection.take();
        compare(self.unit, resources.iter().filter_map(super::writes::of).collect());
        for resource in resources {
            let actions = resource.actions();
            if !actions.is_empty() && actions.iter().all(|action| action == "delete") {
                continue;
            }
            match (resource.kind.as_str(), resource.get("content")) {
                ("file", Some(content)) => self.write_content(&resource, &content),
                ("file" | "cookbook_file" | "remote_file" | "remote_directory", _) => {}
                _ => self.under(resource.runs_where(), || self.write_templates(&resource, &mut renders)),
            }
            self.run_command(&resource);
            steps::of(&resource).into_iter().for_each(|step| self.unit.add_step(step));
        }
    }

    fn write_content(&self, resource: &Resource, content: &Value) {
        let Some(spot) = resource.settings("content").next().map(|call| call.spot_of(0)) else { return };
        for value in content.alternatives() {
            let output = match value.shape() {
                Shape::Text(_) if value.facts().secret.is_none() => ruby::as_output(value),
                Shape::Str(_) if !value.has_secret() && !value.has_reads() => continue,
                _ => Value::output(vec![Piece::operand(value.clone(), spot)]),
            };
            self.add_site(resource, resource.paths().into_iter().next(), None, output);
        }
    }

    /// A resource that we do not know may name a template too.
    fn write_templates(&self, resource: &Resource, renders: &mut Renders) {
        let paths = resource.paths();

        let given = ["template", "source"].into_iter().find_map(|name| resource.get(name));
        let sources = match given.filter(|source| source.kind() != Kind::Null) {
            Some(source) => source.each(Value::item_or_self).patterns(),
            None if resource.kind.ends_with("template") => {
                paths.iter().map(|path| format!("{}.erb", file_name(path))).collect()
            }
            None => return,
        };
        let nothing = || if resource.kind == "template" { Value::map(Vec::new(), None) } else { Value::absent() };
        let variables = resource.get("variables").filter(|given| given.kind() != Kind::Null).unwrap_or_else(nothing);
        let cookbook = resource.get("cookbook");
        self.check_source(resource, &sources);
        for (index, source) in sources.iter().enumerate() {
            for file in self.find_templates(source, cookbook.as_ref(), resource.at.file) {
                let earlier = renders.entry((resource.at, file)).or_default();
                let behaviour = (variables.behaviour(), resource.get("mode").map(|mode| mode.patterns()));
                if earlier.len() >= limits::TASK_RENDERS && earlier.contains(&behaviour) {
                    continue;
                }
                if earlier.len() >= limits::RENDERS.most {
                    return self.unit.past(limits::RENDERS, resource.at);
                }
                earlier.push(behaviour);
                for call in resource.settings("source") {
                    self.unit.link(call.spot_of(0).at, Location { file, span: Default::default() });
                }
                let path = paths.get(if paths.len() == sources.len() { index } else { 0 });
                if let Some(output) =
                    self.names.rendered_by(resource, || self.render(file, &variables, &resource.helpers))
                {
                    self.add_site(resource, path.cloned(), Some(file), output);
                }
            }
        }
    }

    fn add_site(&self, resource: &Resource, path: Option<String>, template: Option<FileId>, output: Value) {
        let sink = match resource.kind.as_str() {
            "template" | "file" => self.sink(resource, path),
            _ => FileSink { path: path.filter(|path| path.starts_with('/')), ..FileSink::default() },
        };
        let on_change = resource.notifies.iter().filter_map(|call| {
            let (action, target) = (call.subject().constant()?, call.after(1).first()?.patterns().pop()?);
            Some(Related { at: call.spot.at, message: format!("each change notifies `{target}` to {action}") })
        });
        self.unit.add_site(Site {
            at: Some(resource.at),
            reached: resource.runs_where(),
            validator: resource.get("verify").and_then(|command| command.constant()).map(String::from),
            on_change: on_change.collect(),
            keeps_first: resource.is_written_once
                || resource.actions().iter().any(|action| action == "create_if_missing"),
            ..self.site(template, output, Sink::File(Box::new(sink)))
        });
    }

    fn sink(&self, resource: &Resource, path: Option<String>) -> FileSink {
        let has_mode = !resource.is_placed_by_callers
            && resource.get("rights").is_none()
            && !path.as_deref().is_some_and(is_windows_path);
        let mode = steps::mode(resource, Some(NEW_FILE));
        let diff = self.is_shown(resource).then(|| Diff {
            idle: None,
            printed: "in the diff that Chef logs on each change",
            by_default: true,
            remedy: "Add `sensitive true`",
            hide: edits::set(self.unit, resource, "sensitive", "true"),
        });
        let keeps_backups = resource.get("backup").is_none_or(|count| count.integer().is_some_and(|count| count > 0));
        let backup = keeps_backups
            .then(|| Setting { at: resource.at, undo: edits::set(self.unit, resource, "backup", "false") });
        FileSink {
            is_fragment: false,
            path,
            path_at: None,
            owner: FileSink::owned_by(["owner", "group"], |name| resource.get(name)),
            mode: mode.filter(|_| has_mode),
            set_mode: mode.and_then(|mode| edits::mode(self.unit, resource, mode)),
            diff,
            is_in_checkout: false,
            writes_before_mode: true,
            backup,
        }
    }
}
