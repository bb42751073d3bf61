//! Files that the `local` provider writes.

use renderlint_parser::ast::ExprKind;

use super::run::{Object, RootPlan};
use crate::resources::edits::{self, Place, Syntax};
use crate::resources::modes::{self, Numbers, UMASK};
use crate::site::{Diff, FileSink, Mode, Sink, Slot, Step};
use crate::value::Spot;
use crate::{Edit, Span, paths};

pub(super) fn of_unknown_mode(path: Option<String>) -> Sink {
    Sink::File(Box::new(FileSink { path, ..FileSink::default() }))
}

impl<'a> RootPlan<'a> {
    pub fn local_file(&self, object: &Object<'a>, content: Spot, is_marked: bool) -> Sink {
        let (body, file) = (&object.block.body, self.unit.part_of(object.file));
        let path = self.argument(object, "filename").and_then(|name| name.first_pattern());
        let path = path.map(|path| paths::join("", &path));
        let is_sensitive = object.kind() == "local_sensitive_file";
        let mode_of = |name, before| {
            let at = file.at(body.attribute(name)?.value.span);
            let mode = modes::choose(&self.argument(object, name)?, Numbers::AsOctalDigits, Some(before), at)?;
            Some(Mode { bits: mode.bits & !UMASK, at, ..mode })
        };
        let default = if is_sensitive { 0o700 } else { 0o777 & !UMASK };
        let (mode, slot) = match body.attribute("file_permission") {
            Some(permission) => {
                let is_literal = matches!(permission.value.kind, ExprKind::Str(_) | ExprKind::Int { .. });
                let slot = is_literal.then(|| Slot::replacing(file.at(permission.value.span)));
                (mode_of("file_permission", default), slot)
            }
            None => {
                let place = body.attribute("filename").map(|next| Place::Before(next.span.range().start));
                let slot = place.and_then(|place| edits::insert(file, place, Syntax::HCL, "file_permission"));
                (Some(Mode::by_default(default, object.head())), slot)
            }
        };
        let set_mode = slot.map(|slot| slot.quoted("\""));
        // The provider sets the mode only of a directory that it makes, so not of the module's own.
        let directory =
            path.as_deref().map(paths::parent).filter(|own| !own.is_empty() && *own != object.instance.path);
        if let Some((path, mode)) = directory.zip(mode_of("directory_permission", default)) {
            self.unit.add_step(Step::directory(path, mode.bits));
        }
        let is_printed = !is_sensitive && !is_marked && body.attribute("sensitive_content").is_none();
        let insert = |at: u32, text: &str| Edit { at: file.at(Span { start: at, end: at }), text: text.to_owned() };
        let span = content.at.span;
        let closer = if file.text()[span.range()].starts_with("<<") { "\n  )" } else { ")" };
        let diff = is_printed.then(|| Diff {
            idle: None,
            printed: "in the plan",
            by_default: true,
            remedy: "Wrap the content in `sensitive`",
            hide: vec![insert(span.start, "sensitive("), insert(span.end, closer)],
        });
        let is_in_checkout = path.as_ref().is_some_and(|path| !path.starts_with(['/', '~', '{']));
        Sink::File(Box::new(FileSink { path, is_in_checkout, mode, set_mode, diff, ..FileSink::default() }))
    }
}
