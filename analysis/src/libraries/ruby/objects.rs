//! What all objects answer to, numbers, and the functions of `Kernel`.

use renderlint_parser::ast::{CallStyle, Operator};

use super::{argument, plain, strings, yielded};
use crate::engine::{Row, filter, function, method, row, test};
use crate::escape::{Escape, JsonStyle};
use crate::interpreter::{Call, Interpreter, Truth, equal};
use crate::libraries::operations::{data, logic, numbers, text};
use crate::value::{Alphabet, Ask, Condition, Kind, Reads, Shape, Standing, Value};

pub(super) fn rows() -> Vec<Row> {
    vec![
        method("nil?").runs(|_, call| {
            logic::asked(Truth::of(&call.subject(), is_nil).value(&Reads::default()), call, Ask::NotNull, false)
        }),
        test("defined?").runs(|_, call| logic::is_defined(call, true)),
        method("is_a? kind_of? instance_of?").runs(|_, call| is_a(call, &argument(call, 1))),
        test("when").runs(when),
        filter("===").runs(|interpreter, call| {
            let swapped = call.arguments.iter().rev().cloned().collect();
            when(interpreter, &Call::within(call, "when", CallStyle::Test, swapped))
        }),
        method("respond_to?").runs(responds),
        method("class").runs(class).naming_type(),
        method("eql? equal?").runs(|_, call| logic::compared(call, Operator::Equal, [0, 1])),
        method("to_s to_str to_sym intern").runs(to_s),
        method("inspect").runs(inspect),
        method("to_json").runs(|_, call| data::serialised(call, Escape::JSON, false)),
        method("to_yaml").runs(to_yaml),
        method("tap").runs(|interpreter, call| {
            yielded(interpreter, call, &call.subject());
            call.subject().weakened(Standing::Vague)
        }),
        method("then yield_self").runs(|interpreter, call| yielded(interpreter, call, &call.subject())),
        method("call").runs(|interpreter, call| {
            call.subject().each(|callee| match callee.shape() {
                Shape::Function(closure) => interpreter.invoke(closure, call.after(1), &[]),
                _ => callee.clone().weakened(Standing::Vague),
            })
        }),
        method("to_i to_int").runs(|_, call| numbers::to_integer(&call.subject(), call.number(1, "", 10), Some(0))),
        function("Integer").runs(|_, call| numbers::to_integer(&call.subject(), None, None)),
        method("oct").runs(|_, call| numbers::to_integer(&call.subject(), Some(8), Some(0))),
        row("to_f Float").runs(numbers::float),
        method("times").runs(|_, call| numbers::range(call, Some(0), call.number(0, "", 0), Some(1))),
        method("upto").runs(|_, call| range(call, false)),
        row("Range.new").runs(|_, call| range(call, call.flag(2, "", false))),
        method("downto step each_index").runs(|_, call| numbers::range(call, None, None, None)),
        function("String").runs(text::string),
        function("format sprintf").runs(text::printf),
        function("raise fail abort").runs(|interpreter, _| {
            interpreter.stop(Condition::Always(true));
            Value::of(Shape::Null)
        }),
        function("Array").runs(|_, call| call.subject().each(as_list)),
        function("require require_relative include extend puts print warn private public module_function")
            .runs(|_, _| Value::of(Shape::Null)),
    ]
}

fn is_nil(value: &Value) -> Option<bool> {
    (!matches!(value.shape(), Shape::Unknown(Kind::Any))).then(|| value.is_unset())
}

fn is_a(call: &Call, class: &Value) -> Value {
    let Shape::Handle(class) = class.shape() else { return Value::unknown(Kind::Bool) };
    let class = class.rsplit("::").next().unwrap_or_default();
    // Whoever replaces a list or a map keeps its type, or the code around it would not work.
    let settled = call.subject().each(|value| match value.shape() {
        Shape::List(_) | Shape::Map(_) if value.standing() == Standing::Data => {
            value.clone().with(|facts| facts.standing = Standing::Fixed)
        }
        _ => value.clone(),
    });
    let call = &Call::within(call, &call.name, call.style, vec![settled]);
    logic::has_type(call, |value| match (class, value.shape()) {
        ("String", _) => Some(value.kind() == Kind::Text),
        // A symbol is a string to us, and data seldom holds one.
        ("Symbol", _) => (value.kind() != Kind::Text).then_some(false),
        ("Array" | "ImmutableArray", _) => Some(value.kind() == Kind::List),
        ("Hash" | "Mash" | "ImmutableMash", _) => Some(value.kind() == Kind::Map),
        ("Enumerable", _) => Some(matches!(value.kind(), Kind::List | Kind::Map)),
        ("NilClass", _) => Some(value.kind() == Kind::Null),
        ("Numeric", _) => Some(value.kind() == Kind::Number),
        ("Integer" | "Fixnum" | "Float", Shape::Unknown(Kind::Number)) => None,
        ("Integer" | "Fixnum", shape) => Some(matches!(shape, Shape::Int { .. })),
        ("Float", shape) => Some(matches!(shape, Shape::Float(_))),
        ("TrueClass" | "FalseClass", Shape::Unknown(Kind::Bool)) => None,
        ("TrueClass" | "FalseClass", shape) => Some(matches!(shape, Shape::Bool(b) if *b == (class == "TrueClass"))),
        _ => (value.kind() != Kind::Text).then_some(false),
    })
}

/// Whether the subject of a `case` takes the arm of the second argument.
fn when(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let test = argument(call, 1);
    match test.shape() {
        Shape::Handle(class) if class == "NilClass" => Truth::of(&call.subject(), is_nil).value(&Reads::default()),
        Shape::Handle(_) => is_a(call, &test),
        Shape::Null => Truth::of(&call.subject(), is_nil).value(&Reads::default()),
        Shape::Map(_) => strings::matches(interpreter, call),
        Shape::List(_) => call.derived(Kind::Bool),
        _ if test.standing() == Standing::Fixed && test.scalar_text().is_some() => {
            logic::asked(logic::verdict(call, |value| equal(value, &test)), call, Ask::Equals(test.clone()), true)
        }
        _ => logic::verdict(call, |value| equal(value, &test)),
    }
}

fn responds(_: &mut Interpreter<'_>, call: &Call) -> Value {
    let kinds: &[Kind] = match call.text(1, "", "").as_deref() {
        Some("each" | "map" | "to_a" | "sort") => &[Kind::List, Kind::Map],
        Some("join" | "to_ary") => &[Kind::List],
        Some("keys" | "each_pair" | "to_hash" | "key?" | "has_key?") => &[Kind::Map],
        Some("to_str" | "split" | "gsub") => &[Kind::Text],
        _ => return Value::unknown(Kind::Bool),
    };
    logic::has_kind(call, kinds)
}

fn class(_: &mut Interpreter<'_>, call: &Call) -> Value {
    call.subject().each(|value| {
        let name = match value.shape() {
            Shape::Bool(true) => "TrueClass",
            Shape::Bool(false) => "FalseClass",
            Shape::Int { .. } => "Integer",
            Shape::Float(_) => "Float",
            Shape::Null => "NilClass",
            _ if value.kind() == Kind::Text => "String",
            _ if value.kind() == Kind::List => "Array",
            _ if value.kind() == Kind::Map => "Hash",
            _ => return Value::unknown(Kind::Any),
        };
        Value::handle(name).weakened(value.standing())
    })
}

fn to_s(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    if plain(call, 1).is_some() {
        return call.derived(Kind::Text).with(|facts| facts.alphabet = Alphabet::ALPHANUMERIC);
    }
    call.subject().each(|value| match value.shape() {
        Shape::Null => value.reshaped(Shape::Str("".into())),
        Shape::Bool(holds) => value.reshaped(Shape::Str(holds.to_string().into())),
        Shape::Handle(name) => value.reshaped(Shape::Str(name.clone())),
        _ => text::string(interpreter, &Call { arguments: vec![value.clone()], ..call.clone() }),
    })
}

/// JSON's notation, but with no interpolation left for Ruby to run.
const INSPECTED: Escape = Escape::Json(JsonStyle { ascii: false, also: "#", pretty: false });

/// A string comes out much as in JSON. All else prints as it would anyway.
fn inspect(_: &mut Interpreter<'_>, call: &Call) -> Value {
    let is_printed = |value: &Value| matches!(value.kind(), Kind::List | Kind::Map | Kind::Number | Kind::Bool);
    // Asked for by name, a flat list's notation is meant: it is JSON's, and Python's.
    let is_flat = |value: &Value| {
        value.kind() == Kind::List && value.any_item().alternatives().iter().all(|item| item.kind() != Kind::Map)
    };
    let is_printed = |value: &Value| is_printed(value) && !is_flat(value);
    if call.subject().alternatives().iter().all(is_printed) {
        return call.subject();
    }
    call.subject().each(|value| match value.shape() {
        Shape::Null => value.reshaped(Shape::Str("nil".into())),
        _ if is_printed(value) => value.clone(),
        _ => value.escaped(INSPECTED, call.spot, call.spot_of(0)),
    })
}

/// A whole document, so a scalar has `--- ` before it.
pub(crate) fn to_yaml(_: &mut Interpreter<'_>, call: &Call) -> Value {
    let subject = call.subject();
    let yaml = data::serialised(call, data::YAML, false);
    let is_scalar = |value: &Value| match value.kind() {
        Kind::Any => value.facts().secret.is_some(),
        kind => kind == Kind::Text,
    };
    match subject.alternatives().iter().all(is_scalar) {
        true => yaml.escaped(Escape::Prefix("--- ".into()), call.spot, call.spot),
        false => yaml,
    }
}

fn range(call: &Call, excludes_end: bool) -> Value {
    if call.subject().kind() == Kind::Text {
        return Value::list_of(Value::spelled_with(Alphabet::ALPHANUMERIC));
    }
    let end = call.arguments.get(1).and_then(Value::integer).and_then(|end| end.checked_add((!excludes_end).into()));
    numbers::range(call, call.subject().integer(), end, Some(1))
}

fn as_list(value: &Value) -> Value {
    match (value.shape(), value.kind()) {
        (Shape::Null | Shape::Undefined, _) => Value::list(Vec::new(), None).weakened(value.standing()),
        (_, Kind::List | Kind::Map | Kind::Any) => value.clone(),
        _ => Value::list(vec![value.clone()], None).weakened(value.standing()),
    }
}
