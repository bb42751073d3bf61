//! `renderlint inspect`: what the analysis knows of one file.

use std::path::Path;

use renderlint_analysis::Inspection;

use crate::check::Run;
use crate::config::Config;
use crate::output::Places;
use crate::output::terminal::{self, Page, Style};
use crate::{Exit, paths, project};

pub fn run(path: &Path) -> Result<Exit, String> {
    let (target, directory) = (project::target(path)?, project::target(".".as_ref())?);
    let refusal = |cause: &str| format!("cannot inspect {}: {cause}", path.display());
    if path.is_dir() {
        return Err(refusal("it is a directory"));
    }
    let root = project::find_root(&target);
    let config = Config::load(&root, |path| paths::relative(path, &directory))?;
    if config.excluded.is_match(&target) {
        return Err(refusal("the configuration excludes it"));
    }
    let mut run = Run::new(&root, vec![target.clone()], config);
    let file = run.snapshot.find(&target).ok_or_else(|| refusal("its name is not UTF-8"))?;
    file.content().map_err(refusal)?;
    let inspection = run.analyzer.inspect(&run.snapshot, &run.config.settings, file.id());

    let mut page = Page::for_stdout();
    page.styled(Style::Cyan, "project", format_args!(": {}", paths::relative(&root, &directory)));
    describe(&mut page, &inspection, &Places::new(&run.snapshot, &directory));
    terminal::print(&page.into_text())?;
    Ok(Exit::Clean)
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
