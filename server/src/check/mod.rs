//! `renderlint check`.

mod run;

use std::path::PathBuf;

pub use run::Run;

use crate::fix::Fixed;
use crate::output::terminal::{self, Page};
use crate::output::{self, Outcome, Places, count};
use crate::{Exit, paths, project};

#[derive(clap::Args)]
pub struct Arguments {
    /// Files or directories. Each is checked as a part of the project around it
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Report every value that is not proven safe
    #[arg(long)]
    strict: bool,
    /// How to print the findings
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// List every note, however many there are
    #[arg(long)]
    notes: bool,
    /// Apply the safe fixes, and report what is left
    #[arg(long)]
    fix: bool,
    /// Apply all fixes, also those that can change what the consumer reads
    #[arg(long)]
    unsafe_fixes: bool,
    /// Print what the fixes would change, and write nothing
    #[arg(long, conflicts_with = "format")]
    diff: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

pub fn run(arguments: &Arguments) -> Result<Exit, String> {
    let targets = arguments.paths.iter().map(|path| project::target(path)).collect::<Result<_, _>>()?;
    let directory = project::target(".".as_ref())?;
    let mut diff = Page::for_stdout();
    let mut checked = Vec::new();
    let (mut fixes, mut files) = (0, 0);
    for (root, targets) in project::group_by_root(targets) {
        let mut run = Run::new(&root, targets, arguments.strict);
        for (path, cause) in run.unlisted() {
            terminal::tell(format_args!("warning: cannot list {}: {cause}", paths::relative(path, &directory)));
        }
        // With `--diff`, the exit code is that of the files as they stay.
        let unfixed = arguments.diff.then(|| run.report());
        if arguments.diff || arguments.fix || arguments.unsafe_fixes {
            let mut fixer = run.fixer(arguments.unsafe_fixes);
            let fixed = if arguments.diff { fixer.plan() } else { fixer.write()? };
            tell_dropped(&fixed, &Places::new(&run.snapshot, &directory));
            for change in fixed.changes.iter().filter(|_| arguments.diff) {
                output::diff::render(&mut diff, &paths::relative(&change.path, &directory), &change.old, &change.new);
            }
            (fixes, files) = (fixes + fixed.applied, files + fixed.changes.len());
        }
        checked.push((unfixed.unwrap_or_else(|| run.report()), run));
    }

    let outcome = Outcome::new(&directory, checked.iter().map(|(report, run)| (report, &run.snapshot)));
    terminal::print(&match arguments.format {
        _ if arguments.diff => diff.into_text(),
        Format::Text => output::text::render(&outcome, arguments.notes, Page::for_stdout()),
        Format::Json => output::json::render(&outcome),
    })?;
    if arguments.diff || files > 0 {
        let verb = if arguments.diff { "Would fix" } else { "Fixed" };
        terminal::tell(format_args!("{verb} {} in {}.", count(fixes, "finding"), count(files, "file")));
    }
    let exit = if outcome.fails() { Exit::Findings } else { Exit::Clean };
    // The process is about to end, which frees a large project much faster.
    std::mem::forget(checked);
    Ok(exit)
}

fn tell_dropped(fixed: &Fixed, places: &Places) {
    for (finding, cause) in &fixed.dropped {
        let (rule, place) = (finding.rule.name, places.of(finding.at));
        terminal::tell(format_args!("warning: the fix for {rule} at {place} was not applied: {cause}"));
    }
}
