//! The keys of `renderlint.toml`. Each value checks itself, so that an error has its line.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::str::FromStr;

use renderlint_analysis::{ESCAPE_NAMES, Level, RULES, format_ids, host_ids};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de};

use crate::lines::{LineIndex, Unit};
use crate::suggest;

/// The configuration of renderlint.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = super::FILE_NAME)]
pub struct File {
    /// Report only these rules and families.
    pub select: Option<Vec<Selector>>,
    /// Do not report these rules and families.
    pub ignore: Vec<Selector>,
    /// The level of each finding of a rule or family.
    pub levels: BTreeMap<Selector, LevelName>,
    /// Report every value that is not proven safe.
    pub strict: bool,
    /// The baseline whose findings are not reported.
    pub baseline: Option<String>,
    /// Patterns of files and directories that are not read.
    pub exclude: Vec<Glob>,
    /// Patterns of further files to check as templates.
    pub templates: Vec<Glob>,
    /// Patterns of variables that need no escaping.
    pub safe_variables: Vec<Glob>,
    /// Directories on the target that others cannot enter.
    pub private_directories: Vec<String>,
    /// What is a secret, and what one can hold.
    pub secrets: Secrets,
    /// What the project's own filters and functions escape for.
    pub functions: BTreeMap<String, EscapeName>,
    /// The project's own modules that render templates.
    pub template_modules: Vec<TemplateModule>,
    /// Charts that are installed with values files which nothing in the project names.
    pub environments: Vec<Environment>,
    /// Settings for some files. A later one wins.
    pub overrides: Vec<Override>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Secrets {
    /// Patterns of further names that hold secrets.
    pub names: Vec<Glob>,
    /// Patterns of names that hold no secret.
    pub public_names: Vec<Glob>,
    /// Every character besides letters and digits that generated secrets can hold.
    pub punctuation: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TemplateModule {
    /// The module's name.
    pub name: String,
    /// The argument that names the template.
    pub source: String,
    /// The argument that names the file to write.
    pub destination: String,
    /// The argument that sets the mode. `mode` if left out.
    pub mode: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Environment {
    /// What findings call it.
    pub name: String,
    /// The chart's directory.
    pub chart: String,
    /// Its values files. A later one wins.
    pub values: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Override {
    /// Patterns of the files that this applies to.
    pub paths: Vec<Glob>,
    /// Report only these rules and families.
    pub select: Option<Vec<Selector>>,
    /// Do not report these rules and families.
    #[serde(default)]
    pub ignore: Vec<Selector>,
    /// The level of each finding of a rule or family.
    #[serde(default)]
    pub levels: BTreeMap<Selector, LevelName>,
    /// The format that these templates write.
    pub format: Option<FormatId>,
    /// The tool that renders these templates, where no project does.
    pub host: Option<HostId>,
}

/// Declares a value that is written as a string: the schema's keyword for it, and how it is checked.
macro_rules! checked {
    ($name:ident($inner:ty), $keyword:literal = $value:expr, $check:expr) => {
        #[derive(Clone, PartialEq, Eq, PartialOrd, Ord, JsonSchema)]
        #[schemars(extend($keyword = $value))]
        pub struct $name(#[schemars(with = "String")] pub $inner);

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

const LEVELS: [Level; 3] = [Level::Error, Level::Warning, Level::Note];

checked!(FormatId(String), "enum" = format_ids(), |text| suggest::one_of("format", text, &format_ids()));
checked!(HostId(String), "enum" = host_ids(), |text| suggest::one_of("host", text, &host_ids()));
checked!(EscapeName(String), "enum" = ESCAPE_NAMES, |text| suggest::one_of("escape", text, &ESCAPE_NAMES));
checked!(LevelName(Level), "enum" = LEVELS.map(Level::name), |text| {
    let name = suggest::one_of("level", text, &LEVELS.map(Level::name))?;
    LEVELS.into_iter().find(|level| level.name() == name).ok_or(name)
});
checked!(Glob(String), "pattern" = "^[^!]", |text| match globset::Glob::new(&text) {
    _ if text.is_empty() || text.starts_with('!') => Err("a pattern cannot be empty, or start with `!`".to_owned()),
    Ok(_) => Ok(text),
    Err(error) => Err(format!("`{text}` is no pattern: {}", error.kind())),
});
checked!(Selector(String), "enum" = selector_names(), |text| {
    let known = selector_names().into_iter().find(|name| name.eq_ignore_ascii_case(text.trim()));
    known
        .map(str::to_owned)
        .ok_or_else(|| suggest::unknown("rule or family", &text, selector_names(), "`renderlint explain` lists them."))
});

/// Every family and rule.
fn selector_names() -> Vec<&'static str> {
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
