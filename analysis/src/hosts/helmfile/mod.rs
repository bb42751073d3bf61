//! helmfile.
//!
//! A state file is one unit, which is rendered once for each of its environments. The reading of states is in
//! `resources::helmfile`, since their releases are environments of Helm's charts too.

use renderlint_parser::ast::Name;

use super::{Host, Project};
use crate::cache_key::CacheKey;
use crate::formats::YAML;
use crate::paths::{below, file_name, has_extension, parent};
use crate::resources::helmfile::{Context, DEFAULT, ENGINE, Helmfile, Renderer, states};
use crate::site::{Sink, Site};
use crate::unit::Unit;
use crate::value::Value;
use crate::{File, FileId};

pub(super) static HOST: Host = Host {
    id: "helmfile",
    marks: &["helmfile.yaml", "helmfile.yaml.gotmpl", "helmfile.d"],
    templates: &["gotmpl"],
    sources: &["yaml", "yml"],
    definitions: &[("", "a value of the state or its environment, of which a later one wins")],
    load,
    recognises,
    analyse_alone,
};

/// Each state, with the directory that holds its files.
struct States(Vec<(FileId, String)>);

fn load(unit: &Unit<'_>) -> Vec<Box<dyn Project>> {
    let placed = |state| {
        let directory = parent(unit.path(state));
        (state, if file_name(directory) == "helmfile.d" { parent(directory) } else { directory }.to_owned())
    };
    let all = Vec::from_iter(states(unit).into_iter().map(placed));
    if all.is_empty() { Vec::new() } else { vec![Box::new(States(all))] }
}

/// helm-docs has `README.md.gotmpl`.
fn writes_yaml(path: &str) -> bool {
    path.strip_suffix(".gotmpl")
        .is_some_and(|inner| has_extension(inner, &["yaml", "yml"]) || !file_name(inner).contains('.'))
}

fn site(file: FileId, output: Value, sink: Sink) -> Site {
    Site { template: Some(file), format: Some(&YAML), ..Site::new(&ENGINE, output, sink) }
}

impl Project for States {
    fn units(&self) -> usize {
        self.0.len()
    }

    fn key(&self, index: usize) -> CacheKey {
        let (state, directory) = &self.0[index];
        CacheKey::of((state, self.0.iter().find(|(_, other)| other == directory)))
    }

    fn run(&self, index: usize, unit: &Unit<'_>) {
        let (state, directory) = &self.0[index];
        let helmfile = Helmfile::new(unit, *state, true);
        let mut names = helmfile.environments();
        if let Some(chosen) =
            unit.policy.settings.environment.as_deref().filter(|it| names.iter().any(|name| name == it))
        {
            names = vec![chosen.into()];
        }
        for name in &names {
            unit.in_environment((names != [DEFAULT]).then(|| name.clone()), || {
                for (file, output, at) in helmfile.deploy(name).renders {
                    unit.add_site(Site {
                        at,
                        ..site(file, output, Sink::Document("helmfile's releases and their values"))
                    });
                }
            });
        }
        let is_first = self.0.iter().position(|(_, other)| other == directory) == Some(index);
        for file in unit.under(directory).filter(|file| is_first && writes_yaml(file.path())) {
            unit.if_unlinked(file.id(), || analyse_alone(unit, file.id()));
        }
    }

    fn environments(&self, index: usize, unit: &Unit<'_>) -> Vec<Name> {
        Helmfile::new(unit, self.0[index].0, false).environments()
    }

    fn claims(&self, file: &File) -> bool {
        let is_below = |directory: &str| writes_yaml(file.path()) && below(file.path(), directory).is_some();
        self.0.iter().any(|(state, directory)| *state == file.id() || is_below(directory))
    }
}

fn recognises(file: &File, named: bool) -> Option<u8> {
    const SIGNS: [&str; 5] = [".Values", ".StateValues", ".Environment.", ".Release.", "requiredEnv "];
    (named && writes_yaml(file.path()) && SIGNS.iter().any(|sign| file.text().contains(sign))).then_some(60)
}

fn analyse_alone(unit: &Unit<'_>, file: FileId) {
    let output = Renderer { unit, is_checking: true }.render(file, &Context::default());
    output.into_iter().for_each(|output| unit.add_site(site(file, output, Sink::Unknown)));
}
