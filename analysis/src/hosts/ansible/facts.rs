//! Variables that tasks set: `set_fact`, `register` and `include_vars`.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use renderlint_parser::ast::Name;
use rustc_hash::FxHashMap;

use super::arguments::{Argument, Module};
use super::datum::{Datum, is_encrypted};
use super::frame::{Context, Frame};
use super::layout::is_yaml;
use crate::interpreter::Truth;
use crate::value::{Alphabet, Kind, Read, Source, Spot, Standing, Value};
use crate::{FileId, Location};

/// How many of the tasks that may have set a name are looked at, from the last one back.
const MAX_SETTERS: usize = 16;

/// Programs that give another output each time.
const VOLATILE_PROGRAMS: &[(&str, Source)] = &[
    ("date", Source::Clock),
    ("uptime", Source::Clock),
    ("uuidgen", Source::Random),
    ("pwgen", Source::Random),
    ("mktemp", Source::Random),
    ("openssl rand", Source::Random),
];

/// They are evaluated only when something uses them.
#[derive(Default)]
pub(super) struct Facts {
    by_name: RefCell<FxHashMap<Name, Vec<Rc<Fact>>>>,
    count: Cell<usize>,
    has_vault: Cell<bool>,
    /// The names that each role's tasks set, wherever they are.
    of_roles: RefCell<FxHashMap<usize, Rc<FxHashMap<Name, Location>>>>,
}

struct Fact {
    /// How many came before it.
    position: usize,
    /// The task's.
    frame: Rc<Frame>,
    setter: Setter,
    /// It hides all earlier values.
    is_certain: bool,
    value: OnceCell<Option<Value>>,
}

enum Setter {
    SetFact(Argument),
    Register(Module),
    /// Evaluated where it is used, as any other variable.
    Included(Datum),
}

impl Facts {
    pub fn len(&self) -> usize {
        self.count.get()
    }

    pub fn has_vault(&self) -> bool {
        self.has_vault.get()
    }
}

impl Context<'_> {
    fn set(&self, name: &str, setter: Setter, is_certain: bool) {
        let facts = &self.run.facts;
        let is_conditional =
            |holder: &Datum| holder.node.get("when").is_some() || super::loops::source(holder).is_some();
        let is_certain = is_certain && !self.holders().any(is_conditional);
        let position = facts.count.replace(facts.len() + 1);
        let fact = Fact { position, frame: self.frame.clone(), setter, is_certain, value: OnceCell::new() };
        self.run.memory.shadow(name);
        facts.by_name.borrow_mut().entry(name.into()).or_default().push(Rc::new(fact));
    }

    pub fn set_facts(&self, module: &Module) {
        for (name, argument) in module.arguments().filter(|(name, _)| *name != "cacheable") {
            self.set(name, Setter::SetFact(argument), true);
        }
    }

    pub fn register(&self, name: &str, module: &Module) {
        self.set(name, Setter::Register(module.clone()), true);
    }

    /// `is_certain` when this file is the only one that the task can mean.
    pub fn include_vars(&self, file: FileId, under: Option<&str>, is_certain: bool) {
        if is_encrypted(self.run.unit.file(file).text()) {
            self.run.facts.has_vault.set(true);
        }
        let Some(variables) = Datum::read(self.run.unit, file) else { return };
        match under {
            Some(name) => self.set(name, Setter::Included(variables), is_certain),
            None => variables.entries().for_each(|(name, value)| self.set(name, Setter::Included(value), is_certain)),
        }
    }

    /// What the tasks so far may have left in `name`, which was `earlier` before them.
    pub fn with_facts(&self, name: &Name, earlier: impl FnOnce() -> Option<Value>) -> Option<Value> {
        let setters: Vec<Rc<Fact>> = self.run.facts.by_name.borrow().get(name).map_or_else(Vec::new, |all| {
            let seen = all.partition_point(|fact| fact.position < self.frame.horizon);
            all[..seen].iter().rev().take(MAX_SETTERS).cloned().collect()
        });
        let mut values = Vec::new();
        let is_hidden = setters.iter().any(|fact| {
            values.extend(self.fact(name, fact));
            fact.is_certain
        });
        if !is_hidden {
            // A task that sets a variable under a condition most often fills in one that is missing.
            let is_empty = |value: &Value| matches!(value.kind(), Kind::Null) && !values.is_empty();
            let earlier = earlier().map(|all| {
                all.each(|one| one.clone().weakened(if is_empty(one) { Standing::Supposed } else { Standing::Fixed }))
            });
            values.extend(earlier);
        }
        (!values.is_empty()).then(|| Value::one_of(values).weakened(Standing::Data))
    }

    fn fact(&self, name: &Name, fact: &Fact) -> Option<Value> {
        if let Some(known) = fact.value.get() {
            return known.clone();
        }
        let task = Context { run: self.run, frame: fact.frame.clone() };
        let value = match &fact.setter {
            Setter::Included(datum) => return Some(self.guarded(datum)),
            Setter::Register(module) => Some(task.result(name, module)),
            Setter::SetFact(argument) => task.fact_value(argument),
        };
        fact.value.get_or_init(|| value).clone()
    }

    fn fact_value(&self, argument: &Argument) -> Option<Value> {
        let (pass, order) = self.any_pass();
        let (truth, value) =
            pass.when_reached(argument.datum.file, |interpreter| pass.evaluate_with(interpreter, argument))?;
        let value = if value.kind() == Kind::List { value.depending_on(&order) } else { value };
        Some(value.weakened(if truth == Truth::Today(false) { Standing::Supposed } else { Standing::Data }))
    }

    /// What `register` keeps.
    fn result(&self, name: &Name, module: &Module) -> Value {
        let unknown = || Value::unknown(Kind::Any).weakened(Standing::Data).defined_at(module.at);
        let record = |fields: Vec<(&str, Value)>| {
            Value::map(fields.into_iter().map(|(key, value)| (key.into(), value)).collect(), Some(unknown()))
        };
        // The target's state is most often read in order to be written down, so it is only worth a note.
        let read = |source, expected| Read { expected, ..Read::new(source, name, Spot::at(module.at)) };
        let result = match module.name() {
            "command" | "shell" | "raw" | "script" | "win_command" | "win_shell" => {
                let why = "a command's output can hold any character";
                let source = self.volatility(module);
                let output = Value::spelled_with(Alphabet::Any { why, lines: false }).defined_at(module.at);
                let output = output.reading(read(source.unwrap_or(Source::Command), source.is_none()));
                let lines = Value::list(Vec::new(), Some(output.clone()));
                record(vec![("stdout", output), ("stdout_lines", lines), ("rc", Value::unknown(Kind::Number))])
            }
            "slurp" => record(vec![("content", Value::spelled_with(Alphabet::BASE64))]),
            "uri" => {
                let body = unknown().reading(read(Source::Live, true));
                record(vec![("json", body.clone()), ("content", body)])
            }
            "find" => {
                let files = Value::list(Vec::new(), Some(unknown()));
                record(vec![("files", files.reading(read(Source::DirectoryOrder, false)))])
            }
            _ => unknown(),
        };
        match self.frame.holder.as_ref().and_then(super::loops::source) {
            Some(_) => record(vec![("results", Value::list(Vec::new(), Some(result)))]),
            None => result,
        }
    }

    /// The clock or chance, when a command reads it on every run.
    fn volatility(&self, module: &Module) -> Option<Source> {
        if module.argument("creates").is_some() || self.holders().any(|holder| holder.node.get("when").is_some()) {
            return None;
        }
        let words = module.free_words("cmd argv");
        let program = crate::paths::file_name(words.first()?.text());
        let with_verb = format!("{program} {}", words.get(1).map_or("", Argument::text));
        VOLATILE_PROGRAMS.iter().find(|(known, _)| *known == program || *known == with_verb).map(|(_, source)| *source)
    }

    /// An unknown value, if any task of the role sets the name. Its tasks may have run before the present one.
    pub fn set_by_role(&self, role: usize, name: &str) -> Option<Value> {
        let (unit, directory) = (self.run.unit, &self.run.repository.roles[role].directory);
        let index = || {
            let mut names = FxHashMap::default();
            for file in unit.snapshot.under(&format!("{directory}/tasks")).filter(|file| is_yaml(file.path())) {
                if unit.file(file.id()).text().contains("set_fact") {
                    Datum::try_read(unit, file.id()).iter().for_each(|tasks| collect_names(tasks, &mut names));
                }
            }
            Rc::new(names)
        };
        let at = *self.run.facts.of_roles.borrow_mut().entry(role).or_insert_with(index).get(name)?;
        Some(Value::unknown(Kind::Any).defined_at(at))
    }
}

fn collect_names(tasks: &Datum, names: &mut FxHashMap<Name, Location>) {
    for task in tasks.listed() {
        super::walk::BLOCKS.iter().filter_map(|key| task.get(key)).for_each(|inner| collect_names(&inner, names));
        if let Some(module) = Module::of(&task).filter(|module| module.name() == "set_fact") {
            names.extend(module.arguments().map(|(name, argument)| (name.into(), argument.datum.at())));
        }
    }
}
