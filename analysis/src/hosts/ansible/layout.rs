//! What paths alone tell of a repository: its roles, and the files that may be playbooks, inventories or variables.

use std::collections::BTreeSet;

use crate::hosts::holds_tests;
use crate::paths::{ancestors, below, file_name, has_extension, parent};
use crate::tracker::DirEntry;
use crate::unit::Unit;

const YAML: &[&str] = &["yml", "yaml"];
const ROLE_PARTS: &[&str] = &["tasks", "handlers", "defaults", "vars", "meta", "templates", "files", "molecule"];
/// Directories that hold no playbook or inventory of ours.
const FOREIGN: &[&str] = &[".github", ".gitlab", ".circleci", "node_modules", "hieradata", "pillar", "molecule"];
const INVENTORY_DIRECTORIES: &[&str] = &["inventory", "inventories", "environments", "envs", "hosts"];

#[derive(Default)]
pub(super) struct Layout<'s> {
    pub roles: BTreeSet<&'s str>,
    /// Files below `group_vars` and `host_vars`.
    pub variables: Vec<VariableFile<'s>>,
    pub configs: Vec<DirEntry<'s>>,
    /// Files that are no part of a role or of another tool's project.
    pub loose: Vec<DirEntry<'s>>,
    pub in_roles: Vec<DirEntry<'s>>,
}

pub(super) struct VariableFile<'s> {
    pub file: DirEntry<'s>,
    /// The directory that holds `group_vars` or `host_vars`.
    pub inventory: &'s str,
    /// `None` for a host's.
    pub group: Option<&'s str>,
}

pub(super) fn is_yaml(path: &str) -> bool {
    has_extension(path, YAML)
}

/// Whether Ansible reads a file of this name from a directory of variables.
pub(super) fn is_data(path: &str) -> bool {
    !file_name(path).contains('.') || has_extension(path, &["yml", "yaml", "json"])
}

/// The nearest directory of tests around a path. What lies in it is no evidence about anything outside.
pub(super) fn test_directory(path: &str) -> Option<&str> {
    ancestors(path).find(|directory| {
        let holder = file_name(parent(directory));
        let names_something_else =
            INVENTORY_DIRECTORIES.contains(&holder) || holder.ends_with("_vars") || holder == "roles";
        holds_tests(file_name(directory)) && !names_something_else
    })
}

pub(super) fn is_inventory_name(path: &str) -> bool {
    let name = file_name(path);
    let is_named = matches!(name.split('.').next(), Some("hosts" | "inventory"));
    let in_directory = ancestors(path).take(2).any(|directory| INVENTORY_DIRECTORIES.contains(&file_name(directory)));
    (is_named || in_directory) && may_be_inventory(path)
}

pub(super) fn may_be_inventory(path: &str) -> bool {
    is_data(path) || has_extension(path, &["ini"])
}

/// The role that a file shows there to be.
fn role_shown_by(path: &str) -> Option<&str> {
    let directory = parent(path);
    let is_main = || file_name(path).split('.').next() == Some("main");
    let role = match file_name(directory) {
        "tasks" if is_main() || file_name(parent(parent(directory))) == "roles" => parent(directory),
        "defaults" if is_main() => parent(directory),
        "meta" if is_main() && file_name(parent(parent(directory))) == "roles" => parent(directory),
        "main" if file_name(parent(directory)) == "defaults" => parent(parent(directory)),
        _ => return None,
    };
    is_yaml(path).then_some(role)
}

fn variable_file(file: DirEntry<'_>) -> Option<VariableFile<'_>> {
    let path = file.path();
    let directory = ancestors(path).find(|directory| matches!(file_name(directory), "group_vars" | "host_vars"))?;
    let rest = below(path, directory)?;
    let is_group = file_name(directory) == "group_vars";
    // A host's own file is named after it, dots and all.
    let is_read = is_data(path) || !(is_group || rest.contains('/'));
    let group = rest.split(['/', '.']).next().filter(|_| is_group);
    is_read.then(|| VariableFile { file, inventory: parent(directory), group })
}

impl<'s> Layout<'s> {
    pub fn of(unit: &Unit<'s>) -> Self {
        let is_chart = |file: &DirEntry<'_>| file.path().ends_with("/Chart.yaml");
        let charts: BTreeSet<&str> = unit.files().filter(is_chart).map(|file| parent(file.path())).collect();
        let top = super::checkout::top(unit, std::iter::empty());
        let is_foreign = |path: &str| {
            ancestors(path).take_while(|directory| directory.len() > top.len()).any(|directory| {
                let name = file_name(directory);
                FOREIGN.contains(&name) && file_name(parent(directory)) != "roles"
                    || matches!(name, "templates" | "crds" | "ci") && charts.contains(parent(directory))
            })
        };
        let mut layout = Self::default();
        let shown: BTreeSet<&str> = unit.files().filter_map(|file| role_shown_by(file.path())).collect();
        for role in shown {
            let inside = format!("{role}/");
            if !is_foreign(&inside) && !layout.is_in_role(&inside) {
                layout.roles.insert(role);
            }
        }
        for file in unit.files() {
            let path = file.path();
            if layout.is_in_role(path) {
                layout.in_roles.push(file);
            } else if is_foreign(path) {
            } else if let Some(variables) = variable_file(file) {
                layout.variables.push(variables);
            } else if file_name(path) == "ansible.cfg" {
                layout.configs.push(file);
            } else {
                layout.loose.push(file);
            }
        }
        layout
    }

    fn is_in_role(&self, path: &str) -> bool {
        !self.roles.is_empty()
            && ancestors(path).any(|part| {
                let name = file_name(part);
                (ROLE_PARTS.contains(&name) || name == "tests") && self.roles.contains(parent(part))
            })
    }
}

/// A cheap look at whether YAML is a list of plays.
pub(super) fn looks_like_playbook(text: &str) -> bool {
    let is_content = |line: &&str| !line.is_empty() && !line.starts_with(['#', '%']) && !line.starts_with("---");
    let starts_list = text.lines().map(str::trim).find(is_content).is_some_and(|line| line.starts_with(['-', '[']));
    starts_list && text.contains("hosts:") && ["tasks:", "roles:", "handlers:"].iter().any(|key| text.contains(key))
}
