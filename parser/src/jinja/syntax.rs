//! What the grammar runs on: its input, its errors and its smallest parsers.
//!
//! The input is owned and holds only each token's kind. So the parsers borrow nothing, and one set serves every tag.

use chumsky::error::{Error, LabelError};
use chumsky::input::{MapExtra, Stream};
use chumsky::inspector::SimpleState;
use chumsky::prelude::*;
use chumsky::util::MaybeRef;
use chumsky::{Boxed, DefaultExpected};
use smol_str::SmolStr;

use super::token::Token;
use crate::Span;
use crate::ast::{Name, SyntaxError};

pub(super) type Input = Stream<std::vec::IntoIter<Token>>;
pub(super) type Extra = extra::Full<Mismatch, SimpleState<Tokens>, ()>;
pub(super) type Rule<T> = Boxed<'static, 'static, Input, T, Extra>;
pub(super) type Matched<'a> = MapExtra<'static, 'a, Input, Extra>;

/// One tag's tokens, and what the parsers note while they read them.
#[derive(Default)]
pub(super) struct Tokens {
    kinds: Vec<Token>,
    /// Each token's place, and its name, digits or decoded string.
    values: Vec<(Span, SmolStr)>,
    /// The closing delimiter.
    pub end: Span,
    /// The tag's own opening delimiter occurs again, outside any string.
    pub holds_opener: bool,
    /// Where the chained comparison that was read last starts.
    pub last_chain: Option<u32>,
    /// How many tokens lie up to the last bracket that a parser went into.
    entered: usize,
    refusal: Option<SyntaxError>,
    /// Of all tags so far, with their delimiters.
    pub total: usize,
}

impl Tokens {
    pub(super) fn clear(&mut self) {
        self.kinds.clear();
        self.values.clear();
        self.holds_opener = false;
        self.total += 2;
    }

    pub(super) fn push(&mut self, token: Token, span: Span, value: SmolStr) {
        self.total += 1;
        self.kinds.push(token);
        self.values.push((span, value));
    }

    pub(super) fn kinds(&self) -> &[Token] {
        &self.kinds
    }

    pub(super) fn values(&self) -> &[(Span, SmolStr)] {
        &self.values
    }

    /// Fails the tag for a fault that the grammar lets through.
    pub(super) fn refuse(&mut self, span: Span, message: &str) {
        self.refusal.get_or_insert_with(|| SyntaxError::new(span, message));
    }

    pub(super) fn parse<T>(&mut self, rule: &Rule<T>) -> Result<T, SyntaxError> {
        (self.entered, self.last_chain) = (0, None);
        let input = Stream::from_iter(self.kinds.clone());
        let mut state = SimpleState(std::mem::take(self));
        let result = rule.parse_with_state(input, &mut state).into_result();
        *self = state.0;
        let refusal = self.refusal.take();
        let parsed = result.map_err(|mismatches| self.explain(mismatches.first().copied().unwrap_or_default()))?;
        refusal.map_or(Ok(parsed), Err)
    }

    fn explain(&self, mismatch: Mismatch) -> SyntaxError {
        const END: &str = "the end of the expression";
        let wanted = |token: Token| mismatch.expected & bit(token) != 0;
        let mut expected: Vec<String> = if wanted(Token::String) {
            vec!["an expression".into()]
        } else {
            let spelled = Token::SPELLED.iter().map(|(token, _)| *token);
            spelled.chain([Token::Name]).filter(|&token| wanted(token)).map(Token::describe).collect()
        };
        if mismatch.expected & END_BIT != 0 || expected.is_empty() {
            expected.push(END.into());
        }
        let found = self.kinds.get(mismatch.at).map(|token| format!(", found {}", token.describe()));
        let span = self.values.get(mismatch.at).map_or(self.end, |(span, _)| *span);
        SyntaxError::new(span, format!("expected {}{}", expected.join(" or "), found.unwrap_or_default()))
    }
}

/// A parse error that costs nothing to make: every alternative that is not taken makes one.
#[derive(Clone, Copy, Default)]
pub(super) struct Mismatch {
    at: usize,
    /// A set of `bit`s.
    expected: u64,
}

const END_BIT: u64 = 1 << 63;

fn bit(token: Token) -> u64 {
    1 << token as u8
}

impl Error<'static, Input> for Mismatch {
    fn merge(self, other: Self) -> Self {
        Self { at: self.at, expected: self.expected | other.expected }
    }
}

impl LabelError<'static, Input, DefaultExpected<'static, Token>> for Mismatch {
    fn expected_found<E>(expected: E, _: Option<MaybeRef<'static, Token>>, span: SimpleSpan) -> Self
    where
        E: IntoIterator<Item = DefaultExpected<'static, Token>>,
    {
        let add = |set, expected| match expected {
            DefaultExpected::Token(token) => set | bit(MaybeRef::into_inner(token)),
            DefaultExpected::EndOfInput => set | END_BIT,
            _ => set,
        };
        Self { at: span.start, expected: expected.into_iter().fold(0, add) }
    }
}

/// The place in the file of what a parser matched, which must not be nothing.
pub(super) fn span(matched: &mut Matched<'_>) -> Span {
    let tokens = matched.span();
    let values = &matched.state().values;
    values[tokens.start].0.to(values[tokens.end - 1].0)
}

/// The value of the first token that a parser matched.
pub(super) fn value(matched: &mut Matched<'_>) -> SmolStr {
    let index = matched.span().start;
    matched.state().values[index].1.clone()
}

/// Like `just`, but for a token that could follow nearly anything, and that messages so leave out.
pub(super) fn optional(wanted: Token) -> impl Parser<'static, Input, (), Extra> + Copy {
    select! { token if token == wanted => () }
}

pub(super) fn name() -> Rule<Name> {
    let keyword = select! { token if Token::is_word(token) => token };
    just(Token::Name).or(keyword).map_with(|_, matched| value(matched)).boxed()
}

/// `inside`, between `open` and its closer.
///
/// A second try at one bracket can only follow an error inside it. It fails at once, or the time would grow
/// exponentially with the depth.
pub(super) fn bracketed<T: 'static>(open: Token, inside: impl Parser<'static, Input, T, Extra> + 'static) -> Rule<T> {
    let enter = chumsky::primitive::select(move |token, matched: &mut Matched<'_>| {
        let end = matched.span().end;
        let entered = &mut matched.state().entered;
        (token == open && end > *entered).then(|| *entered = end)
    });
    inside.delimited_by(enter, just(open.closer().unwrap_or(open))).boxed()
}

/// Any number of items, with commas between them and perhaps one after.
pub(super) fn listed<T: 'static>(item: Rule<T>) -> Rule<Vec<T>> {
    item.separated_by(just(Token::Comma)).allow_trailing().collect().boxed()
}
