//! Applies fixes: first in memory, until the analysis has no more to offer, and only then to the files.

mod batch;
mod write;

use std::collections::{BTreeMap, BTreeSet};

pub use batch::Batch;
use renderlint_analysis::{Content, Edit, Family, FileId, Finding, Fix, Report, Snapshot};

use crate::project::Project;

/// Fixes that meet are applied in turn, so a few rounds are usual.
const MAX_ROUNDS: usize = 12;

/// What fixing needs of an analysis.
pub trait Analysis {
    /// The report of the whole project.
    fn analyze(&mut self, snapshot: &Snapshot) -> Report;
    /// The findings of a report whose fixes are to be applied.
    fn wanted(&self, snapshot: &Snapshot, report: &Report) -> Vec<Finding>;
}

#[derive(Debug)]
pub struct Change {
    /// The real path.
    pub path: String,
    pub old: String,
    pub new: String,
    old_bytes: Vec<u8>,
    new_bytes: Vec<u8>,
}

#[derive(Debug, Default)]
pub struct Fixed {
    pub changes: Vec<Change>,
    pub applied: usize,
    /// Findings whose fixes were not applied, each with the cause. They lie in the fixed text.
    pub dropped: Vec<(Finding, String)>,
}

pub struct Fixer<'a, A> {
    analysis: A,
    project: &'a Project,
    /// Only ever moves forward, since the analyzer tells changes by its revisions.
    snapshot: &'a mut Snapshot,
    original: Snapshot,
    /// Real paths whose text may differ from the original.
    touched: BTreeSet<String>,
    unwritable: write::Refusals,
    /// Rules whose fixes never come to an end in a file.
    endless: BTreeSet<(FileId, &'static str)>,
}

impl<'a, A: Analysis> Fixer<'a, A> {
    pub fn new(analysis: A, project: &'a Project, snapshot: &'a mut Snapshot) -> Self {
        let (original, (touched, unwritable, endless)) = (snapshot.clone(), Default::default());
        Self { analysis, project, snapshot, original, touched, unwritable, endless }
    }

    /// Fixes the snapshot alone.
    pub fn plan(&mut self) -> Fixed {
        loop {
            self.reset_to(&self.original.clone());
            if let Some(fixed) = self.settle() {
                return fixed;
            }
        }
    }

    /// Fixes the files too. A fix that spans several is applied to all of them or to none.
    pub fn write(&mut self) -> Fixed {
        loop {
            let fixed = self.plan();
            match write::all(&fixed.changes) {
                Ok(()) => return fixed,
                Err(refusals) => self.unwritable.extend(refusals),
            }
        }
    }

    /// `None` when some fixes were found to be endless, and the work has to start again without them.
    fn settle(&mut self) -> Option<Fixed> {
        let mut report = self.analysis.analyze(self.snapshot);
        let mut applied = 0;
        for round in 1.. {
            let base = self.snapshot.clone();
            let wanted = self.analysis.wanted(&base, &report);
            let (accepted, dropped) = self.round(&base, &wanted, &mut report);
            if accepted.is_empty() {
                return Some(Fixed { changes: self.changes(), applied, dropped });
            }
            applied += accepted.len();
            if round == MAX_ROUNDS {
                self.endless.extend(accepted.iter().map(|finding| (finding.at.file, finding.rule.name)));
                break;
            }
        }
        None
    }

    /// Applies the fixes that go together and break nothing, and brings `report` up to date.
    fn round<'f>(
        &mut self,
        base: &Snapshot,
        wanted: &'f [Finding],
        report: &mut Report,
    ) -> (Vec<&'f Finding>, Vec<(Finding, String)>) {
        let mut dropped = Vec::new();
        let mut batch = Batch::default();
        let mut group = Vec::new();
        for (finding, fix) in wanted.iter().filter_map(|finding| Some((finding, finding.fix.as_ref()?))) {
            match self.obstacle(finding, fix) {
                Some(cause) => dropped.push((finding.clone(), cause)),
                None if batch.add(fix, self.project, base) => group.push(finding),
                None => {}
            }
        }

        // A group that breaks a file is halved until the fix to blame stands alone.
        let known = syntax_findings(report);
        let mut accepted: Vec<&Finding> = Vec::new();
        let mut groups = Vec::from_iter((!group.is_empty()).then_some(group.as_slice()));
        while let Some(group) = groups.pop() {
            self.apply(base, accepted.iter().chain(group).copied());
            let trial = self.analysis.analyze(self.snapshot);
            if syntax_findings(&trial).iter().all(|(file, count)| known.get(file).is_some_and(|known| count <= known)) {
                accepted.extend(group);
                *report = trial;
                continue;
            }
            self.apply(base, accepted.iter().copied());
            match group {
                [finding] => dropped.push(((*finding).clone(), "it would leave a file unparsable".to_owned())),
                _ => groups.extend([&group[group.len() / 2..], &group[..group.len() / 2]]),
            }
        }
        (accepted, dropped)
    }

    fn obstacle(&self, finding: &Finding, fix: &Fix) -> Option<String> {
        if self.endless.contains(&(finding.at.file, finding.rule.name)) {
            return Some("the finding comes back after it".to_owned());
        }
        fix.edits.iter().find_map(|Edit { at, text, .. }| {
            let file = self.snapshot.file(at.file);
            let content = file.content().ok().filter(|content| content.text.get(at.span.range()).is_some());
            if content.is_some_and(|content| content.encode(at.span, text).is_none()) {
                return Some("it has text beyond ASCII, and a file that it touches is not UTF-8".to_owned());
            }
            self.unwritable.get(self.project.real_path(file.path())).cloned()
        })
    }

    /// Makes the snapshot `base` with these findings' fixes.
    fn apply<'f>(&mut self, base: &Snapshot, findings: impl Iterator<Item = &'f Finding>) {
        self.reset_to(base);
        let mut batch = Batch::default();
        for fix in findings.filter_map(|finding| finding.fix.as_ref()) {
            batch.add(fix, self.project, base);
        }
        for (path, bytes) in batch.bytes() {
            self.touched.insert(path.to_owned());
            self.set_bytes(path, &bytes);
        }
    }

    fn reset_to(&mut self, base: &Snapshot) {
        for path in self.touched.clone() {
            if let Some(content) = self.content(base, &path) {
                self.set_bytes(&path, content.bytes());
            }
        }
    }

    fn set_bytes(&mut self, real_path: &str, bytes: &[u8]) {
        for name in self.project.names(real_path) {
            if self.snapshot.find(name).is_some_and(|file| file.content().map(Content::bytes) != Ok(bytes)) {
                self.snapshot.set_bytes(name, bytes.to_vec());
            }
        }
    }

    fn content<'s>(&self, snapshot: &'s Snapshot, real_path: &str) -> Option<&'s Content> {
        self.project.names(real_path).find_map(|name| snapshot.find(name)?.content().ok())
    }

    fn changes(&self) -> Vec<Change> {
        let changes = self.touched.iter().filter_map(|path| {
            let (old, new) = (self.content(&self.original, path)?, self.content(self.snapshot, path)?);
            (old.bytes() != new.bytes()).then(|| Change {
                path: path.clone(),
                old: old.text.clone(),
                new: new.text.clone(),
                old_bytes: old.bytes().to_vec(),
                new_bytes: new.bytes().to_vec(),
            })
        });
        changes.collect()
    }
}

fn syntax_findings(report: &Report) -> BTreeMap<FileId, usize> {
    let mut counts = BTreeMap::new();
    // A fix may well leave a comment with nothing to silence.
    let is_broken =
        |finding: &&Finding| finding.rule.family == Family::Syntax && finding.rule.name != "unused-suppression";
    for finding in report.findings.iter().filter(is_broken) {
        *counts.entry(finding.at.file).or_insert(0) += 1;
    }
    counts
}

#[cfg(test)]
mod tests;
