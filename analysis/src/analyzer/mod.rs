//! Runs the hosts and the rules over a snapshot.

mod change;
mod inspect;
mod lone;
mod merge;
mod outcome;
mod rerun;
mod results;
mod summary;

use std::cmp::Reverse;

use lone::Lone;
use outcome::Outcome;
use rayon::prelude::*;
use results::Results;
use rustc_hash::FxHashSet;
use tracing::info_span;

use crate::hosts::{HOSTS, Host, Project};
use crate::policy::Policy;
use crate::unit::Unit;
use crate::{File, FileId, Inspection, Report, Settings, Snapshot};

/// Fewer units than this are not worth a second report.
const MIN_POSTPONED: usize = 4;

/// Keeps results between runs on one snapshot as it changes, and redoes only what a change can reach.
#[derive(Default)]
pub struct Analyzer {
    policy: Option<Policy>,
    /// As it was at the last run.
    snapshot: Option<Snapshot>,
    /// In the order of `HOSTS`.
    hosts: Vec<Option<Loaded>>,
    lone: Lone,
    is_behind: bool,
}

struct Loaded {
    outcome: Outcome,
    projects: Vec<Analysed>,
}

struct Analysed {
    project: Box<dyn Project>,
    units: Vec<Option<Results>>,
}

impl Analyzer {
    pub fn analyze(&mut self, snapshot: &Snapshot, settings: &Settings) -> Report {
        self.report(snapshot, settings, None)
    }

    /// When a changed variable reaches many units, it redoes only those whose templates or tasks are named in the
    /// settings. The others keep their findings until the next `analyze`.
    pub fn analyze_named_first(&mut self, snapshot: &Snapshot, settings: &Settings) -> Report {
        let named = settings.named.iter().filter_map(|path| snapshot.find(path)).map(File::id).collect();
        self.report(snapshot, settings, Some(&named))
    }

    /// Whether the last report left units for later.
    pub fn is_behind(&self) -> bool {
        self.is_behind
    }

    fn report(&mut self, snapshot: &Snapshot, settings: &Settings, urgent: Option<&FxHashSet<FileId>>) -> Report {
        let policy = self.refresh(snapshot, settings, urgent);
        let mut groups: Vec<Vec<&Outcome>> = Vec::new();
        for loaded in self.hosts.iter().flatten() {
            groups.push(vec![&loaded.outcome]);
            groups.extend(loaded.projects.iter().map(|analysed| analysed.outcomes().collect()));
        }
        groups.extend(self.lone.analysed.values().map(|(_, results)| results.outcomes().collect()));
        let report = merge::report(snapshot, &policy, &groups);
        self.policy = Some(policy);
        report
    }

    pub fn inspect(&mut self, snapshot: &Snapshot, settings: &Settings, file: FileId) -> Inspection {
        let policy = self.refresh(snapshot, settings, None);
        let mut templates = projects(&self.hosts).flat_map(Analysed::outcomes).flat_map(|outcome| &outcome.templates);
        let is_linked = templates.any(|template| template.file == file && template.linked);
        let inspect =
            |run: &dyn Fn(&Unit<'_>)| inspect::of_unit(Unit::new(snapshot, &policy, Some(file)), file, is_linked, run);
        let mut parts: Vec<Inspection> = Vec::new();
        for loaded in self.hosts.iter().flatten() {
            parts.push(Inspection { skipped: loaded.outcome.skipped(file), ..Inspection::default() });
            for Analysed { project, units } in &loaded.projects {
                let readers = units
                    .par_iter()
                    .enumerate()
                    .filter(|(_, results)| results.as_ref().is_some_and(|results| results.has_read(file)));
                parts.par_extend(readers.map(|(index, _)| inspect(&|unit| project.run(index, unit))));
            }
        }
        let alone = self.lone.analysed.iter().filter(|(_, (_, results))| results.has_read(file));
        parts.extend(alone.map(|(id, (host, _))| inspect(&|unit| (host.analyse_alone)(unit, *id))));
        self.policy = Some(policy);
        inspect::merged(parts)
    }

    /// Brings every result up to date. The policy is out of `self` meanwhile, so that a panic leaves nothing to trust.
    fn refresh(&mut self, snapshot: &Snapshot, settings: &Settings, urgent: Option<&FxHashSet<FileId>>) -> Policy {
        let unnamed = Settings { named: Default::default(), ..settings.clone() };
        let earlier = self.snapshot.replace(snapshot.clone());
        let earlier = earlier.filter(|earlier| earlier.listing_revision == snapshot.listing_revision);
        let policy = self.policy.take().filter(|policy| policy.settings == unnamed && earlier.is_some());
        let policy = policy.unwrap_or_else(|| {
            self.hosts.clear();
            self.lone = Lone::default();
            Policy::new(&unnamed)
        });
        self.hosts.resize_with(HOSTS.len(), || None);
        let postponed = self.hosts.par_iter_mut().zip(HOSTS).map(|(slot, host)| {
            let kept = slot.take().zip(earlier.as_ref());
            let kept = kept.and_then(|(loaded, earlier)| loaded.carried_over(earlier, snapshot, &policy));
            let loaded = kept.unwrap_or_else(|| load(host, snapshot, &policy));
            let units: usize = loaded.projects.iter().map(|analysed| analysed.units.len()).sum();
            let _span = (units > 0).then(|| info_span!(parent: None, "run", host = host.id, units).entered());
            let projects = slot.insert(loaded).projects.par_iter_mut();
            projects.map(|analysed| analysed.refresh(snapshot, &policy, urgent)).sum::<usize>()
        });
        self.is_behind = postponed.sum::<usize>() > 0;
        self.refresh_lone(snapshot, settings, &policy);
        policy
    }

    fn refresh_lone(&mut self, snapshot: &Snapshot, settings: &Settings, policy: &Policy) {
        let templates = || projects(&self.hosts).flat_map(Analysed::outcomes).flat_map(|outcome| &outcome.templates);
        let analysed: FxHashSet<FileId> = templates().map(|template| template.file).collect();
        let projects = lone::Projects {
            has_analysed: &|file| analysed.contains(&file),
            claims: &|file: &File| projects(&self.hosts).any(|analysed| analysed.project.claims(file)),
            render_any: templates().any(|template| template.linked),
        };
        self.lone.refresh(snapshot, settings, policy, &projects);
    }
}

fn projects(hosts: &[Option<Loaded>]) -> impl Iterator<Item = &Analysed> {
    hosts.iter().flatten().flat_map(|loaded| &loaded.projects)
}

impl Analysed {
    /// Gives how many units it has left for later.
    fn refresh(&mut self, snapshot: &Snapshot, policy: &Policy, urgent: Option<&FxHashSet<FileId>>) -> usize {
        let Self { project, units } = self;
        let is_stale = |slot: &Option<Results>| !slot.as_ref().is_some_and(|it| it.is_current(snapshot));
        let can_wait = |slot: &Option<Results>| {
            slot.as_ref().zip(urgent).is_some_and(|(it, urgent)| it.outcomes().all(|it| it.can_wait(snapshot, urgent)))
        };
        let stale = units.iter_mut().enumerate().filter(|(_, slot)| is_stale(slot));
        let (mut later, mut now): (Vec<_>, Vec<_>) = stale.partition(|(_, slot)| can_wait(slot));
        if later.len() < MIN_POSTPONED {
            now.append(&mut later);
        }
        now.sort_by_cached_key(|(index, _)| Reverse(project.size(*index)));
        now.into_iter().par_bridge().for_each(|(index, slot)| {
            *slot = Some(rerun::results(slot.take(), snapshot, policy, &|unit| project.run(index, unit)));
        });
        later.len()
    }

    fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        self.units.iter().flatten().flat_map(Results::outcomes)
    }
}

fn load(host: &Host, snapshot: &Snapshot, policy: &Policy) -> Loaded {
    // A thread that waits takes up other work, so the span that it is in need not be a parent.
    let _span = info_span!(parent: None, "load", host = host.id).entered();
    let mut projects = Vec::new();
    let outcome = Outcome::of_loading(snapshot, policy, |unit| projects = (host.load)(unit));
    let analysed =
        |project: Box<dyn Project>| Analysed { units: (0..project.units()).map(|_| None).collect(), project };
    Loaded { outcome, projects: projects.into_iter().map(analysed).collect() }
}

impl Loaded {
    /// Follows the edits since `earlier`. `None` when they call for a new loading.
    fn carried_over(mut self, earlier: &Snapshot, snapshot: &Snapshot, policy: &Policy) -> Option<Self> {
        for change in self.outcome.changes(earlier, snapshot)? {
            self.outcome.mark_read(change.file, snapshot);
            for Analysed { project, units } in &mut self.projects {
                project.reindex(change.file, &Unit::new(snapshot, policy, None));
                units.par_iter_mut().flatten().for_each(|results| results.carry_over(&change, snapshot));
            }
        }
        Some(self)
    }
}
