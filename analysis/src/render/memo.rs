//! Results that a thread keeps, since the same few probes are tried in the same few tokens all over a project.

use std::cell::RefCell;
use std::hash::{Hash, Hasher};
use std::thread::LocalKey;

use rustc_hash::FxHashMap;

use crate::cache_key::CacheKey;
use crate::formats::{Context, HoleId};

const MAX_KEPT: usize = 1 << 14;

pub(crate) type Memo<T> = RefCell<FxHashMap<CacheKey, T>>;

/// The result must depend on nothing but the key.
pub(crate) fn remembered<T: Clone>(memo: &'static LocalKey<Memo<T>>, key: impl Hash, work: impl FnOnce() -> T) -> T {
    let key = CacheKey::of(key);
    memo.with_borrow(|known| known.get(&key).cloned()).unwrap_or_else(|| {
        let result = work();
        memo.with_borrow_mut(|known| {
            if known.len() >= MAX_KEPT {
                known.clear();
            }
            known.insert(key, result.clone());
        });
        result
    })
}

/// A hole in a token. Two hash alike when they differ only in the numbers of their holes.
pub(crate) struct Around<'t> {
    pub context: &'static Context,
    pub token: &'t str,
    pub indent: usize,
    pub mark: char,
}

impl Hash for Around<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (std::ptr::from_ref(self.context), self.indent).hash(state);
        let mut start = 0;
        for (at, hole) in HoleId::all_in(self.token) {
            (&self.token[start..at], hole.mark() == self.mark).hash(state);
            start = at + self.mark.len_utf8();
        }
        self.token[start..].hash(state);
    }
}
