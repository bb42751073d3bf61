//! Keys that a cache can compare whole. Two inputs with one 64-bit hash would share a result.

use std::borrow::Borrow;
use std::cell::Cell;
use std::hash::{Hash, Hasher};

/// All the bytes that a value gives a hasher. `Hash` asks that these differ for values that differ.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct CacheKey(Box<[u8]>);

impl CacheKey {
    pub fn of(value: impl Hash) -> Self {
        Bytes::of(value).key()
    }

    pub fn written(write: impl FnOnce(&mut Bytes)) -> Self {
        let mut bytes = Bytes::of(());
        write(&mut bytes);
        bytes.key()
    }
}

impl Borrow<[u8]> for CacheKey {
    fn borrow(&self) -> &[u8] {
        &self.0
    }
}

thread_local!(static SPARE: Cell<Vec<u8>> = const { Cell::new(Vec::new()) });

/// A key in a buffer that is used again, so that a look-up allocates nothing.
pub(crate) struct Bytes(Vec<u8>);

impl Bytes {
    pub fn of(value: impl Hash) -> Self {
        let mut bytes = Self(SPARE.take());
        bytes.0.clear();
        value.hash(&mut bytes);
        bytes
    }

    pub fn as_slice(&self) -> &[u8] {
        &self.0
    }

    pub fn key(self) -> CacheKey {
        CacheKey(self.as_slice().into())
    }
}

impl Drop for Bytes {
    fn drop(&mut self) {
        SPARE.set(std::mem::take(&mut self.0));
    }
}

impl Hasher for Bytes {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    /// In LEB128: most are lengths and the variants of enums, which then take one byte.
    #[inline]
    fn write_usize(&mut self, mut number: usize) {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
    }

    fn finish(&self) -> u64 {
        unreachable!("the bytes themselves are the result")
    }
}

#[cfg(test)]
mod tests {
    use super::CacheKey;

    proptest::proptest! {
        #[test]
        fn keys_are_equal_only_for_equal_values(
            [one, other] in proptest::array::uniform2(proptest::collection::vec((0..300_usize, -300..300_isize), 0..3))
        ) {
            assert_eq!(CacheKey::of(&one) == CacheKey::of(&other), one == other);
            assert!(CacheKey::of(&one) == CacheKey::of(one.clone()));
        }
    }

    #[test]
    fn a_long_number_is_not_two_short_ones() {
        assert!(CacheKey::of((129_usize, 0_usize)) != CacheKey::of((1_usize, 128_usize)));
    }
}
