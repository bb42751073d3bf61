//! Lists taken as sets.

use rustc_hash::FxHashSet;

use super::lists::{distinct, key_of};
use super::{Sequence, can_be};
use crate::interpreter::{Call, Interpreter};
use crate::value::{Kind, Read, Source, Standing, Value, order};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operation {
    Union,
    Intersection,
    Difference,
    SymmetricDifference,
}

struct Operand {
    list: Sequence,
    /// The items are those of one list, not of several that it may be.
    is_one_list: bool,
}

impl Operand {
    /// The items that are, or are not, among the other's.
    fn kept(&self, other: &Self, if_found: bool) -> Sequence {
        let keys: Vec<_> = other.list.items.iter().map(|item| key_of(item, false)).collect();
        let is_complete = other.list.rest.is_none() && keys.iter().all(Option::is_some);
        let keys: FxHashSet<_> = keys.into_iter().flatten().collect();
        let mut kept = Sequence { items: Vec::new(), ..self.list.clone() };
        for item in &self.list.items {
            let found = key_of(item, false).map(|key| keys.contains(&key));
            match found.filter(|found| if *found { other.is_one_list } else { is_complete }) {
                Some(found) if found == if_found => kept.push(item.clone()),
                Some(_) => {}
                None => kept.push_unsure(item.clone()),
            }
        }
        kept.facts.reads.extend(&other.list.facts.reads.without_order());
        kept.weaken(Standing::Data);
        kept
    }

    /// How many items it can have with any data.
    fn most(&self) -> usize {
        let is_fixed = self.list.facts.standing == Standing::Fixed && self.list.rest.is_none();
        if is_fixed { self.list.items.len() } else { usize::MAX }
    }
}

fn operands(interpreter: &Interpreter<'_>, call: &Call) -> [Operand; 2] {
    [0, 1].map(|position| {
        let value = call.arguments.get(position).cloned().unwrap_or_else(|| Value::unknown(Kind::List));
        Operand { list: Sequence::of(interpreter, call, &value), is_one_list: value.alternatives().len() == 1 }
    })
}

fn result(operation: Operation, [left, right]: &[Operand; 2]) -> Sequence {
    let (mut list, more) = match operation {
        Operation::Union => (left.list.clone(), right.list.clone()),
        Operation::Intersection => (left.kept(right, true), Sequence::default()),
        Operation::Difference => (left.kept(right, false), Sequence::default()),
        Operation::SymmetricDifference => (left.kept(right, false), right.kept(left, false)),
    };
    list.append(more);
    let keys = list.items.clone();
    distinct(list, &keys, false)
}

/// The result in the order of the operands.
pub(crate) fn ordered(interpreter: &Interpreter<'_>, call: &Call, operation: Operation) -> Value {
    result(operation, &operands(interpreter, call)).into_value()
}

/// The result in the order of a hash table that is seeded for each process. Integers hash to themselves, and lists and
/// maps not at all, so those keep one order.
pub(crate) fn hashed(interpreter: &Interpreter<'_>, call: &Call, operation: Operation) -> Value {
    let operands = operands(interpreter, call);
    let [left, right] = &operands;
    let items = || left.list.all().chain(right.list.all()).flat_map(Value::alternatives);
    let known = || items().filter(|item| item.kind() != Kind::Any || item.standing() < Standing::Supposed);
    let is_stable = items().any(|item| can_be(item, Kind::Map) || can_be(item, Kind::List))
        || (known().next().is_some() && known().all(|item| item.kind() == Kind::Number));
    let most = match operation {
        Operation::Union | Operation::SymmetricDifference => left.most().saturating_add(right.most()),
        Operation::Intersection => left.most().min(right.most()),
        Operation::Difference => left.most(),
    };
    let list = result(operation, &operands);
    if is_stable || most <= 1 {
        return list.into_value();
    }
    let list = list.without_order().into_value().reading(Read::new(Source::SetOrder, &call.name, call.spot));
    let can_sort = !order::has_mixed_items(&list);
    order::sortable_if(list, can_sort)
}
