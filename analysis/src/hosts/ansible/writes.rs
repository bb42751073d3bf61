//! What each task does to a file on every run, so that two which undo each other are found.

use std::hash::BuildHasher;
use std::rc::Rc;

use renderlint_parser::jinja::Options;
use rustc_hash::FxBuildHasher;

use super::arguments::{Argument, Module};
use super::datum::Datum;
use super::frame::{Context, Frame};
use super::loops;
use super::modules::{Editing, Style, Writer};
use crate::Location;
use crate::libraries::jinja::has_tags;
use crate::libraries::operations::regex::Pattern;
use crate::ordered::OrderedMap;
use crate::paths::file_name;
use crate::resources::writes::{self, Change, Write, known_path, text_of};
use crate::value::{Condition, Value};

/// The argument that names the file which a task changes.
pub(super) fn target(module: &Module) -> Option<Argument> {
    match Writer::listed(module) {
        Some(writer) => module.argument(&writer.destination),
        None if module.name() == "file" => module.argument("path dest name"),
        None => None,
    }
}

fn names_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// A test that is equal only to one of the same thing.
fn test(at: Location, of: impl std::hash::Hash) -> Condition {
    Condition::unknown(at, FxBuildHasher.hash_one(of) as usize)
}

impl Context<'_> {
    /// Only the tasks that share a path are evaluated any further.
    pub fn compare_writes(&self) {
        let tasks = self.run.progress.writers.take();
        let mut by_path: OrderedMap<String, Vec<(Self, &Module)>> = OrderedMap::default();
        for (frame, module) in &tasks {
            let task = Self { run: self.run, frame: frame.clone() };
            for pass in task.passes() {
                if let Some(path) = pass.path_key(module) {
                    by_path.entry(path).or_default().push((pass, module));
                }
            }
        }
        for (path, passes) in by_path.iter().filter(|(_, passes)| passes.len() > 1) {
            let is_edited = passes.iter().any(|(_, it)| Writer::listed(it).is_some_and(|it| it.editing().is_some()));
            let all = passes.iter().filter_map(|(pass, module)| pass.write(module, path, is_edited));
            writes::compare(self.run.unit, all.collect());
        }
    }

    /// The path, or its expression where that is sure to give one path each time. With the host that has the file.
    fn path_key(&self, module: &Module) -> Option<String> {
        let given = target(module)?;
        let as_written =
            || (!self.uses_results(given.text())).then(|| format!("{} {}", self.frame.bindings, given.text()));
        let path = known_path(&self.evaluate(&given)).or_else(as_written).filter(|path| !path.ends_with('/'))?;
        let delegate = self.holders().find_map(|holder| holder.get("delegate_to"));
        let host = delegate.as_ref().and_then(Datum::text).unwrap_or_default();
        Some(if has_tags(host) { format!("{} {host} {path}", self.frame.bindings) } else { format!("{host} {path}") })
    }

    /// Whether an expression names what an earlier task has found or set.
    pub fn uses_results(&self, expression: &str) -> bool {
        names_in(expression).any(|name| name == "ansible_local" || self.facts_seen(&name.into()) > 0)
    }

    /// What decides whether the task runs. `None` when that is the target's state, which the first run may change.
    fn reached(&self) -> Option<Condition> {
        let (frames, anywhere) = (Vec::from_iter(self.frames()), self.frames().filter_map(|it| it.file).last()?);
        let (mut reached, anywhere) = (Condition::Always(true), Location::start_of(anywhere));
        for (index, frame) in frames.iter().enumerate() {
            let is_bound = |name: &str| frames.iter().any(|it| it.values.iter().any(|(bound, _)| bound == name));
            let holder = frame.holder.as_ref();
            for condition in holder.iter().flat_map(|holder| holder.list("when")) {
                let text = condition.text().filter(|text| !self.uses_results(text))?;
                let bindings = if names_in(text).any(is_bound) { self.frame.bindings } else { 0 };
                reached = reached.and(test(anywhere, (text, bindings)));
            }
            let is_on_request = |holder: &Datum| holder.list("tags").iter().any(|tag| tag.text() == Some("never"));
            if frame.is_reaction || holder.is_some_and(is_on_request) {
                return None;
            }
            // A run enters by one file or play, and takes one of the files or items that a name can mean.
            let outer = frames[index + 1..].iter().find_map(|outer| outer.holder.as_ref());
            let is_computed = |task: &Datum| {
                Module::of(task).is_some_and(|it| it.holders.iter().any(|it| has_tags(it.source(self.run.unit))))
            };
            if frame.file.is_some() && outer.is_none_or(is_computed) {
                reached = reached.and(test(anywhere, (frame.file, holder.map(Datum::at))));
            }
            if frame.pass.is_some() && outer.and_then(loops::source).is_some_and(|(plugin, _)| plugin == "first_found")
            {
                reached = reached.and(test(anywhere, frame.bindings));
            }
        }
        Some(reached)
    }

    fn write(&self, module: &Module, path: &str, needs_text: bool) -> Option<Write> {
        let task = self.holders().next()?;
        let state = module.argument("state").map(|state| self.evaluate(&state).patterns());
        let writer = Writer::listed(module);
        if writer.is_none() && state.iter().flatten().any(|state| state == "absent") {
            return Some(Write::new(module.at, path.to_owned(), Condition::Always(true), Change::Delete));
        }
        let is_present = state.iter().flatten().all(|it| matches!(it.as_str(), "present" | "file" | "directory"));
        let keeps_first = module.argument("force").is_some_and(|force| self.flag(&force) != Some(true));
        let is_unsure = ["changed_when", "ignore_errors"].iter().any(|key| task.get(key).is_some());
        if !is_present || keeps_first && writer.is_some() || is_unsure {
            return None;
        }
        let reached = self.reached()?;
        self.when_reached(module.at.file, |_| ())?;
        let change = match &writer {
            Some(writer) => self.change(module, writer, needs_text)?,
            None => Change::Nothing,
        };
        let mode = module.argument("mode").map(|mode| self.evaluate(&mode));
        let mode = mode
            .and_then(|mode| Some(mode.integer().map(|bits| format!("{bits:o}")).unwrap_or(mode.constant()?.into())));
        // A source goes into a `dest` that is a directory.
        let name = file_name(path);
        let is_own_name = |source: &Argument| file_name(source.text()).trim_end_matches(".j2") == name;
        let is_extension = |end: &str| end != "d" && !end.contains('}') && end.contains(char::is_alphabetic);
        let has_extension = name.rsplit_once('.').is_some_and(|(stem, end)| !stem.is_empty() && is_extension(end));
        let may_be_directory =
            writer.is_some() && !has_extension && module.argument("src").is_some_and(|it| !is_own_name(&it));
        let on_change = self.notified();
        let item_file = self.frame.pass.as_ref().and_then(|pass| Some(pass.item.facts().origin?.file));
        Some(Write {
            mode,
            may_be_directory,
            on_change,
            item_file,
            ..Write::new(module.at, path.to_owned(), reached, change)
        })
    }

    fn change(&self, module: &Module, writer: &Writer, needs_text: bool) -> Option<Change> {
        let value = |name: &str| module.argument(name).map(|given| self.evaluate(&given));
        let text = |name: &str| value(name).as_ref().map(text_of);
        let pattern =
            |multiline| Some(Pattern { source: value("regexp regex")?.constant()?, ignore_case: false, multiline });
        let is_on = |name: &str| module.argument(name).map(|given| self.flag(&given));
        let Some(editing) = writer.editing() else {
            let Some(source) = value("src") else {
                let text = text(&writer.source)?;
                return Some(Change::Whole { source: text.clone(), text: Some(text) });
            };
            let source = known_path(&source).filter(|source| !source.ends_with('/'))?;
            let text = needs_text.then(|| self.source_text(&source, writer.style)).flatten();
            return Some(Change::Whole { source, text });
        };
        let own = text(&writer.source);
        Some(match editing {
            Editing::Line if is_on("backrefs").is_some_and(|on| on != Some(false)) => {
                Change::Replace { pattern: pattern(true)?, with: own? }
            }
            Editing::Line => Change::Line { line: own?, replaces: pattern(false) },
            Editing::Replace if module.argument("after before").is_some() => Change::Nothing,
            Editing::Replace => Change::Replace { pattern: pattern(true)?, with: own.unwrap_or_default() },
            Editing::Block => {
                let marker = text("marker").unwrap_or("# {mark} ANSIBLE MANAGED BLOCK".to_owned());
                let key = marker.replace("{mark}", &text("marker_begin").unwrap_or("BEGIN".to_owned()));
                let text = own.filter(|text| !text.is_empty() && !key.contains('{'))?;
                Change::Keyed { line: key.clone(), key, text }
            }
            Editing::Setting if is_on("exclusive").is_some_and(|on| on != Some(true)) => Change::Nothing,
            Editing::Setting => {
                let (option, own) = (text("option")?, own?);
                let key = Some(format!("[{}] {option}", text("section").unwrap_or_default()))
                    .filter(|it| !it.contains('{'))?;
                Change::Keyed { key, line: format!("{option} = {own}"), text: own }
            }
        })
    }

    /// Whether the task replaces the very text that its pattern needs, so that the next run finds nothing.
    pub fn matches_once(&self, module: &Module, writer: &Writer) -> bool {
        let change = writer.editing().and_then(|_| self.change(module, writer, false));
        let Some(Change::Replace { pattern, with }) = change else { return false };
        pattern.literal_start().is_some_and(|start| !with.contains(start) && !with.contains("\\g<0>"))
    }

    /// What a `src` puts into the file.
    fn source_text(&self, source: &str, style: Style) -> Option<String> {
        if style != Style::Template {
            let [file] = self.find("files", source)[..] else { return None };
            return Some(self.run.unit.file(file).text().to_owned()).filter(|text| !text.is_empty());
        }
        let [file] = self.find_templates(source)[..] else { return None };
        let program = self.program(file, &Options::ansible())?;
        let inside = self.within(Frame { file: Some(file), ..Frame::default() });
        let output: Value = inside.interpreter(file).render(&program);
        Some(text_of(&output))
    }
}

/// The tasks that may change a file, each in its frame.
pub(super) type Writers = Vec<(Rc<Frame>, Module)>;
