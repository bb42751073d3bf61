//! One host's projects, with the results of their units.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use tracing::info_span;

use super::change::{Change, Difference, Keystroke};
use super::environments::Reruns;
use super::estimate::estimate;
use super::outcome::Outcome;
use super::results::Results;
use crate::cache_key::CacheKey;
use crate::hosts::{Host, Project};
use crate::policy::Policy;
use crate::unit::Unit;
use crate::{FileId, Snapshot};

/// Fewer units than this are not worth a second report.
const MIN_POSTPONED: usize = 4;

/// Which of the units that a change has reached are run.
#[derive(Clone, Copy)]
pub(super) enum Pace<'p> {
    Whole,
    /// Those that come from these files.
    First(&'p FxHashSet<FileId>),
    /// The same, but that an estimate may stand for them.
    Typing(Keystroke<'p>),
    /// All, but once the flag is set only those whose results cannot be shown any longer.
    Until(&'p AtomicBool),
}

pub(super) struct Loaded {
    /// Of the loading itself.
    pub loading: Results,
    pub projects: Vec<Analysed>,
    /// It is the same as for the snapshot before.
    is_unchanged: bool,
}

pub(super) struct Analysed {
    pub project: Box<dyn Project>,
    pub units: Vec<Option<Results>>,
}

impl Loaded {
    pub fn new(host: &Host, snapshot: &Snapshot, policy: &Policy) -> Self {
        // A thread that waits takes up other work, so the span that it is in need not be a parent.
        let _span = info_span!(parent: None, "load", host = host.id).entered();
        let mut projects = Vec::new();
        let loading = Results::of(Unit::new(snapshot, policy, None), |unit| projects = (host.load)(unit));
        let analysed =
            |project: Box<dyn Project>| Analysed { units: (0..project.units()).map(|_| None).collect(), project };
        Self { loading, projects: projects.into_iter().map(analysed).collect(), is_unchanged: false }
    }

    /// Takes in a difference, with a new loading if it calls for one, and marks the work that it reaches.
    pub fn follow(mut self, host: &Host, difference: &Difference<'_>, policy: &Policy) -> Self {
        let Difference { earlier, snapshot, edited, paths, words } = difference;
        let change = |&file: &FileId| {
            let units = self.projects.iter().flat_map(|analysed| analysed.units.iter().flatten());
            let outliner = units.chain([&self.loading]).find_map(|results| results.index.outliner(file))?;
            Some(Change::between(earlier.file(file), snapshot.file(file), outliner))
        };
        let changes: Vec<_> = edited.iter().filter_map(change).collect();
        let is_indexed = |change: &&Change| self.loading.index.outliner(change.file).is_some();
        let (indexed, of_units): (Vec<_>, Vec<_>) = changes.iter().partition(is_indexed);
        for change in indexed.iter().filter(|change| change.keeps_outline) {
            self.loading.rest.outcome.mark_read(change.file, snapshot);
        }
        self.loading.reach(paths);
        let mut keys = paths | words;
        if self.loading.is_current(snapshot) {
            self.is_unchanged = true;
            for change in &indexed {
                let unit = Unit::new(snapshot, policy, None);
                self.projects.iter_mut().for_each(|it| self.is_unchanged &= !it.project.reindex(change.file, &unit));
            }
        } else {
            let fresh = Self::new(host, snapshot, policy);
            let (old, new) = (&self.loading.index, &fresh.loading.index);
            if old.pinned != new.pinned {
                return fresh;
            }
            for (one, other, snapshot) in [(old, new, earlier), (new, old, snapshot)] {
                keys.extend(one.keys_unlike(other, snapshot));
            }
            self = fresh.with_results_of(self);
        }
        // Work that has read a file whole is run again, but its findings may be shown until then.
        let moves = edited.iter().filter(|file| indexed.iter().all(|change| change.file != **file));
        let moves = Vec::from_iter(moves.map(|&it| Change::of_text(earlier.file(it), snapshot.file(it))));
        self.projects.par_iter_mut().flat_map(|analysed| &mut analysed.units).flatten().for_each(|results| {
            let is_indexed = |change: &&Change| results.index.outliner(change.file).is_some();
            let own = of_units.iter().copied().filter(is_indexed);
            let whole = moves.iter().filter(|change| !is_indexed(change) && results.has_read(change.file));
            for change in Vec::from_iter(own.chain(indexed.iter().copied()).chain(whole)) {
                results.carry_over(change, snapshot);
            }
            results.reach(&keys);
        });
        self
    }

    /// An estimate also runs the text before the edit, which takes a loading that holds for both.
    pub fn pace<'p>(&self, wanted: Pace<'p>) -> Pace<'p> {
        match wanted {
            Pace::Typing(Keystroke { open, .. }) if !self.is_unchanged => Pace::First(open),
            _ => wanted,
        }
    }

    fn with_results_of(mut self, earlier: Self) -> Self {
        let mut known: FxHashMap<CacheKey, _> = FxHashMap::default();
        for Analysed { project, units } in earlier.projects {
            known.extend(units.into_iter().enumerate().map(|(index, results)| (project.key(index), results)));
        }
        for Analysed { project, units } in &mut self.projects {
            *units = (0..units.len()).map(|index| known.remove(&project.key(index)).flatten()).collect();
        }
        self
    }
}

impl Analysed {
    /// Gives how many units it has run, and how many it has left for later.
    pub fn refresh(&mut self, snapshot: &Snapshot, policy: &Policy, pace: Pace<'_>) -> (usize, usize) {
        let Self { project, units } = self;
        let is_stale = |slot: &Option<Results>| !slot.as_ref().is_some_and(|it| it.is_current(snapshot));
        let can_wait = |slot: &Option<Results>, urgent: &FxHashSet<FileId>| {
            slot.as_ref().is_some_and(|it| it.outcomes().all(|it| it.can_wait(snapshot, urgent)))
        };
        let stale = units.iter_mut().enumerate().filter(|(_, slot)| is_stale(slot));
        let (mut later, mut now): (Vec<_>, Vec<_>) = stale.partition(|(_, slot)| {
            matches!(pace, Pace::First(open) | Pace::Typing(Keystroke { open, .. }) if can_wait(slot, open))
        });
        if later.len() < MIN_POSTPONED {
            now.append(&mut later);
        }
        let estimated = match pace {
            Pace::Typing(keystroke) => estimate(&**project, &mut now, keystroke, (snapshot, policy)),
            _ => 0,
        };
        now.sort_by_cached_key(|(index, _)| Reverse(project.size(*index)));
        let stale = now.len() + later.len() + estimated;
        let is_left = |slot: &Option<Results>| matches!(pace, Pace::Until(flag) if flag.load(Ordering::Relaxed) && can_wait(slot, &FxHashSet::default()));
        let runs = now.into_iter().filter(|(_, slot)| !is_left(slot)).par_bridge().map(|(index, slot)| {
            let (unit, run) = (|| Unit::new(snapshot, policy, None), |unit: &Unit<'_>| project.run(index, unit));
            let patched = slot.take().and_then(|earlier| earlier.patched(snapshot, unit(), &run));
            let results = slot.insert(patched.unwrap_or_else(|| Results::of(unit(), run)));
            let (all, run_in) =
                (|| project.environments(index, &unit()), |name| Results::of(unit().only_in(name), run));
            let mut reruns = Reruns::new(&all, &run_in);
            results.work_mut().for_each(|work| reruns.settle(&mut work.outcome));
        });
        let run = runs.count();
        (run, stale - run)
    }

    pub fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        self.units.iter().flatten().flat_map(Results::outcomes)
    }
}
