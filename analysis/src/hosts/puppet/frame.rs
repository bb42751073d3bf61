//! The scope of one class, defined type or function while it runs.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use renderlint_parser::ast::{self, Name, Stmt};
use renderlint_parser::puppet::{DefinitionKind, TypedParameter};
use smol_str::format_smolstr;

use super::catalog::{Catalog, Defined};
use super::engines::EPP;
use super::hiera::Found;
use super::resources::Attribute;
use super::{facts, sensitive, types};
use crate::interpreter::{Call, Interpreter, Scope};
use crate::value::{Alphabet, Condition, Kind, Shape, Spot, Standing, Value};
use crate::{FileId, Location};

/// Variables by their names with the `$`, and those of the class that they inherit from.
#[derive(Default)]
pub(super) struct Variables {
    pub own: Vec<(Name, Value)>,
    pub parent: Option<Rc<Variables>>,
}

impl Variables {
    pub fn get(&self, name: &str) -> Option<Value> {
        let own = self.own.iter().rev().find(|(known, _)| known.strip_prefix('$') == Some(name));
        own.map(|(_, value)| value.clone()).or_else(|| self.parent.as_ref()?.get(name))
    }

    /// Without the `$`.
    pub fn names(&self) -> impl Iterator<Item = Name> {
        let all = std::iter::successors(Some(self), |variables| variables.parent.as_deref());
        all.flat_map(|variables| &variables.own).filter_map(|(name, _)| Some(name.strip_prefix('$')?.into()))
    }
}

pub(super) struct Frame<'a> {
    pub catalog: &'a Catalog<'a>,
    pub file: FileId,
    pub defined: Option<Defined>,
    pub world: u32,
    /// False when it runs only for the sake of its variables.
    pub declares: bool,
    /// The declarations that led here, outermost first.
    pub via: Vec<Location>,
    /// What must hold for them to be reached.
    pub reached: Condition,
    /// How many functions are running.
    pub calls: usize,
    /// Where its resource defaults are kept.
    pub defaults: usize,
    pub inherited: OnceCell<Rc<Variables>>,
    /// What a function's `return` gave.
    pub returned: RefCell<Vec<Value>>,
}

impl<'a> Frame<'a> {
    /// For code outside any definition.
    pub fn new(catalog: &'a Catalog<'a>, file: FileId) -> Self {
        let (defined, world, via, calls, defaults, inherited, returned) = Default::default();
        let reached = Condition::Always(true);
        Self { catalog, file, defined, world, declares: true, via, reached, calls, defaults, inherited, returned }
    }

    pub fn of(catalog: &'a Catalog<'a>, defined: &Defined) -> Self {
        let class = (defined.kind == DefinitionKind::Class).then_some(&defined.name);
        let defaults = catalog.declared.borrow_mut().defaults_of(class);
        Self { defined: Some(defined.clone()), defaults, ..Self::new(catalog, defined.file) }
    }

    pub fn interpreter(&self) -> Interpreter<'_> {
        Interpreter::new(self.catalog.unit, &EPP, self, self.file).reached_where(self.reached.clone())
    }

    pub fn run(&self, code: &[Stmt]) -> Option<Value> {
        self.interpreter().execute(code)
    }

    /// Runs the definition with the arguments of a declaration or call. Gives its last value.
    pub fn enter(&self, arguments: &[Attribute]) -> Option<Value> {
        let (defined, catalog) = (self.defined.as_ref()?, self.catalog);
        let mut interpreter = self.interpreter();
        self.publish(&interpreter);
        catalog.unit.nested(defined.at(), || {
            if let Some(parent) =
                defined.parent.as_ref().and_then(|name| catalog.definition(name, DefinitionKind::Class))
            {
                self.inherited.get_or_init(|| catalog.class_variables(self.world, &parent));
                catalog.declared.borrow_mut().inherit_defaults(self.defaults, &parent.name);
            }
            let given = |name: &str| arguments.iter().rfind(|argument| argument.key == name).map(|found| &found.value);
            let title = match defined.kind {
                DefinitionKind::Class => Value::str(defined.name.clone()),
                _ => given("title").cloned().unwrap_or_else(|| Value::data(Kind::Text)),
            };
            interpreter.bind("$name", given("name").unwrap_or(&title).clone());
            interpreter.bind("$title", as_identifier(title));
            for parameter in &defined.parameters {
                let value = self.parameter(&mut interpreter, parameter, given(&parameter.name[1..]));
                let at = Location { file: self.file, span: parameter.span };
                interpreter.bind_at(parameter.name.clone(), interpreter.as_set(&parameter.name, value), at);
            }
            let last = interpreter.execute(&defined.body);
            self.publish(&interpreter);
            last
        })?
    }

    fn parameter(&self, interpreter: &mut Interpreter<'_>, parameter: &TypedParameter, given: Option<&Value>) -> Value {
        let at = Location { file: self.file, span: parameter.span };
        let value = or_default(given, || {
            let key = self.class().map(|class| format_smolstr!("{class}::{}", &parameter.name[1..]));
            let data = key.and_then(|key| self.catalog.lookup(&key));
            let default = parameter.default.as_ref().map(|default| interpreter.expression(default));
            Found::or_default(data, default).weakened(Standing::Data)
        });
        let declared = parameter.declared.as_ref().map(|declared| interpreter.expression(declared));
        let declared = declared.filter(|declared| {
            // What takes a file's content allows `Sensitive` for the few callers that have a secret.
            !parameter.name.ends_with("content") || sensitive::is_wrapped(self.catalog.sample(declared).subject())
        });
        let value = self.typed(value.defined_at(at), declared.as_ref());
        let value = match &self.defined {
            // Hiera can set what a declaration leaves out, but only for a class.
            Some(own) if given.is_none() && (self.class().is_some() || self.via.is_empty() && self.calls == 0) => {
                value.into_input(&format_smolstr!("{}::{}", own.name, &parameter.name[1..]))
            }
            _ => match given {
                Some(given)
                    if given.basis().is_some() && given.alternatives().iter().all(|it| it.kind() != Kind::Null) =>
                {
                    value.based_like(given)
                }
                _ => value,
            },
        };
        value.named(&parameter.name, Some(at), self.catalog.unit.policy)
    }

    pub fn typed(&self, value: Value, declared: Option<&Value>) -> Value {
        declared.map_or(value.clone(), |declared| types::conform(&value, &self.catalog.sample(declared)))
    }

    fn class(&self) -> Option<&Name> {
        self.defined.as_ref().filter(|defined| defined.kind == DefinitionKind::Class).map(|class| &class.name)
    }

    pub fn variables(&self, interpreter: &Interpreter<'_>) -> Rc<Variables> {
        Rc::new(Variables { own: interpreter.narrowed_bindings(), parent: self.inherited.get().cloned() })
    }

    /// Lets other code see what a class has set so far.
    pub fn publish(&self, interpreter: &Interpreter<'_>) {
        if let Some(class) = self.class() {
            self.catalog.classes.borrow_mut().insert((self.world, class.clone()), self.variables(interpreter));
        }
    }

    /// A variable that is not local, by its name without the `$`.
    pub fn outer_variable(&self, name: &str, spot: Spot) -> Option<Value> {
        let bare = name.trim_start_matches("::");
        let of_class = bare.rsplit_once("::").and_then(|(class, name)| {
            let class = self.catalog.definition(class, DefinitionKind::Class)?;
            self.catalog.link_parameter(&class, name, spot.at);
            self.catalog.class_variables(self.world, &class).get(name)
        });
        let module =
            || self.defined.as_ref()?.name.split("::").next().filter(|_| name == "module_name").map(Value::str);
        of_class.or_else(|| self.inherited.get()?.get(name)).or_else(module).or_else(|| facts::variable(bare, spot))
    }
}

/// A resource's title is no free text, whatever the word suggests.
pub(super) fn as_identifier(title: Value) -> Value {
    title.with(|facts| facts.alphabet = Alphabet::Opaque)
}

/// An argument of `undef` asks for the default.
pub(super) fn or_default(given: Option<&Value>, default: impl FnOnce() -> Value) -> Value {
    let set = given.iter().flat_map(|given| given.alternatives()).filter(|value| value.kind() != Kind::Null);
    let mut values: Vec<_> = set.cloned().collect();
    if values.is_empty() || given.is_some_and(|given| given.alternatives().len() > values.len()) {
        values.push(default());
    }
    Value::one_of(values)
}

impl Scope for Frame<'_> {
    fn template_names(&self, _: &Interpreter<'_>) -> Vec<Name> {
        let Catalog { unit, part, .. } = self.catalog;
        let names = unit.names_under(&format!("{}/templates", part.root));
        names.iter().map(|name| format_smolstr!("{}/{name}", part.module)).collect()
    }

    fn variable(&self, interpreter: &mut Interpreter<'_>, name: &Name, spot: Spot) -> Option<Value> {
        let name = name.strip_prefix('$')?;
        match name.trim_start_matches("::").rsplit_once("::") {
            Some((class, own)) if self.class().is_some_and(|running| running == class) => {
                interpreter.local(&format!("${own}")).or_else(|| self.outer_variable(own, spot))
            }
            Some((class, _)) => {
                if !self.catalog.classes.borrow().contains_key(&(0, class.into())) && !interpreter.is_trial() {
                    self.publish(interpreter);
                }
                self.outer_variable(name, spot)
            }
            None => self.outer_variable(name, spot),
        }
    }

    fn field(&self, _: &mut Interpreter<'_>, handle: &str, key: &Value, spot: Spot) -> Option<Value> {
        let key = key.constant().filter(|_| !matches!(key.shape(), Shape::OneOf(_)));
        facts::is_tree(handle).then(|| facts::field(handle, key.as_deref(), spot))
    }

    fn call_written(&self, _: &Interpreter<'_>, call: &ast::Call, at: Location) {
        self.catalog.names.note_keys(call, at);
    }

    fn call(&self, interpreter: &mut Interpreter<'_>, call: &Call) -> Option<Value> {
        self.declaration(interpreter, call)
            .or_else(|| self.template_call(interpreter, call))
            .or_else(|| self.function(interpreter, call))
    }
}
