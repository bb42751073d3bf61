//! Custom resources: their properties as typed data, and their actions.

use std::sync::Arc;

use renderlint_parser::ast::{self, Expr, ExprKind, Function, Name, Stmt, Template};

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
    /// `None` when it is analysed without a caller.
    pub at: Option<Location>,
    pub notifies: Vec<Call>,
    methods: Vec<Closure>,
    properties: Vec<Name>,
}

/// The files of one resource: its own, the partials that it uses, and its provider.
struct Definition(Vec<(FileId, Arc<Template>)>);

fn calls<'t>(script: &'t Template, names: &'t [&str]) -> impl Iterator<Item = &'t ast::Call> {
    script.body.iter().filter_map(move |statement| match statement {
        Stmt::Do(Expr { kind: ExprKind::Call(call), .. }) if names.contains(&call.name.as_str()) => Some(&**call),
        _ => None,
    })
}

fn literal(expr: Option<&Expr>) -> Option<&Name> {
    match &expr?.kind {
        ExprKind::Str(text) => Some(text),
        _ => None,
    }
}

fn block_of(call: &ast::Call) -> Option<&Arc<Function>> {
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
        self.calls(&["property", "attribute"])
            .filter_map(|(file, call)| Some((file, literal(call.arguments.first())?, &call.arguments[1..])))
    }

    fn methods(&self) -> Vec<Closure> {
        let own = self.0.iter().flat_map(|(file, script)| methods(&script.body, *file));
        let classes =
            self.calls(&["action_class", "class_eval"]).filter_map(|(file, call)| Some((file, block_of(call)?)));
        own.chain(classes.flat_map(|(file, block)| methods(&block.body, file))).collect()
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
}

impl Property {
    fn is(&self, interpreter: &Interpreter<'_>, name: &str) -> bool {
        self.options.defined_field(name).is_some_and(|value| interpreter.truth(&value) == Truth::Always(true))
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

    fn value(&self, interpreter: &mut Interpreter<'_>, name: &Name, caller: Option<&Resource>) -> Value {
        let is_name = self.is(interpreter, "name_property") || self.is(interpreter, "name_attribute");
        let given = caller.and_then(|caller| caller.get(name).or_else(|| is_name.then(|| caller.name.clone())));
        let value = match (given, self.options.defined_field("default"), caller) {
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
    fn definition(&self, file: FileId) -> Definition {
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

    pub fn property_names(&self, file: FileId) -> Vec<Name> {
        self.definition(file).properties().map(|(_, name, _)| name.clone()).collect()
    }

    /// Runs the actions that a caller asks for. Without one, runs them all with any values that the types allow.
    pub fn run_actions(&self, file: FileId, caller: Option<&Resource>) {
        if self.instances.borrow().iter().any(|instance| instance.file == file) {
            return;
        }
        let definition = self.definition(file);
        let instance = Instance {
            file,
            at: caller.map(|caller| caller.at),
            notifies: caller.map_or_else(Vec::new, |caller| caller.notifies.clone()),
            methods: definition.methods(),
            properties: definition.properties().map(|(_, name, _)| name.clone()).chain(["name".into()]).collect(),
        };
        self.instances.borrow_mut().push(instance);
        let outer = self.open.take();
        self.unit.nested(self.unit.entry(file).at(Default::default()), || {
            let new_resource = self.new_resource(&definition, caller);
            let wanted = caller.map(|caller| self.wanted_actions(&definition, caller));
            for (file, action) in definition.calls(&["action"]) {
                let (Some(name), Some(block)) = (literal(action.arguments.first()), block_of(action)) else { continue };
                if wanted.as_ref().is_none_or(|wanted| wanted.iter().any(|wanted| wanted == name)) {
                    let mut interpreter = self.interpreter(file);
                    interpreter.bind(NEW_RESOURCE, new_resource.clone());
                    interpreter.execute(&block.body);
                }
            }
        });
        self.open.replace(outer);
        self.instances.borrow_mut().pop();
    }

    fn wanted_actions(&self, definition: &Definition, caller: &Resource) -> Vec<String> {
        let mut actions = caller.actions();
        // Another resource will notify it.
        actions.retain(|action| action != "nothing");
        let default = definition.calls(&["default_action"]).chain(definition.calls(&["action"])).next();
        match default.and_then(|(_, call)| call.arguments.first()).filter(|_| actions.is_empty()) {
            Some(Expr { kind: ExprKind::List(names), .. }) => {
                names.iter().filter_map(|name| literal(Some(name))).map(Name::to_string).collect()
            }
            Some(name) => literal(Some(name)).map(Name::to_string).into_iter().collect(),
            None => actions,
        }
    }

    fn new_resource(&self, definition: &Definition, caller: Option<&Resource>) -> Value {
        let unknown = |kind| Value::data(kind);
        let sensitive = caller.map(|caller| caller.get("sensitive").unwrap_or(Value::of(Shape::Bool(false))));
        let mut entries: Vec<(Name, Value)> = vec![
            ("name".into(), caller.map_or_else(|| unknown(Kind::Text), |caller| caller.name.clone())),
            ("sensitive".into(), sensitive.unwrap_or_else(|| unknown(Kind::Bool))),
        ];
        for (file, name, arguments) in definition.properties() {
            let mut interpreter = self.interpreter(file);
            if arguments.iter().any(has_code) {
                interpreter.bind(NEW_RESOURCE, Value::map(entries.clone(), Some(unknown(Kind::Any))));
            }
            let (options, types): (Vec<_>, Vec<_>) = arguments
                .iter()
                .map(|argument| interpreter.expression(argument))
                .partition(|it| it.kind() == Kind::Map);
            let property = Property { types: types.into_iter().next(), options: Value::one_of(options) };
            let at = Location { file, span: arguments.first().map(|first| first.span).unwrap_or_default() };
            let mut value = property.value(&mut interpreter, name, caller).defined_at(at);
            if property.is(&interpreter, "sensitive") && value.kind() != Kind::Null {
                value = value.secret(&Secret::new(Evidence::SensitiveProperty, Some(at)));
            }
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
        let method = instance.methods.iter().rfind(|method| method.function.name == call.name)?.clone();
        drop(instances);
        self.unit.link(call.spot.at, Location { file: method.file, span: method.function.span });
        Some(interpreter.invoke(&method, &call.arguments, &[]))
    }
}
