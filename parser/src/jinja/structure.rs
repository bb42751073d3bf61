//! Nests statement tags into blocks.

use std::mem::take;
use std::sync::Arc;

use super::lower::{self, Link};
use super::statement::{self, Form, Tag};
use super::syntax::Tokens;
use super::token::Token;
use crate::Span;
use crate::ast::{Arm, Block, Expr, ExprKind, Function, Loop, Name, Parameter, Stmt, SyntaxError, Target};
use crate::blocks::{Blocks, Head, Open};

pub(super) enum Opening {
    /// `condition` is that of the arm being read, and none in the `else`.
    If {
        arms: Vec<Arm>,
        condition: Option<Expr>,
    },
    For {
        head: Box<Loop>,
        in_else: bool,
    },
    /// A `set` block, or without a target a `filter` block.
    Capture {
        target: Option<Target>,
        filters: Vec<(Link, Span)>,
    },
    Scope(Block),
    Macro {
        name: Name,
        parameters: Vec<Parameter>,
    },
    Call {
        parameters: Vec<Parameter>,
        call: Expr,
    },
    Overridable {
        name: Name,
        required: bool,
    },
    /// `singular` is there once `pluralize` has been read.
    Translation {
        bindings: Block,
        singular: Option<Block>,
    },
    /// Stands for its body.
    Transparent,
}

impl Head for Opening {
    fn levels(&self) -> usize {
        if let Self::Capture { filters, .. } = self { 1 + filters.len() } else { 1 }
    }

    fn finish(self, mut body: Block, tag: Span, whole: Span, parent: &mut Block) {
        let function =
            |name, parameters, body, captures| Arc::new(Function { name, parameters, body, captures, span: tag });
        let statement = match self {
            Self::If { mut arms, condition } => {
                arms.reserve_exact(1);
                arms.extend(condition.map(|condition| Arm { condition, body: take(&mut body) }));
                Stmt::If { arms, otherwise: body }
            }
            Self::For { mut head, in_else } => {
                *(if in_else { &mut head.otherwise } else { &mut head.body }) = body;
                head.tag = tag;
                Stmt::For(head)
            }
            Self::Capture { target, filters } => {
                let value = filters.into_iter().fold(Expr { kind: ExprKind::Capture(body), span: whole }, lower::link);
                match target {
                    Some(target) => Stmt::Assign { target, value, declares: true },
                    None => Stmt::Emit { expr: value, tag: whole },
                }
            }
            Self::Scope(bindings) => Stmt::Scope(bindings.into_iter().chain(body).collect()),
            Self::Macro { name, parameters } => Stmt::Macro(function(name, parameters, body, true)),
            Self::Call { parameters, mut call } => {
                if let ExprKind::Call(call) = &mut call.kind {
                    let caller = Name::new_inline("caller");
                    let kind = ExprKind::Lambda(function(caller.clone(), parameters, body, true));
                    call.named.push((caller, Expr { kind, span: whole }));
                }
                Stmt::Emit { expr: call, tag }
            }
            Self::Overridable { name, .. } => Stmt::Overridable(function(name, Vec::new(), body, true)),
            Self::Translation { bindings, singular } => {
                if let Some(singular) = singular {
                    let arms = vec![Arm { condition: lower::unknown(tag), body: singular }];
                    body = vec![Stmt::If { arms, otherwise: body }];
                }
                let inner = if bindings.is_empty() { Self::Transparent } else { Self::Scope(bindings) };
                return inner.finish(body, tag, whole, parent);
            }
            Self::Transparent => return parent.append(&mut body),
        };
        parent.push(statement);
    }
}

/// Parses a statement tag and puts it in its place. `lexed` is the error of a tag whose tokens are cut short.
/// Returns whether the tag could be parsed.
pub(super) fn add(
    blocks: &mut Blocks<Opening>,
    tokens: &mut Tokens,
    lexed: Result<(), SyntaxError>,
    tag: Span,
    options: &super::Options,
) -> bool {
    let named = tokens.kinds().first().is_some_and(|first| first.is_word());
    let name = if named { tokens.values()[0].1.clone() } else { Name::default() };
    if let Some(extension) = options.extensions.missing(&name) {
        blocks
            .report(SyntaxError::new(tag, format!("`{name}` needs the extension `{extension}`, which is not loaded")));
    }
    statement::with_form(&name, options.salt_tags, |form| {
        let Some(form) = form else {
            let place = tokens.values().first().map_or(tag, |(span, _)| *span);
            let error =
                lexed.err().unwrap_or_else(|| SyntaxError::new(place, "expected the name of a Jinja statement"));
            if name.starts_with("end") {
                blocks.stray_end(error);
            } else {
                blocks.report_unknown(error);
            }
            return false;
        };
        let (parsed, broken) = match lexed.and_then(|()| form.parse(tokens)) {
            Ok(parsed) => (Some(parsed), false),
            Err(error) => {
                blocks.report(error);
                (stand_in(&name, form, tokens, tag), true)
            }
        };
        match parsed {
            Some(Tag::Statement(statement)) => blocks.push(statement),
            Some(Tag::Print(values)) => values.into_iter().for_each(|expr| blocks.push(Stmt::Emit { expr, tag })),
            Some(Tag::Open(opening)) => blocks.open(opening, form.closer, tag, broken),
            Some(Tag::Elif(condition)) => next_part(blocks, &name, tag, &["endif"], Some(condition)),
            Some(Tag::Else) => next_part(blocks, &name, tag, &["endif", "endfor"], None),
            Some(Tag::Pluralize) => next_part(blocks, &name, tag, &["endtrans"], None),
            Some(Tag::End(repeated)) => blocks.close(&name, tag, |open| check_end(open, repeated, tag)),
            None => {}
        }
        !broken
    })
}

/// What takes the place of a broken tag, so that the blocks around it keep their shape.
fn stand_in(name: &str, form: &Form, tokens: &Tokens, tag: Span) -> Option<Tag> {
    let unknown = lower::unknown(tag);
    Some(match name {
        "if" => Tag::Open(Opening::If { arms: Vec::new(), condition: Some(unknown) }),
        "for" => Tag::Open(Opening::for_loop(Target::Unpack(Vec::new()), unknown, None)),
        "elif" => Tag::Elif(unknown),
        // `else if` is a common slip, and an `else` may still follow it.
        "else" if tokens.kinds().get(1) == Some(&Token::If) => Tag::Elif(unknown),
        "else" => Tag::Else,
        "set" if tokens.kinds().contains(&Token::Assign) => return None,
        _ if name.starts_with("end") => Tag::End(None),
        _ if form.closer.is_empty() => return None,
        _ => Tag::Open(Opening::Scope(Block::new())),
    })
}

impl Opening {
    pub(super) fn for_loop(target: Target, iterable: Expr, filter: Option<Expr>) -> Self {
        let (body, otherwise, tag) = Default::default();
        Self::For { head: Box::new(Loop { target, key: None, iterable, filter, body, otherwise, tag }), in_else: false }
    }
}

/// Starts the next part of the nearest block that ends with one of `closers`.
fn next_part(blocks: &mut Blocks<Opening>, name: &str, tag: Span, closers: &[&str], next: Option<Expr>) {
    let Some(Open { head, body, closer, .. }) = blocks.clause(name, tag, |open| closers.contains(&open.closer)) else {
        return;
    };
    match head {
        Opening::If { arms, condition: condition @ Some(_) } => {
            arms.extend(std::mem::replace(condition, next).map(|condition| Arm { condition, body: take(body) }));
        }
        Opening::For { head, in_else: in_else @ false } => (head.body, *in_else) = (take(body), true),
        Opening::Translation { singular: singular @ None, .. } => *singular = Some(take(body)),
        // The stand-in for a broken `trans`.
        Opening::Scope(_) => {}
        _ => {
            let message = format!("expected `{closer}`, found `{name}`");
            blocks.report(SyntaxError::new(tag, message));
        }
    }
}

fn check_end(open: &Open<Opening>, repeated: Option<Name>, tag: Span) -> Option<SyntaxError> {
    let Opening::Overridable { name, required } = &open.head else { return None };
    let blank = |statement: &Stmt| matches!(statement, Stmt::Text { text, .. } if text.trim().is_empty());
    if repeated.is_some_and(|repeated| repeated != *name) {
        return Some(SyntaxError::new(tag, "expected the name of the block that ends here"));
    }
    (*required && !open.body.iter().all(blank))
        .then(|| SyntaxError::new(tag, "a required block can hold only comments and white space"))
}
