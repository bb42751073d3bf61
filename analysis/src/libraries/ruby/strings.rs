//! The methods of strings and regular expressions.

use renderlint_parser::ruby::SYNTAX;

use super::{argument, as_output, block, plain};
use crate::engine::{Row, filter, function, method};
use crate::escape::Escape;
use crate::evidence::names::Meaning;
use crate::interpreter::{Call, Interpreter};
use crate::libraries::operations::regex::{self, Insert, Pattern};
use crate::libraries::operations::{logic, text};
use crate::value::{Kind, Shape, Value};

/// The keys of the map that stands for a regular expression.
const SOURCE: &str = "(source)";
const FLAGS: &str = "(flags)";

pub(super) fn rows() -> Vec<Row> {
    vec![
        function(SYNTAX).runs(|_, call| match as_output(&call.subject()) {
            text if text.has_secret() => text,
            text => text.with(|facts| facts.meaning = Meaning::Fragment),
        }),
        method("downcase").runs(text::lower),
        method("upcase").runs(text::upper),
        method("capitalize").runs(text::capitalize),
        method("strip").runs(text::trim),
        method("lstrip").runs(|interpreter, call| text::stripped(interpreter, call, true, false)),
        method("rstrip").runs(|interpreter, call| text::stripped(interpreter, call, false, true)),
        method("chomp delete_suffix").runs(chomp),
        method("delete_prefix").runs(text::remove_prefix),
        method("chop chr squeeze").runs(|interpreter, call| text::cut(interpreter, call, |_| None)),
        method("split").runs(split),
        method("lines each_line").runs(|interpreter, call| {
            text::split_by(interpreter, call, |text| Some(text.split_inclusive('\n').collect()))
        }),
        method("chars scan rpartition").runs(|interpreter, call| text::split_by(interpreter, call, |_| None)),
        method("start_with?").runs(logic::starts_with),
        method("end_with?").runs(logic::ends_with),
        method("gsub").runs(|interpreter, call| substitute(interpreter, call, None)),
        method("gsub!").mutates().runs(|interpreter, call| substitute(interpreter, call, None)),
        method("sub").runs(|interpreter, call| substitute(interpreter, call, Some(1))),
        method("sub!").mutates().runs(|interpreter, call| substitute(interpreter, call, Some(1))),
        method("tr").runs(|interpreter, call| match call.text(1, "", "").zip(call.text(2, "", "")) {
            Some((from, to)) if from.len() == 1 && to.len() <= 1 => text::replaced(interpreter, call, &from, &to),
            _ => call.derived(Kind::Text),
        }),
        method("dump").escapes(Escape::Quoted),
        method("shellescape").escapes(Escape::ShellBackslash),
        method("encode").runs(|_, call| {
            match call.after(1).last().and_then(|options| options.field("xml").constant()) {
                Some(place) if place == "text" => call.escaped(Escape::Xml { quotes: false }),
                Some(_) => [Escape::replace("\"", "&quot;"), Escape::Wrap('"')]
                    .into_iter()
                    .fold(call.escaped(Escape::Xml { quotes: false }), |text, step| {
                        text.escaped(step, call.spot, call.spot)
                    }),
                None => call.subject(),
            }
        }),
        function("Regexp.new").runs(|_, call| {
            let flags = plain(call, 1).cloned().unwrap_or_else(|| Value::str(""));
            Value::map(vec![(SOURCE.into(), call.subject()), (FLAGS.into(), flags)], None)
        }),
        filter("=~").runs(matches),
        method("match?").runs(matches),
        filter("!~").runs(|interpreter, call| {
            let found = matches(interpreter, call);
            logic::negated(interpreter, &found)
        }),
    ]
}

/// A regular expression, or a string that matches only itself.
fn pattern(value: &Value) -> Option<Pattern> {
    if let Some(text) = value.constant().filter(|_| !value.has_secret()) {
        return Some(Pattern { source: regex_lite::escape(&text).into(), ignore_case: false, multiline: true });
    }
    let (source, flags) = (value.field(SOURCE).constant()?, value.field(FLAGS).constant()?);
    let is_plain = flags.chars().all(|flag| "iou".contains(flag));
    is_plain.then(|| Pattern { source, ignore_case: flags.contains('i'), multiline: true })
}

/// The expression may be either operand.
pub(super) fn matches(_: &mut Interpreter<'_>, call: &Call) -> Value {
    let mut call = call.clone();
    if matches!(call.subject().shape(), Shape::Map(_)) {
        call.arguments.reverse();
    }
    match pattern(&argument(&call, 1)) {
        Some(pattern) => regex::matches(&call, &pattern, false),
        None => call.derived(Kind::Bool),
    }
}

fn chomp(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    if plain(call, 1).is_none() && call.subject().constant().is_none() {
        return call.subject().each(|value| match value.shape() {
            Shape::Text(_) | Shape::Escaped(_) => value.escaped(Escape::Trim, call.spot, call.spot_of(0)),
            _ => text::substring(value),
        });
    }
    text::cut(interpreter, call, |text| Some(text.strip_suffix(&*call.text(1, "", "\n")?).unwrap_or(text)))
}

fn split(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    text::split_by(interpreter, call, |text| {
        let mut parts: Vec<_> = match (call.text(1, "", " ")?.as_str(), call.number(2, "", 0)?) {
            (" ", 0) => text.split_whitespace().collect(),
            (" " | "", _) => return None,
            (separator, 0) => text.split(separator).collect(),
            (separator, most) => return Some(text.splitn(most.try_into().unwrap_or(usize::MAX), separator).collect()),
        };
        while parts.pop_if(|last| last.is_empty()).is_some() {}
        Some(parts)
    })
}

/// Reads the replacement of `gsub`.
fn replacement(template: &str) -> Option<Vec<Insert>> {
    let mut inserts = Vec::new();
    let mut characters = template.chars();
    while let Some(c) = characters.next() {
        match (c == '\\').then(|| characters.next()).flatten() {
            None | Some('\\') => inserts.push(Insert::Character(c)),
            Some('&') => inserts.push(Insert::Group(0)),
            Some(digit @ '0'..='9') => inserts.push(Insert::Group(digit.to_digit(10)? as usize)),
            Some('\'' | '`' | 'k' | '+') => return None,
            Some(other) => inserts.extend([c, other].map(Insert::Character)),
        }
    }
    Some(inserts)
}

/// What a block makes of a match, if it only puts text around it.
fn block_replacement(interpreter: &mut Interpreter<'_>, call: &Call) -> Option<Vec<Insert>> {
    let results = ["\u{e000}", "a"].map(|found| interpreter.invoke(block(call)?, &[Value::str(found)], &[]).constant());
    let [Some(marked), Some(other)] = results else { return None };
    let insert = |c| if c == '\u{e000}' { Insert::Group(0) } else { Insert::Character(c) };
    (marked.replace('\u{e000}', "a") == other).then(|| marked.chars().map(insert).collect())
}

/// A replacement with `\'`, which was meant as an escaped quote.
fn echo(call: &Call) -> Option<Escape> {
    let (from, to) = (pattern(plain(call, 1)?)?.source.parse().ok()?, call.text(2, "", "")?);
    let (before, after) = to.split_once("\\'").filter(|_| from == '\'' && to.matches('\\').count() == 1)?;
    Some(Escape::Echo(from, before.to_owned().into(), after.to_owned().into()))
}

fn substitute(interpreter: &mut Interpreter<'_>, call: &Call, count: Option<usize>) -> Value {
    substitute_matches(interpreter, call, pattern(&argument(call, 1)), count)
}

/// The call's third argument, or its block, says what takes the place of each match.
pub(crate) fn substitute_matches(
    interpreter: &mut Interpreter<'_>,
    call: &Call,
    pattern: Option<Pattern>,
    count: Option<usize>,
) -> Value {
    if let Some(escape) = echo(call).filter(|_| count.is_none()) {
        return call.escaped(escape);
    }
    let written = plain(call, 2).map(|text| text.constant().filter(|_| !text.has_secret()));
    let inserts = match &written {
        Some(text) => text.as_deref().and_then(replacement),
        None => block_replacement(interpreter, call),
    };
    let Some((pattern, inserts)) = pattern.zip(inserts) else { return call.derived(Kind::Text) };
    let text = written.flatten().filter(|text| count.is_none() && !text.contains('\\'));
    let width = |blanks: &str| blanks.bytes().all(|byte| byte == b' ').then_some(blanks.len() as i64);
    match (pattern.source.as_str(), text) {
        ("^", Some(text)) if width(&text).is_some() => text::indented(call, width(&text), true, false),
        ("^", Some(text)) => text::prefixed(call, Some(text)),
        ("\n" | "\\n", Some(text)) if text.strip_prefix('\n').and_then(width).is_some() => {
            text::indented(call, width(&text[1..]), false, false)
        }
        _ => regex::replaced(interpreter, call, &pattern, &inserts, count),
    }
}
