//! Runs prism, and holds what all of the lowering shares: places, limits and small constructors.

use ruby_prism::{ConstantId, Location, Node, Options, ParseResult};

use super::erb::Script;
use crate::ast::{Call, CallStyle, Expr, ExprKind, Name, Operator, SyntaxError, Template};
use crate::tags::Tags;
use crate::{MAX_CHAIN, MAX_NESTING, Source, Span};

pub(super) struct Lower<'s> {
    source: Source<'s>,
    pub script: &'s Script,
    /// Whether Chef's objects are names.
    pub in_chef: bool,
    /// Inside Chef's `define`, where `params` is a variable.
    pub in_definition: bool,
    /// The innermost loop is a `for` or `while`, whose body is no scope of its own in Ruby.
    pub shares_scope: bool,
    pub namespaces: Vec<Name>,
    nesting: usize,
    height: usize,
    /// How many more nodes may be lowered. Some are lowered twice, as the `a[i]` of `a[i] += 1` is.
    budget: usize,
    refusal: Option<SyntaxError>,
}

pub(super) fn template(source: Source<'_>, script: &Script, in_chef: bool) -> Template {
    let mut tags = Tags::default();
    script.tags.iter().for_each(|tag| tags.push_embedded(source, tag.clone()));
    let budget = 8 * script.code.len() + 1000;
    let mut lower = Lower {
        source,
        script,
        in_chef,
        in_definition: false,
        shares_scope: false,
        namespaces: Vec::new(),
        nesting: 0,
        height: 0,
        budget,
        refusal: None,
    };
    let too_deep = || has_long_negation(&script.code).then(|| SyntaxError::too_deep(source.span(0..0)));
    if let Some(error) = crate::check_size(&script.code).err().or_else(too_deep) {
        return Template { errors: vec![error], embedding: source.embedding, tags: tags.into(), ..Template::default() };
    }
    let options = Options::default().partial_script(true).encoding_locked(true).build();
    let parsed = ruby_prism::parse_with_options(script.code.as_bytes(), &options);
    // Where a heredoc has no end, prism makes up nodes that end before they start.
    let is_sound = parsed.errors().all(|error| !error.message().starts_with(b"unterminated heredoc"));
    let program = parsed.node().as_program_node().filter(|_| is_sound);
    let body = lower.block(program.map(|program| program.statements().as_node()));
    let errors = lower.refusal.take().or_else(|| lower.first_error(&parsed)).into_iter().collect();
    Template {
        body,
        errors,
        warnings: Vec::new(),
        embedding: source.embedding,
        tags: tags.into(),
        namespaces: lower.namespaces,
    }
}

/// Prism takes quadratic time over a run of `!` or `not`.
fn has_long_negation(code: &str) -> bool {
    let mut runs = code.as_bytes().split(|byte| !b"!not \t\r\n".contains(byte)).filter(|run| run.len() > MAX_CHAIN);
    runs.any(|run| run.iter().filter(|byte| b"!n".contains(byte)).count() > MAX_CHAIN)
}

impl<'s> Lower<'s> {
    /// Later errors mostly follow from the first. One at the very end is better shown where the open block starts.
    fn first_error(&self, parsed: &ParseResult<'_>) -> Option<SyntaxError> {
        let end = self.script.code.trim_end().len().saturating_sub(1);
        let inner = parsed.errors().find(|error| (error.location().start() as usize) < end);
        let error = inner.or_else(|| parsed.errors().next())?;
        let message = String::from_utf8_lossy(error.message());
        let span = self.span(&error.location());
        if message.contains("nesting too deep") || message.contains("depth limit") {
            return Some(SyntaxError::too_deep(span));
        }
        // What follows these marks can quote a literal.
        let message = message.split(['"', ';', '\n']).next().unwrap_or_default();
        Some(SyntaxError::new(span, message.split(": ").next().unwrap_or_default().trim()))
    }

    pub fn span(&self, location: &Location<'_>) -> Span {
        let [start, end] = [location.start(), location.end()].map(|offset| self.script.origin(offset as usize));
        self.span_of(start..end.max(start))
    }

    /// `Location::as_slice` does not check its bounds.
    pub fn code(&self, location: &Location<'_>) -> &'s [u8] {
        self.script.code.as_bytes().get(location.start() as usize..location.end() as usize).unwrap_or_default()
    }

    /// The place in the file of a range of the template's text.
    pub fn span_of(&self, range: std::ops::Range<usize>) -> Span {
        let text = self.source.text;
        self.source.span(text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end))
    }

    /// Lowers the parts of `node`, unless that is past a limit. With `nests`, they are a block or lie in brackets.
    pub fn deeper<T>(&mut self, node: &Node<'_>, nests: bool, inner: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.budget == 0 || self.height >= MAX_CHAIN || (nests && self.nesting > MAX_NESTING) {
            let span = self.span(&node.location());
            self.refusal.get_or_insert_with(|| match self.height >= MAX_CHAIN {
                true => SyntaxError::past_limit(span, format!("more than {MAX_CHAIN} operations are chained")),
                false => SyntaxError::too_deep(span),
            });
            return None;
        }
        let outer = (self.height, self.nesting);
        (self.height, self.nesting, self.budget) =
            (self.height + 1, self.nesting + usize::from(nests), self.budget - 1);
        let result = inner(self);
        (self.height, self.nesting) = outer;
        Some(result)
    }
}

pub(super) fn text(bytes: &[u8]) -> Name {
    String::from_utf8_lossy(bytes).into()
}

pub(super) fn name(id: &ConstantId<'_>) -> Name {
    text(id.as_slice())
}

/// A place for code that is not written anywhere, so that no fix can rewrite it.
pub(super) fn unwritten(at: Span) -> Span {
    Span { start: at.start, end: at.start }
}

pub(super) fn call(name: &str, style: CallStyle, arguments: Vec<Expr>) -> ExprKind {
    ExprKind::Call(Box::new(Call { name: name.into(), style, arguments, named: Vec::new(), skips_null: false }))
}

pub(super) fn binary(operator: Operator, left: Expr, right: Expr) -> ExprKind {
    ExprKind::Binary(operator, Box::new(left), Box::new(right))
}

pub(super) fn unknown(span: Span) -> Expr {
    Expr { kind: ExprKind::Opaque(Vec::new()), span }
}

/// Joins `parts` in a tree of little height, however many they are.
pub(super) fn balanced(mut parts: Vec<Expr>, at: Span, join: &impl Fn(Expr, Expr) -> ExprKind) -> Expr {
    if parts.len() <= 1 {
        return parts.pop().unwrap_or_else(|| unknown(at));
    }
    let right = parts.split_off(parts.len().div_ceil(2));
    let [left, right] = [parts, right].map(|half| balanced(half, unwritten(at), join));
    Expr { kind: join(left, right), span: at }
}
