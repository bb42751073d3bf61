//! The filters, tests and globals that Salt adds to Jinja.

use renderlint_parser::ast::{Expr, ExprKind};

use super::{data, modules};
use crate::Location;
use crate::engine::{Row, filter, function};
use crate::escape::{Escape, Flow, JsonStyle};
use crate::interpreter::{Call, Interpreter};
use crate::libraries::jinja::python;
use crate::libraries::operations::regex::Pattern;
use crate::libraries::operations::sets::Operation::{Difference, Intersection, SymmetricDifference, Union};
use crate::libraries::operations::sets::{self, Operation};
use crate::libraries::operations::{self, BY_NAME, lists, logic, maps, regex, text};
use crate::value::{Condition, Kind, Read, Source, Standing, Value};

pub(super) fn rows() -> Vec<Row> {
    vec![
        filter("json").runs(|_, call| {
            let style = JsonStyle { pretty: call.given(2, "indent").is_some(), ..JsonStyle::default() };
            operations::data::serialised(call, Escape::Json(style), call.flag(1, "sort_keys", true))
        }),
        filter("tojson").runs(|_, call| {
            let (ascii, pretty) = (call.flag(BY_NAME, "ensure_ascii", true), call.given(1, "indent").is_some());
            let escape = Escape::Json(JsonStyle { ascii, also: "<>&'", pretty });
            operations::data::serialised(call, escape, call.flag(BY_NAME, "sort_keys", false))
        }),
        filter("yaml").runs(|_, call| {
            call.escaped(Escape::Yaml { final_newline: false, flow: Flow::always_if(call.flag(1, "flow_style", true)) })
        }),
        // It quotes a string, and writes any other scalar as JSON does.
        filter("yaml_encode").runs(|_, call| {
            call.escaped(if call.subject().kind() == Kind::Text { Escape::Quoted } else { Escape::JSON })
        }),
        filter("yaml_dquote").escapes(Escape::Quoted),
        filter("yaml_squote").runs(|_, call| {
            call.escaped(Escape::replace("'", "''")).escaped(Escape::Wrap('\''), call.spot, call.spot_of(0))
        }),
        filter("dict_to_sls_yaml_params").runs(|interpreter, call| {
            let entry = |key: Value, value| Value::map(vec![(key.constant().unwrap_or_default(), value)], None);
            let escape =
                Escape::Yaml { final_newline: false, flow: Flow::always_if(call.flag(1, "flow_style", false)) };
            maps::listed(interpreter, call, entry).escaped(escape, call.spot, call.spot_of(0))
        }),
        filter("quote").escapes(Escape::ShellWord),
        filter("load_yaml load_json").runs(|interpreter, call| data::loaded(interpreter, call, &call.subject())),
        filter("skip").runs(|_, _| Value::str("")),
        filter("base64_decode").runs(text::decoded),
        filter("to_bool").runs(|_, call| logic::to_boolean(&call.subject(), &["yes", "true", "1"])),
        filter("regex_replace").runs(regex_replace),
        function("raise").runs(|interpreter, _| {
            interpreter.stop(Condition::Always(true));
            Value::str("")
        }),
        function("odict").runs(|interpreter, call| interpreter.apply(Call { name: "dict".into(), ..call.clone() })),
        function("ifelse").runs(|_, call| {
            let results = call.arguments.chunks(2).filter_map(<[Value]>::last).cloned();
            Value::one_of(results).weakened(Standing::Data)
        }),
        // Unlike Ansible's, the set filters keep the order of lists.
        filter("union").runs(|interpreter, call| set_filter(interpreter, call, Union)),
        filter("intersect").runs(|interpreter, call| set_filter(interpreter, call, Intersection)),
        filter("difference").runs(|interpreter, call| set_filter(interpreter, call, Difference)),
        filter("symmetric_difference").runs(|interpreter, call| set_filter(interpreter, call, SymmetricDifference)),
        filter("unique").runs(unique),
        filter("sorted_ignorecase").runs(|interpreter, call| lists::sort_with(interpreter, call, true, false)),
        filter("sequence").runs(|_, call| {
            call.subject().each(|value| match value.kind() {
                Kind::List | Kind::Map | Kind::Any => value.clone(),
                _ => Value::list(vec![value.clone()], None),
            })
        }),
        filter("flatten").runs(|it, call| lists::flatten(it, call, !call.flag(2, "preserve_nulls", false))),
        filter("zip").runs(lists::zip),
        filter("zip_longest").runs(lists::zip_longest),
        filter("product").runs(lists::product),
        filter("permutations combinations combinations_with_replacement").runs(lists::chunks),
        filter("compress").runs(|_, call| call.subject().weakened(Standing::Data)),
        filter("traverse").runs(|interpreter, call| {
            let found = modules::follow(interpreter, call, &call.subject(), 1);
            call.argument(2, "default").map_or(found.clone(), |default| modules::or_default(&found, default))
        }),
        filter("set_dict_key_value update_dict_key_value append_dict_key_value extend_dict_key_value")
            .runs(|_, call| call.subject().weakened(Standing::Vague)),
        filter("random_shuffle").runs(|interpreter, call| modules::shuffled(interpreter, call, 1)),
        filter("random_sample").runs(|interpreter, call| modules::shuffled(interpreter, call, 2)),
        filter("strftime date_format").runs(|_, call| {
            let text = call.derived(Kind::Text);
            let is_now = call.subject().kind() == Kind::Null && call.subject().standing() == Standing::Fixed;
            if is_now { text.reading(Read::new(Source::Clock, &call.name, call.spot)) } else { text }
        }),
    ]
}

/// What Python can hash goes through a set: a tuple, and a map's `values()`. As values, both are lists.
fn is_hashable(interpreter: &Interpreter<'_>, call: &Call, position: usize) -> bool {
    let is_at = |at: Location, test: fn(&Expr) -> bool| {
        interpreter.unit.file(at.file).has_code_around(at.span, &|expr| expr.span == at.span && test(expr))
    };
    let list = call.arguments.get(position).filter(|value| value.kind() == Kind::List);
    list.and_then(|list| list.facts().origin).is_some_and(|at| is_at(at, |it| matches!(it.kind, ExprKind::Group(_))))
        || is_at(call.spot_of(position).at, |it| matches!(&it.kind, ExprKind::Call(call) if call.name == "values"))
}

fn set_filter(interpreter: &Interpreter<'_>, call: &Call, operation: Operation) -> Value {
    let is_hashed = is_hashable(interpreter, call, 0) && is_hashable(interpreter, call, 1);
    if is_hashed { sets::hashed(interpreter, call, operation) } else { sets::ordered(interpreter, call, operation) }
}

fn unique(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let list = lists::unique(interpreter, call);
    if !is_hashable(interpreter, call, 0) {
        return list;
    }
    let read = Read::new(Source::SetOrder, &call.name, call.spot);
    list.with(|facts| facts.reads = facts.reads.without_order()).reading(read)
}

fn regex_replace(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    match (call.text(1, "rgx", ""), call.text(2, "val", "").and_then(|text| python::replacement(&text))) {
        (Some(source), Some(replacement)) => {
            let (ignore_case, multiline) = (call.flag(3, "ignorecase", false), call.flag(4, "multiline", false));
            regex::replaced(interpreter, call, &Pattern { source, ignore_case, multiline }, &replacement, None)
        }
        _ => call.derived(Kind::Text),
    }
}
