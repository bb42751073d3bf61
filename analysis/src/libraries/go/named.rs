//! Named templates. One can have thousands of callers, so each is run once for each dot that differs.

use std::cell::RefCell;
use std::hash::{Hash, Hasher};
use std::rc::Rc;
use std::sync::Arc;

use renderlint_parser::ast::Name;
use renderlint_parser::go;
use rustc_hash::FxHashMap;

use crate::cache_key::CacheKey;
use crate::interpreter::{Call, Calls, Interpreter};
use crate::tracker::{BadName, Fault, NameKind, Program, Trace};
use crate::value::{Alphabet, Basis, Closure, Condition, Facts, Kind, Piece, Shape, Standing, Value};
use crate::{Edit, Location, limits};

/// A larger list or map is compared by its identity, since no call builds it anew.
const MAX_COMPARED: usize = 12;

#[derive(Clone)]
enum Body {
    Defined(Closure),
    File(Program),
}

#[derive(Default)]
pub(crate) struct Named {
    bodies: FxHashMap<Name, Body>,
    outputs: RefCell<FxHashMap<(Name, CacheKey), Rc<Output>>>,
    running: RefCell<Calls<Name>>,
}

struct Output {
    text: Value,
    /// Its conditions start at the template's first line.
    trace: Trace,
    /// Kept alive, since its address is in the key.
    _dot: Value,
}

/// What a program writes for this dot. It sees none of the caller's variables.
pub(crate) fn render(outer: &Interpreter<'_>, program: &Program, dot: &Value) -> Value {
    let given = outer.unit.overridden("").filter(|given| given.as_object().is_some_and(|it| !it.is_empty()));
    let dot = &given.map_or_else(|| dot.clone(), |given| dot.overlaid(given, outer.unit.policy));
    let (text, trace) = outer.unit.traced(|| run(outer, program, dot));
    replay(outer, &trace, None);
    text
}

/// The same for a call whose second argument is the dot.
pub(crate) fn render_for(outer: &Interpreter<'_>, program: &Program, call: &Call) -> Value {
    let (text, trace) = outer.unit.traced(|| run(outer, program, &dot_of(call)));
    replay(outer, &trace, Some(call));
    text
}

fn dot_of(call: &Call) -> Value {
    call.arguments.get(1).cloned().unwrap_or_else(|| Value::of(Shape::Null))
}

/// Makes what a template ran into the caller's. A dot that lacks what the template needs is the caller's fault.
fn replay(outer: &Interpreter<'_>, trace: &Trace, call: Option<&Call>) {
    trace.stops.iter().for_each(|stop| outer.stop(stop.clone()));
    for bad in trace.bad_names.iter().cloned() {
        let Some(call) = call else {
            outer.report(bad);
            continue;
        };
        let (dot, key) = (dot_of(call), |value: &Value| CacheKey::written(|bytes| fingerprint(value, 1, bytes)));
        let entries = if let (Shape::Map(map), None) = (dot.shape(), dot.setting()) { &map.entries[..] } else { &[] };
        let is_passed =
            |holder: &Value| entries.iter().map(|(_, entry)| entry).chain([&dot]).any(|it| key(it) == key(holder));
        if !matches!(bad.fault, Fault::OutOfScope | Fault::NotPassed) || !bad.holder.as_ref().is_some_and(is_passed) {
            outer.report(bad.relating(call.spot.at, "called here"));
            continue;
        }
        let (at, said) =
            (call.spot_of(1).at, if bad.related.is_empty() { "it is read here" } else { "passed on here" });
        let is_dot = call.spot_of(1).source(outer.unit.part_of(at.file)) == go::DOT;
        let has_it = |root: &Value| root.kind() == Kind::Map && root.keys().any(|key| key == bad.name);
        let cure = outer.local(go::ROOT).filter(|root| is_dot && has_it(root));
        let cure = cure.map(|_| ("Pass `$`".to_owned(), Edit { at, text: go::ROOT.to_owned() }));
        // The slip may be on either side.
        let twin = bad.nearest.as_ref().map(|twin| format!("it is given `{twin}`: spell both alike"));
        let (inner, advice) = (bad.at, twin.or(bad.advice));
        let bad = BadName { at: call.spot.at, fault: Fault::NotPassed, cure, nearest: None, advice, ..bad };
        outer.report(bad.relating(inner, said));
    }
}

fn run(outer: &Interpreter<'_>, program: &Program, dot: &Value) -> Value {
    let mut interpreter = Interpreter::new(outer.unit, outer.engine, outer.scope, program.file);
    [go::DOT, go::ROOT].into_iter().for_each(|name| interpreter.bind(name, dot.clone()));
    interpreter.render(program)
}

impl Named {
    /// Adds the templates that the program defines, and with a name the program itself. A later one hides an earlier.
    pub fn add(&mut self, name: Option<&str>, program: &Program) {
        for function in go::definitions(&program.template) {
            if go::is_empty(function) && self.bodies.contains_key(&function.name) {
                continue;
            }
            let embedding = program.template.embedding;
            let closure = Closure { function: Arc::clone(function), file: program.file, embedding, module: None };
            self.bodies.insert(function.name.clone(), Body::Defined(closure));
        }
        self.bodies.extend(name.map(|name| (name.into(), Body::File(program.clone()))));
    }

    pub fn names(&self) -> Vec<Name> {
        self.bodies.keys().cloned().collect()
    }

    /// Reports a call of a name that is not defined, for a host that has added all there are.
    pub fn check_name(&self, interpreter: &Interpreter<'_>, call: &Call) {
        let name = call.subject().constant().filter(|name| !self.bodies.contains_key(name));
        if let Some(name) =
            name.filter(|_| !call.subject().has_secret() && call.subject().standing() < Standing::Supposed)
        {
            let bad = BadName::new(NameKind::Template, name, call.spot_of(0).at, Fault::Undefined);
            interpreter.report(bad.near(interpreter.unit, self.names()));
        }
    }

    /// For `template`, and for a function that takes a name and a dot as it does.
    pub fn call(&self, interpreter: &Interpreter<'_>, call: &Call) -> Value {
        let dot = dot_of(call);
        call.subject().each(|name| {
            let output = name.constant().and_then(|name| {
                let (at, known) = (call.spot_of(0).at, || self.names());
                interpreter.unit.look_up(&name);
                match self.place_of(&name) {
                    Some(place) => interpreter.unit.link(at, place),
                    None => _ = interpreter.unresolved(NameKind::Template, &name, at, known),
                }
                self.remembered(interpreter, &name, &dot)
            });
            let Some(Output { text, trace, .. }) = output.as_deref() else {
                // It may have escaped what it gives.
                return Value::vague(Kind::Text).with(|facts| facts.alphabet = Alphabet::Opaque);
            };
            replay(interpreter, trace, Some(call));
            if interpreter.unit.is_preview() {
                return interpreter.folded(text);
            }
            let exact = interpreter.unit.is_exact().then(|| as_constant(text)).flatten();
            exact.map(Value::str).or_else(|| as_word(text)).unwrap_or_else(|| text.clone())
        })
    }

    pub fn place_of(&self, name: &str) -> Option<Location> {
        Some(match self.bodies.get(name)? {
            Body::Defined(closure) => Location { file: closure.file, span: closure.function.span },
            Body::File(program) => Location { file: program.file, span: Default::default() },
        })
    }

    pub fn output(&self, outer: &Interpreter<'_>, name: &Name, dot: &Value) -> Option<Value> {
        let output = self.remembered(outer, name, dot)?;
        replay(outer, &output.trace, None);
        Some(output.text.clone())
    }

    fn remembered(&self, outer: &Interpreter<'_>, name: &Name, dot: &Value) -> Option<Rc<Output>> {
        let key = (name.clone(), CacheKey::written(|bytes| fingerprint(dot, 0, bytes)));
        if let Some(output) = self.outputs.borrow().get(&key) {
            return Some(output.clone());
        }
        let body = self.bodies.get(name)?;
        // Several arguments come in a list or map that the call builds.
        let arguments = || match dot.standing() {
            Standing::Fixed => dot.items().known.into_iter().map(|(_, argument)| argument).collect(),
            _ => vec![dot.clone()],
        };
        if !self.running.borrow_mut().enter(name.clone(), outer.free_calls(limits::GO_RECURSION), arguments) {
            return None;
        }
        let (text, trace) = outer.unit.traced(|| match body {
            Body::Defined(closure) => {
                let mut interpreter = Interpreter::new(outer.unit, outer.engine, outer.scope, closure.file);
                interpreter.invoke(closure, &[dot.clone(), dot.clone()], &[])
            }
            Body::File(program) => run(outer, program, dot),
        });
        let output = Rc::new(Output { text, trace, _dot: dot.clone() });
        self.running.borrow_mut().leave();
        self.outputs.borrow_mut().insert(key, output.clone());
        Some(output)
    }
}

/// Takes in all that can change a template's output or a finding in it, but not where the caller named the value.
fn fingerprint(value: &Value, depth: usize, hasher: &mut impl Hasher) {
    let Facts { origin, standing, meaning, alphabet, secret, reads, .. } = value.facts();
    let is_written_in_call =
        *standing == Standing::Fixed && matches!(value.shape(), Shape::Str(_) | Shape::Map(_) | Shape::List(_));
    (origin.filter(|_| !is_written_in_call), *standing as u8, *meaning as u8, secret.is_some()).hash(hasher);
    (std::mem::discriminant(alphabet), std::mem::discriminant(value.shape())).hash(hasher);
    reads.iter().for_each(|read| read.spot.at.hash(hasher));
    value.basis().map(Basis::identity).hash(hasher);
    let is_small = |length: usize| length <= MAX_COMPARED && depth < 3;
    match value.shape() {
        Shape::Undefined | Shape::Null => {}
        Shape::Unknown(kind) => (*kind as u8, &value.facts().name).hash(hasher),
        Shape::Bool(holds) => holds.hash(hasher),
        Shape::Int { value, octal } => (value, octal).hash(hasher),
        Shape::Str(text) | Shape::Handle(text) => text.hash(hasher),
        Shape::OneOf(values) => values.iter().for_each(|value| fingerprint(value, depth + 1, hasher)),
        Shape::List(list) if *standing == Standing::Fixed && list.rest.is_none() && is_small(list.items.len()) => {
            list.items.len().hash(hasher);
            list.items.iter().for_each(|item| fingerprint(item, depth + 1, hasher));
        }
        Shape::Map(map) if *standing == Standing::Fixed && map.rest.is_none() && is_small(map.entries.len()) => {
            map.entries.len().hash(hasher);
            for (key, value) in &map.entries {
                key.hash(hasher);
                fingerprint(value, depth + 1, hasher);
            }
        }
        _ => value.identity().hash(hasher),
    }
}

/// The one text that a value prints as.
fn as_constant(value: &Value) -> Option<String> {
    fn joined(pieces: &[Piece]) -> Option<String> {
        let text = |piece: &Piece| match piece {
            Piece::Literal(text, _) => Some(text.to_string()),
            Piece::Hole(hole) => as_constant(&hole.value),
            Piece::Loop(repeat) if matches!(repeat.condition, Condition::Always(true)) => joined(&repeat.pieces),
            Piece::Loop(_) | Piece::Branch(_) => None,
        };
        pieces.iter().map(text).collect::<Option<String>>().filter(|text| text.len() <= limits::CONSTANT_BYTES)
    }
    match value.shape() {
        _ if value.has_secret() => None,
        Shape::Text(text) => joined(&text.pieces),
        Shape::Undefined | Shape::Null => Some(String::new()),
        _ => value.scalar_text().or_else(|| value.constant()).map(String::from),
    }
}

/// A template that writes one of a few words is a function that gives it, which conditions can then decide on.
fn as_word(output: &Value) -> Option<Value> {
    let Shape::Text(text) = output.shape() else { return None };
    word(&text.pieces)
}

fn word(pieces: &[Piece]) -> Option<Value> {
    match pieces {
        [] => Some(Value::str("")),
        [Piece::Literal(text, at)] if !text.contains([' ', '\t', '\n', '"', '\'']) => {
            Some(Value::str(text.clone()).defined_at(*at))
        }
        [Piece::Hole(hole)] => hole.value.alternatives().iter().all(is_own_word).then(|| {
            hole.value.each(|value| match value.shape() {
                Shape::Bool(holds) => value.reshaped(Shape::Str(holds.to_string().into())),
                _ => value.clone(),
            })
        }),
        [Piece::Branch(branch)] => {
            let standing = |dormant| if dormant { Standing::Supposed } else { Standing::Data };
            let arms = branch.arms.iter().map(|arm| Some((arm.condition.clone(), word(&arm.pieces)?)));
            let arms = arms.collect::<Option<Vec<_>>>()?;
            let words =
                arms.iter().zip(&branch.arms).map(|((_, word), arm)| word.clone().weakened(standing(arm.dormant)));
            Some(Value::one_of(words).depending_on(&branch.reads).chosen_from(|| arms))
        }
        _ => None,
    }
}

fn is_own_word(value: &Value) -> bool {
    value.facts().name.is_none()
        && match value.shape() {
            Shape::Str(text) => !text.contains([' ', '\t', '\n', '"', '\'']),
            shape => matches!(shape, Shape::Bool(_)),
        }
}
