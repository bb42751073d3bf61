//! The state of one role's or playbook's analysis, and the place of each task in it.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use renderlint_parser::ast::Name;
use rustc_hash::{FxHashMap, FxHashSet};

use super::config::Config;
use super::datum::Datum;
use super::facts::Facts;
use super::memory::Memory;
use super::references::Searches;
use super::renders::{Guess, Rendered};
use super::repository::Repository;
use crate::FileId;
use crate::paths::is_within;
use crate::tracker::Shared;
use crate::unit::Unit;
use crate::value::{Condition, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Subject {
    Role(usize),
    Playbook(usize),
    /// A template outside any project.
    Alone,
}

pub(super) struct TaskRun<'a> {
    pub unit: &'a Unit<'a>,
    pub repository: &'a Repository,
    pub subject: Subject,
    /// The plays, the mentions of the role and the inventories whose variables are in scope.
    pub plays: Vec<usize>,
    pub uses: Vec<usize>,
    pub inventories: Vec<usize>,
    /// The directories of the playbooks that lead here.
    pub bases: Vec<&'a str>,
    pub config: Option<&'a Config>,
    pub memory: Memory,
    pub facts: Facts,
    pub progress: Progress,
    pub searches: Searches,
}

/// What the walk through the tasks has done so far.
#[derive(Default)]
pub(super) struct Progress {
    /// Each task file, with the `Frame::bindings` that it has been walked under.
    pub walked: RefCell<FxHashMap<FileId, Vec<usize>>>,
    /// The renders of each template by each task.
    pub rendered: RefCell<FxHashMap<(FileId, crate::Location), Vec<Rendered>>>,
    /// The conditions under which each `assert` or `fail` so far ends the run.
    pub stops: RefCell<Vec<Shared<Vec<Condition>>>>,
    /// The path that each registered `stat` has looked at.
    pub stats: RefCell<FxHashMap<Name, (Rc<Frame>, super::arguments::Argument)>>,
    pub guesses: RefCell<Vec<Guess>>,
    pub writers: RefCell<super::writes::Writers>,
    pub entered_roles: RefCell<FxHashSet<usize>>,
    pub tasks_walked: Cell<usize>,
    frames: Cell<usize>,
}

/// A play, role, include, block, task or loop pass, inside those around it.
#[derive(Default)]
pub(super) struct Frame {
    pub parent: Option<Rc<Frame>>,
    /// The map whose keywords apply.
    pub holder: Option<Datum>,
    pub vars: Option<Datum>,
    pub values: Vec<(Name, Value)>,
    /// The role that starts here.
    pub role: Option<usize>,
    /// The task file or template that starts here.
    pub file: Option<FileId>,
    /// Those of the template that starts here, which its includes share.
    pub options: Option<Box<renderlint_parser::jinja::Options>>,
    /// The `when` of the holder has been settled, and means nothing further in.
    pub is_settled: bool,
    /// What else than a `when` that is not settled must hold to get here.
    pub reached: Option<Condition>,
    /// Its tasks run only after a change or a failure, as handlers do.
    pub is_reaction: bool,
    /// The task may not mean the template that is rendered here.
    pub is_guess: bool,
    /// Set for a pass of a loop.
    pub pass: Option<Pass>,
    /// How many facts had been set.
    pub horizon: usize,
    /// Equal for frames that bind the same variables.
    pub bindings: usize,
}

pub(super) struct Pass {
    pub item: Value,
    pub has_siblings: bool,
}

/// A frame of a run: all that an expression can see.
#[derive(Clone)]
pub(super) struct Context<'a> {
    pub run: &'a TaskRun<'a>,
    pub frame: Rc<Frame>,
}

impl<'a> TaskRun<'a> {
    pub fn new(unit: &'a Unit<'a>, repository: &'a Repository, subject: Subject) -> Self {
        let (directory, uses, plays) = match subject {
            Subject::Role(role) => {
                let role_itself = &repository.roles[role];
                (Some(&role_itself.directory), role_itself.uses.clone(), plays_of(repository, role))
            }
            Subject::Playbook(playbook) => {
                let playbook = &repository.playbooks[playbook];
                (Some(&playbook.directory), Vec::new(), playbook.plays.clone())
            }
            Subject::Alone => (None, Vec::new(), Vec::new()),
        };
        let base = |&play: &usize| repository.playbooks[repository.plays[play].playbook].directory.as_str();
        let mut bases = Vec::from_iter(BTreeSet::from_iter(plays.iter().map(base)));
        if let (Subject::Role(role), true) = (subject, bases.is_empty()) {
            bases.push(repository.roles[role].home());
        }
        let reaches = |home: &str| directory.map(String::as_str).iter().chain(&bases).any(|code| is_within(code, home));
        let inventories =
            (0..repository.inventories.len()).filter(|&at| reaches(&repository.inventories[at].home)).collect();
        let configs = repository.configs.iter().filter(|config| reaches(&config.directory));
        let config = configs.max_by_key(|config| config.directory.len());
        unit.set_root(directory.map(Name::from));
        let (memory, facts, progress, searches) = Default::default();
        Self { unit, repository, subject, plays, uses, inventories, bases, config, memory, facts, progress, searches }
    }

    pub fn root(&self) -> Context<'_> {
        // Nearly every run binds it, and to shadow it later would throw away all that is known by then.
        self.memory.shadow("item", false);
        let role = if let Subject::Role(role) = self.subject { Some(role) } else { None };
        Context { run: self, frame: Rc::new(Frame { role, ..Frame::default() }) }
    }
}

/// The plays that run a role, also as a dependency of another.
fn plays_of(repository: &Repository, role: usize) -> Vec<usize> {
    let (mut roles, mut plays, mut next) = (vec![role], BTreeSet::new(), 0);
    while let Some(&role) = roles.get(next) {
        next += 1;
        for mention in repository.roles[role].uses.iter().map(|&at| &repository.uses[at]) {
            plays.extend(mention.play);
            roles.extend(mention.user.filter(|user| !roles.contains(user)));
        }
    }
    Vec::from_iter(plays)
}

impl<'a> Context<'a> {
    /// A frame inside this one, after all the tasks so far.
    pub fn enter(&self, frame: Frame) -> Self {
        self.enter_at(self.run.facts.len(), frame)
    }

    /// A frame for a part of this one's task, which may be evaluated long after.
    pub fn within(&self, frame: Frame) -> Self {
        self.enter_at(self.frame.horizon, frame)
    }

    fn enter_at(&self, horizon: usize, frame: Frame) -> Self {
        let run = self.run;
        let mut bindings = self.frame.bindings;
        if frame.vars.is_some() || !frame.values.is_empty() || frame.role.is_some() {
            bindings = run.progress.frames.get() + 1;
            run.progress.frames.set(bindings);
        }
        frame.vars.iter().flat_map(Datum::entries).for_each(|(name, _)| run.memory.shadow(name, false));
        frame.values.iter().for_each(|(name, _)| run.memory.shadow(name, false));
        if let Some(role) = frame.role.filter(|role| run.progress.entered_roles.borrow_mut().insert(*role)) {
            let defined = run.repository.roles[role].variables.iter().flat_map(Datum::entries).map(|(name, _)| name);
            defined.chain(super::magic::OF_THE_ROLE).for_each(|name| run.memory.shadow(name, true));
        }
        let frame = Frame { parent: Some(self.frame.clone()), horizon, bindings, ..frame };
        Self { run, frame: Rc::new(frame) }
    }

    /// The frame of a block or task.
    pub fn holding(&self, holder: &Datum) -> Self {
        self.enter(Frame { holder: Some(holder.clone()), vars: holder.get("vars"), ..Frame::default() })
    }

    /// Innermost first.
    pub fn frames(&self) -> impl Iterator<Item = &Frame> {
        std::iter::successors(Some(&*self.frame), |frame| frame.parent.as_deref())
    }

    /// The running role, then those that included it.
    pub fn roles(&self) -> impl Iterator<Item = usize> {
        self.frames().filter_map(|frame| frame.role)
    }

    /// The task, then the blocks, includes and play around it.
    pub fn holders(&self) -> impl Iterator<Item = &Datum> {
        self.frames().filter_map(|frame| frame.holder.as_ref())
    }

    /// The values of a keyword that is inherited: the nearest, or else one for each way that plays run the role.
    pub fn inherited(&self, key: &str) -> Vec<Option<Datum>> {
        if let Some(nearest) = self.holders().find_map(|holder| holder.get(key)) {
            return vec![Some(nearest)];
        }
        let repository = self.run.repository;
        let mentions = self.run.uses.iter().map(|&at| &repository.uses[at]);
        let of_play = |play: Option<usize>| repository.plays[play?].datum.get(key);
        let values: Vec<_> = mentions.map(|mention| mention.entry.get(key).or_else(|| of_play(mention.play))).collect();
        if values.is_empty() { vec![None] } else { values }
    }
}
