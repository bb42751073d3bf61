//! Facts, and the other variables that Puppet itself sets.

use std::sync::LazyLock;

use smol_str::format_smolstr;

use crate::engine::Descriptions;
use crate::tables;
use crate::value::{Kind, Spot, Value};

/// The variables that hold a tree of facts.
const TREES: &[&str] = &["facts", "trusted", "server_facts", "settings"];

pub(super) static TABLES: LazyLock<Tables> = LazyLock::new(|| tables::load(include_str!("tables.toml")));

#[derive(serde::Deserialize)]
pub(super) struct Tables {
    facts: Descriptions,
    pub top_scope: tables::Words,
    pub template_methods: tables::Words,
    pub stdlib: Descriptions,
}

/// A top-scope variable, by its name without the `$`.
pub(super) fn variable(name: &str, spot: Spot) -> Option<Value> {
    match name.split_once("::") {
        Some(("settings", setting)) => Some(field("settings", Some(setting), spot)),
        _ if TREES.contains(&name) => Some(Value::handle(name)),
        _ => at_path(name, spot),
    }
}

pub(super) fn is_tree(handle: &str) -> bool {
    TREES.contains(&handle.split('.').next().unwrap_or(handle))
}

/// The field of a tree of facts. `key` is `None` where it is unknown.
pub(super) fn field(handle: &str, key: Option<&str>, spot: Spot) -> Value {
    let path = format_smolstr!("{handle}.{}", key.filter(|key| !key.contains('.')).unwrap_or("?"));
    let found = at_path(path.strip_prefix("facts.").unwrap_or(&path), spot);
    found.unwrap_or_else(|| Value::data(Kind::Any))
}

fn at_path(path: &str, spot: Spot) -> Option<Value> {
    let leads_to = |listed: &&str| {
        let mut steps = listed.split('.');
        listed.as_bytes().first() == path.as_bytes().first()
            && path.split('.').all(|step| steps.next().is_some_and(|own| own == step || own == "*"))
    };
    let (listed, fact) = TABLES.facts.0.iter().find_map(|fact| Some((fact.names.iter().find(leads_to)?, fact)))?;
    let is_tree = listed.split('.').count() > path.split('.').count();
    Some(if is_tree { Value::handle(format_smolstr!("facts.{path}")) } else { fact.read(path, spot) })
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_tables_load() {
        assert!(super::TABLES.stdlib.get("port").is_some());
    }
}
