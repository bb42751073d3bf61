//! What each function does to a value's facts. A row says only what changes: all else passes through.

use renderlint_parser::ast::CallStyle;
use rustc_hash::FxHashMap;

use crate::escape::Escape;
use crate::evidence::Evidence;
use crate::interpreter::{Call, Interpreter};
use crate::value::{Alphabet, Kind, Source};

#[derive(Clone)]
pub(crate) enum Effect {
    /// Gives its subject.
    Pass,
    /// Gives an unknown value derived from all arguments.
    Returns(Kind),
    Escapes(Escape),
    Runs(fn(&mut Interpreter<'_>, &Call) -> crate::value::Value),
}

#[derive(Clone)]
pub(crate) struct Row {
    names: &'static str,
    style: Option<CallStyle>,
    pub effect: Effect,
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
    pub names_type: bool,
}

/// A function in any style but a test. `names` are its aliases, with spaces between.
pub(crate) fn row(names: &'static str) -> Row {
    Row {
        names,
        style: None,
        effect: Effect::Pass,
        alphabet: None,
        reads: None,
        expected: false,
        secret: None,
        ends_secrecy: false,
        ends_order: false,
        subject_last: false,
        mutates: false,
        is_switch: false,
        names_type: false,
    }
}

pub(crate) fn filter(names: &'static str) -> Row {
    Row { style: Some(CallStyle::Filter), ..row(names) }
}

pub(crate) fn function(names: &'static str) -> Row {
    Row { style: Some(CallStyle::Function), ..row(names) }
}

pub(crate) fn method(names: &'static str) -> Row {
    Row { style: Some(CallStyle::Method), ..row(names) }
}

pub(crate) fn test(names: &'static str) -> Row {
    Row { style: Some(CallStyle::Test), ..row(names) }.returns(Kind::Bool).ends_order()
}

impl Row {
    pub fn returns(self, kind: Kind) -> Self {
        Self { effect: Effect::Returns(kind), ..self }
    }

    pub fn escapes(self, escape: Escape) -> Self {
        Self { effect: Effect::Escapes(escape), ..self }
    }

    pub fn runs(self, run: fn(&mut Interpreter<'_>, &Call) -> crate::value::Value) -> Self {
        Self { effect: Effect::Runs(run), ..self }
    }

    /// Gives unknown text of this alphabet.
    pub fn spells(self, alphabet: Alphabet) -> Self {
        Self { alphabet: Some(alphabet), ..self.returns(Kind::Text) }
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
        Self { names_type: true, ..self }
    }

    /// It declares its subject a switch, so a condition on it shows nothing more, and narrowing can be saved.
    pub fn switch(self) -> Self {
        Self { is_switch: true, ..self }
    }
}

pub(crate) struct Table {
    rows: Vec<Row>,
    by_name: FxHashMap<&'static str, Vec<usize>>,
    /// Dropped from a name that is not found, such as `ansible.builtin.`.
    prefixes: &'static [&'static str],
}

impl Table {
    /// A later row hides an earlier one.
    pub fn new(rows: impl IntoIterator<Item = Row>, prefixes: &'static [&'static str]) -> Self {
        let rows: Vec<Row> = rows.into_iter().collect();
        let mut by_name: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        for (index, row) in rows.iter().enumerate() {
            row.names.split_whitespace().for_each(|name| by_name.entry(name).or_default().push(index));
        }
        Self { rows, by_name, prefixes }
    }

    pub fn find(&self, name: &str, style: CallStyle) -> Option<&Row> {
        let exact = |name: &str| {
            let mut rows = self.by_name.get(name)?.iter().rev().map(|&index| &self.rows[index]);
            rows.find(|row| row.style.map_or(style != CallStyle::Test, |own| own == style))
        };
        exact(name).or_else(|| self.prefixes.iter().find_map(|prefix| exact(name.strip_prefix(prefix)?)))
    }
}
