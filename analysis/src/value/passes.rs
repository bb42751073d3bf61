//! The passes of a loop, and the tests of a pass's position, which are decided only when the output is laid out.

use std::rc::Rc;

use super::{Ask, Condition, Kind, SettingPath, Shape, Test, Tested, Value};
use crate::Location;

#[derive(Clone, Debug, Default)]
pub(crate) struct Passes {
    /// Where each ends among the loop's pieces. Empty for pieces that no loop of the code wrote.
    pub ends: Vec<usize>,
    pub course: Course,
    /// The collection, if a user can set it.
    pub setting: Option<SettingPath>,
}

/// How far the passes can be taken for those of a real render.
#[derive(Clone, Debug, Default)]
pub(crate) enum Course {
    /// They are, one after the other.
    #[default]
    Whole,
    /// There is one, and a second item would give the same. `is_today` if today's data has exactly that item.
    Repeatable { is_today: bool },
    /// Only the first is, where this holds: the others rest on what it left behind, or on a filter.
    First(Condition),
    /// A pass may stop halfway, which its pieces do not show.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Position {
    First,
    Last,
    FromZero,
    FromOne,
    Following,
    Remaining,
    Length,
}

impl Position {
    /// As Jinja names them, in the order of the variants.
    pub const FIELDS: [(&str, Self); 7] = [
        ("first", Self::First),
        ("last", Self::Last),
        ("index0", Self::FromZero),
        ("index", Self::FromOne),
        ("revindex0", Self::Following),
        ("revindex", Self::Remaining),
        ("length", Self::Length),
    ];

    pub fn kind(self) -> Kind {
        if matches!(self, Self::First | Self::Last) { Kind::Bool } else { Kind::Number }
    }

    /// A question about the loop at `tag`. `None` where it is none for a position, since an index may be a map's key.
    pub fn asked(self, tag: Location, ask: &Ask) -> Option<Condition> {
        let fits = match ask {
            Ask::Equals(values) => values.kind() == self.kind(),
            ask => !matches!(ask, Ask::Holds(_)),
        };
        let subject = Tested::Other { origin: Some(tag), spelling: Some(u64::MAX - self as u64) };
        fits.then(|| Condition::Test(Rc::new(Test::new(subject, ask.clone()))))
    }

    /// The loop and the position that a test is about.
    pub fn of(test: &Test) -> Option<(Location, Self)> {
        let Tested::Other { origin: Some(tag), spelling: Some(spelling) } = test.subject else { return None };
        Some((tag, Self::FIELDS.get(usize::try_from(u64::MAX - spelling).ok()?)?.1))
    }

    pub fn value(self, pass: usize, count: usize) -> Value {
        let number = match self {
            Self::First => return Value::of(Shape::Bool(pass == 0)),
            Self::Last => return Value::of(Shape::Bool(pass + 1 == count)),
            Self::FromZero => pass,
            Self::FromOne => pass + 1,
            Self::Following => count - pass - 1,
            Self::Remaining => count - pass,
            Self::Length => count,
        };
        Value::int(number as i64)
    }
}
