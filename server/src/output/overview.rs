//! `--statistics` and `--coverage`.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use renderlint_analysis::TemplateSummary;

use super::terminal::{Page, Style};
use super::{Outcome, summary};

pub fn statistics(outcome: &Outcome, mut page: Page) -> String {
    let mut counts = BTreeMap::new();
    for (finding, _) in &outcome.findings {
        *counts.entry((finding.level, finding.rule.name)).or_insert(0) += 1;
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&((level, rule), count)| (Reverse((level, count)), rule));
    for ((level, rule), count) in counts {
        page.line(format_args!("{count:>6} {:<7} {rule}", level.name()));
    }
    summary::write(&mut page, outcome);
    page.into_text()
}

pub fn coverage(outcome: &Outcome, mut page: Page) -> String {
    let templates = |is_listed: fn(&TemplateSummary) -> bool| -> Vec<String> {
        let listed = outcome.projects.iter().flat_map(|(report, places)| {
            report.templates.iter().filter(move |it| is_listed(it)).map(|template| places.path(template.file))
        });
        listed.collect()
    };
    let functions = outcome.projects.iter().flat_map(|(report, places)| {
        report.unknown_functions.iter().map(|(name, at)| format!("{name}, first at {}", places.of(*at)))
    });
    let inline = outcome.projects.iter().flat_map(|(report, places)| {
        report.inline_templates.iter().filter(|(_, has_format)| !has_format).map(|(at, _)| places.of(*at).to_string())
    });
    let formatless = templates(|it| it.format.is_none()).into_iter().chain(inline).collect();
    let sections = [
        ("Not checked", "faults in them are unknown", outcome.unchecked.clone()),
        ("No render site", "modes, diffs and most variables are unknown", templates(|it| !it.linked)),
        ("No known format", "escaping is checked loosely or not at all", formatless),
        ("Unknown functions", "what they give is no evidence", functions.collect()),
    ];
    for (heading, effect, lines) in sections.iter().filter(|(.., lines)| !lines.is_empty()) {
        page.styled(Style::Cyan, heading, format_args!(" ({}), so {effect}:", lines.len()));
        lines.iter().for_each(|line| page.line(format_args!("  {line}")));
        page.line("");
    }
    summary::write(&mut page, outcome);
    page.into_text()
}
