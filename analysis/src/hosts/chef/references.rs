//! Names that stand for nothing: a template's source, what it reads, and the node's attributes.
//!
//! Roles and wrapper cookbooks add attributes and variables, so one that is missing needs a near twin.

use std::cell::{Cell, OnceCell};

use renderlint_parser::ast::Name;
use renderlint_parser::ruby::ATTRIBUTES;
use rustc_hash::FxHashMap;

use super::attributes::TABLES;
use super::resources::Resource;
use super::run::Run;
use super::templates::{VARIABLES, is_telling};
use crate::evidence::Evidence;
use crate::hosts::names::{Mentions, beside_twin, lacking_sigil, missing_file, undefined_in_ruby, written_path};
use crate::interpreter::{FieldRead, Interpreter};
use crate::paths::{below, is_within};
use crate::tracker::{self, BadName, Fault, NameKind};
use crate::value::{Shape, Standing, Value};
use crate::{File, Location};

#[derive(Default)]
pub(super) struct Names {
    /// The `template` resource that is being rendered, and whether all of its helpers are known.
    caller: Cell<Option<(Location, bool)>>,
    /// Where the Ruby in reach has each string or symbol. It is made when a name is first in doubt.
    strings: OnceCell<FxHashMap<Name, Vec<Location>>>,
    words: tracker::Mentions,
}

impl Names {
    pub fn rendered_by<T>(&self, resource: &Resource, render: impl FnOnce() -> T) -> T {
        let knows_helpers = resource.settings("helpers").chain(resource.settings("helper")).next().is_none();
        let outer = self.caller.replace((resource.kind == "template").then_some((resource.at, knows_helpers)));
        let result = render();
        self.caller.set(outer);
        result
    }
}

impl Run<'_> {
    /// Whether other code has the name too, which may set it on a path or in a recipe that was not followed.
    fn is_written_elsewhere(&self, name: &str, at: Location) -> bool {
        let strings = self.names.strings.get_or_init(|| {
            let parts = ["attributes", "recipes", "resources", "providers", "definitions", "libraries"];
            let mut all = FxHashMap::<_, Vec<_>>::default();
            for file in parts.into_iter().flat_map(|part| self.scripts_in_reach(part)) {
                for (text, span) in Mentions::of(&self.script(file).body).strings {
                    all.entry(text).or_default().push(Location { file, span });
                }
            }
            all
        });
        strings.get(name).is_some_and(|places| places.iter().any(|place| *place != at))
    }

    /// For an `@name` of a template.
    pub fn misspelt_variable(
        &self,
        interpreter: &Interpreter<'_>,
        variables: &Value,
        name: &Name,
        at: Location,
    ) -> Option<BadName> {
        let (caller, _) = self.names.caller.get().filter(|_| !interpreter.is_trial())?;
        let lacks =
            |all: &Value| matches!(all.shape(), Shape::Map(map) if map.rest.is_none() && map.get(&name[1..]).is_none());
        if !variables.alternatives().iter().all(lacks) || TABLES.template_methods.has(&name[1..]) || self.is_script(at)
        {
            return None;
        }
        let bad = BadName::new(NameKind::Variable, name.clone(), at, Fault::Tolerated);
        let bad = beside_twin(self.unit, bad, interpreter.names())?;
        let is_own = Mentions::of(&self.program(at.file)?.template.body).bound.contains(name);
        (!is_own && !self.is_written_elsewhere(&name[1..], at)).then(|| bad.relating(caller, "rendered here"))
    }

    fn is_script(&self, at: Location) -> bool {
        self.unit.path(at.file).ends_with(".rb")
    }

    pub fn misspelt_attribute(&self, interpreter: &Interpreter<'_>, read: &FieldRead<'_>) -> Option<BadName> {
        matches!(read.value.shape(), Shape::Undefined).then_some(())?;
        let holder = match read.holder.shape() {
            Shape::Handle(name) if name == "node" => interpreter.local(ATTRIBUTES)?,
            Shape::Map(_) if read.holder.setting().is_some() => read.holder.clone(),
            _ => return None,
        };
        // The entries of a list are records that differ on purpose.
        let is_record = holder
            .setting()
            .is_some_and(|path| [path].into_iter().chain(path.ancestors()).any(|it| it.name().is_none()));
        let bad = BadName::new(NameKind::Field, read.key.clone(), read.at, Fault::Tolerated);
        beside_twin(self.unit, bad, holder.keys())
            .filter(|_| !is_record && !self.is_written_elsewhere(read.key, read.at))
            .filter(|_| self.is_script(read.at) || !self.is_known_to_recipes(read.key, read.at))
    }

    /// An attribute of a template that the recipes read too comes from outside, such as the node's own JSON.
    fn is_known_to_recipes(&self, name: &str, at: Location) -> bool {
        let home = self.index.map_or("", |index| &self.repository.cookbooks[index].root);
        let is_other = |file: &File, _| file.id() != at.file && is_within(file.path(), home);
        self.names.words.any_of_type(".rb", self.unit, (name, home), at.file, &is_other)
    }

    /// For a call in a template that has neither a receiver nor arguments.
    pub fn bare_word(&self, interpreter: &Interpreter<'_>, name: &Name, at: Location) -> Option<BadName> {
        let (caller, knows_helpers) = self.names.caller.get()?;
        let is_known = TABLES.template_methods.has(name)
            || interpreter.local(name).is_some()
            || self.unit.policy.function(name).is_some();
        if !knows_helpers || is_known || self.is_script(at) || self.library_method(None, name).is_some() {
            return None;
        }
        let template = self.program(at.file).filter(|it| it.template.errors.is_empty())?.template;
        let bad = undefined_in_ruby(&template.body, name, at)?.relating(caller, "rendered here");
        let bad = BadName { evidence: (!self.has_all_dependencies()).then_some(Evidence::NoHelperInSight), ..bad };
        let is_passed = interpreter.local(VARIABLES).is_some_and(|all| all.keys().any(|key| key == *name));
        Some(if is_passed { lacking_sigil(bad) } else { bad.near(self.unit, interpreter.names()) })
    }

    fn has_all_dependencies(&self) -> bool {
        let (unit, repository) = (self.unit, self.repository);
        let mut all = self.index.iter().flat_map(|&own| repository.with_dependencies(unit, own));
        all.all(|from| {
            repository.cookbooks[from].depends.iter().all(|name| repository.named(unit, from, name).is_some())
        })
    }

    /// Reports a `template` none of whose sources is in its cookbook, in any platform's directory.
    pub fn check_source(&self, resource: &Resource, sources: &[String]) {
        let cookbook = resource.get("cookbook");
        let is_missing = |source: &String| {
            is_telling(source)
                && !source.contains('{')
                && self.find_templates(source, cookbook.as_ref(), resource.at.file).is_empty()
        };
        let is_idle = resource.actions() == ["nothing"];
        if resource.kind == "template" && resource.get("local").is_none() && !is_idle && sources.iter().all(is_missing)
        {
            let bad = self.missing_source(resource, sources, cookbook.as_ref());
            bad.into_iter().for_each(|bad| self.interpreter(resource.at.file).report(bad));
        }
    }

    fn missing_source(&self, resource: &Resource, sources: &[String], cookbook: Option<&Value>) -> Option<BadName> {
        let index = match cookbook {
            Some(name) if name.standing() == Standing::Fixed => {
                self.repository.named(self.unit, self.index?, &name.constant()?)?
            }
            // A custom resource looks in its caller's cookbook.
            None if !resource.lacks_caller => self.index?,
            _ => return None,
        };
        let (name, at) = match resource.settings("source").last() {
            Some(call) => {
                let last = call.subject().items().known.pop().map_or_else(|| call.subject(), |(_, last)| last);
                written_path(self.unit, &last, call.spot_of(0).at)?
            }
            None => (Name::from(sources.first().filter(|_| resource.name.standing() == Standing::Fixed)?), resource.at),
        };
        let directory = format!("{}/templates", self.repository.cookbooks[index].root);
        let paths = self.unit.under(&directory).filter_map(|file| below(file.path(), &directory));
        let known = paths.map(|path| path.strip_prefix("default/").unwrap_or(path));
        let is_excluded =
            ["", "default/"].iter().any(|inner| self.unit.may_hide(&format!("{directory}/{inner}{name}")));
        (!is_excluded).then(|| missing_file(self.unit, &name, at, known))
    }
}
