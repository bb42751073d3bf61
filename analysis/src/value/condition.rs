//! The condition under which an arm is taken, as a formula over tests of data.

use std::rc::Rc;

use renderlint_parser::ast::Name;
use smol_str::SmolStr;

use super::{Kind, SettingPath, Shape, Value};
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
    pub ask: Ask,
    /// The answer with today's data, where that is known.
    pub today: Option<bool>,
    /// That of the subject, for making up another value of it.
    pub kind: Kind,
    /// What the subject is compared with may be a secret.
    pub is_secret: bool,
    pub name: Option<Name>,
}

/// Equal for two tests of one thing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Tested {
    Setting(SettingPath),
    /// `spelling` is a hash of the expression, unless the value is the very data at `origin`, which any path may lead
    /// to.
    Other {
        origin: Option<Location>,
        spelling: Option<u64>,
    },
}

/// What a test asks of its subject.
#[derive(Clone, Debug)]
pub(crate) enum Ask {
    /// It is neither undefined, null, false, zero nor empty.
    Filled,
    /// It is neither undefined, null nor false.
    True,
    /// It is `true`, or a word for that.
    On,
    Defined,
    /// It is neither undefined nor null.
    NotNull,
    /// It is one of this value's alternatives, which are constants of the code.
    Equals(Value),
    /// It is a text or a list that holds this constant.
    Holds(Value),
    Above(i64),
}

impl Value {
    /// A known string, integer or boolean, as text.
    pub fn scalar_text(&self) -> Option<SmolStr> {
        match self.shape() {
            Shape::Bool(holds) => Some(SmolStr::new_static(if *holds { "true" } else { "false" })),
            Shape::Str(_) | Shape::Int { .. } => self.constant(),
            _ => None,
        }
    }
}

impl Ask {
    /// The answer for one alternative, where it is known. Scalars are compared as text, since a template may convert
    /// them.
    pub fn of(&self, value: &Value) -> Option<bool> {
        let text = || value.scalar_text().or_else(|| value.constant());
        match (self, value.shape()) {
            (Self::Defined, Shape::Null) => Some(true),
            (_, Shape::Undefined | Shape::Null) => Some(false),
            (_, Shape::Unknown(Kind::Any)) => None,
            (Self::Defined | Self::NotNull, _) | (Self::Filled | Self::True, Shape::Function(_)) => Some(true),
            (Self::Filled | Self::True | Self::On, Shape::Bool(holds)) => Some(*holds),
            (Self::True, _) => (value.kind() != Kind::Bool).then_some(true),
            (Self::Filled, Shape::Int { value, .. }) => Some(*value != 0),
            (Self::Filled, Shape::Float(value)) => Some(*value != 0.0),
            (Self::Filled, Shape::List(list)) => {
                (list.rest.is_none() || !list.items.is_empty()).then_some(!list.items.is_empty())
            }
            (Self::Filled, Shape::Map(map)) => {
                (map.rest.is_none() || !map.entries.is_empty()).then_some(!map.entries.is_empty())
            }
            // An entry of a store. The engine waits or fails where there is none.
            (Self::Filled, Shape::Handle(_)) => value.has_secret().then_some(true),
            (Self::Filled, _) => Some(!text()?.is_empty()),
            (Self::Holds(wanted), Shape::List(list)) => {
                let texts: Vec<_> = list.items.iter().chain(&list.rest).map(Value::scalar_text).collect();
                let is_held = texts.contains(&wanted.scalar_text());
                (is_held || !texts.contains(&None)).then_some(is_held)
            }
            (_, Shape::List(_) | Shape::Map(_)) => Some(false),
            (Self::On, _) => {
                text().map(|text| ["true", "yes", "on", "1"].iter().any(|it| text.eq_ignore_ascii_case(it)))
            }
            (Self::Equals(wanted), _) => {
                let text = Some(text()?);
                Some(wanted.alternatives().iter().any(|wanted| wanted.scalar_text() == text))
            }
            (Self::Holds(wanted), _) => Some(text()?.contains(wanted.scalar_text()?.as_str())),
            (Self::Above(bound), Shape::Float(value)) => Some(*value > *bound as f64),
            (Self::Above(bound), _) => Some(text()?.parse::<i64>().is_ok_and(|number| number > *bound)),
        }
    }

    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Equals(a), Self::Equals(b)) | (Self::Holds(a), Self::Holds(b)) => {
                let [a, b] = [a, b].map(|value| value.alternatives().iter().map(Value::scalar_text));
                a.eq(b)
            }
            (Self::Above(a), Self::Above(b)) => a == b,
            // A switch is most often a boolean, of which these are one question.
            (Self::Filled | Self::True | Self::On, Self::Filled | Self::True | Self::On) => true,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }

    /// What the answer `holds` to this question shows of the answer to another.
    pub fn decides(&self, holds: bool, other: &Self) -> Option<bool> {
        match (self, holds) {
            _ if self.is_like(other) => Some(holds),
            (Self::Equals(values), true) => {
                let mut answers = values.alternatives().iter().map(|value| other.of(value));
                let first = answers.next()??;
                answers.all(|answer| answer == Some(first)).then_some(first)
            }
            (Self::Above(own), _) if let Self::Above(bound) = other => ((bound < own) == holds).then_some(holds),
            (Self::Defined | Self::NotNull, false) if !matches!(other, Self::Defined) => Some(false),
            (_, true) if matches!(other, Self::Defined) => Some(true),
            (Self::Defined, true) => None,
            (_, true) => matches!(other, Self::NotNull).then_some(true),
            (Self::Filled | Self::True, false) if let Self::Equals(values) = other => {
                values.alternatives().iter().all(|value| self.of(value) == Some(true)).then_some(false)
            }
            (_, false) => None,
        }
    }
}

impl Test {
    /// One of which nothing is known.
    pub fn new(subject: Tested, ask: Ask) -> Self {
        Self { subject, ask, today: None, kind: Kind::Any, is_secret: false, name: None }
    }
}

impl Condition {
    /// One that nothing else shares, such as which of several files exists.
    pub fn unknown(at: Location, index: usize) -> Self {
        let subject = Tested::Other { origin: Some(at), spelling: Some(index as u64) };
        Self::Test(Rc::new(Test::new(subject, Ask::Filled)))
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

    pub fn or(self, other: Self) -> Self {
        self.being(false).and(other.being(false)).being(false)
    }

    /// `then` where this holds, and else `otherwise`.
    pub fn choosing(self, then: Self, otherwise: Self) -> Self {
        match (then, otherwise) {
            (Self::Always(true), otherwise) => self.or(otherwise),
            (then, Self::Always(true)) => self.being(false).or(then),
            (then, otherwise) => self.clone().and(then).or(self.being(false).and(otherwise)),
        }
    }

    /// What it gives with these answers to its tests.
    pub(super) fn evaluate(&self, answer: &impl Fn(&Test) -> Option<bool>) -> Option<bool> {
        match self {
            Self::Always(holds) => Some(*holds),
            Self::Test(test) => answer(test),
            Self::Not(inner) => inner.evaluate(answer).map(|holds| !holds),
            Self::Both(both) => match both[0].evaluate(answer) {
                Some(false) => Some(false),
                first => both[1].evaluate(answer).and_then(|second| if second { first } else { Some(false) }),
            },
        }
    }

    /// What another condition must give where this one holds, by the tests that this one requires outright.
    pub fn decides(&self, other: &Self) -> Option<bool> {
        other.evaluate(&|test| self.answer(true, test))
    }

    fn answer(&self, holds: bool, test: &Test) -> Option<bool> {
        match self {
            Self::Test(own) if own.subject == test.subject => own.ask.decides(holds, &test.ask),
            Self::Not(inner) => inner.answer(!holds, test),
            Self::Both(both) if holds => both.iter().rev().find_map(|side| side.answer(true, test)),
            _ => None,
        }
    }

    /// Whether settings alone decide it.
    pub fn rests_on_settings(&self) -> bool {
        match self {
            Self::Always(_) => true,
            Self::Test(test) => matches!(test.subject, Tested::Setting(_)),
            Self::Not(inner) => inner.rests_on_settings(),
            Self::Both(both) => both.iter().all(Self::rests_on_settings),
        }
    }

    pub fn last_test(&self) -> Option<&Test> {
        match self {
            Self::Always(_) => None,
            Self::Test(test) => Some(test),
            Self::Not(inner) => inner.last_test(),
            Self::Both(both) => both[1].last_test(),
        }
    }

    /// Whether it has no more than so many tests. A part that it holds twice counts twice.
    pub fn is_within(&self, tests: usize) -> bool {
        self.spend(tests).is_some()
    }

    fn spend(&self, tests: usize) -> Option<usize> {
        match self {
            Self::Always(_) | Self::Test(_) => tests.checked_sub(1),
            Self::Not(inner) => inner.spend(tests),
            Self::Both(both) => both[0].spend(both[1].spend(tests)?),
        }
    }

    /// In words. They name no constant, which could be a secret.
    pub fn describe(&self, holds: bool) -> String {
        match self {
            Self::Always(own) => (*own == holds).to_string(),
            Self::Test(test) => {
                let name = test.name.as_ref().map_or("a test".to_owned(), |name| format!("`{name}`"));
                let predicate = match test.ask {
                    Ask::Filled | Ask::True | Ask::On => "true",
                    Ask::Defined | Ask::NotNull => "set",
                    Ask::Equals(_) | Ask::Holds(_) => "the text that it is compared with",
                    Ask::Above(_) => "above the bound",
                };
                format!("{name} is {}{predicate}", if holds { "" } else { "not " })
            }
            Self::Not(inner) => inner.describe(!holds),
            Self::Both(both) if holds => format!("{} and {}", both[0].describe(true), both[1].describe(true)),
            Self::Both(both) => format!("({} or {})", both[0].describe(false), both[1].describe(false)),
        }
    }
}
