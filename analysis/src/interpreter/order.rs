//! A collection that a loop fills takes its order from that loop.

use renderlint_parser::ast::{Expr, ExprKind};

use super::Interpreter;
use crate::value::{Reads, Source, Value};

/// A running loop whose order varies between runs.
pub(super) struct Unordered {
    /// How many variables were bound before it.
    outside: usize,
    reads: Reads,
}

fn variable_of(place: &Expr) -> Option<&str> {
    match &place.kind {
        ExprKind::Name(name) => Some(name),
        ExprKind::Group(whole) | ExprKind::Field(whole, _) | ExprKind::Index(whole, _) => variable_of(whole),
        _ => None,
    }
}

impl Interpreter<'_> {
    /// Runs the passes of a loop over a collection with these reads.
    pub fn in_order_of<T>(&mut self, reads: &Reads, passes: impl FnOnce(&mut Self) -> T) -> T {
        let reads = reads.filtered(|source| source.is_order() && source != Source::MapOrder);
        let depth = self.unordered.len();
        if !reads.is_empty() {
            self.unordered.push(Unordered { outside: self.locals.len(), reads });
        }
        let result = passes(self);
        self.unordered.truncate(depth);
        result
    }

    /// The collection at `place`, after an item was added. One that is made anew in each pass keeps its order.
    pub(super) fn filled(&self, place: &Expr, collection: Value) -> Value {
        let position = || self.locals.position(variable_of(place)?);
        let around = self.unordered.iter().filter(|running| position().is_some_and(|at| at < running.outside));
        around.fold(collection, |collection, running| collection.depending_on(&running.reads))
    }
}
