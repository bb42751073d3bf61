//! Splits a template into text and tags, and applies whitespace control.

use std::cmp::Reverse;
use std::ops::Range;

use super::lex::{Close, Enclosure, Lexer, Sign, close_at, convert_newlines, is_space};
use super::structure::{self, Opening};
use super::syntax::Tokens;
use super::{Options, header, statement};
use crate::Source;
use crate::ast::{Stmt, SyntaxError, Template};
use crate::blocks::Blocks;
use crate::tags::{TagKind, Tags};

pub(super) fn template(mut source: Source<'_>, options: &Options) -> Template {
    let mut blocks = Blocks::new();
    let (header, changed) = header::read(source.text, options).unzip();
    let header = header.unwrap_or_default();
    let line = source.span(header.start..header.start + source.text[header.clone()].trim_end().len());
    let changed = changed.transpose().unwrap_or_else(|message| {
        blocks.report(SyntaxError::new(line, message));
        None
    });
    let warnings = changed.iter().filter_map(|it| it.warning).map(|message| SyntaxError::new(line, message)).collect();
    let options = changed.as_ref().map_or(options, |changed| &changed.options);
    if !options.keep_trailing_newline {
        let last_line = ["\r\n", "\n", "\r"].iter().find_map(|newline| source.text.strip_suffix(newline));
        source.text = last_line.unwrap_or(source.text);
    }
    let end = source.text.len();
    let mut scanner = Scanner {
        source,
        options,
        openers: openers(options),
        blocks,
        tokens: Tokens::default(),
        tags: Tags {
            all: Vec::new(),
            comment_delimiters: (options.comment_start_string.clone(), options.comment_end_string.clone()),
        },
        at: header.end.min(end),
    };
    scanner.write(0..header.start);
    scanner.run();
    let (body, errors) = scanner.blocks.finish(source.span(end..end));
    Template { body, errors, warnings, embedding: source.embedding, tags: scanner.tags.into(), namespaces: Vec::new() }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Code(Enclosure),
    Comment,
    LineComment,
}

/// Longest first. Those that are not in use are empty.
fn openers(options: &Options) -> [(&str, Kind); 5] {
    let mut openers = [
        (options.variable_start_string.as_str(), Kind::Code(Enclosure::Variable)),
        (&options.block_start_string, Kind::Code(Enclosure::Block)),
        (&options.comment_start_string, Kind::Comment),
        (options.line_statement_prefix.as_deref().unwrap_or_default(), Kind::Code(Enclosure::Line)),
        (options.line_comment_prefix.as_deref().unwrap_or_default(), Kind::LineComment),
    ];
    openers.sort_by_key(|(opener, _)| Reverse(opener.len()));
    openers
}

/// An opening delimiter with its sign.
struct Opener {
    kind: Kind,
    start: usize,
    sign: Sign,
    end: usize,
}

struct Scanner<'a> {
    source: Source<'a>,
    options: &'a Options,
    openers: [(&'a str, Kind); 5],
    blocks: Blocks<Opening>,
    tokens: Tokens,
    tags: Tags,
    /// Where the text that is not yet read starts.
    at: usize,
}

impl Scanner<'_> {
    fn run(&mut self) {
        while !self.blocks.stopped() {
            let Some(opener) = self.next_opener(self.at) else {
                return self.write(self.at..self.source.text.len());
            };
            self.write_up_to(&opener);
            match opener.kind {
                Kind::Comment => self.comment(&opener),
                Kind::LineComment => self.at = self.line_end(opener.end),
                Kind::Code(enclosure) => match self.word_tag(&opener, "raw") {
                    Some(close @ (_, Sign::None | Sign::Strip)) => self.raw(&opener, close),
                    _ => self.code(&opener, enclosure),
                },
            }
        }
    }

    fn next_opener(&self, from: usize) -> Option<Opener> {
        let text = self.source.text;
        let in_use = || self.openers.iter().take_while(|(opener, _)| !opener.is_empty());
        let is_first_byte = |byte: u8| in_use().any(|(opener, _)| opener.as_bytes()[0] == byte);
        let first_byte = self.openers[0].0.bytes().next()?;
        let all_alike = in_use().all(|(opener, _)| opener.as_bytes()[0] == first_byte);
        let mut start = from;
        loop {
            let rest = &text.as_bytes()[start..];
            start += if all_alike {
                memchr::memchr(first_byte, rest)
            } else {
                rest.iter().position(|&byte| is_first_byte(byte))
            }?;
            let opens =
                |(opener, kind): &&(&str, Kind)| text[start..].starts_with(opener) && self.may_open(*kind, from..start);
            if let Some(&(opener, kind)) = in_use().find(opens) {
                return Some(self.opener(kind, start, opener));
            }
            start += 1;
        }
    }

    /// Whether a tag can come after the unread text `before`. A line prefix must have all the blanks before it there.
    fn may_open(&self, kind: Kind, before: Range<usize>) -> bool {
        match kind {
            Kind::Code(Enclosure::Line) => self.starts_line(self.before_blanks(before)),
            Kind::LineComment => self.before_blanks(0..before.end) >= before.start,
            _ => true,
        }
    }

    fn opener(&self, kind: Kind, start: usize, delimiter: &str) -> Opener {
        let sign = Sign::of(self.source.text.as_bytes().get(start + delimiter.len()));
        Opener { kind, start, sign, end: start + delimiter.len() + sign.width() }
    }

    /// Where the white space starts that ends `range`, within its last line.
    fn before_blanks(&self, range: Range<usize>) -> usize {
        let is_blank = |character| is_space(character) && !matches!(character, '\n' | '\r');
        range.start + self.source.text[range].trim_end_matches(is_blank).len()
    }

    fn after_space(&self, from: usize) -> usize {
        self.source.text.len() - self.source.text[from..].trim_start_matches(is_space).len()
    }

    fn starts_line(&self, offset: usize) -> bool {
        offset == 0 || self.source.text[..offset].ends_with(['\n', '\r'])
    }

    fn line_end(&self, from: usize) -> usize {
        let text = self.source.text;
        memchr::memchr2(b'\n', b'\r', &text.as_bytes()[from..]).map_or(text.len(), |length| from + length)
    }

    fn write(&mut self, range: Range<usize>) {
        if !range.is_empty() {
            let text = convert_newlines(&self.source.text[range.clone()], &self.options.newline_sequence).into();
            self.blocks.push(Stmt::Text { text, span: self.source.span(range) });
        }
    }

    fn write_up_to(&mut self, opener: &Opener) {
        let text = self.at..opener.start;
        let end = match (opener.sign, opener.kind) {
            (Sign::Strip, _) => text.start + self.source.text[text].trim_end_matches(is_space).len(),
            (_, Kind::LineComment | Kind::Code(Enclosure::Line)) => self.before_blanks(text),
            (Sign::None, Kind::Comment | Kind::Code(Enclosure::Block)) if self.options.lstrip_blocks => {
                Some(self.before_blanks(text)).filter(|&end| self.starts_line(end)).unwrap_or(opener.start)
            }
            _ => opener.start,
        };
        self.write(self.at..end);
    }

    fn note_tag(&mut self, kind: TagKind, opener: &Opener, (end, _): Close) {
        self.tags.push(self.source, kind, opener.start..end, opener.end - opener.sign.width() - opener.start);
    }

    /// Moves past a closing delimiter. `trims` says whether `trim_blocks` applies to it.
    fn pass(&mut self, (end, sign): Close, trims: bool) {
        self.at = match (sign, &self.source.text.as_bytes()[end..]) {
            (Sign::Strip, _) => self.after_space(end),
            (Sign::None, [b'\r', b'\n', ..]) if trims && self.options.trim_blocks => end + 2,
            (Sign::None, [b'\r' | b'\n', ..]) if trims && self.options.trim_blocks => end + 1,
            _ => end,
        };
    }

    /// The first `closer` in `range`, even inside a string.
    fn find_close(&self, range: Range<usize>, closer: &str) -> Option<Close> {
        let inside = &self.source.text[range.clone()];
        let length = inside.find(closer)?;
        Some((range.start + length + closer.len(), Sign::of(inside.as_bytes()[..length].last())))
    }

    fn unclosed(&self, opener: &Opener, closer: &str) -> SyntaxError {
        SyntaxError::new(self.source.span(opener.start..opener.end), format!("expected `{closer}` to close this"))
    }

    fn comment(&mut self, opener: &Opener) {
        let closer = &self.options.comment_end_string;
        match self.find_close(opener.end..self.source.text.len(), closer) {
            Some(close) => {
                self.note_tag(TagKind::Comment, opener, close);
                self.pass(close, true);
            }
            None => {
                self.blocks.report(self.unclosed(opener, closer));
                // It is most often the shell's `${#array}`, and so meant as text.
                self.write(opener.start..opener.end);
                self.at = opener.end;
            }
        }
    }

    /// The end of a statement tag that holds nothing but `word`.
    fn word_tag(&self, opener: &Opener, word: &str) -> Option<Close> {
        let start = self.after_space(opener.end);
        if opener.kind != Kind::Code(Enclosure::Block) || !self.source.text[start..].starts_with(word) {
            return None;
        }
        close_at(self.source.text, self.after_space(start + word.len()), &self.options.block_end_string)
    }

    fn raw(&mut self, opener: &Opener, close: Close) {
        self.pass(close, false);
        let (text, delimiter) = (self.source.text, &self.options.block_start_string);
        let end = memchr::memchr_iter(delimiter.as_bytes()[0], &text.as_bytes()[self.at..])
            .map(|length| self.at + length)
            .filter(|&start| text[start..].starts_with(delimiter.as_str()))
            .map(|start| self.opener(opener.kind, start, delimiter))
            .find_map(|end| Some((self.word_tag(&end, "endraw")?, end)));
        if let Some((close, end)) = end {
            self.note_tag(TagKind::Raw, opener, close);
            self.write_up_to(&end);
            self.pass(close, true);
        } else {
            self.blocks.report(SyntaxError::new(self.source.span(opener.start..close.0), "this block has no `endraw`"));
            self.write(self.at..text.len());
            self.at = text.len();
        }
    }

    fn code(&mut self, opener: &Opener, enclosure: Enclosure) {
        let lexer = Lexer { source: self.source, options: self.options, enclosure };
        let (mut close, lexed) = match lexer.run(opener.end, &mut self.tokens) {
            Ok(close) => (close, Ok(())),
            Err(error) => {
                let (close, error) = self.recover(opener, enclosure, error);
                (close, Err(error))
            }
        };
        let tag = self.source.span(opener.start..close.0);
        let parsed = if enclosure == Enclosure::Variable {
            let expr = lexed.and_then(|()| statement::output(&mut self.tokens));
            let expr = expr.map_err(|error| self.blocks.report(error));
            expr.map(|expr| self.blocks.push(Stmt::Emit { expr, tag })).is_ok()
        } else {
            structure::add(&mut self.blocks, &mut self.tokens, lexed, tag, self.options)
        };
        // A delimiter that is no bracket does not pair up, so the end that was found is a later tag's.
        if !parsed && self.tokens.holds_opener && !enclosure.delimiters(self.options).0.starts_with(['{', '[', '(']) {
            close = self.likely_close(opener, enclosure).unwrap_or_else(|end| (end, Sign::Keep));
        }
        match enclosure {
            Enclosure::Variable => self.note_tag(TagKind::Value, opener, close),
            Enclosure::Block => self.note_tag(TagKind::Statement, opener, close),
            // A line statement has no delimiters to stand between.
            Enclosure::Line | Enclosure::Bare => {}
        }
        self.pass(close, enclosure == Enclosure::Block);
    }

    /// Where a tag whose tokens make no sense was meant to end, or else where to give it up.
    fn likely_close(&self, opener: &Opener, enclosure: Enclosure) -> Result<Close, usize> {
        if enclosure == Enclosure::Line {
            return Ok((self.line_end(opener.end), Sign::None));
        }
        let next = self.next_opener(opener.end).map_or(self.source.text.len(), |next| next.start);
        let close = self.find_close(opener.end..next, enclosure.delimiters(self.options).1);
        close.ok_or_else(|| self.line_end(opener.end).min(next))
    }

    /// The lexer may have run far past a half-typed tag, and then its error is not the one to give.
    fn recover(&self, opener: &Opener, enclosure: Enclosure, error: SyntaxError) -> (Close, SyntaxError) {
        let likely = self.likely_close(opener, enclosure);
        let close = likely.unwrap_or_else(|end| (end, Sign::Keep));
        let tag = self.source.span(opener.start..close.0);
        let error = match likely {
            _ if error.past_limit && !self.tokens.holds_opener => error,
            Ok(_) if error.span.start < tag.end => error,
            Ok(_) => SyntaxError::new(tag, "a string or bracket in this tag is not closed"),
            Err(_) => self.unclosed(opener, enclosure.delimiters(self.options).1),
        };
        (close, error)
    }
}
