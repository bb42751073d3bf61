//! Maps.

use std::rc::Rc;

use renderlint_parser::ast::Name;

use super::{Sequence, lists, logic};
use crate::interpreter::{Call, Interpreter};
use crate::limits;
use crate::ordered::OrderedMap;
use crate::value::{Kind, Map, Shape, Standing, Value, order};

/// A list with one item for each entry of the subject, in the map's own order.
pub(crate) fn listed(interpreter: &Interpreter<'_>, call: &Call, item: impl Fn(Value, Value) -> Value) -> Value {
    call.subject().each(|map| {
        let mut list = Sequence::entries(map, &item);
        interpreter.unit.spend(list.items.len() as u32, call.spot.at);
        list.facts.reads.extend(&interpreter.map_order(map, call.spot));
        list.into_value()
    })
}

pub(crate) fn items(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    listed(interpreter, call, |key, value| Value::list(vec![key, value], None))
}

pub(crate) fn keys(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    listed(interpreter, call, |key, _| key)
}

pub(crate) fn values(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let values = listed(interpreter, call, |_, value| value);
    // A sort at the map itself compares its keys.
    let can_sort = call.spot == call.spot_of(0) || order::are_all(&values, &[Kind::Text, Kind::Number]);
    order::sortable_if(values, can_sort)
}

/// A map with one entry for each item.
pub(crate) fn collected(
    interpreter: &mut Interpreter<'_>,
    list: &Sequence,
    mut entry: impl FnMut(&mut Interpreter<'_>, &Value) -> (Value, Value),
) -> Value {
    let mut entries: Vec<_> = list.all().map(|item| entry(interpreter, item)).collect();
    let standing = entries.iter().map(|(key, _)| key.standing()).max().unwrap_or_default().min(Standing::Data);
    if let Some((key, _)) = entries.last_mut().filter(|_| list.rest.is_some()) {
        *key = Value::unknown(Kind::Any);
    }
    list.stamp(interpreter.map_of(entries)).weakened(standing)
}

pub(crate) fn from_pairs(interpreter: &mut Interpreter<'_>, pairs: &Sequence) -> Value {
    collected(interpreter, pairs, |_, pair| (pair.item(0), pair.item(1)))
}

/// The value that the other arguments lead to, key by key.
pub(crate) fn dig(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    call.after(1).iter().fold(call.subject(), |whole, key| interpreter.index(&whole, key, call.spot))
}

/// The subject without the keys that follow it.
pub(crate) fn except(_: &mut Interpreter<'_>, call: &Call) -> Value {
    call.after(1).iter().fold(call.subject(), |map, key| without(&map, key))
}

/// The value under a key, or the fallback. Without one it is null, but only where the key is known to be missing.
pub(crate) fn value_or(interpreter: &mut Interpreter<'_>, call: &Call, key: &Value, fallback: Option<&Value>) -> Value {
    call.subject().each(|map| {
        let found = interpreter.index(map, key, call.spot);
        match fallback {
            Some(fallback) => logic::defined_or(&found, fallback),
            None => found.each(|found| match (found.shape(), map.shape()) {
                (Shape::Undefined, Shape::Map(_)) => logic::defined_or(found, &Value::of(Shape::Null)),
                _ => found.clone(),
            }),
        }
    })
}

/// The map without a key.
pub(crate) fn without(map: &Value, key: &Value) -> Value {
    map.each(|whole| match (whole.shape(), key.constant()) {
        (Shape::Map(map), Some(name)) => {
            let entries = map.entries.iter().filter(|(own, _)| *own != name).cloned().collect();
            let smaller = Map::new(entries, map.rest.clone());
            whole.reshaped(Shape::Map(Rc::new(smaller))).weakened(key.standing().min(Standing::Data))
        }
        _ => whole.clone().weakened(Standing::Data),
    })
}

/// How a later map is laid over an earlier one.
#[derive(Clone, Copy, Default)]
pub(crate) struct Merge {
    pub recursive: bool,
    /// Two lists under one key give the items of both.
    pub joins_lists: bool,
}

impl Merge {
    pub const DEEP: Self = Self { recursive: true, joins_lists: false };

    /// Lays each argument over those before it.
    pub fn all(self, interpreter: &Interpreter<'_>, call: &Call) -> Value {
        call.after(1).iter().fold(call.subject(), |earlier, later| self.apply(interpreter, call, &earlier, later))
    }

    pub fn apply(self, interpreter: &Interpreter<'_>, call: &Call, earlier: &Value, later: &Value) -> Value {
        let sources = [earlier, later].into_iter().flat_map(Value::sources).take(limits::NAMED_SOURCES).collect();
        // The alternatives become one map, or a chain of merges would multiply them.
        let [earlier, later] = [earlier, later].map(Entries::of);
        if !interpreter.unit.spend((earlier.known.len() + later.known.len()) as u32, call.spot.at) {
            return Value::vague(Kind::Map);
        }
        let Entries { mut known, mut whole, .. } = earlier;
        for (key, (new, holders)) in later.known {
            let Some((old, _)) = known.get_mut(&key) else {
                known.insert(key, (new, holders));
                continue;
            };
            let is_open = |value: &Value| matches!(value.kind(), Kind::Map | Kind::Any);
            *old = match (old.kind(), new.kind()) {
                (Kind::Map, _) | (_, Kind::Map) if self.recursive && is_open(old) && is_open(&new) => {
                    self.apply(interpreter, call, old, &new)
                }
                (Kind::List, Kind::List) if self.joins_lists => lists::extended(old, &new),
                _ if holders < later.alternatives => Value::one_of([old.clone(), new]),
                _ => new,
            };
        }
        whole.append(later.whole);
        whole.facts.standing = whole.facts.standing.min(Standing::Data);
        let mut map = Map::new(known.into_iter().map(|(key, (value, _))| (key, value)).collect(), whole.rest);
        map.sources = sources;
        Value::new(Shape::Map(Rc::new(map)), whole.facts).used(whole.used_at)
    }
}

/// The entries of all the maps that a value can be.
struct Entries {
    /// Each value with how many alternatives have its key.
    known: OrderedMap<Name, (Value, usize)>,
    alternatives: usize,
    /// The facts, and the values of any further keys.
    whole: Sequence,
}

impl Entries {
    fn of(value: &Value) -> Self {
        let (alternatives, whole) = (value.alternatives().len(), Sequence::like(value));
        let mut all = Self { known: OrderedMap::default(), alternatives, whole };
        for whole in value.alternatives() {
            let Shape::Map(map) = whole.shape() else {
                if whole.kind() != Kind::Null {
                    all.whole.add_to_rest(whole.any_item());
                    all.whole.weaken(Standing::Data);
                }
                continue;
            };
            map.rest.iter().for_each(|rest| all.whole.add_to_rest(whole.part(rest)));
            for (key, value) in &map.entries {
                let (known, holders) = all.known.get(key).cloned().unzip();
                let value = Value::one_of(known.into_iter().chain([whole.entry(key, value)]));
                all.known.insert(key.clone(), (value, holders.unwrap_or(0) + 1));
            }
        }
        all
    }
}
