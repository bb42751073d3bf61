//! consul-template's engine. Its queries are its purpose, and it renders again when their answers change, so they are
//! no live reads.

mod calls;

use std::collections::BTreeMap;
use std::sync::LazyLock;

pub(crate) use calls::{ARGUMENTS, bad_functions};
use renderlint_parser::ast::Operator;
use renderlint_parser::yaml::Schema;

use crate::engine::{Engine, Row, Table, row, signatures};
use crate::evidence::names::{self, Meaning};
use crate::interpreter::{Call, Interpreter};
use crate::libraries::go::{self, GoFixSyntax};
use crate::libraries::operations::stores::Entry;
use crate::libraries::operations::{data, logic, outside};
use crate::paths::file_name;
use crate::tables;
use crate::value::{Kind, Source, Standing, Value};

pub(crate) static ENGINE: Engine =
    go::engine("consul", "consul-template", LazyLock::new(|| table(Vec::new())), &FIX_SYNTAX);

pub(crate) static FIX_SYNTAX: GoFixSyntax =
    GoFixSyntax { name: |name| Some(SPELLINGS.get(name).map_or(name, String::as_str)) };

static SPELLINGS: LazyLock<BTreeMap<String, String>> = LazyLock::new(|| tables::load(include_str!("spellings.toml")));

pub(crate) static SYNONYMS: LazyLock<BTreeMap<String, String>> =
    LazyLock::new(|| tables::load(include_str!("synonyms.toml")));

/// Stands for an outer tag of unknown value inside an inner action.
pub(crate) const UNKNOWN_WORD: &str = "_unknown_value";

pub(crate) const VARIABLE_ITEMS: &str = "Nomad variable";

pub(crate) fn table(more: Vec<Row>) -> Table {
    Table::new(go::rows().chain([rows(), signatures(include_str!("functions.toml")), more].concat()), &["sprig_"])
}

fn rows() -> Vec<Row> {
    vec![
        row("key keyOrDefault").runs(looked_up),
        row("secret").runs(secret),
        row("pkiCert caLeaf").runs(|_, call| Entry::Issued.at(call.spot.at)),
        row("nomadVar").runs(|_, call| match names::meaning(&first_pattern(call)) {
            Meaning::Secret | Meaning::Secrets => Entry::Stored.at(call.spot.at),
            _ => Value::handle(VARIABLE_ITEMS).weakened(Standing::Data).defined_at(call.spot.at),
        }),
        row("file").runs(|_, call| outside::contents(call, &call.subject())),
        row("env mustEnv envOrDefault").runs(looked_up).reads(Source::Environment).expected(),
        row("plugin").runs(|_, call| outside::output(&call.subject())).reads(Source::Command).expected(),
        row("scratch").runs(|_, call| Value::handle(call.name.clone())),
        row("toYAML").runs(|_, call| data::serialised(call, data::TRIMMED_YAML, true)),
        row("toUnescapedJSONPretty").runs(|_, call| data::serialised(call, data::PRETTY_JSON, true)),
        row("parseJSON parseYAML").runs(|interpreter, call| data::parsed(interpreter, call, Schema::Go)),
        row("in").runs(|_, call| logic::compared(call, Operator::In, [1, 0])),
        row("loop").runs(|_, call| Value::list_of(call.derived(Kind::Number))),
    ]
}

fn first_pattern(call: &Call) -> String {
    call.subject().first_pattern().unwrap_or_default()
}

/// Text of which only the last part of its key says anything.
pub(crate) fn looked_up(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let key = first_pattern(call);
    let name = file_name(key.split('@').next().unwrap_or_default());
    let value = Value::data(Kind::Text).defined_at(call.spot.at);
    if name.ends_with('}') { value } else { value.named(&name.into(), None, interpreter.unit.policy) }
}

/// The path tells which of Vault's engines answers.
fn secret(_: &mut Interpreter<'_>, call: &Call) -> Value {
    let path = first_pattern(call);
    let has = |parts: &[&str]| path.split('/').rev().skip(1).any(|part| parts.contains(&part));
    let entry = match () {
        _ if has(&["data", "secret", "kv"]) => Entry::Stored,
        _ if has(&["issue", "sign"]) => Entry::Issued,
        _ if has(&["aws", "sts"]) => Entry::Encoded,
        _ if has(&["creds", "static-creds", "auth"]) => Entry::Generated,
        _ => Entry::Stored,
    };
    entry.at(call.spot.at)
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_synonym_and_spelling_is_a_function_of_the_engine() {
        let spellings = super::SPELLINGS.values().filter(|name| !super::SYNONYMS.contains_key(*name));
        // The parser makes a conditional of `ternary`.
        for name in super::SYNONYMS.values().chain(spellings).filter(|name| !name.ends_with("ternary")) {
            assert!(
                super::ENGINE.functions.find(name, renderlint_parser::ast::CallStyle::Function).is_some(),
                "{name}"
            );
        }
    }
}
