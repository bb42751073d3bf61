//! Values that have been worked out, each with the bindings that it rests on.
//!
//! Most names have one value throughout a run. A name is *shadowed* once a frame or a task binds it, and from then on
//! each value that uses it notes which binding it saw. The value holds in every frame that sees the same ones.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use renderlint_parser::ast::Name;
use rustc_hash::{FxHashMap, FxHashSet};

use super::datum::Datum;
use super::frame::Context;
use crate::Location;
use crate::tracker::Shared;
use crate::value::Value;

/// How many values of one name are kept.
const MAX_KEPT: usize = 4;

/// What gives a shadowed name its value.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Binding {
    /// See `Frame::bindings`.
    Frame(usize),
    Vars(Location),
    /// How many facts of that name are seen, the last that is sure, and the running roles if any role binds it.
    Outer(usize, Option<usize>, Vec<usize>),
}

/// Shadowed names, each with its binding.
#[derive(Clone, Default)]
pub(super) struct Basis {
    bindings: Option<Rc<[(Name, Binding)]>>,
    generation: usize,
}

impl Basis {
    fn bindings(&self) -> &[(Name, Binding)] {
        self.bindings.as_deref().unwrap_or_default()
    }
}

type Known = (Basis, Shared<Option<Value>>);

#[derive(Default)]
pub(super) struct Memory {
    values: RefCell<FxHashMap<Name, Vec<Known>>>,
    /// Whether an included role is among what binds each.
    shadowed: RefCell<FxHashMap<Name, bool>>,
    /// Goes up when a name that has been used is shadowed, since no basis so far has a note of it.
    generation: Cell<usize>,
    /// What the work in hand has used.
    used: RefCell<Vec<(Name, Binding)>>,
    /// The definitions being evaluated.
    pub active: RefCell<Vec<Location>>,
    pub evaluated: RefCell<FxHashSet<Location>>,
}

impl Memory {
    pub fn shadow(&self, name: &str, by_role: bool) {
        let mut shadowed = self.shadowed.borrow_mut();
        if shadowed.get(name).is_none_or(|known| by_role && !known) {
            shadowed.insert(name.into(), by_role);
            if self.values.borrow().contains_key(name) {
                self.values.borrow_mut().clear();
                self.generation.set(self.generation.get() + 1);
            }
        }
    }

    /// Runs `work`, and gives what its result rests on.
    pub fn tracking<T>(&self, work: impl FnOnce() -> T) -> (Basis, T) {
        let (outer, generation) = (self.used.take(), self.generation.get());
        let result = work();
        let mut own = self.used.replace(outer);
        own.sort_unstable();
        own.dedup();
        (Basis { bindings: (!own.is_empty()).then(|| own.into()), generation }, result)
    }
}

impl Context<'_> {
    /// Whether a definition is being evaluated, and so cannot be its own source.
    pub fn is_active(&self, datum: &Datum) -> bool {
        let is_active = self.run.memory.active.borrow().contains(&datum.at());
        if is_active {
            self.run.unit.entangle();
        }
        is_active
    }

    /// `None` for a name that is not shadowed.
    fn binding(&self, name: &Name) -> Option<Binding> {
        let by_role = *self.run.memory.shadowed.borrow().get(name)?;
        let of_frame = self.frames().find_map(|frame| match frame.values.iter().any(|(bound, _)| bound == name) {
            true => Some(Binding::Frame(frame.bindings)),
            false => frame.vars.as_ref().and_then(|vars| Some(Binding::Vars(vars.get(name)?.at()))),
        });
        let roles = || self.roles().filter(|_| by_role).collect();
        Some(of_frame.unwrap_or_else(|| {
            let seen = self.facts_seen(name);
            Binding::Outer(seen, self.sure_fact(name, seen), roles())
        }))
    }

    /// Whether this frame sees the same bindings.
    pub fn shares(&self, basis: &Basis) -> bool {
        basis.generation == self.run.memory.generation.get()
            && basis.bindings().iter().all(|(name, binding)| self.binding(name).as_ref() == Some(binding))
    }

    /// The value of a name, from `resolve` unless one that holds here is known.
    pub fn remembered(&self, name: &Name, resolve: impl FnOnce() -> Option<Value>) -> Option<Value> {
        let memory = &self.run.memory;
        let take = |(basis, value): &Known| {
            memory.used.borrow_mut().extend_from_slice(basis.bindings());
            self.run.unit.reuse(value)
        };
        let holding = |known: &Vec<Known>| known.iter().rfind(|(basis, _)| self.shares(basis)).map(take);
        let known = memory.values.borrow().get(name).and_then(holding);
        known.unwrap_or_else(|| {
            let fresh = memory.tracking(|| {
                memory.used.borrow_mut().extend(self.binding(name).map(|binding| (name.clone(), binding)));
                self.run.unit.share(resolve)
            });
            let mut values = memory.values.borrow_mut();
            let kept = values.entry(name.clone()).or_insert_with(|| Vec::with_capacity(1));
            kept.drain(..kept.len().saturating_sub(MAX_KEPT - 1));
            take(kept.push_mut(fresh))
        })
    }
}
