//! An object of one of Kubernetes' built-in kinds, against the types of its fields.

use std::ops::Range;

use renderlint_parser::yaml::{Kind, Node, Schema, Typed};

use super::{Document, Fault, Filling, Problem, Reading};
use crate::evidence::slips;
use crate::formats::lex::has_mark;
use crate::formats::{FieldType, Takes};

/// `base` is where the text that the node was parsed from starts.
pub(super) fn check(document: Document<'_>, base: usize, object: &Node, reading: &mut Reading) {
    let mut walk = Walk { document, base, around: Vec::new(), reading };
    let header = |key| document.known(walk.range(object.get(key)?));
    let kind = header("apiVersion").zip(header("kind"));
    if let Some(kind) = kind.and_then(|(version, kind)| FieldType::of_kind(Some(&version), &kind)) {
        walk.node(object, object, kind);
    }
}

struct Walk<'w, 'd> {
    document: Document<'d>,
    base: usize,
    /// The types of the objects around the node in hand, outermost first.
    around: Vec<FieldType>,
    reading: &'w mut Reading,
}

impl Walk<'_, '_> {
    fn range(&self, node: &Node) -> Range<usize> {
        self.base + node.span.start as usize..self.base + node.span.end as usize
    }

    /// `key` is that of the nearest entry that holds the node.
    fn node(&mut self, key: &Node, node: &Node, field: FieldType) {
        let found = match (field.takes(), &node.kind) {
            (Takes::Anything, _) => return,
            (Takes::List(item), Kind::List(items)) => {
                for (index, own) in items.iter().enumerate() {
                    if let Some(before) = index.checked_sub(1) {
                        let first = own.entries().first().map_or(own, |(key, _)| key);
                        self.check_depth(first, items[before].entries().last(), item);
                    }
                    self.node(key, own, item);
                }
                return;
            }
            (Takes::Map(value), Kind::Map(entries)) => {
                return entries.iter().for_each(|(key, own)| self.node(key, own, value));
            }
            (Takes::Object, Kind::Map(entries)) => return self.object(entries, field),
            // Another engine renders the file that the output holds.
            _ if self.document.depth > 0 && self.document.text[self.range(node)].starts_with("{{") => return,
            (_, Kind::Map(_)) => "a map",
            (_, Kind::List(_)) => "a list",
            (_, Kind::Scalar(_)) => {
                let is_set = node.typed(Schema::Go) != Some(Typed::Null);
                if !field.is_collection() || !is_set || has_mark(&self.document.text[self.range(node)]) {
                    return;
                }
                "a scalar"
            }
        };
        let wanted = match field.takes() {
            Takes::List(_) => "a list",
            Takes::Map(_) | Takes::Object => "a map",
            _ => "a scalar",
        };
        let (at, own) = (self.range(node), self.range(key));
        let key = self.document.known(own.clone()).unwrap_or_default().as_ref().into();
        let at = at.start..at.end.min(self.document.line(at.start).end);
        self.reading.faults.push(Fault::new(Problem::WrongShape { key, wanted, found }, at).beside(Some(own)));
    }

    fn object(&mut self, entries: &[(Node, Node)], object: FieldType) {
        let mut has_unknown = false;
        for (index, (key, value)) in entries.iter().enumerate() {
            let at = self.range(key);
            // A strategic merge patch has directives among its fields.
            let Some(name) = self.document.known(at.clone()).filter(|name| !name.starts_with('$')) else {
                self.check_depth(key, index.checked_sub(1).map(|before| &entries[before]), object);
                continue;
            };
            if let Some(field) = object.field(&name) {
                self.around.push(object);
                self.node(key, value, field);
                self.around.pop();
                continue;
            }
            // An entry at the wrong depth brings its siblings along.
            let is_misplaced = index > 0 && entries[index - 1].0.text().is_some_and(|it| object.field(it).is_none());
            if std::mem::replace(&mut has_unknown, true) && is_misplaced {
                continue;
            }
            let outer = self.around.iter().rfind(|outer| outer.field(&name).is_some()).map(|outer| outer.title());
            let problem = Problem::UnknownField { key: name.as_ref().into(), owner: object.title(), outer };
            let nearest = slips::nearest(&name, object.fields().map(|(name, _)| name.into()));
            let mut fault = Fault::new(problem, at.clone());
            fault.cures.extend(nearest.filter(|it| it.is_clear).map(|it| (at, it.name.to_string())));
            self.reading.faults.push(fault);
        }
    }

    /// A value such as `extraVolumes`, right after the content of `volumes`, is meant to be a part of that. `before`
    /// is the entry of `owner` that the made-up `key` follows.
    fn check_depth(&mut self, key: &Node, mut before: Option<&(Node, Node)>, mut owner: FieldType) {
        let at = self.range(key);
        let filling = self.document.text[at.clone()].chars().next().and_then(|mark| self.document.filling(mark));
        let Some(Filling::Part(Some(name))) = filling else { return };
        while let Some((key, value)) = before
            && let Some((text, field)) = key.text().and_then(|text| Some((text, owner.field(text)?)))
        {
            let is_open = matches!(field.takes(), Takes::List(_) | Takes::Map(_));
            if is_open && name.to_ascii_lowercase().ends_with(&text.to_ascii_lowercase()) {
                let problem = Problem::Outside { name: name.clone(), field: text.into() };
                return self.reading.faults.push(Fault::new(problem, at).beside(Some(self.range(key))));
            }
            (before, owner) = match (field.takes(), value.items().last()) {
                (Takes::List(item), Some(last)) => (last.entries().last(), item),
                _ => (value.entries().last(), field),
            };
        }
    }
}
