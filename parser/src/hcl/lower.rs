//! From hcl-edit's tree to ours. No other file knows hcl-edit.

use std::ops::Range;
use std::sync::Arc;

use hcl_edit::expr::{BinaryOperator, Expression, ForExpr, FuncCall, ObjectKey, TraversalOperator, UnaryOperator};
use hcl_edit::structure::{self, Structure};
use hcl_edit::{Decorated, Ident, parser};

use super::{Attribute, Block, Body, FOR_GROUPS, FOR_LIST, FOR_MAP, SPLAT, SPREAD, scan};
use crate::ast::{
    Call, CallStyle, Conditional, Expr, ExprKind, Function, Name, Operator, Parameter, Stmt, SyntaxError,
};
use crate::tags::Tags;
use crate::{MAX_CHAIN, MAX_ERRORS, MAX_TOKENS, Source, Span, size};

/// Each repeated key costs one more pass.
const MAX_REPEATED_KEYS: usize = 50;
/// No variable can have this name.
const SPLAT_ITEM: &str = "*";

pub(super) struct Lowering<'s> {
    pub source: Source<'s>,
    /// How far down our tree the current node lies.
    pub depth: usize,
    /// Those of a template file, without those in its strings.
    pub tags: Tags,
    errors: Vec<SyntaxError>,
    /// Where the text that hcl-edit was last given starts.
    base: usize,
    /// How many hcl-edit has been given in all.
    tokens: usize,
}

impl<'s> Lowering<'s> {
    pub fn new(source: Source<'s>) -> Self {
        Self { source, depth: 0, tags: Tags::default(), errors: Vec::new(), base: 0, tokens: 0 }
    }

    pub fn report(&mut self, errors: impl IntoIterator<Item = SyntaxError>) {
        if !self.errors.last().is_some_and(SyntaxError::is_too_large) {
            self.errors.extend(errors.into_iter().take((MAX_ERRORS + 1).saturating_sub(self.errors.len())));
        }
    }

    pub fn errors(mut self) -> Vec<SyntaxError> {
        self.errors.sort_by_key(|error| error.span.start);
        self.errors
    }

    pub fn document(&mut self) -> Result<Body, SyntaxError> {
        let code = scan::blanked(self.source, 0..self.source.text.len(), false)?;
        let body = self.parsed(code, 0, parser::parse_body)?;
        Ok(self.body(&body))
    }

    /// The expression in a tag.
    pub fn expression(&mut self, range: Range<usize>) -> Result<Expr, SyntaxError> {
        let code = scan::blanked(self.source, range.clone(), true)?;
        let base = range.start + code.len() - code.trim_ascii_start().len();
        let parsed = self.parsed(code.trim_ascii().to_vec(), base, parser::parse_expr)?;
        let outer = std::mem::replace(&mut self.base, base);
        let expr = self.expr(&parsed);
        self.base = outer;
        Ok(expr)
    }

    /// HCL lets an object repeat a key, and hcl-edit does not. It is shown another, since we read keys from the source.
    fn parsed<T>(
        &mut self,
        mut code: Vec<u8>,
        base: usize,
        parse: fn(&str) -> Result<T, parser::Error>,
    ) -> Result<T, SyntaxError> {
        self.tokens +=
            2 + code.split(|&byte| byte == b'"').step_by(2).map(|code| size::tokens(code) + 1).sum::<usize>();
        if self.tokens > MAX_TOKENS {
            return Err(SyntaxError::too_large(self.source.span(base..base)));
        }
        let mut repeats = 0;
        loop {
            let error = match parse(&String::from_utf8_lossy(&code).replace(char::REPLACEMENT_CHARACTER, LETTER)) {
                Ok(parsed) => return Ok(parsed),
                Err(error) => error,
            };
            let at = error.location().offset();
            let is_repeat = error.message().contains("redefined object key");
            let letter = at + usize::from(code.get(at) == Some(&b'"'));
            match code.get_mut(letter).filter(|letter| letter.is_ascii_alphanumeric() || **letter == b'_') {
                Some(letter) if is_repeat && repeats < MAX_REPEATED_KEYS => *letter = b'A' + (repeats % 26) as u8,
                _ => {
                    let past_limit = is_repeat || error.message().contains("at most");
                    let message = match error.message() {
                        message if message.starts_with("invalid expression") => "expected an expression",
                        message => message,
                    };
                    return Err(SyntaxError { past_limit, ..scan::error_at(self.source, base + at, message) });
                }
            }
            repeats += 1;
        }
    }

    fn range(&self, node: &impl hcl_edit::Span) -> Range<usize> {
        let range = node.span().unwrap_or_default();
        self.base + range.start..self.base + range.end
    }

    fn span(&self, node: &impl hcl_edit::Span) -> Span {
        self.source.span(self.range(node))
    }

    fn body(&mut self, parsed: &structure::Body) -> Body {
        let mut body = Body::default();
        for structure in parsed {
            match structure {
                Structure::Attribute(attribute) => {
                    let value = self.expr(&attribute.value);
                    let span = self.span(&attribute.key).to(value.span);
                    body.attributes.push(Attribute { name: restored(&attribute.key), value, span });
                }
                Structure::Block(block) => {
                    let label = |label| Name::from(self.source.text[self.range(label)].trim_matches('"'));
                    body.blocks.push(Block {
                        kind: block.ident.as_str().into(),
                        labels: block.labels.iter().map(label).collect(),
                        head: block
                            .labels
                            .iter()
                            .fold(self.span(&block.ident), |head, label| head.to(self.span(label))),
                        span: self.span(structure),
                        body: self.body(&block.body),
                    });
                }
            }
        }
        body
    }

    /// Runs `lower` so many levels further down, unless the tree would grow too deep.
    fn below(&mut self, levels: usize, span: Span, lower: impl FnOnce(&mut Self) -> ExprKind) -> Expr {
        if self.depth + levels > MAX_CHAIN {
            let error = SyntaxError::past_limit(span, format!("more than {MAX_CHAIN} operations are chained"));
            self.report(self.errors.iter().all(|error| !error.past_limit).then_some(error));
            return Expr { kind: ExprKind::Opaque(Vec::new()), span };
        }
        self.depth += levels;
        let kind = lower(self);
        self.depth -= levels;
        Expr { kind, span }
    }

    fn expr(&mut self, parsed: &Expression) -> Expr {
        let levels = match parsed {
            Expression::Traversal(traversal) => traversal.operators.len(),
            Expression::ForExpr(_) => 3,
            _ => 1,
        };
        self.below(levels, self.span(parsed), |this| this.kind(parsed))
    }

    fn boxed(&mut self, parsed: &Expression) -> Box<Expr> {
        Box::new(self.expr(parsed))
    }

    fn kind(&mut self, parsed: &Expression) -> ExprKind {
        match parsed {
            Expression::Null(_) => ExprKind::Null,
            Expression::Bool(value) => ExprKind::Bool(*value.value()),
            Expression::Number(number) => match number.as_i64() {
                Some(value) => ExprKind::Int { value, octal: false },
                None => ExprKind::Float(number.as_f64().unwrap_or_default()),
            },
            Expression::String(_) | Expression::StringTemplate(_) | Expression::HeredocTemplate(_) => {
                self.string(self.range(parsed).start)
            }
            Expression::Array(items) => ExprKind::List(items.iter().map(|item| self.expr(item)).collect()),
            Expression::Object(object) => ExprKind::Map(
                object.iter().map(|(key, value)| (self.key(key, value.expr()), self.expr(value.expr()))).collect(),
            ),
            Expression::Parenthesis(group) => ExprKind::Group(self.boxed(group.inner())),
            Expression::Variable(name) => ExprKind::Name(restored(name)),
            Expression::Conditional(choice) => ExprKind::Conditional(Box::new(Conditional {
                condition: self.expr(&choice.cond_expr),
                then: self.expr(&choice.true_expr),
                otherwise: Some(self.expr(&choice.false_expr)),
            })),
            Expression::FuncCall(function) => self.function(function),
            Expression::Traversal(traversal) => {
                let subject = self.expr(&traversal.expr);
                self.traverse(subject, &traversal.operators).kind
            }
            Expression::UnaryOp(unary) => match unary.operator.value() {
                UnaryOperator::Neg => ExprKind::Negate(self.boxed(&unary.expr)),
                UnaryOperator::Not => ExprKind::Not(self.boxed(&unary.expr)),
            },
            Expression::BinaryOp(binary) => {
                ExprKind::Binary(operator(*binary.operator), self.boxed(&binary.lhs_expr), self.boxed(&binary.rhs_expr))
            }
            Expression::ForExpr(each) => self.comprehension(each, self.span(parsed)),
        }
    }

    fn key(&mut self, key: &ObjectKey, value: &Expression) -> Expr {
        match key {
            ObjectKey::Expression(key) => self.expr(key),
            ObjectKey::Ident(name) => {
                let range = self.range(key);
                let written = self.source.text.get(range.clone()).filter(|written| written.len() == name.len());
                let span = written.map_or_else(|| self.span(value), |_| self.source.span(range));
                Expr { kind: ExprKind::Str(written.unwrap_or(name.as_str()).into()), span }
            }
        }
    }

    fn function(&mut self, function: &FuncCall) -> ExprKind {
        let parts: Vec<_> = function.name.namespace.iter().chain([&function.name.name]).map(|n| n.as_str()).collect();
        let mut arguments: Vec<_> = function.args.iter().map(|argument| self.expr(argument)).collect();
        if let Some(last) = arguments.pop_if(|_| function.args.expand_final()) {
            arguments.push(Expr { span: last.span, kind: call(SPREAD, vec![last]) });
        }
        call(&parts.join("::"), arguments)
    }

    fn traverse(&mut self, mut subject: Expr, mut operators: &[Decorated<TraversalOperator>]) -> Expr {
        while let Some((operator, rest)) = operators.split_first() {
            operators = rest;
            let (here, mut span) = (self.span(operator), subject.span.to(self.span(operator)));
            let kind = match operator.value() {
                TraversalOperator::GetAttr(name) => ExprKind::Field(Box::new(subject), restored(name)),
                TraversalOperator::Index(index) => ExprKind::Index(Box::new(subject), self.boxed(index)),
                TraversalOperator::LegacyIndex(index) => {
                    let kind = ExprKind::Int { value: *index.value() as i64, octal: false };
                    ExprKind::Index(Box::new(subject), Box::new(Expr { kind, span: here }))
                }
                splat => {
                    // The older `.*` reaches only as far as the next bracket.
                    let is_full = matches!(splat, TraversalOperator::FullSplat(_));
                    let reach =
                        rest.iter().take_while(|next| is_full || !matches!(***next, TraversalOperator::Index(_)));
                    let (applied, later) = rest.split_at(reach.count());
                    operators = later;
                    let item = self.traverse(Expr { kind: ExprKind::Name(SPLAT_ITEM.into()), span }, applied);
                    span = item.span;
                    let parameters = [("", here), (SPLAT_ITEM, here)];
                    call(SPLAT, vec![subject, lambda(parameters, item, span)])
                }
            };
            subject = Expr { kind, span };
        }
        subject
    }

    fn comprehension(&mut self, each: &ForExpr, span: Span) -> ExprKind {
        let variable = |name| -> (&str, Span) { (Ident::as_str(Decorated::value(name)), self.span(name)) };
        let parameters = [each.intro.key_var.as_ref().map_or(("", span), variable), variable(&each.intro.value_var)];
        let mut arguments = vec![self.expr(&each.intro.collection_expr)];
        let value = self.expr(&each.value_expr);
        let (name, item) = match &each.key_expr {
            None => (FOR_LIST, value),
            Some(key) => {
                let pair = Expr { kind: ExprKind::List(vec![self.expr(key), value]), span };
                (if each.grouping { FOR_GROUPS } else { FOR_MAP }, pair)
            }
        };
        arguments.push(lambda(parameters, item, span));
        arguments.extend(each.cond.as_ref().map(|test| lambda(parameters, self.expr(&test.expr), span)));
        call(name, arguments)
    }
}

fn call(name: &str, arguments: Vec<Expr>) -> ExprKind {
    ExprKind::Call(Box::new(Call {
        name: name.into(),
        style: CallStyle::Function,
        arguments,
        named: Vec::new(),
        skips_null: false,
    }))
}

fn lambda(parameters: [(&str, Span); 2], result: Expr, span: Span) -> Expr {
    let parameters = parameters.map(|(name, span)| Parameter { name: restored(name), default: None, span }).into();
    let function = Function { name: Name::default(), parameters, body: vec![Stmt::Do(result)], captures: false, span };
    Expr { kind: ExprKind::Lambda(Arc::new(function)), span }
}

fn operator(operator: BinaryOperator) -> Operator {
    match operator {
        BinaryOperator::Eq => Operator::Equal,
        BinaryOperator::NotEq => Operator::NotEqual,
        BinaryOperator::LessEq => Operator::LessOrEqual,
        BinaryOperator::GreaterEq => Operator::GreaterOrEqual,
        BinaryOperator::Less => Operator::Less,
        BinaryOperator::Greater => Operator::Greater,
        BinaryOperator::Plus => Operator::Add,
        BinaryOperator::Minus => Operator::Subtract,
        BinaryOperator::Mul => Operator::Multiply,
        BinaryOperator::Div => Operator::Divide,
        BinaryOperator::Mod => Operator::Remainder,
        BinaryOperator::And => Operator::And,
        BinaryOperator::Or => Operator::Or,
    }
}

/// Stands in for U+FFFD, which the accented letters of a Latin-1 file become and which hcl-edit takes in no name. It
/// has the same length.
const LETTER: &str = "\u{ffdc}";

fn restored(name: &str) -> Name {
    name.replace(LETTER, "\u{fffd}").into()
}
