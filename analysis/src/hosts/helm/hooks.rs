//! Objects that are made once, or anew on purpose, so that no render is compared with the last.

use std::collections::BTreeMap;

use renderlint_parser::yaml::Schema;

use crate::render::document::{Node, read_yaml};
use crate::unit::Unit;
use crate::value::Value;

fn varies(value: &Value) -> bool {
    value.has_reads() && value.all_reads().iter().any(|read| !read.expected)
}

/// Whether that holds for each object of a manifest that varies between renders. An object is laid out once for each
/// of its branches, and a hook that any of them declares counts.
pub(super) fn is_one_off(unit: &Unit<'_>, output: &Value) -> bool {
    if !varies(output) {
        return false;
    }
    let mut objects = read_yaml(unit, output, Schema::Yaml11);
    // Otherwise it is a condition around them that varies.
    if objects.iter().any(|object| varies(&object.value())) {
        objects.retain(|object| varies(&object.value()));
    }
    let mut kinds = BTreeMap::<_, bool>::new();
    for object in &objects {
        let Some(kind) = object.get("kind").map(|kind| kind.text().unwrap_or_default()) else { continue };
        let never_upgrades = |hook: &Node| hook.text().is_some_and(|events| !events.contains("upgrade"));
        let hook = || object.get("metadata")?.get("annotations")?.get("helm.sh/hook");
        let is_one_off = kind == "Job" || hook().is_some_and(|hook| kind == "Pod" || never_upgrades(&hook));
        *kinds.entry(kind).or_default() |= is_one_off;
    }
    !kinds.is_empty() && kinds.into_values().all(|is_one_off| is_one_off)
}
