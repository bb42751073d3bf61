//! A line on a terminal that shows that a long run is alive.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::output::count;
use crate::project::FILES_READ;

const DELAY: Duration = Duration::from_secs(1);
const INTERVAL: Duration = Duration::from_millis(250);
const CLEAR_LINE: &str = "\r\x1b[K";

/// The line is gone once this is dropped.
pub struct Progress(Option<(Sender<()>, JoinHandle<()>)>);

impl Progress {
    pub fn start() -> Self {
        let is_capable = io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|name| name != "dumb");
        // `--verbose` writes lines of its own there.
        if is_capable && !tracing::enabled!(tracing::Level::INFO) { Self::on(io::stderr(), DELAY) } else { Self(None) }
    }

    fn on(mut terminal: impl Write + Send + 'static, delay: Duration) -> Self {
        let (stop, stopped) = mpsc::channel();
        let show = move || {
            let (start, mut wait) = (Instant::now(), delay);
            while stopped.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                let files = count(FILES_READ.load(Ordering::Relaxed), "file");
                write!(terminal, "{CLEAR_LINE}Checking: {files} read, {} s", start.elapsed().as_secs()).ok();
                wait = INTERVAL;
            }
            if wait != delay {
                write!(terminal, "{CLEAR_LINE}").ok();
            }
        };
        Self(thread::Builder::new().spawn(show).ok().map(|thread| (stop, thread)))
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.0.take() {
            drop(stop);
            thread.join().ok();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;

    #[test]
    fn a_short_run_shows_nothing_and_a_long_one_clears_its_line() {
        let (reader, writer) = io::pipe().unwrap();
        drop(Progress::on(writer, Duration::from_secs(3600)));
        assert_eq!(io::read_to_string(reader).unwrap(), "");

        let (mut reader, writer) = io::pipe().unwrap();
        let progress = Progress::on(writer, Duration::ZERO);
        reader.read_exact(&mut [0]).unwrap();
        drop(progress);
        let shown = io::read_to_string(reader).unwrap();
        assert!(shown.contains("Checking: ") && shown.ends_with(CLEAR_LINE), "{shown:?}");
    }
}
