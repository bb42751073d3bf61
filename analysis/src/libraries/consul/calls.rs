//! Calls that consul-template refuses.

use std::sync::LazyLock;

use renderlint_parser::ast::CallStyle;

use super::ENGINE;
use crate::libraries::go::{Arguments, unknown_functions};
use crate::tracker::{BadName, Program, Tracker};

const SPRIG: &str = "sprig_";

pub(crate) static ARGUMENTS: LazyLock<Arguments> = LazyLock::new(|| Arguments::load(include_str!("arguments.toml")));

/// The engine's table has Sprig's functions without their prefix too, so it does not tell which names exist.
pub(crate) fn bad_functions(unit: &Tracker<'_>, program: &Program) -> Vec<BadName> {
    let is_known = |name: &str| name == "ternary" || ENGINE.functions.find(name, CallStyle::Function).is_some();
    let has = |name: &str| name.strip_prefix(SPRIG).map_or_else(|| ARGUMENTS.has(name), is_known);
    let prefixed =
        || ENGINE.functions.names().filter(|name| !ARGUMENTS.has(name)).map(|name| format!("{SPRIG}{name}").into());
    let with_nearest = |bad: BadName| match bad.near(unit, ARGUMENTS.names().chain(prefixed())) {
        bad if bad.nearest.is_none() && is_known(&bad.name) => {
            let meant = format!("{SPRIG}{}", bad.name).into();
            bad.meaning(unit, meant, true)
        }
        bad => bad,
    };
    unknown_functions(unit, &ENGINE, program, &has).into_iter().map(with_nearest).collect()
}
