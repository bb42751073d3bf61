//! Walks over rendered text.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use crate::value::{Hole, Mark, Piece, Shape, Value};

/// The same text, with other literals and other values in its holes.
pub(super) fn rewritten(
    pieces: &[Piece],
    literal: &dyn Fn(&SmolStr) -> SmolStr,
    value: &dyn Fn(&Hole) -> Value,
) -> Vec<Piece> {
    Piece::rewritten(pieces, &mut |piece| match piece {
        Piece::Literal(text, at) => vec![Piece::Literal(literal(text), *at)],
        Piece::Hole(hole) => vec![Piece::Hole(Rc::new(Hole { value: value(hole), ..**hole }))],
        _ => vec![piece.clone()],
    })
}

fn held<'v>(pieces: &'v [Piece], values: &mut Vec<&'v Value>) {
    for piece in pieces {
        match piece {
            Piece::Literal(..) => {}
            Piece::Hole(hole) => values.push(&hole.value),
            Piece::Branch(branch) => branch.arms.iter().for_each(|arm| held(&arm.pieces, values)),
            Piece::Loop(repeat) => held(&repeat.pieces, values),
        }
    }
}

/// Shows `visit` the value and its parts. It answers whether to go inside.
pub(super) fn walk(value: &Value, mut visit: impl FnMut(&Value) -> bool) {
    let (mut waiting, mut seen) = (vec![value], FxHashSet::default());
    while let Some(value) = waiting.pop() {
        if !visit(value) || !seen.insert(value.identity()) {
            continue;
        }
        match value.shape() {
            Shape::OneOf(values) => waiting.extend(values.iter()),
            Shape::List(list) => waiting.extend(list.items.iter().chain(&list.rest)),
            Shape::Map(map) => waiting.extend(map.entries.iter().map(|(_, part)| part).chain(&map.rest)),
            Shape::Escaped(escaped) => waiting.push(&escaped.inner),
            Shape::Text(text) => held(&text.pieces, &mut waiting),
            _ => {}
        }
    }
}

/// `inner` as it is inside `outer`, which a condition may have chosen. A mark on the whole makes no new secret.
pub(super) fn with_facts_of(inner: Value, outer: &Value) -> Value {
    let facts = outer.facts();
    let inner = inner.weakened(facts.standing).depending_on(&facts.reads);
    let mark = facts.secret.as_ref().filter(|secret| secret.mark != Mark::None && inner.has_secret());
    mark.into_iter().fold(inner, Value::secret)
}
