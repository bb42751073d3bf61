//! The abstract interpreter. It follows every branch that some data could take, and runs nothing.

mod answers;
mod branches;
mod calls;
mod conditions;
mod expressions;
mod locals;
mod loops;
mod narrowing;
mod operators;
mod order;
mod parameters;
mod preview;
mod questions;
mod recursion;
mod references;
mod statements;
mod templates;

use std::rc::Rc;

pub(crate) use branches::Truth;
pub(crate) use calls::Call;
use locals::Locals;
pub(crate) use operators::{apply as operate, equal, printf};
pub(crate) use recursion::Calls;
pub(crate) use references::FieldRead;
use renderlint_parser::ast::{CallStyle, Expr, Name, Stmt};
use renderlint_parser::{Embedding, Span};

use crate::engine::Engine;
use crate::tracker::{Program, Refusal, Tracker};
use crate::value::{Closure, Condition, Kind, Piece, Spot, Standing, Value};
use crate::{FileId, Location, limits};

/// The host's side of a render. `None` always means "I do not know that".
pub(crate) trait Scope {
    /// A variable that the template did not bind. Without an answer it is `Value::absent`.
    fn variable(&self, _interpreter: &mut Interpreter<'_>, _name: &Name, _spot: Spot) -> Option<Value> {
        None
    }

    /// The variables that the project defines for `variable` to give. It is not noted as a read of them.
    fn names(&self, _interpreter: &Interpreter<'_>) -> Vec<Name> {
        Vec::new()
    }

    /// For completion: the fields that `field` knows of a handle.
    fn fields(&self, _interpreter: &Interpreter<'_>, _handle: &str) -> Vec<Name> {
        Vec::new()
    }

    /// For completion: what can be called in this style.
    fn functions(&self, interpreter: &Interpreter<'_>, style: CallStyle) -> Vec<Name> {
        let table = &interpreter.engine.functions;
        table.names().filter(|name| table.find(name, style).is_some()).collect()
    }

    /// For completion: what an include in the current file can name.
    fn template_names(&self, _interpreter: &Interpreter<'_>) -> Vec<Name> {
        Vec::new()
    }

    /// Where one of those is defined, if it is no whole file.
    fn template_place(&self, _name: &str) -> Option<Location> {
        None
    }

    fn refusal(&self) -> Option<Refusal> {
        None
    }

    /// Hears of each field that the code reads by name, to report one that is missing.
    fn field_read(&self, _interpreter: &Interpreter<'_>, _read: &FieldRead<'_>) {}

    /// As `field_read`, for a key that is written out in brackets.
    fn key_read(&self, _interpreter: &Interpreter<'_>, _read: &FieldRead<'_>) {}

    /// Hears of each call as it is written, before its arguments are evaluated.
    fn call_written(&self, _interpreter: &Interpreter<'_>, _call: &renderlint_parser::ast::Call, _at: Location) {}

    /// Whether the function catches a failure of its arguments.
    fn catches(&self, _function: &str) -> bool {
        false
    }

    /// The templates that an include or import in the current file can mean. `name` is a `Value::patterns` string.
    fn templates(&self, _interpreter: &mut Interpreter<'_>, _name: &str) -> Vec<Program> {
        Vec::new()
    }

    /// Hears of an include or import that needs a template, and finds none under any of these names.
    fn no_template(&self, _interpreter: &Interpreter<'_>, _names: &Value, _at: Location) {}

    /// What an import gives. A host may remember it.
    fn import(&self, interpreter: &mut Interpreter<'_>, program: &Program) -> Value {
        interpreter.module(program)
    }

    /// A field of a `Shape::Handle`. Without an answer it is a handle with a longer name.
    fn field(&self, _interpreter: &mut Interpreter<'_>, _handle: &str, _key: &Value, _spot: Spot) -> Option<Value> {
        None
    }

    /// For a preview: a method of a map that is written as one of its fields.
    fn method(&self, _interpreter: &Interpreter<'_>, _map: &Value, _name: &str) -> Option<Value> {
        None
    }

    /// The value of a block or interpolated string at `at` that wrote these pieces.
    fn captured(&self, _interpreter: &Interpreter<'_>, pieces: Vec<Piece>, _at: Location) -> Value {
        Value::output(pieces)
    }

    /// Whether a variable's or key's name is no evidence of what it holds, as the host's users name things.
    fn says_nothing(&self, _name: &str, _value: &Value) -> bool {
        false
    }

    /// A call that needs the host's knowledge of the project. It is asked before the engine's table.
    fn call(&self, _interpreter: &mut Interpreter<'_>, _call: &Call) -> Option<Value> {
        None
    }
}

pub(crate) struct Interpreter<'a> {
    pub unit: &'a Tracker<'a>,
    pub engine: &'static Engine,
    pub scope: &'a dyn Scope,
    file: FileId,
    embedding: Embedding,
    /// The innermost template that is running. A macro that it calls may be in another.
    pub program: Option<Program>,
    locals: Locals,
    output: Vec<Piece>,
    /// What must hold for the running code to be reached.
    reached: Condition,
    /// The templates and macros that are running, by address.
    active: Calls<usize>,
    /// Blocks of the templates that extend the running one, outermost first.
    overrides: Vec<Closure>,
    /// The template that the running one extends.
    parent: Option<Program>,
    /// How many items a loop may still take one by one.
    unroll: usize,
    /// True while a condition is tried on made-up values, which must leave no trace.
    trial: bool,
    /// The code catches a failure of what is running.
    pub is_rescued: bool,
    /// What the running call has made of its subject, if that is not its result.
    changed_subject: Option<Value>,
    /// Outermost first.
    unordered: Vec<order::Unordered>,
}

/// How a block ended.
enum Flow {
    /// With the value of its last statement.
    Done(Option<Value>),
    Break,
    Continue,
}

impl<'a> Interpreter<'a> {
    /// It is cheap. `file` is the file of any syntax that is given to it without a `Program`.
    pub fn new(unit: &'a Tracker<'a>, engine: &'static Engine, scope: &'a dyn Scope, file: FileId) -> Self {
        let (embedding, locals, output, active, overrides, parent, trial, changed_subject) = Default::default();
        let unroll = limits::UNROLL;
        Self {
            unit,
            engine,
            scope,
            file,
            embedding,
            program: None,
            locals,
            output,
            reached: Condition::Always(true),
            active,
            overrides,
            parent,
            unroll,
            trial,
            is_rescued: false,
            changed_subject,
            unordered: Vec::new(),
        }
    }

    /// What the template writes.
    pub fn render(&mut self, program: &Program) -> Value {
        Value::output(self.run_program(program))
    }

    /// The value of a templated string of data, where a lone tag keeps its type.
    pub fn evaluate(&mut self, program: &Program) -> Value {
        Value::collapsed(self.run_program(program))
    }

    /// Runs code of the current file, such as a host's manifest, and keeps what it binds. Gives its last value.
    pub fn execute(&mut self, block: &[Stmt]) -> Option<Value> {
        match self.unit.nested(self.at(Span::default()), || self.block(block))? {
            Flow::Done(value) => value,
            Flow::Break | Flow::Continue => None,
        }
    }

    /// The file of the code that is running.
    pub fn file(&self) -> FileId {
        self.file
    }

    /// Whether a condition is being tried, so that a call must have no effect.
    pub fn is_trial(&self) -> bool {
        self.trial
    }

    /// Writes a value to the output.
    pub fn emit(&mut self, value: Value, tag: Location, spot: Spot) {
        let value = match self.output.last() {
            Some(Piece::Literal(before, _)) => value.written_after(before, self.unit.policy),
            _ => value,
        };
        self.output.push(Piece::Hole(Rc::new(crate::value::Hole { value, tag, spot })));
    }

    fn at(&self, span: Span) -> Location {
        Location { file: self.file, span }
    }

    pub fn spot(&self, expr: &Expr) -> Spot {
        Spot::of(expr, self.file, self.embedding)
    }

    /// Runs `inner`, and gives what it wrote instead of writing it.
    fn capture<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> (Vec<Piece>, T) {
        let outer = std::mem::take(&mut self.output);
        let result = inner(self);
        (std::mem::replace(&mut self.output, outer), result)
    }
}

/// The result of work that was cut short.
fn unfinished() -> Value {
    Value::unknown(Kind::Any).weakened(Standing::Vague)
}
