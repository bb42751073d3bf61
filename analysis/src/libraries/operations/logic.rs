//! Tests, defaults and choices. Tests answer through `Truth::of`, which is all that narrowing needs.

use renderlint_parser::ast::Operator;

use super::{computed, plain_constant};
use crate::interpreter::{Call, Interpreter, Truth, operate};
use crate::value::{Ask, Derivation, Kind, Reads, Shape, Source, Standing, Value};

/// Whether `holds` is true of the subject.
pub(crate) fn verdict(call: &Call, holds: impl Fn(&Value) -> Option<bool>) -> Value {
    let mut reads = Reads::default();
    call.arguments.iter().for_each(|argument| reads.extend(&argument.deciding_reads()));
    call.qualified(Truth::of(&call.subject(), holds).value(&reads))
}

/// A test of the subject's type, which is the same on every run. `holds` is only asked about a known type.
pub(crate) fn has_type(call: &Call, holds: impl Fn(&Value) -> Option<bool>) -> Value {
    let truth = Truth::of(&call.subject(), |value| match value.shape() {
        Shape::Undefined => Some(false),
        _ if value.kind() == Kind::Any => None,
        _ => holds(value),
    });
    truth.value(&Reads::default())
}

pub(crate) fn has_kind(call: &Call, kinds: &[Kind]) -> Value {
    has_type(call, |value| Some(kinds.contains(&value.kind())))
}

/// The result of a call that gives `holds` where its subject answers yes.
pub(crate) fn asked(result: Value, call: &Call, ask: Ask, holds: bool) -> Value {
    result.derived_by(|| Derivation::Answer { subject: call.subject(), ask, holds, at: call.spot_of(0).at })
}

/// Whether the subject is defined, or with `false` whether it is not.
pub(crate) fn is_defined(call: &Call, holds: bool) -> Value {
    let truth = Truth::of(&call.subject(), |value| Ask::Defined.of(value).map(|is_defined| is_defined == holds));
    asked(truth.value(&Reads::default()), call, Ask::Defined, holds)
}

pub(crate) fn truthy(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let subject = call.subject();
    asked(interpreter.truth(&subject).value(&subject.deciding_reads()), call, interpreter.truth_ask(), true)
}

pub(crate) fn negated(interpreter: &Interpreter<'_>, value: &Value) -> Value {
    interpreter.truth(value).negated().value(&value.deciding_reads())
}

/// An operator between the arguments at two positions.
pub(crate) fn compared(call: &Call, operator: Operator, positions: [usize; 2]) -> Value {
    match positions.map(|position| Some((call.arguments.get(position)?.clone(), call.spot_of(position)))) {
        [Some(left), Some(right)] => operate(operator, [left, right]),
        _ => call.derived(Kind::Bool),
    }
}

/// Whether the subject stands in a relation to the string, or one of the list of strings, that follows it.
fn has_affix(call: &Call, holds: fn(&str, &str) -> bool) -> Value {
    let affixes: Option<Vec<_>> = match call.after(1) {
        [one] => match one.shape() {
            Shape::List(list) if list.rest.is_none() => list.items.iter().map(plain_constant).collect(),
            _ => plain_constant(one).map(|affix| vec![affix]),
        },
        _ => None,
    };
    verdict(call, |value| {
        let text = value.constant()?;
        Some(affixes.as_ref()?.iter().any(|affix| holds(&text, affix)))
    })
}

pub(crate) fn starts_with(_: &mut Interpreter<'_>, call: &Call) -> Value {
    has_affix(call, |text, affix| text.starts_with(affix))
}

pub(crate) fn ends_with(_: &mut Interpreter<'_>, call: &Call) -> Value {
    has_affix(call, |text, affix| text.ends_with(affix))
}

/// `value` where it is defined, and else `fallback`.
pub(crate) fn defined_or(value: &Value, fallback: &Value) -> Value {
    let either = value.each(|value| match value.shape() {
        Shape::Undefined if value.standing() == Standing::Fixed => fallback.clone().in_place_of(value),
        Shape::Undefined => Value::one_of([value.overriding(fallback), fallback.clone().in_place_of(value)]),
        Shape::Unknown(Kind::Any) => {
            let is_stored = value.facts().reads.has(Source::Stored);
            let value = if is_stored { stored_like(value, fallback) } else { value.clone() };
            Value::one_of([value, fallback.clone().weakened(Standing::Data)])
        }
        _ => value.clone(),
    });
    match either.is(value) || either.is(fallback) {
        true => either,
        false => either.derived_by(|| Derivation::Fallback {
            first: value.clone(),
            ask: Ask::Defined,
            second: fallback.clone(),
        }),
    }
}

/// A value that an earlier run stored was made as this run's fallback is, if that is generated.
pub(crate) fn stored_like(value: &Value, fallback: &Value) -> Value {
    match fallback.facts().reads.has(Source::Random) {
        true => value.clone().with(|facts| facts.alphabet.clone_from(&fallback.facts().alphabet)),
        false => value.clone(),
    }
}

pub(crate) fn choice(interpreter: &Interpreter<'_>, condition: &Value, yes: &Value, no: &Value) -> Value {
    let chosen = match interpreter.truth(condition) {
        Truth::Always(holds) => if holds { yes } else { no }.clone(),
        truth => Value::by_condition(
            [(true, yes), (false, no)].map(|(side, value)| value.clone().weakened(truth.standing_when(side))),
        ),
    };
    chosen.depending_on(&condition.deciding_reads())
}

/// A boolean, which is true for `true` and for a string or number that is one of `words`.
pub(crate) fn to_boolean(value: &Value, words: &[&str]) -> Value {
    let boolean = value.each(|value| {
        let value =
            super::text::unwrapped(value).filter(|inner| inner.alternatives().len() == 1).unwrap_or(value.clone());
        let holds = match value.shape() {
            Shape::Bool(holds) => Some(*holds),
            Shape::Null | Shape::List(_) | Shape::Map(_) => Some(false),
            Shape::Undefined if value.standing() == Standing::Fixed => Some(false),
            _ => value.constant().map(|text| words.iter().any(|word| text.eq_ignore_ascii_case(word))),
        };
        computed(holds.map_or(Shape::Unknown(Kind::Bool), Shape::Bool), &value)
    });
    match value.subject().used_at() {
        Some(at) => boolean.derived_by(|| Derivation::Answer { subject: value.clone(), ask: Ask::On, holds: true, at }),
        None => boolean.derived_by(|| Derivation::Conversion(value.clone())),
    }
}

/// The subject, after a check that fails the render unless it is defined.
pub(crate) fn required(_: &mut Interpreter<'_>, call: &Call) -> Value {
    call.subject().each(|value| match value.shape() {
        Shape::Undefined => value.reshaped(Shape::Unknown(Kind::Any)),
        _ => value.clone(),
    })
}

pub(crate) fn is_empty(value: &Value) -> Option<bool> {
    match value.shape() {
        Shape::List(list) => (list.rest.is_none() || !list.items.is_empty()).then_some(list.items.is_empty()),
        Shape::Map(map) => (map.rest.is_none() || !map.entries.is_empty()).then_some(map.entries.is_empty()),
        _ => Some(value.constant()?.is_empty()),
    }
}
