//! What one piece of work reads, spends and meets. Each read is noted, so that an edit redoes only the work that it can
//! reach.

mod environments;
mod focus;
mod index;
mod inputs;
mod mentions;
mod needs;
mod outline;
mod parts;
mod preview;
mod record;
mod references;
mod trails;

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::hash::Hash;
use std::sync::Arc;

pub(crate) use focus::{Answers, Focus, Probe, Reading, Wanted};
pub(crate) use index::Index;
pub(crate) use inputs::{DirEntry, parsed_template, parsed_yaml};
pub(crate) use mentions::{Mentions, changed_words};
pub(crate) use needs::{Need, Needs};
pub(crate) use outline::{Entry, Outline, Outliner};
use parts::Parts;
pub(crate) use parts::{Part, PartKey, Shared};
pub(crate) use record::{Clash, Conflict, NameKind, Problem, Record, Refusal, Search, Unresolved};
pub(crate) use references::{BadName, Fault, Trace};
use renderlint_parser::ast::{Name, SyntaxError, Template};
use renderlint_parser::{Source, yaml};
use rustc_hash::{FxHashMap, FxHashSet};
pub(crate) use trails::Trails;

use crate::limits::Limit;
use crate::policy::Policy;
use crate::{Dialect, FileId, Location, Snapshot, TemplateSummary, limits};

/// A parsed template, which is a whole file or a string in one.
#[derive(Clone)]
pub(crate) struct Program {
    pub template: Arc<Template>,
    pub file: FileId,
    /// Set when the file counts as a template.
    pub dialect: Option<Dialect>,
}

pub(crate) struct Tracker<'a> {
    snapshot: &'a Snapshot,
    pub policy: &'a Policy,
    focus: Option<&'a Focus>,
    answers: RefCell<Answers>,
    /// The template being analysed in case nothing renders it.
    unlinked: Cell<Option<FileId>>,
    root: RefCell<Option<Name>>,
    environment: RefCell<Option<Name>>,
    chosen: Option<Name>,
    readers: RefCell<FxHashMap<FileId, Vec<Name>>>,
    is_exact: Cell<bool>,
    previewing: preview::Previewing,
    depth: Cell<u32>,
    fuel: Cell<u32>,
    spent: Cell<u64>,
    lookups: Cell<u64>,
    /// The templates that it has analysed.
    met: RefCell<FxHashSet<FileId>>,
    parts: Parts,
    walk: trails::Walk,
    index: RefCell<Index>,
    /// Where the literals start that say what a call reads. They are no secrets, whatever the call gives.
    pub parameters: RefCell<BTreeSet<Location>>,
}

impl<'a> Tracker<'a> {
    pub fn new(snapshot: &'a Snapshot, policy: &'a Policy, focus: Option<&'a Focus>) -> Self {
        let (unlinked, root, is_exact, depth, spent, lookups, met, parts, index, parameters) = Default::default();
        let fuel = Cell::new(limits::STEPS.most as u32);
        Self {
            snapshot,
            policy,
            focus,
            answers: RefCell::default(),
            unlinked,
            root,
            environment: RefCell::default(),
            chosen: policy.settings.environment.as_ref().map(Name::from),
            readers: RefCell::default(),
            is_exact,
            previewing: Default::default(),
            depth,
            fuel,
            spent,
            lookups,
            met,
            parts,
            walk: Default::default(),
            index,
            parameters,
        }
    }

    /// The file's text, or a finding that it cannot be read.
    pub fn text(&self, id: FileId) -> Option<&'a str> {
        let report = |cause: &&str| self.report(Location::start_of(id), Problem::Unreadable((*cause).to_owned()));
        Some(&self.file(id).content().inspect_err(report).ok()?.text)
    }

    /// The file's documents, or a finding that it is malformed.
    pub fn yaml(&self, id: FileId) -> Option<Arc<[yaml::Node]>> {
        self.text(id)?;
        self.try_yaml(id).inspect_err(|error| self.malformed(id, "YAML", error)).ok()
    }

    /// For a file that may not be YAML at all.
    pub fn try_yaml(&self, id: FileId) -> Result<Arc<[yaml::Node]>, SyntaxError> {
        parsed_yaml(self.file(id))
    }

    /// Reports a host's file that does not parse as `language`.
    pub fn malformed(&self, file: FileId, language: &str, error: &SyntaxError) {
        let lead = if error.past_limit { String::new() } else { format!("it is not valid {language}: ") };
        self.report(Location { file, span: error.span }, Problem::Unreadable(lead + &error.message));
    }

    /// A template file, parsed once for each set of `options`.
    pub fn program(
        &self,
        id: FileId,
        dialect: Dialect,
        options: impl Hash,
        parse: impl FnOnce(Source<'_>) -> Template,
    ) -> Option<Program> {
        if self.text(id).is_none() {
            self.note_template(TemplateSummary::new(id, dialect, Arc::default()));
            return None;
        }
        let template = parsed_template(self.file(id), dialect, options, parse);
        Some(Program { template, file: id, dialect: Some(dialect) })
    }

    /// A template inside a host's file, parsed once for each `key`, which must tell its place and options.
    pub fn inline(&self, id: FileId, key: impl Hash, parse: impl FnOnce(&str) -> Template) -> Program {
        let file = self.part_of(id);
        Program { template: file.derived(key, || parse(file.text())), file: id, dialect: None }
    }

    /// Counts a program as analysed, and reports its syntax errors. The interpreter calls it for each that it runs.
    pub fn enter(&self, program: &Program) {
        if let Some(dialect) = program.dialect {
            self.note_template(TemplateSummary::new(program.file, dialect, program.template.tags.clone()));
        }
        for error in &program.template.errors {
            self.refuse(program.file, error);
        }
        for SyntaxError { span, message, .. } in &program.template.warnings {
            self.report(Location { file: program.file, span: *span }, Problem::RefusedByNewer(message.clone()));
        }
    }

    /// Counts a file as analysed.
    pub fn note_template(&self, mut template: TemplateSummary) {
        self.met.borrow_mut().insert(template.file);
        self.note_trail(template.file);
        template.linked = self.unlinked.get().is_none();
        self.results().templates.entry(template.file).and_modify(|known| known.merge(&template)).or_insert(template);
    }

    /// Whether this unit has analysed the template.
    pub fn has_met(&self, file: FileId) -> bool {
        self.met.borrow().contains(&file)
    }

    /// Runs `analyse` for a template that this unit has not met. Its sites count only if no other unit renders it.
    pub fn if_unlinked(&self, file: FileId, analyse: impl FnOnce()) {
        if !self.has_met(file) && !self.leaves_out(file) {
            let outer = self.unlinked.replace(Some(file));
            analyse();
            self.unlinked.set(outer);
        }
    }

    /// The template whose results count only if nothing renders it, while it is being analysed.
    pub fn unlinked(&self) -> Option<FileId> {
        self.unlinked.get()
    }

    fn report(&self, at: Location, problem: Problem) {
        let problems = &mut self.results().problems;
        let is_alike = |known: &Problem| known.is_syntax_error() == problem.is_syntax_error();
        if !problems.iter().rev().take(16).any(|(place, known)| *place == at && is_alike(known)) {
            problems.push((at, problem));
        }
    }

    /// Reports code that its engine refuses.
    pub fn refuse(&self, file: FileId, error: &SyntaxError) {
        let problem = if error.past_limit { Problem::Unreadable } else { Problem::Refused };
        self.report(Location { file, span: error.span }, problem(error.message.clone()));
    }

    /// Reports that work at a place is left out.
    pub fn past(&self, limit: &'static Limit, at: Location) {
        self.report(at, Problem::Past(limit));
    }

    /// Says why a file that looks like the host's is left alone. `inspect` shows it.
    pub fn skip(&self, file: FileId, why: String) {
        self.file(file);
        self.record().skipped.push((file, why));
    }

    pub fn add_unresolved(&self, name: Unresolved) {
        self.results().unresolved.entry(name.at).or_insert(name);
    }

    pub fn add_conflict(&self, conflict: Conflict) {
        self.results().conflicts.push(conflict);
    }

    pub fn unknown_function(&self, name: &Name, at: Location) {
        self.record().unknown_functions.entry(name.clone()).or_insert(at);
    }

    /// Runs `inner` one level deeper, unless that is past the limit, which is reported. Each outermost call has fresh
    /// fuel.
    pub fn nested<T>(&self, at: Location, inner: impl FnOnce() -> T) -> Option<T> {
        let depth = self.depth.get();
        if depth == 0 {
            self.fuel.set(limits::STEPS.most as u32);
        }
        if depth >= limits::MAX_DEPTH {
            self.entangle();
            self.past(limits::DEPTH, at);
            return None;
        }
        self.depth.set(depth + 1);
        let result = inner();
        self.depth.set(depth);
        Some(result)
    }

    /// All the work so far.
    pub fn spent(&self) -> u64 {
        self.spent.get()
    }

    /// Notes that a computed name picks a key, a variable or a template, so that two plain words may not behave alike.
    pub fn note_lookup(&self) {
        self.lookups.update(|count| count + 1);
    }

    /// How often that has been so far.
    pub fn lookups(&self) -> u64 {
        self.lookups.get()
    }

    /// Pays for work at a place. False once the render has done too much, which is reported.
    pub fn spend(&self, cost: u32, at: Location) -> bool {
        self.spent.set(self.spent.get() + u64::from(cost));
        let fuel = self.fuel.get();
        self.fuel.set(fuel.saturating_sub(cost));
        if fuel > 0 && fuel <= cost {
            self.past(limits::STEPS, at);
        }
        fuel > cost
    }
}
