//! Kubernetes manifests: YAML, in which an object's kind and a field's path say what it takes and who can read it.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::yaml::outline::{Kind, Outline};
use super::{Format, Role, Scan, Wants, yaml};
use crate::tables::{self, Words};

pub(crate) static KUBERNETES: Format = Format::new("kubernetes", scan);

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
        let of_kind = API.fields.iter().filter(|field| field.kind.as_ref().is_none_or(|own| own == kind));
        let fields: Vec<_> = of_kind.filter(|field| field.paths.0.iter().any(|pattern| fits(pattern, path))).collect();
        landing.exposure = fields.iter().find_map(|field| field.exposure.as_deref());
        if matches!(piece.kind, Kind::Value | Kind::Item | Kind::Flow) {
            landing.wants = fields.iter().find_map(|field| field.wants).unwrap_or_default();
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

static API: LazyLock<Api> = LazyLock::new(|| tables::load(include_str!("kubernetes.toml")));

#[derive(Deserialize)]
struct Api {
    fields: Vec<Field>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Field {
    kind: Option<String>,
    paths: Paths,
    exposure: Option<String>,
    wants: Option<Wants>,
}

/// The steps of each.
#[derive(Deserialize)]
#[serde(from = "Words")]
struct Paths(Vec<Vec<String>>);

impl From<Words> for Paths {
    fn from(paths: Words) -> Self {
        Self(paths.iter().map(|path| path.split('/').map(|step| step.replace('-', "")).collect()).collect())
    }
}

fn fits(pattern: &[String], path: &[&str]) -> bool {
    match (pattern.split_last(), path.split_last()) {
        (Some((any, start)), _) if any == "**" => (0..=path.len()).any(|length| fits(start, &path[..length])),
        (Some((step, start)), Some((key, above))) => (step == key || step == "*") && fits(start, above),
        (step, key) => step.is_none() && key.is_none(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_table_loads_and_its_wildcards_match() {
        let has = |path: &[&str]| super::API.fields.iter().flat_map(|it| &it.paths.0).any(|it| super::fits(it, path));
        assert!(has(&["spec", "containers", "", "env", "", "value"]) && has(&["metadata", "labels", "app"]));
        assert!(!has(&["spec", "containers", "", "env", "", "name"]) && !has(&["env", "", "value"]));
    }
}
