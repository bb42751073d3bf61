//! helmfile's engine: the functions that it adds to Sprig's. Taking values from the machine that deploys is its
//! purpose, so those reads are expected.

use std::sync::LazyLock;

use renderlint_parser::yaml::Schema;

use crate::engine::{Engine, Row, Table, row};
use crate::interpreter::{Call, Interpreter};
use crate::libraries::go::{self, GoFixSyntax};
use crate::libraries::operations::{data, logic, outside, stores};
use crate::value::{Kind, Shape, Source, Standing, Value};

pub(crate) static ENGINE: Engine = go::engine(
    "helmfile",
    "helmfile",
    LazyLock::new(|| Table::new(go::rows().chain(rows()), &[])),
    // Its `toYaml` ends in a line break.
    &GoFixSyntax { name: |name| (name != "toYaml").then_some(name) },
);

fn rows() -> Vec<Row> {
    vec![
        row("toYaml").runs(|_, call| data::serialised(call, data::YAML, true)),
        row("fromYaml").runs(|interpreter, call| data::parsed(interpreter, call, Schema::Yaml12)),
        row("env requiredEnv")
            .runs(|it, call| outside::environment(it, &call.subject()))
            .reads(Source::Environment)
            .expected(),
        row("exec").runs(|_, call| outside::output(&call.subject())).reads(Source::Command).expected(),
        row("envExec").returns(Kind::Text).reads(Source::Command).expected(),
        row("get").runs(|interpreter, call| {
            at_path(interpreter, call, call.arguments.get(1).filter(|_| call.arguments.len() > 2))
        }),
        row("getOrNil").runs(|interpreter, call| at_path(interpreter, call, Some(&Value::of(Shape::Null)))),
        row("required")
            .subject_last()
            .runs(|_, call| call.subject().each(|it| if it.is_unset() { it.supposed() } else { it.clone() })),
        row("fetchSecretValue")
            .runs(|interpreter, call| stores::whole(call.arguments.first(), call.spot.at, interpreter.unit.policy)),
        row("expandSecretRefs setValueAtPath").runs(|_, call| call.derived(Kind::Map).weakened(Standing::Vague)),
        row("sprigGet").returns(Kind::Any),
        row("isFile isDir").returns(Kind::Bool),
        row("readDir readDirEntries").returns(Kind::List),
        // The scope answers for these where it has their arguments.
        row("readFile tpl include").returns(Kind::Text),
    ]
}

/// `get "a.b" fallback map`, unlike Sprig's function of that name.
fn at_path(interpreter: &mut Interpreter<'_>, call: &Call, fallback: Option<&Value>) -> Value {
    let Some((path, map)) = call.subject().constant().zip(call.arguments.last()) else {
        return call.derived(Kind::Any);
    };
    let found = path.split('.').fold(map.clone(), |map, key| interpreter.index(&map, &Value::str(key), call.spot));
    fallback.map_or_else(|| found.clone(), |fallback| logic::defined_or(&found, fallback))
}
