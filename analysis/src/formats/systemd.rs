//! systemd's units, and its other files of the same syntax.

use std::ops::Range;

use super::common::{Escapes, ONE_LINE, STATEMENT, keep, own};
use super::lex::quoting::{Other, Quoting, braced_variable};
use super::lex::settings::{Continuation, Settings, one_line};
use super::lex::words::{Hash, Word, Words};
use super::lex::{JOINS_LINES, Read, char_len, has_mark, is_name_char, only_marks};
use super::place::Place;
use super::{Booleans, Context, Format, Reading, Role, Scan, shell};
use crate::escape::Escape;

pub(super) static SYSTEMD: Format = Format::new("systemd", scan);

static LINES: Settings = Settings { comments: "#;", separators: "=", continuation: Continuation::Backslash };

const CODES: &str = "abfnrtvsxuUo\n";
const STRICT: Quoting = Quoting::BARE.backslash("\\\"'", CODES, Other::Refused);
/// A command line keeps an unknown escape, with a warning.
const LENIENT: Quoting = Quoting::BARE.backslash("\\\"'", CODES, Other::Kept);
static ASSIGNMENTS: Words =
    Words::new(STRICT, &[STRICT.quoted_by("\""), STRICT.quoted_by("'")], Hash::LineStart).joined();
static ARGUMENTS: Words =
    Words::new(LENIENT, &[LENIENT.quoted_by("\""), LENIENT.quoted_by("'")], Hash::LineStart).joined();

const PERCENT: Escape = Escape::replace("%", "%%");
const DOLLAR: Escape = Escape::replace("$", "$$");
const NEWLINE: Escape = Escape::replace("\n", "\\n");
const RETURN: Escape = Escape::replace("\r", "\\r");
const AS_VALUE: Escapes = &[Escape::JSON, PERCENT];
const VALUE_IN_DOUBLE: Escapes = &[Escape::backslash("\\\""), PERCENT, NEWLINE, RETURN];
const VALUE_IN_SINGLE: Escapes = &[Escape::backslash("\\'"), PERCENT, NEWLINE, RETURN];
const AS_ARGUMENT: Escapes = &[Escape::JSON, PERCENT, DOLLAR];
const ARGUMENT_IN_DOUBLE: Escapes = &[Escape::backslash("\\\""), PERCENT, DOLLAR, NEWLINE, RETURN];
const ARGUMENT_IN_SINGLE: Escapes = &[Escape::backslash("\\'"), PERCENT, DOLLAR, NEWLINE, RETURN];

static SETTING: Context =
    Context::new("a systemd setting", "systemd", read_setting).advice(ONE_LINE).booleans(Booleans::Words {
        pairs: &[("yes", "no"), ("true", "false"), ("on", "off"), ("1", "0")],
        ignore_case: true,
    });
static ENVIRONMENT: Context =
    Context::new("an unquoted `Environment=` value", "systemd", read_assignment).remedies(&[keep(AS_VALUE)]);
static ENVIRONMENT_QUOTED: [&Context; 2] = [
    &ENVIRONMENT.variant("a double-quoted `Environment=` value", &[keep(VALUE_IN_DOUBLE)]),
    &ENVIRONMENT.variant("a single-quoted `Environment=` value", &[keep(VALUE_IN_SINGLE)]),
];
static ARGUMENT: Context = Context::new("an unquoted word of a unit's command line", "systemd", read_argument)
    .role(Role::Word)
    .remedies(&[keep(AS_ARGUMENT)]);
static ARGUMENT_QUOTED: [&Context; 2] = [
    &ARGUMENT.variant("a double-quoted word of a unit's command line", &[own(AS_ARGUMENT), keep(ARGUMENT_IN_DOUBLE)]),
    &ARGUMENT.variant("a single-quoted word of a unit's command line", &[own(AS_ARGUMENT), keep(ARGUMENT_IN_SINGLE)]),
];

fn scan(text: &str, scan: &mut Scan) {
    LINES.each(text, scan, |key, value, scan| match key {
        "Environment" | "DefaultEnvironment" => land_assignments(text, value, scan),
        _ if key.starts_with("Exec") && !key.ends_with("Path") && !key.ends_with("Paths") => {
            land_command(text, key, value, scan);
        }
        _ => Place::new(&SETTING, value).key(key).land(text, scan),
    });
}

fn words_in(words: &Words, text: &str, value: Range<usize>) -> Vec<Word> {
    let (text, mut at, mut found) = (&text[..value.end], value.start, Vec::new());
    loop {
        at = words.skip_gap(text, at);
        if at >= text.len() {
            return found;
        }
        let word = words.word(text, at);
        at = word.range.end.max(at + char_len(&text[at..]));
        found.push(word);
    }
}

fn land_assignments(text: &str, value: Range<usize>, scan: &mut Scan) {
    for word in words_in(&ASSIGNMENTS, text, value) {
        let (context, name) = word.text.split_once('=').map_or((&STATEMENT, ""), |(name, _)| (&ENVIRONMENT, name));
        word.land(text, Place::new(context, word.range.clone()).key(name), &ENVIRONMENT_QUOTED, scan);
    }
}

fn land_command(text: &str, key: &str, value: Range<usize>, scan: &mut Scan) {
    let words = words_in(&ARGUMENTS, text, value);
    for (index, word) in words.iter().enumerate().filter(|(_, word)| has_mark(&text[word.range.clone()])) {
        let before = |steps: usize| index.checked_sub(steps).map_or("", |index| words[index].text.as_str());
        let is_whole_command = index == 0 && only_marks(word.text.trim_start_matches(['-', '+', '!', '@', ':']));
        let place = Place {
            key: shell::option_name(before(1), &word.text).unwrap_or(key),
            exposure: Some("a unit's command line, which every user can list"),
            ..Place::new(if is_whole_command { &STATEMENT } else { &ARGUMENT }, word.range.clone())
        };
        word.land(text, place, &ARGUMENT_QUOTED, scan);
        if shell::takes_script(before(2), before(1)) {
            scan.nested.extend(expand_argument(&word.text).ok().map(|script| (script, &shell::SHELL)));
        }
    }
}

fn read_setting(token: &str, _: usize) -> Reading {
    let joined = token.replace("\\\n", " ");
    one_line(&joined).and_then(|line| if line.ends_with('\\') { Err(JOINS_LINES) } else { Ok(line) }).into()
}

fn read_assignment(token: &str, _: usize) -> Reading {
    let words = ASSIGNMENTS.split(token).map_err(|_| "ignores the assignment as malformed");
    words.and_then(|words| words.iter().map(|word| SPECIFIERS.decode(word)).collect::<Read<Vec<_>>>()).into()
}

fn read_argument(token: &str, _: usize) -> Reading {
    let words = ARGUMENTS.split(token).and_then(|words| {
        if words.len() > 1 && token.split_ascii_whitespace().any(|word| word == ";") {
            return Err("runs the rest as a second command");
        }
        let is_variable = |word: &&String| word.strip_prefix('$').is_some_and(|name| !name.starts_with(['{', '$']));
        words.iter().filter(|word| !is_variable(word)).map(|word| expand_argument(word)).collect::<Read<Vec<_>>>()
    });
    words.into()
}

fn expand_argument(word: &str) -> Read<String> {
    VARIABLES.decode(&SPECIFIERS.decode(word)?)
}

const SPECIFIERS: Quoting = Quoting::BARE.expands(|text| match text.strip_prefix('%')?.chars().next()? {
    '%' => Some(Ok((2, "%"))),
    c => (c != '_' && is_name_char(c)).then_some(Ok((1 + c.len_utf8(), ""))),
});

const VARIABLES: Quoting =
    Quoting::BARE.expands(|text| if text.starts_with("$$") { Some(Ok((2, "$"))) } else { braced_variable(text) });
