//! What a condition asks of the data, so that two arms can be told to agree or to exclude each other, and so that the
//! settings which lead to one can be found.

use std::hash::BuildHasher;
use std::rc::Rc;

use renderlint_parser::ast::{Expr, ExprKind, Operator};
use rustc_hash::FxBuildHasher;

use super::{Interpreter, Truth};
use crate::value::{Ask, Basis, Condition, Derivation, Kind, Piece, SettingPath, Shape, Standing, Test, Tested, Value};
use crate::{Location, limits};

impl Interpreter<'_> {
    /// Evaluates an expression, and gives the condition under which it is true.
    pub(super) fn test(&mut self, expr: &Expr) -> (Value, Condition) {
        match &expr.kind {
            ExprKind::Group(inner) => self.test(inner),
            ExprKind::Not(inner) => {
                let (value, condition) = self.test(inner);
                (self.truth(&value).negated().value(&value.deciding_reads()), condition.being(false))
            }
            ExprKind::Binary(Operator::And, left, right) => self.short_circuit(left, right, false),
            ExprKind::Binary(Operator::Or, left, right) => self.short_circuit(left, right, true),
            _ => {
                let value = self.expression(expr);
                let value = if self.unit.is_preview() { self.needed(value, self.at(expr.span)) } else { value };
                let condition = self.when_true(&value, self.at(expr.span));
                (value, condition)
            }
        }
    }

    /// What must hold for the running code to be reached.
    pub fn condition(&self) -> Condition {
        self.reached.clone()
    }

    /// The condition under which a failure of the running code counts.
    pub fn uncaught(&self) -> Condition {
        self.condition().and(Condition::Always(!self.trial && !self.is_rescued))
    }

    /// For code that other code starts where the condition holds.
    pub fn reached_where(self, reached: Condition) -> Self {
        Self { reached, ..self }
    }

    /// Runs `inner` as code that is reached only where the condition holds.
    pub fn under<T>(&mut self, condition: Condition, inner: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.reached.clone();
        self.reached = outer.clone().and(condition);
        let result = inner(self);
        self.reached = outer;
        result
    }

    /// Notes that the code itself refuses to go on here, where the condition holds, as `fail` does.
    pub fn stop(&self, condition: Condition) {
        if !self.trial && !self.is_rescued {
            if matches!(condition, Condition::Always(true)) {
                self.unit.note_refusal(&Default::default());
            }
            self.unit.add_stop(self.condition().and(condition));
        }
    }

    /// `left and right` when `stops_at` is false, `left or right` when it is true.
    fn short_circuit(&mut self, left: &Expr, right: &Expr, stops_at: bool) -> (Value, Condition) {
        let (first, condition) = self.test(left);
        match self.truth(&first) {
            Truth::Always(holds) if holds == stops_at => (first, condition),
            Truth::Always(_) => self.test(right),
            _ => {
                let goes_on = condition.being(!stops_at);
                let (second, condition) = self.under(goes_on.clone(), |this| this.test(right));
                // A fixed right side that stops too settles the test, whatever the left side is.
                let is_settled = self.trial && self.truth(&second) == Truth::Always(stops_at);
                let value = if is_settled { second } else { self.first_that_is(stops_at, &first, second) };
                (value, goes_on.and(condition.being(!stops_at)).being(!stops_at))
            }
        }
    }

    /// The question that an `if` asks in this engine.
    pub fn truth_ask(&self) -> Ask {
        if self.engine.empty_is_false { Ask::Filled } else { Ask::True }
    }

    /// The condition under which the value of the expression at `at` is true.
    pub fn when_true(&self, value: &Value, at: Location) -> Condition {
        match self.truth(value) {
            Truth::Always(holds) => Condition::Always(holds),
            // Where an empty text or collection is true, that it is set says nothing of whether it is filled.
            _ if !self.engine.empty_is_false && matches!(value.kind(), Kind::Text | Kind::List | Kind::Map) => {
                self.asked(value, &Ask::NotNull, at)
            }
            _ => self.asked(value, &self.truth_ask(), at),
        }
    }

    /// The condition under which that value answers yes.
    pub fn asked(&self, value: &Value, ask: &Ask, at: Location) -> Condition {
        self.asked_as(value, ask, value.kind(), at)
    }

    /// `kind` is that of a value which a user would supply.
    pub(super) fn asked_as(&self, value: &Value, ask: &Ask, kind: Kind, at: Location) -> Condition {
        let asker = &mut Asker { interpreter: self, steps: limits::CONDITION_TESTS };
        if self.trial { Condition::Always(true) } else { asker.ask(value, ask, kind, at) }
    }
}

/// Follows a question back through what a value was made from.
struct Asker<'i, 'a> {
    interpreter: &'i Interpreter<'a>,
    steps: usize,
}

impl Asker<'_, '_> {
    fn ask(&mut self, value: &Value, ask: &Ask, kind: Kind, at: Location) -> Condition {
        let today = match Truth::of(value, |value| ask.of(value)) {
            Truth::Always(holds) => return Condition::Always(holds),
            Truth::Today(holds) if self.interpreter.unit.is_exact() => return Condition::Always(holds),
            truth => truth.today(),
        };
        self.steps = self.steps.saturating_sub(1);
        let traced = match (value.basis(), value.shape()) {
            _ if self.steps == 0 => None,
            (Some(Basis::Derived(derivation, _)), _) => self.traced(value, derivation, ask, at),
            (None, Shape::Text(text)) if matches!(ask, Ask::Filled) => self.writes(&text.pieces),
            _ => None,
        };
        traced.unwrap_or_else(|| self.test(value, ask, today, kind, at))
    }

    /// Of a value that another was made from.
    fn inner(&mut self, value: &Value, ask: &Ask, at: Location) -> Condition {
        self.ask(value, ask, value.kind(), value.subject().used_at().unwrap_or(at))
    }

    fn traced(&mut self, value: &Value, derivation: &Derivation, ask: &Ask, at: Location) -> Option<Condition> {
        // A boolean is asked about by what true and false would answer.
        let of_boolean = |truth: Condition| {
            let [yes, no] = [true, false].map(|holds| ask.of(&Value::of(Shape::Bool(holds))).map(Condition::Always));
            Some(truth.choosing(yes?, no?))
        };
        match derivation {
            Derivation::Choice(arms) => {
                let ((_, last), earlier) = arms.split_last()?;
                let last = self.inner(last, ask, at);
                let before = |later, (when, value): &(Condition, Value)| {
                    when.clone().choosing(self.inner(value, ask, at), later)
                };
                Some(earlier.iter().rev().fold(last, before))
            }
            Derivation::Truth(truth) if ask.is_like(&Ask::Filled) => Some(truth.clone()),
            Derivation::Truth(truth) => of_boolean(truth.clone()).filter(|_| value.kind() == Kind::Bool),
            Derivation::Answer { subject, ask, holds, at } => {
                of_boolean(self.ask(subject, ask, subject.kind(), *at).being(*holds))
            }
            Derivation::Fallback { first, ask: own, second } => {
                let kind = if matches!(first.kind(), Kind::Any | Kind::Null) { second.kind() } else { first.kind() };
                let at_first = first.subject().used_at().unwrap_or(at);
                let is_kept = self.ask(first, own, kind, at_first);
                let then =
                    own.decides(true, ask).map_or_else(|| self.ask(first, ask, kind, at_first), Condition::Always);
                Some(is_kept.choosing(then, self.inner(second, ask, at)))
            }
            Derivation::Position(tag, position) => position.asked(*tag, ask),
            Derivation::Length(whole) => {
                // Only a question that tells none from some is one of the collection.
                let [none, one, many] = [0, 1, i64::MAX].map(|length| ask.of(&Value::int(length)));
                (none != one && one == many).then(|| self.inner(whole, &Ask::Filled, at).being(one == Some(true)))
            }
            Derivation::Conversion(source) => {
                let is_kept = matches!(ask, Ask::Equals(_) | Ask::Holds(_) | Ask::Above(_) | Ask::On);
                let are_collections =
                    [source, value].iter().all(|it| !matches!(it.kind(), Kind::Text | Kind::Bool | Kind::Number));
                // `lower` may be what makes today's value equal a constant.
                let [before, after] = [source, value].map(|it| Truth::of(it, |it| ask.of(it)).today());
                let agrees = before.zip(after).is_none_or(|(before, after)| before == after);
                let is_same_question = agrees && (is_kept || are_collections || source.kind() == value.kind());
                is_same_question.then(|| self.inner(source, ask, at))
            }
        }
    }

    /// The condition under which a text is not empty.
    fn writes(&mut self, pieces: &[Piece]) -> Option<Condition> {
        if pieces.iter().any(|piece| matches!(piece, Piece::Literal(text, _) if !text.is_empty())) {
            return Some(Condition::Always(true));
        }
        pieces.iter().try_fold(Condition::Always(false), |earlier, piece| {
            self.steps = self.steps.checked_sub(1)?;
            Some(earlier.or(match piece {
                Piece::Literal(..) => Condition::Always(false),
                Piece::Hole(hole) if matches!(hole.value.kind(), Kind::Any | Kind::Text | Kind::Null) => {
                    self.inner(&hole.value, &Ask::Filled, hole.spot.at)
                }
                Piece::Hole(_) => Condition::Always(true),
                Piece::Branch(branch) => branch.arms.iter().try_rfold(Condition::Always(false), |later, arm| {
                    Some(arm.condition.clone().choosing(self.writes(&arm.pieces)?, later))
                })?,
                Piece::Loop(repeat) => repeat.condition.clone().and(self.writes(&repeat.pieces)?),
            }))
        })
    }

    fn test(&self, value: &Value, ask: &Ask, today: Option<bool>, kind: Kind, at: Location) -> Condition {
        let (all, facts) = (value.alternatives(), value.alternatives()[0].facts());
        let is_named = all[0]
            .used_at()
            .is_some_and(|used| at.span.contains(used.span) && at.span.range().len() <= used.span.range().len() + 2);
        let (subject, today) = match setting_of(value) {
            // Only a user could supply it, so today it is missing.
            Some(path) if all.iter().all(is_to_be_supplied) => (Tested::Setting(path.clone()), Some(false)),
            Some(path) => (Tested::Setting(path.clone()), today),
            None => {
                let is_data = !matches!(value.shape(), Shape::Undefined | Shape::Unknown(_)) && facts.origin.is_some();
                let source = || self.interpreter.unit.part_of(at.file).text().get(at.span.range());
                let spelling = (!is_named || !is_data).then(|| FxBuildHasher.hash_one(source()));
                (Tested::Other { origin: facts.origin, spelling }, today)
            }
        };
        let name = facts.name.clone().filter(|_| is_named);
        Condition::Test(Rc::new(Test { subject, ask: ask.clone(), today, kind, is_secret: value.has_secret(), name }))
    }
}

fn is_to_be_supplied(value: &Value) -> bool {
    value.facts().standing == Standing::Supposed && matches!(value.shape(), Shape::Unknown(_))
}

/// The setting that the value is, or the only one among its alternatives.
fn setting_of(value: &Value) -> Option<&SettingPath> {
    let mut paths = value.alternatives().iter().filter_map(Value::setting);
    let path = value.setting().or_else(|| paths.next().filter(|first| paths.all(|other| other == *first)));
    path.filter(|_| value.standing() < Standing::Vague)
}
