//! The Kubernetes objects and kustomizations that can declare a release, among all of a repository's YAML.

use renderlint_parser::yaml::Node;

use crate::paths::{file_name, has_extension};
use crate::tracker::{DirEntry, Outline, Tracker};
use crate::{File, FileId, Location};

const KINDS: [&str; 5] = ["Application", "ApplicationSet", "HelmRelease", "HelmChart", "ConfigMap"];

pub(super) struct Manifests<'a> {
    pub unit: &'a Tracker<'a>,
    pub objects: Vec<Object>,
    pub kustomizations: Vec<Object>,
}

pub(super) struct Object {
    pub file: FileId,
    pub root: Node,
}

/// The node at a path of keys.
pub(super) fn at_keys<'n>(node: &'n Node, path: &str) -> Option<&'n Node> {
    path.split('.').try_fold(node, |node, key| node.get(key))
}

pub(super) fn text<'n>(node: &'n Node, path: &str) -> Option<&'n str> {
    at_keys(node, path)?.text().filter(|text| !text.is_empty())
}

pub(super) fn items<'n>(node: &'n Node, path: &str) -> &'n [Node] {
    at_keys(node, path).map_or(&[], Node::items)
}

impl Object {
    pub fn at(&self, node: &Node) -> Location {
        Location { file: self.file, span: node.span }
    }

    pub fn name(&self) -> Option<&str> {
        text(&self.root, "metadata.name")
    }

    pub fn is(&self, group: &str, kind: &str) -> bool {
        text(&self.root, "kind") == Some(kind) && text(&self.root, "apiVersion").is_some_and(|it| it.starts_with(group))
    }
}

fn is_kustomization(path: &str) -> bool {
    matches!(file_name(path), "kustomization.yaml" | "kustomization.yml" | "Kustomization")
}

/// Those of `KINDS` that its lines show. Parsing every YAML file to tell would cost more than the check.
fn kinds(file: &File) -> Vec<&'static str> {
    let search = || {
        let text = file.text();
        let starts =
            memchr::memmem::find_iter(text.as_bytes(), "kind:").filter(|&at| at == 0 || text[..at].ends_with('\n'));
        let words = starts.filter_map(|at| text[at + "kind:".len()..].split_whitespace().next());
        Vec::from_iter(words.filter_map(|word| KINDS.into_iter().find(|kind| *kind == word.trim_matches(['"', '\'']))))
    };
    Vec::clone(&file.derived("release kinds", search))
}

fn candidates<'a>(unit: &Tracker<'a>, is_template: &dyn Fn(FileId) -> bool) -> Vec<DirEntry<'a>> {
    let is_yaml = |path| has_extension(path, &["yaml", "yml"]) || is_kustomization(path);
    unit.files().filter(|file| is_yaml(file.path()) && !is_template(file.id())).collect()
}

/// Says, at the end of a loading, that an edit of any other YAML file is of no matter until it brings a release.
pub(crate) fn watch_others(unit: &Tracker<'_>, is_template: &dyn Fn(FileId) -> bool) {
    for file in candidates(unit, is_template) {
        unit.watch(file.id(), |file| kinds(file).is_empty().then(Outline::default));
    }
}

impl<'a> Manifests<'a> {
    pub fn read(unit: &'a Tracker<'a>, is_template: &dyn Fn(FileId) -> bool) -> Self {
        let mut all = Self { unit, objects: Vec::new(), kustomizations: Vec::new() };
        let files = candidates(unit, is_template);
        unit.preload(files.iter().copied(), |file| drop(kinds(file)));
        for file in files {
            let (id, kinds) = (file.id(), kinds(unit.part_of(file.id())));
            if kinds.is_empty() && !is_kustomization(file.path()) {
                continue;
            }
            let text = unit.file(id).text();
            let is_release = kinds.iter().any(|kind| *kind != "ConfigMap") || text.contains("helmCharts:");
            // Another tool may have to render it first. An ApplicationSet has tags of its own.
            let may_be_template = text.contains("{%") || text.contains("{{") && !kinds.contains(&"ApplicationSet");
            let documents = if is_release && !may_be_template { unit.yaml(id) } else { unit.try_yaml(id).ok() };
            let own = if is_kustomization(file.path()) { &mut all.kustomizations } else { &mut all.objects };
            own.extend(documents.iter().flat_map(|all| all.iter()).map(|root| Object { file: id, root: root.clone() }));
        }
        all
    }

    pub fn of_kind(&self, group: &str, kind: &str) -> impl Iterator<Item = &Object> {
        self.objects.iter().filter(move |object| object.is(group, kind))
    }

    /// Whether a kustomization may change the object in a way that we do not follow.
    pub fn may_be_patched(&self, object: &Object) -> bool {
        let (kind, name) = (text(&object.root, "kind"), object.name());
        let is_aimed = |target: &Node| {
            // A target's name is a regular expression.
            let may_match = |own: &str| Some(own) == name || own.contains(['*', '|', '[', '+']);
            text(target, "kind") == kind && text(target, "name").is_none_or(may_match)
        };
        self.kustomizations.iter().any(|Object { root, .. }| {
            let patches =
                ["patches", "patchesJson6902", "patchesStrategicMerge"].into_iter().flat_map(|key| items(root, key));
            let replaced = items(root, "replacements").iter().flat_map(|it| items(it, "targets"));
            replaced.filter_map(|it| it.get("select")).any(is_aimed)
                || patches.into_iter().any(|patch| match patch.get("target") {
                    Some(target) => is_aimed(target),
                    None => {
                        let inline = text(patch, "patch").or(patch.text()).unwrap_or_default();
                        let documents = renderlint_parser::yaml::parse(inline).unwrap_or_default();
                        documents.iter().any(|it| text(it, "kind") == kind && text(it, "metadata.name") == name)
                    }
                })
        })
    }
}
