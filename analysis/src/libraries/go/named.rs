//! Named templates. One can have thousands of callers, so each is run once for each dot that differs.

use std::cell::RefCell;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use renderlint_parser::ast::Name;
use renderlint_parser::go;
use rustc_hash::FxHashMap;

use crate::cache_key::CacheKey;
use crate::interpreter::{Call, Calls, Interpreter};
use crate::tracker::{NameKind, Program};
use crate::value::{Closure, Facts, Kind, Piece, Shape, Standing, Value};
use crate::{Location, limits};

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
    /// Each keeps its dot alive, whose address is in the key.
    outputs: RefCell<FxHashMap<(Name, CacheKey), (Value, Value)>>,
    running: RefCell<Calls<Name>>,
}

/// What a program writes for this dot. It sees none of the caller's variables.
pub(crate) fn render(outer: &Interpreter<'_>, program: &Program, dot: &Value) -> Value {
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

    /// For `template`, and for a function that takes a name and a dot as it does.
    pub fn call(&self, interpreter: &Interpreter<'_>, call: &Call) -> Value {
        let dot = call.arguments.get(1).cloned().unwrap_or_else(|| Value::of(Shape::Null));
        call.subject().each(|name| {
            let output = name.constant().and_then(|name| {
                let (at, known) = (call.spot_of(0).at, || self.bodies.keys().cloned().collect());
                interpreter.unit.look_up(&name);
                match self.place_of(&name) {
                    Some(place) => interpreter.unit.link(at, place),
                    None => _ = interpreter.unresolved(NameKind::Template, &name, at, known),
                }
                self.output(interpreter, &name, &dot)
            });
            output.map_or_else(|| Value::vague(Kind::Text), |output| as_word(&output).unwrap_or(output))
        })
    }

    fn place_of(&self, name: &str) -> Option<Location> {
        Some(match self.bodies.get(name)? {
            Body::Defined(closure) => Location { file: closure.file, span: closure.function.span },
            Body::File(program) => Location { file: program.file, span: Default::default() },
        })
    }

    pub fn output(&self, outer: &Interpreter<'_>, name: &Name, dot: &Value) -> Option<Value> {
        let key = (name.clone(), CacheKey::written(|bytes| fingerprint(dot, 0, bytes)));
        if let Some((_, output)) = self.outputs.borrow().get(&key) {
            return Some(output.clone());
        }
        let body = self.bodies.get(name)?;
        // Several arguments come in a list or map that the call builds.
        let arguments = || match dot.standing() {
            Standing::Fixed => dot.items().known.into_iter().map(|(_, argument)| argument).collect(),
            _ => vec![dot.clone()],
        };
        if !self.running.borrow_mut().enter(name.clone(), limits::GO_RECURSION, arguments) {
            return None;
        }
        let output = match body {
            Body::Defined(closure) => {
                let mut interpreter = Interpreter::new(outer.unit, outer.engine, outer.scope, closure.file);
                interpreter.invoke(closure, &[dot.clone(), dot.clone()], &[])
            }
            Body::File(program) => render(outer, program, dot),
        };
        self.running.borrow_mut().leave();
        self.outputs.borrow_mut().insert(key, (dot.clone(), output.clone()));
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
            let arms = branch.arms.iter().map(|arm| Some(word(&arm.pieces)?.weakened(standing(arm.dormant))));
            Some(Value::one_of(arms.collect::<Option<Vec<_>>>()?).depending_on(&branch.reads))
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
