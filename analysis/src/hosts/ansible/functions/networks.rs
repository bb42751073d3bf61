//! The address filters and tests of `ansible.utils` and `ansible.netcommon`.

use crate::engine::{Row, filter, test};
use crate::interpreter::{Call, Interpreter};
use crate::libraries::operations::Sequence;
use crate::value::{Alphabet, Kind, Standing, Value};

const ADDRESS: Alphabet = Alphabet::only(".:/-");

pub(super) fn rows() -> Vec<Row> {
    vec![
        filter("ipaddr ipv4 ipv6 hwaddr macaddr").runs(|interpreter, call| each_address(interpreter, call, address)),
        // It gives back what is no address as it is.
        filter("ipwrap")
            .runs(|interpreter, call| each_address(interpreter, call, |value| Value::derived(Kind::Any, [value]))),
        filter("ipmath ipsubnet ip4_hex ipv6form ipcut nthhost next_nth_usable previous_nth_usable slaac")
            .spells(ADDRESS),
        filter("cidr_merge reduce_on_network")
            .runs(|_, call| Value::list(Vec::new(), Some(address(&call.subject()))).weakened(Standing::Data)),
        filter("network_in_network network_in_usable").returns(Kind::Bool),
        filter("usable_range").returns(Kind::Map),
        test("ip ip_address ipv4 ipv4_address ipv4_hostmask ipv4_netmask ipv6 ipv6_address ipv6_ipv4_mapped"),
        test("in_network in_any_network in_one_network subnet_of supernet_of mac resolvable"),
        test("loopback multicast private public reserved unspecified"),
    ]
}

/// By the query it is text, a number or `false`.
fn address(value: &Value) -> Value {
    Value::derived(Kind::Any, [value]).with(|facts| facts.alphabet = ADDRESS)
}

/// A list gives a list of those items that fit the query.
fn each_address(interpreter: &Interpreter<'_>, call: &Call, convert: fn(&Value) -> Value) -> Value {
    call.subject().each(|value| match value.kind() {
        Kind::List => {
            let list = Sequence::of(interpreter, call, value).map(|item| convert(&item));
            list.scrambled().into_value().weakened(Standing::Data)
        }
        _ => convert(value).depending_on(&value.facts().reads),
    })
}
