//! Reads a whole document as its consumer does, and says what is wrong with its structure.
//!
//! A reader reports only what holds whatever the marks in the text stand for.

mod code;
mod document;
mod joints;
mod json;
mod lines;
mod nginx;
mod schema;
mod seams;
mod shell;
#[cfg(test)]
mod tests;
mod yaml;

use std::ops::Range;

pub(crate) use document::Document;
pub(crate) use joints::{Joint, Lines, joint};
use renderlint_parser::ast::Name;
pub(crate) use seams::{Edge, Seams};
use smol_str::SmolStr;

use super::Format;

/// What a mark stands for.
#[derive(Clone, Debug)]
pub(crate) enum Filling {
    /// One scalar.
    Word,
    Known(SmolStr),
    /// A made-up key or item in the serialised value of this name.
    Part(Option<Name>),
    /// Any text.
    Loose,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Problem {
    StrayComma,
    MissingComma,
    OpenQuote,
    /// Each with what it is: "bracket", "element".
    Unclosed(&'static str),
    Unopened(&'static str),
    Tab,
    Indent,
    SecondKey,
    MissingBackslash,
    /// A backslash makes the next setting a part of this one.
    StrayBackslash,
    MissingSemicolon,
    StraySemicolon,
    EmptyBody,
    /// A serialiser writes `null`, `{}` or `[]` where entries or items belong.
    EmptyBlock,
    NoStatement,
    Syntax,
    Joined(Joint),
    /// With whether the consumer refuses that. If not, it drops one.
    Duplicate(SmolStr, bool),
    /// `owner` is the type of the object, and `outer` that of one around it which has the field.
    UnknownField {
        key: SmolStr,
        owner: &'static str,
        outer: Option<&'static str>,
    },
    WrongShape {
        key: SmolStr,
        wanted: &'static str,
        found: &'static str,
    },
    /// A serialised value lies outside the field that it is named for and follows.
    Outside {
        name: Name,
        field: SmolStr,
    },
}

impl Problem {
    /// Whether it may be one only because the document is a part of a larger one.
    pub fn needs_whole(&self) -> bool {
        matches!(self, Self::Unclosed(_) | Self::Unopened(_) | Self::EmptyBody | Self::Syntax | Self::NoStatement)
    }
}

#[derive(Clone)]
pub(crate) struct Fault {
    pub problem: Problem,
    pub at: Range<usize>,
    /// What it clashes with: the line before, the opening bracket, the first of two keys.
    pub other: Option<Range<usize>>,
    /// Replacements that may mend it, the likeliest first.
    pub cures: Vec<(Range<usize>, String)>,
    /// The consumer does not get past it.
    pub is_refusal: bool,
    /// It is no JSON, and a literal of Python's.
    pub is_python: bool,
    /// The one of `Reading::parts` that it lies in.
    pub part: Option<usize>,
}

impl Fault {
    pub fn new(problem: Problem, at: Range<usize>) -> Self {
        Self { problem, at, other: None, cures: Vec::new(), is_refusal: false, is_python: false, part: None }
    }

    fn refusal(problem: Problem, at: Range<usize>) -> Self {
        Self { is_refusal: true, ..Self::new(problem, at) }
    }

    fn beside(self, other: Option<Range<usize>>) -> Self {
        Self { other, ..self }
    }

    fn cured_by(mut self, range: Range<usize>, text: &str) -> Self {
        self.cures.push((range, text.to_owned()));
        self
    }
}

#[derive(Default)]
pub(crate) struct Reading {
    pub faults: Vec<Fault>,
    /// The keys that a map may hold only once, each with the offset of what opens that map.
    pub keys: Vec<(usize, Range<usize>)>,
    /// The blocks of text in the document, in order.
    pub parts: Vec<Part>,
    /// A refusal, also one that depends on a mark, kept some of the document from being read.
    pub is_refused: bool,
}

pub(crate) struct Part {
    pub range: Range<usize>,
    /// Where the key that it belongs to starts.
    pub key: usize,
    pub format: Option<&'static Format>,
    pub is_refused: bool,
}

impl Reading {
    /// Notes a refusal, unless the text that a mark stands for could explain it.
    fn refuse(&mut self, document: Document<'_>, fault: Fault) {
        self.is_refused = true;
        self.faults.extend((!document.may_explain(&fault)).then_some(fault));
    }
}

type Reader = fn(Document<'_>, &mut Reading);

/// The consumer of a format, as a message names it, and its reader.
fn row(format: &Format) -> Option<(&'static str, Reader)> {
    Some(match format.id {
        "yaml" | "compose" => ("YAML", |document, reading| yaml::read(document, false, reading)),
        "kubernetes" => ("YAML", |document, reading| yaml::read(document, true, reading)),
        "json" => ("JSON", json::read),
        "toml" => ("TOML", code::toml),
        "xml" => ("XML", code::xml),
        "hcl" | "nomad-job" => ("HCL", code::hcl),
        "python" => ("Python", code::python),
        "shell" => ("the shell", shell::read),
        "etc-default" => ("the shell", shell::read_defaults),
        "nginx" => ("nginx", nginx::read),
        "apache" => ("Apache", lines::apache),
        "systemd" => ("systemd", lines::systemd),
        "configparser" => ("configparser", |document, reading| lines::keys(document, true, reading)),
        "ini" | "oslo-config" | "go-ini" => ("its reader", |document, reading| lines::keys(document, false, reading)),
        _ => return None,
    })
}

pub(crate) fn consumer(format: &Format) -> &'static str {
    row(format).map_or("its reader", |(consumer, _)| consumer)
}

/// Whether anything can be found wrong with a document of this format.
pub(crate) fn is_judged(format: &Format) -> bool {
    row(format).is_some() || Lines::of(format).is_some()
}

pub(crate) fn read(format: &Format, document: Document<'_>) -> Reading {
    let mut reading = Reading::default();
    row(format).inspect(|(_, reader)| reader(document, &mut reading));
    reading
}
