//! Which values behave alike, so that one can stand for many where there is no room for all.

use std::hash::{BuildHasher, Hash, Hasher};

use renderlint_parser::yaml::{self, Schema, Typed};
use rustc_hash::{FxBuildHasher, FxHashSet, FxHasher};

use super::{Piece, Reads, Shape, Standing, Value};

/// Splits items into those to take one by one, which are the first `exact` and then each that behaves as no earlier
/// one does, and the others.
pub(crate) fn representatives<T>(items: Vec<T>, exact: usize, behaviour: impl Fn(&T) -> u64) -> (Vec<T>, Vec<T>) {
    if items.len() <= exact {
        return (items, Vec::new());
    }
    let (mut seen, mut indices) = (FxHashSet::default(), 0..);
    items.into_iter().partition(|item| seen.insert(behaviour(item)) | indices.next().is_some_and(|index| index < exact))
}

/// Equal for texts that differ only in their words: they have the same punctuation, in the same pairs and at the same
/// ends, and a consumer gives them the same type.
fn spelling(text: &str) -> u64 {
    // For each mark of punctuation, a bit for each mark that comes just before it, and one for any word.
    let mut pairs = [0u128; 128];
    // The ends count as a mark too.
    let mut before = Some(0);
    for byte in text.bytes().chain([0]) {
        let mark = (!byte.is_ascii_alphanumeric()).then_some(usize::from(byte.min(127)));
        if let Some(mark) = mark {
            pairs[mark] |= 1 << before.unwrap_or(b'a'.into());
        }
        before = mark;
    }
    let mut hasher = FxHasher::default();
    for schema in [Schema::Yaml11, Schema::Yaml12, Schema::Go] {
        let typed = yaml::resolve(text, schema);
        let is_rewritten = match typed {
            Typed::Int { value, .. } => value.to_string() != text,
            Typed::Float(value) => value.to_string() != text,
            _ => false,
        };
        (std::mem::discriminant(&typed), is_rewritten).hash(&mut hasher);
    }
    pairs.iter().enumerate().filter(|(_, row)| **row != 0).for_each(|row| row.hash(&mut hasher));
    hasher.finish()
}

/// Its low half is mixed well enough to be kept alone.
fn hash(part: impl Hash) -> u64 {
    let plain = FxBuildHasher.hash_one((1u8, part));
    (plain ^ plain >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29)
}

fn set_of(behaviours: impl Iterator<Item = u64>) -> u64 {
    let mut all: Vec<_> = behaviours.collect();
    all.sort_unstable();
    all.dedup();
    hash(all)
}

fn places(reads: &Reads) -> u64 {
    set_of(reads.iter().map(|read| hash((read.source, read.spot.at, read.expected))))
}

fn of_pieces(pieces: &[Piece], is_output: bool) -> u64 {
    let of_piece = |piece: &Piece| match piece {
        Piece::Literal(text, _) => spelling(text),
        // A finding can be at this very tag.
        Piece::Hole(hole) => hash((hole.value.behaviour(), (is_output || hole.value.has_secret()).then_some(hole.tag))),
        Piece::Branch(branch) => {
            let arms = branch.arms.iter().map(|arm| hash((arm.dormant, of_pieces(&arm.pieces, is_output))));
            hash((set_of(arms), places(&branch.reads)))
        }
        Piece::Loop(repeat) => hash((repeat.dormant, of_pieces(&repeat.pieces, is_output), places(&repeat.reads))),
    };
    pieces.iter().fold(0, |earlier, piece| hash((earlier, of_piece(piece))))
}

impl Value {
    /// Equal for values that no rule tells apart: they have the same facts and structure, and their strings have the
    /// same `spelling`. Two such strings can still be the names of different things: see `Unit::note_lookup`.
    pub fn behaviour(&self) -> u64 {
        let facts = self.facts();
        // It is no evidence, so only its secrets and reads count.
        if facts.standing == Standing::Vague && !self.has_secret() {
            return places(&self.all_reads());
        }
        let secret = facts.secret.as_ref().map(|secret| (secret.why, std::mem::discriminant(&secret.mark)));
        let shape = self
            .node
            .behaviour
            .get()
            .unwrap_or_else(|| (self.behaviour_of_shape() as u32).try_into().unwrap_or(std::num::NonZeroU32::MIN));
        self.node.behaviour.set(Some(shape));
        // Each digit of a mode says who can read a file.
        let is_mode = facts.name.as_ref().is_some_and(|name| name.ends_with("mode"));
        let mode = is_mode.then(|| self.constant());
        let standing = facts.standing.max(Standing::Data) as u8;
        hash((
            shape,
            secret,
            standing,
            facts.meaning as u8,
            &facts.alphabet,
            places(&facts.reads),
            mode,
            facts.is_float,
        ))
    }

    /// Tells apart values of one behaviour by the words near their top, which may be used as names.
    pub fn words(&self) -> u64 {
        self.words_within(3)
    }

    fn words_within(&self, depth: usize) -> u64 {
        let inner = |part: &Self| part.words_within(depth - 1);
        match self.shape() {
            _ if self.facts().standing == Standing::Vague => 0,
            Shape::List(list) if depth > 0 => set_of(list.items.iter().map(inner)),
            Shape::Map(map) if depth > 0 => set_of(map.entries.iter().map(|(key, part)| hash((key, inner(part))))),
            Shape::OneOf(values) => set_of(values.iter().map(|value| value.words_within(depth))),
            Shape::List(_) | Shape::Map(_) => hash(self.identity()),
            _ => hash(self.constant()),
        }
    }

    /// A constant that is not written on the spot, and so may be another in the next pass of a loop.
    pub fn is_computed_name(&self) -> bool {
        let facts = self.facts();
        matches!(self.shape(), Shape::Str(_) | Shape::Int { .. })
            && facts.standing < Standing::Vague
            && (facts.name.is_some() || facts.origin.is_none())
    }

    fn behaviour_of_shape(&self) -> u64 {
        let inside = match self.shape() {
            Shape::Undefined | Shape::Null => 0,
            Shape::Unknown(kind) => *kind as u64,
            Shape::Bool(holds) => u64::from(*holds),
            // Go prints a million with an exponent, and a float holds 15 digits.
            Shape::Int { value, octal } => {
                hash((value.signum(), value.unsigned_abs().checked_ilog10().map(|digits| digits / 3), octal))
            }
            Shape::Float(value) => spelling(&format!("{value:?}")),
            // `tpl` runs such a string, and a finding can be inside it.
            Shape::Str(text) if text.contains("{{") => hash((text, self.facts().origin)),
            Shape::Str(text) => spelling(text),
            Shape::List(list) => hash((
                set_of(list.items.iter().map(Self::behaviour)),
                list.rest.as_ref().map(Self::behaviour),
                list.items.len() > 1,
                self.positions(),
            )),
            Shape::Map(map) => {
                let entries = map.entries.iter().map(|(key, value)| hash((key, value.behaviour())));
                hash((set_of(entries), map.rest.as_ref().map(Self::behaviour)))
            }
            Shape::Text(text) => hash((text.is_output, of_pieces(&text.pieces, text.is_output))),
            Shape::Escaped(escaped) => hash((&escaped.escape, escaped.inner.behaviour())),
            Shape::OneOf(values) => set_of(values.iter().map(Self::behaviour)),
            Shape::Function(closure) => std::sync::Arc::as_ptr(&closure.function).addr() as u64,
            Shape::Handle(name) => hash(name),
        };
        hash((std::mem::discriminant(self.shape()), inside))
    }

    /// A short list may be a record, whose fields are told by their positions.
    fn positions(&self) -> Vec<u64> {
        match self.shape() {
            Shape::List(list) if list.items.len() <= 4 => list.items.iter().map(Self::behaviour).collect(),
            _ => Vec::new(),
        }
    }
}
