//! The functions that take a block.

use crate::interpreter::{Call, Interpreter};
use crate::libraries::operations::{Sequence, lists, maps};
use crate::libraries::ruby::block;
use crate::limits;
use crate::value::{Kind, Shape, Standing, Value, representatives};

/// The subject's items. An empty collection of data has the one that a user may add.
fn items(interpreter: &Interpreter<'_>, call: &Call) -> Sequence {
    let mut list = Sequence::of(interpreter, call, &call.subject());
    if interpreter.unit.is_preview() {
        return list;
    }
    let alike;
    (list.items, alike) = representatives(list.items, limits::LAMBDA_ITEMS, Value::behaviour);
    // One of them leaves the length unknown.
    list.rest = list.rest.or(alike.into_iter().next());
    if list.all().next().is_none() && list.facts.standing > Standing::Fixed {
        list.rest = Some(call.subject().any_item());
    }
    list
}

fn is_hash(call: &Call) -> bool {
    call.subject().alternatives().iter().any(|value| value.kind() == Kind::Map)
}

/// A block with two parameters takes a key and a value, or an index and an item.
fn visit(interpreter: &mut Interpreter<'_>, call: &Call, item: &Value) -> Value {
    visit_at(interpreter, call, item, Value::unknown(Kind::Any))
}

fn visit_at(interpreter: &mut Interpreter<'_>, call: &Call, item: &Value, index: Value) -> Value {
    let Some(block) = block(call) else { return item.clone() };
    let arguments = match block.function.parameters.len() {
        2 if is_hash(call) => vec![item.item(0), item.item(1)],
        2 => vec![index, item.clone()],
        _ => vec![item.clone()],
    };
    interpreter.invoke(block, &arguments, &[])
}

pub(super) fn map(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let (list, mut indices) = (items(interpreter, call), (0..).map(Value::int));
    let is_known = interpreter.unit.is_preview() && list.rest.is_none();
    let mut index = || indices.next().filter(|_| is_known).unwrap_or_else(|| Value::unknown(Kind::Any));
    list.map(|item| visit_at(interpreter, call, &item, index())).into_value()
}

pub(super) fn each(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    map(interpreter, call);
    call.subject()
}

pub(super) fn filter(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let all = items(interpreter, call);
    let kept = lists::selected(interpreter, all, true, |interpreter, item| visit(interpreter, call, item));
    match call.subject().kind() {
        _ if is_hash(call) => maps::from_pairs(interpreter, &kept),
        Kind::Any => call.subject(),
        _ => kept.into_value(),
    }
}

pub(super) fn reduce(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let Some(block) = block(call) else { return call.derived(Kind::Any) };
    let list = items(interpreter, call);
    let start = call.arguments.get(1).filter(|_| call.arguments.len() > 2).cloned();
    let steps = start.into_iter().chain(list.all().cloned());
    let result = steps.reduce(|so_far, item| interpreter.invoke(block, &[so_far, item], &[]));
    let standing = if list.rest.is_some() { Standing::Data } else { Standing::Fixed };
    list.stamp(result.unwrap_or_else(|| Value::of(Shape::Null))).weakened(standing)
}

/// `with`: the block's value for the other arguments.
pub(super) fn with(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let arguments = &call.arguments[..call.arguments.len().saturating_sub(1)];
    block(call).map_or_else(|| call.subject(), |block| interpreter.invoke(block, arguments, &[]))
}

pub(super) fn then(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    call.subject()
        .each(|value| if value.kind() == Kind::Null { value.clone() } else { visit(interpreter, call, value) })
}

pub(super) fn lest(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let fallback = visit(interpreter, call, &Value::of(Shape::Null));
    call.subject().each(|value| if value.kind() == Kind::Null { fallback.clone() } else { value.clone() })
}

pub(super) fn unwrap(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    visit(interpreter, call, &super::sensitive::unwrap(&call.subject(), call.spot.at))
}
