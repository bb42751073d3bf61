//! Queries of PuppetDB. Collecting other nodes' data is what it is for, but it answers in no particular order.

use crate::engine::{Row, row};
use crate::interpreter::Call;
use crate::value::{Kind, Read, Source, Value, order};

pub(super) fn rows() -> impl Iterator<Item = Row> {
    let rows = [
        row("puppetdb_query query_resources").runs(|_, call| records(call, Kind::List)),
        row("query_facts").runs(|_, call| records(call, Kind::Map)),
        row("query_nodes").runs(|_, call| unordered(call, Kind::List)),
    ];
    rows.into_iter().map(|row| row.reads(Source::Live).expected())
}

fn unordered(call: &Call, kind: Kind) -> Value {
    Value::data(kind).reading(Read::new(Source::SetOrder, &call.name, call.spot))
}

/// `sort` cannot compare them.
fn records(call: &Call, kind: Kind) -> Value {
    // PQL has `order by`, and the AST language `order_by`.
    let mut is_ordered = false;
    for argument in &call.arguments {
        argument.walk(|part| {
            is_ordered |= part.patterns().iter().any(|text| text.contains("order by") || text == "order_by");
            true
        });
    }
    if is_ordered { Value::data(kind) } else { order::sortable_if(unordered(call, kind), false) }
}
