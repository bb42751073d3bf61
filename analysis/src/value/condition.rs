//! The condition under which an arm is taken, as a formula over tests of data.

use std::rc::Rc;

use renderlint_parser::ast::Name;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::Location;

#[derive(Clone, Debug)]
pub(crate) enum Condition {
    Always(bool),
    Test(Rc<Test>),
    Not(Rc<Self>),
    Both(Rc<[Self; 2]>),
}

#[derive(Debug)]
pub(crate) struct Test {
    pub subject: Tested,
    /// Without it, the test is whether the subject is true.
    pub equals: Option<SmolStr>,
    pub name: Option<Name>,
}

/// Equal for two tests of one thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Tested {
    pub origin: Option<Location>,
    /// A hash of the expression, unless the value is the very data at `origin`, which any path may lead to.
    pub spelling: Option<u64>,
}

impl Condition {
    /// One that nothing else shares, such as which of several files exists.
    pub fn unknown(at: Location, index: usize) -> Self {
        let subject = Tested { origin: Some(at), spelling: Some(index as u64) };
        Self::Test(Rc::new(Test { subject, equals: None, name: None }))
    }

    /// This condition, or with `false` its negation.
    pub fn being(self, holds: bool) -> Self {
        match self {
            _ if holds => self,
            Self::Always(own) => Self::Always(!own),
            Self::Not(inner) => Rc::unwrap_or_clone(inner),
            _ => Self::Not(Rc::new(self)),
        }
    }

    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Always(true), only) | (only, Self::Always(true)) => only,
            (Self::Always(false), _) | (_, Self::Always(false)) => Self::Always(false),
            both => Self::Both(Rc::new(both.into())),
        }
    }

    /// In words. They name no constant, which could be a secret.
    pub fn describe(&self, holds: bool) -> String {
        match self {
            Self::Always(own) => (*own == holds).to_string(),
            Self::Test(test) => {
                let name = test.name.as_ref().map_or("a test".to_owned(), |name| format!("`{name}`"));
                let predicate = if test.equals.is_some() { "the text that it is compared with" } else { "true" };
                format!("{name} is {}{predicate}", if holds { "" } else { "not " })
            }
            Self::Not(inner) => inner.describe(!holds),
            Self::Both(both) if holds => format!("{} and {}", both[0].describe(true), both[1].describe(true)),
            Self::Both(both) => format!("({} or {})", both[0].describe(false), both[1].describe(false)),
        }
    }
}

/// What the arms that are taken so far show of the data.
#[derive(Default)]
pub(crate) struct Assumptions(FxHashMap<Tested, Vec<(Rc<Test>, bool)>>);

impl Assumptions {
    pub fn decide(&self, condition: &Condition) -> Option<bool> {
        match condition {
            Condition::Always(holds) => Some(*holds),
            Condition::Test(test) => self.0.get(&test.subject)?.iter().rev().find_map(|(known, holds)| {
                let is_another = *holds && known.equals.is_some() && test.equals.is_some();
                if known.equals == test.equals { Some(*holds) } else { is_another.then_some(false) }
            }),
            Condition::Not(inner) => self.decide(inner).map(|holds| !holds),
            Condition::Both(both) => match both.each_ref().map(|side| self.decide(side)) {
                [Some(false), _] | [_, Some(false)] => Some(false),
                [first, second] => first.and(second),
            },
        }
    }

    /// It overrules what was assumed before.
    pub fn assume(&mut self, condition: &Condition, holds: bool) {
        match condition {
            _ if self.decide(condition) == Some(holds) => {}
            Condition::Always(_) => {}
            Condition::Test(test) => self.0.entry(test.subject).or_default().push((test.clone(), holds)),
            Condition::Not(inner) => self.assume(inner, !holds),
            Condition::Both(both) if holds => both.iter().for_each(|side| self.assume(side, true)),
            Condition::Both(both) => self.assume(&both[usize::from(self.decide(&both[0]).is_some())], false),
        }
    }
}
