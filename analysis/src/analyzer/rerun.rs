//! Brings a unit's results up to date: with as few parts as will do, and on several threads when they are free.

use std::cmp::Reverse;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::results::{Kept, Results};
use crate::Snapshot;
use crate::policy::Policy;
use crate::rules::Judged;
use crate::site::Step;
use crate::unit::{PartKey, Unit};

/// Each thread walks the unit anew, which pays only for parts of this cost in all.
const COST_PER_THREAD: u64 = 8_000;

pub(super) struct Rerun<'a> {
    pub snapshot: &'a Snapshot,
    pub policy: &'a Policy,
    pub threads: usize,
    pub run: &'a (dyn Fn(&Unit<'_>) + Sync),
}

/// A guess at the work of a rerun, from the last run's.
pub(super) fn cost(results: &Results, snapshot: &Snapshot) -> u64 {
    let is_whole = needs_whole_run(results, snapshot);
    results.work().filter(|work| is_whole || !work.is_current(snapshot)).map(|work| work.cost).sum()
}

fn needs_whole_run(results: &Results, snapshot: &Snapshot) -> bool {
    !results.rest.is_current(snapshot)
        || results.parts.iter().any(|kept| kept.is_entangled && !kept.work.is_current(snapshot))
}

/// The steps that judging a part looks at.
fn later_steps(steps: &[Step], after: usize) -> impl Iterator<Item = &Step> {
    steps[after..].iter().filter(|step| !matches!(step, Step::Directory { .. }))
}

impl Rerun<'_> {
    pub fn results(&self, earlier: Option<Results>) -> Results {
        let helped = earlier.and_then(|earlier| match needs_whole_run(&earlier, self.snapshot) {
            true => self.patched(self.whole(&earlier)?),
            false => self.patched(earlier),
        });
        helped.unwrap_or_else(|| Results::of(self.unit(), self.run))
    }

    fn unit(&self) -> Unit<'_> {
        Unit::new(self.snapshot, self.policy, None)
    }

    /// Runs only the parts that a change has reached. `None` when that would not give what a whole run gives.
    fn patched(&self, mut results: Results) -> Option<Results> {
        let is_stale = |kept: &Kept| !kept.work.is_current(self.snapshot);
        let stale = results.parts.iter().filter(|kept| is_stale(kept)).collect();
        let mut fresh = self.parts(&self.shared_out(stale, 0), &results.steps);
        for kept in results.parts.iter_mut().filter(|kept| is_stale(kept)) {
            *kept = fresh.remove(&kept.key)?;
        }
        Some(results)
    }

    /// A whole run that leaves some of the earlier parts to other threads. They take it that the steps stay the same,
    /// and a part for which they do not is left stale.
    fn whole(&self, earlier: &Results) -> Option<Results> {
        let (entangled, free): (Vec<_>, Vec<_>) = earlier.parts.iter().partition(|kept| kept.is_entangled);
        let own_cost = earlier.rest.cost + entangled.iter().map(|kept| kept.work.cost).sum::<u64>();
        let groups = self.shared_out(free, own_cost);
        let others = &groups[1..];
        let templates = |kept: &Kept| kept.work.outcome.templates.iter().map(|template| template.file).collect();
        let elsewhere: FxHashMap<_, _> = others.iter().flatten().map(|kept| (kept.key, templates(kept))).collect();
        let (mut results, mut fresh) = rayon::join(
            || Results::of(self.unit().except(elsewhere.clone()), self.run),
            || self.parts(others, &earlier.steps),
        );
        for gap in results.parts.iter_mut().filter(|kept| elsewhere.contains_key(&kept.key)) {
            let mut kept = fresh.remove(&gap.key)?;
            kept.work.is_reached =
                later_steps(&earlier.steps, kept.after_steps).ne(later_steps(&results.steps, gap.after_steps));
            *gap = Kept { after_steps: gap.after_steps, ..kept };
        }
        Some(results)
    }

    /// One group or more, of about equal cost. The first has `head_start` to do besides.
    fn shared_out<'k>(&self, mut parts: Vec<&'k Kept>, head_start: u64) -> Vec<Vec<&'k Kept>> {
        let cost: u64 = parts.iter().map(|kept| kept.work.cost).sum();
        let count = self.threads.min((cost / COST_PER_THREAD) as usize).max(1);
        let mut groups: Vec<(u64, Vec<&Kept>)> = vec![Default::default(); count];
        groups[0].0 = head_start;
        parts.sort_by_key(|kept| Reverse(kept.work.cost));
        for kept in parts {
            if let Some((cost, group)) = groups.iter_mut().min_by_key(|(cost, _)| *cost) {
                *cost += kept.work.cost;
                group.push(kept);
            }
        }
        groups.into_iter().map(|(_, group)| group).collect()
    }

    fn parts(&self, groups: &[Vec<&Kept>], steps: &[Step]) -> FxHashMap<PartKey, Kept> {
        let groups = groups.par_iter().filter(|group| !group.is_empty());
        groups.flat_map_iter(|group| self.group(group, steps)).map(|kept| (kept.key, kept)).collect()
    }

    /// Runs parts alone, and gives those that come out as they would in a whole run.
    fn group(&self, earlier: &[&Kept], steps: &[Step]) -> Vec<Kept> {
        let earlier: FxHashMap<PartKey, &Kept> = earlier.iter().map(|kept| (kept.key, *kept)).collect();
        let unit = self.unit().only(earlier.keys().copied().collect());
        (self.run)(&unit);
        let (shared, graph, mut judged) = (unit.take_record(), Arc::new(unit.take_needs().0), Judged::default());
        let fresh = unit.take_parts().into_iter().filter(|part| !part.is_entangled).filter_map(|mut part| {
            let earlier = earlier[&part.key];
            // It may use shared values that the whole run had no need of.
            part.record.read.extend(&shared.read);
            part.record.used.extend(&shared.used);
            part.after_steps = earlier.after_steps;
            let kept = Kept::judged(&unit, part, &graph, steps, &mut judged);
            // A template that is met, or no longer, changes what is guessed and what is left over.
            (kept.work.outcome.templates == earlier.work.outcome.templates).then_some(kept)
        });
        fresh.collect()
    }
}
