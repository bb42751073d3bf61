//! A file's path, mode and diff, and the edits that change them.

use super::resources::Resource;
use crate::Location;
use crate::resources::edits::{self, Place, Syntax};
use crate::resources::modes::{self, NEW_FILE, Numbers};
use crate::site::{Diff, FileSink, Mode, Slot};
use crate::unit::Unit;
use crate::value::{Shape, Value};

const ATTRIBUTE: Syntax = Syntax { assign: " => ", separator: ",", shares_lines: true };

/// The resource that owns a file: for a fragment, its `concat`, where that is known.
pub(super) struct Target<'r> {
    pub file: &'r Resource,
}

pub(super) fn is_concat(resource: &Resource) -> bool {
    matches!(resource.kind.as_str(), "concat" | "concat_file")
}

fn is_fragment(resource: &Resource) -> bool {
    resource.kind.ends_with("fragment")
}

pub(super) fn is_off(switch: &Value) -> bool {
    let is_off = |value: &Value| {
        matches!(value.shape(), Shape::Bool(false))
            || value.constant().is_some_and(|word| word == "false" || word == "no")
    };
    switch.alternatives().iter().any(is_off)
}

impl<'r> Target<'r> {
    pub fn of(resource: &'r Resource, concats: &[&'r Resource]) -> Self {
        let wanted = if is_fragment(resource) { Self { file: resource }.paths() } else { Vec::new() };
        let is_named = |concat: &&&Resource| {
            let names = concat.title.patterns().into_iter().chain(Target { file: concat }.paths());
            // A name that is wholly unknown is the same only where both were given by one declaration.
            names.into_iter().any(|name| wanted.contains(&name) && (concat.via == resource.via || name.contains('/')))
        };
        let named = || concats.iter().filter(|_| !wanted.is_empty()).filter(is_named);
        Self { file: named().find(|concat| concat.via == resource.via).or(named().next()).unwrap_or(&resource) }
    }

    pub fn paths(&self) -> Vec<String> {
        let named = self.file.get(if is_fragment(self.file) { "target" } else { "path" });
        let paths = named.map_or(&self.file.title, |attribute| &attribute.value).patterns();
        paths.iter().map(|path| path.trim_end_matches('/').replace("//", "/")).collect()
    }

    pub fn mode(&self) -> Option<Mode> {
        let Some(attribute) = self.file.get("mode") else {
            let is_default = !is_fragment(self.file) && self.file.get("*").is_none();
            return is_default.then(|| Mode::by_default(NEW_FILE, self.file.at));
        };
        let at = attribute.places.map_or(self.file.at, |(_, value)| value);
        modes::choose(&attribute.value, Numbers::AsOctalDigits, Some(NEW_FILE), at)
    }

    pub fn sink(&self, unit: &Unit<'_>, is_sensitive: bool, may_edit: bool) -> FileSink {
        let setting = self.file.get("show_diff");
        let may_show = |value: &Value| matches!(value.shape(), Shape::Bool(true) | Shape::Null | Shape::Str(_));
        let shows_diff = match setting {
            Some(setting) => !is_off(&setting.value) && setting.value.alternatives().iter().any(may_show),
            None => !is_fragment(self.file) && self.file.get("*").is_none(),
        };
        let edit = |key, value| self.edit(unit, key, value).filter(|_| may_edit);
        let diff = (shows_diff && !is_sensitive).then(|| Diff {
            idle: None,
            printed: "by `puppet agent --test`, and kept in its report",
            by_default: false,
            remedy: "Add `show_diff => false`",
            hide: Vec::from_iter(edit("show_diff", ["true"; 2]).map(|slot| slot.filled("false"))),
        });
        let set_mode = edit("mode", ["'", "\""]).map(|slot| slot.quoted("'"));
        let path = self.paths().into_iter().next();
        let is_fragment = is_fragment(self.file) || is_concat(self.file);
        let owner = FileSink::owned_by(["owner", "group"], |name| Some(self.file.get(name)?.value.clone()));
        FileSink { path, is_fragment, owner, mode: self.mode(), set_mode, diff, ..FileSink::default() }
    }

    /// Where to give an attribute another value. One that is there already must start like one of `literals`.
    fn edit(&self, unit: &Unit<'_>, key: &str, literals: [&str; 2]) -> Option<Slot> {
        let file = unit.file(self.file.at.file);
        let own = |places: &(Location, Location)| {
            places.0.file == self.file.at.file && self.file.body.contains(places.0.span)
        };
        if let Some((_, value)) = self.file.get(key).and_then(|attribute| attribute.places).filter(own) {
            let is_literal = literals.iter().any(|start| file.text()[value.span.range()].starts_with(start));
            return is_literal.then(|| Slot::replacing(value));
        }
        let placed = self.file.attributes.iter().filter_map(|attribute| attribute.places).filter(own);
        let (next, _) = placed.max_by_key(|(key, _)| key.span.start).filter(|_| self.file.get("*").is_none())?;
        edits::insert(file, Place::Before(next.span.range().start), ATTRIBUTE, key)
    }
}
