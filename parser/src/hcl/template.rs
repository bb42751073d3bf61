//! Templates: a file, a heredoc or a quoted string, with `${ }` and `%{ }` tags.

use std::ops::Range;

use super::lower::Lowering;
use super::scan::{self, is_name_character};
use super::text::{self, Form, Part};
use crate::ast::{Arm, Block, Expr, ExprKind, Loop, Stmt, SyntaxError, Target};
use crate::blocks::{Blocks, Head, Open};
use crate::tags::TagKind;
use crate::{MAX_ERRORS, Span};

enum Tag {
    Emit(Expr),
    Open(Opening),
    Else,
    End(&'static str),
    /// With what it opens, if that much is clear.
    Broken(SyntaxError, Option<Opening>),
}

enum Opening {
    /// `then` is set once `else` has ended that arm.
    If {
        condition: Expr,
        then: Option<Block>,
    },
    For {
        key: Option<Target>,
        target: Target,
        iterable: Expr,
    },
}

impl Opening {
    fn closer(&self) -> &'static str {
        if matches!(self, Self::If { .. }) { "endif" } else { "endfor" }
    }
}

impl Head for Opening {
    fn levels(&self) -> usize {
        1
    }

    fn finish(self, body: Block, tag: Span, _: Span, parent: &mut Block) {
        parent.push(match self {
            Self::If { condition, then: None } => Stmt::If { arms: vec![Arm { condition, body }], otherwise: vec![] },
            Self::If { condition, then: Some(then) } => {
                Stmt::If { arms: vec![Arm { condition, body: then }], otherwise: body }
            }
            Self::For { key, target, iterable } => {
                Stmt::For(Box::new(Loop { target, key, iterable, filter: None, body, otherwise: Block::new(), tag }))
            }
        });
    }
}

impl Lowering<'_> {
    /// The quoted string or heredoc that starts at `start`.
    pub(super) fn string(&mut self, start: usize) -> ExprKind {
        let Ok(Some(string)) = scan::string(self.source, start, 0) else { return ExprKind::Opaque(Vec::new()) };
        let mut body = self.template(string.inside, string.form);
        let literal = body.iter().map(|statement| match statement {
            Stmt::Text { text, .. } => Some(text.as_str()),
            _ => None,
        });
        if let Some(text) = literal.collect() {
            return ExprKind::Str(text);
        }
        match body.pop_if(|last| matches!(last, Stmt::Emit { .. })) {
            Some(Stmt::Emit { expr, .. }) if body.is_empty() => ExprKind::Group(Box::new(expr)),
            last => ExprKind::Capture(body.into_iter().chain(last).collect()),
        }
    }

    pub(super) fn template(&mut self, range: Range<usize>, form: Form) -> Block {
        let mut parts = self.parts(range.clone(), form);
        if form == Form::Indented {
            text::dedent(self.source.text, &mut parts);
        }
        let mut blocks = Blocks::new();
        let mut parts = parts.into_iter().peekable();
        while let Some(part) = parts.next().filter(|_| !blocks.stopped()) {
            match part {
                Part::Tag((tag, span)) => nest(&mut blocks, tag, span),
                Part::Text(mut run) => {
                    while let Some(Part::Text(next)) =
                        parts.next_if(|part| matches!(part, Part::Text(next) if next.start == run.end))
                    {
                        run.end = next.end;
                    }
                    let write = |text, range| blocks.push(Stmt::Text { text, span: self.source.span(range) });
                    text::unescape(self.source, run, form, write).unwrap_or_else(|error| blocks.report(error));
                }
            }
        }
        let (body, errors) = blocks.finish(self.source.span(range.end..range.end));
        self.report(errors);
        body
    }

    fn parts(&mut self, range: Range<usize>, form: Form) -> Vec<Part<(Tag, Span)>> {
        let (text, outer_depth) = (self.source.text, self.depth);
        let (mut parts, mut at, mut strips_next, mut broken) = (Vec::new(), range.start, false, 0);
        while broken <= MAX_ERRORS {
            let first = parts.len();
            let start = text::until_tag(text, at..range.end, form, &mut parts);
            if strips_next {
                text::strip(text, parts.get_mut(first), form, true);
            }
            let Some(start) = start else { break };
            let strips_previous = text[start + 2..].starts_with('~');
            if strips_previous {
                text::strip(text, parts.last_mut(), form, false);
            }
            let inside = start + 2 + usize::from(strips_previous);
            let end = scan::tag_end(self.source, start, 0);
            strips_next = end.as_ref().is_ok_and(|&end| text[inside..end].ends_with("~}"));
            let is_directive = text[start..].starts_with('%');
            let tag = end.and_then(|end| {
                let inside = inside..end - 1 - usize::from(strips_next);
                Ok((if is_directive { self.directive(inside)? } else { Tag::Emit(self.expression(inside)?) }, end))
            });
            let (tag, end) = tag.unwrap_or_else(|error| {
                broken += 1;
                self.recover(start..range.end, is_directive, error)
            });
            match tag {
                Tag::Open(_) | Tag::Broken(_, Some(_)) => self.depth += 1,
                Tag::End(_) => self.depth = outer_depth.max(self.depth.saturating_sub(1)),
                _ => {}
            }
            at = end.min(range.end);
            if form == Form::File {
                let kind = if is_directive { TagKind::Statement } else { TagKind::Value };
                self.tags.push(self.source, kind, start..at, "${".len());
            }
            parts.push(Part::Tag((tag, self.source.span(start..at))));
        }
        self.depth = outer_depth;
        parts
    }

    /// A broken tag ends at the first brace of its line, or before the next tag or line, since it may be half typed.
    fn recover(&self, rest: Range<usize>, is_directive: bool, error: SyntaxError) -> (Tag, usize) {
        let inside = &self.source.text[rest.start + 2..rest.end];
        let bytes = inside.as_bytes();
        let stop =
            (0..bytes.len()).find(|&at| matches!(bytes[at], b'}' | b'\r' | b'\n') || scan::opens_tag(&bytes[at..]));
        let end = rest.start + 2 + stop.map_or(bytes.len(), |at| at + usize::from(bytes[at] == b'}'));
        let span = self.source.span(rest.start..end);
        let unknown = Expr { kind: ExprKind::Opaque(Vec::new()), span };
        let opening = match word(inside.trim_start_matches('~')).0 {
            "if" if is_directive => Some(Opening::If { condition: unknown, then: None }),
            "for" if is_directive => {
                Some(Opening::For { key: None, target: Target::Unpack(Vec::new()), iterable: unknown })
            }
            _ => None,
        };
        (Tag::Broken(SyntaxError { span, ..error }, opening), end)
    }

    fn directive(&mut self, inside: Range<usize>) -> Result<Tag, SyntaxError> {
        let code = String::from_utf8_lossy(&scan::blanked(self.source, inside.clone(), true)?).into_owned();
        let from = |rest: &str| inside.end.saturating_sub(rest.len()).max(inside.start);
        let source = self.source;
        let refuse = |message: &str| SyntaxError::new(source.span(inside.clone()), message);
        let (keyword, rest) = word(&code);
        Ok(match keyword {
            "if" => Tag::Open(Opening::If { condition: self.expression(from(rest)..inside.end)?, then: None }),
            "for" => {
                let variable = |rest| match word(rest) {
                    ("", _) => Err(refuse("expected a variable name")),
                    (name, rest) => {
                        Ok((Target::Name(name.into(), source.span(from(rest) - name.len()..from(rest))), rest))
                    }
                };
                let (first, rest) = variable(rest)?;
                let (key, (target, rest)) = match rest.trim_start().strip_prefix(',') {
                    Some(rest) => (Some(first), variable(rest)?),
                    None => (None, (first, rest)),
                };
                let ("in", rest) = word(rest) else { return Err(refuse("expected `in`")) };
                Tag::Open(Opening::For { key, target, iterable: self.expression(from(rest)..inside.end)? })
            }
            "else" | "endif" | "endfor" if !rest.trim().is_empty() => {
                return Err(refuse(&format!("nothing may follow `{keyword}`")));
            }
            "else" => Tag::Else,
            "endif" => Tag::End("endif"),
            "endfor" => Tag::End("endfor"),
            _ => {
                return Err(refuse(
                    "expected `if`, `for`, `else`, `endif` or `endfor`; a literal `%{` is written `%%{`",
                ));
            }
        })
    }
}

/// The first word, and what follows it.
fn word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    text.split_at(text.len() - text.trim_start_matches(is_name_character).len())
}

fn nest(blocks: &mut Blocks<Opening>, tag: Tag, span: Span) {
    let open = |blocks: &mut Blocks<Opening>, opening: Opening, broken| {
        let closer = opening.closer();
        blocks.open(opening, closer, span, broken);
    };
    match tag {
        Tag::Emit(expr) => blocks.push(Stmt::Emit { expr, tag: span }),
        Tag::Open(opening) => open(blocks, opening, false),
        Tag::Else => {
            let fits = |open: &Open<Opening>| matches!(open.head, Opening::If { then: None, .. });
            if let Some(Open { head: Opening::If { then, .. }, body, .. }) = blocks.clause("else", span, fits) {
                *then = Some(std::mem::take(body));
            }
        }
        Tag::End(name) => blocks.close(name, span, |_| None),
        Tag::Broken(error, Some(opening)) => {
            blocks.report(error);
            open(blocks, opening, true);
        }
        Tag::Broken(error, None) => {
            blocks.report_unknown(error);
            blocks.push(Stmt::Emit { expr: Expr { kind: ExprKind::Opaque(Vec::new()), span }, tag: span });
        }
    }
}
