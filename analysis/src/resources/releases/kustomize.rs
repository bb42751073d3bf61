//! Kustomize's `helmCharts`.

use renderlint_parser::yaml::Node;

use super::manifests::{Manifests, Object, items, text};
use super::{Layer, Release, chart_at};
use crate::paths::{join, parent};
use crate::tracker::Tracker;

pub(super) fn releases(manifests: &Manifests<'_>) -> Vec<Release> {
    let entries = manifests
        .kustomizations
        .iter()
        .flat_map(|it| items(&it.root, "helmCharts").iter().map(move |entry| (it, entry)));
    entries.filter_map(|(kustomization, entry)| release(manifests.unit, kustomization, entry)).collect()
}

fn release(unit: &Tracker<'_>, kustomization: &Object, entry: &Node) -> Option<Release> {
    let (directory, name) = (parent(unit.path(kustomization.file)), text(entry, "name")?);
    let home = join(directory, text(&kustomization.root, "helmGlobals.chartHome").unwrap_or("charts"));
    let pulled = text(entry, "repo").and(text(entry, "version")).map(|version| format!("{name}-{version}/{name}"));
    let chart = chart_at(unit, &home, pulled.as_deref().unwrap_or(name))?;
    let file = |node: &Node| Some(Layer::file(unit, &join(directory, node.text()?), kustomization.at(node)));
    let inline = entry.get("valuesInline").map(|node| Layer::of(kustomization.file, node));
    let given = entry.get("valuesFile").and_then(file);
    let first = match text(entry, "valuesMerge") {
        Some("replace") if inline.is_some() => [inline, None],
        // The file wins, and that is the chart's own unless another is named.
        Some("merge") => {
            [inline, given.or_else(|| Some(Layer::File(unit.find(&format!("{chart}/values.yaml"))?.id())))]
        }
        _ => [given, inline],
    };
    let layers = first.into_iter().flatten().chain(items(entry, "additionalValuesFiles").iter().filter_map(file));
    Some(Release::new(text(entry, "releaseName").unwrap_or(name), kustomization.at(entry), chart, layers.collect()))
}
