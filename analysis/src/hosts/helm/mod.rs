//! Helm.
//!
//! `charts` finds the charts and what each depends on. Each is then one `Run`, which renders its templates with the
//! built-in `objects` and the chart's `values` as the dot. `names` notes what they read in vain, `signs` weighs it,
//! `confirm` tries it, and `faults` reports it. A template is rendered again for each of the chart's `environments`
//! that no earlier one of its `renders` stands for.

mod arguments;
mod charts;
mod confirm;
mod deployed;
mod environments;
mod faults;
mod files;
mod functions;
mod hooks;
mod ignore;
mod layers;
mod names;
mod objects;
mod preview;
mod references;
mod renders;
mod run;
mod schema;
mod signs;
mod values;

use renderlint_parser::ast::Name;

use super::{Host, Project};
use crate::cache_key::CacheKey;
use crate::paths::has_extension;
use crate::unit::Unit;
use crate::{File, FileId};
use charts::{Chart, Charts};
use run::Run;

pub(super) static HOST: Host = Host {
    id: "helm",
    marks: &["Chart.yaml"],
    templates: &["tpl"],
    sources: &["yaml", "yml"],
    definitions: &[
        ("/templates/", "set in a template"),
        ("/Chart.yaml", "the chart's metadata"),
        ("/values.yaml", "a values file, which a release's values beat"),
        ("", "a release's value, which beats the chart's defaults"),
    ],
    load,
    recognises,
    analyse_alone,
};

fn load(unit: &Unit<'_>) -> Vec<Box<dyn Project>> {
    let charts = Charts::load(unit);
    if charts.all.is_empty() { Vec::new() } else { vec![Box::new(charts)] }
}

impl Project for Charts {
    fn units(&self) -> usize {
        self.all.len()
    }

    fn key(&self, index: usize) -> CacheKey {
        let chart = &self.all[index];
        let others = self
            .in_reach(chart)
            .into_iter()
            .map(|other| (&other.directory, other.is_library, &other.partials, &other.values));
        let links = [&chart.dependencies, &chart.parents].map(|links| {
            Vec::from_iter(links.iter().map(|link| (&self.all[link.chart].directory, &link.key, link.is_local)))
        });
        let own = (chart.manifest, &chart.name, chart.is_library, &chart.templates, &chart.values);
        CacheKey::of((own, links, Vec::from_iter(others), self.environments(chart)))
    }

    fn run(&self, index: usize, unit: &Unit<'_>) {
        let chart = &self.all[index];
        // Of a packed chart, only what the project gives it is checked.
        if chart.archive.is_none() || !chart.is_library && !chart.parents.is_empty() {
            Run::new(unit, self, chart).render(unit);
        }
    }

    fn environments(&self, index: usize, _: &Unit<'_>) -> Vec<Name> {
        Self::environments(self, &self.all[index]).iter().map(|it| it.name().clone()).collect()
    }

    fn owner(&self, file: FileId) -> Option<usize> {
        self.all.iter().position(|chart| chart.templates.contains(&file))
    }

    fn claims(&self, file: &File) -> bool {
        self.claimed.contains(&file.id())
    }
}

fn recognises(file: &File, named: bool) -> Option<u8> {
    const SIGNS: [&str; 5] = [".Values", ".Release.", ".Chart.", "include \"", "define \""];
    let is_sign = |action: &str| {
        action.split_once("}}").is_some_and(|(inside, _)| SIGNS.iter().any(|sign| inside.contains(sign)))
    };
    let may_be_template = named && has_extension(file.path(), &["yaml", "yml", "tpl", "txt"]);
    (may_be_template && file.text().split("{{").skip(1).any(is_sign)).then_some(50)
}

fn analyse_alone(unit: &Unit<'_>, file: FileId) {
    Run::new(unit, &Charts::default(), &Chart { templates: vec![file], ..Chart::default() }).render(unit);
}
