//! In a chart, "secret" most often means a Kubernetes Secret: a value with that name refers to one, and holds none.

use crate::evidence::names::Meaning;
use crate::evidence::vocabulary::Class;
use crate::evidence::{Evidence, Heuristic, names};
use crate::tracker::Tracker;
use crate::value::{Kind, SettingPath, Shape, Value};

/// What stands before `secret` or `secretKey` at the end of a name.
fn before_secret(name: &str) -> Option<&str> {
    let name = name.trim_end_matches('s');
    let without = |name: &'_ str, word: &str| {
        name.len()
            .checked_sub(word.len())
            .filter(|&at| name.get(at..).is_some_and(|end| end.eq_ignore_ascii_case(word)))
    };
    let name = without(name, "key").map_or(name, |at| name[..at].trim_end_matches(['_', '-']));
    Some(&name[..without(name, "secret")?])
}

/// Whether a variable's or parameter's name is no evidence.
pub(super) fn says_nothing(name: &str) -> bool {
    let is_unclear =
        |before| !Class::SecretOwner.ends(before) && names::read(name).1 != Some(Heuristic::SecretReference);
    matches!(name, "value" | "$value") || before_secret(name).is_some_and(is_unclear)
}

/// What a template itself calls a key, as in `dict "appKey" $name`, is one of a map. A setting's own name counts.
pub(super) fn is_key_of_map(name: &str, value: &Value) -> bool {
    let is_own = |value: &Value| value.setting().and_then(SettingPath::name).is_some_and(|own| own == name);
    names::read(name).0 == Meaning::Secret && names::ends_in(name, "key") && !is_own(value)
}

/// The values, less the secrecy of those that their names or comments show to be references.
pub(super) fn without_references(unit: &Tracker<'_>, value: &Value) -> Value {
    below(unit, ["", ""], value)
}

/// `keys` are the last two that lead to the value.
fn below(unit: &Tracker<'_>, keys: [&str; 2], value: &Value) -> Value {
    if !value.has_secret() {
        return value.clone();
    }
    // `tlsSecret.secret` names one, and `externalSecret.keys` names its entries.
    let is_in_reference = names::read(keys[0]).1 == Some(Heuristic::SecretReference)
        && keys[1] == if value.kind() == Kind::Map { "keys" } else { "secret" }
        && unit.policy.uses(Heuristic::SecretReference);
    let silenced = |value: &Value| {
        let plain = value.clone().with(|facts| (facts.secret, facts.meaning) = Default::default());
        plain.silenced_by(Heuristic::SecretReference)
    };
    match value.shape() {
        Shape::Map(_) if is_in_reference => value.map_parts(|_, part| silenced(part)),
        Shape::Map(_) | Shape::List(_) => {
            value.map_parts(|key, part| below(unit, [keys[1], key.map_or("", |key| key)], part))
        }
        _ if is_in_reference || value.alternatives().iter().any(|value| is_reference(unit, value)) => silenced(value),
        _ => value.clone(),
    }
}

/// A comment says what a value is in the first clause of a line. Asides and later sentences are about other things.
fn opening_clauses(comment: &str) -> impl Iterator<Item = &str> {
    comment.split('#').filter_map(|line| {
        // helm-docs puts the type first: `-- (string) Name of the Secret`.
        let line = line.trim_start_matches([' ', '-']);
        let line = line.strip_prefix('(').and_then(|rest| rest.split_once(')')).map_or(line, |(_, rest)| rest);
        line.split(". ").next()?.split(['(', ',', ';']).next()
    })
}

fn is_reference(unit: &Tracker<'_>, value: &Value) -> bool {
    let facts = value.facts();
    let (Some(name), Some(origin), Some(secret)) = (&facts.name, facts.origin, &facts.secret) else { return false };
    let before = before_secret(name);
    let is_of_a_secret = before.is_some_and(|before| {
        names::is_secret(before) || ["user", "username"].iter().any(|word| names::ends_in(before, word))
    });
    let is_said_so = || {
        let comment = unit.comment_at(origin).to_ascii_lowercase();
        opening_clauses(&comment).any(|clause| Class::ReferencePhrase.occurs_in(clause))
    };
    let may_be_one = before.is_some() && (says_nothing(name) || names::ends_in(name, "key"));
    secret.why == Evidence::Name
        && unit.policy.uses(Heuristic::SecretReference)
        && (is_of_a_secret || may_be_one && is_said_so())
}
