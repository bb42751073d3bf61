//! The literals of a call that only say what it reads. A report may show them, even when the call gives a secret.

use renderlint_parser::ast::{self, CallStyle, ExprKind};

use crate::evidence::names::Meaning;
use crate::tracker::Tracker;
use crate::value::{Facts, Source, Value};
use crate::{Location, Span};

/// Functions whose first literal is a name or a message.
const NAMING: [&str; 7] = ["include", "template", "required", "mandatory", "lookup", "query", "hiera"];

/// Notes the strings among the arguments of the call at `at` that say what to read or how, and are no part of its
/// result.
pub(super) fn note_parameters(unit: &Tracker<'_>, call: &ast::Call, at: Location, result: &Value) {
    let has_subject = matches!(call.style, CallStyle::Filter | CallStyle::Method);
    let all = || result.alternatives().iter().map(Value::facts);
    let is_passed_in =
        |used: Location| used.file == at.file && call.arguments.iter().any(|it| it.span.contains(used.span));
    let mut is_named = false;
    // A third argument is a fallback or a key to decrypt with.
    for (position, argument) in call.arguments.iter().skip(usize::from(has_subject)).take(2).enumerate() {
        let ExprKind::Str(text) = &argument.kind else { continue };
        let gives_name = |value: &Value| {
            value.facts().name.as_ref().is_some_and(|name| text.rsplit([':', '.', '/']).next() == Some(name))
                && !value.used_at().is_some_and(is_passed_in)
        };
        let is_name = !is_named && result.alternatives().iter().any(gives_name);
        is_named |= is_name;
        let is_scheme = || has_subject && all().any(|facts| facts.meaning == Meaning::SecretHash);
        let is_from_store = |facts: &Facts| {
            facts.origin.is_none_or(|origin| origin == at)
                && facts.secret.as_ref().is_some_and(|secret| secret.at == Some(at) && !secret.why.is_name())
        };
        // Ansible's lookups take their options in the same string.
        let has_login = || text.split(' ').skip(1).any(|option| unit.policy.names_secret(option));
        let is_parameter = is_name
            || position == 0 && (NAMING.contains(&call.name.as_str()) || is_scheme())
            || call.style != CallStyle::Filter && all().any(is_from_store) && !has_login();
        let own = Location { span: argument.span, ..at };
        if is_parameter && all().all(|facts| facts.origin != Some(own) && !facts.reads.has(Source::Command)) {
            unit.parameters.borrow_mut().insert(Location { span: Span { end: own.span.start, ..own.span }, ..own });
        }
    }
}
