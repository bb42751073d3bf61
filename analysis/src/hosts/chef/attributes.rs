//! What `node` holds: the attributes of cookbooks, roles and environments, and Ohai's facts.

use std::sync::LazyLock;

use renderlint_parser::ast::{ExprKind, Stmt};
use renderlint_parser::ruby::ATTRIBUTES;
use renderlint_parser::yaml::Schema;

use super::run::Run;
use crate::FileId;
use crate::engine::Descriptions;
use crate::interpreter::Interpreter;
use crate::tables::{self, Words};
use crate::value::{Alphabet, Key, Kind, Read, SettingPath, Source, Spot, Standing, Value, from_yaml};

pub(super) static TABLES: LazyLock<Tables> = LazyLock::new(|| tables::load(include_str!("tables.toml")));

/// The names that Chef defines.
#[derive(serde::Deserialize)]
pub(super) struct Tables {
    pub resources: Words,
    pub properties: Words,
    pub template_methods: Words,
    pub changing_memory: Words,
    pub facts: Descriptions,
}

/// Where a role, environment or node keeps attributes.
const LEVELS: [&str; 3] = ["default_attributes", "override_attributes", "normal"];

fn fact(key: &str, spot: Spot) -> Option<Value> {
    let changing = |key: &str| {
        let read = Read::new(Source::Clock, &format!("memory.{key}"), spot);
        (key.into(), Value::spelled_with(Alphabet::only(".-_:")).weakened(Standing::Data).reading(read))
    };
    Some(match key {
        _ if key.ends_with('?') => Value::unknown(Kind::Bool),
        "memory" => Value::map(TABLES.changing_memory.iter().map(changing).collect(), Some(Value::data(Kind::Any))),
        _ => TABLES.facts.get(key)?.read(key, spot),
    })
}

pub(super) fn of_node(interpreter: &mut Interpreter<'_>, key: &Value, spot: Spot) -> Option<Value> {
    let (attributes, key) = (interpreter.local(ATTRIBUTES)?, key.constant()?);
    Some(match key.as_str() {
        "to_hash" | "to_h" | "attributes" => attributes,
        key => fact(key, spot).unwrap_or_else(|| {
            attributes.field(key).into_setting(|| SettingPath::root(false).child(Key::Name(key.into())))
        }),
    })
}

impl Run<'_> {
    pub fn load_attributes(&self) {
        self.scripts_in_reach("attributes").into_iter().for_each(|file| self.include(file));
        let Some(cookbook) = self.cookbook() else { return };
        let files = ["", &cookbook.name].into_iter().flat_map(|name| self.repository.data(self.unit, name));
        let mut levels = vec![self.attributes.borrow().clone()];
        levels.extend(files.flat_map(|file| self.levels_of(*file)).filter(|level| level.kind() == Kind::Map));
        self.attributes.replace(Value::merged(levels));
    }

    fn levels_of(&self, file: FileId) -> Vec<Value> {
        if !self.unit.path(file).ends_with(".rb") {
            return self.json(file).map_or_else(Vec::new, |data| LEVELS.map(|level| data.field(level)).into());
        }
        let mut interpreter = self.interpreter(file);
        let script = self.script(file);
        let levels = script.body.iter().filter_map(|statement| match statement {
            Stmt::Do(expr) => match &expr.kind {
                ExprKind::Call(call) if LEVELS.contains(&call.name.as_str()) => call.arguments.first(),
                _ => None,
            },
            _ => None,
        });
        levels
            .filter_map(|level| self.unit.nested(interpreter.spot(level).at, || interpreter.expression(level)))
            .collect()
    }

    pub fn json(&self, file: FileId) -> Option<Value> {
        self.unit.text(file)?;
        let documents = self.unit.try_yaml(file).inspect_err(|error| self.unit.malformed(file, "JSON", error)).ok()?;
        Some(from_yaml(documents.first()?, file, Schema::Yaml12, self.unit.policy, &mut |_| None))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_tables_load() {
        assert!(super::TABLES.facts.get("fqdn").is_some());
    }
}
