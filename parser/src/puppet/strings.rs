//! Quoted strings and heredocs.

use std::ops::Range;

use logos::Logos;

use super::Literal;
use super::lex::{Fault, Lexer, Until};
use super::token::Token;
use crate::{Embedding, MAX_NESTING};

pub(super) const TOO_DEEP: &str = "strings are nested too deep";

/// How a string's inside is read.
struct Style<'a> {
    /// A heredoc has none.
    quote: Option<u8>,
    interpolates: bool,
    /// What may follow a backslash. `L` stands for a line break.
    escapes: &'a str,
    /// What each line loses at its start.
    margin: &'a str,
}

impl Lexer<'_> {
    pub(super) fn literal(mut self, offset: usize) -> Option<Literal> {
        (self.at, self.anchors) = (offset, Some(Vec::new()));
        let (read, embedding) = match self.rest().as_bytes() {
            [quote @ (b'\'' | b'"'), ..] => (self.quoted(), Embedding::Backslashed(char::from(*quote))),
            [b'@', b'(', ..] => (self.heredoc(), Embedding::Block),
            _ => return None,
        };
        match (read, &self.lexemes[..]) {
            (Ok(()), [only]) => Some(Literal { text: only.value.to_string(), anchors: self.anchors?, embedding }),
            _ => None,
        }
    }

    pub(super) fn quoted(&mut self) -> Result<(), Fault> {
        let (start, quote) = (self.at, self.rest().bytes().next());
        let interpolates = quote == Some(b'"');
        let style = Style { quote, interpolates, escapes: if interpolates { "\"'trnsu$L" } else { "'" }, margin: "" };
        self.at += 1;
        self.string(&style, start..start + 1)
    }

    /// `@("END":syntax/escapes)`, whose text starts on the next line.
    pub(super) fn heredoc(&mut self) -> Result<(), Fault> {
        let (start, rest, text) = (self.at, self.rest(), self.source.text);
        let close = rest.find([')', '\n']).filter(|close| rest[*close..].starts_with(')'));
        let close = close.ok_or(Fault(start..start + 2, "this heredoc's tag has no `)`"))?;
        let opener = start..start + close + 1;
        let (tag, escapes) = match rest[2..close].split_once('/') {
            Some((tag, escapes)) if escapes.trim().is_empty() => (tag, "trnsuL$"),
            Some((tag, escapes)) => (tag, escapes.trim()),
            None => (&rest[2..close], ""),
        };
        let tag = tag.split(':').next().unwrap_or(tag).trim();
        let quoted = tag.strip_prefix('"').and_then(|tag| tag.strip_suffix('"'));
        let tag = quoted.map_or(tag, str::trim);

        let unended = || Fault(opener.clone(), "this heredoc has no end tag");
        let first = self.next_line.or_else(|| Some(start + rest.find('\n')? + 1)).ok_or_else(unended)?;
        let mut last = first;
        let mut lines = text.get(first..self.end).unwrap_or_default().split_inclusive('\n');
        let (line, signs) = loop {
            let line = lines.next().filter(|_| !tag.is_empty()).ok_or_else(unended)?;
            match line.trim_end().strip_suffix(tag) {
                Some(signs) => break (line, signs),
                None => last += line.len(),
            }
        };
        let chomped = signs.trim_end().strip_suffix('-');
        let margin = chomped.unwrap_or(signs).trim_end().strip_suffix('|').unwrap_or_default();
        let margin = &margin[margin.trim_end().len()..];
        let mut body = &text[first..last];
        if chomped.is_some() {
            body = body.strip_suffix("\r\n").or(body.strip_suffix('\n')).unwrap_or(body);
        }

        let outer_end = std::mem::replace(&mut self.end, first + body.len());
        (self.at, self.next_line) = (first, None);
        let style = Style { quote: None, interpolates: quoted.is_some(), escapes, margin };
        self.skip_margin(&style);
        let read = self.string(&style, opener.clone());
        (self.at, self.end, self.next_line) = (opener.end, outer_end, Some(last + line.len()));
        read
    }

    fn string(&mut self, style: &Style<'_>, opener: Range<usize>) -> Result<(), Fault> {
        let first = self.lexemes.len();
        loop {
            let start = self.at;
            let text = self.decode(style);
            let end = self.at;
            let goes_on = self.rest().starts_with('$');
            let closer = match style.quote {
                Some(_) if self.rest().is_empty() => return Err(Fault(opener, "this string has no closing quote")),
                Some(_) if !goes_on => {
                    self.at += 1;
                    end..self.at
                }
                _ => opener.clone(),
            };
            if self.lexemes.len() == first {
                if !goes_on {
                    self.push(Token::String, opener.start..closer.end, text);
                    return Ok(());
                }
                self.push(Token::OpenString, opener.clone(), "");
            }
            if !text.is_empty() {
                self.push(Token::Text, start..end, text);
            }
            if !goes_on {
                self.push(Token::CloseString, closer, "");
                return Ok(());
            }
            self.hole()?;
        }
    }

    /// The text up to the next hole, the closing quote or the end.
    fn decode(&mut self, style: &Style<'_>) -> String {
        let mut text = String::new();
        loop {
            if let Some(anchors) = &mut self.anchors {
                anchors.push((text.len() as u32, self.at as u32));
            }
            let rest = self.rest();
            let is_special = |byte| matches!(byte, b'\\' | b'$' | b'\n') || Some(byte) == style.quote;
            let (plain, rest) = rest.split_at(rest.bytes().position(is_special).unwrap_or(rest.len()));
            text.push_str(plain);
            self.at += plain.len();
            let (decoded, width) = match rest.as_bytes() {
                [b'\\', ..] => escape(&rest[1..], style.escapes).unwrap_or((Some('\\'), 1)),
                [b'$', ..] if style.interpolates && (rest.starts_with("${") || variable(rest).is_some()) => {
                    return text;
                }
                [byte @ (b'$' | b'\n'), ..] => (Some(char::from(*byte)), 1),
                _ => return text,
            };
            text.extend(decoded);
            self.at += width;
            if rest[..width].ends_with('\n') {
                self.skip_margin(style);
            }
        }
    }

    fn skip_margin(&mut self, style: &Style<'_>) {
        if self.rest().starts_with(style.margin) {
            self.at += style.margin.len();
        }
    }

    fn hole(&mut self) -> Result<(), Fault> {
        let start = self.at;
        if let Some(name) = variable(self.rest()) {
            self.at += name.len();
            for token in [Token::OpenHole, Token::Variable, Token::CloseHole] {
                self.push(token, start..self.at, name);
            }
            return Ok(());
        }
        let opener = start..start + 2;
        if self.depth == MAX_NESTING {
            return Err(Fault(opener, TOO_DEEP));
        }
        self.push(Token::OpenHole, opener.clone(), "");
        let first = self.lexemes.len();
        (self.at, self.depth) = (opener.end, self.depth + 1);
        let is_closed = self.code(Until::Brace);
        self.depth -= 1;
        if !is_closed? {
            return Err(Fault(opener, "this `${` has no `}`"));
        }
        self.name_variable(first);
        self.push(Token::CloseHole, self.at..self.at + 1, "");
        self.at += 1;
        Ok(())
    }
}

fn variable(text: &str) -> Option<&str> {
    let mut lexer = Token::lexer(text);
    (lexer.next()? == Ok(Token::Variable)).then(|| lexer.slice())
}

/// What the escape after a backslash stands for, and its width with the backslash.
fn escape(after: &str, allowed: &str) -> Option<(Option<char>, usize)> {
    let decoded = match after.chars().next().filter(|_| !allowed.is_empty())? {
        '\\' => '\\',
        '\n' if allowed.contains('L') => return Some((None, 2)),
        '\r' if allowed.contains('L') && after.starts_with("\r\n") => return Some((None, 3)),
        letter if letter == 'L' || !allowed.contains(letter) => return None,
        't' => '\t',
        'r' => '\r',
        'n' => '\n',
        's' => ' ',
        'u' => {
            let (digits, width) = match after.strip_prefix("u{") {
                Some(rest) => rest.bytes().take(7).position(|byte| byte == b'}').map(|end| (&rest[..end], end + 4))?,
                None => (after.get(1..5)?, 6),
            };
            return Some((Some(char::from_u32(u32::from_str_radix(digits, 16).ok()?)?), width));
        }
        other => other,
    };
    Some((Some(decoded), 2))
}
