//! The work on one cookbook.

use std::cell::{LazyCell, OnceCell, RefCell};
use std::sync::Arc;

use renderlint_parser::ast::{Expr, ExprKind, Name, Stmt, Template};
use renderlint_parser::ruby::{self, ATTRIBUTES};
use renderlint_parser::walk::has_expression;
use renderlint_parser::{Embedding, Source};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cookbooks::{Cookbook, Implementation, Repository};
use super::custom::Instance;
use super::functions::ENGINE;
use super::guards::Trial;
use super::references::Names;
use super::resources::Resource;
use crate::FileId;
use crate::interpreter::{Calls, Interpreter};
use crate::paths::parent;
use crate::unit::Unit;
use crate::value::{Closure, Condition, Standing, Value};

pub(super) struct Run<'r> {
    pub unit: &'r Unit<'r>,
    pub repository: &'r Repository,
    /// `None` for a lone template.
    pub index: Option<usize>,
    /// The node's attributes, as the last file to run has left them.
    pub attributes: RefCell<Value>,
    /// The resources whose blocks are running, outermost first.
    pub open: RefCell<Vec<Resource>>,
    /// The custom resources whose actions are running.
    pub instances: RefCell<Vec<Instance>>,
    /// What is left to converge.
    pub collection: RefCell<Vec<Resource>>,
    /// The templates that are being rendered.
    pub rendering: RefCell<Calls<FileId>>,
    /// Set while a guard runs.
    pub guard: RefCell<Option<Trial>>,
    /// What must hold for the running actions or template to be reached.
    reached: RefCell<Condition>,
    pub names: Names,
    included: RefCell<FxHashSet<FileId>>,
    libraries: OnceCell<FxHashMap<Name, Vec<Closure>>>,
}

/// The methods that a block defines.
pub(super) fn methods(block: &[Stmt], file: FileId) -> impl Iterator<Item = Closure> {
    block.iter().filter_map(move |statement| match statement {
        Stmt::Macro(function) => {
            Some(Closure { function: function.clone(), file, embedding: Embedding::File, module: None })
        }
        _ => None,
    })
}

fn no_attributes() -> Value {
    Value::map(Vec::new(), None).weakened(Standing::Data)
}

impl<'r> Run<'r> {
    pub fn new(unit: &'r Unit<'r>, repository: &'r Repository, index: Option<usize>) -> Self {
        let (open, instances, collection, rendering, guard, included, libraries) = Default::default();
        let attributes = RefCell::new(no_attributes());
        let reached = RefCell::new(Condition::Always(true));
        Self {
            unit,
            repository,
            index,
            attributes,
            reached,
            names: Names::default(),
            open,
            instances,
            collection,
            rendering,
            guard,
            included,
            libraries,
        }
    }

    pub fn cookbook(&self) -> Option<&'r Cookbook> {
        self.index.map(|index| &self.repository.cookbooks[index])
    }

    pub fn analyse(&self) {
        let Some(cookbook) = self.cookbook().filter(|cookbook| !cookbook.is_test) else { return };
        self.unit.set_root(Some(cookbook.root.as_str().into()));
        self.load_attributes();
        let declared = self.attributes.borrow().clone();
        for recipe in cookbook.scripts(self.unit, "recipes") {
            self.unit.standalone(|| {
                self.include(recipe);
                self.converge();
            });
            self.attributes.replace(declared.clone());
        }
        for source in &cookbook.sources {
            self.unit.standalone(|| {
                self.run_actions(source, None);
                self.leave_places_to_callers(source);
                self.converge();
            });
            self.attributes.replace(declared.clone());
        }
        for file in self.unit.under(&format!("{}/templates", cookbook.root)) {
            if file.path().ends_with(".erb") || self.unit.file(file.id()).text().contains("<%") {
                self.analyse_unlinked(file.id());
            }
        }
    }

    /// Run alone, a resource may not know where its files go. If it has callers, they tell who can read them.
    fn leave_places_to_callers(&self, source: &Implementation) {
        let is_unplaced = |resource: &&mut Resource| {
            resource.paths().iter().all(|path| path.starts_with('{') || parent(path).contains('{'))
        };
        let is_called_in = |user: usize| {
            let is_call = |expr: &Expr| {
                matches!(&expr.kind, ExprKind::Call(call)
                    if self.repository.resource(self.unit, user, &call.name).is_some_and(|called| called.file == source.file))
            };
            let parts = ["recipes", "resources", "providers", "definitions"].into_iter();
            let mut files = parts.flat_map(|part| self.repository.cookbooks[user].scripts(self.unit, part));
            files.any(|file| file != source.file && has_expression(&self.script(file).body, &is_call))
        };
        let is_called =
            LazyCell::new(|| self.index.is_some_and(|own| self.repository.users(self.unit, own).any(is_called_in)));
        for resource in self.collection.borrow_mut().iter_mut().filter(is_unplaced) {
            resource.is_placed_by_callers = ["template", "file"].contains(&resource.kind.as_str()) && *is_called;
        }
    }

    /// The files of one part, in this cookbook and in all that it depends on.
    pub fn scripts_in_reach(&self, part: &str) -> Vec<FileId> {
        let cookbooks = self.index.iter().flat_map(|index| self.repository.with_dependencies(self.unit, *index));
        cookbooks.flat_map(|index| self.repository.cookbooks[index].scripts(self.unit, part)).collect()
    }

    /// A Ruby file, or as much of it as parses.
    pub fn script(&self, id: FileId) -> Arc<Template> {
        self.unit.text(id);
        let script = self.unit.inline(id, "Ruby", |text| ruby::parse(Source::file(text))).template;
        script.errors.iter().for_each(|error| self.unit.malformed(id, "Ruby", error));
        script
    }

    /// An interpreter for a file, which sees the node's attributes.
    pub fn interpreter(&self, file: FileId) -> Interpreter<'_> {
        let mut interpreter =
            Interpreter::new(self.unit, &ENGINE, self, file).reached_where(self.reached.borrow().clone());
        interpreter.bind(ATTRIBUTES, self.attributes.borrow().clone());
        interpreter
    }

    /// Runs `work`, whose interpreters start from the condition.
    pub fn under<T>(&self, condition: Condition, work: impl FnOnce() -> T) -> T {
        let outer = self.reached.replace(condition);
        let result = work();
        self.reached.replace(outer);
        result
    }

    /// Takes over what an interpreter has done to the attributes.
    pub fn keep_attributes(&self, interpreter: &Interpreter<'_>) {
        self.attributes.replace(interpreter.local(ATTRIBUTES).unwrap_or_else(no_attributes));
    }

    /// Runs a recipe or an attribute file, unless it has run before.
    pub fn include(&self, file: FileId) {
        if self.included.borrow_mut().insert(file) {
            let mut interpreter = self.interpreter(file);
            interpreter.execute(&self.script(file).body);
            self.keep_attributes(&interpreter);
        }
    }

    /// A method of the libraries in reach. With a `module`, one from a file that names it.
    pub fn library_method(&self, module: Option<&str>, name: &str) -> Option<Closure> {
        let libraries = self.libraries.get_or_init(|| {
            let mut by_name: FxHashMap<Name, Vec<Closure>> = FxHashMap::default();
            for file in self.scripts_in_reach("libraries") {
                for method in methods(&self.script(file).body, file) {
                    by_name.entry(method.function.name.clone()).or_default().push(method);
                }
            }
            by_name
        });
        let defines =
            |method: &&Closure| module.is_none_or(|it| self.script(method.file).namespaces.contains(&it.into()));
        libraries.get(name)?.iter().rev().find(defines).cloned()
    }
}
