//! Nomad's `template` blocks, in jobs and in nomad-pack's packs.
//!
//! A block's text is rendered twice: by HCL or the pack, and then by consul-template. `layers` takes the first output
//! apart for the second render, and `block` judges where the result goes.

mod block;
mod engines;
mod job;
mod layers;
mod pack;
mod variables;

use super::{Host, Project};
use crate::cache_key::CacheKey;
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
    load,
    recognises,
    analyse_alone,
};

struct Specifications {
    /// Files that may be jobs. Only their text tells.
    jobs: Vec<FileId>,
    packs: Vec<Pack>,
}

fn load(unit: &Unit<'_>) -> Vec<Box<dyn Project>> {
    let files = || unit.files();
    let jobs = files().filter(|file| has_extension(file.path(), HOST.sources)).map(DirEntry::id).collect();
    let packs = files().filter(|file| file_name(file.path()) == "metadata.hcl");
    let packs = packs.map(|file| parent(file.path())).inspect(|pack| unit.want(format!("{pack}/templates/")));
    let packs = packs.map(|pack| Pack::at(unit, pack)).collect();
    vec![Box::new(Specifications { jobs, packs })]
}

impl Project for Specifications {
    fn units(&self) -> usize {
        self.jobs.len() + self.packs.len()
    }

    fn key(&self, index: usize) -> CacheKey {
        CacheKey::of((self.jobs.get(index), index.checked_sub(self.jobs.len()).map(|pack| &self.packs[pack])))
    }

    fn run(&self, index: usize, unit: &Unit<'_>) {
        match self.jobs.get(index) {
            Some(&file) => job::run(unit, file),
            None => self.packs[index - self.jobs.len()].run(unit),
        }
    }

    fn claims(&self, file: &File) -> bool {
        self.packs.iter().any(|pack| pack.templates.contains(&file.id()))
    }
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
