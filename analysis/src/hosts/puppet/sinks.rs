//! A file's path, mode and diff, and the edits that change them.

use super::resources::Resource;
use crate::site::{Declared, Diff, FileSink, Mode, ModeEdit, chmod};
use crate::unit::Unit;
use crate::value::{Shape, Standing, Value};
use crate::{Edit, Location, Span};

/// What Puppet gives a new file, whatever the umask.
const DEFAULT_MODE: u32 = 0o644;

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

    /// Where a condition chooses the mode, it most likely chooses the secret too, so the tightest one counts.
    pub fn mode(&self) -> Option<Mode> {
        let default = Mode { bits: DEFAULT_MODE, at: self.file.at, declared: Declared::No };
        let Some(attribute) = self.file.get("mode") else {
            return (!is_fragment(self.file) && self.file.get("*").is_none()).then_some(default);
        };
        let mut modes = Vec::new();
        for value in attribute.value.alternatives() {
            let at = value.facts().origin.or(attribute.places.map(|(_, value)| value)).unwrap_or(self.file.at);
            match value.shape() {
                Shape::Str(text) if value.standing() != Standing::Vague => {
                    modes.push(Mode { bits: chmod(DEFAULT_MODE, text)?, at, declared: Declared::Yes });
                }
                _ if value.standing() == Standing::Supposed => {}
                Shape::Null => modes.push(default),
                _ => return None,
            }
        }
        modes.into_iter().min_by_key(|mode| mode.others_can_read())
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
            printed: "by `puppet agent --test`, and kept in its report",
            by_default: false,
            remedy: "Add `show_diff => false`",
            hide: Vec::from_iter(
                edit("show_diff", ["true"; 2])
                    .map(|(at, before, after)| Edit { at, text: format!("{before}false{after}") }),
            ),
        });
        let set_mode = edit("mode", ["'", "\""]).map(|(at, before, after)| ModeEdit {
            at,
            before: before + "'",
            after: format!("'{after}"),
        });
        let path = self.paths().into_iter().next();
        FileSink { path, mode: self.mode(), set_mode, diff, ..FileSink::default() }
    }

    /// What to replace to give an attribute another value, and the text around that value. One that is there already
    /// must start like one of `literals`.
    fn edit(&self, unit: &Unit<'_>, key: &str, literals: [&str; 2]) -> Option<(Location, String, String)> {
        let text = unit.file(self.file.at.file).text();
        let own = |places: &(Location, Location)| {
            places.0.file == self.file.at.file && self.file.body.contains(places.0.span)
        };
        if let Some((_, value)) = self.file.get(key).and_then(|attribute| attribute.places).filter(own) {
            let is_literal = literals.iter().any(|start| text[value.span.range()].starts_with(start));
            return is_literal.then(|| (value, String::new(), String::new()));
        }
        let placed = self.file.attributes.iter().filter_map(|attribute| attribute.places).filter(own);
        let (next, _) = placed.max_by_key(|(key, _)| key.span.start).filter(|_| self.file.get("*").is_none())?;
        let start = next.span.range().start;
        let indent = &text[text[..start].rfind('\n').map_or(0, |at| at + 1)..start];
        let after = match indent.trim().is_empty() {
            true => format!(",{}\n{indent}", if text[..start - indent.len()].ends_with("\r\n") { "\r" } else { "" }),
            false => ", ".to_owned(),
        };
        let column = text[start..].find("=>").filter(|_| indent.trim().is_empty()).unwrap_or(0).saturating_sub(1);
        Some((Location { span: Span::new(start, start), ..next }, format!("{key:column$} => "), after))
    }
}
