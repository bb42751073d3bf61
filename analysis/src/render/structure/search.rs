//! Goes through the variants of one output, and keeps each fault that some settings lead to.

use std::cell::Cell;
use std::hash::BuildHasher;
use std::mem::Discriminant;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::formats::Format;
use crate::formats::whole::{Document, Fault, Problem, Reading, Seams};
use crate::layout::variants::{Origin, Pick, Plan, Sheet, Tree};
use crate::render::Render;
use crate::value::Reach;
use crate::{Location, limits};

pub(super) struct Search<'s> {
    pub render: &'s Render<'s>,
    pub format: Option<&'static Format>,
    pub may_be_fragment: bool,
    /// The bytes of all documents so far, and one for each fork in each.
    pub spent: Cell<usize>,
}

/// Equal for one fault in any variant or pass: its kind, the text or tag to blame, and the line in that text.
pub(super) type FaultId = (Discriminant<Problem>, Location, usize);

/// A document inside the output, by the text that has its key and the line there. `None` for the output itself.
pub(super) type PartId = Option<(Location, usize)>;

/// A fault, as it shows in the variant that is nearest to today's.
pub(super) struct Found {
    pub id: FaultId,
    pub part: PartId,
    pub fault: Fault,
    pub format: Option<&'static Format>,
    pub sheet: Sheet,
    pub picks: Vec<Pick>,
    pub reach: Reach,
    pub is_doubtful: bool,
}

#[derive(Default)]
pub(super) struct Outcome {
    pub found: Vec<Found>,
    /// The documents that their consumer reads in some variant.
    pub read: FxHashSet<PartId>,
}

/// For each key of each map, the arms that have been seen to write it.
type Writers = FxHashMap<u64, Vec<Pick>>;

impl Search<'_> {
    pub fn run(&self, tree: &Tree) -> Outcome {
        let (mut plan, mut outcome) = (Plan::new(tree, Seams::of(self.format)), Outcome::default());
        let (mut seen, mut writers) = (FxHashMap::<FaultId, usize>::default(), Writers::default());
        let (mut documents, start) = (0, self.spent.get());
        let is_spent = || self.spent.get() - start > limits::OUTPUT_BYTES.most;
        while let Some(mut variant) = plan.next_variant() {
            let (sheet, reading) = self.examine(tree, &mut variant);
            documents += 1;
            let past = match () {
                () if sheet.is_cut || is_spent() => Some(limits::OUTPUT_BYTES),
                () if documents > limits::DOCUMENTS.most => Some(limits::DOCUMENTS),
                () => (seen.len() > limits::FAULTS.most).then_some(limits::FAULTS),
            };
            if let Some(limit) = past {
                let last = variant.picks.last().map(|pick| tree.forks[pick.fork].at);
                last.or(tree.leaves.last().map(|leaf| leaf.at)).inspect(|at| self.render.unit.past(limit, *at));
                return outcome;
            }
            outcome.read.extend((!reading.is_refused && !sheet.text.trim_ascii().is_empty()).then_some(None));
            let read_parts = reading.parts.iter().filter(|part| part.format.is_some() && !part.is_refused);
            outcome.read.extend(read_parts.map(|part| self.part_id(tree, &sheet, part.key)));
            pair_writers(tree, &sheet, &reading, &mut writers, &mut plan);
            let mut is_tried_again = false;
            for fault in &reading.faults {
                let Some(blame) = self.blame(tree, &sheet, fault) else { continue };
                let (is_past, ways) = (seen.len() > limits::FAULTS.most, seen.entry(blame.id).or_default());
                if is_past || is_spent() || *ways >= limits::WAYS_TO_A_FLAW {
                    continue;
                }
                *ways += 1;
                let Some(picks) = self.needed(tree, &variant.picks, &blame) else { continue };
                let found = self.witness(tree, &picks, blame.id);
                // Other arms may lead to it, where these cannot hold together.
                if found.is_some() || picks.is_empty() {
                    *ways = limits::WAYS_TO_A_FLAW;
                }
                if (fault.is_refusal || found.is_none()) && !picks.is_empty() && plan.forbid(picks) {
                    is_tried_again = true;
                }
                outcome.found.extend(found);
            }
            if !is_tried_again {
                plan.cover(&variant, !reading.is_refused || reading.faults.is_empty());
            }
        }
        let path = self.render.site.template.map(|file| self.render.unit.path(file));
        tracing::debug!(
            path,
            forks = tree.forks.len(),
            documents,
            bytes = self.spent.get() - start,
            faults = seen.len(),
            "read every branch"
        );
        outcome
    }
}

/// Asks for a variant with both of two arms that write one key to one map, however far apart they are.
fn pair_writers(tree: &Tree, sheet: &Sheet, reading: &Reading, writers: &mut Writers, plan: &mut Plan<'_>) {
    let document = Document::new(&sheet.text, &sheet.fillings);
    for (opener, key) in &reading.keys {
        let Some(Origin { leaf, .. }) = sheet.origin(key.start) else { continue };
        let (Some(pick), Some(map)) = (tree.leaves[leaf].within, sheet.origin(*opener)) else { continue };
        // A key that is written with its map is in each variant that has the map.
        if tree.leaves[map.leaf].within == Some(pick) && *opener != key.start {
            continue;
        }
        let known = writers.entry(FxBuildHasher.hash_one((map, document.known(key.clone())))).or_default();
        if !known.contains(&pick) {
            for &earlier in known.iter().rev().take(limits::PAIRED_WRITERS).filter(|it| it.fork != pick.fork) {
                plan.want(vec![earlier, pick], FxBuildHasher.hash_one((earlier, pick)));
            }
            known.push(pick);
        }
    }
}
