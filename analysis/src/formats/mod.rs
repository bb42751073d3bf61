//! The formats that templates write: where each hole lands, and what the consumer reads there.

mod context;

pub(crate) use context::{Booleans, Context, HoleId, Landing, Quotes, Reading, Remedy, Role, Scan, Wants};

pub(crate) struct Format {
    /// As users name it: "yaml", "shell".
    pub id: &'static str,
    pub scan: fn(&str, &mut Scan),
    /// A fallback that says little about the consumer.
    pub generic: bool,
    /// What CRLF line endings do to the consumer, when they break it. Completes "so ...".
    pub crlf_fault: Option<&'static str>,
    /// The same for a byte order mark.
    pub bom_fault: Option<&'static str>,
}
