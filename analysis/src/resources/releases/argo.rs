//! Argo CD's Applications and ApplicationSets.

use renderlint_parser::yaml::{Node, Scalar};
use renderlint_parser::{Embedding, Source};

use super::generators::{Generators, glob};
use super::manifests::{Manifests, Object, at_keys, items, text};
use super::parameters::{Parameters, UNKNOWN};
use super::{Layer, Release, chart_at, roots};
use crate::paths::{join, parent};
use crate::tracker::Tracker;
use crate::{Location, limits};

const GROUP: &str = "argoproj.io/";

/// One of an Application's sources.
#[derive(Clone)]
struct Application<'a> {
    unit: &'a Tracker<'a>,
    object: &'a Object,
    /// The object, or an ApplicationSet's template.
    body: &'a Node,
    source: &'a Node,
    /// `None` outside an ApplicationSet, where a tag is just text.
    parameters: Option<Parameters>,
}

fn sources(body: &Node) -> impl Iterator<Item = &Node> {
    // `sources` takes the place of `source`.
    let several = items(body, "spec.sources");
    let all = several.iter().chain(at_keys(body, "spec.source").filter(|_| several.is_empty()));
    all.filter(|source| ["chart", "plugin", "kustomize", "directory"].iter().all(|key| source.get(key).is_none()))
}

pub(super) fn releases(manifests: &Manifests<'_>) -> Vec<Release> {
    let (unit, mut all) = (manifests.unit, Vec::new());
    for object in manifests.of_kind(GROUP, "Application").chain(manifests.of_kind(GROUP, "ApplicationSet")) {
        let template = at_keys(&object.root, "spec.template");
        let mut generated = match template {
            Some(_) => Generators { unit, set: object }.all().into_iter().map(Some).collect(),
            None => vec![None],
        };
        if generated.len() > limits::RELEASES.most {
            generated.pop();
            unit.past(limits::RELEASES, object.at(&object.root));
        }
        let body = template.unwrap_or(&object.root);
        let is_patch =
            |other: &Object| other.name() == object.name() && sources(&other.root).any(|it| it.get("path").is_none());
        let is_patched = manifests.may_be_patched(object)
            || at_keys(&object.root, "spec.templatePatch").is_some()
            || manifests.of_kind(GROUP, "Application").any(|other| !std::ptr::eq(other, object) && is_patch(other));
        for parameters in generated {
            for source in sources(body) {
                let application = Application { unit, object, body, source, parameters: parameters.clone() };
                for mut release in application.releases() {
                    release.layers.extend(is_patched.then_some(Layer::Unknown(release.at)));
                    all.push(release);
                }
            }
        }
    }
    all
}

impl Application<'_> {
    /// With `UNKNOWN` around the key of each parameter that is not known.
    fn fill(&self, text: &str) -> Option<String> {
        self.parameters.as_ref().map_or_else(|| Some(text.to_owned()), |it| Some(it.fill(text)?.text))
    }

    fn known(&self, text: &str) -> Option<String> {
        self.fill(text).filter(|text| !text.contains(UNKNOWN))
    }

    /// For each file that a path with unknown parameters can be, the source with those known.
    fn matching(&self, pattern: &str) -> Vec<Self> {
        let Some((parameters, (start, _))) = self.parameters.as_ref().zip(pattern.split_once(UNKNOWN)) else {
            return Vec::new();
        };
        let all = self.unit.under(parent(start)).filter_map(|file| parameters.matching(pattern, file.path()));
        all.map(|parameters| Self { parameters: Some(parameters), ..self.clone() }).collect()
    }

    fn releases(&self) -> Vec<Release> {
        let Some(path) = text(self.source, "path").and_then(|path| self.fill(path)) else { return Vec::new() };
        let in_root = |root: &str| {
            let manifest = join(root, &format!("./{path}/Chart.yaml"));
            let found = if path.contains(UNKNOWN) { self.matching(&manifest) } else { vec![self.clone()] };
            let all = Vec::from_iter(found.iter().flat_map(|it| it.in_root(root)));
            Some(all).filter(|all| !all.is_empty())
        };
        roots(self.unit, self.object.file).into_iter().find_map(in_root).unwrap_or_default()
    }

    fn in_root(&self, root: &str) -> Vec<Release> {
        let path = text(self.source, "path").and_then(|path| self.known(path));
        let Some(chart) = path.and_then(|path| chart_at(self.unit, root, &format!("./{path}"))) else {
            return Vec::new();
        };
        // Which files go together is unknown, so each path is followed alone.
        let paths = items(self.source, "helm.valueFiles").iter().filter_map(|file| self.path_of(file, root, &chart));
        let mut guessed: Vec<Self> = Vec::new();
        for found in paths.flat_map(|path| self.matching(&path)) {
            if guessed.iter().all(|known| known.parameters != found.parameters) {
                guessed.push(found);
            }
        }
        if guessed.is_empty() {
            return vec![self.release(root, chart)];
        }
        let release = |it: &Self| {
            let mut release = it.release(root, chart.clone());
            release.layers.push(Layer::Unknown(release.at));
            release
        };
        guessed.iter().map(release).collect()
    }

    /// `$name/` and `/` stand for the top of a repository.
    fn path_of(&self, file: &Node, root: &str, chart: &str) -> Option<String> {
        let path = self.fill(file.text()?).filter(|path| !path.contains("://"))?;
        Some(match path.split_once('/') {
            Some((first, rest)) if first.is_empty() || first.starts_with('$') => join(root, &format!("./{rest}")),
            _ => join(chart, &path),
        })
    }

    fn value_files(&self, root: &str, chart: &str) -> Vec<Layer> {
        let may_be_missing = text(self.source, "helm.ignoreMissingValueFiles") == Some("true");
        let mut layers = Vec::new();
        for file in items(self.source, "helm.valueFiles") {
            let at = self.object.at(file);
            let Some(path) = self.path_of(file, root, chart).filter(|path| !path.contains(UNKNOWN)) else {
                layers.push(Layer::Unknown(at));
                continue;
            };
            if let Some(((start, _), glob)) = path.split_once(['*', '?', '[']).zip(glob(&path, true)) {
                let found = self.unit.under(parent(start)).filter(|file| glob.is_match(file.path()));
                layers.extend(found.map(|file| Layer::File(file.id())));
            } else if self.unit.find(&path).is_some()
                || !may_be_missing
                || file.text().is_some_and(|it| it.starts_with('$'))
            {
                layers.push(Layer::file(self.unit, &path, at));
            }
        }
        layers
    }

    fn inline_values(&self) -> Option<Layer> {
        let (unit, file) = (self.unit, self.object.file);
        let unknown = |at, scalar: &Scalar| scalar.text.contains(UNKNOWN).then_some(Layer::Unknown(at));
        if let Some(object) = at_keys(self.source, "helm.valuesObject") {
            let filled =
                |at, scalar: &Scalar| {
                    let text = scalar.text.contains("{{").then(|| self.known(&scalar.text))?;
                    Some(text.map_or(Layer::Unknown(at), |text| {
                        Layer::scalar(at, text, renderlint_parser::yaml::Style::Double)
                    }))
                };
            return Some(Layer::of(file, object).rewritten(&filled));
        }
        let string = at_keys(self.source, "helm.values")?;
        let Some(parameters) = &self.parameters else { return Some(Layer::embedded(unit, file, string)) };
        let is_readable = |text: &str| !text.contains(UNKNOWN) || renderlint_parser::yaml::parse(text).is_ok();
        Some(match parameters.fill(string.text()?).filter(|filled| is_readable(&filled.text)) {
            Some(filled) => {
                let yaml = Source { text: &filled.text, anchors: &filled.anchors, embedding: Embedding::File };
                Layer::embedded_as(unit, file, string, yaml).rewritten(&unknown)
            }
            None => Layer::Unknown(self.object.at(string)),
        })
    }

    fn parameter(&self, parameter: &Node) -> Layer {
        let at = |key| self.object.at(parameter.get(key).unwrap_or(parameter));
        let Some(name) = text(parameter, "name").and_then(|name| self.known(name)) else {
            return Layer::Unknown(at("name"));
        };
        // Argo CD expands its build environment here.
        let value = parameter.get("value").and_then(|it| self.known(it.text()?)).filter(|it| !it.contains("ARGOCD_"));
        let is_string = text(parameter, "forceString") == Some("true");
        let value = value.map_or(Layer::Unknown(at("value")), |text| Layer::flag(at("value"), &text, is_string));
        value.at_path(&name, at("name"))
    }

    fn release(&self, root: &str, chart: String) -> Release {
        let mut layers = self.value_files(root, &chart);
        let last_file = layers.iter().rev().find_map(|it| if let Layer::File(file) = it { Some(*file) } else { None });
        layers.extend(self.inline_values());
        let parameters = ["helm.parameters", "helm.fileParameters"].into_iter().flat_map(|key| items(self.source, key));
        layers.extend(parameters.map(|parameter| self.parameter(parameter)));
        let name = at_keys(self.body, "metadata.name");
        let at: Location = self.object.at(name.unwrap_or(self.source));
        let by_file = || Some(crate::paths::below(self.unit.path(last_file?), root)?.to_owned());
        let name = name.and_then(|name| self.known(name.text()?)).or_else(by_file);
        Release::new(name.as_deref().or(self.object.name()).unwrap_or("application"), at, chart, layers)
    }
}
