//! What units take from their host's loading, and from files that they use key by key. With it, an edit or a new
//! loading redoes only the work that looked up a key that has changed.

use std::hash::Hash;

use renderlint_parser::ast::Name;
use rustc_hash::FxHashMap;

use super::{Outliner, Tracker};
use crate::cache_key::CacheKey;
use crate::{FileId, Snapshot};

#[derive(Default)]
pub(crate) struct Index {
    files: FxHashMap<FileId, (Outliner, Vec<CacheKey>)>,
    defined: FxHashMap<Name, Vec<CacheKey>>,
    pub pinned: Vec<CacheKey>,
}

impl Index {
    pub fn outliner(&self, file: FileId) -> Option<Outliner> {
        Some(self.files.get(&file)?.0)
    }

    /// Its keys that the other lacks, or has from another source.
    pub fn keys_unlike(&self, other: &Self, snapshot: &Snapshot) -> impl Iterator<Item = Name> {
        let files = self.files.iter().filter(|(file, own)| other.files.get(file).is_none_or(|other| other.1 != own.1));
        let entries =
            files.filter_map(|(file, (outliner, _))| outliner(snapshot.file(*file))).flat_map(|it| it.entries);
        let defined = self.defined.iter().filter(|(key, own)| other.defined.get(*key) != Some(own));
        entries.map(|entry| entry.key).chain(defined.map(|(key, _)| key.clone()))
    }
}

impl Tracker<'_> {
    /// Promises that a unit reaches the file's entries only after `Tracker::look_up`. `owner` is all else that decides
    /// who sees them. An edit to a file that a loading has indexed goes to `Project::reindex`.
    pub fn index(&self, file: FileId, outliner: Outliner, owner: impl Hash) {
        let (mut index, owner) = (self.index.borrow_mut(), CacheKey::of(owner));
        let (_, owners) = index.files.entry(file).or_insert_with(|| (outliner, Vec::with_capacity(1)));
        owners.extend((owners.last() != Some(&owner)).then_some(owner));
    }

    /// Says, while loading, that a file is of no matter as long as it has an outline, unless it has been read whole.
    pub fn watch(&self, file: FileId, outliner: Outliner) {
        if !self.record().read.contains(&file) {
            self.part_of(file);
            self.index(file, outliner, ());
        }
    }

    /// Promises, while loading, that a unit reaches the value only after `Tracker::look_up`.
    pub fn define(&self, key: Name, value: impl Hash) {
        self.index.borrow_mut().defined.entry(key).or_default().push(CacheKey::of(value));
    }

    /// Says, while loading, that any unit may depend on the value.
    pub fn pin(&self, value: impl Hash) {
        self.index.borrow_mut().pinned.push(CacheKey::of(value));
    }

    pub fn take_index(&self) -> Index {
        self.index.take()
    }
}
