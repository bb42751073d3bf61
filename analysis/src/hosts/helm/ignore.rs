//! `.helmignore`: the files that Helm leaves out of a chart.

use globset::{GlobBuilder, GlobMatcher};

use crate::paths::{ancestors, below, file_name};
use crate::tracker::Tracker;

struct Rule {
    glob: GlobMatcher,
    /// Else it is matched with a name at any depth.
    is_of_path: bool,
    is_of_directories: bool,
}

fn rules(text: &str) -> Vec<Rule> {
    let lines = Vec::from_iter(text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')));
    let rule = |line: &&str| {
        let pattern = line.trim_end_matches('/');
        // Go's patterns have no braces.
        let glob = pattern.trim_start_matches('/').replace('{', "\\{").replace('}', "\\}");
        let glob =
            GlobBuilder::new(&glob).literal_separator(true).backslash_escape(true).build().ok()?.compile_matcher();
        Some(Rule { glob, is_of_path: pattern.contains('/'), is_of_directories: line.ends_with('/') })
    };
    // Helm's `!` does not take a file back in as git's does, so with one nothing is taken to be ignored.
    if lines.iter().any(|line| line.starts_with('!')) { Vec::new() } else { lines.iter().filter_map(rule).collect() }
}

/// Tells whether Helm leaves a file out of the chart in `directory`.
pub(super) fn ignored<'a>(unit: &Tracker<'_>, directory: &'a str) -> impl Fn(&str) -> bool + use<'a> {
    let file = unit.find(&format!("{directory}/.helmignore")).map(|file| unit.file(file.id()));
    let rules = file.map(|file| file.derived((), || rules(file.text())));
    move |path| {
        let (Some(rules), Some(path)) = (&rules, below(path, directory)) else { return false };
        rules.iter().any(|rule| {
            let own = (!rule.is_of_directories).then_some(path);
            ancestors(path)
                .chain(own)
                .any(|path| rule.glob.is_match(if rule.is_of_path { path } else { file_name(path) }))
        })
    }
}
