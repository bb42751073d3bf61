//! What the client can do, what we offer it, and what its user has chosen.

use renderlint_analysis::Level;
use serde_json::Value;
use tower_lsp::lsp_types::{
    CodeActionKind, CodeActionOptions, CodeLensOptions, CompletionOptions, ExecuteCommandOptions, OneOf,
    PositionEncodingKind, ServerCapabilities, TextDocumentSyncKind, TextDocumentSyncOptions,
    WorkspaceFoldersServerCapabilities, WorkspaceServerCapabilities,
};

use super::actions::FIX_ALL;
use super::commands;
use crate::lines::Unit;

#[derive(Clone, Copy)]
pub struct Options {
    pub unit: Unit,
    pub markdown: bool,
    pub progress: bool,
    pub versioned_edits: bool,
    pub action_literals: bool,
    pub lens_refresh: bool,
    /// The client shows what our commands give.
    pub shows_results: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Preferences {
    pub lowest_level: Level,
    pub only_open_files: bool,
}

impl Options {
    /// The capabilities are read as JSON, since a later protocol may bring values that `lsp_types` refuses.
    pub fn negotiate(client: &Value) -> Self {
        let at = |path| client.pointer(path).unwrap_or(&Value::Null);
        let lists = |path, word: &str| at(path).as_array().is_some_and(|all| all.contains(&word.into()));
        Self {
            unit: if lists("/general/positionEncodings", "utf-8") { Unit::Utf8 } else { Unit::Utf16 },
            markdown: lists("/textDocument/hover/contentFormat", "markdown"),
            progress: at("/window/workDoneProgress") == true,
            versioned_edits: at("/workspace/workspaceEdit/documentChanges") == true,
            action_literals: at("/textDocument/codeAction/codeActionLiteralSupport").is_object(),
            lens_refresh: at("/workspace/codeLens/refreshSupport") == true,
            shows_results: at("/experimental/renderlintResults") == true,
        }
    }

    pub fn capabilities(self) -> ServerCapabilities {
        let encoding = if self.unit == Unit::Utf8 { PositionEncodingKind::UTF8 } else { PositionEncodingKind::UTF16 };
        let sync = TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::INCREMENTAL),
            ..<_>::default()
        };
        let actions =
            CodeActionOptions { code_action_kinds: Some(vec![CodeActionKind::QUICKFIX, FIX_ALL]), ..<_>::default() };
        let folders =
            WorkspaceFoldersServerCapabilities { supported: Some(true), change_notifications: Some(OneOf::Left(true)) };
        let trigger_characters = Some(".$@|'\"".chars().map(String::from).collect());
        let commands = commands::ALL.map(String::from).into();
        ServerCapabilities {
            position_encoding: Some(encoding),
            text_document_sync: Some(sync.into()),
            code_action_provider: Some(if self.action_literals { actions.into() } else { true.into() }),
            code_lens_provider: Some(CodeLensOptions { resolve_provider: None }),
            completion_provider: Some(CompletionOptions { trigger_characters, ..<_>::default() }),
            execute_command_provider: Some(ExecuteCommandOptions { commands, ..<_>::default() }),
            hover_provider: Some(true.into()),
            definition_provider: Some(OneOf::Left(true)),
            references_provider: Some(OneOf::Left(true)),
            workspace: Some(WorkspaceServerCapabilities { workspace_folders: Some(folders), file_operations: None }),
            ..<_>::default()
        }
    }
}

impl Preferences {
    pub const DEFAULT: Self = Self { lowest_level: Level::Note, only_open_files: false };

    /// From the settings, with or without `renderlint` around them. The error names the one that is wrong.
    pub fn read(settings: &Value) -> Result<Self, &'static str> {
        let word = |key| Some(&settings.get("renderlint").unwrap_or(settings)[key]).filter(|it| !it.is_null());
        let level = |name: &Value| [Level::Note, Level::Warning, Level::Error].into_iter().find(|it| name == it.name());
        let lowest_level = word("lowestLevel").map_or(Some(Level::Note), level);
        let only_open_files = match word("files") {
            Some(files) if files != "workspace" && files != "open" => return Err("`files` is `workspace` or `open`"),
            files => files.is_some_and(|files| files == "open"),
        };
        Ok(Self { lowest_level: lowest_level.ok_or("`lowestLevel` is `note`, `warning` or `error`")?, only_open_files })
    }
}
