//! Values and questions that most hosts need.

use std::rc::Rc;

use renderlint_parser::ast::Name;

use crate::value::{Kind, List, Map, Shape, Standing, Value};

impl Value {
    /// Today's data, of which we know only the type.
    pub fn data(kind: Kind) -> Self {
        Self::unknown(kind).weakened(Standing::Data)
    }

    /// What we could not follow, which is no evidence.
    pub fn vague(kind: Kind) -> Self {
        Self::unknown(kind).weakened(Standing::Vague)
    }

    pub fn handle(name: impl Into<Name>) -> Self {
        Self::of(Shape::Handle(name.into()))
    }

    /// Any number of such items.
    pub fn list_of(item: Self) -> Self {
        Self::list(Vec::new(), Some(item))
    }

    pub fn is_unset(&self) -> bool {
        matches!(self.shape(), Shape::Null | Shape::Undefined)
    }

    /// `None` where the key is known to be missing.
    pub fn defined_field(&self, key: &str) -> Option<Self> {
        Some(self.field(key)).filter(|value| !matches!(value.shape(), Shape::Undefined))
    }

    /// For a setting that takes one value or a list.
    pub fn item_or_self(&self) -> Self {
        if self.kind() == Kind::List { self.any_item() } else { self.clone() }
    }

    /// Today's, of the strings that `patterns` gives.
    pub fn first_pattern(&self) -> Option<String> {
        self.patterns().into_iter().next()
    }

    /// The list or map with each part changed. `change` is told the key of an entry.
    pub fn map_parts(&self, change: impl Fn(Option<&Name>, &Self) -> Self) -> Self {
        let unnamed = |part| change(None, part);
        self.reshaped(match self.shape() {
            Shape::List(list) => Shape::List(Rc::new(List {
                items: list.items.iter().map(unnamed).collect(),
                rest: list.rest.as_ref().map(unnamed),
            })),
            Shape::Map(map) => {
                let entries = map.entries.iter().map(|(key, part)| (key.clone(), change(Some(key), part)));
                Shape::Map(Rc::new(Map::new(entries.collect(), map.rest.as_ref().map(unnamed))))
            }
            _ => return self.clone(),
        })
    }
}
