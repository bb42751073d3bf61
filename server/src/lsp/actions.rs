//! Code actions. They come from the stored findings, since editors ask for them at every move of the cursor.

use std::collections::BTreeMap;

use renderlint_analysis::{Edit, Finding, Snapshot, Span, shown_edits, suppressions};
use tower_lsp::lsp_types::{
    CodeAction, CodeActionContext, CodeActionKind, CodeActionResponse, DocumentChanges, OneOf,
    OptionalVersionedTextDocumentIdentifier, Range, TextDocumentEdit, TextEdit, Url, WorkspaceEdit,
};

use super::diagnostics::diagnostic;
use super::places::Places;
use super::session::Session;
use crate::check::Run;
use crate::fix::Batch;

pub const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.renderlint");

pub fn offer(session: &Session, path: &str, range: Range, context: &CodeActionContext) -> Option<CodeActionResponse> {
    let findings = session.findings.get(session.real_path(path)).map_or(&[][..], Vec::as_slice);
    let mut builder = Builder { session, places: Places::new(session) };
    let mut actions = Vec::new();
    if is_wanted(&CodeActionKind::QUICKFIX, context) {
        for finding in findings {
            let at = builder.places.range(finding.at);
            let is_named = || context.diagnostics.iter().any(|named| named.range == at);
            if at.start <= range.end && range.start <= at.end || is_named() {
                actions.extend(builder.quick_fixes(finding));
            }
        }
        actions.sort_by_key(|action| (action.is_preferred != Some(true), action.title.starts_with("Ignore ")));
    }
    if is_wanted(&FIX_ALL, context) {
        actions.extend(builder.fix_all(findings));
    }
    Some(actions.into_iter().map(Into::into).collect())
}

/// Asking for a kind asks for the kinds below it too.
fn is_wanted(kind: &CodeActionKind, context: &CodeActionContext) -> bool {
    let is_below = |asked: &CodeActionKind| format!("{}.", kind.as_str()).starts_with(&format!("{}.", asked.as_str()));
    context.only.as_ref().is_none_or(|only| only.iter().any(is_below))
}

struct Builder<'a> {
    session: &'a Session,
    places: Places<'a>,
}

impl Builder<'_> {
    /// Everything that can be done about one finding.
    fn quick_fixes(&mut self, finding: &Finding) -> Vec<CodeAction> {
        let Run { snapshot, templates, .. } = &self.session.run;
        let mut action = |title: String, edits: &[Edit], is_preferred: bool| CodeAction {
            title,
            kind: Some(CodeActionKind::QUICKFIX),
            diagnostics: Some(vec![diagnostic(finding, &mut self.places)]),
            edit: Some(self.workspace_edit(edits)),
            is_preferred: Some(is_preferred),
            ..CodeAction::default()
        };
        let fix = finding.fix.as_ref().zip(edits(snapshot, &[finding]));
        let mut actions = Vec::from_iter(
            fix.map(|(fix, edits)| action(title(&fix.title, fix.safe, fix.changes_output), &edits, fix.safe)),
        );
        let comments = suppressions(snapshot, finding, templates);
        actions.extend(comments.into_iter().map(|comment| action(comment.title, &[comment.edit], false)));
        actions
    }

    /// A fix that collides with an earlier one is left for the next time.
    fn fix_all(&mut self, findings: &[Finding]) -> Option<CodeAction> {
        let Run { project, snapshot, .. } = &self.session.run;
        let mut batch = Batch::default();
        let mut chosen = Vec::new();
        for (finding, fix) in findings.iter().filter_map(|finding| Some((finding, finding.fix.as_ref()?))) {
            if fix.safe && edits(snapshot, &[finding]).is_some() && batch.add(fix, project, snapshot) {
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
