//! Turns a snapshot of a project into findings and fixes. It touches no disk, protocol or clock.
//!
//! This crate is internal to renderlint: its interface may change in any release.

mod analyzer;
mod archive;
mod cache_key;
mod content;
mod engine;
mod escape;
mod evidence;
mod examples;
mod fix;
mod formats;
mod hosts;
mod interpreter;
mod layout;
mod libraries;
mod limits;
mod mask;
mod memo;
mod ordered;
mod paths;
mod policy;
mod render;
mod report;
mod resources;
mod rules;
mod settings;
mod site;
mod snapshot;
mod source;
mod suppression;
mod tables;
mod tracker;
mod unit;
mod value;

pub use analyzer::{Analyzer, Inspector, Query, Readers, Stale, draft_fault};
pub use content::{Content, Encoding, common_ends};
pub use evidence::{Heuristic, Heuristics, Strength};
#[cfg(any(test, feature = "fuzzing"))]
pub use formats::exercise::{exercise_format, exercise_whole};
pub use hosts::{HOSTS, Host, host_ids, is_mark};
pub use limits::{MAX_DEPTH, MAX_FILE_BYTES};
pub use mask::{ELISION, Mask, ShownEdit, copies, elided, shown_edits};
pub use policy::{ESCAPE_NAMES, format_ids};
pub use renderlint_parser::Span;
pub use report::*;
pub use rules::RULES;
pub use settings::{Settings, TemplateModule, ValuesFiles};
pub use snapshot::{File, FileId, Loader, Location, Snapshot};
pub use source::{Completion, CompletionKind, Dialect, Edit, Link, Related, TemplateSummary, ValueSummary};
pub use suppression::{Suppression, suppressions};

/// The stack that each thread of the caller's rayon pool needs, and the thread that calls `Analyzer`.
pub const STACK_BYTES: usize = 256 << 20;
