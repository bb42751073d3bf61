//! `for` expressions, splats, and the functions of lists and maps.

use renderlint_parser::hcl::{FOR_GROUPS, FOR_LIST, FOR_MAP, SPLAT, SPREAD};

use crate::engine::{Row, function};
use crate::interpreter::{Call, Interpreter};
use crate::libraries::operations::lists::{self, Flatten};
use crate::libraries::operations::maps::{self, Merge};
use crate::libraries::operations::sets::{Operation, ordered};
use crate::libraries::operations::{Sequence, logic, numbers};
use crate::limits;
use crate::value::{Kind, Shape, Standing, Value, representatives};

pub(crate) fn vague() -> Value {
    Value::vague(Kind::Any)
}

pub(crate) fn pair_behaviour((key, item): &(Value, Value)) -> u64 {
    key.behaviour().rotate_left(1) ^ item.behaviour()
}

pub(super) fn rows() -> Vec<Row> {
    vec![
        function(FOR_LIST).runs(|interpreter, call| comprehension(interpreter, call, |_, items| items.into_value())),
        function(FOR_MAP)
            .runs(|interpreter, call| comprehension(interpreter, call, |it, pairs| maps::from_pairs(it, &pairs))),
        function(FOR_GROUPS).runs(|interpreter, call| {
            comprehension(interpreter, call, |_, pairs| {
                let group = pairs.map(|pair| pair.item(1)).scrambled().into_value();
                Value::map(Vec::new(), Some(group))
            })
        }),
        function(SPLAT).runs(splat),
        // One argument stands for them all.
        function(SPREAD).runs(|_, call| call.subject().any_item()),
        function("toset sort").ends_order().runs(lists::sort),
        function("distinct").runs(lists::unique),
        function("compact").runs(lists::compact),
        function("concat").runs(|_, call| call.after(1).iter().fold(call.subject(), |all, more| all.chained(more))),
        function("flatten").runs(|interpreter, call| {
            Flatten { levels: i64::MAX, drops_null: false }.each(interpreter, call, &call.subject())
        }),
        function("reverse").runs(lists::reverse),
        function("slice matchkeys").runs(lists::scrambled),
        function("chunklist").runs(lists::chunks),
        function("setproduct").runs(lists::product),
        function("setunion").runs(|interpreter, call| ordered(interpreter, call, Operation::Union)),
        function("setintersection").runs(|interpreter, call| ordered(interpreter, call, Operation::Intersection)),
        function("setsubtract").runs(|interpreter, call| ordered(interpreter, call, Operation::Difference)),
        function("element").runs(|_, call| match call.number(1, "index", 0) {
            Some(index @ 0) => call.subject().item(index),
            _ => call.subject().any_item(),
        }),
        function("one").runs(lists::first),
        function("list").runs(|_, call| Value::list(call.arguments.clone(), None)),
        function("coalesce coalescelist").runs(coalesce),
        function("try").runs(|_, call| {
            let last_first = call.arguments.iter().rev().cloned();
            last_first.reduce(|fallback, value| logic::defined_or(&value, &fallback)).unwrap_or_else(vague)
        }),
        function("lookup").runs(|interpreter, call| {
            let key = call.after(1).first().cloned().unwrap_or_else(vague);
            maps::value_or(interpreter, call, &key, call.after(2).first())
        }),
        function("merge").runs(|interpreter, call| Merge::default().all(interpreter, call)),
        function("keys").runs(maps::keys),
        function("values").runs(maps::values),
        function("zipmap").runs(|interpreter, call| {
            let pairs = lists::zip(interpreter, call);
            let pairs = Sequence::of(interpreter, call, &pairs);
            maps::from_pairs(interpreter, &pairs)
        }),
        function("length").runs(numbers::length),
        function("range").runs(numbers::range_of_arguments),
    ]
}

fn coalesce(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let first_given = |fallback: Value, value: Value| match value.kind() {
        Kind::Bool | Kind::Number => value,
        _ => interpreter.first_that_is(true, &value, fallback),
    };
    call.arguments.iter().rev().cloned().reduce(first_given).unwrap_or_else(vague)
}

/// Calls the lambda at `position` with a list of a key and a value.
fn pass(interpreter: &mut Interpreter<'_>, call: &Call, position: usize, pair: &Value) -> Value {
    match call.arguments.get(position).map(Value::shape) {
        Some(Shape::Function(closure)) => interpreter.invoke(closure, &[pair.item(0), pair.item(1)], &[]),
        _ => Value::of(Shape::Bool(true)),
    }
}

fn comprehension(
    interpreter: &mut Interpreter<'_>,
    call: &Call,
    gather: fn(&mut Interpreter<'_>, Sequence) -> Value,
) -> Value {
    let pair = |key, item| Value::list(vec![key, item], None);
    call.subject().each(|collection| {
        let (mut pairs, mut items) = (Sequence::like(collection), collection.items());
        let excess;
        (items.known, excess) = representatives(items.known, limits::TERRAFORM_FOR, pair_behaviour);
        let excess = excess.into_iter().map(|(_, item)| item);
        // A user may fill an empty collection.
        let is_open = items.known.is_empty() && items.rest.is_none() && items.standing > Standing::Fixed;
        let rest = Value::any_of(excess.chain(items.rest).chain(is_open.then(|| collection.any_item())));
        pairs.items = items.known.into_iter().map(|(key, item)| pair(key, item)).collect();
        pairs.rest = rest.map(|rest| pair(Value::data(Kind::Any), rest));
        if call.arguments.len() > 2 {
            pairs = lists::selected(interpreter, pairs, true, |interpreter, pair| pass(interpreter, call, 2, pair));
        }
        let standing = if is_open { Standing::Supposed } else { Standing::Fixed };
        let results = pairs.map(|pair| pass(interpreter, call, 1, &pair).weakened(standing));
        gather(interpreter, results)
    })
}

/// A value that is no list stands for a list of itself.
fn splat(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let list = call.subject().each(|value| match value.shape() {
        Shape::List(_) | Shape::Unknown(Kind::Any | Kind::List) => value.clone(),
        _ => Value::list(vec![value.clone()], None),
    });
    let arguments = [list].into_iter().chain(call.after(1).iter().cloned()).collect();
    comprehension(interpreter, &Call { arguments, ..call.clone() }, |_, items| items.into_value())
}
