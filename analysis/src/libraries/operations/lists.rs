//! Lists.

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::{Sequence, can_be, plain_constant};
use crate::interpreter::{Call, Interpreter};
use crate::limits;
use crate::value::{Kind, Piece, Reads, Shape, Standing, Value};

pub(crate) fn list(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    Sequence::each(interpreter, call, |_, list| list.into_value())
}

pub(crate) fn first(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    list(interpreter, call).item(0)
}

pub(crate) fn last(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    list(interpreter, call).item(-1)
}

/// The least or the greatest item.
pub(crate) fn extreme(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    Sequence::each(interpreter, call, |_, list| list.into_value().any_item())
}

pub(crate) fn reverse(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    if call.subject().kind() == Kind::Text {
        return call.subject().each(super::text::characters);
    }
    Sequence::each(interpreter, call, |_, mut list| {
        list.items.reverse();
        list.into_value()
    })
}

/// Some of the items, at unknown positions.
pub(crate) fn scrambled(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    Sequence::each(interpreter, call, |_, list| list.scrambled().into_value())
}

pub(crate) fn sort(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    sort_with(interpreter, call, false, false)
}

pub(crate) fn sort_with(interpreter: &mut Interpreter<'_>, call: &Call, ignore_case: bool, descending: bool) -> Value {
    Sequence::each(interpreter, call, |_, list| sorted(list.clone(), &list.items, ignore_case, descending).into_value())
}

pub(crate) fn unique(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    Sequence::each(interpreter, call, |_, list| distinct(list.clone(), &list.items, false).into_value())
}

/// The items that are true.
pub(crate) fn compact(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    Sequence::each(interpreter, call, |interpreter, list| {
        selected(interpreter, list, true, |_, it| it.clone()).into_value()
    })
}

/// Any one of the list's parts, as a list of lists.
pub(crate) fn chunks(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    Sequence::each(interpreter, call, |_, list| list.stamp(Value::list_of(list.clone().scrambled().into_value())))
}

/// One string of data. Its holes stand in the call's place, since no expression names one item.
pub(crate) fn joined(list: &Sequence, separator: Option<&Value>, call: &Call) -> Value {
    let between = separator.map(|separator| match plain_constant(separator) {
        Some(text) => Piece::Literal(text, call.spot.at),
        None => Piece::operand(separator.clone(), call.spot),
    });
    // The rest is there any number of times, so it shows the separator and never makes a constant.
    let rest = list.rest.iter().flat_map(|rest| {
        let open = rest.constant().map(|_| Value::unknown(Kind::Text).weakened(Standing::Supposed));
        let rest = Value::one_of(std::iter::once(rest.clone()).chain(open));
        std::iter::repeat_n(rest, if list.items.is_empty() { 2 } else { 1 })
    });
    let mut pieces = Vec::new();
    for item in list.items.iter().cloned().chain(rest) {
        pieces.extend(between.clone().filter(|_| !pieces.is_empty()));
        pieces.push(Piece::operand(item, call.spot));
    }
    pieces.retain(|piece| !matches!(piece, Piece::Literal(text, _) if text.is_empty()));
    let standing = separator.map_or(Standing::Fixed, Value::standing).min(Standing::Data);
    let is_padding = |c: char| c.is_whitespace() || matches!(c, '"' | '\'');
    list.stamp(Value::concat(pieces)).weakened(standing).used(list.used_at).with(|facts| {
        (facts.name, facts.origin) = (list.facts.name.clone(), list.facts.origin);
        facts.has_commas = separator.and_then(plain_constant).is_some_and(|it| it.trim_matches(is_padding) == ",");
    })
}

/// The items for which `test` gives `wanted`, as far as today's data tells.
pub(crate) fn selected(
    interpreter: &mut Interpreter<'_>,
    list: Sequence,
    wanted: bool,
    mut test: impl FnMut(&mut Interpreter<'_>, &Value) -> Value,
) -> Sequence {
    let mut reads = Reads::default();
    // What is left of an item, and whether it is surely kept.
    let mut judge = |item: &Value| {
        let mut is_sure = true;
        let mut kept = Vec::new();
        for value in item.alternatives() {
            let answer = test(interpreter, value);
            reads.extend(&answer.deciding_reads());
            let holds = interpreter.truth(&answer).today().map(|holds| holds == wanted);
            is_sure &= holds == Some(true);
            kept.extend((holds != Some(false)).then(|| value.clone()));
        }
        (!kept.is_empty()).then(|| (Value::one_of(kept), is_sure))
    };
    let rest = list.rest.as_ref().and_then(&mut judge).map(|(rest, _)| rest);
    let mut kept = Sequence { items: Vec::new(), rest, ..list };
    for (item, is_sure) in list.items.iter().filter_map(judge) {
        if is_sure { kept.push(item) } else { kept.push_unsure(item) }
    }
    kept.facts.reads.extend(&reads);
    kept.weaken(Standing::Data);
    kept
}

/// What a constant is compared by.
pub(super) type Key = (Option<i64>, SmolStr);

pub(super) fn key_of(value: &Value, ignore_case: bool) -> Option<Key> {
    let text = value.constant()?;
    Some((value.integer(), if ignore_case { text.to_lowercase().into() } else { text }))
}

/// `keys` has one value for each known item.
pub(crate) fn sorted(mut list: Sequence, keys: &[Value], ignore_case: bool, descending: bool) -> Sequence {
    match keys.iter().map(|key| key_of(key, ignore_case)).collect::<Option<Vec<_>>>() {
        Some(keys) => {
            let mut keyed: Vec<_> = keys.into_iter().zip(list.items).collect();
            keyed.sort_by(|(a, _), (b, _)| if descending { b.cmp(a) } else { a.cmp(b) });
            list.items = keyed.into_iter().map(|(_, item)| item).collect();
        }
        None => list.weaken(Standing::Data),
    }
    list.without_order()
}

/// Whether two constants differ only by case, so that a sort which ignores it leaves them as they came.
pub(crate) fn has_case_twins(keys: &[Value]) -> bool {
    let count = |ignore_case| keys.iter().filter_map(|key| key_of(key, ignore_case)).collect::<FxHashSet<_>>().len();
    count(true) < count(false)
}

/// `keys` has one value for each known item.
pub(crate) fn distinct(mut list: Sequence, keys: &[Value], ignore_case: bool) -> Sequence {
    let mut seen = FxHashSet::default();
    for (key, item) in keys.iter().zip(std::mem::take(&mut list.items)) {
        list.weaken(key.standing().min(Standing::Data));
        match key_of(key, ignore_case) {
            Some(key) if !seen.insert(key.clone()) => continue,
            Some(_) => {}
            None => list.weaken(Standing::Data),
        }
        list.items.push(item);
    }
    list
}

pub(crate) struct Flatten {
    pub levels: i64,
    pub drops_null: bool,
}

impl Flatten {
    pub fn each(&self, interpreter: &Interpreter<'_>, call: &Call, lists: &Value) -> Value {
        lists.each(|list| self.apply(interpreter, call, Sequence::of(interpreter, call, list)).into_value())
    }

    pub fn apply(&self, interpreter: &Interpreter<'_>, call: &Call, list: Sequence) -> Sequence {
        let mut flat = list.emptied();
        list.items.iter().for_each(|item| self.add(interpreter, call, item, &mut flat));
        if let Some(rest) = list.rest {
            let mut more = Sequence::default();
            self.add(interpreter, call, &rest, &mut more);
            flat.append(more.scrambled());
        }
        flat
    }

    fn add(&self, interpreter: &Interpreter<'_>, call: &Call, item: &Value, flat: &mut Sequence) {
        let is_dropped = |value: &Value| self.drops_null && value.kind() == Kind::Null;
        let (lists, others): (Vec<_>, Vec<_>) =
            (item.alternatives().iter().filter(|value| !is_dropped(value)).cloned())
                .partition(|value| self.levels > 0 && value.kind() == Kind::List);
        flat.weaken(if item.alternatives().len() > 1 { Standing::Data } else { item.standing().min(Standing::Data) });
        for list in lists {
            let deeper = Self { levels: self.levels - 1, ..*self };
            flat.append(deeper.apply(interpreter, call, Sequence::of(interpreter, call, &list)));
        }
        if !others.is_empty() {
            let other = Value::one_of(others);
            if can_be(&other, Kind::Any) { flat.push_unsure(other) } else { flat.push(other) }
        }
    }
}

/// The filter `flatten(levels)`.
pub(crate) fn flatten(interpreter: &Interpreter<'_>, call: &Call, drops_null: bool) -> Value {
    let levels = call.number(1, "levels", i64::MAX).unwrap_or(1);
    Flatten { levels, drops_null }.each(interpreter, call, &call.subject())
}

fn tuples(lists: &[Sequence]) -> Sequence {
    let mut tuples = Sequence::default();
    lists.iter().for_each(|list| tuples.append(list.emptied()));
    tuples
}

fn any_tuple(lists: &[Sequence]) -> Value {
    Value::list(lists.iter().map(|list| list.clone().into_value().any_item()).collect(), None)
}

fn operands(interpreter: &Interpreter<'_>, call: &Call) -> Vec<Sequence> {
    call.arguments.iter().map(|list| Sequence::of(interpreter, call, list)).collect()
}

fn zipped(interpreter: &Interpreter<'_>, call: &Call, filler: Option<&Value>) -> Value {
    let lists = operands(interpreter, call);
    let is_aligned = call.arguments.iter().all(|list| list.alternatives().len() == 1);
    let mut zipped = tuples(&lists);
    let longest = lists.iter().map(|list| list.items.len()).max().filter(|_| is_aligned).unwrap_or(0);
    let tuple = |index: usize| {
        let items = lists.iter().map(|list| list.items.get(index).or(list.rest.as_ref()).or(filler).cloned());
        Some(Value::list(items.collect::<Option<_>>()?, None))
    };
    zipped.items = (0..longest).map_while(tuple).collect();
    zipped.rest = (!is_aligned || lists.iter().any(|list| list.rest.is_some())).then(|| any_tuple(&lists));
    zipped.into_value()
}

pub(crate) fn zip(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    zipped(interpreter, call, None)
}

pub(crate) fn zip_longest(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    zipped(interpreter, call, Some(call.keyword("fillvalue").unwrap_or(&Value::of(Shape::Null))))
}

pub(crate) fn product(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let lists = operands(interpreter, call);
    let mut product = tuples(&lists);
    let mut rows = vec![Vec::new()];
    for list in &lists {
        let longer = rows.iter().flat_map(|row| list.all().map(move |item| [row, std::slice::from_ref(item)].concat()));
        rows = longer.take(limits::LIST_ITEMS).collect();
    }
    rows.into_iter().for_each(|row| product.push(Value::list(row, None)));
    if lists.iter().any(|list| list.rest.is_some()) {
        product.rest = product.items.pop();
    }
    if lists.iter().map(|list| list.all().count()).fold(1, usize::saturating_mul) > limits::LIST_ITEMS {
        let any_row = lists.iter().map(|list| Value::one_of(list.all().cloned()).weakened(Standing::Data));
        product.add_to_rest(Value::list(any_row.collect(), None));
    }
    product.into_value()
}

/// Each item beside its position.
pub(crate) fn enumerated(mut list: Sequence) -> Sequence {
    let pair = |(item, index)| Value::list(vec![Value::int(index), item], None);
    list.items = list.items.into_iter().zip(0..).map(pair).collect();
    list.rest = list.rest.map(|item| Value::list(vec![Value::unknown(Kind::Number), item], None));
    list
}

/// The value at a dotted path, in which a number is a position.
pub(crate) fn attribute(interpreter: &mut Interpreter<'_>, call: &Call, item: &Value, path: &Value) -> Value {
    let Some(steps) = plain_constant(path) else { return interpreter.index(item, path, call.spot) };
    let found = steps.split('.').fold(item.clone(), |value, step| match step.parse() {
        Ok(index) => value.item(index),
        Err(_) => interpreter.field(&value, &step.into(), call.spot),
    });
    found.weakened(path.standing())
}

/// A pair for each item and each item of its list at `path`.
pub(crate) fn subelements(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let Some(path) = call.argument(1, "subelements") else { return call.derived(Kind::List) };
    call.subject().each(|subject| {
        let parents = Sequence::values(interpreter, call, subject);
        let mut pairs = parents.emptied();
        for (index, parent) in parents.all().enumerate() {
            let children = attribute(interpreter, call, parent, path);
            let more =
                Sequence::of(interpreter, call, &children).map(|child| Value::list(vec![parent.clone(), child], None));
            pairs.append(if index < parents.items.len() { more } else { more.scrambled() });
        }
        pairs.into_value()
    })
}

/// The subject with the other arguments as further items.
pub(crate) fn append(_: &mut Interpreter<'_>, call: &Call) -> Value {
    extended(&call.subject(), &Value::list(call.after(1).to_vec(), None))
}

pub(crate) fn extended(list: &Value, more: &Value) -> Value {
    let open = |list: &Value| {
        list.each(|list| match list.shape() {
            Shape::Undefined if list.standing() > Standing::Fixed => list.supposed(),
            _ => list.clone(),
        })
    };
    open(list).chained(&open(more))
}
