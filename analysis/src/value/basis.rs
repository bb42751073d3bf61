//! What a value rests on, so that a test of it can be traced to the settings that decide it.

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::rc::Rc;

use renderlint_parser::ast::Name;
use rustc_hash::FxBuildHasher;

use super::{Ask, Condition, Kind, Position, Standing, Value};
use crate::{Location, limits};

/// A place in the data that a user can set, such as `metrics.enabled`.
#[derive(Clone, Debug)]
pub(crate) struct SettingPath(Rc<Step>);

#[derive(Debug)]
struct Step {
    /// `None` for the root.
    within: Option<(SettingPath, Key)>,
    /// A user's null takes the default away.
    null_unsets: bool,
    /// What a user gives is merged into a default collection. Else it replaces the whole.
    merges: bool,
    hash: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Key {
    Name(Name),
    /// The first also stands for any item or entry that a user adds.
    Index(usize),
}

impl SettingPath {
    pub fn root(null_unsets: bool) -> Self {
        Self(Rc::new(Step { within: None, null_unsets, merges: true, hash: 0 }))
    }

    /// A variable that a user can only replace as a whole.
    pub fn whole_variable(name: &Name) -> Self {
        Self(Rc::new(Step { within: None, null_unsets: false, merges: false, hash: 0 })).child(Key::Name(name.clone()))
    }

    pub fn child(&self, key: Key) -> Self {
        let hash = FxBuildHasher.hash_one((self.0.hash, &key));
        Self(Rc::new(Step { within: Some((self.clone(), key)), hash, ..*self.0 }))
    }

    /// Unless that is the root.
    pub fn parent(&self) -> Option<&Self> {
        self.0.within.as_ref().map(|(parent, _)| parent).filter(|parent| parent.0.within.is_some())
    }

    /// The map or list that holds it. The root holds itself.
    pub fn within(&self) -> Self {
        self.0.within.as_ref().map_or(self, |(parent, _)| parent).clone()
    }

    /// Nearest first, without the root.
    pub fn ancestors(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(self.parent(), |path| path.parent())
    }

    /// Outermost first.
    pub fn keys(&self) -> Vec<&Key> {
        let steps = std::iter::successors(self.0.within.as_ref(), |(parent, _)| parent.0.within.as_ref());
        let mut keys: Vec<_> = steps.map(|(_, key)| key).collect();
        keys.reverse();
        keys
    }

    /// The last key, unless it is a position.
    pub fn name(&self) -> Option<&Name> {
        if let Some((_, Key::Name(name))) = &self.0.within { Some(name) } else { None }
    }

    /// Whether a user can set it without losing the rest of the collection that it lies in.
    pub fn can_be_set_alone(&self) -> bool {
        self.0.merges || self.parent().is_none()
    }

    pub fn can_be_unset(&self) -> bool {
        self.0.null_unsets
    }
}

impl PartialEq for SettingPath {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0) || (self.0.hash == other.0.hash && self.0.within == other.0.within)
    }
}

impl Eq for SettingPath {}

impl Hash for SettingPath {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.hash.hash(hasher);
    }
}

impl fmt::Display for SettingPath {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.keys().into_iter().enumerate().try_for_each(|(depth, key)| match key {
            Key::Name(name) => write!(out, "{}{name}", if depth == 0 { "" } else { "." }),
            Key::Index(index) => write!(out, "[{index}]"),
        })
    }
}

/// It belongs to one shape: a value that is computed from another has none until it is given one.
#[derive(Clone, Debug)]
pub(crate) enum Basis {
    Setting(SettingPath),
    /// With the length of the longest chain of derivations behind it.
    Derived(Rc<Derivation>, u8),
}

#[derive(Debug)]
pub(crate) enum Derivation {
    /// It is the first value whose condition holds, or else the last.
    Choice(Vec<(Condition, Value)>),
    /// It is true where this holds.
    Truth(Condition),
    /// It is a boolean, which is `holds` where the expression at `at` answers yes.
    Answer {
        subject: Value,
        ask: Ask,
        holds: bool,
        at: Location,
    },
    /// It is `first` where that answers yes, and else `second`.
    Fallback {
        first: Value,
        ask: Ask,
        second: Value,
    },
    Length(Value),
    /// It is this value as another type.
    Conversion(Value),
    /// It tells which pass of the loop at this tag is running.
    Position(Location, Position),
}

impl Basis {
    /// Equal for two values that every test finds alike.
    pub fn identity(&self) -> u64 {
        match self {
            Self::Setting(path) => path.0.hash,
            Self::Derived(derivation, _) => Rc::as_ptr(derivation).addr() as u64,
        }
    }
}

impl Value {
    pub fn basis(&self) -> Option<&Basis> {
        self.node.basis.as_ref()
    }

    /// The setting that this value is.
    pub fn setting(&self) -> Option<&SettingPath> {
        if let Some(Basis::Setting(path)) = self.basis() { Some(path) } else { None }
    }

    /// The value as what a user can set at `path`, unless it rests on other settings already.
    pub fn into_setting(self, path: impl FnOnce() -> SettingPath) -> Self {
        if self.basis().is_some() { self } else { self.based_on(Some(Basis::Setting(path()))) }
    }

    /// As `into_setting` for an input with this value as its default. What a default is computed from is left out,
    /// since a user's value takes its place.
    pub fn into_input(self, name: &Name) -> Self {
        if self.setting().is_some() {
            self
        } else {
            self.based_on(Some(Basis::Setting(SettingPath::whole_variable(name))))
        }
    }

    /// `part` as what this collection holds under a key.
    pub(super) fn holding(&self, part: Self, key: impl FnOnce() -> Key) -> Self {
        match self.setting() {
            Some(path) => part.into_setting(|| path.child(key())),
            None => part,
        }
    }

    /// For another view of the same data, such as what a condition leaves of it.
    pub fn based_like(self, other: &Self) -> Self {
        self.based_on(other.node.basis.clone())
    }

    pub(super) fn based_on(mut self, basis: Option<Basis>) -> Self {
        if self.basis().map(Basis::identity) != basis.as_ref().map(Basis::identity) {
            self.own_node().basis = basis;
        }
        self
    }

    /// Notes how the value was made. What the code alone decides needs no such note.
    pub fn derived_by(self, derivation: impl FnOnce() -> Derivation) -> Self {
        if self.facts().standing == Standing::Fixed && self.scalar_text().is_some() {
            return self;
        }
        let derivation = derivation();
        let depth_of = |value: &Self| if let Some(Basis::Derived(_, depth)) = value.basis() { *depth } else { 0 };
        let is_small = |condition: &Condition| condition.is_within(limits::CONDITION_TESTS);
        let depth = match &derivation {
            Derivation::Choice(arms) if arms.iter().all(|(condition, _)| is_small(condition)) => {
                arms.iter().map(|(_, value)| depth_of(value)).max()
            }
            Derivation::Truth(condition) if is_small(condition) => Some(0),
            Derivation::Position(..) => Some(0),
            Derivation::Choice(_) | Derivation::Truth(_) => None,
            Derivation::Fallback { first, second, .. } => Some(depth_of(first).max(depth_of(second))),
            Derivation::Answer { subject: inner, .. } | Derivation::Length(inner) | Derivation::Conversion(inner) => {
                Some(depth_of(inner))
            }
        };
        let depth = depth.filter(|depth| *depth < limits::DERIVATIONS);
        self.based_on(depth.map(|depth| Basis::Derived(Rc::new(derivation), depth + 1)))
    }

    /// The value as the result of a choice. A collection keeps none, or each step of its growth would stay alive.
    pub fn chosen_from(self, arms: impl FnOnce() -> Vec<(Condition, Self)>) -> Self {
        match self.kind() {
            Kind::List | Kind::Map => self,
            _ => self.derived_by(|| Derivation::Choice(arms())),
        }
    }
}
