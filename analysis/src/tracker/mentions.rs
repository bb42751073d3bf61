//! Whether any file of the project mentions a word, for scopes to which anything may add a name.
//!
//! A word is a key, which changes when an edit touches it in any file. So a search that finds nothing is not run again
//! until someone types the word.

use std::cell::RefCell;
use std::hash::Hash;

use memchr::memmem::Finder;
use renderlint_parser::ast::Name;
use rustc_hash::FxHashMap;
use smol_str::format_smolstr;

use super::Tracker;
use crate::cache_key::CacheKey;
use crate::paths::{has_extension, is_within};
use crate::{File, FileId, common_ends};

/// Pictures, archives and what a browser gets.
const UNSEARCHED: &[&str] =
    &["css", "gif", "gz", "ico", "jar", "jpeg", "jpg", "js", "lock", "pdf", "png", "po", "svg", "tgz", "woff", "zip"];

fn is_letter(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

fn words(text: &[u8]) -> impl Iterator<Item = &str> {
    text.split(|byte| !is_letter(byte)).filter_map(|word| str::from_utf8(word).ok()).filter(|word| !word.is_empty())
}

fn key(word: &str) -> Name {
    format_smolstr!("word {word}")
}

fn is_searched(file: &&File) -> bool {
    !has_extension(file.path(), UNSEARCHED)
}

/// The keys of the words that differ between two states of a file, or stand between those that do.
pub(crate) fn changed_words(old: Option<&File>, new: Option<&File>) -> Vec<Name> {
    let [old, new] = [old, new].map(|file| file.filter(is_searched).map_or("", File::text));
    let ((start, end), [old, new]) = (common_ends(old, new), [old, new].map(str::as_bytes));
    let start = start - old[..start].iter().rev().take_while(|byte| is_letter(byte)).count();
    let end = end - old[old.len() - end..].iter().take_while(|byte| is_letter(byte)).count();
    [old, new].into_iter().flat_map(|text| words(&text[start..text.len() - end])).map(key).collect()
}

#[derive(Default)]
pub(crate) struct Mentions {
    /// Each with the files that it rests on.
    answers: RefCell<FxHashMap<CacheKey, (bool, Vec<FileId>)>>,
    /// For an ending and a home, the files in the order of the search.
    searched: RefCell<FxHashMap<CacheKey, Vec<FileId>>>,
}

impl Mentions {
    /// Whether the test holds at any offset where a file has the word. `question` tells one test from another, and the
    /// search starts below `home`.
    pub fn any(
        &self,
        unit: &Tracker<'_>,
        place: (&str, &str),
        question: impl Hash,
        test: &dyn Fn(&File, usize) -> bool,
    ) -> bool {
        self.any_of_type("", unit, place, question, test)
    }

    /// The same among the files whose names have this ending.
    pub fn any_of_type(
        &self,
        ending: &str,
        unit: &Tracker<'_>,
        (word, home): (&str, &str),
        question: impl Hash,
        test: &dyn Fn(&File, usize) -> bool,
    ) -> bool {
        let list = || {
            let is_wanted = |file: &&File| file.path().ends_with(ending) && is_searched(file);
            let others = unit.snapshot.files().filter(|file| is_wanted(file) && !is_within(file.path(), home));
            unit.snapshot.under(home).filter(is_wanted).chain(others).map(File::id).collect()
        };
        let search = || {
            let (finder, mut read, mut searched) = (Finder::new(word), Vec::new(), self.searched.borrow_mut());
            for &id in searched.entry(CacheKey::of((ending, home))).or_insert_with(list).iter() {
                let file = unit.snapshot.file(id);
                let text = file.text().as_bytes();
                let is_whole = |at: &usize| {
                    !text[..*at].last().is_some_and(is_letter) && !text.get(at + word.len()).is_some_and(is_letter)
                };
                let mut offsets = finder.find_iter(text).filter(is_whole).peekable();
                read.extend(offsets.peek().map(|_| file.id()));
                if offsets.any(|at| test(file, at)) {
                    return (true, vec![file.id()]);
                }
            }
            (false, read)
        };
        let mut known = self.answers.borrow_mut();
        let (is_found, files) = known.entry(CacheKey::of((word, home, ending, question))).or_insert_with(search);
        unit.record().skimmed.extend(&*files);
        words(word.as_bytes()).for_each(|word| unit.look_up(&key(word)));
        *is_found
    }
}
