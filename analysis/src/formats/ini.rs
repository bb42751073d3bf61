//! INI files, whose consumers agree on little but the shape of a line.

use super::common::{ANY_READER, BACKSLASH_DOLLAR, Escapes, ONE_LINE, add, keep};
use super::lex::quoting::{Other, Quoting, braced_variable, meant, variable};
use super::lex::settings::{Continuation, Settings, Values, one_line, unwrapped};
use super::lex::{BLANKS, JOINS_LINES, NEXT_LINE, OPEN_QUOTE, REFUSES, Read, bracketed_len};
use super::{Context, Format, Reading, Remedy};
use crate::escape::Escape;

static LINES: Settings = Settings { comments: "#;", separators: "=", continuation: Continuation::Indent };
static PYTHON_LINES: Settings = Settings { separators: "=:", ..LINES };
static FLAT_LINES: Settings = Settings { continuation: Continuation::None, ..LINES };

pub(super) static INI: Format = Format::new("ini", |text, scan| LINES.scan(&Values::all(&ANY), text, scan));

static ANY: Context = Context::new("an INI value", ANY_READER, |token, _| {
    let verbatim = continued(token);
    let unquoted = verbatim.as_deref().map(unwrapped).map_err(|fault| *fault).into();
    Reading::Either(vec![verbatim.into(), unquoted, configparser(token).into(), mysql(token).into(), php(token).into()])
})
.advice(ONE_LINE);

/// A value whose later lines are indented.
fn continued(token: &str) -> Read<String> {
    let lines = || token.trim_ascii_end().split(['\n', '\r']);
    if lines().skip(1).any(|line| !line.is_empty() && !line.starts_with(BLANKS)) {
        return Err(NEXT_LINE);
    }
    Ok(lines().map(str::trim_ascii).collect::<Vec<_>>().join("\n"))
}

// Python's configparser, with its default interpolation.

pub(super) static CONFIGPARSER: Format =
    Format::new("configparser", |text, scan| PYTHON_LINES.scan(&Values::all(&INTERPOLATED), text, scan))
        .broken_by_bom("configparser finds no section header on the first line");

const DOUBLE_PERCENT: Escapes = &[Escape::replace("%", "%%")];

static INTERPOLATED: Context =
    Context::new("a configparser value", "configparser", |token, _| configparser(token).into())
        .remedies(&[keep(DOUBLE_PERCENT)])
        .advice(ONE_LINE);

fn configparser(token: &str) -> Read<String> {
    const PERCENT: Quoting = Quoting::BARE.multiline().expands(|text| {
        let rest = text.strip_prefix('%')?;
        let reference = rest.starts_with('(').then(|| bracketed_len(rest, b'(', b')')).flatten();
        Some(match reference {
            // A reference to another option is meant.
            Some(length) if rest[length..].starts_with('s') => Ok((length + 2, &text[..length + 2])),
            _ if rest.starts_with('%') => Ok((2, "%")),
            _ => Err("refuses the `%` when the value is read"),
        })
    });
    PERCENT.decode(&continued(token)?)
}

// OpenStack's oslo.config, which drops quotes around a value and replaces `$name` with another option.

pub(super) static OSLO: Format =
    Format::new("oslo-config", |text, scan| PYTHON_LINES.scan(&Values::all(&OSLO_VALUE), text, scan));

const DOUBLE_DOLLAR: Escapes = &[Escape::replace("$", "$$")];

static OSLO_VALUE: Context = Context::new("an oslo.config value", "oslo.config", |token, _| {
    const DOLLAR: Quoting = Quoting::BARE.multiline().expands(|text| {
        if text.starts_with("$$") || text.starts_with("\\$") {
            Some(Ok((2, "$")))
        } else {
            Some(variable(text)?.and_then(|(length, _)| match meant(&text[..length]) {
                (_, "") => Err("takes what follows the `$` for the name of another option"),
                reference => Ok(reference),
            }))
        }
    });
    continued(token).and_then(|value| DOLLAR.decode(unwrapped(&value))).into()
})
.remedies(&[keep(DOUBLE_DOLLAR)])
.advice(ONE_LINE);

// MySQL's and MariaDB's option files.

pub(super) static MYSQL: Format = Format::new("mysql-options", |text, scan| {
    FLAT_LINES.scan(&Values { bare: &MYSQL_BARE, single: &MYSQL_SINGLE, double: &MYSQL_DOUBLE }, text, scan);
});

const IN_DOUBLE: Escapes = &[Escape::backslash("\\\""), Escape::replace("\n", "\\n")];
const MYSQL_IN_SINGLE: Escapes = &[Escape::backslash("\\'"), Escape::replace("\n", "\\n")];

static MYSQL_BARE: Context =
    Context::new("an unquoted MySQL option", "MySQL", |token, _| mysql(token).into()).remedies(&[add('"', IN_DOUBLE)]);
static MYSQL_SINGLE: Context = MYSQL_BARE.variant("a single-quoted MySQL option", &[keep(MYSQL_IN_SINGLE)]);
static MYSQL_DOUBLE: Context = MYSQL_BARE.variant("a double-quoted MySQL option", &[keep(IN_DOUBLE)]);

/// It cuts a comment that is outside quotes, then drops the outer quotes, then decodes.
fn mysql(token: &str) -> Read<String> {
    let line = one_line(token)?;
    let (mut quote, mut escaped) = (None, false);
    let comment = line.bytes().position(|byte| {
        if matches!(byte, b'"' | b'\'') && !escaped {
            quote = if quote == Some(byte) { None } else { quote.or(Some(byte)) };
        }
        escaped = quote.is_some() && byte == b'\\' && !escaped;
        quote.is_none() && byte == b'#'
    });
    let value = unwrapped(line[..comment.unwrap_or(line.len())].trim_ascii_end());
    Quoting::BARE.backslash("\\\"'", "ntrbs", Other::Kept).decode(value)
}

// PHP's own INI files.

pub(super) static PHP_INI: Format = Format::new("php-ini", |text, scan| {
    FLAT_LINES.scan(&Values { bare: &PHP_BARE, single: &PHP_SINGLE, double: &PHP_DOUBLE }, text, scan);
});

static PHP_BARE: Context = Context::new("an unquoted value of a PHP INI file", "PHP", |token, _| php(token).into())
    .remedies(&[add('"', BACKSLASH_DOLLAR)]);
static PHP_SINGLE: Context = PHP_BARE.variant("a single-quoted value of a PHP INI file", &[add('"', BACKSLASH_DOLLAR)]);
static PHP_DOUBLE: Context = PHP_BARE.variant("a double-quoted value of a PHP INI file", &[keep(BACKSLASH_DOLLAR)]);

fn php(token: &str) -> Read<String> {
    const BARE: Quoting = Quoting::BARE.expands(braced_variable);
    const STRINGS: [Quoting; 2] =
        [BARE.quoted_by("\"").multiline().backslash("\\\"$", "", Other::Kept), Quoting::new("'").multiline()];
    const KEYWORDS: [&str; 8] = ["on", "off", "yes", "no", "true", "false", "none", "null"];
    let is_keyword = |word: &str| KEYWORDS.iter().any(|keyword| word.eq_ignore_ascii_case(keyword));
    let is_constant = |word: &str| word.starts_with("E_") || word.bytes().all(|byte| byte.is_ascii_digit());

    let mut rest = token.trim_ascii();
    // A switch, or an expression such as `E_ALL & ~E_NOTICE`, is meant.
    if is_keyword(rest) || (rest.contains("E_") && rest.split([' ', '&', '|', '^', '~', '(', ')']).all(is_constant)) {
        return Ok(rest.to_owned());
    }
    let mut value = String::new();
    while !rest.is_empty() && !rest.starts_with(';') {
        if let Some(string) = STRINGS.iter().find_map(|quoting| quoting.take(rest)) {
            // For the sake of "C:\dir\", a quote at the end of the line closes the string in any case.
            if !string.closed && rest.starts_with('"') && rest.ends_with("\\\"") {
                return Ok(value + string.text.strip_suffix('"').unwrap_or(&string.text) + "\\");
            }
            string.fault.map_or(Ok(()), Err)?;
            value.push_str(&string.text);
            rest = rest[string.len..].trim_start_matches(BLANKS);
            continue;
        }
        let (run, after) = rest.split_at(rest.find(['"', '\'', ';']).unwrap_or(rest.len()));
        if run.contains(['\n', '\r']) {
            return Err(NEXT_LINE);
        } else if run.contains(['=', '(', ')']) || run.split(BLANKS).any(is_keyword) {
            return Err(REFUSES);
        } else if run.contains(['&', '|', '^', '~', '!']) {
            return Err("takes it for arithmetic, or refuses the file");
        }
        value.push_str(&BARE.decode(run.trim_ascii_end())?);
        rest = after;
    }
    Ok(value)
}

// The go-ini library, with which Grafana and Gitea read their settings.

pub(super) static GO_INI: Format = Format::new("go-ini", |text, scan| {
    FLAT_LINES.scan(&Values { bare: &GO_BARE, single: &GO_QUOTED, double: &GO_QUOTED }, text, scan);
});

const IN_BACKTICKS: &[Remedy] = &[add('`', &[])];

static GO_BARE: Context =
    Context::new("a go-ini value", "go-ini", |token, _| go_ini(token).into()).remedies(IN_BACKTICKS).advice(ONE_LINE);
static GO_QUOTED: Context = GO_BARE.variant("a quoted go-ini value", IN_BACKTICKS);

/// Only backticks and triple quotes hide a comment sign. Other quotes are dropped after the comment is cut.
fn go_ini(token: &str) -> Read<&str> {
    let token = token.trim_ascii_start();
    if let Some((quote, rest)) = ["\"\"\"", "`"].iter().find_map(|quote| Some((quote, token.strip_prefix(quote)?))) {
        return rest.rsplit_once(quote).map(|(inside, _)| inside).ok_or(OPEN_QUOTE);
    }
    let line = one_line(token)?;
    if line.ends_with('\\') {
        return Err(JOINS_LINES);
    }
    let value = line.split(['#', ';']).next().unwrap_or_default().trim_ascii_end();
    let inside = unwrapped(value);
    Ok(if value.chars().next().is_some_and(|quote| inside.contains(quote)) { value } else { inside })
}

// Git's own files, and those of programs that use JGit, such as Gerrit.

pub(super) static GIT_CONFIG: Format = Format::new("git-config", |text, scan| {
    FLAT_LINES.scan(&Values { bare: &GIT_BARE, single: &GIT_BARE, double: &GIT_QUOTED }, text, scan);
});

static GIT_BARE: Context =
    Context::new("an unquoted git-config value", "Git", |token, _| git(token).into()).remedies(&[add('"', IN_DOUBLE)]);
static GIT_QUOTED: Context = GIT_BARE.variant("a quoted git-config value", &[keep(IN_DOUBLE)]);

fn git(token: &str) -> Read<String> {
    let (mut value, mut is_quoted, mut characters) = (String::new(), false, one_line(token)?.chars());
    while let Some(character) = characters.next() {
        match character {
            '"' => is_quoted = !is_quoted,
            '#' | ';' if !is_quoted => return Err("takes the rest of the line for a comment"),
            '\\' => value.push(match characters.next().ok_or(JOINS_LINES)? {
                'n' => '\n',
                't' => '\t',
                'b' => '\u{8}',
                escaped @ ('"' | '\\') => escaped,
                _ => return Err(REFUSES),
            }),
            _ => value.push(character),
        }
    }
    if is_quoted { Err(OPEN_QUOTE) } else { Ok(value) }
}
