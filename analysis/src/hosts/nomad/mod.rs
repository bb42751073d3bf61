//! Nomad's `template` blocks, in jobs and in nomad-pack's packs.
//!
//! A block's text is rendered twice: by HCL or the pack, and then by consul-template. `layers` takes the first output
//! apart for the second render, and `block` judges where the result goes.

mod block;
mod engines;
mod job;
mod layers;
mod pack;
mod scope;
mod variables;

use super::{Host, Independent, Project};
use crate::paths::{file_name, has_extension, parent};
use crate::tracker::DirEntry;
use crate::unit::Unit;
use crate::{File, FileId};
use pack::Pack;

pub(super) static HOST: Host = Host {
    id: "nomad",
    marks: &["*.hcl", "*.nomad"],
    templates: &["tpl"],
    sources: &["nomad", "hcl", "job"],
    definitions: &[("variables.hcl", "a pack's default, which a variables file or `--var` beats")],
    load,
    recognises,
    analyse_alone,
};

fn load(unit: &Unit<'_>) -> Vec<Box<dyn Project>> {
    let files = || unit.files();
    // Only their text tells which are jobs.
    let jobs = files().filter(|file| has_extension(file.path(), HOST.sources)).map(DirEntry::id).collect();
    let packs = files().filter(|file| file_name(file.path()) == "metadata.hcl");
    let packs = packs.map(|file| parent(file.path())).inspect(|pack| unit.want(format!("{pack}/templates/")));
    let packs = packs.map(|pack| Pack::at(unit, pack)).collect();
    let jobs = Independent { units: jobs, run: |file, unit| job::run(unit, *file), claims: |_, _| false };
    let packs = Independent { units: packs, run: Pack::run, claims: |pack, file| pack.templates.contains(&file.id()) };
    vec![Box::new(jobs), Box::new(packs)]
}

fn recognises(file: &File, named: bool) -> Option<u8> {
    (named && file.path().ends_with(".nomad.tpl") && file.text().contains("[[")).then_some(80)
}

fn analyse_alone(unit: &Unit<'_>, file: FileId) {
    match has_extension(unit.file(file).path(), HOST.templates) {
        true => Pack { templates: vec![file], ..Pack::default() }.run(unit),
        false => job::run(unit, file),
    }
}
