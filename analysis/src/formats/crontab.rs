//! Crontabs: variables, and commands that cron cuts at a `%` before a shell reads them.

use std::ops::Range;

use super::common::{COMMENT, Escapes, ONE_LINE, STATEMENT, keep};
use super::lex::quoting::{Other, Quoting, Taken};
use super::lex::settings::{one_line, unwrapped};
use super::lex::{has_mark, is_mark, is_name_char, lines, only_marks, run_len, skip_blanks, trimmed};
use super::place::Place;
use super::{Context, Format, Reading, SHELL, Scan};
use crate::escape::Escape;

pub(super) static CRONTAB: Format =
    Format::new("crontab", scan).broken_by_crlf("each command gets a carriage return as part of its last word");

/// The command of one entry, without its schedule.
pub(super) static JOB: Format = Format::new("cron-job", |text, scan| {
    let command = trimmed(text, 0..text.trim_end().len());
    command_place(text, command.clone(), only_marks(&text[command]), scan).land(text, scan);
});

const PERCENT: Escapes = &[Escape::replace("%", "\\%")];
/// Cron also halves a pair of backslashes.
const BACKSLASH_AND_PERCENT: Escapes = &[Escape::replace("\\", "\\\\"), Escape::replace("%", "\\%")];

pub(crate) static COMMAND: Context = Context::new("a cron command", "cron", read_command)
    .remedies(&[keep(PERCENT), keep(BACKSLASH_AND_PERCENT)])
    .advice(ONE_LINE);
static VARIABLE: Context =
    Context::new("a crontab variable", "cron", |token, _| one_line(token).map(unwrapped).into()).advice(ONE_LINE);

fn scan(text: &str, scan: &mut Scan) {
    for line in lines(text, 0).map(|line| trimmed(text, line)).filter(|line| has_mark(&text[line.clone()])) {
        let (text, source) = (&text[..line.end], &text[line.clone()]);
        let name = &source[..run_len(source, is_name_char)];
        let after_name = skip_blanks(text, line.start + name.len());
        let place = if source.starts_with('#') {
            Place::new(&COMMENT, line.clone())
        } else if text[after_name..].starts_with('=') {
            Place::new(&VARIABLE, trimmed(text, after_name + 1..line.end)).key(name)
        } else {
            let command = command_start(text, line.start)..line.end;
            let mut words = text[command.clone()].split_ascii_whitespace();
            // A hole that is all of the command, perhaps after a user, is written for cron already.
            let is_whole = words.next_back().is_none_or(only_marks) && words.all(|word| !word.contains('/'));
            command_place(text, command, is_whole, scan)
        };
        Place::new(&STATEMENT, line.start..place.token.start).land(text, scan);
        place.land(text, scan);
    }
}

fn command_place(text: &str, command: Range<usize>, is_whole: bool, scan: &mut Scan) -> Place<'static> {
    if !is_whole && let Reading::Text(script) = read_command(&text[command.clone()], 0) {
        scan.nested.push((script, &SHELL));
    }
    Place::new(if is_whole { &STATEMENT } else { &COMMAND }, command)
}

/// Passes over the schedule, of which one hole may stand for any number of fields. A user is left to the command.
fn command_start(text: &str, mut at: usize) -> usize {
    for _ in 0..5 {
        let field = &text[at..at + run_len(&text[at..], |c| !c.is_ascii_whitespace())];
        let is_named = field.len() >= 3 && field.split(['-', ',']).all(|name| name.len() == 3) && !field.contains('/');
        let is_numeric = field.chars().all(|c| c.is_ascii_digit() || is_mark(c) || "*/,-~".contains(c));
        if !(is_named || is_numeric || field.starts_with('@')) || field.starts_with('/') {
            break;
        }
        at = skip_blanks(text, at + field.len());
        if field.starts_with('@') {
            break;
        }
    }
    at
}

fn read_command(token: &str, _: usize) -> Reading {
    let command = one_line(token).map(|line| {
        let mut taken = Taken::default();
        Quoting::BARE.backslash("%\\", "", Other::Kept).extend(&mut taken, line, |rest| rest.starts_with('%'));
        taken.text
    });
    command.into()
}
