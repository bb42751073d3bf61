//! The protocol's handlers. Each does its part at once, and leaves the analysis to the worker.

use std::sync::{Arc, OnceLock, mpsc};

use rayon::ThreadPool;
use tokio::sync::oneshot;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;
use tower_lsp::{Client, LanguageServer};

use super::documents::{self, Document, Documents};
use super::options::Options;
use super::outbox::Outbox;
use super::session::Session;
use super::watch::Change;
use super::worker::{self, Event};
use super::workspace::Workspace;
use super::{actions, navigation};

pub struct Backend {
    outbox: Outbox,
    pool: Arc<ThreadPool>,
    documents: Documents,
    started: OnceLock<Started>,
}

struct Started {
    options: Options,
    first_folders: Vec<String>,
    worker: mpsc::Sender<Event>,
}

impl Backend {
    pub fn new(client: Client, pool: ThreadPool) -> Self {
        Self { outbox: Outbox::new(client), pool: Arc::new(pool), documents: <_>::default(), started: OnceLock::new() }
    }

    fn started(&self) -> &Started {
        self.started.get().expect("tower-lsp lets nothing through before `initialize`")
    }

    fn tell(&self, event: Event) {
        // The worker lives as long as the process.
        let _ = self.started().worker.send(event);
    }

    /// Answers a request about an open document, once every earlier change has been analysed and published.
    async fn ask<T: Send + 'static>(
        &self,
        uri: &Url,
        question: impl FnOnce(&mut Session, &str) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let path = documents::path(uri);
        let asked_of = self.documents.get(&path).map(|document| document.version);
        let (reply, answer) = oneshot::channel();
        let outbox = self.outbox.clone();
        self.tell(Event::Request(Box::new(move |workspace| {
            // Cancelling a request drops the other end.
            if reply.is_closed() {
                return;
            }
            let result = match workspace.holding(&path) {
                Some((_, version)) if Some(version) != asked_of => Err(Error::content_modified()),
                Some((session, _)) => Ok(question(session, &path)),
                None => Ok(None),
            };
            outbox.then(async { drop(reply.send(result)) });
        })));
        answer.await.unwrap_or_else(|_| Err(Error::internal_error()))
    }
}

fn folder_paths(folders: Vec<WorkspaceFolder>) -> Vec<String> {
    folders.iter().filter_map(|folder| documents::file_path(&folder.uri)).collect()
}

#[tower_lsp::async_trait]
impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let options = Options::negotiate(params.capabilities);
        let root = || params.root_uri.iter().filter_map(documents::file_path).collect();
        let first_folders = params.workspace_folders.map_or_else(root, folder_paths);
        let (worker, events) = mpsc::channel();
        let workspace = Workspace::new(options, self.documents.clone(), self.outbox.clone(), worker.clone());
        worker::spawn(workspace, events, self.pool.clone());
        self.started.get_or_init(|| Started { options, first_folders, worker });
        let info = ServerInfo { name: "renderlint".into(), version: Some(env!("CARGO_PKG_VERSION").into()) };
        Ok(InitializeResult { capabilities: options.capabilities(), server_info: Some(info) })
    }

    async fn initialized(&self, _: InitializedParams) {
        self.tell(Event::Folders { added: self.started().first_folders.clone(), removed: Vec::new() });
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_change_workspace_folders(
        &self,
        DidChangeWorkspaceFoldersParams { event }: DidChangeWorkspaceFoldersParams,
    ) {
        self.tell(Event::Folders { added: folder_paths(event.added), removed: folder_paths(event.removed) });
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        for path in params.changes.iter().filter_map(|change| documents::file_path(&change.uri)) {
            self.tell(Event::Disk(path, Change::Any));
        }
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        // The language id is of no use: it depends on the editor's other extensions.
        let TextDocumentItem { uri, version, text, .. } = params.text_document;
        self.documents.insert(documents::path(&uri), Document { uri, version, text: Arc::new(text) });
        self.tell(Event::Refresh);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        let Some(mut document) = self.documents.get_mut(&documents::path(&params.text_document.uri)) else { return };
        document.version = params.text_document.version;
        for change in params.content_changes {
            document.edit(change, self.started().options.unit);
        }
        self.tell(Event::Refresh);
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.documents.remove(&documents::path(&params.text_document.uri));
        self.tell(Event::Refresh);
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let CodeActionParams { text_document, range, context, .. } = params;
        self.ask(&text_document.uri, move |session, path| actions::offer(session, path, range, &context)).await
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        self.ask(&text_document.uri, move |session, path| navigation::hover(session, path, position)).await
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        self.ask(&text_document.uri, move |session, path| navigation::definitions(session, path, position)).await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        self.ask(&params.text_document_position.text_document.uri, navigation::render_sites).await
    }
}
