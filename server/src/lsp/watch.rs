//! Notices changes on disk, since many clients do not. The system wakes us: nothing is polled.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::mpsc::Sender;

use ignore::WalkBuilder;
use notify::event::ModifyKind;
use notify::{Config, ErrorKind, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use tower_lsp::lsp_types::MessageType;

use super::outbox::Outbox;
use super::worker::Event;
use crate::paths::{self, is_within};

/// Elsewhere each directory costs a watch from a small allowance, so ignored ones are left out.
const WATCHES_WHOLE_TREES: bool = cfg!(any(target_os = "macos", windows));
/// Large or busy, never listed, and not always in a `.gitignore`.
const UNWATCHED: &[&str] = &[".git", ".hg", ".jj", "node_modules", ".terraform", "site-packages"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    Content,
    /// A file or a whole directory may have come, gone or been replaced.
    Any,
}

pub struct Watch {
    root: String,
    /// `None` for a lone file, which is open or of no interest.
    watcher: Option<RecommendedWatcher>,
    directories: BTreeSet<String>,
    /// Taken to report the first failure.
    outbox: Option<Outbox>,
}

impl Watch {
    pub fn new(root: &str, events: Sender<Event>, outbox: Outbox) -> Self {
        let mut watch = Self { root: root.into(), watcher: None, directories: BTreeSet::new(), outbox: Some(outbox) };
        if Path::new(root).is_dir() {
            let root = root.to_owned();
            let forward = move |event| {
                for (path, change) in changes(event, &root) {
                    let _ = events.send(Event::Disk(path, change));
                }
            };
            match RecommendedWatcher::new(forward, Config::default().with_event_kinds(EventKindMask::CORE)) {
                Ok(watcher) => watch.watcher = Some(watcher),
                Err(error) => watch.report(&error),
            }
            watch.renew(&[]);
        }
        watch
    }

    pub fn covers(&self, path: &str) -> bool {
        path == self.root || path.rsplit_once('/').is_some_and(|(directory, _)| self.directories.contains(directory))
    }

    /// Watches the project's directories as they are now. One that was moved or replaced has lost its watch.
    pub fn renew(&mut self, moved: &[&str]) {
        let moved: Vec<&str> = moved.iter().copied().filter(|path| self.directories.contains(*path)).collect();
        for lost in self.directories.extract_if(.., |directory| moved.iter().any(|path| is_within(directory, path))) {
            // It fails if the system has dropped the watch already.
            let _ = self.watcher.as_mut().map(|watcher| watcher.unwatch(Path::new(&lost)));
        }
        let mut walk = WalkBuilder::new(&self.root);
        walk.standard_filters(false).git_ignore(true).require_git(false).filter_entry(|entry| {
            entry.file_type().is_some_and(|kind| kind.is_dir()) && !UNWATCHED.iter().any(|it| entry.file_name() == *it)
        });
        for entry in walk.build().flatten() {
            self.add(paths::spell(entry.into_path()));
        }
    }

    /// Symbolic links may lead out of the project.
    pub fn add_linked<'a>(&mut self, files: impl Iterator<Item = &'a str>) {
        for (directory, _) in files.filter_map(|file| file.rsplit_once('/')) {
            self.add(directory.to_owned());
        }
    }

    fn add(&mut self, directory: String) {
        let is_in_watched_tree = WATCHES_WHOLE_TREES && directory != self.root && is_within(&directory, &self.root);
        if !self.directories.insert(directory.clone()) || is_in_watched_tree {
            return;
        }
        let mode = if WATCHES_WHOLE_TREES { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
        if let Some(Err(error)) = self.watcher.as_mut().map(|watcher| watcher.watch(Path::new(&directory), mode)) {
            self.directories.remove(&directory);
            // A directory that is gone, or that we may not read, holds nothing that we check.
            if !matches!(error.kind, ErrorKind::PathNotFound | ErrorKind::Io(_)) {
                self.report(&error);
            }
        }
    }

    fn report(&mut self, error: &notify::Error) {
        if let Some(outbox) = self.outbox.take() {
            let cause = if matches!(error.kind, ErrorKind::MaxFilesWatch) { "too many watches" } else { "no watcher" };
            outbox.show(MessageType::WARNING, &format!("changes on disk may be missed until a restart ({cause})."));
            eprintln!("cannot watch {}: {error}", self.root);
        }
    }
}

fn changes(event: notify::Result<notify::Event>, root: &str) -> Vec<(String, Change)> {
    let Some(event) = event.ok().filter(|event| !event.need_rescan()) else {
        // Events were lost.
        return vec![(root.to_owned(), Change::Any)];
    };
    let is_write = matches!(event.kind, EventKind::Modify(kind) if !matches!(kind, ModifyKind::Name(_)));
    let change = |path: String| match is_write && !path.ends_with("/.gitignore") {
        // Some systems report a directory as written when a file in it is.
        true => (!Path::new(&path).is_dir()).then_some((path, Change::Content)),
        false => Some((path, Change::Any)),
    };
    event.paths.into_iter().map(paths::spell).filter_map(change).collect()
}
