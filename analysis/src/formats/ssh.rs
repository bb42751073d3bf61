//! OpenSSH's configuration. The client also takes `true` and `false`, and the server does not.

use super::common::{BACKSLASH_DOUBLE, BACKSLASH_SINGLE, ONE_LINE, add, keep};
use super::lex::directives::Directives;
use super::lex::quoting::{Other, Quoting};
use super::lex::words::{Hash, Words};
use super::{Booleans, Context, Format, Role};

pub(super) static SSHD: Format = Format::new("sshd-config", |text, scan| SERVER.scan(text, scan));
pub(super) static SSH: Format = Format::new("ssh-config", |text, scan| CLIENT.scan(text, scan));

const QUOTED: Quoting = Quoting::BARE.backslash("\\\"'", "", Other::Kept);

static WORDS: Words = Words::new(
    QUOTED.backslash("\\\"' ", "", Other::Kept),
    &[QUOTED.quoted_by("\""), QUOTED.quoted_by("'")],
    Hash::WordStart,
)
.joined();
static SERVER: Directives =
    Directives { switch: |_| Some(&SERVER_SWITCH), ..Directives::new(&WORDS, &WORD, &[&DOUBLE, &SINGLE]) };
static CLIENT: Directives = Directives { switch: |_| Some(&CLIENT_SWITCH), ..SERVER };

static WORD: Context = Context::new("an unquoted OpenSSH argument", "OpenSSH", |token, _| WORDS.read(token))
    .role(Role::Word)
    .remedies(&[add('"', BACKSLASH_DOUBLE)])
    .advice(ONE_LINE);
static SERVER_SWITCH: Context =
    Context { booleans: Booleans::Words { pairs: &[("yes", "no")], ignore_case: true }, ..WORD };
static CLIENT_SWITCH: Context =
    Context { booleans: Booleans::Words { pairs: &[("yes", "no"), ("true", "false")], ignore_case: true }, ..WORD };
static DOUBLE: Context = WORD.variant("a double-quoted OpenSSH argument", &[keep(BACKSLASH_DOUBLE)]);
static SINGLE: Context = WORD.variant("a single-quoted OpenSSH argument", &[keep(BACKSLASH_SINGLE)]);
