//! Ansible's tests.

use renderlint_parser::ast::Operator;

use super::filters::pattern;
use crate::engine::{Row, test};
use crate::interpreter::{Call, Interpreter};
use crate::libraries::operations::{logic, regex};
use crate::value::{Kind, Value};

pub(super) fn rows() -> Vec<Row> {
    vec![
        test("match").runs(|_, call| matches(call, true)),
        test("search").runs(|_, call| matches(call, false)),
        test("regex").runs(|_, call| match call.text(4, "match_type", "search").as_deref() {
            Some(how @ ("search" | "match")) => matches(call, how == "match"),
            _ => call.derived(Kind::Bool),
        }),
        test("contains").runs(|_, call| logic::compared(call, Operator::In, [1, 0])),
        test("truthy").runs(truthy),
        test("falsy").runs(|interpreter, call| {
            let holds = truthy(interpreter, call);
            logic::negated(interpreter, &holds)
        }),
    ]
}

fn matches(call: &Call, anchored: bool) -> Value {
    pattern(call, 2, 3).map_or_else(|| call.derived(Kind::Bool), |pattern| regex::matches(call, &pattern, anchored))
}

fn truthy(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    if call.flag(1, "convert_bool", false) { call.derived(Kind::Bool) } else { logic::truthy(interpreter, call) }
}
