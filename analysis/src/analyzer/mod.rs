//! Runs the hosts and the rules over a snapshot.

mod change;
mod cursor;
mod drafts;
mod environments;
mod estimate;
mod inspect;
mod inspector;
mod loaded;
mod lone;
mod merge;
mod outcome;
mod packed;
mod preview;
mod readers;
mod references;
mod rerun;
mod results;
mod secrets;
mod summary;
mod work;

use std::sync::atomic::AtomicBool;

use change::{Difference, Keystroke};
pub use drafts::draft_fault;
pub use inspector::{Inspector, Query, Stale};
use loaded::{Analysed, Loaded, Pace};
use lone::Lone;
use outcome::Outcome;
use rayon::prelude::*;
pub use readers::Readers;
use results::Results;
use rustc_hash::FxHashSet;
use tracing::info_span;
use work::{Subject, Work};

use crate::hosts::HOSTS;
use crate::policy::Policy;
use crate::tracker::Focus;
use crate::{File, FileId, Inspection, Report, SecretSummary, Settings, Snapshot};

/// To merge more takes longer than a keystroke should.
const MANY_CANDIDATES: usize = 200;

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
        self.report(snapshot, settings, Pace::Whole)
    }

    /// When a change reaches much work, it redoes only what the open files need. The rest keeps its findings until
    /// the next `analyze`.
    pub fn analyze_open_first(&mut self, snapshot: &Snapshot, settings: &Settings, open: &[FileId]) -> Report {
        let (open, earlier) = (&open.iter().copied().collect::<FxHashSet<_>>(), self.snapshot.clone());
        let edited = earlier.as_ref().and_then(|earlier| snapshot.edited_since(earlier)).unwrap_or_default();
        let is_typed = !edited.is_empty() && edited.iter().all(|file| open.contains(file));
        let keystroke =
            earlier.as_ref().filter(|_| is_typed).map(|earlier| Keystroke { edited: &edited, open, earlier });
        self.report(snapshot, settings, keystroke.map_or(Pace::First(open), Pace::Typing))
    }

    /// Runs the units that were left for later, until the flag is set.
    pub fn catch_up(&mut self, snapshot: &Snapshot, settings: &Settings, interrupt: &AtomicBool) -> Report {
        self.report(snapshot, settings, Pace::Until(interrupt))
    }

    /// How many of the projects' units ran for the last report, in whole or in part.
    pub fn units_run(&self) -> usize {
        self.units_run
    }

    /// Whether the last report left units for later.
    pub fn is_behind(&self) -> bool {
        self.is_behind
    }

    /// Whether some findings of the last report rest on an estimate. None of its fixes is then safe.
    pub fn is_estimated(&self) -> bool {
        projects(&self.hosts).flat_map(|analysed| analysed.units.iter().flatten()).any(|results| results.is_estimated)
    }

    fn report(&mut self, snapshot: &Snapshot, settings: &Settings, pace: Pace<'_>) -> Report {
        let policy = self.refresh(snapshot, settings, pace);
        let mut groups: Vec<Vec<&Outcome>> = Vec::new();
        for loaded in self.hosts.iter().flatten() {
            groups.push(loaded.loading.outcomes().collect());
            groups.extend(loaded.projects.iter().map(|analysed| analysed.outcomes().collect()));
        }
        groups.extend(self.lone.analysed.values().map(|(_, results)| results.outcomes().collect()));
        let candidates: usize = groups.iter().flatten().map(|outcome| outcome.candidates.len()).sum();
        let only = match pace {
            Pace::Typing(keystroke) if self.is_behind || candidates > MANY_CANDIDATES => Some(keystroke.open),
            _ => None,
        };
        let mut report = merge::report(snapshot, &policy, &groups, only);
        self.is_behind |= report.is_partial;
        if self.is_estimated() {
            report.findings.iter_mut().flat_map(|finding| &mut finding.fix).for_each(|fix| fix.safe = false);
        }
        self.policy = Some(policy);
        report
    }

    pub fn inspect(&mut self, snapshot: &Snapshot, settings: &Settings, file: FileId) -> Inspection {
        let policy = self.refresh(snapshot, settings, Pace::Whole);
        let (focus, is_linked) = (Focus::File(file), self.linked().contains(&file));
        let skipped = self.hosts.iter().flatten().find_map(|loaded| loaded.loading.rest.outcome.skipped(file));
        let mut parts = vec![Inspection { skipped, ..Inspection::default() }];
        let inspect = |work: Work<'_>| inspect::of_unit(&work.run(snapshot, &policy, Some(&focus)), file, is_linked);
        parts.par_extend(self.work(&|results| results.has_read(file)).into_par_iter().map(inspect));
        self.policy = Some(policy);
        inspect::merged(parts)
    }

    /// Each secret that reaches an output, in the order of the names.
    pub fn secrets(&mut self, snapshot: &Snapshot, settings: &Settings) -> Vec<SecretSummary> {
        let (policy, linked) = (self.refresh(snapshot, settings, Pace::Whole), self.linked());
        let list =
            |work: Work<'_>| secrets::of_unit(&work.run(snapshot, &policy, None), &|file| linked.contains(&file));
        let all = Vec::from_par_iter(self.work(&|_| true).into_par_iter().flat_map_iter(list));
        self.policy = Some(policy);
        secrets::merged(all.into_iter())
    }

    /// The templates that a render site reaches.
    fn linked(&self) -> FxHashSet<FileId> {
        let templates = projects(&self.hosts).flat_map(Analysed::outcomes).flat_map(|outcome| &outcome.templates);
        templates.filter(|template| template.linked).map(|template| template.file).collect()
    }

    /// The units whose results pass the test.
    fn work(&self, is_wanted: &dyn Fn(&Results) -> bool) -> Vec<Work<'_>> {
        let mut all = Vec::new();
        for (loaded, &host) in self.hosts.iter().zip(HOSTS) {
            for Analysed { project, units } in loaded.iter().flat_map(|loaded| &loaded.projects) {
                let wanted = (0..units.len()).filter(|&index| units[index].as_ref().is_some_and(is_wanted));
                all.extend(wanted.map(|index| Work::new(host, Subject::Unit(&**project, index))));
            }
        }
        let alone = self.lone.analysed.iter().filter(|(_, (_, results))| is_wanted(results));
        all.extend(alone.map(|(file, (host, _))| Work::new(host, Subject::Lone(*file))));
        all
    }

    /// Brings every result up to date. The policy is out of `self` meanwhile, so that a panic leaves nothing to trust.
    fn refresh(&mut self, snapshot: &Snapshot, settings: &Settings, pace: Pace<'_>) -> Policy {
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
        let pace = if moved.is_some() { Pace::Whole } else { pace };
        moved.into_iter().for_each(|paths| self.lone.follow(paths));
        let counts = self.hosts.par_iter_mut().zip(HOSTS).map(|(slot, host)| {
            let loaded = match slot.take().zip(difference.as_ref()) {
                Some((loaded, difference)) => loaded.follow(host, difference, &policy),
                None => Loaded::new(host, snapshot, &policy),
            };
            let units: usize = loaded.projects.iter().map(|analysed| analysed.units.len()).sum();
            let _span = (units > 0).then(|| info_span!(parent: None, "run", host = host.id, units).entered());
            let pace = loaded.pace(pace);
            let projects = slot.insert(loaded).projects.par_iter_mut();
            projects.map(|analysed| analysed.refresh(snapshot, &policy, pace)).collect::<Vec<_>>()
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
