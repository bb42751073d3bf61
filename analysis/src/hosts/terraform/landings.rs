//! What the attributes of resources hold, and where their arguments land, from `providers.toml`.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::engine::Description;
use crate::evidence::Evidence;
use crate::formats::Format;
use crate::tables::{self, Words};
use crate::value::Source;

pub(super) static PROVIDERS: LazyLock<Providers> = LazyLock::new(|| tables::load(include_str!("providers.toml")));

#[derive(Deserialize)]
pub(super) struct Providers {
    pub metadata_keys: Words,
    attributes: Vec<Attribute>,
    arguments: Vec<Argument>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Attribute {
    types: Words,
    names: Words,
    pub value: Description,
    /// A certificate, a private key or a file of credentials.
    pub has_lines: bool,
    pub secret: Option<Evidence>,
    pub reads: Option<Source>,
}

#[derive(Deserialize)]
struct Argument {
    types: Words,
    names: Words,
    landing: Landing,
}

#[derive(Deserialize)]
pub(super) enum Landing {
    UserData,
    /// A map, some of whose keys are user data.
    Metadata,
    /// cloud-init reads it from a disk.
    BootDisk,
    LocalFile,
    /// A provisioner's command.
    Command,
    /// A provisioner's file.
    Upload,
    Output,
    /// A map from file names to their text.
    Files(String, Audience),
    /// With the argument that holds the file's name.
    Named(String, String, Audience),
    /// Text, or a list of texts, of one format.
    Typed(String, &'static Format),
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
pub(super) enum Audience {
    Few,
    Many,
}

pub(super) fn attribute(kind: &str, name: &str) -> Option<&'static Attribute> {
    PROVIDERS.attributes.iter().find(|row| row.types.has(kind) && row.names.has(name))
}

pub(super) fn landing(kind: &str, argument: &str) -> Option<&'static Landing> {
    let fits = |types: &Words| types.iter().next().is_none() || types.iter().any(|start| kind.starts_with(start));
    PROVIDERS.arguments.iter().find(|row| row.names.has(argument) && fits(&row.types)).map(|row| &row.landing)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_table_loads() {
        assert!(matches!(super::landing("aws_instance", "user_data"), Some(super::Landing::UserData)));
    }
}
