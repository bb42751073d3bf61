//! The outcomes of one unit, each with what it takes to tell whether an edit reaches it.

use std::sync::Arc;

use renderlint_parser::ast::Name;
use rustc_hash::{FxHashMap, FxHashSet};

use super::change::Change;
use super::estimate::NarrowRun;
use super::outcome::Outcome;
use crate::rules::Judged;
use crate::site::Step;
use crate::tracker::{Index, Need, Needs, Part, PartKey, Trails};
use crate::unit::Unit;
use crate::{FileId, Snapshot, TemplateSummary};

pub(super) struct Results {
    /// Of all that is outside the parts.
    pub rest: Traced,
    pub parts: Vec<Kept>,
    pub steps: Vec<Step>,
    pub index: Index,
    pub trails: Trails,
    /// In steps of the interpreter.
    pub cost: u64,
    pub is_estimated: bool,
    /// The narrow run for the last keystroke, which saves one for the next.
    pub last_run: Option<Box<NarrowRun>>,
}

pub(super) struct Kept {
    pub key: PartKey,
    pub after_steps: usize,
    pub is_entangled: bool,
    pub work: Traced,
}

/// An outcome, and the keys that it needs.
pub(super) struct Traced {
    pub outcome: Outcome,
    /// Something that it needs has changed.
    pub is_reached: bool,
    graph: Arc<Needs>,
    needs: Vec<Need>,
}

impl Traced {
    pub fn is_current(&self, snapshot: &Snapshot) -> bool {
        !self.is_reached && self.outcome.is_current(snapshot)
    }
}

impl Kept {
    pub fn judged(
        unit: &Unit<'_>,
        part: Part,
        after_steps: usize,
        graph: &Arc<Needs>,
        steps: &[Step],
        judged: &mut Judged,
    ) -> Self {
        let Part { key, record, is_entangled, needs } = part;
        let mut sites = unit.take_sites(Some(key));
        sites.iter_mut().for_each(|placed| placed.after_steps = after_steps);
        let outcome = Outcome::judged(unit, record, &sites, steps, judged);
        let work = Traced { outcome, is_reached: false, graph: graph.clone(), needs };
        Self { key, after_steps, is_entangled, work }
    }
}

impl Results {
    pub fn of(unit: Unit<'_>, run: impl FnOnce(&Unit<'_>)) -> Self {
        run(&unit);
        let (steps, mut judged) = (unit.take_steps(), Judged::default());
        let mut outcome = Outcome::judged(&unit, unit.take_record(), &unit.take_sites(None), &steps, &mut judged);
        // A `chmod` of a path that has files below it is of a directory too. Its symbols were applied to a file's
        // bits, though, so only a right to search that they give is certain.
        outcome.directories.extend(steps.iter().filter_map(|step| match step {
            Step::Directory { path, bits } => Some((path.clone(), bits & 0o001 == 0)),
            Step::Chmod { path, mode, .. } if mode.bits & 0o001 != 0 => {
                Some((path.trim_end_matches('/').to_owned(), false))
            }
            _ => None,
        }));
        let (graph, need) = unit.take_needs();
        let graph = Arc::new(graph);
        let parts = unit.take_parts().into_iter().map(|part| {
            let after_steps = unit.steps_before(part.key);
            Kept::judged(&unit, part, after_steps, &graph, &steps, &mut judged)
        });
        Self {
            parts: parts.collect(),
            rest: Traced { outcome, is_reached: false, graph, needs: vec![need] },
            steps,
            index: unit.take_index(),
            trails: unit.take_trails(),
            cost: unit.spent(),
            is_estimated: false,
            last_run: None,
        }
    }

    pub fn work(&self) -> impl Iterator<Item = &Traced> {
        std::iter::once(&self.rest).chain(self.parts.iter().map(|kept| &kept.work))
    }

    pub fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        self.work().map(|work| &work.outcome)
    }

    pub fn is_current(&self, snapshot: &Snapshot) -> bool {
        self.work().all(|work| work.is_current(snapshot))
    }

    pub fn has_read(&self, file: FileId) -> bool {
        self.outcomes().any(|outcome| outcome.has_read(file))
    }

    pub fn template(&self, file: FileId) -> Option<&TemplateSummary> {
        self.outcomes().filter_map(|outcome| outcome.template(file)).max_by_key(|template| template.linked)
    }

    /// Whether no other file that it has read has changed.
    pub fn lacks_only(&self, files: &[FileId], snapshot: &Snapshot) -> bool {
        self.outcomes().all(|outcome| outcome.outdated(snapshot).all(|file| files.contains(&file)))
    }

    /// Lets the results stand for edited files until they are run again.
    pub fn hold(&mut self, files: &[FileId], snapshot: &Snapshot) {
        self.is_estimated = true;
        for work in self.work_mut().filter(|work| !work.is_current(snapshot)) {
            work.is_reached = true;
            work.outcome.has_lost_place = false;
            files.iter().for_each(|&file| work.outcome.mark_read(file, snapshot));
        }
    }

    /// Moves the results along with the change, and marks what it reaches.
    pub fn carry_over(&mut self, change: &Change, snapshot: &Snapshot) {
        for step in &mut self.steps {
            if let Step::Chmod { mode, .. } | Step::Copy { mode, .. } = step {
                change.shift(&mut mode.at);
            }
        }
        self.parts.iter_mut().for_each(|kept| _ = change.shift(&mut kept.key.0));
        self.work_mut().for_each(|work| work.is_reached |= !work.outcome.carry_over(change, snapshot));
        self.reach(&change.keys);
    }

    /// Marks the work that needs any of the keys.
    pub fn reach(&mut self, keys: &FxHashSet<Name>) {
        let mut by_graph = FxHashMap::default();
        for work in self.work_mut().filter(|_| !keys.is_empty()) {
            let reached = by_graph.entry(Arc::as_ptr(&work.graph)).or_insert_with(|| work.graph.reached_by(keys));
            work.is_reached |= reached.any(&work.needs);
        }
    }

    pub fn work_mut(&mut self) -> impl Iterator<Item = &mut Traced> {
        std::iter::once(&mut self.rest).chain(self.parts.iter_mut().map(|kept| &mut kept.work))
    }
}
