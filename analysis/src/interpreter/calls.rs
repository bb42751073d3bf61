//! Calls: of a macro, of the host, or of a row in the engine's table.

use std::sync::Arc;

use renderlint_parser::ast::{self, CallStyle, Name};
use smol_str::format_smolstr;

use super::locals::Local;
use super::{Flow, Interpreter, unfinished};
use crate::engine::{Effect, Row};
use crate::escape::Escape;
use crate::limits;
use crate::tracker::NameKind;
use crate::value::{Closure, Derivation, Kind, Read, Secret, Shape, Spot, Standing, Value};

/// A call whose arguments are evaluated.
#[derive(Clone)]
pub(crate) struct Call {
    pub name: Name,
    pub style: CallStyle,
    /// The subject comes first.
    pub arguments: Vec<Value>,
    /// One for each argument.
    pub spots: Vec<Spot>,
    pub named: Vec<(Name, Value)>,
    pub spot: Spot,
}

impl Call {
    /// A call that another one makes, as `map` does. It stands in that one's place.
    pub fn within(outer: &Self, name: &str, style: CallStyle, arguments: Vec<Value>) -> Self {
        let spots = vec![outer.spot; arguments.len()];
        Self { name: name.into(), style, arguments, spots, named: Vec::new(), spot: outer.spot }
    }

    /// The first argument, or an unknown value.
    pub fn subject(&self) -> Value {
        self.arguments.first().cloned().unwrap_or_else(|| Value::unknown(Kind::Any))
    }

    /// An argument that may be given by name or by position, where the subject is 0.
    pub fn argument(&self, position: usize, name: &str) -> Option<&Value> {
        self.keyword(name).or_else(|| self.arguments.get(position))
    }

    pub fn keyword(&self, name: &str) -> Option<&Value> {
        self.named.iter().find(|(given, _)| given == name).map(|(_, value)| value)
    }

    pub fn spot_of(&self, position: usize) -> Spot {
        self.spots.get(position).copied().unwrap_or(self.spot)
    }

    /// An unknown result that depends on every argument.
    pub fn derived(&self, kind: Kind) -> Value {
        Value::derived(kind, self.arguments.iter().chain(self.named.iter().map(|(_, value)| value)))
    }

    /// The subject, after an escape that this call makes.
    pub fn escaped(&self, escape: Escape) -> Value {
        self.subject().escaped(escape, self.spot, self.spot_of(0))
    }
}

impl Interpreter<'_> {
    pub(super) fn call(&mut self, syntax: &ast::Call, spot: Spot) -> Value {
        let mut call = Call {
            name: syntax.name.clone(),
            style: syntax.style,
            arguments: syntax.arguments.iter().map(|argument| self.expression(argument)).collect(),
            spots: syntax.arguments.iter().map(|argument| self.spot(argument)).collect(),
            named: syntax.named.iter().map(|(name, value)| (name.clone(), self.expression(value))).collect(),
            spot,
        };
        self.narrow_choices(syntax, &mut call.arguments);
        let Some(subject) = call.arguments.first().filter(|_| syntax.skips_null) else {
            return self.evaluated_call(syntax, call);
        };
        let (unset, mut set): (Vec<_>, Vec<_>) = subject.alternatives().iter().cloned().partition(Value::is_unset);
        if set.is_empty() {
            // What a user supplies in a blank's place goes through the call.
            set.extend(unset.iter().filter(|blank| blank.standing() != Standing::Fixed).map(Value::supposed));
        }
        if set.is_empty() {
            return Value::of(Shape::Null);
        }
        call.arguments[0] = Value::one_of(set);
        let result = self.evaluated_call(syntax, call);
        if unset.is_empty() { result } else { Value::one_of([result, Value::of(Shape::Null)]) }
    }

    fn evaluated_call(&mut self, syntax: &ast::Call, mut call: Call) -> Value {
        if let Some(callee) = self.callee(&mut call) {
            self.resolved(call.spot.at, &callee);
            return callee.each(|callee| match callee.shape() {
                Shape::Function(closure) => self.invoke(closure, &call.arguments, &call.named),
                Shape::Handle(name) => {
                    let result = self.apply(Call { name: name.clone(), style: CallStyle::Function, ..call.clone() });
                    // A host's function may change its first argument in place.
                    let place = syntax.arguments.get(syntax.arguments.len() - call.arguments.len());
                    if let Some((place, changed)) = place.zip(self.changed_subject.take()).filter(|_| !self.trial) {
                        self.store(place, changed);
                    }
                    result
                }
                _ => call.derived(Kind::Any).weakened(Standing::Vague).depending_on(&callee.all_reads()),
            });
        }
        let takes_item = call.arguments.get(1).is_some_and(|item| !matches!(item.shape(), Shape::Function(_)));
        let (result, row) = self.dispatch(call);
        let changed = self.changed_subject.take();
        if let Some(row) = row.filter(|row| row.mutates && !self.trial)
            && let Some(place) = if row.subject_last { syntax.arguments.last() } else { syntax.arguments.first() }
        {
            let changed = changed.unwrap_or_else(|| result.clone());
            let is_longer = takes_item && changed.kind() != Kind::Map;
            self.store(place, if is_longer { self.filled(place, changed) } else { changed });
        }
        result
    }

    /// For a row that mutates and gives something else than the changed subject, as `pop` does.
    pub fn change_subject(&mut self, subject: Value) {
        self.changed_subject = Some(subject);
    }

    /// The value that is called, when the call does not just name a function. It leaves the arguments.
    fn callee(&mut self, call: &mut Call) -> Option<Value> {
        let is_callable = |value: &Value| {
            value.alternatives().iter().any(|v| matches!(v.shape(), Shape::Function(_) | Shape::Handle(_)))
        };
        let callee = match (call.style, call.arguments.first()) {
            (_, Some(callee)) if call.name.is_empty() => callee.clone(),
            (CallStyle::Function, _) => return self.local(&call.name).filter(is_callable),
            (CallStyle::Method, Some(subject)) => match subject.shape() {
                Shape::Handle(handle) => Value::of(Shape::Handle(format_smolstr!("{handle}.{}", call.name))),
                Shape::Map(_) | Shape::OneOf(_) => Some(subject.field(&call.name)).filter(is_callable)?,
                _ => return None,
            },
            _ => return None,
        };
        call.arguments.remove(0);
        call.spots.remove(0);
        Some(callee)
    }

    /// Calls one of the host's functions by its name.
    pub fn apply(&mut self, call: Call) -> Value {
        self.dispatch(call).0
    }

    fn dispatch(&mut self, call: Call) -> (Value, Option<&'static Row>) {
        let scope = self.scope;
        if let Some(value) = scope.call(self, &call) {
            if call.arguments.iter().flat_map(Value::alternatives).any(Value::is_computed_name) {
                self.unit.note_lookup();
            }
            return (value, None);
        }
        if let Some(declared) = self.unit.policy.function(&call.name) {
            return (declared.map_or_else(|| call.subject(), |escape| call.escaped(escape)), None);
        }
        let Some(row) = self.engine.functions.find(&call.name, call.style) else {
            return (self.unknown_function(&call), None);
        };
        let run = |this: &mut Self, mut call: Call| {
            if row.subject_last && !call.arguments.is_empty() {
                call.arguments.rotate_right(1);
                call.spots.rotate_right(1);
            }
            this.run_row(row, &call)
        };
        (if self.unit.is_preview() { self.computed(call, row.compute, run) } else { run(self, call) }, Some(row))
    }

    fn run_row(&mut self, row: &Row, call: &Call) -> Value {
        let mut value = match &row.effect {
            Effect::Pass => call.subject(),
            // A chart may count its switches, and fail on the sum.
            Effect::Returns(Kind::Number)
                if self.unit.is_exact()
                    && call
                        .arguments
                        .iter()
                        .all(|it| it.integer().is_some() && !it.has_secret() && !it.has_reads())
                    && let Some(number) = row.compute.and_then(|compute| compute(self, call)) =>
            {
                number
            }
            Effect::Returns(kind) => call.derived(*kind),
            Effect::Gives(description) => description.value(),
            Effect::Escapes(escape) => call.escaped(escape.clone()),
            Effect::Runs(run) => run(self, call),
        };
        if row.alphabet.is_some() || row.ends_secrecy || (row.ends_order && value.has_reads()) {
            value = value.with(|facts| {
                facts.alphabet = row.alphabet.clone().unwrap_or(facts.alphabet.clone());
                facts.secret = facts.secret.take().filter(|_| !row.ends_secrecy);
                if row.ends_order {
                    facts.reads = facts.reads.without_order();
                }
            });
        }
        if row.converts && value.basis().is_none() && !self.trial {
            value = value.derived_by(|| Derivation::Conversion(call.subject()));
        }
        if let Some(why) = row.secret {
            value = value.secret(&Secret::new(why, Some(call.spot.at))).defined_at(call.spot.at);
        }
        match row.reads {
            Some(source) => value.reading(Read { expected: row.expected, ..Read::new(source, &call.name, call.spot) }),
            None => value,
        }
    }

    /// A filter that we do not know most often selects from a collection or rewrites a string. The former keeps its
    /// keys, for linking.
    fn unknown_function(&mut self, call: &Call) -> Value {
        self.unit.unknown_function(&call.name, call.spot.at);
        self.unresolved(NameKind::Function, &call.name, call.spot.at, || self.engine.functions.names().collect());
        for argument in call.arguments.iter().chain(call.named.iter().map(|(_, value)| value)) {
            // A block that is handed to unknown code still writes its text.
            if let Shape::Function(closure) = argument.shape() {
                let unknowns = vec![unfinished(); closure.function.parameters.len()];
                self.invoke(closure, &unknowns, &[]);
            }
        }
        let result = match call.style {
            CallStyle::Test => Value::unknown(Kind::Bool),
            CallStyle::Function => Value::unknown(Kind::Any),
            CallStyle::Filter | CallStyle::Method => call.subject().each(|subject| match subject.kind() {
                Kind::List | Kind::Map if call.style == CallStyle::Filter => subject.clone(),
                Kind::List | Kind::Map => Value::unknown(Kind::Any),
                _ => Value::derived(Kind::Any, [subject]),
            }),
        };
        result.with(|facts| facts.reads = facts.reads.without_order()).weakened(Standing::Vague)
    }

    /// Calls a macro, named template or lambda. Named arguments that are no parameters are bound too.
    pub fn invoke(&mut self, closure: &Closure, arguments: &[Value], named: &[(Name, Value)]) -> Value {
        let function = &closure.function;
        let address = Arc::as_ptr(function).addr();
        let given = || arguments.iter().chain(named.iter().map(|(_, value)| value)).cloned().collect();
        let free = self.free_calls(limits::RECURSION);
        if !self.active.enter(address, free, given) {
            return unfinished();
        }
        self.unit.part_of(closure.file);
        let module = closure.module.clone().map(|module| (self.locals.len(), module)).or(self.locals.module.clone());
        let outer_module = std::mem::replace(&mut self.locals.module, module);
        let outer = (
            std::mem::replace(&mut self.file, closure.file),
            std::mem::replace(&mut self.embedding, closure.embedding),
        );
        let unit = self.unit;
        let result =
            unit.nested(self.at(function.span), || self.scoped(|this| this.run_body(function, arguments, named)).0);
        (self.file, self.embedding) = outer;
        self.locals.module = outer_module;
        self.active.leave();
        result.unwrap_or_else(unfinished)
    }

    fn run_body(&mut self, function: &ast::Function, arguments: &[Value], named: &[(Name, Value)]) -> Value {
        for (index, parameter) in function.parameters.iter().enumerate() {
            let value = match (arguments.get(index), &parameter.default) {
                (Some(value), _) => value.clone(),
                (None, Some(default)) => self.expression(default),
                (None, None) => Value::of(Shape::Undefined),
            };
            self.locals.bind(Local { name: parameter.name.clone(), value, at: Some(self.at(parameter.span)) }, true);
        }
        for (name, value) in named {
            self.bind(name.clone(), value.clone());
        }
        if function.captures {
            return Value::output(self.capture(|this| this.block(&function.body)).0);
        }
        match self.block(&function.body) {
            Flow::Done(Some(value)) => value,
            _ => Value::unknown(Kind::Any),
        }
    }
}
