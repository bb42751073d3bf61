//! Sprig's functions of lists and maps.

use renderlint_parser::ast::Operator;

use crate::engine::{Row, row};
use crate::interpreter::{Call, Interpreter};
use crate::libraries::operations::maps::Merge;
use crate::libraries::operations::{Sequence, lists, logic, maps};
use crate::value::{Ask, Condition, Derivation, Kind, Read, Shape, Source, Standing, Value, order};

pub(super) fn rows() -> Vec<Row> {
    vec![
        row("list tuple").runs(|_, call| Value::list(call.arguments.clone(), None).defined_at(call.spot.at)),
        row("append push mustAppend mustPush").runs(lists::append),
        row("prepend mustPrepend")
            .runs(|_, call| lists::extended(&Value::list(call.after(1).to_vec(), None), &call.subject())),
        row("concat").runs(|interpreter, call| {
            let all =
                call.arguments.iter().fold(Value::list(Vec::new(), None), |all, more| lists::extended(&all, more));
            of_all(all, interpreter, call)
        }),
        row("first mustFirst").runs(lists::first),
        row("last mustLast").runs(lists::last),
        row("reverse mustReverse").runs(lists::reverse),
        row("chunk mustChunk").subject_last().runs(lists::chunks),
        row("rest mustRest initial mustInitial mustSlice").runs(lists::scrambled),
        row("sortAlpha").runs(lists::sort).converts(),
        row("uniq mustUniq").runs(lists::unique).converts(),
        row("compact mustCompact").runs(lists::compact),
        row("without mustWithout").runs(without),
        row("has mustHas").runs(|_, call| logic::compared(call, Operator::In, [0, 1])),
        row("dict").runs(|interpreter, call| {
            let pair = |pair: &[Value]| (pair[0].clone(), pair.get(1).cloned().unwrap_or_else(|| Value::str("")));
            interpreter.map_of(call.arguments.chunks(2).map(pair)).defined_at(call.spot.at)
        }),
        row("get").runs(|interpreter, call| match call.arguments.get(1) {
            Some(key) => maps::value_or(interpreter, call, key, Some(&Value::str(""))),
            None => call.derived(Kind::Any),
        }),
        row("dig").subject_last().runs(dig),
        row("hasKey").runs(|_, call| logic::compared(call, Operator::In, [1, 0])),
        row("set").mutates().runs(set),
        row("unset").mutates().runs(maps::except),
        row("omit").runs(maps::except),
        row("pick").runs(pick),
        row("pluck").runs(|interpreter, call| {
            let key = call.subject();
            let found = call.after(1).iter().map(|map| interpreter.index(map, &key, call.spot));
            Value::list_of(Value::one_of(found))
        }),
        row("merge mustMerge")
            .mutates()
            .runs(|interpreter, call| of_all(merge_under(interpreter, call), interpreter, call)),
        row("mergeOverwrite mustMergeOverwrite")
            .mutates()
            .runs(|interpreter, call| of_all(Merge::DEEP.all(interpreter, call), interpreter, call)),
        row("keys").runs(|interpreter, call| unordered(call, maps::keys(interpreter, call))).converts(),
        row("values").runs(|interpreter, call| {
            let values = unordered(call, maps::values(interpreter, call));
            // `sortAlpha` makes a string of each item.
            let can_sort = order::are_all(&values, &[Kind::Text]);
            order::sortable_if(values, can_sort)
        }),
    ]
}

/// A collection that is made of all arguments is filled where any of them is.
fn of_all(whole: Value, interpreter: &Interpreter<'_>, call: &Call) -> Value {
    let filled =
        call.arguments.iter().zip(&call.spots).map(|(part, spot)| interpreter.asked(part, &Ask::Filled, spot.at));
    if interpreter.is_trial() {
        whole
    } else {
        whole.derived_by(|| Derivation::Truth(filled.fold(Condition::Always(false), Condition::or)))
    }
}

fn without(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let unwanted = Value::list(call.after(1).to_vec(), None);
    let is_unwanted = |_: &mut Interpreter<'_>, item: &Value| {
        crate::interpreter::operate(Operator::In, [(item.clone(), call.spot), (unwanted.clone(), call.spot)])
    };
    Sequence::each(interpreter, call, |interpreter, list| {
        lists::selected(interpreter, list, false, is_unwanted).into_value()
    })
}

/// `dig key... fallback map`
fn dig(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let Some((fallback, keys)) = call.after(1).split_last() else { return call.derived(Kind::Any) };
    let found = keys.iter().fold(call.subject(), |whole, key| interpreter.index(&whole, key, call.spot));
    logic::defined_or(&found, fallback)
}

fn set(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let [map, key, value] = &call.arguments[..] else { return call.subject() };
    match key.constant() {
        Some(key) => map.with_field(Some(&key), &interpreter.named(value.clone(), &key, None)),
        None => map.with_field(None, value),
    }
}

fn pick(_: &mut Interpreter<'_>, call: &Call) -> Value {
    let Some(keys) = call.after(1).iter().map(Value::constant).collect::<Option<Vec<_>>>() else {
        return call.subject().weakened(Standing::Vague);
    };
    call.subject().each(|whole| match whole.shape() {
        Shape::Map(map) => {
            let entries = map.entries.iter().filter(|(key, _)| keys.contains(key)).cloned().collect();
            whole.reshaped(Value::map(entries, map.rest.clone()).shape().clone())
        }
        _ => whole.clone(),
    })
}

/// The earlier map's entries win.
fn merge_under(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    call.after(1).iter().fold(call.subject(), |earlier, later| Merge::DEEP.apply(interpreter, call, later, &earlier))
}

/// Go starts at a random entry each time, unless the template itself gives the map only one.
fn unordered(call: &Call, list: Value) -> Value {
    let is_single = |list: &Value| {
        list.standing() == Standing::Fixed
            && matches!(list.shape(), Shape::List(list) if list.items.len() < 2 && list.rest.is_none())
    };
    if call.arguments.len() == 1 && is_single(&list) {
        return list;
    }
    let more = call.after(1).iter().map(|map| Sequence::entries(map.subject(), |key, _| key).into_value());
    more.fold(list, |all, more| all.chained(&more)).reading(Read::new(Source::SetOrder, &call.name, call.spot))
}
