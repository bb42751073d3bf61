//! `renderlint secrets`: each secret, and every place where it lands. It never has a value to print.

use std::path::PathBuf;

use renderlint_analysis::{Destination, Location, SecretSummary};
use serde_json::{Value, json};

use crate::check::{self, Sources};
use crate::output::terminal::{self, Page, Style};
use crate::output::{Places, Shape, count, json};
use crate::{Exit, project};

#[derive(clap::Args)]
pub struct Arguments {
    /// Files or directories. Each is read as a part of the project around it
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// How to print the list
    #[arg(long, value_enum, default_value = "text")]
    format: Shape,
    #[command(flatten)]
    sources: Sources,
}

pub fn run(arguments: &Arguments) -> Result<Exit, String> {
    let directory = project::target(".".as_ref())?;
    let start = |root: &str, targets| Ok(check::Run::new(root, targets, arguments.sources.config(root, &directory)?));
    let mut runs = check::by_project(&arguments.paths, start)?;
    let lists: Vec<_> = runs.iter_mut().map(check::Run::secrets).collect();
    let places: Vec<_> = runs.iter().map(|run| Places::new(&run.snapshot, &directory)).collect();
    let all =
        Vec::from_iter(lists.iter().zip(&places).flat_map(|(list, places)| list.iter().map(move |it| (it, places))));
    terminal::print(&match arguments.format {
        Shape::Json => json::document(
            &json!({"version": 1, "secrets": Value::from_iter(all.iter().map(|(it, places)| entry(it, places)))}),
        ),
        Shape::Text => table(&all, Page::for_stdout()),
    })?;
    Ok(Exit::Clean)
}

fn entry(secret: &SecretSummary, places: &Places) -> Value {
    let line = |at: Location| json!({"file": places.path(at.file), "line": places.of(at).start.line});
    let destination = |it: &Destination| {
        json!({
            "path": it.path, "place": it.place, "mode": it.mode.map(|bits| format!("{bits:04o}")),
            "default_mode": it.is_default_mode, "owner": it.owner, "printed": it.printed,
            "file": places.path(it.at.file), "line": places.of(it.at).start.line, "rendered_at": it.rendered_at.map(line),
        })
    };
    json!({
        "name": secret.name, "why": secret.why, "confidence": secret.confidence.name(),
        "defined_at": secret.defined_at.map(line),
        "destinations": Value::from_iter(secret.destinations.iter().map(destination)),
    })
}

fn table(secrets: &[(&SecretSummary, &Places)], mut page: Page) -> String {
    for (secret, places) in secrets {
        let source = secret.defined_at.map(|at| format!(", set at {}", places.of(at))).unwrap_or_default();
        page.styled(Style::Cyan, secret.name.as_deref().unwrap_or("a value"), format_args!(": {}{source}", secret.why));
        let row = |it: &Destination| {
            let mode = it.mode.map(|bits| format!("{bits:04o}{}", if it.is_default_mode { " (default)" } else { "" }));
            let [mode, owner, printed] =
                [mode, it.owner.clone(), it.printed.map(str::to_owned)].map(|cell| cell.unwrap_or("-".into()));
            [it.path.as_deref().unwrap_or(it.place).to_owned(), mode, owner, places.of(it.at).to_string(), printed]
        };
        let heading = ["lands in", "mode", "owner", "from", "printed"].map(String::from);
        let rows = Vec::from_iter([heading].into_iter().chain(secret.destinations.iter().map(row)));
        let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let widths = [0, 1, 2, 3, 4].map(width);
        for row in &rows {
            page.line(
                row.iter().zip(widths).map(|(cell, width)| format!("  {cell:width$}")).collect::<String>().trim_end(),
            );
        }
        page.line("");
    }
    let landings = secrets.iter().map(|(secret, _)| secret.destinations.len()).sum();
    page.line(format_args!("{} in {}.", count(secrets.len(), "secret"), count(landings, "place")));
    page.into_text()
}
