//! Where each variable of a repository is defined.

use std::sync::OnceLock;

use renderlint_parser::ast::Name;
use rustc_hash::{FxHashMap, FxHashSet};

use super::datum::Datum;
use crate::evidence::twins;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Owner {
    Defaults(usize),
    RoleVars(usize),
    Spec(usize),
    Inventory(usize),
    Play(usize),
    Prompt(usize),
    Parameter(usize),
}

pub(super) struct Definition {
    pub owner: Owner,
    /// The inventory group that it is for.
    pub group: Option<Name>,
    pub value: Datum,
    /// Its place in the order of reading, which the entries of one map share.
    rank: usize,
}

#[derive(Default)]
pub(super) struct Definitions {
    by_name: FxHashMap<Name, Vec<Definition>>,
    /// Each with a whole file as its value, once for each owner that reads it.
    files: Vec<Definition>,
    next_rank: usize,
    twins: OnceLock<twins::Index>,
}

impl Definitions {
    /// In the order of reading.
    pub fn of(&self, name: &str) -> &[Definition] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn names(&self, is_wanted: impl Fn(Owner) -> bool) -> impl Iterator<Item = Name> {
        let wanted = self.by_name.iter().filter(move |(_, all)| all.iter().any(|found| is_wanted(found.owner)));
        wanted.map(|(name, _)| name.clone())
    }

    /// The twins of a name, in any scope.
    pub fn alike(&self, name: &str) -> impl Iterator<Item = &Name> {
        self.twins.get_or_init(|| twins::Index::of(self.by_name.keys())).twins(name)
    }

    /// The files of inventories and plays, each once.
    pub fn overrides(&self) -> impl Iterator<Item = &Datum> {
        let mut seen = FxHashSet::default();
        let files = self.files.iter().filter(|file| matches!(file.owner, Owner::Inventory(_) | Owner::Play(_)));
        files.map(|file| &file.value).filter(move |variables| seen.insert(variables.file))
    }

    pub fn add(&mut self, owner: Owner, group: Option<Name>, name: &str, value: Datum) {
        let definition = self.ranked(owner, group, value);
        self.insert(name, definition);
    }

    pub fn add_map(&mut self, owner: Owner, variables: &Datum) {
        let map = self.ranked(owner, None, variables.clone());
        self.insert_entries(&map);
    }

    pub fn add_file(&mut self, owner: Owner, group: Option<&str>, variables: &Datum) {
        let file = self.ranked(owner, group.map(Name::from), variables.clone());
        self.insert_entries(&file);
        self.files.push(file);
    }

    /// Puts a file's new entries in the place of its earlier ones.
    pub fn replace_file(&mut self, variables: &Datum) {
        let mut files = std::mem::take(&mut self.files);
        for file in files.iter_mut().filter(|file| file.value.file == variables.file) {
            for (name, _) in std::mem::replace(&mut file.value, variables.clone()).entries() {
                let Some(all) = self.by_name.get_mut(name) else { continue };
                all.retain(|known| known.rank != file.rank);
                // Else every half-typed name would stay.
                if all.is_empty() {
                    self.by_name.remove(name);
                }
            }
            self.insert_entries(file);
        }
        self.files = files;
        self.twins.take();
    }

    fn ranked(&mut self, owner: Owner, group: Option<Name>, value: Datum) -> Definition {
        self.next_rank += 1;
        Definition { owner, group, value, rank: self.next_rank }
    }

    fn insert_entries(&mut self, map: &Definition) {
        for (name, value) in map.value.entries() {
            self.insert(name, Definition { value, group: map.group.clone(), ..*map });
        }
    }

    fn insert(&mut self, name: &str, definition: Definition) {
        let all = self.by_name.entry(name.into()).or_insert_with(|| Vec::with_capacity(1));
        all.insert(all.partition_point(|known| known.rank <= definition.rank), definition);
    }
}
