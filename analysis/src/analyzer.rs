//! Runs the hosts and the rules over a snapshot.

use crate::{FileId, Inspection, Report, Settings, Snapshot};

/// Keeps results between runs on one snapshot as it changes, and redoes only what a change can reach.
#[derive(Default)]
pub struct Analyzer {}

impl Analyzer {
    pub fn analyze(&mut self, _snapshot: &Snapshot, _settings: &Settings) -> Report {
        todo!()
    }

    pub fn inspect(&mut self, _snapshot: &Snapshot, _settings: &Settings, _file: FileId) -> Inspection {
        todo!()
    }
}
