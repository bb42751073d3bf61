//! Turns what the grammar matched into the shared tree.

use smol_str::SmolStr;

use super::syntax::Tokens;
use super::token::Token;
use crate::Span;
use crate::ast::{Call, CallStyle, Conditional, Expr, ExprKind, Name, Operator, Slice, Target};

/// Something that follows an operand and applies to it.
pub(super) enum Link {
    Field(Name),
    Subscript(Vec<Subscript>),
    Call(Arguments),
    /// A filter or test.
    Named(CallStyle, Name, Arguments),
    NegatedTest(Name, Arguments),
}

pub(super) enum Subscript {
    Index(Expr),
    /// Start, end and step.
    Slice([Option<Expr>; 3]),
}

#[derive(Default)]
pub(super) struct Arguments {
    pub positional: Vec<Expr>,
    pub named: Vec<(Name, Expr)>,
}

/// The role of an argument that is not simply positional.
pub(super) enum Argument {
    Named(Name),
    Spread,
    SpreadNamed,
}

pub(super) fn unknown(span: Span) -> Expr {
    Expr { kind: ExprKind::Opaque(Vec::new()), span }
}

/// A word or number.
pub(super) fn atom(token: Token, text: SmolStr) -> ExprKind {
    match (token, text.as_str()) {
        (Token::Int, _) => integer(&text.replace('_', "")).unwrap_or(ExprKind::Opaque(Vec::new())),
        (Token::Float, _) => text.replace('_', "").parse().map_or(ExprKind::Opaque(Vec::new()), ExprKind::Float),
        (_, "true" | "True") => ExprKind::Bool(true),
        (_, "false" | "False") => ExprKind::Bool(false),
        (_, "none" | "None") => ExprKind::Null,
        _ => ExprKind::Name(text),
    }
}

fn integer(text: &str) -> Option<ExprKind> {
    let (radix, digits) = match text.split_at_checked(2) {
        Some(("0b" | "0B", digits)) => (2, digits),
        Some(("0o" | "0O", digits)) => (8, digits),
        Some(("0x" | "0X", digits)) => (16, digits),
        _ => (10, text),
    };
    Some(ExprKind::Int { value: i64::from_str_radix(digits, radix).ok()?, octal: radix == 8 })
}

pub(super) fn arguments(written: Vec<(Option<Argument>, Expr)>, tokens: &mut Tokens) -> Arguments {
    let mut arguments = Arguments::default();
    let (mut spread, mut spread_named) = (false, false);
    for (role, value) in written {
        let span = value.span;
        let misplaced = match role {
            None => spread || !arguments.named.is_empty(),
            Some(Argument::Spread) => spread,
            Some(_) => false,
        };
        if misplaced || spread_named {
            tokens.refuse(span, "expected positional arguments first, then named ones or `*`, then `**`");
        }
        match role {
            None => arguments.positional.push(value),
            Some(Argument::Named(name)) => arguments.named.push((name, value)),
            Some(star) => {
                spread = true;
                spread_named = matches!(star, Argument::SpreadNamed);
                arguments.positional.push(Expr { kind: ExprKind::Opaque(vec![value]), span });
            }
        }
    }
    arguments
}

pub(super) fn link(subject: Expr, (link, end): (Link, Span)) -> Expr {
    let span = subject.span.to(end);
    let kind = match link {
        Link::Field(name) => ExprKind::Field(Box::new(subject), name),
        Link::Subscript(subscripts) => subscript(subject, subscripts, end),
        Link::Call(arguments) => match subject.kind {
            ExprKind::Name(name) => call(CallStyle::Function, name, None, arguments),
            ExprKind::Field(receiver, name) => call(CallStyle::Method, name, Some(*receiver), arguments),
            _ => call(CallStyle::Function, Name::default(), Some(subject), arguments),
        },
        Link::Named(style, name, arguments) => call(style, name, Some(subject), arguments),
        Link::NegatedTest(name, arguments) => {
            ExprKind::Not(Box::new(Expr { kind: call(CallStyle::Test, name, Some(subject), arguments), span }))
        }
    };
    Expr { kind, span }
}

pub(super) fn call(style: CallStyle, name: Name, subject: Option<Expr>, arguments: Arguments) -> ExprKind {
    let Arguments { positional, named } = arguments;
    ExprKind::Call(Box::new(Call {
        name,
        style,
        arguments: subject.into_iter().chain(positional).collect(),
        named,
        skips_null: false,
    }))
}

fn subscript(subject: Expr, subscripts: Vec<Subscript>, span: Span) -> ExprKind {
    let index = match <[Subscript; 1]>::try_from(subscripts) {
        Ok([Subscript::Index(index)]) => index,
        Ok([Subscript::Slice([start, end, step])]) => {
            return ExprKind::Slice(Box::new(Slice { subject, start, end, step }));
        }
        Err(several) => {
            let item = |subscript| match subscript {
                Subscript::Index(index) => index,
                Subscript::Slice(bounds) => {
                    Expr { kind: ExprKind::Opaque(bounds.into_iter().flatten().collect()), span }
                }
            };
            Expr { kind: ExprKind::List(several.into_iter().map(item).collect()), span }
        }
    };
    ExprKind::Index(Box::new(subject), Box::new(index))
}

pub(super) fn binary(left: Expr, operator: Operator, right: Expr) -> Expr {
    Expr { span: left.span.to(right.span), kind: ExprKind::Binary(operator, Box::new(left), Box::new(right)) }
}

/// `a < b < c` is `a < b and b < c`. The flag beside an operator negates it.
pub(super) fn comparisons(first: Expr, rest: Vec<((Operator, bool), Expr)>, tokens: &mut Tokens) -> Expr {
    // Copying operands that hold copies themselves would double the tree at each level.
    let holds_chain = tokens.last_chain.is_some_and(|start| start >= first.span.start);
    if rest.len() > 1 {
        tokens.last_chain = Some(first.span.start);
    }
    let mut left = first;
    let mut all = None;
    let mut rest = rest.into_iter();
    while let Some(((operator, negated), right)) = rest.next() {
        let next = if holds_chain || rest.len() == 0 { unknown(right.span) } else { right.clone() };
        let mut pair = binary(std::mem::replace(&mut left, next), operator, right);
        if negated {
            pair = Expr { span: pair.span, kind: ExprKind::Not(Box::new(pair)) };
        }
        all = Some(match all {
            Some(earlier) => binary(earlier, Operator::And, pair),
            None => pair,
        });
    }
    all.unwrap_or(left)
}

/// Each branch is an `if` and perhaps an `else`, which takes in all the branches after it.
pub(super) fn conditionals(first: Expr, branches: Vec<(Expr, Option<Expr>)>) -> Expr {
    let build = |then: Expr, condition: Expr, otherwise: Option<Expr>| Expr {
        span: then.span.to(otherwise.as_ref().unwrap_or(&condition).span),
        kind: ExprKind::Conditional(Box::new(Conditional { condition, then, otherwise })),
    };
    let mut waiting = Vec::new();
    let mut current = first;
    for (condition, otherwise) in branches {
        match otherwise {
            Some(otherwise) => waiting.push((std::mem::replace(&mut current, otherwise), condition)),
            None => current = build(current, condition, None),
        }
    }
    waiting.into_iter().rfold(current, |otherwise, (then, condition)| build(then, condition, Some(otherwise)))
}

pub(super) fn target(expr: Expr, tokens: &mut Tokens) -> Target {
    match expr.kind {
        ExprKind::Name(name) => Target::Name(name, expr.span),
        ExprKind::Group(inner) => target(*inner, tokens),
        ExprKind::List(items) => Target::Unpack(items.into_iter().map(|item| target(item, tokens)).collect()),
        ExprKind::Field(ref owner, _) if matches!(owner.kind, ExprKind::Name(_)) => Target::Place(expr),
        _ => {
            tokens.refuse(expr.span, "expected a name to assign to");
            Target::Unpack(Vec::new())
        }
    }
}
