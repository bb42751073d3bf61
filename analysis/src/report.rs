//! What an analysis gives back. No text here holds a secret's value, but that of an edit: see `shown_edits`.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::Span;
use crate::evidence::{Evidence, Heuristics, Strength};
pub use crate::fix::Effect;
use crate::snapshot::{FileId, Location};
use crate::source::{Completion, Edit, Link, Related, Subject, TemplateSummary, ValueSummary};
pub use crate::value::MadeUp;

/// A headline names so many environments, and counts the others.
const MAX_NAMED: usize = 3;

#[derive(Clone, Debug, Default)]
pub struct Report {
    /// In the order of path, place and rule.
    pub findings: Vec<Finding>,
    /// The template files analysed, in the order of their paths.
    pub templates: Vec<TemplateSummary>,
    /// The tasks and resources that write text of their own, each with whether its format is known.
    pub inline_templates: Vec<(Location, bool)>,
    /// Functions that are in no table, each with its first use, in the order of their names.
    pub unknown_functions: Vec<(String, Location)>,
    /// It tells only of the open files, and has the findings that lie in one or relate to one.
    pub is_partial: bool,
}

#[derive(Debug, Eq)]
pub struct Rule {
    pub name: &'static str,
    pub family: Family,
    /// Markdown. Its first paragraph is a one-sentence summary.
    pub docs: &'static str,
    /// Set on the findings that earlier releases gave under another rule, whose name users have stored.
    pub formerly: Option<&'static Self>,
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Family {
    Determinism,
    Escaping,
    Secrets,
    Types,
    Structure,
    References,
    Syntax,
}

impl Family {
    pub fn name(self) -> &'static str {
        match self {
            Self::Determinism => "determinism",
            Self::Escaping => "escaping",
            Self::Secrets => "secrets",
            Self::Types => "types",
            Self::Structure => "structure",
            Self::References => "references",
            Self::Syntax => "syntax",
        }
    }

    /// What its rules hold to.
    pub fn summary(self) -> &'static str {
        match self {
            Self::Determinism => "the same data gives the same file on every run",
            Self::Escaping => "the consumer reads each value as it was given",
            Self::Secrets => "no secret reaches a new reader",
            Self::Types => "a value keeps its type and its spelling",
            Self::Structure => "the whole output is well formed, on every branch",
            Self::References => "each name resolves, on every branch",
            Self::Syntax => "each file can be read and parsed",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Level {
    Note,
    Warning,
    Error,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub rule: &'static Rule,
    pub level: Level,
    /// The strength of the weakest evidence that it rests on.
    pub confidence: Strength,
    /// The heuristics among that evidence.
    pub heuristics: Heuristics,
    pub message: String,
    /// Where the message names the value that it is about, with the backticks.
    pub subject: Option<Range<usize>>,
    pub at: Location,
    /// The evidence, in a few words that fit under the source line. May be empty.
    pub label: String,
    pub related: Vec<Related>,
    /// The one of `related` that other findings may share, such as the generator behind many passwords.
    pub cause: Option<usize>,
    pub witness: Option<Witness>,
    pub reproduce: Option<Box<Reproduce>>,
    /// The few lines of output that show the fault, with made-up values.
    pub excerpt: Vec<String>,
    /// Those that it holds in, in order. Empty when it holds with the defaults, or in all of them.
    pub environments: Vec<String>,
    /// What to do where there is no fix, or what the fix cannot carry.
    pub help: Option<String>,
    pub fix: Option<Fix>,
    /// The source text beside it and its edits that is known to be no secret. See `Mask`.
    pub public: Vec<Location>,
}

/// How to see a fault with the real engine.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reproduce {
    /// The directory of the chart, role or module.
    pub root: String,
    /// What to lay over its defaults.
    pub values: MadeUp,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Witness {
    pub value: String,
    pub outcome: String,
}

impl std::fmt::Display for Witness {
    /// A line break is `⏎`, since `\n` is a witness too.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "with the value `{}`, {}", self.value.replace('\n', "⏎"), self.outcome)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    /// The consumer reads the same as before, for every value that worked before. A rule only proposes this: the guard
    /// has the last word.
    pub safe: bool,
    /// Today's rendered bytes change, so a service may restart once.
    pub changes_output: bool,
    /// They do not overlap, and may lie in several files. Two fixes may share an identical edit, which is made once.
    pub edits: Vec<Edit>,
    pub effect: Effect,
}

/// What is known of one file.
#[derive(Clone, Debug, Default)]
pub struct Inspection {
    /// The renders that read the file as a template, or that the file declares.
    pub sites: Vec<SiteSummary>,
    /// In the order of their places. A hole comes once for each distinct way that it lands.
    pub holes: Vec<HoleSummary>,
    /// From a name in the file to what it stands for: a variable, macro or template.
    pub links: Vec<Link>,
    /// The names in the file that stand for nothing in some render, each with a phrase that says so, and when.
    pub unresolved: Vec<(Location, String)>,
    /// Why the file is not analysed, when its host says so.
    pub skipped: Option<String>,
}

/// What stands at a cursor.
#[derive(Debug, Default)]
pub struct Description {
    /// The innermost name there.
    pub name: Option<Location>,
    pub values: Vec<ValueSummary>,
    /// It has the holes and links around the cursor.
    pub inspection: Inspection,
}

/// What can be written at a cursor, the likeliest first.
#[derive(Debug, Default)]
pub struct Completions {
    /// What they take the place of.
    pub typed: Span,
    pub all: Vec<Completion>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SiteSummary {
    pub host: &'static str,
    /// The task or resource. `None` for a template that nothing is known to render.
    pub at: Option<Location>,
    /// Such as "written to /etc/app.yml with mode 0644".
    pub sink: String,
    /// The format's id, and what it was told from.
    pub format: Option<(&'static str, &'static str)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HoleSummary {
    pub at: Location,
    /// An index into `Inspection::sites`.
    pub site: usize,
    pub name: Option<String>,
    /// Outermost first, such as "a YAML plain scalar".
    pub contexts: Vec<&'static str>,
    /// Short phrases, such as "a string" and "secret: it is encrypted with Ansible Vault".
    pub facts: Vec<String>,
    pub is_secret: bool,
    /// Those that spoke of it, and those that silenced.
    pub heuristics: Heuristics,
    pub definitions: Vec<Location>,
}

#[derive(Clone, Debug)]
pub struct SecretSummary {
    pub name: Option<String>,
    /// Why it is taken for a secret: "it is encrypted with Ansible Vault".
    pub why: &'static str,
    pub confidence: Strength,
    pub defined_at: Option<Location>,
    pub destinations: Vec<Destination>,
}

/// A place where a secret lands.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Destination {
    /// That of a file, with `{name}` for a part that is unknown.
    pub path: Option<String>,
    /// Such as "a file" or "the cluster".
    pub place: &'static str,
    /// The tag that writes it.
    pub at: Location,
    /// The task or resource.
    pub rendered_at: Option<Location>,
    /// As the last step leaves it.
    pub mode: Option<u32>,
    pub is_default_mode: bool,
    pub owner: Option<String>,
    /// Completes "it is printed": "by `--diff`".
    pub printed: Option<&'static str>,
}

/// A finding's message and the place of its subject.
pub(crate) struct Message(String, Option<Range<usize>>);

impl Subject {
    pub fn says(&self, predicate: impl std::fmt::Display) -> Message {
        self.says_after("", predicate)
    }

    pub fn says_after(&self, lead: &str, predicate: impl std::fmt::Display) -> Message {
        let start = format!("{lead}{self}");
        Message(format!("{start} {predicate}"), self.0.is_some().then_some(lead.len()..start.len()))
    }
}

impl Finding {
    /// It is proven until it rests on weaker evidence.
    pub fn new(rule: &'static Rule, level: Level, at: Location, message: String) -> Self {
        let (heuristics, subject, label, related, cause, witness, reproduce, help, fix, public) = Default::default();
        let confidence = Strength::Proven;
        Self {
            rule,
            level,
            confidence,
            heuristics,
            message,
            subject,
            at,
            label,
            related,
            cause,
            witness,
            reproduce,
            excerpt: Vec::new(),
            environments: Vec::new(),
            help,
            fix,
            public,
        }
    }

    /// The message, and the environments that it holds in.
    pub fn headline(&self) -> String {
        match &self.environments[..] {
            [] => self.message.clone(),
            all if all.len() <= MAX_NAMED + 1 => format!("{} (in {})", self.message, all.join(", ")),
            all => format!("{} (in {} and {} more)", self.message, all[..MAX_NAMED].join(", "), all.len() - MAX_NAMED),
        }
    }

    /// `reproduce` starts from the defaults, so it would not show what only an environment brings.
    pub(crate) fn hold_in(&mut self, environment: Option<&str>) {
        if let Some(name) = environment {
            (self.environments, self.reproduce) = (vec![name.to_owned()], None);
        }
    }

    pub(crate) fn about(rule: &'static Rule, level: Level, at: Location, Message(text, subject): Message) -> Self {
        Self { subject, ..Self::new(rule, level, at, text) }
    }

    pub(crate) fn rest_on(&mut self, evidence: impl IntoIterator<Item = Evidence>) {
        for evidence in evidence {
            self.confidence = self.confidence.min(evidence.strength());
            self.heuristics.extend(evidence.heuristic());
        }
    }
}

/// What some templates render to.
#[derive(Debug, Default)]
pub struct Previews {
    pub renders: Vec<Preview>,
    /// Those of the overrides' first keys that something has read.
    pub used_overrides: BTreeSet<String>,
    /// What `Settings::environment` can be for them.
    pub environments: BTreeSet<String>,
}

/// One render of a template. The text has a placeholder for all that is secret or unknown.
#[derive(Debug, PartialEq, Eq)]
pub struct Preview {
    pub file: FileId,
    pub host: &'static str,
    /// The task or resource.
    pub rendered_at: Option<Location>,
    /// False for a template that nothing renders with this data.
    pub is_linked: bool,
    pub environment: Option<String>,
    /// A phrase: "written to /etc/app.yml".
    pub sink: String,
    pub text: String,
    /// Where a branch is undecided, or the render fails.
    pub notes: Vec<Related>,
    pub is_refused: bool,
}
