//! chezmoi.
//!
//! A source directory is one unit. `names` reads each file's target and mode from its path, and `run` renders it with
//! the directory's `data`.

mod data;
mod directives;
mod functions;
mod names;
mod references;
mod run;

use std::collections::BTreeSet;

use super::{Host, Independent, Project};
use crate::paths::{below, file_name, join, parent};
use crate::unit::Unit;
use crate::{File, FileId};
use run::SourceRender;

pub(super) static HOST: Host = Host {
    id: "chezmoi",
    marks: &[".chezmoi*", "dot_*", "private_dot_*"],
    templates: &["tmpl"],
    sources: &["yaml"],
    definitions: &[
        ("/.chezmoidata", "a data file, which the configuration's data beats"),
        ("/.chezmoi.", "the configuration's data, which beats the data files"),
    ],
    load,
    recognises,
    analyse_alone,
};

fn load(unit: &Unit<'_>) -> Vec<Box<dyn Project>> {
    let (mut roots, mut moved) = (BTreeSet::new(), Vec::new());
    for file in unit.files() {
        let path = file.path();
        if file_name(path) == ".chezmoiroot" {
            let root = join(parent(path), unit.text(file.id()).unwrap_or_default().trim());
            moved.push((parent(path), root.clone()));
            roots.insert(root);
        } else if file_name(path) != ".chezmoiversion" {
            roots.extend(names::implied_root(path).map(str::to_owned));
        }
    }
    let is_left_behind =
        |root: &str| moved.iter().any(|(top, own)| (root == *top || below(root, top).is_some()) && root != own);
    let mut outermost: Vec<String> = Vec::new();
    for root in roots.into_iter().filter(|root| !is_left_behind(root)) {
        if outermost.iter().all(|outer| below(&root, outer).is_none()) {
            outermost.push(root);
        }
    }
    vec![Box::new(Independent {
        units: outermost,
        run: |root, unit| SourceRender::new(unit, root, unit.under(root).collect()).render(),
        claims: |root, file| file.path().ends_with(".tmpl") && below(file.path(), root).is_some(),
    })]
}

fn recognises(file: &File, named: bool) -> Option<u8> {
    const SIGNS: [&str; 4] = [".chezmoi.", "chezmoi:template:", "onepasswordRead ", "(bitwarden "];
    (named && file.path().ends_with(".tmpl") && SIGNS.iter().any(|sign| file.text().contains(sign))).then_some(80)
}

fn analyse_alone(unit: &Unit<'_>, file: FileId) {
    let file = unit.part_of(file);
    SourceRender::new(unit, parent(file.path()), Vec::new()).render_unplaced(file.id());
}
