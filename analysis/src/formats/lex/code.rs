//! The lexer for data and programming languages: strings, comments, and bare words between punctuation.

use std::ops::Range;

use super::quoting::{Other, Quoting};
use super::{char_len, has_mark, is_mark, is_name_char, line_end, lines, only_marks, run_len, trimmed};
use crate::formats::common::{BLOCK_COMMENT, COMMENT, RAW_LINES, STATEMENT};
use crate::formats::place::Place;
use crate::formats::{Break, Context, Scan};

pub struct Code {
    pub line_comments: &'static [&'static str],
    pub block_comments: &'static [(&'static str, &'static str)],
    /// Of two that start alike, the longer comes first.
    pub strings: &'static [(Quoting, &'static Context)],
    /// For a hole that stands where a value does.
    pub value: &'static Context,
    /// For a bare hole that follows this word.
    pub after_word: fn(&str) -> &'static Context,
    /// What a word may hold besides letters, digits and underscores.
    pub word_extras: &'static str,
    /// What comes before the name of a heredoc.
    pub heredoc: Option<&'static str>,
    /// A slash where a value can start opens a regular expression.
    pub regexes: bool,
}

impl Code {
    pub const fn new(strings: &'static [(Quoting, &'static Context)], value: &'static Context) -> Self {
        let line_comments = &["#"];
        Self {
            line_comments,
            block_comments: &[],
            strings,
            value,
            after_word: |_| &STATEMENT,
            word_extras: ".-",
            heredoc: None,
            regexes: false,
        }
    }

    pub fn scan(&self, text: &str, scan: &mut Scan) {
        self.scan_from(text, 0, scan);
    }

    pub fn scan_from(&self, text: &str, mut at: usize, scan: &mut Scan) {
        let mut lexer = Lexer { code: self, text, scan, previous: b';', brackets: Vec::new(), name: "", key: "" };
        let mut heredocs = Vec::new();
        while let Some(&byte) = text.as_bytes().get(at) {
            at = if byte == b'\n' {
                heredocs.drain(..).fold(at + 1, |at, name| lexer.heredoc_body(at, name))
            } else if byte.is_ascii_whitespace() {
                at + 1
            } else if let Some(end) = lexer
                .comment(at)
                .or_else(|| lexer.string(at))
                .or_else(|| lexer.bare_address(at))
                .or_else(|| lexer.word(at))
            {
                end
            } else if let Some((name, end)) = lexer.heredoc_start(at) {
                heredocs.push(name);
                end
            } else {
                lexer.punctuation(at)
            };
        }
        if let Some(&(_, at)) = lexer.brackets.last() {
            lexer.note(Break::Unclosed, at);
        }
    }
}

struct Lexer<'a> {
    code: &'a Code,
    text: &'a str,
    scan: &'a mut Scan,
    /// The last punctuation, or `"` after a string and `a` after a word. `=>` counts as `=`.
    previous: u8,
    /// Each with its offset.
    brackets: Vec<(u8, usize)>,
    /// The last word or string.
    name: &'a str,
    key: &'a str,
}

impl<'a> Lexer<'a> {
    fn land(&mut self, place: Place) {
        Place { key: self.key, ..place }.land(self.text, self.scan);
    }

    fn note(&mut self, what: Break, at: usize) {
        self.scan.first_break.get_or_insert((what, at));
    }

    fn bracket(&self) -> Option<u8> {
        self.brackets.last().map(|(bracket, _)| *bracket)
    }

    fn comment(&mut self, at: usize) -> Option<usize> {
        let rest = &self.text[at..];
        let block = self.code.block_comments.iter().find(|(open, _)| rest.starts_with(open));
        let (context, length) = if let Some((open, close)) = block {
            let length = rest[open.len()..].find(close).map_or(rest.len(), |inside| open.len() + inside + close.len());
            (if *close == "*/" { &BLOCK_COMMENT } else { &STATEMENT }, length)
        } else {
            self.code.line_comments.iter().find(|open| rest.starts_with(**open))?;
            (&COMMENT, line_end(rest, 0))
        };
        Place::new(context, at..at + length).land(self.text, self.scan);
        Some(at + length)
    }

    fn string(&mut self, at: usize) -> Option<usize> {
        let rest = &self.text[at..];
        let (quoting, context, taken) =
            self.code.strings.iter().find_map(|(quoting, context)| Some((quoting, *context, quoting.take(rest)?)))?;
        let token = at..at + taken.len;
        // As in `PASSWORD 'text'`. A shorter word is a prefix or an operator.
        if self.previous == b'a' && self.name.len() > 3 {
            self.key = self.name;
        }
        if taken.closed {
            self.name = &rest[quoting.open.len()..taken.len - quoting.close.len()];
            self.land(Place::new(context, token.clone()).in_quotes());
        } else {
            self.note(Break::OpenQuote, at);
        }
        self.previous = b'"';
        Some(token.end)
    }

    /// A URL or an absolute path that is assigned without quotes, and so is one broken value and no expression.
    fn bare_address(&mut self, at: usize) -> Option<usize> {
        let rest = &self.text[at..];
        (self.previous == b'=').then_some(())?;
        let is_path = rest.starts_with('/') && !self.code.regexes;
        (is_path || rest[run_len(rest, is_name_char)..].starts_with("://")).then_some(())?;
        let end = at + run_len(rest, |c| is_name_char(c) || ":/.-@".contains(c));
        self.land(Place::new(self.code.value, at..end));
        self.previous = b'"';
        Some(end)
    }

    fn word(&mut self, at: usize) -> Option<usize> {
        let rest = &self.text[at..];
        rest.starts_with(is_name_char).then_some(())?;
        let word = &rest[..run_len(rest, |c| is_name_char(c) || self.code.word_extras.contains(c))];
        let token = at..at + word.len();
        if has_mark(word) {
            let context = match self.previous {
                b'a' => (self.code.after_word)(self.name),
                _ if only_marks(word) && self.stands_as_value(&token) => self.code.value,
                _ => &STATEMENT,
            };
            self.land(Place::new(context, token.clone()));
        }
        (self.name, self.previous) = (word, b'a');
        Some(token.end)
    }

    fn stands_as_value(&self, token: &Range<usize>) -> bool {
        let after = &self.text[super::skip_blanks(self.text, token.end)..];
        let ends = after.is_empty()
            || after.starts_with(['\n', ',', ';', ')', ']', '}'])
            || self.code.line_comments.iter().any(|open| after.starts_with(open));
        let (before, next) = (&self.text[..token.start], after.trim_ascii_start());
        ends && match (self.previous, self.bracket()) {
            (b'=', _) => true,
            // With no key before it, the colon starts a symbol.
            (b':', _)
                if before
                    .strip_suffix(':')
                    .is_some_and(|it| it.trim_ascii_end().ends_with([':', ',', '[', '(', '>'])) =>
            {
                false
            }
            // After `if x:`, a new line holds statements.
            (b':', brackets) => brackets.is_some(),
            // Alone between its brackets or on its line, a hole may well be several items.
            (b'[' | b'(', _) => next.starts_with(','),
            (b',', Some(b'[' | b'(')) => next.starts_with([',', ')']) || after.starts_with(']'),
            _ => false,
        }
    }

    fn heredoc_start(&mut self, at: usize) -> Option<(&'a str, usize)> {
        let rest = self.text[at..].strip_prefix(self.code.heredoc?)?;
        let rest = rest.strip_prefix(['-', '~']).unwrap_or(rest);
        let unquoted = rest.strip_prefix(['"', '\'']);
        let name = unquoted.unwrap_or(rest);
        let after = &name[run_len(name, is_name_char)..];
        name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_').then_some(())?;
        self.previous = b'"';
        let end = self.text.len() - after.len() + usize::from(unquoted.is_some() && after.starts_with(['"', '\'']));
        Some((&name[..name.len() - after.len()], end))
    }

    fn heredoc_body(&mut self, start: usize, name: &str) -> usize {
        for line in lines(self.text, start) {
            let line = trimmed(self.text, line);
            let after = self.text[line.clone()].strip_prefix(name);
            if after.is_some_and(|after| after.is_empty() || after.starts_with([';', ',', ')'])) {
                return line.start + name.len();
            }
            self.land(Place::new(&RAW_LINES, line));
        }
        self.text.len()
    }

    fn punctuation(&mut self, at: usize) -> usize {
        let rest = &self.text[at..];
        let byte = rest.as_bytes()[0];
        let mut length = char_len(rest);
        match byte {
            b'/' if self.code.regexes && b"=~(,[!|&{;".contains(&self.previous) => {
                let regex = Quoting::new("/").backslash("", "", Other::Kept).take(rest);
                length = regex.map_or(1, |regex| regex.len);
            }
            b'=' | b':' => {
                self.key = if self.name.starts_with(is_mark) { "" } else { self.name };
                length += usize::from(rest.starts_with("=>"));
            }
            // As in `define('NAME', value)`.
            b',' if self.previous == b'"' && self.bracket() == Some(b'(') => self.key = self.name,
            b';' => self.key = "",
            b'(' | b'[' | b'{' => self.brackets.push((byte, at)),
            b')' | b']' | b'}' => match self.brackets.pop() {
                Some((opener, _)) if matches!((opener, byte), (b'(', b')') | (b'[', b']') | (b'{', b'}')) => {}
                Some((_, opener)) => self.note(Break::Unclosed, opener),
                None => self.note(Break::Unopened, at),
            },
            _ => {}
        }
        self.previous = byte;
        at + length
    }
}
