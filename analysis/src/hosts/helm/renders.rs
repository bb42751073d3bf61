//! Each template in each environment. One render stands for all environments that behave alike in what it reads.

use std::cell::{Cell, RefCell};

use renderlint_parser::ast::Name;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::interpreter::{Call, FieldRead};
use crate::tracker::Trace;
use crate::value::{Key, SettingPath, Shape, Standing, Value};
use crate::{FileId, Location};

type Settings = FxHashSet<SettingPath>;

pub(super) struct Render {
    pub file: FileId,
    /// `None` for the defaults.
    pub environment: Option<usize>,
    /// The others that it stands for, each with pairs of the places of a value here and there.
    pub alike: Vec<(usize, Vec<(Location, Location)>)>,
    pub output: Value,
    pub trace: Trace,
    pub values: Value,
    /// It depends on all that lies at or below these, and on no other value.
    pub read: Vec<SettingPath>,
}

/// What the templates have taken from the values.
#[derive(Default)]
pub(super) struct Reading {
    /// A chart without environments has no use for it.
    pub is_on: Cell<bool>,
    current: RefCell<Settings>,
    /// A named template is not run again for the same dot, so its reads are kept.
    by_template: RefCell<FxHashMap<Name, Settings>>,
    /// The strings and numbers that some call tells from others that are spelled alike.
    words: RefCell<FxHashSet<Name>>,
}

impl Reading {
    pub fn field_read(&self, read: &FieldRead<'_>) {
        if self.is_on.get() && read.next.is_none() {
            self.current.borrow_mut().extend(read.value.setting().or(read.holder.setting()).cloned());
        }
    }

    pub fn call(&self, call: &Call) {
        if !self.is_on.get() {
            return;
        }
        let (all, mut words) = (call.arguments.iter().flat_map(Value::alternatives), self.words.borrow_mut());
        match call.name.as_str() {
            "include" | "template" | "tpl" | "dict" => return,
            "eq" | "ne" | "has" | "list" | "tuple" => {
                words.extend(all.filter(|it| it.standing() == Standing::Fixed).filter_map(Value::constant));
            }
            "lt" | "le" | "gt" | "ge" | "contains" | "hasPrefix" | "hasSuffix" | "regexMatch" | "semverCompare" => {
                words.extend(all.filter_map(Value::constant));
            }
            "index" | "get" | "hasKey" | "dig" | "pluck" if all.clone().any(Value::is_computed_name) => {
                words.extend(all.flat_map(Value::keys));
            }
            _ => {}
        }
        // A function that is given the dot can reach any value.
        let whole = |argument: &Value| match argument.shape() {
            Shape::Map(map) if !matches!(call.name.as_str(), "list" | "tuple") => map.get("Values")?.setting().cloned(),
            _ => None,
        };
        self.current.borrow_mut().extend(call.arguments.iter().filter_map(whole));
    }

    /// Runs a call of the templates that `name` can be.
    pub fn of_template<T>(&self, name: &Value, work: impl FnOnce() -> T) -> T {
        if !self.is_on.get() {
            return work();
        }
        let mut outer = self.current.take();
        let result = work();
        let own = self.current.take();
        for name in name.alternatives().iter().filter_map(Value::constant) {
            let mut all = self.by_template.borrow_mut();
            let known = all.entry(name).or_default();
            known.extend(own.iter().cloned());
            outer.extend(known.iter().cloned());
        }
        self.current.replace(outer);
        result
    }

    pub fn take(&self) -> Vec<SettingPath> {
        Vec::from_iter(self.current.take())
    }

    /// If the render would be alike with these values: where its own values lie, and where those do.
    pub fn likeness(&self, render: &Render, values: &Value) -> Option<Vec<(Location, Location)>> {
        let mut places = Vec::new();
        let is_alike = |path: &SettingPath| self.are_alike(&render.values, values, &path.keys(), &mut places);
        render.read.iter().all(is_alike).then_some(places)
    }

    fn are_alike(&self, own: &Value, other: &Value, path: &[&Key], places: &mut Vec<(Location, Location)>) -> bool {
        if own.identity() == other.identity() {
            return true;
        }
        if let (Shape::Map(own), Shape::Map(other), [Key::Name(key), rest @ ..]) = (own.shape(), other.shape(), path) {
            return match (own.get(key), other.get(key)) {
                (Some(own), Some(other)) => self.are_alike(own, other, rest, places),
                (own, other) => own.is_none() && other.is_none(),
            };
        }
        places.extend(own.facts().origin.zip(other.facts().origin).filter(|(own, other)| own != other));
        let mut all = |own: &[Value], other: &[Value]| {
            own.len() == other.len()
                && own.iter().zip(other).all(|(own, other)| self.are_alike(own, other, &[], places))
        };
        match (own.shape(), other.shape()) {
            (Shape::List(own), Shape::List(other)) => all(&own.items, &other.items),
            (Shape::OneOf(own), Shape::OneOf(other)) => all(own, other),
            (Shape::Map(own), Shape::Map(other)) => {
                let has =
                    |(key, own): &(Name, Value)| other.get(key).is_some_and(|it| self.are_alike(own, it, &[], places));
                own.entries.len() == other.entries.len() && own.entries.iter().all(has)
            }
            _ => {
                let word = |value: &Value| value.constant().filter(|word| self.words.borrow().contains(word));
                own.behaviour() == other.behaviour() && word(own) == word(other)
            }
        }
    }
}
