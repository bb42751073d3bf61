//! The methods of arrays and hashes. Both keep the order in which they were filled.

use renderlint_parser::ast::Operator;

use super::{argument, as_output, block, plain, yielded};
use crate::engine::{Row, filter, function, method, row};
use crate::escape::Escape;
use crate::interpreter::{Call, Interpreter, Truth, operate};
use crate::libraries::operations::lists::Flatten;
use crate::libraries::operations::maps::Merge;
use crate::libraries::operations::sets::{self, Operation};
use crate::libraries::operations::{Sequence, lists, logic, maps, numbers, volatile};
use crate::value::{Ask, Kind, Shape, Source, Standing, Value};

pub(super) fn rows() -> Vec<Row> {
    vec![
        method("length size").runs(numbers::length),
        method("empty?").runs(|_, call| logic::asked(logic::verdict(call, logic::is_empty), call, Ask::Filled, false)),
        method("any? all? none? one?").ends_order().runs(quantified),
        method("include? member? key? has_key?").runs(|_, call| logic::compared(call, Operator::In, [1, 0])),
        method("[] slice at").runs(index),
        method("fetch").runs(fetch),
        method("dig").runs(maps::dig),
        method("values_at fetch_values").runs(|interpreter, call| {
            let items = call.after(1).iter().map(|key| interpreter.index(&call.subject(), key, call.spot));
            Value::list(items.collect(), None)
        }),
        method("first shift").runs(|interpreter, call| part(interpreter, call, lists::first)),
        method("last pop").runs(|interpreter, call| part(interpreter, call, lists::last)),
        method("take drop rotate take_while drop_while cycle").runs(lists::scrambled),
        method("min max min_by max_by").ends_order().runs(lists::extreme),
        method("sample").runs(volatile::pick).reads(Source::Random),
        method("shuffle").runs(|interpreter, call| {
            let shuffled = lists::scrambled(interpreter, call);
            volatile::seeded(interpreter, call, shuffled, plain(call, 1), None)
        }),
        method("reverse reverse_each").runs(lists::reverse),
        method("each_slice each_cons partition").runs(lists::chunks),
        method("to_a to_ary entries to_set").runs(lists::list),
        function("Set.new Array.new").runs(|_, call| plain(call, 0).map_or(Value::list(Vec::new(), None), loosened)),
        method("each each_pair each_entry").runs(|interpreter, call| visit(interpreter, call, pairs)),
        method("each_with_index with_index").runs(|interpreter, call| visit(interpreter, call, numbered)),
        method("each_key").runs(|interpreter, call| visit(interpreter, call, keys)),
        method("each_value").runs(|interpreter, call| visit(interpreter, call, values)),
        method("keys").runs(maps::keys),
        method("values").runs(maps::values),
        method("map collect").runs(map),
        method("map! collect!").mutates().runs(map),
        method("flat_map collect_concat filter_map").runs(|interpreter, call| {
            let mapped = map(interpreter, call);
            Flatten { levels: 1, drops_null: call.name == "filter_map" }.each(interpreter, call, &mapped)
        }),
        method("select filter find_all").runs(|interpreter, call| select(interpreter, call, true)),
        method("reject").runs(|interpreter, call| select(interpreter, call, false)),
        method("select! filter! keep_if").mutates().runs(|interpreter, call| select(interpreter, call, true)),
        method("reject! delete_if").mutates().runs(|interpreter, call| select(interpreter, call, false)),
        method("grep grep_v").runs(lists::scrambled),
        method("find detect").runs(|interpreter, call| select(interpreter, call, true).any_item()),
        method("compact").runs(compact),
        method("compact!").mutates().runs(compact),
        method("flatten").runs(flatten),
        method("flatten!").mutates().runs(flatten),
        method("sort sort_by").runs(sort),
        method("sort! sort_by!").mutates().runs(sort),
        method("uniq").runs(unique),
        method("uniq!").mutates().runs(unique),
        method("zip").runs(lists::zip_longest),
        method("product").runs(lists::product),
        method("join").runs(join),
        row("| union").runs(|interpreter, call| set_operation(interpreter, call, Operation::Union)),
        row("& intersection").runs(|interpreter, call| set_operation(interpreter, call, Operation::Intersection)),
        method("difference").runs(|interpreter, call| set_operation(interpreter, call, Operation::Difference)),
        filter("<<").mutates().runs(|interpreter, call| match call.subject().kind() {
            Kind::Text => operate(Operator::Concat, [0, 1].map(|at| (argument(call, at), call.spot_of(at)))),
            Kind::Number => call.derived(Kind::Number),
            // It may as well be a string.
            Kind::Any if argument(call, 1).kind() == Kind::Text => {
                Value::one_of([lists::append(interpreter, call), call.derived(Kind::Text)])
            }
            _ => lists::append(interpreter, call),
        }),
        method("push append add").mutates().runs(lists::append),
        method("unshift prepend insert").mutates().runs(|_, call| match call.subject().kind() {
            Kind::Text => call.derived(Kind::Text),
            _ => lists::extended(&Value::list(call.after(1).to_vec(), None), &call.subject()).weakened(Standing::Data),
        }),
        method("concat")
            .mutates()
            .runs(|_, call| operate(Operator::Add, [0, 1].map(|at| (argument(call, at), call.spot_of(at))))),
        method("delete").mutates().runs(delete),
        method("except").runs(maps::except),
        method("merge").runs(merge),
        method("merge! update").mutates().runs(merge),
        method("store")
            .mutates()
            .runs(|_, call| call.subject().with_field(argument(call, 1).constant().as_ref(), &argument(call, 2))),
        row("to_h to_hash Hash.[]").runs(to_hash),
        function("Hash.new").runs(|_, _| Value::map(Vec::new(), None).weakened(Standing::Data)),
        method("transform_values").runs(|interpreter, call| transform(interpreter, call, 1)),
        method("transform_keys").runs(|interpreter, call| transform(interpreter, call, 0)),
        method("group_by").runs(|interpreter, call| {
            Sequence::each(interpreter, call, |_, list| {
                list.stamp(Value::map(Vec::new(), Some(list.clone().scrambled().into_value())))
            })
        }),
        method("inject reduce each_with_object invert").runs(fold),
    ]
}

fn quantified(_: &mut Interpreter<'_>, call: &Call) -> Value {
    logic::verdict(call, |value| match (logic::is_empty(value)?, call.name.as_str()) {
        (true, name) => Some(matches!(name, "all?" | "none?")),
        (false, _) => None,
    })
}

/// A collection whose known items prove nothing.
fn loosened(value: &Value) -> Value {
    if value.kind() == Kind::Number { Value::unknown(Kind::List) } else { value.clone().weakened(Standing::Data) }
}

fn index(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    match (call.after(1), call.subject().kind()) {
        ([key], _) if call.name != "slice" => interpreter.index(&call.subject(), key, call.spot),
        (_, Kind::List) => lists::scrambled(interpreter, call),
        (keys, Kind::Map) => {
            let entries = keys.iter().map(|key| (key.clone(), interpreter.index(&call.subject(), key, call.spot)));
            let entries: Vec<_> = entries.collect();
            interpreter.map_of(entries).weakened(Standing::Data)
        }
        _ => call.derived(Kind::Any),
    }
}

fn fetch(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let key = argument(call, 1);
    let fallback = plain(call, 2).cloned().or_else(|| block(call).map(|_| yielded(interpreter, call, &key)));
    let found = interpreter.index(&call.subject(), &key, call.spot);
    fallback.map_or_else(|| found.clone(), |fallback| logic::defined_or(&found, &fallback))
}

/// One item, or with a count several.
fn part(interpreter: &mut Interpreter<'_>, call: &Call, one: fn(&mut Interpreter<'_>, &Call) -> Value) -> Value {
    if plain(call, 1).is_some() { lists::scrambled(interpreter, call) } else { one(interpreter, call) }
}

/// The same call, standing in its subject's place: that is where an order is read and where a fix sorts.
fn at_subject(call: &Call) -> Call {
    Call { spot: call.spot_of(0), ..call.clone() }
}

fn keys(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    maps::keys(interpreter, &at_subject(call))
}

fn values(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    maps::values(interpreter, &at_subject(call))
}

/// Items that are taken two at a time are a map's, unless they are known to be a list's.
fn pairs(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    call.subject().each(|value| match value.kind() {
        Kind::List => value.clone(),
        _ => maps::items(interpreter, &Call { arguments: vec![value.clone()], ..at_subject(call) }),
    })
}

fn numbered(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    Sequence::each(interpreter, call, |interpreter, list| {
        if interpreter.unit.is_preview() && list.rest.is_none() {
            let mut indices = (0..).map(Value::int);
            return list.map(|item| Value::list([item].into_iter().chain(indices.next()).collect(), None)).into_value();
        }
        list.map(|item| Value::list(vec![item, Value::unknown(Kind::Number)], None)).into_value()
    })
}

/// The items that a call's block takes.
fn taken(interpreter: &mut Interpreter<'_>, call: &Call, value: &Value) -> Sequence {
    let takes_pairs = block(call).is_some_and(|closure| closure.function.parameters.len() == 2);
    let call = Call { arguments: vec![value.clone()], ..call.clone() };
    let items = if takes_pairs && value.kind() == Kind::Any { pairs(interpreter, &call) } else { value.clone() };
    Sequence::of(interpreter, &call, &items)
}

/// Without a block it gives the items, as an enumerator does.
fn visit(interpreter: &mut Interpreter<'_>, call: &Call, items: fn(&mut Interpreter<'_>, &Call) -> Value) -> Value {
    let items = items(interpreter, call);
    if block(call).is_none() {
        return items;
    }
    let items = Sequence::of(interpreter, call, &items);
    let reads = items.facts.reads.clone();
    let results = interpreter.in_order_of(&reads, |interpreter| items.map(|item| yielded(interpreter, call, &item)));
    if call.name == "with_index" { results.into_value() } else { call.subject() }
}

fn map(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    call.subject()
        .each(|value| taken(interpreter, call, value).map(|item| yielded(interpreter, call, &item)).into_value())
}

/// The part of a list or map that passes a test.
fn kept(
    interpreter: &mut Interpreter<'_>,
    call: &Call,
    wanted: bool,
    test: impl Fn(&mut Interpreter<'_>, &Value, &Value) -> Value,
) -> Value {
    call.subject().each(|whole| {
        let items = taken(interpreter, call, whole);
        let mut left = lists::selected(interpreter, items, wanted, |interpreter, item| test(interpreter, whole, item));
        if whole.kind() != Kind::Map {
            return left.into_value();
        }
        // The result is a map again, so its order is not read yet.
        left.facts.reads = whole.facts().reads.clone();
        left.rest = left.rest.filter(|_| matches!(whole.shape(), Shape::Map(map) if map.rest.is_some()));
        maps::from_pairs(interpreter, &left)
    })
}

fn select(interpreter: &mut Interpreter<'_>, call: &Call, wanted: bool) -> Value {
    kept(interpreter, call, wanted, |interpreter, _, item| yielded(interpreter, call, item))
}

fn compact(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    kept(interpreter, call, false, |_, whole, item| {
        let value = if whole.kind() == Kind::Map { item.item(1) } else { item.clone() };
        let is_nil = |value: &Value| Some(value.is_unset());
        Truth::of(&value, is_nil).value(&Default::default())
    })
}

fn flatten(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    Flatten { levels: call.number(1, "", 8).unwrap_or(1), drops_null: false }.each(interpreter, call, &call.subject())
}

fn sort(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    call.subject().each(|value| {
        let list = taken(interpreter, &Call { arguments: vec![value.clone()], ..call.clone() }, value);
        let key = |item: &Value| match (block(call), item.kind()) {
            (Some(_), _) if call.name.starts_with("sort_by") => yielded(interpreter, call, item),
            (Some(_), _) => Value::unknown(Kind::Any),
            (None, Kind::List) => item.item(0),
            (None, _) => item.clone(),
        };
        let keys: Vec<_> = list.items.iter().map(key).collect();
        lists::sorted(list, &keys, false, false).into_value()
    })
}

fn unique(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    Sequence::each(interpreter, call, |interpreter, list| {
        let keys: Vec<_> = list.items.iter().map(|item| yielded(interpreter, call, item)).collect();
        lists::distinct(list, &keys, false).into_value()
    })
}

/// Lists inside the list are joined too.
fn join(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    Sequence::each(interpreter, call, |interpreter, list| {
        let is_nested = list.all().flat_map(Value::alternatives).any(|item| item.kind() == Kind::List);
        let flatten = Flatten { levels: 8, drops_null: false };
        let list = if is_nested { flatten.apply(interpreter, call, list) } else { list };
        let is_output = |item: &Value| matches!(item.shape(), Shape::Text(text) if text.is_output);
        let separator = call.text(1, "", "").unwrap_or_default();
        let indent = separator.strip_prefix('\n').filter(|blanks| !blanks.is_empty() && blanks.trim().is_empty());
        let has_syntax = separator.contains(['"', '\'']) || (separator.contains('\n') && separator.len() > 1);
        // An escape of the whole would reach the syntax too, so the items get a place that no fix can rewrite.
        let mut nowhere = call.clone();
        nowhere.spot.at.span.end = nowhere.spot.at.span.start;
        match (list.all().flat_map(Value::alternatives).any(is_output), indent) {
            (false, Some(blanks)) => {
                let indent = Escape::Indent { width: blanks.len().min(128), first: false, newline: false };
                lists::joined(&list, Some(&Value::str("\n")), &nowhere).escaped(indent, nowhere.spot, nowhere.spot)
            }
            (false, None) if !has_syntax => lists::joined(&list, plain(call, 1), call),
            _ => as_output(&lists::joined(&list, plain(call, 1), &nowhere)),
        }
    })
}

fn set_operation(interpreter: &mut Interpreter<'_>, call: &Call, operation: Operation) -> Value {
    match call.arguments.iter().any(|operand| operand.kind() == Kind::List) {
        true => sets::ordered(interpreter, call, operation),
        false => call.derived(Kind::Any),
    }
}

fn delete(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let (subject, key) = (call.subject(), argument(call, 1));
    if matches!(subject.kind(), Kind::Map | Kind::List) {
        interpreter.change_subject(maps::without(&subject, &key));
        return if subject.kind() == Kind::Map { interpreter.index(&subject, &key, call.spot) } else { key };
    }
    let result = match key.constant().filter(|dropped| dropped.len() == 1 && subject.kind() == Kind::Text) {
        Some(dropped) => call.escaped(Escape::Replace(dropped.to_string().into(), "".into())),
        None => call.derived(Kind::Any),
    };
    interpreter.change_subject(subject);
    result
}

fn merge(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let others = (1..call.arguments.len()).filter_map(|position| plain(call, position));
    others.fold(call.subject(), |earlier, later| Merge::default().apply(interpreter, call, &earlier, later))
}

fn to_hash(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    call.subject().each(|value| match (value.kind(), block(call)) {
        (Kind::Null, _) => Value::map(Vec::new(), None).weakened(value.standing()),
        (Kind::List, _) | (_, Some(_)) => {
            let pairs = taken(interpreter, call, value).map(|item| yielded(interpreter, call, &item));
            let map = maps::from_pairs(interpreter, &pairs);
            map.with(|facts| facts.is_ordered = true)
        }
        _ => value.clone(),
    })
}

/// Changes the keys (0) or the values (1) of a map.
fn transform(interpreter: &mut Interpreter<'_>, call: &Call, side: usize) -> Value {
    call.subject().each(|map| {
        let pairs = Sequence::entries(map, |key, value| Value::list(vec![key, value], None));
        maps::collected(interpreter, &pairs, |interpreter, pair| {
            let mut entry = [pair.item(0), pair.item(1)];
            entry[side] = yielded(interpreter, call, &entry[side]);
            entry.into()
        })
    })
}

/// What a block builds up is not followed. It still holds the items' secrets, and depends on their order.
fn fold(_: &mut Interpreter<'_>, call: &Call) -> Value {
    call.derived(Kind::Any).weakened(Standing::Vague)
}
