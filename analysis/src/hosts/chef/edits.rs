//! Edits of a resource's block.

use super::resources::Resource;
use crate::site::{Mode, ModeEdit};
use crate::unit::Unit;
use crate::{Edit, Location, Span};

/// Where a property can be added, and the text before and after it. The mode goes last and any other first, so that
/// both can be added at once.
fn gap(unit: &Unit<'_>, resource: &Resource, is_last: bool) -> Option<(Location, String, &'static str)> {
    let block = resource.block?;
    let file = unit.snapshot.file(block.file);
    let source = file.text().get(block.span.range())?;
    let inside = source.strip_prefix("do")?.strip_suffix("end")?;
    let (first, last) = (inside.find('\n')? + 1, inside.rfind('\n')? + 1);
    if !inside[last..].trim().is_empty() || !inside[..first].split('#').next()?.trim().is_empty() {
        return None;
    }
    let line = inside[first..last].lines().find(|line| !line.trim().is_empty());
    let indent =
        line.map_or(format!("{}  ", &inside[last..]), |line| line[..line.len() - line.trim_start().len()].to_owned());
    let at = block.span.start as usize + "do".len() + if is_last { last } else { first };
    Some((file.at(Span::new(at, at)), indent, if source.contains("\r\n") { "\r\n" } else { "\n" }))
}

/// Gives a property a value. Empty when it has one that is not written in place.
pub(super) fn set(unit: &Unit<'_>, resource: &Resource, property: &str, value: &str) -> Vec<Edit> {
    let edit = match resource.settings(property).last() {
        Some(call) => {
            let at = call.spot_of(0).at;
            (call.subject().facts().origin == Some(at)).then(|| Edit { at, text: value.to_owned() })
        }
        None => gap(unit, resource, false)
            .map(|(at, indent, newline)| Edit { at, text: format!("{indent}{property} {value}{newline}") }),
    };
    edit.into_iter().collect()
}

pub(super) fn mode(unit: &Unit<'_>, resource: &Resource, mode: Mode) -> Option<ModeEdit> {
    let is_given = resource.settings("mode").next().is_some();
    let written_in = |call: &Location| call.file == mode.at.file;
    // A custom resource's own mode is also that of its other callers' files.
    if !resource.callers.is_empty() && !resource.callers.iter().any(written_in) {
        return None;
    }
    if !is_given {
        let (at, indent, newline) = gap(unit, resource, true)?;
        return Some(ModeEdit { at, before: format!("{indent}mode '"), after: format!("'{newline}") });
    }
    let source = unit.snapshot.file(mode.at.file).text().get(mode.at.span.range())?;
    let quote = if source.starts_with('"') { "\"" } else { "'" };
    let is_literal = source.trim_matches(['\'', '"']).bytes().all(|byte| byte.is_ascii_digit() || byte == b'o');
    let is_own = resource.block.is_some_and(|block| written_in(&block) && block.span.contains(mode.at.span));
    let edit = ModeEdit { at: mode.at, before: quote.to_owned(), after: quote.to_owned() };
    (is_literal && (is_own || !resource.callers.is_empty())).then_some(edit)
}
