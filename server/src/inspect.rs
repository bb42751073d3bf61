//! `renderlint inspect`: what the analysis knows of one file.

use std::path::PathBuf;

use renderlint_analysis::{Heuristic, HoleSummary, Inspection, Location, SiteSummary};
use serde_json::{Value, json};

use crate::check::{Run, Sources};
use crate::output::terminal::{self, Page, Style};
use crate::output::{Places, Shape, json};
use crate::{Exit, paths, project};

#[derive(clap::Args)]
pub struct Arguments {
    file: PathBuf,
    /// How to print it
    #[arg(long, value_enum, default_value = "text")]
    format: Shape,
    #[command(flatten)]
    sources: Sources,
}

pub fn run(Arguments { file: path, format, sources }: &Arguments) -> Result<Exit, String> {
    let (target, directory) = (project::target(path)?, project::target(".".as_ref())?);
    let refusal = |cause: &str| format!("cannot inspect {}: {cause}", path.display());
    if path.is_dir() {
        return Err(refusal("it is a directory"));
    }
    let root = project::find_root(&target);
    let config = sources.config(&root, &directory)?;
    if config.excluded.is_match(&target) {
        return Err(refusal("the configuration excludes it"));
    }
    let mut run = Run::new(&root, vec![target.clone()], config);
    let file = run.snapshot.find(&target).ok_or_else(|| refusal("its name is not UTF-8"))?;
    file.content().map_err(refusal)?;
    let inspection = run.analyzer.inspect(&run.snapshot, &run.config.settings, file.id());

    let (root, places) = (paths::relative(&root, &directory), Places::new(&run.snapshot, &directory));
    terminal::print(&match format {
        Shape::Json => json::document(&as_json(&root, &inspection, &places)),
        Shape::Text => {
            let mut page = Page::for_stdout();
            page.styled(Style::Cyan, "project", format_args!(": {root}"));
            describe(&mut page, &inspection, &places);
            page.into_text()
        }
    })?;
    Ok(Exit::Clean)
}

fn as_json(root: &str, inspection: &Inspection, places: &Places) -> Value {
    let place = |at: Location| json!(json::range(at, places));
    let site = |site: &SiteSummary| {
        let (format, evidence) = site.format.unzip();
        json!({"host": site.host, "at": site.at.map(place), "sink": site.sink, "format": format, "format_from": evidence})
    };
    let hole = |hole: &HoleSummary| {
        json!({
            "name": hole.name, "at": place(hole.at), "render": hole.site, "contexts": hole.contexts, "facts": hole.facts,
            "heuristics": Vec::from_iter(hole.heuristics.iter().map(Heuristic::id)),
            "definitions": Vec::from_iter(hole.definitions.iter().copied().map(place)),
        })
    };
    let unresolved = inspection.unresolved.iter().map(|(at, phrase)| json!({"at": place(*at), "message": phrase}));
    json!({
        "version": 1, "project": root, "skipped": inspection.skipped,
        "renders": Vec::from_iter(inspection.sites.iter().map(site)),
        "values": Vec::from_iter(inspection.holes.iter().map(hole)),
        "unresolved": Vec::from_iter(unresolved),
    })
}

fn describe(page: &mut Page, inspection: &Inspection, places: &Places) {
    match &inspection.skipped {
        Some(cause) => page.line(format_args!("The file is not analysed: {cause}")),
        None if inspection.sites.is_empty() => page.line("The file is no template, and renders none."),
        None => {}
    }
    for (index, site) in inspection.sites.iter().enumerate() {
        let at = site.at.map(|at| format!(": {}", places.of(at))).unwrap_or_default();
        page.line("");
        page.styled(Style::Cyan, format_args!("render {}", index + 1), format_args!(" ({}){at}", site.host));
        if !site.sink.is_empty() {
            page.line(format_args!("  {}", site.sink));
        }
        match site.format {
            Some((format, evidence)) => page.line(format_args!("  format: {format}, told from {evidence}")),
            None => page.line("  format: unknown"),
        }
    }
    for hole in &inspection.holes {
        let name = hole.name.as_ref().map_or(String::new(), |name| format!(" `{name}`"));
        page.line("");
        page.styled(Style::Cyan, places.of(hole.at), format_args!("{name} in render {}", hole.site + 1));
        if !hole.contexts.is_empty() {
            let inside_out: Vec<&str> = hole.contexts.iter().rev().copied().collect();
            page.line(format_args!("  lands in {}", inside_out.join(", inside ")));
        }
        for fact in &hole.facts {
            page.line(format_args!("  {fact}"));
        }
        for heuristic in hole.heuristics.iter() {
            let effect = if heuristic.silences() { "silenced" } else { "spoke" };
            page.line(format_args!("  {effect}: {}: {}", heuristic.id(), heuristic.sentence()));
        }
        for &definition in &hole.definitions {
            page.line(format_args!("  defined at {}", places.of(definition)));
        }
    }
    for (at, phrase) in &inspection.unresolved {
        page.line("");
        page.styled(Style::Cyan, places.of(*at), format_args!(" the project has {phrase}"));
    }
}
