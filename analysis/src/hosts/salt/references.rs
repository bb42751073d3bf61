//! Variables, pillar keys and files that are not there.
//!
//! Nobody can add a variable to a state file, or to a template whose state we can read. Pillar is open, and so is the
//! file server: another formula or root may bring a file.

use std::sync::LazyLock;

use renderlint_parser::ast::Name;

use super::run::StateRender;
use super::scope::Context;
use super::states::State;
use crate::evidence::{Evidence, twins};
use crate::interpreter::{Call, Interpreter};
use crate::libraries::jinja::Catalogue;
use crate::libraries::jinja::references::{Checker, Surroundings, any_way};
use crate::libraries::jinja::uses::{Reading, Usage};
use crate::paths::{below, file_name, join, parent};
use crate::tracker::{BadName, Fault, Mentions, NameKind, Program};
use crate::value::{Condition, Shape, Standing, Value};
use crate::{File, FileId, Location};

pub(super) static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| Catalogue::with(include_str!("catalogue.toml")));

const OBJECTS: [&str; 5] = ["grains", "opts", "pillar", "salt", "saltenv"];

/// Who runs a template, which tells whether all of its variables are known.
#[derive(Clone)]
pub(super) enum Caller {
    /// It is a library, or nothing is known to render it.
    Unknown,
    /// It is a state or pillar file.
    Compiler,
    State {
        at: Location,
        reached: Condition,
    },
}

impl Surroundings for Context<'_> {
    fn catalogue(&self) -> &'static Catalogue {
        &CATALOGUE
    }

    fn chains_undefined(&self) -> bool {
        false
    }

    fn mentions(&self) -> (&Mentions, &str) {
        (&self.run.mentions, self.run.root)
    }

    fn template(&self, file: FileId) -> Option<Program> {
        self.run.program(file)
    }

    fn reached(&self) -> Option<Condition> {
        match &self.caller {
            Caller::Unknown => None,
            Caller::Compiler => Some(Condition::Always(true)),
            Caller::State { reached, .. } => Some(reached.clone()),
        }
    }
}

impl Context<'_> {
    /// `None` where no wrong name is to be looked for, as outside any state tree.
    pub fn checker<'c, 'i>(&'c self, interpreter: &'c Interpreter<'i>) -> Option<Checker<'c, 'i>> {
        let layout = &self.run.deployment.layout;
        Some(Checker { interpreter, host: self })
            .filter(|it| it.is_live() && layout.roots.len() + layout.pillars.len() > 0)
    }

    pub fn check_absent(&self, checker: &Checker<'_, '_>, name: &Name, at: Location) {
        let is_builtin = CATALOGUE.has_global(name) || name.starts_with('_');
        // What a state passes is there, also where its value comes from a pillar that we do not have.
        if is_builtin || self.passed.iter().flat_map(Value::keys).any(|key| key == *name) {
            return;
        }
        let Some((_, Reading { usage, meant, .. })) = checker.reading(at) else { return };
        let unit = self.run.unit;
        let known = checker.interpreter.names().into_iter().chain(OBJECTS.map(Name::from));
        let mut twins = twins::among(name, known);
        twins.retain(|twin| usage != Usage::Optional || meant.as_ref() == Some(twin) || !checker.is_read(twin));
        let is_guess = usage != Usage::Needed || unit.unlinked().is_some();
        if is_guess && !twins.iter().any(|twin| twins::is_slip(name, twin)) {
            return;
        }
        let is_elsewhere = |test: &dyn Fn(&File) -> bool| {
            checker.is_mentioned(
                name,
                (at.file, self.file, is_guess, std::mem::discriminant(&self.caller)),
                &|file, _| file.id() != at.file && test(file),
            )
        };
        let bad = checker.undefined((NameKind::Variable, name, at), &Value::absent(), usage, &twins);
        let bad = match &self.caller {
            _ if is_guess => {
                (!is_elsewhere(&|_| true)).then_some(BadName { evidence: Some(Evidence::TwinName), ..bad })
            }
            Caller::Unknown => {
                (!is_elsewhere(&|_| true)).then_some(BadName { evidence: Some(Evidence::NothingBrings), ..bad })
            }
            Caller::Compiler => {
                // Another file may include or render this one with names of its own, and a pillar's include has
                // `defaults`.
                let (path, pillars) = (unit.path(self.file), &self.run.deployment.layout.pillars);
                let is_pillar = pillars.iter().any(|root| below(path, root).is_some());
                let passes = |file: &File| {
                    file.text().contains(file_name(path)) || is_pillar && file.text().contains("defaults:")
                };
                (!is_elsewhere(&passes)).then_some(bad)
            }
            Caller::State { at: state, .. } => {
                // A state that is laid out once for each arm may pass it in another.
                let is_passed = is_elsewhere(&|file| file.id() == self.file);
                let bad = BadName { fault: Fault::NotPassed, ..bad.relating(*state, "rendered here") };
                return checker.report(bad, if is_passed { crate::value::Reach::is_today } else { any_way });
            }
        };
        bad.into_iter().for_each(|bad| checker.report(bad, any_way));
    }

    /// The first key of a path such as `app:db:port` that the pillar lacks.
    pub fn check_path(&self, checker: &Checker<'_, '_>, call: &Call) {
        let Some(path) = call.subject().constant().filter(|_| call.keyword("delimiter").is_none()) else { return };
        let mut holder: Option<Value> = None;
        for key in path.split(':').map(Name::from) {
            let value = holder.as_ref().map_or_else(|| self.run.pillar(&key), |holder| holder.field(&key));
            if matches!(value.shape(), Shape::Undefined) {
                return self.check_key(checker, (holder.as_ref(), &key), Usage::Optional, call.spot_of(0).at);
            }
            holder = Some(value);
        }
    }

    /// A pillar key that is not there, under `holder`.
    pub fn check_key(
        &self,
        checker: &Checker<'_, '_>,
        (holder, key): (Option<&Value>, &Name),
        usage: Usage,
        at: Location,
    ) {
        let known = holder.map_or_else(|| self.run.pillar_keys_near(key), |holder| holder.keys().collect());
        let twins = twins::among(key, known.into_iter().filter(|known| twins::is_slip(key, known)));
        if checker.is_misspelt_key(key, usage, &twins) {
            let fault = if usage == Usage::Needed { Fault::Undefined } else { Fault::Tolerated };
            let bad = BadName::new(NameKind::Field, key.clone(), at, fault).among(self.run.unit, &twins);
            checker.report(BadName { evidence: Some(Evidence::TwinName), ..bad }, any_way);
        }
    }

    /// `paths` are candidates on the file server, of which none is found. A file that `is_template` is hardly one that
    /// a private root would bring.
    pub fn check_missing(&self, interpreter: &Interpreter<'_>, paths: &[String], at: Location, is_template: bool) {
        let (unit, Some(checker), Some(last)) = (self.run.unit, self.checker(interpreter), paths.last()) else {
            return;
        };
        let has_top =
            |root: &&str| last.split_once('/').is_some_and(|(top, _)| unit.under(&join(root, top)).next().is_some());
        let Some(root) = self
            .run
            .roots(at.file)
            .find(has_top)
            .filter(|_| paths.iter().all(|it| !it.contains('{') && !it.starts_with('/')))
        else {
            return;
        };
        if paths.iter().any(|path| unit.may_hide(&join(root, path))) {
            return;
        }
        let beside =
            unit.under(parent(&join(root, last))).filter_map(|file| below(file.path(), root)).collect::<Vec<_>>();
        let Some(mut bad) = checker.missing_template(last, at, &beside) else { return };
        if bad.nearest.is_none() {
            // Formulas that lie side by side are served together.
            let is_elsewhere = || unit.files().any(|file| file.path().ends_with(&format!("/{last}")));
            if !is_template || beside.is_empty() || unit.unlinked().is_some() || is_elsewhere() {
                return;
            }
            bad.evidence = Some(Evidence::NothingBrings);
        }
        // Code that has the file's place on the master writes it there, or asks whether it is there.
        let is_on_disk =
            |file: &File, at: usize| file.text()[..at].strip_suffix('/').is_some_and(|it| !it.ends_with('/'));
        if !checker.is_mentioned(last, "on disk", &is_on_disk) {
            checker.report(bad, any_way);
        }
    }
}

impl StateRender<'_> {
    pub fn check_sources(&self, state: &State) {
        let (given, paths) = (state.listed("source"), state.sources());
        let is_served = |source: &Value| {
            let is_plain = |url: &String| url.starts_with("salt://") && !url.contains('?');
            source.standing() <= Standing::Data && source.patterns().iter().all(is_plain)
        };
        let is_there = |path: &String| {
            let is_directory = |root| self.unit.under(&join(root, path.trim_start_matches('/'))).next().is_some();
            !self.find(state.file, path).is_empty() || self.roots(state.file).any(is_directory)
        };
        let is_guarded = state.is_open || ["saltenv", "onlyif", "unless"].iter().any(|key| state.has(key));
        if is_guarded || !given.iter().all(is_served) || paths.iter().any(is_there) {
            return;
        }
        let Some(source) = given.last() else { return };
        let mut context = Context::new(self, state.file);
        context.caller = Caller::State { at: state.at, reached: state.condition() };
        let at = source.facts().origin.filter(|at| at.file == state.at.file).unwrap_or(state.at);
        context.check_missing(&context.interpreter(), &paths, at, state.has("template"));
    }
}
