//! `renderlint preview`: what a template renders to.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

use renderlint_analysis::{Location, Preview, Related};
use serde_json::{Value, json};

use crate::check::{Run, Sources};
use crate::output::terminal;
use crate::output::{Places, Shape, json};
use crate::paths::is_within;
use crate::{Exit, project};

#[derive(clap::Args)]
pub struct Arguments {
    /// A template, or a directory for all the templates below it
    #[arg(value_name = "FILE")]
    path: PathBuf,
    /// Use the data of this environment
    #[arg(long, value_name = "NAME")]
    env: Option<String>,
    /// Lay a value over the project's data. A dot in KEY goes into a map
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// How to print it
    #[arg(long, value_enum, default_value = "text")]
    format: Shape,
    #[command(flatten)]
    sources: Sources,
}

pub fn run(Arguments { path, env, set, format, sources }: &Arguments) -> Result<Exit, String> {
    let overrides = overrides(set)?;
    let (target, directory) = (project::target(path)?, project::target(".".as_ref())?);
    let refusal = |cause: &str| format!("cannot preview {}: {cause}", path.display());
    let root = project::find_root(&target);
    let mut config = sources.config(&root, &directory)?;
    config.settings.environment.clone_from(env);
    if config.excluded.is_match(&target) {
        return Err(refusal("the configuration excludes it"));
    }
    let mut run = Run::new(&root, vec![target.clone()], config);
    if let Some(file) = run.snapshot.find(&target) {
        file.content().map_err(refusal)?;
    }
    let mut previews = loop {
        run.snapshot.links = run.project.links.clone();
        let wanted = run.snapshot.files().filter(|file| file.path() == target || is_within(file.path(), &target));
        let files = BTreeSet::from_iter(wanted.map(|file| file.id()));
        let previews = run.analyzer.preview(&run.snapshot, &run.config.settings, &files, &overrides);
        if !run.add_wanted() {
            break previews;
        }
    };
    let choices = Vec::from_iter(previews.environments.iter().map(String::as_str)).join(", ");
    if let Some(name) = env.as_ref().filter(|name| !previews.environments.contains(*name)) {
        let known = if choices.is_empty() { "it has none".to_owned() } else { format!("choose from {choices}") };
        return Err(refusal(&format!("no environment is called `{name}`: {known}")));
    }
    if previews.renders.is_empty() {
        return Err(refusal(
            "no template there is rendered on its own; for a partial, preview the one that includes it",
        ));
    }
    let places = Places::new(&run.snapshot, &directory);
    previews.renders.sort_by_cached_key(|render| places.path(render.file));
    match format {
        Shape::Json => {
            let renders = Value::from_iter(previews.renders.iter().map(|render| entry(render, &places)));
            terminal::print(&json::document(&json!({"version": 1, "renders": renders})))?;
        }
        Shape::Text => print(&previews.renders, &places)?,
    }
    if env.is_none() && !choices.is_empty() {
        terminal::tell(format_args!("--env takes: {choices}"));
    }
    let keys = overrides.as_object().into_iter().flat_map(|all| all.keys());
    for key in keys.filter(|key| !previews.used_overrides.contains(*key)) {
        terminal::tell(format_args!("warning: nothing reads `{key}`, which --set gives"));
    }
    Ok(if previews.renders.iter().any(|render| render.is_refused) { Exit::Findings } else { Exit::Clean })
}

/// An error quotes no argument, since any part of one may be a secret.
fn overrides(settings: &[String]) -> Result<Value, String> {
    let mut all = json!({});
    for (setting, number) in settings.iter().zip(1..) {
        let malformed = |cause: &str| format!("--set number {number} {cause}");
        let (path, text) = setting.split_once('=').ok_or_else(|| malformed("is not KEY=VALUE"))?;
        let mut place = &mut all;
        for key in path.replace("\\.", "\0").split('.') {
            if key.is_empty() || key.contains('[') {
                return Err(malformed("has an empty key or an index: give a whole list as JSON"));
            }
            if !place.is_object() {
                *place = json!({});
            }
            place = &mut place[key.replace('\0', ".")];
        }
        *place = match serde_json::from_str::<Value>(text) {
            // As in Helm, `1.10` stays as it is written.
            Ok(value) if !value.is_f64() => value,
            Err(_) if text.starts_with('[') => return Err(malformed("starts as a list, and is no JSON")),
            _ => text.into(),
        };
    }
    Ok(all)
}

fn print(renders: &[Preview], places: &Places) -> Result<(), String> {
    for (render, number) in renders.iter().zip(1..) {
        let count = if renders.len() > 1 { format!(" ({number} of {})", renders.len()) } else { String::new() };
        let by = render.rendered_at.map(|at| format!(", by {}", places.of(at))).unwrap_or_default();
        let within = render.environment.as_ref().map(|name| format!(", in {name}")).unwrap_or_default();
        terminal::tell(format_args!("{}{count}: {}{by}{within}", places.path(render.file), render.sink));
        if io::stdout().is_terminal() {
            terminal::print(&String::from_iter(render.text.lines().map(|line| terminal::inert(line) + "\n")))?;
        } else {
            terminal::print(&render.text)?;
        }
        for Related { at, message } in &render.notes {
            terminal::tell(format_args!("{}: {message}", places.of(*at)));
        }
    }
    Ok(())
}

fn entry(render: &Preview, places: &Places) -> Value {
    let place = |at: Location| json!({"file": places.path(at.file), "line": places.of(at).start.line});
    let note = |note: &Related| {
        let mut entry = place(note.at);
        entry["message"] = note.message.as_str().into();
        entry
    };
    json!({
        "file": places.path(render.file),
        "host": render.host,
        "rendered_at": render.rendered_at.map(place),
        "environment": render.environment,
        "sink": render.sink,
        "text": render.text,
        "refused": render.is_refused,
        "notes": Value::from_iter(render.notes.iter().map(note)),
    })
}
