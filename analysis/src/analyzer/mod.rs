//! Runs the hosts and the rules over a snapshot.

mod change;
mod environments;
mod inspect;
mod loaded;
mod lone;
mod merge;
mod outcome;
mod packed;
mod preview;
mod rerun;
mod results;
mod secrets;
mod summary;

use std::collections::BTreeSet;

use change::Difference;
use loaded::{Analysed, Loaded};
use lone::Lone;
use outcome::Outcome;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use tracing::info_span;

use crate::hosts::HOSTS;
use crate::policy::Policy;
use crate::unit::Unit;
use crate::{File, FileId, Inspection, Report, SecretSummary, Settings, Snapshot};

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
    units_run: usize,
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

    /// How many of the projects' units ran for the last report, in whole or in part.
    pub fn units_run(&self) -> usize {
        self.units_run
    }

    /// Whether the last report left units for later.
    pub fn is_behind(&self) -> bool {
        self.is_behind
    }

    fn report(&mut self, snapshot: &Snapshot, settings: &Settings, urgent: Option<&FxHashSet<FileId>>) -> Report {
        let policy = self.refresh(snapshot, settings, urgent);
        let mut groups: Vec<Vec<&Outcome>> = Vec::new();
        for loaded in self.hosts.iter().flatten() {
            groups.push(loaded.loading.outcomes().collect());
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
            parts.push(Inspection { skipped: loaded.loading.rest.outcome.skipped(file), ..Inspection::default() });
            for Analysed { project, units } in &loaded.projects {
                let has_read = |index: &usize| units[*index].as_ref().is_some_and(|results| results.has_read(file));
                let readers = (0..units.len()).into_par_iter().filter(has_read);
                parts.par_extend(readers.map(|index| inspect(&|unit| project.run(index, unit))));
            }
        }
        let alone = self.lone.analysed.iter().filter(|(_, (_, results))| results.has_read(file));
        parts.extend(alone.map(|(id, (host, _))| inspect(&|unit| (host.analyse_alone)(unit, *id))));
        self.policy = Some(policy);
        inspect::merged(parts)
    }

    /// The environments of the units that read the file, in order.
    pub fn environments(&mut self, snapshot: &Snapshot, settings: &Settings, file: FileId) -> Vec<String> {
        let policy = self.refresh(snapshot, settings, None);
        let mut names = BTreeSet::new();
        for Analysed { project, units } in projects(&self.hosts) {
            for index in (0..units.len()).filter(|&index| units[index].as_ref().is_some_and(|it| it.has_read(file))) {
                let own = project.environments(index, &Unit::new(snapshot, &policy, None));
                names.extend(own.into_iter().map(String::from));
            }
        }
        self.policy = Some(policy);
        Vec::from_iter(names)
    }

    /// Each secret that reaches an output, in the order of the names.
    pub fn secrets(&mut self, snapshot: &Snapshot, settings: &Settings) -> Vec<SecretSummary> {
        let policy = self.refresh(snapshot, settings, None);
        let templates = projects(&self.hosts).flat_map(Analysed::outcomes).flat_map(|outcome| &outcome.templates);
        let linked: FxHashSet<_> = templates.filter(|template| template.linked).map(|template| template.file).collect();
        let list = |run: &dyn Fn(&Unit<'_>)| {
            secrets::of_unit(Unit::new(snapshot, &policy, None), &|file| linked.contains(&file), run)
        };
        let mut all = Vec::new();
        for Analysed { project, units } in projects(&self.hosts) {
            all.par_extend((0..units.len()).into_par_iter().map(|index| list(&|unit| project.run(index, unit))));
        }
        all.extend(self.lone.analysed.iter().map(|(id, (host, _))| list(&|unit| (host.analyse_alone)(unit, *id))));
        self.policy = Some(policy);
        secrets::merged(all.into_iter().flatten())
    }

    /// Brings every result up to date. The policy is out of `self` meanwhile, so that a panic leaves nothing to trust.
    fn refresh(&mut self, snapshot: &Snapshot, settings: &Settings, urgent: Option<&FxHashSet<FileId>>) -> Policy {
        let unnamed = Settings { named: Default::default(), ..settings.clone() };
        let earlier = self.snapshot.replace(snapshot.clone());
        let difference = earlier.as_ref().and_then(|earlier| Difference::between(earlier, snapshot));
        let policy = self.policy.take().filter(|policy| policy.settings == unnamed && difference.is_some());
        let policy = policy.unwrap_or_else(|| {
            self.hosts.clear();
            self.lone = Lone::default();
            Policy::new(&unnamed)
        });
        self.hosts.resize_with(HOSTS.len(), || None);
        // A result that waits must not point into a file that is gone.
        let moved = difference.as_ref().map(|difference| &difference.paths).filter(|paths| !paths.is_empty());
        let urgent = urgent.filter(|_| moved.is_none());
        moved.into_iter().for_each(|paths| self.lone.follow(paths));
        let counts = self.hosts.par_iter_mut().zip(HOSTS).map(|(slot, host)| {
            let loaded = match slot.take().zip(difference.as_ref()) {
                Some((loaded, difference)) => loaded.follow(host, difference, &policy),
                None => Loaded::new(host, snapshot, &policy),
            };
            let units: usize = loaded.projects.iter().map(|analysed| analysed.units.len()).sum();
            let _span = (units > 0).then(|| info_span!(parent: None, "run", host = host.id, units).entered());
            let projects = slot.insert(loaded).projects.par_iter_mut();
            projects.map(|analysed| analysed.refresh(snapshot, &policy, urgent)).collect::<Vec<_>>()
        });
        let counts: Vec<_> = counts.flatten_iter().collect();
        self.units_run = counts.iter().map(|(run, _)| run).sum();
        self.is_behind = counts.iter().any(|(_, postponed)| *postponed > 0);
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
