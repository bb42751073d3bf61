//! Builds the shared tree from what the grammar matched.

use std::sync::Arc;

use smol_str::{SmolStr, format_smolstr};

use super::syntax::State;
use super::token::Token;
use super::{Definition, DefinitionKind, TypedParameter, construct};
use crate::Span;
use crate::ast::{
    Arm, Block, Call, CallStyle, Expr, ExprKind, Function, Loop, Name, Operator, Parameter, Slice, Stmt, SyntaxError,
    Target,
};

/// The functions that need no parentheses.
const STATEMENT_CALLS: &[&str] =
    &["require", "realize", "include", "contain", "tag", "debug", "info", "notice", "warning", "err", "fail"];

pub(super) struct Lambda {
    pub parameters: Vec<TypedParameter>,
    pub head: Span,
    pub body: Block,
}

pub(super) enum Link {
    Index(Vec<Expr>),
    Call(Vec<Expr>, Option<Lambda>),
    Method(Name, Vec<Expr>, Option<Lambda>),
    Collector(Option<Vec<Expr>>),
    Selector(Vec<(Vec<Expr>, Block)>),
}

/// Keys and values in turn.
pub(super) enum Bodies {
    Titled(Vec<Expr>),
    Untitled(Vec<Expr>),
}

pub(super) fn string(text: impl Into<SmolStr>, span: Span) -> Expr {
    Expr { kind: ExprKind::Str(text.into()), span }
}

fn call(name: impl Into<Name>, style: CallStyle, mut arguments: Vec<Expr>) -> ExprKind {
    // Most of a large estate's tree is calls of one or two arguments.
    arguments.shrink_to_fit();
    ExprKind::Call(Box::new(Call { name: name.into(), style, arguments, named: Vec::new(), skips_null: false }))
}

fn function(name: &str, arguments: impl IntoIterator<Item = Expr>) -> ExprKind {
    call(name, CallStyle::Function, arguments.into_iter().collect())
}

pub(super) fn interpolated(parts: Vec<Expr>) -> ExprKind {
    function(construct::STRING, parts)
}

fn not(operand: Expr) -> Expr {
    Expr { span: operand.span, kind: ExprKind::Not(Box::new(operand)) }
}

fn arguments_of<'e>(expr: &'e Expr, name: &str) -> Option<&'e [Expr]> {
    match &expr.kind {
        ExprKind::Call(call) if call.name == name => Some(&call.arguments),
        _ => None,
    }
}

/// `None` for a malformed number.
pub(super) fn atom(token: Token, value: SmolStr, span: Span) -> Option<ExprKind> {
    Some(match token {
        Token::Variable => ExprKind::Name(value),
        Token::TypeName => function(construct::TYPE, [string(value, span)]),
        Token::Regex => function(construct::REGEX, [string(value, span)]),
        Token::Default => function(construct::DEFAULT, []),
        Token::True | Token::False => ExprKind::Bool(token == Token::True),
        Token::Undef => ExprKind::Null,
        Token::Number => number(&value)?,
        _ => ExprKind::Str(value),
    })
}

fn number(text: &str) -> Option<ExprKind> {
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        _ if text.contains(['.', 'e', 'E']) => return text.parse().ok().map(ExprKind::Float),
        [b'0', _, ..] => (text, 8),
        _ => (text, 10),
    };
    let is_valid = !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix));
    is_valid.then(|| match i64::from_str_radix(digits, radix) {
        Ok(value) => ExprKind::Int { value, octal: radix == 8 },
        Err(_) => ExprKind::Opaque(Vec::new()),
    })
}

pub(super) fn items(items: Vec<(Expr, Option<Expr>)>) -> Vec<Expr> {
    let mut merged: Vec<Expr> = Vec::with_capacity(items.len());
    let mut follows_pair = false;
    for (item, value) in items {
        let is_pair = value.is_some();
        match (value, merged.last_mut()) {
            (None, _) => merged.push(item),
            (Some(value), Some(Expr { kind: ExprKind::Map(entries), span })) if follows_pair => {
                *span = span.to(value.span);
                entries.push((item, value));
            }
            (Some(value), _) => {
                merged.push(Expr { span: item.span.to(value.span), kind: ExprKind::Map(vec![(item, value)]) });
            }
        }
        follows_pair = is_pair;
    }
    merged
}

pub(super) fn unary((sign, start): (Token, Span), operand: Expr) -> Expr {
    let span = start.to(operand.span);
    let kind = match sign {
        Token::Not => ExprKind::Not(Box::new(operand)),
        Token::Minus => ExprKind::Negate(Box::new(operand)),
        _ => ExprKind::Opaque(vec![operand]),
    };
    Expr { kind, span }
}

pub(super) fn binary(left: Expr, token: Token, right: Expr) -> Expr {
    let span = left.span.to(right.span);
    let expr = |kind| Expr { kind, span };
    let operator = match token {
        Token::Match => return expr(call(construct::MATCH, CallStyle::Test, vec![left, right])),
        Token::NoMatch => return not(binary(left, Token::Match, right)),
        Token::ShiftLeft => return expr(call(construct::APPEND, CallStyle::Test, vec![left, right])),
        Token::Notify => return expr(function(construct::NOTIFY, [left, right])),
        Token::Subscribe => return expr(function(construct::NOTIFY, [right, left])),
        Token::Before | Token::After => return expr(ExprKind::Sequence(vec![Stmt::Do(left), Stmt::Do(right)])),
        Token::And => Operator::And,
        Token::Or => Operator::Or,
        Token::Equal => Operator::Equal,
        Token::NotEqual => Operator::NotEqual,
        Token::Less => Operator::Less,
        Token::LessOrEqual => Operator::LessOrEqual,
        Token::Greater => Operator::Greater,
        Token::GreaterOrEqual => Operator::GreaterOrEqual,
        Token::In => Operator::In,
        Token::Plus => Operator::Add,
        Token::Minus => Operator::Subtract,
        Token::Star => Operator::Multiply,
        Token::Slash => Operator::Divide,
        Token::Percent => Operator::Remainder,
        _ => return expr(ExprKind::Opaque(vec![left, right])),
    };
    let result = expr(ExprKind::Binary(operator, Box::new(left), Box::new(right)));
    // These two give a boolean, never an operand.
    if matches!(operator, Operator::And | Operator::Or) { not(not(result)) } else { result }
}

pub(super) fn link(subject: Expr, (link, end): (Link, Span), state: &mut State) -> Expr {
    state.link(subject, |subject| {
        let span = subject.span.to(end);
        let kind = match link {
            Link::Index(items) => return index(subject, items, end),
            Link::Call(arguments, lambda) => match callee(&subject) {
                Some(name) => invocation(name, CallStyle::Function, arguments, lambda),
                None => ExprKind::Opaque([subject].into_iter().chain(arguments).collect()),
            },
            Link::Method(name, mut arguments, lambda) => match callee(&subject).filter(|_| name == "new") {
                Some(name) => invocation(name, CallStyle::Function, arguments, lambda),
                None => {
                    arguments.insert(0, subject);
                    invocation(name, CallStyle::Method, arguments, lambda)
                }
            },
            Link::Collector(attributes) => {
                let collector = Expr { kind: function(construct::COLLECT, [subject]), span };
                return attributes
                    .into_iter()
                    .fold(collector, |found, all| resource(found, Bodies::Untitled(all), span));
            }
            Link::Selector(entries) => ExprKind::Sequence(case(subject, entries)),
        };
        Expr { kind, span }
    })
}

/// A function's name, or that of a type that makes a value.
fn callee(expr: &Expr) -> Option<Name> {
    match &arguments_of(expr, construct::TYPE).and_then(<[Expr]>::first).unwrap_or(expr).kind {
        ExprKind::Str(name) => Some(name.trim_start_matches("::").into()),
        _ => None,
    }
}

fn invocation(name: Name, style: CallStyle, mut arguments: Vec<Expr>, lambda: Option<Lambda>) -> ExprKind {
    let Some(Lambda { parameters, head, body }) = lambda else {
        return match (name.as_str(), arguments.is_empty()) {
            ("next", true) => ExprKind::Sequence(vec![Stmt::Continue]),
            ("break", true) => ExprKind::Sequence(vec![Stmt::Break]),
            _ => call(name, style, arguments),
        };
    };
    let target = |parameter: &TypedParameter| Target::Name(parameter.name.clone(), parameter.span);
    if name == "each"
        && let ([_] | [_, _], [_]) = (&parameters[..], &arguments[..])
        && let (Some((item, key)), Some(iterable)) = (parameters.split_last(), arguments.pop())
    {
        let (key, target, tag) = (key.first().map(target), target(item), iterable.span.to(head));
        let each = Loop { target, key, iterable, filter: None, body, otherwise: Block::new(), tag };
        return ExprKind::Sequence(vec![Stmt::For(Box::new(each))]);
    }
    let parameters =
        parameters.into_iter().map(|TypedParameter { name, span, default, .. }| Parameter { name, default, span });
    let lambda =
        Function { name: Name::default(), parameters: parameters.collect(), body, captures: false, span: head };
    arguments.push(Expr { kind: ExprKind::Lambda(Arc::new(lambda)), span: head });
    call(name, style, arguments)
}

pub(super) fn index(subject: Expr, mut items: Vec<Expr>, end: Span) -> Expr {
    let span = subject.span.to(end);
    let kind = match subject.kind {
        ExprKind::Call(mut reference) if reference.name == construct::TYPE => {
            reference.arguments.append(&mut items);
            ExprKind::Call(reference)
        }
        _ => match (slice_end(&items), items.len()) {
            (Some(end), _) => {
                let end = (end != 0).then_some(Expr { kind: ExprKind::Int { value: end, octal: false }, span });
                ExprKind::Slice(Box::new(Slice { subject, start: items.into_iter().next(), end, step: None }))
            }
            (None, 1) => ExprKind::Index(Box::new(subject), Box::new(items.swap_remove(0))),
            (None, _) => ExprKind::Opaque([subject].into_iter().chain(items).collect()),
        },
    };
    Expr { kind, span }
}

/// In `[start, count]`, a negative count names the last item that is kept. 0 stands for the very end.
fn slice_end(items: &[Expr]) -> Option<i64> {
    let integer = |expr: &Expr| match &expr.kind {
        ExprKind::Int { value, .. } => Some(*value),
        ExprKind::Negate(inner) => match inner.kind {
            ExprKind::Int { value, .. } => Some(-value),
            _ => None,
        },
        _ => None,
    };
    let [start, count] = items else { return None };
    match integer(count)? {
        0 => None,
        count @ ..0 => Some(count + 1),
        count => integer(start)?.checked_add(count),
    }
}

pub(super) fn branch(arms: Vec<(Expr, Block)>, otherwise: Block) -> Block {
    vec![Stmt::If { arms: arms.into_iter().map(|(condition, body)| Arm { condition, body }).collect(), otherwise }]
}

/// Each arm repeats a subject that is a short path, so that the arm narrows it. Any other is evaluated once.
pub(super) fn case(mut subject: Expr, options: Vec<(Vec<Expr>, Block)>) -> Block {
    let mut block = Block::new();
    if !is_path(&subject, 4) {
        let (name, span) = (Name::new_static(construct::CASE), subject.span);
        let value = std::mem::replace(&mut subject, Expr { kind: ExprKind::Name(name.clone()), span });
        block.push(Stmt::Assign { target: Target::Name(name, span), value, declares: true });
    }
    let (mut arms, mut otherwise) = (Vec::new(), Block::new());
    for (options, body) in options {
        if options.iter().any(|option| arguments_of(option, construct::DEFAULT).is_some()) {
            otherwise = body;
        } else if let Some(span) = options.iter().map(|option| option.span).reduce(Span::to) {
            let arguments = [subject.clone()].into_iter().chain(options).collect();
            arms.push((Expr { kind: call(construct::CASE, CallStyle::Test, arguments), span }, body));
        }
    }
    block.extend(branch(arms, otherwise));
    block
}

fn is_path(expr: &Expr, steps: usize) -> bool {
    match &expr.kind {
        ExprKind::Name(_) | ExprKind::Str(_) => true,
        ExprKind::Index(whole, key) => steps > 0 && is_path(whole, steps - 1) && is_path(key, 0),
        _ => false,
    }
}

pub(super) fn resource(subject: Expr, bodies: Bodies, span: Span) -> Expr {
    let (name, attributes) = match bodies {
        Bodies::Titled(attributes) => (construct::RESOURCE, attributes),
        Bodies::Untitled(attributes) => (construct::AMEND, attributes),
    };
    Expr { kind: function(name, [subject].into_iter().chain(attributes)), span }
}

/// `first = rest[0] = rest[1]`
pub(super) fn assignments(first: Expr, mut rest: Vec<Expr>, state: &mut State) -> Expr {
    let Some(value) = rest.pop() else { return first };
    rest.into_iter().rev().chain([first]).fold(value, |value, place| {
        let span = place.span.to(value.span);
        let Some(target) = target(&place) else {
            state.refuse(SyntaxError::new(place.span, "only a variable can be assigned to"));
            return value;
        };
        state.link(value, |value| Expr {
            kind: ExprKind::Sequence(vec![Stmt::Assign { target, value, declares: true }]),
            span,
        })
    })
}

fn target(place: &Expr) -> Option<Target> {
    match &place.kind {
        ExprKind::Name(name) => Some(Target::Name(name.clone(), place.span)),
        ExprKind::List(places) => places.iter().map(target).collect::<Option<_>>().map(Target::Unpack),
        _ => None,
    }
}

/// Each item is a run of expressions with commas between them, as the arguments of `include a, b` are.
pub(super) fn block(runs: Vec<Vec<Expr>>) -> Block {
    let mut block = Block::with_capacity(runs.len());
    let mut runs = runs.into_iter();
    while let Some(run) = runs.next() {
        if let [Expr { kind: ExprKind::Str(name), span }] = &run[..]
            && STATEMENT_CALLS.contains(&name.as_str())
            && let Some(arguments) = runs.next()
        {
            let span = arguments.iter().fold(*span, |span, argument| span.to(argument.span));
            block.push(Stmt::Do(Expr { kind: function(name, arguments), span }));
            continue;
        }
        for expr in run {
            match expr.kind {
                ExprKind::Sequence(statements) => block.extend(statements),
                _ => block.push(Stmt::Do(expr)),
            }
        }
    }
    block
}

pub(super) fn template_parameter(TypedParameter { name, span, declared, default }: TypedParameter) -> Stmt {
    let declared = declared.unwrap_or(Expr { kind: ExprKind::Null, span });
    let arguments = [string(name.clone(), span), declared].into_iter().chain(default);
    let value = Expr { kind: function(construct::PARAMETER, arguments), span };
    Stmt::Assign { target: Target::Name(name, span), value, declares: true }
}

/// What a class defines inside itself, and so came just before it, takes its name as a prefix.
pub(super) fn define(definition: Definition, definitions: &mut Vec<Definition>) {
    if definition.kind == DefinitionKind::Class {
        for inner in definitions.iter_mut().rev().take_while(|inner| inner.span.start > definition.span.start) {
            inner.name = format_smolstr!("{}::{}", definition.name, inner.name);
        }
    }
    definitions.push(definition);
}
