//! A map's entries, in their order and by their keys.

use std::cell::OnceCell;

use renderlint_parser::ast::Name;
use rustc_hash::FxHashMap;

use super::Value;

/// So many keys are found faster without an index.
const FEW: usize = 256;

#[derive(Debug, Default)]
pub(crate) struct Map {
    pub entries: Vec<(Name, Value)>,
    /// Stands for the values of any further keys.
    pub rest: Option<Value>,
    /// Made at the second search, since a map that is being filled is searched once before it is copied.
    index: OnceCell<OnceCell<FxHashMap<Name, usize>>>,
}

impl Map {
    pub fn new(entries: Vec<(Name, Value)>, rest: Option<Value>) -> Self {
        Self { entries, rest, index: OnceCell::new() }
    }

    /// That of the last entry with the key.
    pub fn position(&self, key: &str) -> Option<usize> {
        if self.entries.len() <= FEW || self.index.set(OnceCell::new()).is_ok() {
            return self.entries.iter().rposition(|(name, _)| name == key);
        }
        let index = || self.entries.iter().map(|(name, _)| name.clone()).zip(0..).collect();
        self.index.get()?.get_or_init(index).get(key).copied()
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        Some(&self.entries[self.position(key)?].1)
    }
}
