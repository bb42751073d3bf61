//! What one unit found, in a form that outlives its values.

use renderlint_parser::ast::Name;
use rustc_hash::FxHashSet;

use super::change::Change;
use crate::policy::Policy;
use crate::render::Render;
use crate::rules::{self, Candidate};
use crate::site::Step;
use crate::unit::Unit;
use crate::{Dialect, FileId, Inspection, Location, Snapshot};

pub(super) struct Outcome {
    /// Each with its revision then, in the order of the ids.
    read: Vec<(FileId, u64)>,
    /// Those of them that it used only a part of.
    partly: FxHashSet<FileId>,
    indexed: FxHashSet<FileId>,
    keys: FxHashSet<Name>,
    /// Each with the template that nothing may render, if the finding is to count.
    pub candidates: Vec<(Candidate, Option<FileId>)>,
    /// Each with whether a render site reaches it.
    pub templates: Vec<(FileId, Dialect, bool)>,
    pub formats: Vec<(FileId, &'static str)>,
    pub private_directories: Vec<String>,
    pub unknown_functions: Vec<(Name, Location)>,
    skipped: Vec<(FileId, String)>,
}

impl Outcome {
    pub fn of(snapshot: &Snapshot, policy: &Policy, run: impl FnOnce(&Unit<'_>)) -> Self {
        Self::judged(Unit::new(snapshot, policy, None), run, false)
    }

    /// For a template that no project claims. Its host is a guess, so each fix says whose spelling it assumes.
    pub fn of_lone(snapshot: &Snapshot, policy: &Policy, file: FileId, run: impl FnOnce(&Unit<'_>)) -> Self {
        Self::judged(Unit::new(snapshot, policy, None), |unit| unit.if_unlinked(file, || run(unit)), true)
    }

    fn judged(unit: Unit<'_>, run: impl FnOnce(&Unit<'_>), is_lone: bool) -> Self {
        let snapshot = unit.snapshot;
        run(&unit);
        let (sites, steps) = unit.take_sites();
        let (mut candidates, mut formats) = (Vec::new(), Vec::new());
        let mut judged = rules::Judged::default();
        for placed in &sites {
            let render = Render::new(&unit, &placed.site, &steps[placed.after_steps..], false);
            for mut candidate in rules::check(&render, &mut judged) {
                if let Some(fix) = candidate.finding.fix.as_mut().filter(|_| is_lone) {
                    fix.title = format!("{}, as {} spells it", fix.title, placed.site.engine.title);
                }
                candidates.push((candidate, placed.unless_linked));
            }
            if let Some(format) = render.format().filter(|format| !format.generic) {
                formats.extend(placed.site.template.iter().chain(&render.files).map(|&file| (file, format.id)));
            }
        }
        let private_directories = steps.into_iter().filter_map(|step| match step {
            Step::Directory { path, bits } if bits & 0o001 == 0 => Some(path),
            _ => None,
        });
        let record = unit.record.take();
        candidates.extend(record.findings.into_iter().map(|finding| (finding.into(), None)));
        let partly: FxHashSet<_> = record.used.difference(&record.read).copied().collect();
        let mut read: Vec<_> =
            record.read.iter().chain(&partly).map(|&file| (file, snapshot.file(file).revision)).collect();
        read.sort_unstable();
        Self {
            read,
            partly,
            indexed: record.indexed,
            keys: record.keys,
            candidates,
            templates: record.templates.into_iter().map(|(file, (dialect, linked))| (file, dialect, linked)).collect(),
            formats,
            private_directories: private_directories.collect(),
            unknown_functions: record.unknown_functions.into_iter().collect(),
            skipped: record.skipped,
        }
    }

    pub fn is_current(&self, snapshot: &Snapshot) -> bool {
        self.read.iter().all(|&(file, revision)| snapshot.file(file).revision == revision)
    }

    /// For a host's loading: what has changed since `earlier`, when that is only entries of the files that it indexed.
    pub fn changes(&self, earlier: &Snapshot, snapshot: &Snapshot) -> Option<Vec<Change>> {
        let changed = self.read.iter().filter(|&&(file, revision)| snapshot.file(file).revision != revision);
        let between = |&(file, _): &(FileId, u64)| {
            self.indexed.contains(&file).then(|| Change::between(earlier.file(file), snapshot.file(file)))?
        };
        changed.map(between).collect()
    }

    /// The outcome as it would be after the changes, unless they touch it.
    pub fn carried_over(mut self, changes: &[Change], snapshot: &Snapshot) -> Option<Self> {
        for change in changes {
            if !change.keys.is_disjoint(&self.keys) {
                return None;
            }
            for (file, revision) in &mut self.read {
                if *file == change.file && self.partly.contains(file) {
                    *revision = snapshot.file(*file).revision;
                }
            }
            for (candidate, _) in &mut self.candidates {
                change.shift(&mut candidate.cause);
                change.shift_finding(&mut candidate.finding);
            }
            self.unknown_functions.iter_mut().for_each(|(_, at)| change.shift(at));
        }
        Some(self)
    }

    pub fn files_read(&self) -> impl Iterator<Item = FileId> {
        self.read.iter().map(|(file, _)| *file)
    }

    pub fn has_read(&self, file: FileId) -> bool {
        self.read.binary_search_by_key(&file, |(file, _)| *file).is_ok()
    }

    pub fn skipped(&self, file: FileId) -> Option<String> {
        self.skipped.iter().find(|(skipped, _)| *skipped == file).map(|(_, why)| why.clone())
    }
}

pub(super) fn inspect(
    snapshot: &Snapshot,
    policy: &Policy,
    file: FileId,
    is_linked: bool,
    run: &dyn Fn(&Unit<'_>),
) -> Inspection {
    let unit = Unit::new(snapshot, policy, Some(file));
    run(&unit);
    let (sites, _) = unit.take_sites();
    let mut inspection = Inspection::default();
    for placed in sites.iter().filter(|placed| !is_linked || placed.unless_linked.is_none()) {
        Render::new(&unit, &placed.site, &[], true).summarise(file, &mut inspection);
    }
    let record = unit.record.take();
    inspection.links = record.links.into_iter().filter(|link| link.from.file == file).collect();
    inspection.skipped = record.skipped.into_iter().find(|(skipped, _)| *skipped == file).map(|(_, why)| why);
    inspection
}
