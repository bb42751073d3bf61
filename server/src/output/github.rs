//! `--format github`: the workflow commands that annotate a pull request.

use std::cmp::Reverse;

use renderlint_analysis::Level;

use super::terminal::{Page, inert};
use super::{Outcome, summary, text};

/// The worst come first, since GitHub shows only the first few of a step.
pub fn render(outcome: &Outcome) -> String {
    let mut findings = Vec::from_iter(&outcome.findings);
    findings.sort_by_key(|(finding, _)| Reverse(finding.level));
    let mut commands = String::new();
    for (finding, places) in findings {
        let place = places.of(finding.at);
        let (start, end) = (place.start, place.end);
        let command = if finding.level == Level::Note { "notice" } else { finding.level.name() };
        let file = escaped(&place.source.path).replace(':', "%3A").replace(',', "%2C");
        commands += &format!("::{command} file={file},line={},endLine={}", start.line, end.line);
        // GitHub takes columns only within one line.
        if start.line == end.line {
            commands += &format!(",col={},endColumn={}", start.column, end.column);
        }
        // The log shows the message alone, so it repeats the place.
        let lines = [format!("{place}: {}", finding.headline())].into_iter();
        let lines = lines.chain(text::trail(finding, places)).chain(text::advice(finding));
        let message: Vec<String> = lines.map(|line| escaped(&line)).collect();
        commands += &format!(",title=renderlint ({})::{}\n", finding.rule.name, message.join("%0A"));
    }
    let mut page = Page::default();
    summary::write(&mut page, outcome);
    commands + &page.into_text()
}

fn escaped(text: &str) -> String {
    inert(text).replace('%', "%25")
}
