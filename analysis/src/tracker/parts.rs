//! The parts of a unit: renders that can be run again alone, since most edits reach few of a role's.
//!
//! A value that the host keeps for several parts is *shared*: the files that it reads count for the whole unit, and
//! its keys for whoever uses it. A part is *entangled* when it uses one that does more than read, or that depends on
//! who asked first. It cannot be run alone.

use std::cell::{Cell, RefCell, RefMut};

use rustc_hash::FxHashSet;

use super::{Need, Needs, Record, Tracker};
use crate::ordered::OrderedMap;
use crate::{FileId, Location};

/// A task or resource, and a template that it renders.
pub(crate) type PartKey = (Location, FileId);

pub(crate) struct Part {
    pub key: PartKey,
    pub record: Record,
    pub is_entangled: bool,
    pub needs: Vec<Need>,
}

#[derive(Default)]
pub(super) struct Parts {
    /// Of all that is outside the parts.
    rest: RefCell<Record>,
    all: RefCell<OrderedMap<PartKey, Part>>,
    pub(super) needs: RefCell<Needs>,
    running: Cell<Option<usize>>,
    /// Of the part or shared value in hand.
    is_entangled: Cell<bool>,
    is_sharing: Cell<bool>,
    /// Set when only these are run.
    only: Option<FxHashSet<PartKey>>,
}

/// A value for several parts. Each use must go through `Tracker::reuse`.
#[derive(Clone)]
pub(crate) struct Shared<T> {
    value: T,
    need: Need,
    is_entangled: bool,
}

impl Tracker<'_> {
    pub fn run_only(&mut self, parts: FxHashSet<PartKey>) {
        self.parts.only = Some(parts);
    }

    /// False when only some parts are run, so that all which does not lead to one can be left out.
    pub fn is_whole(&self) -> bool {
        self.parts.only.is_none()
    }

    /// Whether a task has a part that is to be run.
    pub fn wants(&self, task: Location) -> bool {
        self.parts.only.as_ref().is_none_or(|only| only.iter().any(|(own, _)| *own == task))
    }

    /// Runs `work`, unless only other parts are wanted. All work under one key is one part.
    pub fn run_part(&self, key: PartKey, work: impl FnOnce()) {
        let parts = &self.parts;
        if parts.only.as_ref().is_some_and(|only| !only.contains(&key)) {
            return;
        }
        let fresh = || Part { key, record: Record::default(), is_entangled: false, needs: Vec::new() };
        let index = parts.all.borrow_mut().entry(key).index();
        parts.all.borrow_mut().entry(key).or_insert_with(fresh);
        let outer = (parts.running.replace(Some(index)), parts.is_entangled.take());
        let start = parts.needs.borrow().start();
        work();
        parts.running.set(outer.0);
        let part = &mut parts.all.borrow_mut()[index];
        part.is_entangled |= parts.is_entangled.replace(outer.1);
        part.needs.push(parts.needs.borrow_mut().finish(start));
    }

    /// The work does not count as the asker's, whose loops would else go less far when it happens to be the first.
    pub fn share<T>(&self, work: impl FnOnce() -> T) -> Shared<T> {
        let parts = &self.parts;
        let outer = (parts.running.take(), parts.is_sharing.replace(true), parts.is_entangled.take(), self.spent.get());
        let start = parts.needs.borrow().start();
        let value = work();
        let need = parts.needs.borrow_mut().finish(start);
        parts.running.set(outer.0);
        parts.is_sharing.set(outer.1);
        self.spent.set(outer.3);
        Shared { value, need, is_entangled: parts.is_entangled.replace(outer.2) }
    }

    pub fn reuse<T: Clone>(&self, shared: &Shared<T>) -> T {
        if shared.is_entangled {
            self.entangle();
        }
        self.parts.needs.borrow_mut().add(shared.need);
        shared.value.clone()
    }

    pub fn is_sharing(&self) -> bool {
        self.parts.is_sharing.get()
    }

    /// Says that the work in hand depends on what else is being worked out, as in a cycle.
    pub fn entangle(&self) {
        self.parts.is_entangled.set(true);
    }

    /// The part that a result which is made now belongs to.
    pub fn part_for_result(&self) -> Option<PartKey> {
        drop(self.results());
        self.parts.running.get().map(|index| self.parts.all.borrow()[index].key)
    }

    pub(super) fn record(&self) -> RefMut<'_, Record> {
        match self.parts.running.get() {
            Some(index) => RefMut::map(self.parts.all.borrow_mut(), |all| &mut all[index].record),
            None => self.parts.rest.borrow_mut(),
        }
    }

    /// The record, for something that shows in the report.
    pub(super) fn results(&self) -> RefMut<'_, Record> {
        if self.parts.is_sharing.get() {
            self.entangle();
        }
        self.record()
    }

    /// That of all outside the parts.
    pub fn take_record(&self) -> Record {
        self.parts.rest.take()
    }

    /// With the need of all outside the parts.
    pub fn take_needs(&self) -> (Needs, Need) {
        let mut needs = self.parts.needs.take();
        let rest = needs.finish(0);
        (needs, rest)
    }

    pub fn take_parts(&self) -> Vec<Part> {
        self.parts.all.take().into_values().collect()
    }
}
