//! The parameters that the generators of an Argo CD ApplicationSet give.

use std::collections::BTreeSet;

use globset::{GlobBuilder, GlobMatcher};
use renderlint_parser::yaml::{Kind, Node};

use super::manifests::{Object, at_keys, items, text};
use super::parameters::Parameters;
use crate::limits;
use crate::paths::{ancestors, below, file_name, parent};
use crate::tracker::Tracker;

pub(super) struct Generators<'a> {
    pub unit: &'a Tracker<'a>,
    pub set: &'a Object,
}

pub(super) fn glob(pattern: &str, stays_in_directory: bool) -> Option<GlobMatcher> {
    let glob = GlobBuilder::new(pattern.trim_start_matches("./")).literal_separator(stays_in_directory).build();
    Some(glob.ok()?.compile_matcher())
}

/// Adds each scalar below the node, under its path of keys.
fn flatten(node: &Node, key: &str, into: &mut Parameters) {
    let inner = |own: &str| if key.is_empty() { own.to_owned() } else { format!("{key}.{own}") };
    match &node.kind {
        Kind::Scalar(scalar) => into.set(key, scalar.text.as_str()),
        Kind::List(all) => all.iter().enumerate().for_each(|(at, item)| flatten(item, &inner(&at.to_string()), into)),
        Kind::Map(all) => all.iter().for_each(|(own, it)| flatten(it, &inner(own.text().unwrap_or_default()), into)),
    }
}

impl Generators<'_> {
    /// One set of parameters for each Application, up to one past the limit.
    pub fn all(&self) -> Vec<Parameters> {
        let start =
            Parameters { is_go: text(&self.set.root, "spec.goTemplate") == Some("true"), ..Parameters::default() };
        let all = items(&self.set.root, "spec.generators").iter().flat_map(|generator| self.of(generator, &start));
        all.take(limits::RELEASES.most + 1).collect()
    }

    /// `outer` holds what the generator before it in a matrix gives.
    fn of(&self, generator: &Node, outer: &Parameters) -> Vec<Parameters> {
        let Some((kind, body)) = generator.entries().iter().find(|(key, _)| key.text() != Some("selector")) else {
            return Vec::new();
        };
        let mut all = match kind.text().unwrap_or_default() {
            "list" if body.get("elementsYaml").is_none() => {
                items(body, "elements").iter().map(|it| with(outer, it)).collect()
            }
            "git" => self.of_git(body, outer),
            "matrix" => items(body, "generators").iter().fold(vec![outer.clone()], |all, next| {
                all.iter().flat_map(|outer| self.of(next, outer)).take(limits::RELEASES.most + 1).collect()
            }),
            "merge" => self.merged(body, outer),
            // Clusters, pull requests and the like are not in the repository.
            _ => vec![outer.clone()],
        };
        for own in &mut all {
            for (key, value) in body.get("values").map_or(&[][..], Node::entries) {
                if let Some((key, value)) = key.text().zip(value.text().and_then(|value| own.known(value))) {
                    own.set(format!("values.{key}"), value);
                }
            }
        }
        let labels = at_keys(generator, "selector.matchLabels").map_or(&[][..], Node::entries);
        let has = |own: &Parameters, (key, value): &(Node, Node)| {
            key.text().and_then(|key| own.values.get(key)).is_none_or(|own| Some(own.as_str()) == value.text())
        };
        all.retain(|own| labels.iter().all(|label| has(own, label)));
        all
    }

    fn merged(&self, merge: &Node, outer: &Parameters) -> Vec<Parameters> {
        let mut generators = items(merge, "generators").iter().map(|generator| self.of(generator, outer));
        let mut all = generators.next().unwrap_or_default();
        let keys = Vec::from_iter(items(merge, "mergeKeys").iter().filter_map(Node::text));
        for more in generators.flatten() {
            let agrees = |own: &Parameters| {
                keys.iter().all(|&key| own.values.get(key).is_some_and(|it| more.values.get(key) == Some(it)))
            };
            all.iter_mut().filter(|own| agrees(own)).for_each(|own| own.values.extend(more.values.clone()));
        }
        all
    }

    fn of_git(&self, git: &Node, outer: &Parameters) -> Vec<Parameters> {
        let are_files = git.get("files").is_some();
        let patterns = |excludes: bool| {
            let all = items(git, if are_files { "files" } else { "directories" }).iter();
            let own = all.filter(|it| (text(it, "exclude") == Some("true")) == excludes);
            // For files, a `*` crosses directories.
            Vec::from_iter(own.filter_map(|it| glob(&outer.known(text(it, "path")?)?, !are_files)))
        };
        let (wanted, unwanted) = (patterns(false), patterns(true));
        if wanted.is_empty() {
            return vec![outer.clone()];
        }
        let is_wanted =
            |path: &&str| wanted.iter().any(|it| it.is_match(path)) && !unwanted.iter().any(|it| it.is_match(path));
        let found = super::roots(self.unit, self.set.file).into_iter().find_map(|root| {
            let files = self.unit.under(root).filter_map(|file| below(file.path(), root));
            let paths = if are_files { BTreeSet::from_iter(files) } else { files.flat_map(ancestors).collect() };
            Some((root, Vec::from_iter(paths.into_iter().filter(is_wanted)))).filter(|(_, paths)| !paths.is_empty())
        });
        let Some((root, paths)) = found else { return Vec::new() };
        let prefix = text(git, "pathParamPrefix").map_or_else(|| "path".to_owned(), |own| format!("{own}.path"));
        let mut all = Vec::new();
        for path in paths {
            let mut own = outer.clone();
            if !are_files {
                describe(path, &prefix, &mut own);
                all.push(own);
                continue;
            }
            describe(parent(path), &prefix, &mut own);
            own.set(format!("{prefix}.filename"), file_name(path));
            let documents = self.unit.find(&format!("{root}/{path}")).and_then(|file| self.unit.yaml(file.id()));
            let Some(documents) = documents else { continue };
            match documents.first() {
                Some(Node { kind: Kind::List(items), .. }) => all.extend(items.iter().map(|item| with(&own, item))),
                Some(content) => all.push(with(&own, content)),
                None => all.push(own),
            }
        }
        all
    }
}

fn with(outer: &Parameters, node: &Node) -> Parameters {
    let mut own = outer.clone();
    flatten(node, "", &mut own);
    own
}

/// A directory's parameters, under their names in both kinds of template.
fn describe(directory: &str, prefix: &str, into: &mut Parameters) {
    let normalised = file_name(directory).to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "-");
    for (key, value) in [("", directory), (".path", directory), (".basename", file_name(directory))] {
        into.set(format!("{prefix}{key}"), value);
    }
    into.set(format!("{prefix}.basenameNormalized"), normalised);
    for (index, segment) in directory.split('/').enumerate() {
        into.set(format!("{prefix}[{index}]"), segment);
        into.set(format!("{prefix}.segments.{index}"), segment);
    }
}
