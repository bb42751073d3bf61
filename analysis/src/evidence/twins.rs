//! Names that are easily taken for each other, in a scope that is open and has thousands.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smol_str::SmolStr;

use super::slips;

const MOST_SLIPS: usize = 2;

/// Tells most pairs of names apart in a few instructions.
#[derive(Clone, Copy)]
struct Sketch {
    length: usize,
    /// For each letter, whether its count is odd.
    parities: u32,
}

impl Sketch {
    fn of(name: &str) -> Self {
        let letters = name.bytes().filter(u8::is_ascii_alphabetic);
        let parities = letters.fold(0, |all, letter| all ^ (1 << (letter.to_ascii_lowercase() - b'a')));
        Self { length: name.len(), parities }
    }

    fn is_near(self, other: Self) -> bool {
        self.length.abs_diff(other.length) <= MOST_SLIPS
            && (self.parities ^ other.parities).count_ones() <= 2 * MOST_SLIPS as u32
    }
}

/// Many names, kept so that the twins of one are found without a look at each.
pub(crate) struct Index {
    by_length: Vec<(Sketch, SmolStr)>,
    by_ends: FxHashMap<u64, Vec<SmolStr>>,
}

/// A hash of the first word and the last.
fn ends(name: &str) -> u64 {
    FxBuildHasher.hash_one((name.split('_').next(), name.rsplit('_').next()))
}

impl Index {
    pub fn of<'n>(names: impl Iterator<Item = &'n SmolStr>) -> Self {
        let mut by_length = Vec::from_iter(names.map(|name| (Sketch::of(name), name.clone())));
        by_length.sort_unstable_by_key(|(sketch, _)| sketch.length);
        let mut by_ends = FxHashMap::<_, Vec<_>>::default();
        by_length.iter().for_each(|(_, name)| by_ends.entry(ends(name)).or_default().push(name.clone()));
        Self { by_length, by_ends }
    }

    /// One may come twice.
    pub fn twins(&self, name: &str) -> impl Iterator<Item = &SmolStr> {
        let own = Sketch::of(name);
        let first = self.by_length.partition_point(|(sketch, _)| sketch.length + MOST_SLIPS < own.length);
        let near = self.by_length[first..].iter().take_while(move |(it, _)| it.length <= own.length + MOST_SLIPS);
        let slips = near.filter(move |(sketch, known)| own.is_near(*sketch) && is_slip(name, known)).map(|it| &it.1);
        slips.chain(self.by_ends.get(&ends(name)).into_iter().flatten().filter(|known| differ_by_word(name, known)))
    }
}

/// Whether a few letters are wrong for the words that they are in. `app_uid` and `app_gid` are two names.
pub(crate) fn is_slip(name: &str, known: &str) -> bool {
    let shares_end = name.bytes().next() == known.bytes().next() || name.bytes().last() == known.bytes().last();
    if !shares_end || name.len().abs_diff(known.len()) > MOST_SLIPS || !Sketch::of(name).is_near(Sketch::of(known)) {
        return false;
    }
    let [ours, theirs] = [name, known].map(|name| Vec::from_iter(name.split('_')));
    let same_start = ours.iter().zip(&theirs).take_while(|(a, b)| a == b).count();
    let [ours, theirs] = [&ours[same_start..], &theirs[same_start..]];
    let same_end = ours.iter().rev().zip(theirs.iter().rev()).take_while(|(a, b)| a == b).count();
    let [ours, theirs] = [ours, theirs].map(|words| words[..words.len() - same_end].concat());
    let is_swap = Sketch::of(&ours).parities == Sketch::of(&theirs).parities;
    slips::distance(name, known).is_some_and(|slips| is_swap && slips <= 1 || slips::distance(&ours, &theirs).is_some())
}

/// A slip that does not just lengthen a word. `ssh_config` and `sshd_config` may both be meant.
pub(crate) fn is_mistyped(name: &str, known: &str) -> bool {
    let lengthens = |long: &str, short: &str| long != short && !short.is_empty() && long.starts_with(short);
    // A leading underscore marks a helper of the variable without one.
    name.starts_with('_') == known.starts_with('_')
        && is_slip(name, known)
        && !name.split('_').zip(known.split('_')).any(|(a, b)| lengthens(a, b) || lengthens(b, a))
}

/// Whether one is the other without an inner word, as `db_port` is of `db_client_port`.
pub(crate) fn differ_by_word(name: &str, known: &str) -> bool {
    let (short, long) = if name.len() < known.len() { (name, known) } else { (known, name) };
    let lacks_word_at = |(at, _): (usize, &str)| {
        let word = long.strip_prefix(&short[..=at]).and_then(|rest| rest.strip_suffix(&short[at..]));
        word.is_some_and(|word| !word.is_empty() && !word.contains('_'))
    };
    short.bytes().last() == long.bytes().last() && short.match_indices('_').any(lacks_word_at)
}

pub(crate) fn are_alike(name: &str, known: &str) -> bool {
    is_slip(name, known) || differ_by_word(name, known)
}

/// The slips among `known`, or else those that differ by a word, in the order of the alphabet.
pub(crate) fn among(name: &str, known: impl IntoIterator<Item = SmolStr>) -> Vec<SmolStr> {
    let mut all: Vec<_> = known.into_iter().filter(|known| are_alike(name, known)).collect();
    if all.iter().any(|known| is_slip(name, known)) {
        all.retain(|known| is_slip(name, known));
    }
    all.sort_unstable();
    all.dedup();
    all
}

#[cfg(test)]
mod tests {
    #[test]
    fn twins_differ_by_a_few_letters_or_an_inner_word() {
        for (name, known) in
            [("prot", "port"), ("db_ulr", "db_url"), ("db_user", "db_users"), ("db_port", "db_client_port")]
        {
            assert!(super::are_alike(name, known) && super::are_alike(known, name), "{name}");
        }
        for (name, known) in [
            ("port", "port"),
            ("port1", "port2"),
            ("app_uid", "app_gid"),
            ("min_size", "max_size"),
            ("port", "db_port"),
            ("a_port", "a_b_c_port"),
        ] {
            assert!(!super::are_alike(name, known), "{name}");
        }
    }
}
