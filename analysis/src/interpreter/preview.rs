//! The one path that today's data takes, for a preview. Nothing stands for what a user might supply, and what cannot
//! be decided leaves a mark in the output.

use renderlint_parser::ast::{Expr, ExprKind, Loop, Name, Operator};
use serde_json::Value as Data;

use super::{Call, Flow, Interpreter, Truth, unfinished};
use crate::Location;
use crate::engine::print::{self, Gap, Placeholder, Printer};
use crate::engine::{MapItem, Undefined};
use crate::escape::Escape;
use crate::policy::Policy;
use crate::value::{Kind, Secret, Shape, Source, Spot, Value};

impl Value {
    /// What each key's name says goes to its value. Text may have marks.
    pub fn of_data(data: &Data, policy: &Policy) -> Self {
        match data {
            Data::Null => Self::of(Shape::Null),
            Data::Bool(holds) => Self::of(Shape::Bool(*holds)),
            Data::Number(number) => {
                number.as_i64().map_or_else(|| Self::of(Shape::Float(number.as_f64().unwrap_or_default())), Self::int)
            }
            Data::String(text) => Self::marked(text),
            Data::Array(items) => Self::list(items.iter().map(|item| Self::of_data(item, policy)).collect(), None),
            Data::Object(_) => Self::map(Vec::new(), None).overlaid(data, policy),
        }
    }

    /// With what the user has set laid over it.
    pub fn overlaid(&self, given: &Data, policy: &Policy) -> Self {
        let Data::Object(entries) = given else { return Self::of_data(given, policy) };
        let base = self.settled();
        let base = match base.shape() {
            // Its fields are looked up one by one.
            Shape::Handle(_) => return base,
            Shape::Map(_) | Shape::Unknown(_) | Shape::OneOf(_) => base,
            _ => Self::map(Vec::new(), None),
        };
        entries.iter().fold(base, |whole, (key, given)| {
            let key = Name::from(key);
            whole.with_field(Some(&key), &whole.field(&key).overlaid(given, policy).named(&key, None, policy))
        })
    }
}

impl Interpreter<'_> {
    pub fn printer(&self) -> Printer<'_> {
        Printer::new(self.engine, self.unit)
    }

    /// How often a template may be running inside itself. A preview takes one path, so that comes to an end.
    pub fn free_calls(&self, usual: usize) -> usize {
        if self.unit.is_preview() { crate::limits::MAX_DEPTH as usize } else { usual }
    }

    /// For a question about the value. A result that is no boolean must not be made from this.
    pub fn revealed(&self, value: &Value) -> Option<Data> {
        self.printer().revealed(value)
    }

    /// A variable or a field of the host's, with what the user has set at this dotted path.
    pub fn as_set(&self, path: &str, value: Value) -> Value {
        if !self.unit.is_preview() {
            return value;
        }
        let path = Some(path.trim_start_matches(['$', '@', ':'])).filter(|path| !path.is_empty());
        let Some(given) = path.and_then(|path| self.unit.overridden(path)) else { return value };
        value.overlaid(given, self.unit.policy)
    }

    /// The expression's value of today. If it has failed, a mark says so.
    pub(super) fn previewed(&mut self, expr: &Expr, value: Value) -> Value {
        if let Some(name) = self.unit.take_refusal() {
            let name = match &expr.kind {
                ExprKind::Call(call) if name.is_empty() => &call.name,
                _ => &name,
            };
            self.mark(Gap::Refused, name, self.at(expr.span));
        }
        match (value.shape(), &value.facts().secret) {
            (Shape::OneOf(_), _) => value.settled(),
            // A host may take the mark off a map as a whole.
            (Shape::Map(_), Some(secret)) if !secret.why.is_name() => {
                let secret = Secret::new(secret.why, secret.at);
                value.map_parts(|_, part| if part.has_secret() { part.clone() } else { part.clone().secret(&secret) })
            }
            _ => value,
        }
    }

    fn mark(&mut self, gap: Gap, name: &str, at: Location) {
        self.output.push(Placeholder { name, at: Some(at), ..Placeholder::of(gap) }.piece());
    }

    /// A value that is tested, compared or looped over.
    pub(super) fn needed(&mut self, value: Value, at: Location) -> Value {
        let is_undefined = matches!(value.shape(), Shape::Undefined) && !value.facts().is_omitted;
        if !is_undefined || self.engine.notation.undefined != Undefined::Refused || self.trial {
            return value;
        }
        self.mark(Gap::Refused, value.facts().name.as_deref().unwrap_or_default(), at);
        unfinished()
    }

    /// Where the parts of a text, or the way in which it was made, settle that.
    pub(super) fn truth_of_text(&self, value: &Value) -> Option<Truth> {
        match value.shape() {
            Shape::Text(_) | Shape::Escaped(_) | Shape::Unknown(Kind::Text) if !self.engine.empty_is_false => {
                Some(true)
            }
            Shape::Text(_) | Shape::Escaped(_) => print::is_filled(&self.printer().text(value)),
            Shape::Unknown(Kind::Text) => value.facts().reads.has(Source::Random).then_some(true),
            _ => None,
        }
        .map(Truth::Always)
    }

    /// Text as a constant, if all of it is known and none of it secret.
    pub fn folded(&self, value: &Value) -> Value {
        match value.shape() {
            // Jinja does not escape markup twice.
            Shape::Escaped(escaped) if matches!(escaped.escape, Escape::Xml { .. }) => value.clone(),
            Shape::Text(_) | Shape::Escaped(_) if !value.has_secret() => match self.printer().text(value) {
                text if print::is_marked(&text) => value.clone(),
                text => value.reshaped(Shape::Str(text.into())),
            },
            _ => value.settled(),
        }
    }

    /// Runs a function of the engine's table on today's data. `run` is its usual effect.
    pub(super) fn computed(
        &mut self,
        mut call: Call,
        compute: Option<crate::engine::Compute>,
        run: impl FnOnce(&mut Self, Call) -> Value,
    ) -> Value {
        call.arguments = call.arguments.iter().map(|argument| self.folded(argument)).collect();
        let arguments = call.arguments.clone();
        let result = compute.and_then(|compute| compute(self, &call)).unwrap_or_else(|| run(self, call));
        // Text that is computed here costs as much as text that is read.
        let length = if let Shape::Str(text) = result.shape() { text.len() } else { 0 };
        let at = self.at(Default::default());
        if self.unit.spend(length as u32 / 64, at) { as_secret_as(result.settled(), &arguments) } else { unfinished() }
    }

    pub(super) fn operate_exactly(&mut self, operator: Operator, operands: [(Value, Spot); 2]) -> Value {
        let operands = operands.map(|(value, spot)| {
            let value = self.needed(value, spot.at);
            (self.folded(&value), spot)
        });
        let sides = [operands[0].0.clone(), operands[1].0.clone()];
        let exact = self.on_constants(operator, &sides[0], &sides[1]);
        as_secret_as(exact.unwrap_or_else(|| super::operate(operator, operands)), &sides)
    }

    /// What an operator gives, where its abstract form is not exact.
    pub fn on_constants(&self, operator: Operator, left: &Value, right: &Value) -> Option<Value> {
        let answer = |holds| Some(Value::of(Shape::Bool(holds)));
        match (operator, left.kind(), right.kind()) {
            (Operator::Equal | Operator::NotEqual, ..) => {
                answer(self.is_same(left, right)? == (operator == Operator::Equal))
            }
            (Operator::In, _, Kind::List) => answer(self.is_among(left, &right.all_items()?)?),
            (Operator::Subtract, Kind::List, _) => {
                let unwanted = right.all_items().unwrap_or_else(|| vec![right.clone()]);
                let kept = || {
                    let judged = left.all_items()?.into_iter().map(|it| Some((self.is_among(&it, &unwanted)?, it)));
                    let judged = judged.collect::<Option<Vec<_>>>()?;
                    Some(Value::list(judged.into_iter().filter(|it| !it.0).map(|it| it.1).collect(), None))
                };
                Some(kept().unwrap_or_else(|| Value::derived(Kind::List, [left])))
            }
            (Operator::Add, Kind::Map, Kind::Map) => Some(match left.all_entries().zip(right.all_entries()) {
                Some((mut entries, more)) => {
                    entries.extend(more);
                    Value::map(entries.into_iter().collect(), None)
                }
                None => Value::derived(Kind::Map, [left, right]),
            }),
            (Operator::Multiply, Kind::Text, Kind::Number) => {
                let (text, times) = (self.printer().text(left), usize::try_from(right.integer()?).ok()?);
                (text.len().checked_mul(times)? <= crate::limits::CONSTANT_BYTES)
                    .then(|| Value::marked(&text.repeat(times)))
            }
            (_, Kind::Number, Kind::Number) => {
                let (a, b) = (self.revealed(left)?, self.revealed(right)?);
                let are_whole = a.is_i64() && b.is_i64();
                let (a, b) = (a.as_f64()?, b.as_f64()?);
                let result = match operator {
                    Operator::Divide if are_whole && self.engine.notation.divides_whole => {
                        return (a >= 0.0 && b > 0.0).then(|| Value::int(a as i64 / b as i64));
                    }
                    Operator::Divide => a / b,
                    _ if are_whole => return None,
                    Operator::Add => a + b,
                    Operator::Subtract => a - b,
                    Operator::Multiply => a * b,
                    Operator::FloorDivide => (a / b).floor(),
                    Operator::Power => a.powf(b),
                    _ => return None,
                };
                result.is_finite().then(|| Value::of(Shape::Float(result)))
            }
            _ => None,
        }
    }

    pub fn is_same(&self, left: &Value, right: &Value) -> Option<bool> {
        let is_empty = |value: &Value| matches!(value.shape(), Shape::Str(text) if text.is_empty());
        let is_filled = |value: &Value| print::is_filled(&self.printer().text(value)) == Some(true);
        match self.revealed(left).zip(self.revealed(right)) {
            Some((a, b)) if a.is_number() && b.is_number() => Some(a.as_f64() == b.as_f64()),
            Some((a, b)) => Some(a == b),
            None => (is_empty(left) && is_filled(right) || is_empty(right) && is_filled(left)).then_some(false),
        }
    }

    pub fn is_among(&self, wanted: &Value, items: &[Value]) -> Option<bool> {
        let answers = Vec::from_iter(items.iter().map(|item| self.is_same(wanted, item)));
        if answers.contains(&Some(true)) { Some(true) } else { (!answers.contains(&None)).then_some(false) }
    }

    pub(super) fn repeat_exactly(&mut self, each: &Loop) {
        let (iterable, at) = (self.expression(&each.iterable), self.at(each.iterable.span));
        let iterable = self.needed(iterable, at);
        let Some(mut passes) = self.passes(each, &iterable) else { return self.repeat_unknown(each, &iterable) };
        let mut is_unsure = false;
        if let Some(filter) = &each.filter {
            passes.retain(|(key, item)| {
                let test = |this: &mut Self| {
                    this.start_pass(each, key, item);
                    let (value, _) = this.test(filter);
                    this.truth(&value).today()
                };
                let holds = self.scoped(test).0;
                is_unsure |= holds.is_none();
                holds == Some(true)
            });
        }
        if is_unsure {
            return self.repeat_unknown(each, &iterable);
        }
        for (index, (key, item)) in passes.iter().enumerate() {
            let pass = |this: &mut Self| {
                this.start_pass(each, key, item);
                if let Some(name) = this.engine.loop_variable {
                    this.bind(name, position(index, &passes));
                }
                this.block(&each.body)
            };
            if !self.unit.spend(1, at) {
                return self.mark(Gap::Unknown, "too-long", at);
            }
            if matches!(self.scoped(pass).0, Flow::Break) {
                break;
            }
        }
        if passes.is_empty() {
            self.scoped(|this| this.block(&each.otherwise));
        }
    }

    /// The key and the item of each pass, if all are known.
    fn passes(&self, each: &Loop, iterable: &Value) -> Option<Vec<(Value, Value)>> {
        let numbered = |items: Vec<Value>| (0..).map(Value::int).zip(items).collect();
        match iterable.shape() {
            Shape::Undefined | Shape::Null if self.truth(iterable) == Truth::Always(false) => Some(Vec::new()),
            Shape::Map(_) => {
                let mut entries = iterable.all_entries()?;
                if self.engine.sorts_maps {
                    entries.sort_keys();
                }
                let pass = |(key, value): (Name, Value)| {
                    let (value, key) = (value.named(&key, None, self.unit.policy), Value::str(key));
                    let item = match self.engine.map_item {
                        MapItem::Key if each.key.is_none() => key.clone(),
                        MapItem::Pair if each.key.is_none() => Value::list(vec![key.clone(), value], None),
                        _ => value,
                    };
                    (key, item)
                };
                Some(entries.into_iter().map(pass).collect())
            }
            _ => iterable.all_items().map(numbered),
        }
    }

    fn start_pass(&mut self, each: &Loop, key: &Value, item: &Value) {
        each.key.iter().for_each(|target| self.assign(target, key.clone(), true));
        self.assign(&each.target, item.clone(), true);
    }

    /// One pass, between marks, stands for any number.
    fn repeat_unknown(&mut self, each: &Loop, iterable: &Value) {
        let (before, at) = (self.locals.checkpoint(), self.at(each.iterable.span));
        let pass = |this: &mut Self| {
            this.start_pass(each, &unfinished(), &Value::derived(Kind::Any, [iterable]));
            this.engine.loop_variable.into_iter().for_each(|name| this.bind(name, unfinished()));
            this.block(&each.body)
        };
        let (pieces, _) = self.capture(|this| this.scoped(pass));
        let changes = [self.locals.undo(&before)];
        self.locals.merge(&changes);
        self.locals.doubt(&changes);
        if !pieces.is_empty() {
            self.mark(Gap::For, "", at);
            self.output.extend(pieces);
            self.mark(Gap::End, "", at);
        }
    }
}

/// The analysis lets a number that is made from a secret go free, but its digits may be the secret's.
fn as_secret_as(result: Value, inputs: &[Value]) -> Value {
    let is_filled = |value: &&Value| match value.shape() {
        Shape::Str(text) => !text.is_empty(),
        _ => matches!(value.kind(), Kind::Text | Kind::Number),
    };
    let secret = inputs.iter().filter(is_filled).find_map(|input| input.secret_part()?.facts().secret.as_ref());
    match secret {
        Some(secret) if result.kind() == Kind::Number => result.secret(secret),
        _ => result,
    }
}

/// Jinja's `loop`.
fn position(index: usize, passes: &[(Value, Value)]) -> Value {
    let count = passes.len();
    let numbers = [
        ("index", index + 1),
        ("index0", index),
        ("revindex", count - index),
        ("revindex0", count - index - 1),
        ("length", count),
    ];
    let numbers = numbers.map(|(name, number)| (name, Value::int(number as i64)));
    let ends =
        [("first", index == 0), ("last", index + 1 == count)].map(|(name, is)| (name, Value::of(Shape::Bool(is))));
    let item = |at: usize| passes.get(at).map_or_else(|| Value::of(Shape::Undefined), |(_, item)| item.clone());
    let neighbours = [("previtem", item(index.wrapping_sub(1))), ("nextitem", item(index + 1))];
    let fields = numbers.into_iter().chain(ends).chain(neighbours).map(|(name, value)| (name.into(), value));
    Value::map(fields.collect(), Some(Value::unknown(Kind::Any)))
}
