//! One action as tokens.

use std::ops::Range;

use logos::Logos;

use crate::Source;
use crate::ast::SyntaxError;
use crate::depth::{Depth, Step};

pub(super) const SPACES: [char; 4] = [' ', '\t', '\r', '\n'];

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(subpattern letter = r"[a-zA-Z_[^\x00-\x7f]]")]
pub(super) enum Kind {
    #[regex(r"(?&letter)((?&letter)|[0-9])*")]
    Word,
    #[regex(r"\.(?&letter)((?&letter)|[0-9])*")]
    Field,
    #[regex(r"\$((?&letter)|[0-9])*")]
    Variable,
    #[regex(r#""([^"\\\n]|\\[^\n])*"|`[^`]*`"#)]
    String,
    #[regex(r"'([^'\\\n]|\\[^\n])*'")]
    Character,
    #[regex(r"[-+]?\.?[0-9]([0-9a-zA-Z_.]|[eEpP][-+])*")]
    Number,
    #[token(".")]
    Dot,
    #[token(":=")]
    Declare,
    #[token("=")]
    Assign,
    #[token("|")]
    Pipe,
    #[token(",")]
    Comma,
    #[token("(")]
    Open,
    #[token(")")]
    Close,
}

#[derive(Clone, Copy)]
pub(super) struct Token {
    pub kind: Kind,
    pub start: usize,
    pub end: usize,
    /// White space comes before it.
    pub spaced: bool,
}

pub(super) struct Action {
    /// With the delimiters.
    pub range: Range<usize>,
    pub trims_before: bool,
    pub trims_after: bool,
    pub is_comment: bool,
    pub error: Option<SyntaxError>,
}

pub(super) struct Lexer<'s> {
    pub source: Source<'s>,
    pub left: &'s str,
    pub right: &'s str,
    /// Of the last action, as far as it could be read.
    pub tokens: Vec<Token>,
    /// How many all earlier actions had, with their delimiters.
    pub earlier: usize,
}

/// Where an action ends, and whether it has a trim marker there.
type End = (usize, bool);

impl Lexer<'_> {
    /// Reads the action whose opening delimiter is at `start`.
    pub fn action(&mut self, start: usize) -> Action {
        let text = self.source.text;
        self.earlier += self.tokens.len() + 2;
        self.tokens.clear();
        let inside = start + self.left.len();
        let trims_before = text[inside..].strip_prefix('-').is_some_and(|rest| rest.starts_with(SPACES));
        let first = if trims_before { inside + 2 } else { inside };
        let is_comment = text[first..].starts_with("/*");
        let mut reached = first;
        let read = if is_comment { self.comment(start, &mut reached) } else { self.code(start, &mut reached) };
        let ((end, trims_after), error) = match read {
            Ok(end) => (end, None),
            Err(error) => ((self.resume(reached), false), Some(error)),
        };
        Action { range: start..end, trims_before, trims_after, is_comment, error }
    }

    fn closer(&self, at: usize) -> Option<End> {
        let rest = &self.source.text[at..];
        let trimming = rest.strip_prefix(SPACES).and_then(|rest| rest.strip_prefix('-'));
        match trimming.is_some_and(|rest| rest.starts_with(self.right)) {
            true => Some((at + 2 + self.right.len(), true)),
            false => rest.starts_with(self.right).then_some((at + self.right.len(), false)),
        }
    }

    /// After a broken action, the next one is read even if this one is never closed.
    fn resume(&self, from: usize) -> usize {
        let rest = &self.source.text[from..];
        let next = rest.find(self.left).unwrap_or(rest.len());
        from + rest[..next].find(self.right).map_or(next, |at| at + self.right.len())
    }

    fn refuse<T>(&self, range: Range<usize>, message: impl Into<String>) -> Result<T, SyntaxError> {
        Err(SyntaxError::new(self.source.span(range), message))
    }

    fn comment(&self, start: usize, at: &mut usize) -> Result<End, SyntaxError> {
        let Some(length) = self.source.text[*at + 2..].find("*/") else {
            return self.refuse(start..*at + 2, "this comment has no `*/`");
        };
        *at += length + 4;
        let misplaced = || self.refuse(*at - 2..*at, format!("a comment must end right before `{}`", self.right));
        self.closer(*at).map_or_else(misplaced, Ok)
    }

    fn code(&mut self, start: usize, at: &mut usize) -> Result<End, SyntaxError> {
        let text = self.source.text;
        let mut depth = Depth::default();
        let mut spaced = false;
        loop {
            if let Some(end) = self.closer(*at) {
                return depth.finish(self.source.span(start..end.0)).map(|()| end);
            }
            let rest = &text[*at..];
            if rest.starts_with(SPACES) {
                (*at, spaced) = (*at + 1, true);
                continue;
            }
            let mut lexer = Kind::lexer(rest);
            let Some(Ok(kind)) = lexer.next() else { return self.stray(start, *at) };
            let token = Token { kind, start: *at, end: *at + lexer.span().end, spaced: std::mem::take(&mut spaced) };
            let span = self.source.span(token.start..token.end);
            if self.earlier + self.tokens.len() > crate::MAX_TOKENS {
                return Err(SyntaxError::too_large(span));
            }
            if token.spaced {
                depth.step(Step::Beside, span)?;
            }
            match kind {
                Kind::Open => depth.step(Step::Open, span)?,
                Kind::Close => depth.step(Step::Close, span)?,
                Kind::Pipe => depth.step(Step::Infix, span)?,
                Kind::Field => depth.step(Step::Link, span)?,
                _ => {}
            }
            self.tokens.push(token);
            *at = token.end;
        }
    }

    fn stray<T>(&self, start: usize, at: usize) -> Result<T, SyntaxError> {
        let text = self.source.text;
        let rest = &text[at..];
        let Some(c) = rest.chars().next().filter(|_| !rest.starts_with(self.left) && !text[start..at].contains('\n'))
        else {
            return self.refuse(start..start + self.left.len(), format!("this action has no `{}`", self.right));
        };
        let follows_field = self.tokens.last().is_some_and(|last| last.kind == Kind::Field && last.end == at);
        let message = match c {
            '"' | '`' | '\'' => "this string is not closed".to_owned(),
            '-' if follows_field => "a field's name cannot hold `-`: use `index`".to_owned(),
            '/' if rest.starts_with("/*") => format!("a comment must start right after `{}`", self.left),
            _ => format!("unexpected `{}`", c.escape_debug()),
        };
        self.refuse(at..at + c.len_utf8(), message)
    }
}
