//! The sets of values that a chart is installed with. No two of them meet in one render.

use std::hash::{Hash, Hasher};

use renderlint_parser::ast::Name;
use rustc_hash::{FxHashMap, FxHashSet};

use super::charts::{Chart, Charts, Link, MAX_ANCESTORS};
use crate::paths::{ancestors, file_name, is_within};
use crate::resources::releases::{self, Layer, Release};
use crate::tracker::Tracker;
use crate::{FileId, Location, ValuesFiles, limits};

#[derive(Clone)]
pub(super) struct Environment<'c> {
    pub release: &'c Release,
    /// From the chart up to the one that the release installs, nearest first.
    pub through: Vec<&'c Link>,
}

impl Environment<'_> {
    pub fn name(&self) -> &Name {
        &self.release.name
    }

    /// Where the release's values hold the chart's.
    pub fn keys(&self) -> Vec<&str> {
        self.through.iter().rev().map(|link| link.key.as_str()).collect()
    }
}

impl Hash for Environment<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.release, self.keys()).hash(hasher);
    }
}

impl Charts {
    /// The chart's own, and those of the charts that it is installed with.
    pub fn environments<'c>(&'c self, chart: &'c Chart) -> Vec<Environment<'c>> {
        let mut all = Vec::new();
        self.add_environments(chart, Vec::new(), &mut all);
        all
    }

    fn add_environments<'c>(&'c self, top: &'c Chart, through: Vec<&'c Link>, all: &mut Vec<Environment<'c>>) {
        all.extend(top.releases.iter().map(|release| Environment { release, through: through.clone() }));
        for link in top.parents.iter().filter(|_| through.len() < MAX_ANCESTORS) {
            self.add_environments(&self.all[link.chart], [&through[..], &[link]].concat(), all);
        }
    }
}

/// Gives each chart the releases that install it. It must come last in the loading.
pub(super) fn assign(unit: &Tracker<'_>, charts: &mut [Chart]) {
    let templates: FxHashSet<FileId> = charts.iter().flat_map(|chart| &chart.templates).copied().collect();
    let is_template = |file| templates.contains(&file);
    let mut all = Vec::from_iter(unit.policy.settings.values_files.iter().flat_map(|it| configured(unit, charts, it)));
    all.extend(releases::find(unit, &is_template));
    releases::watch_others(unit, &is_template);
    let positions: FxHashMap<String, usize> = charts.iter().map(|chart| chart.directory.clone()).zip(0..).collect();
    for release in all {
        let Some(chart) = positions.get(&release.chart).map(|&position| &mut charts[position]) else { continue };
        if chart.releases.len() < limits::RELEASES.most {
            chart.releases.push(release);
        } else {
            unit.past(limits::RELEASES, release.at);
        }
    }
    for chart in charts.iter_mut().filter(|chart| chart.archive.is_none()) {
        let is_used = |file: FileId| {
            chart.releases.iter().flat_map(|it| &it.layers).any(|it| matches!(it, Layer::File(own) if *own == file))
        };
        let others = chart.values.iter().filter(|&&file| file_name(unit.path(file)) != "values.yaml" && !is_used(file));
        let release = |&file: &FileId| {
            // It may be meant to go with other files.
            let (at, name) = (Location::start_of(file), file_name(unit.path(file)));
            Release::new(name, at, chart.directory.clone(), vec![Layer::Unknown(at), Layer::File(file)])
        };
        let others = Vec::from_iter(others.map(release));
        chart.releases.extend(others);
    }
}

fn configured(unit: &Tracker<'_>, charts: &[Chart], values: &ValuesFiles) -> Vec<Release> {
    let installed = |place: &String| {
        let mut around = std::iter::once(place.as_str()).chain(ancestors(place));
        match around.find_map(|directory| charts.iter().find(|chart| chart.directory == directory)) {
            Some(chart) => vec![chart],
            None => {
                charts.iter().filter(|chart| is_within(&chart.directory, place) && chart.parents.is_empty()).collect()
            }
        }
    };
    let release = |chart: &Chart| {
        let manifest = Location::start_of(chart.manifest?);
        values.files.iter().for_each(|path| unit.want(path.clone()));
        let layers = Vec::from_iter(values.files.iter().map(|path| Layer::file(unit, path, manifest)));
        let at = if let Some(Layer::File(last)) = layers.last() { Location::start_of(*last) } else { manifest };
        Some(Release::new(values.name.as_str(), at, chart.directory.clone(), layers))
    };
    let mut all = Vec::from_iter(values.charts.iter().flat_map(installed).filter_map(release));
    all.dedup_by(|a, b| a.chart == b.chart);
    all
}
