//! What a `template` block says in consul-template, Vault Agent and Nomad alike.

use renderlint_parser::ast::{Expr, ExprKind, SyntaxError};
use renderlint_parser::go::Options;
use renderlint_parser::hcl::Body;

use crate::engine::Engine;
use crate::paths::{file_name, join, parent};
use crate::resources::edits::{self, Place, Syntax};
use crate::resources::modes::{self, NEW_FILE, Numbers};
use crate::site::{FileSink, Mode, Sink, Site, Slot};
use crate::tracker::DirEntry;
use crate::tracker::Program;
use crate::unit::Unit;
use crate::value::Value;
use crate::{FileId, Location, Span};

pub(crate) struct Stanza<'s> {
    pub unit: &'s Unit<'s>,
    pub body: &'s Body,
    pub head: Span,
    /// Where a span of the block is written. A pack's block is parsed from rendered text.
    pub place: &'s dyn Fn(Span) -> Location,
    pub value: &'s dyn Fn(&Expr) -> Value,
}

impl Stanza<'_> {
    pub fn at(&self) -> Location {
        (self.place)(self.head)
    }

    /// Of an attribute, or of the block without it.
    pub fn place_of(&self, name: &str) -> Location {
        (self.place)(self.body.attribute(name).map_or(self.head, |attribute| attribute.span))
    }

    pub fn get(&self, name: &str) -> Option<Value> {
        Some((self.value)(&self.body.attribute(name)?.value))
    }

    /// As `Value::patterns` gives it.
    pub fn text(&self, name: &str) -> Option<String> {
        self.get(name)?.first_pattern()
    }

    pub fn options(&self) -> Options {
        let [left, right] =
            ["left_delimiter", "right_delimiter"].map(|name| self.text(name).unwrap_or_default().into());
        Options { left, right }
    }

    pub fn sink(&self, destination: &str, numbers: Numbers) -> FileSink {
        let at = self.place_of("perms");
        let mode = match self.get("perms") {
            Some(given) => modes::choose(&given, numbers, Some(NEW_FILE), at).map(|mode| Mode { at, ..mode }),
            None => Some(Mode::by_default(NEW_FILE, at)),
        };
        let owner = [["user", "group"], ["uid", "gid"]]
            .into_iter()
            .find_map(|names| FileSink::owned_by(names, |name| self.get(name)));
        FileSink { path: Some(destination.to_owned()), owner, mode, set_mode: self.mode_edit(), ..FileSink::default() }
    }

    fn mode_edit(&self) -> Option<Slot> {
        if let Some(perms) = self.body.attribute("perms") {
            let at = (self.place)(perms.value.span);
            let is_literal = matches!(perms.value.kind, ExprKind::Str(_) | ExprKind::Int { .. });
            let source = self.unit.file(at.file).text().get(at.span.range())?;
            let is_written = is_literal && source.trim_matches('"').parse::<u32>().is_ok();
            return is_written.then(|| Slot::replacing(at).quoted("\""));
        }
        let Location { file, span } = self.place_of("destination");
        let (file, start) = (self.unit.file(file), span.start as usize);
        let after_key = file.text().get(start..)?.strip_prefix("\"destination\"");
        let is_json = after_key.is_some_and(|it| it.trim_start().starts_with(':'));
        let (syntax, key) = match is_json {
            true => (Syntax { separator: ",", ..Syntax::YAML }, "\"perms\""),
            false => (Syntax { shares_lines: true, ..Syntax::HCL }, "perms"),
        };
        Some(edits::insert(file, Place::Before(start), syntax, key)?.quoted("\""))
    }

    pub fn site(&self, engine: &'static Engine, output: Value, program: Option<&Program>, sink: FileSink) -> Site {
        let template = program.filter(|program| program.dialect.is_some()).map(|program| program.file);
        Site { at: Some(self.at()), template, ..Site::new(engine, output, Sink::File(Box::new(sink))) }
    }
}

/// The template that a path on the target stands for: the one beside `from`, or the nearest of that name.
pub(crate) fn find(unit: &Unit<'_>, from: FileId, path: &str) -> Option<FileId> {
    let directory = parent(unit.path(from));
    let shared =
        |file: &DirEntry<'_>| file.path().rsplit('/').zip(path.rsplit('/')).take_while(|(a, b)| a == b).count();
    let below = |directory: &str| {
        let namesakes = unit.under(directory).filter(|file| file_name(file.path()) == file_name(path));
        namesakes.max_by_key(shared).filter(|file| !is_for_another_engine(unit.file(file.id()).text()))
    };
    let file =
        unit.find_template([join(directory, path)]).or_else(|| below(directory)).or_else(|| below(parent(directory)));
    file.map(DirEntry::id)
}

fn is_for_another_engine(text: &str) -> bool {
    text.contains("{% ") || text.contains("{%-") || text.contains("<%")
}

/// Whether a line starts a block of this kind.
pub(crate) fn opens_block(text: &str, kind: &str) -> bool {
    text.lines()
        .filter_map(|line| line.trim_start().strip_prefix(kind))
        .any(|rest| rest.trim_start().starts_with(['"', '{']))
}

/// A file that breaks at a tag is a template of some other tool, and valid once that has rendered it.
pub(crate) fn report_malformed(unit: &Unit<'_>, file: FileId, language: &str, error: &SyntaxError) {
    let text = unit.file(file).text();
    let (before, after) = text.split_at_checked(error.span.start as usize).unwrap_or_default();
    let line =
        format!("{}{}", before.rsplit('\n').next().unwrap_or_default(), after.lines().next().unwrap_or_default());
    match is_for_another_engine(text) || ["{{", "[[", "$", "%{"].iter().any(|opener| line.contains(opener)) {
        true => unit.skip(file, "another tool seems to render it first".to_owned()),
        false => unit.malformed(file, language, error),
    }
}
