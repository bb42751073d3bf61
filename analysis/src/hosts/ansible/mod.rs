//! Ansible.
//!
//! `layout` and `repository` find what there is and index its variables. Each role and playbook is then a `TaskRun`:
//! `walk` goes through its tasks, each in a `Frame`, and `renders` makes sites of those that write a file.
//! `texts` does the same for commands and other arguments, as the table in `modules` lists them.

mod alone;
mod arguments;
mod asked;
mod checkout;
mod config;
mod datum;
mod definitions;
mod documentation;
mod edits;
mod facts;
mod frame;
mod functions;
mod guards;
mod inventory;
mod layout;
mod logs;
mod lookups;
mod loops;
mod magic;
mod memory;
mod modes;
mod modules;
mod references;
mod registered;
mod renders;
mod repository;
mod scope;
mod search;
mod sinks;
mod specs;
mod steps;
mod stops;
mod supplied;
mod texts;
mod unread;
mod variables;
mod walk;
mod writes;

use std::collections::BTreeSet;

use renderlint_parser::ast::Name;

use super::{Host, Project};
use crate::cache_key::CacheKey;
use crate::unit::Unit;
use crate::{File, FileId};
pub(crate) use asked::CONDITIONS;
use datum::Datum;
use frame::{Subject, TaskRun};
use repository::Repository;

pub(super) static HOST: Host = Host {
    id: "ansible",
    marks: &["ansible.cfg", "galaxy.yml", "roles", "tasks", "playbooks", "group_vars", "host_vars"],
    templates: super::JINJA,
    sources: &["yaml", "yml"],
    definitions: &[
        ("/defaults/", "a role's default, which any other definition beats"),
        ("/host_vars/", "a host's variable, which beats those of groups and a role's defaults"),
        ("/group_vars/all", "a variable of all hosts, which beats a role's defaults"),
        ("/group_vars/", "a group's variable, which beats those of all hosts and a role's defaults"),
        ("/vars/", "a variable of a role or play, which beats the inventory and a role's defaults"),
        ("/tasks/", "set by a task, which beats the inventory and a role's defaults"),
    ],
    load,
    recognises: alone::recognises,
    analyse_alone: alone::analyse,
};

fn load(unit: &Unit<'_>) -> Vec<Box<dyn Project>> {
    let repository = Repository::load(unit);
    if repository.runs() == 0 { Vec::new() } else { vec![Box::new(repository)] }
}

impl Repository {
    /// How many units are roles and playbooks. One more looks for the variables that nothing reads.
    fn runs(&self) -> usize {
        self.roles.len() + self.playbooks.len()
    }
}

impl Project for Repository {
    fn units(&self) -> usize {
        self.runs() + usize::from(self.definitions.overrides().next().is_some())
    }

    fn size(&self, index: usize) -> usize {
        match index.checked_sub(self.roles.len()) {
            None => self.roles[index].size,
            Some(playbook) => self.playbooks.get(playbook).map_or(0, |playbook| playbook.plays.len()),
        }
    }

    fn key(&self, index: usize) -> CacheKey {
        if index == self.runs() {
            return CacheKey::of(Vec::from_iter(self.definitions.overrides().map(|variables| variables.file)));
        }
        let role =
            self.roles.get(index).map(|it| (&it.directory, Vec::from_iter(it.variables.iter().map(|it| it.file))));
        CacheKey::of((role, index.checked_sub(self.roles.len())))
    }

    fn run(&self, index: usize, unit: &Unit<'_>) {
        match index.checked_sub(self.roles.len()) {
            None => TaskRun::new(unit, self, Subject::Role(index)).walk_role(index),
            // Any run can answer for a variables file that none has needed.
            Some(_) if index == self.runs() && unit.is_query() => self.run(0, unit),
            Some(_) if index == self.runs() => unread::check(unit, self),
            Some(playbook) => TaskRun::new(unit, self, Subject::Playbook(playbook)).walk_playbook(playbook),
        }
    }

    fn environments(&self, index: usize, unit: &Unit<'_>) -> Vec<Name> {
        if index == self.runs() {
            return Vec::new();
        }
        let subject = index.checked_sub(self.roles.len()).map_or(Subject::Role(index), Subject::Playbook);
        let in_reach = TaskRun::new(unit, self, subject).inventories.clone();
        BTreeSet::from_iter(in_reach.iter().filter_map(|&at| self.inventories[at].environment())).into_iter().collect()
    }

    fn reindex(&mut self, file: FileId, unit: &Unit<'_>) -> bool {
        Datum::try_read(unit, file).map(|variables| self.replace_variables(&variables)).is_some()
    }

    fn claims(&self, file: &File) -> bool {
        self.claimed.contains(&file.id()) || self.checkout.own_part(file.path()).contains("/molecule/")
    }
}
