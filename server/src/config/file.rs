//! The keys of `renderlint.toml`. Each value checks itself, so that an error has its line.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::str::FromStr;

use renderlint_analysis::{ESCAPE_NAMES, Level, RULES, format_ids, host_ids};
use serde::{Deserialize, Deserializer, de};

use crate::lines::{LineIndex, Unit};
use crate::suggest;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct File {
    pub select: Option<Vec<Selector>>,
    pub ignore: Vec<Selector>,
    pub levels: BTreeMap<Selector, LevelName>,
    pub strict: bool,
    pub exclude: Vec<Glob>,
    pub templates: Vec<Glob>,
    pub safe_variables: Vec<Glob>,
    pub private_directories: Vec<String>,
    pub secrets: Secrets,
    pub functions: BTreeMap<String, EscapeName>,
    pub template_modules: Vec<TemplateModule>,
    pub overrides: Vec<Override>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Secrets {
    pub names: Vec<Glob>,
    pub public_names: Vec<Glob>,
    pub punctuation: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TemplateModule {
    pub name: String,
    pub source: String,
    pub destination: String,
    pub mode: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Override {
    pub paths: Vec<Glob>,
    pub select: Option<Vec<Selector>>,
    #[serde(default)]
    pub ignore: Vec<Selector>,
    #[serde(default)]
    pub levels: BTreeMap<Selector, LevelName>,
    pub format: Option<FormatId>,
    pub host: Option<HostId>,
}

/// Declares a value that is written as a string, and how that is checked.
macro_rules! checked {
    ($name:ident($inner:ty), $check:expr) => {
        #[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
        pub struct $name(pub $inner);

        impl FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                let check: fn(String) -> Result<$inner, String> = $check;
                check(text.to_owned()).map(Self)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_str(Parsed(PhantomData))
            }
        }
    };
}

/// An error from inside a visitor gets the place of the string. One from `try_from` would get that of its list.
struct Parsed<T>(PhantomData<T>);

impl<T: FromStr<Err = String>> de::Visitor<'_> for Parsed<T> {
    type Value = T;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        text.parse().map_err(E::custom)
    }
}

pub const LEVELS: [Level; 3] = [Level::Error, Level::Warning, Level::Note];

checked!(FormatId(String), |text| suggest::one_of("format", text, &format_ids()));
checked!(HostId(String), |text| suggest::one_of("host", text, &host_ids()));
checked!(EscapeName(String), |text| suggest::one_of("escape", text, &ESCAPE_NAMES));
checked!(LevelName(Level), |text| {
    let name = suggest::one_of("level", text, &LEVELS.map(Level::name))?;
    LEVELS.into_iter().find(|level| level.name() == name).ok_or(name)
});
checked!(Glob(String), |text| match globset::Glob::new(&text) {
    _ if text.is_empty() || text.starts_with('!') => Err("a pattern cannot be empty, or start with `!`".to_owned()),
    Ok(_) => Ok(text),
    Err(error) => Err(format!("`{text}` is no pattern: {}", error.kind())),
});
checked!(Selector(String), |text| {
    let known = selector_names().into_iter().find(|name| name.eq_ignore_ascii_case(text.trim()));
    known
        .map(str::to_owned)
        .ok_or_else(|| suggest::unknown("rule or family", &text, selector_names(), "`renderlint explain` lists them."))
});

/// Every family and rule.
pub fn selector_names() -> Vec<&'static str> {
    let mut names: Vec<_> = RULES.iter().flat_map(|rule| [rule.family.name(), rule.name]).collect();
    names.sort_unstable();
    names.dedup();
    names
}

/// The error starts with the line and column.
pub fn parse(text: &str) -> Result<File, String> {
    toml::from_str(text).map_err(|error| {
        let at = LineIndex::new(text).position(error.span().unwrap_or_default().start, Unit::Char);
        format!("{}:{}: {}", at.line + 1, at.column + 1, reworded(error.message()))
    })
}

/// Serde writes "unknown field `a`, expected one of `b`, `c`".
fn reworded(message: &str) -> String {
    let Some((key, known)) = message.strip_prefix("unknown field `").and_then(|rest| rest.rsplit_once("`, expected"))
    else {
        return message.to_owned();
    };
    let known: Vec<&str> = known.split('`').skip(1).step_by(2).collect();
    suggest::unknown("key", key, known.iter().copied(), &format!("The choices are {}.", known.join(", ")))
}
