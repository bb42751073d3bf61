//! A first answer to a keystroke that reaches much work.
//!
//! The units keep their findings, moved along with the text, and run again at the next pause. Meanwhile the cheapest
//! one that has each open file runs only what leads there, on the text before the edit and after it. What differs
//! between those two runs is what the edit has done.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::change::{Change, Keystroke};
use super::outcome::Outcome;
use super::results::Results;
use crate::hosts::Project;
use crate::policy::Policy;
use crate::rules::Candidate;
use crate::unit::Unit;
use crate::{FileId, Finding, Snapshot, TemplateSummary};

/// Fewer steps of the interpreter than this take a few milliseconds.
const MIN_STEPS: u64 = 5_000;

/// A unit's index in its project, and its results.
pub(super) type Slot<'s> = (usize, &'s mut Option<Results>);

/// Takes the units that can go by an estimate out of `stale`, and gives how many they are.
pub(super) fn estimate(
    project: &dyn Project,
    stale: &mut Vec<Slot<'_>>,
    keystroke: Keystroke<'_>,
    (snapshot, policy): (&Snapshot, &Policy),
) -> usize {
    let Keystroke { edited, open, earlier } = keystroke;
    let can_wait = |(_, slot): &&Slot<'_>| slot.as_ref().is_some_and(|it| it.lacks_only(edited, snapshot));
    let waiting = Vec::from_iter(stale.iter().filter(can_wait).filter_map(|(at, slot)| Some((*at, slot.as_ref()?))));
    if waiting.iter().map(|(_, results)| results.cost).sum::<u64>() < MIN_STEPS {
        return 0;
    }
    // An edit of a template that nothing calls into changes no other file.
    let is_leaf =
        |&file: &FileId| waiting.iter().any(|(_, it)| it.trails.is_optional(file) && it.template(file).is_some());
    let mut shown = if edited.iter().any(is_leaf) { edited.to_vec() } else { Vec::from_iter(open.clone()) };
    shown.sort_unstable();
    let nearest = |file: &FileId| {
        let readers = waiting.iter().filter(|(_, results)| results.has_read(*file));
        let is_linked = |results: &Results| results.template(*file).is_some_and(|it| it.linked);
        readers.max_by_key(|(_, it)| (it.trails.is_optional(*file), is_linked(it), Reverse(it.cost)))
    };
    let nearest = BTreeSet::from_iter(shown.iter().filter_map(nearest).map(|(index, _)| *index));
    // One whose host leaves nothing out is run as usual.
    let (narrow, whole): (Vec<_>, Vec<_>) =
        waiting.iter().filter(|(index, _)| nearest.contains(index)).partition(|(_, it)| !it.trails.is_empty());
    let changes = Vec::from_iter(edited.iter().map(|&file| Change::of_text(earlier.file(file), snapshot.file(file))));
    let effects = Vec::from_par_iter(narrow.par_iter().map(|(index, results): &(usize, &Results)| {
        let trails = shown.iter().flat_map(|&file| results.trails.to(file, 1));
        let files = FxHashSet::from_iter(trails.chain(edited.iter().copied()));
        let run = |snapshot| {
            let unit = Unit::new(snapshot, policy, None).keeping_to(files.clone());
            let Outcome { candidates, templates, .. } = Results::of(unit, |it| project.run(*index, it)).rest.outcome;
            NarrowRun { files: files.clone(), candidates, templates }
        };
        let (before, after) = match results.last_run.as_deref().filter(|last| last.files == files) {
            Some(last) => (last.clone(), run(snapshot)),
            None => rayon::join(|| run(earlier), || run(snapshot)),
        };
        let moved = |mut it: Finding| changes.iter().all(|change| change.shift_finding(&mut it)).then_some(it);
        (
            *index,
            Effect { before: before.candidates.into_iter().filter_map(|(it, _)| moved(it.finding)).collect(), after },
        )
    }));
    let is_held = |index: &usize| whole.iter().all(|(own, _): &(usize, &Results)| own != index);
    let held = FxHashSet::from_iter(waiting.iter().map(|(index, _)| *index).filter(is_held));
    for (index, results) in stale.extract_if(.., |(index, _)| held.contains(index)) {
        let Some(results) = results else { continue };
        results.hold(edited, snapshot);
        let own = effects.iter().find(|(own, _)| *own == index).map(|(_, effect)| effect);
        results.last_run = own.map(|effect| Box::new(effect.after.clone()));
        let mut outcomes = Vec::from_iter(results.work_mut().filter(|it| it.is_reached).map(|it| &mut it.outcome));
        outcomes
            .iter_mut()
            .for_each(|outcome| effects.iter().for_each(|(_, effect)| effect.take_from(outcome, edited)));
        outcomes.into_iter().zip(own).for_each(|(first, effect)| effect.bring_to(first));
    }
    held.len()
}

/// A unit's run that keeps to some files.
#[derive(Clone)]
pub(super) struct NarrowRun {
    files: FxHashSet<FileId>,
    candidates: Vec<(Candidate, Option<FileId>)>,
    templates: Vec<TemplateSummary>,
}

/// What an edit does to a unit's findings.
struct Effect {
    /// In their places after the edit.
    before: Vec<Finding>,
    after: NarrowRun,
}

fn are_alike(a: &Finding, b: &Finding) -> bool {
    (a.rule, a.at, a.level, &a.message) == (b.rule, b.at, b.level, &b.message)
}

impl Effect {
    fn bring_to(&self, outcome: &mut Outcome) {
        let is_new = |finding: &Finding| !self.before.iter().any(|known| are_alike(known, finding));
        outcome.candidates.extend(self.after.candidates.iter().filter(|(it, _)| is_new(&it.finding)).cloned());
    }

    fn take_from(&self, outcome: &mut Outcome, edited: &[FileId]) {
        let stays = |finding: &Finding| self.after.candidates.iter().any(|(it, _)| are_alike(&it.finding, finding));
        for gone in self.before.iter().filter(|finding| !stays(finding)) {
            outcome
                .candidates
                .retain(|(it, _)| (it.finding.rule, it.finding.at) != (gone.rule, gone.at) || stays(&it.finding));
        }
        for fresh in self.after.templates.iter().filter(|template| edited.contains(&template.file)) {
            outcome.templates.iter_mut().filter(|it| it.file == fresh.file).for_each(|it| it.tags = fresh.tags.clone());
        }
    }
}
