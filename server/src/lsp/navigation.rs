//! Go to definition, and find references.

use std::collections::BTreeSet;

use renderlint_analysis::{Location, Span, Stale};
use tower_lsp::lsp_types::{self as lsp, Position};

use super::places::Places;
use super::queries::Asked;
use super::session::Session;

/// Those of the name at the cursor.
pub fn definitions(asked: &mut Asked, position: Position) -> Result<Vec<Location>, Stale> {
    let point = asked.point(position);
    let links = asked.inspector.describe(asked.query, point)?.inspection.links;
    Ok(innermost(&links, point.span, |link| link.from.span).iter().map(|link| link.to).collect())
}

/// A name and its value on one line are one place.
pub fn definition_places(places: &mut Places, all: &[Location]) -> Vec<lsp::Location> {
    let mut found = locations(places, all.iter().copied());
    found.dedup_by_key(|it| (it.uri.clone(), it.range.start.line));
    found
}

/// The uses of the name at the cursor. Anywhere else in a template, the tasks and resources that render it.
pub fn references(
    session: &mut Session,
    path: &str,
    position: Position,
    with_declaration: bool,
) -> Option<Vec<lsp::Location>> {
    let (file, inspection) = session.inspect(path)?;
    let point = Location { file, span: session.places().point(file, position) };
    let links = innermost(&inspection.links, point.span, |link| link.from.span);
    let uses = session.references(point, &Vec::from_iter(links.iter().map(|link| link.to)))?;
    let mut places = session.places();
    let mut found = locations(&mut places, uses.iter().map(|link| link.from));
    if uses.is_empty() {
        found = locations(&mut places, inspection.sites.iter().filter_map(|site| site.at).filter(|at| at.file != file));
    } else if with_declaration {
        found.splice(..0, definition_places(&mut places, &Vec::from_iter(uses.iter().map(|link| link.to))));
    }
    Some(found).filter(|found| !found.is_empty())
}

/// The items that share the shortest span around a point.
pub fn innermost<T>(items: &[T], point: Span, span: impl Fn(&T) -> Span) -> Vec<&T> {
    // Where two spans meet, the cursor stands on the second.
    let shortest = items.iter().map(&span).filter(|it| it.contains(point));
    let shortest = shortest.min_by_key(|it| (it.end == point.end, it.range().len()));
    items.iter().filter(|item| Some(span(item)) == shortest).collect()
}

fn locations(places: &mut Places, all: impl Iterator<Item = Location>) -> Vec<lsp::Location> {
    let mut found = Vec::from_iter(BTreeSet::from_iter(all).into_iter().map(|at| places.location(at)));
    // A linked file has several names.
    found.sort_by(|a, b| (&a.uri, a.range.start).cmp(&(&b.uri, b.range.start)));
    found.dedup();
    found
}
