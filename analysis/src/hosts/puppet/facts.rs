//! Facts, and the other variables that Puppet itself sets.

use smol_str::format_smolstr;

use crate::value::{Alphabet, Kind, Read, Shape, Source, Spot, Standing, Value};

/// The variables that hold a tree of facts.
const TREES: &[&str] = &["facts", "trusted", "server_facts", "settings"];

/// Paths, in which `*` is any key, with their type and what they read. A legacy fact is a path of one step.
#[rustfmt::skip]
const FACTS: &[(&str, Kind, Option<Source>)] = &[
    ("fqdn hostname networking.fqdn networking.hostname", Kind::Text, Some(Source::TargetIdentity)),
    ("domain networking.domain clientcert trusted.certname trusted.hostname trusted.domain", Kind::Text, None),
    ("ipaddress networking.ip networking.netmask networking.network environment", Kind::Text, None),
    ("osfamily operatingsystem kernel os.family os.name os.release.major os.release.full", Kind::Text, None),
    ("processorcount physicalprocessorcount processors.count processors.physicalcount", Kind::Number, None),
    ("memorysize_mb memory.system.total_bytes memory.swap.total_bytes", Kind::Number, None),
    ("is_virtual selinux os.selinux.enabled", Kind::Bool, None),
    ("uptime system_uptime.uptime memoryfree swapfree processors.speed", Kind::Text, Some(Source::Clock)),
    ("memory.*.available memory.*.used memory.*.capacity", Kind::Text, Some(Source::Clock)),
    ("mountpoints.*.available mountpoints.*.used mountpoints.*.capacity", Kind::Text, Some(Source::Clock)),
    ("uptime_days uptime_hours uptime_seconds system_uptime.* load_averages.*", Kind::Number, Some(Source::Clock)),
    ("memoryfree_mb swapfree_mb memory.*.available_bytes memory.*.used_bytes", Kind::Number, Some(Source::Clock)),
    ("mountpoints.*.available_bytes mountpoints.*.used_bytes", Kind::Number, Some(Source::Clock)),
    ("servername serverip server_facts.servername server_facts.serverip", Kind::Text, Some(Source::Host)),
    ("settings.certname settings.modulepath settings.manifest", Kind::Text, Some(Source::Host)),
];

/// A top-scope variable, by its name without the `$`.
pub(super) fn variable(name: &str, spot: Spot) -> Option<Value> {
    match name.split_once("::") {
        Some(("settings", setting)) => Some(field("settings", Some(setting), spot)),
        _ if TREES.contains(&name) => Some(Value::of(Shape::Handle(name.into()))),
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
    found.unwrap_or_else(|| Value::unknown(Kind::Any).weakened(Standing::Data))
}

fn at_path(path: &str, spot: Spot) -> Option<Value> {
    let (listed, kind, source) = FACTS.iter().find_map(|(paths, kind, source)| {
        let leads_to = |listed: &&str| {
            let mut steps = listed.split('.');
            path.split('.').all(|step| steps.next().is_some_and(|own| own == step || own == "*"))
        };
        Some((paths.split(' ').find(leads_to)?, *kind, *source))
    })?;
    if listed.split('.').count() > path.split('.').count() {
        return Some(Value::of(Shape::Handle(format_smolstr!("facts.{path}"))));
    }
    let is_name = kind == Kind::Text && source != Some(Source::Clock);
    let value = if is_name { Value::spelled_with(Alphabet::HOST_NAME) } else { Value::unknown(kind) };
    Some(
        source
            .into_iter()
            .fold(value.weakened(Standing::Data), |value, source| value.reading(Read::new(source, path, spot))),
    )
}
