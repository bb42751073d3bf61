//! Jinja's own filters and globals.

use renderlint_parser::ast::CallStyle;

use super::python;
use crate::engine::{Row, filter, function};
use crate::escape::{Escape, JsonStyle};
use crate::interpreter::{Call, Interpreter};
use crate::libraries::operations::{BY_NAME, Sequence, data, lists, logic, maps, numbers, text, volatile};
use crate::value::{Alphabet, Kind, Read, Shape, Source, Value, order};

const XML: Escape = Escape::Xml { quotes: true };

pub(super) fn rows() -> Vec<Row> {
    vec![
        filter("default d").runs(default),
        filter("string").runs(text::string).converts(),
        filter("lower").runs(text::lower).converts(),
        filter("upper").runs(text::upper),
        filter("capitalize").runs(text::capitalize),
        filter("title").runs(text::title),
        filter("trim").runs(text::trim).converts(),
        filter("replace").runs(text::replace),
        filter("format").runs(text::printf),
        filter("indent")
            .runs(|_, call| text::indented(call, call.number(1, "width", 4), call.flag(2, "first", false), false)),
        filter("e escape").runs(escape),
        filter("forceescape").escapes(XML),
        filter("urlencode").runs(urlencode),
        filter("tojson").runs(|_, call| {
            let style = JsonStyle { ascii: true, also: "<>&'", pretty: call.given(1, "indent").is_some() };
            data::serialised(call, Escape::Json(style), true)
        }),
        filter("int").converts().runs(|_, call| {
            let (radix, fallback) = (call.number(2, "base", 10), call.number(1, "default", 0));
            call.qualified(numbers::to_integer(&call.subject(), radix, fallback))
        }),
        filter("float").runs(numbers::float).converts(),
        filter("length count").runs(numbers::length),
        filter("list").runs(lists::list).converts(),
        filter("first").runs(lists::first),
        filter("last").runs(lists::last),
        filter("min max").runs(lists::extreme),
        filter("reverse").runs(lists::reverse).converts(),
        filter("batch slice").runs(lists::chunks),
        filter("random").runs(volatile::pick).reads(Source::Random),
        filter("sum").runs(sum),
        filter("join").runs(join),
        filter("map").runs(map),
        filter("select").runs(|interpreter, call| select(interpreter, call, false, true)),
        filter("reject").runs(|interpreter, call| select(interpreter, call, false, false)),
        filter("selectattr").runs(|interpreter, call| select(interpreter, call, true, true)),
        filter("rejectattr").runs(|interpreter, call| select(interpreter, call, true, false)),
        filter("sort").runs(sort).converts(),
        filter("unique").runs(unique).converts(),
        filter("groupby").runs(groupby),
        filter("items").runs(maps::items).converts(),
        filter("dictsort").runs(dictsort).converts(),
        function("dict namespace").runs(python::dict),
        function("range").runs(numbers::range_of_arguments),
    ]
}

fn default(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let fallback = call.argument(1, "default_value").cloned().unwrap_or_else(|| Value::str(""));
    match call.flag(2, "boolean", false) {
        true => interpreter.first_that_is(true, &call.subject(), fallback),
        false => logic::defined_or(&call.subject(), &fallback),
    }
}

/// What is escaped already is `Markup`, and is left alone.
fn escape(_: &mut Interpreter<'_>, call: &Call) -> Value {
    let is_markup = matches!(call.subject().shape(), Shape::Escaped(escaped) if escaped.escape == XML);
    if is_markup { call.subject() } else { call.escaped(XML) }
}

fn urlencode(_: &mut Interpreter<'_>, call: &Call) -> Value {
    match call.subject().kind() {
        Kind::Map | Kind::List => call.derived(Kind::Text).with(|facts| facts.alphabet = Alphabet::only("%&=+._-~")),
        _ => call.escaped(Escape::Url { keeps: "/", space_as_plus: false }),
    }
}

/// Items that have attributes are maps, which a plain sort cannot compare.
fn of_records(mut list: Sequence) -> Sequence {
    list.facts.reads = order::unsortable(&list.facts.reads);
    list
}

/// The items, or their attribute if the call names one.
fn attributes(interpreter: &mut Interpreter<'_>, call: &Call, list: Sequence, position: usize) -> Sequence {
    match call.given(position, "attribute") {
        Some(path) => of_records(list).map(|item| lists::attribute(interpreter, call, &item, path)),
        None => list,
    }
}

fn join(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    Sequence::each(interpreter, call, |interpreter, list| {
        lists::joined(&attributes(interpreter, call, list, 2), call.argument(1, "d"), call)
    })
}

fn sum(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    Sequence::each(interpreter, call, |interpreter, list| {
        let terms = attributes(interpreter, call, list, 1);
        match call.given(2, "start").filter(|start| start.kind() == Kind::List) {
            Some(start) => {
                let flat = lists::Flatten { levels: 1, drops_null: false }.apply(interpreter, call, terms);
                start.chained(&flat.into_value())
            }
            None => Value::derived(Kind::Number, [&terms.without_order().into_value()]),
        }
    })
}

/// Calls the filter or test that the argument at `position` names, with the arguments after it.
fn named_call(
    interpreter: &mut Interpreter<'_>,
    call: &Call,
    position: usize,
    style: CallStyle,
    item: &Value,
) -> Value {
    let Some(name) = call.text(position, "", "") else { return Value::derived(Kind::Any, [item]) };
    let arguments = std::iter::once(item).chain(call.after(position + 1)).cloned().collect();
    interpreter.apply(Call { named: call.named.clone(), ..Call::within(call, &name, style, arguments) })
}

fn map(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    Sequence::each(interpreter, call, |interpreter, list| {
        let list = match (call.arguments.len(), call.keyword("default")) {
            (2.., _) => list.map(|item| named_call(interpreter, call, 1, CallStyle::Filter, &item)),
            (_, Some(fallback)) => {
                attributes(interpreter, call, list, BY_NAME).map(|item| logic::defined_or(&item, fallback))
            }
            _ => attributes(interpreter, call, list, BY_NAME),
        };
        list.into_value()
    })
}

fn select(interpreter: &mut Interpreter<'_>, call: &Call, by_attribute: bool, wanted: bool) -> Value {
    let position = if by_attribute { 2 } else { 1 };
    let test = |interpreter: &mut Interpreter<'_>, item: &Value| {
        let path = call.arguments.get(1).filter(|_| by_attribute);
        let tested = path.map_or_else(|| item.clone(), |path| lists::attribute(interpreter, call, item, path));
        let has_test = call.arguments.len() > position;
        if has_test { named_call(interpreter, call, position, CallStyle::Test, &tested) } else { tested }
    };
    Sequence::each(interpreter, call, |interpreter, list| {
        lists::selected(interpreter, if by_attribute { of_records(list) } else { list }, wanted, test).into_value()
    })
}

fn sort(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let ignore_case = !call.flag(2, "case_sensitive", false);
    Sequence::each(interpreter, call, |interpreter, list| {
        let keys = attributes(interpreter, call, list.clone(), 3).items;
        let unsorted = list.facts.reads.iter().find(|read| read.source == Source::SetOrder).cloned();
        let sorted = lists::sorted(list, &keys, ignore_case, call.flag(1, "reverse", false)).into_value();
        let Some(read) = unsorted.filter(|_| ignore_case && lists::has_case_twins(&keys)) else { return sorted };
        let cure = volatile::with_argument(interpreter, call, ("Sort by letter case too", "case_sensitive=true"));
        sorted
            .reading(Read { cure: cure.filter(|_| call.argument(2, "case_sensitive").is_none()), ..Read::clone(&read) })
    })
}

fn unique(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    Sequence::each(interpreter, call, |interpreter, list| {
        let keys = attributes(interpreter, call, list.clone(), 2).items;
        lists::distinct(list, &keys, !call.flag(1, "case_sensitive", false)).into_value()
    })
}

/// A group is a named tuple, so it can be read by position and by name.
fn groupby(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    Sequence::each(interpreter, call, |interpreter, list| {
        let key = attributes(interpreter, call, list.clone(), 1).into_value().any_item();
        let members = list.clone().scrambled().into_value();
        let fields = [("0", &key), ("grouper", &key), ("1", &members), ("list", &members)];
        let group = Value::map(fields.map(|(name, value)| (name.into(), value.clone())).into(), None);
        list.without_order().stamp(Value::list_of(group))
    })
}

fn dictsort(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let by = i64::from(call.text(2, "by", "key").is_some_and(|by| by == "value"));
    maps::items(interpreter, call).each(|pairs| {
        let pairs = Sequence::of(interpreter, call, pairs);
        let keys: Vec<_> = pairs.items.iter().map(|pair| pair.item(by)).collect();
        lists::sorted(pairs, &keys, !call.flag(1, "case_sensitive", false), call.flag(3, "reverse", false)).into_value()
    })
}
