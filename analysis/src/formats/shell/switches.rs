//! Finds the holes that a script takes for `true` or `false`.

use rustc_hash::FxHashSet;

use super::{ASSIGNMENT, lexer};
use crate::formats::{Landing, Wants};

/// What a word stands for: a variable's name, a hole's mark, or its own text.
fn operand(word: &str) -> &str {
    let word = word.trim_matches(['"', '\'']);
    let Some(name) = word.strip_prefix('$') else { return word };
    let braced = name.strip_prefix('{').and_then(|name| name.strip_suffix('}'));
    braced.map_or(name, |inside| inside.split(":-").next().unwrap_or(inside))
}

pub(super) fn mark(script: &str, landings: &mut [Landing]) {
    if landings.is_empty() || !(script.contains("true") || script.contains("false")) {
        return;
    }
    // A script that compares with another word too has made room for it.
    let (mut switches, mut others) = (FxHashSet::default(), FxHashSet::default());
    for words in lexer::simple_commands(script) {
        for run in words.windows(3).filter(|run| matches!(run[1], "=" | "==" | "!=")) {
            for (one, other) in [(run[0], run[2]), (run[2], run[0])] {
                let is_boolean = matches!(other.trim_matches(['"', '\'']), "true" | "false");
                if is_boolean { &mut switches } else { &mut others }.insert(operand(one));
            }
        }
    }
    let assigned = [&ASSIGNMENT.bare, &ASSIGNMENT.single, &ASSIGNMENT.double];
    for landing in landings {
        let is_assigned = assigned.iter().any(|context| std::ptr::eq(*context, landing.context));
        let name = if is_assigned { landing.key.clone() } else { landing.hole.mark().to_string() };
        if switches.contains(name.as_str()) && !others.contains(name.as_str()) {
            landing.wants = Wants::LowerBoolean;
        }
    }
}
