//! The variables that Ansible defines itself, and the facts that it gathers.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use renderlint_parser::ast::Name;

use super::datum::Datum;
use super::frame::Context;
use super::registered;
use super::repository::Role;
use crate::engine::Descriptions;
use crate::tables::{self, Words};
use crate::value::{Alphabet, Kind, Read, Source, Spot, Standing, Value};

pub(super) static TABLES: LazyLock<Tables> = LazyLock::new(|| tables::load(include_str!("tables.toml")));

/// The names that Ansible defines.
#[derive(serde::Deserialize)]
pub(super) struct Tables {
    pub keywords: Words,
    pub secret_stores: Words,
    pub record_stores: Words,
    pub live_stores: Words,
    pub other_extensions: Words,
    pub other_variables: Words,
    pub given_prefixes: Words,
    pub fields_when_skipped: Words,
    pub page_tags: Vec<String>,
    pub volatile_programs: BTreeMap<String, String>,
    pub variables: Descriptions,
    pub facts: Descriptions,
}

/// These change when another role is included.
pub(super) const OF_THE_ROLE: [&str; 6] = [
    "role_path",
    "ansible_collection_name",
    "role_name",
    "ansible_role_name",
    "ansible_parent_role_names",
    "ansible_parent_role_paths",
];

/// All the variables of a host, as `hostvars[name]` and `vars` give them.
const ONE_HOST: &str = "hostvars.host";

fn text(alphabet: Alphabet) -> Value {
    Value::spelled_with(alphabet).weakened(Standing::Data)
}

/// A fact, by its name without `ansible_`. `what` is the name as it is written.
fn fact(name: &str, what: &str, spot: Spot) -> Value {
    TABLES.facts.get(name).map_or_else(|| Value::data(Kind::Any), |fact| fact.read(what, spot))
}

impl Context<'_> {
    /// A variable that the repository does not define.
    pub fn magic(&self, name: &str, spot: Spot) -> Option<Value> {
        let (run, roles) = (self.run, &self.run.repository.roles);
        let local_path = |path: &str| {
            Value::str(run.repository.checkout.value(path)).reading(Read::new(Source::HostPath, name, spot))
        };
        let callers = || self.roles().skip(1).map(|role| &roles[role]);
        let role = self.roles().next().map(|role| &roles[role]);
        Some(match name {
            "role_name" if role.is_some() => Value::str(role?.name()),
            "ansible_role_name" if role.is_some() => self.full_name(role?),
            "ansible_collection_name" if let Some(name) = role.and_then(|role| self.collection(role)) => {
                Value::str(name)
            }
            "role_path" if role.is_some() => local_path(&role?.directory),
            "playbook_dir" if !run.bases.is_empty() => Value::one_of(run.bases.iter().map(|base| local_path(base))),
            "ansible_parent_role_names" if callers().next().is_some() => {
                Value::list(callers().map(|role| self.full_name(role)).collect(), None)
            }
            "ansible_parent_role_paths" if callers().next().is_some() => {
                Value::list(callers().map(|role| local_path(&role.directory)).collect(), None)
            }
            "ansible_managed" => self.managed(spot),
            _ if let Some(variable) = TABLES.variables.get(name) => variable.read(name, spot),
            _ => fact(name.strip_prefix("ansible_")?, name, spot),
        })
    }

    fn collection(&self, role: &Role) -> Option<String> {
        let manifest = self.run.unit.find(&format!("{}/galaxy.yml", role.home()))?;
        let manifest = Datum::try_read(self.run.unit, manifest.id())?.node;
        Some(format!("{}.{}", manifest.get("namespace")?.text()?, manifest.get("name")?.text()?))
    }

    fn full_name(&self, role: &Role) -> Value {
        Value::str(self.collection(role).map_or_else(String::new, |name| name + ".") + role.name())
    }

    /// In `ansible.cfg`, its text can name the controller and the time of the checkout.
    fn managed(&self, spot: Spot) -> Value {
        let Some((text, at)) = self.run.config.and_then(|config| config.managed.as_ref()) else {
            return Value::str("Ansible managed").weakened(Standing::Data);
        };
        let is_local = ["{host}", "{uid}", "%Y", "%d", "%H", "%c", "%F", "%s"].iter().any(|code| text.contains(code));
        let value = Value::str(text.as_str()).weakened(Standing::Data).defined_at(*at);
        let spot = Spot { at: *at, ..spot };
        if is_local { value.reading(Read::new(Source::Host, "ansible_managed", spot)) } else { value }
    }

    /// A field of one of the handles above. `key` is `None` when it is not known.
    pub fn magic_field(&self, name: &str, key: Option<&Name>, spot: Spot) -> Value {
        let clock = |value: Value| value.reading(Read::new(Source::Clock, name, spot));
        match (name, key.map(Name::as_str)) {
            (_, Some(key)) if name.starts_with(registered::PREFIX) => {
                registered::field(&name[registered::PREFIX.len()..], key, spot)
            }
            ("hostvars", _) => Value::handle(ONE_HOST),
            (ONE_HOST, Some(variable)) => self.any_variable(&variable.into(), spot).unwrap_or_else(Value::absent),
            ("ansible_facts", Some(key)) => fact(key, &format!("ansible_facts.{key}"), spot),
            ("ansible_date_time", Some(key)) if key.starts_with("tz") => text(Alphabet::only("+-")),
            ("ansible_date_time", _) => clock(text(Alphabet::only(":.-"))),
            ("ansible_memory_mb", Some("real" | "swap" | "nocache")) => Value::handle("ansible_memory_mb"),
            ("ansible_memory_mb", Some("free" | "used" | "cached")) => clock(Value::data(Kind::Number)),
            ("ansible_memory_mb", _) => Value::data(Kind::Number),
            _ => Value::data(Kind::Any),
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_tables_load() {
        assert!(super::TABLES.facts.get("fqdn").is_some());
    }
}
