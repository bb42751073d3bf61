//! Turns code into tokens. Logos reads those that mean the same everywhere; the rest depend on what surrounds them.

use std::ops::Range;

use logos::Logos;
use smol_str::{SmolStr, format_smolstr};

use super::token::Token;
use crate::{Source, Span};

#[derive(Clone)]
pub(super) struct Lexeme {
    pub token: Token,
    pub span: Span,
    /// A name, digits or decoded text.
    pub value: SmolStr,
    /// Which EPP tag it is in, or follows.
    pub tag: u32,
}

/// Why some text is no token, and where.
pub(super) struct Fault(pub Range<usize>, pub &'static str);

/// What ends a run of code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Until {
    End,
    Brace,
    Tag,
}

pub(super) struct Lexer<'a> {
    pub source: Source<'a>,
    pub at: usize,
    /// The end of the text, or of the heredoc that is being read.
    pub end: usize,
    pub lexemes: Vec<Lexeme>,
    pub tag: u32,
    /// Where code goes on after this line, past the text of its heredocs.
    pub next_line: Option<usize>,
    /// How many strings are open.
    pub depth: usize,
    /// Places of the decoded text, kept only when they are asked for.
    pub anchors: Option<Vec<(u32, u32)>>,
}

impl<'a> Lexer<'a> {
    pub fn new(source: Source<'a>) -> Self {
        let (at, lexemes, tag, next_line, depth, anchors) = Default::default();
        Self { source, at, end: source.text.len(), lexemes, tag, next_line, depth, anchors }
    }

    pub fn manifest(mut self) -> Vec<Lexeme> {
        self.lexemes.reserve(self.end / 12);
        if let Err(fault) = self.code(Until::End) {
            self.broken(fault);
        }
        self.lexemes
    }

    pub fn rest(&self) -> &'a str {
        self.source.text.get(self.at..self.end).unwrap_or_default()
    }

    pub fn push(&mut self, token: Token, range: Range<usize>, value: impl Into<SmolStr>) {
        // One past the limit shows that the file is too large.
        if self.lexemes.len() <= crate::MAX_TOKENS {
            self.lexemes.push(Lexeme { token, span: self.source.span(range), value: value.into(), tag: self.tag });
        }
    }

    pub fn broken(&mut self, Fault(range, message): Fault) {
        self.push(Token::Broken, range, message);
    }

    /// Reads up to the closer, and leaves that. False when the text ends first.
    pub fn code(&mut self, until: Until) -> Result<bool, Fault> {
        let mut braces = 0usize;
        let mut starts_line = self.at == 0;
        let mut follows_blank = starts_line;
        loop {
            let (start, rest) = (self.at, self.rest());
            match rest.as_bytes() {
                [] => return Ok(false),
                [b'\n', ..] => {
                    self.at = self.next_line.take().unwrap_or(start + 1).max(start + 1);
                    (starts_line, follows_blank) = (true, true);
                    continue;
                }
                [b' ' | b'\t' | b'\r', ..] => {
                    self.at += rest.bytes().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r')).count();
                    follows_blank = true;
                    continue;
                }
                [0xC2..=0xE3, ..] if rest.starts_with(char::is_whitespace) => {
                    self.at += rest.chars().next().map_or(1, char::len_utf8);
                    follows_blank = true;
                    continue;
                }
                [b'#', ..] => self.at += memchr::memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len()),
                [b'/', b'*', ..] => {
                    self.at += rest[2..].find("*/").ok_or(Fault(start..start + 2, "this comment has no `*/`"))? + 4;
                }
                [b'%', b'>', ..] | [b'-', b'%', b'>', ..] if until == Until::Tag => return Ok(true),
                [b'}', ..] if until == Until::Brace && braces == 0 => return Ok(true),
                [b'\'' | b'"', ..] => self.quoted()?,
                [b'@', b'(', ..] => self.heredoc()?,
                [b'/', ..] if self.regex() => {}
                _ => {
                    let (token, text) = match self.plain()? {
                        (Token::OpenBracket, text) if follows_blank => (Token::OpenList, text),
                        (Token::OpenParen, text) if starts_line => (Token::OpenGroup, text),
                        other => other,
                    };
                    braces = (braces + usize::from(token == Token::OpenBrace))
                        .saturating_sub(usize::from(token == Token::CloseBrace));
                    self.push(token, start..self.at, if token <= Token::Number { text } else { "" });
                }
            }
            (starts_line, follows_blank) = (false, false);
        }
    }

    fn plain(&mut self) -> Result<(Token, &'a str), Fault> {
        let (start, rest) = (self.at, self.rest());
        let mut lexer = Token::lexer(rest);
        let Some(Ok(token)) = lexer.next() else {
            let width = rest.chars().next().map_or(0, char::len_utf8);
            return Err(Fault(start..start + width, "this character means nothing here"));
        };
        self.at += lexer.span().end;
        Ok((token, lexer.slice()))
    }

    fn regex(&mut self) -> bool {
        if self.lexemes.last().is_some_and(|last| last.token.ends_operand()) {
            return false;
        }
        let (start, rest) = (self.at, &self.rest()[1..]);
        let mut is_escaped = false;
        let length = rest.bytes().position(|byte| {
            let closes = byte == b'/' && !is_escaped;
            is_escaped = byte == b'\\' && !is_escaped;
            closes
        });
        let Some(length) = length else { return false };
        self.at += length + 2;
        self.push(Token::Regex, start..self.at, rest[..length].replace("\\/", "/"));
        true
    }

    /// In `${name}`, `${name[1]}` and `${name.f}`, the word is a variable.
    pub fn name_variable(&mut self, first: usize) {
        if let [word, rest @ ..] = &mut self.lexemes[first..]
            && (word.token.is_word() || word.token == Token::Number)
            && rest.first().is_none_or(|next| matches!(next.token, Token::Dot | Token::OpenBracket))
        {
            (word.token, word.value) = (Token::Variable, format_smolstr!("${}", word.value));
        }
    }
}
