//! What a unit, or one part of it, found, in a form that outlives its values.

use std::collections::BTreeSet;
use std::sync::Arc;

use renderlint_parser::ast::Name;
use rustc_hash::{FxHashMap, FxHashSet};

use super::change::Change;
use super::merge::MAX_RELATED;
use crate::fix::{UsedTag, unjudged_tags};
use crate::mask::Clearance;
use crate::render::Render;
use crate::rules::{self, Candidate, Checked, Judged};
use crate::site::{Alike, Sink, Site, Step};
use crate::tracker::{Record, Search};
use crate::unit::{Placed, Unit};
use crate::{File, FileId, Finding, Location, Related, Snapshot, TemplateSummary, suppression};

/// A finding is compared with so many of those before it at its place. The merge drops any other copy.
const MAX_COMPARED: usize = 16;

#[derive(Default)]
pub(super) struct Outcome {
    /// In the order of the ids.
    read: Vec<Read>,
    searches: Vec<Search>,
    /// Each with the template that nothing may render, if the finding is to count.
    pub candidates: Vec<(Candidate, Option<FileId>)>,
    pub usages: Vec<UsedTag>,
    /// In the order of the ids.
    pub templates: Vec<TemplateSummary>,
    pub formats: Vec<(FileId, &'static str)>,
    pub inline: Vec<Inline>,
    /// Those on the target whose mode it sets, each with whether that shuts others out.
    pub directories: Vec<(String, bool)>,
    pub unknown_functions: Vec<(Name, Location)>,
    skipped: Vec<(FileId, String)>,
    /// Data of several environments may have met in it.
    pub mixes_environments: bool,
    /// An edit has overwritten a place that it pointed at, and what lay there is dropped.
    pub has_lost_place: bool,
}

/// A site that names no template file.
#[derive(PartialEq)]
pub(super) struct Inline {
    pub at: Location,
    pub has_format: bool,
    /// Those whose text is in the output.
    pub files: Vec<FileId>,
}

struct Read {
    file: FileId,
    revision: u64,
    /// Only what the loading had found in it was used.
    is_partial: bool,
    /// It was only searched for a word.
    is_skimmed: bool,
    may_have_comments: bool,
}

impl Read {
    fn of(now: &File, is_partial: bool) -> Self {
        let may_have_comments = suppression::may_have_comments(now);
        Self { file: now.id(), revision: now.revision, is_partial, is_skimmed: false, may_have_comments }
    }

    fn is_current(&self, snapshot: &Snapshot) -> bool {
        snapshot.file(self.file).revision == self.revision
    }
}

impl Outcome {
    /// `steps` are those of the whole unit.
    pub fn judged(unit: &Unit<'_>, mut record: Record, sites: &[Placed], steps: &[Step], judged: &mut Judged) -> Self {
        let mut this = Self::default();
        let Self { candidates, formats, usages, inline, read, templates, .. } = &mut this;
        let mut by_place: FxHashMap<Location, Vec<usize>> = FxHashMap::default();
        for placed in sites {
            let mut render = Render::new(unit, &placed.site, &steps[placed.after_steps..], false);
            render.record = Some(&record);
            let (found, judged) = rules::check(&render, judged);
            let judged = judged.into_iter().map(|(at, usage)| (at, Some(usage)));
            let tags = judged.chain(unjudged_tags(&render).into_iter().map(|at| (at, None)));
            usages.extend(tags.map(|(at, usage)| UsedTag { at, usage, unless_linked: placed.unless_linked }));
            let clearance = Clearance { unit, templates: &record.templates, render: Some(&render) };
            for mut candidate in found {
                clearance.apply(&mut candidate.finding);
                candidate.finding.hold_in(placed.site.environment.as_deref());
                placed.site.alike.iter().for_each(|alike| hold_too(&mut candidate.finding, alike));
                if let Some(fix) = candidate.finding.fix.as_mut().filter(|_| unit.is_lone()) {
                    fix.title = format!("{}, as {} spells it", fix.title, placed.site.engine.title);
                }
                // A loop gives one finding many times, and each copy would be merged again after every edit.
                let (known, entry) =
                    (by_place.entry(candidate.finding.at).or_default(), (candidate, placed.unless_linked));
                if !known.iter().rev().take(MAX_COMPARED).any(|&index| candidates[index] == entry) {
                    known.push(candidates.len());
                    candidates.push(entry);
                }
            }
            let format = render.format().filter(|format| !format.generic);
            if let Site { at: Some(at), template: None, sink, .. } = &placed.site
                && !matches!(sink, Sink::Data | Sink::Log)
            {
                inline.push(Inline { at: *at, has_format: format.is_some(), files: render.files.clone() });
            }
            if let Some(format) = format {
                formats.extend(placed.site.template.iter().chain(&render.files).map(|&file| (file, format.id)));
            }
        }
        let mut seen = FxHashSet::default();
        usages.retain(|tag| seen.insert((tag.at, tag.usage.as_ref().map(Arc::as_ptr), tag.unless_linked)));
        usages.shrink_to_fit();
        inline.dedup();
        formats.sort_unstable();
        formats.dedup();
        // Judging reports the limits that it meets.
        let of_judging = unit.take_record();
        record.problems.extend(of_judging.problems);
        record.read.extend(of_judging.read);
        record.used.extend(of_judging.used);
        let clearance = Clearance { unit, templates: &record.templates, render: None };
        let mut found = Vec::new();
        rules::run(&Checked::Code(&record), &mut found);
        for mut candidate in found {
            clearance.apply(&mut candidate.finding);
            candidates.push((candidate, None));
        }
        candidates.retain_mut(|(candidate, _)| super::packed::bring_out(unit, &mut candidate.finding));
        for (candidate, _) in candidates.iter_mut().filter(|(it, _)| unit.archive_of(it.cause.file).is_some()) {
            candidate.cause = candidate.finding.at;
        }
        record.templates.retain(|file, _| unit.archive_of(*file).is_none());
        record.unknown_functions.retain(|_, at| unit.archive_of(at.file).is_none());
        drop_universal_environments(candidates, sites);
        candidates.shrink_to_fit();
        record.skimmed.extend(of_judging.skimmed);
        for &file in BTreeSet::from_iter([&record.read, &record.used, &record.skimmed].into_iter().flatten()) {
            let (is_whole, is_skimmed) = (record.read.contains(&file), record.skimmed.contains(&file));
            let own = Read::of(unit.part_of(file), !is_whole && !is_skimmed);
            read.push(Read { is_skimmed: is_skimmed && !is_whole && !record.used.contains(&file), ..own });
        }
        // The next part that is judged starts with no reads.
        unit.take_record();
        templates.extend(record.templates.into_values());
        templates.sort_unstable_by_key(|template| template.file);
        this.unknown_functions.extend(record.unknown_functions);
        let mixes_environments = unit.has_seen_environments() && unit.chosen().is_none();
        Self { mixes_environments, searches: record.searches, skipped: record.skipped, ..this }
    }

    pub fn is_current(&self, snapshot: &Snapshot) -> bool {
        self.outdated(snapshot).next().is_none()
    }

    /// The files that have changed since it read them.
    pub fn outdated(&self, snapshot: &Snapshot) -> impl Iterator<Item = FileId> {
        self.read.iter().filter(|read| !read.is_current(snapshot)).map(|read| read.file)
    }

    /// Says that the outcome holds for the file's present text.
    pub fn mark_read(&mut self, file: FileId, snapshot: &Snapshot) {
        if let Some(at) = self.index_of(file) {
            let Read { is_partial, is_skimmed, .. } = self.read[at];
            self.read[at] = Read { is_skimmed, ..Read::of(snapshot.file(file), is_partial) };
        }
    }

    /// Makes the outcome what it would be after the change. False when that takes another run.
    pub fn carry_over(&mut self, change: &Change, snapshot: &Snapshot) -> bool {
        if change.has_keys && self.index_of(change.file).is_some_and(|at| self.read[at].is_partial) {
            self.mark_read(change.file, snapshot);
        }
        let count = self.candidates.len() + self.unknown_functions.len();
        self.candidates.retain_mut(|(candidate, _)| {
            change.shift(&mut candidate.cause);
            change.shift_finding(&mut candidate.finding)
        });
        self.unknown_functions.retain_mut(|(_, at)| change.shift(at));
        self.has_lost_place |= count > self.candidates.len() + self.unknown_functions.len();
        for tag in &mut self.usages {
            change.shift(&mut tag.at);
        }
        for template in self.templates.iter_mut().filter(|template| template.file == change.file) {
            template.tags = change.tags.clone().unwrap_or_default();
        }
        for inline in &mut self.inline {
            change.shift(&mut inline.at);
        }
        let text = snapshot.file(change.file).text();
        let finds =
            |(file, test): &Search| *file == change.file && change.values.iter().any(|it| test(&text[it.range()]));
        !self.has_lost_place && !self.searches.iter().any(finds)
    }

    /// Whether it can be shown a little longer though a variable has changed: it points at nothing that is gone, and
    /// comes from no urgent template or task.
    pub fn can_wait(&self, snapshot: &Snapshot, urgent: &FxHashSet<FileId>) -> bool {
        let can_wait = |read: &Read| {
            read.is_skimmed || read.is_current(snapshot) && (read.is_partial || !urgent.contains(&read.file))
        };
        !self.has_lost_place && self.read.iter().all(can_wait)
    }

    pub fn files_with_comments(&self) -> impl Iterator<Item = FileId> {
        self.read.iter().filter(|read| read.may_have_comments && !read.is_skimmed).map(|read| read.file)
    }

    pub fn files_read(&self) -> impl Iterator<Item = FileId> {
        self.read.iter().map(|read| read.file)
    }

    pub fn template(&self, file: FileId) -> Option<&TemplateSummary> {
        self.templates.binary_search_by_key(&file, |template| template.file).ok().map(|at| &self.templates[at])
    }

    pub fn has_read(&self, file: FileId) -> bool {
        self.index_of(file).is_some_and(|at| !self.read[at].is_skimmed)
    }

    fn index_of(&self, file: FileId) -> Option<usize> {
        self.read.binary_search_by_key(&file, |read| read.file).ok()
    }

    pub fn skipped(&self, file: FileId) -> Option<String> {
        self.skipped.iter().find(|(skipped, _)| *skipped == file).map(|(_, why)| why.clone())
    }
}

fn hold_too(finding: &mut Finding, Alike { environment, places }: &Alike) {
    finding.environments.push(environment.to_string());
    finding.environments.sort_unstable();
    finding.environments.dedup();
    let own = Related { at: finding.at, message: "also here".to_owned() };
    for related in finding.related.clone().into_iter().chain([own]) {
        let there = places.iter().find(|(here, _)| *here == related.at).map(|(_, there)| *there);
        let there =
            there.filter(|at| finding.related.len() < MAX_RELATED && finding.related.iter().all(|it| it.at != *at));
        finding.related.extend(there.map(|at| Related { at, ..related }));
    }
}

/// A finding that holds wherever the sites are rendered names no environment.
fn drop_universal_environments(candidates: &mut [(Candidate, Option<FileId>)], sites: &[Placed]) {
    let all: Option<FxHashSet<&str>> = sites.iter().map(|placed| placed.site.environment.as_deref()).collect();
    let Some(all) = all.filter(|all| !all.is_empty()) else { return };
    let key = |Candidate { finding, .. }: &Candidate| (finding.rule.name, finding.at, finding.level);
    let mut held: FxHashMap<_, FxHashSet<&str>> = FxHashMap::default();
    for (candidate, _) in candidates.iter() {
        held.entry(key(candidate)).or_default().extend(candidate.finding.environments.iter().map(String::as_str));
    }
    let universal = FxHashSet::from_iter(held.iter().filter(|(_, own)| own.is_superset(&all)).map(|(key, _)| *key));
    for (candidate, _) in candidates.iter_mut().filter(|(candidate, _)| universal.contains(&key(candidate))) {
        candidate.finding.environments.clear();
    }
}
