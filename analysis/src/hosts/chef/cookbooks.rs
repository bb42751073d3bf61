//! The cookbooks of a snapshot, and the roles and data bags around them.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use renderlint_parser::ast::{Expr, ExprKind, Name};
use renderlint_parser::walk::{has_expression, is_in};
use renderlint_parser::{Source, ruby};

use super::classes;
use crate::FileId;
use crate::hosts::holds_tests;
use crate::paths::{ancestors, below, closeness, file_name, has_extension, parent};
use crate::tracker::DirEntry;
use crate::unit::Unit;

const PARTS: [&str; 8] =
    ["recipes", "resources", "attributes", "providers", "libraries", "definitions", "templates", "files"];

/// The key for work that goes through all cookbooks.
const ANY_COOKBOOK: &str = "(cookbooks)";

#[derive(Hash)]
pub(super) struct Cookbook {
    pub name: String,
    pub root: String,
    pub depends: Vec<String>,
    /// It only tries out another one, and is left out.
    pub is_test: bool,
    pub sources: Vec<Implementation>,
}

/// Where a custom resource or a definition is written.
#[derive(Clone, Hash)]
pub(super) struct Implementation {
    pub file: FileId,
    /// For a class: its parents' files, its own, and then its provider's.
    pub parts: Vec<FileId>,
    /// What it inherits from one of Chef's own resources.
    pub name_property: Option<Name>,
}

/// A unit asks for what it holds through its methods, which note the key.
#[derive(Default)]
pub(super) struct Repository {
    pub cookbooks: Vec<Cookbook>,
    by_root: BTreeMap<String, usize>,
    by_name: BTreeMap<String, Vec<usize>>,
    /// The custom resources and definitions of each name: a cookbook, and a place in its `sources`.
    resources: BTreeMap<String, Vec<(usize, usize)>>,
    /// Data bag items by `bag/item`. Roles, environments and nodes by the name of each cookbook that they run, or by
    /// the empty name for all cookbooks.
    data: BTreeMap<String, Vec<FileId>>,
}

/// The first word after `keyword` on each line that starts with it. It needs no parse, and survives a broken file.
pub(super) fn declared<'t>(text: &'t str, keyword: &'t str) -> impl Iterator<Item = &'t str> {
    text.lines().filter_map(move |line| {
        let rest = line.trim_start().strip_prefix(keyword)?.strip_prefix([' ', '\t', '('])?;
        rest.trim_start().strip_prefix(['\'', '"', ':'])?.split(|c| !is_name_character(c)).next()
    })
}

fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || "_-.".contains(c)
}

/// The items of a role's or node's run lists, unless the file does not parse.
fn run_list(unit: &Unit<'_>, file: FileId) -> Option<Vec<Name>> {
    if !unit.file(file).path().ends_with(".rb") {
        let documents = unit.try_yaml(file).ok()?;
        let top = documents.first()?;
        let by_environment = top.get("env_run_lists").into_iter().flat_map(|all| all.entries()).map(|(_, list)| list);
        let items = top.get("run_list").into_iter().chain(by_environment).flat_map(|list| list.items());
        return Some(items.filter_map(|item| Some(item.text()?.into())).collect());
    }
    let script = unit.inline(file, "Ruby", |text| ruby::parse(Source::file(text))).template;
    let items = RefCell::new(Vec::new());
    let note = |expr: &Expr| {
        if let ExprKind::Str(item) = &expr.kind {
            items.borrow_mut().extend((!item.is_empty()).then(|| item.clone()));
        }
        false
    };
    has_expression(&script.body, &|expr| match &expr.kind {
        ExprKind::Call(call) if matches!(call.name.as_str(), "run_list" | "env_run_lists") => is_in(expr, &note),
        // A list may be built in a variable first.
        ExprKind::Str(item) => item.starts_with("recipe[") && note(expr),
        _ => false,
    });
    script.errors.is_empty().then(|| items.take())
}

/// The cookbook that a file shows there to be.
fn root_shown_by<'f>(unit: &Unit<'_>, file: DirEntry<'f>) -> Option<&'f str> {
    let directory = parent(file.path());
    let has = |root: &str, part: &str| unit.under(&format!("{root}/{part}")).next().is_some();
    if file_name(file.path()) == "metadata.rb" {
        // Any Ruby project may have a file of that name.
        let is_cookbook = PARTS.iter().any(|part| has(directory, part)) && !has(directory, "manifests");
        return is_cookbook.then_some(directory);
    }
    let root = parent(directory);
    let is_cookbook = || match file_name(directory) {
        "recipes" => ["templates", "attributes"].iter().any(|part| has(root, part)),
        "resources" => has(root, "templates") && unit.find(&format!("{root}/metadata.json")).is_some(),
        _ => false,
    };
    (file.path().ends_with(".rb") && is_cookbook()).then_some(root)
}

impl Cookbook {
    fn read(unit: &Unit<'_>, root: &str) -> Self {
        unit.want(format!("{root}/templates/"));
        let text = |name| unit.find(&format!("{root}/{name}")).map(|file| unit.file(file.id()).text());
        let (name, depends) = match (text("metadata.rb"), text("metadata.json")) {
            (Some(ruby), _) => (
                declared(ruby, "name").next().map(str::to_owned),
                declared(ruby, "depends").map(str::to_owned).collect(),
            ),
            (None, json) => {
                let json: serde_json::Value = serde_json::from_str(json.unwrap_or_default()).unwrap_or_default();
                let depends = json["dependencies"].as_object().into_iter().flat_map(|map| map.keys().cloned());
                (json["name"].as_str().map(str::to_owned), depends.collect())
            }
        };
        let is_test = root.rsplit('/').skip(1).take(2).any(holds_tests) && file_name(parent(root)) == "cookbooks";
        Self {
            name: name.unwrap_or_else(|| file_name(root).to_owned()),
            root: root.to_owned(),
            depends,
            is_test,
            sources: Vec::new(),
        }
    }

    /// The Ruby files of one part, with `default.rb` first, as Chef loads attributes.
    pub fn scripts(&self, unit: &Unit<'_>, part: &str) -> Vec<FileId> {
        let directory = format!("{}/{part}", self.root);
        let mut files: Vec<_> = unit.under(&directory).filter(|file| file.path().ends_with(".rb")).collect();
        files.retain(|file| part == "libraries" || parent(file.path()) == directory);
        files.sort_by_key(|file| (file_name(file.path()) != "default.rb", file.path()));
        files.into_iter().map(DirEntry::id).collect()
    }
}

impl Repository {
    pub fn load(unit: &Unit<'_>) -> Self {
        let roots: BTreeSet<_> = unit.files().filter_map(|file| root_shown_by(unit, file)).collect();
        let mut repository = Self::default();
        for root in roots {
            repository.add(unit, Cookbook::read(unit, root));
        }
        if !repository.cookbooks.is_empty() {
            let data = unit.files().filter(|file| has_extension(file.path(), &["rb", "json"]));
            data.for_each(|file| repository.add_data(unit, file));
        }
        repository.data.iter().for_each(|(key, files)| unit.define(key.into(), files));
        repository
    }

    fn add(&mut self, unit: &Unit<'_>, mut cookbook: Cookbook) {
        let index = self.cookbooks.len();
        let plain = |file| Implementation { file, parts: Vec::new(), name_property: None };
        let mut sources = classes::resources(unit, &cookbook.scripts(unit, "libraries"));
        for id in cookbook.scripts(unit, "definitions") {
            sources.push((declared(unit.file(id).text(), "define").map(str::to_owned).collect(), plain(id)));
        }
        for id in cookbook.scripts(unit, "resources") {
            let file = unit.file(id);
            let usual = match file_name(file.path()).trim_end_matches(".rb") {
                "default" => cookbook.name.clone(),
                stem => format!("{}_{stem}", cookbook.name),
            };
            let given = declared(file.text(), "provides").chain(declared(file.text(), "resource_name"));
            sources.push((given.map(str::to_owned).chain([usual.replace('-', "_")]).collect(), plain(id)));
        }
        for (place, (names, source)) in sources.into_iter().enumerate() {
            names.iter().for_each(|name| unit.define(name.into(), (&cookbook.root, &source)));
            names.into_iter().for_each(|name| self.resources.entry(name).or_default().push((index, place)));
            cookbook.sources.push(source);
        }
        for key in [&cookbook.name, &cookbook.root, ANY_COOKBOOK] {
            unit.define(key.into(), (&cookbook.name, &cookbook.root, &cookbook.depends));
        }
        self.by_root.insert(cookbook.root.clone(), index);
        self.by_name.entry(cookbook.name.clone()).or_default().push(index);
        self.cookbooks.push(cookbook);
    }

    fn add_data(&mut self, unit: &Unit<'_>, file: DirEntry<'_>) {
        let (path, directory) = (file.path(), parent(file.path()));
        let is_beside_cookbooks = || {
            let top = parent(directory);
            ["cookbooks", "site-cookbooks"].iter().any(|name| unit.under(&format!("{top}/{name}")).next().is_some())
        };
        if file_name(parent(directory)) == "data_bags" {
            let item = format!("{}/{}", file_name(directory), file_name(path).trim_end_matches(".json"));
            self.data.entry(item).or_default().push(file.id());
        } else if file_name(directory) == "environments" && is_beside_cookbooks() {
            self.data.entry(String::new()).or_default().push(file.id());
        } else if ["roles", "nodes"].contains(&file_name(directory)) && is_beside_cookbooks() {
            // A broken file counts for all cookbooks, so that one of them reports it.
            let items = run_list(unit, file.id()).unwrap_or_else(|| vec![Name::default()]);
            let recipes =
                items.iter().filter(|item| !item.starts_with("role[")).map(|it| it.trim_start_matches("recipe["));
            let names: BTreeSet<_> =
                recipes.filter_map(|recipe| recipe.split(|c| !is_name_character(c)).next()).collect();
            names.into_iter().for_each(|name| self.data.entry(name.to_owned()).or_default().push(file.id()));
        }
    }

    pub fn data(&self, unit: &Unit<'_>, key: &str) -> &[FileId] {
        unit.look_up(key);
        self.data.get(key).map_or(&[], Vec::as_slice)
    }

    /// The innermost cookbook that holds a file.
    pub fn owner(&self, unit: &Unit<'_>, file: FileId) -> Option<usize> {
        let above = ancestors(unit.path(file));
        above.inspect(|&root| unit.look_up(root)).find_map(|root| self.by_root.get(root).copied())
    }

    /// Whether the file lies in one of the parts of the innermost cookbook around it.
    pub fn holds(&self, path: &str) -> bool {
        let owner = ancestors(path).find(|root| self.by_root.contains_key(*root));
        owner
            .and_then(|root| below(path, root))
            .is_some_and(|path| PARTS.iter().any(|part| below(path, part).is_some()))
    }

    /// How many leading bytes two cookbooks' places share.
    fn closeness(&self, from: usize, to: usize) -> usize {
        closeness(&self.cookbooks[from].root, &self.cookbooks[to].root)
    }

    /// Of several with that name, the nearest.
    pub fn named(&self, unit: &Unit<'_>, from: usize, name: &str) -> Option<usize> {
        unit.look_up(name);
        self.by_name.get(name)?.iter().copied().max_by_key(|other| (*other == from, self.closeness(from, *other)))
    }

    pub fn resource(&self, unit: &Unit<'_>, from: usize, name: &Name) -> Option<&Implementation> {
        unit.look_up(name);
        let nearest = self.resources.get(name.as_str())?.iter().max_by_key(|(owner, _)| self.closeness(from, *owner));
        nearest.map(|(owner, place)| &self.cookbooks[*owner].sources[*place])
    }

    /// The cookbooks that can use this one's resources, but for those that only test it.
    pub fn users(&self, unit: &Unit<'_>, index: usize) -> impl Iterator<Item = usize> {
        unit.look_up(ANY_COOKBOOK);
        (0..self.cookbooks.len())
            .filter(move |user| !self.cookbooks[*user].is_test && self.with_dependencies(unit, *user).contains(&index))
    }

    /// A cookbook and all that it depends on, each after its own dependencies.
    pub fn with_dependencies(&self, unit: &Unit<'_>, index: usize) -> Vec<usize> {
        let (mut order, mut seen, mut path) = (Vec::new(), BTreeSet::from([index]), vec![(index, 0)]);
        while let Some((cookbook, next)) = path.pop() {
            let Some(name) = self.cookbooks[cookbook].depends.get(next) else {
                order.push(cookbook);
                continue;
            };
            path.push((cookbook, next + 1));
            path.extend(self.named(unit, cookbook, name).filter(|other| seen.insert(*other)).map(|other| (other, 0)));
        }
        order
    }
}
