//! sudoers. Commas, colons and backslashes in a value are taken to be meant, since lists and commands are usual here.

use super::common::{BACKSLASH_DOUBLE, ONE_LINE, keep};
use super::lex::directives::Directives;
use super::lex::quoting::{Other, Quoting};
use super::lex::words::{Hash, Words};
use super::{Context, Format, Role};

pub(super) static SUDOERS: Format = Format::new("sudoers", |text, scan| DIRECTIVES.scan(text, scan));

const BARE: Quoting = Quoting::BARE.backslash("", "\n", Other::Kept);

static WORDS: Words =
    Words::new(BARE, &[BARE.quoted_by("\"").backslash("\\\"", "\n", Other::Kept)], Hash::WordStart).joined();
static DIRECTIVES: Directives = Directives::new(&WORDS, &WORD, &[&QUOTED]);

static WORD: Context =
    Context::new("a word of a sudoers rule", "sudo", |token, _| WORDS.read(token)).role(Role::Word).advice(ONE_LINE);
static QUOTED: Context = WORD.variant("a quoted sudoers string", &[keep(BACKSLASH_DOUBLE)]);
