//! Findings as diagnostics, sent only for the files where the client is behind.

use std::collections::{BTreeMap, BTreeSet};

use renderlint_analysis::{FileId, Finding, Level, Related};
use tower_lsp::lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString, PublishDiagnosticsParams, Url,
};

use super::places::Places;
use super::session::Session;

/// What the client has for each file that is open or has findings, by its real path.
#[derive(Default)]
pub struct Published {
    sent: BTreeMap<String, Sent>,
    /// The files that have changed since all files were last brought up to date.
    changed: BTreeSet<FileId>,
}

struct Sent {
    findings: Vec<Finding>,
    message: PublishDiagnosticsParams,
}

impl Published {
    /// The messages that bring the client up to date. Each version of a document gets one, even if it is clean.
    pub fn update(&mut self, session: &Session, changed: &BTreeSet<FileId>) -> Vec<PublishDiagnosticsParams> {
        let mut current: BTreeMap<&str, (FileId, &[Finding])> = BTreeMap::new();
        for path in session.open.0.keys() {
            current.extend(session.run.snapshot.find(path).map(|file| (session.real_path(path), (file.id(), &[][..]))));
        }
        for (path, all) in &session.findings {
            if !session.is_partial || current.contains_key(path.as_str()) {
                current.insert(path, (all[0].at.file, all));
            }
        }
        self.changed.extend(changed);

        let gone = self.sent.extract_if(.., |path, _| !session.is_partial && !current.contains_key(path.as_str()));
        let mut messages: Vec<_> = gone.map(|(_, sent)| empty(sent.message.uri)).collect();
        let mut places = session.places();
        for (path, (file, findings)) in current {
            // Equal spans are other positions once the text around them has changed.
            let related = findings.iter().flat_map(|finding| &finding.related).map(|related| related.at.file);
            let may_have_moved = related.chain([file]).any(|file| self.changed.contains(&file));
            let before = self.sent.get(path);
            if !may_have_moved && before.is_some_and(|sent| sent.findings == findings) {
                continue;
            }
            let mut ordered = Vec::from_iter(findings);
            ordered.sort_by_key(|finding| finding.witness.is_none());
            let mut diagnostics = Vec::from_iter(ordered.iter().map(|finding| diagnostic(finding, &mut places)));
            if let Some(fault) = session.open.showing(path).and_then(|open| open.fault.as_ref()) {
                diagnostics
                    .push(Diagnostic { range: places.range_as_typed(fault.at), ..diagnostic(fault, &mut places) });
            }
            // An editor shows a line's first diagnostic beside it.
            diagnostics.sort_by_key(|it| (it.range.start.line, it.severity));
            let source = places.source(file);
            let message = PublishDiagnosticsParams::new(source.uri.clone(), diagnostics, source.version);
            if let Some(sent) = before.filter(|sent| sent.message.uri != message.uri) {
                messages.push(empty(sent.message.uri.clone()));
            }
            if before.is_none_or(|sent| sent.message != message) {
                messages.push(message.clone());
            }
            self.sent.insert(path.to_owned(), Sent { findings: findings.to_vec(), message });
        }
        if !session.is_partial {
            self.changed.clear();
        }
        messages
    }

    pub fn clear(self) -> impl Iterator<Item = PublishDiagnosticsParams> {
        self.sent.into_values().map(|sent| empty(sent.message.uri))
    }
}

fn empty(uri: Url) -> PublishDiagnosticsParams {
    PublishDiagnosticsParams::new(uri, Vec::new(), None)
}

pub fn diagnostic(finding: &Finding, places: &mut Places) -> Diagnostic {
    let severity = match finding.level {
        Level::Error => DiagnosticSeverity::ERROR,
        Level::Warning => DiagnosticSeverity::WARNING,
        // Editors hide hints.
        Level::Note => DiagnosticSeverity::INFORMATION,
    };
    let witness = finding.witness.as_ref().map(ToString::to_string);
    let excerpt = finding.excerpt.iter().map(|line| format!("output | {line}")).collect::<Vec<_>>().join("\n");
    let headline = finding.headline();
    let lines = [Some(&headline), witness.as_ref(), Some(&finding.label), Some(&excerpt), finding.help.as_ref()];
    let lines: Vec<&str> = lines.into_iter().flatten().map(String::as_str).filter(|line| !line.is_empty()).collect();
    let information = |Related { at, message }: &Related| DiagnosticRelatedInformation {
        location: places.location(*at),
        message: message.clone(),
    };
    let related: Vec<_> = finding.related.iter().map(information).collect();
    Diagnostic {
        range: places.range(finding.at),
        severity: Some(severity),
        code: Some(NumberOrString::String(finding.rule.name.to_owned())),
        source: Some("renderlint".to_owned()),
        message: lines.join("\n"),
        related_information: (!related.is_empty()).then_some(related),
        ..Diagnostic::default()
    }
}
