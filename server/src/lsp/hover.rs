//! What a name holds, and where it lands.

use renderlint_analysis::{Description, HoleSummary, Inspection, Stale, ValueSummary};
use tower_lsp::lsp_types::{Hover, HoverContents, MarkupContent, MarkupKind, Position};

use super::markdown;
use super::navigation::innermost;
use super::places::Places;
use super::queries::Asked;

/// A shared template or a common variable can have hundreds of sites and values.
const MOST_SITES: usize = 5;
const MOST_VALUES: usize = 12;
const MOST_ENVIRONMENTS: usize = 6;

/// A heading, and the items of a list. Each starts with our own words, so that none can open a Markdown block.
type Section = Vec<String>;

pub fn hover(asked: &mut Asked, position: Position) -> Result<Option<Hover>, Stale> {
    let point = asked.point(position);
    let Description { name, values, inspection } = asked.inspector.describe(asked.query, point)?;
    let (places, holes) = (&mut asked.places, innermost(&inspection.holes, point.span, |hole| hole.at.span));
    let Some(at) = name.or(holes.first().map(|hole| hole.at)) else { return Ok(None) };
    let written = name.map(|at| &asked.query.snapshot.file(at.file).text()[at.span.range()]);
    // A call may have a secret among its arguments.
    let written = written.filter(|text| text.chars().all(|c| c.is_alphanumeric() || "_.$@:".contains(c)));

    let mut sections: Vec<Section> = Vec::new();
    for hole in holes {
        let section = landing(hole, &inspection, name.is_none(), places);
        sections.extend((!sections.contains(&section)).then_some(section));
    }
    shorten(&mut sections, MOST_SITES, |more| vec![more]);
    if !values.is_empty() {
        let mut lines = Vec::from_iter(values.iter().map(|value| line(value, &values, places)));
        shorten(&mut lines, MOST_VALUES, |more| more);
        lines.insert(0, written.map_or("Its value".to_owned(), |name| format!("The value of `{name}`")));
        sections.insert(0, lines);
    }

    let (kind, spell): (_, fn(&str) -> String) = match asked.options.markdown {
        true => (MarkupKind::Markdown, markdown::phrase),
        false => (MarkupKind::PlainText, str::to_owned),
    };
    let section = |lines: &Section| lines.iter().map(|line| spell(line)).collect::<Vec<_>>().join("\n- ");
    let value = sections.iter().map(section).collect::<Vec<_>>().join("\n\n");
    let hover = Hover { contents: HoverContents::Markup(MarkupContent { kind, value }), range: Some(places.range(at)) };
    Ok((!sections.is_empty()).then_some(hover))
}

/// Keeps the first `most`, and counts the rest in a last item.
pub fn shorten<T>(all: &mut Vec<T>, most: usize, last: fn(String) -> T) {
    let more = all.split_off(most.min(all.len())).len();
    all.extend((more > 0).then(|| last(format!("and {more} more"))));
}

fn line(value: &ValueSummary, all: &[ValueSummary], places: &mut Places) -> String {
    let mut environments = value.environments.clone();
    shorten(&mut environments, MOST_ENVIRONMENTS, |more| more);
    let lead = match (value.is_in_effect, environments.is_empty()) {
        (false, _) => "Not in effect:".to_owned(),
        (true, true) if all.iter().filter(|it| it.environments.is_empty()).count() > 1 => "Can be".to_owned(),
        (true, true) => if all.len() > 1 { "By default:" } else { "Is" }.to_owned(),
        (true, false) => format!("In {}:", environments.join(", ")),
    };
    let origin = value.origin.map(|at| format!(", from {}", places.line(at))).unwrap_or_default();
    format!("{lead} `{}`{origin}{}", value.text, value.why.map(|why| format!(": {why}")).unwrap_or_default())
}

fn landing(hole: &HoleSummary, inspection: &Inspection, lists_definitions: bool, places: &mut Places) -> Section {
    let site = &inspection.sites[hole.site];
    let contexts: Vec<&str> = hole.contexts.iter().rev().copied().collect();
    let context = if contexts.is_empty() { "text of an unknown format".to_owned() } else { contexts.join(", inside ") };

    let mut lines = vec![format!("What this tag writes lands in {context}")];
    lines.extend(site.format.map(|(format, evidence)| format!("Format: {format}, told from {evidence}")));
    lines.push(match site.at {
        Some(at) => format!("Output: {} ({})", site.sink, places.line(at)),
        None if !site.sink.is_empty() => format!("Output: {}", site.sink),
        None => "Output: nothing is known to render this template".to_owned(),
    });
    if !hole.facts.is_empty() {
        lines.push(format!("Value: {}", hole.facts.join("; ")));
    }
    if lists_definitions && !hole.definitions.is_empty() {
        let mut listed = Vec::from_iter(hole.definitions.iter().map(|&at| places.line(at)));
        shorten(&mut listed, MOST_SITES, |more| more);
        lines.push(format!("Defined at: {}", listed.join(", ")));
    }
    lines
}
