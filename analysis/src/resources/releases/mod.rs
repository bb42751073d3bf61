//! The Helm releases that a repository declares: which chart each installs, and with which values.

mod argo;
mod flux;
mod generators;
mod kustomize;
mod layer;
mod manifests;
pub(crate) mod parameters;
mod terraform;

use renderlint_parser::ast::Name;

pub(crate) use layer::Layer;
use manifests::Manifests;
pub(crate) use manifests::watch_others;

use crate::ordered::OrderedMap;
use crate::paths::{ancestors, join};
use crate::tracker::Tracker;
use crate::{FileId, Location};

#[derive(Clone, Hash)]
pub(crate) struct Release {
    pub name: Name,
    /// Where it is declared.
    pub at: Location,
    /// The chart's directory.
    pub chart: String,
    /// A later one wins.
    pub layers: Vec<Layer>,
    /// The layers take the place of the chart's `values.yaml`.
    pub replaces_defaults: bool,
}

impl Release {
    pub fn new(name: impl Into<Name>, at: Location, chart: String, layers: Vec<Layer>) -> Self {
        Self { name: name.into(), at, chart, layers, replaces_defaults: false }
    }

    /// Whether we have all of its values, so that a key which they lack is missing.
    pub fn is_whole(&self) -> bool {
        !self.layers.iter().any(|layer| matches!(layer, Layer::Unknown(_)))
    }
}

/// Those of the charts in the repository. `is_template` tells the files that are no manifests until they are rendered.
pub(crate) fn find(unit: &Tracker<'_>, is_template: &dyn Fn(FileId) -> bool) -> Vec<Release> {
    let manifests = Manifests::read(unit, is_template);
    let all = [
        argo::releases(&manifests),
        flux::releases(&manifests),
        kustomize::releases(&manifests),
        terraform::releases(unit),
        super::helmfile::releases(unit),
    ];
    let mut by_name = OrderedMap::<_, Vec<Release>>::default();
    for release in all.into_iter().flatten() {
        by_name.entry((release.chart.clone(), release.name.clone())).or_default().push(release);
    }
    by_name.into_values().flat_map(|namesakes| told_apart(unit, namesakes)).collect()
}

/// One release in several clusters has one name. Each is given the part of its file's path that the others lack.
fn told_apart(unit: &Tracker<'_>, mut all: Vec<Release>) -> Vec<Release> {
    if all.len() < 2 {
        return all;
    }
    let parts = |release: &Release| {
        let path = unit.path(release.at.file);
        Vec::from_iter(path.rsplit_once('.').map_or(path, |(stem, _)| stem).split('/'))
    };
    let paths = Vec::from_iter(all.iter().map(parts));
    let mut counts = OrderedMap::<Name, usize>::default();
    for (release, path) in all.iter_mut().zip(&paths) {
        let is_own =
            |part: &&str| !part.starts_with(release.name.as_str()) && !paths.iter().all(|it| it.contains(part));
        let directories = Vec::from_iter(path[..path.len() - 1].iter().copied().filter(is_own));
        let stem = path.last().copied().filter(|stem| !paths.iter().all(|it| it.contains(stem)));
        let own = if directories.is_empty() { Vec::from_iter(stem) } else { directories };
        let name = Name::from([&own[..], &[release.name.as_str()]].concat().join("/"));
        let count = counts.entry(name.clone()).or_default();
        *count += 1;
        release.name = if *count == 1 { name } else { format!("{name}#{count}").into() };
    }
    all
}

/// The directory at `path`, if it holds a chart.
pub(crate) fn chart_at(unit: &Tracker<'_>, directory: &str, path: &str) -> Option<String> {
    let chart = join(directory, path);
    unit.find(&format!("{chart}/Chart.yaml")).map(|_| chart)
}

/// The directories that may be the top of the repository which holds a file, the likeliest first. A snapshot may hold
/// several repositories, or a part of one.
fn roots<'a>(unit: &Tracker<'a>, file: FileId) -> Vec<&'a str> {
    let mut all = Vec::from_iter(ancestors(unit.path(file)));
    let top = all.iter().position(|directory| unit.holds_all(directory)).unwrap_or(all.len() - 1);
    all[..=top].reverse();
    all
}
