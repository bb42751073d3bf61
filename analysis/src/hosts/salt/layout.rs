//! Finds the state trees and pillar trees of a snapshot, from paths alone.

use std::collections::{BTreeMap, BTreeSet};

use crate::paths::{ancestors, below, file_name, has_extension, parent};
use crate::tracker::DirEntry;
use crate::unit::Unit;

/// What a directory that `salt://` starts from holds, besides a top file.
const FORMULA_MARKS: [&str; 2] = ["FORMULA", "pillar.example"];
const ROOT_NAMES: [&str; 5] = ["salt", "states", "salt-states", "salt_states", "file_roots"];

/// State trees, and the pillar that they share.
#[derive(Default)]
pub(super) struct Layout {
    /// The directories that `salt://` and imports start from.
    pub roots: Vec<String>,
    pub pillars: Vec<String>,
    pub parts: Vec<Part>,
}

/// A top-level directory of a state tree, or the files beside them.
#[derive(Hash)]
pub(super) struct Part {
    pub root: String,
    pub directory: String,
}

impl Part {
    pub fn files<'s>(&self, unit: &Unit<'s>) -> impl Iterator<Item = DirEntry<'s>> {
        unit.under(&self.directory).filter(|file| self.holds(file.path()))
    }

    pub fn holds(&self, path: &str) -> bool {
        below(path, &self.directory).is_some_and(|rest| self.directory != self.root || !rest.contains('/'))
    }
}

pub(super) fn is_sls(path: &str) -> bool {
    has_extension(path, &["sls"])
}

/// A web page is no configuration, unless a state says so.
pub(super) fn has_template_name(path: &str) -> bool {
    let inner = path.rsplit_once('.').map_or("", |(inner, _)| inner);
    has_extension(path, super::HOST.templates) && !has_extension(inner, &["html", "htm", "xhtml"])
}

fn has(unit: &Unit<'_>, directory: &str, name: &str) -> bool {
    unit.find(&format!("{directory}/{name}")).is_some()
}

fn is_formula(unit: &Unit<'_>, directory: &str) -> bool {
    file_name(directory).ends_with("-formula") || FORMULA_MARKS.iter().any(|mark| has(unit, directory, mark))
}

fn pillar_root<'p>(unit: &Unit<'_>, path: &'p str) -> Option<&'p str> {
    let has_top = |directory: &str| has(unit, directory, "top.sls");
    let is_named = |directory: &str| {
        let is_word = |word| matches!(word, "pillar" | "pillars");
        let name = file_name(directory);
        is_word(name) || name.split(['-', '_', '.']).any(is_word) && has_top(directory)
    };
    let holds_states = |it: &str| is_formula(unit, it) || ROOT_NAMES.contains(&file_name(it)) && has_top(it);
    let directory = ancestors(path).take_while(|it| !holds_states(it)).find(|it| is_named(it))?;
    // A state tree may have a state of that name.
    let is_state = !has_top(directory) && has(unit, directory, "init.sls");
    (!is_state).then_some(directory)
}

fn state_root<'p>(unit: &Unit<'_>, path: &'p str) -> &'p str {
    let declared = ancestors(path).find(|it| has(unit, it, "top.sls") || is_formula(unit, it));
    let is_state = |directory: &str| ["init.sls", "map.jinja"].iter().any(|name| has(unit, directory, name));
    let above_state = || ancestors(path).take(6).filter(|directory| is_state(directory)).last().map(parent);
    let named = || ancestors(path).take(4).find(|directory| ROOT_NAMES.contains(&file_name(directory)));
    declared.or_else(above_state).or_else(named).unwrap_or(parent(path))
}

/// A pillar tree belongs to the state trees that are beside it, or below its neighbours.
pub(super) fn find(unit: &Unit<'_>) -> Vec<Layout> {
    let mut pillars = BTreeSet::new();
    let mut parts: BTreeSet<(&str, &str)> = BTreeSet::new();
    let mut directories = BTreeSet::new();
    for path in unit.files().map(DirEntry::path).filter(|path| is_sls(path)) {
        if !directories.insert(parent(path)) {
            continue;
        }
        match pillar_root(unit, path) {
            Some(root) => drop(pillars.insert(root)),
            None => {
                let root = state_root(unit, path);
                parts.extend([(root, root), (root, top_directory(root, path))]);
            }
        }
    }
    // Only in a tree that is Salt's alone is a directory without states its own too.
    let roots: BTreeSet<&str> = parts.iter().map(|(root, _)| *root).collect();
    for root in roots.iter().copied().filter(|root| ROOT_NAMES.contains(&file_name(root))) {
        let templates = unit.under(root).map(DirEntry::path).filter(|path| has_template_name(path));
        parts.extend(templates.map(|path| (root, top_directory(root, path))));
    }

    let mut layouts: BTreeMap<&str, Layout> = BTreeMap::new();
    for pillar in &pillars {
        layouts.entry(parent(pillar)).or_default().pillars.push((*pillar).to_owned());
    }
    for (root, directory) in parts {
        let has_pillar = |base: &&str| layouts.get(base).is_some_and(|layout| !layout.pillars.is_empty());
        let base = std::iter::once(root).chain(ancestors(root)).find(has_pillar).unwrap_or(root);
        let layout = layouts.entry(base).or_default();
        if layout.roots.last().is_none_or(|last| last != root) {
            layout.roots.push(root.to_owned());
        }
        layout.parts.push(Part { root: root.to_owned(), directory: directory.to_owned() });
    }
    layouts.into_values().collect()
}

fn top_directory<'p>(root: &'p str, path: &'p str) -> &'p str {
    ancestors(path).find(|directory| parent(directory) == root && *directory != root).unwrap_or(root)
}

/// Whether the file is a state of this part: no pillar, and none of a tree inside it.
pub(super) fn is_state_of(unit: &Unit<'_>, part: &Part, path: &str) -> bool {
    // What lies there is for a state to write, whatever its extension.
    let is_source = file_name(parent(path)) == "files" && !has(unit, parent(path), "init.sls");
    is_sls(path) && !is_source && pillar_root(unit, path).is_none() && state_root(unit, path) == part.root
}
