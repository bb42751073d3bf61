//! The grammar of resources, definitions and whole files.

use chumsky::prelude::*;

use super::expression::{control, expression, located, output, type_reference};
use super::lex::Lexeme;
use super::lower::{self, Bodies};
use super::syntax::{
    self, Failure, Layer, Matched, Rule, any_of, between, braced, guarded, listed, span, token, valued,
};
use super::token::Token;
use super::{Definition, DefinitionKind, TypedParameter, canonical, construct};
use crate::ast::{Block, Expr, ExprKind, Name, Stmt};

/// The rules that refer to each other.
pub(super) struct Grammar {
    /// Takes no resource body, so a block may follow it.
    pub expression: Rule<Expr>,
    /// An expression, resource, chain of resources or assignment.
    pub statement: Rule<Expr>,
    pub block: Rule<Block>,
    pub parameters: Rule<Vec<TypedParameter>>,
    /// Keys and values in turn.
    pub attributes: Rule<Vec<Expr>>,
}

thread_local! {
    static GRAMMAR: Grammar = Grammar::new();
}

pub(super) fn manifest(lexemes: Vec<Lexeme>) -> Result<(Block, Vec<Definition>), Failure> {
    GRAMMAR.with(|grammar| syntax::parse(&grammar.block, lexemes))
}

pub(super) fn template(lexemes: Vec<Lexeme>) -> Result<Block, Failure> {
    GRAMMAR.with(|grammar| {
        let header = between(&[Token::Pipe], grammar.parameters.clone(), Token::Pipe).or_not();
        let ((header, body), _) = syntax::parse(&header.then(grammar.block.clone()).boxed(), lexemes)?;
        Ok(header.into_iter().flatten().map(lower::template_parameter).chain(body).collect())
    })
}

impl Grammar {
    fn new() -> Self {
        let (mut any_expression, mut any_statement) = (Recursive::declare(), Recursive::declare());
        let mut any_parameters = Recursive::declare();
        let plain = guarded(Layer::Expression, any_expression.clone().boxed());
        let statement = guarded(Layer::Statement, any_statement.clone().boxed());
        let listing = statement.clone().separated_by(token(Token::Comma)).at_least(1).collect::<Vec<_>>();
        // In `<%= { ... } %>`, the braces hold a hash or statements.
        let starts_statements = token(Token::OpenBrace).then(any()).then(token(Token::Arrow).not()).rewind();
        let statements = braced(statement.clone().repeated().at_least(1).collect().boxed());
        let statements = statements.map(|run| ExprKind::Sequence(lower::block(vec![run]))).map_with(located);
        let printed = starts_statements.ignore_then(statements).or(plain.clone()).boxed();
        let listing = output(&printed).map(|written| vec![written]).or(listing);
        let block =
            listing.then_ignore(token(Token::Semicolon).or_not()).repeated().collect().map(lower::block).boxed();
        let attribute = attribute_key().then(plain.clone()).boxed();
        let attributes = token(Token::Comma).or_not().ignore_then(listed(attribute));
        let attributes = attributes.map(|pairs| pairs.into_iter().flat_map(<[Expr; 2]>::from).collect()).boxed();
        let grammar =
            Self { expression: plain, statement, block, parameters: any_parameters.clone().boxed(), attributes };
        any_parameters.define(grammar.parameter_list());
        any_expression.define(expression(&grammar, control(&grammar).or(grammar.definition()).boxed()));
        any_statement.define(grammar.assignment());
        grammar
    }

    fn parameter_list(&self) -> Rule<Vec<TypedParameter>> {
        let parameter = type_reference(self)
            .or_not()
            .then_ignore(token(Token::Star).or_not())
            .then(valued(|token| token == Token::Variable))
            .then(token(Token::Assign).ignore_then(self.expression.clone()).or_not())
            .map(|((declared, (name, span)), default)| TypedParameter { name, span, declared, default });
        listed(parameter.boxed())
    }

    fn assignment(&self) -> Rule<Expr> {
        use Token::*;
        let chain = self.resource();
        let chain = chain.clone().foldl_with(
            any_of(&[Before, After, Notify, Subscribe]).then(chain).repeated(),
            |left, (edge, right), matched: &mut Matched<'_>| {
                matched.state().link(left, |left| lower::binary(left, edge, right))
            },
        );
        let chain = chain.boxed();
        chain
            .clone()
            .then(token(Assign).ignore_then(chain).repeated().collect())
            .map_with(|(first, rest), matched| lower::assignments(first, rest, matched.state()))
            .boxed()
    }

    fn resource(&self) -> Rule<Expr> {
        use Token::*;
        let body = self.expression.clone().then(valued(|token| token == Colon)).then(self.attributes.clone());
        let body = body.map(|((title, (_, colon)), attributes)| {
            [lower::string(construct::TITLE, colon), title].into_iter().chain(attributes).collect::<Vec<_>>()
        });
        let titled = body.boxed().separated_by(token(Semicolon)).at_least(1).allow_trailing().collect::<Vec<_>>();
        let untitled = attribute_key().ignored().or(token(CloseBrace)).rewind().ignore_then(self.attributes.clone());
        let titled = titled.map(|bodies| Bodies::Titled(bodies.into_iter().flatten().collect()));
        let bodies = braced(untitled.map(Bodies::Untitled).or(titled).boxed());
        let class = valued(|token| token == Class).then_ignore(token(OpenBrace).rewind());
        let subject = class.map(|(name, span)| lower::string(name, span)).or(self.expression.clone());
        let resource = subject.then(bodies.or_not()).map_with(|(subject, bodies), matched| match bodies {
            Some(bodies) => lower::resource(subject, bodies, span(matched)),
            None => subject,
        });
        token(At).repeated().at_most(2).ignore_then(resource).boxed()
    }

    /// It goes to the manifest's list, and leaves nothing in its place.
    fn definition(&self) -> Rule<Expr> {
        use Token::*;
        let name = || valued(|token| matches!(token, Word | TypeName | Default)).map(|(name, _)| canonical(&name));
        let keyword = choice((
            token(Class).to(DefinitionKind::Class),
            token(Define).to(DefinitionKind::DefinedType),
            token(Function).to(DefinitionKind::Function),
        ));
        let callable = keyword.then(name()).boxed();
        let host = any_of(&[Word, Number, Dot, String, Default, Regex, Comma, Inherits]);
        let node = token(Node).then(host.repeated().at_least(1)).to((DefinitionKind::Node, Name::default()));
        let head = |rule: Rule<(DefinitionKind, Name)>| {
            rule.map_with(|(kind, name), matched| {
                let (parent, parameters, body) = std::default::Default::default();
                Definition { kind, name, span: span(matched), extent: span(matched), parent, parameters, body }
            })
        };
        let with_body = head(callable.or(node).boxed())
            .then(between(&[OpenParen, OpenGroup], self.parameters.clone(), CloseParen).or_not())
            .then(token(Inherits).ignore_then(name()).or_not())
            .then_ignore(token(ShiftRight).then(type_reference(self)).or_not())
            .boxed()
            .then(braced(self.block.clone()))
            .map(|(((head, parameters), parent), body)| Definition {
                parameters: parameters.unwrap_or_default(),
                parent,
                body,
                ..head
            });
        // `type A = Object { ... }` reads as a type with a block of attributes.
        let alias = head(token(Type).to(DefinitionKind::TypeAlias).then(name()).boxed())
            .then_ignore(token(Assign))
            .then(self.statement.clone())
            .map(|(head, aliased)| Definition { body: vec![Stmt::Do(aliased)], ..head });
        with_body
            .boxed()
            .or(alias.boxed())
            .map_with(|definition, matched: &mut Matched<'_>| {
                let definition = Definition { extent: span(matched), ..definition };
                lower::define(definition, &mut matched.state().definitions);
                located(ExprKind::Sequence(Block::new()), matched)
            })
            .boxed()
    }
}

fn attribute_key() -> Rule<Expr> {
    valued(|token| token.is_word() || token == Token::Star)
        .then_ignore(any_of(&[Token::Arrow, Token::PlusArrow]))
        .map(|(name, span)| lower::string(if name.is_empty() { "*".into() } else { name }, span))
        .boxed()
}
