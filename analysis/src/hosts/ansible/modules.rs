//! The table of what modules do with their arguments.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;
use smol_str::SmolStr;

use super::arguments::Module;
use crate::formats::Format;
use crate::policy::Policy;
use crate::tables::{self, Words};

pub(super) static MODULES: LazyLock<Modules> = LazyLock::new(|| tables::load(include_str!("modules.toml")));

#[derive(Deserialize)]
pub(super) struct Modules {
    pub copiers: Words,
    pub command_options: Words,
    writers: Vec<WriterRow>,
    pub texts: Vec<Text>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct WriterRow {
    modules: Words,
    pub style: Style,
    source: String,
    #[serde(default)]
    destination: String,
    pub edit: Option<Editing>,
    /// What reads the text before the file's own consumer does, and the switch that this needs.
    pub format: Option<&'static Format>,
    pub format_if: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
pub(super) enum Style {
    Template,
    /// A project's own module that takes templates. We do not know its defaults.
    Custom,
    /// Inline text that is the whole file.
    Content,
    /// Inline text that is a part of the file.
    Fragment,
    /// A template of objects for a cluster.
    Manifest,
}

/// How a fragment finds its place in the file.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
pub(super) enum Editing {
    Line,
    Block,
    Replace,
    Setting,
}

/// An argument that goes to no file.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Text {
    pub modules: Words,
    pub argument: String,
    /// The names are those of several arguments.
    #[serde(default)]
    pub each: bool,
    /// It needs no key.
    #[serde(default)]
    pub free_form: bool,
    /// It has no `{{ }}` around it.
    #[serde(default)]
    pub is_expression: bool,
    /// It may be a map, which the module serialises.
    #[serde(default)]
    pub takes_data: bool,
    /// Other arguments, with the values for which the row does not hold, or alone holds.
    #[serde(default)]
    pub unless: BTreeMap<String, Words>,
    #[serde(default)]
    pub only: BTreeMap<String, Words>,
    /// The row holds only for a text that starts with one of these.
    pub opens_with: Option<Words>,
    /// Completes "written to ...".
    #[serde(default)]
    pub place: String,
    pub format: Option<&'static Format>,
    /// What the format expects before the text.
    pub lead: Option<String>,
    /// The module compares it with what is there, and reports a change.
    #[serde(default)]
    pub is_compared: bool,
    pub log: Option<Log>,
}

/// When a text is printed, unless the task has `no_log`.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
pub(super) enum Log {
    /// In the target's system log, and in the result of a task that fails.
    Always,
    Verbose,
    /// To print it is what the module is for.
    Output,
}

/// How a module writes, and the names of its arguments.
#[derive(Clone)]
pub(super) struct Writer {
    pub style: Style,
    pub source: SmolStr,
    pub destination: SmolStr,
    pub mode: SmolStr,
    pub row: Option<&'static WriterRow>,
}

impl Writer {
    /// Whether or not the task gives it anything to write.
    pub fn listed(module: &Module) -> Option<Self> {
        let row = MODULES.writers.iter().find(|row| row.modules.has(module.name()))?;
        let (source, destination) = (row.source.as_str().into(), row.destination.as_str().into());
        Some(Self { style: row.style, source, destination, mode: "mode".into(), row: Some(row) })
    }

    pub fn of(module: &Module, policy: &Policy) -> Option<Self> {
        let custom = |names: [&str; 3]| {
            let [source, destination, mode] = names.map(Into::into);
            Self { style: Style::Custom, source, destination, mode, row: None }
        };
        let is_named = |name: &str| name == module.full_name || Some(name) == module.full_name.rsplit('.').next();
        if let Some(given) = policy.settings.template_modules.iter().find(|given| is_named(&given.name)) {
            return Some(custom([&given.source, &given.destination, &given.mode]));
        }
        let unlisted = || (!MODULES.copiers.has(module.name())).then(|| custom(["src sources", "dest", "mode"]));
        let writer = Self::listed(module).or_else(unlisted)?;
        let removes = matches!(writer.style, Style::Fragment | Style::Manifest) && module.removes();
        let has_place = || writer.style == Style::Manifest || module.argument(&writer.destination).is_some();
        (module.argument(&writer.source).is_some() && has_place() && !removes).then_some(writer)
    }

    pub fn editing(&self) -> Option<Editing> {
        self.row?.edit
    }
}
