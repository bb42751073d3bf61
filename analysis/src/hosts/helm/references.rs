//! In a chart, "secret" most often means a Kubernetes Secret: a value with that name refers to one, and holds none.

use crate::evidence::vocabulary::Class;
use crate::evidence::{Evidence, Heuristic, names};
use crate::unit::Unit;
use crate::value::{Shape, Value};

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
    matches!(name, "value" | "$value") || before_secret(name).is_some_and(|before| !Class::SecretOwner.ends(before))
}

/// The values, less the secrecy of those that their names or comments show to be references.
pub(super) fn without_references(unit: &Unit<'_>, value: &Value) -> Value {
    if !value.has_secret() {
        return value.clone();
    }
    let inner = |part: &Value| without_references(unit, part);
    match value.shape() {
        Shape::Map(map) => {
            let entries = map.entries.iter().map(|(key, part)| (key.clone(), inner(part)));
            value.reshaped(Value::map(entries.collect(), None).shape().clone())
        }
        Shape::List(list) => value.reshaped(Value::list(list.items.iter().map(inner).collect(), None).shape().clone()),
        _ if value.alternatives().iter().any(|value| is_reference(unit, value)) => value
            .clone()
            .with(|facts| (facts.secret, facts.meaning) = Default::default())
            .silenced_by(Heuristic::SecretReference),
        _ => value.clone(),
    }
}

/// A comment says what a value is in the first clause of a line. Asides and later sentences are about other things.
fn opening_clauses(comment: &str) -> impl Iterator<Item = &str> {
    comment.split('#').filter_map(|line| {
        // helm-docs puts the type first: `-- (string) Path to the key`.
        let line = line.trim_start_matches([' ', '-']);
        let line = line.strip_prefix('(').and_then(|rest| rest.split_once(')')).map_or(line, |(_, rest)| rest);
        line.split(". ").next()?.split(['(', ',', ';']).next()
    })
}

/// Whether "path" heads the clause, as it does in "the path to the key" and not in "the key for the path".
fn is_about_a_path(clause: &str) -> bool {
    let head = clause.split_whitespace().take_while(|word| !Class::Preposition.has(word)).last();
    head.is_some_and(|head| head.trim_end_matches('.') == "path")
}

fn is_reference(unit: &Unit<'_>, value: &Value) -> bool {
    let facts = value.facts();
    let (Some(name), Some(origin), Some(secret)) = (&facts.name, facts.origin, &facts.secret) else { return false };
    let before = before_secret(name);
    let is_of_a_secret = before.is_some_and(|before| {
        names::is_secret(before) || ["user", "username"].iter().any(|word| names::ends_in(before, word))
    });
    let is_said_so = || {
        let comment = unit.file(origin.file).comment_at(origin.span).to_ascii_lowercase();
        let names_secret = |clause: &str| Class::ReferencePhrase.occurs_in(clause);
        opening_clauses(&comment).any(|clause| is_about_a_path(clause) || before.is_some() && names_secret(clause))
    };
    let may_be_one = says_nothing(name) || names::ends_in(name, "key");
    secret.why == Evidence::Name
        && unit.policy.uses(Heuristic::SecretReference)
        && (is_of_a_secret || may_be_one && is_said_so())
}
