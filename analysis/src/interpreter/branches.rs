//! Conditions. One on fixed values is decided; one on data is followed both ways, since a user may change the data.

use std::rc::Rc;

use renderlint_parser::ast::{self, Conditional, ExprKind, Stmt};

use super::locals::{Changes, Refinement};
use super::{Flow, Interpreter};
use crate::escape::Escape;
use crate::value::{Arm, Branch, Condition, Derivation, Kind, Piece, Reads, Shape, Standing, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Truth {
    Always(bool),
    /// With today's data.
    Today(bool),
    Unknown,
}

impl Truth {
    /// As a boolean value that depends on `reads`.
    pub fn value(self, reads: &Reads) -> Value {
        thread_local! {
            static BOOLEANS: [[Value; 2]; 2] = [Standing::Fixed, Standing::Data]
                .map(|standing| [false, true].map(|holds| Value::of(Shape::Bool(holds)).weakened(standing)));
        }
        let value = match self {
            Self::Always(holds) => BOOLEANS.with(|[fixed, _]| fixed[usize::from(holds)].clone()),
            Self::Today(holds) => BOOLEANS.with(|[_, of_data]| of_data[usize::from(holds)].clone()),
            Self::Unknown => Value::unknown(Kind::Bool),
        };
        value.depending_on(reads)
    }

    /// With today's data, where that is known.
    pub fn today(self) -> Option<bool> {
        if let Self::Always(holds) | Self::Today(holds) = self { Some(holds) } else { None }
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Always(holds) => Self::Always(!holds),
            Self::Today(holds) => Self::Today(!holds),
            Self::Unknown => Self::Unknown,
        }
    }

    /// Whether `holds` is true of every alternative. It answers `None` where it cannot tell.
    pub fn of(value: &Value, holds: impl Fn(&Value) -> Option<bool>) -> Self {
        let mut agreed = None;
        let mut is_fixed = true;
        let has_todays = || value.alternatives().iter().any(|value| value.standing() != Standing::Supposed);
        for value in value.alternatives() {
            let standing = value.standing();
            is_fixed &= standing == Standing::Fixed;
            if standing == Standing::Supposed && has_todays() {
                continue;
            }
            match holds(value) {
                Some(answer) if standing != Standing::Vague && *agreed.get_or_insert(answer) == answer => {}
                _ => return Self::Unknown,
            }
        }
        agreed.map_or(Self::Unknown, if is_fixed { Self::Always } else { Self::Today })
    }

    /// The standing of a value that is taken when the condition is `wanted`.
    pub fn standing_when(self, wanted: bool) -> Standing {
        if self == Self::Today(!wanted) { Standing::Supposed } else { Standing::Fixed }
    }
}

/// What the template itself has serialised or put in quotes is not empty, whatever the data is.
fn is_filled_here(value: &Value) -> bool {
    let Shape::Escaped(escaped) = value.shape() else { return false };
    let fills = match escaped.escape {
        Escape::Json(_) | Escape::Yaml { .. } => true,
        // Sprig's `quote` gives nothing for nil.
        Escape::Quoted => matches!(escaped.inner.kind(), Kind::Text | Kind::Bool | Kind::Number),
        _ => false,
    };
    fills && value.facts().standing == Standing::Fixed
}

/// One way through an `if`.
struct Outcome {
    arm: Arm,
    changes: Changes,
    flow: Flow,
}

impl Interpreter<'_> {
    pub fn truth(&self, value: &Value) -> Truth {
        if self.unit.is_preview()
            && let Some(truth) = self.truth_of_text(value)
        {
            return truth;
        }
        if value.alternatives().iter().all(is_filled_here) {
            return Truth::Always(true);
        }
        let unless_empty = |is_empty: bool| Some(!(is_empty && self.engine.empty_is_false));
        let truth = Truth::of(value, |value| match value.shape() {
            Shape::Undefined | Shape::Null => Some(false),
            Shape::Bool(holds) => Some(*holds),
            Shape::Int { value, .. } => unless_empty(*value == 0),
            Shape::Float(value) => unless_empty(*value == 0.0),
            Shape::List(list) if list.rest.is_none() || !list.items.is_empty() => unless_empty(list.items.is_empty()),
            Shape::Map(map) if map.rest.is_none() || !map.entries.is_empty() => unless_empty(map.entries.is_empty()),
            Shape::Function(_) => Some(true),
            _ => unless_empty(value.constant()?.is_empty()),
        });
        truth.today().filter(|_| self.unit.is_exact()).map_or(truth, Truth::Always)
    }

    pub(super) fn branch(&mut self, arms: &[ast::Arm], otherwise: &[Stmt]) -> Flow {
        let Some(first) = arms.first() else { return self.block(otherwise) };
        let refinements = self.locals.refinements.len();
        let mut outcomes = Vec::new();
        let mut reads = Reads::default();
        let outer = self.reached.clone();
        let mut last = otherwise;
        let mut is_taken_today = false;
        let is_only_text = |block: &[Stmt]| block.iter().all(|statement| matches!(statement, Stmt::Text { .. }));
        let needs_narrowing = arms.len() > 1 || !is_only_text(&first.body) || !is_only_text(otherwise);
        for arm in arms {
            let (value, condition) = self.test(&arm.condition);
            reads.extend(&value.truth_reads());
            let truth = self.truth(&value);
            match truth {
                Truth::Always(false) => continue,
                Truth::Always(true) => {
                    last = &arm.body;
                    break;
                }
                _ => {}
            }
            let (when_true, when_false) =
                if needs_narrowing { self.refine(&arm.condition) } else { Default::default() };
            let dormant = is_taken_today || truth == Truth::Today(false);
            let taken = Arm { pieces: Vec::new(), condition: condition.clone(), dormant };
            outcomes.push(self.outcome(taken, refinements, when_true, &arm.body));
            self.reached = self.reached.clone().and(condition.being(false));
            self.locals.refinements.extend(when_false);
            is_taken_today |= truth == Truth::Today(true);
        }
        if outcomes.is_empty() {
            return self.block(last);
        }
        let taken = Arm { pieces: Vec::new(), condition: Condition::Always(true), dormant: is_taken_today };
        outcomes.push(self.outcome(taken, refinements, Vec::new(), last));
        self.reached = outer;
        // When only the last arm goes on, what the conditions ruled out stays ruled out.
        if outcomes.iter().rev().skip(1).any(|outcome| matches!(outcome.flow, Flow::Done(_))) {
            self.locals.refinements.truncate(refinements);
        }
        let branch = Branch { arms: Vec::new(), reads, at: self.at(first.condition.span) };
        self.join(outcomes, branch)
    }

    /// The refinements from `first` on are those of earlier arms, and `own` are this one's.
    fn outcome(&mut self, mut arm: Arm, first: usize, own: Vec<Refinement>, body: &[Stmt]) -> Outcome {
        let before = self.locals.checkpoint();
        self.locals.refinements.extend(own);
        let narrowed = self.locals.refinements.iter().skip(first).filter_map(Refinement::of_variable).collect();
        let flow;
        (arm.pieces, flow) = self.under(arm.condition.clone(), |this| this.capture(|this| this.block(body)));
        let mut changes = self.locals.undo(&before);
        (changes.narrowed, changes.condition) = (narrowed, Some(arm.condition.clone()));
        Outcome { arm, changes, flow }
    }

    fn join(&mut self, outcomes: Vec<Outcome>, mut branch: Branch) -> Flow {
        let goes_on = outcomes.iter().any(|outcome| matches!(outcome.flow, Flow::Done(_)));
        let mut changes = Vec::with_capacity(outcomes.len());
        let mut values = Vec::new();
        for outcome in outcomes {
            if let Flow::Done(Some(value)) = outcome.flow {
                values.push(if outcome.arm.dormant { value.weakened(Standing::Supposed) } else { value });
            }
            changes.push(outcome.changes);
            branch.arms.push(outcome.arm);
        }
        self.locals.merge(&changes);
        if self.unit.is_preview() {
            self.locals.doubt(&changes);
        }
        let value = (!values.is_empty())
            .then(|| Value::by_condition(values).weakened(Standing::Data).depending_on(&branch.reads));
        if branch.arms.iter().any(|arm| !arm.pieces.is_empty()) {
            self.output.push(Piece::Branch(Rc::new(branch)));
        }
        if goes_on { Flow::Done(value) } else { Flow::Continue }
    }

    pub(super) fn conditional(&mut self, conditional: &Conditional) -> Value {
        let (condition, when) = self.test(&conditional.condition);
        let truth = self.truth(&condition);
        let side = |this: &mut Self, holds: bool| match (holds, &conditional.otherwise) {
            (true, _) => this.expression(&conditional.then),
            (false, Some(otherwise)) => this.expression(otherwise),
            (false, None) => Value::of(Shape::Undefined).with(|facts| facts.is_omitted = true),
        };
        if let Truth::Always(holds) = truth {
            return side(self, holds).depending_on(&condition.truth_reads());
        }
        let mut sides = [&conditional.then].into_iter().chain(&conditional.otherwise);
        let needs_narrowing = sides.any(|side| !matches!(side.kind, ExprKind::Str(_)));
        let (when_true, when_false) =
            if needs_narrowing { self.refine(&conditional.condition) } else { Default::default() };
        let values = [(true, when_true), (false, when_false)].map(|(holds, refinements)| {
            let value =
                self.under(when.clone().being(holds), |this| this.assuming(refinements, |this| side(this, holds)));
            (holds, value)
        });
        let all = values.iter().map(|(holds, value)| value.clone().weakened(truth.standing_when(*holds)));
        let chosen = Value::by_condition(all).depending_on(&condition.truth_reads());
        chosen.chosen_from(|| values.map(|(holds, value)| (when.clone().being(holds), value)).into())
    }

    /// `first` where its truth is `wanted`, and else `second`.
    pub fn first_that_is(&self, wanted: bool, first: &Value, second: Value) -> Value {
        let truth = self.truth(first);
        if let Truth::Always(holds) = truth {
            return if holds == wanted { first.clone() } else { second.in_place_of(first) };
        }
        let kept = first.alternatives().iter().filter_map(|value| match self.truth(value) {
            Truth::Always(holds) if holds != wanted => None,
            Truth::Today(holds) if holds != wanted => Some(value.overriding(&second)),
            _ => Some(value.clone()),
        });
        let fallback = second.clone().in_place_of(first).weakened(truth.standing_when(!wanted));
        let values: Vec<_> = kept.chain([fallback]).collect();
        let either = Value::one_of(values).depending_on(&first.truth_reads());
        match wanted && !self.trial {
            true => either.derived_by(|| Derivation::Fallback { first: first.clone(), ask: self.truth_ask(), second }),
            false => either,
        }
    }
}
