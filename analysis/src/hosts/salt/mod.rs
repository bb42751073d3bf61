//! Salt.
//!
//! `layout` finds the state and pillar trees. Each top-level directory of states is then a `StateRender`: its state
//! files are rendered in a `Context`, `states` reads the result back as YAML, and `sinks` makes sites of those that
//! write a file.

mod data;
mod edits;
mod engine;
mod filters;
mod grains;
mod layout;
mod modules;
mod pillar;
mod references;
mod renderer;
mod run;
mod scope;
mod sinks;
mod states;
mod steps;
mod top;
mod unread;
mod writes;

use renderlint_parser::ast::Name;

use super::{Host, Project};
use crate::cache_key::CacheKey;
use crate::paths::{below, has_extension, parent};
use crate::unit::Unit;
use crate::{File, FileId};
use layout::Layout;
use run::StateRender;

pub(super) static HOST: Host = Host {
    id: "salt",
    marks: &["top.sls", "pillar", "pillar.example", "FORMULA", "*.sls"],
    templates: super::JINJA,
    sources: &["sls", "yaml"],
    definitions: &[
        ("pillar", "pillar data, of which a later file of the top file wins"),
        ("defaults.", "a formula's default, which pillar data beats"),
    ],
    load,
    recognises,
    analyse_alone,
};

/// State trees, and the pillar that they share.
#[derive(Default)]
struct Deployment {
    layout: Layout,
    pillar: pillar::Index,
}

fn load(unit: &Unit<'_>) -> Vec<Box<dyn Project>> {
    let deployment = |layout| Deployment { pillar: pillar::Index::load(unit, &layout), layout };
    layout::find(unit).into_iter().map(|layout| Box::new(deployment(layout)) as _).collect()
}

impl Project for Deployment {
    fn units(&self) -> usize {
        self.layout.parts.len() + self.layout.pillars.len()
    }

    fn key(&self, index: usize) -> CacheKey {
        let Layout { roots, pillars, parts } = &self.layout;
        CacheKey::of((roots, pillars, parts.get(index).ok_or_else(|| index - parts.len())))
    }

    fn run(&self, index: usize, unit: &Unit<'_>) {
        match self.layout.parts.get(index) {
            Some(part) => StateRender::new(unit, self, &part.root).check_states(part),
            None => {
                let root = &self.layout.pillars[index - self.layout.parts.len()];
                StateRender::new(unit, self, root).check_pillar();
            }
        }
    }

    fn environments(&self, _: usize, _: &Unit<'_>) -> Vec<Name> {
        self.pillar.environments()
    }

    fn claims(&self, file: &File) -> bool {
        self.layout.parts.iter().any(|part| part.directory != part.root && part.holds(file.path()))
            || self.layout.pillars.iter().any(|root| below(file.path(), root).is_some())
            || layout::is_sls(file.path())
    }
}

/// Plain Jinja is Ansible's, unless the user named the file and it uses what only Salt has.
fn recognises(file: &File, named: bool) -> Option<u8> {
    const OWN: [&str; 7] = ["salt['", "salt[\"", "pillar[", "pillar.get", "grains[", "grains.get", "import_yaml"];
    let has_own_words = || {
        let mut tags = file.text().split("{{").skip(1).chain(file.text().split("{%").skip(1));
        tags.any(|rest| OWN.iter().any(|word| rest.split('}').next().is_some_and(|tag| tag.contains(word))))
    };
    let is_prose = has_extension(file.path(), &["md", "rst", "py", "rs", "html"]);
    (named && !is_prose && has_own_words()).then_some(70)
}

fn analyse_alone(unit: &Unit<'_>, file: FileId) {
    let directory = parent(unit.path(file));
    StateRender::new(unit, &Deployment::default(), directory).check_unlinked(file);
}
