//! Chance, and the edits that take it away.

use renderlint_parser::Span;

use super::{Sequence, computed};
use crate::evidence::Evidence;
use crate::evidence::names::Meaning;
use crate::interpreter::{Call, Interpreter};
use crate::value::{Alphabet, Kind, Read, Secret, Shape, Source, Value};
use crate::{Edit, Location};

/// A title, and an argument that makes a call stable. It must need no quoting in any embedding.
pub(crate) type Cure<'c> = (&'static str, &'c str);

/// The edit that gives the call one more argument, in a dialect that writes them in parentheses.
pub(crate) fn with_argument(
    interpreter: &Interpreter<'_>,
    call: &Call,
    (title, argument): Cure<'_>,
) -> Option<(&'static str, Vec<Edit>)> {
    let Location { file, span } = call.spot.at;
    let source = interpreter.unit.file(file).text().get(span.range())?;
    let (before, text) = match source.strip_suffix(')').map(str::trim_end) {
        Some(before) if before.ends_with('(') => (before, argument.to_owned()),
        Some(before) if before.ends_with(',') => (before, format!(" {argument}")),
        Some(before) => (before, format!(", {argument}")),
        None => (source.ends_with(call.name.as_str()).then_some(source)?, format!("({argument})")),
    };
    let at = span.range().start + before.len();
    Some((title, vec![Edit { at: Location { file, span: Span::new(at, at) }, text }]))
}

/// The value depends on its seed, or without one on chance.
pub(crate) fn seeded(
    interpreter: &Interpreter<'_>,
    call: &Call,
    value: Value,
    seed: Option<&Value>,
    cure: Option<Cure<'_>>,
) -> Value {
    if let Some(seed) = seed {
        return value.depending_on(&seed.all_reads());
    }
    // An argument that is there and null cannot be given again.
    let is_new = |(_, argument): &Cure<'_>| call.keyword(argument.split('=').next().unwrap_or_default()).is_none();
    let cure = cure.filter(is_new).and_then(|cure| with_argument(interpreter, call, cure));
    value.reading(Read { cure, ..Read::new(Source::Random, &call.name, call.spot) })
}

/// Any item of the subject, or any number below it.
pub(crate) fn pick(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    call.subject().each(|value| match value.kind() {
        Kind::Number => computed(Shape::Unknown(Kind::Number), value),
        Kind::Any => Value::derived(Kind::Any, [value]),
        _ => Sequence::of(interpreter, call, value).into_value().any_item().depending_on(&value.facts().reads),
    })
}

/// A hash as `crypt` writes it. It can be attacked offline, so it is as secret as the password.
pub(crate) fn password_hash(password: &Value) -> Value {
    Value::derived(Kind::Text, [password])
        .with(|facts| (facts.alphabet, facts.meaning) = (Alphabet::CRYPT, Meaning::SecretHash))
}

/// A secret that a call fetches or makes.
pub(crate) fn secret(call: &Call, kind: Kind, why: Evidence) -> Value {
    let at = call.spot.at;
    Value::data(kind).defined_at(at).secret(&Secret::new(why, Some(at)))
}
