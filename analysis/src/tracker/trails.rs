//! The files through which a unit reaches each of its templates, so that a later run can leave out the others.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Tracker;
use crate::FileId;

/// How many ways to one file are kept.
const MAX_TRAILS: usize = 8;

/// For each file, the files that were running when it was met, outermost first.
#[derive(Default)]
pub(crate) struct Trails(FxHashMap<FileId, Vec<Vec<FileId>>>);

impl Trails {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The files on the `count` shortest ways to one. Empty if none is known.
    pub fn to(&self, file: FileId, count: usize) -> FxHashSet<FileId> {
        let all = self.0.get(&file).map_or(&[][..], Vec::as_slice);
        if all.iter().any(|trail| trail == &[file]) {
            return FxHashSet::from_iter([file]);
        }
        all.iter().take(count).flatten().copied().collect()
    }

    /// Whether a run can leave the file out, as against one that others only call into.
    pub fn is_optional(&self, file: FileId) -> bool {
        self.0.get(&file).is_some_and(|all| all.iter().any(|trail| trail.last() == Some(&file)))
    }
}

#[derive(Default)]
pub(super) struct Walk {
    running: RefCell<Vec<FileId>>,
    trails: RefCell<Trails>,
    /// Set when only these are run.
    only: Option<FxHashSet<FileId>>,
}

impl Tracker<'_> {
    pub fn keep_to(&mut self, files: FxHashSet<FileId>) {
        self.walk.only = Some(files);
    }

    pub fn leaves_out(&self, file: FileId) -> bool {
        self.walk.only.as_ref().is_some_and(|only| !only.contains(&file))
    }

    /// Runs a file's code, unless this run keeps to other files.
    pub fn optional<T>(&self, file: FileId, work: impl FnOnce() -> T) -> Option<T> {
        if self.leaves_out(file) {
            return None;
        }
        Some(self.through(file, || {
            self.note_trail(file);
            work()
        }))
    }

    /// Runs code of a file that the way to a template may lead through.
    pub fn through<T>(&self, file: FileId, work: impl FnOnce() -> T) -> T {
        self.walk.running.borrow_mut().push(file);
        let result = work();
        self.walk.running.borrow_mut().pop();
        result
    }

    pub(super) fn note_trail(&self, file: FileId) {
        let running = self.walk.running.borrow();
        if !running.is_empty() {
            let mut trails = self.walk.trails.borrow_mut();
            let known = trails.0.entry(file).or_default();
            let at = known.partition_point(|trail| trail.len() <= running.len());
            if (at < MAX_TRAILS || **running == [file]) && !known.contains(&running) {
                known.insert(at.min(MAX_TRAILS - 1), running.clone());
                known.truncate(MAX_TRAILS);
            }
        }
    }

    pub fn take_trails(&self) -> Trails {
        self.walk.trails.take()
    }
}
