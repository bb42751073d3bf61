//! Names that stand for nothing: a template's path, its parameters, and the variables that it reads.
//!
//! Facts and the top scope are open, so a variable that a template lacks needs a second sign.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use renderlint_parser::ast::{self, ExprKind, Name, Stmt, Target, Template};
use renderlint_parser::puppet::{Definition, DefinitionKind, Manifest, construct};
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::format_smolstr;

use super::catalog::Catalog;
use super::facts::TABLES;
use super::frame::Variables;
use super::templates::Inside;
use crate::evidence::Evidence;
use crate::hosts::names::{Mentions, beside_twin, lacking_sigil, missing_file, undefined_in_ruby, written_path};
use crate::interpreter::{Call, Interpreter};
use crate::paths::{ancestors, below, has_extension};
use crate::tracker::{BadName, Fault, NameKind, Program};
use crate::value::{Ask, Condition, Shape, Standing, Value};
use crate::{FileId, Location, Span, limits};

const STRICT: &str = "Puppet 8 refuses an unknown variable, and earlier releases take it as `undef`";

/// The call that renders a template.
#[derive(Clone)]
pub(super) struct Caller {
    pub at: Location,
    pub variables: Rc<Variables>,
    pub template: Arc<Template>,
    pub is_inline: bool,
}

/// Variables have their `$`. Each set is made when a name is first in doubt.
#[derive(Default)]
pub(super) struct Names {
    top_scope: OnceCell<FxHashSet<Name>>,
    /// Those of any of the unit's definitions, which may share a template.
    in_module: OnceCell<FxHashSet<Name>>,
    /// Where each call of `epp` spells the keys of its hash.
    keys: RefCell<FxHashMap<(Location, Name), Span>>,
}

impl Names {
    pub fn note_keys(&self, call: &ast::Call, at: Location) {
        if let (true, Some(ExprKind::Map(entries))) =
            (call.name.ends_with("epp"), call.arguments.get(1).map(|it| &it.kind))
        {
            self.keys.borrow_mut().extend(entries.iter().filter_map(|(key, _)| match &key.kind {
                ExprKind::Str(name) => Some(((at, name.clone()), key.span)),
                _ => None,
            }));
        }
    }
}

fn bound_in(definition: &Definition) -> impl Iterator<Item = Name> + use<> {
    let mut names = Mentions::of(&definition.body).bound;
    names.extend(definition.parameters.iter().map(|parameter| parameter.name.clone()));
    names.into_iter()
}

/// Each parameter of an EPP template, without its `$`, and whether it must be given.
fn parameters(template: &Template) -> impl Iterator<Item = (Name, Span, bool)> {
    template.body.iter().filter_map(|statement| match statement {
        Stmt::Assign { target: Target::Name(name, span), value, .. } => match &value.kind {
            ExprKind::Call(call) if call.name == construct::PARAMETER => {
                Some((name[1..].into(), *span, call.arguments.len() < 3))
            }
            _ => None,
        },
        _ => None,
    })
}

impl Catalog<'_> {
    /// Reports a template that its module lacks, if that module is at hand.
    pub fn check_path(&self, interpreter: &Interpreter<'_>, name: &Value, used: Location) {
        for (index, value) in name.alternatives().iter().enumerate() {
            let Some((path, at)) = written_path(self.unit, value, used) else { continue };
            let Some((module, inside)) = path.split_once('/') else { continue };
            let Some(root) = self.layout.root_of(self.unit, module, &self.part.root) else { continue };
            let directory = format!("{root}/templates");
            let is_excluded = ["", ".epp"].iter().any(|end| self.unit.may_hide(&format!("{directory}/{inside}{end}")));
            if !is_excluded && self.layout.templates(self.unit, &path, &self.part.root).is_empty() {
                let known = self.unit.under(&directory).filter_map(|file| below(file.path(), &directory));
                let reached = if name.alternatives().len() > 1 {
                    Condition::unknown(used, index)
                } else {
                    Condition::Always(true)
                };
                let bad = BadName { reached, ..missing_file(self.unit, inside, at, known) };
                interpreter.report(bad.relating(used, "rendered here"));
            }
        }
    }

    /// Whether Puppet, a fact of this module or a main manifest sets it.
    fn is_in_top_scope(&self, bare: &str) -> bool {
        let root = &self.part.root;
        let from_manifests = || {
            let own = format!("{root}/manifests");
            let files = ancestors(&own).flat_map(|directory| self.unit.under(&format!("{directory}/manifests")));
            let mut names = FxHashSet::default();
            for file in files.filter(|file| has_extension(file.path(), &["pp"])) {
                let manifest = self.whole_manifest(file.id());
                names.extend(Mentions::of(&manifest.body).bound);
                names.extend(
                    manifest.definitions.iter().filter(|it| it.kind == DefinitionKind::Node).flat_map(bound_in),
                );
            }
            names
        };
        TABLES.top_scope.has(bare)
            || self.unit.find(&format!("{root}/lib/facter/{bare}.rb")).is_some()
            || self.names.top_scope.get_or_init(from_manifests).contains(&format_smolstr!("${bare}"))
    }

    fn whole_manifest(&self, file: FileId) -> Arc<Manifest> {
        self.unit.file(file);
        self.manifest(file)
    }

    /// Whether the nearest `Gemfile.lock` holds the project to a release before 4.
    fn is_for_puppet_3(&self) -> bool {
        let own = format!("{}/manifests", self.part.root);
        let lock = ancestors(&own).find_map(|directory| self.unit.find(&format!("{directory}/Gemfile.lock")));
        let lines = lock.into_iter().flat_map(|lock| self.unit.file(lock.id()).text().lines());
        lines
            .filter_map(|line| line.strip_prefix("    puppet (")?.split('.').next()?.parse::<u32>().ok())
            .any(|major| major < 4)
    }

    fn is_in_module(&self, bare: &str) -> bool {
        let names = self.names.in_module.get_or_init(|| {
            let manifests = Vec::from_iter(self.part.manifests.iter().map(|&file| self.whole_manifest(file)));
            manifests.iter().flat_map(|manifest| &manifest.definitions).flat_map(bound_in).collect()
        });
        names.contains(&format_smolstr!("${bare}"))
    }

    /// All that a class and its parents can set, if each of them is at hand.
    fn variables_of(&self, class: &str) -> Option<Vec<Name>> {
        let (mut names, mut next) = (Vec::from(["$name", "$title"].map(Name::from)), Name::from(class));
        for _ in 0..limits::MAX_DEPTH {
            let class = self.definition(&next, DefinitionKind::Class)?;
            names.extend(bound_in(&class));
            let Some(parent) = &class.parent else { return Some(names) };
            next = parent.clone();
        }
        None
    }
}

impl Inside<'_> {
    /// A template that declares parameters takes those and no others.
    pub fn check_parameters(&self, interpreter: &Interpreter<'_>, call: &Call, program: &Program) {
        let (catalog, declared) = (self.frame.catalog, Vec::from_iter(parameters(&program.template)));
        let given = match self.arguments.as_ref().map(|all| (all.shape(), all.standing())) {
            _ if declared.is_empty() || !program.template.errors.is_empty() => return,
            Some((Shape::Map(map), Standing::Fixed)) if map.rest.is_none() => &map.entries[..],
            Some(_) => return,
            None => &[],
        };
        let lacking = Vec::from_iter(declared.iter().filter(|(name, ..)| given.iter().all(|(key, _)| key != name)));
        let mut meant = Vec::new();
        for (key, value) in given.iter().filter(|(key, _)| declared.iter().all(|(name, ..)| name != key)) {
            let written = catalog.names.keys.borrow().get(&(call.spot.at, key.clone())).copied();
            let at = written.map_or(call.spot.at, |span| Location { span, ..call.spot.at });
            let bad = BadName::new(NameKind::Variable, key.clone(), at, Fault::NotDeclared);
            let bad = bad.near(catalog.unit, lacking.iter().map(|(name, ..)| name.clone()));
            meant.extend(bad.nearest.clone());
            // Puppet drops an argument that is `undef`, which is no help to a parameter that needs one.
            let is_needed =
                lacking.iter().any(|(name, _, is_required)| *is_required && bad.nearest.as_ref() == Some(name));
            let reached = if is_needed { Condition::Always(true) } else { interpreter.asked(value, &Ask::NotNull, at) };
            let bad = BadName { reached, cure: bad.cure.clone().filter(|_| written.is_some()), ..bad };
            interpreter.report(
                bad.relating(Location { file: program.file, span: declared[0].1 }, "its parameters start here"),
            );
        }
        for (name, span, _) in
            lacking.into_iter().filter(|(name, _, is_required)| *is_required && !meant.contains(name))
        {
            let at = Location { file: program.file, span: *span };
            let bad = BadName::new(NameKind::Variable, format_smolstr!("${name}"), at, Fault::NotPassed);
            let advice = Some("pass it, or give the parameter a default: an `Optional` type gives none".to_owned());
            interpreter.report(BadName { advice, ..bad.relating(call.spot.at, "rendered here") });
        }
    }

    /// For a `$name` or `@name` that nothing has set.
    pub fn unknown_variable(&self, interpreter: &Interpreter<'_>, name: &Name, at: Location) -> Option<BadName> {
        let (catalog, bare, is_erb) = (self.frame.catalog, &name[1..], name.starts_with('@'));
        // `getvar` and `||=` read a variable that is meant to be optional, and have no place of just its name.
        let is_written = (bare.len()..=name.len() + 2).contains(&at.span.range().len());
        let caller = self.caller.as_ref().filter(|_| is_written && !interpreter.is_trial())?;
        let bad = BadName::new(
            NameKind::Variable,
            name.clone(),
            at,
            if is_erb { Fault::Tolerated } else { Fault::Undefined },
        );
        let bad = BadName { advice: (!is_erb).then(|| STRICT.to_owned()), ..bad };
        let is_unclosed = |all: &Value| !matches!(all.shape(), Shape::Map(map) if map.rest.is_none());
        let bad = match bare.trim_start_matches("::").rsplit_once("::") {
            Some((class, own)) => {
                let known = catalog.variables_of(class).filter(|all| all.iter().all(|it| it[1..] != *own))?;
                let known = known.iter().map(|it| format_smolstr!("{}{}", &name[..name.len() - own.len()], &it[1..]));
                BadName { evidence: Some(Evidence::StrictVariables), ..bad.near(catalog.unit, known) }
            }
            None if bare.starts_with("::") || self.arguments.as_ref().is_some_and(is_unclosed) => return None,
            None if caller.is_inline && caller.variables.get(bare).is_some() => return None,
            None if !self.sees_all_parents() || !catalog.part.manifests.contains(&self.frame.file) => return None,
            // `epp` does not see its caller's variables.
            None if !is_erb && caller.variables.get(bare).is_some() => {
                BadName { fault: Fault::NotPassed, evidence: Some(Evidence::StrictVariables), ..bad }
            }
            None => beside_twin(catalog.unit, bad, interpreter.names()).filter(|_| !catalog.is_in_module(bare))?,
        };
        let own = Mentions::of(&caller.template.body);
        let is_meant = own.bound.contains(name) || own.has_string(name) || own.has_string(bare) && is_erb;
        (!is_meant && !catalog.is_in_top_scope(bare)).then(|| bad.relating(caller.at, "rendered here"))
    }

    fn sees_all_parents(&self) -> bool {
        let parent = self.frame.defined.as_ref().and_then(|own| own.parent.as_ref());
        parent.is_none_or(|parent| self.frame.catalog.variables_of(parent).is_some())
    }

    /// ERB has had no method for each variable since Puppet 4.
    pub fn bare_word(&self, interpreter: &Interpreter<'_>, name: &Name, at: Location) -> Option<BadName> {
        let caller =
            self.caller.as_ref().filter(|it| it.template.errors.is_empty() && !TABLES.template_methods.has(name))?;
        let bad = undefined_in_ruby(&caller.template.body, name, at)
            .filter(|_| interpreter.unit.policy.function(name).is_none() && !self.frame.catalog.is_for_puppet_3())?;
        let bad = bad.relating(caller.at, "rendered here");
        Some(if self.variables.get(name).is_some() {
            lacking_sigil(bad)
        } else {
            bad.near(interpreter.unit, interpreter.names())
        })
    }
}
