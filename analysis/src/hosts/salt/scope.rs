//! What a template sees: Salt's own variables, its state's context, and the file server.

use std::cell::RefCell;

use renderlint_parser::ast::{CallStyle, Name};
use rustc_hash::FxHashSet;

use super::engine::ENGINE;
use super::references::Caller;
use super::run::StateRender;
use super::{data, grains, modules};
use crate::interpreter::{Call, FieldRead, Interpreter, Scope};
use crate::libraries::jinja::has_tags;
use crate::libraries::jinja::uses::Usage;
use crate::paths::{ancestors, join, parent};
use crate::tracker::Program;
use crate::value::{Kind, Piece, Shape, Spot, Standing, Value};
use crate::{FileId, Location};

/// The macro by which formulas let a user put another template in the place of theirs.
const FILES_SWITCH: &str = "files_switch";

pub(super) struct Context<'a> {
    pub run: &'a StateRender<'a>,
    /// The state file, or the template that is rendered.
    pub file: FileId,
    pub caller: Caller,
    /// A map of the variables that a state passes.
    pub passed: Option<Value>,
    /// The names that were asked for, and whose values depend on who renders.
    wanted: RefCell<FxHashSet<Name>>,
}

#[derive(Clone)]
pub(super) struct Imported {
    value: Value,
    /// It holds for any importer that has none of these names.
    wanted: FxHashSet<Name>,
}

impl<'a> Context<'a> {
    pub fn new(run: &'a StateRender<'a>, file: FileId) -> Self {
        Self { run, file, caller: Caller::Unknown, passed: None, wanted: RefCell::default() }
    }

    pub fn interpreter(&self) -> Interpreter<'_> {
        Interpreter::new(self.run.unit, &ENGINE, self, self.file)
    }

    fn passed(&self, name: &str) -> Option<Value> {
        let value = self.passed.as_ref()?.field(name);
        value.alternatives().iter().any(|value| !matches!(value.shape(), Shape::Undefined)).then_some(value)
    }

    /// The variables that tell where the state file is.
    fn place(&self, name: &str) -> Option<Value> {
        let path = self.run.served_path(self.file);
        let directory = parent(path);
        let text = match name {
            "sls" => path.strip_suffix(".sls").map(|sls| sls.trim_end_matches("/init").replace('/', "."))?,
            "slspath" => directory.to_owned(),
            "slsdotpath" => directory.replace('/', "."),
            "slscolonpath" => directory.replace('/', ":"),
            "sls_path" => directory.replace('/', "_"),
            _ => return None,
        };
        Some(Value::str(text))
    }

    /// A library is imported hundreds of times, and seldom looks at its importer's variables.
    fn remembered(
        &self,
        interpreter: &mut Interpreter<'_>,
        key: (FileId, bool),
        evaluate: impl Fn(&mut Interpreter<'_>) -> Value,
    ) -> Value {
        let import = || {
            let alone = Context::new(self.run, key.0);
            Some(Imported { value: evaluate(&mut alone.interpreter()), wanted: alone.wanted.take() })
        };
        let Some(imported) = self.run.imports.get(key, || None, import) else { return Value::vague(Kind::Any) };
        self.wanted.borrow_mut().extend(imported.wanted.iter().cloned());
        let is_given = |name: &Name| interpreter.local(name).or_else(|| self.passed(name)).is_some() || name == "sls";
        if imported.wanted.iter().any(is_given) { evaluate(interpreter) } else { imported.value }
    }

    /// A name in the file `from`, as a path on the file server.
    fn served(&self, from: FileId, name: &str) -> String {
        let is_relative = name.starts_with("./") || name.starts_with("../");
        if is_relative { join(parent(self.run.served_path(from)), name) } else { name.to_owned() }
    }

    fn files(&self, from: FileId, name: &str) -> Vec<FileId> {
        self.run.find(from, &self.served(from, name)).iter().map(|file| file.id()).collect()
    }

    /// Salt renders an imported data file as Jinja first.
    fn import_data(&self, interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
        let (unit, from) = (self.run.unit, interpreter.file());
        let files: Vec<_> = call.subject().patterns().iter().flat_map(|name| self.files(from, name)).collect();
        if files.is_empty() {
            self.no_template(interpreter, &call.subject(), call.spot_of(0).at);
        }
        let mut read = |&file: &FileId| {
            unit.link(call.spot_of(0).at, unit.entry(file).at(Default::default()));
            let text = unit.text(file)?;
            let program = if has_tags(text) { Some(self.run.program(file)?) } else { None };
            let render = |interpreter: &mut Interpreter<'_>, program: &_| interpreter.scoped(|it| it.render(program)).0;
            Some(match (call.name.as_str(), &program) {
                ("import_text", Some(program)) => render(interpreter, program),
                ("import_text", None) => Value::str(text).defined_at(call.spot.at).weakened(Standing::Data),
                _ => self.remembered(interpreter, (file, true), |interpreter| match &program {
                    Some(program) => data::rendered(unit, &render(interpreter, program)).weakened(Standing::Data),
                    None => data::plain(unit, file).weakened(Standing::Data),
                }),
            })
        };
        Value::any_of(files.iter().filter_map(&mut read)).unwrap_or_else(|| Value::unknown(Kind::Any))
    }

    /// The list of sources that the macro writes: each name, in any directory of `files` beside or above the state.
    fn files_switch(&self, call: &Call) -> Value {
        let names = call.argument(0, "source_files").map(Value::items).unwrap_or_default();
        let indent = " ".repeat(call.number(3, "indent_width", 6).unwrap_or(6).clamp(0, 64) as usize);
        let path = self.run.served_path(self.file);
        let directories = ancestors(path).filter(|directory| !directory.is_empty());
        let directories = directories.filter(|it| call.flag(4, "use_subpath", false) || !it.contains('/'));
        let mut list = String::new();
        for directory in directories {
            for name in names.known.iter().flat_map(|(_, name)| name.patterns()) {
                let pattern = format!("{directory}/files/{{switch}}/{}", name.trim_start_matches('/'));
                for file in self.run.find(self.file, &pattern) {
                    list += &format!("\n{indent}- salt://{}", self.run.served_path(file.id()));
                }
            }
        }
        Value::output(vec![Piece::Literal(list.into(), call.spot.at)])
    }
}

impl Scope for Context<'_> {
    fn variable(&self, interpreter: &mut Interpreter<'_>, name: &Name, spot: Spot) -> Option<Value> {
        let path = || self.run.served_path(interpreter.file());
        Some(match name.as_str() {
            "salt" => Value::handle("salt"),
            "pillar" => Value::handle("pillar"),
            "grains" => Value::handle("grains"),
            _ if let Some(value) = self.passed(name) => value,
            "opts" | "proxy" => Value::unknown(Kind::Map),
            "saltenv" => Value::unknown(Kind::Text),
            "tplfile" => Value::str(path()),
            "tpldir" => Value::str(Some(parent(path())).filter(|directory| !directory.is_empty()).unwrap_or(".")),
            "tpldot" => Value::str(parent(path()).replace('/', ".")),
            _ => {
                self.wanted.borrow_mut().insert(name.clone());
                self.checker(interpreter).iter().for_each(|checker| self.check_absent(checker, name, spot.at));
                return self.place(name);
            }
        })
    }

    fn names(&self, _: &Interpreter<'_>) -> Vec<Name> {
        self.passed.iter().flat_map(Value::keys).chain(["grains", "pillar", "salt"].map(Name::new_static)).collect()
    }

    fn fields(&self, _: &Interpreter<'_>, handle: &str) -> Vec<Name> {
        match handle {
            "pillar" => self.run.deployment.pillar.keys().collect(),
            "grains" => grains::names().collect(),
            _ => Vec::new(),
        }
    }

    fn functions(&self, _: &Interpreter<'_>, style: CallStyle) -> Vec<Name> {
        super::references::CATALOGUE.names(style).collect()
    }

    fn template_names(&self, _: &Interpreter<'_>) -> Vec<Name> {
        self.run.unit.names_under(self.run.root)
    }

    fn templates(&self, interpreter: &mut Interpreter<'_>, name: &str) -> Vec<Program> {
        self.files(interpreter.file(), name).into_iter().filter_map(|file| self.run.program(file)).collect()
    }

    fn no_template(&self, interpreter: &Interpreter<'_>, names: &Value, at: Location) {
        if names.standing() <= Standing::Data {
            let paths = Vec::from_iter(names.patterns().iter().map(|name| self.served(at.file, name)));
            self.check_missing(interpreter, &paths, at, true);
        }
    }

    fn key_read(&self, interpreter: &Interpreter<'_>, read: &FieldRead<'_>) {
        self.field_read(interpreter, read);
    }

    fn field_read(&self, interpreter: &Interpreter<'_>, read: &FieldRead<'_>) {
        let Some(checker) = self.checker(interpreter).filter(|_| matches!(read.value.shape(), Shape::Undefined)) else {
            return;
        };
        match read.holder.shape() {
            Shape::Handle(handle) if handle == "pillar" => {
                let usage = checker.reading(read.at).map_or(Usage::Passed, |(_, reading)| reading.usage);
                self.check_key(&checker, (None, read.key), usage, read.at);
            }
            _ => checker.field(read, true),
        }
    }

    fn import(&self, interpreter: &mut Interpreter<'_>, program: &Program) -> Value {
        self.remembered(interpreter, (program.file, false), |interpreter| {
            let module = interpreter.module(program);
            match module.field(FILES_SWITCH).shape() {
                Shape::Function(_) => module.with_field(Some(&FILES_SWITCH.into()), &Value::handle(FILES_SWITCH)),
                _ => module,
            }
        })
    }

    fn field(&self, _: &mut Interpreter<'_>, handle: &str, key: &Value, spot: Spot) -> Option<Value> {
        match handle {
            "pillar" => Some(self.run.pillar(&key.constant()?)),
            "grains" => Some(grains::any(&key.constant()?, spot)),
            _ => None,
        }
    }

    fn call(&self, interpreter: &mut Interpreter<'_>, call: &Call) -> Option<Value> {
        if let Some(checker) = self.checker(interpreter).filter(|_| call.name != FILES_SWITCH) {
            checker.call(call);
            if matches!(call.name.as_str(), "pillar.get" | "salt.pillar.get") {
                self.check_path(&checker, call);
            }
        }
        if call.style != CallStyle::Function {
            return None;
        }
        Some(match call.name.as_str() {
            "import_yaml" | "import_json" | "import_text" => self.import_data(interpreter, call),
            FILES_SWITCH => self.files_switch(call),
            // A method of the dictionary, which unlike the module of that name takes one key and no path.
            "pillar.get" => {
                let found = interpreter.index(&Value::handle("pillar"), &call.subject(), call.spot);
                call.arguments.get(1).map_or(found.clone(), |default| modules::or_default(&found, default))
            }
            _ => return None,
        })
    }
}
