//! The few arms that a fault needs, the settings that lead to them, and whether they can be trusted to hold together.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::Flaw;
use super::places::Blame;
use super::search::{FaultId, Found, Search};
use crate::evidence::Evidence;
use crate::formats::whole::Problem;
use crate::layout::variants::{Content, Form, Lean, Pick, Tree, Variant};
use crate::limits;
use crate::value::{Condition, Kind, Reach, Test, Tested, Value};

impl Search<'_> {
    /// Whether the picks lead to the fault, however the tests that they leave open turn out.
    pub fn shows(&self, tree: &Tree, picks: &[Pick], id: FaultId) -> bool {
        let shown = |lean| {
            let mut variant = Variant::with(tree, picks, lean)?;
            let (sheet, reading) = self.examine(tree, &mut variant);
            let is_it = |fault| self.blame(tree, &sheet, fault).is_some_and(|blame| blame.id == id);
            reading.faults.iter().any(is_it).then_some(variant)
        };
        shown(Lean::Usual).is_some_and(|variant| !variant.has_leaned || shown(Lean::Contrary).is_some())
    }

    /// Drops halves, then quarters and so on of the picks, for as long as the fault stays. Most faults need only the
    /// arms that their texts lie in, so those are tried first.
    pub fn needed(&self, tree: &Tree, all: &[Pick], blame: &Blame) -> Option<Vec<Pick>> {
        let around = tree.leaves[blame.leaf].within;
        let with = |others: &[Pick]| Vec::from_iter(around.into_iter().chain(others.iter().copied()));
        let beside = Vec::from_iter(blame.other.and_then(|other| tree.leaves[other].within));
        let mut answers = FxHashMap::default();
        let mut shows = |others: &[Pick]| {
            // Two sets that differ only in arms around their others are one variant.
            let picks = BTreeSet::from_iter(with(others).into_iter().flat_map(|pick| tree.path(Some(pick))));
            *answers.entry(picks).or_insert_with(|| self.shows(tree, &with(others), blame.id))
        };
        let mut others = [&[], &beside[..], all].into_iter().find(|it| shows(it))?.to_vec();
        let mut size = others.len();
        while size > 0 {
            size /= 2;
            let mut end = others.len();
            while end > 0 {
                let start = end.saturating_sub(size.max(1));
                let fewer = [&others[..start], &others[end..]].concat();
                if shows(&fewer) {
                    others = fewer;
                }
                end = start;
            }
            if others.len() > limits::NEEDED_ARMS * size.max(1) {
                return None;
            }
            size = if size == 1 { 0 } else { size };
        }
        Some(Variant::with(tree, &with(&others), Lean::Usual)?.picks)
    }

    /// `None` if the code refuses the settings that the picks need, or they likely exclude each other.
    pub fn witness(&self, tree: &Tree, picks: &[Pick], id: FaultId) -> Option<Found> {
        let demands = picks.iter().flat_map(|pick| tree.demands(*pick));
        let condition =
            demands.fold(self.render.site.reached.clone(), |all, (own, holds)| all.and(own.clone().being(holds)));
        let (mut reach, state) =
            Reach::with_state(&condition, self.render.record.map_or(&[], |record| &record.trace.stops))?;
        let mut variant = Variant::new(tree, state, Lean::Usual);
        variant.admit(tree, picks, &[]).then_some(())?;
        let (sheet, reading) = self.examine(tree, &mut variant);
        // Without the line that told its format, it is no script.
        let is_script = self.render.format.is_some_and(|it| it.why == Evidence::Shebang);
        (!is_script || sheet.text.contains("#!")).then_some(())?;
        let blamed = |fault| Some((fault, self.blame(tree, &sheet, fault).filter(|blame| blame.id == id)?));
        let (fault, blame) = reading.faults.iter().find_map(blamed)?;
        let is_doubtful = !reach.is_today() && !is_trusted(tree, picks, &blame)?;
        // The accented letters of a Latin-1 file are all read as one.
        if let Problem::Duplicate(key, _) = &fault.problem
            && (key.contains(char::REPLACEMENT_CHARACTER) || is_filtered_repeat(tree, &blame))
        {
            return None;
        }
        // A setting that nothing defines has no kind, until the place of its block shows one.
        for &(leaf, form, _) in &sheet.made_up {
            if let Content::Block(block) = &tree.leaves[leaf].content
                && let Some(path) = block.setting.as_ref().filter(|_| form != Form::Scalar)
                && reach.changes().iter().any(|(own, value)| own == path && value.kind() == Kind::Text)
            {
                reach.set(path.clone(), Value::made_up(if form == Form::List { Kind::List } else { Kind::Map }, true));
            }
        }
        let part = fault.part.map(|part| &reading.parts[part]);
        let (format, part) =
            (part.map_or(self.format, |it| it.format), part.and_then(|it| self.part_id(tree, &sheet, it.key)));
        Some(Found { id, part, fault: fault.clone(), format, picks: picks.to_vec(), reach, is_doubtful, sheet })
    }

    /// Where the host can follow the one path that the settings take, that has the last word.
    pub fn confirmed(&self, mut flaw: Flaw, id: FaultId) -> Option<Flaw> {
        let Some(exact) = self.render.site.exact.as_ref().filter(|_| !flaw.reach.is_today()) else { return Some(flaw) };
        let tree = Tree::of(&exact(self.render.unit, &mut flaw.reach)?, self.render.site.engine).ok()?;
        let mut is_hidden = false;
        let is_seen = [Lean::Usual, Lean::Contrary].map(|lean| {
            let (sheet, reading) = self.examine(&tree, &mut Variant::new(&tree, <_>::default(), lean));
            is_hidden |= reading.is_refused;
            // Made-up data has keys of its own, so the kind of fault may differ.
            let mut blamed = reading.faults.iter().filter_map(|fault| self.blame(&tree, &sheet, fault));
            blamed.any(|blame| (blame.id.1, blame.id.2) == (id.1, id.2))
        });
        match is_seen {
            [true, true] => (flaw.reach.is_unshown, flaw.reach.is_uncertain, flaw.is_doubtful) = (false, false, false),
            [false, false] if is_hidden => {}
            [false, false] if flaw.is_doubtful || !flaw.reach.is_unshown && !flaw.reach.is_uncertain => return None,
            // It takes what no setting changes, such as another version of the cluster.
            _ => flaw.is_doubtful = true,
        }
        Some(flaw)
    }
}

/// Two tests that we cannot trace to settings may ask the same in other words. `None` where that is likely.
fn is_trusted(tree: &Tree, picks: &[Pick], blame: &Blame) -> Option<bool> {
    let holds = |leaf: usize, pick: &Pick| tree.path(tree.leaves[leaf].within).any(|own| own == *pick);
    let is_around = |pick: &Pick| holds(blame.leaf, pick) && blame.other.is_none_or(|other| holds(other, pick));
    let (around, apart): (Vec<Pick>, Vec<Pick>) = picks.iter().partition(|pick| is_around(pick));
    let untraced = |picks: &[Pick]| {
        let mut tests = Vec::new();
        for pick in picks {
            tree.demands(*pick).for_each(|(condition, _)| collect_untraced(condition, *pick, &mut tests));
        }
        tests
    };
    let (mut outer, inner) = (untraced(&around), untraced(&apart));
    outer.retain(|(pick, test)| test.today.is_none() && !tree.forks[pick.fork].counts_items);
    let are_named = |tests: &[(Pick, &Test)]| tests.iter().all(|(_, test)| test.name.is_some());
    let is_about_pass = |pick: &Pick| tree.forks[pick.fork].is_in_loop && !tree.forks[pick.fork].counts_items;
    match &inner[..] {
        _ if apart.is_empty() => Some(true),
        [] => Some(outer.is_empty()),
        _ if inner.iter().any(|(pick, _)| is_about_pass(pick)) => None,
        [(pick, test), ..] if apart == [*pick] && inner.iter().all(|(_, it)| it.subject == test.subject) => {
            outer.retain(|(_, it)| it.subject != test.subject);
            are_named(&outer).then_some(outer.is_empty())
        }
        _ => (are_named(&inner) && are_named(&outer)).then_some(false),
    }
}

fn collect_untraced<'c>(condition: &'c Condition, pick: Pick, tests: &mut Vec<(Pick, &'c Test)>) {
    match condition {
        Condition::Test(test) if matches!(test.subject, Tested::Other { .. }) => tests.push((pick, test)),
        Condition::Always(_) | Condition::Test(_) => {}
        Condition::Not(inner) => collect_untraced(inner, pick, tests),
        Condition::Both(both) => both.iter().for_each(|side| collect_untraced(side, pick, tests)),
    }
}

/// Whether two passes of a loop write a key under a condition, which likely lets only one item through.
fn is_filtered_repeat(tree: &Tree, blame: &Blame) -> bool {
    let is_filtered = |leaf: usize| {
        let mut forks = tree.path(tree.leaves[leaf].within).map(|pick| &tree.forks[pick.fork]);
        forks.any(|fork| fork.is_in_loop && !fork.counts_items)
    };
    blame.other.is_some_and(|other| is_filtered(other) && is_filtered(blame.leaf))
}
