//! What the commands print.

pub mod diff;
mod excerpt;
pub mod json;
mod places;
pub mod terminal;
pub mod text;

use std::rc::Rc;

pub use places::Places;
use renderlint_analysis::{Finding, Level, Report, Snapshot};

/// The reports of all projects of one `check`, which is all that an output format needs.
#[derive(Default)]
pub struct Outcome<'a> {
    /// In the order of project, path, place and rule.
    findings: Vec<(&'a Finding, Rc<Places<'a>>)>,
    summary: Summary,
}

#[derive(Clone, Copy, Default, serde::Serialize)]
struct Summary {
    templates: usize,
    linked: usize,
    format_known: usize,
}

impl<'a> Outcome<'a> {
    pub fn new(directory: &'a str, reports: impl IntoIterator<Item = (&'a Report, &'a Snapshot)>) -> Self {
        let mut outcome = Self::default();
        for (Report { findings, templates, .. }, snapshot) in reports {
            let places = Rc::new(Places::new(snapshot, directory));
            outcome.findings.extend(findings.iter().map(|finding| (finding, places.clone())));
            outcome.summary.templates += templates.len();
            outcome.summary.linked += templates.iter().filter(|template| template.linked).count();
            outcome.summary.format_known += templates.iter().filter(|template| template.format.is_some()).count();
        }
        outcome
    }

    pub fn fails(&self) -> bool {
        self.findings.iter().any(|(finding, _)| finding.level >= Level::Warning)
    }
}

/// Such as "1 note" or "2 notes".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
