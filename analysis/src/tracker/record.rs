//! What a unit, or one part of it, has met.

use renderlint_parser::ast::Name;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::limits::Limit;
use crate::{FileId, Link, Location, TemplateSummary};

/// See `Tracker::look_for`.
pub(crate) type Search = (FileId, fn(&str) -> bool);

#[derive(Default)]
pub(crate) struct Record {
    pub read: FxHashSet<FileId>,
    /// Files of which it used only what the loading had found.
    pub used: FxHashSet<FileId>,
    pub searches: Vec<Search>,
    pub templates: FxHashMap<FileId, TemplateSummary>,
    pub problems: Vec<(Location, Problem)>,
    pub unknown_functions: FxHashMap<Name, Location>,
    pub links: Vec<Link>,
    pub skipped: Vec<(FileId, String)>,
}

/// Why a file, or a part of it, was not analysed. A rule words it.
pub(crate) enum Problem {
    /// The engine refuses the code, for this reason.
    Refused(String),
    /// A clause: "it is binary".
    Unreadable(String),
    Past(&'static Limit),
}

impl Problem {
    pub fn is_syntax_error(&self) -> bool {
        matches!(self, Self::Refused(_))
    }
}
