//! Puts a text in a hole's place, and asks the consumer what it reads there.

use std::borrow::Cow;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use crate::formats::{Context, HoleId, Layer, Reading, Role};
use crate::limits;
use crate::memo::{Memo, remembered};

const MAX_REMEMBERED_BYTES: usize = 512;

/// What the consumer makes of a hole's text.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Outcome {
    /// It reads this in the hole's place.
    Text(String),
    Data(serde_json::Value),
    Words(usize),
    /// The text around the hole is read differently too. This is the whole token's reading.
    Spills(String),
    Fault(&'static str),
    /// We do not understand the template's own text around the hole.
    Unsure,
}

impl Outcome {
    /// Whether the consumer reads `meant`. White space at the ends is too seldom meant to count.
    pub fn reads(&self, meant: &str) -> bool {
        match self {
            Self::Text(text) => text.trim() == meant.trim(),
            Self::Unsure => true,
            _ => false,
        }
    }

    /// Completes "with the value ..., ".
    pub fn describe(&self, consumer: &str) -> String {
        let shown = |text: &str| {
            let text: String = text.chars().take(80).map(|c| if HoleId::of(c).is_some() { '…' } else { c }).collect();
            text.replace('\n', "⏎")
        };
        match self {
            Self::Text(text) | Self::Spills(text) if text.is_empty() => format!("{consumer} reads nothing"),
            Self::Text(text) | Self::Spills(text) => format!("{consumer} reads `{}`", shown(text)),
            Self::Data(data) => {
                use serde_json::Value::*;
                match data {
                    Null => format!("{consumer} reads null"),
                    Bool(value) => format!("{consumer} reads the boolean {value}"),
                    Number(value) => format!("{consumer} reads the number {value}"),
                    _ => format!("{consumer} reads `{}`", shown(&data.to_string())),
                }
            }
            Self::Words(0) => format!("{consumer} reads nothing"),
            Self::Words(count) => format!("{consumer} reads {count} words"),
            Self::Fault(what) => format!("{consumer} {what}"),
            Self::Unsure => format!("{consumer} may read something else"),
        }
    }
}

/// As much of a token as tells how the hole is read: of a long one, the lines at its ends and around the hole.
pub(crate) fn excerpt(token: &str, mark: char) -> Option<Cow<'_, str>> {
    const REACH: usize = 1024;
    if token.len() <= 4 * REACH {
        return Some(token.into());
    }
    let bytes = token.as_bytes();
    let line_start = |at: usize| memchr::memrchr(b'\n', &bytes[..at]).map_or(0, |found| found + 1);
    let line_end = |at: usize| memchr::memchr(b'\n', &bytes[at..]).map_or(bytes.len(), |found| at + found + 1);
    let hole = memchr::memmem::find(bytes, mark.encode_utf8(&mut [0; 4]).as_bytes()).unwrap_or(0);
    let head = line_end(REACH);
    let start = line_start(hole.saturating_sub(REACH)).max(head);
    let end = line_end((hole + REACH).min(bytes.len())).max(start);
    let parts = [&token[..head], &token[start..end], &token[line_start(bytes.len() - REACH).max(end)..]];
    (parts.iter().map(|part| part.len()).sum::<usize>() <= limits::TOKEN_BYTES.most).then(|| parts.concat().into())
}

/// One outcome for each dialect that may read the token.
pub(crate) fn carry(context: &'static Context, token: &str, indent: usize, mark: char, text: &str) -> Rc<[Outcome]> {
    thread_local!(static KNOWN: Memo<Rc<[Outcome]>> = Memo::default());
    let Some(token) = excerpt(token, mark) else { return Rc::new([Outcome::Unsure]) };
    let token = &*token;
    let read = || read_in(context, token, indent, mark, text);
    match token.len() {
        length if length + text.len() > MAX_REMEMBERED_BYTES => read(),
        _ => remembered(&KNOWN, (Around { context, token, indent, mark }, text), read),
    }
}

fn read_in(context: &Context, token: &str, indent: usize, mark: char, text: &str) -> Rc<[Outcome]> {
    let read = |token: &str| match (context.read)(token, indent) {
        Reading::Either(readings) => readings,
        reading => vec![reading],
    };
    let mut buffer = [0; 4];
    let is_alone = token.trim() == mark.encode_utf8(&mut buffer);
    let plain = if is_alone { Vec::new() } else { read(token) };
    let readings = read(&token.replacen(mark, text, 1));
    let is_free = matches!(context.role, Role::Statement | Role::Comment);
    let outcome = |(index, reading)| match plain.get(index).or(plain.first()) {
        _ if is_free && !matches!(reading, Reading::Fault(_)) => Outcome::Unsure,
        None => compare(reading, "", ""),
        Some(Reading::Text(plain)) => {
            plain.split_once(mark).map_or(Outcome::Unsure, |(before, after)| compare(reading, before, after))
        }
        Some(Reading::Words(words)) => match (words.join(" ").split_once(mark), reading) {
            (Some((before, after)), Reading::Words(now)) if now.len() == words.len() => {
                compare(Reading::Text(now.join(" ")), before, after)
            }
            (Some((before, after)), reading) => compare(reading, before, after),
            (None, _) => Outcome::Unsure,
        },
        Some(_) => Outcome::Unsure,
    };
    readings.into_iter().enumerate().map(outcome).collect()
}

fn compare(reading: Reading, before: &str, after: &str) -> Outcome {
    match reading {
        Reading::Text(text) => match text.trim_start().strip_prefix(before.trim_start()) {
            Some(rest) => match rest.trim_end().strip_suffix(after.trim_end()) {
                Some(inside) => Outcome::Text(inside.to_owned()),
                None => Outcome::Spills(rest.to_owned()),
            },
            None => Outcome::Spills(text),
        },
        Reading::Data(data) => Outcome::Data(data),
        Reading::Words(words) => Outcome::Words(words.len()),
        Reading::Fault(what) => Outcome::Fault(what),
        Reading::Either(readings) => {
            readings.into_iter().next().map_or(Outcome::Unsure, |first| compare(first, before, after))
        }
    }
}

/// Follows a text from the outermost layer in. Each outcome comes with the layer that gave it.
pub(crate) fn carry_through(layers: &[Layer], mark: char, text: &str) -> Vec<(usize, Outcome)> {
    let mut ended = Vec::new();
    let mut texts = vec![(0, text.to_owned())];
    for (depth, layer) in layers.iter().enumerate() {
        for (changed_by, text) in std::mem::take(&mut texts) {
            for outcome in carry(layer.context, &layer.token, layer.indent, mark, &text).iter().cloned() {
                match outcome {
                    Outcome::Text(read) if texts.iter().any(|(_, known)| *known == read) => {}
                    Outcome::Text(read) => texts.push((if read == text { changed_by } else { depth }, read)),
                    other => ended.push((depth, other)),
                }
            }
        }
    }
    ended.extend(texts.into_iter().map(|(depth, text)| (depth, Outcome::Text(text))));
    ended
}

/// A hole in a token. Two hash alike when they differ only in the numbers of their holes.
pub(crate) struct Around<'t> {
    pub context: &'static Context,
    pub token: &'t str,
    pub indent: usize,
    pub mark: char,
}

impl Hash for Around<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (std::ptr::from_ref(self.context), self.indent).hash(state);
        let mut start = 0;
        for (at, hole) in HoleId::all_in(self.token) {
            (&self.token[start..at], hole.mark() == self.mark).hash(state);
            start = at + self.mark.len_utf8();
        }
        self.token[start..].hash(state);
    }
}
