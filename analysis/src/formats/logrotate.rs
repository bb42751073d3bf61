//! logrotate's configuration, and the scripts in it.

use super::common::{ONE_LINE, RAW_LINES, add};
use super::lex::directives::Directives;
use super::lex::quoting::Quoting;
use super::lex::words::{Hash, Words};
use super::lex::{has_mark, lines, next_line, trimmed};
use super::place::Place;
use super::{Context, Format, Role, SHELL, Scan};

pub(super) static LOGROTATE: Format = Format::new("logrotate", |text, scan| DIRECTIVES.scan(text, scan));

static WORDS: Words = Words::new(Quoting::BARE, &[Quoting::new("\""), Quoting::new("'")], Hash::LineStart).joined();
static DIRECTIVES: Directives = Directives { body: script, ..Directives::new(&WORDS, &WORD, &[&QUOTED, &QUOTED]) };

static WORD: Context = Context::new("a logrotate argument", "logrotate", |token, _| WORDS.read(token))
    .role(Role::Word)
    .remedies(&[add('"', &[])])
    .advice(ONE_LINE);
static QUOTED: Context = WORD.variant("a quoted logrotate argument", &[]).advice("keep quotes out of the value");

fn script(name: &str, text: &str, at: usize, scan: &mut Scan) -> usize {
    if !matches!(name, "prerotate" | "postrotate" | "firstaction" | "lastaction" | "preremove") {
        return at;
    }
    let start = next_line(text, at);
    let mut end = at;
    for line in lines(text, start).take_while(|line| text[line.clone()].trim_ascii() != "endscript") {
        end = line.end;
        Place::new(&RAW_LINES, trimmed(text, line)).key(name).land(text, scan);
    }
    scan.nested
        .extend(Some(&text[at..end]).filter(|script| has_mark(script)).map(|script| (script.to_owned(), &SHELL)));
    end
}
