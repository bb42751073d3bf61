//! What the grammar runs on: its input, its limits and its smallest parsers.
//!
//! The input holds only each token's kind, so the parsers borrow nothing and one set serves every file.

use chumsky::Boxed;
use chumsky::error::EmptyErr;
use chumsky::input::{InputRef, MapExtra, Stream};
use chumsky::inspector::SimpleState;
use chumsky::prelude::*;
use smol_str::SmolStr;

use super::Definition;
use super::lex::Lexeme;
use super::strings::TOO_DEEP;
use super::token::Token;
use crate::ast::{Expr, SyntaxError};
use crate::{MAX_CHAIN, MAX_NESTING, Span};

type Input = Stream<std::vec::IntoIter<Token>>;
type Extra = extra::Full<EmptyErr, SimpleState<State>, ()>;
pub(super) type Rule<T> = Boxed<'static, 'static, Input, T, Extra>;
pub(super) type Matched<'a> = MapExtra<'static, 'a, Input, Extra>;

/// A parser of ours, before it is boxed.
pub(super) trait Part<T>: Parser<'static, Input, T, Extra> + Clone + 'static {}
impl<T, P: Parser<'static, Input, T, Extra> + Clone + 'static> Part<T> for P {}

/// The two rules that all recursion goes through.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layer {
    Expression,
    Statement,
}

#[derive(Default)]
pub(super) struct State {
    lexemes: Vec<Lexeme>,
    pub definitions: Vec<Definition>,
    /// The first token that no parser has taken: where an error is.
    furthest: usize,
    /// For each layer, the token after its latest start.
    started: [usize; 2],
    nesting: usize,
    /// The height of the running expression: its own operators, and its highest part.
    links: usize,
    below: usize,
    refusal: Option<SyntaxError>,
}

pub(super) struct Failure {
    pub error: SyntaxError,
    /// The index of the token.
    pub at: usize,
    pub lexemes: Vec<Lexeme>,
}

impl State {
    pub fn refuse(&mut self, error: SyntaxError) {
        self.refusal.get_or_insert(error);
    }

    /// Puts a node above `operand`, unless the tree has grown too high to recurse over.
    pub fn link(&mut self, operand: Expr, build: impl FnOnce(Expr) -> Expr) -> Expr {
        self.links += 1;
        if self.links + self.below <= MAX_CHAIN {
            return build(operand);
        }
        self.refuse(SyntaxError::past_limit(operand.span, format!("more than {MAX_CHAIN} operations are chained")));
        operand
    }

    fn explain(&self) -> SyntaxError {
        if let Some(found) = self.lexemes.get(self.furthest) {
            return match found.token {
                Token::Broken if found.value == TOO_DEEP => SyntaxError::too_deep(found.span),
                Token::Broken => SyntaxError::new(found.span, found.value.as_str()),
                token => SyntaxError::new(found.span, format!("unexpected {}", token.describe())),
            };
        }
        let mut open = Vec::new();
        for lexeme in &self.lexemes {
            match lexeme.token {
                Token::OpenBrace => open.push(lexeme.span),
                Token::CloseBrace => drop(open.pop()),
                _ => {}
            }
        }
        match open.last() {
            Some(brace) => SyntaxError::new(*brace, "this `{` has no `}`"),
            None => {
                SyntaxError::new(self.lexemes.last().map(|last| last.span).unwrap_or_default(), "the code ends early")
            }
        }
    }
}

pub(super) fn parse<T>(rule: &Rule<T>, lexemes: Vec<Lexeme>) -> Result<(T, Vec<Definition>), Failure> {
    let input = Stream::from_iter(lexemes.iter().map(|lexeme| lexeme.token).collect::<Vec<_>>());
    let mut state = SimpleState(State { lexemes, ..State::default() });
    let parsed = rule.parse_with_state(input, &mut state).into_output();
    let mut state = state.0;
    let (error, at) = match (parsed, state.refusal.take()) {
        (Some(parsed), None) => return Ok((parsed, state.definitions)),
        (_, Some(error)) => {
            let at = state.lexemes.iter().position(|lexeme| lexeme.span.start == error.span.start);
            (error, at.unwrap_or(state.furthest))
        }
        (None, None) => (state.explain(), state.furthest),
    };
    Err(Failure { error, at, lexemes: state.lexemes })
}

/// Bounds the depth of `rule`, and lets it start only once at each token. A second try could only follow an error, and
/// would make the time grow exponentially with the depth.
pub(super) fn guarded(layer: Layer, rule: Rule<Expr>) -> Rule<Expr> {
    let levels = usize::from(layer == Layer::Expression);
    custom(move |input: &mut InputRef<'static, '_, Input, Extra>| {
        let at = input.span_since(&input.cursor()).end;
        let state = &mut input.state().0;
        let Some(first) = state.lexemes.get(at).filter(|_| at >= state.started[layer as usize]) else {
            return Err(EmptyErr::default());
        };
        if state.nesting > MAX_NESTING {
            state.refuse(SyntaxError::too_deep(first.span));
            return Err(EmptyErr::default());
        }
        state.started[layer as usize] = at + 1;
        state.nesting += levels;
        let outer = (std::mem::take(&mut state.links), std::mem::take(&mut state.below));
        let parsed = input.parse(&rule);
        let state = &mut input.state().0;
        state.nesting -= levels;
        (state.links, state.below) = (outer.0, outer.1.max(state.links + state.below + levels));
        parsed
    })
    .boxed()
}

/// One token that `wanted` makes something of.
pub(super) fn taking<T: 'static>(wanted: impl Fn(Token) -> Option<T> + Clone + 'static) -> impl Part<T> {
    chumsky::primitive::select(move |token, matched: &mut Matched<'_>| {
        let taken = wanted(token)?;
        let end = matched.span().end;
        let furthest = &mut matched.state().furthest;
        *furthest = end.max(*furthest);
        Some(taken)
    })
}

pub(super) fn any_of(wanted: &'static [Token]) -> impl Part<Token> {
    taking(move |token| wanted.contains(&token).then_some(token))
}

pub(super) fn token(wanted: Token) -> impl Part<()> {
    taking(move |token| (token == wanted).then_some(()))
}

/// The value and the place of a token that `fits`.
pub(super) fn valued(fits: fn(Token) -> bool) -> Rule<(SmolStr, Span)> {
    taking(move |token| fits(token).then_some(())).map_with(|(), matched| (value(matched), span(matched))).boxed()
}

/// The place in the file of what a parser matched, which must not be nothing.
pub(super) fn span(matched: &mut Matched<'_>) -> Span {
    let tokens = matched.span();
    let lexemes = &matched.state().lexemes;
    lexemes[tokens.start].span.to(lexemes[tokens.end - 1].span)
}

/// The value of the first token that a parser matched.
pub(super) fn value(matched: &mut Matched<'_>) -> SmolStr {
    let index = matched.span().start;
    matched.state().lexemes[index].value.clone()
}

pub(super) fn between<T: 'static>(open: &'static [Token], inside: Rule<T>, close: Token) -> Rule<T> {
    inside.delimited_by(any_of(open), token(close)).boxed()
}

pub(super) fn braced<T: 'static>(inside: Rule<T>) -> Rule<T> {
    between(&[Token::OpenBrace], inside, Token::CloseBrace)
}

/// Any number of items, with commas between them and perhaps one after.
pub(super) fn listed<T: 'static>(item: Rule<T>) -> Rule<Vec<T>> {
    item.separated_by(token(Token::Comma)).allow_trailing().collect().boxed()
}
