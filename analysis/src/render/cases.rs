//! Each thing that a hole can hold, with the escapes that it then goes through.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use crate::escape::Escape;
use crate::limits;
use crate::names::Meaning;
use crate::value::{Alphabet, Escaped, Facts, Piece, Shape, Standing, Value};

#[derive(Clone)]
pub(crate) struct Case {
    /// Neither escaped nor a `OneOf`. It has the facts of the values around it too.
    pub leaf: Value,
    /// In the order in which they apply.
    pub escapes: Vec<Rc<Escaped>>,
    /// It becomes text before the first escape, so that a serialiser sees a string.
    pub is_printed: bool,
}

impl Case {
    pub fn steps(&self) -> impl Iterator<Item = &Escape> {
        self.escapes.iter().map(|escaped| &escaped.escape)
    }

    /// The serialiser that takes the value with its type.
    pub fn serialiser(&self) -> Option<&Escape> {
        self.steps().next().filter(|escape| escape.serialises() && !self.is_printed)
    }
}

pub(crate) fn cases(value: &Value) -> Vec<Case> {
    let mut cases = Vec::new();
    collect(value, &Facts::default(), &mut Vec::new(), false, &mut cases, &mut (8 * limits::CASES));
    // Where the project generates a secret, a constant beside it is a placeholder that is not meant to be used.
    let is_generated = |case: &Case| case.leaf.has_secret() && matches!(case.leaf.facts().alphabet, Alphabet::Only(_));
    if cases.len() > 1 && cases.iter().any(is_generated) {
        cases.retain(|case| !matches!(case.leaf.shape(), Shape::Str(_) | Shape::Null | Shape::Undefined));
    }
    // A `title` whose fallback is `on` is a switch.
    if cases.len() > 1 && cases.iter().any(|case| case.leaf.is_switch_number_or_path()) {
        cases.retain(|case| case.leaf.facts().meaning != Meaning::FreeText || case.leaf.constant().is_some());
    }
    cases
}

fn collect(
    value: &Value,
    outer: &Facts,
    escapes: &mut Vec<Rc<Escaped>>,
    is_printed: bool,
    cases: &mut Vec<Case>,
    fuel: &mut usize,
) {
    for value in value.alternatives() {
        if cases.len() >= limits::CASES || *fuel == 0 {
            return;
        }
        *fuel -= 1;
        let value = inheriting(value, outer);
        match value.shape() {
            Shape::Escaped(escaped) => {
                escapes.push(escaped.clone());
                collect(&escaped.inner, value.facts(), escapes, false, cases, fuel);
                escapes.pop();
            }
            Shape::Text(text) if let Some(held) = only_holes(&text.pieces) => {
                for (inner, dormant) in held {
                    let inner = inner.clone().weakened(if dormant { Standing::Supposed } else { Standing::Fixed });
                    collect(&inner, value.facts(), escapes, true, cases, fuel);
                }
            }
            _ => cases.push(Case { leaf: value, escapes: escapes.iter().rev().cloned().collect(), is_printed }),
        }
    }
}

/// The values that the text can be, when each way through it writes one hole and nothing else.
pub(super) fn only_holes(pieces: &[Piece]) -> Option<Vec<(&Value, bool)>> {
    match pieces {
        [Piece::Hole(hole)] => Some(vec![(&hole.value, false)]),
        [Piece::Branch(branch)] => {
            let mut held = Vec::new();
            for arm in branch.arms.iter().filter(|arm| !arm.pieces.is_empty()) {
                held.extend(
                    only_holes(unpadded(&arm.pieces))?
                        .into_iter()
                        .map(|(value, dormant)| (value, dormant || arm.dormant)),
                );
            }
            Some(held)
        }
        _ => None,
    }
}

/// An arm that only writes a value, without the white space that untrimmed tags leave around it.
fn unpadded(pieces: &[Piece]) -> &[Piece] {
    let is_blank = |piece: &Piece| matches!(piece, Piece::Literal(text, _) if text.trim_ascii().is_empty());
    let inner = &pieces[usize::from(pieces.first().is_some_and(is_blank))..];
    match &inner[..inner.len() - usize::from(inner.last().is_some_and(is_blank))] {
        inner @ [Piece::Hole(hole)] if !matches!(hole.value.shape(), Shape::Escaped(_) | Shape::Text(_)) => inner,
        _ => pieces,
    }
}

fn inheriting(value: &Value, outer: &Facts) -> Value {
    if outer.secret.is_none() && outer.meaning == Meaning::Nothing && outer.alphabet == Alphabet::Unknown {
        return value.clone().weakened(outer.standing);
    }
    value.clone().with(|facts| {
        facts.standing = facts.standing.max(outer.standing);
        facts.secret = facts.secret.take().or(outer.secret.clone());
        if facts.meaning == Meaning::Nothing || outer.meaning == Meaning::Fragment {
            facts.meaning = outer.meaning;
        }
        if outer.alphabet != Alphabet::Unknown {
            facts.alphabet = outer.alphabet.clone();
        }
    })
}

impl Hash for Case {
    /// Equal for cases that are judged alike, for as long as their render lives.
    fn hash<H: Hasher>(&self, state: &mut H) {
        let facts = self.leaf.facts();
        match self.leaf.shape() {
            Shape::Unknown(kind) => (*kind as u8).hash(state),
            Shape::Bool(value) => value.hash(state),
            Shape::Int { value, octal } => (value, octal).hash(state),
            Shape::Float(value) => value.to_bits().hash(state),
            Shape::Str(text) => text.hash(state),
            Shape::Undefined | Shape::Null => {}
            _ => self.leaf.identity().hash(state),
        }
        let secret = facts.secret.as_ref().map(|secret| (secret.why, std::mem::discriminant(&secret.mark)));
        (std::mem::discriminant(self.leaf.shape()), self.is_printed, secret, &facts.name, facts.origin).hash(state);
        (facts.standing as u8, facts.meaning as u8, &facts.alphabet).hash(state);
        self.steps().for_each(|step| step.hash(state));
    }
}
