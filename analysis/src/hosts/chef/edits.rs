//! Edits of a resource's block.

use super::resources::Resource;
use crate::resources::edits::{self, Place, Syntax};
use crate::site::{Mode, Slot};
use crate::unit::Unit;
use crate::{Edit, Location};

/// A new property. The mode goes last and any other first, so that both can be added at once.
fn add(unit: &Unit<'_>, resource: &Resource, property: &str) -> Option<Slot> {
    let block = resource.block?;
    let file = unit.part_of(block.file);
    let source = file.text().get(block.span.range())?;
    let inside = source.strip_prefix("do")?.strip_suffix("end")?;
    let (first, last) = (inside.find('\n')? + 1, inside.rfind('\n')? + 1);
    if !inside[last..].trim().is_empty() || !inside[..first].split('#').next()?.trim().is_empty() {
        return None;
    }
    let line = inside[first..last].lines().find(|line| !line.trim().is_empty());
    let indent =
        line.map_or(format!("{}  ", &inside[last..]), |line| line[..line.len() - line.trim_start().len()].to_owned());
    let start = block.span.start as usize + "do".len() + if property == "mode" { last } else { first };
    edits::insert(file, Place::LineAt { start, indent: &indent }, Syntax { assign: " ", ..Syntax::YAML }, property)
}

/// Gives a property a value. Empty when it has one that is not written in place.
pub(super) fn set(unit: &Unit<'_>, resource: &Resource, property: &str, value: &str) -> Vec<Edit> {
    let edit = match resource.settings(property).last() {
        Some(call) => {
            let at = call.spot_of(0).at;
            (call.subject().facts().origin == Some(at)).then(|| Edit { at, text: value.to_owned() })
        }
        None => add(unit, resource, property).map(|slot| slot.filled(value)),
    };
    edit.into_iter().collect()
}

pub(super) fn mode(unit: &Unit<'_>, resource: &Resource, mode: Mode) -> Option<Slot> {
    let is_given = resource.settings("mode").next().is_some();
    let written_in = |call: &Location| call.file == mode.at.file;
    // A custom resource's own mode is also that of its other callers' files.
    if !resource.callers.is_empty() && !resource.callers.iter().any(written_in) {
        return None;
    }
    if !is_given {
        return Some(add(unit, resource, "mode")?.quoted("'"));
    }
    let source = unit.part_of(mode.at.file).text().get(mode.at.span.range())?;
    let quote = if source.starts_with('"') { "\"" } else { "'" };
    let is_literal = source.trim_matches(['\'', '"']).bytes().all(|byte| byte.is_ascii_digit() || byte == b'o');
    let is_own = resource.block.is_some_and(|block| written_in(&block) && block.span.contains(mode.at.span));
    let edit = Slot::replacing(mode.at).quoted(quote);
    (is_literal && (is_own || !resource.callers.is_empty())).then_some(edit)
}
