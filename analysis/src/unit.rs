//! One piece of a host's work, such as a role, and the files that it writes.

use std::cell::RefCell;
use std::ops::Deref;
use std::rc::Rc;

use renderlint_parser::ast::Name;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::formats::Format;
use crate::policy::Policy;
use crate::site::{Site, Step};
use crate::tracker::{Focus, PartKey, Tracker};
use crate::value::{Shape, Value};
use crate::{FileId, Location, Snapshot, Span};

pub(crate) struct Unit<'a> {
    tracker: Tracker<'a>,
    /// Its host is a guess, so each fix says whose spelling it assumes.
    is_lone: bool,
    /// By the part that they belong to.
    sites: RefCell<FxHashMap<Option<PartKey>, Vec<Placed>>>,
    steps: RefCell<Vec<Step>>,
    steps_before: RefCell<FxHashMap<PartKey, usize>>,
}

pub(crate) struct Placed {
    pub site: Site,
    /// How many steps came before it.
    pub after_steps: usize,
    /// It counts only if nothing renders this template.
    pub unless_linked: Option<FileId>,
}

impl<'a> Deref for Unit<'a> {
    type Target = Tracker<'a>;

    fn deref(&self) -> &Tracker<'a> {
        &self.tracker
    }
}

impl<'a> Unit<'a> {
    pub fn new(snapshot: &'a Snapshot, policy: &'a Policy, focus: Option<&'a Focus>) -> Self {
        let (is_lone, sites, steps, steps_before) = Default::default();
        Self { tracker: Tracker::new(snapshot, policy, focus), is_lone, sites, steps, steps_before }
    }

    /// For a template that no project claims.
    pub fn lone(self) -> Self {
        Self { is_lone: true, ..self }
    }

    pub fn is_lone(&self) -> bool {
        self.is_lone
    }

    pub fn only_in(mut self, environment: Name) -> Self {
        self.tracker.choose(environment);
        self
    }

    pub fn only(mut self, parts: FxHashSet<PartKey>) -> Self {
        self.tracker.run_only(parts);
        self
    }

    pub fn keeping_to(mut self, files: FxHashSet<FileId>) -> Self {
        self.tracker.keep_to(files);
        self
    }

    /// Runs `work`, unless only other parts are wanted. All work under one key is one part.
    pub fn part(&self, key: PartKey, work: impl FnOnce()) {
        self.steps_before.borrow_mut().entry(key).or_insert(self.steps.borrow().len());
        self.run_part(key, work);
    }

    pub fn steps_before(&self, part: PartKey) -> usize {
        self.steps_before.borrow()[&part]
    }

    pub fn add_site(&self, mut site: Site) {
        site.is_lone = self.is_lone;
        site.root = site.root.or_else(|| self.root());
        site.environment = site.environment.or_else(|| self.environment());
        if let Some((from, file)) = site.at.zip(site.template) {
            self.link(from, Location { file, span: Span::default() });
        }
        let placed = Placed { site, after_steps: self.steps.borrow().len(), unless_linked: self.unlinked() };
        self.sites.borrow_mut().entry(self.part_for_result()).or_default().push(placed);
    }

    /// The host parses this text, which shows the format of the template that gave it.
    pub fn note_parser(&self, text: &Value, format: &'static Format) {
        let is_output = |output: &Value| {
            text.alternatives().iter().any(|text| match (text.shape(), output.shape()) {
                (Shape::Text(text), Shape::Text(output)) => Rc::ptr_eq(text, output),
                _ => false,
            })
        };
        let mut sites = self.sites.borrow_mut();
        let all = sites.get_mut(&self.part_for_result()).into_iter().flatten().map(|placed| &mut placed.site);
        all.filter(|site| is_output(&site.output)).for_each(|site| site.parsed_as = Some(format));
    }

    /// Those of a part, or with `None` those outside the parts.
    pub fn take_sites(&self, part: Option<PartKey>) -> Vec<Placed> {
        self.sites.borrow_mut().remove(&part).unwrap_or_default()
    }

    pub fn add_step(&self, step: Step) {
        self.steps.borrow_mut().push(step);
    }

    pub fn take_steps(&self) -> Vec<Step> {
        self.steps.take()
    }
}
