//! Names that a plan fails on: a template's path, its variables, and the fields of objects.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::run::{Instance, RootPlan};
use super::scope::InModule;
use crate::Location;
use crate::hosts::names::{Mentions, beside_twin, missing_file};
use crate::interpreter::{FieldRead, Interpreter, Scope};
use crate::paths::{self, below, parent};
use crate::tracker::{BadName, Fault, NameKind, Program};
use crate::value::{Identity, Shape, Standing, Value};

/// The objects whose type lists their fields, by `Value::identity`.
#[derive(Default)]
pub(super) struct Closed(RefCell<FxHashMap<Identity, Value>>);

impl Closed {
    pub fn add(&self, object: &Value) {
        self.0.borrow_mut().insert(object.identity(), object.clone());
    }

    /// Whether no user can give the value this field.
    fn lacks(&self, value: &Value, key: &str) -> bool {
        matches!(value.shape(), Shape::Map(map) if map.rest.is_none() && map.get(key).is_none())
            && (value.standing() == Standing::Fixed || self.0.borrow().contains_key(&value.identity()))
    }
}

impl<'a> RootPlan<'a> {
    pub fn check_field(&self, instance: &Instance<'a>, interpreter: &Interpreter<'_>, read: &FieldRead<'_>) {
        let (unit, module) = (self.unit, instance.module);
        let bad = || BadName::new(NameKind::Field, read.key.clone(), read.at, Fault::Undefined);
        let mut set = read.holder.alternatives().iter().filter(|it| !matches!(it.shape(), Shape::Null)).peekable();
        let name = match read.holder.shape() {
            // A generated or JSON file may declare more.
            Shape::Handle(handle) if matches!(handle.as_str(), "var" | "local") => {
                let is_missing = module.block(&format!("{handle}.{}", read.key)).is_none();
                let has_json = || unit.under(&module.directory).any(|file| file.path().ends_with(".tf.json"));
                (is_missing && !has_json()).then(|| beside_twin(unit, bad(), module.names_under(handle))).flatten()
            }
            _ if self.optional_keys.borrow().iter().any(|key| key == read.key) => None,
            _ if set.peek().is_some() && set.all(|it| self.closed.lacks(it, read.key)) => {
                let bad = bad().near(unit, read.holder.keys());
                Some(
                    read.holder
                        .facts()
                        .origin
                        .into_iter()
                        .fold(bad, |bad, at| bad.relating(at, "the object comes from here")),
                )
            }
            _ => None,
        };
        name.into_iter().for_each(|name| interpreter.report(name));
    }

    /// For a path that leads to no file.
    pub fn missing_file(&self, instance: &Instance<'a>, path: &Value, at: Location) -> Option<BadName> {
        let written = path.constant().filter(|_| path.standing() == Standing::Fixed && !path.has_secret())?;
        let is_callers = self.root.is_library && !written.starts_with('.');
        if is_callers || paths::is_absolute(&written) || written.starts_with('~') || written.contains('{') {
            return None;
        }
        if self.optional_files.borrow().iter().any(|optional| *optional == written) {
            return None;
        }
        let whole = paths::join(&self.root.directory, &written);
        let own = [instance.module, self.root].map(|module| module.directory.as_str());
        // A directory elsewhere may lie outside of what is checked.
        let is_listed = |directory: &&str| self.unit.under(directory).any(|file| parent(file.path()) == *directory);
        let base = own
            .into_iter()
            .find(|it| !it.is_empty() && below(&whole, it).is_some())
            .or_else(|| Some(parent(&whole)).filter(is_listed))?;
        let known = self.unit.under(base).filter_map(|file| below(file.path(), base));
        let name = below(&whole, base).filter(|_| !self.unit.may_hide(&whole))?;
        Some(missing_file(self.unit, name, at, known))
    }
}

impl InModule<'_, '_> {
    /// The engine compares a template's variables with the map before it renders, so a dead branch counts too.
    pub fn check_untaken_branches(&self, interpreter: &Interpreter<'_>, program: &Program) {
        if self.refusal().is_none() {
            return;
        }
        let (Mentions { variables, bound, .. }, given) =
            (Mentions::of(&program.template.body), self.names(interpreter));
        for (name, span) in variables.iter().filter(|(name, _)| !bound.contains(name) && !given.contains(name)) {
            interpreter
                .unresolved(NameKind::Variable, name, Location { file: program.file, span: *span }, || given.clone());
        }
    }
}
