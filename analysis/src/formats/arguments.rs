//! Text that a task hands to a program, and that is no file: a command without a shell, and a replacement.

use super::common::{Escapes, keep};
use super::lex::quoting::{Other, Quoting};
use super::lex::words::{Hash, Words};
use super::lex::{is_mark, run_len};
use super::place::Place;
use super::shell::{self, Position};
use super::{Context, Format, Reading, Role, SHELL, Scan};
use crate::escape::Escape;

/// Python's `shlex.split` takes a shell's quotes, and none of its operators, comments or expansions.
pub(super) static COMMAND_WORDS: Format = Format::new("command-words", scan_words);
/// The second argument of Python's `re.sub`.
pub(super) static REPLACEMENT: Format = Format::new("regex-replacement", scan_replacement);

const BARE: Quoting = Quoting::BARE.multiline().backslash("", "", Other::Dropped);
const QUOTINGS: &[Quoting] =
    &[Quoting::new("'").multiline(), Quoting::new("\"").multiline().backslash("\\\"", "", Other::Kept)];
static WORDS: Words = Words { multiline: true, ..Words::new(BARE, QUOTINGS, Hash::LineStart).joined() };

static WORD: Position = Position::named(
    Context::new("an unquoted word of a command", "the module", |token, _| WORDS.split(token).into()).role(Role::Word),
    ["a single-quoted word of a command", "a double-quoted word of a command"],
);

fn scan_words(text: &str, scan: &mut Scan) {
    (SHELL.scan)(text, scan);
    for old in [&shell::WORD, &shell::ASSIGNMENT] {
        scan.replace_contexts(&[(&old.bare, &WORD.bare), (&old.single, &WORD.single), (&old.double, &WORD.double)]);
    }
}

const BACKSLASH_ITSELF: Escapes = &[Escape::replace("\\", "\\\\")];

static IN_REPLACEMENT: Context = Context::new("the replacement of a regular expression", "Python", read_replacement)
    .remedies(&[keep(BACKSLASH_ITSELF)]);
/// Straight after `\1`, which a value's first digit would join.
pub(crate) static AFTER_GROUP: Context = IN_REPLACEMENT.variant(IN_REPLACEMENT.name, IN_REPLACEMENT.remedies);

fn scan_replacement(text: &str, scan: &mut Scan) {
    for (at, mark) in text.match_indices(is_mark) {
        let before = text[..at].trim_end_matches(|c: char| c.is_ascii_digit());
        let is_escape = (before.len() - before.trim_end_matches('\\').len()) % 2 == 1;
        let context = if is_escape && at - before.len() == 1 { &AFTER_GROUP } else { &IN_REPLACEMENT };
        Place::new(context, 0..text.len()).land_part(text, at..at + mark.len(), scan);
    }
}

/// A reference to a group reads as itself, since a value that has one means it.
fn read_replacement(token: &str, _: usize) -> Reading {
    let (mut read, mut rest) = (String::new(), token);
    while let Some((before, after)) = rest.split_once('\\') {
        read.push_str(before);
        let control = after.chars().next().and_then(|c| "abfnrtv\\".find(c));
        if let Some(index) = control {
            read.push(char::from(b"\x07\x08\x0c\n\r\t\x0b\\"[index]));
        } else if after.is_empty() || run_len(after, |c| c.is_ascii_alphabetic()) > 0 && !after.starts_with("g<") {
            return Reading::Fault("refuses it as a bad escape");
        } else {
            read.push('\\');
        }
        rest = &after[usize::from(control.is_some())..];
    }
    Reading::Text(read + rest)
}
