//! The last lines of a report for people: what was checked, what was found, and what can be done next.

use renderlint_analysis::{Heuristic, Level};

use super::terminal::Page;
use super::{Outcome, count};

/// Past this many warnings that rest on one assumption, the summary says how to drop it.
const MANY_ASSUMED: usize = 20;

pub(super) fn write(page: &mut Page, outcome: &Outcome) {
    if outcome.is_quiet {
        return;
    }
    let findings = || outcome.findings.iter().map(|(finding, _)| finding);
    let levels = [Level::Error, Level::Warning, Level::Note]
        .map(|level| (findings().filter(|finding| finding.level == level).count(), level.name()));
    let found: Vec<String> = levels.into_iter().filter(|&(n, _)| n > 0).map(|(n, level)| count(n, level)).collect();
    let summary = outcome.summary;
    let inline = if summary.inline > 0 { format!("{} inline, ", summary.inline) } else { String::new() };
    let checked = match summary.templates {
        0 if summary.unchecked > 0 => "No template was checked".to_owned(),
        0 => "No template file was found".to_owned(),
        templates => format!(
            "Checked {} ({inline}{} with a render site, {} with a known format)",
            count(templates, "template"),
            summary.linked,
            summary.format_known
        ),
    };
    let matched = summary.baseline.map(|baseline| baseline.matched);
    let accepted = matched.map(|matched| format!(", besides {matched} in the baseline")).unwrap_or_default();
    page.line(match () {
        _ if !found.is_empty() => format!("{checked}: {}{accepted}.", found.join(", ")),
        _ if summary.templates > 0 || matched > Some(0) => format!("{checked}: no findings{accepted}."),
        _ => format!("{checked}. Name one, or list it under `templates` in renderlint.toml."),
    });
    if let Some(gone) = summary.baseline.map(|baseline| baseline.unmatched).filter(|gone| *gone > 0) {
        page.line(format!(
            "Gone since the baseline was written: {}. `--write-baseline` renews it.",
            count(gone, "finding")
        ));
    }
    match summary.unchecked {
        0 => {}
        1 => page.line("1 file looks like a template and was not checked; `--coverage` names it."),
        files => {
            page.line(format_args!("{files} files look like templates and were not checked; `--coverage` names them."))
        }
    }
    let assumed =
        findings().filter(|it| it.level == Level::Warning && it.heuristics.contains(Heuristic::AnyPunctuation)).count();
    if assumed > MANY_ASSUMED {
        page.line(format_args!(
            "{assumed} assume that a secret can hold any punctuation. If yours cannot, set \
             `secrets.punctuation` in renderlint.toml."
        ));
    }
    let fixes = |safe| findings().filter(|finding| finding.fix.as_ref().is_some_and(|fix| fix.safe == safe)).count();
    match (fixes(true), fixes(false) - outcome.withheld_fixes) {
        (0, 0) => {}
        (safe, 0) => page.line(format_args!("`--fix` fixes {safe}.")),
        (0, others) => page.line(format_args!("`--unsafe-fixes` fixes {others}; add `--diff` to see how.")),
        (safe, others) => page.line(format_args!("`--fix` fixes {safe}, and `--unsafe-fixes` {others} more.")),
    }
}
