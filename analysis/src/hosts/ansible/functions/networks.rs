//! The address filters and tests of `ansible.utils` and `ansible.netcommon`.

use crate::engine::{Row, filter};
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
        filter("cidr_merge reduce_on_network")
            .runs(|_, call| Value::list_of(address(&call.subject())).weakened(Standing::Data)),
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
