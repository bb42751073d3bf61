//! sudoers. Commas, colons and backslashes in a value are taken to be meant, since lists and commands are usual here.

use super::common::{Escapes, ONE_LINE, keep};
use super::lex::directives::Directives;
use super::lex::quoting::{Other, Quoting};
use super::lex::words::{Hash, Words};
use super::{Context, Format, Role};
use crate::escape::Escape;

pub(super) static SUDOERS: Format = Format::new("sudoers", |text, scan| DIRECTIVES.scan(text, scan));

const BARE: Quoting = Quoting::BARE.backslash("", "\n", Other::Kept);
/// A backslash is plain text here, also before another one.
const STRING: Quoting = Quoting::new("\"").expands(|text| match text.as_bytes() {
    [b'\\', b'"', ..] => Some(Ok((2, "\""))),
    [b'\\', b'\n', ..] => Some(Ok((2, ""))),
    _ => None,
});
const IN_STRING: Escapes = &[Escape::replace("\"", "\\\"")];

static WORDS: Words = Words::new(BARE, &[STRING], Hash::WordStart).joined();
static DIRECTIVES: Directives = Directives::new(&WORDS, &WORD, &[&QUOTED]);

static WORD: Context =
    Context::new("a word of a sudoers rule", "sudo", |token, _| WORDS.read(token)).role(Role::Word).advice(ONE_LINE);
static QUOTED: Context = WORD
    .variant("a quoted sudoers string", &[keep(IN_STRING)])
    .advice("keep line breaks and a final backslash out of the value");
