//! Keys that a cache can compare whole. Two inputs with one 64-bit hash would share a result.

use std::hash::{Hash, Hasher};

/// All the bytes that a value gives a hasher. `Hash` asks that these differ for values that differ.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct CacheKey(Vec<u8>);

impl CacheKey {
    pub fn of(value: impl Hash) -> Self {
        Self::written(|bytes| value.hash(bytes))
    }

    pub fn written(write: impl FnOnce(&mut Bytes)) -> Self {
        let mut bytes = Bytes(Vec::new());
        write(&mut bytes);
        Self(bytes.0)
    }
}

pub(crate) struct Bytes(Vec<u8>);

impl Hasher for Bytes {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        // Most keys fit, and are then allocated once.
        self.0.reserve(if self.0.is_empty() { 96 } else { 0 });
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        unreachable!("the bytes themselves are the result")
    }
}
