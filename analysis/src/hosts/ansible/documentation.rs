//! The files in which a role shows what its variables may hold.

use renderlint_parser::yaml::Schema;

use super::frame::Context;
use crate::site::{Documentation, Manual};

const FILES: [(&str, Manual); 5] = [
    ("defaults/main.yml", Manual::Defaults),
    ("defaults/main.yaml", Manual::Defaults),
    ("meta/argument_specs.yml", Manual::Schema),
    ("meta/argument_specs.yaml", Manual::Schema),
    ("README.md", Manual::Readme),
];

impl Context<'_> {
    pub fn documentation(&self) -> Option<Documentation> {
        let directory = &self.run.repository.roles[self.roles().next()?].directory;
        let found = |(name, manual)| Some((self.run.unit.find(&format!("{directory}/{name}"))?.id(), manual));
        let is_template = |text: &str| text.contains("{{") || text.contains("{%");
        Some(Documentation {
            files: FILES.into_iter().filter_map(found).collect(),
            schema: Schema::Yaml11,
            is_template,
        })
    }
}
