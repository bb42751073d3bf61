//! Render sites: what a host renders, and where the result goes.

use std::rc::Rc;

use renderlint_parser::ast::Name;

use crate::engine::Engine;
use crate::formats::Format;
use crate::tracker::Tracker;
use crate::value::{Condition, Reach, Value};
use crate::{Edit, Encoding, File, FileId, Location, Related, Span};

pub(crate) struct Site {
    pub engine: &'static Engine,
    /// What is written.
    pub output: Value,
    pub sink: Sink,
    /// The task or resource. `None` for a template that nothing is known to render.
    pub at: Option<Location>,
    /// `None` for inline text.
    pub template: Option<FileId>,
    /// Where the host knows it for certain.
    pub format: Option<&'static Format>,
    /// What the host reads the output as, which may be less than its format: YAML, for a Compose file.
    pub parsed_as: Option<&'static Format>,
    /// The command that checks the result.
    pub validator: Option<String>,
    /// The role, module or chart, whose name hints at the format.
    pub owner: Option<String>,
    /// What happens on each change, such as a restart.
    pub on_change: Vec<Related>,
    /// No project claims its template.
    pub is_lone: bool,
    /// Only the first render is kept, so a later one may differ.
    pub keeps_first: bool,
    /// Older releases of the engine read the text as Python data, and so forgive some faults of JSON.
    pub was_evaluated: bool,
    /// The file is, or may be, for the machine that renders it.
    pub may_stay_on_renderer: bool,
    /// The setting that makes every line end in CRLF. A CRLF in the output's own text needs none.
    pub crlf: Option<Setting>,
    /// What makes the output start with a byte order mark.
    pub bom: Option<Setting>,
    /// Who can read the file whatever its mode. Completes "lands in ...".
    pub exposure: Option<&'static str>,
    /// The tags whose values those readers have anyway.
    pub exposed_already: Vec<Location>,
    /// How to keep a secret from others here, where no edit can do it.
    pub secret_help: Option<String>,
    /// What prints a text that goes to no file, such as a command.
    pub log: Option<Diff>,
    /// Where the chart or role shows what its settings may hold.
    pub documentation: Option<Documentation>,
    /// What must hold for the host to render it at all. The conditions in the output come on top.
    pub reached: Condition,
    /// See `Tracker::root`.
    pub root: Option<Name>,
    /// See `Tracker::environment`.
    pub environment: Option<Name>,
    pub alike: Vec<Alike>,
    pub exact: Option<Exact>,
}

/// A further environment that a site stands for, since its values behave as the site's own do.
pub(crate) struct Alike {
    pub environment: Name,
    /// Pairs of the place of one of the site's values, and that of the environment's.
    pub places: Vec<(Location, Location)>,
}

/// Renders the site again with these settings as fixed data, and adds to them what the code needs. `None` if the code
/// refuses them.
pub(crate) type Exact = Rc<dyn Fn(&Tracker<'_>, &mut Reach) -> Option<Value>>;

#[derive(Clone)]
pub(crate) struct Documentation {
    pub files: Vec<(FileId, Manual)>,
    /// How the tool reads a value.
    pub schema: renderlint_parser::yaml::Schema,
    /// Whether the tool renders a string before a template gets it.
    pub is_template: fn(&str) -> bool,
}

/// A kind of file that documents settings.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Manual {
    /// By its comments.
    Defaults,
    Readme,
    Schema,
    TestValues,
}

impl Site {
    pub fn new(engine: &'static Engine, output: Value, sink: Sink) -> Self {
        let (at, template, format, validator, owner, on_change, keeps_first, crlf, bom) = Default::default();
        let (exposure, exposed_already, secret_help, may_stay_on_renderer) = Default::default();
        Self {
            parsed_as: None,
            is_lone: false,
            documentation: None,
            was_evaluated: false,
            reached: Condition::Always(true),
            root: None,
            environment: None,
            alike: Vec::new(),
            exact: None,
            engine,
            output,
            sink,
            at,
            template,
            format,
            validator,
            owner,
            on_change,
            keeps_first,
            may_stay_on_renderer,
            crlf,
            bom,
            exposure,
            exposed_already,
            secret_help,
            log: None,
        }
    }
}

/// A cause in a host's file, and the edits that take it away, if there are any.
#[derive(Clone)]
pub(crate) struct Setting {
    pub at: Location,
    pub undo: Vec<Edit>,
}

impl Setting {
    /// A template's own mark, for an engine that lets it through.
    pub fn byte_order_mark(template: &File) -> Option<Self> {
        let has_mark = template.content().is_ok_and(|content| content.encoding == Encoding::Utf8WithBom);
        has_mark.then(|| Self { at: template.at(Span::default()), undo: Vec::new() })
    }
}

pub(crate) enum Sink {
    File(Box<FileSink>),
    /// A place that many can read. Completes "lands in ...": "instance user data, which any process there can fetch".
    Exposed(&'static str),
    /// Applied or kept somewhere that has no mode. The format may still know of exposed places in it.
    Document(&'static str),
    /// Given back to the host as a value, and judged again wherever that lands.
    Data,
    /// Only printed, as `Site::log` tells.
    Log,
    Unknown,
}

impl std::fmt::Display for Sink {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::File(file) => {
                write!(out, "written to {}", file.path.as_deref().unwrap_or("a file"))?;
                file.mode.map_or(Ok(()), |mode| write!(out, " with {mode}"))
            }
            Self::Exposed(place) | Self::Document(place) => write!(out, "written to {place}"),
            Self::Data => write!(out, "rendered as a value"),
            Self::Log => write!(out, "printed by this task"),
            Self::Unknown => write!(out, "nothing is known to render it"),
        }
    }
}

#[derive(Default)]
pub(crate) struct FileSink {
    /// As `Value::patterns` gives it.
    pub path: Option<String>,
    /// Where the path is given, if not in the head of the task or resource.
    pub path_at: Option<Location>,
    /// It lies beside the project's own files, on the machine that renders.
    pub is_in_checkout: bool,
    /// The output is only a part of the file, which the host joins to others.
    pub is_fragment: bool,
    /// `None` when we cannot work it out, which is no evidence.
    pub mode: Option<Mode>,
    pub set_mode: Option<Slot>,
    /// As `FileSink::owned_by` gives it.
    pub owner: Option<String>,
    /// `None` when the change report is turned off.
    pub diff: Option<Diff>,
    /// The tool itself creates the file with its default mode, and applies the declared one after.
    pub writes_before_mode: bool,
    /// The tool keeps old copies outside the file's directory, with the file's mode.
    pub backup: Option<Setting>,
}

impl FileSink {
    /// `user:group`, as `chown` takes it, from the attributes with these names. `None` where neither is given.
    pub fn owned_by(names: [&'static str; 2], attribute: impl Fn(&'static str) -> Option<Value>) -> Option<String> {
        match names.map(|name| attribute(name).filter(|value| !value.is_unset())?.first_pattern()) {
            [user, None] => user,
            [user, Some(group)] => Some(format!("{}:{group}", user.unwrap_or_default())),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Mode {
    pub bits: u32,
    /// The mode as declared, or the resource when it is the tool's default.
    pub at: Location,
    pub declared: Declared,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Declared {
    Yes,
    /// As this decimal number, whose digits were meant as octal.
    AsDecimal(u32),
    No,
}

impl std::fmt::Display for Mode {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.declared {
            Declared::Yes => write!(out, "mode {:04o}", self.bits),
            Declared::AsDecimal(digits) => write!(out, "the decimal mode {digits}, which is 0{:o}", self.bits),
            Declared::No => write!(out, "the default mode {:04o}", self.bits),
        }
    }
}

impl Mode {
    /// What the tool gives a file whose declaration at `at` has no mode.
    pub fn by_default(bits: u32, at: Location) -> Self {
        Self { bits, at, declared: Declared::No }
    }

    pub fn others_can_read(self) -> bool {
        self.bits & 0o004 != 0
    }

    /// The mode that was meant, without any access for others.
    pub fn tightened(self) -> u32 {
        let meant = match self.declared {
            Declared::AsDecimal(digits) => u32::from_str_radix(&digits.to_string(), 8).unwrap_or(0o600),
            Declared::Yes => self.bits,
            Declared::No => self.bits & 0o600,
        };
        meant & !0o007
    }
}

/// Where an attribute's value goes: `at` is replaced with `before`, the value and `after`.
#[derive(Clone)]
pub(crate) struct Slot {
    pub at: Location,
    pub before: String,
    pub after: String,
}

impl Slot {
    pub fn replacing(at: Location) -> Self {
        Self { at, before: String::new(), after: String::new() }
    }

    pub fn quoted(self, quote: &str) -> Self {
        Self { at: self.at, before: self.before + quote, after: format!("{quote}{}", self.after) }
    }

    pub fn filled(&self, value: &str) -> Edit {
        Edit { at: self.at, text: format!("{}{value}{}", self.before, self.after) }
    }
}

/// A report or log that can print the content.
#[derive(Clone)]
pub(crate) struct Diff {
    /// Completes "is printed ...": "in the change report", "by `--diff`".
    pub printed: &'static str,
    /// It happens on an ordinary run.
    pub by_default: bool,
    /// The title of the fix: "Add `diff: false`".
    pub remedy: &'static str,
    pub hide: Vec<Edit>,
    /// A setting that looks as if it hid the content, and does not.
    pub idle: Option<Related>,
}

/// Something else that a host does to the target's files. Paths are as `Value::patterns` gives them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    Directory {
        path: String,
        bits: u32,
    },
    /// The file gets the bits of `mode`, and keeps those of its own that are in `keeps`. In the path, `*` stands for
    /// part of a name, and `**` for all that is below a directory.
    Chmod {
        path: String,
        mode: Mode,
        keeps: u32,
    },
    /// A copy of a file or directory on the target. It gets `mode`, and the original's bits that are in `keeps`.
    Copy {
        from: String,
        to: String,
        mode: Mode,
        keeps: u32,
    },
}

impl Step {
    pub fn directory(path: &str, bits: u32) -> Self {
        Self::Directory { path: path.trim_end_matches('/').to_owned(), bits }
    }

    pub fn set_mode(path: String, mode: Mode) -> Self {
        Self::Chmod { path, mode, keeps: 0 }
    }

    /// `to` holds each path that the copy may have, today's first.
    pub fn copy(from: &str, to: &[String], mode: Mode) -> Option<Self> {
        Some(Self::Copy { from: from.to_owned(), to: to.first()?.clone(), mode, keeps: 0 })
    }
}
