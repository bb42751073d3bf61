//! Runs the hosts and the rules over a snapshot.

mod change;
mod merge;
mod outcome;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use outcome::Outcome;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::hosts::{HOSTS, Host, Project};
use crate::paths::has_extension;
use crate::policy::Policy;
use crate::unit::Unit;
use crate::{File, FileId, Inspection, Report, Settings, Snapshot};

/// Keeps results between runs on one snapshot as it changes, and redoes only what a change can reach.
#[derive(Default)]
pub struct Analyzer {
    policy: Option<Policy>,
    /// As it was at the last run.
    snapshot: Option<Snapshot>,
    /// In the order of `HOSTS`.
    hosts: Vec<Option<Loaded>>,
    /// Templates that no project claims.
    alone: BTreeMap<FileId, (&'static Host, Outcome)>,
}

struct Loaded {
    outcome: Outcome,
    projects: Vec<Analysed>,
}

struct Analysed {
    project: Box<dyn Project>,
    units: Vec<Option<Outcome>>,
}

impl Analyzer {
    pub fn analyze(&mut self, snapshot: &Snapshot, settings: &Settings) -> Report {
        let policy = self.refresh(snapshot, settings);
        let mut groups: Vec<Vec<&Outcome>> = Vec::new();
        for loaded in self.hosts.iter().flatten() {
            groups.push(vec![&loaded.outcome]);
            groups.extend(loaded.projects.iter().map(|analysed| analysed.units.iter().flatten().collect()));
        }
        groups.extend(self.alone.values().map(|(_, outcome)| vec![outcome]));
        let report = merge::report(snapshot, &policy, &groups);
        self.policy = Some(policy);
        report
    }

    pub fn inspect(&mut self, snapshot: &Snapshot, settings: &Settings, file: FileId) -> Inspection {
        let policy = self.refresh(snapshot, settings);
        let is_linked =
            self.units().any(|outcome| outcome.templates.iter().any(|&(id, _, linked)| id == file && linked));
        let inspect = |run: &dyn Fn(&Unit<'_>)| outcome::inspect(snapshot, &policy, file, is_linked, run);
        let mut parts: Vec<Inspection> = Vec::new();
        for loaded in self.hosts.iter().flatten() {
            parts.push(Inspection { skipped: loaded.outcome.skipped(file), ..Inspection::default() });
            for Analysed { project, units } in &loaded.projects {
                let readers = units
                    .par_iter()
                    .enumerate()
                    .filter(|(_, outcome)| outcome.as_ref().is_some_and(|outcome| outcome.has_read(file)));
                parts.par_extend(readers.map(|(index, _)| inspect(&|unit| project.run(index, unit))));
            }
        }
        let alone = self.alone.iter().filter(|(_, (_, outcome))| outcome.has_read(file));
        parts.extend(alone.map(|(id, (host, _))| inspect(&|unit| (host.analyse_alone)(unit, *id))));
        self.policy = Some(policy);
        merge::inspection(parts)
    }

    fn units(&self) -> impl Iterator<Item = &Outcome> {
        self.hosts
            .iter()
            .flatten()
            .flat_map(|loaded| &loaded.projects)
            .flat_map(|analysed| analysed.units.iter().flatten())
    }

    /// Brings every result up to date. The policy is out of `self` meanwhile, so that a panic leaves nothing to trust.
    fn refresh(&mut self, snapshot: &Snapshot, settings: &Settings) -> Policy {
        let unnamed = Settings { named: Default::default(), ..settings.clone() };
        let earlier = self.snapshot.replace(snapshot.clone());
        let earlier = earlier.filter(|earlier| earlier.listing_revision == snapshot.listing_revision);
        let policy = self.policy.take().filter(|policy| policy.settings == unnamed && earlier.is_some());
        let policy = policy.unwrap_or_else(|| {
            self.hosts.clear();
            self.alone.clear();
            Policy::new(&unnamed)
        });
        self.hosts.resize_with(HOSTS.len(), || None);
        self.hosts.par_iter_mut().zip(HOSTS).for_each(|(slot, host)| {
            let loaded = match slot.take().zip(earlier.as_ref()) {
                Some((loaded, _)) if loaded.outcome.is_current(snapshot) => loaded,
                Some((loaded, earlier)) => load(host, snapshot, &policy).keeping(loaded, earlier, snapshot),
                None => load(host, snapshot, &policy),
            };
            let loaded = slot.insert(loaded);
            loaded.projects.par_iter_mut().for_each(|Analysed { project, units }| {
                let is_stale = |slot: &Option<Outcome>| !slot.as_ref().is_some_and(|it| it.is_current(snapshot));
                let mut stale: Vec<_> = units.iter_mut().enumerate().filter(|(_, slot)| is_stale(slot)).collect();
                stale.sort_by_cached_key(|(index, _)| Reverse(project.size(*index, snapshot)));
                stale.into_iter().par_bridge().for_each(|(index, slot)| {
                    *slot = Some(Outcome::of(snapshot, &policy, |unit| project.run(index, unit)))
                });
            });
        });
        self.refresh_alone(snapshot, settings, &policy);
        policy
    }

    fn refresh_alone(&mut self, snapshot: &Snapshot, settings: &Settings, policy: &Policy) {
        let analysed: FxHashSet<FileId> =
            self.units().flat_map(|outcome| &outcome.templates).map(|(file, ..)| *file).collect();
        let is_claimed = |file: &File| {
            self.hosts
                .iter()
                .flatten()
                .flat_map(|loaded| &loaded.projects)
                .any(|analysed| analysed.project.claims(file))
        };
        let renders = self.units().any(|outcome| outcome.templates.iter().any(|&(_, _, linked)| linked));
        let host_of = |file: &File| {
            let is_declared = policy.is_template(file.path());
            // A commit hook names every changed file, and the tags in a release note are no template's.
            let may_be_template =
                || !renders || has_extension(file.path(), &["tmpl", "tpl", "gotmpl", "template", "in"]);
            let is_named = is_declared || settings.named.contains(file.path()) && may_be_template();
            let guesses = HOSTS.iter().rev().filter_map(|host| Some(((host.recognises)(file, is_named)?, *host)));
            let guessed = guesses
                .max_by_key(|(sureness, _)| *sureness)
                .map(|(_, host)| host)
                .filter(|_| is_declared || !is_claimed(file));
            let told = policy.host_of(file.path()).and_then(|id| HOSTS.iter().copied().find(|host| host.id == id));
            told.or(guessed).or(HOSTS.first().copied().filter(|_| is_declared))
        };
        let files = snapshot.files().filter(|file| !analysed.contains(&file.id()));
        let wanted: Vec<_> = files.filter_map(|file| Some((file.id(), host_of(file)?))).collect();
        let mut known = std::mem::take(&mut self.alone);
        let wanted: Vec<_> = wanted.into_iter().map(|(file, host)| (file, host, known.remove(&file))).collect();
        self.alone.par_extend(wanted.into_par_iter().map(|(file, host, known)| {
            let current = known.filter(|(earlier, outcome)| earlier.id == host.id && outcome.is_current(snapshot));
            let analyse = || Outcome::of_lone(snapshot, policy, file, |unit| (host.analyse_alone)(unit, file));
            (file, current.unwrap_or_else(|| (host, analyse())))
        }));
    }
}

fn load(host: &Host, snapshot: &Snapshot, policy: &Policy) -> Loaded {
    let mut projects = Vec::new();
    let outcome = Outcome::of(snapshot, policy, |unit| projects = (host.load)(unit));
    let analysed =
        |project: Box<dyn Project>| Analysed { units: (0..project.units()).map(|_| None).collect(), project };
    Loaded { outcome, projects: projects.into_iter().map(analysed).collect() }
}

impl Loaded {
    /// Takes over the results of an earlier loading that the changes since then do not touch.
    fn keeping(mut self, old: Self, earlier: &Snapshot, snapshot: &Snapshot) -> Self {
        let Some(changes) = old.outcome.changes(earlier, snapshot) else { return self };
        for (new, old) in
            self.projects.iter_mut().zip(old.projects).filter(|(new, old)| new.units.len() == old.units.len())
        {
            new.units = old.units.into_iter().map(|outcome| outcome?.carried_over(&changes, snapshot)).collect();
        }
        self
    }
}
