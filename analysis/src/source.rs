//! What every layer says about the user's files.

use std::sync::Arc;

use renderlint_parser::tags::Tags;

use crate::snapshot::{FileId, Location};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Jinja,
    Go,
    Erb,
    Epp,
    Terraform,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Related {
    pub at: Location,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub at: Location,
    /// With the file's own line endings.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Link {
    pub from: Location,
    pub to: Location,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TemplateSummary {
    pub file: FileId,
    pub dialect: Dialect,
    /// A render site reaches it.
    pub linked: bool,
    /// The specific format that it writes, if we know one.
    pub format: Option<&'static str>,
    pub(crate) tags: Arc<Tags>,
    /// Its render sites set different delimiters, so that no comment fits them all.
    pub(crate) has_several_readings: bool,
}

impl TemplateSummary {
    pub(crate) fn new(file: FileId, dialect: Dialect, tags: Arc<Tags>) -> Self {
        Self { file, dialect, linked: false, format: None, tags, has_several_readings: false }
    }

    /// Takes in another reading of the file. One at a render site counts before one with guessed options.
    pub(crate) fn merge(&mut self, other: &Self) {
        if other.linked && other.dialect == self.dialect && other.tags != self.tags {
            self.has_several_readings |= self.linked;
            if !self.linked || other.tags.all.len() > self.tags.all.len() {
                self.tags = other.tags.clone();
            }
        }
        self.has_several_readings |= other.has_several_readings;
        self.linked |= other.linked;
    }
}

/// One value that a name can have.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ValueSummary {
    /// On one line, with a placeholder for all that is secret or unknown.
    pub text: String,
    pub origin: Option<Location>,
    /// What kind of definition that is, and which others it beats.
    pub why: Option<&'static str>,
    /// False for one that another definition overrides, or that only other settings lead to.
    pub is_in_effect: bool,
    /// Empty for a value that holds by default.
    pub environments: Vec<String>,
}

/// A name that can be written at the cursor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    pub name: String,
    pub kind: CompletionKind,
    /// As `ValueSummary::text`.
    pub value: Option<String>,
    /// The comment at its definition.
    pub comment: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CompletionKind {
    Variable,
    Field,
    Template,
    Function,
}

/// A value's name in a message, if it has one.
pub(crate) struct Subject(pub Option<String>);

impl std::fmt::Display for Subject {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.0 {
            Some(name) => write!(f, "`{name}`"),
            None => f.write_str("this value"),
        }
    }
}
