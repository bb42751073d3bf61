//! What the commands print.

pub mod diff;
mod excerpt;
pub mod github;
pub mod gitlab;
pub mod json;
pub mod overview;
mod places;
pub mod sarif;
mod summary;
pub mod terminal;
pub mod text;

use std::collections::BTreeMap;
use std::rc::Rc;

pub use places::Places;
use renderlint_analysis::{Finding, Level, Report, Snapshot};

use crate::fingerprint;

/// How a command other than `check` prints its result.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Shape {
    Text,
    Json,
}

type Placed<'a> = (&'a Finding, Rc<Places<'a>>);

/// The reports of all projects of one `check`, which is all that an output format needs.
#[derive(Default)]
pub struct Outcome<'a> {
    /// In the order of project, path, place and rule.
    findings: Vec<Placed<'a>>,
    projects: Vec<(&'a Report, Rc<Places<'a>>)>,
    summary: Summary,
    /// The files that look like templates and were not checked.
    unchecked: Vec<String>,
    /// No summary is printed.
    pub is_quiet: bool,
    /// How many of the findings have an unsafe fix that `--unsafe-fixes` does not apply.
    pub withheld_fixes: usize,
}

#[derive(Clone, Copy, Default, serde::Serialize)]
struct Summary {
    templates: usize,
    linked: usize,
    format_known: usize,
    inline: usize,
    unchecked: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    baseline: Option<Accepted>,
}

/// What the baselines hold of the files that were checked.
#[derive(Clone, Copy, Default, serde::Serialize)]
pub struct Accepted {
    /// The findings that are not reported.
    pub matched: usize,
    /// Those that are gone.
    pub unmatched: usize,
}

impl<'a> Outcome<'a> {
    pub fn new(directory: &'a str, reports: impl IntoIterator<Item = (&'a Report, &'a Snapshot)>) -> Self {
        let mut outcome = Self::default();
        for (report @ Report { findings, templates, inline_templates, .. }, snapshot) in reports {
            let places = Rc::new(Places::new(snapshot, directory));
            outcome.findings.extend(findings.iter().map(|finding| (finding, places.clone())));
            outcome.projects.push((report, places));
            outcome.summary.templates += templates.len();
            outcome.summary.linked += templates.iter().filter(|template| template.linked).count();
            outcome.summary.format_known += templates.iter().filter(|template| template.format.is_some()).count();
            outcome.summary.inline += inline_templates.len();
            outcome.summary.templates += inline_templates.len();
            outcome.summary.linked += inline_templates.len();
            outcome.summary.format_known += inline_templates.iter().filter(|(_, has_format)| *has_format).count();
        }
        outcome
    }

    pub fn set_unchecked(&mut self, paths: Vec<String>) {
        (self.summary.unchecked, self.unchecked) = (paths.len(), paths);
    }

    pub fn set_accepted(&mut self, accepted: Option<Accepted>) {
        self.summary.baseline = accepted;
    }

    pub fn reaches(&self, level: Level) -> bool {
        self.findings.iter().any(|(finding, _)| finding.level >= level)
    }

    /// Nothing was found, and there was no template to find it in.
    pub fn is_blank(&self) -> bool {
        self.findings.is_empty() && self.summary.templates == 0
    }

    /// One for each finding, and no two alike.
    fn fingerprints(&self) -> impl Iterator<Item = String> {
        let mut seen = BTreeMap::new();
        self.findings.iter().map(move |(finding, places)| {
            let (path, own) = (places.path(finding.at.file), fingerprint::of(finding, places.snapshot));
            let ordinal = seen.entry((path.clone(), own.clone())).and_modify(|count| *count += 1).or_insert(1_usize);
            fingerprint::hash([path.as_str(), &own, &ordinal.to_string()])
        })
    }
}

/// Such as "1 note" or "2 notes".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
