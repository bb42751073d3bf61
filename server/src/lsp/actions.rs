//! Code actions. They come from the stored findings, since editors ask for them at every move of the cursor.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use renderlint_analysis::{Edit, Finding, Location, Snapshot, Span, shown_edits, suppressions};
use serde_json::json;
use tower_lsp::lsp_types::{
    CodeAction, CodeActionContext, CodeActionKind, CodeActionResponse, Command, DocumentChanges, OneOf,
    OptionalVersionedTextDocumentIdentifier, Range, TextDocumentEdit, TextEdit, Url, WorkspaceEdit,
};

use super::commands;
use super::diagnostics::diagnostic;
use super::places::Places;
use super::session::Session;
use crate::check::Run;
use crate::fix::Batch;

pub const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.renderlint");

pub fn offer(session: &Session, path: &str, range: Range, context: &CodeActionContext) -> Option<CodeActionResponse> {
    let (real, snapshot) = (session.real_path(path), &session.run.snapshot);
    let findings = session.findings.get(real).map_or(&[][..], Vec::as_slice);
    let is_here = |at: &Location| session.real_path(snapshot.file(at.file).path()) == real;
    let mut builder = Builder { session, places: session.places(), is_here: &is_here };
    let meets = |at: Range| at.start <= range.end && range.start <= at.end;
    let mut actions = Vec::new();
    if is_wanted(&CodeActionKind::QUICKFIX, context) {
        let mut own = Vec::from_iter(findings.iter().filter(|finding| {
            let at = builder.places.range(finding.at);
            meets(at) || context.diagnostics.iter().any(|named| named.range == at)
        }));
        own.sort_by_key(|finding| Reverse(finding.level));
        actions.extend(own.iter().filter_map(|finding| builder.fix(finding)));
        // A template's finding may be mended in the task that renders it.
        for finding in session.findings.values().flatten().filter(|finding| !is_here(&finding.at)) {
            let edits = Vec::from_iter(finding.fix.iter().flat_map(|fix| &fix.edits).map(|it| it.at).filter(is_here));
            let related = finding.related.iter().map(|it| it.at).filter(|at| !edits.is_empty() && is_here(at));
            let mut lines = related.chain(edits.iter().copied()).map(|at| builder.places.range(at));
            if lines.any(|at| at.start.line <= range.end.line && range.start.line <= at.end.line) {
                let fix = builder.fix(finding).filter(|fix| actions.iter().all(|it: &CodeAction| it.edit != fix.edit));
                actions.extend(fix.map(|fix| CodeAction { diagnostics: None, ..fix }));
            }
        }
        actions.sort_by_key(|action| action.is_preferred != Some(true));
        actions.extend(own.iter().flat_map(|finding| builder.ignores(finding)));
        actions.extend(BTreeSet::from_iter(own.iter().map(|finding| finding.rule.name)).into_iter().map(explanation));
    }
    if is_wanted(&FIX_ALL, context) {
        actions.extend(builder.fix_all(findings));
    }
    let as_command = |CodeAction { title, edit, command, .. }| {
        command.unwrap_or_else(|| Command::new(title, commands::APPLY.into(), Some(vec![json!(edit)])))
    };
    Some(
        actions
            .into_iter()
            .map(|it| if session.options.action_literals { it.into() } else { as_command(it).into() })
            .collect(),
    )
}

fn explanation(rule: &str) -> CodeAction {
    let title = format!("Explain {rule}");
    let command = Some(Command::new(title.clone(), commands::EXPLAIN.into(), Some(vec![rule.into()])));
    CodeAction { title, kind: Some(CodeActionKind::QUICKFIX), command, ..CodeAction::default() }
}

/// Asking for a kind asks for the kinds below it too.
pub fn is_wanted(kind: &CodeActionKind, context: &CodeActionContext) -> bool {
    let is_below = |asked: &CodeActionKind| format!("{}.", kind.as_str()).starts_with(&format!("{}.", asked.as_str()));
    context.only.as_ref().is_none_or(|only| only.iter().any(is_below))
}

struct Builder<'a> {
    session: &'a Session,
    places: Places<'a>,
    /// Whether a place is in the file that is asked about.
    is_here: &'a dyn Fn(&Location) -> bool,
}

impl Builder<'_> {
    fn fix(&mut self, finding: &Finding) -> Option<CodeAction> {
        let (fix, edits) = finding.fix.as_ref().zip(edits(&self.session.run.snapshot, &[finding]))?;
        let others = BTreeSet::from_iter(edits.iter().filter(|it| !(self.is_here)(&it.at)).map(|it| it.at.file));
        let others = Vec::from_iter(others.into_iter().map(|file| self.places.path(file))).join(", ");
        let own = if others.is_empty() { fix.title.clone() } else { format!("{} in {others}", fix.title) };
        self.action(finding, title(&own, fix.safe, fix.changes_output), &edits, fix.safe)
    }

    fn ignores(&mut self, finding: &Finding) -> Vec<CodeAction> {
        let comments = suppressions(&self.session.run.snapshot, finding, &self.session.run.templates);
        comments.into_iter().filter_map(|comment| self.action(finding, comment.title, &[comment.edit], false)).collect()
    }

    fn action(&mut self, finding: &Finding, title: String, edits: &[Edit], is_preferred: bool) -> Option<CodeAction> {
        (!edits.iter().any(|edit| self.places.is_lost(edit.at))).then(|| CodeAction {
            title,
            kind: Some(CodeActionKind::QUICKFIX),
            diagnostics: Some(vec![diagnostic(finding, &mut self.places)]),
            edit: Some(self.workspace_edit(edits)),
            is_preferred: Some(is_preferred),
            ..CodeAction::default()
        })
    }

    /// A fix that collides with an earlier one is left for the next time.
    fn fix_all(&mut self, findings: &[Finding]) -> Option<CodeAction> {
        let Run { project, snapshot, .. } = &self.session.run;
        let mut batch = Batch::default();
        let mut chosen = Vec::new();
        for (finding, fix) in findings.iter().filter_map(|finding| Some((finding, finding.fix.as_ref()?))) {
            let is_lost = fix.edits.iter().any(|edit| self.places.is_lost(edit.at));
            if fix.safe && !is_lost && edits(snapshot, &[finding]).is_some() && batch.add(fix, project, snapshot) {
                chosen.push(finding);
            }
        }
        let changes_output = chosen.iter().flat_map(|finding| &finding.fix).any(|fix| fix.changes_output);
        let edits = edits(snapshot, &chosen)?;
        (!chosen.is_empty()).then(|| CodeAction {
            title: title("Apply all safe renderlint fixes", true, changes_output),
            kind: Some(FIX_ALL),
            edit: Some(self.workspace_edit(&edits)),
            ..CodeAction::default()
        })
    }

    fn workspace_edit(&mut self, edits: &[Edit]) -> WorkspaceEdit {
        let mut by_file: BTreeMap<(Url, Option<i32>), BTreeMap<Span, TextEdit>> = BTreeMap::new();
        for edit in edits {
            let replacement = TextEdit::new(self.places.range(edit.at), edit.text.clone());
            let source = self.places.source(edit.at.file);
            by_file.entry((source.uri.clone(), source.version)).or_default().insert(edit.at.span, replacement);
        }
        let files = by_file.into_iter().map(|((uri, version), edits)| {
            (OptionalVersionedTextDocumentIdentifier { uri, version }, Vec::from_iter(edits.into_values()))
        });
        if !self.session.options.versioned_edits {
            return WorkspaceEdit::new(files.map(|(document, edits)| (document.uri, edits)).collect());
        }
        let changes = files.map(|(text_document, edits)| TextDocumentEdit {
            text_document,
            edits: edits.into_iter().map(OneOf::Left).collect(),
        });
        WorkspaceEdit { document_changes: Some(DocumentChanges::Edits(changes.collect())), ..WorkspaceEdit::default() }
    }
}

/// `None` when they would repeat what may be a secret: editors keep logs of what a server sends.
fn edits(snapshot: &Snapshot, findings: &[&Finding]) -> Option<Vec<Edit>> {
    shown_edits(snapshot, findings).into_iter().map(|shown| (!shown.is_masked).then_some(shown.edit)).collect()
}

fn title(title: &str, safe: bool, changes_output: bool) -> String {
    match (safe, changes_output) {
        (true, false) => title.to_owned(),
        (true, true) => format!("{title} (changes the rendered text)"),
        (false, false) => format!("{title} (unsafe)"),
        (false, true) => format!("{title} (unsafe, changes the rendered text)"),
    }
}
