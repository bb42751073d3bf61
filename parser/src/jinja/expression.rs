//! The grammar of expressions, from the tightest binding to the loosest.

use chumsky::pratt::{infix, left};
use chumsky::prelude::*;

use super::lower::{self, Argument, Arguments, Link, Subscript};
use super::syntax::{Extra, Input, Matched, Rule, bracketed, listed, name, optional, span, value};
use super::token::Token;
use crate::Span;
use crate::ast::{CallStyle, Expr, ExprKind, Name, Operator};

/// The layers that statements are made of.
pub(super) struct Expressions {
    pub full: Rule<Expr>,
    /// Stops before an `if`.
    pub unconditional: Rule<Expr>,
    pub primary: Rule<Expr>,
    /// A filter's name and arguments, without the `|`.
    pub filter: Rule<(Link, Span)>,
}

impl Expressions {
    pub(super) fn new() -> Self {
        let mut declared = Recursive::declare();
        let full = declared.clone().boxed();
        let arguments = arguments(&full);
        let primary = primary(&full);
        let accessed = chain(primary.clone(), access(&full, &arguments));
        let filter = dotted_name()
            .then(arguments.clone().or_not())
            .map(|(name, arguments)| Link::Named(CallStyle::Filter, name, arguments.unwrap_or_default()))
            .boxed();
        let filter_or_test = choice((
            optional(Token::Pipe).ignore_then(filter.clone()),
            optional(Token::Is).ignore_then(test(&accessed, &arguments)),
            arguments.map(Link::Call),
        ));
        let filtered = chain(signed(accessed), filter_or_test.boxed());
        let unconditional = logic(comparison(arithmetic(filtered)));
        declared.define(conditional(&unconditional));
        Self { full, unconditional, primary, filter: spanned(filter).boxed() }
    }
}

/// One item, or a list of them once there is a comma.
pub(super) fn tuple(item: &Rule<Expr>) -> Rule<Expr> {
    item.clone()
        .then(optional(Token::Comma).ignore_then(listed(item.clone())).or_not())
        .map_with(|(first, rest), matched| match rest {
            None => first,
            Some(mut items) => {
                let end = matched.span().end;
                if let [Token::Comma, _, ..] = matched.state().kinds()[end - 1..] {
                    let next = matched.state().values()[end].0;
                    matched.state().refuse(next, "expected an expression after `,`");
                }
                items.insert(0, first);
                expr(ExprKind::List(items), matched)
            }
        })
        .boxed()
}

fn expr(kind: ExprKind, matched: &mut Matched<'_>) -> Expr {
    Expr { kind, span: span(matched) }
}

fn primary(full: &Rule<Expr>) -> Rule<Expr> {
    let single = select! { token if Token::is_word(token) || matches!(token, Token::Int | Token::Float) => token }
        .map_with(|token, matched| lower::atom(token, value(matched)));
    let adjacent = optional(Token::String).map_with(|(), matched| value(matched));
    let strings = just(Token::String)
        .map_with(|_, matched| value(matched))
        .then(adjacent.repeated().collect::<Vec<_>>())
        .map(|(first, rest)| {
            ExprKind::Str(if rest.is_empty() { first } else { format!("{first}{}", rest.concat()).into() })
        });
    let items = full.clone().then(just(Token::Comma).ignore_then(listed(full.clone())).or_not());
    let parentheses = bracketed(Token::OpenParen, items.or_not()).map_with(|inside, matched| {
        ExprKind::Group(Box::new(match inside {
            None => expr(ExprKind::List(Vec::new()), matched),
            Some((only, None)) => only,
            Some((first, Some(rest))) => expr(ExprKind::List([first].into_iter().chain(rest).collect()), matched),
        }))
    });
    let list = bracketed(Token::OpenBracket, listed(full.clone())).map(ExprKind::List);
    let entry = full.clone().then_ignore(just(Token::Colon)).then(full.clone()).boxed();
    let map = bracketed(Token::OpenBrace, listed(entry)).map(ExprKind::Map);
    choice([single.boxed(), strings.boxed(), parentheses.boxed(), list.boxed(), map.boxed()]).map_with(expr).boxed()
}

fn arguments(full: &Rule<Expr>) -> Rule<Arguments> {
    let role = choice((
        name().then_ignore(optional(Token::Assign)).map(Argument::Named),
        select! { Token::Star => Argument::Spread, Token::StarStar => Argument::SpreadNamed },
    ));
    let argument = role.or_not().boxed().then(full.clone()).boxed();
    bracketed(Token::OpenParen, listed(argument))
        .map_with(|arguments, matched| lower::arguments(arguments, matched.state()))
        .boxed()
}

/// A field, subscript or call.
fn access(full: &Rule<Expr>, arguments: &Rule<Arguments>) -> Rule<Link> {
    let position = optional(Token::Int)
        .map_with(|(), matched| expr(lower::atom(Token::Int, value(matched)), matched))
        .map(|index| Link::Subscript(vec![Subscript::Index(index)]));
    let bound = || optional(Token::Colon).ignore_then(full.clone().or_not());
    let bounds = bound().then(bound().or_not().map(Option::flatten)).boxed();
    let subscript = choice((
        bounds.clone().map(|(end, step)| Subscript::Slice([None, end, step])),
        full.clone().then(bounds.or_not()).map(|(start, bounds)| match bounds {
            None => Subscript::Index(start),
            Some((end, step)) => Subscript::Slice([Some(start), end, step]),
        }),
    ));
    let subscripts = subscript.boxed().separated_by(optional(Token::Comma)).collect();
    choice((
        optional(Token::Dot).ignore_then(name().map(Link::Field).or(position).boxed()),
        bracketed(Token::OpenBracket, subscripts.map(Link::Subscript)),
        arguments.clone().map(Link::Call),
    ))
    .boxed()
}

fn dotted_name() -> Rule<Name> {
    name()
        .then(optional(Token::Dot).ignore_then(name()).repeated().collect::<Vec<_>>())
        .map(|(first, rest)| if rest.is_empty() { first } else { format!("{first}.{}", rest.join(".")).into() })
        .boxed()
}

/// What follows `is`. One argument needs no parentheses, and Jinja takes any word for it but `and`, `or` and `else`.
fn test(accessed: &Rule<Expr>, arguments: &Rule<Arguments>) -> Rule<Link> {
    let starts_argument = select! {
        Token::String | Token::Int | Token::Float | Token::OpenBracket | Token::OpenBrace => (),
        token if Token::is_word(token) && !matches!(token, Token::And | Token::Or | Token::Else | Token::Is) => (),
    };
    let bare = starts_argument.rewind().ignore_then(accessed.clone());
    let second_test = optional(Token::Is).map_with(|(), matched: &mut Matched<'_>| {
        let span = span(matched);
        matched.state().refuse(span, "a test needs parentheses before another `is`");
        Arguments::default()
    });
    let arguments = choice((
        arguments.clone(),
        bare.map(|only| Arguments { positional: vec![only], named: Vec::new() }),
        second_test.rewind(),
    ));
    optional(Token::Not)
        .or_not()
        .then(dotted_name())
        .then(arguments.boxed().or_not())
        .map(|((not, name), arguments)| match not {
            None => Link::Named(CallStyle::Test, name, arguments.unwrap_or_default()),
            Some(()) => Link::NegatedTest(name, arguments.unwrap_or_default()),
        })
        .boxed()
}

fn spanned(link: Rule<Link>) -> impl Parser<'static, Input, (Link, Span), Extra> {
    link.map_with(|link, matched| (link, span(matched)))
}

fn chain(subject: Rule<Expr>, link: Rule<Link>) -> Rule<Expr> {
    subject.foldl(spanned(link).repeated(), lower::link).boxed()
}

/// A sign binds tighter than a filter, and than `**`.
fn signed(operand: Rule<Expr>) -> Rule<Expr> {
    select! { sign @ (Token::Minus | Token::Plus) = matched => (sign, span(matched)) }
        .repeated()
        .foldr(operand, |(sign, start), operand: Expr| Expr {
            span: start.to(operand.span),
            kind: if sign == Token::Minus { ExprKind::Negate(Box::new(operand)) } else { operand.kind },
        })
        .boxed()
}

fn binary(left: Expr, operator: Operator, right: Expr, _: &mut Matched<'_>) -> Expr {
    lower::binary(left, operator, right)
}

fn arithmetic(operand: Rule<Expr>) -> Rule<Expr> {
    let sum = select! { Token::Plus => Operator::Add, Token::Minus => Operator::Subtract };
    let product = select! {
        Token::Star => Operator::Multiply,
        Token::Slash => Operator::Divide,
        Token::SlashSlash => Operator::FloorDivide,
        Token::Percent => Operator::Remainder,
    };
    operand
        .pratt((
            infix(left(1), sum, binary),
            infix(left(2), select! { Token::Tilde => Operator::Concat }, binary),
            infix(left(3), product, binary),
            infix(left(4), select! { Token::StarStar => Operator::Power }, binary),
        ))
        .boxed()
}

fn comparison(operand: Rule<Expr>) -> Rule<Expr> {
    let plain = select! {
        Token::Equal => Operator::Equal,
        Token::NotEqual => Operator::NotEqual,
        Token::Less => Operator::Less,
        Token::LessOrEqual => Operator::LessOrEqual,
        Token::Greater => Operator::Greater,
        Token::GreaterOrEqual => Operator::GreaterOrEqual,
        Token::In => Operator::In,
    };
    let not_in = optional(Token::Not).then(just(Token::In)).to((Operator::In, true));
    let operator = plain.map(|operator| (operator, false)).or(not_in).boxed();
    operand
        .clone()
        .then(operator.then(operand).repeated().collect())
        .map_with(|(first, rest), matched| lower::comparisons(first, rest, matched.state()))
        .boxed()
}

fn logic(operand: Rule<Expr>) -> Rule<Expr> {
    // As a Pratt prefix, a `not` with nothing after it would pass for a name.
    optional(Token::Not)
        .map_with(|(), matched| span(matched))
        .repeated()
        .foldr(operand, |start: Span, operand: Expr| Expr {
            span: start.to(operand.span),
            kind: ExprKind::Not(Box::new(operand)),
        })
        .boxed()
        .pratt((
            infix(left(1), select! { Token::Or => Operator::Or }, binary),
            infix(left(2), select! { Token::And => Operator::And }, binary),
        ))
        .boxed()
}

fn conditional(operand: &Rule<Expr>) -> Rule<Expr> {
    let otherwise = optional(Token::Else).ignore_then(operand.clone()).or_not().boxed();
    let branch = optional(Token::If).ignore_then(operand.clone()).then(otherwise);
    operand.clone().then(branch.repeated().collect()).map(|(first, rest)| lower::conditionals(first, rest)).boxed()
}
