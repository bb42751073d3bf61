//! The outcomes of one unit, of which an edit redoes as few as it can.

use std::cmp::Reverse;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::change::Change;
use super::outcome::Outcome;
use crate::policy::Policy;
use crate::rules::Judged;
use crate::site::Step;
use crate::unit::{Need, Needs, Part, PartKey, Unit};
use crate::{FileId, Snapshot};

/// Each thread walks the unit anew, which pays only for parts of this cost in all.
const COST_PER_THREAD: u64 = 8_000;

pub(super) struct Results {
    /// Of all that is outside the parts.
    rest: Outcome,
    needs: (Arc<Needs>, Need),
    /// A key that the rest needs has changed.
    is_reached: bool,
    parts: Vec<Kept>,
    steps: Vec<Step>,
}

struct Kept {
    key: PartKey,
    after_steps: usize,
    is_entangled: bool,
    needs: (Arc<Needs>, Vec<Need>),
    cost: u64,
    /// A key that it needs has changed.
    is_reached: bool,
    outcome: Outcome,
}

impl Kept {
    fn judged(unit: &Unit<'_>, mut part: Part, needs: &Arc<Needs>, steps: &[Step], judged: &mut Judged) -> Self {
        part.record.sites.iter_mut().for_each(|placed| placed.after_steps = part.after_steps);
        let Part { key, record, after_steps, is_entangled, needs: own, cost } = part;
        let outcome = Outcome::judged(unit, record, steps, judged);
        Self { key, after_steps, is_entangled, needs: (needs.clone(), own), cost, is_reached: false, outcome }
    }

    fn is_current(&self, snapshot: &Snapshot) -> bool {
        !self.is_reached && self.outcome.is_current(snapshot)
    }
}

/// Groups of about equal cost.
fn shared_out(mut parts: Vec<&mut Kept>, threads: usize) -> Vec<Vec<&mut Kept>> {
    let cost: u64 = parts.iter().map(|kept| kept.cost).sum();
    let count = threads.min(parts.len()).min((cost / COST_PER_THREAD) as usize).max(1);
    let mut groups: Vec<(u64, Vec<&mut Kept>)> = (0..count).map(|_| Default::default()).collect();
    parts.sort_by_key(|kept| Reverse(kept.cost));
    for kept in parts {
        if let Some((cost, group)) = groups.iter_mut().min_by_key(|(cost, _)| *cost) {
            *cost += kept.cost;
            group.push(kept);
        }
    }
    groups.into_iter().map(|(_, group)| group).collect()
}

/// `None` when that does not give what a whole run gives.
fn redo(stale: Vec<&mut Kept>, unit: Unit<'_>, steps: &[Step], run: impl FnOnce(&Unit<'_>)) -> Option<()> {
    let mut stale: FxHashMap<PartKey, &mut Kept> = stale.into_iter().map(|kept| (kept.key, kept)).collect();
    let unit = unit.only(stale.keys().copied().collect());
    run(&unit);
    let (shared, needs, mut judged) = (unit.take_record(), Arc::new(unit.take_needs().0), Judged::default());
    for mut part in unit.take_parts() {
        let kept = stale.remove(&part.key)?;
        // It may use shared values that the whole run had no need of.
        part.record.read.extend(&shared.read);
        part.record.used.extend(&shared.used);
        part.after_steps = kept.after_steps;
        let new = Kept::judged(&unit, part, &needs, steps, &mut judged);
        // A template that is met, or no longer, changes what is guessed and what is left over.
        if new.is_entangled || new.outcome.templates != kept.outcome.templates {
            return None;
        }
        *kept = new;
    }
    stale.is_empty().then_some(())
}

impl Results {
    pub fn of(unit: Unit<'_>, run: impl FnOnce(&Unit<'_>)) -> Self {
        run(&unit);
        let (steps, mut judged) = (unit.take_steps(), Judged::default());
        let mut rest = Outcome::judged(&unit, unit.take_record(), &steps, &mut judged);
        rest.private_directories.extend(steps.iter().filter_map(|step| match step {
            Step::Directory { path, bits } if bits & 0o001 == 0 => Some(path.clone()),
            _ => None,
        }));
        let (needs, own) = unit.take_needs();
        let needs = Arc::new(needs);
        let parts = unit.take_parts().into_iter().map(|part| Kept::judged(&unit, part, &needs, &steps, &mut judged));
        Self { parts: parts.collect(), rest, needs: (needs, own), is_reached: false, steps }
    }

    /// Runs only the parts that a change has reached. `None` when that would not give what a whole run gives.
    pub fn patched(
        mut self,
        snapshot: &Snapshot,
        policy: &Policy,
        threads: usize,
        run: impl Fn(&Unit<'_>) + Sync,
    ) -> Option<Self> {
        let stale: Vec<&mut Kept> = self.parts.iter_mut().filter(|kept| !kept.is_current(snapshot)).collect();
        if self.is_reached || !self.rest.is_current(snapshot) || stale.iter().any(|kept| kept.is_entangled) {
            return None;
        }
        let redone = |group| redo(group, Unit::new(snapshot, policy, None), &self.steps, &run);
        shared_out(stale, threads).into_par_iter().try_for_each(redone)?;
        Some(self)
    }

    pub fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        std::iter::once(&self.rest).chain(self.parts.iter().map(|kept| &kept.outcome))
    }

    pub fn is_current(&self, snapshot: &Snapshot) -> bool {
        !self.is_reached && self.rest.is_current(snapshot) && self.parts.iter().all(|kept| kept.is_current(snapshot))
    }

    pub fn has_read(&self, file: FileId) -> bool {
        self.outcomes().any(|outcome| outcome.has_read(file))
    }

    /// Moves the results along with the change, and marks what it reaches.
    pub fn carry_over(&mut self, change: &Change, snapshot: &Snapshot) {
        for step in &mut self.steps {
            if let Step::Chmod { mode, .. } | Step::Copy { mode, .. } = step {
                change.shift(&mut mode.at);
            }
        }
        let mut reached = FxHashMap::default();
        let mut is_reached = |needs: &Arc<Needs>, own: &[Need]| {
            reached.entry(Arc::as_ptr(needs)).or_insert_with(|| needs.reached_by(&change.keys)).any(own)
        };
        self.is_reached |= is_reached(&self.needs.0, &[self.needs.1]) | !self.rest.carry_over(change, snapshot);
        for kept in &mut self.parts {
            kept.is_reached |= is_reached(&kept.needs.0, &kept.needs.1) | !kept.outcome.carry_over(change, snapshot);
        }
    }
}
