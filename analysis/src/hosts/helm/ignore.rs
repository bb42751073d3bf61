//! `.helmignore`: the files that Helm leaves out of a chart.

use globset::{GlobBuilder, GlobSet};

use crate::paths::{ancestors, below};
use crate::tracker::Tracker;

#[derive(Default)]
struct Rules {
    of_files: GlobSet,
    of_directories: GlobSet,
}

fn rules(text: &str) -> Rules {
    let lines = Vec::from_iter(text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')));
    // Helm's `!` does not take a file back in as git's does, so with one nothing is taken to be ignored.
    if lines.iter().any(|line| line.starts_with('!')) {
        return Rules::default();
    }
    let glob = |line: &&str| {
        let pattern = line.trim_end_matches('/');
        let depth = if pattern.contains('/') { "" } else { "**/" };
        // Go's patterns have no braces.
        let glob = pattern.trim_start_matches('/').replace('{', "\\{").replace('}', "\\}");
        GlobBuilder::new(&format!("{depth}{glob}")).literal_separator(true).backslash_escape(true).build().ok()
    };
    let of_files = GlobSet::new(lines.iter().filter(|line| !line.ends_with('/')).filter_map(glob));
    let of_directories = GlobSet::new(lines.iter().filter_map(glob));
    Rules { of_files: of_files.unwrap_or_default(), of_directories: of_directories.unwrap_or_default() }
}

/// Tells whether Helm leaves a file out of the chart in `directory`.
pub(super) fn ignored<'a>(unit: &Tracker<'_>, directory: &'a str) -> impl Fn(&str) -> bool + use<'a> {
    let file = unit.find(&format!("{directory}/.helmignore")).map(|file| unit.file(file.id()));
    let rules = file.map(|file| file.derived((), || rules(file.text())));
    move |path| {
        let (Some(rules), Some(path)) = (&rules, below(path, directory)) else { return false };
        rules.of_files.is_match(path) || ancestors(path).any(|path| rules.of_directories.is_match(path))
    }
}
