//! Calls that Go refuses: of a function that it lacks, or with the wrong number of arguments.

use std::cell::RefCell;
use std::sync::LazyLock;

use renderlint_parser::ast::{CallStyle, Expr, ExprKind, Name};
use renderlint_parser::walk::has_expression;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::Span;
use crate::engine::Engine;
use crate::interpreter::{Call, Interpreter};
use crate::tables::{self, Words};
use crate::tracker::{BadName, Fault, NameKind, Program, Tracker};

/// How many arguments functions take.
pub(crate) struct Arguments(FxHashMap<Name, (usize, Option<usize>)>);

pub(crate) static SPRIG_ARGUMENTS: LazyLock<Arguments> =
    LazyLock::new(|| Arguments::load(include_str!("arguments.toml")));

impl Arguments {
    pub fn load(table: &str) -> Self {
        #[derive(Deserialize)]
        struct Count {
            least: usize,
            most: Option<usize>,
            names: Words,
        }
        let mut rows: FxHashMap<String, Vec<Count>> = tables::load(table);
        let rows = rows.remove("count").unwrap_or_default();
        Self(rows.iter().flat_map(|row| row.names.iter().map(|name| (name.into(), (row.least, row.most)))).collect())
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn names(&self) -> impl Iterator<Item = Name> {
        self.0.keys().cloned()
    }

    /// Go counts the arguments only when it gets to the call.
    pub fn check(&self, interpreter: &Interpreter<'_>, call: &Call) {
        let (given, Some(&(least, most))) = (call.arguments.len(), self.0.get(&call.name)) else { return };
        if given < least || most.is_some_and(|most| given > most) {
            let fault = Fault::Arguments { given, least, most };
            let advice = (given == 0).then(|| "a call that is an argument needs parentheses around it".to_owned());
            interpreter
                .report(BadName { advice, ..BadName::new(NameKind::Function, call.name.clone(), call.spot.at, fault) });
        }
    }
}

/// Reports each function that the engine lacks. Go refuses one when it parses the file, so no branch hides it.
pub(crate) fn check_functions(
    unit: &Tracker<'_>,
    engine: &'static Engine,
    program: &Program,
    advice: fn(&str) -> Option<&str>,
) {
    let has = |name: &str| engine.functions.find(name, CallStyle::Function).is_some();
    for bad in unknown_functions(unit, engine, program, &has) {
        unit.add_bad_name(match advice(&bad.name) {
            Some(advice) => BadName { advice: Some(advice.to_owned()), ..bad },
            None => bad.near(unit, engine.functions.names()),
        });
    }
}

/// `has` tells the functions of the engine.
pub(crate) fn unknown_functions(
    unit: &Tracker<'_>,
    engine: &Engine,
    program: &Program,
    has: &dyn Fn(&str) -> bool,
) -> Vec<BadName> {
    let file = unit.part_of(program.file);
    let search = || {
        let found = RefCell::new(Vec::<(Name, Span)>::new());
        has_expression(&program.template.body, &|expr: &Expr| {
            if let ExprKind::Call(call) = &expr.kind
                && !matches!(call.name.as_str(), "" | "template")
                && !has(&call.name)
            {
                // In a pipeline the function comes after its last argument.
                let start =
                    call.arguments.last().filter(|_| call.style == CallStyle::Filter).map(|piped| piped.span.end);
                let rest = Span { start: start.unwrap_or(expr.span.start), ..expr.span };
                let offset = file.text().get(rest.range()).and_then(|text| text.find(call.name.as_str()));
                let start = offset.map(|offset| rest.range().start + offset);
                let span = start.map_or(expr.span, |start| Span::new(start, start + call.name.len()));
                found.borrow_mut().push((call.name.clone(), span));
            }
            false
        });
        found.into_inner()
    };
    // A file may hold several inline templates.
    let unknown = match program.dialect {
        Some(_) => file.derived((engine.title, program.template.tags.comment_delimiters.clone()), search),
        None => search().into(),
    };
    let undeclared = unknown.iter().filter(|(name, _)| unit.policy.function(name).is_none());
    undeclared
        .map(|(name, span)| BadName::new(NameKind::Function, name.clone(), file.at(*span), Fault::Undefined))
        .collect()
}
