//! One project under `check`, and the part of it that the user asked about.

use std::collections::BTreeSet;
use std::path::Path;

use renderlint_analysis::{Analyzer, Finding, Location, Report, Settings, Snapshot, TemplateSummary};

use crate::fix::{Analysis, Fixer};
use crate::project::Project;

pub struct Run {
    pub project: Project,
    pub snapshot: Snapshot,
    pub settings: Settings,
    pub analyzer: Analyzer,
    pub scope: Scope,
}

impl Run {
    pub fn new(root: &str, targets: Vec<String>, strict: bool) -> Self {
        let project = Project::list(root, targets.iter().map(String::as_str));
        let snapshot = project.snapshot();
        let (named, directories): (BTreeSet<_>, _) =
            targets.into_iter().partition(|path| snapshot.find(path).is_some());
        let files = named.iter().map(|path| project.real_path(path).to_owned()).collect();
        let settings = Settings { strict, named, ..Settings::default() };
        Self { project, snapshot, settings, analyzer: Analyzer::default(), scope: Scope { files, directories } }
    }

    /// The part of the project's report that was asked for.
    pub fn report(&mut self) -> Report {
        let mut report = self.analyzer.analyze(&self.snapshot, &self.settings);
        self.scope.keep_findings(&self.project, &self.snapshot, &mut report.findings);
        self.scope.keep_templates(&self.project, &self.snapshot, &mut report.templates);
        report
    }

    /// The directories that were asked for but could not be listed, each with the cause.
    pub fn unlisted(&self) -> impl Iterator<Item = &(String, String)> {
        self.project.unlisted.iter().filter(|(path, _)| self.scope.holds(&self.project, path))
    }

    pub fn fixer(&mut self, is_unsafe: bool) -> Fixer<'_, Fixing<'_>> {
        let Self { project, snapshot, settings, analyzer, scope } = self;
        Fixer::new(Fixing { project, settings, analyzer, scope, is_unsafe }, project, snapshot)
    }
}

pub struct Fixing<'a> {
    project: &'a Project,
    settings: &'a Settings,
    analyzer: &'a mut Analyzer,
    scope: &'a Scope,
    is_unsafe: bool,
}

impl Analysis for Fixing<'_> {
    fn analyze(&mut self, snapshot: &Snapshot) -> Report {
        self.analyzer.analyze(snapshot, self.settings)
    }

    fn wanted(&self, snapshot: &Snapshot, report: &Report) -> Vec<Finding> {
        let mut findings = report.findings.clone();
        self.scope.keep_findings(self.project, snapshot, &mut findings);
        findings.retain(|finding| finding.fix.as_ref().is_some_and(|fix| fix.safe || self.is_unsafe));
        findings
    }
}

/// The paths of the command line.
pub struct Scope {
    /// By their real paths.
    pub files: BTreeSet<String>,
    directories: BTreeSet<String>,
}

impl Scope {
    fn holds(&self, project: &Project, path: &str) -> bool {
        let mut ancestors = Path::new(path).ancestors().filter_map(Path::to_str);
        self.files.contains(project.real_path(path)) || ancestors.any(|path| self.directories.contains(path))
    }

    /// Keeps those that lie in the scope, or relate to a named file: a task's `mode` shows in its template.
    fn keep_findings(&self, project: &Project, snapshot: &Snapshot, findings: &mut Vec<Finding>) {
        let path = |at: Location| snapshot.file(at.file).path();
        findings.retain(|finding| {
            self.holds(project, path(finding.at))
                || finding.related.iter().any(|related| self.files.contains(project.real_path(path(related.at))))
        });
        project.drop_doubles(snapshot, findings);
    }

    /// Keeps each file in the scope once, under the name that most is known of.
    fn keep_templates(&self, project: &Project, snapshot: &Snapshot, templates: &mut Vec<TemplateSummary>) {
        let path = |template: &TemplateSummary| snapshot.file(template.file).path();
        templates.retain(|template| self.holds(project, path(template)));
        templates
            .sort_by_key(|template| (project.real_path(path(template)), !template.linked, template.format.is_none()));
        templates.dedup_by_key(|template| project.real_path(path(template)));
    }
}
