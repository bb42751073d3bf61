//! Go's own functions, and Sprig's defaults, type tests and arithmetic.

use renderlint_parser::ast::Operator;

use crate::engine::{Row, row};
use crate::escape::Escape;
use crate::interpreter::{Call, Interpreter, operate};
use crate::libraries::operations::{logic, numbers, text};
use crate::value::{Alphabet, Ask, Condition, Kind, Piece, Shape, Standing, Value};

pub(super) fn rows() -> Vec<Row> {
    vec![
        row("eq").runs(equal),
        row("ne").runs(|_, call| logic::compared(call, Operator::NotEqual, [0, 1])),
        row("lt").runs(|_, call| logic::compared(call, Operator::Less, [0, 1])),
        row("le").runs(|_, call| logic::compared(call, Operator::LessOrEqual, [0, 1])),
        row("gt").runs(|_, call| logic::compared(call, Operator::Greater, [0, 1])),
        row("ge").runs(|_, call| logic::compared(call, Operator::GreaterOrEqual, [0, 1])),
        row("semverCompare").runs(super::versions::compare),
        row("len").runs(numbers::length),
        row("index").runs(|interpreter, call| {
            let keys = call.arguments.iter().zip(&call.spots).skip(1);
            keys.fold(call.subject(), |whole, (key, spot)| match key.shape() {
                // A key that a caller passed may be looked up in any table, so it says nothing of the value.
                Shape::Str(name) if key.facts().origin != Some(spot.at) => whole.field(name).weakened(key.standing()),
                _ => interpreter.index(&whole, key, call.spot),
            })
        }),
        row("slice").runs(|_, call| {
            call.subject().each(|whole| match whole.kind() {
                Kind::Text => text::substring(whole),
                _ => whole.clone().weakened(Standing::Data),
            })
        }),
        row("print").runs(|_, call| printed(call, "", "")),
        row("println").runs(|_, call| printed(call, " ", "\n")),
        row("printf").runs(printf).naming_type_with(TYPE_VERB),
        row("html").escapes(Escape::Xml { quotes: true }),
        row("urlquery").escapes(Escape::Url { keeps: "", space_as_plus: true }),
        row("js").runs(|_, call| call.escaped(Escape::backslash("\\'\""))),
        row("default coalesce").runs(first_filled),
        row("empty").runs(|interpreter, call| {
            logic::asked(logic::negated(interpreter, &call.subject()), call, Ask::Filled, false)
        }),
        row("deepEqual").runs(equal),
        row("fail").runs(|interpreter, _| {
            interpreter.stop(Condition::Always(true));
            Value::str("")
        }),
        row("kindIs typeIs typeIsLike").subject_last().runs(is_of_type),
        row("kindOf typeOf").runs(type_name).naming_type(),
        row("int int64 atoi").runs(integer).converts(),
        row("float64").runs(numbers::float),
        row("add").runs(|_, call| folded(call, Operator::Add)),
        row("sub").runs(|_, call| folded(call, Operator::Subtract)),
        row("mul").runs(|_, call| folded(call, Operator::Multiply)),
        row("until untilStep").runs(numbers::range_of_arguments),
    ]
}

/// `eq a b c` asks whether `a` is either.
fn equal(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let answers = (1..call.arguments.len()).map(|other| logic::compared(call, Operator::Equal, [0, other]));
    answers
        .reduce(|first, next| interpreter.first_that_is(true, &first, next))
        .unwrap_or_else(|| call.derived(Kind::Bool))
}

/// The arguments as one string.
pub(super) fn printed(call: &Call, between: &str, end: &str) -> Value {
    let literal = |text: &str| (!text.is_empty()).then(|| Piece::Literal(text.into(), call.spot.at));
    let mut pieces = Vec::new();
    for (index, (value, spot)) in call.arguments.iter().zip(&call.spots).enumerate() {
        pieces.extend(literal(between).filter(|_| index > 0));
        match value.shape() {
            Shape::Str(text) if value.facts().origin == Some(spot.at) => pieces.extend(literal(text)),
            _ => pieces.push(Piece::operand(value.clone(), *spot)),
        }
    }
    pieces.extend(literal(end));
    Value::concat(pieces)
}

/// `default` takes its fallback first and ignores a third argument. `coalesce` takes its fallback last.
fn first_filled(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let mut weakest_first = call.arguments.clone();
    match call.name.as_str() {
        "coalesce" => weakest_first.reverse(),
        _ => weakest_first.truncate(2),
    }
    let filled = weakest_first.into_iter().reduce(|fallback, value| interpreter.first_that_is(true, &value, fallback));
    filled.unwrap_or_else(|| call.subject())
}

fn is_of_type(_: &mut Interpreter<'_>, call: &Call) -> Value {
    let Some(name) = call.text(1, "", "") else { return Value::unknown(Kind::Bool) };
    let kind = match name.as_str() {
        "string" => Kind::Text,
        "bool" => Kind::Bool,
        "slice" | "[]interface {}" => Kind::List,
        "map" | "map[string]interface {}" => Kind::Map,
        "int" | "int64" | "float64" => Kind::Number,
        "invalid" | "<nil>" => {
            return logic::verdict(call, |it| (it.is_unset() || it.kind() != Kind::Any).then(|| it.is_unset()));
        }
        _ => return Value::unknown(Kind::Bool),
    };
    // Which of Go's types a number has depends on how it was supplied.
    logic::has_type(call, |value| match value.kind() {
        Kind::Number if value.facts().is_float => Some(name == "float64"),
        Kind::Number if kind == Kind::Number => None,
        own => Some(own == kind),
    })
}

const TYPE_VERB: &str = "%T";

fn printf(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    match &call.arguments[..] {
        [format, _] if format.constant().is_some_and(|it| it == TYPE_VERB) => type_name(interpreter, call),
        _ => text::printf(interpreter, call),
    }
}

fn type_name(_: &mut Interpreter<'_>, call: &Call) -> Value {
    call.arguments.last().cloned().unwrap_or_else(|| call.subject()).each(|value| {
        let [kind, name] = match value.kind() {
            Kind::Text => ["string"; 2],
            Kind::Bool => ["bool"; 2],
            Kind::Number if value.facts().is_float => ["float64"; 2],
            Kind::List => ["slice", "[]interface {}"],
            Kind::Map => ["map", "map[string]interface {}"],
            _ => return Value::spelled_with(Alphabet::ALPHANUMERIC),
        };
        Value::str(if call.name == "kindOf" { kind } else { name }).weakened(value.standing())
    })
}

fn integer(_: &mut Interpreter<'_>, call: &Call) -> Value {
    call.subject().each(|value| {
        let is_octal = call.name != "atoi" && value.constant().is_some_and(|text| text.starts_with('0'));
        numbers::to_integer(value, Some(if is_octal { 8 } else { 10 }), Some(0))
    })
}

fn folded(call: &Call, operator: Operator) -> Value {
    let terms = call.arguments.iter().map(|term| numbers::to_integer(term, Some(10), Some(0)));
    let result = terms.reduce(|left, right| operate(operator, [(left, call.spot), (right, call.spot)]));
    result.unwrap_or_else(|| call.derived(Kind::Number))
}
