//! Helm's engine: the functions that it adds to Sprig's.

use std::sync::LazyLock;

use renderlint_parser::yaml::Schema;
use rustc_hash::FxHashSet;

use super::values::FIRST_WITH_EXPONENT;
use crate::engine::{Engine, MapItem, Notation, Row, Table, row};
use crate::interpreter::{Call, Interpreter};
use crate::libraries::go::{self, Arguments, GoFixSyntax};
use crate::libraries::operations::data;
use crate::value::{Alphabet, Ask, Identity, Kind, Misprint, Read, Shape, Source, Standing, Value};

pub(super) static ENGINE: Engine = Engine {
    host: "helm",
    title: "Helm",
    functions: LazyLock::new(|| {
        let own = rows().into_iter().map(|row| row.computed_by(super::preview::compute));
        Table::new(go::rows().filter(|row| row.reads != Some(Source::Environment)).chain(own), &[])
    }),
    // Helm deletes `<no value>` from its output.
    notation: &Notation { null: "", ..go::NOTATION },
    empty_is_false: true,
    map_item: MapItem::Value,
    sorts_maps: true,
    pads_empty_lines: true,
    loop_variable: None,
    fix_syntax: &GoFixSyntax { name: Some },
};

pub(super) static ARGUMENTS: LazyLock<Arguments> = LazyLock::new(|| Arguments::load(include_str!("arguments.toml")));

/// What to say of a function of Sprig's that Helm takes out.
pub(super) fn removed(name: &str) -> Option<&str> {
    matches!(name, "env" | "expandenv").then_some("a chart cannot read the environment: pass the value with `--set`")
}

fn rows() -> Vec<Row> {
    vec![
        row("toYaml mustToYaml toYamlPretty").runs(to_yaml),
        row("fromYaml fromYamlArray fromJsonArray")
            .runs(|interpreter, call| data::parsed(interpreter, call, Schema::Go)),
        row("toToml mustToToml").runs(to_toml),
        row("fromToml").returns(Kind::Map),
        row("required").subject_last().runs(required),
        row("lookup").runs(lookup),
        // `Run` answers for these where they have their arguments.
        row("include tpl").returns(Kind::Text),
        // From Helm 4.3 on.
        row("mustToDuration durationRoundTo durationTruncateTo").returns(Kind::Any),
        row("durationNanoseconds durationMicroseconds durationMilliseconds durationSeconds").returns(Kind::Number),
        row("durationMinutes durationHours durationDays durationWeeks").returns(Kind::Number),
    ]
}

fn to_yaml(_: &mut Interpreter<'_>, call: &Call) -> Value {
    let subject = call.subject();
    let is_empty = matches!(subject.shape(), Shape::List(list) if list.items.is_empty() && list.rest.is_none());
    // No user can fill a list that the template writes out.
    match is_empty && subject.facts().origin == Some(call.spot_of(0).at) {
        true => Value::str("[]"),
        false => data::serialised(call, data::TRIMMED_YAML, true),
    }
}

fn to_toml(_: &mut Interpreter<'_>, call: &Call) -> Value {
    let (text, subject) = (call.derived(Kind::Text), call.subject());
    match whole_float(&subject, &mut FxHashSet::default()) {
        Some(number) => text.reading(Read::misprint(Misprint::Toml, number.facts(), call.spot)),
        None => text,
    }
}

/// The first number in the data that is written as an integer and held as a float.
fn whole_float<'v>(data: &'v Value, seen: &mut FxHashSet<Identity>) -> Option<&'v Value> {
    data.alternatives().iter().find_map(|value| match value.shape() {
        _ if value.facts().standing == Standing::Vague || !seen.insert(value.identity()) => None,
        Shape::List(list) => list.items.iter().find_map(|item| whole_float(item, seen)),
        Shape::Map(map) => map.entries.iter().find_map(|(_, item)| whole_float(item, seen)),
        Shape::Float(number) if number.abs() < FIRST_WITH_EXPONENT as f64 || number.fract() != 0.0 => None,
        Shape::Int { .. } | Shape::Float(_) => value.facts().is_float.then_some(value),
        _ => None,
    })
}

/// It fails the render for null and for an empty string.
fn required(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let asked = |ask| interpreter.asked(&call.subject(), &ask, call.spot_of(0).at);
    interpreter.stop(asked(Ask::NotNull).being(false).or(asked(Ask::Equals(Value::str("")))));
    call.subject().each(|value| match value.shape() {
        Shape::Undefined | Shape::Null => value.supposed(),
        Shape::Str(text) if text.is_empty() => value.reshaped(Shape::Unknown(Kind::Text)).weakened(Standing::Supposed),
        _ => value.clone(),
    })
}

/// Whether an object exists tells an upgrade from an install. The release's own Secrets and ConfigMaps hold what it
/// stored, and any other object's fields are the cluster's state at the time.
fn lookup(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    // Without a cluster it finds nothing.
    if interpreter.unit.is_exact() {
        return Value::map(Vec::new(), None);
    }
    let read = |source| Read::new(source, &call.name, call.spot);
    let argument = |position| call.arguments.get(position).and_then(Value::constant);
    let field = Value::data(Kind::Any);
    let (entries, field) = match argument(1).as_deref() {
        Some("Secret") => {
            let encoded = Value::spelled_with(Alphabet::BASE64).weakened(Standing::Data);
            (vec![("data".into(), Value::map(Vec::new(), Some(encoded)))], field)
        }
        Some("ConfigMap") if argument(2).is_none() => (Vec::new(), field),
        Some(_) => (Vec::new(), field.reading(read(Source::Live))),
        None => (Vec::new(), field),
    };
    let object = Value::map(entries, Some(field)).weakened(Standing::Data);
    Value::one_of([object, Value::map(Vec::new(), None).weakened(Standing::Data)]).reading(read(Source::Stored))
}
