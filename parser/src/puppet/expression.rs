//! The grammar of expressions, from the tightest binding to the loosest.

use chumsky::pratt::{infix, left, postfix};
use chumsky::prelude::*;

use super::lower::{self, Lambda, Link};
use super::statement::Grammar;
use super::syntax::{Matched, Part, Rule, any_of, between, braced, listed, span, taking, token, value, valued};
use super::token::Token;
use crate::ast::{Expr, ExprKind, Stmt, SyntaxError};

pub(super) fn expression(grammar: &Grammar, keyworded: Rule<Expr>) -> Rule<Expr> {
    let link = link(grammar).map_with(|link, matched| (link, span(matched))).boxed();
    let operand = primary(grammar)
        .or(keyworded)
        .foldl_with(link.clone().repeated(), |subject, link, matched| lower::link(subject, link, matched.state()))
        .boxed();
    let signed = any_of(&[Token::Not, Token::Minus, Token::Star])
        .map_with(|sign, matched| (sign, span(matched)))
        .repeated()
        .foldr_with(operand, |sign, operand, matched: &mut Matched<'_>| {
            matched.state().link(operand, |operand| lower::unary(sign, operand))
        })
        .boxed();

    let entry = grammar.expression.clone().then_ignore(token(Token::Arrow)).then(grammar.expression.clone());
    let entry = entry.map(|(option, value)| (vec![option], vec![Stmt::Do(value)])).boxed();
    let selector = token(Token::Question)
        .ignore_then(braced(listed(entry.clone())).or(entry.map(|only| vec![only])))
        .map_with(|entries, matched| (Link::Selector(entries), span(matched)))
        .then(link.repeated().collect::<Vec<_>>())
        .boxed();
    let binary = |power, operators| {
        infix(left(power), any_of(operators), |left, operator, right, matched: &mut Matched<'_>| {
            matched.state().link(left, |left| lower::binary(left, operator, right))
        })
    };
    signed
        .pratt((
            binary(1, &[Token::Or]),
            binary(2, &[Token::And]),
            postfix(3, selector, |subject, (first, rest): (_, Vec<_>), matched: &mut Matched<'_>| {
                [first]
                    .into_iter()
                    .chain(rest)
                    .fold(subject, |subject, link| lower::link(subject, link, matched.state()))
            }),
            binary(4, &[Token::Less, Token::LessOrEqual, Token::Greater, Token::GreaterOrEqual]),
            binary(5, &[Token::Equal, Token::NotEqual]),
            binary(6, &[Token::ShiftLeft, Token::ShiftRight]),
            binary(7, &[Token::Plus, Token::Minus]),
            binary(8, &[Token::Star, Token::Slash, Token::Percent]),
            binary(9, &[Token::Match, Token::NoMatch]),
            binary(10, &[Token::In]),
        ))
        .boxed()
}

pub(super) fn located(kind: ExprKind, matched: &mut Matched<'_>) -> Expr {
    Expr { kind, span: span(matched) }
}

fn atom(fits: impl Part<Token>) -> Rule<Expr> {
    fits.map_with(|token, matched: &mut Matched<'_>| {
        let span = span(matched);
        let kind = lower::atom(token, value(matched), span).unwrap_or_else(|| {
            matched.state().refuse(SyntaxError::new(span, "this is no valid number"));
            ExprKind::Null
        });
        Expr { kind, span }
    })
    .boxed()
}

fn primary(grammar: &Grammar) -> Rule<Expr> {
    use Token::*;
    let single = atom(any_of(&[String, Variable, Word, TypeName, Number, True, False, Undef, Default, Regex]));
    // These two keywords are plain words as a key, an item or a function's name.
    let word = atom(any_of(&[Type, Function]))
        .then_ignore(any_of(&[Arrow, Comma, CloseBracket, CloseBrace, OpenParen]).rewind());
    let text = valued(|token| token == Text).map(|(text, span)| lower::string(text, span));
    let part = text.or(between(&[OpenHole], grammar.statement.clone(), CloseHole));
    let string = between(&[OpenString], part.repeated().collect().boxed(), CloseString).map(lower::interpolated);
    let group = between(&[OpenParen, OpenGroup], grammar.statement.clone(), CloseParen);
    let list = between(&[OpenList, OpenBracket], items(grammar), CloseBracket).map(ExprKind::List);
    let pair = grammar.statement.clone().then_ignore(token(Arrow)).then(grammar.statement.clone());
    let hash = braced(listed(pair.boxed())).map(ExprKind::Map);
    let group = group.map(|inner| ExprKind::Group(Box::new(inner)));
    let compound = choice([string.boxed(), list.boxed(), hash.boxed(), group.boxed()]).map_with(located);
    choice([single, compound.boxed(), word.boxed()]).boxed()
}

/// The items of a list or call. Neighbouring `key => value` pairs make one hash.
fn items(grammar: &Grammar) -> Rule<Vec<Expr>> {
    let item = grammar.statement.clone().then(token(Token::Arrow).ignore_then(grammar.statement.clone()).or_not());
    listed(item.boxed()).map(lower::items).boxed()
}

/// `Name` or `Name[...]`.
pub(super) fn type_reference(grammar: &Grammar) -> Rule<Expr> {
    let brackets = between(&[Token::OpenBracket], items(grammar), Token::CloseBracket);
    atom(any_of(&[Token::TypeName]))
        .then(brackets.map_with(|items, matched| (items, span(matched))).or_not())
        .map(|(name, brackets)| brackets.into_iter().fold(name, |name, (items, end)| lower::index(name, items, end)))
        .boxed()
}

/// What may follow an operand.
fn link(grammar: &Grammar) -> Rule<Link> {
    use Token::*;
    let head = between(&[Pipe], grammar.parameters.clone(), Pipe)
        .then_ignore(token(ShiftRight).then(type_reference(grammar)).or_not())
        .map_with(|parameters, matched| (parameters, span(matched)));
    let lambda = head
        .boxed()
        .then(braced(grammar.block.clone()))
        .map(|((parameters, head), body)| Lambda { parameters, head, body })
        .or_not()
        .boxed();
    let arguments = between(&[OpenParen], items(grammar), CloseParen);
    let method = token(Dot)
        .ignore_then(valued(|token| matches!(token, Word | Type)))
        .then(arguments.clone().or_not())
        .then(lambda.clone())
        .map(|(((name, _), arguments), lambda)| Link::Method(name, arguments.unwrap_or_default(), lambda));
    let call = arguments.then(lambda).map(|(arguments, lambda)| Link::Call(arguments, lambda));
    let index = between(&[OpenBracket], items(grammar), CloseBracket).map(Link::Index);
    let query = grammar.expression.clone().or_not();
    let collector = query
        .delimited_by(any_of(&[OpenQuery, OpenExportedQuery]), any_of(&[CloseQuery, CloseExportedQuery]))
        .ignore_then(braced(grammar.attributes.clone()).or_not())
        .map(Link::Collector);
    let starts =
        taking(|token| matches!(token, OpenBracket | OpenParen | Dot | OpenQuery | OpenExportedQuery).then_some(()));
    starts.rewind().ignore_then(choice([index.boxed(), call.boxed(), method.boxed(), collector.boxed()])).boxed()
}

/// `if`, `unless` and `case`.
pub(super) fn control(grammar: &Grammar) -> Rule<Expr> {
    use Token::*;
    let body = braced(grammar.block.clone());
    let arm = grammar.expression.clone().then(body.clone()).boxed();
    let otherwise = token(Else).ignore_then(body.clone()).or_not().map(Option::unwrap_or_default).boxed();
    let branch = token(If)
        .ignore_then(arm.clone().separated_by(token(Elsif)).at_least(1).collect())
        .then(otherwise.clone())
        .map(|(arms, otherwise)| lower::branch(arms, otherwise));
    let unless =
        token(Unless).ignore_then(arm).then(otherwise).map(|((condition, body), otherwise): ((Expr, _), _)| {
            lower::branch(vec![(lower::unary((Not, condition.span), condition), body)], otherwise)
        });
    let options = grammar.expression.clone().separated_by(token(Comma)).at_least(1).collect();
    let option = options.then_ignore(token(Colon)).then(body.clone()).boxed();
    let case = token(Case)
        .ignore_then(grammar.expression.clone())
        .then(braced(option.repeated().at_least(1).collect().boxed()))
        .map(|(subject, options)| lower::case(subject, options));
    choice([branch.boxed(), unless.boxed(), case.boxed()]).map(ExprKind::Sequence).map_with(located).boxed()
}

/// A template's text, or a tag that prints.
pub(super) fn output(expression: &Rule<Expr>) -> Rule<Expr> {
    let hole = between(&[Token::OpenHole], expression.clone(), Token::CloseHole);
    valued(|token| token == Token::Text)
        .map(|(text, span)| Stmt::Text { text, span })
        .or(hole.map_with(|expr, matched| Stmt::Emit { expr, tag: span(matched) }))
        .map_with(|statement, matched| located(ExprKind::Sequence(vec![statement]), matched))
        .boxed()
}
