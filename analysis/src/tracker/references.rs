//! Names that stand for nothing where the code needs them to, and the places where the code gives up on purpose.

use renderlint_parser::ast::Name;

use super::{NameKind, Tracker};
use crate::evidence::Evidence;
use crate::evidence::slips::{self, Nearest};
use crate::value::{Condition, Kind, Reach, Value};
use crate::{Edit, Location, Related, Span, limits};

#[derive(Clone)]
pub(crate) struct BadName {
    pub at: Location,
    pub kind: NameKind,
    pub name: Name,
    pub fault: Fault,
    /// What it may be a slip for.
    pub nearest: Option<Name>,
    /// The fix, and its title.
    pub cure: Option<(String, Edit)>,
    pub related: Vec<Related>,
    pub advice: Option<String>,
    /// Why it is believed, where that is no proof.
    pub evidence: Option<Evidence>,
    /// Nothing shows that the project's users do not supply it, so it is only a note.
    pub may_be_supplied: bool,
    pub reached: Condition,
    /// Set where the host has worked out the settings itself.
    pub reach: Option<Reach>,
    /// See `Tracker::root`.
    pub root: Option<Name>,
    /// See `Tracker::environment`.
    pub environment: Option<Name>,
    /// The value that lacks the name. If a caller passed it, the fault is the caller's.
    pub holder: Option<Value>,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Fault {
    /// Nothing defines it, and the engine fails.
    Undefined,
    /// Nothing defines it, and the engine goes on without it.
    Tolerated,
    /// It is defined, and nothing reads it.
    Unread,
    /// It is missing or null, and this field is read from it.
    NoParent(Name),
    /// It belongs to another scope than the one in force.
    OutOfScope,
    /// It is a field of this result, whose task is skipped.
    Skipped(Name),
    /// The caller does not pass it.
    NotPassed,
    /// The map of a template's variables lacks it, and the engine refuses that before it takes any branch.
    NotInMap,
    /// It is passed, and the template has no such parameter.
    NotDeclared,
    /// It is read from a value of this kind, which has no fields.
    NoFields(Kind),
    /// It is missing or null, and this function refuses that.
    Refused(Name),
    /// It takes a string, and is given a collection of this kind.
    NoText(Kind),
    Arguments {
        given: usize,
        least: usize,
        most: Option<usize>,
    },
}

impl BadName {
    pub fn new(kind: NameKind, name: Name, at: Location, fault: Fault) -> Self {
        let (nearest, cure, related, advice, evidence, may_be_supplied, reach, root, holder) = Default::default();
        let reached = Condition::Always(true);
        Self {
            at,
            kind,
            name,
            fault,
            nearest,
            cure,
            related,
            advice,
            evidence,
            may_be_supplied,
            reached,
            reach,
            root,
            environment: None,
            holder,
        }
    }

    /// Looks for the name that was meant. One that is clearly nearest gives a fix, if the name is written out at `at`.
    pub fn near(self, unit: &Tracker<'_>, known: impl IntoIterator<Item = Name>) -> Self {
        if unit.has_enough_of(&self) {
            return self;
        }
        let Some(Nearest { name, is_clear }) = slips::nearest(&self.name, known) else { return self };
        self.meaning(unit, name, is_clear)
    }

    /// As `near`, where the host has found the twins itself.
    pub fn among(self, unit: &Tracker<'_>, twins: &[Name]) -> Self {
        twins.first().into_iter().fold(self, |bad, first| bad.meaning(unit, first.clone(), twins.len() == 1))
    }

    pub fn meaning(mut self, unit: &Tracker<'_>, name: Name, is_clear: bool) -> Self {
        let source = unit.part_of(self.at.file).text().get(self.at.span.range()).unwrap_or_default();
        if let Some(offset) = source.rfind(self.name.as_str()).filter(|_| is_clear) {
            let start = self.at.span.range().start + offset;
            let at = Location { span: Span::new(start, start + self.name.len()), ..self.at };
            self.cure = Some((format!("Change to `{name}`"), Edit { at, text: name.to_string() }));
        }
        Self { nearest: Some(name), ..self }
    }

    pub fn relating(mut self, at: Location, message: &str) -> Self {
        self.related.push(Related { at, message: message.to_owned() });
        self
    }
}

/// What some code ran into.
#[derive(Clone, Default)]
pub(crate) struct Trace {
    pub bad_names: Vec<BadName>,
    /// Each condition under which the code refuses to go on, as with `fail` or an assertion.
    pub stops: Vec<Condition>,
}

impl Tracker<'_> {
    /// The directory of the chart, role or module whose settings the work in hand starts from.
    pub fn root(&self) -> Option<Name> {
        self.root.borrow().clone()
    }

    pub fn set_root(&self, directory: Option<Name>) {
        self.root.replace(directory);
    }

    /// The set of inputs that the work in hand uses. `None` stands for the defaults.
    pub fn environment(&self) -> Option<Name> {
        self.environment.borrow().clone()
    }

    /// Runs `work`, whose sites and bad names then hold in this environment.
    pub fn in_environment<T>(&self, name: Option<Name>, work: impl FnOnce() -> T) -> T {
        let outer = self.environment.replace(name);
        let result = work();
        self.environment.replace(outer);
        result
    }

    pub fn add_bad_name(&self, mut name: BadName) {
        name.environment = name.environment.or_else(|| self.environment());
        if !self.has_enough_of(&name) {
            let root = name.root.or_else(|| self.root());
            self.results().trace.bad_names.push(BadName { root, ..name });
        }
    }

    pub fn has_enough_of(&self, name: &BadName) -> bool {
        let environment = name.environment.clone().or_else(|| self.environment());
        let is_alike =
            |known: &&BadName| known.at == name.at && known.name == name.name && known.environment == environment;
        self.record().trace.bad_names.iter().filter(is_alike).count() >= limits::WAYS_TO_A_FAULT
    }

    /// A shared value is used under conditions that are not known here, so its stops are left out.
    pub fn add_stop(&self, condition: Condition) {
        if self.is_sharing() {
            return;
        }
        let stops = &mut self.record().trace.stops;
        if !matches!(condition, Condition::Always(false)) && stops.len() < limits::STOPS {
            stops.push(condition);
        }
    }

    /// Runs `work`, and gives what it ran into instead of recording that.
    pub fn traced<T>(&self, work: impl FnOnce() -> T) -> (T, Trace) {
        let outer = std::mem::take(&mut self.record().trace);
        let result = work();
        (result, std::mem::replace(&mut self.record().trace, outer))
    }

    /// Runs code that can be used without the rest of the unit, so that only its own stops stand before its bad names.
    pub fn standalone(&self, work: impl FnOnce()) {
        let ((), Trace { bad_names, stops }) = self.traced(work);
        for name in bad_names {
            if let Some(reach) = name.reach.clone().or_else(|| Reach::of(&name.reached, &stops)) {
                self.add_bad_name(BadName { reach: Some(reach), ..name });
            }
        }
        stops.into_iter().for_each(|stop| self.add_stop(stop));
    }

    /// Whether today's data is taken as fixed, so that one path is followed, as in a real render.
    pub fn is_exact(&self) -> bool {
        self.is_exact.get() || self.is_preview()
    }

    pub fn exactly<T>(&self, work: impl FnOnce() -> T) -> T {
        let outer = self.is_exact.replace(true);
        let result = work();
        self.is_exact.set(outer);
        result
    }
}
