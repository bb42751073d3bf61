//! What a Jinja template sees of Python: the methods of strings, lists and dicts, and the `re` module's notation.

use crate::engine::{Row, method};
use crate::interpreter::{Call, Interpreter};
use crate::libraries::operations::maps::Merge;
use crate::libraries::operations::regex::{Insert, escaped_character};
use crate::libraries::operations::{Sequence, lists, logic, maps, text};
use crate::value::{Kind, Piece, Shape, Standing, Value};

pub(super) fn rows() -> Vec<Row> {
    vec![
        method("lower casefold").runs(text::lower).converts(),
        method("upper").runs(text::upper),
        method("capitalize").runs(text::capitalize),
        method("title").runs(text::title),
        method("strip").runs(text::trim).converts(),
        method("lstrip").runs(|interpreter, call| text::stripped(interpreter, call, true, false)),
        method("rstrip").runs(|interpreter, call| text::stripped(interpreter, call, false, true)),
        method("removeprefix").runs(text::remove_prefix),
        method("removesuffix").runs(|interpreter, call| {
            text::cut(interpreter, call, |text| Some(text.strip_suffix(&*call.text(1, "", "")?).unwrap_or(text)))
        }),
        method("replace").runs(text::replace),
        method("split").runs(split),
        method("rsplit").runs(|interpreter, call| split_from(interpreter, call, true)),
        method("splitlines")
            .runs(|interpreter, call| text::split_by(interpreter, call, |text| Some(text.lines().collect()))),
        method("partition rpartition").runs(|interpreter, call| text::split_by(interpreter, call, |_| None)),
        method("startswith").runs(logic::starts_with),
        method("endswith").runs(logic::ends_with),
        method("find").runs(find),
        method("format").runs(format),
        method("join").runs(|interpreter, call| {
            let join =
                |list: &Value| lists::joined(&Sequence::of(interpreter, call, list), Some(&call.subject()), call);
            argument(call, 1).each(join)
        }),
        method("cycle").runs(|_, call| Value::one_of(call.after(1).iter().cloned()).weakened(Standing::Data)),
        method("items iteritems").runs(maps::items).converts(),
        method("keys iterkeys").runs(maps::keys).converts(),
        method("values itervalues").runs(maps::values).converts(),
        method("get")
            .runs(|interpreter, call| maps::value_or(interpreter, call, &argument(call, 1), call.arguments.get(2))),
        method("append").mutates().runs(|interpreter, call| changed(lists::append(interpreter, call), interpreter)),
        method("insert").mutates().runs(|interpreter, call| {
            let longer = lists::extended(&call.subject(), &Value::list(vec![argument(call, 2)], None));
            changed(longer.weakened(Standing::Data), interpreter)
        }),
        method("extend")
            .mutates()
            .runs(|interpreter, call| changed(lists::extended(&call.subject(), &argument(call, 1)), interpreter)),
        method("remove reverse clear")
            .mutates()
            .runs(|interpreter, call| changed(call.subject().weakened(Standing::Data), interpreter)),
        method("sort").mutates().runs(|interpreter, call| {
            changed(lists::sort_with(interpreter, call, false, call.flag(1, "reverse", false)), interpreter)
        }),
        method("update").mutates().runs(|interpreter, call| {
            let more = dict(interpreter, &Call { arguments: call.after(1).to_vec(), ..call.clone() });
            changed(Merge::default().apply(interpreter, call, &call.subject(), &more), interpreter)
        }),
        method("pop").mutates().runs(pop),
        method("setdefault").mutates().runs(setdefault),
    ]
}

fn argument(call: &Call, position: usize) -> Value {
    call.arguments.get(position).cloned().unwrap_or_else(|| Value::unknown(Kind::Any))
}

/// The index of a substring in characters, or -1.
fn find(_: &mut Interpreter<'_>, call: &Call) -> Value {
    let (subject, part) = (call.subject(), argument(call, 1));
    match (subject.shape(), part.shape(), call.arguments.len()) {
        (Shape::Str(text), Shape::Str(sought), 2) if !subject.has_secret() => {
            let index = text.find(sought.as_str()).map_or(-1, |at| text[..at].chars().count() as i64);
            Value::int(index).weakened(subject.standing().max(part.standing()))
        }
        _ => call.derived(Kind::Number),
    }
}

/// A method that changes its subject gives `None`.
fn changed(subject: Value, interpreter: &mut Interpreter<'_>) -> Value {
    interpreter.change_subject(subject);
    Value::of(Shape::Null)
}

fn pop(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let (subject, key) = (call.subject(), call.arguments.get(1).cloned().unwrap_or_else(|| Value::int(-1)));
    let taken = maps::value_or(interpreter, call, &key, call.arguments.get(2));
    let left = subject.each(|whole| match (whole.shape(), key.integer()) {
        (Shape::List(_), index) => {
            let mut list = Sequence::of(interpreter, call, whole);
            let at = index.map(|index| if index < 0 { index + list.items.len() as i64 } else { index });
            match at.and_then(|at| usize::try_from(at).ok()).filter(|at| *at < list.items.len() && list.rest.is_none())
            {
                Some(at) => drop(list.items.remove(at)),
                None => list = list.scrambled(),
            }
            list.into_value()
        }
        _ => maps::without(whole, &key),
    });
    interpreter.change_subject(left);
    taken
}

fn setdefault(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let key = argument(call, 1);
    let fallback = call.arguments.get(2).cloned().unwrap_or_else(|| Value::of(Shape::Null));
    let value = maps::value_or(interpreter, call, &key, Some(&fallback));
    // The caller may go on to change the value in place.
    interpreter
        .change_subject(call.subject().with_field(key.constant().as_ref(), &value.clone().weakened(Standing::Data)));
    value
}

/// From a map or a list of pairs, and from named arguments.
pub(super) fn dict(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let named = interpreter.map_of(call.named.iter().map(|(name, value)| (Value::str(name.clone()), value.clone())));
    let Some(source) = call.arguments.first() else { return named.defined_at(call.spot.at) };
    let map = source.each(|source| match source.shape() {
        Shape::List(_) => {
            let pairs = Sequence::of(interpreter, call, source);
            maps::from_pairs(interpreter, &pairs)
        }
        _ => source.clone(),
    });
    // Any further argument is spread out with `**`.
    let map = call.after(1).iter().fold(map, |map, more| Merge::default().apply(interpreter, call, &map, more));
    if call.named.is_empty() { map } else { Merge::default().apply(interpreter, call, &map, &named) }
}

pub(crate) fn split(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    split_from(interpreter, call, false)
}

fn split_from(interpreter: &Interpreter<'_>, call: &Call, from_end: bool) -> Value {
    text::split_by(interpreter, call, |text| {
        let most = usize::try_from(call.number(2, "maxsplit", -1)?).ok().map(|splits| splits + 1);
        match (call.text(1, "sep", "")?.as_str(), most) {
            ("", None) => Some(text.split_whitespace().collect()),
            ("", Some(_)) => None,
            (separator, Some(most)) if from_end => {
                let mut parts: Vec<_> = text.rsplitn(most, separator).collect();
                parts.reverse();
                Some(parts)
            }
            (separator, most) => Some(text.splitn(most.unwrap_or(usize::MAX), separator).collect()),
        }
    })
}

/// `str.format`. A field with a conversion or a format is unknown text.
fn format(_: &mut Interpreter<'_>, call: &Call) -> Value {
    let filled = |template: &str| {
        let literal = |text: &str| (!text.is_empty()).then(|| Piece::Literal(text.into(), call.spot_of(0).at));
        let (mut pieces, mut rest, mut unnumbered) = (Vec::new(), template, 0..);
        while let Some(at) = rest.find(['{', '}']) {
            if rest[at + 1..].starts_with(&rest[at..=at]) {
                pieces.extend(literal(&rest[..=at]));
                rest = &rest[at + 2..];
                continue;
            }
            let (field, after) = rest[at..].strip_prefix('{')?.split_once('}')?;
            let name = field.split([':', '!']).next()?;
            let position = if name.is_empty() { unnumbered.next() } else { name.parse::<usize>().ok() };
            let position = position.map_or(usize::MAX, |position| position.saturating_add(1));
            let value = call.argument(position, name)?;
            let value = if name == field { value.clone() } else { Value::derived(Kind::Text, [value]) };
            pieces.extend(literal(&rest[..at]).into_iter().chain([Piece::operand(value, call.spot_of(position))]));
            rest = after;
        }
        pieces.extend(literal(rest));
        Some(Value::concat(pieces).weakened(call.subject().standing()))
    };
    call.text(0, "", "").and_then(|template| filled(&template)).unwrap_or_else(|| call.derived(Kind::Text))
}

/// Reads the replacement of `re.sub`.
pub(crate) fn replacement(template: &str) -> Option<Vec<Insert>> {
    let mut inserts = Vec::new();
    let mut characters = template.chars().peekable();
    while let Some(c) = characters.next() {
        if c != '\\' {
            inserts.push(Insert::Character(c));
            continue;
        }
        match characters.next()? {
            digit @ '1'..='9' if !characters.peek().is_some_and(char::is_ascii_digit) => {
                inserts.push(Insert::Group(digit.to_digit(10)? as usize));
            }
            'g' => {
                let name: String = characters.by_ref().skip(1).take_while(|c| *c != '>').collect();
                inserts.push(name.parse().map_or_else(|_| Insert::Named(name.into()), Insert::Group));
            }
            // Before other punctuation the backslash stays.
            c if c != '\\' && !c.is_ascii_alphanumeric() => inserts.extend(['\\', c].map(Insert::Character)),
            c => inserts.push(Insert::Character(escaped_character(c)?)),
        }
    }
    Some(inserts)
}

/// Whether Python's codec of this name starts its output with a byte order mark.
pub(crate) fn writes_byte_order_mark(encoding: &str) -> bool {
    matches!(&*encoding.to_ascii_lowercase().replace(['-', '_'], ""), "utf16" | "utf32" | "utf8sig")
}
