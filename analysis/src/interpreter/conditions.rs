//! What a condition asks of the data, so that two arms can be told to agree or to exclude each other.

use std::hash::BuildHasher;
use std::rc::Rc;

use renderlint_parser::ast::{Expr, ExprKind, Operator};
use rustc_hash::FxBuildHasher;
use smol_str::SmolStr;

use super::narrowing::path;
use super::{Interpreter, Truth};
use crate::value::{Condition, Shape, Test, Tested, Value};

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
                let condition = match self.truth(&value) {
                    Truth::Always(holds) => Condition::Always(holds),
                    _ if self.trial => Condition::Always(true),
                    _ => self.asked(expr, &value),
                };
                (value, condition)
            }
        }
    }

    /// What must hold for the running code to be reached.
    pub fn condition(&self) -> Condition {
        self.reached.clone()
    }

    /// Runs `inner` as code that is reached only where the condition holds.
    pub(super) fn under<T>(&mut self, condition: Condition, inner: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.reached.clone();
        self.reached = outer.clone().and(condition);
        let result = inner(self);
        self.reached = outer;
        result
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

    fn asked(&mut self, expr: &Expr, value: &Value) -> Condition {
        let compared = match &expr.kind {
            ExprKind::Binary(operator, left, right) => Some((*operator, &**left, &**right)),
            ExprKind::Call(call) => match (self.engine.functions.find(&call.name, call.style), &call.arguments[..]) {
                (Some(row), [left, right]) => row.compares.map(|operator| (operator, left, right)),
                _ => None,
            },
            _ => None,
        };
        if let Some((operator @ (Operator::Equal | Operator::NotEqual), left, right)) = compared
            && let (place, ExprKind::Str(text), _) | (_, _, (place, ExprKind::Str(text))) =
                (left, &right.kind, (right, &left.kind))
            && path(place).is_some()
        {
            self.trial = true;
            let value = self.expression(place);
            self.trial = false;
            return self.test_of(place, &value, Some(text.clone())).being(operator == Operator::Equal);
        }
        self.test_of(expr, value, None)
    }

    fn test_of(&self, expr: &Expr, value: &Value, equals: Option<SmolStr>) -> Condition {
        let (facts, is_place) = (value.alternatives()[0].facts(), path(expr).is_some());
        let is_data = !matches!(value.shape(), Shape::Undefined | Shape::Unknown(_)) && facts.origin.is_some();
        let source = || self.unit.part_of(self.file).text().get(expr.span.range());
        let spelling = (!is_place || !is_data).then(|| FxBuildHasher.hash_one(source()));
        let name = if is_place { facts.name.clone() } else { None };
        Condition::Test(Rc::new(Test { subject: Tested { origin: facts.origin, spelling }, equals, name }))
    }
}
