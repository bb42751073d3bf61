//! Calls that Terraform and OpenTofu both refuse.

use std::sync::LazyLock;

use renderlint_parser::ast::{Call, ExprKind, Name};
use renderlint_parser::hcl::{FOR_GROUPS, FOR_LIST, FOR_MAP, SPLAT, SPREAD};

use crate::tables::{self, Words};
use crate::tracker::{BadName, Fault, NameKind, Tracker};
use crate::{Location, Span};

#[derive(serde::Deserialize)]
struct Arities {
    functions: Vec<Arity>,
}

#[derive(serde::Deserialize)]
struct Arity {
    names: Words,
    least: usize,
    most: Option<usize>,
}

static ARITIES: LazyLock<Arities> = LazyLock::new(|| tables::load(include_str!("arities.toml")));

/// A provider's functions are its own affair, and so are those that the configuration declares.
pub(crate) fn bad_call(unit: &Tracker<'_>, call: &Call, at: Location) -> Option<BadName> {
    let name = call.name.trim_start_matches("core::");
    let is_syntax = [FOR_GROUPS, FOR_LIST, FOR_MAP, SPLAT, SPREAD].contains(&name);
    if is_syntax || name.contains("::") || unit.policy.function(name).is_some() {
        return None;
    }
    let span = Span { end: at.span.end.min(at.span.start + call.name.len() as u32), ..at.span };
    let bad = |fault| BadName::new(NameKind::Function, name.into(), Location { span, ..at }, fault);
    let Some(&Arity { least, most, .. }) = ARITIES.functions.iter().find(|it| it.names.has(name)) else {
        let known = ARITIES.functions.iter().flat_map(|it| it.names.iter()).map(Name::from);
        return Some(bad(Fault::Undefined).near(unit, known));
    };
    let given = call.arguments.len();
    let is_spread =
        call.arguments.last().is_some_and(|last| matches!(&last.kind, ExprKind::Call(it) if it.name == SPREAD));
    let is_wrong = given < least || most.is_some_and(|most| given > most);
    (is_wrong && !is_spread).then(|| bad(Fault::Arguments { given, least, most }))
}
