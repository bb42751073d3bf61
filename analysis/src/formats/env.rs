//! Files of `NAME=value` lines. Docker takes the value as it stands, systemd and dotenv libraries read quotes in
//! their own ways, and a shell runs the line.

use super::common::{ANY_READER, BACKSLASH_DOUBLE, ONE_LINE, add, keep, own};
use super::lex::quoting::{Other, Quoting};
use super::lex::settings::{Continuation, Settings, Values, one_line};
use super::lex::{BLANKS, Read};
use super::{Context, Format, Reading, Remedy, Scan, compose, shell};

/// For a reader that we cannot tell.
pub(super) static ENV: Format = Format::new("env", |text, scan| LINES.scan(&Values::all(&ANY), text, scan));
/// /etc/default and /etc/sysconfig, which a script sources or a unit loads.
pub(super) static DEFAULTS: Format = Format::new("etc-default", scan_defaults);
pub(super) static ENVIRONMENT_FILE: Format = Format::new("environment-file", |text, scan| {
    CONTINUED_LINES.scan(&Values { bare: &UNIT_BARE, single: &UNIT_SINGLE, double: &UNIT_DOUBLE }, text, scan);
});
/// What Docker's `--env-file` and `--label-file` read.
pub(super) static DOCKER: Format =
    Format::new("docker-env", |text, scan| LINES.scan(&Values::all(&VERBATIM), text, scan));

static LINES: Settings = Settings { comments: "#", separators: "=", continuation: Continuation::None };
static CONTINUED_LINES: Settings = Settings { comments: "#;", continuation: Continuation::Backslash, ..LINES };

const IN_SINGLE: &[Remedy] = &[own(shell::AS_WORD), keep(shell::IN_SINGLE)];

pub(super) static ANY: Context = Context::new("a value in an env file", ANY_READER, |token, _| {
    Reading::Either(vec![
        one_line(token).into(),
        dotenv(token).into(),
        systemd(token).into(),
        shell::assigned(token).into(),
    ])
})
.advice(ONE_LINE);
static VERBATIM: Context =
    Context::new("a value in a Docker env or label file", "Docker", |token, _| one_line(token).into()).advice(ONE_LINE);

static UNIT_BARE: Context =
    Context::new("an unquoted value in an EnvironmentFile", "systemd", |token, _| systemd(token).into())
        .remedies(&[own(shell::AS_WORD), add('"', BACKSLASH_DOUBLE)]);
static UNIT_SINGLE: Context = UNIT_BARE.variant("a single-quoted value in an EnvironmentFile", IN_SINGLE);
static UNIT_DOUBLE: Context =
    UNIT_BARE.variant("a double-quoted value in an EnvironmentFile", &[keep(BACKSLASH_DOUBLE)]);

// Each of these remedies is right for both readers.
static BARE: Context = Context::new("an unquoted variable of a defaults file", "the shell or systemd", |token, _| {
    Reading::Either(vec![shell::assigned(token).into(), systemd(token).into()])
})
.remedies(&[own(shell::AS_WORD), add('\'', shell::IN_SINGLE)]);
static SINGLE: Context = BARE.variant("a single-quoted variable of a defaults file", IN_SINGLE);
static DOUBLE: Context =
    BARE.variant("a double-quoted variable of a defaults file", &[own(shell::AS_WORD), keep(shell::IN_DOUBLE)]);

fn scan_defaults(text: &str, scan: &mut Scan) {
    (shell::SHELL.scan)(text, scan);
    let shell::Position { bare, single, double } = &shell::ASSIGNMENT;
    scan.replace_contexts(&[(bare, &BARE), (single, &SINGLE), (double, &DOUBLE)]);
}

/// Quotes count only at the start of the value, and right after other quotes.
fn systemd(token: &str) -> Read<String> {
    const STRINGS: [Quoting; 2] =
        [Quoting::new("'").multiline(), Quoting::new("\"").multiline().backslash("\\\"$`", "\n", Other::Kept)];
    let (mut rest, mut value) = (token.trim_start_matches(BLANKS), String::new());
    while let Some(string) = STRINGS.iter().find_map(|quoting| quoting.take(rest)) {
        string.fault.map_or(Ok(()), Err)?;
        value.push_str(&string.text);
        rest = rest[string.len..].trim_start_matches(BLANKS);
    }
    let bare = Quoting::BARE.backslash("", "\n", Other::Dropped).decode(one_line(&rest.replace("\\\n", ""))?)?;
    Ok(value + &bare)
}

pub(super) fn dotenv(token: &str) -> Read<String> {
    const BARE: Quoting = compose::EXPANDING;
    const STRINGS: [Quoting; 2] = [
        Quoting::new("'").multiline().backslash("'", "", Other::Kept),
        BARE.quoted_by("\"").multiline().backslash("\\\"$", "nrt", Other::Kept),
    ];
    let string = STRINGS.iter().find_map(|quoting| quoting.whole(token));
    string.unwrap_or_else(|| BARE.decode(one_line(token)?.split(" #").next().unwrap_or_default()))
}
