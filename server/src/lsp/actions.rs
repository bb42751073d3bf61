//! Code actions. They come from the stored findings, since editors ask for them at every move of the cursor.

use std::collections::BTreeMap;

use renderlint_analysis::{Edit, FileId, Finding, Fix, Location};
use tower_lsp::lsp_types::{
    CodeAction, CodeActionContext, CodeActionKind, CodeActionResponse, DocumentChanges, OneOf,
    OptionalVersionedTextDocumentIdentifier, Range, TextDocumentEdit, TextEdit, WorkspaceEdit,
};

use super::diagnostics::diagnostic;
use super::places::Places;
use super::session::Session;

pub const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.renderlint");

pub fn offer(session: &Session, path: &str, range: Range, context: &CodeActionContext) -> Option<CodeActionResponse> {
    let findings = session.findings.get(session.real_path(path)).map_or(&[][..], Vec::as_slice);
    let mut builder = Builder { places: Places::new(session), versioned: session.options.versioned_edits };
    let mut actions = Vec::new();
    if is_wanted(&CodeActionKind::QUICKFIX, context) {
        for finding in findings {
            let at = builder.places.range(finding.at);
            let is_named = || context.diagnostics.iter().any(|named| named.range == at);
            if at.start <= range.end && range.start <= at.end || is_named() {
                actions.extend(builder.quick_fixes(finding));
            }
        }
        actions.sort_by_key(|action| action.is_preferred != Some(true));
    }
    if is_wanted(&FIX_ALL, context) {
        actions.extend(builder.fix_all(findings));
    }
    Some(actions.into_iter().map(Into::into).collect())
}

/// Asking for a kind asks for the kinds below it too.
fn is_wanted(kind: &CodeActionKind, context: &CodeActionContext) -> bool {
    let is_below = |asked: &CodeActionKind| {
        asked
            .as_str()
            .split_terminator('.')
            .eq(kind.as_str().split('.').take(asked.as_str().split_terminator('.').count()))
    };
    context.only.as_ref().is_none_or(|only| only.iter().any(is_below))
}

struct Builder<'a> {
    places: Places<'a>,
    versioned: bool,
}

impl Builder<'_> {
    /// Everything that can be done about one finding.
    fn quick_fixes(&mut self, finding: &Finding) -> Vec<CodeAction> {
        let action = |fix: &Fix| CodeAction {
            title: title(&fix.title, fix.safe, fix.changes_output),
            kind: Some(CodeActionKind::QUICKFIX),
            diagnostics: Some(vec![diagnostic(finding, &mut self.places)]),
            edit: Some(self.workspace_edit(&fix.edits)),
            is_preferred: Some(fix.safe),
            ..CodeAction::default()
        };
        finding.fix.iter().map(action).collect()
    }

    /// A fix that collides with an earlier one is left for the next time.
    fn fix_all(&mut self, findings: &[Finding]) -> Option<CodeAction> {
        let mut chosen: BTreeMap<Location, &Edit> = BTreeMap::new();
        let mut changes_output = false;
        for fix in findings.iter().filter_map(|finding| finding.fix.as_ref()).filter(|fix| fix.safe) {
            if !fix.edits.iter().any(|edit| collides(edit, &chosen)) {
                chosen.extend(fix.edits.iter().map(|edit| (edit.at, edit)));
                changes_output |= fix.changes_output;
            }
        }
        (!chosen.is_empty()).then(|| CodeAction {
            title: title("Apply all safe renderlint fixes", true, changes_output),
            kind: Some(FIX_ALL),
            edit: Some(self.workspace_edit(chosen.into_values())),
            ..CodeAction::default()
        })
    }

    fn workspace_edit<'e>(&mut self, edits: impl IntoIterator<Item = &'e Edit>) -> WorkspaceEdit {
        let mut by_file: BTreeMap<FileId, Vec<TextEdit>> = BTreeMap::new();
        for edit in edits {
            by_file.entry(edit.at.file).or_default().push(TextEdit::new(self.places.range(edit.at), edit.text.clone()));
        }
        let files = by_file.into_iter().map(|(file, edits)| {
            let source = self.places.source(file);
            (OptionalVersionedTextDocumentIdentifier { uri: source.uri.clone(), version: source.version }, edits)
        });
        if !self.versioned {
            return WorkspaceEdit::new(files.map(|(document, edits)| (document.uri, edits)).collect());
        }
        let changes = files.map(|(text_document, edits)| TextDocumentEdit {
            text_document,
            edits: edits.into_iter().map(OneOf::Left).collect(),
        });
        WorkspaceEdit { document_changes: Some(DocumentChanges::Edits(changes.collect())), ..WorkspaceEdit::default() }
    }
}

fn collides(edit: &Edit, chosen: &BTreeMap<Location, &Edit>) -> bool {
    let neighbours = [chosen.range(..edit.at).next_back(), chosen.range(edit.at..).next()];
    neighbours.into_iter().flatten().any(|(at, &other)| {
        let (ours, theirs) = (edit.at.span, at.span);
        let overlaps = ours == theirs || ours.start < theirs.end && theirs.start < ours.end;
        at.file == edit.at.file && other != edit && overlaps
    })
}

fn title(title: &str, safe: bool, changes_output: bool) -> String {
    match (safe, changes_output) {
        (true, false) => title.to_owned(),
        (true, true) => format!("{title} (changes the rendered bytes)"),
        (false, false) => format!("{title} (unsafe)"),
        (false, true) => format!("{title} (unsafe, changes the rendered bytes)"),
    }
}
