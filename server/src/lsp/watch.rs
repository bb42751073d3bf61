//! Notices changes on disk, since many clients do not. The system wakes us: nothing is polled.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::sync::mpsc::Sender;

use notify::event::ModifyKind;
use notify::{Config, ErrorKind, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use tower_lsp::lsp_types::MessageType;

use super::outbox::Outbox;
use super::worker::Event;
use crate::paths::{self, is_within};
use crate::project::Project;

/// Elsewhere each directory costs a watch from a small allowance, so ignored ones are left out.
const WATCHES_WHOLE_TREES: bool = cfg!(any(target_os = "macos", windows));

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    Content,
    /// A file or a whole directory may have come, gone or been replaced.
    Any,
}

pub struct Watch {
    root: String,
    was_directory: bool,
    /// `None` for a lone file, which is open or of no interest.
    watcher: Option<RecommendedWatcher>,
    directories: BTreeSet<String>,
    events: Sender<Event>,
    /// Directories were listed before they were watched, and may have changed in between.
    pub is_behind: bool,
    /// Taken to report the first failure.
    outbox: Option<Outbox>,
}

impl Watch {
    pub fn new(root: &str, events: Sender<Event>, outbox: Outbox) -> Self {
        let (watcher, directories, is_behind) = Default::default();
        let was_directory = Path::new(root).is_dir();
        let mut watch = Self {
            root: root.into(),
            was_directory,
            watcher,
            directories,
            events: events.clone(),
            is_behind,
            outbox: Some(outbox),
        };
        if was_directory {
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
            watch.add(watch.root.clone());
        }
        watch
    }

    /// False once the root has been removed or made, since its watch went with it.
    pub fn fits_root(&self, disk: &BTreeMap<String, Change>) -> bool {
        self.was_directory == Path::new(&self.root).is_dir()
            && (!self.was_directory || disk.get(&self.root) != Some(&Change::Any))
    }

    pub fn covers(&self, path: &str) -> bool {
        let is_watched = path.rsplit_once('/').is_some_and(|(directory, _)| self.directories.contains(directory));
        is_watched || path == self.root || self.watcher.is_none() && is_within(path, &self.root)
    }

    /// A directory that was moved or replaced has lost its watch.
    pub fn forget(&mut self, moved: &[&str]) {
        let moved: Vec<&str> = moved.iter().copied().filter(|path| self.directories.contains(*path)).collect();
        for lost in self.directories.extract_if(.., |directory| moved.iter().any(|path| is_within(directory, path))) {
            // It fails if the system has dropped the watch already.
            let _ = self.watcher.as_mut().map(|watcher| watcher.unwatch(Path::new(&lost)));
        }
    }

    /// Watches where the project has files, and where it may get some.
    pub fn follow(&mut self, project: &Project) {
        if self.watcher.is_none() {
            return;
        }
        let mut listed = BTreeSet::from([self.root.as_str()]);
        for file in &project.files {
            let mut path = project.real_path(file);
            // A symbolic link may lead out of the project.
            while let Some((directory, _)) = path.rsplit_once('/')
                && listed.insert(directory)
                && is_within(directory, &self.root)
            {
                path = directory;
            }
        }
        let mut wanted: Vec<String> = listed.iter().map(|&directory| directory.to_owned()).collect();
        let mut pending: Vec<String> = wanted.iter().filter(|it| is_within(it, &self.root)).cloned().collect();
        while let Some(directory) = pending.pop() {
            let entries = fs::read_dir(&directory).into_iter().flatten().flatten();
            let (below, files): (Vec<_>, _) = entries.partition(|it| it.file_type().is_ok_and(|kind| kind.is_dir()));
            // Where there are files and none is listed, the tree is ignored.
            if files.is_empty() || listed.contains(directory.as_str()) {
                let below = below.iter().filter(|it| it.file_name() != ".git").map(|it| paths::spell(it.path()));
                let unlisted: Vec<String> = below.filter(|path| !listed.contains(path.as_str())).collect();
                wanted.extend(unlisted.clone());
                pending.extend(unlisted);
            }
        }
        let known = self.directories.len();
        wanted.into_iter().for_each(|directory| self.add(directory));
        self.is_behind = self.directories.len() > known;
        if self.is_behind {
            let _ = self.events.send(Event::Refresh);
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
