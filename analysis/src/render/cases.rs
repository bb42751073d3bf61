//! Each thing that a hole can hold, with the escapes that it then goes through.

use std::hash::{BuildHasher, Hash, Hasher};
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashSet};
use smol_str::SmolStr;

use crate::escape::{Escape, apply_within_limit};
use crate::evidence::names::Meaning;
use crate::layout::only_holes;
use crate::limits::{self, Limit};
use crate::value::{Alphabet, Escaped, Facts, Shape, Standing, Value};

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
    fn past(limit: &'static Limit) -> Self {
        Self { leaf: Value::past(limit), escapes: Vec::new(), is_printed: false }
    }

    /// Whether its escapes would fill the memory. All that judges a case can then apply them freely.
    fn outgrows_limit(&self) -> bool {
        let texts =
            || [(b'\n'..=b'~').map(char::from).collect::<String>().into()].into_iter().chain(self.leaf.constant());
        self.escapes.len() > 2 && texts().any(|text: SmolStr| apply_within_limit(self.steps(), &text).is_none())
    }

    pub fn steps(&self) -> impl Iterator<Item = &Escape> {
        self.escapes.iter().map(|escaped| &escaped.escape)
    }

    /// The serialiser that takes the value with its type.
    pub fn serialiser(&self) -> Option<&Escape> {
        self.steps().next().filter(|escape| escape.serialises() && !self.is_printed)
    }
}

pub(crate) fn cases(value: &Value) -> Vec<Case> {
    let mut all = Collector { cases: Vec::new(), escapes: Vec::new(), visits: 0, seen: FxHashSet::default() };
    all.collect(value, &Facts::default(), false);
    let mut cases = all.cases;
    if all.visits > limits::STRING_PARTS.most || cases.len() > limits::CASES + limits::KINDS.most {
        let limit = if all.visits > limits::STRING_PARTS.most { limits::STRING_PARTS } else { limits::KINDS };
        cases.truncate(limits::CASES + limits::KINDS.most);
        cases.push(Case::past(limit));
    }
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

struct Collector {
    cases: Vec<Case>,
    /// Around the value in hand, outermost first.
    escapes: Vec<Rc<Escaped>>,
    visits: usize,
    /// The behaviour of each value, with its escapes, since `limits::CASES` was reached.
    seen: FxHashSet<u64>,
}

impl Collector {
    fn collect(&mut self, value: &Value, outer: &Facts, is_printed: bool) {
        for value in value.alternatives() {
            self.visits += 1;
            if self.visits > limits::STRING_PARTS.most {
                return;
            }
            let value = inheriting(value, outer);
            if self.visits > limits::CASES {
                let escapes: Vec<_> = self.escapes.iter().map(|escaped| &escaped.escape).collect();
                if !self.seen.insert(FxBuildHasher.hash_one((value.behaviour(), is_printed, escapes))) {
                    continue;
                }
            }
            match value.shape() {
                Shape::Escaped(escaped) => {
                    self.escapes.push(escaped.clone());
                    self.collect(&escaped.inner, value.facts(), false);
                    self.escapes.pop();
                }
                Shape::Text(text) if let Some(held) = only_holes(&text.pieces) => {
                    for (inner, dormant) in held {
                        let inner = inner.clone().weakened(if dormant { Standing::Supposed } else { Standing::Fixed });
                        self.collect(&inner, value.facts(), true);
                    }
                }
                _ => {
                    let escapes = self.escapes.iter().rev().cloned().collect();
                    let case = Case { leaf: value, escapes, is_printed };
                    self.cases.push(if case.outgrows_limit() { Case::past(limits::ESCAPED_GROWTH) } else { case });
                }
            }
        }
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
