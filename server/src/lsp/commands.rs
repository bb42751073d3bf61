//! The commands that lenses and actions name, and the lens that opens a preview.

use renderlint_analysis::{Location, Preview, RULES, SiteSummary, Span, Stale};
use serde_json::{Value, json};
use tower_lsp::lsp_types::{CodeLens, Command};

use super::hover::shorten;
use super::queries::Asked;
use crate::explain;
use crate::output::terminal::visible;

/// Takes a document's URI, and optionally an environment.
pub const PREVIEW: &str = "renderlint.preview";
/// Takes a rule's name.
pub const EXPLAIN: &str = "renderlint.explain";
/// Takes a workspace edit, for a client whose code actions are commands.
pub const APPLY: &str = "renderlint.apply";
pub const ALL: [&str; 3] = [PREVIEW, EXPLAIN, APPLY];

const MOST_LENSES: usize = 3;

pub fn explanation(rule: &str) -> Option<Value> {
    Some(json!({"text": explain::page(RULES.iter().find(|known| known.name == rule)?)}))
}

pub fn lenses(asked: &mut Asked) -> Result<Option<Vec<CodeLens>>, Stale> {
    let sites = asked.inspector.sites(asked.query)?;
    let title = |site: &SiteSummary| {
        let format = site.format.map(|(format, _)| format!(", as {format}")).unwrap_or_default();
        // VS Code draws an icon for `$(name)`.
        visible(&format!("Preview: {}{format}", site.sink)).replace("$(", "$ (")
    };
    let mut titles: Vec<String> = Vec::new();
    for title in sites.iter().map(title) {
        titles.extend((!titles.contains(&title)).then_some(title));
    }
    shorten(&mut titles, MOST_LENSES, |more| more);
    let top = asked.places.location(Location { file: asked.query.file, span: Span::default() });
    let command = |title| Some(Command::new(title, PREVIEW.into(), Some(vec![json!(top.uri)])));
    Ok(Some(
        titles.into_iter().map(|title| CodeLens { range: top.range, command: command(title), data: None }).collect(),
    ))
}

/// `text` is for a window of its own. A render in it has a heading if there are several, or an environment is chosen.
pub fn preview(asked: &mut Asked, environment: Option<&str>) -> Result<Option<Value>, Stale> {
    let previews = asked.inspector.preview(asked.query, environment.map(str::to_owned))?;
    let mut text = String::new();
    let has_headings = previews.renders.len() > 1 || environment.is_some();
    for Preview { rendered_at, environment, sink, text: output, notes, .. } in &previews.renders {
        if has_headings {
            let by = rendered_at.map(|at| format!(", by {}", asked.places.line(at))).unwrap_or_default();
            let within = environment.as_ref().map(|name| format!(", in {name}")).unwrap_or_default();
            text += &format!("«{sink}{by}{within}»\n");
        }
        text += output;
        if !output.ends_with('\n') && (previews.renders.len() > 1 || !notes.is_empty()) {
            text.push('\n');
        }
        text.extend(notes.iter().map(|note| format!("«{}: {}»\n", asked.places.line(note.at), note.message)));
    }
    if previews.renders.is_empty() {
        text += "«This is not rendered on its own. For a partial, preview the template that includes it.»\n";
    }
    let parses = !previews.renders.iter().any(|render| render.is_refused && render.text.is_empty());
    Ok(Some(json!({"text": text, "environments": previews.environments, "parses": parses})))
}
