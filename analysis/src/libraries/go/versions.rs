//! Sprig's comparison of semantic versions.

use crate::interpreter::{Call, Interpreter};
use crate::value::{Kind, Shape, Value};

/// `semverCompare constraint version`
pub(super) fn compare(_: &mut Interpreter<'_>, call: &Call) -> Value {
    let unknown = call.derived(Kind::Bool);
    let answer =
        call.text(0, "", "").zip(call.text(1, "", "")).and_then(|(constraint, version)| meets(&version, &constraint));
    answer.map_or(unknown.clone(), |holds| unknown.reshaped(Shape::Bool(holds)))
}

fn numbers(version: &str) -> Option<Vec<u64>> {
    version.trim_start_matches('v').split('.').map(|part| part.parse().ok()).collect()
}

/// Only for a release, and for plain bounds. One that leaves out its last numbers stands for all of them.
fn meets(version: &str, constraint: &str) -> Option<bool> {
    let mut version = numbers(version)?;
    version.resize(3, 0);
    let (mut words, mut holds) = (constraint.split([' ', ',']).filter(|word| !word.is_empty()), true);
    while let Some(word) = words.next() {
        let (operator, bound) = word.split_at(word.find(|c| !"<>=!".contains(c)).unwrap_or(word.len()));
        let bound = if bound.is_empty() { words.next()? } else { bound };
        let release = bound.strip_suffix("-0");
        let bound = numbers(release.unwrap_or(bound))?;
        let order = version.get(..bound.len())?.cmp(&bound);
        holds &= match operator {
            ">=" => order.is_ge(),
            "<" => order.is_lt(),
            // A release comes after its own pre-releases.
            _ if release.is_some() && order.is_eq() => return None,
            ">" => order.is_gt(),
            "<=" => order.is_le(),
            "" | "=" => order.is_eq(),
            "!=" => order.is_ne(),
            _ => return None,
        };
    }
    Some(holds)
}

#[cfg(test)]
mod tests {
    #[test]
    fn plain_bounds_are_decided() {
        for (constraint, holds) in [
            (">=1.19-0", Some(true)),
            ("< 1.34.0-0", Some(false)),
            (">=1.14-0, <1.19-0", Some(false)),
            ("> 1.34", Some(false)),
            ("1.34", Some(true)),
            ("^1.2 || 2", None),
        ] {
            assert_eq!(super::meets("v1.34.2", constraint), holds, "{constraint}");
        }
    }
}
