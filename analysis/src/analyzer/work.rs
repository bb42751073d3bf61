//! A unit that is run again to answer a question, and keeps no results.

use renderlint_parser::ast::Name;
use rustc_hash::FxHashSet;

use crate::hosts::{Host, Project};
use crate::policy::Policy;
use crate::tracker::{Focus, PartKey, Record};
use crate::unit::{Placed, Unit};
use crate::{FileId, Snapshot};

#[derive(Clone, Copy)]
pub(super) struct Work<'w> {
    pub host: &'static Host,
    pub subject: Subject<'w>,
    /// Only these are needed.
    pub parts: Option<&'w FxHashSet<PartKey>>,
    /// See `Tracker::optional`.
    pub files: Option<&'w FxHashSet<FileId>>,
}

#[derive(Clone, Copy)]
pub(super) enum Subject<'w> {
    Unit(&'w dyn Project, usize),
    Lone(FileId),
}

impl<'w> Work<'w> {
    pub fn new(host: &'static Host, subject: Subject<'w>) -> Self {
        Self { host, subject, parts: None, files: None }
    }

    /// Gives the unit, with all that it has met.
    pub fn run<'u>(self, snapshot: &'u Snapshot, policy: &'u Policy, focus: Option<&'u Focus>) -> Unit<'u> {
        self.run_in(Unit::new(snapshot, policy, focus))
    }

    pub fn run_in(self, unit: Unit<'_>) -> Unit<'_> {
        let unit = self.parts.cloned().into_iter().fold(unit, Unit::only);
        let mut unit = self.files.cloned().into_iter().fold(unit, Unit::keeping_to);
        match self.subject {
            Subject::Unit(project, index) => project.run(index, &unit),
            Subject::Lone(file) => {
                unit = unit.lone();
                (self.host.analyse_alone)(&unit, file);
            }
        }
        unit
    }

    pub fn environments(self, snapshot: &Snapshot, policy: &Policy) -> Vec<Name> {
        match self.subject {
            Subject::Unit(project, index) => project.environments(index, &Unit::new(snapshot, policy, None)),
            Subject::Lone(_) => Vec::new(),
        }
    }
}

impl Unit<'_> {
    /// Those of each part, and then of the rest.
    pub(super) fn take_results(&self) -> Vec<(Record, Vec<Placed>)> {
        let parts = self.take_parts().into_iter().map(|part| (Some(part.key), part.record));
        parts.chain([(None, self.take_record())]).map(|(key, record)| (record, self.take_sites(key))).collect()
    }
}
