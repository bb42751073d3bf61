//! `renderlint check`.

mod arguments;
mod progress;
mod run;
mod unchecked;

use std::io::{self, Read};
use std::path::PathBuf;

use arguments::Format;
pub use arguments::{Arguments, Sources};
use progress::Progress;
use renderlint_analysis::{MAX_FILE_BYTES, Mask, Report};
pub use run::Run;
use tracing::info_span;

use crate::baseline::Baseline;
use crate::config::Layer;
use crate::fix::Fixed;
use crate::output::terminal::{self, Page};
use crate::output::{self, Accepted, Outcome, Places, count};
use crate::{Exit, paths, project};

pub fn run(arguments: &Arguments) -> Result<Exit, String> {
    let directory = project::target(".".as_ref())?;
    let (runs, mut accepted) = (runs(arguments, &directory)?, None::<Accepted>);
    let baseline = |run: &Run| {
        let own = run.config.baseline.as_ref().filter(|_| arguments.write_baseline.is_none());
        arguments.baseline.as_ref().or(own).map(|path| Baseline::read(path)).transpose()
    };
    let baselines: Vec<_> = runs.iter().map(baseline).collect::<Result<_, _>>()?;
    let mut fixes = Fixes { diff: Page::for_stdout(), applied: 0, files: 0 };
    let (mut checked, mut left_out) = (Vec::new(), Vec::new());
    for (mut run, baseline) in runs.into_iter().zip(baselines) {
        let mut report = fixes.make(&mut run, arguments, baseline.as_ref(), &directory);
        left_out.extend(unchecked::templates(&run, &mut report).iter().map(|path| paths::relative(path, &directory)));
        report.findings.extend(unchecked::directories(&mut run));
        if let Some(mut baseline) = baseline {
            let (found, accepted) = (report.findings.len(), accepted.get_or_insert_default());
            baseline.take(&mut report.findings, &run.project, &run.snapshot);
            accepted.matched += found - report.findings.len();
            accepted.unmatched += baseline.count(|path, rule| run.would_report(path, rule));
        }
        report.findings.retain(|finding| !arguments.quiet || finding.level >= arguments.fail_on.0);
        checked.push((report, run));
    }

    let mut outcome = Outcome::new(&directory, checked.iter().map(|(report, run)| (report, &run.snapshot)));
    outcome.set_unchecked(left_out);
    outcome.set_accepted(accepted);
    outcome.is_quiet = arguments.quiet;
    outcome.withheld_fixes = checked.iter().map(|(report, run)| run.withheld_fixes(report)).sum();
    let is_for_people = arguments.format == Format::Text && !arguments.diff && arguments.write_baseline.is_none();
    if (!is_for_people || arguments.quiet) && outcome.is_blank() && arguments.stdin_filename.is_none() {
        terminal::tell("warning: no template file was found");
    }
    let _span = info_span!("print").entered();
    terminal::print(&match arguments.format {
        _ if let Some(path) = &arguments.write_baseline => write_baseline(path, &checked)?,
        _ if arguments.diff => fixes.diff.into_text(),
        _ if arguments.statistics => output::overview::statistics(&outcome, Page::for_stdout()),
        _ if arguments.coverage => output::overview::coverage(&outcome, Page::for_stdout()),
        Format::Text => output::text::render(&outcome, arguments.notes, Page::for_stdout()),
        Format::Concise => output::text::concise(&outcome, Page::for_stdout()),
        Format::Json => output::json::render(&outcome),
        Format::Sarif => output::sarif::render(&outcome),
        Format::Github => output::github::render(&outcome),
        Format::Gitlab => output::gitlab::render(&outcome),
    })?;
    if (arguments.diff || fixes.files > 0) && !arguments.quiet {
        let verb = if arguments.diff { "Would fix" } else { "Fixed" };
        terminal::tell(format_args!("{verb} {} in {}.", count(fixes.applied, "finding"), count(fixes.files, "file")));
    }
    let fails = arguments.write_baseline.is_none() && !arguments.exit_zero && outcome.reaches(arguments.fail_on.0);
    // The process is about to end, which frees a large project much faster.
    std::mem::forget(checked);
    Ok(if fails { Exit::Findings } else { Exit::Clean })
}

/// One for each project. Every configuration is read before any file is changed.
fn runs(arguments: &Arguments, directory: &str) -> Result<Vec<Run>, String> {
    let start = |root: &str, targets| {
        let mut config = arguments.sources.config(root, directory)?;
        config.settings.strict |= arguments.strict;
        config.settings.without_heuristics.extend(arguments.without_heuristic.iter().copied());
        config.selection.flags =
            Layer { select: arguments.select.clone(), ignore: arguments.ignore.clone(), ..Layer::default() };
        Ok::<_, String>(Run::new(root, targets, config))
    };
    if let Some(name) = &arguments.stdin_filename {
        let failed = |error| format!("cannot check standard input: {}", project::cause(&error));
        let (path, mut bytes) = (paths::absolute(name).map_err(failed)?, Vec::new());
        if name.is_dir() {
            return Err(format!("cannot check standard input as {}: it is a directory", name.display()));
        }
        io::stdin().take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(failed)?;
        let mut run = start(&project::find_root(&path), Vec::new())?;
        run.name_unsaved(path, bytes);
        return Ok(vec![run]);
    }
    by_project(&arguments.paths, start)
}

/// `start` gets each project's root, and the paths in it.
pub fn by_project(
    paths: &[PathBuf],
    start: impl Fn(&str, Vec<String>) -> Result<Run, String>,
) -> Result<Vec<Run>, String> {
    let targets = paths.iter().map(|path| project::target(path)).collect::<Result<_, _>>()?;
    let (mut pending, mut runs) = (project::group_by_root(targets), Vec::new());
    while let Some((root, targets)) = pending.pop_first() {
        let run = start(&root, targets)?;
        for inner in run.inner_roots() {
            pending.entry(inner.clone()).or_default().push(inner.clone());
        }
        runs.push(run);
    }
    Ok(runs)
}

/// What the fixes have done so far.
struct Fixes {
    diff: Page,
    applied: usize,
    files: usize,
}

impl Fixes {
    /// Makes those that the flags ask for, and gives the report of the files as they then are on disk.
    fn make(&mut self, run: &mut Run, arguments: &Arguments, baseline: Option<&Baseline>, directory: &str) -> Report {
        let progress = Progress::start();
        let unfixed = run.report();
        if !(arguments.diff || arguments.fix || arguments.unsafe_fixes) {
            return unfixed;
        }
        let before = run.snapshot.clone();
        let mut fixer = run.fixer(arguments.unsafe_fixes, baseline);
        let fixed = info_span!("fix").in_scope(|| if arguments.diff { fixer.plan() } else { fixer.write() });
        drop(progress);
        tell_dropped(&fixed, &Places::new(&run.snapshot, directory));
        for change in fixed.changes.iter().filter(|_| arguments.diff) {
            // Of a file with several names, the findings are in one.
            let files = run.project.names(&change.path).filter_map(|name| before.find(name));
            if let Some(mask) = files.map(|file| Mask::new(file, &unfixed.findings)).max_by_key(Mask::shown) {
                let path = paths::relative(&change.path, directory);
                output::diff::render(&mut self.diff, &path, &mask, &change.old, &change.new);
            }
        }
        self.applied += fixed.applied;
        self.files += fixed.changes.len();
        if arguments.diff { unfixed } else { run.report() }
    }
}

fn tell_dropped(fixed: &Fixed, places: &Places) {
    for (finding, cause) in &fixed.dropped {
        let (rule, place) = (finding.rule.name, places.of(finding.at));
        terminal::tell(format_args!("warning: the fix for {rule} at {place} was not applied: {cause}"));
    }
}

/// Gives what to tell the user.
fn write_baseline(path: &std::path::Path, checked: &[(Report, Run)]) -> Result<String, String> {
    let mut baseline = Baseline::empty(path)?;
    for (report, run) in checked {
        report.findings.iter().for_each(|finding| baseline.add(finding, &run.project, &run.snapshot));
    }
    baseline.write(path)?;
    let (mut page, path) = (Page::default(), path.display());
    let findings = count(baseline.len(), "finding");
    page.line(format_args!("Wrote {findings} to {path}. `renderlint check --baseline {path}` reports only new ones."));
    Ok(page.into_text())
}
