//! A document with marks, and what the readers ask about its lines.

use std::borrow::Cow;
use std::ops::Range;

use smol_str::SmolStr;

use super::{Fault, Filling, Problem};
use crate::formats::HoleId;
use crate::formats::lex::{has_mark, is_mark, line_end, lines, trimmed};

/// The bytes of one mark. What a parser gets in its place is as long, so that no offset moves.
pub(super) const MARK_BYTES: usize = 4;

#[derive(Clone, Copy)]
pub(crate) struct Document<'d> {
    pub text: &'d str,
    /// By `HoleId`.
    pub fillings: &'d [Filling],
    /// How many other documents it lies in.
    pub depth: usize,
}

impl<'d> Document<'d> {
    pub fn new(text: &'d str, fillings: &'d [Filling]) -> Self {
        Self { text, fillings, depth: 0 }
    }

    pub(super) fn filling(&self, c: char) -> Option<&'d Filling> {
        self.fillings.get(HoleId::of(c)?.0 as usize)
    }

    pub(super) fn is_loose(&self, c: char) -> bool {
        matches!(self.filling(c), Some(Filling::Loose))
    }

    /// A key or a word without its quotes, if each mark in it is known.
    pub fn known(&self, range: Range<usize>) -> Option<Cow<'d, str>> {
        let text = self.text.get(range)?.trim_matches(['"', '\'']);
        if !has_mark(text) {
            return Some(text.into());
        }
        let part = |c: char| match self.filling(c) {
            Some(Filling::Known(text)) => Some(text.clone()),
            Some(_) => None,
            None => Some(SmolStr::from_iter([c])),
        };
        text.chars().map(part).collect::<Option<Vec<_>>>().map(|parts| parts.concat().into())
    }

    /// The line that holds a byte, without its line break.
    pub fn line(&self, at: usize) -> Range<usize> {
        let at = self.text.floor_char_boundary(at);
        self.text[..at].rfind('\n').map_or(0, |before| before + 1)..line_end(self.text, at)
    }

    /// The same without the blanks around it.
    pub fn content(&self, at: usize) -> Range<usize> {
        trimmed(self.text, self.line(at))
    }

    pub fn column(&self, at: usize) -> usize {
        at - self.line(at).start
    }

    /// The content of each earlier line that is no comment, nearest first.
    pub fn lines_before(&self, at: usize) -> impl Iterator<Item = Range<usize>> {
        let earlier = |line: &Range<usize>| Some(self.line(line.start.checked_sub(1)?));
        let all = std::iter::successors(earlier(&self.line(at)), earlier).map(|line| trimmed(self.text, line));
        all.filter(|line| !line.is_empty() && !self.text[line.clone()].starts_with('#'))
    }

    /// The character at an offset, or the last one that is not blank.
    pub(super) fn character(&self, at: usize) -> Range<usize> {
        let start = self.text.floor_char_boundary(at.min(self.text.trim_ascii_end().len().saturating_sub(1)));
        start..self.text.ceil_char_boundary(start + 1)
    }

    /// Whether a line has only marks, and so stands for any statements.
    pub(super) fn is_open(&self, line: Range<usize>) -> bool {
        let text = self.text[line].trim_ascii();
        text.starts_with(is_mark) && text.chars().all(|c| c == ' ' || is_mark(c))
    }

    /// The text for a parser: no lines that have only marks, and what `word` gives for each other mark.
    pub(super) fn filled(&self, word: fn(HoleId) -> [u8; MARK_BYTES]) -> Vec<u8> {
        let (mut bytes, mut line, mut is_open) = (self.text.as_bytes().to_vec(), 0..0, false);
        for (at, hole) in HoleId::all_in(self.text) {
            if at >= line.end {
                line = self.line(at);
                is_open = self.is_open(line.clone());
            }
            bytes[at..at + MARK_BYTES].copy_from_slice(&if is_open { [b' '; MARK_BYTES] } else { word(hole) });
        }
        bytes
    }

    /// Whether the fault might not be one, if we knew the text of the marks beside it.
    pub(super) fn may_explain(&self, fault: &Fault) -> bool {
        let line = self.content(fault.at.start);
        let own = &self.text[line.clone()];
        // Another engine renders the output once more.
        let has_tag = ["{{", "{%", "<%"].iter().any(|opener| own.contains(opener));
        let mut is_quoted = false;
        let has_loose = own.chars().any(|c| {
            is_quoted ^= c == '"';
            self.is_loose(c) && (!is_quoted || fault.problem == Problem::OpenQuote)
        });
        let follows_unknown = || {
            let before = self.lines_before(line.start).next();
            before.is_some_and(|line| self.is_open(line.clone()) || self.text[line].ends_with(|c| self.is_loose(c)))
        };
        let has_unknown_lines = || lines(self.text, 0).any(|line| self.is_open(line));
        match fault.problem {
            Problem::Tab => false,
            Problem::StrayComma => has_tag,
            Problem::OpenQuote => has_tag || has_loose,
            Problem::Unclosed(_) | Problem::Unopened(_) if has_unknown_lines() => true,
            _ => has_tag || has_loose || follows_unknown(),
        }
    }

    /// For a string that opens at `quote` and is still open at the end of its line.
    pub(super) fn open_quote(&self, quote: usize) -> Fault {
        let (line, sign) = (self.content(quote), self.character(quote));
        let (before, own) = (&self.text[..sign.start], &self.text[sign.clone()]);
        let end = self.text[..line.end].trim_end_matches([',', ';']).len().max(sign.end);
        let fault = Fault::refusal(Problem::OpenQuote, sign.start..line.end.max(sign.end));
        if before.ends_with(own) { fault.cured_by(sign, "") } else { fault.cured_by(end..end, own) }
    }

    /// What is wrong where a parser of brackets and commas has stopped.
    pub(super) fn diagnosed(&self, at: usize) -> Fault {
        let line = self.line(self.character(at).start);
        let mut quotes = self.text[line.clone()].match_indices('"').map(|(offset, _)| line.start + offset);
        let quotes: Vec<_> = quotes.by_ref().filter(|&quote| !self.text[..quote].ends_with('\\')).collect();
        if let Some(&last) = quotes.last().filter(|_| quotes.len() % 2 == 1) {
            return self.open_quote(last);
        }
        let at = self.text.floor_char_boundary(at);
        let at = self.text.len() - self.text[at..].trim_ascii_start().len();
        let (own, end) = (self.character(at), self.text[..at].trim_ascii_end().len());
        let before = self.character(end.saturating_sub(1));
        let ends_value = |c: char| c.is_alphanumeric() || is_mark(c) || "\"]}".contains(c);
        match (self.text[..end].chars().next_back(), self.text[at..].chars().next()) {
            (_, None) => Fault::refusal(Problem::Unclosed("bracket"), own),
            (Some(','), Some(']' | '}')) => {
                Fault::refusal(Problem::StrayComma, before.clone()).beside(Some(own)).cured_by(before, "")
            }
            (Some(',' | '[' | '{'), Some(',')) => {
                Fault::refusal(Problem::StrayComma, own.clone()).beside(Some(before)).cured_by(own, "")
            }
            (Some(last), Some(']' | '}')) if ends_value(last) => Fault::refusal(Problem::Unopened("bracket"), own),
            (Some(last), Some(next))
                if ends_value(last) && (is_mark(next) || "\"[{".contains(next) || next.is_ascii_digit()) =>
            {
                Fault::refusal(Problem::MissingComma, before).beside(Some(own)).cured_by(end..end, ",")
            }
            _ => Fault::refusal(Problem::Syntax, own).beside(Some(before)),
        }
    }
}

/// A name that no other mark has.
pub(super) fn letters(hole: HoleId) -> [u8; MARK_BYTES] {
    let letter = |place: u32| b'a' + (hole.0 / 26_u32.pow(place) % 26) as u8;
    [b'Q' + (hole.0 / 26_u32.pow(3)) as u8, letter(2), letter(1), letter(0)]
}

/// A number, which is a value, a bare key and a part of a string alike.
pub(super) fn digits(hole: HoleId) -> [u8; MARK_BYTES] {
    [1000, 100, 10, 1].map(|place| b'0' + ((1000 + hole.0 % 9000) / place % 10) as u8)
}
