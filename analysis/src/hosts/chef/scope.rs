//! What names mean in a recipe, a custom resource or a template.

use renderlint_parser::ast::{self, CallStyle, Name};
use renderlint_parser::ruby::ATTRIBUTES;

use super::attributes;
use super::run::Run;
use super::templates::VARIABLES;
use crate::Location;
use crate::interpreter::{Call, FieldRead, Interpreter, Scope};
use crate::libraries::operations::logic;
use crate::libraries::ruby;
use crate::value::{Kind, Shape, Spot, Standing, Value};

impl Scope for Run<'_> {
    fn fields(&self, interpreter: &Interpreter<'_>, handle: &str) -> Vec<Name> {
        interpreter.local(ATTRIBUTES).iter().filter(|_| handle == "node").flat_map(Value::keys).collect()
    }

    fn template_names(&self, _: &Interpreter<'_>) -> Vec<Name> {
        let directories = self.cookbook().map(|cookbook| format!("{}/templates", cookbook.root));
        let names = directories.iter().flat_map(|directory| self.unit.names_under(directory));
        names.map(|name| name.strip_prefix("default/").map_or(name.clone(), Name::from)).collect()
    }

    fn variable(&self, interpreter: &mut Interpreter<'_>, name: &Name, spot: Spot) -> Option<Value> {
        match name.as_str() {
            "node" | "@node" => Some(Value::handle("node")),
            "@new_resource" if self.rendering.borrow().is_empty() => interpreter.local("new_resource"),
            _ => match name.strip_prefix('@') {
                Some(key) => {
                    let variables = interpreter.local(VARIABLES)?;
                    self.misspelt_variable(interpreter, &variables, name, spot.at)
                        .into_iter()
                        .for_each(|it| interpreter.report(it));
                    Some(variables.field(key))
                }
                None => ruby::constant(name),
            },
        }
    }

    fn names(&self, interpreter: &Interpreter<'_>) -> Vec<Name> {
        let given = interpreter.local(VARIABLES);
        given.iter().flat_map(Value::keys).map(|name| format!("@{name}").into()).chain(["node".into()]).collect()
    }

    fn field(&self, interpreter: &mut Interpreter<'_>, handle: &str, key: &Value, spot: Spot) -> Option<Value> {
        let known = (handle == "node").then(|| attributes::of_node(interpreter, key, spot)).flatten();
        Some(known.unwrap_or_else(|| Value::data(Kind::Any)))
    }

    fn key_read(&self, interpreter: &Interpreter<'_>, read: &FieldRead<'_>) {
        self.misspelt_attribute(interpreter, read).into_iter().for_each(|it| interpreter.report(it));
    }

    fn call_written(&self, interpreter: &Interpreter<'_>, call: &ast::Call, at: Location) {
        if call.style == CallStyle::Function && call.arguments.is_empty() {
            self.bare_word(interpreter, &call.name, at).into_iter().for_each(|it| interpreter.report(it));
        }
    }

    fn call(&self, interpreter: &mut Interpreter<'_>, call: &Call) -> Option<Value> {
        if let Some(answer) = self.file_test(call) {
            return Some(answer);
        }
        if call.style != CallStyle::Function {
            return None;
        }
        if let Some(value) = self.property(interpreter, call).or_else(|| self.own_method(interpreter, call)) {
            return Some(value);
        }
        match call.name.as_str() {
            "include_recipe" | "include_attribute" => return Some(self.include_named(interpreter, call)),
            "data_bag_item" | "Chef::DataBagItem.load" => return Some(self.data_bag_item(call)),
            "render" if !self.rendering.borrow().is_empty() => return Some(self.partial(interpreter, call)),
            _ => {}
        }
        if interpreter.engine.functions.find(&call.name, call.style).is_some()
            || self.unit.policy.function(&call.name).is_some()
        {
            return None;
        }
        let (owner, name) = call.name.rsplit_once('.').map_or((None, &*call.name), |(owner, name)| (Some(owner), name));
        match (owner, name) {
            (Some("node"), "read" | "read!" | "dig") => Some(
                call.arguments
                    .iter()
                    .fold(Value::handle("node"), |whole, key| interpreter.index(&whole, key, call.spot)),
            ),
            (Some("node"), "fetch") => {
                let found = interpreter.index(&Value::handle("node"), &call.subject(), call.spot);
                Some(call.after(1).iter().fold(found, |found, fallback| logic::defined_or(&found, fallback)))
            }
            _ if name.ends_with('?') => Some(Value::unknown(Kind::Bool)),
            _ => self.resource(interpreter, call).or_else(|| {
                let module = owner.filter(|owner| *owner != "node").and_then(|owner| owner.rsplit("::").next());
                let method = self.library_method(module, name)?;
                self.unit.link(call.spot.at, self.unit.entry(method.file).at(method.function.span));
                // A library changes its arguments in place more often than we can follow.
                Some(interpreter.invoke(&method, &call.arguments, &[]).weakened(Standing::Data))
            }),
        }
    }
}

impl Run<'_> {
    /// Another cookbook's recipe is that cookbook's own work.
    fn include_named(&self, interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
        let part = if call.name == "include_recipe" { "recipes" } else { "attributes" };
        let from = self.repository.owner(self.unit, interpreter.file());
        for name in call.arguments.iter().flat_map(Value::patterns) {
            let (cookbook, stem) = name.split_once("::").unwrap_or((&name, "default"));
            let owner = from.and_then(|from| {
                if cookbook.is_empty() { Some(from) } else { self.repository.named(self.unit, from, cookbook) }
            });
            let path = owner.map(|owner| format!("{}/{part}/{stem}.rb", self.repository.cookbooks[owner].root));
            let Some(file) = path.and_then(|path| self.unit.find(&path)) else { continue };
            self.unit.link(call.spot_of(0).at, file.at(Default::default()));
            if (owner == self.index || part == "attributes") && !interpreter.is_trial() {
                self.keep_attributes(interpreter);
                self.include(file.id());
                interpreter.bind(ATTRIBUTES, self.attributes.borrow().clone());
            }
        }
        Value::of(Shape::Null)
    }
}
