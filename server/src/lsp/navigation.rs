//! Hover, go to definition and find references.

use std::collections::BTreeSet;

use renderlint_analysis::{HoleSummary, Inspection, Location, Span};
use tower_lsp::lsp_types::{
    self as lsp, GotoDefinitionResponse, Hover, HoverContents, MarkupContent, MarkupKind, Position,
};

use super::markdown;
use super::places::Places;
use super::session::Session;
use crate::paths;

/// A shared template or a common variable can have hundreds of sites and definitions.
const MOST_LISTED: usize = 5;

pub fn hover(session: &mut Session, path: &str, position: Position) -> Option<Hover> {
    let (file, inspection) = session.inspect(path)?;
    let mut places = Places::new(session);
    let holes = innermost(&inspection.holes, places.point(file, position), |hole| hole.at.span);
    let at = holes.first()?.at;

    let mut sections: Vec<Vec<String>> = Vec::new();
    for hole in holes {
        let lines = describe(hole, &inspection, |at| {
            let path = session.run.snapshot.file(at.file).path();
            let directory =
                if path == session.root { path.rsplit_once('/').unwrap_or_default().0 } else { &session.root };
            format!("{}:{}", paths::relative(path, directory), places.range(at).start.line + 1)
        });
        if !sections.contains(&lines) {
            sections.push(lines);
        }
    }
    let more = sections.split_off(MOST_LISTED.min(sections.len())).len();
    sections.extend((more > 0).then(|| vec![format!("and {more} more")]));

    let (kind, spell): (_, fn(&str) -> String) = match session.options.markdown {
        true => (MarkupKind::Markdown, markdown::phrase),
        false => (MarkupKind::PlainText, str::to_owned),
    };
    let section = |lines: &Vec<String>| lines.iter().map(|line| spell(line)).collect::<Vec<_>>().join("\n- ");
    let value = sections.iter().map(section).collect::<Vec<_>>().join("\n\n");
    Some(Hover { contents: HoverContents::Markup(MarkupContent { kind, value }), range: Some(places.range(at)) })
}

/// A heading, and the items of a list. Each starts with our own words, so that none can open a Markdown block.
fn describe(hole: &HoleSummary, inspection: &Inspection, mut place: impl FnMut(Location) -> String) -> Vec<String> {
    let site = &inspection.sites[hole.site];
    let name = hole.name.as_ref().map_or("This value".to_owned(), |name| format!("`{name}`"));
    let contexts: Vec<&str> = hole.contexts.iter().rev().copied().collect();
    let context = if contexts.is_empty() { "text of an unknown format".to_owned() } else { contexts.join(", inside ") };

    let mut lines = vec![format!("{name} lands in {context}")];
    lines.extend(site.format.map(|(format, evidence)| format!("Format: {format}, told from {evidence}")));
    lines.push(match site.at {
        Some(at) => format!("Output: {} ({})", site.sink, place(at)),
        None if !site.sink.is_empty() => format!("Output: {}", site.sink),
        None => "Output: nothing is known to render this template".to_owned(),
    });
    if !hole.facts.is_empty() {
        lines.push(format!("Value: {}", hole.facts.join("; ")));
    }
    if !hole.definitions.is_empty() {
        let mut listed: Vec<String> = hole.definitions.iter().take(MOST_LISTED).map(|&at| place(at)).collect();
        let more = hole.definitions.len() - listed.len();
        listed.extend((more > 0).then(|| format!("and {more} more")));
        lines.push(format!("Defined at: {}", listed.join(", ")));
    }
    lines
}

pub fn definitions(session: &mut Session, path: &str, position: Position) -> Option<GotoDefinitionResponse> {
    let (file, inspection) = session.inspect(path)?;
    let point = Places::new(session).point(file, position);
    let links = innermost(&inspection.links, point, |link| link.from.span);
    locations(session, links.iter().map(|link| link.to)).map(GotoDefinitionResponse::Array)
}

/// The tasks and resources that render a template, wherever the cursor is in it.
pub fn render_sites(session: &mut Session, path: &str) -> Option<Vec<lsp::Location>> {
    let (file, inspection) = session.inspect(path)?;
    locations(session, inspection.sites.iter().filter_map(|site| site.at).filter(|at| at.file != file))
}

/// The items that share the shortest span around a point.
fn innermost<T>(items: &[T], point: Span, span: impl Fn(&T) -> Span) -> Vec<&T> {
    // Where two spans meet, the cursor stands on the second.
    let shortest = items.iter().map(&span).filter(|it| it.contains(point));
    let shortest = shortest.min_by_key(|it| (it.end == point.end, it.range().len()));
    items.iter().filter(|item| Some(span(item)) == shortest).collect()
}

fn locations(session: &Session, all: impl Iterator<Item = Location>) -> Option<Vec<lsp::Location>> {
    let mut places = Places::new(session);
    let distinct: BTreeSet<Location> = all.collect();
    (!distinct.is_empty()).then(|| distinct.into_iter().map(|at| places.location(at)).collect())
}
