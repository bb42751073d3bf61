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
        test("version version_compare any all subset issubset superset issuperset nan isnan uri url urn abs is_abs"),
        test("directory is_dir file is_file link is_link exists link_exists same_file is_same_file mount is_mount"),
        test("vault_encrypted vaulted_file a_module fqdn_valid ansible_type"),
        // Whether a task failed does not vary with what it read.
        test("failed failure succeeded success successful reachable unreachable timedout").runs(unknown),
        test("changed change skipped skip finished started").runs(unknown),
    ]
}

fn unknown(_: &mut Interpreter<'_>, _: &Call) -> Value {
    Value::unknown(Kind::Bool)
}

fn matches(call: &Call, anchored: bool) -> Value {
    pattern(call, 2, 3).map_or_else(|| call.derived(Kind::Bool), |pattern| regex::matches(call, &pattern, anchored))
}

fn truthy(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    if call.flag(1, "convert_bool", false) { call.derived(Kind::Bool) } else { logic::truthy(interpreter, call) }
}
