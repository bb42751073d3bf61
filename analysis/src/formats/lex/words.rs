//! Splits text into words, for shells and for formats whose lines read like commands.

use std::ops::Range;

use super::quoting::{Quoting, Taken};
use super::{ENDS_EARLY, NEXT_LINE, Read, line_end};
use crate::formats::place::Place;
use crate::formats::{Context, Reading, Scan};

#[derive(Clone, Copy)]
pub struct Words {
    pub bare: Quoting,
    pub quotings: &'static [Quoting],
    /// A quote opens anywhere in a word, not only at its start.
    pub joins: bool,
    pub blanks: &'static str,
    /// Characters that end a statement.
    pub stops: &'static str,
    /// What the consumer does at one of them.
    pub stop_fault: &'static str,
    pub hash: Hash,
    /// A line break is only white space.
    pub multiline: bool,
}

/// Where `#` starts a comment.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hash {
    LineStart,
    WordStart,
    Anywhere,
}

pub struct Word {
    pub range: Range<usize>,
    pub text: String,
    fault: Option<&'static str>,
    /// Each quoted run, and its index in `Words::quotings`.
    pub quoted: Vec<(Range<usize>, usize)>,
}

impl Words {
    /// Words on one line, whose quotes stand around a whole word.
    pub const fn new(bare: Quoting, quotings: &'static [Quoting], hash: Hash) -> Self {
        Self { bare, quotings, joins: false, blanks: " \t\r", stops: "", stop_fault: "", hash, multiline: false }
    }

    pub const fn joined(self) -> Self {
        Self { joins: true, ..self }
    }

    /// Skips blanks, and line breaks that a backslash hides.
    pub fn skip_gap(&self, text: &str, mut at: usize) -> usize {
        let continues = self.bare.backslash.is_some_and(|backslash| backslash.codes.contains('\n'));
        loop {
            match text.as_bytes()[at..] {
                [b' ', ..] => at += 1,
                [byte, ..] if self.blanks.as_bytes().contains(&byte) => at += 1,
                [b'\\', b'\n', ..] if continues => at += 2,
                _ => return at,
            }
        }
    }

    /// The word at `start`, which is empty at white space, a stop, or a comment that may start anywhere.
    pub fn word(&self, text: &str, start: usize) -> Word {
        let mut taken = Taken { len: start, ..Taken::default() };
        let mut quoted = Vec::new();
        loop {
            let at = taken.len;
            let mut strings = self.quotings.iter().enumerate();
            if let Some((index, string)) = strings.find_map(|(index, kind)| Some((index, kind.take(&text[at..])?))) {
                taken.text.push_str(&string.text);
                taken.fault = taken.fault.or(string.fault);
                taken.len += string.len;
                quoted.push((at..taken.len, index));
            } else {
                self.bare.extend(&mut taken, text, |rest| self.ends_bare_run(rest));
            }
            if taken.len == at || !self.joins {
                return Word { range: start..taken.len, text: taken.text, fault: taken.fault, quoted };
            }
        }
    }

    /// As `word`, but quick for a plain one, whose text it leaves out.
    pub fn bounds(&self, text: &str, start: usize) -> Word {
        let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.' | b'/');
        let end = start + text.as_bytes()[start..].iter().take_while(|byte| is_plain(byte)).count();
        match text.as_bytes().get(end) {
            Some(b' ' | b'\n') if end > start => {
                Word { range: start..end, text: String::new(), fault: None, quoted: Vec::new() }
            }
            _ => self.word(text, start),
        }
    }

    fn ends_bare_run(&self, rest: &str) -> bool {
        rest.starts_with(|c: char| {
            c == '\n' || self.blanks.contains(c) || self.stops.contains(c) || (c == '#' && self.hash == Hash::Anywhere)
        }) || (self.joins && self.quotings.iter().any(|quoting| rest.starts_with(quoting.open)))
    }

    pub fn split(&self, token: &str) -> Read<Vec<String>> {
        let (mut words, mut at, mut word_end) = (Vec::new(), 0, None);
        loop {
            at = self.skip_gap(token, at);
            match token[at..].chars().next() {
                None => return Ok(words),
                Some('\n') if self.multiline || token[at..].trim_ascii().is_empty() => {
                    at = token.len() - token[at..].trim_ascii_start().len();
                }
                Some('\n') => return Err(NEXT_LINE),
                Some(c) if self.stops.contains(c) => return Err(self.stop_fault),
                Some('#') if self.hash != Hash::LineStart => at = line_end(token, at),
                Some(_) if word_end == Some(at) => return Err(ENDS_EARLY),
                Some(_) => {
                    let word = self.word(token, at);
                    word.fault.map_or(Ok(()), Err)?;
                    at = word.range.end;
                    word_end = Some(at);
                    words.push(word.text);
                }
            }
        }
    }

    pub fn read(&self, token: &str) -> Reading {
        self.split(token).into()
    }
}

impl Word {
    /// Lands its holes: those outside quotes at `place`, and the others in the context of their quotes.
    pub fn land(&self, text: &str, place: Place, quoted: &[&'static Context], scan: &mut Scan) {
        let mut at = self.range.start;
        for (run, index) in &self.quoted {
            place.land_part(text, at..run.start, scan);
            let in_quotes = Place { context: quoted[*index], quoted: Some(run.clone()), ..place.clone() };
            in_quotes.land_part(text, run.clone(), scan);
            at = run.end;
        }
        place.land_part(text, at..self.range.end, scan);
    }
}
