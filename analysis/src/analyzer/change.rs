//! What differs between two snapshots. An edit to an indexed file is the keys that it changes and the way that it moves
//! the rest: a file that every unit reads is edited often, and few units use the entry that is being typed.

use std::sync::Arc;

use renderlint_parser::ast::Name;
use renderlint_parser::tags::Tags;
use renderlint_parser::yaml::{Kind, Node};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::tracker::{Entry, Outliner, changed_words};
use crate::{File, FileId, Finding, Fix, Location, Snapshot, Span, common_ends};

pub(super) struct Difference<'s> {
    pub earlier: &'s Snapshot,
    pub snapshot: &'s Snapshot,
    pub edited: Vec<FileId>,
    /// Each file that has come or gone, and the directories above it with a final `/`.
    pub paths: FxHashSet<Name>,
    /// See `Mentions`.
    pub words: FxHashSet<Name>,
}

impl<'s> Difference<'s> {
    /// `None` when an id does not mean the same file in both.
    pub fn between(earlier: &'s Snapshot, snapshot: &'s Snapshot) -> Option<Self> {
        let (edited, mut paths) = (snapshot.edited_since(earlier)?, FxHashSet::default());
        let of_edit = |&file: &FileId| changed_words(Some(earlier.file(file)), Some(snapshot.file(file)));
        let mut words: FxHashSet<_> = edited.iter().flat_map(of_edit).collect();
        for path in snapshot.come_or_gone_since(earlier) {
            words.extend(changed_words(earlier.find(path), snapshot.find(path)));
            paths.extend(path.match_indices('/').map(|(at, _)| &path[..=at]).chain([path]).map(Name::from));
        }
        Some(Self { earlier, snapshot, edited, paths, words })
    }
}

/// A change of nothing but open files.
#[derive(Clone, Copy)]
pub(super) struct Keystroke<'k> {
    pub edited: &'k [FileId],
    pub open: &'k FxHashSet<FileId>,
    pub earlier: &'k Snapshot,
}

pub(super) struct Change {
    pub file: FileId,
    /// Added, removed or different.
    pub keys: FxHashSet<Name>,
    /// Those of the keys, in the new text.
    pub values: Vec<Span>,
    /// Those of the new text, if it is a template.
    pub tags: Option<Arc<Tags>>,
    /// False when either text has no outline.
    pub keeps_outline: bool,
    /// False when it only tells how the text moves.
    pub has_keys: bool,
    /// In the old text.
    replaced: Span,
    growth: i64,
}

impl Change {
    pub fn of_text(old: &File, new: &File) -> Self {
        Self { has_keys: false, ..Self::between(old, new, |_| None) }
    }

    pub fn between(old: &File, new: &File, outliner: Outliner) -> Self {
        let outlines = [old, new].map(outliner);
        let keeps_outline = outlines.iter().all(Option::is_some);
        let files = [old, new];
        // Rules read the comments at a value too.
        let comments = |side: usize, span: Span| {
            [span.start, span.end].map(|at| files[side].comment_at(Span { start: at, end: at }))
        };
        let [before, after] = outlines.map(Option::unwrap_or_default);
        let (old, new, file) = (old.text(), new.text(), new.id());
        let (start, same_end) = common_ends(old, new);
        let (replaced, growth) = (Span::new(start, old.len() - same_end), new.len() as i64 - old.len() as i64);
        let (keys, values) = Default::default();
        let mut change = Self { file, keys, values, tags: after.tags, keeps_outline, has_keys: true, replaced, growth };

        let mut by_key: FxHashMap<&Name, [Vec<&Entry>; 2]> = FxHashMap::default();
        for (side, entries) in [&before.entries, &after.entries].into_iter().enumerate() {
            entries.iter().for_each(|entry| by_key.entry(&entry.key).or_default()[side].push(entry));
        }
        for (key, [old, new]) in by_key {
            let only_moves = |(old, new): (&&Entry, &&Entry)| match old.node.as_ref().zip(new.node.as_ref()) {
                Some((old, new)) => change.only_moves(old, new) && comments(0, old.span) == comments(1, new.span),
                None => {
                    let lacks_comment = |side, span| comments(side, span).map(|comment| comment.is_empty());
                    change.spares(old.span)
                        && change.moved(old.span) == new.span
                        && lacks_comment(0, old.span) == lacks_comment(1, new.span)
                }
            };
            if old.len() != new.len() || !old.iter().zip(&new).all(only_moves) {
                change.keys.insert(key.clone());
                change.values.extend(new.iter().map(|entry| entry.span));
            }
        }
        change
    }

    fn only_moves(&self, old: &Node, new: &Node) -> bool {
        self.spares(old.span)
            && (self.moved(old.span), &old.tag) == (new.span, &new.tag)
            && match (&old.kind, &new.kind) {
                (Kind::Scalar(old), Kind::Scalar(new)) => (&old.text, old.style) == (&new.text, new.style),
                (Kind::List(old), Kind::List(new)) => {
                    old.len() == new.len() && old.iter().zip(new.iter()).all(|(old, new)| self.only_moves(old, new))
                }
                (Kind::Map(old), Kind::Map(new)) => {
                    let mut pairs = old.iter().zip(new.iter());
                    old.len() == new.len()
                        && pairs.all(|(old, new)| self.only_moves(&old.0, &new.0) && self.only_moves(&old.1, &new.1))
                }
                _ => false,
            }
    }

    fn spares(&self, span: Span) -> bool {
        span.end < self.replaced.start || span.start > self.replaced.end
    }

    fn moved(&self, span: Span) -> Span {
        let by = if span.start > self.replaced.end { self.growth } else { 0 };
        Span { start: (i64::from(span.start) + by) as u32, end: (i64::from(span.end) + by) as u32 }
    }

    /// False for a place that the edit has touched, which is then lost.
    pub fn shift(&self, at: &mut Location) -> bool {
        if at.file != self.file {
            return true;
        }
        let is_kept = self.spares(at.span);
        at.span = self.moved(at.span);
        is_kept
    }

    pub fn shift_finding(&self, finding: &mut Finding) -> bool {
        let related = finding.related.iter_mut().map(|related| &mut related.at);
        let edits = finding.fix.iter_mut().flat_map(Fix::places_mut);
        let places = related.chain(edits).chain(&mut finding.public).chain([&mut finding.at]);
        places.fold(true, |are_kept, at| self.shift(at) & are_kept)
    }
}
