//! Go's `text/template`.
//!
//! `lex` turns each action into tokens, `pipeline` parses it alone, and `structure` nests the results.
//!
//! The dot is the variable `DOT`, and a variable's name keeps its `$`. Arguments stay in Go's order, with a piped value
//! last. `{{ template "a" x }}` writes the result of the call `template("a", x)`.

mod lex;
mod literal;
mod pipeline;
mod structure;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use memchr::memmem::Finder;
use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use crate::ast::{Expr, ExprKind, Function, Stmt, SyntaxError, Template};
use crate::tags::{TagKind, Tags};
use crate::{Source, Span};

/// Whoever runs a template binds both of these to its data. They are the parameters of a named template.
pub const DOT: &str = ".";
pub const ROOT: &str = "$";

/// An empty delimiter stands for the usual one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    pub left: SmolStr,
    pub right: SmolStr,
}

pub fn parse(source: Source<'_>, options: &Options) -> Template {
    let left = if options.left.is_empty() { "{{" } else { &options.left };
    let right = if options.right.is_empty() { "}}" } else { &options.right };
    let mut lexer = lex::Lexer { source, left, right, tokens: Vec::new(), earlier: 0 };
    let mut builder = structure::Builder::new(source);
    let (text, finder) = (source.text, Finder::new(left));
    let mut tags = Tags { all: Vec::new(), comment_delimiters: (left.into(), right.into()) };
    let (mut at, mut trims_start) = (0, false);
    while !builder.stopped() {
        let opener = finder.find(&text.as_bytes()[at..]).map(|offset| at + offset);
        let action = opener.map(|start| lexer.action(start));
        let mut literal = &text[at..opener.unwrap_or(text.len())];
        if action.as_ref().is_some_and(|action| action.trims_before) {
            literal = literal.trim_end_matches(lex::SPACES);
        }
        let end = at + literal.len();
        builder.text(if trims_start { end - literal.trim_start_matches(lex::SPACES).len() } else { at }..end);
        let Some(action) = action else { break };
        (at, trims_start) = (action.range.end, action.trims_after);
        let kind = if action.is_comment { TagKind::Comment } else { TagKind::Value };
        tags.push(source, kind, action.range.clone(), left.len());
        builder.action(action, &lexer.tokens);
    }
    let (body, errors) = builder.finish();
    let mut template = Template { body, errors, embedding: source.embedding, tags: tags.into(), ..Template::default() };
    // A broken tag can lose a name, or move a definition.
    if template.errors.is_empty() {
        template.errors = redefinitions(&template);
    }
    template
}

fn redefinitions(template: &Template) -> Vec<SyntaxError> {
    let mut filled: Vec<_> = definitions(template).filter(|function| !is_empty(function)).collect();
    filled.sort_by_key(|function| function.span.start);
    let mut names = FxHashSet::default();
    let again = filled.into_iter().filter(|function| !names.insert(&function.name));
    again
        .map(|it| SyntaxError::new(it.span, format!("the template `{}` is defined twice in this file", it.name)))
        .collect()
}

/// Whether a definition has only white space and comments. Such a one neither replaces another nor clashes with it.
pub fn is_empty(definition: &Function) -> bool {
    definition.body.iter().all(|statement| matches!(statement, Stmt::Text { text, .. } if text.trim().is_empty()))
}

/// The name of each of the `definitions`, and its text up to its `end`.
pub fn extents(template: &Template) -> impl Iterator<Item = (SmolStr, Span)> {
    template.body.iter().filter_map(|statement| match statement {
        Stmt::Do(Expr { kind: ExprKind::Lambda(function), span }) => Some((function.name.clone(), *span)),
        _ => None,
    })
}

/// The templates that `define` and `block` name. They bind no variable, since functions have the same kind of name.
pub fn definitions(template: &Template) -> impl Iterator<Item = &Arc<Function>> {
    template.body.iter().filter_map(|statement| match statement {
        Stmt::Do(Expr { kind: ExprKind::Lambda(function), .. }) => Some(function),
        _ => None,
    })
}
