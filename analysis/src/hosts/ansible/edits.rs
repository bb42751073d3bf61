//! Edits of a task that keep its YAML valid, in block, flow and `key=value` form.

use renderlint_parser::Span;
use renderlint_parser::yaml::{Kind, Style};

use super::arguments::{Argument, words};
use super::datum::{Datum, has_tags};
use crate::site::ModeEdit;
use crate::unit::Unit;
use crate::{Edit, Location};

/// Where a new entry of a map goes, and the text around it.
struct Gap {
    at: Location,
    before: String,
    after: String,
}

fn is_one_line(datum: &Datum) -> bool {
    matches!(&datum.node.kind, Kind::Scalar(scalar) if !matches!(scalar.style, Style::Literal | Style::Folded))
}

/// A task's keyword and its module's argument can both be added at its end. With `is_outer` the place comes after the
/// other one, so that the two edits can be made together.
fn gap(unit: &Unit<'_>, map: &Datum, is_outer: bool) -> Option<Gap> {
    let (file, span) = (unit.snapshot.file(map.file), map.node.span);
    let (text, source) = (file.text(), map.source(unit));
    let gap = |at, before: String, after: String| Some(Gap { at: file.at(Span::new(at, at)), before, after });
    let own = map.node.entries().iter().map(|(key, _)| key.span).filter(|key| span.contains(*key));
    let first = own.min()?.start as usize;
    if source.starts_with('{') {
        let (_, last) = map.node.entries().last()?;
        return match !is_outer && is_one_line(&map.child(last)) && span.contains(last.span) {
            true => gap(last.span.end as usize, ", ".to_owned(), String::new()),
            false => gap(first, String::new(), ", ".to_owned()),
        };
    }
    let line_start = text[..first].rfind('\n').map_or(0, |at| at + 1);
    let lead = &text[line_start..first];
    if !lead.bytes().all(|byte| matches!(byte, b' ' | b'-')) {
        return None;
    }
    let indent = " ".repeat(lead.len());
    let newline = if text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r')) { "\r\n" } else { "\n" };
    let end = span.end as usize;
    // Blank lines after a block scalar belong to it when its header has a `+`.
    let keeps_blank_lines = source.contains("|+") || source.contains(">+");
    match text[end..].find('\n').map(|at| end + at).filter(|_| !keeps_blank_lines) {
        Some(line_feed) if is_outer => gap(line_feed + 1, indent, newline.to_owned()),
        Some(line_feed) => {
            gap(text[..line_feed].trim_end_matches('\r').len(), format!("{newline}{indent}"), String::new())
        }
        None => gap(first, String::new(), format!("{newline}{indent}")),
    }
}

/// Gives a task's keyword a value. Empty when that cannot be done, or would replace an expression.
pub(super) fn set_keyword(unit: &Unit<'_>, task: &Datum, key: &str, value: &str) -> Vec<Edit> {
    let edit = match task.get(key).filter(|given| task.node.span.contains(given.node.span)) {
        Some(given) => (is_one_line(&given) && !given.text().is_some_and(has_tags))
            .then(|| Edit { at: given.at(), text: value.to_owned() }),
        None => gap(unit, task, true)
            .map(|Gap { at, before, after }| Edit { at, text: format!("{before}{key}: {value}{after}") }),
    };
    edit.into_iter().collect()
}

pub(super) fn replace_mode(unit: &Unit<'_>, given: &Argument) -> Option<ModeEdit> {
    let quote = match given.datum.source(unit).chars().next() {
        _ if has_tags(given.text()) => return None,
        _ if given.part.is_some() => "",
        _ if !is_one_line(&given.datum) => return None,
        Some('\'') => "'",
        Some(_) => "\"",
        None => return None,
    };
    Some(ModeEdit { at: given.at(unit), before: quote.to_owned(), after: quote.to_owned() })
}

/// Adds `key` to a map, or after a `key=value` word.
pub(super) fn add_mode(unit: &Unit<'_>, place: &Argument, key: &str) -> Option<ModeEdit> {
    let Some(part) = &place.part else {
        let Gap { at, before, after } = gap(unit, &place.datum, false)?;
        return Some(ModeEdit { at, before: format!("{before}{key}: \""), after: format!("\"{after}") });
    };
    let word = words(place.datum.text()?).into_iter().find(|word| word.start <= part.start && part.end <= word.end)?;
    let file = unit.snapshot.file(place.datum.file);
    let end = place.datum.node.with_source(file.text(), |source| source.span(word).end)?;
    Some(ModeEdit { at: file.at(Span { start: end, end }), before: format!(" {key}="), after: String::new() })
}
