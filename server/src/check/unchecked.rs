//! What a run was asked for, and did not check.

use std::collections::BTreeSet;
use std::path::Path;

use renderlint_analysis::{Finding, HOSTS, Level, Location, RULES, Report, Span};

use super::Run;
use crate::paths;

/// These name a template, and no tool.
const ANY_HOSTS_TEMPLATES: [&str; 1] = ["template"];
const TAG_OPENERS: [&str; 3] = ["{{", "{%", "<%"];

/// A finding for each directory that cannot be listed, since any templates in it are lost.
pub fn directories(run: &mut Run) -> Vec<Finding> {
    let rule = RULES.iter().find(|rule| rule.name == "unreadable-file").expect("the rule is listed");
    let mut findings = Vec::new();
    for (path, cause) in run.project.unlisted.iter().filter(|(path, _)| run.scope.holds(&run.project, path)) {
        // A finding needs an id, but no host may take the directory for a file.
        let at = Location { file: run.snapshot.load(path), span: Span::default() };
        run.snapshot.remove(path);
        let message = format!("the directory was not checked: it cannot be listed ({cause})");
        let mut finding = Finding::new(rule, Level::Warning, at, message);
        if run.config.selection.apply(&mut finding, path) {
            findings.push(finding);
        }
    }
    findings
}

/// The files that look like templates and were not checked. Takes those that cannot be read out of the report's list.
pub fn templates(run: &Run, report: &mut Report) -> BTreeSet<String> {
    let Run { project, snapshot, scope, .. } = run;
    let unreadable = report.templates.extract_if(.., |template| snapshot.file(template.file).content().is_err());
    let mut paths: BTreeSet<&str> = unreadable.map(|template| snapshot.file(template.file).path()).collect();
    let checked: BTreeSet<&str> =
        report.templates.iter().map(|template| project.real_path(snapshot.file(template.file).path())).collect();
    let is_left = |path: &&str| scope.holds(project, path) && !checked.contains(project.real_path(path));
    let has_tags = |path: &str| {
        paths::relative(path, &project.root).split('/').rev().skip(1).any(|directory| directory == "templates")
            && snapshot.find(path).is_some_and(|file| TAG_OPENERS.iter().any(|opener| file.text().contains(opener)))
    };
    let known = project.files.iter().chain(&project.ignored).map(String::as_str);
    paths.extend(known.filter(is_left).filter(|path| has_template_name(path) || has_tags(path)));
    paths.into_iter().map(str::to_owned).collect()
}

fn has_template_name(path: &str) -> bool {
    let extension = Path::new(path).extension().unwrap_or_default();
    HOSTS
        .iter()
        .flat_map(|host| host.templates)
        .chain(&ANY_HOSTS_TEMPLATES)
        .any(|known| extension.eq_ignore_ascii_case(known))
}
