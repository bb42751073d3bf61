//! Jinja's own tests.

use renderlint_parser::ast::Operator;

use crate::engine::{Row, test};
use crate::interpreter::Call;
use crate::libraries::operations::logic::{asked, compared, has_kind, has_type, is_defined, verdict};
use crate::value::{Ask, Kind, Shape, Value};

pub(super) fn rows() -> Vec<Row> {
    vec![
        test("defined").runs(|_, call| is_defined(call, true)),
        test("undefined").runs(|_, call| is_defined(call, false)),
        test("none").runs(|_, call| asked(has_kind(call, &[Kind::Null]), call, Ask::NotNull, false)),
        test("boolean").runs(|_, call| has_kind(call, &[Kind::Bool])),
        test("string").runs(|_, call| has_kind(call, &[Kind::Text])),
        test("mapping").runs(|_, call| has_kind(call, &[Kind::Map])),
        // In Python a boolean is a number.
        test("number").runs(|_, call| has_kind(call, &[Kind::Number, Kind::Bool])),
        test("iterable sequence").runs(|_, call| has_kind(call, &[Kind::Text, Kind::List, Kind::Map])),
        test("integer").runs(|_, call| is_exactly(call, Kind::Number, |shape| matches!(shape, Shape::Int { .. }))),
        test("float").runs(|_, call| is_exactly(call, Kind::Number, |shape| matches!(shape, Shape::Float(_)))),
        test("true").runs(|_, call| is_boolean(call, true)),
        test("false").runs(|_, call| is_boolean(call, false)),
        test("sameas").runs(|_, call| match call.after(1).first().map(Value::shape) {
            Some(Shape::Bool(wanted)) => call.qualified(is_boolean(call, *wanted)),
            _ => compared(call, Operator::Equal, [0, 1]),
        }),
        test("eq equalto ==").runs(|_, call| compared(call, Operator::Equal, [0, 1])),
        test("ne !=").runs(|_, call| compared(call, Operator::NotEqual, [0, 1])),
        test("lt lessthan <").runs(|_, call| compared(call, Operator::Less, [0, 1])),
        test("le <=").runs(|_, call| compared(call, Operator::LessOrEqual, [0, 1])),
        test("gt greaterthan >").runs(|_, call| compared(call, Operator::Greater, [0, 1])),
        test("ge >=").runs(|_, call| compared(call, Operator::GreaterOrEqual, [0, 1])),
        test("in").runs(|_, call| compared(call, Operator::In, [0, 1])),
        test("even").runs(|_, call| verdict(call, |value| Some(value.integer()? % 2 == 0))),
        test("odd").runs(|_, call| verdict(call, |value| Some(value.integer()? % 2 != 0))),
    ]
}

fn is_exactly(call: &Call, kind: Kind, holds: impl Fn(&Shape) -> bool) -> Value {
    has_type(call, |value| match value.shape() {
        Shape::Unknown(own) if *own == kind => None,
        shape => Some(holds(shape)),
    })
}

fn is_boolean(call: &Call, wanted: bool) -> Value {
    is_exactly(call, Kind::Bool, |shape| matches!(shape, Shape::Bool(holds) if *holds == wanted))
        .depending_on(&call.subject().deciding_reads())
}
