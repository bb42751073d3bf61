//! Imports run one way, through the layers that docs/architecture.md describes.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use regex_lite::Regex;

/// From the top down. A module may import those on its own line, and those below.
const LAYERS: &[&[&str]] = &[
    &["analyzer"],
    &["suppression"],
    &["rules", "fix", "mask", "report"],
    &["render"],
    &["hosts"],
    &["resources"],
    &["unit"],
    &["site"],
    &["layout"],
    &["libraries"],
    &["interpreter", "engine"],
    &["tracker"],
    &["value"],
    &["policy"],
    &["formats"],
    &["escape"],
    &["examples"],
    &["source"],
    &["snapshot"],
    &["archive", "content"],
    &["settings"],
    &["evidence"],
    &["cache_key", "limits", "memo", "ordered", "paths", "tables"],
];

fn files_below(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| files_below(entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.extension().is_some_and(|it| it == "rs").then_some(path)),
    }
}

/// Each file's path below `src`, and its code without tests.
fn sources() -> BTreeMap<String, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let source = |path: PathBuf| {
        let name = path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
        (name, fs::read_to_string(path).unwrap().split("mod tests {").next().unwrap().to_owned())
    };
    files_below(root.clone()).into_iter().map(source).filter(|(name, _)| !name.contains("/tests")).collect()
}

/// The names that the code takes from right below `parent`.
fn imports<'c>(code: &'c str, parent: &str) -> Vec<&'c str> {
    let pattern = Regex::new(&format!(r"\b{parent}::(\w+|\{{[^}}]*)")).unwrap();
    let groups = pattern.captures_iter(code).map(|found| found.get(1).unwrap().as_str());
    let paths = groups.flat_map(|group| group.trim_start_matches('{').split(','));
    paths.filter_map(|path| path.trim().split("::").next()).filter(|name| !name.is_empty()).collect()
}

#[test]
fn no_module_imports_one_above_it() {
    let mut sources = sources();
    let root = sources.remove("lib.rs").unwrap();
    let depth = |module: &str| LAYERS.iter().position(|layer| layer.contains(&module));
    let modules = || LAYERS.iter().copied().flatten().copied().chain(["renderlint_parser"]);
    let exports = modules().flat_map(|module| imports(&root, module).into_iter().map(move |name| (name, module)));
    let homes: BTreeMap<&str, &str> = exports.chain(modules().map(|module| (module, module))).collect();
    // The root exports most names one by one, and all of `report`.
    let home =
        |name: &str| homes.get(name).copied().or((!root.contains(&format!("const {name}:"))).then_some("report"));
    let mut upward = Vec::new();
    for (file, code) in &sources {
        let module = file.split(['/', '.']).next().unwrap();
        let own = depth(module).unwrap_or_else(|| panic!("`{module}` is in no layer"));
        let mut names = imports(code, "crate");
        if !file.contains('/') || file.matches('/').count() == 1 && file.ends_with("/mod.rs") {
            names.extend(imports(code, "super"));
        }
        names.retain(|name| home(name).and_then(depth).is_some_and(|other| other < own));
        upward.extend(names.into_iter().map(|name| format!("{file} imports {name}")));
    }
    assert!(upward.is_empty(), "{}", upward.join("\n"));
}

#[test]
fn no_host_imports_another() {
    let sources = sources();
    let host_of = |file: &'_ str| Some(file.strip_prefix("hosts/")?.split_once('/')?.0.to_owned());
    let hosts: Vec<String> = sources.keys().filter_map(|file| host_of(file)).collect();
    assert!(hosts.iter().any(|host| host == "nomad"));
    for (file, code) in &sources {
        let Some(own) = host_of(file) else { continue };
        let mut names = imports(code, "hosts");
        names.extend(imports(code, if file.ends_with("/mod.rs") { "super" } else { "super::super" }));
        let other = names.into_iter().find(|name| *name != own && hosts.iter().any(|host| host == name));
        assert_eq!(other, None, "{file}");
    }
}
