//! Terraform and OpenTofu.
//!
//! `modules` indexes each directory of `.tf` files. A root module is then a `RootPlan`, which evaluates names on demand
//! (`scope`), in an `Instance` for each call of a local module. `documents` remembers what was rendered, and `sinks`
//! makes sites of it where it lands.

mod alone;
mod boot;
mod conditions;
mod documents;
mod files;
mod landings;
mod modules;

mod providers;
mod references;
mod run;
mod scope;
mod sinks;
mod templates;
mod variables;

use std::collections::BTreeSet;

use renderlint_parser::ast::Name;

use super::{Host, Project};
use crate::File;
use crate::cache_key::CacheKey;
use crate::unit::Unit;
use modules::Repository;

pub(super) static HOST: Host = Host {
    id: "terraform",
    marks: &["*.tf", "*.tofu"],
    templates: &["tftpl"],
    sources: &["tf", "tofu", "tfvars"],
    definitions: &[
        (".tfvars", "a variables file, which beats the variable's default"),
        ("", "set in the module, where a default counts only if no value is given"),
    ],
    load,
    recognises: alone::recognises,
    analyse_alone: alone::analyse,
};

fn load(unit: &Unit<'_>) -> Vec<Box<dyn Project>> {
    let repository = Repository::load(unit);
    if repository.modules.is_empty() { Vec::new() } else { vec![Box::new(repository)] }
}

impl Project for Repository {
    fn units(&self) -> usize {
        self.roots.len()
    }

    fn key(&self, index: usize) -> CacheKey {
        CacheKey::of(&self.modules[self.roots[index]].directory)
    }

    fn run(&self, index: usize, unit: &Unit<'_>) {
        run::RootPlan::new(unit, self, &self.modules[self.roots[index]]).analyse();
    }

    fn environments(&self, index: usize, unit: &Unit<'_>) -> Vec<Name> {
        let root = &self.modules[self.roots[index]];
        let names =
            root.value_files.iter().filter_map(|&file| variables::environment(unit.path(file), &root.directory));
        BTreeSet::from_iter(names).into_iter().collect()
    }

    fn claims(&self, file: &File) -> bool {
        modules::is_own(file.path())
    }
}
