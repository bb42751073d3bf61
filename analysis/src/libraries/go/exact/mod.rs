//! Go's and Sprig's functions on today's data, for a preview. `None` leaves a call to the function's row.

mod collections;
mod format;
mod numbers;
mod strings;

pub(crate) use collections::parsed;
use renderlint_parser::ast::Operator;

use crate::interpreter::{Call, Interpreter};
use crate::value::{Kind, Shape, Value};

pub(super) fn compute(interpreter: &mut Interpreter<'_>, call: &Call) -> Option<Value> {
    let name = call.name.strip_prefix("must").filter(|rest| !rest.is_empty() && rest.is_ascii());
    let name = name.map_or_else(|| call.name.to_string(), |rest| rest[..1].to_lowercase() + &rest[1..]);
    let computes = [strings::compute, collections::compute, numbers::compute];
    question(interpreter, &name, &call.arguments)
        .map(|holds| Value::of(Shape::Bool(holds)))
        .or_else(|| computes.iter().find_map(|compute| compute(interpreter, &name, &call.arguments)))
}

fn question(interpreter: &Interpreter<'_>, name: &str, arguments: &[Value]) -> Option<bool> {
    let text = |value| Some(interpreter.revealed(value)?.as_str()?.to_owned());
    let truths = || arguments.iter().map(|value| interpreter.truth(value).today()).collect::<Option<Vec<_>>>();
    Some(match (name, arguments) {
        ("eq" | "deepEqual", [first, others @ ..]) => interpreter.is_among(first, others)?,
        ("ne", [a, b]) => !interpreter.is_same(a, b)?,
        ("lt", [a, b]) => text(a)? < text(b)?,
        ("le", [a, b]) => text(a)? <= text(b)?,
        ("gt", [a, b]) => text(a)? > text(b)?,
        ("ge", [a, b]) => text(a)? >= text(b)?,
        ("all", _) => !truths()?.contains(&false),
        ("any", _) => truths()?.contains(&true),
        ("has", [_, list]) if list.is_unset() => false,
        ("has", [item, list]) => interpreter.on_constants(Operator::In, item, list)?.boolean()?,
        ("hasKey", [map, _]) if map.is_unset() => false,
        ("hasKey", [map, key]) => map.all_entries()?.contains_key(text(key)?.as_str()),
        ("contains", [part, whole]) => match (text(part)?, text(whole)) {
            (part, Some(whole)) => whole.contains(&part),
            (part, None) => {
                let mut is_found = false;
                crate::engine::print::around_marks(&interpreter.printer().text(whole), |known| {
                    is_found |= known.contains(&part);
                    String::new()
                });
                is_found.then_some(true)?
            }
        },
        ("hasPrefix", [part, whole]) => text(whole)?.starts_with(&text(part)?),
        ("hasSuffix", [part, whole]) => text(whole)?.ends_with(&text(part)?),
        ("regexMatch", [pattern, whole]) => strings::pattern(&text(pattern)?)?.is_match(&text(whole)?),
        ("semverCompare", [constraint, version]) => super::versions::meets(&text(version)?, &text(constraint)?)?,
        ("kindIs" | "typeIs" | "typeIsLike", [wanted, value]) => {
            let (wanted, own) = (text(wanted)?, type_names(value)?[usize::from(name != "kindIs")]);
            // Which of Go's integer types a number has is not followed.
            (own != "int" || !wanted.starts_with("int")).then_some(own == wanted)?
        }
        _ => return None,
    })
}

/// As `kindOf` and `typeOf` give them.
fn type_names(value: &Value) -> Option<[&'static str; 2]> {
    Some(match value.kind() {
        _ if value.is_unset() => ["invalid", "<nil>"],
        Kind::Text => ["string"; 2],
        Kind::Bool => ["bool"; 2],
        Kind::Number if value.facts().is_float || matches!(value.shape(), Shape::Float(_)) => ["float64"; 2],
        Kind::Number if value.integer().is_some() => ["int"; 2],
        Kind::List => ["slice", "[]interface {}"],
        Kind::Map => ["map", "map[string]interface {}"],
        _ => return None,
    })
}
