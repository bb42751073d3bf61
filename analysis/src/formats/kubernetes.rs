//! Kubernetes manifests: YAML, in which an object's kind and a field's path say what it takes and who can read it.

pub(super) mod api;

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use self::api::{FieldType, Takes};
use super::lex::has_mark;
use super::yaml::outline::{Kind, Outline};
use super::{Accepts, Format, Role, Scan, Wants, yaml};
use crate::tables::{self, Words};

pub(crate) static KUBERNETES: Format = Format::new("kubernetes", scan);

/// No field that we know lies deeper.
const MAX_PATH: usize = 32;

fn scan(text: &str, scan: &mut Scan) {
    let outline = Outline::of(text);
    let first = scan.landings.len();
    yaml::land(text, &outline, &yaml::GO_YAML, scan);
    let values = || outline.pieces.iter().filter(|piece| matches!(piece.kind, Kind::Value | Kind::Item));
    let headers: FxHashMap<(usize, &str), &str> = values()
        .map(|piece| (&outline.nodes[piece.node], piece))
        .filter(|(node, _)| matches!(node.key, "kind" | "apiVersion"))
        .filter_map(|(node, piece)| {
            Some(((node.parent?, node.key), text[piece.range.clone()].trim_matches(['"', '\''])))
        })
        .collect();
    let complete: FxHashSet<usize> = values().map(|piece| piece.node).collect();
    let mut path = Vec::new();
    for landing in scan.landings[first..].iter_mut().filter(|landing| landing.context.role != Role::Comment) {
        let index = outline.pieces.partition_point(|piece| piece.range.start <= landing.token.start);
        let Some(piece) = index.checked_sub(1).map(|index| &outline.pieces[index]) else { continue };
        let ancestors = std::iter::successors(Some(piece.node), |&node| outline.nodes[node].parent).take(MAX_PATH);
        path.clear();
        path.extend(ancestors.clone().map(|node| outline.nodes[node].key));
        path.reverse();
        let depth = if matches!(path[..], [_, "items", "", ..]) { 3 } else { 1 };
        let Some(object) = path.len().checked_sub(depth).and_then(|up| ancestors.clone().nth(up)) else { continue };
        let header = |key| headers.get(&(object, key)).copied();
        let (kind, path) = (header("kind").unwrap_or_default(), &path[depth..]);
        // Whatever its variable is called, such a field only says where a secret is.
        if let [.., reference, _] = path
            && reference.ends_with("Ref")
        {
            landing.key = (*reference).to_owned();
        }
        let of_kind = API.fields.iter().filter(|field| field.kind.as_ref().is_none_or(|own| own == kind));
        let fields: Vec<_> = of_kind.filter(|field| field.paths.0.iter().any(|pattern| fits(pattern, path))).collect();
        landing.exposure = fields.iter().find_map(|field| field.exposure.as_deref());
        let field = || field_type(header("apiVersion").filter(|version| !has_mark(version)), kind, path);
        match piece.kind {
            Kind::Value | Kind::Item | Kind::Flow => {
                landing.field = field();
                let by_type = match landing.field.map(FieldType::takes) {
                    Some(Takes::String) => Wants::Text,
                    Some(Takes::Bytes) => Wants::Base64,
                    _ => Wants::Anything,
                };
                landing.wants = fields.iter().find_map(|field| field.wants).unwrap_or(by_type);
                landing.accepts = fields.iter().find_map(|field| field.accepts.as_ref());
            }
            // Entries below a key that has its value already are at the wrong column, so their field is unknown.
            Kind::Entries if !complete.contains(&piece.node) => landing.field = field(),
            _ => {}
        }
    }
}

fn field_type(api_version: Option<&str>, kind: &str, path: &[&str]) -> Option<FieldType> {
    let embedded = || {
        // The key itself may be a namesake, so only what lies below it has a type.
        (1..path.len()).find_map(|at| FieldType(API.embedded.get(path[at - 1])?).at(&path[at..]))
    };
    FieldType::of_kind(api_version, kind).and_then(|object| object.at(path)).or_else(embedded)
}

static API: LazyLock<Api> = LazyLock::new(|| tables::load(include_str!("kubernetes.toml")));

#[derive(Deserialize)]
struct Api {
    fields: Vec<Field>,
    embedded: FxHashMap<String, String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Field {
    kind: Option<String>,
    paths: Paths,
    exposure: Option<String>,
    wants: Option<Wants>,
    accepts: Option<Accepts>,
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

    #[test]
    fn each_embedded_type_is_that_of_a_built_in_field() {
        let owners = ["core.v1.Pod", "core.v1.PodSpec", "core.v1.Container", "meta.v1.LabelSelector"];
        for (key, name) in &super::API.embedded {
            let has = |owner| super::FieldType(owner).at(&[key]) == Some(super::FieldType(name));
            assert!(owners.into_iter().any(has), "{key}");
        }
    }
}
