//! When a plain sort can make an order stable. Where it would fail the render, the read gets advice and no fix.

use std::rc::Rc;

use crate::value::{Kind, Read, Reads, Shape, Standing, Value};

/// Whether all the items are known to be of one kind, which is among `kinds`.
pub(crate) fn are_all(list: &Value, kinds: &[Kind]) -> bool {
    let items = list.items();
    let mut all = items.known.iter().map(|(_, item)| item).chain(&items.rest).peekable();
    let first = all.peek().map(|item| item.kind());
    first.is_some_and(|first| kinds.contains(&first) && all.all(|item| item.kind() == first))
}

/// Whether two of the items that the project holds cannot be compared.
pub(crate) fn has_mixed_items(list: &Value) -> bool {
    let items = list.items();
    let known = items.known.iter().map(|(_, item)| item).chain(&items.rest).flat_map(Value::alternatives);
    let mut kinds =
        known.filter(|item| item.standing() <= Standing::Data).map(Value::kind).filter(|it| *it != Kind::Any);
    kinds.next().is_some_and(|first| !matches!(first, Kind::Text | Kind::Number) || kinds.any(|kind| kind != first))
}

/// Whether a map has both numbers and strings for keys, or may be a list of what cannot be compared.
pub(crate) fn has_mixed_keys(map: &Value) -> bool {
    map.alternatives().iter().any(|value| match value.shape() {
        Shape::Map(map) => {
            let numbers = map.entries.iter().filter(|(key, _)| key.parse::<i64>().is_ok()).count();
            numbers > 0 && numbers < map.entries.len()
        }
        Shape::List(_) => has_mixed_items(value),
        _ => false,
    })
}

/// The reads, with no plain sort offered for an order.
pub(crate) fn unsortable(reads: &Reads) -> Reads {
    let mut changed = Reads::default();
    for read in reads.iter() {
        let is_sorted_plainly = read.source.is_order() && read.cure.is_none();
        let uncured = || Rc::new(Read { cure: Some(("", Vec::new())), ..Read::clone(read) });
        changed.add(if is_sorted_plainly { uncured() } else { read.clone() });
    }
    changed
}

/// The list, with no plain sort offered for its order unless `can_sort`.
pub(crate) fn sortable_if(list: Value, can_sort: bool) -> Value {
    if can_sort { list } else { list.with(|facts| facts.reads = unsortable(&facts.reads)) }
}
