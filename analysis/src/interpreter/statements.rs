//! Statements and assignment.

use std::rc::Rc;
use std::sync::Arc;

use renderlint_parser::ast::{Expr, ExprKind, Function, Name, Stmt, Target};

use super::locals::Local;
use super::{Flow, Interpreter};
use crate::value::{Closure, Piece, Shape, Spot, Value};

impl Interpreter<'_> {
    pub(super) fn block(&mut self, block: &[Stmt]) -> Flow {
        let mut last = None;
        if matches!(block.first(), Some(Stmt::Text { .. })) {
            self.output.reserve(block.len());
        }
        for statement in block {
            match self.statement(statement) {
                Flow::Done(value) => last = value,
                jump => return jump,
            }
        }
        Flow::Done(last)
    }

    fn statement(&mut self, statement: &Stmt) -> Flow {
        match statement {
            Stmt::Text { text, span } => self.output.push(Piece::Literal(text.clone(), self.at(*span))),
            Stmt::Emit { expr, tag } => {
                let value = self.expression(expr);
                // A call that is made only to check something writes nothing.
                let is_blank = |value: &Value| {
                    matches!(value.shape(), Shape::Str(text) if text.is_empty()) && value.facts().name.is_none()
                };
                if !matches!(expr.kind, ExprKind::Call(_))
                    || value.has_reads()
                    || value.has_secret()
                    || !value.alternatives().iter().all(is_blank)
                {
                    self.emit(value, self.at(*tag), Spot { nested: false, ..self.spot(expr) });
                }
            }
            Stmt::If { arms, otherwise } => return self.branch(arms, otherwise),
            Stmt::For(each) => self.repeat(each),
            Stmt::Break => return Flow::Break,
            Stmt::Continue => return Flow::Continue,
            Stmt::Assign { target, value: source, declares } => {
                let value = self.expression(source);
                self.assign(target, value.clone(), *declares);
                match (target, self.whose_type(source), &source.kind) {
                    (Target::Name(name, _), Some(typed), _) => self.locals.pair(name, typed),
                    (Target::Name(name, _), _, ExprKind::Name(source)) if *declares => {
                        self.locals.pair_alias(name, source)
                    }
                    _ => {}
                }
                return Flow::Done(Some(value));
            }
            Stmt::Do(expr) => return Flow::Done(Some(self.expression(expr))),
            Stmt::Scope(body) => return self.scoped(|this| this.block(body)).0,
            Stmt::Rescued(body) => {
                let outer = std::mem::replace(&mut self.is_rescued, true);
                let flow = self.block(body);
                self.is_rescued = outer;
                return flow;
            }
            Stmt::Macro(function) => {
                let (value, at) = (self.function_value(function), Some(self.at(function.span)));
                self.locals.bind(Local { name: function.name.clone(), value, at }, true);
            }
            Stmt::Include { name, with_context, is_optional } => self.include(name, *with_context, *is_optional),
            Stmt::Import { name, binding } => self.import(name, binding),
            Stmt::Extends(name) => self.parent = self.find_templates(name, false).into_iter().next(),
            Stmt::Overridable(function) => self.overridable(function),
        }
        Flow::Done(None)
    }

    /// The variable whose type the expression gives.
    fn whose_type<'e>(&self, expr: &'e Expr) -> Option<&'e Name> {
        let ExprKind::Call(call) = &expr.kind else { return None };
        let (Expr { kind: ExprKind::Name(name), .. }, before) = call.arguments.split_last()? else { return None };
        let format = self.engine.functions.find(&call.name, call.style)?.names_type?;
        match before {
            [] => format.is_empty(),
            [Expr { kind: ExprKind::Str(given), .. }] => given == format,
            _ => false,
        }
        .then_some(name)
    }

    pub(super) fn closure(&self, function: &Arc<Function>) -> Closure {
        let module = self.locals.module.as_ref().map(|(_, module)| module.clone());
        Closure { function: function.clone(), file: self.file, embedding: self.embedding, module }
    }

    pub(super) fn function_value(&self, function: &Arc<Function>) -> Value {
        Value::of(Shape::Function(Rc::new(self.closure(function)))).defined_at(self.at(function.span))
    }

    pub(super) fn assign(&mut self, target: &Target, value: Value, declares: bool) {
        match target {
            Target::Name(name, span) => {
                self.locals.bind(Local { name: name.clone(), value, at: Some(self.at(*span)) }, declares);
            }
            Target::Unpack(targets) => {
                for (target, index) in targets.iter().zip(0..) {
                    self.assign(target, value.item(index), declares);
                }
            }
            Target::Place(place) => self.store(place, value),
        }
    }

    /// Changes the variable or field that an expression names. Anything else is a temporary, and nothing changes.
    pub(super) fn store(&mut self, place: &Expr, value: Value) {
        // Each change copies the map.
        if let Shape::Map(map) = value.shape()
            && !self.unit.spend(map.entries.len() as u32 / 64, self.at(place.span))
        {
            return;
        }
        let (whole, key) = match &place.kind {
            ExprKind::Name(name) => return self.locals.bind(Local { name: name.clone(), value, at: None }, false),
            ExprKind::Group(inner) => return self.store(inner, value),
            ExprKind::Field(whole, key) => (whole, Some(key.clone())),
            ExprKind::Index(whole, key) => {
                let key = self.expression(key);
                (whole, self.key_of(&key))
            }
            _ => return,
        };
        let value = match &key {
            Some(key) => value.named(key, None, self.unit.policy),
            None => value,
        };
        let changed = self.expression(whole).with_field(key.as_ref(), &value);
        self.store(whole, if key.is_none() { self.filled(whole, changed) } else { changed });
    }
}
