//! What a unit, or one part of it, has met.

use renderlint_parser::ast::Name;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Trace;
use crate::limits::Limit;
use crate::value::Condition;
use crate::{FileId, Link, Location, Related, TemplateSummary};

/// See `Tracker::look_for`.
pub(crate) type Search = (FileId, fn(&str) -> bool);

#[derive(Default)]
pub(crate) struct Record {
    pub read: FxHashSet<FileId>,
    /// Files of which it used only what the loading had found.
    pub used: FxHashSet<FileId>,
    /// Files in which it only looked for a word.
    pub skimmed: FxHashSet<FileId>,
    pub searches: Vec<Search>,
    pub templates: FxHashMap<FileId, TemplateSummary>,
    pub problems: Vec<(Location, Problem)>,
    pub unknown_functions: FxHashMap<Name, Location>,
    /// The names that resolve, in the file that is inspected.
    pub links: Vec<Link>,
    /// Those that do not, whether or not that is a fault.
    pub unresolved: FxHashMap<Location, Unresolved>,
    pub trace: Trace,
    pub skipped: Vec<(FileId, String)>,
    pub conflicts: Vec<Conflict>,
}

/// Two steps that undo each other. They are one step when the passes of its loop do.
pub(crate) struct Conflict {
    pub earlier: Location,
    pub later: Location,
    pub clash: Clash,
    pub on_change: Vec<Related>,
}

#[derive(Clone, Copy)]
pub(crate) enum Clash {
    /// Each writes the whole file.
    Whole,
    /// One edits what the other writes whole.
    Edit,
    /// Both write one line or block.
    Part,
    Modes(u32, u32),
}

pub(crate) struct Unresolved {
    pub at: Location,
    pub kind: NameKind,
    pub name: Name,
    /// A name in scope that it may be a slip for.
    pub nearest: Option<Name>,
    pub reached: Condition,
}

/// Nobody can add to the variables that this call gives, so the engine is sure to refuse any other.
#[derive(Clone, Copy)]
pub(crate) struct Refusal {
    pub call: Location,
    pub advice: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum NameKind {
    Variable,
    Field,
    Function,
    Template,
}

impl NameKind {
    pub fn noun(self) -> &'static str {
        ["variable", "field", "function", "template"][self as usize]
    }
}

impl std::fmt::Display for Unresolved {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "no {} `{}`", self.kind.noun(), self.name)?;
        self.nearest.iter().try_for_each(|nearest| write!(out, " (did you mean `{nearest}`?)"))
    }
}

/// Why a file, or a part of it, was not analysed. A rule words it.
pub(crate) enum Problem {
    /// The engine refuses the code, for this reason.
    Refused(String),
    RefusedByNewer(String),
    /// A clause: "it is binary".
    Unreadable(String),
    Past(&'static Limit),
}

impl Problem {
    pub fn is_syntax_error(&self) -> bool {
        matches!(self, Self::Refused(_) | Self::RefusedByNewer(_))
    }
}
