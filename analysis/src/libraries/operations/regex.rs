//! Regular expressions. One that `regex_lite` cannot read, or might read otherwise, gives an unknown result.

use std::cell::LazyCell;
use std::rc::Rc;

use regex_lite::{Captures, Regex, RegexBuilder};
use smol_str::SmolStr;

use super::{logic, text};
use crate::escape::Escape;
use crate::interpreter::{Call, Interpreter};
use crate::limits;
use crate::memo::{Memo, remembered};
use crate::value::{Alphabet, Kind, Shape, Value};

#[derive(Hash)]
pub(crate) struct Pattern {
    pub source: SmolStr,
    pub ignore_case: bool,
    pub multiline: bool,
}

/// A part of what a match is replaced with.
#[derive(PartialEq, Eq)]
pub(crate) enum Insert {
    Character(char),
    Group(usize),
    Named(SmolStr),
}

impl Pattern {
    fn compiled(&self) -> Option<Rc<Regex>> {
        thread_local!(static KNOWN: Memo<Option<Rc<Regex>>> = Memo::default());
        remembered(&KNOWN, self, || {
            let mut builder = RegexBuilder::new(&self.source);
            builder.case_insensitive(self.ignore_case).multi_line(self.multiline).size_limit(1 << 15);
            builder.build().ok().map(Rc::new)
        })
    }

    /// Engines differ on `\w` beyond ASCII, and on `$` before a final newline.
    fn is_reliable_on(&self, text: &str) -> bool {
        text.len() <= limits::REGEX_BYTES && text.is_ascii() && !(text.ends_with('\n') && self.source.contains('$'))
    }

    /// `None` also when we cannot tell.
    pub fn first_match<'t>(&self, text: &'t str) -> Option<&'t str> {
        Some(self.compiled().filter(|_| self.is_reliable_on(text))?.find(text)?.as_str())
    }

    /// The one string that it matches.
    pub fn literal(&self) -> Option<String> {
        unescaped(&self.source, ".^$*+?()[]{}|").filter(|text| !text.is_empty() && !self.ignore_case)
    }

    /// The text that each match starts with.
    pub fn literal_start(&self) -> Option<&str> {
        let source = self.source.strip_prefix('^').unwrap_or(&self.source);
        let (start, rest) = source.split_at(source.find(|c| ".^$*+?()[]{}\\".contains(c)).unwrap_or(source.len()));
        let is_last_optional = rest.starts_with(['*', '?', '{']);
        let start = if is_last_optional { &start[..start.char_indices().last()?.0] } else { start };
        (!start.is_empty() && !source.contains('|') && !self.ignore_case).then_some(start)
    }

    /// The characters of a pattern that is one plain class, and the highest group that holds the whole match.
    fn class(&self) -> Option<(String, usize)> {
        let grouped = self.source.strip_prefix('(').and_then(|inside| inside.strip_suffix(')'));
        let inside = grouped.unwrap_or(&self.source).strip_prefix('[')?.strip_suffix(']')?;
        let characters = unescaped(inside, "[]-").filter(|_| !inside.starts_with('^') && !self.ignore_case)?;
        Some((characters, grouped.is_some().into()))
    }
}

/// `None` when the text has one of `special` with no backslash before it, or a class such as `\d`.
fn unescaped(source: &str, special: &str) -> Option<String> {
    let mut text = String::new();
    let mut characters = source.chars();
    while let Some(c) = characters.next() {
        text.push(match c {
            '\\' => match characters.next()? {
                'x' => char::from(u8::from_str_radix(&characters.by_ref().take(2).collect::<String>(), 16).ok()?),
                c => escaped_character(c)?,
            },
            _ if special.contains(c) => return None,
            _ => c,
        });
    }
    Some(text)
}

/// What a backslash before `c` stands for.
pub(crate) fn escaped_character(c: char) -> Option<char> {
    match c {
        'n' => Some('\n'),
        'r' => Some('\r'),
        't' => Some('\t'),
        _ => (!c.is_ascii_alphanumeric()).then_some(c),
    }
}

fn expanded(replacement: &[Insert], found: Option<&Captures<'_>>) -> Option<String> {
    let mut text = String::new();
    for insert in replacement {
        match insert {
            Insert::Character(c) => text.push(*c),
            Insert::Group(number) => text.extend(found?.get(*number).map(|group| group.as_str())),
            Insert::Named(name) => text.extend(found?.name(name).map(|group| group.as_str())),
        }
    }
    Some(text)
}

/// As in Python, an empty match may follow right after another match.
fn substituted(regex: &Regex, text: &str, replacement: &[Insert], count: usize) -> Option<String> {
    let (mut result, mut copied, mut start) = (String::new(), 0, 0);
    for _ in 0..count {
        let Some(found) = (start <= text.len()).then(|| regex.captures_at(text, start)).flatten() else { break };
        let whole = found.get(0)?;
        result += &text[copied..whole.start()];
        result +=
            &expanded(replacement, Some(&found)).filter(|more| result.len() + more.len() < 16 * limits::REGEX_BYTES)?;
        (copied, start) = (whole.end(), whole.end() + usize::from(whole.is_empty()));
    }
    Some(result + &text[copied..])
}

/// Replaces the first `count` matches, or all of them.
pub(crate) fn replaced(
    interpreter: &Interpreter<'_>,
    call: &Call,
    pattern: &Pattern,
    replacement: &[Insert],
    count: Option<usize>,
) -> Value {
    if count.is_none() {
        if let Some((from, to)) = pattern.literal().zip(expanded(replacement, None)) {
            return text::replaced(interpreter, call, &from, &to);
        }
        if let [Insert::Character('\\'), Insert::Group(group)] = replacement
            && let Some((characters, _)) = pattern.class().filter(|(_, highest)| group <= highest)
        {
            return call.qualified(call.escaped(Escape::Backslash(characters.into())));
        }
    }
    let regex = LazyCell::new(|| pattern.compiled());
    let replace = |text: &str| {
        let regex = regex.as_ref().filter(|_| pattern.is_reliable_on(text))?;
        substituted(regex, text, replacement, count.unwrap_or(usize::MAX))
    };
    // A mask writes the same for any text of one length.
    let is_mask = || replace("aZ0-_!$ .").is_some_and(|masked| Some(masked) == replace("Qr7/+@#:%"));
    if call.subject().has_secret() && !call.arguments[1..].iter().any(Value::has_secret) && is_mask() {
        return Value::spelled_with(Alphabet::Opaque).depending_on(&call.subject().all_reads());
    }
    text::transformed(interpreter, call, replace)
}

/// Replaces each character of a plain class with its entry in `table`, or else with nothing.
pub(crate) fn replaced_from(interpreter: &Interpreter<'_>, call: &Call, pattern: &Pattern, table: &Value) -> Value {
    let (Some((class, _)), Shape::Map(table)) = (pattern.class(), table.shape()) else {
        return call.derived(Kind::Text);
    };
    let written = |c: char| match table.get(&c.to_string()) {
        _ if !class.contains(c) => Some(c.to_string()),
        Some(entry) => Some(entry.constant().filter(|_| !entry.has_secret())?.into()),
        None => table.rest.is_none().then(String::new),
    };
    text::transformed(interpreter, call, |text| text.chars().map(written).collect())
}

/// Whether the subject has a match, which with `anchored` must be at its start.
pub(crate) fn matches(call: &Call, pattern: &Pattern, anchored: bool) -> Value {
    let regex = LazyCell::new(|| pattern.compiled());
    logic::verdict(call, |value| {
        let text = value.constant().filter(|text| pattern.is_reliable_on(text))?;
        Some(regex.as_ref()?.find(&text).is_some_and(|found| !anchored || found.start() == 0))
    })
}

/// The first match, or null.
pub(crate) fn first_match(interpreter: &Interpreter<'_>, call: &Call, pattern: &Pattern) -> Value {
    let regex = LazyCell::new(|| pattern.compiled());
    let search = |text: &str| {
        let found = regex.as_ref().filter(|_| pattern.is_reliable_on(text))?.find(text);
        Some(found.map_or_else(|| Value::of(Shape::Null), |found| Value::str(found.as_str())))
    };
    text::on_constants(interpreter, call, search, |value| Value::derived(Kind::Any, [value]))
}
