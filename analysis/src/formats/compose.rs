//! Docker Compose, which expands `$name` in the values of its YAML and of its `.env` file.

use super::common::{Escapes, TO_JSON, add, keep, own};
use super::lex::Read;
use super::lex::quoting::{Quoting, variable};
use super::place::Place;
use super::yaml::outline::Outline;
use super::{Context, Format, Reading, Remedy, env, yaml};
use crate::escape::Escape;

pub(super) static COMPOSE: Format =
    Format::new("compose", |text, scan| yaml::land(text, &Outline::of(text), &yaml::COMPOSE_YAML, scan));
pub(crate) static COMPOSE_ENV: Format = Format::new("compose-env", |text, scan| {
    (env::ENV.scan)(text, scan);
    for landing in scan.landings.iter_mut().filter(|landing| std::ptr::eq(landing.context, &env::ANY)) {
        let quote = text[landing.token.clone()].chars().next();
        landing.quoted = matches!(quote, Some('"' | '\'')).then(|| landing.token.clone());
        landing.context = if quote == Some('"') { &IN_DOUBLE_QUOTES } else { &IN_ENV };
    }
});
/// One string of a Compose file that a serialiser writes.
pub(crate) static COMPOSE_VALUE: Format =
    Format::new("compose-value", |text, scan| Place::new(&VALUE, 0..text.len()).land(text, scan));

const DOUBLE_DOLLAR: Escape = Escape::replace("$", "$$");
pub(super) const DOUBLED: Escapes = &[DOUBLE_DOLLAR];
const BACKSLASHED: Escapes = &[Escape::backslash("\\\""), DOUBLE_DOLLAR];
const AS_JSON: Escapes = &[DOUBLE_DOLLAR, Escape::JSON];
const AS_QUOTED: Escapes = &[DOUBLE_DOLLAR, Escape::Quoted];
const IN_JSON: Escapes = &[DOUBLE_DOLLAR, Escape::JSON, Escape::Unwrap];

/// For a scalar of the YAML.
pub(super) const REMEDIES: &[Remedy] = &[own(TO_JSON), own(AS_JSON), own(AS_QUOTED), keep(IN_JSON)];

static VALUE: Context =
    Context::new("a value of a Compose file", "Compose", |token, _| expanded(token).into()).remedies(&[keep(DOUBLED)]);
static IN_ENV: Context =
    Context::new("a value in Compose's `.env` file", "Compose", |token, _| env::dotenv(token).into())
        .remedies(&[add('"', BACKSLASHED)]);
static IN_DOUBLE_QUOTES: Context =
    IN_ENV.variant("a double-quoted value in Compose's `.env` file", &[keep(BACKSLASHED)]);

/// Text in which `$$` is a dollar sign, and a variable reads as nothing.
pub(super) const EXPANDING: Quoting =
    Quoting::BARE.expands(|text| if text.starts_with("$$") { Some(Ok((2, "$"))) } else { variable(text) });

fn expanded(text: &str) -> Read<String> {
    EXPANDING.multiline().decode(text)
}

/// What Compose makes of a scalar that YAML has read.
pub(super) fn interpolated(reading: Reading) -> Reading {
    match reading {
        Reading::Text(text) => expanded(&text).into(),
        other => other,
    }
}
