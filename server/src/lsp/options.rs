//! What the client can do, and what we offer it.

use tower_lsp::lsp_types::{
    ClientCapabilities, CodeActionKind, CodeActionOptions, MarkupKind, OneOf, PositionEncodingKind, ServerCapabilities,
    TextDocumentSyncKind, TextDocumentSyncOptions, WorkspaceFoldersServerCapabilities, WorkspaceServerCapabilities,
};

use super::actions::FIX_ALL;
use crate::lines::Unit;

#[derive(Clone, Copy)]
pub struct Options {
    pub unit: Unit,
    pub markdown: bool,
    pub progress: bool,
    pub versioned_edits: bool,
}

impl Options {
    pub fn negotiate(client: ClientCapabilities) -> Self {
        let encodings = client.general.and_then(|general| general.position_encodings).unwrap_or_default();
        let hover_formats = client.text_document.and_then(|document| document.hover?.content_format);
        Self {
            unit: if encodings.contains(&PositionEncodingKind::UTF8) { Unit::Utf8 } else { Unit::Utf16 },
            markdown: hover_formats.is_some_and(|formats| formats.contains(&MarkupKind::Markdown)),
            progress: client.window.and_then(|window| window.work_done_progress) == Some(true),
            versioned_edits: client.workspace.and_then(|it| it.workspace_edit?.document_changes) == Some(true),
        }
    }

    pub fn capabilities(self) -> ServerCapabilities {
        let encoding = if self.unit == Unit::Utf8 { PositionEncodingKind::UTF8 } else { PositionEncodingKind::UTF16 };
        let sync = TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::INCREMENTAL),
            ..<_>::default()
        };
        let kinds = Some(vec![CodeActionKind::QUICKFIX, FIX_ALL]);
        let folders =
            WorkspaceFoldersServerCapabilities { supported: Some(true), change_notifications: Some(OneOf::Left(true)) };
        ServerCapabilities {
            position_encoding: Some(encoding),
            text_document_sync: Some(sync.into()),
            code_action_provider: Some(CodeActionOptions { code_action_kinds: kinds, ..<_>::default() }.into()),
            hover_provider: Some(true.into()),
            definition_provider: Some(OneOf::Left(true)),
            references_provider: Some(OneOf::Left(true)),
            workspace: Some(WorkspaceServerCapabilities { workspace_folders: Some(folders), file_operations: None }),
            ..<_>::default()
        }
    }
}
