//! What `inspect` or an editor asks of a run, and the answers that the run gathers.

use renderlint_parser::ast::{CallStyle, Name};

use super::Tracker;
use crate::{Completion, FileId, Link, Location, Span, ValueSummary, limits};

pub(crate) enum Focus {
    /// All that is known of a file.
    File(FileId),
    /// Only where a file's output goes.
    Sites(FileId),
    /// The names around a cursor.
    Point(Location),
    Probe(Probe),
    /// The uses of `word` that lead to a definition which starts in one of these ranges.
    Uses {
        word: Name,
        definitions: Vec<Location>,
    },
}

/// An expression that has been put at the cursor, to learn what can be written there.
pub(crate) struct Probe {
    pub at: Location,
    pub wanted: Wanted,
    pub typed: Name,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wanted {
    Variables,
    /// Of the probe's value.
    Fields,
    Functions(CallStyle),
    Templates,
}

/// A name around the cursor, with its values in one render.
pub(crate) struct Reading {
    pub at: Location,
    pub values: Vec<ValueSummary>,
    /// Those with data of their own in it.
    pub environments: Vec<Name>,
}

#[derive(Default)]
pub(crate) struct Answers {
    pub readings: Vec<Reading>,
    /// `None` until the probe is reached.
    pub completions: Option<Vec<Completion>>,
}

impl Focus {
    pub fn file(&self) -> Option<FileId> {
        match self {
            Self::File(file) | Self::Sites(file) => Some(*file),
            Self::Point(at) | Self::Probe(Probe { at, .. }) => Some(at.file),
            Self::Uses { .. } => None,
        }
    }
}

impl<'a> Tracker<'a> {
    pub fn focus(&self) -> Option<&'a Focus> {
        self.focus
    }

    /// Whether an editor waits for the run, and no finding is wanted of it.
    pub fn is_query(&self) -> bool {
        self.focus.is_some_and(|focus| !matches!(focus, Focus::File(_)))
    }

    /// Whether the question is about code at this place, so that it must be evaluated even if no render needs it.
    pub fn is_asked_about(&self, code: Location) -> bool {
        match self.focus {
            Some(Focus::Point(at) | Focus::Probe(Probe { at, .. })) => {
                at.file == code.file && code.span.contains(at.span)
            }
            Some(Focus::Uses { word, .. }) => self.source(code).contains(word.as_str()),
            Some(Focus::File(_) | Focus::Sites(_)) | None => false,
        }
    }

    fn source(&self, at: Location) -> &'a str {
        self.snapshot.file(at.file).text().get(at.span.range()).unwrap_or_default()
    }

    pub fn wants_links(&self, file: FileId) -> bool {
        match self.focus {
            Some(Focus::File(own) | Focus::Point(Location { file: own, .. })) => *own == file,
            Some(Focus::Uses { .. }) => true,
            Some(Focus::Sites(_) | Focus::Probe(_)) | None => false,
        }
    }

    /// Notes what a name stands for.
    pub fn link(&self, from: Location, to: Location) {
        let start = Span { end: to.span.start, ..to.span };
        let is_wanted = match self.focus {
            None => false,
            Some(Focus::File(file)) => *file == from.file,
            Some(Focus::Uses { definitions, .. }) => {
                definitions.iter().any(|it| it.file == to.file && it.span.contains(start)) && self.is_asked_about(from)
            }
            Some(focus) => matches!(focus, Focus::Point(_)) && self.is_asked_about(from),
        };
        if is_wanted && from != to && self.archive_of(to.file).is_none() && self.archive_of(from.file).is_none() {
            self.record().links.push(Link { from, to });
        }
    }

    pub fn wants_reading(&self, at: Location) -> bool {
        let is_own = |reading: &&Reading| reading.at == at;
        matches!(self.focus, Some(Focus::Point(_)))
            && self.is_asked_about(at)
            && self.answers.borrow().readings.iter().filter(is_own).count() < limits::READINGS
    }

    pub fn add_reading(&self, reading: Reading) {
        let readings = &mut self.answers.borrow_mut().readings;
        if !readings.iter().any(|known| known.at == reading.at && known.values == reading.values) {
            readings.push(reading);
        }
    }

    /// The probe, if this expression is it. One render of it is enough.
    #[inline]
    pub fn probe_at(&self, at: Location) -> Option<&'a Probe> {
        let Some(Focus::Probe(probe)) = self.focus else { return None };
        let is_it = at == probe.at
            || probe.wanted != Wanted::Fields && at.file == probe.at.file && at.span.end == probe.at.span.end;
        (is_it && self.answers.borrow().completions.as_ref().is_none_or(Vec::is_empty)).then_some(probe)
    }

    pub fn set_completions(&self, completions: Vec<Completion>) {
        self.answers.borrow_mut().completions = Some(completions);
    }

    pub fn take_answers(&self) -> Answers {
        self.answers.take()
    }
}
