//! What a unit, or one part of it, has met.

use renderlint_parser::ast::Name;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::site::Site;
use crate::{FileId, Finding, Link, Location, TemplateSummary};

/// See `Unit::look_for`.
pub(crate) type Search = (FileId, fn(&str) -> bool);

#[derive(Default)]
pub(crate) struct Record {
    pub read: FxHashSet<FileId>,
    /// Files of which it used only what the loading had found.
    pub used: FxHashSet<FileId>,
    /// See `Unit::index`.
    pub indexed: FxHashSet<FileId>,
    pub searches: Vec<Search>,
    pub templates: FxHashMap<FileId, TemplateSummary>,
    pub sites: Vec<Placed>,
    pub findings: Vec<Finding>,
    pub unknown_functions: FxHashMap<Name, Location>,
    pub links: Vec<Link>,
    pub skipped: Vec<(FileId, String)>,
}

pub(crate) struct Placed {
    pub site: Site,
    /// How many steps came before it.
    pub after_steps: usize,
    /// It counts only if nothing renders this template.
    pub unless_linked: Option<FileId>,
}
