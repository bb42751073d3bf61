//! Values that are worked out once, when they are first needed.

use std::cell::RefCell;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::value::Value;

pub(super) struct Memo<K, V = Value>(RefCell<FxHashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: Clone + Eq + Hash, V: Clone> Memo<K, V> {
    /// A value that depends on itself is `pending` there.
    pub fn get(&self, key: K, pending: fn() -> V, compute: impl FnOnce() -> V) -> V {
        if let Some(known) = self.0.borrow().get(&key) {
            return known.clone();
        }
        self.0.borrow_mut().insert(key.clone(), pending());
        let value = compute();
        self.0.borrow_mut().insert(key, value.clone());
        value
    }
}
