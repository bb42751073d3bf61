//! consul-template, and Vault Agent, which embeds it. So does Nomad, whose host builds on this one.

mod commands;
mod config;
pub(super) mod functions;
pub(super) mod scope;
pub(super) mod stanza;

use renderlint_parser::go::Options;

use super::{Host, Project};
use crate::paths::{file_name, has_extension, parent};
use crate::site::{Sink, Site};
use crate::unit::Unit;
use crate::{File, FileId, Snapshot};
use functions::ENGINE;

pub(super) static HOST: Host = Host { id: "consul", load, recognises, analyse_alone };

/// Files that may be configurations. Only their text tells, so each is a unit.
struct Configs(Vec<FileId>);

fn load(unit: &Unit<'_>) -> Vec<Box<dyn Project>> {
    let files = unit.snapshot.files().filter(|file| may_be_config(unit.snapshot, file.path()));
    vec![Box::new(Configs(files.map(File::id).collect()))]
}

/// Few JSON files are configurations, so one needs a sign in its name or near it.
fn may_be_config(snapshot: &Snapshot, path: &str) -> bool {
    let is_telling = |name: &str| ["consul", "vault", "agent"].iter().any(|word| name.contains(word));
    let has_templates = || snapshot.under(parent(path)).take(200).any(|file| has_extension(file.path(), &["ctmpl"]));
    has_extension(path, &["hcl"])
        || (has_extension(path, &["json", "cfg", "conf"])
            && (is_telling(file_name(path)) || is_telling(file_name(parent(path))) || has_templates()))
}

impl Project for Configs {
    fn units(&self) -> usize {
        self.0.len()
    }

    fn run(&self, index: usize, unit: &Unit<'_>) {
        config::run(unit, self.0[index]);
    }

    fn claims(&self, _: &File) -> bool {
        false
    }
}

fn recognises(file: &File, named: bool) -> Option<u8> {
    const SIGNS: [&str; 6] =
        ["with secret ", "range service ", " nomadVar ", " nomadService ", " pkiCert ", "{ key \""];
    let may_be_template = named && has_extension(file.path(), &["tpl", "tmpl", "gotmpl"]);
    let has_sign = || SIGNS.iter().any(|sign| file.text().contains(sign)) && !file.path().ends_with(".nomad.tpl");
    (has_extension(file.path(), &["ctmpl"]) || (may_be_template && has_sign())).then_some(80)
}

fn analyse_alone(unit: &Unit<'_>, file: FileId) {
    let Some(program) = crate::engine::go::program(unit, file, &Options::default()) else { return };
    let output = scope::render(unit, &ENGINE, &program);
    unit.add_site(Site { template: Some(file), ..Site::new(&ENGINE, output, Sink::Unknown) });
}
