//! The roles, plays and inventories of a snapshot, and an index of the variables that they define.

use renderlint_parser::ast::Name;
use rustc_hash::{FxHashMap, FxHashSet};

use super::arguments::{Module, is_keyword};
use super::checkout::{self, Checkout};
use super::config::Config;
use super::datum::{Datum, is_encrypted};
use super::definitions::{Definitions, Owner};
use super::layout::{self, Layout, is_data, is_yaml, test_directory};
use super::{inventory, search};
use crate::FileId;
use crate::paths::{ancestors, below, closeness, file_name, is_within, parent};
use crate::tracker::{DirEntry, Outline, parsed_yaml};
use crate::unit::Unit;

#[derive(Default)]
pub(super) struct Repository {
    /// Of all files, without their directories. Empty outside a project.
    pub file_names: FxHashSet<Name>,
    pub checkout: Checkout,
    pub roles: Vec<Role>,
    pub playbooks: Vec<Playbook>,
    pub plays: Vec<Play>,
    pub uses: Vec<Use>,
    pub inventories: Vec<Inventory>,
    pub configs: Vec<Config>,
    pub definitions: Definitions,
    /// The owners of files that are encrypted as a whole.
    pub vaults: Vec<Owner>,
    pub claimed: FxHashSet<FileId>,
    by_name: FxHashMap<Name, Vec<usize>>,
}

#[derive(Default)]
pub(super) struct Role {
    pub directory: String,
    /// How many files it has.
    pub size: usize,
    /// The documents of `defaults/main` and `vars/main`.
    pub variables: Vec<Datum>,
    pub dependencies: Vec<usize>,
    /// Such as one that `ansible-galaxy` installs.
    pub has_absent_dependency: bool,
    pub uses: Vec<usize>,
}

pub(super) struct Playbook {
    pub directory: String,
    pub plays: Vec<usize>,
    /// It is the one that sees to the templates beside it which nothing renders.
    pub has_leftovers: bool,
}

pub(super) struct Play {
    pub playbook: usize,
    pub datum: Datum,
    /// Those whose variables the whole play sees, which `include_role` does not bring about.
    pub roles: Vec<usize>,
}

/// A play's or another role's mention of a role.
pub(super) struct Use {
    pub play: Option<usize>,
    pub user: Option<usize>,
    pub entry: Datum,
}

#[derive(Hash)]
pub(super) struct Inventory {
    pub directory: String,
    /// It applies to the roles and playbooks below this directory.
    pub home: String,
    /// It is in effect on every run, since it lies beside the playbooks or has no rival.
    pub is_universal: bool,
}

impl Inventory {
    /// Its name, if a run may have another in its place.
    pub fn environment(&self) -> Option<Name> {
        (!self.is_universal).then(|| file_name(&self.directory).into())
    }
}

impl Role {
    pub fn name(&self) -> &str {
        file_name(&self.directory)
    }

    /// The directory that holds its `roles` directory, or the role itself.
    pub fn home(&self) -> &str {
        ancestors(&self.directory).take(3).find(|above| file_name(above) == "roles").map_or(&self.directory, parent)
    }
}

/// For a file whose text goes into what every unit sees.
fn pin(unit: &Unit<'_>, file: FileId) {
    unit.pin(unit.file(file).revision);
}

/// The files that hold a role's `defaults` or `vars`.
fn main_files<'u>(unit: &Unit<'u>, role: &str, part: &str) -> Vec<DirEntry<'u>> {
    let directory = format!("{role}/{part}");
    let is_main = |path| below(path, &directory).is_some_and(|rest| rest.split(['/', '.']).next() == Some("main"));
    unit.under(&directory).filter(|file| is_main(file.path()) && is_data(file.path())).collect()
}

impl Repository {
    pub fn load(unit: &Unit<'_>) -> Self {
        let layout = Layout::of(unit);
        let top = checkout::top(unit, layout.roles.iter().copied());
        let mut this = Self { checkout: Checkout::new(top, layout.roles.contains(top)), ..Self::default() };
        let is_outside_templates =
            |path: &str| !ancestors(&path[top.len()..]).take(3).any(|above| file_name(above) == "templates");
        let candidates =
            || layout.loose.iter().filter(|file| is_yaml(file.path()) && is_outside_templates(file.path()));
        unit.preload(candidates().copied(), |file| {
            _ = layout::looks_like_playbook(file.text()).then(|| parsed_yaml(file))
        });
        let parts = ["defaults", "vars", "meta"];
        let of_roles = layout.roles.iter().flat_map(|role| parts.iter().flat_map(|part| main_files(unit, role, part)));
        unit.preload(of_roles.chain(layout.variables.iter().map(|found| found.file)), |file| drop(parsed_yaml(file)));

        for (index, directory) in layout.roles.iter().enumerate() {
            this.by_name.entry(file_name(directory).into()).or_default().push(index);
            unit.define(file_name(directory).into(), directory);
            let size = unit.under(directory).count();
            this.roles.push(Role { directory: (*directory).to_owned(), size, ..Role::default() });
        }
        (0..this.roles.len()).for_each(|role| this.read_role(unit, role));
        for file in candidates().filter(|file| layout::looks_like_playbook(unit.file(file.id()).text())) {
            this.read_playbook(unit, *file);
        }
        if !(this.roles.is_empty() && this.playbooks.is_empty()) {
            this.configs = layout.configs.iter().map(|file| Config::read(unit.file(file.id()))).collect();
            this.read_inventories(unit, &layout);
            this.file_names = unit.files().map(|file| file_name(file.path()).into()).collect();
            this.file_names.iter().for_each(|name| unit.define(name.clone(), ()));
            this.claimed.extend(layout.in_roles.iter().map(|file| file.id()));
            layout.configs.iter().for_each(|file| pin(unit, file.id()));
            unit.pin((top, layout.roles.contains(top), &this.inventories));
        }
        this
    }

    /// The role that `name` means in a file at `from`: the nearest one of that name.
    pub fn find_role(&self, unit: &Unit<'_>, name: &str, from: &str) -> Option<usize> {
        let name = file_name(name.trim_end_matches('/'));
        let names = [name].into_iter().chain(name.rsplit('.').next());
        let candidates = names.inspect(|&name| unit.look_up(name)).find_map(|name| self.by_name.get(name))?;
        candidates.iter().copied().max_by_key(|&role| closeness(&self.roles[role].directory, from))
    }

    /// Takes in an edit to a file that `read_variables` has read.
    pub fn replace_variables(&mut self, variables: &Datum) {
        self.definitions.replace_file(variables);
        let of_roles = self.roles.iter_mut().flat_map(|role| &mut role.variables);
        of_roles.filter(|known| known.file == variables.file).for_each(|known| known.clone_from(variables));
    }

    fn read_variables(
        &mut self,
        unit: &Unit<'_>,
        file: DirEntry<'_>,
        owner: Owner,
        group: Option<&str>,
    ) -> Option<Datum> {
        self.claimed.insert(file.id());
        // A role's number changes when another role comes or goes.
        let lasting = match owner {
            Owner::Defaults(role) | Owner::RoleVars(role) => Err(&self.roles[role].directory),
            owner => Ok(owner),
        };
        if is_encrypted(unit.file(file.id()).text()) {
            unit.pin((file.id(), lasting));
            self.vaults.push(owner);
        }
        let variables =
            if is_data(file.path()) { Datum::read(unit, file.id()) } else { Datum::try_read(unit, file.id()) }?;
        unit.index(file.id(), Outline::of_yaml, (lasting, group));
        self.definitions.add_file(owner, group, &variables);
        Some(variables)
    }

    fn read_role(&mut self, unit: &Unit<'_>, role: usize) {
        let directory = self.roles[role].directory.clone();
        for (part, owner) in [("defaults", Owner::Defaults(role)), ("vars", Owner::RoleVars(role))] {
            for file in main_files(unit, &directory, part) {
                let variables = self.read_variables(unit, file, owner, None);
                self.roles[role].variables.extend(variables);
            }
        }
        let specs = ["yml", "yaml"].map(|end| unit.find(&format!("{directory}/meta/argument_specs.{end}")));
        let files = main_files(unit, &directory, "meta").into_iter().chain(specs.into_iter().flatten());
        for meta in files.filter_map(|file| Datum::read(unit, file.id())) {
            if meta.get("argument_specs").is_some() || !meta.list("dependencies").is_empty() {
                pin(unit, meta.file);
            }
            for (_, entry_point) in meta.get("argument_specs").iter().flat_map(Datum::entries) {
                entry_point.get("options").iter().for_each(|all| self.definitions.add_map(Owner::Spec(role), all));
            }
            for entry in meta.list("dependencies") {
                let dependency = self.use_entry(unit, Use { play: None, user: Some(role), entry });
                self.roles[role].dependencies.extend(dependency);
                self.roles[role].has_absent_dependency |= dependency.is_none();
            }
        }
    }

    /// Notes an item of `roles` or `dependencies`.
    fn use_entry(&mut self, unit: &Unit<'_>, mention: Use) -> Option<usize> {
        let entry = mention.entry.clone();
        let name = entry.get("role").or_else(|| entry.get("name")).unwrap_or_else(|| entry.clone());
        let (role, owner) = self.use_role(unit, name.text()?, mention)?;
        for (name, value) in entry.entries().filter(|(key, _)| !is_keyword(key) && *key != "role") {
            self.definitions.add(owner, None, name, value);
        }
        Some(role)
    }

    fn use_role(&mut self, unit: &Unit<'_>, name: &str, mention: Use) -> Option<(usize, Owner)> {
        let from = unit.path(mention.entry.file);
        let role = self.find_role(unit, name, from)?;
        unit.pin((mention.entry.file, name, &self.roles[role].directory));
        if test_directory(from).is_some_and(|tests| !is_within(&self.roles[role].directory, tests)) {
            return None;
        }
        let owner = Owner::Parameter(self.uses.len());
        mention.entry.get("vars").iter().for_each(|variables| self.definitions.add_map(owner, variables));
        let is_private = Module::of(&mention.entry).is_some_and(|module| {
            module.name() == "include_role" && module.argument("public").is_none_or(|public| public.text() == "false")
        });
        mention.play.into_iter().filter(|_| !is_private).for_each(|play| self.plays[play].roles.push(role));
        self.roles[role].uses.push(self.uses.len());
        self.uses.push(mention);
        Some((role, owner))
    }

    fn read_playbook(&mut self, unit: &Unit<'_>, file: DirEntry<'_>) {
        let Some(document) = Datum::read(unit, file.id()) else { return };
        let (playbook, first) = (self.playbooks.len(), self.plays.len());
        let directory = parent(file.path());
        for datum in document.listed().into_iter().filter(|play| play.node.get("hosts").is_some()) {
            let play = self.plays.len();
            self.plays.push(Play { playbook, datum: datum.clone(), roles: Vec::new() });
            datum.list("vars").iter().for_each(|variables| self.definitions.add_map(Owner::Play(play), variables));
            for name in datum.list("vars_files").iter().flat_map(Datum::listed) {
                for found in search::variable_files(unit, directory, name.text().unwrap_or_default()) {
                    self.read_variables(unit, found, Owner::Play(play), None);
                }
            }
            for prompt in datum.list("vars_prompt") {
                let name = prompt.node.get("name").and_then(|name| name.text()).unwrap_or_default();
                self.definitions.add(Owner::Prompt(play), None, name, prompt.clone());
            }
            for entry in datum.list("roles") {
                self.use_entry(unit, Use { play: Some(play), user: None, entry });
            }
            self.use_included_roles(unit, play, &datum);
        }
        if self.plays.len() > first {
            pin(unit, file.id());
            let has_leftovers = self.playbooks.iter().all(|known| known.directory != directory);
            let plays = (first..self.plays.len()).collect();
            self.playbooks.push(Playbook { directory: directory.to_owned(), plays, has_leftovers });
            self.claimed.insert(file.id());
            if has_leftovers {
                let templates = unit.under(&format!("{directory}/templates"));
                self.claimed
                    .extend(templates.filter(|file| super::alone::has_jinja_name(file.path())).map(DirEntry::id));
            }
        }
    }

    fn use_included_roles(&mut self, unit: &Unit<'_>, play: usize, holder: &Datum) {
        for task in
            ["pre_tasks", "tasks", "post_tasks", "block", "rescue", "always"].iter().flat_map(|key| holder.list(key))
        {
            self.use_included_roles(unit, play, &task);
            if let Some(module) = Module::of(&task).filter(Module::includes_role)
                && let Some(name) = module.argument("name")
            {
                self.use_role(unit, name.text(), Use { play: Some(play), user: None, entry: task });
            }
        }
    }

    fn read_inventories(&mut self, unit: &Unit<'_>, layout: &Layout<'_>) {
        for found in &layout.variables {
            let owner = self.inventory(found.inventory, found.file.path());
            self.read_variables(unit, found.file, owner, found.group);
        }
        let with_variables: FxHashSet<&str> = layout.variables.iter().map(|found| found.inventory).collect();
        for file in &layout.loose {
            let path = file.path();
            let is_configured =
                self.configs.iter().flat_map(|config| &config.inventories).any(|named| is_within(path, named));
            let is_beside_variables = with_variables.contains(parent(path)) && layout::may_be_inventory(path);
            if self.claimed.contains(&file.id()) {
                continue;
            }
            let own_part = self.checkout.own_part(path);
            let is_payload = || ancestors(own_part).any(|above| matches!(file_name(above), "templates" | "files"));
            let is_shown =
                || layout::may_be_inventory(path) && !is_payload() && inventory::is_shown_by_text(unit, file.id());
            if !(is_configured || is_beside_variables || layout::is_inventory_name(own_part) || is_shown()) {
                continue;
            }
            // Only of these is it certain that Ansible tries them.
            if is_configured && is_yaml(path) {
                Datum::read(unit, file.id());
            } else if is_configured && layout::may_be_inventory(path) {
                unit.text(file.id());
            }
            let assignments = inventory::read(unit, file.id());
            if !assignments.is_empty() {
                pin(unit, file.id());
                let owner = self.inventory(parent(path), path);
                assignments
                    .into_iter()
                    .for_each(|found| self.definitions.add(owner, found.group, &found.name, found.value));
            }
        }
        for index in 0..self.inventories.len() {
            let Inventory { directory, home, .. } = &self.inventories[index];
            let is_rival =
                |other: &Inventory| other.home == *home && other.directory != *directory && other.directory != *home;
            self.inventories[index].is_universal = directory == home || !self.inventories.iter().any(is_rival);
        }
    }

    /// The inventory in a directory, of which `path` is a file.
    fn inventory(&mut self, directory: &str, path: &str) -> Owner {
        let known = self.inventories.iter().position(|known| known.directory == directory);
        Owner::Inventory(known.unwrap_or_else(|| {
            let holds_code = |above: &&str| {
                let roles = self.roles.iter().map(|role| &role.directory);
                roles
                    .chain(self.configs.iter().map(|config| &config.directory))
                    .chain(self.playbooks.iter().map(|playbook| &playbook.directory))
                    .any(|code| is_within(code, above))
            };
            let tests = test_directory(path);
            let mut above = std::iter::once(directory).chain(ancestors(directory));
            let home = above.find(|above| holds_code(above) || Some(*above) == tests).unwrap_or(directory).to_owned();
            self.inventories.push(Inventory { directory: directory.to_owned(), home, is_universal: false });
            self.inventories.len() - 1
        }))
    }
}
