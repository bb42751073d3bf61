//! Flux's HelmReleases.

use renderlint_parser::yaml::{Node, Scalar};

use super::manifests::{Manifests, Object, at_keys, items, text};
use super::{Layer, Release, chart_at, roots};
use crate::paths::{self, file_name, join, parent};

const GROUP: &str = "helm.toolkit.fluxcd.io/";

pub(super) fn releases(manifests: &Manifests<'_>) -> Vec<Release> {
    let all = Vec::from_iter(manifests.of_kind(GROUP, "HelmRelease"));
    let names_chart =
        |it: &Object| text(&it.root, "spec.chart.spec.chart").or(text(&it.root, "spec.chartRef.name")).is_some();
    let (bases, patches): (Vec<&Object>, Vec<&Object>) = all.into_iter().partition(|it| names_chart(it));
    // An overlay's patch repeats the kind and name of the release that it changes.
    let base_of =
        |patch: &Object| nearest(manifests, patch, bases.iter().copied().filter(|it| it.name() == patch.name()));
    let mut releases = Vec::new();
    for &base in &bases {
        let own =
            Vec::from_iter(patches.iter().filter(|patch| base_of(patch).is_some_and(|it| std::ptr::eq(it, base))));
        if own.is_empty() {
            releases.extend(release(manifests, base, None));
        }
        releases.extend(own.into_iter().filter_map(|patch| release(manifests, base, Some(patch))));
    }
    releases
}

fn nearest<'o>(manifests: &Manifests<'_>, to: &Object, all: impl Iterator<Item = &'o Object>) -> Option<&'o Object> {
    all.max_by_key(|it| paths::closeness(manifests.unit.path(it.file), manifests.unit.path(to.file)))
}

fn release(manifests: &Manifests<'_>, base: &Object, patch: Option<&Object>) -> Option<Release> {
    let (unit, last) = (manifests.unit, patch.unwrap_or(base));
    // A patch replaces a list, and is merged into a map.
    let owner = |path| patch.filter(|patch| at_keys(&patch.root, path).is_some()).unwrap_or(base);
    let (holder, spec) = match text(&base.root, "spec.chartRef.name") {
        Some(name) => {
            let charts =
                manifests.of_kind("source.toolkit.fluxcd.io/", "HelmChart").filter(|it| it.name() == Some(name));
            nearest(manifests, base, charts).and_then(|chart| Some((chart, chart.root.get("spec")?)))?
        }
        None => (base, at_keys(&base.root, "spec.chart.spec")?),
    };
    // From a Helm repository comes a published chart, whose name is no path.
    let path = text(spec, "chart").filter(|_| text(spec, "sourceRef.kind") != Some("HelmRepository"))?;
    let in_root = |root| Some((root, chart_at(unit, root, &format!("./{path}"))?));
    let (root, chart) = roots(unit, base.file).into_iter().find_map(in_root)?;

    let patched = patch.and_then(|patch| Some((patch, at_keys(&patch.root, "spec.chart.spec.valuesFiles")?.items())));
    let (holder, files) = patched.unwrap_or((holder, items(spec, "valuesFiles")));
    let file = |node: &Node| Some(Layer::file(unit, &join(root, &format!("./{}", node.text()?)), holder.at(node)));
    let mut layers = Vec::from_iter(files.iter().filter_map(file));
    let from = owner("spec.valuesFrom");
    let (aimed, whole): (Vec<_>, Vec<_>) =
        items(&from.root, "spec.valuesFrom").iter().partition(|it| it.get("targetPath").is_some());
    layers.extend(whole.into_iter().map(|it| referenced(manifests, last, it).unwrap_or(Layer::Unknown(from.at(it)))));
    let inline = [Some(base), patch].into_iter().flatten();
    layers.extend(inline.filter_map(|it| Some(Layer::of(it.file, at_keys(&it.root, "spec.values")?))));
    for reference in aimed {
        let value = referenced(manifests, last, reference).unwrap_or(Layer::Unknown(from.at(reference)));
        layers.push(value.at_path(text(reference, "targetPath")?, from.at(reference)));
    }
    let name = at_keys(&last.root, "metadata.name")?;
    layers.extend(manifests.may_be_patched(base).then_some(Layer::Unknown(last.at(name))));
    // A Flux Kustomization substitutes variables in all that it applies.
    let substituted = |at, scalar: &Scalar| scalar.text.contains("${").then_some(Layer::Unknown(at));
    let layers = layers.into_iter().map(|layer| layer.rewritten(&substituted)).collect();
    Some(Release { replaces_defaults: !files.is_empty(), ..Release::new(name.text()?, last.at(name), chart, layers) })
}

/// What an item of `valuesFrom` stands for, if that is in the repository.
fn referenced(manifests: &Manifests<'_>, release: &Object, reference: &Node) -> Option<Layer> {
    let (unit, name) =
        (manifests.unit, text(reference, "name").filter(|_| text(reference, "kind") == Some("ConfigMap"))?);
    let (key, is_one_value) =
        (text(reference, "valuesKey").unwrap_or("values.yaml"), reference.get("targetPath").is_some());
    let generator = |it: &'_ Object| {
        items(&it.root, "configMapGenerator").iter().find(|it| text(it, "name") == Some(name)).cloned()
    };
    let written = manifests.of_kind("v1", "ConfigMap").filter(|it| it.name() == Some(name));
    let all = Vec::from_iter(written.chain(manifests.kustomizations.iter().filter(|it| generator(it).is_some())));
    let directory = |it: &Object| parent(unit.path(it.file));
    let shared =
        |it: &Object| paths::ancestors(unit.path(release.file)).position(|own| paths::is_within(directory(it), own));
    let closest = all.iter().map(|it| shared(it)).min()?;
    // Where each cluster has its own, none is this release's.
    let [found] = Vec::from_iter(all.into_iter().filter(|it| shared(it) == closest))[..] else { return None };
    let Some(generator) = generator(found) else {
        let string = found.root.get("data")?.get(key)?;
        let value = string.text().filter(|_| is_one_value).map(|text| Layer::flag(found.at(string), text, false));
        return Some(value.unwrap_or_else(|| Layer::embedded(unit, found.file, string)));
    };
    items(&generator, "files").iter().filter(|_| !is_one_value).find_map(|node| {
        let entry = node.text()?;
        let (own, path) = entry.split_once('=').unwrap_or((file_name(entry), entry));
        (own == key).then(|| Layer::file(unit, &join(directory(found), path), found.at(node)))
    })
}
