//! What a minion reports of itself.

use std::sync::LazyLock;

use renderlint_parser::ast::Name;

use crate::engine::Descriptions;
use crate::tables;
use crate::value::{Kind, Spot, Value};

static TABLE: LazyLock<Table> = LazyLock::new(|| tables::load(include_str!("grains.toml")));

#[derive(serde::Deserialize)]
struct Table {
    grains: Descriptions,
}

/// `None` for a grain that Salt does not define itself.
pub(super) fn core(name: &str, spot: Spot) -> Option<Value> {
    Some(TABLE.grains.get(name)?.read(&format!("grains.{name}"), spot))
}

pub(super) fn names() -> impl Iterator<Item = Name> {
    TABLE.grains.0.iter().flat_map(|row| row.names.iter()).map(Name::from)
}

pub(super) fn any(name: &str, spot: Spot) -> Value {
    core(name, spot).unwrap_or_else(|| Value::data(Kind::Any))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_table_loads() {
        assert!(super::TABLE.grains.get("fqdn").is_some());
    }
}
