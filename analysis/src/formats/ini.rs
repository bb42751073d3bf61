//! INI files, whose consumers agree on little but the shape of a line.

use super::common::{ANY_READER, BACKSLASH_DOLLAR, Escapes, ONE_LINE, add, keep};
use super::lex::quoting::{Other, Quoting, braced_variable, meant, variable};
use super::lex::settings::{Continuation, Settings, Values, one_line, unwrapped};
use super::lex::{BLANKS, NEXT_LINE, REFUSES, Read, bracketed_len};
use super::{Context, Format, Reading};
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

const MYSQL_IN_DOUBLE: Escapes = &[Escape::backslash("\\\""), Escape::replace("\n", "\\n")];
const MYSQL_IN_SINGLE: Escapes = &[Escape::backslash("\\'"), Escape::replace("\n", "\\n")];

static MYSQL_BARE: Context = Context::new("an unquoted MySQL option", "MySQL", |token, _| mysql(token).into())
    .remedies(&[add('"', MYSQL_IN_DOUBLE)]);
static MYSQL_SINGLE: Context = MYSQL_BARE.variant("a single-quoted MySQL option", &[keep(MYSQL_IN_SINGLE)]);
static MYSQL_DOUBLE: Context = MYSQL_BARE.variant("a double-quoted MySQL option", &[keep(MYSQL_IN_DOUBLE)]);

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
