//! Chef.
//!
//! `cookbooks` finds what there is. Each cookbook is then a `Run`, which follows Chef's two phases: the interpreter
//! runs recipes, where `resources` collects each block's properties and `custom` runs a custom resource's actions or
//! one of the `definitions`, and `converge` then turns the resources into sites and steps, in their order.

mod attributes;
mod classes;
mod commands;
mod converge;
mod cookbooks;
mod custom;
mod data_bags;
mod definitions;
mod edits;
mod functions;
mod guards;
mod references;
mod resources;
mod run;
mod scope;
mod steps;
mod templates;
mod writes;

use super::{Host, Project};
use crate::cache_key::CacheKey;
use crate::paths::has_extension;
use crate::unit::Unit;
use crate::{File, FileId};
use cookbooks::Repository;
use run::Run;

pub(super) static HOST: Host = Host {
    id: "chef",
    marks: &["metadata.rb", "cookbooks", "recipes", "Berksfile", "Policyfile.rb"],
    templates: &["erb"],
    sources: &["rb"],
    definitions: &[
        ("/attributes/", "a cookbook's attribute, which a role or a higher precedence level beats"),
        ("/roles/", "a role's attribute, which beats the cookbooks' at its level"),
        ("/recipes/", "set by a recipe"),
    ],
    load,
    recognises,
    analyse_alone,
};

fn load(unit: &Unit<'_>) -> Vec<Box<dyn Project>> {
    let repository = Repository::load(unit);
    if repository.cookbooks.is_empty() { Vec::new() } else { vec![Box::new(repository)] }
}

/// Other ERB is taken to be Puppet's.
fn recognises(file: &File, named: bool) -> Option<u8> {
    let reads_node = || ["node['", "node[\"", "node[:"].iter().any(|start| file.text().contains(start));
    (named && has_extension(file.path(), HOST.templates) && reads_node()).then_some(80)
}

fn analyse_alone(unit: &Unit<'_>, file: FileId) {
    Run::new(unit, &Repository::default(), None).analyse_unlinked(file);
}

impl Project for Repository {
    fn units(&self) -> usize {
        self.cookbooks.len()
    }

    fn key(&self, index: usize) -> CacheKey {
        CacheKey::of(&self.cookbooks[index])
    }

    fn run(&self, index: usize, unit: &Unit<'_>) {
        Run::new(unit, self, Some(index)).analyse();
    }

    fn claims(&self, file: &File) -> bool {
        self.holds(file.path())
    }
}
