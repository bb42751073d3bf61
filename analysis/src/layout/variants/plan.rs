//! Packs the goals into variants: today's first, and then in each as many as can hold together.

use rustc_hash::FxHashSet;

use super::goals::{Goal, goals};
use super::tree::{Pick, Tree};
use crate::formats::whole::Seams;
use crate::value::{Assumptions, Condition, Tested};

/// One way through the output.
pub(crate) struct Variant {
    pub state: Assumptions,
    /// The arm of each fork that is settled.
    taken: Vec<Option<usize>>,
    /// Those that were asked for, or that today's settings do not decide. An outer one comes first.
    pub picks: Vec<Pick>,
    lean: Lean,
    /// Whether the lean has answered a test. If not, the other one gives the same output.
    pub has_leaned: bool,
}

/// How a test is answered that no setting decides.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lean {
    /// As it is today, or else with yes.
    Usual,
    Contrary,
}

impl Variant {
    pub fn new(tree: &Tree, state: Assumptions, lean: Lean) -> Self {
        Self { state, taken: vec![None; tree.forks.len()], picks: Vec::new(), lean, has_leaned: false }
    }

    /// `None` if the picks cannot hold together.
    pub fn with(tree: &Tree, picks: &[Pick], lean: Lean) -> Option<Self> {
        let mut variant = Self::new(tree, Assumptions::default(), lean);
        variant.admit(tree, picks, &[]).then_some(variant)
    }

    fn has(&self, picks: &[Pick]) -> bool {
        picks.iter().all(|pick| self.taken[pick.fork] == Some(pick.arm))
    }

    /// Takes all of the picks, or none. It completes none of the sets that are `forbidden`.
    pub fn admit(&mut self, tree: &Tree, picks: &[Pick], forbidden: &[Vec<Pick>]) -> bool {
        let mut with_outer = picks.iter().flat_map(|pick| tree.path(Some(*pick)));
        if with_outer.any(|pick| self.taken[pick.fork].is_some_and(|arm| arm != pick.arm)) {
            return false;
        }
        let (mark, count) = (self.state.mark(), self.picks.len());
        let fits = picks.iter().all(|pick| self.take(tree, *pick)) && !forbidden.iter().any(|set| self.has(set));
        if !fits {
            self.state.undo(mark);
            self.picks.drain(count..).for_each(|pick| self.taken[pick.fork] = None);
        }
        fits
    }

    fn take(&mut self, tree: &Tree, pick: Pick) -> bool {
        if let Some(arm) = self.taken[pick.fork] {
            return arm == pick.arm;
        }
        let fits = tree.forks[pick.fork].within.is_none_or(|outer| self.take(tree, outer))
            && tree.demands(pick).all(|(condition, holds)| self.state.require(condition, holds));
        if fits {
            self.taken[pick.fork] = Some(pick.arm);
            self.picks.push(pick);
        }
        fits
    }

    /// The arm that is taken, once the output has come to the fork. It changes no setting.
    pub(super) fn arm(&mut self, tree: &Tree, fork: usize) -> usize {
        if let Some(arm) = self.taken[fork] {
            return arm;
        }
        let (arms, mut is_guess) = (&tree.forks[fork].arms, false);
        let arm = arms.iter().position(|(condition, _)| self.settle(condition, &mut is_guess)).unwrap_or_default();
        self.taken[fork] = Some(arm);
        self.picks.extend(is_guess.then_some(Pick { fork, arm }));
        arm
    }

    fn settle(&mut self, condition: &Condition, is_guess: &mut bool) -> bool {
        match condition {
            Condition::Always(holds) => *holds,
            Condition::Not(inner) => !self.settle(inner, is_guess),
            Condition::Both(both) => both.iter().all(|side| self.settle(side, is_guess)),
            Condition::Test(test) => {
                let expected = self.state.expect(condition);
                if let (Tested::Setting(_), Some(holds)) = (&test.subject, expected) {
                    *is_guess |= test.today.is_none();
                    return holds;
                }
                *is_guess = true;
                self.state.decide(condition).unwrap_or_else(|| {
                    let holds = expected.unwrap_or(true) == (self.lean == Lean::Usual);
                    self.has_leaned = true;
                    self.state.assume(condition, holds);
                    holds
                })
            }
        }
    }
}

pub(crate) struct Plan<'t> {
    tree: &'t Tree,
    /// Those that are still open.
    goals: Vec<Goal>,
    /// The classes that are met, or have been asked for once.
    met: FxHashSet<u64>,
    /// The sets of picks that are known to break the document, and so hide what follows.
    forbidden: Vec<Vec<Pick>>,
    has_started: bool,
}

impl<'t> Plan<'t> {
    pub fn new(tree: &'t Tree, seams: Seams) -> Self {
        Self { tree, goals: goals(tree, seams), met: FxHashSet::default(), forbidden: Vec::new(), has_started: false }
    }

    /// After each, the caller must either `cover` or `forbid`.
    pub fn next_variant(&mut self) -> Option<Variant> {
        let mut variant = Variant::new(self.tree, Assumptions::default(), Lean::Usual);
        if !std::mem::replace(&mut self.has_started, true) {
            return Some(variant);
        }
        let mut packed = FxHashSet::default();
        self.goals.retain(|goal| {
            if !packed.contains(&goal.class) && variant.admit(self.tree, &goal.picks, &self.forbidden) {
                packed.insert(goal.class);
            }
            // One that does not fit in an empty variant fits in none.
            !packed.is_empty()
        });
        (!packed.is_empty()).then_some(variant)
    }

    /// Notes the goals that a variant has met, once it is written. Only one that is read to its end speaks for others.
    pub fn cover(&mut self, variant: &Variant, is_read: bool) {
        self.goals.retain(|goal| {
            let is_met = variant.has(&goal.picks);
            self.met.extend((is_met && is_read).then_some(goal.class));
            !is_met
        });
        self.goals.retain(|goal| !self.met.contains(&goal.class));
    }

    /// The goals of the last variant are tried again without these picks. False if they are forbidden already.
    pub fn forbid(&mut self, mut picks: Vec<Pick>) -> bool {
        picks.sort_unstable();
        let is_new = !self.forbidden.contains(&picks);
        self.forbidden.extend(is_new.then_some(picks));
        is_new
    }

    /// Adds a goal, unless its class has been asked for before.
    pub fn want(&mut self, picks: Vec<Pick>, class: u64) {
        if self.met.insert(class) {
            self.goals.push(Goal { picks, class: !class });
        }
    }
}
