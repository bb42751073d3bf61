//! `--format json`. Scripts depend on it: fields may be added, but never changed.

use renderlint_analysis::{Finding, Location};
use serde::Serialize;

use super::{Outcome, Places, Summary};

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    findings: Vec<Entry<'a>>,
    summary: Summary,
}

#[derive(Serialize)]
struct Entry<'a> {
    rule: &'a str,
    family: &'a str,
    level: &'a str,
    message: &'a str,
    #[serde(flatten)]
    at: Range,
    label: Option<&'a str>,
    related: Vec<Related<'a>>,
    witness: Option<Witness<'a>>,
    help: Option<&'a str>,
    fix: Option<Fix<'a>>,
}

#[derive(Serialize)]
struct Range {
    file: String,
    line: u32,
    column: u32,
    end_line: u32,
    end_column: u32,
}

#[derive(Serialize)]
struct Related<'a> {
    #[serde(flatten)]
    at: Range,
    message: &'a str,
}

#[derive(Serialize)]
struct Witness<'a> {
    value: &'a str,
    outcome: &'a str,
}

#[derive(Serialize)]
struct Fix<'a> {
    title: &'a str,
    safe: bool,
    changes_output: bool,
    edits: Vec<Edit>,
}

#[derive(Serialize)]
struct Edit {
    #[serde(flatten)]
    at: Range,
    text: String,
}

pub fn render(outcome: &Outcome) -> String {
    let findings = outcome.findings.iter().map(|(finding, places)| entry(finding, places)).collect();
    let document = Document { version: 1, findings, summary: outcome.summary };
    serde_json::to_string_pretty(&document).expect("every key is a string") + "\n"
}

fn entry<'a>(finding: &'a Finding, places: &Places) -> Entry<'a> {
    let related = finding.related.iter();
    Entry {
        rule: finding.rule.name,
        family: finding.rule.family.name(),
        level: finding.level.name(),
        message: &finding.message,
        at: range(finding.at, places),
        label: Some(finding.label.as_str()).filter(|label| !label.is_empty()),
        related: related.map(|related| Related { at: range(related.at, places), message: &related.message }).collect(),
        witness: finding.witness.as_ref().map(|witness| Witness { value: &witness.value, outcome: &witness.outcome }),
        help: finding.help.as_deref(),
        fix: finding.fix.as_ref().map(|fix| Fix {
            title: &fix.title,
            safe: fix.safe,
            changes_output: fix.changes_output,
            edits: fix.edits.iter().map(|edit| self::edit(edit, places)).collect(),
        }),
    }
}

fn edit(edit: &renderlint_analysis::Edit, places: &Places) -> Edit {
    Edit { at: range(edit.at, places), text: edit.text.clone() }
}

fn range(at: Location, places: &Places) -> Range {
    let place = places.of(at);
    let (start, end) = (place.start, place.end);
    Range {
        file: place.source.path.clone(),
        line: start.line,
        column: start.column,
        end_line: end.line,
        end_column: end.column,
    }
}
