//! The user's settings, ready for quick questions.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::Settings;
use crate::escape::{Escape, Flow};
use crate::formats::{self, Format};
use crate::hosts::HOSTS;
use crate::names::{self, Meaning};

/// What a project's own function can be declared to do. `none` passes its value through unchanged.
pub const ESCAPE_NAMES: [&str; 6] = ["json", "yaml", "shell", "xml", "url", "none"];

pub fn format_ids() -> Vec<&'static str> {
    formats::ALL.iter().map(|format| format.id).collect()
}

pub fn host_ids() -> Vec<&'static str> {
    HOSTS.iter().map(|host| host.id).collect()
}

pub(crate) struct Policy {
    pub settings: Settings,
    templates: GlobSet,
    formats: GlobSet,
    hosts: GlobSet,
    secret: GlobSet,
    public: GlobSet,
    safe: GlobSet,
}

/// What the user says of a name, besides its meaning.
pub(crate) struct Declared {
    pub is_public: bool,
    pub is_safe: bool,
}

/// A pattern that does not compile matches nothing. Whoever reads the settings reports it.
fn globs<'p>(patterns: impl IntoIterator<Item = &'p String>, are_names: bool) -> GlobSet {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        let build =
            |pattern| GlobBuilder::new(pattern).case_insensitive(are_names).literal_separator(!are_names).build();
        if let Ok(glob) = build(pattern).or_else(|_| build("\0")) {
            set.add(glob);
        }
    }
    set.build().unwrap_or_else(|_| GlobSet::empty())
}

fn last_match<'s>(set: &GlobSet, pairs: &'s [(String, String)], path: &str) -> Option<&'s str> {
    if set.is_empty() { None } else { set.matches(path).last().map(|&index| pairs[index].1.as_str()) }
}

impl Policy {
    pub fn new(settings: &Settings) -> Self {
        Self {
            templates: globs(&settings.templates, false),
            formats: globs(settings.formats.iter().map(|(pattern, _)| pattern), false),
            hosts: globs(settings.hosts.iter().map(|(pattern, _)| pattern), false),
            secret: globs(&settings.secret_names, true),
            public: globs(&settings.public_names, true),
            safe: globs(&settings.safe_names, true),
            settings: settings.clone(),
        }
    }

    pub fn judge(&self, name: &str) -> (Meaning, Declared) {
        let is_in = |set: &GlobSet| !set.is_empty() && set.is_match(name);
        let declared = Declared { is_public: is_in(&self.public), is_safe: is_in(&self.safe) };
        let meaning = match () {
            _ if declared.is_public => Meaning::Nothing,
            _ if is_in(&self.secret) => Meaning::Secret,
            _ => names::meaning(name),
        };
        (meaning, declared)
    }

    pub fn is_template(&self, path: &str) -> bool {
        !self.templates.is_empty() && self.templates.is_match(path)
    }

    pub fn format_of(&self, path: &str) -> Option<&'static Format> {
        formats::by_id(last_match(&self.formats, &self.settings.formats, path)?)
    }

    pub fn host_of(&self, path: &str) -> Option<&str> {
        last_match(&self.hosts, &self.settings.hosts, path)
    }

    /// The outer option is whether the user declared the function at all.
    pub fn function(&self, name: &str) -> Option<Option<Escape>> {
        let (_, effect) = self.settings.functions.iter().find(|(declared, _)| declared == name)?;
        Some(match effect.as_str() {
            "json" => Some(Escape::JSON),
            "yaml" => Some(Escape::Yaml { final_newline: false, flow: Flow::Innermost }),
            "shell" => Some(Escape::ShellWord),
            "xml" => Some(Escape::Xml { quotes: true }),
            "url" => Some(Escape::URL),
            _ => None,
        })
    }
}
