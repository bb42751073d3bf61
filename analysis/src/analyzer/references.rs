//! The uses of a name, in all units.

use std::cell::RefCell;

use rayon::prelude::*;
use renderlint_parser::yaml::Node;
use rustc_hash::FxHashMap;

use super::Analyzer;
use super::cursor::is_word;
use super::loaded::Pace;
use super::work::Work;
use crate::tracker::{Focus, parsed_yaml};
use crate::{File, Link, Location, Settings, Snapshot, Span};

fn word_at(text: &str, offset: usize) -> Option<&str> {
    let (before, after) = text.split_at_checked(offset)?;
    let word = &text[before.trim_end_matches(is_word).len()..text.len() - after.trim_start_matches(is_word).len()];
    Some(word).filter(|word| !word.is_empty())
}

/// The start of the value whose key is at the cursor.
fn value_at(node: &Node, point: Span) -> Option<Span> {
    let own = node.entries().iter().find(|(key, _)| key.span.contains(point)).map(|(_, value)| value.span);
    let own = own.map(|span| Span { end: span.start, ..span });
    own.or_else(|| node.children().filter(|it| it.span.contains(point)).find_map(|it| value_at(it, point)))
}

/// Where a definition whose name is at the cursor starts: after its key, or anywhere on its line.
fn defined_at(file: &File, point: Span) -> Location {
    let keyed = parsed_yaml(file).ok().and_then(|all| all.iter().find_map(|root| value_at(root, point)));
    let (before, after) = file.text().split_at(point.start as usize);
    let line =
        Span::new(before.rfind('\n').map_or(0, |at| at + 1), before.len() + after.find('\n').unwrap_or(after.len()));
    file.at(keyed.unwrap_or(line))
}

impl Analyzer {
    /// From each use of the name at a cursor to its definition. `definitions` are those of a use, and else the cursor
    /// is taken to be on a definition.
    pub fn references(
        &mut self,
        snapshot: &Snapshot,
        settings: &Settings,
        point: Location,
        definitions: &[Location],
    ) -> Vec<Link> {
        let file = snapshot.file(point.file);
        let Some(word) = word_at(file.text(), point.span.start as usize) else { return Vec::new() };
        let starts = definitions.iter().map(|at| Location { span: Span { end: at.span.start, ..at.span }, ..*at });
        let definitions = starts.chain(definitions.is_empty().then(|| defined_at(file, point.span))).collect();
        let (focus, policy) =
            (Focus::Uses { word: word.into(), definitions }, self.refresh(snapshot, settings, Pace::Whole));
        let known = RefCell::new(FxHashMap::default());
        let has_word =
            |file| *known.borrow_mut().entry(file).or_insert_with(|| snapshot.file(file).text().contains(word));
        let work = self.work(&|results| results.outcomes().flat_map(|it| it.files_read()).any(has_word));
        let links = |work: Work<'_>| {
            let results = work.run(snapshot, &policy, Some(&focus)).take_results();
            Vec::from_iter(results.into_iter().flat_map(|(record, _)| record.links))
        };
        let mut all = Vec::from_par_iter(work.into_par_iter().flat_map_iter(links));
        self.policy = Some(policy);
        // A longer name may lead to the same value, and so may a field of one that is unknown.
        all.retain(|Link { from, .. }| {
            let source = snapshot.file(from.file).text().get(from.span.range()).unwrap_or_default();
            let is_path = source.chars().all(|c| is_word(c) || ".$@:".contains(c));
            let mut words = source.rsplit(|c| !is_word(c));
            if is_path { words.next() == Some(word) } else { words.any(|own| own == word) }
        });
        all.sort_unstable();
        all.dedup();
        all
    }
}
