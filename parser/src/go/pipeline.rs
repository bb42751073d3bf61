//! The grammar inside an action. White space is part of it, and one token always decides.

use smol_str::SmolStr;

use super::lex::{Kind, Token};
use super::{DOT, ROOT, literal};
use crate::ast::{Call, CallStyle, Conditional, Expr, ExprKind, Name, Operator, Stmt, SyntaxError, Target};
use crate::{Source, Span};

pub(super) type Parsed<T> = Result<T, SyntaxError>;

const KEYWORDS: [&str; 10] = ["block", "break", "continue", "define", "else", "end", "if", "range", "template", "with"];

pub(super) struct Pipeline {
    /// The variables before `:=` or `=`.
    pub targets: Vec<(Name, Span)>,
    pub declares: bool,
    pub value: Expr,
}

impl Pipeline {
    pub fn of(value: Expr) -> Self {
        Self { targets: Vec::new(), declares: true, value }
    }

    /// The assignment, if there is one, and an expression for the value after it.
    pub fn split(mut self) -> (Option<Stmt>, Expr) {
        let Some((name, at)) = self.targets.pop() else { return (None, self.value) };
        let read = Expr { kind: ExprKind::Name(name.clone()), span: self.value.span };
        (Some(Stmt::Assign { target: Target::Name(name, at), value: self.value, declares: self.declares }), read)
    }

    pub fn into_expr(self) -> Expr {
        match self.split() {
            (Some(assignment), read) => Expr { kind: ExprKind::Sequence(vec![assignment]), span: read.span },
            (None, value) => value,
        }
    }
}

pub(super) struct Parser<'p> {
    pub source: Source<'p>,
    pub tokens: &'p [Token],
    pub tag: Span,
    /// The variables in scope, which a declaration adds to.
    pub variables: &'p mut super::structure::Variables,
}

impl<'p> Parser<'p> {
    fn text(&self, token: Token) -> &'p str {
        &self.source.text[token.start..token.end]
    }

    fn span(&self, token: Token) -> Span {
        self.source.span(token.start..token.end)
    }

    fn take_if(&mut self, fits: impl FnOnce(Token) -> bool) -> Option<Token> {
        let (&token, rest) = self.tokens.split_first().filter(|(token, _)| fits(**token))?;
        self.tokens = rest;
        Some(token)
    }

    fn take(&mut self, kind: Kind) -> Option<Token> {
        self.take_if(|token| token.kind == kind)
    }

    pub fn keyword(&mut self) -> Option<(&'static str, Span)> {
        let word = self.text(*self.tokens.first()?);
        let keyword = KEYWORDS.into_iter().find(|keyword| *keyword == word)?;
        self.take(Kind::Word).map(|token| (keyword, self.span(token)))
    }

    /// It never shows a name or literal, which could be a secret.
    fn expected(&self, what: &str) -> SyntaxError {
        let Some(&token) = self.tokens.first() else { return SyntaxError::new(self.tag, format!("expected {what}")) };
        let found = match token.kind {
            Kind::Word if !KEYWORDS.contains(&self.text(token)) => "a name".to_owned(),
            Kind::Field => "a field".to_owned(),
            Kind::Variable => "a variable".to_owned(),
            Kind::String | Kind::Character => "a string".to_owned(),
            Kind::Number => "a number".to_owned(),
            _ => format!("`{}`", self.text(token)),
        };
        SyntaxError::new(self.span(token), format!("expected {what}, found {found}"))
    }

    pub fn end(&self) -> Parsed<()> {
        if self.tokens.is_empty() { Ok(()) } else { Err(self.expected("the end of the action")) }
    }

    pub fn template_name(&mut self) -> Parsed<(SmolStr, Span)> {
        let token = self.take(Kind::String).ok_or_else(|| self.expected("a template's name in quotes"))?;
        Ok((self.string(token)?, self.span(token)))
    }

    fn string(&self, token: Token) -> Parsed<SmolStr> {
        let invalid = || SyntaxError::new(self.span(token), "this string has an escape that Go does not know");
        literal::string(self.text(token)).ok_or_else(invalid)
    }

    /// The rest of the action. Only `range` takes a pair of variables.
    pub fn whole(&mut self, takes_pair: bool) -> Parsed<Pipeline> {
        let pipeline = self.pipeline(takes_pair)?;
        self.end().map(|()| pipeline)
    }

    fn pipeline(&mut self, takes_pair: bool) -> Parsed<Pipeline> {
        let kind = |index: usize| self.tokens.get(index).map(|token| token.kind);
        let is_pair = takes_pair && kind(1) == Some(Kind::Comma) && kind(2) == Some(Kind::Variable);
        let sign = if is_pair { 3 } else { 1 };
        let (mut targets, declares) = (Vec::new(), kind(sign) != Some(Kind::Assign));
        if kind(0) == Some(Kind::Variable) && matches!(kind(sign), Some(Kind::Declare | Kind::Assign)) {
            if !declares && !self.tokens[sign].spaced {
                return Err(SyntaxError::new(self.span(self.tokens[sign]), "expected a space before `=`"));
            }
            targets
                .extend(self.tokens[..sign].iter().step_by(2).map(|&name| (self.text(name).into(), self.span(name))));
            targets.iter().for_each(|(name, _)| self.variables.declare(name));
            self.tokens = &self.tokens[sign + 1..];
        }
        let mut value = self.command(None)?;
        while self.take(Kind::Pipe).is_some() && !self.is_at_end() {
            value = self.command(Some(value))?;
        }
        Ok(Pipeline { targets, declares, value })
    }

    fn is_at_end(&self) -> bool {
        self.tokens.first().is_none_or(|token| token.kind == Kind::Close)
    }

    fn command(&mut self, piped: Option<Expr>) -> Parsed<Expr> {
        let head = self.operand()?;
        let mut arguments = Vec::new();
        while let Some(next) = self.tokens.first().filter(|next| !matches!(next.kind, Kind::Pipe | Kind::Close)) {
            if !next.spaced {
                return Err(self.expected("a space"));
            }
            arguments.push(self.operand()?);
        }
        let style = if piped.is_some() { CallStyle::Filter } else { CallStyle::Function };
        arguments.extend(piped);
        let span = arguments.iter().fold(head.span, |span, argument| span.to(argument.span));
        let kind = match head.kind {
            _ if arguments.is_empty() => return Ok(head),
            ExprKind::Call(function) => call(function.name, style, arguments),
            ExprKind::Field(..) | ExprKind::Group(_) | ExprKind::Name(_) => {
                arguments.insert(0, head);
                call(Name::default(), style, arguments)
            }
            _ if style == CallStyle::Filter => {
                return Err(SyntaxError::new(head.span, "expected a function after `|`"));
            }
            _ => ExprKind::Opaque(arguments),
        };
        Ok(Expr { kind, span })
    }

    fn operand(&mut self) -> Parsed<Expr> {
        let Some(&token) = self.tokens.first() else { return Err(self.expected("a value")) };
        let (text, mut span) = (self.text(token), self.span(token));
        let invalid = |what| SyntaxError::new(self.span(token), format!("this is no valid {what}"));
        let kind = match token.kind {
            Kind::Field => {
                let dot = self.source.span(token.start..token.start + 1);
                ExprKind::Field(Box::new(Expr { kind: ExprKind::Name(DOT.into()), span: dot }), text[1..].into())
            }
            Kind::Dot => ExprKind::Name(DOT.into()),
            Kind::Variable if text == ROOT || self.variables.has(text) => ExprKind::Name(text.into()),
            Kind::Variable => return Err(SyntaxError::new(span, "this variable is not declared here")),
            Kind::String => ExprKind::Str(self.string(token)?),
            Kind::Character => literal::character(text).ok_or_else(|| invalid("character: a string takes `\"`"))?,
            Kind::Number => literal::number(text).ok_or_else(|| invalid("number"))?,
            Kind::Word if text == "nil" => ExprKind::Null,
            Kind::Word if matches!(text, "true" | "false") => ExprKind::Bool(text == "true"),
            Kind::Word if !KEYWORDS.contains(&text) => call(text.into(), CallStyle::Function, Vec::new()),
            Kind::Open => {
                self.tokens = &self.tokens[1..];
                let inner = self.pipeline(false)?.into_expr();
                span = span.to(self.span(*self.tokens.first().ok_or_else(|| self.expected("`)`"))?));
                ExprKind::Group(Box::new(inner))
            }
            _ => return Err(self.expected("a value")),
        };
        self.tokens = &self.tokens[1..];
        let has_fields =
            matches!(token.kind, Kind::Field | Kind::Variable | Kind::Open) || matches!(kind, ExprKind::Call(_));
        let mut operand = Expr { kind, span };
        while let Some(field) = self.take_if(|next| has_fields && next.kind == Kind::Field && !next.spaced) {
            let kind = ExprKind::Field(Box::new(operand), self.text(field)[1..].into());
            operand = Expr { kind, span: span.to(self.span(field)) };
        }
        Ok(operand)
    }
}

/// Logic gets nodes of its own, so that a condition narrows the values that it guards.
pub(super) fn call(name: Name, style: CallStyle, mut arguments: Vec<Expr>) -> ExprKind {
    match (name.as_str(), arguments.len()) {
        ("and", 2..) => chain(Operator::And, arguments).kind,
        ("or", 2..) => chain(Operator::Or, arguments).kind,
        ("not", 1) => ExprKind::Not(Box::new(arguments.remove(0))),
        ("ternary", 3) => {
            let (condition, otherwise) = (arguments.remove(2), arguments.pop());
            ExprKind::Conditional(Box::new(Conditional { condition, then: arguments.remove(0), otherwise }))
        }
        _ => {
            arguments.shrink_to_fit();
            ExprKind::Call(Box::new(Call { name, style, arguments, named: Vec::new(), skips_null: false }))
        }
    }
}

/// Balanced, so that any number of operands gives a shallow tree.
fn chain(operator: Operator, mut operands: Vec<Expr>) -> Expr {
    if operands.len() == 1 {
        return operands.remove(0);
    }
    let later = operands.split_off(operands.len() / 2);
    let [left, right] = [operands, later].map(|half| Box::new(chain(operator, half)));
    Expr { span: left.span.to(right.span), kind: ExprKind::Binary(operator, left, right) }
}
