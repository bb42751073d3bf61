//! Results that a thread keeps, since the same few questions come up all over a project.

use std::cell::RefCell;
use std::hash::Hash;
use std::thread::LocalKey;

use rustc_hash::FxHashMap;

use crate::cache_key::{Bytes, CacheKey};

pub(crate) const MAX_KEPT: usize = 1 << 12;

pub(crate) type Memo<T> = RefCell<FxHashMap<CacheKey, T>>;

/// The result must depend on nothing but the key.
pub(crate) fn remembered<T: Clone>(memo: &'static LocalKey<Memo<T>>, key: impl Hash, work: impl FnOnce() -> T) -> T {
    let bytes = Bytes::of(key);
    memo.with_borrow(|known| known.get(bytes.as_slice()).cloned()).unwrap_or_else(|| {
        let (key, result) = (bytes.key(), work());
        memo.with_borrow_mut(|known| {
            if known.len() >= MAX_KEPT {
                known.clear();
            }
            known.insert(key, result.clone());
        });
        result
    })
}
