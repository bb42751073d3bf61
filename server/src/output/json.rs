//! `--format json`. Scripts depend on it: fields may be added, but never changed.

use renderlint_analysis::{Finding, Heuristic, Location, MadeUp, ShownEdit, shown_edits};
use serde::Serialize;

use super::{Outcome, Places, Summary, terminal};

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
    confidence: &'a str,
    heuristics: Vec<&'a str>,
    message: &'a str,
    #[serde(flatten)]
    at: Range,
    label: Option<&'a str>,
    related: Vec<Related<'a>>,
    witness: Option<Witness<'a>>,
    reproduce: Option<Reproduce<'a>>,
    excerpt: &'a [String],
    environments: &'a [String],
    help: Option<&'a str>,
    fix: Option<Fix<'a>>,
}

#[derive(Serialize)]
pub struct Range {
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
struct Reproduce<'a> {
    root: String,
    values: &'a MadeUp,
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
    /// A secret in `text` is masked, so the edit cannot be applied as it stands.
    masked: bool,
}

pub fn render(outcome: &Outcome) -> String {
    let findings = outcome.findings.iter().map(|(finding, places)| entry(finding, places)).collect();
    document(&Document { version: 1, findings, summary: outcome.summary })
}

pub fn document(value: &impl Serialize) -> String {
    inert(serde_json::to_string_pretty(value).expect("every key is a string")) + "\n"
}

/// The same JSON value, with escapes for what a terminal or a CI runner would act on.
fn inert(json: String) -> String {
    let is_unsafe = |c: char| c > '~' && terminal::is_unsafe(c);
    if !json.contains(is_unsafe) && !json.contains("##[") && !json.contains("##vso[") {
        return json;
    }
    let mut text = String::with_capacity(json.len());
    for c in json.chars() {
        if is_unsafe(c) || c == '[' && (text.ends_with("##") || text.ends_with("##vso")) {
            text += &format!("\\u{:04x}", c as u32);
        } else {
            text.push(c);
        }
    }
    text
}

fn entry<'a>(finding: &'a Finding, places: &Places) -> Entry<'a> {
    let related = finding.related.iter();
    Entry {
        rule: finding.rule.name,
        family: finding.rule.family.name(),
        level: finding.level.name(),
        confidence: finding.confidence.name(),
        heuristics: finding.heuristics.iter().map(Heuristic::id).collect(),
        message: &finding.message,
        at: range(finding.at, places),
        label: Some(finding.label.as_str()).filter(|label| !label.is_empty()),
        related: related.map(|related| Related { at: range(related.at, places), message: &related.message }).collect(),
        witness: finding.witness.as_ref().map(|witness| Witness { value: &witness.value, outcome: &witness.outcome }),
        excerpt: &finding.excerpt,
        reproduce: finding
            .reproduce
            .as_ref()
            .map(|it| Reproduce { root: places.relative(&it.root), values: &it.values }),
        environments: &finding.environments,
        help: finding.help.as_deref(),
        fix: finding.fix.as_ref().map(|fix| Fix {
            title: &fix.title,
            safe: fix.safe,
            changes_output: fix.changes_output,
            edits: edits(finding, places),
        }),
    }
}

fn edits(finding: &Finding, places: &Places) -> Vec<Edit> {
    let entry = |ShownEdit { edit, is_masked }| Edit { at: range(edit.at, places), text: edit.text, masked: is_masked };
    shown_edits(places.snapshot, &[finding]).into_iter().map(entry).collect()
}

pub fn range(at: Location, places: &Places) -> Range {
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

#[cfg(test)]
mod tests {
    use renderlint_analysis::Report;
    use serde_json::{Value, json};

    use super::*;
    use crate::fixtures;

    #[test]
    fn edits_repeat_no_data_and_text_is_inert() {
        let snapshot = fixtures::snapshot(&[("/p/a.j2", "é\r\né_token: abc{{ x }}")]);
        let at = fixtures::at(&snapshot, "/p/a.j2", "abc{{ x }}");
        let (message, fix) = ("##[a] \u{202e}\u{9b}", fixtures::fix(&[(at, "{{ 'abc' ~ x }}")]));
        let finding = Finding {
            message: message.into(),
            fix: Some(fix),
            public: vec![fixtures::at(&snapshot, "/p/a.j2", "{{ x }}")],
            ..fixtures::finding(at)
        };
        let report = Report { findings: vec![finding], ..Report::default() };
        let text = render(&Outcome::new("/p", [(&report, &snapshot)]));
        assert!(text.is_ascii() && !text.contains("##["), "{text}");
        let finding = &serde_json::from_str::<Value>(&text).unwrap()["findings"][0];
        assert_eq!(finding["message"], message);
        let edit = |column: u32, end: u32, text: &str| {
            json!({
                "file": "a.j2", "line": 2, "column": column, "end_line": 2, "end_column": end,
                "text": text, "masked": false,
            })
        };
        assert_eq!(finding["fix"]["edits"], json!([edit(10, 10, "{{ '"), edit(13, 20, "' ~ x }}")]));
    }
}
