//! The variables that a template binds, and what conditions have shown about them.

use std::cell::Cell;
use std::rc::Rc;

use renderlint_parser::ast::Name;
use rustc_hash::FxHashMap;

use super::Interpreter;
use crate::Location;
use crate::value::{Condition, Map, Shape, Standing, Value};

/// So many variables are found faster without an index.
const SCANNED: usize = 64;

#[derive(Clone)]
pub(super) struct Local {
    pub name: Name,
    pub value: Value,
    pub at: Option<Location>,
}

/// What a variable or field is known to be here. Without a value, the variable changed, so earlier ones are void.
#[derive(Clone)]
pub(super) struct Refinement {
    pub root: Name,
    pub path: u64,
    pub value: Option<Value>,
}

#[derive(Default)]
pub(super) struct Locals {
    stack: Vec<Local>,
    /// The places on the stack from `SCANNED` on, by name.
    later: FxHashMap<Name, Vec<usize>>,
    scope_start: usize,
    /// Where the running macro's own names start, and the names of its module, which hide all earlier ones.
    pub module: Option<(usize, Rc<Map>)>,
    /// Earlier values, so that a branch's changes can be undone.
    trail: Vec<(usize, Value)>,
    /// How long the trail was at the latest checkpoint.
    checked: Cell<usize>,
    pub refinements: Vec<Refinement>,
    /// The place on the stack of a loop's key or of a type's name, with the name of the value that it is about.
    pairs: Vec<(usize, Name)>,
}

pub(super) struct Checkpoint {
    stack: usize,
    trail: usize,
    refinements: usize,
}

/// What one arm did to the variables.
#[derive(Default)]
pub(super) struct Changes {
    changed: Vec<(usize, Value)>,
    added: Vec<Local>,
    /// What the conditions showed of variables in this arm. It counts for one that only other arms change.
    pub narrowed: Vec<(Name, Value)>,
    /// That of the arm, if it is known.
    pub condition: Option<Condition>,
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.changed.is_empty()
    }
}

impl Locals {
    pub fn len(&self) -> usize {
        self.stack.len()
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        let later = if self.stack.len() > SCANNED { self.later.get(name).and_then(|all| all.last()) } else { None };
        later.copied().or_else(|| self.stack.iter().take(SCANNED).rposition(|local| local.name == name))
    }

    fn push(&mut self, local: Local) {
        if self.stack.len() >= SCANNED {
            self.later.entry(local.name.clone()).or_default().push(self.stack.len());
        }
        self.stack.push(local);
    }

    fn split_off(&mut self, start: usize) -> Vec<Local> {
        for local in self.stack.iter().skip(start.max(SCANNED)) {
            self.later.get_mut(&local.name).and_then(Vec::pop);
        }
        self.stack.split_off(start)
    }

    pub fn find(&self, name: &str) -> Option<(&Value, Option<Location>)> {
        let index = self.position(name);
        if let Some((start, module)) = &self.module
            && index.is_none_or(|index| index < *start)
            && let Some(value) = module.get(name)
        {
            return Some((value, None));
        }
        index.map(|index| (&self.stack[index].value, self.stack[index].at))
    }

    pub fn bind(&mut self, local: Local, declares: bool) {
        let start = if declares { self.scope_start } else { 0 };
        match self.position(&local.name).filter(|&index| index >= start) {
            Some(index) => self.set(index, local.value),
            None => {
                self.void_refinements(&local.name);
                self.push(local);
            }
        }
    }

    /// Notes that where `key` is another, so is `value`.
    pub fn pair(&mut self, key: &Name, value: &Name) {
        let index = self.position(key);
        self.pairs.extend(index.map(|index| (index, value.clone())));
    }

    /// Notes that `alias` has the value of `source`, and so belongs to the same key.
    pub fn pair_alias(&mut self, alias: &Name, source: &Name) {
        let key = self.pairs.iter().rfind(|(_, value)| value == source).map(|(key, _)| *key);
        self.pairs.extend(key.map(|key| (key, alias.clone())));
    }

    pub fn values_of_key(&self, key: &Name) -> Vec<Name> {
        let index = self.position(key);
        self.pairs.iter().filter(|(own, _)| Some(*own) == index).map(|(_, value)| value.clone()).collect()
    }

    fn set(&mut self, index: usize, value: Value) {
        self.void_refinements(&self.stack[index].name.clone());
        let old = std::mem::replace(&mut self.stack[index].value, value);
        // Nothing goes back to a value from between two changes, and a map that is filled key by key has many.
        if !self.trail.iter().skip(self.checked.get()).rev().take(SCANNED).any(|(known, _)| *known == index) {
            self.trail.push((index, old));
        }
    }

    fn void_refinements(&mut self, root: &Name) {
        if self.refinements.iter().rev().find(|known| known.root == *root).is_some_and(|known| known.value.is_some()) {
            self.refinements.push(Refinement { root: root.clone(), path: 0, value: None });
        }
    }

    pub fn checkpoint(&self) -> Checkpoint {
        self.checked.set(self.trail.len());
        Checkpoint { stack: self.stack.len(), trail: self.trail.len(), refinements: self.refinements.len() }
    }

    pub fn undo(&mut self, to: &Checkpoint) -> Changes {
        let added = self.split_off(to.stack);
        let mut changed: Vec<(usize, Value)> = Vec::new();
        for (index, old) in self.trail.drain(to.trail..).rev().filter(|(index, _)| *index < to.stack) {
            let newer = std::mem::replace(&mut self.stack[index].value, old);
            if changed.iter().all(|(known, _)| *known != index) {
                changed.push((index, newer));
            }
        }
        self.checked.set(self.trail.len());
        self.refinements.truncate(to.refinements);
        self.pairs.retain(|(index, _)| *index < to.stack);
        Changes { changed, added, ..Changes::default() }
    }

    /// Makes vague what the arms have changed, since `merge` keeps the items that only one of them adds.
    pub fn doubt(&mut self, arms: &[Changes]) {
        for (index, _) in arms.iter().flat_map(|arm| &arm.changed) {
            let value = &self.stack[*index].value;
            if matches!(value.shape(), Shape::List(_)) || arms.len() == 1 {
                self.set(*index, value.clone().weakened(Standing::Vague));
            }
        }
    }

    /// Makes each variable what any of the arms left it as.
    pub fn merge(&mut self, arms: &[Changes]) {
        let mut indices: Vec<usize> = arms.iter().flat_map(|arm| arm.changed.iter().map(|(index, _)| *index)).collect();
        indices.sort_unstable();
        indices.dedup();
        for index in indices {
            let left_by = |arm: &Changes| match arm.changed.iter().find(|(changed, _)| *changed == index) {
                Some((_, value)) => value.clone(),
                None => {
                    let Local { name, value, .. } = &self.stack[index];
                    arm.narrowed.iter().rfind(|(own, _)| own == name).map_or(value, |(_, value)| value).clone()
                }
            };
            self.set(index, merged(arms, left_by));
        }
        let first_new = self.stack.len();
        for local in arms.iter().flat_map(|arm| &arm.added) {
            if self.position(&local.name).is_some_and(|index| index >= first_new) {
                continue;
            }
            let hidden = self.find(&local.name).map(|(value, _)| value.clone()).unwrap_or_else(Value::absent);
            let left_by = |arm: &Changes| match arm.added.iter().rfind(|added| added.name == local.name) {
                Some(added) => added.value.clone(),
                None => hidden.clone(),
            };
            let value = merged(arms, left_by);
            self.void_refinements(&local.name);
            self.push(Local { value, ..local.clone() });
        }
    }
}

fn merged(arms: &[Changes], left_by: impl Fn(&Changes) -> Value) -> Value {
    let value = Value::merged(arms.iter().map(&left_by).collect());
    match arms.iter().all(|arm| arm.condition.is_some()) {
        true => {
            value.chosen_from(|| arms.iter().filter_map(|arm| Some((arm.condition.clone()?, left_by(arm)))).collect())
        }
        false => value,
    }
}

impl Interpreter<'_> {
    /// Binds a name in the innermost scope.
    pub fn bind(&mut self, name: impl Into<Name>, value: Value) {
        self.locals.bind(Local { name: name.into(), value, at: None }, true);
    }

    /// The same for a name that is declared at a place.
    pub fn bind_at(&mut self, name: Name, value: Value, at: Location) {
        self.locals.bind(Local { name, value, at: Some(at) }, true);
    }

    pub fn local(&self, name: &str) -> Option<Value> {
        self.locals.find(name).map(|(value, _)| value.clone())
    }

    /// Every name that is bound, outermost first.
    pub fn bindings(&self) -> Vec<(Name, Value)> {
        self.locals.stack.iter().map(|local| (local.name.clone(), local.value.clone())).collect()
    }

    /// Runs `inner` in a scope of its own, and gives the names that it declared.
    pub fn scoped<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> (T, Vec<(Name, Value)>) {
        let entry = self.locals.checkpoint();
        let outer = std::mem::replace(&mut self.locals.scope_start, entry.stack);
        let result = inner(self);
        let locals = &mut self.locals;
        locals.scope_start = outer;
        let declared = locals.split_off(entry.stack).into_iter().map(|local| (local.name, local.value)).collect();
        locals.refinements.truncate(entry.refinements);
        locals.pairs.retain(|(index, _)| *index < entry.stack);
        let mut kept = locals.trail.split_off(entry.trail);
        kept.retain(|(index, _)| *index < entry.stack);
        for (index, _) in &kept {
            locals.void_refinements(&locals.stack[*index].name.clone());
        }
        locals.trail.append(&mut kept);
        (result, declared)
    }
}
