//! `--format sarif`: SARIF 2.1.0.

use std::collections::BTreeMap;

use renderlint_analysis::{Finding, Heuristic, Location, RULES, Rule, ShownEdit, shown_edits};
use serde_json::{Value, json};

use super::terminal::visible;
use super::{Outcome, Places, text};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

pub fn render(outcome: &Outcome) -> String {
    let results = outcome.findings.iter().zip(outcome.fingerprints());
    let results = results.map(|((finding, places), fingerprint)| result(finding, places, &fingerprint));
    let rules = Value::from_iter(RULES.iter().map(|it| rule(it)));
    super::json::document(&json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "renderlint", "semanticVersion": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "columnKind": "unicodeCodePoints",
            "results": Value::from_iter(results),
        }],
    }))
}

fn rule(rule: &Rule) -> Value {
    let summary = crate::explain::summary(rule);
    json!({
        "id": rule.name,
        "shortDescription": {"text": summary},
        "fullDescription": {"text": summary},
        "help": {"text": rule.docs, "markdown": rule.docs},
        "properties": {"tags": [rule.family.name()]},
    })
}

fn result(finding: &Finding, places: &Places, fingerprint: &str) -> Value {
    let related = finding.related.iter().zip(1..).map(|(related, id)| {
        json!({"id": id, "physicalLocation": physical(related.at, places), "message": message([&related.message])})
    });
    let heuristics = Vec::from_iter(finding.heuristics.iter().map(Heuristic::id));
    let mut result = json!({
        "ruleId": finding.rule.name,
        "ruleIndex": RULES.iter().position(|rule| rule.name == finding.rule.name),
        "level": finding.level.name(),
        "message": message([&finding.headline()].into_iter().chain(&text::advice(finding))),
        "locations": [{"physicalLocation": physical(finding.at, places)}],
        "relatedLocations": Value::from_iter(related),
        "partialFingerprints": {"renderlint/v1": fingerprint},
        "properties": {"confidence": finding.confidence.name(), "heuristics": heuristics, "environments": finding.environments},
    });
    if let Some(fix) = fix(finding, places) {
        result["fixes"] = json!([fix]);
    }
    result
}

/// In SARIF's plain text, `[a](b)` is a link, and a brace that is not doubled belongs to a placeholder.
fn message<'a>(lines: impl IntoIterator<Item = &'a String>) -> Value {
    let text = lines.into_iter().map(|line| visible(line)).collect::<Vec<_>>().join("\n");
    let link: &[_] = if text.contains("](") { &[("\\", "\\\\"), ("[", "\\["), ("]", "\\]")] } else { &[] };
    let escapes = link.iter().chain(&[("{", "{{"), ("}", "}}")]);
    json!({"text": escapes.fold(text, |text, (from, to)| text.replace(from, to))})
}

/// `None` when an edit would repeat a secret.
fn fix(finding: &Finding, places: &Places) -> Option<Value> {
    let fix = finding.fix.as_ref()?;
    let mut files: BTreeMap<String, Vec<Value>> = BTreeMap::new();
    for ShownEdit { edit, is_masked } in shown_edits(places.snapshot, &[finding]) {
        let source = places.of(edit.at).source;
        if is_masked {
            return None;
        }
        let replacement = json!({"deletedRegion": region(edit.at, places), "insertedContent": {"text": edit.text}});
        files.entry(uri(&source.path)).or_default().push(replacement);
    }
    let changes = files.iter().map(|(uri, edits)| json!({"artifactLocation": {"uri": uri}, "replacements": edits}));
    Some(json!({
        "description": message([&fix.title]),
        "artifactChanges": Value::from_iter(changes),
        "properties": {"safe": fix.safe, "changesOutput": fix.changes_output},
    }))
}

fn physical(at: Location, places: &Places) -> Value {
    json!({"artifactLocation": {"uri": uri(&places.path(at.file))}, "region": region(at, places)})
}

fn region(at: Location, places: &Places) -> Value {
    let place = places.of(at);
    let (start, end) = (place.start, place.end);
    json!({"startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column})
}

fn uri(path: &str) -> String {
    let is_kept = |byte: u8| byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte);
    path.bytes().map(|byte| if is_kept(byte) { char::from(byte).to_string() } else { format!("%{byte:02X}") }).collect()
}
