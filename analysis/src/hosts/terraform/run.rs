//! One root module with all that it calls. Each name is evaluated once, when it is first needed.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use renderlint_parser::ast::{Expr, Name};
use renderlint_parser::hcl::Block;
use smol_str::format_smolstr;

use super::conditions::Guard;
use super::documents::Documents;
use super::modules::{self, Module, Repository};
use super::references::Closed;
use super::scope::InModule;
use super::sinks::{matters, may_render};
use crate::hosts::memo::Memo;
use crate::interpreter::{Interpreter, Truth};
use crate::libraries::hcl::{ENGINE, pair_behaviour, vague};
use crate::unit::Unit;
use crate::value::{Condition, Kind, Reads, Shape, Standing, Value, representatives};
use crate::{FileId, Location, limits, paths};

pub(super) struct RootPlan<'a> {
    pub unit: &'a Unit<'a>,
    pub root: &'a Module,
    pub documents: Documents,
    pub closed: Closed,
    /// The paths that `fileexists` has been asked about.
    pub optional_files: RefCell<Vec<String>>,
    /// The words that `contains` has looked for, as in the `keys` of an object that may lack one.
    pub optional_keys: RefCell<Vec<String>>,
    pub guards: RefCell<Vec<Guard>>,
    repository: &'a Repository,
    instances: RefCell<Vec<Rc<Instance<'a>>>>,
    objects: RefCell<Vec<Rc<Object<'a>>>>,
}

/// A module, as the root or in one call.
pub(super) struct Instance<'a> {
    pub module: &'a Module,
    /// The `module` block, by its place among the run's objects.
    pub caller: Option<usize>,
    /// `path.module`.
    pub path: String,
    /// Today's data does not reach it.
    pub dormant: bool,
    pub values: Memo<Name>,
}

/// A block, for one item of its `for_each`.
pub(super) struct Object<'a> {
    pub instance: Rc<Instance<'a>>,
    pub file: FileId,
    pub block: &'a Block,
    /// `self`, and `each` or `count`.
    pub bindings: Vec<(Name, Value)>,
    pub dormant: bool,
    /// What its `count` or `for_each`, and those of the calls around it, ask.
    pub reached: Condition,
    pub values: Memo<Name>,
    index: usize,
    callee: OnceCell<Option<usize>>,
}

/// What `for_each` takes: each known key and value, and then a pair for any others. `outer` loops lie around it.
pub(super) fn each_pair(collection: &Value, outer: usize) -> Vec<(Value, Value)> {
    // What decides whether an item is there says nothing of its content.
    let is_known = |value: &Value| matches!(value.shape(), Shape::List(_) | Shape::Map(_));
    let settled = |value: &Value| value.clone().with(|facts| facts.reads = Reads::default());
    let items = collection.each(|value| if is_known(value) { settled(value) } else { value.clone() }).items();
    let plain = |value: Value| if value.constant().is_some() { settled(&value) } else { value };
    let pairs: Vec<_> = items.known.into_iter().map(|(key, item)| (key, plain(item))).collect();
    let (mut pairs, excess) = match outer < limits::TERRAFORM_LOOPS {
        true => representatives(pairs, limits::TERRAFORM_EACH, pair_behaviour),
        false => (Vec::new(), pairs),
    };
    let (keys, others): (Vec<_>, Vec<_>) = excess.into_iter().unzip();
    let others = Value::any_of(others.into_iter().chain(items.rest));
    if let Some(item) = others.or_else(|| pairs.is_empty().then(|| collection.any_item())) {
        let keys = keys.into_iter().filter(|key| key.kind() == Kind::Text);
        pairs.push((Value::one_of(keys.chain([Value::unknown(Kind::Text)])).weakened(Standing::Data), item));
    }
    pairs
}

impl Object<'_> {
    pub fn head(&self) -> Location {
        Location { file: self.file, span: self.block.head }
    }

    /// The resource type.
    pub fn kind(&self) -> &str {
        if self.block.labels.len() == 2 { &self.block.labels[0] } else { &self.block.kind }
    }
}

impl<'a> RootPlan<'a> {
    pub fn new(unit: &'a Unit<'a>, repository: &'a Repository, root: &'a Module) -> Self {
        let (documents, closed, optional_files, optional_keys, guards, instances, objects) = Default::default();
        let run = Self {
            unit,
            root,
            repository,
            documents,
            closed,
            optional_files,
            optional_keys,
            guards,
            instances,
            objects,
        };
        run.instantiate(root, None, ".".to_owned(), false);
        run
    }

    pub fn analyse(&self) {
        self.unit.set_root(Some(self.root.directory.as_str().into()));
        let mut next = 0;
        while let Some(instance) = self.instance(next) {
            next += 1;
            for (_, block) in instance.module.blocks() {
                if block.kind == "locals" {
                    let rendering = block.body.attributes.iter().filter(|local| may_render(&local.value));
                    rendering.for_each(|local| drop(self.local(&instance, &local.name)));
                } else if let Some(address) = modules::address(block).filter(|_| matters(block)) {
                    for object in self.objects_in(&self.block_value(&instance, &address)) {
                        self.stop_at_preconditions(&object);
                        self.apply(&object);
                    }
                }
            }
        }
        self.write_the_rest();
    }

    pub fn instance(&self, index: usize) -> Option<Rc<Instance<'a>>> {
        self.instances.borrow().get(index).cloned()
    }

    pub fn object(&self, index: usize) -> Option<Rc<Object<'a>>> {
        self.objects.borrow().get(index).cloned()
    }

    pub fn evaluate(&self, instance: &Rc<Instance<'a>>, file: FileId, names: &[(Name, Value)], expr: &Expr) -> Value {
        let scope = InModule { run: self, instance, variables: None, certain_call: None };
        let mut interpreter =
            Interpreter::new(self.unit, &ENGINE, &scope, file).reached_where(self.reached(instance, names));
        names.iter().for_each(|(name, value)| interpreter.bind(name.clone(), value.clone()));
        self.unit.nested(interpreter.spot(expr).at, || interpreter.expression(expr)).unwrap_or_else(vague)
    }

    pub fn local(&self, instance: &Rc<Instance<'a>>, name: &str) -> Value {
        instance.values.get(format!("local.{name}").into(), vague, || match instance.module.local(name) {
            Some((file, local)) => self.evaluate(instance, file, &[], &local.value),
            None => vague(),
        })
    }

    /// An argument as it is written in the block.
    pub fn argument(&self, object: &Object<'a>, name: &str) -> Option<Value> {
        let (file, given) = object.instance.module.attribute(object.file, object.block, name)?;
        let evaluate = || self.evaluate(&object.instance, file, &object.bindings, &given.value);
        Some(object.values.get(name.into(), vague, evaluate))
    }

    /// Terraform 0.11 takes `name { .. }` for `name = { .. }`. It is empty without such a block.
    pub fn block_as_map(&self, object: &Object<'a>, name: &str) -> Value {
        let entries = object.block.body.blocks(name).flat_map(|block| &block.body.attributes).map(|entry| {
            let value = self.evaluate(&object.instance, object.file, &object.bindings, &entry.value);
            (entry.name.clone(), value.named(&entry.name, None, self.unit.policy))
        });
        Value::map(entries.collect(), None)
    }

    /// A handle for each object of a block: one alone, a list for `count`, and a map for `for_each`.
    pub fn block_value(&self, instance: &Rc<Instance<'a>>, address: &str) -> Value {
        let Some((file, block)) = instance.module.block(address) else { return vague() };
        let meta = |name| {
            let (file, given) = instance.module.attribute(file, block, name)?;
            let value = self.evaluate(instance, file, &[], &given.value);
            Some((self.when_true(instance, (file, &[]), &given.value, &value), value))
        };
        let add = |dormant: bool, own: Condition, binding: Option<(&str, Vec<(Name, Value)>)>| {
            let index = self.objects.borrow().len();
            let handle = Value::of(Shape::Handle(format_smolstr!("{index}")));
            let binding = binding.map(|(name, fields)| (name.into(), Value::map(fields, None)));
            let bindings = binding.into_iter().chain([("self".into(), handle.clone())]).collect();
            let reached = self.reached(instance, &[]).and(own);
            let (instance, dormant, (values, callee)) =
                (instance.clone(), dormant || instance.dormant, Default::default());
            let object = Object { instance, file, block, bindings, dormant, reached, values, index, callee };
            self.objects.borrow_mut().push(Rc::new(object));
            handle
        };
        instance.values.get(address.into(), vague, || {
            if let Some((exists, count)) = meta("count") {
                let is_zero = Truth::of(&count, |count| Some(count.integer()? == 0));
                let fields = vec![("index".into(), Value::unknown(Kind::Number))];
                let dormant = matches!(is_zero, Truth::Always(true) | Truth::Today(true));
                return Value::list(Vec::new(), Some(add(dormant, exists, Some(("count", fields)))));
            }
            let Some((exists, collection)) = meta("for_each") else { return add(false, Condition::Always(true), None) };
            let entry = |(key, item): (Value, Value)| {
                // A set's key is its item.
                let key = if key.integer().is_some() || collection.kind() == Kind::List { item.clone() } else { key };
                let dormant = item.alternatives().iter().all(|item| item.standing() == Standing::Supposed);
                let handle = add(
                    dormant,
                    exists.clone(),
                    Some(("each", vec![("key".into(), key.clone()), ("value".into(), item)])),
                );
                (key.constant(), handle)
            };
            Value::keyed(each_pair(&collection, 0).into_iter().map(entry)).weakened(Standing::Data)
        })
    }

    fn objects_in(&self, block: &Value) -> impl Iterator<Item = Rc<Object<'a>>> {
        let all = if matches!(block.shape(), Shape::Handle(_)) { block.clone() } else { block.any_item() };
        let object = |value: &Value| match value.shape() {
            Shape::Handle(index) => self.object(index.parse().ok()?),
            _ => None,
        };
        all.alternatives().iter().filter_map(object).collect::<Vec<_>>().into_iter()
    }

    /// The instance that a `module` block makes, if its source is local.
    pub fn callee(&self, object: &Object<'a>) -> Option<Rc<Instance<'a>>> {
        let make = || {
            let caller = &object.instance;
            let module = &self.repository.modules[self.repository.callee(self.unit, caller.module, object.block)?];
            let outer = |inner: &Rc<Instance<'a>>| Some(self.object(inner.caller?)?.instance.clone());
            if std::iter::successors(Some(caller.clone()), outer).any(|outer| std::ptr::eq(outer.module, module)) {
                return None;
            }
            if self.instances.borrow().len() >= limits::MODULE_CALLS.most {
                self.unit.past(limits::MODULE_CALLS, object.head());
                return None;
            }
            let path = paths::join(&caller.path, &self.argument(object, "source")?.constant()?);
            let path = if path.is_empty() { ".".to_owned() } else { path };
            Some(self.instantiate(module, Some(object.index), path, object.dormant))
        };
        self.instance((*object.callee.get_or_init(make))?)
    }

    fn instantiate(&self, module: &'a Module, caller: Option<usize>, path: String, dormant: bool) -> usize {
        self.unit.look_up(&module.directory);
        module.files.iter().for_each(|(id, _)| _ = self.unit.file(*id));
        let mut instances = self.instances.borrow_mut();
        instances.push(Rc::new(Instance { module, caller, path, dormant, values: Memo::default() }));
        instances.len() - 1
    }
}
