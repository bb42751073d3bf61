//! Binary operators, and `printf`.

use std::cmp::Ordering;

use renderlint_parser::ast::Operator;

use super::Truth;
use super::questions::question;
use crate::escape::Escape;
use crate::value::{Alphabet, Kind, Misprint, Piece, Read, Shape, Spot, Standing, Value};

pub(crate) fn apply(operator: Operator, [(left, left_spot), (right, right_spot)]: [(Value, Spot); 2]) -> Value {
    let is = |kind| [&left, &right].iter().any(|side| side.alternatives().iter().any(|value| value.kind() == kind));
    let ordered = |wanted: fn(Ordering) -> bool| {
        compare(&left, &right, |a, b| Some(wanted(number(a)?.partial_cmp(&number(b)?)?)))
    };
    let answer = |result: Value| match question(operator, (&left, left_spot), (&right, right_spot)) {
        Some(question) => result.derived_by(|| question),
        None => result,
    };
    match operator {
        Operator::Equal => answer(compare(&left, &right, equal)),
        Operator::NotEqual => answer(compare(&left, &right, |a, b| equal(a, b).map(|same| !same))),
        Operator::Less => answer(ordered(Ordering::is_lt)),
        Operator::LessOrEqual => answer(ordered(Ordering::is_le)),
        Operator::Greater => answer(ordered(Ordering::is_gt)),
        Operator::GreaterOrEqual => answer(ordered(Ordering::is_ge)),
        Operator::In => answer(compare(&left, &right, is_in)),
        Operator::Add if is(Kind::List) && is(Kind::Text) => {
            Value::derived(Kind::Any, [&left, &right]).weakened(Standing::Vague)
        }
        Operator::Add if is(Kind::List) => left.chained(&right),
        Operator::Add if is(Kind::Map) => Value::merged(vec![left, right]),
        Operator::Subtract if left.kind() == Kind::List => left.weakened(Standing::Data),
        Operator::Remainder if left.kind() == Kind::Text => {
            let arguments = match right.shape() {
                Shape::List(list) => {
                    list.items.iter().map(|item| (right.part(item), Spot::at(right_spot.at))).collect()
                }
                _ => vec![(right.clone(), right_spot)],
            };
            printf(&left, left_spot, &arguments)
        }
        Operator::Concat => joined([(left, left_spot), (right, right_spot)]),
        Operator::Add if is(Kind::Text) => joined([(left, left_spot), (right, right_spot)]),
        _ => arithmetic(operator, &left, &right),
    }
}

pub(super) fn joined(operands: impl IntoIterator<Item = (Value, Spot)>) -> Value {
    let mut pieces = Vec::new();
    for (value, spot) in operands {
        let is_anonymous =
            value.facts().name.is_none() && value.facts().secret.is_none() && value.facts().reads.is_empty();
        match value.shape() {
            Shape::Str(text) if is_anonymous && value.standing() == Standing::Fixed => {
                pieces.push(Piece::Literal(text.clone(), spot.at));
            }
            Shape::Text(text) if is_anonymous && !text.is_output && text.pieces.len() < 64 => {
                pieces.extend(text.pieces.iter().cloned());
            }
            _ => pieces.push(Piece::operand(value, spot)),
        }
    }
    Value::concat(pieces)
}

fn number(value: &Value) -> Option<f64> {
    match value.shape() {
        Shape::Int { value, .. } => Some(*value as f64),
        Shape::Float(value) => Some(*value),
        _ => None,
    }
}

fn arithmetic(operator: Operator, left: &Value, right: &Value) -> Value {
    let exact = left.integer().zip(right.integer()).and_then(|(a, b)| match operator {
        Operator::Add => a.checked_add(b),
        Operator::Subtract => a.checked_sub(b),
        Operator::Multiply => a.checked_mul(b),
        Operator::FloorDivide if b > 0 => a.checked_div_euclid(b),
        Operator::Remainder if b > 0 => a.checked_rem_euclid(b),
        Operator::Power => a.checked_pow(u32::try_from(b).ok()?),
        _ => None,
    });
    let kinds = [left.kind(), right.kind()];
    let is_number = match operator {
        Operator::Add | Operator::Subtract => kinds.contains(&Kind::Number),
        Operator::Multiply => !kinds.contains(&Kind::Text) && !kinds.contains(&Kind::List),
        _ => true,
    };
    let result = Value::derived(if is_number { Kind::Number } else { Kind::Any }, [left, right]);
    exact.map_or_else(|| result.clone(), |value| result.reshaped(Shape::Int { value, octal: false }))
}

fn compare(left: &Value, right: &Value, holds: impl Fn(&Value, &Value) -> Option<bool>) -> Value {
    let truth = match Truth::of(left, |a| Truth::of(right, |b| holds(a, b)).today()) {
        Truth::Always(answer) if right.standing() > Standing::Fixed => Truth::Today(answer),
        truth => truth,
    };
    let mut reads = left.deciding_reads();
    reads.extend(&right.deciding_reads());
    truth.value(&reads)
}

/// Whether two alternatives are equal, where that is known.
pub(crate) fn equal(a: &Value, b: &Value) -> Option<bool> {
    let by_length = |a: usize, b: usize| if a == b { (a == 0).then_some(true) } else { Some(false) };
    match (a.shape(), b.shape()) {
        (Shape::Null, Shape::Null) => Some(true),
        (Shape::Undefined, Shape::Null) | (Shape::Null, Shape::Undefined) => None,
        (Shape::Undefined, Shape::Unknown(_) | Shape::Undefined) | (Shape::Unknown(_), Shape::Undefined) => None,
        (Shape::Undefined, _) | (_, Shape::Undefined) => Some(false),
        (Shape::Bool(a), Shape::Bool(b)) => Some(a == b),
        (Shape::Handle(a), Shape::Handle(b)) => Some(a == b),
        (Shape::List(a), Shape::List(b)) if a.rest.is_none() && b.rest.is_none() => {
            by_length(a.items.len(), b.items.len())
        }
        (Shape::Map(a), Shape::Map(b)) if a.rest.is_none() && b.rest.is_none() => {
            by_length(a.entries.len(), b.entries.len())
        }
        _ => match (a.kind(), b.kind()) {
            (Kind::Any, _) | (_, Kind::Any) | (Kind::Bool, Kind::Number) | (Kind::Number, Kind::Bool) => None,
            (Kind::Number, Kind::Number) => Some(number(a)? == number(b)?),
            (Kind::Text, Kind::Text) => Some(a.constant()? == b.constant()?),
            (a, b) => (a != b).then_some(false),
        },
    }
}

fn is_in(needle: &Value, whole: &Value) -> Option<bool> {
    match whole.shape() {
        Shape::List(list) => {
            let mut is_certain = list.rest.is_none();
            for item in &list.items {
                match equal(needle, item).filter(|_| item.standing() <= whole.standing().max(Standing::Fixed)) {
                    Some(true) => return Some(true),
                    Some(false) => {}
                    None => is_certain = false,
                }
            }
            is_certain.then_some(false)
        }
        Shape::Map(map) => {
            let key = needle.constant()?;
            let found = map.get(&key).is_some();
            (found || map.rest.is_none()).then_some(found)
        }
        _ => Some(whole.constant()?.contains(needle.constant()?.as_str())),
    }
}

/// Fills in a C-style format. `%s` and `%v` keep their argument as a hole, and `%q` quotes it.
pub(crate) fn printf(format: &Value, spot: Spot, arguments: &[(Value, Spot)]) -> Value {
    let unknown =
        || Value::derived(Kind::Text, std::iter::once(format).chain(arguments.iter().map(|(value, _)| value)));
    let Some(text) = format.constant() else { return unknown() };
    let mut pieces = Vec::new();
    let mut unused = arguments.iter();
    let mut rest = text.as_str();
    while let Some((literal, after)) = rest.split_once('%') {
        pieces.push(Piece::Literal(literal.into(), spot.at));
        let flags = after.find(|c: char| !c.is_ascii_digit() && !"+-#. ".contains(c));
        let Some((flags, verb)) = flags.and_then(|at| Some((at, after[at..].chars().next()?))) else {
            return unknown();
        };
        rest = &after[flags + verb.len_utf8()..];
        if verb == '%' {
            pieces.push(Piece::Literal("%".into(), spot.at));
            continue;
        }
        let Some((value, place)) = unused.next().filter(|_| verb.is_ascii_alphabetic()) else { return unknown() };
        let numbers = value.alternatives().iter().filter(|value| value.kind() == Kind::Number).map(Value::facts);
        let float = numbers.filter(|facts| facts.is_float).min_by_key(|facts| facts.standing);
        let refused = float.filter(|facts| facts.standing < Standing::Vague && !"vTbeEfFgGxX".contains(verb));
        let mut value = match verb {
            's' | 'v' => value.clone(),
            'q' => value.escaped(Escape::Quoted, spot, *place),
            'd' if let (0, Some(number)) = (flags, value.integer()) => Value::int(number).weakened(value.standing()),
            'd' | 'i' | 'o' | 'x' | 'X' | 'f' => {
                Value::derived(Kind::Text, [value]).with(|facts| facts.alphabet = Alphabet::only("."))
            }
            _ => Value::derived(Kind::Text, [value]),
        };
        if let Some(number) = refused {
            value = value.reading(Read::misprint(Misprint::Verb(verb), number, *place));
        }
        pieces.push(Piece::operand(value, *place));
    }
    pieces.push(Piece::Literal(rest.into(), spot.at));
    pieces.retain(|piece| !matches!(piece, Piece::Literal(text, _) if text.is_empty()));
    Value::concat(pieces).weakened(format.standing())
}
