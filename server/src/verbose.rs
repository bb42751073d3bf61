//! `--verbose`: what is listed, loaded and run, with times. Events hold paths, names of ours and counts, never a value.

use std::io;

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::fmt::{self, time};
use tracing_subscriber::prelude::*;

use crate::output::terminal;

/// `count` is how often the flag was given.
pub fn start(count: u8) {
    let level = match count {
        0 => return,
        1 => Level::INFO,
        _ => Level::DEBUG,
    };
    let lines = fmt::layer().with_writer(|| Stderr).with_timer(time::uptime()).with_target(false);
    // The protocol library's events can quote a message, and so a user's text.
    let ours = Targets::new().with_target("renderlint", level);
    tracing_subscriber::registry().with(lines.with_span_events(FmtSpan::CLOSE)).with(ours).init();
}

/// Gets one event in each write. A path in it must not act on a terminal or a CI log.
struct Stderr;

impl io::Write for Stderr {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        terminal::tell(String::from_utf8_lossy(event).trim_end());
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
