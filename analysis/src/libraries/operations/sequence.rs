//! A list that is being worked on.

use std::rc::Rc;

use super::text;
use crate::Location;
use crate::engine::MapItem;
use crate::interpreter::{Call, Interpreter};
use crate::limits;
use crate::value::{Facts, Kind, List, Shape, Standing, Value};

/// The items have taken in the facts of the collection that they came from.
#[derive(Clone, Default)]
pub(crate) struct Sequence {
    pub items: Vec<Value>,
    pub rest: Option<Value>,
    /// The collection's name, standing and reads.
    pub facts: Facts,
    pub used_at: Option<Location>,
}

impl Sequence {
    /// No items, and the facts of a collection as a whole.
    pub fn like(value: &Value) -> Self {
        let (Facts { name, origin, .. }, used_at) = (value.subject().facts(), value.subject().used_at());
        let mut facts = Facts { name: name.clone(), origin: *origin, ..Facts::default() };
        value.alternatives().iter().for_each(|value| facts.reads.extend(&value.facts().reads));
        facts.standing = if value.alternatives().len() > 1 { Standing::Data } else { value.standing() };
        Self { facts, used_at, ..Self::default() }
    }

    /// Without its items.
    pub fn emptied(&self) -> Self {
        Self { facts: self.facts.clone(), used_at: self.used_at, ..Self::default() }
    }

    /// What a loop would take from any of the value's alternatives. It pays for the items.
    pub fn of(interpreter: &Interpreter<'_>, call: &Call, value: &Value) -> Self {
        let mut all = Self::like(value);
        for value in value.alternatives() {
            let mut own = Self::default();
            match value.shape() {
                Shape::List(list) => {
                    own.items = list.items.iter().map(|item| value.part(item)).collect();
                    own.rest = list.rest.as_ref().map(|item| value.part(item));
                }
                Shape::Map(_) => {
                    own = Self::entries(value, |key, item| match interpreter.engine.map_item {
                        MapItem::Key => key,
                        MapItem::Pair => Value::list(vec![key, item], None),
                        MapItem::Value => item,
                    });
                    own.facts.reads.extend(&interpreter.map_order(value, call.spot_of(0)));
                }
                Shape::Str(string) if string.is_empty() => {}
                Shape::Str(_) | Shape::Unknown(Kind::Text) => own.rest = Some(text::characters(value)),
                Shape::Undefined | Shape::Null if value.standing() == Standing::Fixed => {}
                // Some engines read a rendered string back as data.
                Shape::Text(_) | Shape::Escaped(_) => {
                    (own.rest, own.facts.reads) = (value.items().rest, value.all_reads());
                }
                _ => own.rest = Some(value.any_item()),
            }
            if !interpreter.unit.spend(own.items.len() as u32, call.spot.at) {
                return Self { rest: Some(Value::vague(Kind::Any)), ..all };
            }
            all.append(own);
        }
        all
    }

    /// One item for each entry of a map, which is no `OneOf`.
    pub fn entries(map: &Value, item: impl Fn(Value, Value) -> Value) -> Self {
        let mut own = Self::like(map);
        let rest = match map.kind() {
            Kind::Map => {
                let contents = map.items();
                own.items = contents.known.into_iter().map(|(key, value)| item(key, value)).collect();
                contents.rest
            }
            Kind::Any => Some(map.any_item()),
            _ => Some(Value::unknown(Kind::Any).weakened(map.standing().max(Standing::Supposed))),
        };
        own.rest = rest.map(|value| {
            let standing = value.alternatives().iter().map(Value::standing).min().unwrap_or_default();
            item(Value::unknown(Kind::Any).weakened(standing.max(Standing::Data)), value).weakened(standing)
        });
        own
    }

    /// A map's values, or the items of anything else.
    pub fn values(interpreter: &Interpreter<'_>, call: &Call, value: &Value) -> Self {
        if value.kind() == Kind::Map {
            Self::entries(value, |_, item| item)
        } else {
            Self::of(interpreter, call, value)
        }
    }

    /// Changes each alternative of the call's subject as a list.
    pub fn each(
        interpreter: &mut Interpreter<'_>,
        call: &Call,
        mut change: impl FnMut(&mut Interpreter<'_>, Self) -> Value,
    ) -> Value {
        call.subject().each(|value| {
            let sequence = Self::of(interpreter, call, value);
            change(interpreter, sequence)
        })
    }

    pub fn all(&self) -> impl Iterator<Item = &Value> {
        self.items.iter().chain(&self.rest)
    }

    pub fn append(&mut self, other: Self) {
        let mut items = other.items.into_iter();
        self.items.extend(items.by_ref().take(limits::LIST_ITEMS.saturating_sub(self.items.len())));
        self.rest = Value::any_of(self.rest.take().into_iter().chain(items).chain(other.rest));
        self.weaken(other.facts.standing.min(Standing::Data));
        self.facts.reads.extend(&other.facts.reads);
    }

    pub fn push(&mut self, item: Value) {
        if self.items.len() < limits::LIST_ITEMS {
            self.items.push(item);
        } else {
            self.add_to_rest(item);
        }
    }

    pub fn add_to_rest(&mut self, item: Value) {
        self.rest = Some(Value::one_of(self.rest.take().into_iter().chain([item])));
    }

    /// Adds an item that may not be there, which leaves the length unknown.
    pub fn push_unsure(&mut self, item: Value) {
        self.rest.get_or_insert_with(|| item.clone());
        self.push(item);
    }

    pub fn weaken(&mut self, standing: Standing) {
        self.facts.standing = self.facts.standing.max(standing);
    }

    pub fn map(self, mut change: impl FnMut(Value) -> Value) -> Self {
        Self { items: self.items.into_iter().map(&mut change).collect(), rest: self.rest.map(change), ..self }
    }

    /// The same items, at unknown positions.
    pub fn scrambled(self) -> Self {
        let rest = self.all().next().is_some().then(|| Value::one_of(self.all().cloned()).weakened(Standing::Data));
        Self { items: Vec::new(), rest, ..self }
    }

    pub fn without_order(mut self) -> Self {
        self.facts.reads = self.facts.reads.without_order();
        self
    }

    /// Gives a value that is made from all of the items the standing and the reads of their collection.
    pub fn stamp(&self, value: Value) -> Value {
        value.weakened(self.facts.standing).depending_on(&self.facts.reads)
    }

    pub fn into_value(self) -> Value {
        Value::new(Shape::List(Rc::new(List { items: self.items, rest: self.rest })), self.facts).used(self.used_at)
    }
}
