//! The lexer for formats with one `key = value` on each line.

use std::ops::Range;

use super::{NEXT_LINE, Read, has_mark, is_mark, line_end, trimmed};
use crate::formats::common::{COMMENT, KEY, STATEMENT};
use crate::formats::place::Place;
use crate::formats::{Context, Scan};

pub struct Settings {
    /// Characters that make a line a comment.
    pub comments: &'static str,
    pub separators: &'static str,
    pub continuation: Continuation,
}

/// How a value goes on to the next line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Continuation {
    None,
    Backslash,
    Indent,
}

/// The contexts of a value, by the quotes around it.
pub struct Values {
    pub bare: &'static Context,
    pub single: &'static Context,
    pub double: &'static Context,
}

impl Settings {
    /// Lands the holes outside values, and calls `on_value` with the key and range of each value that has one.
    pub fn each(&self, text: &str, scan: &mut Scan, mut on_value: impl FnMut(&str, Range<usize>, &mut Scan)) {
        let mut at = 0;
        // The key that a more indented line would continue, and its column.
        let mut open: Option<(&str, usize)> = None;
        while at < text.len() {
            let start = at;
            at = line_end(text, at);
            let mut line = trimmed(text, start..at);
            // Only a continuation makes a line without holes matter.
            if line.is_empty() || self.continuation == Continuation::None && !has_mark(&text[line.clone()]) {
                at += 1;
                continue;
            }
            let is_comment = text[line.clone()].starts_with(|c| self.comments.contains(c));
            while self.continuation == Continuation::Backslash && !is_comment && continues(text, at) {
                at = line_end(text, at + 1);
                line = trimmed(text, line.start..at);
            }
            at += 1;
            let (source, column) = (&text[line.clone()], line.start - start);
            let separator = source.bytes().enumerate().find(|(_, byte)| self.separators.as_bytes().contains(byte));
            if is_comment {
                Place::new(&COMMENT, line).land(text, scan);
            } else if let Some((key, _)) = open.filter(|&(_, key_column)| column > key_column && separator.is_none()) {
                Place::new(&STATEMENT, line).key(key).land(text, scan);
            } else if source.starts_with('[') && source.ends_with(']') {
                open = None;
                Place::new(&KEY, line).land(text, scan);
            } else if let Some((length, _)) = separator {
                let key = trimmed(text, line.start..line.start + length);
                let mut value = trimmed(text, line.start + length + 1..line.end);
                if text[line.start + length..].starts_with([' ', '\t']) && text[value.clone()].starts_with(['=', ':']) {
                    value = trimmed(text, value.start + 1..value.end);
                }
                let name = &text[key.clone()];
                open = (self.continuation == Continuation::Indent).then_some((name, column));
                Place::new(if name.starts_with(is_mark) { &STATEMENT } else { &KEY }, key).land(text, scan);
                if has_mark(&text[value.clone()]) {
                    on_value(name.strip_prefix("export ").unwrap_or(name), value, scan);
                }
            } else {
                Place::new(&STATEMENT, line).land(text, scan);
            }
        }
    }

    pub fn scan(&self, values: &Values, text: &str, scan: &mut Scan) {
        self.each(text, scan, |key, value, scan| values.land(text, key, value, scan));
    }
}

/// Whether the line that ends at `end` has a backslash that hides its line break.
fn continues(text: &str, end: usize) -> bool {
    end < text.len() && text[..end].bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1
}

impl Values {
    /// For a format that has no quotes.
    pub const fn all(context: &'static Context) -> Self {
        Self { bare: context, single: context, double: context }
    }

    pub fn land(&self, text: &str, key: &str, value: Range<usize>, scan: &mut Scan) {
        let source = &text[value.clone()];
        let quote = source.chars().next().filter(|c| matches!(c, '"' | '\''));
        let close = quote.and_then(|quote| source[1..].rfind(quote)).map(|at| value.start + at + 2);
        let context = if quote == Some('"') { self.double } else { self.single };
        let after = close.map(|close| trimmed(text, close..value.end));
        match close.zip(after) {
            Some((close, after))
                if !std::ptr::eq(context, self.bare)
                    && (after.is_empty() || text[after.clone()].starts_with(['#', ';'])) =>
            {
                Place::new(context, value.start..close).in_quotes().key(key).land(text, scan);
                Place::new(&COMMENT, after).land(text, scan);
            }
            _ => Place::new(self.bare, value).key(key).land(text, scan),
        }
    }
}

/// A value that must stay on its line, without the blanks around it.
pub fn one_line(token: &str) -> Read<&str> {
    let (line, rest) = token.split_once('\n').unwrap_or((token, ""));
    if rest.trim_ascii().is_empty() { Ok(line.trim_ascii()) } else { Err(NEXT_LINE) }
}

/// The inside of a value that starts and ends with the same quote, or else the value.
pub fn unwrapped(value: &str) -> &str {
    ['"', '\''].iter().find_map(|&quote| value.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(value)
}
