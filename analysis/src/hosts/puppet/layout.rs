//! Finds modules, and what a name means in them. Puppet's autoloader goes by paths, so no manifest is parsed here.

use std::collections::{BTreeMap, BTreeSet};

use renderlint_parser::ast::Name;
use renderlint_parser::puppet::{self, DefinitionKind, construct};
use rustc_hash::{FxHashMap, FxHashSet};

use super::hiera::Hiera;
use crate::FileId;
use crate::hosts::{SAMPLE_DIRECTORIES, TEST_DIRECTORIES, holds_tests_or_samples};
use crate::paths::{self, below, file_name, has_extension, parent};
use crate::tracker::DirEntry;
use crate::unit::Unit;

/// Directories whose children are modules, and have their names.
const MODULE_PATHS: &[&str] = &["modules", "site", "site-modules", "vendor_modules", "dist"];
/// What lies below these in a module is only copied, or is no Puppet code.
const NOT_CODE: &[&str] = &["files", "templates", "pkg", "vendor", "lib"];
/// A module with more manifests is split into a unit for each first part of their names.
const LARGE_MODULE: usize = 150;

fn holds_no_code(directory: &str) -> bool {
    NOT_CODE.contains(&directory) || holds_tests_or_samples(directory)
}

#[derive(Default)]
pub(super) struct Layout {
    /// The roots of the modules with each name.
    modules: FxHashMap<Name, Vec<String>>,
    /// Each with the root of its environment.
    main_manifests: Vec<(String, FileId)>,
    pub parts: Vec<Part>,
    pub hiera: Hiera,
    pub claimed: FxHashSet<FileId>,
}

/// One unit's share of a module.
#[derive(Default, Hash)]
pub(super) struct Part {
    pub module: Name,
    pub root: String,
    pub manifests: Vec<FileId>,
    pub templates: Vec<FileId>,
}

impl Layout {
    pub fn load(unit: &Unit<'_>) -> Self {
        let roots: BTreeSet<&str> = unit.files().filter_map(|file| module_root(unit, file.path())).collect();
        let mut layout = Self::default();
        let mut modules = Vec::new();
        for root in &roots {
            let is_test_data = root.match_indices('/').any(|(at, _)| {
                roots.contains(&root[..at]) && holds_no_code(root[at + 1..].split('/').next().unwrap_or_default())
            });
            if !is_test_data {
                modules.push((*root, layout.add(unit, root)));
            }
        }
        layout.hiera = Hiera::load(unit, &modules);
        layout
    }

    fn add(&mut self, unit: &Unit<'_>, root: &str) -> Name {
        let files = |directory: &str| unit.under(&format!("{root}/{directory}"));
        let mut manifests: Vec<_> = files("manifests").filter(|file| has_extension(file.path(), &["pp"])).collect();
        manifests.sort_by_key(|file| file_name(file.path()) != "init.pp");
        let is_environment = ["environment.conf", "manifests/site.pp"].iter().any(|mark| has(unit, root, mark));
        // No class is loaded by its name from a main manifest, so that tells no module's name.
        let is_main = |file: &DirEntry<'_>| is_environment && file_name(file.path()) != "init.pp";
        let module = module_name(unit, root, manifests.first().filter(|file| !is_main(file)));
        self.modules.entry(module.clone()).or_default().push(root.to_owned());
        unit.define(module_key(&module), root);
        for file in manifests.iter().filter(|_| is_environment) {
            if is_main(file) {
                unit.index(file.id(), super::catalog::outline, root);
            } else {
                unit.define(construct::AMEND.into(), file.id());
            }
            self.main_manifests.push((root.to_owned(), file.id()));
        }
        let directories = [NOT_CODE, TEST_DIRECTORIES, SAMPLE_DIRECTORIES].concat();
        self.claimed.extend(directories.into_iter().flat_map(files).map(DirEntry::id));

        let is_large = manifests.len() > LARGE_MODULE;
        let templates = files("templates").filter(|file| has_extension(file.path(), super::HOST.templates));
        let mut parts: BTreeMap<&str, Part> = BTreeMap::new();
        for file in manifests.into_iter().chain(templates) {
            let (directory, inside) =
                below(file.path(), root).and_then(|path| path.split_once('/')).unwrap_or_default();
            let group = inside.split(['/', '.']).next().filter(|_| is_large).unwrap_or_default();
            let fresh = || Part { module: module.clone(), root: root.to_owned(), ..Part::default() };
            let part = parts.entry(group).or_insert_with(fresh);
            if directory == "manifests" { &mut part.manifests } else { &mut part.templates }.push(file.id());
        }
        self.parts.extend(parts.into_values());
        module
    }

    /// Of the modules with this name, the one nearest to the path `from`.
    pub fn root_of(&self, unit: &Unit<'_>, module: &str, from: &str) -> Option<&str> {
        unit.look_up(&module_key(module));
        let shared = |root: &&String| root.split('/').zip(from.split('/')).take_while(|(a, b)| a == b).count();
        self.modules.get(module)?.iter().max_by_key(shared).map(String::as_str)
    }

    /// The files that the autoloader tries for a name, in its order.
    pub fn candidates(&self, unit: &Unit<'_>, name: &str, kind: DefinitionKind, from: &str) -> Vec<FileId> {
        let (module, inside) = name.split_once("::").unwrap_or((name, ""));
        let Some(root) = self.root_of(unit, module, from) else { return Vec::new() };
        let directory = match kind {
            DefinitionKind::Function => "functions",
            DefinitionKind::TypeAlias => "types",
            _ => "manifests",
        };
        let path = inside.replace("::", "/");
        let stems = std::iter::successors(Some(path.as_str()), |path| Some(path.rsplit_once('/')?.0)).chain(["init"]);
        stems.filter_map(|stem| unit.find(&format!("{root}/{directory}/{stem}.pp"))).map(DirEntry::id).collect()
    }

    /// The files that `module/path` can mean. Its unknown parts fit any text, but it must name its module.
    pub fn templates<'s>(&self, unit: &Unit<'s>, name: &str, from: &str) -> Vec<DirEntry<'s>> {
        let Some((module, pattern)) = name.split_once('/') else { return Vec::new() };
        let Some(root) = self.root_of(unit, module, from) else { return Vec::new() };
        let directory = format!("{root}/templates");
        if !pattern.contains('{') {
            let path = paths::join(&directory, pattern.trim_start_matches('/'));
            return unit.find_template([path.clone(), path + ".epp"]).into_iter().collect();
        }
        let fits = |file: &DirEntry<'_>| below(file.path(), &directory).is_some_and(|path| paths::fits(pattern, path));
        let known = pattern.split('{').next().and_then(|start| start.rsplit_once('/')).map_or("", |(known, _)| known);
        unit.under(&paths::join(&directory, known)).filter(fits).collect()
    }

    /// The main manifests of the environments that hold a module.
    pub fn main_manifests(&self, root: &str) -> impl Iterator<Item = FileId> {
        self.main_manifests.iter().filter_map(move |(environment, file)| below(root, environment).map(|_| *file))
    }
}

/// A module's own name is the key of its first class.
fn module_key(module: &str) -> Name {
    smol_str::format_smolstr!("{module}::")
}

fn has(unit: &Unit<'_>, root: &str, path: &str) -> bool {
    unit.find(&format!("{root}/{path}")).is_some()
}

/// The module that a file shows to be there. Chef's cookbooks have `templates` too, and Pascal has `.pp`.
fn module_root<'p>(unit: &Unit<'_>, path: &'p str) -> Option<&'p str> {
    if has_extension(path, &["pp"]) {
        let (root, directory) = ["/manifests/", "/types/", "/functions/"]
            .iter()
            .find_map(|name| Some((&path[..path.rfind(name)?], *name)))?;
        return (directory == "/manifests/" || is_on_module_path(root) || has(unit, root, "metadata.json"))
            .then_some(root);
    }
    has_extension(path, &["epp"]).then(|| Some(&path[..path.rfind("/templates/")?]))?
}

fn is_on_module_path(root: &str) -> bool {
    MODULE_PATHS.contains(&file_name(parent(root)))
}

/// A checkout's directory may have any name, so the module's metadata and its code come first.
fn module_name(unit: &Unit<'_>, root: &str, manifest: Option<&DirEntry<'_>>) -> Name {
    let directory = file_name(root);
    if is_on_module_path(root) && !directory.contains('-') {
        return directory.into();
    }
    let published = || {
        let metadata = unit.file(unit.find(&format!("{root}/metadata.json"))?.id());
        let metadata: serde_json::Value = serde_json::from_str(metadata.text()).ok()?;
        metadata["name"].as_str()?.rsplit(['-', '/']).next().map(puppet::canonical)
    };
    let defined = || {
        let mut words = unit.file(manifest?.id()).text().lines().map(str::split_whitespace);
        let name = words.find_map(|mut line| matches!(line.next()?, "class" | "define").then(|| line.next())?)?;
        name.split([':', '(', '{']).next().filter(|name| !name.is_empty()).map(Name::from)
    };
    published().or_else(defined).unwrap_or_else(|| directory.into())
}
