//! Lets the analysis thread talk to the client, in order and without waiting for it.

use std::pin::Pin;

use tokio::sync::{mpsc, oneshot};
use tower_lsp::Client;
use tower_lsp::lsp_types::notification::{Notification, Progress, ShowMessage};
use tower_lsp::lsp_types::request::WorkDoneProgressCreate;
use tower_lsp::lsp_types::{
    MessageType, NumberOrString, ProgressParams, ProgressParamsValue, ShowMessageParams, WorkDoneProgress,
    WorkDoneProgressBegin, WorkDoneProgressCreateParams, WorkDoneProgressEnd,
};

use crate::output::terminal::visible;

#[derive(Clone)]
pub struct Outbox {
    client: Client,
    queue: mpsc::UnboundedSender<Pin<Box<dyn Future<Output = ()> + Send>>>,
}

/// The client shows progress until this is dropped.
pub struct Busy {
    _done: oneshot::Sender<()>,
}

impl Outbox {
    pub fn new(client: Client) -> Self {
        let (queue, mut steps) = mpsc::unbounded_channel();
        tokio::spawn(async move {
            while let Some(step) = steps.recv().await {
                step.await;
            }
        });
        Self { client, queue }
    }

    /// Runs a step once all that was queued before it has gone out.
    pub fn then(&self, step: impl Future<Output = ()> + Send + 'static) {
        // The queue closes only as the process ends.
        let _ = self.queue.send(Box::pin(step));
    }

    pub fn notify<N: Notification<Params: Send + 'static> + 'static>(&self, params: N::Params) {
        let client = self.client.clone();
        self.then(async move { client.send_notification::<N>(params).await });
    }

    pub fn show(&self, typ: MessageType, message: &str) {
        // VS Code makes links of Markdown's, and a link can run a command.
        let message =
            format!("renderlint: {}", message.lines().map(visible).collect::<Vec<_>>().join("\n").replace("](", "] ("));
        self.notify::<ShowMessage>(ShowMessageParams { typ, message });
    }

    pub fn refresh_lenses(&self) {
        let client = self.client.clone();
        self.then(async { drop(tokio::spawn(async move { client.code_lens_refresh().await })) });
    }

    pub fn busy(&self, message: &str) -> Busy {
        let (done, finished) = oneshot::channel();
        let client = self.client.clone();
        let token = NumberOrString::String(format!("renderlint/{}", client.next_request_id()));
        let begin =
            WorkDoneProgressBegin { title: "renderlint".into(), message: Some(message.into()), ..<_>::default() };
        let show = async move {
            let create = WorkDoneProgressCreateParams { token: token.clone() };
            if client.send_request::<WorkDoneProgressCreate>(create).await.is_ok() {
                let step = |step| ProgressParams { token: token.clone(), value: ProgressParamsValue::WorkDone(step) };
                client.send_notification::<Progress>(step(WorkDoneProgress::Begin(begin))).await;
                let _ = finished.await;
                client.send_notification::<Progress>(step(WorkDoneProgress::End(WorkDoneProgressEnd::default()))).await;
            }
        };
        // In a task of its own, so that diagnostics never wait for the client's reply.
        self.then(async { drop(tokio::spawn(show)) });
        Busy { _done: done }
    }
}
