//! The variables that Ansible defines itself, and the facts that it gathers.

use renderlint_parser::ast::Name;

use super::datum::Datum;
use super::frame::Context;
use super::registered;
use super::repository::Role;
use crate::value::{Alphabet, Kind, Read, Shape, Source, Spot, Standing, Value};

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
const ADDRESS: Alphabet = Alphabet::only(".:");
const WORD: Alphabet = Alphabet::only("._-");
const PATH: Alphabet = Alphabet::only("/._-");

fn handle(name: &'static str) -> Value {
    Value::of(Shape::Handle(Name::new_static(name)))
}

fn text(alphabet: Alphabet) -> Value {
    Value::spelled_with(alphabet).weakened(Standing::Data)
}

fn unknown(kind: Kind) -> Value {
    Value::unknown(kind).weakened(Standing::Data)
}

fn list_of(item: Value) -> Value {
    Value::list(Vec::new(), Some(item)).weakened(Standing::Data)
}

/// A fact, by its name without `ansible_`. `what` is the name as it is written.
fn fact(name: &str, what: &str, spot: Spot) -> Value {
    let read = |source| Read::new(source, what, spot);
    match name {
        "date_time" => handle("ansible_date_time"),
        "memory_mb" => handle("ansible_memory_mb"),
        "uptime_seconds" | "memfree_mb" | "swapfree_mb" => unknown(Kind::Number).reading(read(Source::Clock)),
        "local" => unknown(Kind::Any).reading(read(Source::Stored)),
        "loadavg" => unknown(Kind::Any).reading(read(Source::Clock)),
        "hostname" | "fqdn" | "nodename" => text(Alphabet::HOST_NAME).reading(read(Source::TargetIdentity)),
        "host" | "domain" => text(Alphabet::HOST_NAME),
        "default_ipv4" | "default_ipv6" => Value::map(Vec::new(), Some(text(ADDRESS))).weakened(Standing::Data),
        "all_ipv4_addresses" | "all_ipv6_addresses" => list_of(text(ADDRESS)),
        "interfaces" => list_of(text(WORD)),
        "memtotal_mb"
        | "swaptotal_mb"
        | "processor_count"
        | "processor_cores"
        | "processor_vcpus"
        | "processor_nproc"
        | "processor_threads_per_core"
        | "user_uid"
        | "user_gid"
        | "port" => unknown(Kind::Number),
        "os_family"
        | "distribution_release"
        | "architecture"
        | "machine"
        | "machine_id"
        | "system"
        | "kernel"
        | "service_mgr"
        | "pkg_mgr"
        | "user"
        | "user_id" => text(WORD),
        _ => unknown(Kind::Any),
    }
}

impl Context<'_> {
    /// A variable that the repository does not define.
    pub fn magic(&self, name: &str, spot: Spot) -> Option<Value> {
        let (run, roles) = (self.run, &self.run.repository.roles);
        let reading = |value: Value, source| value.reading(Read::new(source, name, spot));
        let local_path = |path: &str| reading(Value::str(run.repository.checkout.value(path)), Source::HostPath);
        let callers = || self.roles().skip(1).map(|role| &roles[role]);
        let role = self.roles().next().map(|role| &roles[role]);
        Some(match name {
            "omit" => handle("omit"),
            "hostvars" => handle("hostvars"),
            "vars" => handle(ONE_HOST),
            "ansible_facts" => handle("ansible_facts"),
            "inventory_hostname" | "inventory_hostname_short" => text(Alphabet::HOST_NAME),
            "groups" => Value::map(Vec::new(), Some(list_of(text(Alphabet::HOST_NAME)))).weakened(Standing::Data),
            "group_names" => list_of(text(WORD)),
            "play_hosts" | "ansible_play_hosts" | "ansible_play_hosts_all" | "ansible_play_batch" => {
                list_of(text(Alphabet::HOST_NAME))
            }
            "role_name" => role.map_or_else(|| text(WORD), |role| Value::str(role.name())),
            "ansible_role_name" => role.map_or_else(|| text(WORD), |role| self.full_name(role)),
            "ansible_collection_name" => {
                role.and_then(|role| self.collection(role)).map_or_else(|| text(WORD), Value::str)
            }
            "role_path" if role.is_some() => local_path(&role?.directory),
            "playbook_dir" if !run.bases.is_empty() => Value::one_of(run.bases.iter().map(|base| local_path(base))),
            "ansible_parent_role_names" if callers().next().is_some() => {
                Value::list(callers().map(|role| self.full_name(role)).collect(), None)
            }
            "ansible_parent_role_paths" if callers().next().is_some() => {
                Value::list(callers().map(|role| local_path(&role.directory)).collect(), None)
            }
            "role_path"
            | "playbook_dir"
            | "inventory_dir"
            | "inventory_file"
            | "ansible_playbook_python"
            | "ansible_config_file" => reading(text(PATH), Source::HostPath),
            "template_fullpath" => reading(text(PATH), Source::Host),
            "template_host" | "template_uid" => reading(text(WORD), Source::Host),
            "template_mtime" => reading(unknown(Kind::Text), Source::Host),
            "template_run_date" => reading(unknown(Kind::Text), Source::Clock),
            "template_path" | "template_destpath" => text(PATH),
            "ansible_managed" => self.managed(spot),
            "ansible_check_mode" | "ansible_diff_mode" => unknown(Kind::Bool),
            _ => fact(name.strip_prefix("ansible_")?, name, spot),
        })
    }

    fn collection(&self, role: &Role) -> Option<String> {
        let manifest = self.run.unit.find(&format!("{}/galaxy.yml", role.home()))?;
        let manifest = Datum::try_read(self.run.unit, manifest.id())?.node;
        Some(format!("{}.{}", manifest.get("namespace")?.text()?, manifest.get("name")?.text()?))
    }

    fn full_name(&self, role: &Role) -> Value {
        Value::str(
            self.collection(role).map_or_else(|| role.name().to_owned(), |name| format!("{name}.{}", role.name())),
        )
    }

    /// In `ansible.cfg`, its text can name the controller and the time of the checkout.
    fn managed(&self, spot: Spot) -> Value {
        let Some((text, at)) = self.run.config.and_then(|config| config.managed.as_ref()) else {
            return Value::str("Ansible managed").weakened(Standing::Data);
        };
        let is_local = ["{host}", "{uid}", "%Y", "%d", "%H", "%c", "%F", "%s"].iter().any(|code| text.contains(code));
        let value = Value::str(text.as_str()).weakened(Standing::Data).defined_at(*at);
        if is_local {
            value.reading(Read::new(Source::Host, "ansible_managed", Spot { at: *at, ..spot }))
        } else {
            value
        }
    }

    /// A field of one of the handles above. `key` is `None` when it is not known.
    pub fn magic_field(&self, name: &str, key: Option<&Name>, spot: Spot) -> Value {
        let clock = |value: Value| value.reading(Read::new(Source::Clock, name, spot));
        match (name, key.map(Name::as_str)) {
            (_, Some(key)) if name.starts_with(registered::PREFIX) => {
                registered::field(&name[registered::PREFIX.len()..], key, spot)
            }
            ("hostvars", _) => handle(ONE_HOST),
            (ONE_HOST, Some(variable)) => self.any_variable(&variable.into(), spot).unwrap_or_else(Value::absent),
            ("ansible_facts", Some(key)) => fact(key, &format!("ansible_facts.{key}"), spot),
            ("ansible_date_time", Some(key)) if key.starts_with("tz") => text(Alphabet::only("+-")),
            ("ansible_date_time", _) => clock(text(Alphabet::only(":.-"))),
            ("ansible_memory_mb", Some("real" | "swap" | "nocache")) => handle("ansible_memory_mb"),
            ("ansible_memory_mb", Some("free" | "used" | "cached")) => clock(unknown(Kind::Number)),
            ("ansible_memory_mb", _) => unknown(Kind::Number),
            _ => unknown(Kind::Any),
        }
    }
}
