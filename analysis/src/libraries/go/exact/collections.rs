//! The functions of lists and maps.

use renderlint_parser::ast::Name;
use renderlint_parser::yaml::{self, Node, Schema, Typed};

use super::format::plain;
use crate::engine::print::{Gap, is_marked, marks};
use crate::evidence::Evidence;
use crate::interpreter::Interpreter;
use crate::ordered::OrderedMap;
use crate::value::{Kind, Secret, Shape, Value};

pub(super) fn compute(interpreter: &Interpreter<'_>, name: &str, arguments: &[Value]) -> Option<Value> {
    let list = |items: Vec<Value>| Some(Value::list(items, None));
    let null = || Value::of(Shape::Null);
    let strings = |list: &Value| {
        let set = list.all_items()?.into_iter().filter(|item| !item.is_unset());
        Some(Vec::from_iter(set.map(|item| plain(interpreter, &item))))
    };
    match (name, arguments) {
        ("coalesce", _) => {
            let first = arguments.iter().find(|value| interpreter.truth(value).today() != Some(false));
            first.map_or(Some(null()), |value| interpreter.truth(value).today().map(|_| value.clone()))
        }
        ("first", [items]) => Some(items.all_items()?.into_iter().next().unwrap_or_else(null)),
        ("last", [items]) => Some(items.all_items()?.pop().unwrap_or_else(null)),
        ("rest", [items]) => list(items.all_items()?.into_iter().skip(1).collect()),
        ("initial", [items]) => list(items.all_items()?.split_last().map_or(Vec::new(), |(_, rest)| rest.to_vec())),
        ("slice", [whole, bounds @ ..]) => {
            Some(slice(whole, bounds).unwrap_or_else(|| Value::derived(Kind::Any, [whole])))
        }
        ("toStrings", [items]) => list(strings(items)?.iter().map(|text| Value::marked(text)).collect()),
        ("sortAlpha", [items]) => {
            let Some(mut all) = strings(items).filter(|all| !all.iter().any(|text| is_marked(text))) else {
                return Some(Value::derived(Kind::List, [items]));
            };
            all.sort();
            list(all.into_iter().map(Value::str).collect())
        }
        ("uniq", [items]) => {
            let mut kept = Vec::new();
            for item in items.all_items()? {
                if !interpreter.is_among(&item, &kept)? {
                    kept.push(item);
                }
            }
            list(kept)
        }
        ("without", [items, unwanted @ ..]) => {
            let judged =
                items.all_items()?.into_iter().map(|item| Some((interpreter.is_among(&item, unwanted)?, item)));
            list(judged.collect::<Option<Vec<_>>>()?.into_iter().filter(|it| !it.0).map(|it| it.1).collect())
        }
        ("pluck", [key, maps @ ..]) => {
            let (key, maps) = (key.constant()?, maps.iter().map(entries).collect::<Option<Vec<_>>>()?);
            list(maps.iter().filter_map(|map| map.get(&key).cloned()).collect())
        }
        ("set", [map, key, value]) if key.has_secret() => Some(map.with_field(None, value)),
        ("omit" | "pick", [map, ..]) if map.is_unset() => Some(Value::map(Vec::new(), None)),
        ("keys", [map]) if map.is_unset() => list(Vec::new()),
        ("merge" | "mergeOverwrite", [first, more @ ..]) => {
            let merge = |all, more| merged(interpreter, &all, more, name == "mergeOverwrite");
            Some(more.iter().try_fold(first.clone(), merge).unwrap_or_else(|| Value::derived(Kind::Map, arguments)))
        }
        ("fromJson", [text]) => parsed(interpreter, text, Schema::Yaml12),
        _ => None,
    }
}

fn slice(whole: &Value, bounds: &[Value]) -> Option<Value> {
    let bound = |index: usize, usual| bounds.get(index).map_or(Some(usual), |it| usize::try_from(it.integer()?).ok());
    let items = whole.all_items()?;
    Some(Value::list(items.get(bound(0, 0)?..bound(1, items.len())?)?.to_vec(), None))
}

fn entries(map: &Value) -> Option<OrderedMap<Name, Value>> {
    if map.is_unset() { Some(OrderedMap::default()) } else { map.all_entries() }
}

/// Without `overwrites`, a later value takes the place only of one that is empty, as `false` is.
fn merged(interpreter: &Interpreter<'_>, earlier: &Value, later: &Value, overwrites: bool) -> Option<Value> {
    let mut all = entries(earlier)?;
    for (key, new) in entries(later)? {
        let value = match all.get(&key) {
            Some(old) if old.kind() == Kind::Map && new.kind() == Kind::Map => {
                merged(interpreter, old, &new, overwrites)?
            }
            _ if overwrites => new,
            _ if new.is_unset() => continue,
            Some(old) if interpreter.truth(old).today()? => continue,
            _ => new,
        };
        all.insert(key, value);
    }
    Some(Value::map(all.into_iter().collect(), None))
}

/// The data in a text of YAML or JSON, whose numbers Go reads as floats. An empty text is an empty map.
pub(crate) fn parsed(interpreter: &Interpreter<'_>, source: &Value, schema: Schema) -> Option<Value> {
    let text = interpreter.printer().text(source);
    let is_whole = |(range, mark): (std::ops::Range<usize>, crate::engine::print::Placeholder<'_>)| {
        mark.gap.is_value() && (mark.gap == Gap::Secret || range.len() < text.trim().len())
    };
    marks(&text).all(is_whole).then_some(())?;
    let documents = yaml::parse(&text).ok()?;
    let data = documents.first().map(|root| value(interpreter, root, schema)).filter(|data| !data.is_unset());
    Some(data.unwrap_or_else(|| Value::map(Vec::new(), None)))
        .filter(|data| matches!(data.kind(), Kind::Map | Kind::List))
}

fn value(interpreter: &Interpreter<'_>, node: &Node, schema: Schema) -> Value {
    match (&node.kind, node.typed(schema)) {
        (yaml::Kind::List(items), _) => {
            Value::list(items.iter().map(|it| value(interpreter, it, schema)).collect(), None)
        }
        (yaml::Kind::Map(entries), _) => {
            // The data of a Secret stays secret when it is taken out.
            let is_secret = node.get("kind").and_then(Node::text) == Some("Secret");
            interpreter.map_of(entries.iter().map(|(key, part)| {
                let (key, part) = (key.text().unwrap_or_default(), value(interpreter, part, schema));
                let is_data = is_secret && matches!(key, "data" | "stringData");
                (Value::marked(key), if is_data { part.secret(&Secret::new(Evidence::Name, None)) } else { part })
            }))
        }
        (_, Some(Typed::Null)) => Value::of(Shape::Null),
        (_, Some(Typed::Bool(holds))) => Value::of(Shape::Bool(holds)),
        (_, Some(Typed::Int { value, .. })) => {
            Value::of(Shape::Float(value as f64)).with(|facts| facts.is_float = true)
        }
        (_, Some(Typed::Float(value))) => Value::of(Shape::Float(value)).with(|facts| facts.is_float = true),
        _ => Value::marked(node.text().unwrap_or_default()),
    }
}
