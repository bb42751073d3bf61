//! Variables and templates that are not there. A user may supply any variable, so absence alone is no finding.

use std::cell::{Cell, RefCell};
use std::sync::LazyLock;

use renderlint_parser::ast::{ExprKind, Name};
use rustc_hash::FxHashMap;

use super::definitions::Owner;
use super::frame::{Context, Subject};
use super::layout::is_yaml;
use super::magic::TABLES;
use super::search::is_open;
use super::supplied;
use crate::evidence::{Evidence, twins};
use crate::interpreter::{FieldRead, Interpreter};
use crate::libraries::jinja::Catalogue;
use crate::libraries::jinja::references::{Checker, Surroundings, any_way, by_switches, uses_of};
use crate::libraries::jinja::uses::{Reading, Usage, Uses};
use crate::paths::{ancestors, below, file_name, is_absolute, join};
use crate::tracker::{BadName, Fault, Mentions, NameKind, Program};
use crate::value::{Condition, Kind, Reach, Standing, Value};
use crate::{File, FileId, Location};

pub(super) static CATALOGUE: LazyLock<Catalogue> =
    LazyLock::new(|| Catalogue::with(include_str!("functions/catalogue.toml")));

/// With so many variables defined, a template shows that its project leaves none to be guessed.
const MANY_VARIABLES: usize = 10;
/// With more unknown ones, it shows the opposite.
const FEW_UNKNOWN: usize = 20;

#[derive(Default)]
pub(super) struct Searches {
    mentions: Mentions,
    /// The twins of each unknown name, among the definitions of any scope.
    twins: RefCell<FxHashMap<Name, Vec<Name>>>,
    /// A task's conditions are being evaluated for a finding.
    is_busy: Cell<bool>,
}

impl Surroundings for Context<'_> {
    fn catalogue(&self) -> &'static Catalogue {
        &CATALOGUE
    }

    fn chains_undefined(&self) -> bool {
        true
    }

    fn has_unseen_plugins(&self) -> bool {
        self.roles().any(|role| self.run.repository.roles[role].has_absent_dependency)
    }

    fn mentions(&self) -> (&Mentions, &str) {
        let role = self.roles().next().map(|role| self.run.repository.roles[role].directory.as_str());
        (&self.run.searches.mentions, role.or(self.run.bases.first().copied()).unwrap_or_default())
    }

    fn template(&self, file: FileId) -> Option<Program> {
        self.included(file)
    }

    fn reached(&self) -> Option<Condition> {
        let file = self.holders().next()?.file;
        if self.is_in_definition() || self.frames().any(|frame| frame.is_guess) {
            return None;
        }
        let condition = self.quietly(|| self.when_reached(file, |interpreter| interpreter.condition()));
        Some(condition.map_or(Condition::Always(false), |(_, condition)| condition))
    }
}

impl Context<'_> {
    /// `None` where no wrong name is to be looked for.
    pub fn checker<'c, 'i>(&'c self, interpreter: &'c Interpreter<'i>) -> Option<Checker<'c, 'i>> {
        // A value that is kept must not depend on who asked for it first.
        let is_repeat = self.run.searches.is_busy.get() && !self.is_in_definition();
        Some(Checker { interpreter, host: self })
            .filter(|it| it.is_live() && self.run.subject != Subject::Alone && !is_repeat)
    }

    /// A variable's value is worked out once, for uses that have conditions and guards of their own.
    fn is_in_definition(&self) -> bool {
        !self.run.memory.active.borrow().is_empty()
    }

    fn quietly<T>(&self, work: impl FnOnce() -> T) -> T {
        let outer = self.run.searches.is_busy.replace(true);
        let result = work();
        self.run.searches.is_busy.set(outer);
        result
    }

    pub fn is_builtin(name: &str) -> bool {
        CATALOGUE.has_global(name)
            || TABLES.other_variables.has(name)
            || TABLES.variables.get(name).is_some()
            || TABLES.given_prefixes.iter().any(|prefix| name.starts_with(prefix))
    }

    /// The variables in scope that a name may be a slip for.
    fn twins(&self, interpreter: &Interpreter<'_>, name: &Name) -> Vec<Name> {
        let definitions = &self.run.repository.definitions;
        self.run.unit.look_near(name);
        let mut known = self.run.searches.twins.borrow_mut();
        let defined = known.entry(name.clone()).or_insert_with(|| definitions.alike(name).cloned().collect());
        let defined =
            defined.iter().filter(|twin| definitions.of(twin).iter().any(|found| self.is_in_scope(found.owner)));
        let locals = interpreter.bindings().into_iter().map(|(name, _)| name);
        // A definition's findings must not depend on the task that happens to use it first.
        let of_tasks = self.names_of_tasks().filter(|_| !self.is_in_definition());
        let of_ansible = TABLES.variables.0.iter().flat_map(|row| row.names.iter()).map(Name::from);
        twins::among(name, defined.cloned().chain(locals).chain(of_tasks).chain(of_ansible))
    }

    pub fn check_absent(&self, checker: &Checker<'_, '_>, name: &Name, value: &Value, at: Location) {
        let Some((uses, Reading { usage, meant, .. })) = checker.reading(at) else {
            return;
        };
        let report = |twins: &[Name], evidence, accepts| {
            let bad = checker.undefined((NameKind::Variable, name, at), value, usage, twins);
            checker.report(BadName { evidence: Some(evidence), ..bad }, accepts);
        };
        let is_unlinked = self.run.unit.unlinked().is_some();
        let is_supplied_or = |counts_reads| {
            let is_defined_elsewhere = name.contains('_') && !self.run.repository.definitions.of(name).is_empty();
            // As `ipify_facts` gives `ipify_public_ip`.
            let has_module =
                |(stem, _)| stem != "set" && checker.is_mentioned(&format!("{stem}_facts"), "module", &|_, _| true);
            is_defined_elsewhere
                || name.split_once('_').is_some_and(has_module)
                || uses.bound.contains(name)
                || supplied::anywhere(checker, name, Some(at), counts_reads)
        };
        let is_supplied = || is_supplied_or(is_unlinked);
        if let Some(meant) = meant.as_ref().filter(|meant| twins::is_slip(name, meant)) {
            let is_local = checker.interpreter.local(meant).is_some();
            if is_local && !is_unlinked && usage != Usage::Optional || !is_supplied() {
                report(std::slice::from_ref(meant), Evidence::UnusedName, any_way);
            }
            return;
        }
        let twins = self.twins(checker.interpreter, name);
        let has_vault = !self.run.repository.vaults.is_empty() || self.run.facts.has_vault();
        let is_slip = twins.first().is_some_and(|twin| twins::is_slip(name, twin));
        let is_unread = |twin: &Name| !uses.variables.contains_key(twin) && !checker.is_read(twin);
        let is_sure = is_slip && usage != Usage::Optional && !has_vault;
        let may_be_unread = is_slip || usage == Usage::Needed && !has_vault;
        let has_unread = may_be_unread && twins.iter().any(is_unread);
        if is_sure || has_unread {
            if !is_supplied() {
                report(&twins, if has_unread { Evidence::UnusedName } else { Evidence::TwinName }, any_way);
            }
            return;
        }
        // The weaker signs are for a name that only this template has.
        let is_definition = self.run.memory.active.borrow().last().is_some_and(|active| active.file == at.file);
        if usage != Usage::Needed || has_vault || is_unlinked || is_definition || self.is_secret(name) {
            return;
        }
        let is_of_role = |twin: &Name| {
            let all = self.run.repository.definitions.of(twin);
            self.roles().next().is_some_and(|role| all.iter().any(|found| found.owner == Owner::Defaults(role)))
        };
        let (twins, evidence) = match meant {
            Some(meant) => (vec![meant], Evidence::UnusedGuard),
            None if twins.iter().any(|twin| twin.len() > name.len() && is_of_role(twin)) => (twins, Evidence::TwinName),
            None if uses.variables.len() > MANY_VARIABLES => (twins, Evidence::OnlyUnknownName),
            None => return,
        };
        let others = match evidence {
            Evidence::OnlyUnknownName => self.few_others_unknown(&uses, name),
            _ => Some(Vec::new()),
        };
        let is_accounted_for = |other: &Name| {
            !uses.variables[other] || self.is_secret(other) || supplied::anywhere(checker, other, None, false)
        };
        if others.is_some_and(|others| !is_supplied_or(true) && others.into_iter().all(is_accounted_for)) {
            report(&twins, evidence, |reach| !reach.is_unshown);
        }
    }

    /// Secrets are kept out of a repository, and often out of its manual.
    fn is_secret(&self, name: &Name) -> bool {
        Value::unknown(Kind::Text).named(name, None, self.run.unit.policy).has_secret()
    }

    /// The template's other variables that nothing defines, if they are few and many are defined.
    fn few_others_unknown<'u>(&self, uses: &'u Uses, name: &Name) -> Option<Vec<&'u Name>> {
        let is_free = |other: &&Name| *other != name && !uses.bound.contains(*other) && !Self::is_builtin(other);
        let (mut defined, mut unknown) = (0, Vec::new());
        for other in uses.variables.keys().filter(is_free) {
            self.run.unit.look_up(other);
            match self.run.repository.definitions.of(other) {
                [] if unknown.len() == FEW_UNKNOWN => return None,
                [] => unknown.push(other),
                _ => defined += 1,
            }
        }
        (defined >= MANY_VARIABLES).then_some(unknown)
    }

    /// A template that is copied from another role may keep that role's variables.
    pub fn check_prefix(&self, checker: &Checker<'_, '_>, name: &Name, at: Location) {
        let (repository, unit) = (self.run.repository, self.run.unit);
        let (Some(own), all @ [only, ..]) = (self.roles().next(), repository.definitions.of(name)) else { return };
        let Owner::Defaults(other) = only.owner else { return };
        if self.is_in_scope(only.owner) || all[1..].iter().any(|found| found.owner != Owner::Spec(other)) {
            return;
        }
        let prefix = |role: usize| repository.roles[role].name().replace('-', "_") + "_";
        let Some(rest) = name.strip_prefix(&prefix(other)).filter(|_| !name.starts_with(&prefix(own))) else { return };
        let twin = Name::from(prefix(own) + rest);
        unit.look_up(&twin);
        let has_twin = repository.definitions.of(&twin).iter().any(|found| found.owner == Owner::Defaults(own));
        if !has_twin || self.is_companion(other) || self.is_in_definition() {
            return;
        }
        let Some((uses, reading)) = checker.reading(at) else { return };
        // A role that runs the other one, or documents the variable, means it.
        let home = &repository.roles[own].directory;
        let is_own = |file: &File| file.id() != at.file && below(file.path(), home).is_some();
        let runs_it = |file: &File, _| is_own(file) && is_yaml(file.path());
        let is_meant = || {
            checker.is_mentioned(name, ("own", at.file), &|file, _| is_own(file))
                || checker.is_mentioned(repository.roles[other].name(), ("runs", at.file), &runs_it)
        };
        if reading.usage == Usage::Needed && !uses.variables.contains_key(&twin) && !is_meant() {
            let bad = BadName::new(NameKind::Variable, name.clone(), at, Fault::OutOfScope).among(unit, &[twin]);
            let bad = bad.relating(only.value.at(), "only this other role defines it");
            checker.report(BadName { evidence: Some(Evidence::OtherRolesName), ..bad }, any_way);
        }
    }

    /// A task that is skipped registers a result too, with none of its module's fields.
    pub fn check_result(&self, checker: &Checker<'_, '_>, read: &FieldRead<'_>) {
        let ExprKind::Name(name) = &read.of.kind else { return };
        let Some(task) = self.registering(name).filter(|_| !TABLES.fields_when_skipped.has(read.key)) else { return };
        let is_reaction = self.frames().any(|frame| frame.is_reaction);
        if is_reaction || self.is_rescued() || self.is_in_definition() || checker.interpreter.local(name).is_some() {
            return;
        }
        let Some((uses, Reading { usage: Usage::Needed, .. })) = checker.reading(read.at) else { return };
        let conditions = self.holders().flat_map(|holder| holder.list("when"));
        let around = Vec::from_iter(conditions.map(|it| uses_of(self.run.unit, &self.inline(&it.into(), true))));
        // What a task did, or what a plugin answers, may tell whether this one ran.
        if around.iter().chain([&uses]).any(|uses| uses.inspected.iter().any(|name| self.facts_seen(name) > 0))
            || around.iter().flat_map(|uses| &uses.filters).any(|name| !CATALOGUE.has_filter(name))
        {
            return;
        }
        // An include that is skipped registers nothing.
        let own = task.frames().take_while(|frame| frame.file.is_none()).filter_map(|frame| frame.holder.as_ref());
        for when in own.flat_map(|holder| holder.list("when")) {
            let (mut interpreter, at) = (task.interpreter(when.file), when.at());
            let program = task.inline(&when.into(), true);
            if uses_of(self.run.unit, &program).variables.contains_key(name) {
                continue;
            }
            interpreter.is_rescued = true;
            interpreter.assume(&program);
            let bad = BadName::new(NameKind::Field, read.key.clone(), read.at, Fault::Skipped(name.clone()));
            let advice = Some(format!("Test `{name} is not skipped` first, or give the field a default"));
            let bad = BadName { reached: interpreter.condition().being(false), advice, ..bad };
            if bad.reached.is_within(crate::limits::CONDITION_TESTS) && bad.reached.rests_on_settings() {
                let accepts = |reach: &Reach| {
                    !reach.is_unshown && reach.changes().iter().all(|(path, _)| path.can_be_set_alone())
                };
                checker.report(bad.relating(at, "the task that registers it is skipped unless this holds"), accepts);
            }
        }
    }

    /// `names` are candidates of which none is found.
    pub fn check_missing(&self, interpreter: &Interpreter<'_>, names: &Value, at: Location) {
        let (unit, patterns) = (self.run.unit, names.patterns());
        // Such as one that `ansible-galaxy` installs.
        let is_in_absent_role = |name: &str| {
            let role = name.split_once("roles/").and_then(|(_, rest)| rest.split_once('/'));
            role.is_some_and(|(role, _)| self.run.repository.find_role(unit, role, unit.path(at.file)).is_none())
        };
        let is_unsure = |name: &String| {
            is_open(name)
                || is_absolute(name)
                || file_name(name).is_empty()
                || name.starts_with(['~', '.'])
                || is_in_absent_role(name)
        };
        let Some(checker) = self.checker(interpreter).filter(|_| !patterns.iter().any(is_unsure)) else { return };
        // The playbook that runs a role may lie in any directory above it.
        let is_above =
            |name: &String| ancestors(unit.path(at.file)).any(|above| unit.find(&join(above, name)).is_some());
        if self.is_rescued() || names.standing() > Standing::Data || patterns.iter().any(is_above) {
            return;
        }
        let directories =
            Vec::from_iter(self.search_path().into_iter().map(|directory| format!("{directory}/templates")));
        let mut places = directories.iter().map(String::as_str).chain(self.search_path());
        if places.any(|own| patterns.iter().any(|name| unit.may_hide(&join(own, name)))) {
            return;
        }
        let beside = directories.iter().flat_map(|own| unit.under(own).filter_map(move |file| below(file.path(), own)));
        let Some(mut bad) = checker.missing_template(&patterns[0], at, &Vec::from_iter(beside)) else { return };
        let has_twin = bad.nearest.is_some();
        // Where a variable names it, the user may be meant to bring the file.
        let is_written_out =
            unit.part_of(at.file).text().get(at.span.range()).is_some_and(|it| it.contains(&patterns[0]));
        if !is_written_out || unit.unlinked().is_some() {
            bad.evidence = Some(Evidence::NothingBrings);
        }
        // A role or playbook that runs this one lends it its templates.
        let own = Name::from(file_name(&patterns[0]));
        unit.look_up(&own);
        if !has_twin && (self.run.repository.file_names.contains(&own) || unit.unlinked().is_some()) {
            return;
        }
        let is_fixed = is_written_out || names.standing() == Standing::Fixed;
        if is_fixed || has_twin {
            checker.report(bad, if is_fixed { any_way } else { by_switches });
        }
    }
}
