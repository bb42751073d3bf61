//! A fast path for what most files are: block maps and lists of one-line scalars.
//!
//! Any other entry goes to granit-parser by itself. At any doubt, and for every error, the whole file does.

use super::load::{load_part, without_duplicates};
use super::{Kind, Node, Scalar, Style};
use crate::{MAX_NESTING, Span};

const MAX_DEPTH: usize = MAX_NESTING / 2;
const MAX_KEY: usize = 128;

/// The file's one document, exactly as `load` would give it.
pub(super) fn parse(text: &str, keeps_repeats: bool) -> Option<Node> {
    let is_usual = |c: char| matches!(c, ' '..='~' | '\n' | '\u{a0}'..='\u{2027}' | '\u{202a}'..='\u{d7ff}');
    let is_plain_ascii = text.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~' | b'\n'));
    if !is_plain_ascii && !text.chars().all(is_usual) {
        return None;
    }
    let mut reader = Reader { text, at: 0, column: 0, keeps_repeats };
    reader.next_content(0);
    if reader.column == 0 && reader.line() == "---" {
        reader.next_content(reader.at + "---".len());
    }
    let document = reader.collection(0)?;
    reader.is_done().then_some(document)
}

/// It stands on the next thing to read, which is no comment.
#[derive(Clone, Copy)]
struct Reader<'t> {
    text: &'t str,
    at: usize,
    column: usize,
    keeps_repeats: bool,
}

fn scalar(text: &str, style: Style, start: usize, end: usize) -> Node {
    Node { span: Span::new(start, end), tag: None, kind: Kind::Scalar(Scalar { text: text.into(), style }) }
}

/// The quoted scalar with no escape that a line starts with, and its length as it is written.
fn quoted(line: &str) -> Option<(&str, Style, usize)> {
    let quote = line.bytes().next().filter(|byte| matches!(byte, b'"' | b'\''))?;
    let inside = &line[1..1 + memchr::memchr2(quote, b'\\', &line.as_bytes()[1..])?];
    let style = if quote == b'"' { Style::Double } else { Style::Single };
    (line.as_bytes()[inside.len() + 1] == quote).then_some((inside, style, inside.len() + 2))
}

fn spaces(text: &str) -> usize {
    text.bytes().take_while(|&byte| byte == b' ').count()
}

impl<'t> Reader<'t> {
    fn is_done(&self) -> bool {
        self.at == self.text.len()
    }

    fn line(&self) -> &'t str {
        let rest = &self.text[self.at..];
        &rest[..memchr::memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len())]
    }

    /// Moves to the first content from `from` on, which is the start or the end of a line.
    fn next_content(&mut self, from: usize) {
        self.at = from;
        loop {
            self.column = spaces(&self.text[self.at..]);
            self.at += self.column;
            match self.text.as_bytes().get(self.at) {
                Some(b'\n' | b'#') => self.at = self.text.len().min(self.at + self.line().len() + 1),
                _ => return,
            }
        }
    }

    /// Moves along the line, and past the spaces there.
    fn advance(&mut self, length: usize) {
        let length = length + spaces(&self.text[self.at + length..]);
        (self.at, self.column) = (self.at + length, self.column + length);
    }

    fn is_at_item(&self) -> bool {
        self.text[self.at..].starts_with("- ")
    }

    fn is_deeper_than(&self, column: usize) -> bool {
        !self.is_done() && self.column > column
    }

    /// With its length as it is written.
    fn key(&self) -> Option<(&'t str, Style, usize)> {
        let rest = &self.text[self.at..];
        let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        let (text, style, length) = if rest.as_bytes().first().is_some_and(is_word) {
            let length = rest.bytes().take_while(|byte| is_word(byte) || matches!(byte, b'.' | b'-' | b'/')).count();
            (&rest[..length], Style::Plain, length)
        } else {
            quoted(self.line())?
        };
        let is_key = matches!(rest.as_bytes()[length..], [b':', b' ' | b'\n', ..]) && length < MAX_KEY;
        is_key.then_some((text, style, length))
    }

    fn collection(&mut self, depth: usize) -> Option<Node> {
        let (start, column) = (self.at, self.column);
        if self.is_done() || depth >= MAX_DEPTH {
            return None;
        }
        let goes_on = |reader: &Self| !reader.is_done() && reader.column == column;
        let (kind, end) = if self.is_at_item() {
            let mut items = Vec::new();
            while goes_on(self) && self.is_at_item() {
                items.push(self.item(depth)?);
            }
            let end = items.last()?.span.end;
            (Kind::List(items.into()), end)
        } else {
            let mut entries = Vec::new();
            while goes_on(self) {
                entries.push(self.entry(depth)?);
            }
            let end = entries.last()?.1.span.end;
            (Kind::Map(if self.keeps_repeats { entries } else { without_duplicates(entries) }.into()), end)
        };
        (!self.is_deeper_than(column)).then_some(Node { span: Span { start: start as u32, end }, tag: None, kind })
    }

    fn item(&mut self, depth: usize) -> Option<Node> {
        let dash = *self;
        self.advance(1);
        if self.key().is_some() || self.is_at_item() {
            return self.collection(depth + 1);
        }
        if self.line().is_empty() || self.line().starts_with(['#', '&', '!']) {
            return None;
        }
        self.one_line(dash.column).or_else(|| match self.part_from(dash)?.items() {
            [only] => Some(only.clone()),
            _ => None,
        })
    }

    fn entry(&mut self, depth: usize) -> Option<(Node, Node)> {
        let start = *self;
        if let Some((name, style, length)) = self.key() {
            let key_end = start.at + length;
            let key = scalar(name, style, start.at, key_end);
            self.advance(length + 1);
            let rest = self.line();
            if rest.is_empty() || rest.starts_with('#') {
                self.next_content(self.at + rest.len());
                if !self.is_deeper_than(start.column) && (self.column < start.column || !self.is_at_item()) {
                    return Some((key, scalar("", Style::Plain, key_end, key_end)));
                }
                if self.is_at_item() || self.key().is_some() {
                    let mut first = *self;
                    let mut value = self.collection(depth + 1)?;
                    // A list at its key's column starts at its first item.
                    if first.column == start.column {
                        first.advance(1);
                        value.span.start = first.at as u32;
                    }
                    return Some((key, value));
                }
            } else if let Some(value) = self.one_line(start.column) {
                return Some((key, value));
            }
        } else if !start.line().starts_with(['"', '\'']) {
            return None;
        }
        match self.part_from(start)?.entries() {
            [only] => Some(only.clone()),
            _ => None,
        }
    }

    /// A scalar with no escape, or an empty collection, that ends on its line, under a parent at `column`. The reader
    /// moves only past one.
    fn one_line(&mut self, column: usize) -> Option<Node> {
        let line = self.line();
        let of_scalar =
            |(text, style, length): (&str, _, _)| (Kind::Scalar(Scalar { text: text.into(), style }), length);
        let (kind, length) = match line.as_bytes() {
            [b'"' | b'\'', ..] => of_scalar(quoted(line)?),
            [b'[', b']', ..] => (Kind::List(Vec::new().into()), 2),
            [b'{', b'}', ..] => (Kind::Map(Vec::new().into()), 2),
            bytes @ ([b'/' | b'_' | b'(' | b'$' | b'^' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z', ..]
            | [b'-', b'-' | b'0'..=b'9' | b'a'..=b'z', ..]) => {
                let comment = memchr::memchr_iter(b'#', bytes).find(|&at| bytes[at - 1] == b' ');
                let text = line[..comment.unwrap_or(line.len())].trim_ascii_end();
                let ends_key = |at: usize| matches!(text.as_bytes().get(at + 1), None | Some(b' '));
                let has_key = memchr::memchr_iter(b':', text.as_bytes()).any(ends_key);
                (!has_key).then(|| of_scalar((text, Style::Plain, text.len())))?
            }
            _ => return None,
        };
        let after = &line[length..];
        let mut next = *self;
        next.next_content(self.at + line.len());
        let ends_line = spaces(after) == after.len() || (spaces(after) > 0 && after[spaces(after)..].starts_with('#'));
        let span = Span::new(self.at, self.at + length);
        let node = (ends_line && !next.is_deeper_than(column)).then_some(Node { span, tag: None, kind })?;
        *self = next;
        Some(node)
    }

    /// A collection of the one entry or item at `start`, which takes in all the lines that are deeper.
    fn part_from(&mut self, start: Self) -> Option<Node> {
        let mut end = start.at + start.line().len();
        while end < self.text.len() {
            let line = Self { at: end + 1, ..start }.line();
            if spaces(line) <= start.column && spaces(line) < line.len() {
                end += 1;
                break;
            }
            end += 1 + line.len();
        }
        let part = [&" ".repeat(start.column), &self.text[start.at..end]].concat();
        self.next_content(end);
        load_part(&part, start.at - start.column, MAX_DEPTH, self.keeps_repeats)
    }
}
