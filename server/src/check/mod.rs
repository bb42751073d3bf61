//! `renderlint check`.

mod run;

use std::path::PathBuf;

pub use run::Run;

use crate::output::{self, Outcome};
use crate::{Exit, project};

#[derive(clap::Args)]
pub struct Arguments {
    /// Files or directories. Each is checked as a part of the project around it
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Report every value that is not proven safe
    #[arg(long)]
    strict: bool,
    /// How to print the findings
    #[arg(long, value_enum, default_value = "json")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Json,
}

pub fn run(arguments: &Arguments) -> Result<Exit, String> {
    let targets = arguments.paths.iter().map(|path| project::target(path)).collect::<Result<_, _>>()?;
    let directory = project::target(".".as_ref())?;
    let mut checked = Vec::new();
    for (root, targets) in project::group_by_root(targets) {
        let mut run = Run::new(&root, targets, arguments.strict);
        checked.push((run.report(), run));
    }
    let outcome = Outcome::new(&directory, checked.iter().map(|(report, run)| (report, &run.snapshot)));
    output::print(&match arguments.format {
        Format::Json => output::json::render(&outcome),
    })?;
    let exit = if outcome.fails() { Exit::Findings } else { Exit::Clean };
    // The process is about to end, which frees a large project much faster.
    std::mem::forget(checked);
    Ok(exit)
}
