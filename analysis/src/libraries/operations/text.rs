//! Strings.

use std::rc::Rc;

use smol_str::SmolStr;

use super::{computed, plain_constant};
use crate::escape::Escape;
use crate::interpreter::{self, Call, Interpreter};
use crate::limits;
use crate::value::{Alphabet, Facts, Hole, Kind, Piece, Shape, Spot, Standing, Value};

/// The value inside a string that holds nothing else.
pub(super) fn unwrapped(value: &Value) -> Option<Value> {
    let Shape::Text(text) = value.shape() else { return None };
    let [Piece::Hole(hole)] = text.pieces.as_slice() else { return None };
    Some(value.part(&hole.value))
}

/// A result that was computed from the text of `source`, whose facts it takes.
fn taken_from(source: &Value, result: &Value) -> Value {
    match source.shape() {
        Shape::Str(_) if result.kind() != Kind::Null => {
            source.reshaped(result.shape().clone()).with(|facts| facts.is_computed = true)
        }
        _ => computed(result.shape().clone(), source),
    }
}

/// Computes a result for each constant that the subject can be. `otherwise` is asked where that fails.
pub(crate) fn on_constants(
    interpreter: &Interpreter<'_>,
    call: &Call,
    compute: impl Fn(&str) -> Option<Value>,
    otherwise: impl Fn(&Value) -> Value,
) -> Value {
    let result = |source: &Value, text: &str| {
        let is_affordable =
            text.len() <= limits::CONSTANT_BYTES && interpreter.unit.spend(text.len() as u32 / 8, call.spot.at);
        Some(taken_from(source, &is_affordable.then(|| compute(text))??))
    };
    call.qualified(call.subject().each(|value| {
        // A secret's default stands for any secret, and a constant would forget that it is escaped.
        if value.has_secret() && matches!(value.shape(), Shape::Escaped(escaped) if escaped.escape.brings_quotes()) {
            return otherwise(value);
        }
        if let Some(text) = value.constant() {
            return result(value, &text).unwrap_or_else(|| otherwise(value));
        }
        if !matches!(value.shape(), Shape::Text(_) | Shape::Escaped(_)) {
            return otherwise(value);
        }
        // Its parts may each be one of a few constants. Which of them is today's is lost, but links still follow.
        let patterns = value.patterns();
        let known = patterns.iter().filter(|text| !text.contains('{')).filter_map(|text| result(value, text));
        Value::one_of(known.map(|known| known.weakened(Standing::Supposed)).chain([otherwise(value)]))
    }))
}

/// A change that may do anything to a string, so that only a constant says what comes of it.
pub(crate) fn transformed(
    interpreter: &Interpreter<'_>,
    call: &Call,
    change: impl Fn(&str) -> Option<String>,
) -> Value {
    let unknown = |value: &Value| Value::derived(Kind::Text, std::iter::once(value).chain(call.after(1)));
    let changed = |text: &str| change(text).filter(|text| text.len() <= limits::CONSTANT_BYTES).map(Value::str);
    on_constants(interpreter, call, changed, unknown)
}

/// Takes a part of a string.
pub(crate) fn cut(interpreter: &Interpreter<'_>, call: &Call, part: impl Fn(&str) -> Option<&str>) -> Value {
    on_constants(interpreter, call, |text| part(text).map(Value::str), substring)
}

/// Unknown text with no other characters than the value has.
fn same_alphabet(value: &Value) -> Value {
    let spelled = |alphabet: Alphabet| {
        computed(Shape::Unknown(Kind::Text), value).with(|facts| facts.alphabet = alphabet.clone())
    };
    match value.shape() {
        Shape::Bool(_) | Shape::Unknown(Kind::Bool) => spelled(Alphabet::ALPHANUMERIC),
        Shape::Int { .. } | Shape::Float(_) | Shape::Unknown(Kind::Number) => spelled(Alphabet::only(".-+")),
        Shape::Unknown(Kind::Any | Kind::Text) | Shape::Undefined => value.reshaped(Shape::Unknown(Kind::Text)),
        _ => Value::derived(Kind::Text, [value]),
    }
}

/// An unknown part of a string. That the whole has several lines says nothing of the part.
pub(crate) fn substring(value: &Value) -> Value {
    same_alphabet(value).with(|facts| {
        if let Alphabet::Any { lines, .. } = &mut facts.alphabet {
            *lines = false;
        }
    })
}

/// Any one of a string's characters.
pub(crate) fn characters(value: &Value) -> Value {
    let alphabet = plain_constant(value).map(|text| alphabet_of(&text));
    substring(value).with(|facts| facts.alphabet = alphabet.clone().unwrap_or(facts.alphabet.clone()))
}

pub(crate) fn alphabet_of(text: &str) -> Alphabet {
    let mut others: Vec<char> = text.chars().filter(|c| !c.is_ascii_alphanumeric()).collect();
    others.sort_unstable();
    others.dedup();
    Alphabet::Only(others.into_iter().collect())
}

/// A change of letter case, which keeps the holes and the escapes of a string.
struct Recase<'r> {
    change: fn(&str) -> String,
    booleans: (&'r str, &'r str),
    fuel: u32,
}

impl Recase<'_> {
    fn value(&mut self, value: &Value) -> Value {
        value.each(|value| {
            self.fuel = self.fuel.saturating_sub(1);
            let changed = |text: &str| taken_from(value, &Value::str((self.change)(text)));
            let spelt = |word: &str| changed(word).with(|facts| facts.alphabet = Alphabet::ALPHANUMERIC);
            match value.shape() {
                Shape::Bool(holds) => spelt(if *holds { self.booleans.0 } else { self.booleans.1 }),
                Shape::Unknown(Kind::Bool) => Value::one_of([self.booleans.0, self.booleans.1].map(spelt)),
                Shape::Str(text) if text.len() <= limits::CONSTANT_BYTES => changed(text),
                Shape::Int { .. } | Shape::Float(_) => value.clone(),
                Shape::Escaped(escaped) if escaped.escape.serialises() => value.clone(),
                _ if self.fuel == 0 => same_alphabet(value),
                Shape::Escaped(escaped) => {
                    let inner = self.value(&escaped.inner);
                    value.reshaped(inner.escaped(escaped.escape.clone(), escaped.call, escaped.operand).shape().clone())
                }
                Shape::Text(text) => match (unwrapped(value), value.constant()) {
                    (Some(inner), _) => self.value(&inner),
                    (_, Some(text)) => changed(&text),
                    _ => match text.pieces.iter().map(|piece| self.piece(piece)).collect::<Option<Vec<_>>>() {
                        Some(pieces) if text.is_output => value.part(&Value::output(pieces)),
                        Some(pieces) => value.part(&Value::concat(pieces)).depending_on(&value.facts().reads),
                        None => same_alphabet(value),
                    },
                },
                _ => same_alphabet(value),
            }
        })
    }

    fn piece(&mut self, piece: &Piece) -> Option<Piece> {
        match piece {
            Piece::Literal(text, at) => Some(Piece::Literal((self.change)(text).into(), *at)),
            Piece::Hole(hole) => Some(Piece::Hole(Rc::new(Hole { value: self.value(&hole.value), ..**hole }))),
            Piece::Branch(_) | Piece::Loop(_) => None,
        }
    }
}

fn recased(interpreter: &Interpreter<'_>, call: &Call, change: fn(&str) -> String) -> Value {
    Recase { change, booleans: interpreter.engine.notation.booleans, fuel: 200 }.value(&call.subject())
}

pub(crate) fn lower(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    recased(interpreter, call, str::to_lowercase)
}

pub(crate) fn upper(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    recased(interpreter, call, str::to_uppercase)
}

fn capitalized(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).collect::<String>() + &characters.as_str().to_lowercase()
}

pub(crate) fn capitalize(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    recased(interpreter, call, capitalized)
}

pub(crate) fn title(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    recased(interpreter, call, |text| text.split_inclusive([' ', '\t', '\n', '-', '(']).map(capitalized).collect())
}

/// The value as the engine prints it. It stays a hole, so its type is still evidence.
pub(crate) fn string(_: &mut Interpreter<'_>, call: &Call) -> Value {
    call.subject().each(|value| match value.kind() {
        Kind::Text => value.clone(),
        _ => Value::concat(vec![Piece::operand(value.clone(), call.spot_of(0))]).weakened(value.standing()),
    })
}

/// Replaces every `from`. It is one escape over the whole subject, so that a fix finds the call.
pub(crate) fn replaced(interpreter: &Interpreter<'_>, call: &Call, from: &str, to: &str) -> Value {
    if from.is_empty() || to.len() > limits::INSERTED_BYTES {
        let fits = |text: &str| (text.matches(from).count() + 1) * to.len() <= limits::CONSTANT_BYTES;
        return transformed(interpreter, call, |text| fits(text).then(|| text.replace(from, to)));
    }
    call.qualified(call.escaped(Escape::Replace(from.to_owned().into(), to.to_owned().into())))
}

/// `replace(subject, old, new, count)`.
pub(crate) fn replace(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let argument = |position, name| plain_constant(call.argument(position, name)?);
    match (argument(1, "old"), argument(2, "new"), call.number(3, "count", -1)) {
        (Some(from), Some(to), Some(..0)) => replaced(interpreter, call, &from, &to),
        (Some(from), Some(to), Some(count @ 0..16)) => {
            transformed(interpreter, call, |text| Some(text.replacen(from.as_str(), &to, count as usize)))
        }
        _ => call.derived(Kind::Text),
    }
}

/// Drops white space, or the characters of the second argument, at the start, the end or both.
pub(crate) fn stripped(interpreter: &Interpreter<'_>, call: &Call, start: bool, end: bool) -> Value {
    if start && end && call.given(1, "chars").is_none() {
        return call.escaped(Escape::Trim);
    }
    let Some(dropped) = call.text(1, "chars", " \t\r\n") else { return call.derived(Kind::Text) };
    let is_dropped = |c| dropped.contains(c);
    cut(interpreter, call, |text| {
        let text = if start { text.trim_start_matches(is_dropped) } else { text };
        Some(if end { text.trim_end_matches(is_dropped) } else { text })
    })
}

pub(crate) fn trim(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    stripped(interpreter, call, true, true)
}

pub(crate) fn remove_prefix(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    cut(interpreter, call, |text| Some(text.strip_prefix(&*call.text(1, "", "")?).unwrap_or(text)))
}

pub(crate) fn indented(call: &Call, width: Option<i64>, first: bool, newline: bool) -> Value {
    match width.and_then(|width| usize::try_from(width).ok()).filter(|width| *width <= limits::INSERTED_BYTES) {
        Some(width) => call.escaped(Escape::Indent { width, first, newline }),
        None => call.derived(Kind::Text),
    }
}

pub(crate) fn prefixed(call: &Call, prefix: Option<SmolStr>) -> Value {
    match prefix.filter(|prefix| prefix.len() <= limits::INSERTED_BYTES) {
        Some(prefix) => call.escaped(Escape::Prefix(prefix.to_string().into())),
        None => call.derived(Kind::Text),
    }
}

/// `split` gives the parts of a constant.
pub(crate) fn split_by(interpreter: &Interpreter<'_>, call: &Call, split: impl Fn(&str) -> Option<Vec<&str>>) -> Value {
    let parts = |text: &str| Some(Value::list(split(text)?.into_iter().map(Value::str).collect(), None));
    let unknown = |value: &Value| {
        let list = Value::list_of(substring(value));
        list.weakened(value.standing().max(Standing::Data)).depending_on(&value.all_reads())
    };
    // The number of parts would tell something of a secret.
    if interpreter.unit.is_preview() && call.subject().has_secret() {
        return unknown(&call.subject());
    }
    on_constants(interpreter, call, parts, unknown)
}

/// The subject is a C-style format, which the other arguments fill in.
pub(crate) fn printf(_: &mut Interpreter<'_>, call: &Call) -> Value {
    let arguments: Vec<(Value, Spot)> =
        call.arguments.iter().cloned().zip(call.spots.iter().copied()).skip(1).collect();
    match call.named.is_empty() {
        true => interpreter::printf(&call.subject(), call.spot_of(0), &arguments),
        false => call.derived(Kind::Text),
    }
}

/// Decoded text can hold what the encoding could not.
pub(crate) fn decoded(_: &mut Interpreter<'_>, call: &Call) -> Value {
    call.subject().each(|value| {
        let Facts { meaning, alphabet, .. } = value.subject().facts();
        computed(Shape::Unknown(Kind::Text), value).with(|facts| {
            facts.meaning = *meaning;
            if matches!(alphabet, Alphabet::Any { .. }) {
                facts.alphabet = alphabet.clone();
            }
        })
    })
}
