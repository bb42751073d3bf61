//! The user's settings, ready for quick questions.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::Settings;
use crate::escape::{Escape, Flow};
use crate::evidence::Heuristic;
use crate::evidence::names::{self, Meaning};
use crate::evidence::vocabulary::Class;
use crate::formats::{self, Format};

/// What a project's own function can be declared to do. `none` passes its value through unchanged.
pub const ESCAPE_NAMES: [&str; 6] = ["json", "yaml", "shell", "xml", "url", "none"];

pub fn format_ids() -> Vec<&'static str> {
    formats::ALL.iter().map(|format| format.id).collect()
}

pub(crate) struct Policy {
    pub settings: Settings,
    /// Set for a preview: the map that the user lays over the data.
    pub overrides: Option<serde_json::Value>,
    templates: GlobSet,
    excluded: GlobSet,
    formats: GlobSet,
    hosts: GlobSet,
    secret: GlobSet,
    public: GlobSet,
    safe: GlobSet,
}

/// What a name says, and what the user says of it.
pub(crate) struct Said {
    pub meaning: Meaning,
    /// The heuristic by which the name does not mean what its last word says.
    pub doubt: Option<Heuristic>,
    pub is_secret: bool,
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
            excluded: globs(&settings.excluded, false),
            formats: globs(settings.formats.iter().map(|(pattern, _)| pattern), false),
            hosts: globs(settings.hosts.iter().map(|(pattern, _)| pattern), false),
            secret: globs(&settings.secret_names, true),
            public: globs(&settings.public_names, true),
            safe: globs(&settings.safe_names, true),
            settings: settings.clone(),
            overrides: None,
        }
    }

    /// The settings for a run whose values are shown. It goes without the heuristics that keep the findings few at the
    /// price of a value that is taken for no secret, or for a blank.
    pub fn showing(settings: &Settings) -> Settings {
        let mut strict = Settings { named: Default::default(), ..settings.clone() };
        strict.without_heuristics.extend([Heuristic::PlainValue, Heuristic::PlaceholderValue]);
        strict
    }

    pub fn uses(&self, heuristic: Heuristic) -> bool {
        !self.settings.without_heuristics.contains(heuristic)
    }

    pub fn excludes(&self, path: &str) -> bool {
        self.excluded.is_match(path)
    }

    pub fn judge(&self, name: &str) -> Said {
        let is_in = |set: &GlobSet| !set.is_empty() && set.is_match(name);
        let (is_secret, is_public, is_safe) = (is_in(&self.secret), is_in(&self.public), is_in(&self.safe));
        let (meaning, doubt) = match names::read(name) {
            _ if is_public => (Meaning::Nothing, None),
            _ if is_secret => (Meaning::Secret, None),
            (_, Some(doubt)) if self.uses(doubt) => (Meaning::Nothing, Some(doubt)),
            (meaning, _) => (meaning, None),
        };
        Said { meaning, doubt, is_secret, is_public, is_safe }
    }

    /// Whether a field of a secret record is not the secret. The user's word counts more than the name's.
    pub fn is_plain_field(&self, name: &str) -> bool {
        self.uses(Heuristic::PlainField) && names::is_plain_field(name) && !self.judge(name).is_secret
    }

    /// The same for a record that the project has itself encrypted or marked, where a doubt leaves the field secret.
    pub fn is_surely_plain_field(&self, name: &str) -> bool {
        self.is_plain_field(name) && !Class::Carrier.ends(name)
    }

    pub fn is_template(&self, path: &str) -> bool {
        !self.templates.is_empty() && self.templates.is_match(path)
    }

    pub fn format_of(&self, path: &str) -> Option<&'static Format> {
        formats::by_id(last_match(&self.formats, &self.settings.formats, path)?)
    }

    /// Whether a text has a word that is too weak for a finding, and enough to withhold a value.
    pub fn names_secret(&self, text: &str) -> bool {
        let is_secret = |name: &str| self.judge(name).meaning == Meaning::Secret;
        Class::Stem.occurs_in(text) || text.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)).any(is_secret)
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
