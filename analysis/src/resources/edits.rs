//! Adds an attribute to a declaration, in the style of its neighbours.

use crate::site::Slot;
use crate::{File, Span};

/// How a language writes attributes.
#[derive(Clone, Copy)]
pub(crate) struct Syntax {
    /// Between a key and its value. One with a space before it is lined up with that of the next line.
    pub assign: &'static str,
    /// Between two attributes, besides white space.
    pub separator: &'static str,
    /// Two attributes may stand on one line.
    pub shares_lines: bool,
}

impl Syntax {
    pub const YAML: Self = Self { assign: ": ", separator: "", shares_lines: true };
    pub const HCL: Self = Self { assign: " = ", separator: "", shares_lines: false };
}

/// Where a new attribute goes. Two that are added at once need different offsets.
pub(crate) enum Place<'a> {
    /// Before the attribute that starts here, on a line of its own if that one has one.
    Before(usize),
    /// After the attribute that ends here, on its line.
    After(usize),
    /// On a new line, which is put at the start of another.
    LineAt { start: usize, indent: &'a str },
    /// The same text, but put at the end of the line above.
    LineAbove { start: usize, indent: &'a str },
}

/// The indentation of what starts at an offset, unless more than a YAML list's dashes comes before it on its line.
pub(crate) fn indent_at(file: &File, at: usize) -> Option<String> {
    let lead = file.text().get(..at)?.rsplit('\n').next()?;
    lead.bytes().all(|byte| matches!(byte, b' ' | b'\t' | b'-')).then(|| lead.replace('-', " "))
}

pub(crate) fn insert(file: &File, place: Place<'_>, syntax: Syntax, key: &str) -> Option<Slot> {
    let (text, Syntax { assign, separator, shares_lines }) = (file.text(), syntax);
    let newline = if text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r')) { "\r\n" } else { "\n" };
    let (at, before, after) = match place {
        Place::Before(at) => match indent_at(file, at) {
            Some(indent) => {
                let width = text[at..].lines().next()?.find(assign.trim_end()).filter(|_| assign.starts_with(' '));
                (at, format!("{key:0$}", width.unwrap_or(0)), format!("{separator}{newline}{indent}"))
            }
            None if shares_lines => (at, key.to_owned(), format!("{separator} ")),
            None => return None,
        },
        Place::After(at) => (at, format!("{separator} {key}"), String::new()),
        Place::LineAt { start, indent } => (start, format!("{indent}{key}"), newline.to_owned()),
        Place::LineAbove { start, indent } => {
            let end = text.get(..start)?.strip_suffix('\n')?.trim_end_matches('\r').len();
            (end, format!("{newline}{indent}{key}"), String::new())
        }
    };
    Some(Slot { at: file.at(Span::new(at, at)), before: before + assign, after })
}
