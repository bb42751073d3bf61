//! Completion.

use renderlint_analysis::{Completion, CompletionKind, Completions, Location, Stale};
use tower_lsp::lsp_types::{
    CompletionItem, CompletionItemKind, CompletionItemLabelDetails, CompletionList, CompletionResponse, Documentation,
    Position, TextEdit,
};

use super::queries::Asked;

pub fn complete(asked: &mut Asked, position: Position) -> Result<Option<CompletionResponse>, Stale> {
    let point = asked.point(position);
    let Completions { typed, all } = asked.inspector.complete(asked.query, point.span.start as usize)?;
    let range = asked.places.range(Location { span: typed, ..point });
    let item = |(rank, Completion { name, kind, value, comment }): (usize, Completion)| CompletionItem {
        kind: Some(match kind {
            CompletionKind::Variable => CompletionItemKind::VARIABLE,
            CompletionKind::Field => CompletionItemKind::FIELD,
            CompletionKind::Template => CompletionItemKind::FILE,
            CompletionKind::Function => CompletionItemKind::FUNCTION,
        }),
        label_details: value.clone().map(|value| CompletionItemLabelDetails { detail: None, description: Some(value) }),
        detail: value,
        documentation: comment.map(Documentation::String),
        sort_text: Some(format!("{rank:04}")),
        text_edit: Some(TextEdit::new(range, name.clone()).into()),
        label: name,
        ..CompletionItem::default()
    };
    let items = Vec::from_iter(all.into_iter().enumerate().map(item));
    // Only the best matches are sent, so the client has to ask again as the user types.
    Ok((!items.is_empty()).then(|| CompletionList { is_incomplete: true, items }.into()))
}
