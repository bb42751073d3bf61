//! What the user has told us.

use std::collections::BTreeSet;

/// Patterns are globs. Those for files match a snapshot's whole path; those for names ignore letter case.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    /// Report every value that is not proven safe.
    pub strict: bool,
    /// Files that were named or opened. One that no host claims is analysed alone, if it holds tags.
    pub named: BTreeSet<String>,
    /// Further files to analyse as templates.
    pub templates: Vec<String>,
    /// Files that are left out of the snapshot, so that their absence proves nothing.
    pub excluded: Vec<String>,
    /// Pairs of (file pattern, format id). The last match wins.
    pub formats: Vec<(String, String)>,
    /// Pairs of (file pattern, host id), for templates that no host claims. The last match wins.
    pub hosts: Vec<(String, String)>,
    pub secret_names: Vec<String>,
    pub public_names: Vec<String>,
    /// Every character besides letters and digits that the team's secrets can hold.
    pub secret_punctuation: Option<String>,
    /// Variables that need no escaping anywhere.
    pub safe_names: Vec<String>,
    /// Directories on the target that only their owner and group can enter.
    pub private_directories: Vec<String>,
    /// Pairs of (function name, one of `ESCAPE_NAMES`).
    pub functions: Vec<(String, String)>,
    pub template_modules: Vec<TemplateModule>,
    /// Use only the environment of this name.
    pub environment: Option<String>,
    /// Environments that no file of the project declares.
    pub values_files: Vec<ValuesFiles>,
    /// Turned off, to measure what they are worth.
    pub without_heuristics: crate::Heuristics,
}

/// One environment of some charts. Paths are as in the snapshot.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ValuesFiles {
    pub name: String,
    /// Each stands for the chart that it lies in, or else for the charts below it.
    pub charts: Vec<String>,
    /// A later one wins.
    pub files: Vec<String>,
}

/// A project's own module or resource that renders templates, by the names of its arguments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TemplateModule {
    pub name: String,
    pub source: String,
    pub destination: String,
    pub mode: String,
}
