//! Where a task's output goes, and who gets to see it.

use super::arguments::{Argument, Module};
use super::datum::Datum;
use super::frame::Context;
use super::functions::ENGINE;
use super::modules::{Style, Writer};
use super::{checkout, edits, logs};
use crate::libraries::jinja::has_tags;
use crate::libraries::jinja::python::writes_byte_order_mark;
use crate::paths::file_name;
use crate::site::{Diff, FileSink, Setting, Sink, Site};
use crate::value::{Read, Source, Standing, Value};
use crate::{Edit, FileId, Related};

impl Context<'_> {
    pub fn site(
        &self,
        module: &Module,
        writer: &Writer,
        output: Value,
        template: Option<FileId>,
        path: Option<String>,
    ) -> Site {
        let unit = self.run.unit;
        let given = |name| module.argument(name);
        let is_on = |name: &String| module.argument(name).is_some_and(|switch| self.flag(&switch) == Some(true));
        let format = writer.row.and_then(|row| row.format.filter(|_| row.format_if.iter().all(is_on)));
        if writer.style == Style::Manifest {
            let site = Site::new(&ENGINE, output, Sink::Document("an object in the cluster"));
            let keeps_first = self.depends_on_results();
            return Site { at: Some(module.at), template, format, keeps_first, on_change: self.notified(), ..site };
        }
        let constant = |name| given(name).and_then(|argument| Some((self.evaluate(&argument).constant()?, argument)));
        let (mode, set_mode) = self.written_mode(module, writer);
        let diff = output.has_secret().then(|| self.diff(writer)).flatten();
        // The next run finds there what this one made.
        let is_inventory =
            path.as_ref().is_some_and(|path| ["/group_vars/", "/host_vars/"].iter().any(|it| path.contains(it)));
        let is_guarded = output.has_reads() && path.as_deref().is_some_and(|path| self.runs_only_without(path));
        let is_local = self.runs_on_controller();
        let is_in_checkout = is_local && path.as_deref().is_some_and(checkout::holds);
        let path_at = given(&writer.destination).map(|path| path.at(unit));
        let is_fragment = writer.style == Style::Fragment;
        let attribute =
            |name: &'static str| Some(self.evaluate(&module.argument(name).filter(|_| output.has_secret())?));
        let owner = FileSink::owned_by(["owner", "group"], attribute);
        let sink =
            FileSink { path, is_fragment, path_at, is_in_checkout, owner, mode, set_mode, diff, ..FileSink::default() };
        let setting = |argument: Argument, text: &str| {
            let at = argument.at(unit);
            let is_editable = argument.part.is_none() && !has_tags(argument.text()) && !self.is_shared(module, writer);
            Setting { at, undo: if is_editable { vec![Edit { at, text: text.to_owned() }] } else { Vec::new() } }
        };
        let is_windows = module.name().starts_with("win_");
        let crlf =
            constant("newline_sequence").filter(|(text, _)| matches!(text.as_str(), "\r\n" | "\\r\\n") && !is_windows);

        // A path that holds the time is another file on each run.
        let has_fresh_path = || {
            let varies = |read: &Read| read.source == Source::Clock || read.source == Source::Command && !read.expected;
            let is_fresh = |path: Argument| self.evaluate(&path).all_reads().iter().any(|read| varies(read));
            output.has_reads() && given(&writer.destination).is_some_and(is_fresh)
        };
        Site {
            at: Some(module.at),
            template,
            format,
            validator: given("validate").and_then(|command| self.evaluate(&command).first_pattern()),
            owner: self.owner(),
            documentation: self.documentation(),
            on_change: self.notified(),
            keeps_first: given("force").is_some_and(|force| self.flag(&force) != Some(true))
                || is_inventory
                || is_guarded
                || has_fresh_path()
                || output.has_reads() && self.matches_once(module, writer),
            may_stay_on_renderer: is_local,
            crlf: crlf.map(|(_, given)| setting(given, r#""\n""#)),
            bom: constant("output_encoding")
                .filter(|(text, _)| writes_byte_order_mark(text))
                .map(|(_, given)| setting(given, "utf-8")),
            ..Site::new(&ENGINE, output, Sink::File(Box::new(sink)))
        }
    }

    /// Whether the task writes other text too, so that an edit of its arguments would reach further than this file.
    pub fn is_shared(&self, module: &Module, writer: &Writer) -> bool {
        let varies = module
            .argument(&writer.source)
            .is_some_and(|source| source.datum.text().is_none_or(|_| has_tags(source.text())));
        let is_repeated = self.frames().any(|frame| frame.pass.as_ref().is_some_and(|pass| pass.has_siblings));
        varies && (is_repeated || self.roles().count() > 1)
    }

    pub fn destination(&self, module: &Module, writer: &Writer, template: Option<FileId>) -> Option<String> {
        let mut paths = self.paths(&module.argument(&writer.destination)?);
        let name = template.map(|file| file_name(self.run.unit.path(file)));
        let stem = name.map(|name| name.strip_suffix(".j2").unwrap_or(name));
        let fitting = paths.iter().position(|path| Some(file_name(path)) == stem).unwrap_or_default();
        let path = (!paths.is_empty()).then(|| paths.swap_remove(fitting))?;
        Some(if path.ends_with('/') { path + name.unwrap_or("{name}") } else { path })
    }

    /// The paths on the target that an argument can be, today's first.
    pub fn paths(&self, argument: &Argument) -> Vec<String> {
        let mut alternatives = self.evaluate(argument).alternatives().to_vec();
        alternatives.sort_by_key(|path| path.standing().max(Standing::Data));
        alternatives.iter().flat_map(Value::patterns).map(|path| self.run.repository.checkout.shown(&path)).collect()
    }

    fn runs_on_controller(&self) -> bool {
        let is_local = |given: &Option<Datum>| {
            given.as_ref().and_then(Datum::text).is_some_and(|text| matches!(text, "localhost" | "127.0.0.1" | "local"))
        };
        ["delegate_to", "connection", "hosts"].iter().any(|key| self.inherited(key).iter().all(is_local))
    }

    pub fn notified(&self) -> Vec<Related> {
        let handlers = self.holders().find_map(|holder| holder.get("notify")).map_or_else(Vec::new, |all| all.listed());
        let related = |handler: &Datum| {
            let name = self.data(handler).first_pattern()?;
            Some(Related { at: handler.at(), message: format!("each change notifies the handler `{name}`") })
        };
        handlers.iter().filter_map(related).collect()
    }

    /// `None` when the content is hidden, or may be.
    fn diff(&self, writer: &Writer) -> Option<Diff> {
        let (unit, config) = (self.run.unit, self.run.config);
        let switch =
            |given: &Option<Datum>, default| given.clone().map_or(Some(default), |given| self.flag(&given.into()));
        let task = self.holders().next().filter(|_| !self.is_hidden())?;
        let item = self
            .frames()
            .find(|frame| frame.holder.is_some() || frame.pass.is_some())
            .and_then(|frame| frame.pass.as_ref())
            .filter(|_| logs::label(task).is_none());
        if item.is_some_and(|pass| logs::known_secret(&pass.item).is_some()) {
            return self.unless_no_log(logs::AS_ITEM, true);
        }
        let given = self.inherited("diff");
        if writer.style == Style::Custom || given.iter().all(|diff| switch(diff, true) != Some(true)) {
            return None;
        }
        let is_asked_for = given.iter().any(|diff| switch(diff, false) == Some(true));
        let is_configured = config.is_some_and(|config| config.always_diff);
        let (printed, by_default) = match (is_asked_for, is_configured) {
            (true, _) => ("on every change, because of `diff: true`", true),
            (_, true) => ("on every change, because `ansible.cfg` turns diffs on", true),
            _ => ("by `--diff`", false),
        };
        let hide = edits::set_keyword(unit, task, "diff", "false");
        Some(Diff { printed, by_default, remedy: "Set `diff: false`", hide, idle: None })
    }
}
