//! The grammar of whole tags.

use chumsky::prelude::*;

use super::expression::{Expressions, tuple};
use super::lower::{self, Arguments, Link};
use super::structure::Opening;
use super::syntax::{Extra, Input, Matched, Rule, Tokens, bracketed, name, optional, span, value};
use super::token::Token;
use crate::Span;
use crate::ast::{Block, CallStyle, Expr, ExprKind, Import, Name, Parameter, Stmt, SyntaxError, Target};

/// What a statement tag says.
pub(super) enum Tag {
    Statement(Stmt),
    Print(Vec<Expr>),
    Open(Opening),
    Elif(Expr),
    Else,
    Pluralize,
    /// With the name that `endblock` may repeat.
    End(Option<Name>),
}

/// One kind of statement tag.
pub(super) struct Form {
    names: &'static [&'static str],
    /// The tag that ends its block, or empty when it opens none.
    pub closer: &'static str,
    salt_only: bool,
    rule: Rule<Tag>,
}

struct Grammar {
    expression: Rule<Expr>,
    output: Rule<Expr>,
    forms: Vec<Form>,
}

thread_local! {
    static GRAMMAR: Grammar = Grammar::new();
}

pub(super) fn bare_expression(tokens: &mut Tokens) -> Result<Expr, SyntaxError> {
    path(tokens).map_or_else(|| GRAMMAR.with(|grammar| tokens.parse(&grammar.expression)), Ok)
}

/// The inside of `{{ }}`.
pub(super) fn output(tokens: &mut Tokens) -> Result<Expr, SyntaxError> {
    path(tokens).map_or_else(|| GRAMMAR.with(|grammar| tokens.parse(&grammar.output)), Ok)
}

/// Shows `read` the form of the statement called `name`, if there is one.
pub(super) fn with_form<T>(name: &str, salt_tags: bool, read: impl FnOnce(Option<&Form>) -> T) -> T {
    let fits = |form: &&Form| form.names.contains(&name) && (salt_tags || !form.salt_only);
    GRAMMAR.with(|grammar| read(grammar.forms.iter().find(fits)))
}

impl Form {
    pub(super) fn parse(&self, tokens: &mut Tokens) -> Result<Tag, SyntaxError> {
        tokens.parse(&self.rule)
    }
}

/// A short cut for the commonest tag by far: `name.field.field`.
fn path(tokens: &Tokens) -> Option<Expr> {
    let [Token::Name, fields @ ..] = tokens.kinds() else { return None };
    if !fields.chunks(2).all(|pair| pair == [Token::Dot, Token::Name]) {
        return None;
    }
    let mut names = tokens.values().iter().step_by(2).cloned();
    let root = names.next().map(|(span, name)| Expr { kind: lower::atom(Token::Name, name), span })?;
    Some(names.fold(root, |owner, (span, name)| lower::link(owner, (Link::Field(name), span))))
}

impl Grammar {
    fn new() -> Self {
        let layers = Expressions::new();
        let Expressions { full, unconditional, .. } = &layers;
        let output = tuple(full);
        let condition = tuple(unconditional);
        let end_names =
            &["endif", "endfor", "endset", "endmacro", "endcall", "endfilter", "endwith", "endautoescape", "endtrans"];
        let opening = |condition| Opening::If { arms: Vec::new(), condition: Some(condition) };
        let printed = full.clone().separated_by(just(Token::Comma)).collect();
        let forms = vec![
            block(&["if"], "endif", condition.clone().map(opening).boxed()),
            single(end_names, empty().map(|()| Tag::End(None)).boxed()),
            single(&["else"], colon().map(|()| Tag::Else).boxed()),
            single(&["elif"], condition.clone().then_ignore(colon()).map(Tag::Elif).boxed()),
            block(&["for"], "endfor", for_loop(&layers, condition)),
            Form { closer: "endset", ..single(&["set"], set(&layers, &output)) },
            statement(&["do"], output.clone().map(Stmt::Do).boxed()),
            statement(&["break"], empty().to(Stmt::Break).boxed()),
            statement(&["continue"], empty().to(Stmt::Continue).boxed()),
            statement(&["include"], include(full)),
            statement(&["import"], import(full)),
            statement(&["from"], import_names(full)),
            statement(&["extends"], full.clone().map(Stmt::Extends).boxed()),
            single(&["print"], printed.map(Tag::Print).boxed()),
            block(&["macro"], "endmacro", macro_definition(full)),
            block(&["call"], "endcall", call_block(full)),
            block(&["filter"], "endfilter", filter_block(&layers)),
            block(&["with"], "endwith", with(&layers)),
            block(&["autoescape"], "endautoescape", full.clone().map(|_| Opening::Transparent).boxed()),
            block(&["block"], "endblock", overridable()),
            single(&["endblock"], name().or_not().map(Tag::End).boxed()),
            block(&["trans"], "endtrans", translation(full)),
            single(&["pluralize"], name().or_not().map(|_| Tag::Pluralize).boxed()),
        ];
        let profile = just(Token::As).ignore_then(full.clone()).map(|_| Opening::Transparent);
        let salt_forms = [
            whole(&["import_yaml", "import_json", "import_text"], import_data(full)),
            Form { closer: "endload", ..whole(&["load_yaml", "load_json", "load_text"], load_data()) },
            block(&["profile"], "endprofile", profile.boxed()),
            single(&["endload", "endprofile"], empty().map(|()| Tag::End(None)).boxed()),
        ];
        let forms = forms.into_iter().chain(salt_forms.map(|form| Form { salt_only: true, ..form })).collect();
        Self { expression: full.clone(), output, forms }
    }
}

fn whole(names: &'static [&'static str], rule: Rule<Tag>) -> Form {
    Form { names, closer: "", salt_only: false, rule }
}

/// `rest` reads what follows the tag's name.
fn single(names: &'static [&'static str], rest: Rule<Tag>) -> Form {
    whole(names, any().ignore_then(rest).boxed())
}

fn statement(names: &'static [&'static str], rest: Rule<Stmt>) -> Form {
    single(names, rest.map(Tag::Statement).boxed())
}

fn block(names: &'static [&'static str], closer: &'static str, rest: Rule<Opening>) -> Form {
    Form { closer, ..single(names, rest.then_ignore(colon()).map(Tag::Open).boxed()) }
}

/// As in Python, a colon may come before a body.
fn colon() -> impl Parser<'static, Input, (), Extra> + Copy {
    optional(Token::Colon).or_not().ignored()
}

/// Jinja unpacks into a tuple, but not into a list.
fn assignee(primary: &Rule<Expr>) -> Rule<Expr> {
    optional(Token::OpenBracket).not().ignore_then(primary.clone()).boxed()
}

fn target(item: &Rule<Expr>) -> Rule<Target> {
    tuple(item).map_with(|expr, matched| lower::target(expr, matched.state())).boxed()
}

fn new_name() -> Rule<Target> {
    name().map_with(|name, matched| Target::Name(name, span(matched))).boxed()
}

fn declare((target, value): (Target, Expr)) -> Stmt {
    Stmt::Assign { target, value, declares: true }
}

fn for_loop(layers: &Expressions, iterable: Rule<Expr>) -> Rule<Opening> {
    target(&assignee(&layers.primary))
        .then(just(Token::In).ignore_then(iterable).boxed())
        .then(optional(Token::If).ignore_then(layers.full.clone()).or_not().boxed())
        .then_ignore(optional(Token::Recursive).or_not())
        .map(|((target, iterable), filter)| Opening::for_loop(target, iterable, filter))
        .boxed()
}

fn set(layers: &Expressions, value: &Rule<Expr>) -> Rule<Tag> {
    let field = optional(Token::Dot).ignore_then(name()).map_with(|name, matched| (Link::Field(name), span(matched)));
    let target = target(&assignee(&layers.primary).foldl(field.repeated().at_most(1), lower::link).boxed());
    let assigned = just(Token::Assign).ignore_then(value.clone()).map(Ok).boxed();
    let captured = piped(layers).then_ignore(colon()).map(Err).boxed();
    target
        .then(assigned.or(captured))
        .map(|(target, value)| match value {
            Ok(value) => Tag::Statement(declare((target, value))),
            Err(filters) => Tag::Open(Opening::Capture { target: Some(target), filters }),
        })
        .boxed()
}

fn piped(layers: &Expressions) -> Rule<Vec<(Link, Span)>> {
    optional(Token::Pipe).ignore_then(layers.filter.clone()).repeated().collect().boxed()
}

fn filter_block(layers: &Expressions) -> Rule<Opening> {
    let filters = layers.filter.clone().separated_by(optional(Token::Pipe)).at_least(1).collect();
    filters.map(|filters| Opening::Capture { target: None, filters }).boxed()
}

fn with(layers: &Expressions) -> Rule<Opening> {
    let binding = target(&assignee(&layers.primary)).then_ignore(just(Token::Assign)).then(layers.full.clone());
    binding.map(declare).boxed().separated_by(just(Token::Comma)).collect().map(Opening::Scope).boxed()
}

fn translation(full: &Rule<Expr>) -> Rule<Opening> {
    let binding = new_name().then(optional(Token::Assign).ignore_then(full.clone()).or_not());
    // A name alone passes a variable on unchanged, or is a flag such as `trimmed`.
    let binding = binding.map(|(target, value)| Some(declare((target, value?)))).boxed();
    optional(Token::String)
        .or_not()
        .ignore_then(binding.then_ignore(optional(Token::Comma).or_not()).repeated().collect::<Vec<_>>())
        .map(|bindings| Opening::Translation {
            bindings: Block::from_iter(bindings.into_iter().flatten()),
            singular: None,
        })
        .boxed()
}

/// True for `with context`.
fn context() -> Rule<bool> {
    select! { Token::With => true, Token::Without => false }.then_ignore(just(Token::Context)).boxed()
}

fn include(full: &Rule<Expr>) -> Rule<Stmt> {
    full.clone()
        .then(optional(Token::Ignore).then(just(Token::Missing)).or_not())
        .then(context().or_not())
        .map(|((name, ignored), context)| Stmt::Include {
            name,
            with_context: context.unwrap_or(true),
            is_optional: ignored.is_some(),
        })
        .boxed()
}

/// `"file" as name`
fn imported<T: 'static>(full: &Rule<Expr>, name: Rule<T>) -> Rule<(Expr, T)> {
    full.clone().then_ignore(just(Token::As)).then(name).then_ignore(context().or_not()).boxed()
}

fn import(full: &Rule<Expr>) -> Rule<Stmt> {
    imported(full, name()).map(|(name, local)| Stmt::Import { name, binding: Import::Module(local) }).boxed()
}

fn import_names(full: &Rule<Expr>) -> Rule<Stmt> {
    let exported = name().map_with(|name, matched: &mut Matched<'_>| {
        if name.starts_with('_') {
            let span = span(matched);
            matched.state().refuse(span, "a name that starts with `_` cannot be imported");
        }
        name
    });
    let pair = context()
        .not()
        .ignore_then(exported)
        .then(optional(Token::As).ignore_then(name()).or_not())
        .map(|(exported, local)| (exported.clone(), local.unwrap_or(exported)))
        .boxed();
    let names = pair
        .separated_by(just(Token::Comma))
        .at_least(1)
        .collect()
        .then_ignore(optional(Token::Comma).or_not().then(context()).or_not())
        .boxed();
    full.clone()
        .then_ignore(just(Token::Import))
        .then(names.or(context().to(Vec::new())))
        .map(|(name, names)| Stmt::Import { name, binding: Import::Names(names) })
        .boxed()
}

fn parameters(full: &Rule<Expr>) -> Rule<Vec<Parameter>> {
    let parameter = name()
        .map_with(|name, matched| (name, span(matched)))
        .then(just(Token::Assign).ignore_then(full.clone()).or_not())
        .map(|((name, span), default)| Parameter { name, default, span })
        .boxed();
    let list = bracketed(Token::OpenParen, parameter.separated_by(just(Token::Comma)).collect::<Vec<_>>());
    list.map_with(|parameters, matched| {
        if let Some(late) = parameters.iter().skip_while(|one| one.default.is_none()).find(|one| one.default.is_none())
        {
            matched.state().refuse(late.span, "expected a default, as an earlier parameter has one");
        }
        parameters
    })
    .boxed()
}

fn macro_definition(full: &Rule<Expr>) -> Rule<Opening> {
    name()
        .then_ignore(just(Token::OpenParen).rewind())
        .then(parameters(full))
        .map(|(name, parameters)| Opening::Macro { name, parameters })
        .boxed()
}

fn call_block(full: &Rule<Expr>) -> Rule<Opening> {
    parameters(full)
        .or_not()
        .then(full.clone())
        .map_with(|(parameters, call), matched| {
            if !matches!(&call.kind, ExprKind::Call(call) if matches!(call.style, CallStyle::Function | CallStyle::Method)) {
                matched.state().refuse(call.span, "expected a call");
            }
            Opening::Call { parameters: parameters.unwrap_or_default(), call }
        })
        .boxed()
}

fn overridable() -> Rule<Opening> {
    name()
        .then_ignore(optional(Token::Scoped).or_not())
        .then(optional(Token::Required).or_not())
        .map(|(name, required)| Opening::Overridable { name, required: required.is_some() })
        .boxed()
}

fn tag_name() -> Rule<(Name, Span)> {
    any().map_with(|_, matched| (value(matched), span(matched))).boxed()
}

fn import_data(full: &Rule<Expr>) -> Rule<Tag> {
    tag_name()
        .then(imported(full, new_name()))
        .map(|((name, start), (file, target))| {
            let span = start.to(file.span);
            let kind = lower::call(CallStyle::Function, name, Some(file), Arguments::default());
            Tag::Statement(declare((target, Expr { kind, span })))
        })
        .boxed()
}

fn load_data() -> Rule<Tag> {
    tag_name()
        .then(just(Token::As).ignore_then(new_name()).then_ignore(colon()))
        .map(|((name, span), target)| {
            let filters = vec![(Link::Named(CallStyle::Filter, name, Arguments::default()), span)];
            Tag::Open(Opening::Capture { target: Some(target), filters })
        })
        .boxed()
}
