//! Kubernetes manifests: YAML, in which an object's kind and a field's path say what it takes and who can read it.

use rustc_hash::FxHashMap;

use super::yaml::outline::{Kind, Outline};
use super::{Format, Role, Scan, Wants, yaml};

pub(crate) static KUBERNETES: Format = Format::new("kubernetes", scan);

const CONFIG_MAP: &str = "a ConfigMap, which far more people and tools can read than a Secret";
const METADATA: &str = "an annotation or label, which everyone who can list the object sees";
const ARGUMENT: &str = "a container's command line, which everyone who can read the workload or list processes sees";
const ENVIRONMENT: &str = "a container's `env`, which everyone who can read the workload sees";

/// No field that we know lies deeper.
const MAX_PATH: usize = 32;

fn scan(text: &str, scan: &mut Scan) {
    let outline = Outline::of(text);
    let first = scan.landings.len();
    yaml::land(text, &outline, scan);
    let kinds: FxHashMap<usize, &str> = (outline.pieces.iter())
        .filter(|piece| piece.kind == Kind::Value && outline.nodes[piece.node].key == "kind")
        .filter_map(|piece| {
            Some((outline.nodes[piece.node].parent?, text[piece.range.clone()].trim_matches(['"', '\''])))
        })
        .collect();
    let mut path = Vec::new();
    for landing in scan.landings[first..].iter_mut().filter(|landing| landing.context.role != Role::Comment) {
        let index = outline.pieces.partition_point(|piece| piece.range.start <= landing.token.start);
        let Some(piece) = index.checked_sub(1).map(|index| &outline.pieces[index]) else { continue };
        let ancestors = std::iter::successors(Some(piece.node), |&node| outline.nodes[node].parent).take(MAX_PATH);
        path.clear();
        path.extend(ancestors.clone().map(|node| outline.nodes[node].key));
        path.reverse();
        let Some((kind, path)) = object(ancestors.map(|node| kinds.get(&node).copied()), &path) else { continue };
        // Whatever its variable is called, such a field only says where a secret is.
        if let [.., reference @ ("secretKeyRef" | "secretRef" | "configMapKeyRef"), _] = path {
            landing.key = (*reference).to_owned();
        }
        landing.exposure = exposure(kind, path);
        if matches!(piece.kind, Kind::Value | Kind::Item | Kind::Flow) {
            landing.wants = wants(kind, path);
        }
    }
}

/// The object that a field is in, and its path there. `kinds` has the `kind` of each map around it, the nearest first.
fn object<'t, 'p>(
    kinds: impl Iterator<Item = Option<&'t str>>,
    path: &'p [&'t str],
) -> Option<(&'t str, &'p [&'t str])> {
    let kinds: Vec<_> = kinds.collect();
    let depth = if matches!(path, [_, "items", "", ..]) { 3 } else { 1 };
    Some((kinds.get(kinds.len().checked_sub(depth)?)?.unwrap_or_default(), &path[depth..]))
}

fn exposure(kind: &str, path: &[&str]) -> Option<&'static str> {
    let is_in = |keys: &[&str]| path.iter().rev().take(3).any(|key| keys.contains(key));
    match path {
        ["data" | "binaryData", ..] if kind == "ConfigMap" => Some(CONFIG_MAP),
        [.., "metadata", "annotations" | "labels"] | [.., "metadata", "annotations" | "labels", _] => Some(METADATA),
        ["spec", ..]
            if path.last().is_some_and(|key| matches!(*key, "" | "args" | "command"))
                && is_in(&["args", "command"]) =>
        {
            Some(ARGUMENT)
        }
        ["spec", .., "env", "", "value"] => Some(ENVIRONMENT),
        _ => None,
    }
}

fn wants(kind: &str, path: &[&str]) -> Wants {
    match (kind, path) {
        ("Secret", ["data", _]) | ("ConfigMap", ["binaryData", _]) => Wants::Base64,
        ("Secret", ["stringData", _]) => Wants::Unencoded,
        ("ConfigMap", ["data", _])
        | ("Service", ["spec", "selector", _])
        | (_, [.., "metadata", "annotations" | "labels", _] | [.., "matchLabels" | "nodeSelector", _])
        | (_, ["spec", .., "env", "", "value"] | ["spec", .., "args" | "command", ""]) => Wants::Text,
        (_, ["spec", .., "defaultMode"] | ["spec", .., "items", "", "mode"]) => Wants::DecimalMode,
        _ => Wants::Anything,
    }
}
