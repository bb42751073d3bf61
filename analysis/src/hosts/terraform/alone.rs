//! Templates that no module renders.

use renderlint_parser::Span;

use super::modules::{self, Module, Repository};
use super::run::RootPlan;
use super::scope::InModule;
use crate::libraries::hcl::ENGINE;
use crate::paths::has_extension;
use crate::site::{Sink, Site};
use crate::unit::Unit;
use crate::value::{Condition, Kind, Shape, Value};
use crate::{File, FileId};

fn has_directive(text: &str) -> bool {
    let is_directive =
        |rest: &str| ["endif", "endfor"].iter().any(|end| rest.trim_start_matches(['~', ' ']).starts_with(end));
    text.split("%{").skip(1).any(is_directive)
}

pub(super) fn recognises(file: &File, named: bool) -> Option<u8> {
    let path = file.path();
    if modules::is_downloaded(path) || modules::is_own(path) {
        return None;
    }
    if has_extension(path, super::HOST.templates) {
        return Some(90);
    }
    // `${name}` alone is a shell's or `envsubst`'s as well.
    let may_be_template =
        has_extension(path, &["tpl", "tmpl", "yaml", "yml", "json", "sh", "conf", "cfg", "toml", "ini"]);
    (named && may_be_template && has_directive(file.text())).then_some(70)
}

pub(super) fn analyse(unit: &Unit<'_>, file: FileId) {
    let (repository, module) = (Repository::default(), Module::default());
    let run = RootPlan::new(unit, &repository, &module);
    let Some((instance, program)) = run.instance(0).zip(run.program(file)) else { return };
    let scope =
        InModule { run: &run, instance: &instance, variables: Some(Value::data(Kind::Map)), certain_call: None };
    let text = run.render(&scope, &program, unit.file(file).at(Span::default()), Condition::Always(true));
    let pieces = if let Shape::Text(text) = text.shape() { text.pieces.clone() } else { Vec::new() };
    unit.add_site(Site { template: Some(file), ..Site::new(&ENGINE, Value::output(pieces), Sink::Unknown) });
}
