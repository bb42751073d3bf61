//! An edit to a file of variables, as the keys that it changes and the way that it moves the rest. A file that every
//! unit reads is edited often, and few units use the variable that is being typed.

use renderlint_parser::ast::Name;
use renderlint_parser::yaml::{Kind, Node};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::tracker::parsed_yaml;
use crate::{File, FileId, Finding, Location, Span};

pub(super) struct Change {
    pub file: FileId,
    /// Added, removed or different.
    pub keys: FxHashSet<Name>,
    /// Those of the keys, in the new text.
    pub values: Vec<Span>,
    /// In the old text.
    replaced: Span,
    growth: i64,
}

impl Change {
    /// `None` unless both texts are one YAML map.
    pub fn between(old: &File, new: &File) -> Option<Self> {
        let documents = [old, new].map(|file| parsed_yaml(file).ok());
        let [Some([before]), Some([after])] = documents.each_ref().map(Option::as_deref) else { return None };
        if !matches!((&before.kind, &after.kind), (Kind::Map(_), Kind::Map(_))) {
            return None;
        }
        let (old, new, file) = (old.text().as_bytes(), new.text().as_bytes(), new.id());
        let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
        let same_end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
        let (replaced, growth) = (Span::new(start, old.len() - same_end), new.len() as i64 - old.len() as i64);
        let mut change = Self { file, keys: FxHashSet::default(), values: Vec::new(), replaced, growth };

        let by_key = |(key, value): &'_ (Node, Node)| Some((Name::from(key.text()?), value.clone()));
        let mut earlier: FxHashMap<_, _> = before.entries().iter().filter_map(by_key).collect();
        for (key, value) in after.entries().iter().filter_map(by_key) {
            if !earlier.remove(&key).is_some_and(|earlier| change.only_moves(&earlier, &value)) {
                change.keys.insert(key);
                change.values.push(value.span);
            }
        }
        change.keys.extend(earlier.into_keys());
        Some(change)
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
        let edits = finding
            .fix
            .iter_mut()
            .flat_map(|fix| fix.edits.iter_mut().map(|edit| &mut edit.at).chain(fix.effect.places_mut()));
        related
            .chain(edits)
            .chain(&mut finding.public)
            .chain([&mut finding.at])
            .fold(true, |are_kept, at| self.shift(at) & are_kept)
    }
}
