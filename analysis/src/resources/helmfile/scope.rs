//! Renders one of helmfile's templates.

use std::cell::RefCell;

use renderlint_parser::ast::Name;
use renderlint_parser::go::Options;

use super::ENGINE;
use crate::evidence::Evidence;
use crate::interpreter::{Call, FieldRead, Interpreter, Scope};
use crate::libraries::go::{Named, program, render, render_for};
use crate::libraries::operations::outside;
use crate::paths::{file_name, join, parent};
use crate::tracker::{BadName, Fault, NameKind, Program, Tracker};
use crate::value::{Alphabet, Key, Kind, SettingPath, Shape, Standing, Value};
use crate::{FileId, Location, Span};

/// What the dot holds.
#[derive(Clone)]
pub(crate) struct Context {
    pub environment: Value,
    pub values: Value,
    pub release: Value,
    /// The values of the state's other environments.
    pub others: Vec<Value>,
}

impl Default for Context {
    fn default() -> Self {
        let (environment, unknown) = (Value::spelled_with(Alphabet::HOST_NAME), Value::data(Kind::Map));
        Self { environment, values: unknown.clone(), release: unknown, others: Vec::new() }
    }
}

impl Context {
    fn dot(&self) -> Value {
        let values = self.values.clone().weakened(Standing::Data).into_setting(|| SettingPath::root(false));
        let object = |fields: Vec<(&str, Value)>| {
            Value::map(fields.into_iter().map(|(key, it)| (key.into(), it)).collect(), Some(Value::unknown(Kind::Any)))
        };
        object(vec![
            ("Environment", object(vec![("Name", self.environment.clone()), ("Values", values.clone())])),
            ("Values", values.clone()),
            ("StateValues", values),
            ("Release", self.release.clone()),
            ("Namespace", Value::spelled_with(Alphabet::HOST_NAME)),
        ])
    }
}

pub(crate) struct Renderer<'a> {
    pub unit: &'a Tracker<'a>,
    /// Else the files are only read for their data, and count as nobody's templates.
    pub is_checking: bool,
}

struct Render<'a> {
    renderer: &'a Renderer<'a>,
    context: &'a Context,
    /// What `readFile` starts from.
    directory: &'a str,
    named: Named,
    /// The files that `tpl` is running.
    running: RefCell<Vec<FileId>>,
}

impl Renderer<'_> {
    fn program(&self, file: FileId) -> Option<Program> {
        let program = program(self.unit, file, &Options::default())?;
        let counts = self.is_checking && self.has_tags(file);
        Some(Program { dialect: program.dialect.filter(|_| counts), ..program })
    }

    pub fn has_tags(&self, file: FileId) -> bool {
        self.unit.file(file).text().contains("{{")
    }

    pub fn render(&self, file: FileId, context: &Context) -> Option<Value> {
        let (unit, program, mut named) = (self.unit, self.program(file)?, Named::default());
        let directory = parent(unit.path(file));
        let is_partial =
            |path: &str| parent(path) == directory && file_name(path).starts_with('_') && path.ends_with(".tpl");
        for partial in unit.under(directory).filter(|it| is_partial(it.path())).filter_map(|it| self.program(it.id())) {
            unit.enter(&partial);
            named.add(None, &partial);
        }
        named.add(None, &program);
        let scope = Render { renderer: self, context, directory, named, running: RefCell::default() };
        Some(render(&Interpreter::new(unit, &ENGINE, &scope, file), &program, &context.dot()))
    }
}

impl Render<'_> {
    fn read_file(&self, call: &Call) -> Value {
        let (unit, contents) = (self.renderer.unit, outside::contents(call, &call.subject()));
        let path = super::releases::known_text(&call.subject()).filter(|_| !contents.has_secret());
        let Some(file) = path.and_then(|path| unit.find(&join(self.directory, &path))) else { return contents };
        unit.link(call.spot_of(0).at, file.at(Span::default()));
        let text = unit.text(file.id()).unwrap_or_default();
        Value::str(text).weakened(Standing::Data).defined_at(file.at(Span::new(0, text.len())))
    }

    /// Only a whole file is run, since findings need places.
    fn tpl(&self, interpreter: &Interpreter<'_>, call: &Call) -> Option<Value> {
        let (string, unit) = (call.subject(), self.renderer.unit);
        let (text, file) = (string.constant()?, string.facts().origin?.file);
        if !text.contains("{{") {
            return Some(string);
        }
        let is_new = !self.running.borrow().contains(&file);
        let program = (is_new && unit.file(file).text() == text).then(|| self.renderer.program(file))??;
        self.running.borrow_mut().push(file);
        let output = render_for(interpreter, &program, call);
        self.running.borrow_mut().pop();
        Some(output)
    }
}

fn has(values: &Value, path: &SettingPath) -> bool {
    let inner = |map: Value, key: &Key| match (map.shape(), key) {
        (Shape::Map(map), Key::Name(name)) => map.get(name).cloned(),
        _ => None,
    };
    path.keys().into_iter().try_fold(values.clone(), inner).is_some()
}

impl Scope for Render<'_> {
    fn template_names(&self, _: &Interpreter<'_>) -> Vec<Name> {
        self.named.names()
    }

    fn template_place(&self, name: &str) -> Option<Location> {
        self.named.place_of(name)
    }

    /// helmfile fails on a missing key, but a flag may supply any. So it takes a twin, or another environment's key.
    fn field_read(&self, interpreter: &Interpreter<'_>, read: &FieldRead<'_>) {
        let is_whole = matches!(read.holder.shape(), Shape::Map(map) if map.rest.is_none());
        let Some(path) = read.value.setting().filter(|_| is_whole && matches!(read.value.shape(), Shape::Undefined))
        else {
            return;
        };
        let bad = BadName::new(NameKind::Field, Name::clone(read.key), read.at, Fault::Undefined);
        let bad = BadName { evidence: Some(Evidence::NearTwin), ..bad };
        if self.context.others.iter().any(|values| has(values, path)) {
            let advice = Some("another environment has it: add it to this one, or read it with `get`".to_owned());
            return interpreter.report(BadName { advice, ..bad });
        }
        let bad = bad.near(interpreter.unit, read.holder.keys());
        if bad.nearest.is_some() {
            interpreter.report(bad);
        }
    }

    fn call(&self, interpreter: &mut Interpreter<'_>, call: &Call) -> Option<Value> {
        match (call.name.as_str(), call.arguments.len()) {
            ("template" | "include", 1..) => Some(self.named.call(interpreter, call)),
            ("readFile", 1) => Some(self.read_file(call)),
            ("tpl", 2) => Some(self.tpl(interpreter, call).unwrap_or_else(|| Value::vague(Kind::Text))),
            _ => None,
        }
    }
}
