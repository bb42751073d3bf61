//! The thread that takes changes and requests in batches.

use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use rayon::ThreadPool;

use super::options::Preferences;
use super::watch::Change;
use super::workspace::Workspace;

/// A save or a branch switch is many events. They are taken together after this pause,
const DISK_PAUSE: Duration = Duration::from_millis(50);
/// or this long after the first, if they go on.
const DISK_PATIENCE: Duration = Duration::from_secs(1);
/// Files that are not open catch up with a widely used variable after this pause.
const TYPING_PAUSE: Duration = Duration::from_millis(250);

/// Nothing can watch a folder that is gone, so it is looked for this often.
const MISSING_PAUSE: Duration = Duration::from_millis(250);

pub enum Event {
    /// Something has changed that `Workspace::refresh` finds by itself, such as a document.
    Refresh,
    Folders {
        added: Vec<String>,
        removed: Vec<String>,
    },
    Disk(String, Change),
    Preferences(Preferences),
    Request(Needs, Box<dyn FnOnce(&mut Workspace) + Send>),
}

/// The findings that must be up to date for a request.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Needs {
    OpenFiles,
    /// Those of the open files, with no estimate among them.
    SafeFixes,
    All,
}

struct Burst {
    changes: BTreeMap<String, Change>,
    first: Instant,
    last: Instant,
}

impl Burst {
    fn time_left(&self) -> Duration {
        (self.last + DISK_PAUSE).min(self.first + DISK_PATIENCE).saturating_duration_since(Instant::now())
    }
}

pub fn spawn(mut workspace: Workspace, events: Receiver<Event>, interrupt: Arc<AtomicBool>, pool: Arc<ThreadPool>) {
    std::thread::spawn(move || {
        let mut burst: Option<Burst> = None;
        let mut is_behind = false;
        loop {
            let pauses = burst.as_ref().map(Burst::time_left).into_iter().chain(is_behind.then_some(TYPING_PAUSE));
            let first = match pauses.chain(workspace.misses_folder().then_some(MISSING_PAUSE)).min() {
                Some(pause) => events.recv_timeout(pause).ok(),
                None => events.recv().ok(),
            };
            let (is_idle, mut requests) = (first.is_none(), Vec::new());
            interrupt.store(false, Ordering::Relaxed);
            for event in first.into_iter().chain(events.try_iter()) {
                match event {
                    Event::Refresh => {}
                    Event::Folders { added, removed } => workspace.change_folders(added, &removed),
                    Event::Preferences(preferences) => workspace.preferences = preferences,
                    Event::Request(needs, request) => requests.push((needs, request)),
                    Event::Disk(path, change) => {
                        let now = Instant::now();
                        let burst = burst.get_or_insert(Burst { changes: BTreeMap::new(), first: now, last: now });
                        burst.last = now;
                        burst.changes.entry(path).and_modify(|known| *known = change.max(*known)).or_insert(change);
                    }
                }
            }
            let disk = burst.take_if(|burst| burst.time_left().is_zero()).map(|burst| burst.changes);
            pool.install(|| {
                is_behind = refresh(&mut workspace, &disk.unwrap_or_default(), is_idle.then_some(&interrupt));
                requests.sort_by_key(|(needs, _)| *needs == Needs::All);
                for (needs, request) in requests {
                    if is_behind && (needs == Needs::All || needs == Needs::SafeFixes && workspace.is_estimated()) {
                        is_behind = refresh(&mut workspace, &BTreeMap::new(), Some(&AtomicBool::new(false)));
                    }
                    survive(|| request(&mut workspace));
                }
            });
        }
    });
}

/// Whether there is more to publish.
fn refresh(workspace: &mut Workspace, disk: &BTreeMap<String, Change>, catch_up: Option<&AtomicBool>) -> bool {
    survive(|| workspace.refresh(disk, catch_up)).is_some() && workspace.is_behind()
}

/// `None` after a panic, whose message has gone to stderr: the editor's log.
pub fn survive<T>(step: impl FnOnce() -> T) -> Option<T> {
    panic::catch_unwind(AssertUnwindSafe(step)).ok()
}
