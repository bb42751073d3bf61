//! The tools that render templates. A host reads its own files, and yields render sites.

mod ansible;
mod chef;
mod chezmoi;
mod consul;
mod helm;
mod nomad;
mod puppet;
mod salt;
mod terraform;

use crate::unit::Unit;
use crate::{File, FileId, Snapshot};

pub(crate) struct Host {
    pub id: &'static str,
    /// Finds the host's projects in the snapshot. It runs again when a file comes or goes, or when one that it read
    /// through the unit changes, so it should read no template.
    pub load: fn(&Unit<'_>) -> Vec<Box<dyn Project>>,
    /// How sure the host is, from 1 to 100, that a file which no project claims is a template of its own. `named` is
    /// true when the user named or opened the file: only then may its text decide.
    pub recognises: fn(&File, bool) -> Option<u8>,
    /// Analyses such a file, with nothing in scope.
    pub analyse_alone: fn(&Unit<'_>, FileId),
}

pub(crate) trait Project: Send + Sync {
    /// How many pieces its work has. They run in parallel, in any order.
    fn units(&self) -> usize;

    /// A guess at the work of a unit that has not run yet. The largest start first, so that none is left to run alone
    /// at the end.
    fn size(&self, _index: usize, _: &Snapshot) -> usize {
        0
    }

    fn run(&self, index: usize, unit: &Unit<'_>);

    /// Takes in the new entries of a file that the loading gave to `Unit::index`, in place of a new loading.
    fn reindex(&mut self, _file: FileId, _: &Unit<'_>) {}

    /// Whether the file is the project's own, as a template or otherwise, so that it is never analysed alone.
    fn claims(&self, file: &File) -> bool;
}

pub(crate) static HOSTS: &[&Host] = &[
    &ansible::HOST,
    &chef::HOST,
    &helm::HOST,
    &puppet::HOST,
    &chezmoi::HOST,
    &consul::HOST,
    &nomad::HOST,
    &salt::HOST,
    &terraform::HOST,
];
