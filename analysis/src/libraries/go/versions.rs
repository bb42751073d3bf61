//! Sprig's comparison of semantic versions.

use std::cmp::Ordering;

use crate::interpreter::{Call, Interpreter};
use crate::value::{Kind, Shape, Value};

/// `semverCompare constraint version`
pub(super) fn compare(_: &mut Interpreter<'_>, call: &Call) -> Value {
    let unknown = call.derived(Kind::Bool);
    let answer =
        call.text(0, "", "").zip(call.text(1, "", "")).and_then(|(constraint, version)| meets(&version, &constraint));
    answer.map_or(unknown.clone(), |holds| unknown.reshaped(Shape::Bool(holds)))
}

/// The numbers up to the first wildcard, and the name of the pre-release.
fn parts(version: &str) -> Option<(Vec<u64>, &str)> {
    let version = version.trim_start_matches('v').split('+').next()?;
    let (numbers, prerelease) = version.split_once('-').unwrap_or((version, ""));
    let numbers = numbers.split('.').take_while(|part| !matches!(*part, "x" | "X" | "*"));
    Some((numbers.map(|part| part.parse().ok()).collect::<Option<_>>()?, prerelease))
}

pub(super) fn parsed(version: &str) -> Option<([u64; 3], String)> {
    let (numbers, prerelease) = parts(version).filter(|(numbers, _)| (1..=3).contains(&numbers.len()))?;
    Some((std::array::from_fn(|index| numbers.get(index).copied().unwrap_or(0)), prerelease.to_owned()))
}

pub(super) fn meets(version: &str, constraint: &str) -> Option<bool> {
    let (numbers, prerelease) = parsed(version)?;
    let answers = constraint.split("||").map(|bounds| meets_all(numbers, &prerelease, bounds));
    Some(answers.collect::<Option<Vec<_>>>()?.contains(&true))
}

/// A bound that leaves out its last numbers stands for all of them. A pre-release meets only bounds that name one.
fn meets_all(version: [u64; 3], prerelease: &str, bounds: &str) -> Option<bool> {
    let (mut words, mut holds) = (bounds.split([' ', ',']).filter(|word| !word.is_empty()), true);
    let mut allows_prerelease = false;
    while let Some(word) = words.next() {
        let (operator, bound) = word.split_at(word.find(|c| !"<>=!~^".contains(c)).unwrap_or(word.len()));
        let (bound, own) = parts(if bound.is_empty() { words.next()? } else { bound })?;
        allows_prerelease |= !own.is_empty();
        let shares = |count: usize| version.iter().zip(&bound).take(count).all(|(a, b)| a == b);
        let order = match (version.get(..bound.len())?.cmp(&bound), prerelease, own) {
            (Ordering::Equal, "", "") => Ordering::Equal,
            (Ordering::Equal, ..) if bound.len() < 3 && !matches!(operator, ">=" | "<" | "^" | "~") => return None,
            // A release comes after its own pre-releases, of which `0` is the first.
            (Ordering::Equal, "", _) | (Ordering::Equal, _, "0") if prerelease != own => Ordering::Greater,
            (Ordering::Equal, _, "") => Ordering::Less,
            (Ordering::Equal, ..) if prerelease != own => return None,
            (order, ..) => order,
        };
        holds &= match operator {
            ">=" => order.is_ge(),
            "<" => order.is_lt(),
            ">" => order.is_gt(),
            "<=" => order.is_le(),
            "" | "=" => order.is_eq(),
            "!=" => order.is_ne(),
            "~" => order.is_ge() && shares(2),
            "^" => order.is_ge() && shares(1 + bound.iter().take_while(|number| **number == 0).count()),
            _ => return None,
        };
    }
    Some(holds && (prerelease.is_empty() || allows_prerelease))
}

#[cfg(test)]
mod tests {
    #[test]
    fn bounds_are_decided() {
        for (constraint, holds) in [
            (">=1.19-0", Some(true)),
            ("< 1.34.0-0", Some(false)),
            (">=1.14-0, <1.19-0", Some(false)),
            ("> 1.34", Some(false)),
            ("1.34", Some(true)),
            ("^1.2 || 2", Some(true)),
            ("~1.33.x", Some(false)),
            ("1.2 - 1.4", None),
        ] {
            assert_eq!(super::meets("v1.34.2", constraint), holds, "{constraint}");
        }
        assert_eq!([">=1.0", ">=1.0-0"].map(|it| super::meets("1.2.0-rc1", it)), [Some(false), Some(true)]);
    }
}
