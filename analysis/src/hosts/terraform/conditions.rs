//! When a block is evaluated, and when the code itself stops a plan.

use std::rc::Rc;

use renderlint_parser::ast::{Expr, Name};
use renderlint_parser::hcl::Block;

use super::run::{Instance, Object, RootPlan};
use super::scope::InModule;
use crate::interpreter::Interpreter;
use crate::libraries::hcl::ENGINE;
use crate::value::{Condition, Shape, Value};
use crate::{FileId, Location};

impl<'a> RootPlan<'a> {
    /// That of the block whose `self` is among the names, or else that of the module's call.
    pub fn reached(&self, instance: &Instance<'a>, names: &[(Name, Value)]) -> Condition {
        let own = names.iter().find_map(|(name, value)| match value.shape() {
            Shape::Handle(index) if name == "self" => index.parse().ok(),
            _ => None,
        });
        let object = own.or(instance.caller).and_then(|index| self.object(index));
        object.map_or(Condition::Always(true), |object| object.reached.clone())
    }

    /// The condition under which the expression's value is true, or is neither zero nor empty.
    pub fn when_true(&self, instance: &Rc<Instance<'a>>, file: FileId, expr: &Expr, value: &Value) -> Condition {
        let scope = InModule { run: self, instance, variables: None, certain_call: None };
        Interpreter::new(self.unit, &ENGINE, &scope, file).when_true(value, Location { file, span: expr.span })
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
            let fails = self.when_true(instance, file, &test.value, &value).being(false);
            self.unit.add_stop(self.reached(instance, names).and(fails));
        }
    }
}
