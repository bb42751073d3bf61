//! Puppet, with its ERB and EPP templates.
//!
//! `layout` finds the modules and `hiera` indexes their data. Each module is then a `Catalog`, whose classes and
//! defined types the interpreter runs, each in a `Frame`. A rendered template is a value like any other, and `sites`
//! looks for it in the resources that were declared.

mod calls;
mod catalog;
mod engines;
mod facts;
mod fix_syntax;
mod frame;
mod functions;
mod hiera;
mod lambdas;
mod layout;
mod puppetdb;
mod references;
mod resources;
mod sensitive;
mod sinks;
mod sites;
mod strings;
mod templates;
mod types;

use renderlint_parser::ast::Name;

use super::{Host, Project};
use crate::cache_key::CacheKey;
use crate::paths::{file_name, has_extension};
use crate::unit::Unit;
use crate::{File, FileId};
use catalog::Catalog;
use layout::Layout;

pub(super) static HOST: Host = Host {
    id: "puppet",
    marks: &["metadata.json", "manifests", "hiera.yaml", "Puppetfile", "environment.conf"],
    templates: &["epp", "erb"],
    sources: &["pp", "eyaml", "yaml", "yml"],
    definitions: &[
        (".pp", "set in a manifest, where a default counts only without data or an argument"),
        ("/nodes/", "a node's Hiera data, which beats all other levels and the default"),
        ("yaml", "Hiera data, which beats the parameter's default"),
    ],
    load,
    recognises,
    analyse_alone,
};

fn load(unit: &Unit<'_>) -> Vec<Box<dyn Project>> {
    let layout = Layout::load(unit);
    if layout.parts.is_empty() { Vec::new() } else { vec![Box::new(layout)] }
}

fn recognises(file: &File, named: bool) -> Option<u8> {
    let (inner, _) = file_name(file.path()).rsplit_once('.')?;
    if has_extension(file.path(), &["epp"]) {
        return Some(80);
    }
    let is_erb = has_extension(file.path(), &["erb"]) && !has_extension(inner, &["html", "htm", "xhtml"]);
    let names_scope = || ["scope[", "scope.lookupvar", "scope.function_", "scope.call_function", "@facts["];
    (is_erb && named && names_scope().iter().any(|sign| file.text().contains(sign))).then_some(80)
}

fn analyse_alone(unit: &Unit<'_>, file: FileId) {
    Catalog::new(unit, &Layout::default(), &layout::Part::default()).analyse_unlinked(file);
}

impl Project for Layout {
    fn units(&self) -> usize {
        self.parts.len()
    }

    fn key(&self, index: usize) -> CacheKey {
        CacheKey::of(&self.parts[index])
    }

    fn run(&self, index: usize, unit: &Unit<'_>) {
        Catalog::new(unit, self, &self.parts[index]).compile();
    }

    fn environments(&self, _: usize, unit: &Unit<'_>) -> Vec<Name> {
        self.hiera.nodes(unit)
    }

    fn reindex(&mut self, file: FileId, unit: &Unit<'_>) -> bool {
        self.hiera.replace_file(unit, file)
    }

    fn claims(&self, file: &File) -> bool {
        self.claimed.contains(&file.id())
    }
}
