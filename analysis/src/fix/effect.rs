//! What a fix does to the tags that it edits, in terms that the guard can run.

use crate::Location;
use crate::escape::Escape;
use crate::formats::Quotes;

/// Empty for a fix that the guard cannot run, which is never safe.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Effect {
    /// The finding's own tag comes first. The others are joined to it.
    pub(crate) tags: Vec<(Location, Change)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Change {
    Expression(Rewriting),
    /// It moves a block of YAML to another column.
    Column,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Rewriting {
    /// The host whose functions it calls.
    pub host: &'static str,
    /// How many escapes it takes off the end of the expression.
    pub dropped: usize,
    /// What it adds in their place.
    pub operations: Vec<Operation>,
    pub requote: Option<Requote>,
    /// It is spelled for an expression that always gives a string.
    pub needs_string: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operation {
    /// Makes the string that the tag would have written.
    Print,
    /// Makes one string of the whole token that `Requote` names.
    Join,
    Escape(Escape),
    /// Writes nothing in place of `""`.
    BlankIfEmpty,
    Boolean {
        yes: &'static str,
        no: &'static str,
    },
}

/// A change to the quotes of the token in one layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Requote {
    pub depth: usize,
    /// The address of the layer's context.
    pub context: usize,
    pub quotes: Quotes,
}

impl Quotes {
    pub(super) fn added(self) -> Option<char> {
        if let Self::Add(quote) = self { Some(quote) } else { None }
    }
}

impl Rewriting {
    /// Whether it adds an encoding that people often apply to their data by hand.
    pub fn is_done_by_hand(&self) -> bool {
        let is_usual = |escape: &Escape| matches!(escape, Escape::Url { .. }) || *escape == Escape::replace("$", "$$");
        self.operations.iter().any(|it| matches!(it, Operation::Escape(escape) if is_usual(escape)))
    }
}

impl Effect {
    pub(crate) fn on(tag: Location, change: Change) -> Self {
        Self { tags: vec![(tag, change)] }
    }

    /// For two fixes with the same escapes, whether this one also provides for values that the other was not shown.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        let (Some((tag, Change::Expression(mine))), Some((other_tag, Change::Expression(theirs)))) =
            (self.tags.first(), other.tags.first())
        else {
            return false;
        };
        let is_precaution = |operation: &&Operation| matches!(operation, Operation::Print | Operation::BlankIfEmpty);
        let cure = |it: &Rewriting| it.operations.iter().filter(|it| !is_precaution(it)).cloned().collect::<Vec<_>>();
        (tag, mine.host, mine.dropped, mine.requote, cure(mine))
            == (other_tag, theirs.host, theirs.dropped, theirs.requote, cure(theirs))
            && mine.needs_string <= theirs.needs_string
            && theirs.operations.iter().filter(is_precaution).all(|wanted| mine.operations.contains(wanted))
    }
}
