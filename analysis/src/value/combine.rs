//! Values made from several others.

use std::collections::BTreeMap;
use std::rc::Rc;

use renderlint_parser::ast::Name;
use rustc_hash::FxHashSet;

use super::{Arm, Basis, Facts, Kind, List, Map, Piece, Reads, Shape, Standing, Text, Value};
use crate::evidence::names::Meaning;
use crate::limits;

impl Value {
    /// Any one of `values`. Undefined when there is none. Of very many, one stands for all that behave alike.
    pub fn one_of(values: impl IntoIterator<Item = Self>) -> Self {
        Self::united(&mut values.into_iter())
    }

    /// As `one_of`, but `None` when there is none.
    pub fn any_of(values: impl IntoIterator<Item = Self>) -> Option<Self> {
        let mut values = values.into_iter().peekable();
        values.peek().is_some().then(|| Self::one_of(values))
    }

    /// A map in which the values whose key is unknown stand for any further ones.
    pub fn keyed(pairs: impl IntoIterator<Item = (Option<Name>, Self)>) -> Self {
        let (known, rest): (Vec<_>, Vec<_>) = pairs.into_iter().partition(|(key, _)| key.is_some());
        let entries = known.into_iter().filter_map(|(key, value)| Some((key?, value)));
        Self::map(entries.collect(), Self::any_of(rest.into_iter().map(|(_, value)| value)))
    }

    /// Not generic, so that it is compiled once.
    fn united(values: &mut dyn Iterator<Item = Self>) -> Self {
        let Some(first) = values.next() else { return Self::of(Shape::Undefined) };
        let Some(second) = values.next() else { return first };
        // The alternatives of one value are apart already.
        let (own, more) = first.alternatives().split_at(first.alternatives().len().min(limits::KINDS.most));
        let mut kept: Vec<Self> = Vec::with_capacity(own.len() + 3);
        kept.extend_from_slice(own);
        let (mut behaviours, mut has_alike, mut excess) = (FxHashSet::default(), false, Vec::new());
        for value in more.iter().cloned().chain([second]).chain(values) {
            for value in value.alternatives() {
                let is_crowded = kept.len() >= limits::ALTERNATIVES;
                if is_crowded && behaviours.is_empty() {
                    behaviours.extend(kept.iter().map(Self::behaviour));
                }
                if is_crowded && !behaviours.insert(value.behaviour()) {
                    has_alike = has_alike || !kept.iter().any(|known| known.repeats(value));
                } else if kept.len() >= limits::KINDS.most {
                    excess.push(value.clone());
                } else if let Some(twin) = kept.iter_mut().find(|known| known.repeats(value)) {
                    let identity = |value: &Self| value.basis().map(Basis::identity);
                    let shared = twin.basis().filter(|_| identity(twin) == identity(value)).cloned();
                    *twin = twin.clone().weakened(value.facts().standing.min(Standing::Data)).based_on(shared);
                } else {
                    kept.push(value.clone());
                }
            }
        }
        let is_lost = |value: &Self| match value.shape() {
            Shape::List(_) | Shape::Map(_) => false,
            Shape::Unknown(_) | Shape::Undefined => value.has_secret() || value.has_reads(),
            _ => true,
        };
        let is_past = excess.iter().any(is_lost);
        if !excess.is_empty() {
            kept.extend(Self::pooled(&excess));
        }
        // A test for one of the words that were left out must still be able to hold.
        let others = (has_alike || !excess.is_empty()).then(|| Self::unknown(Kind::Any).weakened(Standing::Supposed));
        for others in others.into_iter().chain(is_past.then(|| Self::past(limits::KINDS))) {
            kept.extend((!kept.iter().any(|known| known.repeats(&others))).then_some(others));
        }
        match kept.len() {
            1 => kept.swap_remove(0),
            _ => Self::of(Shape::OneOf(kept.into())),
        }
    }

    /// The one of `values` that a condition picks.
    pub fn by_condition(values: impl IntoIterator<Item = Self>) -> Self {
        let all = Self::one_of(values);
        let is_unmarked =
            |value: &Self| matches!(value.shape(), Shape::Str(_) | Shape::Int { .. }) && !value.facts().is_conditional;
        if all.alternatives().len() == 1 || !all.alternatives().iter().any(is_unmarked) {
            return all;
        }
        let marked = |value: &Self| {
            if is_unmarked(value) { value.clone().with(|it| it.is_conditional = true) } else { value.clone() }
        };
        Self::of(Shape::OneOf(all.alternatives().iter().map(marked).collect()))
    }

    /// One map with the entries of all maps among `values`, and one list with the items of all lists.
    fn pooled(values: &[Self]) -> impl Iterator<Item = Self> {
        [Kind::Map, Kind::List].into_iter().filter_map(|kind| {
            let wholes: Vec<_> = values.iter().filter(|value| value.kind() == kind).collect();
            let (mut parts, mut rest, mut reads) = (BTreeMap::<_, Vec<_>>::new(), Vec::new(), Reads::default());
            for items in wholes.iter().map(|whole| whole.items()) {
                for (key, item) in items.known {
                    parts.entry((key.integer(), key.constant()?)).or_default().push(item);
                }
                rest.extend(items.rest);
                reads.extend(&items.reads);
            }
            let parts = parts.into_iter().map(|((_, key), items)| (key, Self::one_of(items)));
            let pool = match kind {
                Kind::Map => Self::map(parts.collect(), Self::any_of(rest)),
                _ => Self::list(parts.map(|(_, item)| item).collect(), Self::any_of(rest)),
            };
            (!wholes.is_empty()).then(|| pool.weakened(Standing::Data).depending_on(&reads))
        })
    }

    /// Whether `other` adds nothing to this value.
    #[inline]
    fn repeats(&self, other: &Self) -> bool {
        if self.is(other) {
            return true;
        }
        let same_shape = match (self.shape(), other.shape()) {
            (Shape::Undefined, Shape::Undefined) | (Shape::Null, Shape::Null) => true,
            (Shape::Unknown(a), Shape::Unknown(b)) => a == b,
            (Shape::Bool(a), Shape::Bool(b)) => a == b,
            (Shape::Int { value: a, octal: x }, Shape::Int { value: b, octal: y }) => (a, x) == (b, y),
            (Shape::Str(a), Shape::Str(b)) | (Shape::Handle(a), Shape::Handle(b)) => a == b,
            (a, b) => std::mem::discriminant(a) == std::mem::discriminant(b) && self.identity() == other.identity(),
        };
        let (mine, theirs) = (self.facts(), other.facts());
        same_shape
            && mine.standing.max(Standing::Data) == theirs.standing.max(Standing::Data)
            && (mine.secret.is_some(), mine.meaning, &mine.alphabet)
                == (theirs.secret.is_some(), theirs.meaning, &theirs.alphabet)
            && mine.reads.covers(&theirs.reads)
    }

    /// A variable after a branch that may have changed it. A collection that only grew stays one collection, or a
    /// run of conditional appends would multiply its alternatives.
    pub fn merged(values: Vec<Self>) -> Self {
        let grown = values.iter().cloned().map(Some).reduce(|a, b| a?.grown_with(&b?)).flatten();
        grown.unwrap_or_else(|| Self::by_condition(values))
    }

    /// Many lists become one of unknown length, with any of their items. Each append under a condition would else
    /// double them.
    pub fn widened(self) -> Self {
        let is_filled =
            |value: &&Self| matches!(value.shape(), Shape::List(list) if !list.items.is_empty() || list.rest.is_some());
        let (lists, others): (Vec<_>, Vec<_>) = self.alternatives().iter().partition(is_filled);
        if lists.len() <= limits::GROWING_LISTS {
            return self;
        }
        let all = Self::one_of(lists.into_iter().cloned()).items();
        let items = all.known.into_iter().map(|(_, item)| item).chain(all.rest);
        let list = Self::list_of(Self::one_of(items)).weakened(Standing::Data).depending_on(&all.reads);
        Self::one_of(others.into_iter().cloned().chain([list]))
    }

    fn grown_with(&self, other: &Self) -> Option<Self> {
        if self.is(other) {
            return Some(self.clone());
        }
        let either = |a: &Option<Self>, b: &Option<Self>| Self::any_of(a.iter().chain(b).cloned());
        let shape = match (self.shape(), other.shape()) {
            (Shape::List(a), Shape::List(b)) => {
                let shared = a.items.iter().zip(&b.items).take_while(|(a, b)| a.repeats(b)).count();
                if shared == 0 && !a.items.is_empty() && !b.items.is_empty() {
                    return None;
                }
                let added = a.items[shared..].iter().chain(&b.items[shared..]);
                let added = added.map(|item| item.clone().weakened(Standing::Data));
                let items = a.items[..shared].iter().cloned().chain(added).collect();
                Shape::List(Rc::new(List { items, rest: either(&a.rest, &b.rest) }))
            }
            (Shape::OneOf(_), Shape::List(_)) => return other.continuing(self),
            (Shape::List(_), Shape::OneOf(_)) => return self.continuing(other),
            (Shape::Map(a), Shape::Map(b)) => {
                let mut entries = a.entries.clone();
                for (index, (key, value)) in b.entries.iter().enumerate() {
                    let aligned = entries.get(index).filter(|(name, _)| name == key).map(|_| index);
                    match aligned.or_else(|| a.position(key)) {
                        Some(at) => entries[at].1 = Self::merged(vec![entries[at].1.clone(), value.clone()]),
                        None => entries.push((key.clone(), value.clone())),
                    }
                }
                Shape::Map(Rc::new(Map::new(entries, either(&a.rest, &b.rest))))
            }
            _ => return None,
        };
        let standing = other.facts().standing.max(Standing::Data);
        Some(self.reshaped(shape).weakened(standing).depending_on(&other.facts().reads))
    }

    /// This list in the place of all `lists`, if it starts with their items, as it does after an append to them.
    fn continuing(&self, lists: &Self) -> Option<Self> {
        let Shape::List(own) = self.shape() else { return None };
        let mut items = own.items.iter();
        lists.alternatives().iter().try_fold(self.clone().weakened(Standing::Data), |whole, value| {
            let Shape::List(list) = value.shape() else { return None };
            let is_held = (list.rest.is_none() || own.rest.is_some())
                && list.items.iter().all(|item| items.next().is_some_and(|next| next.repeats(&value.part(item))));
            is_held.then(|| whole.depending_on(&value.facts().reads))
        })
    }

    /// One string of data. It is a constant when all of its parts are plain constants.
    pub fn concat(pieces: Vec<Piece>) -> Self {
        let mut text = String::new();
        let mut facts = Facts::default();
        let is_constant = pieces.iter().all(|piece| match piece {
            Piece::Literal(literal, _) => {
                text.push_str(literal);
                true
            }
            Piece::Hole(hole) => {
                let value = &hole.value;
                facts.standing = facts.standing.max(value.standing());
                let is_plain = !value.has_secret()
                    && !value.has_reads()
                    && !matches!(value.subject().facts().meaning, Meaning::FreeText | Meaning::Secret)
                    && matches!(value.shape(), Shape::Str(_) | Shape::Int { octal: false, .. } | Shape::OneOf(_));
                is_plain
                    && text.len() < limits::CONSTANT_BYTES
                    && value.constant().inspect(|part| text.push_str(part)).is_some()
            }
            Piece::Branch(_) | Piece::Loop(_) => false,
        });
        if is_constant { Self::new(Shape::Str(text.into()), facts) } else { Self::string(pieces) }
    }

    /// One string of data, with its holes kept apart.
    pub fn string(pieces: Vec<Piece>) -> Self {
        Self::of(Shape::Text(Rc::new(Text { pieces, is_output: false })))
    }

    /// The value of a templated string in a data file, where a lone hole keeps its type.
    pub fn collapsed(pieces: Vec<Piece>) -> Self {
        match pieces.as_slice() {
            [Piece::Hole(hole)] => hole.value.clone(),
            [Piece::Branch(branch)] => {
                let standing = |dormant| if dormant { Standing::Supposed } else { Standing::Data };
                let value = |arm: &Arm| Self::collapsed(arm.pieces.clone());
                let arms = Vec::from_iter(branch.arms.iter().map(|arm| (arm.condition.clone(), value(arm))));
                let values =
                    arms.iter().zip(&branch.arms).map(|((_, it), arm)| it.clone().weakened(standing(arm.dormant)));
                Self::by_condition(values).depending_on(&branch.reads).chosen_from(|| arms)
            }
            _ => Self::concat(pieces),
        }
    }

    /// A copy in which `key` has another value.
    pub fn with_field(&self, key: Option<&Name>, value: &Self) -> Self {
        self.each(|whole| {
            let mut map = match whole.shape() {
                Shape::Map(map) => Map::new(map.entries.clone(), map.rest.clone()),
                Shape::Unknown(Kind::Any | Kind::Map) => Map::new(Vec::new(), Some(Self::unknown(Kind::Any))),
                Shape::Undefined => Map::default(),
                _ => return whole.clone(),
            };
            match key.map(|key| (key, map.entries.iter().position(|(name, _)| name == key))) {
                Some((_, Some(at))) => map.entries[at].1 = value.clone(),
                Some((key, None)) => map.entries.push((key.clone(), value.clone())),
                None => map.rest = Some(Self::one_of(map.rest.take().into_iter().chain([value.clone()]))),
            }
            whole.reshaped(Shape::Map(Rc::new(map))).based_on(whole.setting().cloned().map(Basis::Setting))
        })
    }

    /// The items of both lists, one after the other.
    pub fn chained(&self, other: &Self) -> Self {
        let (first, second) = (self.items(), other.items());
        let mut known: Vec<_> = first.known.into_iter().chain(second.known).map(|(_, item)| item).collect();
        let excess = known.split_off(known.len().min(limits::LIST_ITEMS));
        let rest = Self::any_of(excess.into_iter().chain(first.rest).chain(second.rest));
        let list = Self::list(known, rest).weakened(first.standing.max(second.standing).min(Standing::Data));
        list.depending_on(&first.reads).depending_on(&second.reads)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::{Read, Source, Spot};
    use crate::{FileId, Location, Span};

    fn list(items: &[&str]) -> Value {
        Value::list(items.iter().map(|item| Value::str(*item)).collect(), None)
    }

    #[test]
    fn a_list_that_grows_in_any_of_several_arms_becomes_one_list() {
        let mut grown = list(&[]);
        for pass in 0..4 {
            let arms = ["a", "b", "c"].map(|arm| grown.chained(&list(&[&format!("{arm}{pass}")])));
            grown = Value::merged(arms.into_iter().chain([grown]).collect());
        }
        assert_eq!((grown.alternatives().len(), grown.items().known.len()), (1, 12));

        let either = Value::one_of([list(&["a"]), list(&["b"])]);
        assert_eq!(Value::merged(vec![either, list(&["a", "c"])]).alternatives().len(), 3);
    }

    #[test]
    fn an_alternative_is_kept_only_for_a_read_that_is_new() {
        let reading = |start, expected| {
            let spot = Spot::at(Location { file: FileId(0), span: Span::new(start, 9) });
            Value::str("a").reading(Read { expected, ..Read::new(Source::Clock, "now", spot) })
        };
        let count = |a, b| Value::one_of([a, b]).alternatives().len();
        assert_eq!(count(reading(0, false), reading(0, false)), 1);
        assert_eq!(count(reading(0, false), reading(1, false)), 2);
        assert_eq!(count(reading(0, true), reading(0, false)), 2);
    }
}
