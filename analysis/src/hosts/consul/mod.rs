//! consul-template, and Vault Agent, which embeds it.

mod config;

use renderlint_parser::go::Options;
use rustc_hash::FxHashSet;

use super::{Host, Independent, Project};
use crate::libraries::consul::ENGINE;
use crate::paths::{file_name, has_extension, parent};
use crate::resources::consul::scope;
use crate::site::{Sink, Site};
use crate::tracker::DirEntry;
use crate::unit::Unit;
use crate::{File, FileId};

pub(super) static HOST: Host = Host {
    id: "consul",
    marks: &["*.hcl", "*.ctmpl"],
    templates: &["ctmpl"],
    sources: &["hcl"],
    definitions: &[],
    load,
    recognises,
    analyse_alone,
};

fn load(unit: &Unit<'_>) -> Vec<Box<dyn Project>> {
    let paths = unit.files().map(DirEntry::path);
    let templates = paths.filter(|path| has_extension(path, HOST.templates));
    let near_templates: FxHashSet<_> = templates.flat_map(|path| [parent(path), parent(parent(path))]).collect();
    let is_telling = |name: &str| ["consul", "vault", "agent"].iter().any(|word| file_name(name).contains(word));
    // Few files of the other kinds are configurations, so one needs a sign in its name or near it.
    let has_sign = |path| is_telling(path) || is_telling(parent(path)) || near_templates.contains(parent(path));
    let may_be_config =
        |path| has_extension(path, HOST.sources) || (has_extension(path, &["json", "cfg", "conf"]) && has_sign(path));
    // Only their text tells which are configurations, so each is a unit.
    let units = unit.files().filter(|file| may_be_config(file.path())).map(DirEntry::id).collect();
    vec![Box::new(Independent { units, run: |file, unit| config::run(unit, *file), claims: |_, _| false })]
}

fn recognises(file: &File, named: bool) -> Option<u8> {
    const SIGNS: [&str; 6] =
        ["with secret ", "range service ", " nomadVar ", " nomadService ", " pkiCert ", "{ key \""];
    let may_be_template = named && has_extension(file.path(), &["tpl", "tmpl", "gotmpl"]);
    let has_sign = || SIGNS.iter().any(|sign| file.text().contains(sign)) && !file.path().ends_with(".nomad.tpl");
    (has_extension(file.path(), HOST.templates) || (may_be_template && has_sign())).then_some(80)
}

fn analyse_alone(unit: &Unit<'_>, file: FileId) {
    let Some(program) = crate::libraries::go::program(unit, file, &Options::default()) else { return };
    let output = scope::render(unit, &ENGINE, &program);
    unit.add_site(Site { template: Some(file), ..Site::new(&ENGINE, output, Sink::Unknown) });
}
