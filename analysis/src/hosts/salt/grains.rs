//! What a minion reports of itself.

use crate::value::{Alphabet, Kind, Read, Source, Spot, Standing, Value};

const WORD: Alphabet = Alphabet::only("._-");
const ADDRESS: Alphabet = Alphabet::only(".:");

/// `None` for a grain that Salt does not define itself.
pub(super) fn core(name: &str, spot: Spot) -> Option<Value> {
    let list_of = |alphabet| Value::list(Vec::new(), Some(Value::spelled_with(alphabet)));
    let read = |source| Read::new(source, &format!("grains.{name}"), spot);
    let value = match name {
        "host" | "fqdn" | "nodename" | "localhost" => {
            Value::spelled_with(Alphabet::HOST_NAME).reading(read(Source::TargetIdentity))
        }
        "pid" => Value::unknown(Kind::Number).reading(read(Source::Process)),
        "id" | "domain" | "os" | "os_family" | "oscodename" | "osarch" | "osrelease" | "osfinger" | "cpuarch"
        | "kernel" | "kernelrelease" | "init" | "virtual" | "machine_id" | "saltversion" => Value::spelled_with(WORD),
        "num_cpus" | "num_gpus" | "mem_total" | "swap_total" | "osmajorrelease" | "server_id" | "uid" | "gid" => {
            Value::unknown(Kind::Number)
        }
        "ipv4" | "ipv6" | "fqdn_ip4" | "fqdn_ip6" => list_of(ADDRESS),
        "fqdns" => list_of(Alphabet::HOST_NAME),
        "ip_interfaces" | "ip4_interfaces" | "ip6_interfaces" => Value::map(Vec::new(), Some(list_of(ADDRESS))),
        "hwaddr_interfaces" => Value::map(Vec::new(), Some(Value::spelled_with(ADDRESS))),
        _ => return None,
    };
    Some(value.weakened(Standing::Data))
}

pub(super) fn any(name: &str, spot: Spot) -> Value {
    core(name, spot).unwrap_or_else(|| Value::unknown(Kind::Any).weakened(Standing::Data))
}
