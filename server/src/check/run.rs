//! One project under `check`, and the part of it that the user asked about.

use std::collections::BTreeSet;
use std::sync::Arc;

use renderlint_analysis::{
    Analyzer, Finding, Location, RULES, Report, SecretSummary, Settings, Snapshot, TemplateSummary,
};
use tracing::field::Empty;
use tracing::info_span;

use crate::baseline::Baseline;
use crate::config::Config;
use crate::fix::{Analysis, Fixer};
use crate::paths::is_within;
use crate::project::{self, Project};

pub struct Run {
    pub project: Project,
    pub snapshot: Snapshot,
    pub config: Config,
    pub analyzer: Analyzer,
    pub scope: Scope,
    /// Every template of the last report, also outside the scope.
    pub templates: Vec<TemplateSummary>,
}

impl Run {
    pub fn new(root: &str, targets: Vec<String>, mut config: Config) -> Self {
        let project = Project::list(root, targets.iter().map(String::as_str), &config.excluded);
        let mut snapshot = project.snapshot(Arc::new(project::read));
        let mut given = Vec::new();
        for values in &mut config.settings.values_files {
            if values.charts.is_empty() {
                values.charts = if targets.is_empty() { vec![root.to_owned()] } else { targets.clone() };
                given.clone_from(&values.files);
            }
        }
        load_values(&mut snapshot, &config.settings);
        let (named, directories): (BTreeSet<_>, _) =
            targets.into_iter().partition(|path| snapshot.find(path).is_some());
        let files = named.iter().chain(&given).map(|path| project.real_path(path).to_owned()).collect();
        config.settings.named = named;
        let (analyzer, templates) = Default::default();
        Self { project, snapshot, config, analyzer, scope: Scope { files, directories }, templates }
    }

    /// Asks about a file whose bytes are not on disk.
    pub fn name_unsaved(&mut self, path: String, bytes: Vec<u8>) {
        let real = self.project.real_path(&path).to_owned();
        let names: BTreeSet<String> = self.project.names(&real).chain([path.as_str()]).map(str::to_owned).collect();
        let read = move |path: &str| if names.contains(path) { Ok(bytes.clone()) } else { project::read(path) };
        self.snapshot = self.project.snapshot(Arc::new(read));
        self.snapshot.load(&path);
        load_values(&mut self.snapshot, &self.config.settings);
        self.scope.files.insert(real);
        self.config.settings.named.insert(path);
    }

    /// The part of the project's report that was asked for.
    pub fn report(&mut self) -> Report {
        self.report_by(&Analyzer::analyze)
    }

    pub fn report_by(&mut self, analyze: &dyn Fn(&mut Analyzer, &Snapshot, &Settings) -> Report) -> Report {
        let span = info_span!("analyze", root = self.project.root, templates = Empty, findings = Empty).entered();
        let mut report = loop {
            self.snapshot.links = self.project.links.clone();
            let report = analyze(&mut self.analyzer, &self.snapshot, &self.config.settings);
            if !self.add_wanted() {
                break report;
            }
        };
        let Self { project, snapshot, config, scope, .. } = self;
        self.templates.clone_from(&report.templates);
        scope.keep_findings(project, snapshot, config, &mut report.findings);
        scope.keep_templates(project, snapshot, &mut report.templates);
        let path = |at: &Location| snapshot.file(at.file).path();
        let mut seen = BTreeSet::new();
        report
            .inline_templates
            .retain(|(at, _)| scope.holds(project, path(at)) && seen.insert((project.real_path(path(at)), at.span)));
        report.unknown_functions.retain(|(_, at)| scope.holds(project, path(at)));
        span.record("templates", report.templates.len()).record("findings", report.findings.len());
        report
    }

    /// The secrets that land in the part that was asked for.
    pub fn secrets(&mut self) -> Vec<SecretSummary> {
        self.report();
        let mut secrets = self.analyzer.secrets(&self.snapshot, &self.config.settings);
        let is_asked = |at: Location| self.scope.holds(&self.project, self.snapshot.file(at.file).path());
        for secret in &mut secrets {
            secret.destinations.retain(|it| is_asked(it.at) || it.rendered_at.is_some_and(is_asked));
        }
        secrets.retain(|secret| !secret.destinations.is_empty());
        secrets
    }

    /// Whether a finding of this rule in this file would be in the report.
    pub fn would_report(&self, path: &str, rule: &str) -> bool {
        self.scope.holds(&self.project, path)
            && !self.project.inner_roots.iter().any(|root| is_within(path, root))
            && !self.config.excluded.is_match(path)
            && RULES
                .iter()
                .copied()
                .find(|known| known.name == rule)
                .is_none_or(|rule| self.config.selection.reports(rule, path))
    }

    /// Loads the templates that the hosts have missed because git ignores them. False if there are none.
    pub fn add_wanted(&mut self) -> bool {
        let wanted = self.snapshot.take_wanted();
        let has_more = self.project.add_ignored(&wanted, &self.config.excluded);
        self.project.note_dangling(&wanted);
        for path in self.project.files.iter().filter(|_| has_more) {
            if self.snapshot.find(path).is_none() {
                self.snapshot.load(path);
            }
        }
        has_more
    }

    /// The directories that were asked for but have a configuration, and so need a run, of their own.
    pub fn inner_roots(&self) -> impl Iterator<Item = &String> {
        self.project.inner_roots.iter().filter(|path| self.scope.holds(&self.project, path))
    }

    /// How many of the report's unsafe fixes `--unsafe-fixes` leaves alone.
    pub fn withheld_fixes(&self, report: &Report) -> usize {
        let path = |finding: &Finding| self.snapshot.file(finding.at.file).path();
        report.findings.iter().filter(|finding| self.config.selection.withholds_fix(finding, path(finding))).count()
    }

    /// It leaves alone what the baseline holds.
    pub fn fixer<'a>(&'a mut self, is_unsafe: bool, baseline: Option<&'a Baseline>) -> Fixer<'a, Fixing<'a>> {
        let Self { project, snapshot, config, analyzer, scope, .. } = self;
        Fixer::new(Fixing { project, config, analyzer, scope, baseline, is_unsafe }, project, snapshot)
    }
}

/// They may lie outside the project, or be ignored by git.
fn load_values(snapshot: &mut Snapshot, settings: &Settings) {
    for path in settings.values_files.iter().flat_map(|values| &values.files) {
        if snapshot.find(path).is_none() {
            snapshot.load(path);
        }
    }
}

pub struct Fixing<'a> {
    project: &'a Project,
    config: &'a Config,
    analyzer: &'a mut Analyzer,
    scope: &'a Scope,
    baseline: Option<&'a Baseline>,
    is_unsafe: bool,
}

impl Analysis for Fixing<'_> {
    fn analyze(&mut self, snapshot: &Snapshot) -> Report {
        self.analyzer.analyze(snapshot, &self.config.settings)
    }

    fn wanted(&self, snapshot: &Snapshot, report: &Report) -> Vec<Finding> {
        let mut findings = report.findings.clone();
        self.scope.keep_findings(self.project, snapshot, self.config, &mut findings);
        if let Some(mut baseline) = self.baseline.cloned() {
            baseline.take(&mut findings, self.project, snapshot);
        }
        findings.retain(|finding| finding.fix.as_ref().is_some_and(|fix| fix.safe || self.is_unsafe));
        findings.retain(|finding| !self.config.selection.withholds_fix(finding, snapshot.file(finding.at.file).path()));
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
    pub(super) fn holds(&self, project: &Project, path: &str) -> bool {
        self.directories.iter().any(|directory| is_within(path, directory))
            || self.files.contains(project.real_path(path))
    }

    /// Keeps the selected ones that lie in the scope, or relate to a named file: a task's `mode` shows in its template.
    fn keep_findings(&self, project: &Project, snapshot: &Snapshot, config: &Config, findings: &mut Vec<Finding>) {
        let path = |at: Location| snapshot.file(at.file).path();
        findings.retain(|finding| {
            self.holds(project, path(finding.at))
                || finding.related.iter().any(|related| self.files.contains(project.real_path(path(related.at))))
        });
        project.drop_doubles(snapshot, findings);
        findings.retain_mut(|finding| {
            let path = path(finding.at);
            !config.excluded.is_match(path) && config.selection.apply(finding, path)
        });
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
