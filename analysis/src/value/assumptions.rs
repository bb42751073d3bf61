//! One consistent state of the data: today's, with as few settings changed as the conditions so far need.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Ask, Condition, Kind, SettingPath, Shape, Test, Tested, Value};
use crate::limits;

#[derive(Clone, Default)]
pub(crate) struct Assumptions {
    known: FxHashMap<Tested, Known>,
    /// The subject of each answer in order, with what it was given before.
    trail: Vec<(Tested, Option<Value>)>,
    /// Whether a collection may have been emptied. Until then no setting's ancestors need a look.
    has_emptied: bool,
}

#[derive(Clone, Default)]
struct Known {
    answers: Vec<(Rc<Test>, bool)>,
    /// A made-up value that gives those answers, where today's does not.
    given: Option<Value>,
}

impl Known {
    fn proves(&self, test: &Test) -> Option<bool> {
        self.answers.iter().rev().find_map(|(known, holds)| known.ask.decides(*holds, &test.ask))
    }
}

/// The cost of what the answers so far rule out.
const RULED_OUT: u32 = 10_000;

/// What is left to make true or false.
type Goals<'c> = Vec<(&'c Condition, bool)>;

impl Assumptions {
    /// What the answers so far prove of a condition.
    pub fn decide(&self, condition: &Condition) -> Option<bool> {
        condition.evaluate(&|test| self.proves(test))
    }

    /// What a condition gives in this state, where today's data answers what is still open.
    pub fn expect(&self, condition: &Condition) -> Option<bool> {
        condition.evaluate(&|test| self.expects(test))
    }

    fn proves(&self, test: &Test) -> Option<bool> {
        self.known.get(&test.subject)?.proves(test)
    }

    fn expects(&self, test: &Test) -> Option<bool> {
        match (&test.subject, self.known.get(&test.subject)) {
            (Tested::Setting(path), _) if self.is_cut_off(path) => Some(false),
            (_, Some(Known { given: Some(given), .. })) => test.ask.of(given),
            (_, known) => known.and_then(|known| known.proves(test)).or(test.today),
        }
    }

    /// The made-up value of a setting that is changed.
    pub fn given(&self, path: &SettingPath) -> Option<&Value> {
        self.known.get(&Tested::Setting(path.clone()))?.given.as_ref()
    }

    fn is_cut_off(&self, path: &SettingPath) -> bool {
        self.has_emptied
            && path.ancestors().any(|outer| self.given(outer).is_some_and(|given| Ask::Filled.of(given) == Some(false)))
    }

    /// Takes a condition as true or false, over what was assumed before. It makes up no values.
    pub fn assume(&mut self, condition: &Condition, holds: bool) {
        match condition {
            _ if self.decide(condition) == Some(holds) => {}
            Condition::Always(_) => {}
            Condition::Test(test) => _ = self.answer(test, holds),
            Condition::Not(inner) => self.assume(inner, !holds),
            Condition::Both(both) if holds => both.iter().for_each(|side| self.assume(side, true)),
            Condition::Both(both) => self.assume(&both[usize::from(self.decide(&both[0]).is_some())], false),
        }
    }

    /// Makes a condition true or false, and keeps all that was required before. If it cannot, nothing changes.
    pub fn require(&mut self, condition: &Condition, holds: bool) -> bool {
        // The search would try every way to the parts before the one that is ruled out.
        self.decide(condition) != Some(!holds)
            && self.solve(&mut vec![(condition, holds)], &mut { limits::SOLVER_STEPS })
    }

    /// For `undo`.
    pub fn mark(&self) -> usize {
        self.trail.len()
    }

    pub fn undo(&mut self, mark: usize) {
        for (subject, given) in self.trail.drain(mark..).rev() {
            let known = self.known.entry(subject).or_default();
            known.answers.pop();
            known.given = given;
        }
    }

    /// Each test with its answer, in no order.
    pub fn answers(&self) -> impl Iterator<Item = (&Test, bool)> {
        self.known.values().flat_map(|known| &known.answers).map(|(test, holds)| (&**test, *holds))
    }

    /// The settings that are changed, in the order of their first tests. One may come twice.
    pub fn changes(&self) -> impl Iterator<Item = (&SettingPath, &Value)> {
        self.trail.iter().filter_map(|(subject, _)| match subject {
            Tested::Setting(path) => Some((path, self.given(path)?)),
            Tested::Other { .. } => None,
        })
    }

    fn solve<'c>(&mut self, goals: &mut Goals<'c>, steps: &mut u32) -> bool {
        let Some((condition, holds)) = goals.pop() else { return true };
        let (rest, mark) = (goals.len(), self.mark());
        *steps = steps.saturating_sub(1);
        let mut with = |this: &mut Self, more: &[(&'c Condition, bool)], steps: &mut u32| {
            goals.truncate(rest);
            goals.extend(more.iter().rev());
            this.solve(goals, steps)
        };
        let is_solved = match condition {
            _ if *steps == 0 => false,
            Condition::Always(own) => *own == holds && with(self, &[], steps),
            Condition::Test(test) => self.hold(test, holds) && with(self, &[], steps),
            Condition::Not(inner) => with(self, &[(inner, !holds)], steps),
            Condition::Both(both) if holds => with(self, &[(&both[0], true), (&both[1], true)], steps),
            Condition::Both(both) => {
                let costs = both.each_ref().map(|side| self.cost(side, false));
                let first = usize::from(costs[1] < costs[0]);
                let mut sides = [first, 1 - first].into_iter().filter(|&side| costs[side] < RULED_OUT);
                sides.any(|side| with(self, &[(&both[side], false)], steps))
            }
        };
        if !is_solved {
            self.undo(mark);
            goals.truncate(rest);
            goals.push((condition, holds));
        }
        is_solved
    }

    /// A guess at how much must change. A setting is the best thing to change, and computed data the worst.
    fn cost(&self, condition: &Condition, holds: bool) -> u32 {
        match condition {
            Condition::Always(own) => u32::from(*own != holds) * RULED_OUT,
            Condition::Test(test) => match (self.expects(test), &test.subject) {
                (Some(answer), _) if answer == holds => 0,
                _ if self.proves(test).is_some() => RULED_OUT,
                (Some(_), Tested::Setting(_)) => 1 + u32::from(!holds),
                (None, Tested::Setting(_)) => 3,
                (None, Tested::Other { .. }) => 10,
                (Some(_), Tested::Other { .. }) => 100,
            },
            Condition::Not(inner) => self.cost(inner, !holds),
            Condition::Both(both) => {
                let [first, second] = both.each_ref().map(|side| self.cost(side, holds));
                if holds { first.saturating_add(second) } else { first.min(second) }
            }
        }
    }

    fn answer(&mut self, test: &Rc<Test>, holds: bool) -> &mut Known {
        let known = self.known.entry(test.subject.clone()).or_default();
        self.trail.push((test.subject.clone(), known.given.clone()));
        known.answers.push((test.clone(), holds));
        known
    }

    /// False when that contradicts an earlier answer. The caller then undoes it.
    fn hold(&mut self, test: &Rc<Test>, holds: bool) -> bool {
        if let Some(answer) = self.proves(test) {
            return answer == holds;
        }
        let path = match &test.subject {
            Tested::Setting(path) if self.is_cut_off(path) => return !holds,
            Tested::Setting(path) => path,
            Tested::Other { .. } => {
                self.answer(test, holds);
                return true;
            }
        };
        let is_change = self.expects(test) != Some(holds);
        let known = self.answer(test, holds);
        if is_change {
            let fits = |value: &Value| known.answers.iter().all(|(test, holds)| test.ask.of(value) == Some(*holds));
            known.given = candidates(&known.answers, path).find(fits);
            let Some(given) = &known.given else { return false };
            let is_empty = Ask::Filled.of(given) == Some(false);
            self.has_emptied |= is_empty;
        }
        // What exists, or is set, lies in a collection that is not empty.
        path.parent().filter(|_| holds || is_change).is_none_or(|parent| {
            let kind = if path.name().is_some() { Kind::Map } else { Kind::List };
            let (subject, today) = (Tested::Setting(parent.clone()), (!is_change).then_some(true));
            self.hold(&Rc::new(Test { today, kind, ..Test::new(subject, Ask::Filled) }), true)
        })
    }
}

/// Values that may give the answers, the likeliest first.
fn candidates(answers: &[(Rc<Test>, bool)], path: &SettingPath) -> impl Iterator<Item = Value> {
    let is_switch = || answers.iter().any(|(test, _)| matches!(test.ask, Ask::On));
    let kind = answers.iter().map(|(test, _)| test.kind).find(|kind| !matches!(kind, Kind::Any | Kind::Null));
    let kind = kind.unwrap_or_else(|| if is_switch() { Kind::Bool } else { Kind::Text });
    let named = answers.iter().flat_map(move |(test, holds)| match &test.ask {
        Ask::Equals(values) if *holds => values.alternatives().to_vec(),
        Ask::Holds(item) if *holds && kind == Kind::List => vec![Value::list(vec![item.clone()], None)],
        Ask::Holds(part) if *holds => vec![part.clone()],
        Ask::Above(bound) => vec![Value::int(bound.saturating_add(i64::from(*holds)))],
        _ => Vec::new(),
    });
    let usual =
        [kind, Kind::Bool].into_iter().flat_map(|kind| [true, false].map(|filled| Value::made_up(kind, filled)));
    named.chain(usual).chain(path.can_be_unset().then(|| Value::of(Shape::Undefined)))
}

impl Value {
    /// A filled collection has two parts, so that it takes several lines.
    pub fn made_up(kind: Kind, is_filled: bool) -> Self {
        let parts = [("first", "one"), ("second", "two")].into_iter().filter(|_| is_filled);
        match kind {
            Kind::Bool => Self::of(Shape::Bool(is_filled)),
            Kind::Number => Self::int(i64::from(is_filled)),
            Kind::List => Self::list(parts.map(|(_, item)| Self::str(item)).collect(), None),
            Kind::Map => Self::map(parts.map(|(key, item)| (key.into(), Self::str(item))).collect(), None),
            Kind::Text | Kind::Any | Kind::Null => Self::str(if is_filled { Self::MADE_UP_TEXT } else { "" }),
        }
    }

    pub const MADE_UP_TEXT: &str = "example";
}
