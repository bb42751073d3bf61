//! POSIX shell and bash: what the shell makes of a word. The lexer is in `lexer`.

mod lexer;
mod switches;

use super::common::{Escapes, add, keep, own};
use super::lex::quoting::{Other, Quoting};
use super::lex::words::{Hash, Words};
use super::lex::{NEXT_LINE, REFUSES, Read, bracketed_len, is_name_char, run_len};
use super::{Context, Format, Reading, Role};
use crate::escape::Escape;
use crate::paths::file_name;

pub(super) use lexer::command_heads;

pub(crate) static SHELL: Format = Format::new("shell", lexer::scan)
    .broken_by_crlf("the shell takes each carriage return for part of a word, and the shebang names no program")
    .broken_by_bom("the first line is no shebang, and the shell runs it as a command");

const RUNS_THE_REST: &str = "runs the rest as a command";

const BARE: Quoting = Quoting::BARE.multiline().backslash("", "\n", Other::Dropped).expands(expansion);
const SINGLE_QUOTES: Quoting = Quoting::new("'").multiline();
const DOUBLE_QUOTES: Quoting = BARE.quoted_by("\"").backslash("\\\"$`", "\n", Other::Kept);
const C_QUOTES: Quoting = SINGLE_QUOTES.opened_by("$'").backslash("\\'\"?", "abefnrtvxuUo", Other::Kept);
const HEREDOC_TEXT: Quoting = BARE.backslash("\\$`", "\n", Other::Kept);

static WORDS: Words = Words {
    blanks: " \t",
    stops: ";&|<>()",
    stop_fault: "takes part of it for an operator",
    ..Words::new(BARE, &[SINGLE_QUOTES, DOUBLE_QUOTES, C_QUOTES], Hash::WordStart).joined()
};

pub(super) const AS_WORD: Escapes = &[Escape::ShellWord];
const BACKSLASHED: Escapes = &[Escape::ShellBackslash];
pub(super) const IN_SINGLE: Escapes = &[Escape::replace("'", "'\"'\"'")];
pub(super) const IN_DOUBLE: Escapes = &[Escape::backslash("\\\"$`")];
const IN_HEREDOC: Escapes = &[Escape::backslash("\\$`")];

/// The contexts of one position, by the quotes around the hole.
pub(super) struct Position {
    pub bare: Context,
    pub single: Context,
    pub double: Context,
}

impl Position {
    const fn new(bare: Context) -> Self {
        Self::named(bare, ["a single-quoted shell string", "a double-quoted shell string"])
    }

    pub const fn named(bare: Context, [single, double]: [&'static str; 2]) -> Self {
        Self {
            single: bare.variant(single, const { &[own(AS_WORD), keep(IN_SINGLE), own(BACKSLASHED)] }),
            double: bare.variant(double, const { &[own(AS_WORD), own(BACKSLASHED), keep(IN_DOUBLE)] }),
            bare: bare.remedies(const { &[keep(AS_WORD), keep(BACKSLASHED), add('\'', IN_SINGLE)] }),
        }
    }
}

pub(super) static WORD: Position =
    Position::new(Context::new("an unquoted shell word", "the shell", read_word).role(Role::Word));
pub(super) static ASSIGNMENT: Position =
    Position::new(Context::new("an unquoted shell assignment", "the shell", |token, _| assigned(token).into()));

static HEREDOC: Context =
    Context::new("a heredoc with an unquoted delimiter", "the shell", |token, _| HEREDOC_TEXT.decode(token).into())
        .role(Role::Lines)
        .remedies(&[keep(IN_HEREDOC)]);
static QUOTED_HEREDOC: Context =
    Context::new("a heredoc with a quoted delimiter", "the shell", |token, _| Reading::Text(token.to_owned()))
        .role(Role::Lines);

fn split(token: &str) -> Read<Vec<String>> {
    if token == "~" {
        return Ok(vec!["<the home directory>".to_owned()]);
    }
    WORDS.split(token).map_err(|fault| if fault == NEXT_LINE { RUNS_THE_REST } else { fault })
}

fn read_word(token: &str, _: usize) -> Reading {
    split(token).into()
}

/// The words of each simple command of a script, without quotes, redirections and keywords other than `!`. A word
/// that the shell expands stays as it is written. The commands of `sh -c SCRIPT` are those of its script.
pub(crate) fn simple_commands(script: &str) -> Vec<Vec<String>> {
    let unquoted = |word: &&str| match read_word(word, 0) {
        Reading::Text(text) if !word.contains(['$', '`', '~']) || word.starts_with('\'') => text,
        _ => word.trim_matches('"').to_owned(),
    };
    let mut commands = Vec::new();
    for words in lexer::simple_commands(script) {
        let words: Vec<String> = words.iter().map(unquoted).collect();
        match words.windows(3).find(|run| takes_script(&run[0], &run[1])) {
            // Each level needs more quoting than the one inside it, which bounds the recursion.
            Some(run) => commands.extend(simple_commands(&run[2])),
            None => commands.extend((!words.is_empty()).then_some(words)),
        }
    }
    commands
}

/// What a variable holds after `name=token`.
pub(super) fn assigned(token: &str) -> Read<String> {
    let mut words = if token == "~" { split(token) } else { split(&format!("''{token}")) }?;
    if words.len() > 1 { Err(RUNS_THE_REST) } else { Ok(words.pop().unwrap_or_default()) }
}

/// A variable reads as nothing. A command reads as text too, since it may be the template's own.
fn expansion(text: &str) -> Option<Read<(usize, &str)>> {
    const OUTPUT: &str = "<a command's output>";
    let closed = |length: Option<usize>, reads_as| Some(length.map(|length| (length + 1, reads_as)).ok_or(REFUSES));
    if let Some(command) = text.strip_prefix('`') {
        return closed(command.find('`').map(|at| at + 1), OUTPUT);
    }
    let rest = text.strip_prefix('$')?;
    match rest.chars().next()? {
        '(' => closed(bracketed_len(rest, b'(', b')'), OUTPUT),
        '{' => closed(bracketed_len(rest, b'{', b'}'), ""),
        '$' => closed(Some(1), "<a process id>"),
        '0'..='9' | '@' | '*' | '#' | '?' | '!' | '-' => closed(Some(1), ""),
        c => closed(Some(run_len(rest, is_name_char)).filter(|_| is_name_char(c)), "").filter(Result::is_ok),
    }
}

/// Whether the word after `command option` is a shell script.
pub(super) fn takes_script(command: &str, option: &str) -> bool {
    matches!(file_name(command), "sh" | "bash" | "dash" | "ash" | "ksh" | "zsh") && is_script_option(option)
}

/// `-c`, alone or among a shell's other flags.
pub(super) fn is_script_option(option: &str) -> bool {
    option.strip_prefix('-').is_some_and(|flags| flags.contains('c') && flags.chars().all(|c| "ceuxl".contains(c)))
}

/// The option or variable that a command's word sets: `--name=word`, `NAME=word` or `--name word`.
pub(super) fn option_name<'w>(previous: &'w str, word: &'w str) -> Option<&'w str> {
    let name = &word[..run_len(word, |c| c.is_ascii_alphanumeric() || "-_.".contains(c))];
    let own = word[name.len()..].starts_with('=').then_some(name);
    let before = previous.strip_prefix("--").filter(|name| !name.contains('=') && !word.starts_with('-'));
    own.or(before).map(|name| name.trim_start_matches('-'))
}
