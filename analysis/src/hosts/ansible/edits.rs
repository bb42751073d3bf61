//! Edits of a task that keep its YAML valid, in block, flow and `key=value` form.

use renderlint_parser::yaml::{Kind, Style};

use super::arguments::{Argument, words};
use super::datum::Datum;
use crate::Edit;
use crate::libraries::jinja::has_tags;
use crate::resources::edits::{self, Place, Syntax};
use crate::site::Slot;
use crate::unit::Unit;

const FLOW: Syntax = Syntax { separator: ",", ..Syntax::YAML };

fn is_one_line(datum: &Datum) -> bool {
    matches!(&datum.node.kind, Kind::Scalar(scalar) if !matches!(scalar.style, Style::Literal | Style::Folded))
}

/// A task's keyword and its module's argument can both be added at its end. With `is_outer` the place comes after the
/// other one, so that the two edits can be made together.
fn add(unit: &Unit<'_>, map: &Datum, key: &str, is_outer: bool) -> Option<Slot> {
    let (file, span, source) = (unit.part_of(map.file), map.node.span, map.source(unit));
    let own = map.node.entries().iter().map(|(key, _)| key.span).filter(|key| span.contains(*key));
    let first = own.min()?.start as usize;
    if source.starts_with('{') {
        let (_, last) = map.node.entries().last()?;
        let can_follow = !is_outer && is_one_line(&map.child(last)) && span.contains(last.span);
        let place = if can_follow { Place::After(last.span.end as usize) } else { Place::Before(first) };
        return edits::insert(file, place, FLOW, key);
    }
    let (indent, end) = (&edits::indent_at(file, first)?, span.end as usize);
    // Blank lines after a block scalar belong to it when its header has a `+`.
    let keeps_blank_lines = source.contains("|+") || source.contains(">+");
    let place = match file.text()[end..].find('\n').map(|at| end + at + 1).filter(|_| !keeps_blank_lines) {
        Some(start) if is_outer => Place::LineAt { start, indent },
        Some(start) => Place::LineAbove { start, indent },
        None => Place::Before(first),
    };
    edits::insert(file, place, Syntax::YAML, key)
}

/// Gives a task's keyword a value. Empty when that cannot be done, or would replace an expression.
pub(super) fn set_keyword(unit: &Unit<'_>, task: &Datum, key: &str, value: &str) -> Vec<Edit> {
    let edit = match task.get(key).filter(|given| task.node.span.contains(given.node.span)) {
        Some(given) => (is_one_line(&given) && !given.text().is_some_and(has_tags))
            .then(|| Edit { at: given.at(), text: value.to_owned() }),
        None => add(unit, task, key, true).map(|slot| slot.filled(value)),
    };
    edit.into_iter().collect()
}

pub(super) fn replace_mode(unit: &Unit<'_>, given: &Argument) -> Option<Slot> {
    let quote = match given.datum.source(unit).chars().next() {
        _ if has_tags(given.text()) => return None,
        _ if given.part.is_some() => "",
        _ if !is_one_line(&given.datum) => return None,
        Some('\'') => "'",
        Some(_) => "\"",
        None => return None,
    };
    Some(Slot::replacing(given.at(unit)).quoted(quote))
}

/// Adds `key` to a map, or after a `key=value` word.
pub(super) fn add_mode(unit: &Unit<'_>, place: &Argument, key: &str) -> Option<Slot> {
    let Some(part) = &place.part else {
        return Some(add(unit, &place.datum, key, false)?.quoted("\""));
    };
    let word = words(place.datum.text()?).into_iter().find(|word| word.start <= part.start && part.end <= word.end)?;
    let file = unit.part_of(place.datum.file);
    let end = place.datum.node.with_source(file.text(), |source| source.span(word).end)?;
    edits::insert(file, Place::After(end as usize), Syntax { assign: "=", ..Syntax::YAML }, key)
}
