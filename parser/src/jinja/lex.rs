//! Reads one tag's tokens, and so finds where the tag ends.

use std::borrow::Cow;

use logos::Logos;
use smol_str::SmolStr;

use super::Options;
use super::syntax::Tokens;
use super::token::Token;
use crate::Source;
use crate::ast::SyntaxError;
use crate::depth::{Depth, Step};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Enclosure {
    Variable,
    Block,
    Line,
    Bare,
}

impl Enclosure {
    /// Both are empty where the tag ends with its line or its text.
    pub(super) fn delimiters(self, options: &Options) -> (&str, &str) {
        match self {
            Self::Variable => (&options.variable_start_string, &options.variable_end_string),
            Self::Block => (&options.block_start_string, &options.block_end_string),
            Self::Line | Self::Bare => ("", ""),
        }
    }
}

/// The whitespace control beside a delimiter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sign {
    None,
    Strip,
    Keep,
}

impl Sign {
    pub(super) fn of(byte: Option<&u8>) -> Self {
        match byte {
            Some(b'-') => Self::Strip,
            Some(b'+') => Self::Keep,
            _ => Self::None,
        }
    }

    pub(super) fn width(self) -> usize {
        usize::from(self != Self::None)
    }
}

/// The offset after a closing delimiter, and the sign before it.
pub(super) type Close = (usize, Sign);

pub(super) struct Lexer<'a> {
    pub source: Source<'a>,
    pub options: &'a Options,
    pub enclosure: Enclosure,
}

impl Lexer<'_> {
    /// Fills `tokens` from `start` on. A closing delimiter counts only outside strings and brackets.
    pub(super) fn run(&self, start: usize, tokens: &mut Tokens) -> Result<Close, SyntaxError> {
        let text = self.source.text;
        let (opener, closer) = self.enclosure.delimiters(self.options);
        let mut brackets = Vec::new();
        let mut depth = Depth::default();
        let mut at = start;
        tokens.clear();
        loop {
            let gap = at;
            at = text.len() - text[at..].trim_start_matches(is_space).len();
            if brackets.is_empty()
                && let Some(close) = self.close(gap, at, closer)
            {
                tokens.end = self.source.span(at.min(close.0)..close.0);
                depth.finish(self.source.span(start..gap))?;
                return Ok(close);
            }
            tokens.holds_opener |= !opener.is_empty() && starts_with(&text[at..], opener);
            let unclosed = |bracket: Token| format!("expected {}", bracket.describe());
            let Some((token, end)) = next_token(text, at) else {
                let message = match (text[at..].chars().next(), brackets.last()) {
                    (Some('"' | '\''), _) => "this string is not closed".into(),
                    (Some(_), _) => "this character is not allowed in an expression".into(),
                    (None, Some(&bracket)) => unclosed(bracket),
                    (None, None) => format!("expected `{closer}`"),
                };
                return Err(SyntaxError::new(self.source.span(at..text.ceil_char_boundary(at + 1)), message));
            };
            let span = self.source.span(at..end);
            if tokens.total > crate::MAX_TOKENS {
                return Err(SyntaxError::too_large(span));
            }
            brackets.extend(token.closer());
            if matches!(token, Token::CloseParen | Token::CloseBracket | Token::CloseBrace) {
                match brackets.pop() {
                    Some(expected) if expected == token => {}
                    Some(expected) => return Err(SyntaxError::new(span, unclosed(expected))),
                    None => return Err(SyntaxError::new(span, format!("{} closes no bracket", token.describe()))),
                }
            }
            if let Some(step) = step(token, tokens.kinds().last().copied()) {
                depth.step(step, span)?;
            }
            let value = match token {
                Token::String => self
                    .string(&text[at + 1..end - 1])
                    .ok_or_else(|| SyntaxError::new(span, "this string has a malformed escape"))?,
                _ if token <= Token::Float => text[at..end].into(),
                _ => SmolStr::default(),
            };
            tokens.push(token, span, value);
            at = end;
        }
    }

    /// The tag's end, if it comes with the white space from `gap` to `at`.
    fn close(&self, gap: usize, at: usize, closer: &str) -> Option<Close> {
        let text = self.source.text;
        match self.enclosure {
            Enclosure::Bare | Enclosure::Line if at == text.len() => Some((at, Sign::None)),
            Enclosure::Bare => None,
            Enclosure::Line => text[gap..at].rfind(['\n', '\r']).map(|last| (gap + last + 1, Sign::None)),
            Enclosure::Variable => close_at(text, at, closer).filter(|(_, sign)| *sign != Sign::Keep),
            Enclosure::Block => close_at(text, at, closer),
        }
    }

    fn string(&self, written: &str) -> Option<SmolStr> {
        let text = convert_newlines(written, &self.options.newline_sequence);
        if !text.contains('\\') || (self.options.literal_backslashes && self.enclosure == Enclosure::Variable) {
            return Some(text.into());
        }
        unescape(&text).map(SmolStr::from)
    }
}

/// `closer`, with or without a sign, right at `at`.
pub(super) fn close_at(text: &str, at: usize, closer: &str) -> Option<Close> {
    [Sign::of(text.as_bytes().get(at)), Sign::None]
        .into_iter()
        .find(|sign| starts_with(&text[at + sign.width()..], closer))
        .map(|sign| (at + sign.width() + closer.len(), sign))
}

/// Spares a call of `memcmp` for most tokens.
fn starts_with(text: &str, prefix: &str) -> bool {
    text.len() >= prefix.len() && text.bytes().zip(prefix.bytes()).all(|(left, right)| left == right)
}

/// Python's white space.
pub(super) fn is_space(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\x1c'..='\x1f')
}

fn next_token(text: &str, at: usize) -> Option<(Token, usize)> {
    let rest = &text[at..];
    let mut lexer = Token::lexer(rest);
    let length_while = |belongs: fn(char) -> bool| rest.len() - rest.trim_start_matches(belongs).len();
    // Letters beyond ASCII are left out of the lexer's tables, which they would make many times larger.
    let wide_name = || (Token::Name, length_while(|letter| letter == '_' || crate::is_alphanumeric(letter)));
    let (token, length) = match lexer.next()? {
        Ok(token) if token.is_word() && lexer.remainder().starts_with(crate::is_alphanumeric) => wide_name(),
        Err(()) if rest.starts_with(|c: char| crate::is_alphanumeric(c) && !c.is_numeric()) => wide_name(),
        Err(()) => return None,
        // `x.0.1` is two indexes.
        Ok(Token::Float) if text[..at].ends_with('.') => (Token::Int, length_while(|digit| digit.is_ascii_digit())),
        Ok(token) => (token, lexer.span().end),
    };
    Some((token, at + length))
}

fn step(token: Token, previous: Option<Token>) -> Option<Step> {
    use Token::*;
    Some(match token {
        OpenParen | OpenBracket | OpenBrace => Step::Open,
        CloseParen | CloseBracket | CloseBrace => Step::Close,
        Comma | Colon => Step::Separator,
        Dot | Pipe | Is => Step::Link,
        // These are names here.
        And | Or if matches!(previous, Some(Dot | Pipe | Is | Not)) => return None,
        Not | If | In => Step::Wrap,
        And | Or => Step::Infix,
        _ if (Plus..=GreaterOrEqual).contains(&token) => Step::Infix,
        _ => return None,
    })
}

/// Jinja writes every kind of line break as `newline`.
pub(super) fn convert_newlines<'a>(text: &'a str, newline: &str) -> Cow<'a, str> {
    if newline == "\n" && memchr::memchr(b'\r', text.as_bytes()).is_none() {
        return text.into();
    }
    text.replace("\r\n", "\n").replace('\r', "\n").replace('\n', newline).into()
}

/// Python's escapes. One that Python does not know keeps its backslash, and so does `\N{name}`.
pub(super) fn unescape(text: &str) -> Option<String> {
    let mut decoded = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, escape)) = rest.split_once('\\') {
        decoded.push_str(before);
        let code = |digits: &str, radix| {
            let code = digits.chars().try_fold(0, |code, digit| Some(code * radix + digit.to_digit(radix)?))?;
            (code <= char::MAX.into()).then(|| char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER))
        };
        let hexadecimal = |digits: usize| Some((Some(code(escape.get(1..=digits)?, 16)?), digits + 1));
        let (character, length) = match escape.bytes().next()? {
            b'\n' => (None, 1),
            letter @ (b'\\' | b'\'' | b'"') => (Some(letter.into()), 1),
            b'a' => (Some('\x07'), 1),
            b'b' => (Some('\x08'), 1),
            b'f' => (Some('\x0c'), 1),
            b'n' => (Some('\n'), 1),
            b'r' => (Some('\r'), 1),
            b't' => (Some('\t'), 1),
            b'v' => (Some('\x0b'), 1),
            b'x' => hexadecimal(2)?,
            b'u' => hexadecimal(4)?,
            b'U' => hexadecimal(8)?,
            b'0'..=b'7' => {
                let digits = escape.bytes().take(3).take_while(|digit| matches!(digit, b'0'..=b'7')).count();
                (code(&escape[..digits], 8), digits)
            }
            b'N' if !escape.starts_with("N{") => return None,
            _ => (Some('\\'), 0),
        };
        decoded.extend(character);
        rest = &escape[length..];
    }
    decoded.push_str(rest);
    Some(decoded)
}
