//! Sprig's arithmetic, which makes a number of anything.

use serde_json::Value as Data;

use crate::interpreter::Interpreter;
use crate::libraries::operations::numbers::all_of_range;
use crate::value::{Shape, Value};

pub(super) fn compute(interpreter: &Interpreter<'_>, name: &str, arguments: &[Value]) -> Option<Value> {
    let float = |value: &Value| {
        Some(match interpreter.revealed(value)? {
            Data::String(text) => text.parse().unwrap_or(0.0),
            Data::Bool(holds) => f64::from(holds),
            data => data.as_f64().unwrap_or(0.0),
        })
    };
    let whole = |value: &Value| match interpreter.revealed(value)? {
        Data::String(text) if text.len() > 1 && text.starts_with('0') || text.contains('.') => None,
        Data::String(text) => Some(text.parse().unwrap_or(0)),
        data => data.as_i64().or_else(|| Some(float(value)? as i64)),
    };
    let wholes = |step: fn(i64, i64) -> Option<i64>| {
        arguments.iter().map(whole).reduce(|a, b| step(a?, b?)).flatten().map(Value::int)
    };
    let of_float = |number: f64| number.is_finite().then(|| Value::of(Shape::Float(number)));
    // Sprig works these out in decimal, so a binary fraction's error must not show.
    let floats = |step: fn(f64, f64) -> f64| {
        let result = arguments.iter().map(float).reduce(|a, b| Some(step(a?, b?)))??;
        of_float(Some(format!("{result:.12}").parse().ok()?).filter(|near: &f64| (near - result).abs() < 1e-14)?)
    };
    match (name, arguments) {
        ("int" | "int64", [value]) => whole(value).map(Value::int),
        ("float64", [value]) => of_float(float(value)?),
        ("add1", [value]) => whole(value)?.checked_add(1).map(Value::int),
        ("add", _) => wholes(i64::checked_add),
        ("sub", _) => wholes(i64::checked_sub),
        ("mul", _) => wholes(i64::checked_mul),
        ("div", _) => wholes(i64::checked_div),
        ("mod", _) => wholes(i64::checked_rem),
        ("max" | "biggest", _) => wholes(|a, b| Some(a.max(b))),
        ("min", _) => wholes(|a, b| Some(a.min(b))),
        ("addf", _) => floats(|a, b| a + b),
        ("subf", _) => floats(|a, b| a - b),
        ("mulf", _) => floats(|a, b| a * b),
        ("divf", _) => floats(|a, b| a / b),
        ("maxf", _) => floats(f64::max),
        ("minf", _) => floats(f64::min),
        ("floor", [value]) => of_float(float(value)?.floor()),
        ("ceil", [value]) => of_float(float(value)?.ceil()),
        ("len", [value]) => Some(Value::int(interpreter.revealed(value)?.as_str()?.len() as i64)),
        ("until", [end]) => all_of_range(0, end.integer()?, if end.integer()? < 0 { -1 } else { 1 }),
        ("untilStep", [start, end, step]) => all_of_range(start.integer()?, end.integer()?, step.integer()?),
        _ => None,
    }
}
