//! Expressions.

use renderlint_parser::ast::{Expr, ExprKind, Name, Operator, Slice};
use smol_str::format_smolstr;

use super::{FieldRead, Flow, Interpreter, unfinished};
use crate::Location;
use crate::escape::Escape;
use crate::tracker::NameKind;
use crate::value::{Derivation, Facts, Kind, Map, Shape, Spot, Standing, Value};

impl Interpreter<'_> {
    /// Evaluates an expression of the current file.
    pub fn expression(&mut self, expr: &Expr) -> Value {
        let value = self.evaluated(expr);
        if let Some(probe) = self.unit.probe_at(self.at(expr.span)).filter(|_| !self.trial) {
            self.complete(probe, &value);
        }
        if self.unit.is_preview() { self.previewed(expr, value) } else { value }
    }

    #[inline]
    fn evaluated(&mut self, expr: &Expr) -> Value {
        let at = self.at(expr.span);
        if !self.unit.spend(1, at) {
            return unfinished();
        }
        if let Some(value) = self.refined(expr) {
            self.resolve_refined(expr);
            return value;
        }
        let literal = |shape| Value::new(shape, Facts { origin: Some(at), ..Facts::default() });
        match &expr.kind {
            ExprKind::Null => literal(Shape::Null),
            ExprKind::Bool(value) => literal(Shape::Bool(*value)),
            ExprKind::Int { value, octal } => literal(Shape::Int { value: *value, octal: *octal }),
            ExprKind::Float(value) => literal(Shape::Float(*value)),
            ExprKind::Str(text) => literal(Shape::Str(text.clone())),
            ExprKind::Name(name) => self.variable(name, self.spot(expr)),
            ExprKind::Group(inner) => self.expression(inner),
            ExprKind::Field(whole, key) => {
                let holder = self.holder(whole, key);
                let value = self.field(&holder, key, self.spot(expr));
                self.note_read(FieldRead { holder: &holder, key, value: &value, at, of: whole, next: None });
                value
            }
            ExprKind::Index(whole, key) => {
                let (holder, index) = (self.expression(whole), self.expression(key));
                let index = if self.unit.is_preview() { self.folded(&index) } else { index };
                let value = self.index(&holder, &index, self.spot(expr));
                if let (ExprKind::Str(name), false) = (&key.kind, self.trial) {
                    let at = self.at(key.span);
                    self.scope.key_read(
                        self,
                        &FieldRead { holder: &holder, key: name, value: &value, at, of: whole, next: None },
                    );
                }
                value
            }
            ExprKind::Slice(slice) => self.slice(slice, self.spot(expr)),
            ExprKind::List(items) => {
                Value::list(items.iter().map(|item| self.expression(item)).collect(), None).defined_at(at)
            }
            ExprKind::Map(entries) => self.map_literal(entries).defined_at(at),
            ExprKind::Call(call) => {
                if !self.trial {
                    self.scope.call_written(self, call, at);
                }
                let was_rescued = self.is_rescued;
                self.is_rescued |= self.scope.catches(&call.name);
                let result = self.call(call, self.spot(expr));
                self.is_rescued = was_rescued;
                super::parameters::note_parameters(self.unit, call, at, &result);
                result
            }
            ExprKind::Negate(inner) => self.expression(inner).each(|value| match value.integer() {
                Some(number) => value.reshaped(Shape::Int { value: number.wrapping_neg(), octal: false }),
                None => Value::derived(Kind::Number, [value]),
            }),
            ExprKind::Not(_) | ExprKind::Binary(Operator::And | Operator::Or, ..) => match self.test(expr) {
                (value, _) if self.trial => value,
                (value, condition) => value.derived_by(|| Derivation::Truth(condition)),
            },
            // In one step, since a part that is all constants would else become one value, with the code's own quotes
            // in it.
            ExprKind::Binary(Operator::Concat, ..) if !self.unit.is_preview() => {
                let (mut open, mut operands) = (vec![expr], Vec::new());
                while let Some(part) = open.pop() {
                    match &part.kind {
                        ExprKind::Binary(Operator::Concat, left, right) => open.extend([&**right, left]),
                        _ => operands.push((self.expression(part), self.spot(part))),
                    }
                }
                super::operators::joined(operands)
            }
            ExprKind::Binary(operator, left, right) => {
                let operands = [left, right].map(|side| (self.expression(side), self.spot(side)));
                if self.unit.is_preview() {
                    self.operate_exactly(*operator, operands)
                } else {
                    super::operators::apply(*operator, operands)
                }
            }
            ExprKind::Conditional(conditional) => self.conditional(conditional),
            ExprKind::Capture(body) => {
                let (pieces, _) = self.capture(|this| this.block(body));
                self.scope.captured(self, pieces, at).defined_at(at)
            }
            ExprKind::Sequence(body) => match self.block(body) {
                Flow::Done(Some(value)) => value,
                _ => Value::unknown(Kind::Any),
            },
            ExprKind::Lambda(function) => self.function_value(function),
            ExprKind::Opaque(parts) => {
                let parts: Vec<_> = parts.iter().map(|part| self.expression(part)).collect();
                Value::derived(Kind::Any, &parts).weakened(Standing::Vague)
            }
        }
    }

    /// What a field is taken from. Only the field's place is ever shown, so this needs no copy with a place of its own.
    fn holder(&mut self, expr: &Expr, next: &Name) -> Value {
        match &expr.kind {
            ExprKind::Name(_) | ExprKind::Field(..) if let Some(value) = self.refined(expr) => {
                self.resolve_refined(expr);
                value
            }
            ExprKind::Name(name) => self.look_up(name, self.spot(expr), None),
            ExprKind::Field(whole, key) => {
                let (holder, at) = (self.holder(whole, key), self.at(expr.span));
                let value = self.field_at(&holder, key, self.spot(expr), None);
                self.note_read(FieldRead { holder: &holder, key, value: &value, at, of: whole, next: Some(next) });
                value
            }
            _ => self.expression(expr),
        }
    }

    /// An editor is told all that a name stands for, and not what the conditions around it leave of that.
    fn resolve_refined(&mut self, expr: &Expr) {
        if !self.trial && self.unit.wants_links(self.file) {
            let refinements = std::mem::take(&mut self.locals.refinements);
            self.trial = true;
            self.expression(expr);
            (self.trial, self.locals.refinements) = (false, refinements);
        }
    }

    /// A preview prints keys and names, so there a secret is neither.
    pub(super) fn key_of(&self, key: &Value) -> Option<Name> {
        key.constant().filter(|_| !(self.unit.is_preview() && key.has_secret()))
    }

    /// A map of these keys and values. What a key's name says goes to its value.
    pub fn map_of(&self, pairs: impl IntoIterator<Item = (Value, Value)>) -> Value {
        Value::keyed(pairs.into_iter().map(|(key, value)| match self.key_of(&key) {
            Some(key) => (Some(key.clone()), self.named(value, &key, None)),
            None => (None, value),
        }))
    }

    fn map_literal(&mut self, entries: &[(Expr, Expr)]) -> Value {
        let pairs: Vec<_> = entries.iter().map(|(key, value)| (self.expression(key), self.expression(value))).collect();
        let whole = self.map_of(pairs.iter().cloned());
        let (Shape::Map(map), true) = (whole.shape(), whole.has_secret()) else { return whole };
        let spots = pairs.iter().zip(entries).filter_map(|((key, _), (_, expr))| {
            let key = key.constant().filter(|key| map.get(key).is_some_and(Value::has_secret))?;
            Some((key, self.spot(expr)))
        });
        let mut placed = Map::new(map.entries.clone(), map.rest.clone());
        placed.secret_spots = spots.collect();
        Value::of(Shape::Map(placed.into()))
    }

    pub fn variable(&mut self, name: &Name, spot: Spot) -> Value {
        self.look_up(name, spot, Some(spot.at))
    }

    fn look_up(&mut self, name: &Name, spot: Spot, used_at: Option<Location>) -> Value {
        let value = match self.locals.find(name) {
            Some((value, bound_at)) => {
                bound_at.into_iter().for_each(|to| self.unit.link(spot.at, to));
                self.as_reached(value.clone())
            }
            None => {
                let scope = self.scope;
                let value = scope.variable(self, name, spot).unwrap_or_else(Value::absent);
                let value = self.as_set(name, value);
                let is_undefined = matches!(value.shape(), Shape::Undefined);
                if is_undefined && self.unresolved(NameKind::Variable, name, spot.at, || self.names()) {
                    return unfinished();
                }
                value
            }
        };
        self.resolved(spot.at, &value);
        self.note_reading(spot.at, name, &value);
        // A sign, such as Go's dot, says nothing of the value, which keeps the name that it came by.
        if name.len() == 1 && !name.starts_with(char::is_alphanumeric) {
            return value;
        }
        self.named(value, name, used_at)
    }

    /// A name that says nothing does not replace one that a template wrote.
    pub(crate) fn named(&self, value: Value, name: &Name, used_at: Option<Location>) -> Value {
        let used_at = used_at.filter(|_| !self.trial);
        match self.scope.says_nothing(name, &value) {
            false => value.named(name, used_at, self.unit.policy),
            true if used_at.is_none() || value.subject().used_at().is_some() => value,
            true => value.used(used_at),
        }
    }

    pub fn field(&mut self, whole: &Value, key: &Name, spot: Spot) -> Value {
        self.field_at(whole, key, spot, Some(spot.at))
    }

    fn field_at(&mut self, whole: &Value, key: &Name, spot: Spot, used_at: Option<Location>) -> Value {
        let value = whole.each(|whole| match whole.shape() {
            Shape::Handle(handle) => {
                let scope = self.scope;
                let longer = || Value::of(Shape::Handle(format_smolstr!("{handle}.{key}")));
                let field = scope.field(self, handle, &Value::str(key.clone()), spot).unwrap_or_else(longer);
                let field = if self.unit.is_preview() { self.as_set(&format!("{handle}.{key}"), field) } else { field };
                whole.facts().origin.into_iter().fold(field, Value::defined_at)
            }
            Shape::Map(_)
                if self.unit.is_preview()
                    && let Some(value) = self.scope.method(self, whole, key) =>
            {
                value
            }
            _ => whole.field(key),
        });
        if matches!(value.shape(), Shape::Undefined) && whole.kind() == Kind::Map {
            self.unresolved(NameKind::Field, key, spot.at, || whole.keys().collect());
        }
        self.resolved(spot.at, &value);
        self.note_reading(spot.at, key, &value);
        self.named(value, key, used_at)
    }

    pub fn index(&mut self, whole: &Value, key: &Value, spot: Spot) -> Value {
        let has_entries = |whole: &Value| match whole.shape() {
            Shape::Handle(_) => true,
            _ => whole.nesting() > 0 && whole.facts().standing < Standing::Vague,
        };
        if key.alternatives().iter().any(Value::is_computed_name) && whole.alternatives().iter().any(has_entries) {
            self.unit.note_lookup();
        }
        let found = key.each(|key| match (key.integer(), self.key_of(key), whole.shape()) {
            (Some(index), ..) => whole.item(index).weakened(key.standing()),
            (_, Some(name), _) => self.field(whole, &name, spot).weakened(key.standing()),
            (.., Shape::Handle(handle)) => {
                let scope = self.scope;
                scope.field(self, handle, key, spot).unwrap_or_else(|| Value::unknown(Kind::Any))
            }
            // Which item it is may matter, so no one of them is evidence.
            _ => whole.any_item().weakened(Standing::Vague),
        });
        found.depending_on(&key.deciding_reads())
    }

    fn slice(&mut self, slice: &Slice, spot: Spot) -> Value {
        let subject = self.expression(&slice.subject);
        let subject = if self.unit.is_preview() { self.folded(&subject) } else { subject };
        let [start, end, step] =
            [&slice.start, &slice.end, &slice.step].map(|b| b.as_ref().map(|b| self.expression(b)));
        let bounds = (start.map_or(Some(0), |start| start.integer()), end.map_or(Some(i64::MAX), |end| end.integer()));
        let range = |length: usize| {
            let clamped =
                |bound: i64| if bound < 0 { bound + length as i64 } else { bound }.clamp(0, length as i64) as usize;
            let (start, end) = (clamped(bounds.0?), clamped(bounds.1?));
            step.is_none().then_some(start..end.max(start))
        };
        let operand = self.spot(&slice.subject);
        subject.each(|value| match value.shape() {
            Shape::Escaped(_) if bounds == (Some(1), Some(-1)) => value.escaped(Escape::Unwrap, spot, operand),
            Shape::Str(text) => match range(text.chars().count()) {
                Some(range) => value.reshaped(Shape::Str(text.chars().take(range.end).skip(range.start).collect())),
                None => Value::derived(Kind::Text, [value]),
            },
            Shape::List(list) => match range(list.items.len()).filter(|_| list.rest.is_none()) {
                Some(range) => value.reshaped(Value::list(list.items[range].to_vec(), None).shape().clone()),
                None if self.unit.is_preview() => Value::derived(Kind::List, [value]),
                None => value.clone().weakened(Standing::Data),
            },
            Shape::Text(_) | Shape::Escaped(_) => Value::derived(Kind::Text, [value]),
            _ => value.clone(),
        })
    }
}
