//! What `node` holds: the attributes of cookbooks, roles and environments, and Ohai's facts.

use renderlint_parser::ast::{ExprKind, Stmt};
use renderlint_parser::ruby::ATTRIBUTES;
use renderlint_parser::yaml::Schema;

use super::run::Run;
use crate::FileId;
use crate::interpreter::Interpreter;
use crate::value::{Alphabet, Kind, Read, Source, Spot, Standing, Value, from_yaml};

/// Where a role, environment or node keeps attributes.
const LEVELS: [&str; 3] = ["default_attributes", "override_attributes", "normal"];

#[rustfmt::skip]
const WORDS: &[&str] = &[
    "platform", "platform_family", "platform_version", "os", "os_version", "ipaddress", "ip6address", "macaddress",
    "name", "chef_environment", "environment", "policy_name", "policy_group", "init_package", "root_group", "machine_id",
];
#[rustfmt::skip]
const TREES: &[&str] = &[
    "kernel", "cpu", "network", "filesystem", "filesystem2", "block_device", "dmi", "lsb", "os_release", "etc", "ec2",
    "gce", "azure", "cloud", "virtualization", "languages", "packages", "chef_packages", "keys", "shells", "roles",
    "recipes", "tags", "run_list", "run_state", "run_context", "automatic", "automatic_attrs", "time", "shard_seed",
];
const IDENTITY: [&str; 4] = ["hostname", "fqdn", "machinename", "domain"];
const CLOCKS: [&str; 6] = ["ohai_time", "uptime", "uptime_seconds", "idletime", "idletime_seconds", "counters"];
const CHANGING_MEMORY: [&str; 7] = ["free", "available", "cached", "buffers", "active", "inactive", "dirty"];

fn fact(key: &str, spot: Spot) -> Option<Value> {
    let word = || Value::spelled_with(Alphabet::only(".-_:")).weakened(Standing::Data);
    let tree = || Value::unknown(Kind::Any).weakened(Standing::Data);
    Some(match key {
        _ if key.ends_with('?') => Value::unknown(Kind::Bool),
        _ if WORDS.contains(&key) => word(),
        _ if TREES.contains(&key) => tree(),
        _ if IDENTITY.contains(&key) => word().reading(Read::new(Source::TargetIdentity, key, spot)),
        _ if CLOCKS.contains(&key) => tree().reading(Read::new(Source::Clock, key, spot)),
        "memory" => {
            let changing = |key: &str| word().reading(Read::new(Source::Clock, &format!("memory.{key}"), spot));
            Value::map(CHANGING_MEMORY.map(|key| (key.into(), changing(key))).into(), Some(tree()))
        }
        _ => return None,
    })
}

pub(super) fn of_node(interpreter: &mut Interpreter<'_>, key: &Value, spot: Spot) -> Option<Value> {
    let (attributes, key) = (interpreter.local(ATTRIBUTES)?, key.constant()?);
    Some(match key.as_str() {
        "to_hash" | "to_h" | "attributes" => attributes,
        key => fact(key, spot).unwrap_or_else(|| attributes.field(key)),
    })
}

impl Run<'_> {
    pub fn load_attributes(&self) {
        self.scripts_in_reach("attributes").into_iter().for_each(|file| self.include(file));
        let Some(cookbook) = self.cookbook() else { return };
        let files = ["", &cookbook.name].into_iter().filter_map(|name| self.repository.settings.get(name)).flatten();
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
