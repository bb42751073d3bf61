//! Custom resources: their properties as typed data, and their actions.

use std::sync::Arc;

use renderlint_parser::ast::{self, Expr, ExprKind, Function, Name, Stmt, Template};
use renderlint_parser::walk::is_in;

use super::cookbooks::Implementation;
use super::resources::Resource;
use super::run::{Run, methods};
use crate::evidence::Evidence;
use crate::interpreter::{Call, Interpreter, Truth};
use crate::paths::{file_name, join, parent};
use crate::value::{Closure, Kind, Secret, Shape, Standing, Value};
use crate::{FileId, Location};

const NEW_RESOURCE: &str = "new_resource";

/// A custom resource whose actions are running.
pub(super) struct Instance {
    file: FileId,
    /// The name that its caller uses. One file may hold several definitions.
    kind: Option<Name>,
    /// `None` when it is analysed without a caller.
    pub at: Option<Location>,
    pub notifies: Vec<Call>,
    methods: Vec<Closure>,
    properties: Vec<Name>,
    /// Those that have not run yet. One may call another, as `action_create`.
    actions: Vec<Action>,
}

#[derive(Clone)]
struct Action {
    name: Name,
    file: FileId,
    code: Arc<Function>,
}

/// The files of one resource: its own, the partials that it uses, and its provider.
struct Definition(Vec<(FileId, Arc<Template>)>);

pub(super) fn calls<'t>(script: &'t Template, names: &'t [&str]) -> impl Iterator<Item = &'t ast::Call> {
    calls_in(&script.body, names)
}

fn calls_in<'t>(body: &'t [Stmt], names: &'t [&str]) -> impl Iterator<Item = &'t ast::Call> {
    body.iter().filter_map(move |statement| match statement {
        Stmt::Do(Expr { kind: ExprKind::Call(call), .. }) if names.contains(&call.name.as_str()) => Some(&**call),
        _ => None,
    })
}

pub(super) fn literal(expr: Option<&Expr>) -> Option<&Name> {
    match &expr?.kind {
        ExprKind::Str(text) => Some(text),
        _ => None,
    }
}

pub(super) fn block_of(call: &ast::Call) -> Option<&Arc<Function>> {
    match &call.arguments.last()?.kind {
        ExprKind::Lambda(function) => Some(function),
        _ => None,
    }
}

/// Whether a property's options could read the other properties.
fn has_code(options: &Expr) -> bool {
    let is_code = |(_, value): &(Expr, Expr)| matches!(value.kind, ExprKind::Call(_) | ExprKind::Lambda(_));
    matches!(&options.kind, ExprKind::Map(entries) if entries.iter().any(is_code))
}

impl Definition {
    fn calls<'d>(&'d self, names: &'d [&str]) -> impl Iterator<Item = (FileId, &'d ast::Call)> {
        self.0.iter().flat_map(move |(file, script)| calls(script, names).map(|call| (*file, call)))
    }

    fn properties(&self) -> impl Iterator<Item = (FileId, &Name, &[Expr])> {
        // A class may write a property as a method: `def port(arg = nil) = set_or_return(:port, arg, options)`.
        let accessors = self
            .functions()
            .flat_map(|(file, method)| calls_in(&method.body, &["set_or_return"]).map(move |call| (file, call, 2)));
        let all = self.calls(&["property", "attribute"]).map(|(file, call)| (file, call, 1)).chain(accessors);
        all.filter_map(|(file, call, start)| {
            Some((file, literal(call.arguments.first())?, call.arguments.get(start..)?))
        })
    }

    /// Pairs of a new name and the one that it stands for.
    fn aliases(&self) -> impl Iterator<Item = (&Name, &Name)> {
        self.calls(&["alias_method"])
            .filter_map(|(_, call)| literal(call.arguments.first()).zip(literal(call.arguments.get(1))))
    }

    fn functions(&self) -> impl Iterator<Item = (FileId, &Arc<Function>)> {
        self.0.iter().flat_map(|(file, script)| {
            script.body.iter().filter_map(|statement| match statement {
                Stmt::Macro(function) => Some((*file, function)),
                _ => None,
            })
        })
    }

    /// Each `action :name` block, and each method `action_name`.
    fn actions(&self) -> Vec<Action> {
        let blocks = self.calls(&["action"]).filter_map(|(file, call)| {
            Some(Action { name: literal(call.arguments.first())?.clone(), file, code: block_of(call)?.clone() })
        });
        let methods = self.functions().filter_map(|(file, code)| {
            Some(Action { name: code.name.strip_prefix("action_")?.into(), file, code: code.clone() })
        });
        blocks.chain(methods).collect()
    }

    fn methods(&self) -> Vec<Closure> {
        let own = self.0.iter().flat_map(|(file, script)| methods(&script.body, *file));
        let classes =
            self.calls(&["action_class", "class_eval"]).filter_map(|(file, call)| Some((file, block_of(call)?)));
        own.chain(classes.flat_map(|(file, block)| methods(&block.body, file))).collect()
    }
}

fn name_of(caller: Option<&Resource>) -> Value {
    caller.map_or_else(|| Value::data(Kind::Text), |caller| caller.name.clone())
}

fn wanted_actions(definition: &Definition, initialized: &Value, caller: &Resource) -> Vec<String> {
    let mut actions = caller.actions();
    // Another resource will notify it.
    actions.retain(|action| action != "nothing");
    if !actions.is_empty() {
        return actions;
    }
    if let Some(default) = initialized.defined_field("action") {
        return default.each(Value::item_or_self).patterns();
    }
    match definition.calls(&["default_action"]).last().and_then(|(_, call)| call.arguments.first()) {
        Some(Expr { kind: ExprKind::List(names), .. }) => {
            names.iter().filter_map(|name| literal(Some(name))).map(Name::to_string).collect()
        }
        Some(name) => literal(Some(name)).map(Name::to_string).into_iter().collect(),
        None => definition.actions().iter().take(1).map(|action| action.name.to_string()).collect(),
    }
}

/// What a property of this class or with this value can be.
fn of_type(class: &Value) -> Value {
    let Shape::Handle(name) = class.shape() else { return class.clone() };
    Value::unknown(match name.as_str() {
        "String" | "Symbol" => Kind::Text,
        "Integer" | "Float" | "Numeric" | "Fixnum" => Kind::Number,
        "TrueClass" | "FalseClass" => Kind::Bool,
        "Array" => Kind::List,
        "Hash" | "Mash" => Kind::Map,
        _ => Kind::Any,
    })
}

/// A `property` statement, evaluated.
struct Property {
    types: Option<Value>,
    options: Value,
    /// What the class's `initialize` gives it.
    initial: Option<Value>,
}

impl Property {
    fn is(&self, interpreter: &Interpreter<'_>, name: &str) -> bool {
        self.options.defined_field(name).is_some_and(|value| interpreter.truth(&value) == Truth::Always(true))
    }

    /// Whether each of its types is a class of the cookbook's own.
    fn takes_objects(&self) -> bool {
        let is_own = |class: &Value| {
            matches!(class.shape(), Shape::Handle(name) if name != "Object") && of_type(class).kind() == Kind::Any
        };
        self.types.as_ref().is_some_and(|types| types.item_or_self().alternatives().iter().all(is_own))
    }

    /// Anything that a caller may give.
    fn allowed(&self) -> Value {
        let types = self
            .options
            .defined_field("equal_to")
            .or_else(|| self.types.clone())
            .or_else(|| self.options.defined_field("kind_of"));

        types.map_or_else(|| Value::unknown(Kind::Any), |types| types.item_or_self().each(of_type))
    }

    fn value(&self, interpreter: &mut Interpreter<'_>, names: &[&Name], caller: Option<&Resource>) -> Value {
        let is_name = self.is(interpreter, "name_property") || self.is(interpreter, "name_attribute");
        let given = caller.and_then(|caller| {
            names.iter().find_map(|name| caller.get(name)).or_else(|| is_name.then(|| caller.name.clone()))
        });
        let value = match (given, self.initial.clone().or_else(|| self.options.defined_field("default")), caller) {
            (Some(given), ..) => given,
            (None, Some(default), Some(_)) => default,
            (None, Some(default), None) => default.weakened(Standing::Data),
            (None, None, Some(_)) => return Value::of(Shape::Null),
            (None, None, None) => match self.allowed() {
                // Which of several types callers give is not known.
                allowed if allowed.kind() == Kind::Any => Value::data(Kind::Any),
                allowed => allowed.weakened(Standing::Supposed),
            },
        };
        match self.options.defined_field("coerce").as_ref().map(Value::shape) {
            Some(Shape::Function(coerce)) => interpreter.invoke(coerce, &[value], &[]),
            Some(_) => value.weakened(Standing::Vague),
            None => value,
        }
    }
}

impl Run<'_> {
    fn definition(&self, source: &Implementation) -> Definition {
        if !source.parts.is_empty() {
            return Definition(source.parts.iter().map(|file| (*file, self.script(*file))).collect());
        }
        let file = source.file;
        let path = self.unit.path(file);
        let provider = join(parent(path), &format!("../providers/{}", file_name(path)));
        let mut files: Vec<_> = [file].into_iter().chain(self.unit.find(&provider).map(|it| it.id())).collect();
        let mut parts = Vec::new();
        while let Some(&file) = files.get(parts.len()) {
            let script = self.script(file);
            for partial in calls(&script, &["use"]).filter_map(|call| literal(call.arguments.first())) {
                let path = join(parent(self.unit.path(file)), partial.trim_end_matches(".rb"));
                let path = format!("{}/_{}.rb", parent(&path), file_name(&path).trim_start_matches('_'));
                let partial = self.unit.find(&path).map(|partial| partial.id());
                files.extend(partial.filter(|partial| !files.contains(partial)));
            }
            parts.push((file, script));
        }
        parts.rotate_left(1);
        Definition(parts)
    }

    pub fn holds_definitions(&self, source: &Implementation) -> bool {
        file_name(parent(self.unit.path(source.file))) == "definitions"
    }

    pub fn property_names(&self, source: &Implementation) -> Vec<Name> {
        let definition = self.definition(source);
        let own = definition.properties().map(|(_, name, _)| name);
        own.chain(definition.aliases().map(|(alias, _)| alias)).chain(&source.name_property).cloned().collect()
    }

    /// Runs the actions that a caller asks for. Without one, runs them all with any values that the types allow.
    pub fn run_actions(&self, source: &Implementation, caller: Option<&Resource>) {
        let (file, kind) = (source.file, caller.map(|caller| caller.kind.clone()));
        let is_macro = self.holds_definitions(source);
        if self.instances.borrow().iter().any(|it| it.file == file && (!is_macro || it.kind == kind)) {
            return;
        }
        let definition = self.definition(source);
        let own = definition.properties().map(|(_, name, _)| name).chain(&source.name_property);
        let instance = Instance {
            file,
            kind,
            at: caller.map(|caller| caller.at),
            notifies: caller.map_or_else(Vec::new, |caller| caller.notifies.clone()),
            methods: definition.methods(),
            properties: own.cloned().chain((!is_macro).then(|| "name".into())).collect(),
            actions: definition.actions(),
        };
        self.instances.borrow_mut().push(instance);
        let outer = self.open.take();
        self.unit.nested(self.unit.entry(file).at(Default::default()), || {
            if is_macro {
                return self.expand_definitions(file, caller);
            }
            let initialized = self.initialized(&definition, caller);
            let new_resource = self.new_resource(source, &definition, &initialized, caller);
            let wanted = caller.map(|caller| wanted_actions(&definition, &initialized, caller));
            for Action { name, .. } in definition.actions() {
                if wanted.as_ref().is_none_or(|wanted| wanted.iter().any(|wanted| *wanted == name)) {
                    self.run_action(&name, &new_resource);
                }
            }
        });
        self.open.replace(outer);
        self.instances.borrow_mut().pop();
    }

    fn run_action(&self, name: &str, new_resource: &Value) {
        let take = |instance: &mut Instance| instance.actions.extract_if(.., |it| it.name == name).collect();
        let actions: Vec<_> = self.instances.borrow_mut().last_mut().map(take).unwrap_or_default();
        let outer = self.open.take();
        for Action { file, code, .. } in actions {
            let mut interpreter = self.interpreter(file);
            interpreter.bind(NEW_RESOURCE, new_resource.clone());
            interpreter.execute(&code.body);
        }
        self.open.replace(outer);
    }

    /// The instance variables that a resource class's `initialize(name, run_context)` sets, without their `@`.
    fn initialized(&self, definition: &Definition, caller: Option<&Resource>) -> Value {
        let mut entries = Value::map(Vec::new(), None);
        for (file, method) in definition.functions().filter(|(_, method)| method.name == "initialize") {
            let mut interpreter = self.interpreter(file);
            if let Some(name) = method.parameters.first() {
                interpreter.bind(name.name.clone(), name_of(caller));
            }
            interpreter.bind("@name", name_of(caller));
            interpreter.execute(&method.body);
            for (name, value) in interpreter.bindings() {
                if let Some(name) = name.strip_prefix('@').filter(|_| !value.is_unset()) {
                    entries = entries.with_field(Some(&name.into()), &value);
                }
            }
        }
        entries
    }

    fn new_resource(
        &self,
        source: &Implementation,
        definition: &Definition,
        initialized: &Value,
        caller: Option<&Resource>,
    ) -> Value {
        let unknown = |kind| Value::data(kind);
        let sensitive = caller.map(|caller| caller.get("sensitive").unwrap_or(Value::of(Shape::Bool(false))));
        let mut entries: Vec<(Name, Value)> = vec![
            ("name".into(), name_of(caller)),
            ("sensitive".into(), sensitive.unwrap_or_else(|| unknown(Kind::Bool))),
        ];
        if let Some(name) = source.name_property.as_ref().filter(|name| definition.properties().all(|it| it.1 != *name))
        {
            entries.push((name.clone(), caller.and_then(|caller| caller.get(name)).unwrap_or_else(|| name_of(caller))));
        }
        for (file, name, arguments) in definition.properties() {
            let mut interpreter = self.interpreter(file);
            if arguments.iter().any(has_code) {
                interpreter.bind(NEW_RESOURCE, Value::map(entries.clone(), Some(unknown(Kind::Any))));
            }
            let (options, types): (Vec<_>, Vec<_>) = arguments
                .iter()
                .map(|argument| interpreter.expression(argument))
                .partition(|it| it.kind() == Kind::Map);
            let property = Property {
                types: types.into_iter().next(),
                options: Value::one_of(options),
                initial: initialized.defined_field(name),
            };
            let aliases = definition.aliases().filter(|(_, old)| *old == name).map(|(alias, _)| alias);
            let names: Vec<_> = [name].into_iter().chain(aliases).collect();
            let at = Location { file, span: arguments.first().map(|first| first.span).unwrap_or_default() };
            let mut value = property.value(&mut interpreter, &names, caller).defined_at(at);
            // A helper object is marked so that Chef does not print it whole. What its methods give is no secret.
            let is_new = |expr: &Expr| matches!(&expr.kind, ExprKind::Call(call) if call.name == "new");
            let is_object =
                property.takes_objects() || value.kind() == Kind::Any && arguments.iter().any(|it| is_in(it, &is_new));
            if property.is(&interpreter, "sensitive") && value.kind() != Kind::Null && !is_object {
                value = value.secret(&Secret::new(Evidence::SensitiveProperty, Some(at)));
            }
            if caller.is_none() {
                let resource = file_name(self.unit.path(source.file)).trim_end_matches(".rb");
                value = value.into_input(&format!("{resource}.{name}").into());
            }
            // A class may declare its parent's property anew.
            entries.retain(|(earlier, _)| earlier != name);
            entries.push((name.clone(), value.named(name, None, self.unit.policy)));
        }
        let all = Value::map(entries.clone(), None);
        entries.extend(["to_hash", "to_h"].map(|name| (name.into(), all.clone())));
        Value::map(entries, Some(unknown(Kind::Any)))
    }

    /// A method or property of the running custom resource, called by its bare name.
    pub fn own_method(&self, interpreter: &mut Interpreter<'_>, call: &Call) -> Option<Value> {
        let instances = self.instances.borrow();
        let instance = instances.last()?;
        if call.arguments.is_empty() && instance.properties.contains(&call.name) {
            return Some(interpreter.field(&interpreter.local(NEW_RESOURCE)?, &call.name, call.spot));
        }
        let method = instance.methods.iter().rfind(|method| method.function.name == call.name).cloned();
        drop(instances);
        if let Some(action) =
            call.name.strip_prefix("action_").filter(|_| call.arguments.is_empty() && method.is_none())
        {
            if !interpreter.is_trial() {
                self.run_action(action, &interpreter.local(NEW_RESOURCE)?);
            }
            return Some(Value::vague(Kind::Any));
        }
        let method = method?;
        self.unit.link(call.spot.at, Location { file: method.file, span: method.function.span });
        Some(interpreter.invoke(&method, &call.arguments, &[]))
    }
}
