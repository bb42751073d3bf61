//! A map's entries, in their order and by their keys.

use std::cell::{Cell, OnceCell};

use renderlint_parser::ast::Name;
use rustc_hash::FxHashMap;

use super::{Spot, Value};

/// So many keys are found faster without an index.
const FEW: usize = 16;
/// An index costs about as much as so many scans, and a map that is being filled is copied before it gets that far.
const SCANS: u8 = 8;

#[derive(Debug, Default)]
pub(crate) struct Map {
    pub entries: Vec<(Name, Value)>,
    /// Stands for the values of any further keys.
    pub rest: Option<Value>,
    /// The names of the maps that it was merged from.
    pub sources: Vec<Name>,
    /// In a literal, the expression of each entry that holds a secret.
    pub secret_spots: Vec<(Name, Spot)>,
    scans: Cell<u8>,
    index: OnceCell<FxHashMap<Name, usize>>,
}

impl Map {
    pub fn new(entries: Vec<(Name, Value)>, rest: Option<Value>) -> Self {
        Self { entries, rest, ..Self::default() }
    }

    /// That of the last entry with the key.
    pub fn position(&self, key: &str) -> Option<usize> {
        if self.entries.len() <= FEW || self.scans.replace(SCANS.min(self.scans.get() + 1)) < SCANS {
            return self.entries.iter().rposition(|(name, _)| name == key);
        }
        let index = || self.entries.iter().map(|(name, _)| name.clone()).zip(0..).collect();
        self.index.get_or_init(index).get(key).copied()
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        Some(&self.entries[self.position(key)?].1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_index_finds_what_a_scan_does() {
        let entries = (0..40).map(|number| (format!("key{}", number % 30).into(), Value::int(number)));
        let map = Map::new(entries.collect(), None);
        for _ in 0..SCANS {
            assert_eq!(["key3", "key20", "key30"].map(|key| map.position(key)), [Some(33), Some(20), None]);
        }
        assert!(map.index.get().is_some());
    }
}
