//! How a host writes a fix.

use crate::escape::Escape;
use crate::value::{Binding, Kind, Spot};
use crate::{Edit, File};

/// An expression being built. The user's own code stands in it as private-use characters, so a host only ever
/// writes around it.
#[derive(Clone, Debug)]
pub(crate) struct Code {
    pub text: String,
    pub binding: Binding,
    /// What it gives, where that is known. A step that needs a string converts all else first.
    pub kind: Kind,
    /// It carries the data layer's mark, which a step may have to take off and put back.
    pub marked: bool,
    /// Libraries that it needs loaded.
    pub requires: Vec<&'static str>,
}

impl Code {
    /// A new expression that gives a string.
    pub fn string(text: String, binding: Binding) -> Self {
        Self { text, binding, kind: Kind::Text, marked: false, requires: Vec::new() }
    }

    /// With a method call or an index after it.
    pub fn followed_by(self, suffix: &str) -> Self {
        Self { text: self.operand(Binding::Call) + suffix, binding: Binding::Atom, kind: Kind::Text, ..self }
    }

    /// The text, in parentheses unless it binds at least as tightly as `loosest`.
    pub fn operand(&self, loosest: Binding) -> String {
        if self.binding <= loosest { self.text.clone() } else { format!("({})", self.text) }
    }

    /// A larger expression around this one, which gives a string.
    pub fn wrapped(self, text: String, binding: Binding) -> Self {
        Self { text, binding, kind: Kind::Text, ..self }
    }
}

/// The text with a backslash before each of `special`. `code` writes a control character that has no letter.
pub(crate) fn backslashed(text: &str, special: &str, code: fn(u32) -> String) -> String {
    let escaped = |c: char| match c {
        '\n' | '\r' | '\t' => c.escape_default().to_string(),
        _ if c.is_control() => code(c.into()),
        _ if special.contains(c) => format!("\\{c}"),
        _ => c.to_string(),
    };
    text.chars().map(escaped).collect()
}

/// `Escape::Backslash` as replacements. That of the backslash comes first, or it would double the others'.
pub(crate) fn backslash_replacements(characters: &str) -> impl Iterator<Item = (String, String)> {
    let in_order = characters.matches('\\').chain(characters.matches(|c| c != '\\'));
    in_order.map(|character| (character.to_owned(), format!("\\{character}")))
}

/// What a fix wants done to a value.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Intent<'e> {
    Escape(&'e Escape),
    /// The string that the tag would write for a value of any type, null included.
    Print,
    /// Nothing in place of a serialised empty string, as a tag without quotes wrote before.
    BlankIfEmpty,
    Sort,
    /// Sorts the entries of a map that a loop takes.
    SortMap,
    /// A boolean as one of two words.
    Boolean {
        yes: &'static str,
        no: &'static str,
    },
    /// A whole number without an exponent or a fraction.
    Integer,
    /// A list's items with this text between them.
    Join(&'static str),
    /// Null as nothing.
    OrEmpty,
    /// The secret in place of its placeholder.
    Reveal,
    Base64,
}

/// What a function that takes a string makes of null.
pub(crate) enum NullBecomes {
    /// The same as of an empty string.
    Empty,
    /// It writes nothing, not even its quotes.
    Nothing,
    /// The same as of the language's word for null.
    Word,
}

pub(crate) enum Part {
    Literal(String),
    Code(Code),
}

/// `spot` is where the code will stand. `None` means that the host has no way to write it.
pub(crate) trait FixSyntax: Sync {
    fn apply(&self, code: Code, intent: Intent<'_>, spot: &Spot, file: &File) -> Option<Code>;

    /// False where we do not know how the engine is set up, so that no fix is safe.
    fn is_certain(&self) -> bool {
        true
    }

    /// For an escape that is no serialiser.
    fn null_through(&self, _escape: &Escape) -> NullBecomes {
        NullBecomes::Empty
    }

    /// The escape that the host's users write where several would do.
    fn idiom(&self) -> Option<&'static Escape> {
        None
    }

    /// The parts as one string, each as `Intent::Print` gives it.
    fn concat(&self, parts: Vec<Part>, spot: &Spot, file: &File) -> Option<Code>;

    /// The code as it stands in the end, and any edits elsewhere that it needs.
    fn finish(&self, code: Code, spot: &Spot, _file: &File) -> (String, Vec<Edit>) {
        (code.operand(if spot.nested { Binding::Atom } else { Binding::Loose }), Vec::new())
    }
}
