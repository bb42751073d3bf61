//! Objects that are made once, or anew on purpose, so that no render is compared with the last.

use std::collections::BTreeMap;

use renderlint_parser::yaml::Schema;
use rustc_hash::FxHashSet;

use crate::layout::document::{Node, read_yaml};
use crate::tracker::Tracker;
use crate::value::{Identity, Piece, Shape, Value};

const JOB: &str = "Job";
const HOOK: &str = "helm.sh/hook";

fn is_telling(text: &str) -> bool {
    text.contains(JOB) || text.contains(HOOK)
}

/// Saves reading back a manifest that can write neither word, which costs about as much as judging it.
fn may_be_one_off(value: &Value, seen: &mut FxHashSet<Identity>) -> bool {
    seen.insert(value.identity())
        && match value.shape() {
            Shape::Str(text) => is_telling(text),
            Shape::Text(text) => may_write(&text.pieces, seen),
            Shape::Escaped(escaped) => may_be_one_off(&escaped.inner, seen),
            Shape::OneOf(values) => values.iter().any(|value| may_be_one_off(value, seen)),
            Shape::Map(map) => map.entries.iter().any(|(key, value)| is_telling(key) || may_be_one_off(value, seen)),
            _ => false,
        }
}

fn may_write(pieces: &[Piece], seen: &mut FxHashSet<Identity>) -> bool {
    pieces.iter().any(|piece| match piece {
        Piece::Literal(text, _) => is_telling(text),
        Piece::Hole(hole) => may_be_one_off(&hole.value, seen),
        Piece::Branch(branch) => branch.arms.iter().any(|arm| may_write(&arm.pieces, seen)),
        Piece::Loop(repeat) => may_write(&repeat.pieces, seen),
    })
}

fn varies(value: &Value) -> bool {
    value.has_reads() && value.all_reads().iter().any(|read| !read.expected)
}

/// Whether that holds for each object of a manifest that varies between renders. An object is laid out once for each
/// of its branches, and a hook that any of them declares counts.
pub(super) fn is_one_off(unit: &Tracker<'_>, output: &Value) -> bool {
    if !varies(output) || !may_be_one_off(output, &mut FxHashSet::default()) {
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
        let hook = || object.get("metadata")?.get("annotations")?.get(HOOK);
        let is_one_off = kind == JOB || hook().is_some_and(|hook| kind == "Pod" || never_upgrades(&hook));
        *kinds.entry(kind).or_default() |= is_one_off;
    }
    !kinds.is_empty() && kinds.into_values().all(|is_one_off| is_one_off)
}
