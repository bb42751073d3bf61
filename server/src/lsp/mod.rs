//! `renderlint lsp`.
//!
//! One thread speaks the protocol (`renderlint_transport`, `backend`) and keeps the open `documents`. Another, the
//! `worker`, owns the `workspace`: it brings each project's `session` up to date, publishes diagnostics, and offers
//! their fixes. A third answers `queries` from the worker's last `view` of a project and the newest text, so that no
//! analysis delays a hover.

mod actions;
mod backend;
mod commands;
mod completion;
mod diagnostics;
mod documents;
mod hover;
mod markdown;
mod navigation;
mod options;
mod outbox;
mod places;
mod queries;
mod session;
mod view;
mod watch;
mod worker;
mod workspace;

use crate::{Exit, workers};

#[derive(clap::Args)]
pub struct Arguments {
    /// Changes nothing. Some editors pass it
    #[arg(long = "stdio")]
    _stdio: bool,
}

pub fn run() -> Result<Exit, String> {
    let pools = [workers::pool()?, workers::pool()?];
    let served = renderlint_transport::serve(Box::new(|client| Box::new(backend::Backend::new(client, pools))));
    let was_shut_down = served.map_err(|error| format!("cannot start the language server: {error}"))?;
    // The protocol asks for 1 when no `shutdown` came first.
    Ok(if was_shut_down { Exit::Clean } else { Exit::Findings })
}
