//! When a block is evaluated, and when the code itself stops a plan.

use std::rc::Rc;

use renderlint_parser::ast::{Expr, ExprKind, Name};
use renderlint_parser::hcl::Block;
use smol_str::format_smolstr;

use super::run::{Instance, Object, RootPlan};
use super::scope::InModule;
use crate::interpreter::{Interpreter, Truth};
use crate::libraries::hcl::ENGINE;
use crate::value::{Ask, Condition, Kind, Shape, Value};
use crate::{FileId, Location};

/// No expression can spell this name.
const GUARD: &str = "dynamic block";

/// What the `for_each` of a `dynamic` block asks.
#[derive(Clone)]
pub(super) struct Guard {
    exists: Condition,
    is_empty_today: bool,
}

fn handles(names: &[(Name, Value)], wanted: &str) -> impl Iterator<Item = usize> {
    names.iter().filter_map(move |(name, value)| match value.shape() {
        Shape::Handle(index) if name == wanted => index.parse().ok(),
        _ => None,
    })
}

impl<'a> RootPlan<'a> {
    /// That of the block whose `self` is among the names, or else that of the module's call, and of each guard.
    pub fn reached(&self, instance: &Instance<'a>, names: &[(Name, Value)]) -> Condition {
        let object = handles(names, "self").next().or(instance.caller).and_then(|index| self.object(index));
        let own = object.map_or(Condition::Always(true), |object| object.reached.clone());
        handles(names, GUARD).fold(own, |all, index| all.and(self.guards.borrow()[index].exists.clone()))
    }

    /// The name that the inside of a `dynamic` block has in scope, for `reached` and `is_dormant`.
    pub fn guard(&self, object: &Object<'a>, names: &[(Name, Value)], expr: &Expr, items: &Value) -> (Name, Value) {
        let exists = self.when_true(&object.instance, (object.file, names), expr, items);
        let is_filled = Truth::of(items, |items| Ask::Filled.of(items));
        let mut guards = self.guards.borrow_mut();
        guards.push(Guard { exists, is_empty_today: is_filled.today() == Some(false) });
        (GUARD.into(), Value::of(Shape::Handle(format_smolstr!("{}", guards.len() - 1))))
    }

    /// Whether a `dynamic` block around these names has no item with today's data.
    pub fn is_dormant(&self, names: &[(Name, Value)]) -> bool {
        handles(names, GUARD).any(|index| self.guards.borrow()[index].is_empty_today)
    }

    /// The condition under which the expression's value is true, or is neither zero nor empty.
    pub fn when_true(
        &self,
        instance: &Rc<Instance<'a>>,
        (file, names): (FileId, &[(Name, Value)]),
        expr: &Expr,
        value: &Value,
    ) -> Condition {
        let scope = InModule { run: self, instance, variables: None, certain_call: None };
        let (interpreter, at) =
            (Interpreter::new(self.unit, &ENGINE, &scope, file), Location { file, span: expr.span });
        let is_filled = |arm: &Expr| match &arm.kind {
            ExprKind::List(items) => Condition::Always(!items.is_empty()),
            ExprKind::Map(entries) => Condition::Always(!entries.is_empty()),
            _ => interpreter.asked(value, &Ask::Filled, at),
        };
        match (value.kind(), &expr.kind) {
            // A collection does not remember what chose it, as in `enabled ? [1] : []`.
            (Kind::List | Kind::Map, ExprKind::Conditional(choice)) if let Some(otherwise) = &choice.otherwise => {
                let test = self.evaluate(instance, file, names, &choice.condition);
                let holds = self.when_true(instance, (file, names), &choice.condition, &test);
                holds.choosing(is_filled(&choice.then), is_filled(otherwise))
            }
            (Kind::List | Kind::Map, _) => is_filled(expr),
            _ => interpreter.when_true(value, at),
        }
    }

    pub fn stop_at_preconditions(&self, object: &Object<'a>) {
        let body = &object.block.body;
        let bodies = [body].into_iter().chain(body.blocks("lifecycle").map(|inner| &inner.body));
        for rule in bodies.flat_map(|body| body.blocks("precondition")) {
            self.stop_unless(&object.instance, object.file, &object.bindings, rule);
        }
    }

    /// `rule` is a `validation` or a `precondition`.
    pub fn stop_unless(&self, instance: &Rc<Instance<'a>>, file: FileId, names: &[(Name, Value)], rule: &Block) {
        if let Some(test) = rule.body.attribute("condition") {
            let value = self.evaluate(instance, file, names, &test.value);
            let fails = self.when_true(instance, (file, names), &test.value, &value).being(false);
            self.unit.add_stop(self.reached(instance, names).and(fails));
        }
    }
}
