//! `--format gitlab`: a Code Quality report.

use renderlint_analysis::Level;
use serde_json::{Value, json};

use super::Outcome;

pub fn render(outcome: &Outcome) -> String {
    let issues = outcome.findings.iter().zip(outcome.fingerprints()).map(|((finding, places), fingerprint)| {
        let place = places.of(finding.at);
        json!({
            "check_name": finding.rule.name,
            "description": finding.headline(),
            "fingerprint": fingerprint,
            "severity": match finding.level {
                Level::Error => "critical",
                Level::Warning => "major",
                Level::Note => "info",
            },
            "location": {"path": place.source.path, "lines": {"begin": place.start.line, "end": place.end.line}},
        })
    });
    super::json::document(&Value::from_iter(issues))
}
