//! Settings that a function refuses: nil, or a collection in the place of a string.

use renderlint_parser::yaml::{self, Node};

use super::names::todays;
use crate::interpreter::{Call, Interpreter};
use crate::tracker::{BadName, Fault, NameKind};
use crate::value::{Ask, Key, Kind, Standing, Value};

/// A string that is missing is one for the user to supply, and so no fault. Made-up settings must not lack one.
pub(super) fn wants_text(function: &str) -> bool {
    matches!(function, "b64enc" | "tpl" | "indent" | "nindent" | "upper" | "lower" | "trim" | "trunc" | "sha256sum")
}

pub(super) fn check(interpreter: &Interpreter<'_>, call: &Call) {
    check_nil(interpreter, call);
    if let ("indent" | "nindent", [_, value]) = (call.name.as_str(), &call.arguments[..])
        && value.setting().is_some()
        && let Some(kind) = todays(value).map(Value::kind).reduce(|a, b| if a == b { a } else { Kind::Text })
        && (matches!(kind, Kind::Map | Kind::List) || kind == Kind::Any && value.standing() == Standing::Supposed)
    {
        let bad = BadName::new(NameKind::Function, call.name.clone(), call.spot.at, Fault::NoText(kind));
        let bad = BadName { holder: (kind == Kind::Any).then(|| value.clone()), ..bad };
        interpreter.report(BadName { advice: Some("write `toYaml` before it".to_owned()), ..bad });
    }
}

/// What a user supplies is a collection if the default is an empty one. `None` if it is not.
pub(super) fn typed_by_default(bad: &BadName, defaults: Option<&Node>) -> Option<BadName> {
    if bad.fault != Fault::NoText(Kind::Any) {
        return Some(bad.clone());
    }
    let keys = bad.holder.as_ref()?.setting()?.keys();
    let default =
        keys.iter().try_fold(defaults?, |map, key| if let Key::Name(key) = key { map.get(key) } else { None });
    let kind = match default?.kind {
        yaml::Kind::Map(_) => Kind::Map,
        yaml::Kind::List(_) => Kind::List,
        _ => return None,
    };
    Some(BadName { fault: Fault::NoText(kind), holder: None, ..bad.clone() })
}

fn check_nil(interpreter: &Interpreter<'_>, call: &Call) {
    let count = call.arguments.len();
    let (positions, wants_map) = match call.name.as_str() {
        "index" if count > 1 => (0..1, false),
        "len" => (0..1, false),
        "hasKey" | "get" | "set" | "unset" | "pick" | "omit" | "values" => (0..1, true),
        "keys" | "merge" | "mustMerge" | "mergeOverwrite" | "mustMergeOverwrite" => (0..count, true),
        "pluck" => (1..count, true),
        "tpl" if interpreter.unit.is_exact() => (0..1, false),
        name if wants_text(name) && interpreter.unit.is_exact() => (count.saturating_sub(1)..count, false),
        _ => return,
    };
    for (position, value) in call.arguments.iter().enumerate().filter(|(position, _)| positions.contains(position)) {
        let Some(path) = value.setting().filter(|_| todays(value).all(Value::is_unset)) else { continue };
        let (Some(name), at) = (path.name(), call.spot_of(position).at) else { continue };
        // Through a pipe, parentheses or a variable, nil becomes an empty map.
        let is_field = value.used_at() == Some(at) && value.facts().name.as_ref() == Some(name);
        if wants_map && !(is_field && at.span.start > call.spot.at.span.start) {
            continue;
        }
        let reached = interpreter.asked(value, &Ask::NotNull, at).being(false);
        let holder = Value::unknown(Kind::Map).into_setting(|| path.within());
        let bad = BadName::new(NameKind::Field, name.clone(), at, Fault::Refused(call.name.clone()));
        interpreter.report(BadName { reached, holder: Some(holder), ..bad });
    }
}
