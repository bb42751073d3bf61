//! Secrets and volatile reads anywhere inside a value.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::{Alphabet, Facts, Identity, Kind, Misprint, Piece, Read, Reads, Shape, Source, Standing, Value};
use crate::limits;

/// Kept on each value, so that a walk enters only the parts that matter.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Summary {
    secret: bool,
    reads: bool,
    depth: u16,
}

impl Summary {
    pub fn of(shape: &Shape) -> Self {
        let mut summary = Self::default();
        visit_parts(shape, 1, &mut |part, depth| match part {
            Part::Value(value) => {
                summary.secret |= value.has_secret();
                summary.reads |= value.has_reads();
                summary.depth = summary.depth.max(value.node.inside.depth + depth);
            }
            Part::Reads(reads) => summary.reads |= !reads.is_empty(),
        });
        summary
    }

    pub fn is_too_deep(self) -> bool {
        usize::from(self.depth) > limits::VALUE_DEPTH.most
    }
}

enum Part<'v> {
    Value(&'v Value),
    Reads(&'v Reads),
}

impl<'v> Part<'v> {
    fn value(self) -> Option<&'v Value> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }
}

fn visit_parts<'v>(shape: &'v Shape, depth: u16, visit: &mut impl FnMut(Part<'v>, u16)) {
    let mut value = |value| visit(Part::Value(value), depth);
    match shape {
        Shape::List(list) => list.items.iter().chain(&list.rest).for_each(value),
        Shape::Map(map) => map.entries.iter().map(|(_, value)| value).chain(&map.rest).for_each(value),
        Shape::OneOf(values) => values.iter().for_each(value),
        Shape::Escaped(escaped) => value(&escaped.inner),
        Shape::Text(text) => visit_pieces(&text.pieces, depth, visit),
        _ => {}
    }
}

fn visit_pieces<'v>(pieces: &'v [Piece], depth: u16, visit: &mut impl FnMut(Part<'v>, u16)) {
    for piece in pieces {
        match piece {
            Piece::Literal(..) => {}
            Piece::Hole(hole) => visit(Part::Value(&hole.value), depth),
            Piece::Branch(branch) => {
                visit(Part::Reads(&branch.reads), depth);
                branch.arms.iter().for_each(|arm| visit_pieces(&arm.pieces, depth + 1, visit));
            }
            Piece::Loop(repeat) => {
                visit(Part::Reads(&repeat.reads), depth);
                visit_pieces(&repeat.pieces, depth + 1, visit);
            }
        }
    }
}

impl Value {
    pub fn has_secret(&self) -> bool {
        self.node.inside.secret || self.facts().secret.is_some()
    }

    pub fn has_reads(&self) -> bool {
        self.node.inside.reads || !self.facts().reads.is_empty()
    }

    /// Shows `visit` the value and then its parts, in order. It answers whether to go inside.
    pub fn walk(&self, mut visit: impl FnMut(&Self) -> bool) {
        let (mut waiting, mut seen) = (vec![self], FxHashSet::default());
        while let Some(value) = waiting.pop() {
            let first = waiting.len();
            if visit(value) && seen.insert(value.identity()) {
                visit_parts(value.shape(), 0, &mut |part, _| waiting.extend(part.value()));
                waiting[first..].reverse();
            }
        }
    }

    /// How many levels of lists and maps it is known to have.
    pub fn nesting(&self) -> usize {
        let collections = self.alternatives().iter().filter(|value| matches!(value.kind(), Kind::List | Kind::Map));
        collections.map(|value| usize::from(value.node.inside.depth)).max().unwrap_or(0)
    }

    /// The first part that is itself a secret.
    pub fn secret_part(&self) -> Option<&Self> {
        if self.facts().secret.is_some() {
            return Some(self);
        }
        let mut first = None;
        if self.node.inside.secret {
            visit_parts(self.shape(), 0, &mut |part, _| first = first.or(part.value().filter(|it| it.has_secret())));
        }
        first?.secret_part()
    }

    /// Every read that the value or a part of it depends on.
    pub fn all_reads(&self) -> Reads {
        self.reads_up_to(Standing::Vague)
    }

    /// Those that do not come only from parts which a user would have to switch on.
    pub fn todays_reads(&self) -> Reads {
        self.reads_up_to(Standing::Data)
    }

    fn reads_up_to(&self, weakest: Standing) -> Reads {
        let mut reads = Reads::default();
        if self.has_reads() {
            self.collect_reads(weakest, &mut reads, &mut FxHashSet::default());
        }
        reads
    }

    fn collect_reads(&self, weakest: Standing, reads: &mut Reads, seen: &mut FxHashSet<Identity>) {
        if self.facts().standing == Standing::Supposed && weakest < Standing::Supposed {
            return;
        }
        reads.extend(&self.facts().reads);
        if self.node.inside.reads && seen.insert(self.identity()) {
            visit_parts(self.shape(), 0, &mut |part, _| match part {
                Part::Value(value) => value.collect_reads(weakest, reads, seen),
                Part::Reads(more) => reads.extend(more),
            });
        }
    }

    /// What a test of the value depends on: not the order or the items of a collection.
    pub fn deciding_reads(&self) -> Reads {
        let mut reads = Reads::default();
        for value in self.alternatives().iter().filter(|value| value.has_reads()) {
            let is_collection = matches!(value.shape(), Shape::List(_) | Shape::Map(_));
            let own = if is_collection { value.facts().reads.clone() } else { value.all_reads() }.without_order();
            // A test writes none of the value's spelling.
            let own = own.filtered(|it| !matches!(it, Source::Misprint(Misprint::Digits | Misprint::Switch, _)));
            if value.facts().standing == Standing::Supposed {
                // Today's data does not make this read, and a test keeps no other trace of that.
                own.iter().for_each(|read| reads.add(Rc::new(Read { expected: true, ..Read::clone(read) })));
            } else {
                reads.extend(&own);
            }
        }
        reads
    }

    /// What a test of only its truth depends on. A path on the machine is never empty.
    pub fn truth_reads(&self) -> Reads {
        let mut reads = Reads::default();
        for value in self.alternatives().iter().filter(|value| value.has_reads()) {
            let is_filled = |source| value.kind() == Kind::Text && matches!(source, Source::HostPath);
            reads.extend(&value.deciding_reads().filtered(|source| !is_filled(source)));
        }
        reads
    }

    /// An unknown value computed from `inputs`. It keeps their reads, and their secrecy unless it is a number or a
    /// boolean. Its alphabet is `Opaque`.
    pub fn derived<'v>(kind: Kind, inputs: impl IntoIterator<Item = &'v Self>) -> Self {
        Self::derived_as(Shape::Unknown(kind), inputs)
    }

    /// The same where its shape is known.
    pub fn derived_as<'v>(shape: Shape, inputs: impl IntoIterator<Item = &'v Self>) -> Self {
        let (mut facts, mut used_at) = (Facts { alphabet: Alphabet::Opaque, ..Facts::default() }, None);
        for input in inputs {
            facts.reads.extend(&input.all_reads());
            facts.standing = facts.standing.max(input.standing());
            let secret = input.secret_part().filter(|_| !matches!(shape.kind(), Kind::Bool | Kind::Number));
            let source = secret.unwrap_or_else(|| input.subject());
            if facts.secret.is_none() && (secret.is_some() || facts.name.is_none()) {
                (facts.name, facts.origin, used_at) =
                    (source.facts().name.clone(), source.facts().origin, source.used_at);
                facts.secret = secret.and_then(|secret| secret.facts().secret.clone());
            }
        }
        Self::new(shape, facts).used(used_at)
    }

    /// The first alternative, without its escapes.
    pub fn subject(&self) -> &Self {
        let first = &self.alternatives()[0];
        match first.shape() {
            Shape::Escaped(escaped) => escaped.inner.subject(),
            _ => first,
        }
    }
}
