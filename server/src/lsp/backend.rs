//! The protocol's handlers. Each does its part at once, and leaves the rest to the worker or the queries.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock, mpsc};

use rayon::ThreadPool;
use renderlint_analysis::Stale;
use serde_json::Value;
use tokio::sync::oneshot;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;
use tower_lsp::{Client, LanguageServer};

use super::documents::{self, Document, Documents};
use super::options::{Options, Preferences};
use super::outbox::Outbox;
use super::queries::{self, Asked, Queries, Question};
use super::session::Session;
use super::view::Views;
use super::watch::Change;
use super::worker::{self, Event, Needs};
use super::workspace::Workspace;
use super::{actions, commands, completion, hover, navigation};

pub struct Backend {
    client: Client,
    outbox: Outbox,
    /// That of the worker, and that of the queries.
    pools: [Arc<ThreadPool>; 2],
    documents: Documents,
    /// Set while the worker has events to take.
    interrupt: Arc<AtomicBool>,
    started: OnceLock<Started>,
}

struct Started {
    options: Options,
    first_folders: Vec<String>,
    worker: mpsc::Sender<Event>,
    queries: mpsc::Sender<Question>,
}

impl Backend {
    pub fn new(client: Client, pools: [ThreadPool; 2]) -> Self {
        let (documents, interrupt, started) = Default::default();
        Self { outbox: Outbox::new(client.clone()), client, pools: pools.map(Arc::new), documents, interrupt, started }
    }

    fn started(&self) -> &Started {
        self.started.get().expect("tower-lsp lets nothing through before `initialize`")
    }

    fn tell(&self, event: Event) {
        // The worker lives as long as the process.
        let _ = self.started().worker.send(event);
        self.interrupt.store(true, Ordering::Relaxed);
    }

    fn prefer(&self, settings: &Value) {
        match Preferences::read(settings) {
            Ok(preferences) => self.tell(Event::Preferences(preferences)),
            Err(cause) => self.outbox.show(MessageType::ERROR, &format!("the settings are not used: {cause}")),
        }
    }

    /// Answers a request about an open document, once the changes before it have been analysed and published.
    async fn ask<T: Send + 'static>(
        &self,
        uri: &Url,
        needs: Needs,
        question: impl FnOnce(&mut Session, &str) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let path = documents::path(uri);
        let asked_of = self.documents.get(&path).map(|document| document.version);
        let (reply, answer) = oneshot::channel();
        let outbox = self.outbox.clone();
        let request = move |workspace: &mut Workspace| {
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
        };
        self.tell(Event::Request(needs, Box::new(request)));
        answer.await.unwrap_or_else(|_| Err(Error::internal_error()))
    }

    /// Answers from the newest text. It waits for the worker only if that has yet to find who reads the file.
    async fn query<T: Send + 'static>(
        &self,
        uri: &Url,
        question: impl Fn(&mut Asked) -> std::result::Result<Option<T>, Stale> + Clone + Send + 'static,
    ) -> Result<Option<T>> {
        let path = documents::path(uri);
        if !self.documents.contains_key(&path) {
            return self.ask(uri, Needs::All, |_, _| None).await;
        }
        for is_last in [false, true] {
            let (path, question, (reply, answer)) = (path.clone(), question.clone(), oneshot::channel());
            let documents = Vec::from_iter(self.documents.iter().map(|it| (it.key().clone(), it.value().clone())));
            let _ = self.started().queries.send(Box::new(move |queries: &mut Queries| {
                if !reply.is_closed() {
                    drop(reply.send(queries.answer(&path, &documents, &question)));
                }
            }));
            match answer.await.map_err(|_| Error::internal_error())? {
                Ok(answer) => return Ok(answer),
                Err(Stale) if is_last => {}
                Err(Stale) => drop(self.ask(uri, Needs::OpenFiles, |_, _| Some(())).await?),
            }
        }
        Ok(None)
    }
}

fn folder_paths(folders: Vec<WorkspaceFolder>) -> Vec<String> {
    folders.iter().filter_map(|folder| documents::file_path(&folder.uri)).collect()
}

#[tower_lsp::async_trait]
impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let options = Options::negotiate(&params.capabilities.experimental.unwrap_or_default());
        let root = || params.root_uri.iter().filter_map(documents::file_path).collect();
        let first_folders = params.workspace_folders.filter(|all| !all.is_empty()).map_or_else(root, folder_paths);
        let ((worker, events), views) = (mpsc::channel(), Views::default());
        let queries = queries::spawn(options, views.clone(), self.pools[1].clone());
        let workspace = Workspace::new(options, self.documents.clone(), views, self.outbox.clone(), worker.clone());
        worker::spawn(workspace, events, self.interrupt.clone(), self.pools[0].clone());
        self.started.get_or_init(|| Started { options, first_folders, worker, queries });
        params.initialization_options.iter().for_each(|settings| self.prefer(settings));
        let info = ServerInfo { name: "renderlint".into(), version: Some(env!("CARGO_PKG_VERSION").into()) };
        Ok(InitializeResult { capabilities: options.capabilities(), server_info: Some(info) })
    }

    async fn initialized(&self, _: InitializedParams) {
        self.tell(Event::Folders { added: self.started().first_folders.clone(), removed: Vec::new() });
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        if params.settings.is_object() {
            self.prefer(&params.settings);
        }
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
        let path = documents::path(&uri);
        self.documents.insert(path.clone(), Document { uri, version, text: Arc::new(text) });
        // Once the readers are known, their host is loaded for the first hover.
        let queries = self.started().queries.clone();
        let prepare = move |queries: &mut Queries| {
            drop(queries.answer(&path, &[], &|asked| asked.inspector.prepare(asked.query).map(Some)));
        };
        self.tell(Event::Request(Needs::OpenFiles, Box::new(move |_| drop(queries.send(Box::new(prepare))))));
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
        let fixes_all = context.only.is_some() && actions::is_wanted(&actions::FIX_ALL, &context);
        let offer = move |session: &mut Session, path: &str| actions::offer(session, path, range, &context);
        self.ask(&text_document.uri, if fixes_all { Needs::SafeFixes } else { Needs::OpenFiles }, offer).await
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        self.query(&text_document.uri, move |asked| hover::hover(asked, position)).await
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position;
        self.query(&text_document.uri, move |asked| completion::complete(asked, position)).await
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        let places = move |asked: &mut Asked| {
            let all = navigation::definitions(asked, position)?;
            Ok((!all.is_empty()).then(|| navigation::definition_places(&mut asked.places, &all).into()))
        };
        self.query(&text_document.uri, places).await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position;
        let with_declaration = params.context.include_declaration;
        let find =
            move |session: &mut Session, path: &str| navigation::references(session, path, position, with_declaration);
        self.ask(&text_document.uri, Needs::All, find).await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.query(&params.text_document.uri, commands::lenses).await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        let argument = |at: usize| params.arguments.get(at).and_then(Value::as_str);
        let refusal = || Error::invalid_params(format!("`{}` is no command with these arguments", params.command));
        let result = match params.command.as_str() {
            commands::PREVIEW => {
                let uri = argument(0).and_then(|uri| uri.parse().ok()).ok_or_else(refusal)?;
                let environment = argument(1).map(str::to_owned);
                self.query(&uri, move |asked| commands::preview(asked, environment.as_deref())).await?
            }
            commands::EXPLAIN => Some(argument(0).and_then(commands::explanation).ok_or_else(refusal)?),
            commands::APPLY => {
                let edit = params.arguments.first().and_then(|edit| serde_json::from_value(edit.clone()).ok());
                self.client.apply_edit(edit.ok_or_else(refusal)?).await?;
                None
            }
            _ => return Err(refusal()),
        };
        if let Some(text) =
            result.as_ref().and_then(|it| it["text"].as_str()).filter(|_| !self.started().options.shows_results)
        {
            self.outbox.show(MessageType::INFO, text);
        }
        Ok(result)
    }
}
