//! Steps that keep undoing each other in one file.

use super::modes::chmod;
use crate::libraries::operations::regex::Pattern;
use crate::ordered::OrderedMap;
use crate::paths::fits;
use crate::tracker::{Clash, Conflict, Tracker};
use crate::value::{Assumptions, Condition, Piece, Shape, Value};
use crate::{FileId, Location, Related};

/// What a step does to a file on each run.
pub(crate) struct Write {
    pub at: Location,
    /// Equal only for paths that are known to be.
    pub path: String,
    pub reached: Condition,
    pub change: Change,
    /// As `chmod` takes it.
    pub mode: Option<String>,
    /// The step may put its file inside `path`.
    pub may_be_directory: bool,
    pub on_change: Vec<Related>,
    /// Where its loop's item is written. Each play or inventory gives a step a list of its own.
    pub item_file: Option<FileId>,
}

/// Texts are as `text_of` gives them.
pub(crate) enum Change {
    /// Only the mode.
    Nothing,
    /// `source` tells one content from another, and `text` is the content, where it is known.
    Whole {
        source: String,
        text: Option<String>,
    },
    /// Makes the file hold a line, in place of one that the pattern finds.
    Line {
        line: String,
        replaces: Option<Pattern>,
    },
    /// Makes the file hold a line, and gives what goes with that line: a block's marker, or a setting's name.
    Keyed {
        key: String,
        line: String,
        text: String,
    },
    /// Puts other text in place of what the pattern finds.
    Replace {
        pattern: Pattern,
        with: String,
    },
    Delete,
}

impl Write {
    pub fn new(at: Location, path: String, reached: Condition, change: Change) -> Self {
        Self { at, path, reached, change, mode: None, may_be_directory: false, on_change: Vec::new(), item_file: None }
    }
}

/// All that a text can hold, with the arms of each branch in a row. What is unknown or secret is written `{name}`.
pub(crate) fn text_of(value: &Value) -> String {
    let only = |value: &Value| <[String; 1]>::try_from(value.patterns()).map_or("{value}".to_owned(), |[only]| only);
    let of_leaf = |piece: &Piece| match piece {
        Piece::Literal(text, _) => text.to_string(),
        Piece::Hole(hole) => only(&hole.value),
        Piece::Branch(_) | Piece::Loop(_) => String::new(),
    };
    match value.shape() {
        Shape::Text(text) if value.facts().secret.is_none() => Piece::leaves(&text.pieces).map(of_leaf).collect(),
        _ => only(value),
    }
}

/// The one path that a value is, if all of it is known.
pub(crate) fn known_path(value: &Value) -> Option<String> {
    let [path] = <[String; 1]>::try_from(value.patterns()).ok()?;
    (!path.contains('{') && !path.is_empty()).then_some(path)
}

/// Records the conflicts among the steps of one run, which come in their order.
pub(crate) fn compare(unit: &Tracker<'_>, writes: Vec<Write>) {
    /// Each step is compared with this many before it, which keeps a long loop linear.
    const NEAREST: usize = 64;
    let mut by_path: OrderedMap<String, Vec<Write>> = OrderedMap::default();
    writes.into_iter().for_each(|write| by_path.entry(write.path.clone()).or_default().push(write));
    // A file that is deleted in the same run is a working file.
    for writes in by_path.values().filter(|all| !all.iter().any(|it| matches!(it.change, Change::Delete))) {
        for (index, later) in writes.iter().enumerate() {
            let conflict = writes[..index].iter().rev().take(NEAREST).find_map(|earlier| {
                let clash = clash(earlier, later).filter(|_| run_together(earlier, later))?;
                let on_change = earlier.on_change.iter().chain(&later.on_change).cloned().collect();
                Some(Conflict { earlier: earlier.at, later: later.at, clash, on_change })
            });
            conflict.into_iter().for_each(|conflict| unit.add_conflict(conflict));
        }
    }
}

/// Whether one of them runs whenever the other does.
fn run_together(a: &Write, b: &Write) -> bool {
    let implies = |given: &Write, other: &Write| {
        let mut assumptions = Assumptions::default();
        assumptions.assume(&given.reached, true);
        assumptions.decide(&other.reached) == Some(true)
    };
    (a.at != b.at || a.item_file == b.item_file) && (implies(a, b) || implies(b, a))
}

fn clash(earlier: &Write, later: &Write) -> Option<Clash> {
    let shows_file = |it: &Write| !it.may_be_directory && !matches!(it.change, Change::Nothing);
    if (earlier.may_be_directory || later.may_be_directory) && !shows_file(earlier) && !shows_file(later) {
        return None;
    }
    let of_text = match (&earlier.change, &later.change) {
        (Change::Whole { source, .. }, Change::Whole { source: other, .. }) => {
            (source != other).then_some(Clash::Whole)
        }
        (Change::Whole { text, .. }, edit) | (edit, Change::Whole { text, .. }) => {
            text.as_ref().is_some_and(|text| changes(edit, text)).then_some(Clash::Edit)
        }
        (Change::Keyed { key, text, .. }, Change::Keyed { key: other_key, text: other, .. }) => {
            (key == other_key && differ(text, other)).then_some(Clash::Part)
        }
        (Change::Line { line, replaces: Some(own) }, Change::Line { line: other, replaces: Some(others) }) => {
            let take_turns = own.first_match(other).is_some() && others.first_match(line).is_some();
            (take_turns && differ(line, other)).then_some(Clash::Part)
        }
        _ => None,
    };
    of_text.or_else(|| {
        let (first, second) = earlier.mode.as_ref().zip(later.mode.as_ref())?;
        // A first mode that only adds or takes away some bits may well leave the second one's alone.
        let bits = chmod(0, first).filter(|bits| chmod(0o777, first) == Some(*bits))?;
        let then = chmod(bits, second)?;
        ((then ^ bits) & 0o777 != 0).then_some(Clash::Modes(bits, then))
    })
}

fn differ(a: &str, b: &str) -> bool {
    !fits(a, b) && !fits(b, a)
}

/// Whether an edit is sure to change a file with this text.
fn changes(edit: &Change, text: &str) -> bool {
    let squeezed = |line: &str| line.split_whitespace().collect::<String>();
    // Such a line stands for further settings, or is the edit's own text: neither tells what it holds.
    let is_unknown = |line: &str| line.starts_with('{') && line.find('}') == Some(line.len() - 1);
    match edit {
        Change::Line { line, .. } | Change::Keyed { line, .. } => {
            let line = squeezed(line);
            let may_be_it = |own: String| !is_unknown(&own) && !differ(&own, &line);
            !line.is_empty() && !is_unknown(&line) && !text.lines().map(squeezed).any(may_be_it)
        }
        Change::Replace { pattern, with } => {
            let refers_back = with.contains('\\');
            !refers_back && pattern.first_match(text.trim_end()).is_some_and(|found| differ(found, with))
        }
        Change::Nothing | Change::Whole { .. } | Change::Delete => false,
    }
}
