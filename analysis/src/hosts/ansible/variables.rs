//! What a variable can be in a frame. Each is evaluated when first used, as Ansible does it.

use renderlint_parser::ast::Name;

use super::arguments::Module;
use super::datum::Datum;
use super::definitions::{Definition, Owner};
use super::frame::{Context, Frame};
use super::{config, specs};
use crate::evidence::Evidence;
use crate::value::{Kind, Secret, SettingPath, Shape, Standing, Value};

pub(super) fn is_placeholder(value: &Value) -> bool {
    matches!(value.shape(), Shape::Null) || matches!(value.shape(), Shape::Str(text) if text.is_empty())
}

impl Context<'_> {
    /// `None` when nothing in the repository defines it.
    pub fn defined(&self, name: &Name) -> Option<Value> {
        // Named once here, and not again at each use.
        self.remembered(name, || Some(self.resolve(name)?.named(name, None, self.run.unit.policy)))
    }

    /// Those that the project defines in this frame's scope.
    pub fn variable_names(&self) -> Vec<Name> {
        let declared = self.run.repository.definitions.names(|owner| self.is_in_scope(owner));
        declared.chain(self.names_of_tasks()).collect()
    }

    /// Those that the frames bind, and that tasks have set.
    pub fn names_of_tasks(&self) -> impl Iterator<Item = Name> {
        let bound = self.frames().flat_map(|frame| frame.values.iter().map(|(name, _)| name.clone()));
        let of_tasks =
            self.frames().flat_map(|frame| &frame.vars).flat_map(Datum::entries).map(|(name, _)| name.into());
        bound.chain(of_tasks).chain(self.run.facts.names())
    }

    fn resolve(&self, name: &Name) -> Option<Value> {
        self.run.unit.look_up(name);
        let all = self.run.repository.definitions.of(name);
        let set_later = || {
            let mut unseen = self.roles().filter(|_| self.facts_seen(name) == 0);
            Some(unseen.find_map(|role| self.set_by_role(role, name))?.weakened(Standing::Data))
        };
        let setting = |value: Value| value.into_setting(|| SettingPath::whole_variable(name));
        let weaker = || self.of_task(name, all).or_else(|| self.declared(name, all).map(setting)).or_else(set_later);
        let value = self.bound(name).or_else(|| self.with_facts(name, weaker));
        let is_spec =
            |found: &&Definition| matches!(found.owner, Owner::Spec(role) if self.roles().any(|own| own == role));
        match all.iter().find(is_spec) {
            Some(spec) if value.is_some() => Some(specs::apply(self, &spec.value, value)),
            Some(spec) => Some(setting(specs::apply(self, &spec.value, self.vaulted(name)))),
            None => value.or_else(|| self.vaulted(name)),
        }
    }

    /// By a loop, or as a parameter of an include. These beat what tasks have set.
    fn bound(&self, name: &Name) -> Option<Value> {
        let is_include = |frame: &Frame| {
            let module = frame.holder.as_ref().and_then(Module::of);
            module.is_some_and(|module| matches!(module.name(), "include" | "include_tasks" | "include_role"))
        };
        self.frames().find_map(|frame| match frame.values.iter().find(|(bound, _)| bound == name) {
            Some((_, value)) => Some(value.clone()),
            None => self.in_vars(frame, name).filter(|_| is_include(frame)).map(|datum| self.guarded(&datum)),
        })
    }

    fn in_vars(&self, frame: &Frame, name: &Name) -> Option<Datum> {
        frame.vars.as_ref()?.get(name).filter(|datum| !self.is_active(datum))
    }

    /// By the `vars` of a task or block. Of what files declare, only a role's parameters beat those.
    fn of_task(&self, name: &Name, all: &[Definition]) -> Option<Value> {
        let own = self.frames().find_map(|frame| self.in_vars(frame, name))?;
        let uses = &self.run.repository.uses;
        let is_parameter = |found: &&Definition| matches!(found.owner, Owner::Parameter(at) if self.is_in_scope(found.owner) && uses[at].entry.get(name).is_some());
        let parameters = Vec::from_iter(all.iter().filter(is_parameter));
        let own = (!self.covers_every_run(&parameters)).then(|| self.guarded(&own));
        let given = parameters.iter().map(|found| self.definition(found).weakened(Standing::Data));
        Some(Value::one_of(given.chain(own)))
    }

    /// Evaluates a definition. One that leads back to itself is unknown.
    pub fn guarded(&self, datum: &Datum) -> Value {
        let memory = &self.run.memory;
        let unknown = || Value::vague(Kind::Any);
        if self.is_active(datum) {
            return unknown();
        }
        memory.evaluated.borrow_mut().insert(datum.at());
        memory.active.borrow_mut().push(datum.at());
        let value = self.data(datum);
        memory.active.borrow_mut().pop();
        value
    }

    pub fn is_in_scope(&self, owner: Owner) -> bool {
        let run = self.run;
        match owner {
            Owner::Defaults(role) | Owner::RoleVars(role) | Owner::Spec(role) => self.roles().any(|own| own == role),
            Owner::Inventory(inventory) => run.inventories.contains(&inventory),
            Owner::Play(play) | Owner::Prompt(play) => self.sees_play(play),
            Owner::Parameter(mention) => run.uses.contains(&mention),
        }
    }

    fn is_seen(&self, found: &Definition) -> bool {
        let Owner::Inventory(at) = found.owner else { return true };
        self.run.unit.sees(found.value.file, self.run.repository.inventories[at].environment().as_slice())
    }

    fn sees_play(&self, play: usize) -> bool {
        self.run.plays.binary_search(&play).is_ok()
    }

    /// By the files of the repository.
    fn declared(&self, name: &Name, all: &[Definition]) -> Option<Value> {
        let of_roles = |owner: fn(usize) -> Owner| {
            self.roles().find_map(|role| all.iter().rfind(|found| found.owner == owner(role)))
        };
        let in_scope = |wanted: fn(Owner) -> bool| {
            all.iter().filter(move |found| wanted(found.owner) && self.is_in_scope(found.owner) && self.is_seen(found))
        };
        let mut stronger: Vec<_> = in_scope(|owner| matches!(owner, Owner::Parameter(_))).collect();
        let weakest: Vec<&Definition> = match of_roles(Owner::RoleVars) {
            Some(own) => vec![own],
            None => {
                stronger
                    .extend(in_scope(|owner| matches!(owner, Owner::Inventory(_) | Owner::Play(_) | Owner::Prompt(_))));
                of_roles(Owner::Defaults).map_or_else(|| self.of_other_roles(all, stronger.is_empty()), |own| vec![own])
            }
        };
        let is_superseded = self.covers_every_run(&stronger);
        let mut values: Vec<Value> = stronger.iter().map(|found| self.definition(found)).collect();
        let is_overridden = !values.is_empty();
        for found in weakest {
            let value = self.definition(found);
            let set_later = match found.owner {
                Owner::Defaults(role) if is_placeholder(&value) => self.set_by_role(role, name),
                _ => None,
            };
            let is_replaced = is_superseded || is_placeholder(&value) && (is_overridden || set_later.is_some());
            values.extend(set_later);
            values.push(if is_replaced { value.weakened(Standing::Supposed) } else { value });
        }
        (!values.is_empty()).then(|| Value::one_of(values).weakened(Standing::Data))
    }

    fn definition(&self, found: &Definition) -> Value {
        let Owner::Prompt(_) = found.owner else { return self.guarded(&found.value) };
        let (answer, at) = (Value::unknown(Kind::Text).defined_at(found.value.at()), Some(found.value.at()));
        match found.value.get("private").and_then(|private| config::boolean(private.text()?)) {
            Some(false) => answer,
            _ => answer.secret(&Secret::new(Evidence::PrivatePrompt, at)),
        }
    }

    /// Whether another role runs with this one.
    pub fn is_companion(&self, other: usize) -> bool {
        let repository = self.run.repository;
        let depends = |user: usize, used: usize| repository.roles[user].dependencies.contains(&used);
        let in_play = |role: &usize| *role == other || depends(*role, other);
        self.roles().any(|own| depends(own, other) || depends(other, own))
            || self.run.plays.iter().any(|&play| repository.plays[play].roles.iter().any(in_play))
    }

    /// The definitions of roles that run with this one, or else the only one in its project.
    fn of_other_roles<'d>(&self, all: &'d [Definition], is_needed: bool) -> Vec<&'d Definition> {
        let (run, repository) = (self.run, self.run.repository);
        let of_roles = || {
            all.iter().filter_map(|found| match found.owner {
                Owner::Defaults(role) | Owner::RoleVars(role) => Some((role, found)),
                _ => None,
            })
        };
        let companions: Vec<_> =
            of_roles().filter(|(role, _)| self.is_companion(*role)).map(|(_, found)| found).collect();
        if !companions.is_empty() || !is_needed {
            return companions;
        }
        let is_near = |other: usize| {
            let home = repository.roles[other].home();
            self.roles().any(|own| repository.roles[own].home() == home) || run.bases.contains(&home)
        };
        // Where plays run both, and none runs them together, we know that the other's variables are out of scope.
        let runs_apart = |other: usize| {
            let mut plays = repository.roles[other].uses.iter().map(|&at| repository.uses[at].play).peekable();
            let is_elsewhere = |play: Option<usize>| play.is_some_and(|play| !self.sees_play(play));
            !run.plays.is_empty() && plays.peek().is_some() && plays.all(is_elsewhere)
        };
        // It tells nothing of what a user gives this role.
        let is_blank = |found: &Definition| matches!(found.value.source(run.unit).trim(), "[]" | "{}");
        match of_roles().filter(|(role, _)| is_near(*role)).collect::<Vec<_>>()[..] {
            [(role, only)] if !runs_apart(role) && !is_blank(only) => vec![only],
            _ => Vec::new(),
        }
    }

    /// Whether no run is left in which a role's own value counts.
    fn covers_every_run(&self, stronger: &[&Definition]) -> bool {
        let (run, repository) = (self.run, self.run.repository);
        let is_for = |group: &str| {
            stronger.iter().any(|found| {
                found.group.as_deref() == Some(group)
                    && matches!(found.owner, Owner::Inventory(at) if repository.inventories[at].is_universal || run.unit.chosen().is_some())
            })
        };
        let is_given_by = |owner| stronger.iter().any(|found| found.owner == owner);
        let covers_play = |play: usize| {
            let hosts = repository.plays[play].datum.node.get("hosts").and_then(|hosts| hosts.text());
            is_given_by(Owner::Play(play)) || hosts.is_some_and(is_for)
        };
        let covers_use =
            |&at: &usize| is_given_by(Owner::Parameter(at)) || repository.uses[at].play.is_some_and(covers_play);
        !stronger.is_empty() && (is_for("all") || !run.uses.is_empty() && run.uses.iter().all(covers_use))
    }

    /// By convention, such a name is defined in a file that is encrypted as a whole.
    fn vaulted(&self, name: &str) -> Option<Value> {
        let is_conventional = name.starts_with("vault_") || name.ends_with("_vault");
        let has_vault =
            || self.run.facts.has_vault() || self.run.repository.vaults.iter().any(|owner| self.is_in_scope(*owner));
        let secret = || Secret::new(Evidence::VaultVariable, None);
        (is_conventional && has_vault()).then(|| Value::data(Kind::Any).secret(&secret()))
    }
}
