//! What each function does to a value's facts. A row says only what changes: all else passes through.
//!
//! The builders have many hundreds of callers that run once, so inlining them would only slow the build.

use std::borrow::Cow;

use renderlint_parser::ast::{CallStyle, Name};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use smol_str::SmolStr;

use super::Description;
use crate::escape::Escape;
use crate::evidence::Evidence;
use crate::interpreter::{Call, Interpreter};
use crate::tables;
use crate::value::{Alphabet, Kind, Source};

#[derive(Clone, Default)]
pub(crate) enum Effect {
    /// Gives its subject.
    #[default]
    Pass,
    /// Gives an unknown value derived from all arguments.
    Returns(Kind),
    /// Gives this value, whatever the arguments.
    Gives(Box<Description>),
    Escapes(Escape),
    Runs(fn(&mut Interpreter<'_>, &Call) -> crate::value::Value),
}

/// Works out a call for a preview, with its arguments as they are written. `None` leaves it to the effect.
pub(crate) type Compute = fn(&mut Interpreter<'_>, &Call) -> Option<crate::value::Value>;

#[derive(Clone, Default)]
pub(crate) struct Row {
    names: Cow<'static, str>,
    style: Option<CallStyle>,
    pub effect: Effect,
    pub compute: Option<Compute>,
    pub alphabet: Option<Alphabet>,
    pub reads: Option<Source>,
    pub expected: bool,
    /// Why the result is a secret.
    pub secret: Option<Evidence>,
    pub ends_secrecy: bool,
    pub ends_order: bool,
    pub subject_last: bool,
    pub mutates: bool,
    pub is_switch: bool,
    pub chooses: bool,
    pub names_type: Option<&'static str>,
    pub converts: bool,
}

/// A function in any style but a test. `names` are its aliases, with spaces between.
#[inline(never)]
pub(crate) fn row(names: &'static str) -> Row {
    Row { names: names.into(), ..Row::default() }
}

#[inline(never)]
pub(crate) fn filter(names: &'static str) -> Row {
    Row { style: Some(CallStyle::Filter), ..row(names) }
}

#[inline(never)]
pub(crate) fn function(names: &'static str) -> Row {
    Row { style: Some(CallStyle::Function), ..row(names) }
}

#[inline(never)]
pub(crate) fn method(names: &'static str) -> Row {
    Row { style: Some(CallStyle::Method), ..row(names) }
}

#[inline(never)]
pub(crate) fn test(names: &'static str) -> Row {
    Row { style: Some(CallStyle::Test), ..row(names) }.returns(Kind::Bool).ends_order()
}

/// A `functions.toml`: the functions of which only the signature is known, by the style of their calls.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Signatures {
    any: Vec<Signature>,
    function: Vec<Signature>,
    filter: Vec<Signature>,
    method: Vec<Signature>,
    test: Vec<Signature>,
}

/// Each field means what the `Effect`, or the method of `Row`, of its name does.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Signature {
    names: String,
    returns: Option<Kind>,
    spells: Option<String>,
    gives: Option<Box<Description>>,
    reads: Option<Source>,
    expected: bool,
    secret: Option<Evidence>,
    ends_secrecy: bool,
    ends_order: bool,
}

/// The rows of a `functions.toml`.
pub(crate) fn signatures(table: &str) -> Vec<Row> {
    let all: Signatures = tables::load(table);
    let blanks = [row, function, filter, method, test].map(|style| style(""));
    let styles = [all.any, all.function, all.filter, all.method, all.test].into_iter().zip(blanks);
    styles.flat_map(|(listed, blank)| listed.into_iter().map(move |it| it.fill(blank.clone()))).collect()
}

impl Signature {
    fn fill(self, blank: Row) -> Row {
        let Self { reads, expected, secret, ends_secrecy, .. } = self;
        let ends_order = self.ends_order || blank.ends_order;
        let row = Row { names: self.names.into(), reads, expected, secret, ends_secrecy, ends_order, ..blank };
        match (self.returns, self.spells, self.gives) {
            (Some(kind), ..) => row.returns(kind),
            (_, Some(punctuation), _) => row.spells(Alphabet::Only(punctuation.into())),
            (.., Some(value)) => Row { effect: Effect::Gives(value), ..row },
            _ => row,
        }
    }
}

impl Row {
    #[inline(never)]
    pub fn returns(self, kind: Kind) -> Self {
        Self { effect: Effect::Returns(kind), ..self }
    }

    #[inline(never)]
    pub fn escapes(self, escape: Escape) -> Self {
        Self { effect: Effect::Escapes(escape), ..self }
    }

    #[inline(never)]
    pub fn runs(self, run: fn(&mut Interpreter<'_>, &Call) -> crate::value::Value) -> Self {
        Self { effect: Effect::Runs(run), ..self }
    }

    /// Gives unknown text of this alphabet.
    #[inline(never)]
    pub fn spells(self, alphabet: Alphabet) -> Self {
        Self { alphabet: Some(alphabet), ..self.returns(Kind::Text) }
    }

    pub fn computed_by(self, compute: Compute) -> Self {
        Self { compute: Some(compute), ..self }
    }

    pub fn reads(self, source: Source) -> Self {
        Self { reads: Some(source), ..self }
    }

    /// Its read is the host's purpose.
    pub fn expected(self) -> Self {
        Self { expected: true, ..self }
    }

    pub fn secret(self, why: Evidence) -> Self {
        Self { secret: Some(why), ..self }
    }

    pub fn ends_secrecy(self) -> Self {
        Self { ends_secrecy: true, ..self }
    }

    /// The result does not depend on the order of its input: a sort, a count, a membership test.
    pub fn ends_order(self) -> Self {
        Self { ends_order: true, ..self }
    }

    /// The subject is written last, as in Go. The effect still finds it first.
    pub fn subject_last(self) -> Self {
        Self { subject_last: true, ..self }
    }

    /// The result also replaces the variable that the subject came from.
    pub fn mutates(self) -> Self {
        Self { mutates: true, ..self }
    }

    /// It gives its subject's type, so a condition on the result is one on the subject.
    pub fn naming_type(self) -> Self {
        self.naming_type_with("")
    }

    /// The same, where this format is the first argument.
    pub fn naming_type_with(self, format: &'static str) -> Self {
        Self { names_type: Some(format), ..self }
    }

    /// It gives its subject in another form, so a question of the result is one of the subject.
    pub fn converts(self) -> Self {
        Self { converts: true, ..self }
    }

    /// It declares its subject a switch, so a condition on it shows nothing more, and narrowing can be saved.
    pub fn switch(self) -> Self {
        Self { is_switch: true, ..self }
    }

    /// Its subject is a condition, which picks the first or the second of its other arguments.
    pub fn chooses(self) -> Self {
        Self { chooses: true, ..self }
    }
}

pub(crate) struct Table {
    rows: Vec<Row>,
    by_name: FxHashMap<SmolStr, Vec<usize>>,
    /// Dropped from a name that is not found, such as `ansible.builtin.`.
    prefixes: &'static [&'static str],
}

impl Table {
    /// A later row hides an earlier one.
    pub fn new(rows: impl IntoIterator<Item = Row>, prefixes: &'static [&'static str]) -> Self {
        let rows: Vec<Row> = rows.into_iter().collect();
        let mut by_name: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        for (index, row) in rows.iter().enumerate() {
            row.names.split_whitespace().for_each(|name| by_name.entry(name.into()).or_default().push(index));
        }
        Self { rows, by_name, prefixes }
    }

    pub fn names(&self) -> impl Iterator<Item = Name> {
        self.by_name.keys().cloned()
    }

    /// The names that are only called as methods.
    pub fn methods(&self) -> impl Iterator<Item = Name> {
        let is_method = |row: &Row| row.style == Some(CallStyle::Method);
        self.names().filter(move |name| self.find(name, CallStyle::Method).is_some_and(is_method))
    }

    pub fn find(&self, name: &str, style: CallStyle) -> Option<&Row> {
        let exact = |name: &str| {
            let mut rows = self.by_name.get(name)?.iter().rev().map(|&index| &self.rows[index]);
            rows.find(|row| row.style.map_or(style != CallStyle::Test, |own| own == style))
        };
        exact(name).or_else(|| self.prefixes.iter().find_map(|prefix| exact(name.strip_prefix(prefix)?)))
    }
}

#[cfg(test)]
mod tests {
    use std::path::{Path, PathBuf};

    fn tables_below(path: PathBuf) -> Vec<PathBuf> {
        match path.read_dir() {
            Ok(entries) => entries.flat_map(|entry| tables_below(entry.unwrap().path())).collect(),
            Err(_) => Vec::from_iter(path.ends_with("functions.toml").then_some(path)),
        }
    }

    #[test]
    fn each_table_of_signatures_loads_and_has_a_name_once_for_a_style() {
        let tables = tables_below(Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
        assert!(!tables.is_empty());
        for path in tables {
            let table = super::Table::new(super::signatures(&std::fs::read_to_string(&path).unwrap()), &[]);
            for (name, rows) in &table.by_name {
                let style = |row: &usize| table.rows[*row].style;
                let is_first = |row: &usize| rows.iter().find(|other| style(other) == style(row)) == Some(row);
                assert!(rows.iter().all(is_first), "{name} in {}", path.display());
            }
        }
    }
}
