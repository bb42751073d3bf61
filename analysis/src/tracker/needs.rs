//! Which keys each piece of a unit's work has looked up, itself or through the shared values that it used.

use std::hash::BuildHasher;

use renderlint_parser::ast::Name;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::evidence::twins;

/// A key, or a finished piece of work.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Need(u32);

/// Each need comes after all that it rests on.
#[derive(Default)]
pub(crate) struct Needs {
    /// By their hashes, since a large estate asks for many long paths. Two keys with one hash only cause more reruns.
    keys: FxHashMap<u32, Need>,
    /// Each stands for every key that its name may be a slip for.
    near: FxHashMap<Name, Need>,
    /// For each need, where its share of `grounds` ends.
    ends: Vec<u32>,
    grounds: Vec<Need>,
    /// Those of the unfinished pieces, outermost first.
    open: Vec<Need>,
}

/// Which needs a change reaches.
pub(crate) struct Reached(Vec<bool>);

impl Reached {
    pub fn any(&self, needs: &[Need]) -> bool {
        needs.iter().any(|need| self.0.get(need.0 as usize) == Some(&true))
    }
}

impl Needs {
    /// The mark to give to `finish`.
    pub fn start(&self) -> usize {
        self.open.len()
    }

    pub fn finish(&mut self, start: usize) -> Need {
        self.open[start..].sort_unstable();
        self.grounds.extend(self.open[start..].chunk_by(Need::eq).map(|same| same[0]));
        self.open.truncate(start);
        self.ends.push(self.grounds.len() as u32);
        Need(self.ends.len() as u32 - 1)
    }

    pub fn add(&mut self, need: Need) {
        self.open.push(need);
    }

    pub fn add_key(&mut self, key: &str) {
        let key = hash(key);
        let need = self.keys.get(&key).copied().unwrap_or_else(|| {
            let need = self.finish(self.start());
            self.keys.insert(key, need);
            need
        });
        self.add(need);
    }

    pub fn add_near(&mut self, name: &Name) {
        let need = self.near.get(name).copied().unwrap_or_else(|| self.finish(self.start()));
        self.near.insert(name.clone(), need);
        self.add(need);
    }

    pub fn reached_by(&self, keys: &FxHashSet<Name>) -> Reached {
        let near = self.near.iter().filter(|(name, _)| keys.iter().any(|key| twins::are_alike(name, key)));
        let mut changed =
            keys.iter().filter_map(|key| self.keys.get(&hash(key))).chain(near.map(|(_, need)| need)).peekable();
        let mut reached = Reached(Vec::new());
        if changed.peek().is_some() {
            reached.0.resize(self.ends.len(), false);
            changed.for_each(|need| reached.0[need.0 as usize] = true);
            let mut start = 0;
            for (index, end) in self.ends.iter().map(|end| *end as usize).enumerate() {
                reached.0[index] |= reached.any(&self.grounds[std::mem::replace(&mut start, end)..end]);
            }
        }
        reached
    }
}

fn hash(key: &str) -> u32 {
    FxBuildHasher.hash_one(key) as u32
}
