//! What a host's shell commands do to files.

use super::history::may_be_same;
use super::modes::{UMASK, chmod};
use crate::Location;
use crate::escape::Escape;
use crate::formats::simple_commands;
use crate::paths::{file_name, join};
use crate::site::{Declared, Mode, Step};
use crate::value::{Shape, Value};

/// What `install` gives a file when it is told no mode.
const INSTALLED: u32 = 0o755;

/// A program, and its short options that take a value, from its manual.
type Program = (&'static str, &'static str);

const PROGRAMS: [Program; 4] = [("chmod", ""), ("cp", "St"), ("install", "gmoSt"), ("mkdir", "m")];
/// These run the rest of their words as a command.
const WRAPPERS: [Program; 7] =
    [("command", ""), ("doas", "Cu"), ("env", "Cu"), ("exec", "a"), ("nice", "n"), ("nohup", ""), ("sudo", "CDghpu")];
#[rustfmt::skip]
const LONG_OPTIONS: [(&str, char); 9] = [
    ("archive", 'a'), ("directory", 'd'), ("group", 'g'), ("mode", 'm'), ("owner", 'o'), ("preserve", 'p'),
    ("recursive", 'R'), ("target-directory", 't'), ("user", 'u'),
];

fn listed(programs: &[Program], word: &str) -> Option<Program> {
    programs.iter().copied().find(|(name, _)| *name == file_name(word))
}

/// Saves evaluating a command that names none of the programs.
pub(crate) fn may_have_steps(source: &str) -> bool {
    source.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| listed(&PROGRAMS, word).is_some())
}

/// The scripts that a command can be, today's first. A list holds the words of one command.
pub(crate) fn scripts(command: &Value) -> Vec<String> {
    let quoted = |word: &Value| Some(Escape::ShellWord.apply(word.patterns().first()?));
    let of = |value: &Value| match value.shape() {
        Shape::List(list) => vec![list.items.iter().filter_map(quoted).collect::<Vec<_>>().join(" ")],
        _ => value.patterns(),
    };
    command.alternatives().iter().flat_map(of).collect()
}

/// The steps of a command that runs in `directory`.
pub(crate) fn steps(command: &Value, directory: Option<&Value>, at: Location) -> Vec<Step> {
    script_steps(&scripts(command), directory.and_then(|it| it.first_pattern()), at, &|path| path)
}

/// `shown` gives a path as the host's sites have it.
pub(crate) fn script_steps(
    scripts: &[String],
    directory: Option<String>,
    at: Location,
    shown: &dyn Fn(String) -> String,
) -> Vec<Step> {
    let mut steps = Vec::new();
    // Where the alternatives disagree, today's has the last word.
    for script in scripts.iter().rev().filter(|script| may_have_steps(script)) {
        let mut directory = directory.clone().unwrap_or_default();
        // A path that starts with an unknown part is most likely absolute.
        let resolved =
            |directory: &str, path: &str| join(if path.starts_with(['{', '$', '~']) { "" } else { directory }, path);
        for words in simple_commands(script) {
            match unwrapped(&words) {
                [cd, path] if cd == "cd" => directory = resolved(&directory, path),
                words => steps
                    .extend(command_steps(words, at, &|path| shown(resolved(&directory, path))).into_iter().flatten()),
            }
        }
    }
    steps
}

/// Whether a guard skips its resource once the file at `path` exists. A command that names the file is taken to fail
/// without it, as `test -f` and `grep` do.
pub(crate) fn skips_once_written(guard: &Value, skips_on_success: bool, path: &str) -> bool {
    let skips = |words: Vec<String>| {
        let is_negated = words.iter().any(|word| word == "!");
        is_negated != skips_on_success && words.iter().any(|word| may_be_same(word, path))
    };
    scripts(guard).iter().flat_map(|script| simple_commands(script)).any(skips)
}

/// A command's options by their short names, and its operands.
#[derive(Default)]
struct Arguments<'w> {
    options: Vec<(char, &'w str)>,
    operands: Vec<&'w str>,
}

impl<'w> Arguments<'w> {
    /// Takes the first of `words`, with its value if it is an option that has one, and gives the rest.
    fn take(&mut self, words: &'w [String], with_value: &str) -> &'w [String] {
        let [word, rest @ ..] = words else { return words };
        let (flags, attached) = if let Some(long) = word.strip_prefix("--") {
            let (name, value) = long.split_once('=').unwrap_or((long, ""));
            (Vec::from_iter(LONG_OPTIONS.iter().find(|(known, _)| *known == name).map(|(_, flag)| *flag)), value)
        } else if let Some(short) = word.strip_prefix('-') {
            let (flags, value) =
                short.split_at(short.find(|c| with_value.contains(c)).map_or(short.len(), |at| at + 1));
            (flags.chars().collect(), value)
        } else {
            self.operands.push(word);
            return rest;
        };
        let takes_next = attached.is_empty() && flags.last().is_some_and(|flag| with_value.contains(*flag));
        let (value, rest) = rest.split_first().filter(|_| takes_next).map_or((attached, rest), |(it, rest)| (it, rest));
        self.options.extend(flags.into_iter().map(|flag| (flag, value)));
        rest
    }

    fn get(&self, flag: char) -> Option<&'w str> {
        self.options.iter().rfind(|(own, _)| *own == flag).map(|(_, value)| *value)
    }
}

/// The command that `sudo` and its like run.
fn unwrapped(mut words: &[String]) -> &[String] {
    while let Some((_, with_value)) = words.first().and_then(|first| listed(&WRAPPERS, first)) {
        words = &words[1..];
        while words.first().is_some_and(|word| word.starts_with('-') || word.contains('=')) {
            words = Arguments::default().take(words, with_value);
        }
    }
    words
}

fn command_steps(words: &[String], at: Location, resolved: &dyn Fn(&str) -> String) -> Option<Vec<Step>> {
    let (program, with_value) = listed(&PROGRAMS, words.first()?)?;
    let (mut arguments, mut rest) = (Arguments::default(), &words[1..]);
    while !rest.is_empty() {
        rest = arguments.take(rest, with_value);
    }
    let mode = |bits| Mode { bits, at, declared: Declared::Yes };
    let mut operands = &arguments.operands[..];
    if program == "chmod" {
        let given = operands.split_off_first()?;
        let (mode, keeps) = (mode(chmod(0, given)?), chmod(0o777, given)?);
        let below = operands.iter().filter(|_| arguments.get('R').is_some()).map(|path| resolved(path) + "/**");
        let paths = operands.iter().map(|path| resolved(path)).chain(below);
        return Some(paths.map(|path| Step::Chmod { path, mode, keeps }).collect());
    }
    if program == "mkdir" || program == "install" && arguments.get('d').is_some() {
        // Without a mode, `mkdir -p` may well find the directory there already.
        let given = arguments.get('m').or((program == "install").then_some("755"))?;
        let bits = chmod(if program == "install" { 0 } else { 0o777 }, given)?;
        return Some(operands.iter().map(|path| Step::directory(&resolved(path), bits)).collect());
    }
    let to = resolved(arguments.get('t').or_else(|| operands.split_off_last().copied())?);
    let (mode, keeps) = match (program, arguments.get('m')) {
        ("cp", _) => {
            (mode(0), if arguments.get('p').or(arguments.get('a')).is_some() { 0o777 } else { 0o777 & !UMASK })
        }
        (_, Some(given)) => (mode(chmod(0, given)?), 0),
        (_, None) => (Mode::by_default(INSTALLED, at), 0),
    };
    Some(operands.iter().map(|from| Step::Copy { from: resolved(from), to: to.clone(), mode, keeps }).collect())
}
