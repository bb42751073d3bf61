//! Numbers.

use super::{computed, plain_constant};
use crate::interpreter::{Call, Interpreter};
use crate::limits;
use crate::value::{Derivation, Kind, Shape, Standing, Value};

fn whole(value: i64) -> Shape {
    Shape::Int { value, octal: false }
}

/// An integer. A string is read in `radix`, and one that is no number gives `fallback`.
pub(crate) fn to_integer(value: &Value, radix: Option<i64>, fallback: Option<i64>) -> Value {
    let radix = radix.filter(|radix| (2..=36).contains(radix)).map(|radix| radix as u32);
    let parse = |text: &str| match text.contains(|c: char| c.is_ascii_digit()) || radix != Some(10) {
        true => i64::from_str_radix(text.trim(), radix?).ok(),
        false => fallback,
    };
    value.each(|value| {
        let number = match value.shape() {
            Shape::Int { .. } if value.facts().is_float => return value.clone().with(|facts| facts.is_float = false),
            Shape::Int { .. } => return value.clone(),
            Shape::Bool(holds) => Some(i64::from(*holds)),
            Shape::Float(number) => Some(*number as i64),
            Shape::Null => fallback,
            _ => plain_constant(value).and_then(|text| parse(&text)),
        };
        computed(number.map_or(Shape::Unknown(Kind::Number), whole), value)
    })
}

pub(crate) fn float(_: &mut Interpreter<'_>, call: &Call) -> Value {
    call.subject().each(|value| {
        let number = match value.shape() {
            Shape::Float(number) => Some(*number),
            _ => plain_constant(value)
                .and_then(|text| text.trim().parse().ok())
                .filter(|number: &f64| number.is_finite()),
        };
        computed(number.map_or(Shape::Unknown(Kind::Number), Shape::Float), value)
    })
}

/// How many items or characters there are, which depends neither on their order nor on what the items hold.
pub(crate) fn length(_: &mut Interpreter<'_>, call: &Call) -> Value {
    let length = call.subject().each(|value| {
        let count = match value.shape() {
            Shape::List(list) if list.rest.is_none() => Some(list.items.len()),
            Shape::Map(map) if map.rest.is_none() => Some(map.entries.len()),
            Shape::Undefined if value.standing() == Standing::Fixed => Some(0),
            _ if value.kind() == Kind::Text => value.constant().map(|text| text.chars().count()),
            _ => None,
        };
        let count = Value::of(count.map_or(Shape::Unknown(Kind::Number), |count| whole(count as i64)));
        count.weakened(value.standing()).depending_on(&value.deciding_reads().without_order())
    });
    length.derived_by(|| Derivation::Length(call.subject()))
}

/// The integers from `start` up to, and without, `end`. Each bound is `None` where it is unknown.
pub(crate) fn range(call: &Call, start: Option<i64>, end: Option<i64>, step: Option<i64>) -> Value {
    let unknown = call.derived(Kind::Number);
    let (Some(start), Some(end), Some(step)) = (start, end, step.filter(|step| *step != 0)) else {
        return computed(Value::list_of(Value::unknown(Kind::Number)).shape().clone(), &unknown);
    };
    let numbers = std::iter::successors(Some(start), |number| number.checked_add(step));
    let mut numbers = numbers.take_while(|number| if step > 0 { *number < end } else { *number > end });
    let items = numbers.by_ref().take(limits::RANGE_ITEMS).map(Value::int).collect();
    computed(Value::list(items, numbers.next().map(|_| Value::unknown(Kind::Number))).shape().clone(), &unknown)
}

/// `range(end)`, or `range(start, end, step)`.
pub(crate) fn range_of_arguments(_: &mut Interpreter<'_>, call: &Call) -> Value {
    match call.arguments.len() {
        1 => range(call, Some(0), call.number(0, "", 0), Some(1)),
        _ => range(call, call.number(0, "", 0), call.number(1, "", 0), call.number(2, "", 1)),
    }
}

/// As `range`, with every number, for a preview.
pub(crate) fn all_of_range(start: i64, end: i64, step: i64) -> Option<Value> {
    let numbers = std::iter::successors(Some(start), |number| number.checked_add(step));
    let numbers = numbers.take_while(|number| if step > 0 { *number < end } else { *number > end });
    let items = Vec::from_iter(numbers.take(limits::PREVIEWED_RANGE + 1).map(Value::int));
    (items.len() <= limits::PREVIEWED_RANGE).then(|| Value::list(items, None))
}
