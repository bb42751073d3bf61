//! What is known of a value besides its shape, each fact with the place that it came from.

use std::rc::Rc;

use renderlint_parser::ast::Name;
use smol_str::SmolStr;

use super::Spot;
use crate::evidence::names::Meaning;
use crate::evidence::{Evidence, Heuristics};
use crate::limits::Limit;
use crate::{Edit, FileId, Location, limits};

#[derive(Clone, Debug, Default)]
pub(crate) struct Facts {
    /// The variable or key that last gave the value.
    pub name: Option<Name>,
    /// Where the data is written.
    pub origin: Option<Location>,
    pub standing: Standing,
    pub meaning: Meaning,
    pub alphabet: Alphabet,
    pub secret: Option<Rc<Secret>>,
    pub reads: Reads,
    /// The heuristics that took a suspicion off the value.
    pub silenced_by: Heuristics,
    /// A map that the template has built in an order of its own choice.
    pub is_ordered: bool,
    /// The template has joined it from a list, with commas.
    pub has_commas: bool,
    /// What Jinja's `a if b` gives when `b` is false. Unlike other undefined values, it prints as nothing.
    pub is_omitted: bool,
    /// A condition picks this string or number from among others.
    pub is_conditional: bool,
    /// A function has made this constant from the data at `origin`, and might make another of other data.
    pub is_computed: bool,
    /// A number that the engine holds as a float, even if it is whole.
    pub is_float: bool,
}

/// How far a value's shape can be trusted. A value made from others has the weakest standing among them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Deserialize)]
pub(crate) enum Standing {
    /// Written in the code, so a condition on it is decided.
    #[default]
    Fixed,
    /// Today's data. A user may supply another value.
    Data,
    /// Not today's value: what a user would have to supply to get here.
    Supposed,
    /// It went through a function that we do not know. Good for linking, and no evidence.
    Vague,
}

/// The characters that a string of unknown text can hold.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Alphabet {
    #[default]
    Unknown,
    /// Letters, digits and these.
    Only(SmolStr),
    /// Anything.
    Any { why: Evidence, lines: bool },
    /// We cannot tell, and assume nothing even of a secret: a step that we do not model may have escaped it.
    Opaque,
}

impl Alphabet {
    pub const ALPHANUMERIC: Self = Self::only("");
    pub const BASE64: Self = Self::only("+/=");
    pub const CRYPT: Self = Self::only("$./");
    pub const FILE: Self = Self::Any { why: Evidence::FileLines, lines: true };
    pub const HOST_NAME: Self = Self::only(".-");

    pub const fn only(punctuation: &'static str) -> Self {
        Self::Only(SmolStr::new_static(punctuation))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Secret {
    pub why: Evidence,
    pub at: Option<Location>,
    pub mark: Mark,
}

/// The data layer's own mark on a secret, such as Puppet's `Sensitive`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Mark {
    /// The engine treats it as any other value.
    #[default]
    None,
    /// The engine knows that it is secret.
    Kept,
    /// The mark was taken off here.
    Stripped(Location),
    /// The engine writes this text in the secret's place.
    Placeholder(&'static str),
}

impl Secret {
    pub fn new(why: Evidence, at: Option<Location>) -> Rc<Self> {
        Rc::new(Self { why, at, mark: Mark::None })
    }
}

/// Something that can differ between two renders of the same data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Deserialize)]
pub(crate) enum Source {
    SetOrder,
    DirectoryOrder,
    /// The order in which a map of data happens to be written.
    MapOrder,
    Clock,
    Random,
    Process,
    /// The machine that renders.
    Host,
    /// A path there.
    HostPath,
    /// The target's own name, as it reports it.
    TargetIdentity,
    Command,
    Environment,
    Live,
    /// What an earlier run stored. A random or clock value beside it is only the first run's.
    Stored,
    /// No read: a limit left out a part of the value. It goes where a read would.
    #[serde(skip)]
    Past(&'static Limit),
    /// No read either: a number of this standing was written wrongly, and so is all that is made from the text.
    #[serde(skip)]
    Misprint(Misprint, Standing),
}

/// What goes wrong with a value that is read with another type before it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Misprint {
    /// This verb of `printf` writes an error marker for it.
    Verb(char),
    /// TOML gets a float for a whole number.
    Toml,
    /// It is made a string again, with other digits.
    Respelt,
    /// Digits that name something are declared as a number, which drops a leading zero.
    Digits,
    /// A word such as `yes` is written bare into YAML that the host reads back, and becomes a boolean.
    Switch,
}

impl Source {
    pub fn is_order(self) -> bool {
        matches!(self, Self::SetOrder | Self::DirectoryOrder | Self::MapOrder)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Read {
    pub source: Source,
    /// The function or variable.
    pub what: Name,
    /// For the order of a map: the maps that it was merged from.
    pub sources: Vec<Name>,
    pub spot: Spot,
    /// Where a misprinted number is written.
    pub origin: Option<Location>,
    /// Reading this is the host's purpose, so it is only worth a note.
    pub expected: bool,
    /// A title and the edits that make it stable, such as adding a seed. An order needs none: it is sorted.
    pub cure: Option<(&'static str, Vec<Edit>)>,
}

impl Read {
    pub fn new(source: Source, what: &str, spot: Spot) -> Self {
        Self { source, what: what.into(), sources: Vec::new(), spot, origin: None, expected: false, cure: None }
    }

    /// `number` has the facts of what is written wrongly at `spot`.
    pub fn misprint(misprint: Misprint, number: &Facts, spot: Spot) -> Self {
        let (source, name) = (Source::Misprint(misprint, number.standing), number.name.as_deref().unwrap_or_default());
        Self { origin: number.origin, expected: true, ..Self::new(source, name, spot) }
    }

    pub fn past(limit: &'static Limit) -> Self {
        Self::new(Source::Past(limit), "", Spot::at(Location { file: FileId(0), span: Default::default() }))
    }

    fn is_like(&self, other: &Self) -> bool {
        (self.source, self.spot.at) == (other.source, other.spot.at)
    }
}

/// A small set of reads.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reads(Option<Rc<Vec<Rc<Read>>>>);

impl Reads {
    pub fn iter(&self) -> impl Iterator<Item = &Rc<Read>> {
        self.0.iter().flat_map(|reads| reads.iter())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn has(&self, source: Source) -> bool {
        self.iter().any(|read| read.source == source)
    }

    /// The limits that left out a part of the value.
    pub fn limits(&self) -> impl Iterator<Item = &'static Limit> {
        self.iter().filter_map(|read| if let Source::Past(limit) = read.source { Some(limit) } else { None })
    }

    /// Whether `other` tells nothing more. A read that is expected does not stand for one that is not.
    pub fn covers(&self, other: &Self) -> bool {
        other.iter().all(|read| self.iter().any(|known| known.is_like(read) && known.expected <= read.expected))
    }

    pub fn add(&mut self, read: Rc<Read>) {
        let is_new = |read: &Read| !self.iter().any(|known| known.is_like(read));
        let is_past = self.iter().count() >= limits::READS.most && is_new(&read);
        let read = if is_past { Rc::new(Read::past(limits::READS)) } else { read };
        if is_new(&read) {
            Rc::make_mut(self.0.get_or_insert_default()).push(read);
        }
    }

    pub fn extend(&mut self, other: &Self) {
        match self.0 {
            None => self.0.clone_from(&other.0),
            Some(ref own) if other.0.as_ref().is_none_or(|other| Rc::ptr_eq(own, other)) => {}
            Some(_) => other.iter().for_each(|read| self.add(read.clone())),
        }
    }

    pub fn filtered(&self, keep: impl Fn(Source) -> bool) -> Self {
        if self.iter().all(|read| keep(read.source)) {
            return self.clone();
        }
        let mut kept = Self::default();
        self.iter().filter(|read| keep(read.source)).for_each(|read| kept.add(read.clone()));
        kept
    }

    pub fn without_order(&self) -> Self {
        self.filtered(|source| !source.is_order())
    }
}
