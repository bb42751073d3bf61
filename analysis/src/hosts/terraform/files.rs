//! Files that the `local` provider writes, and commands that change their modes.

use renderlint_parser::ast::ExprKind;

use super::run::{Object, Run};
use crate::site::{self, Declared, Diff, FileSink, Mode, ModeEdit, Sink, Step};
use crate::value::{Spot, Value};
use crate::{Edit, Location, Span, paths};

const UMASK: u32 = 0o022;

pub(super) fn of_unknown_mode(path: Option<String>) -> Sink {
    Sink::File(Box::new(FileSink { path, ..FileSink::default() }))
}

/// The most open of the modes that a value can be. The digits of a number are octal too.
fn bits_of(value: &Value) -> Option<u32> {
    let bits = value.alternatives().iter().map(|mode| u32::from_str_radix(&mode.constant()?, 8).ok());
    bits.collect::<Option<Vec<_>>>()?.into_iter().max_by_key(|bits| bits & 0o007).map(|bits| bits & !UMASK)
}

impl<'a> Run<'a> {
    pub fn local_file(&self, object: &Object<'a>, content: Spot, is_marked: bool) -> Sink {
        let (body, file) = (&object.block.body, self.unit.snapshot.file(object.file));
        let path = self.argument(object, "filename").and_then(|name| name.patterns().into_iter().next());
        let path = path.map(|path| paths::join("", &path));
        let is_sensitive = object.kind() == "local_sensitive_file";
        let (mode, set_mode) = match body.attribute("file_permission") {
            Some(permission) => {
                let at = file.at(permission.value.span);
                let bits = self.argument(object, "file_permission").as_ref().and_then(bits_of);
                let is_literal = matches!(permission.value.kind, ExprKind::Str(_) | ExprKind::Int { .. });
                let edit = is_literal.then(|| ModeEdit { at, before: "\"".into(), after: "\"".into() });
                (bits.map(|bits| Mode { bits, at, declared: Declared::Yes }), edit)
            }
            None => {
                let bits = if is_sensitive { 0o700 } else { 0o777 & !UMASK };
                (Some(Mode { bits, at: object.head(), declared: Declared::No }), self.new_permission(object))
            }
        };
        // The provider sets the mode only of a directory that it makes, so not of the module's own.
        let directory =
            path.as_deref().map(paths::parent).filter(|own| !own.is_empty() && *own != object.instance.path);
        if let Some((path, bits)) =
            directory.zip(self.argument(object, "directory_permission").as_ref().and_then(bits_of))
        {
            self.unit.add_step(Step::Directory { path: path.to_owned(), bits });
        }
        let is_printed = !is_sensitive && !is_marked && body.attribute("sensitive_content").is_none();
        let insert = |at: u32, text: &str| Edit { at: file.at(Span { start: at, end: at }), text: text.to_owned() };
        let span = content.at.span;
        let closer = if file.text()[span.range()].starts_with("<<") { "\n  )" } else { ")" };
        let diff = is_printed.then(|| Diff {
            printed: "in the plan",
            by_default: true,
            remedy: "Wrap the content in `sensitive`",
            hide: vec![insert(span.start, "sensitive("), insert(span.end, closer)],
        });
        Sink::File(Box::new(FileSink { path, mode, set_mode, diff, ..FileSink::default() }))
    }

    /// A new line before `filename`.
    fn new_permission(&self, object: &Object<'a>) -> Option<ModeEdit> {
        let file = self.unit.snapshot.file(object.file);
        let start = object.block.body.attribute("filename")?.span.start;
        let before = &file.text()[..start as usize];
        let indentation = &before[before.rfind('\n')? + 1..];
        let line_end = if before.ends_with(&format!("\r\n{indentation}")) { "\r\n" } else { "\n" };
        indentation.trim().is_empty().then(|| ModeEdit {
            at: file.at(Span { start, end: start }),
            before: "file_permission = \"".into(),
            after: format!("\"{line_end}{indentation}"),
        })
    }

    /// Notes each `chmod` in a script.
    pub fn note_modes(&self, script: &str, at: Location) {
        for command in script.split(['\n', ';', '&']) {
            let words = command.split_whitespace().map(|word| word.trim_matches(['"', '\'']));
            let mut words = words.skip_while(|word| *word != "chmod").skip(1).filter(|word| !word.starts_with('-'));
            let Some(bits) = words.next().and_then(|mode| site::chmod(0o644, mode)) else { continue };
            let mode = Mode { bits, at, declared: Declared::Yes };
            words.for_each(|path| self.unit.add_step(Step::Chmod { path: paths::join("", path), mode }));
        }
    }
}
