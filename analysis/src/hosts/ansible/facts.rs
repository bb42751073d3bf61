//! Variables that tasks set: `set_fact`, `register` and `include_vars`.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use renderlint_parser::ast::Name;
use rustc_hash::FxHashMap;

use super::arguments::{Argument, Module};
use super::datum::{Datum, is_encrypted};
use super::frame::{Context, Frame};
use super::layout::is_yaml;
use super::variables::is_placeholder;
use crate::interpreter::Truth;
use crate::tracker::Shared;
use crate::value::{Kind, Standing, Value};
use crate::{FileId, Location, limits};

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
    hides: Hides,
    value: OnceCell<Shared<Option<Value>>>,
}

/// Where a fact takes the place of all earlier values.
enum Hides {
    Nowhere,
    /// In the block, include or pass whose condition it shares.
    Within(Rc<Frame>),
    Everywhere,
}

enum Setter {
    SetFact(Argument),
    Register(Value),
    /// Evaluated where it is used, as any other variable.
    Included(Datum),
}

impl Facts {
    pub fn len(&self) -> usize {
        self.count.get()
    }

    pub fn names(&self) -> Vec<Name> {
        self.by_name.borrow().keys().cloned().collect()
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
        let outward = || std::iter::successors(Some(&self.frame), |frame| frame.parent.as_ref());
        let hides = match outward().position(|frame| frame.holder.as_ref().is_some_and(is_conditional)) {
            _ if !is_certain => Hides::Nowhere,
            None => Hides::Everywhere,
            Some(0) => Hides::Nowhere,
            Some(depth) => outward().nth(depth - 1).cloned().map_or(Hides::Nowhere, Hides::Within),
        };
        let position = facts.count.replace(facts.len() + 1);
        let fact = Fact { position, frame: self.frame.clone(), setter, hides, value: OnceCell::new() };
        self.run.memory.shadow(name, false);
        facts.by_name.borrow_mut().entry(name.into()).or_default().push(Rc::new(fact));
    }

    pub fn set_facts(&self, module: &Module) {
        for (name, argument) in module.arguments().filter(|(name, _)| *name != "cacheable") {
            self.set(name, Setter::SetFact(argument), true);
        }
    }

    pub fn register(&self, name: &str, module: &Module) {
        self.note_stat(name, module);
        self.set(name, Setter::Register(self.result(name, module)), true);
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

    /// The task that registers the name, if no other has set it so far.
    pub fn registering(&self, name: &Name) -> Option<Self> {
        let by_name = self.run.facts.by_name.borrow();
        let first = by_name.get(name)?.first().filter(|fact| matches!(fact.setter, Setter::Register(_)))?;
        (self.facts_seen(name) == 1).then(|| Self { run: self.run, frame: first.frame.clone() })
    }

    /// How many tasks before this frame set the name.
    pub fn facts_seen(&self, name: &Name) -> usize {
        let seen = |all: &Vec<Rc<Fact>>| all.partition_point(|fact| fact.position < self.frame.horizon);
        self.run.facts.by_name.borrow().get(name).map_or(0, seen)
    }

    /// The last of those `seen` tasks that has surely run, if this frame runs.
    pub fn sure_fact(&self, name: &Name, seen: usize) -> Option<usize> {
        let is_sure = |fact: &Rc<Fact>| match &fact.hides {
            Hides::Nowhere => false,
            Hides::Within(scope) => self.frames().any(|frame| std::ptr::eq(frame, &**scope)),
            Hides::Everywhere => true,
        };
        self.run.facts.by_name.borrow().get(name)?[..seen].iter().rposition(is_sure)
    }

    /// What the tasks so far may have left in `name`, which was `earlier` before them.
    pub fn with_facts(&self, name: &Name, earlier: impl FnOnce() -> Option<Value>) -> Option<Value> {
        let seen = self.facts_seen(name);
        let sure = self.sure_fact(name, seen);
        let first = sure.unwrap_or(0);
        let latest = |all: &Vec<Rc<Fact>>| all[first..seen].iter().rev().take(limits::SETTERS.most).cloned().collect();
        let setters: Vec<Rc<Fact>> = self.run.facts.by_name.borrow().get(name).map_or_else(Vec::new, latest);
        let mut values = Vec::new();
        for fact in &setters {
            values.extend(self.fact(fact).map(|value| beneath(&values, value)));
        }
        values.extend((seen - first > setters.len()).then(|| Value::past(limits::SETTERS)));
        if sure.is_none() {
            values.extend(earlier().map(|value| beneath(&values, value)));
        }
        Some(Value::any_of(values)?.weakened(Standing::Data).widened())
    }

    fn fact(&self, fact: &Fact) -> Option<Value> {
        if let Some(known) = fact.value.get() {
            return self.run.unit.reuse(known);
        }
        let task = Context { run: self.run, frame: fact.frame.clone() };
        let value = match &fact.setter {
            Setter::Included(datum) => return Some(self.guarded(datum)),
            Setter::Register(result) => return Some(result.clone()),
            // It rests on what its own task saw, which no later frame can change.
            Setter::SetFact(argument) => {
                self.run.unit.share(|| self.run.memory.tracking(|| task.fact_value(argument)).1)
            }
        };
        self.run.unit.reuse(fact.value.get_or_init(|| value))
    }

    fn fact_value(&self, argument: &Argument) -> Option<Value> {
        let (pass, order) = self.any_pass();
        let (truth, value) =
            pass.when_reached(argument.datum.file, |interpreter| pass.evaluate_with(interpreter, argument))?;
        let value = if value.kind() == Kind::List { value.depending_on(&order) } else { value };
        Some(value.weakened(if truth == Truth::Today(false) { Standing::Supposed } else { Standing::Data }))
    }

    /// An unknown value, if any task of the role sets the name. Its tasks may have run before the present one.
    pub fn set_by_role(&self, role: usize, name: &str) -> Option<Value> {
        let (unit, directory) = (self.run.unit, &self.run.repository.roles[role].directory);
        let index = || {
            let mut names = FxHashMap::default();
            for file in unit.under(&format!("{directory}/tasks")).filter(|file| is_yaml(file.path())) {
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

/// A task that sets a variable under a condition most often fills in one that is missing or was reset.
fn beneath(later: &[Value], earlier: Value) -> Value {
    let is_filled = |value: &Value| is_placeholder(value) && !later.iter().all(is_placeholder);
    earlier.each(|one| if is_filled(one) { one.clone().weakened(Standing::Supposed) } else { one.clone() })
}

fn collect_names(tasks: &Datum, names: &mut FxHashMap<Name, Location>) {
    for task in tasks.listed() {
        super::walk::BLOCKS.iter().filter_map(|key| task.get(key)).for_each(|inner| collect_names(&inner, names));
        if let Some(module) = Module::of(&task).filter(|module| module.name() == "set_fact") {
            names.extend(module.arguments().map(|(name, argument)| (name.into(), argument.datum.at())));
        }
    }
}
