//! A Go template that no tool is known to render.

use std::sync::LazyLock;

use renderlint_parser::Source;
use renderlint_parser::ast::{Expr, ExprKind};
use renderlint_parser::go::{self, Options};
use renderlint_parser::walk::has_expression;

use super::Host;
use crate::engine::{Engine, Table};
use crate::interpreter::{Call, Interpreter, Scope};
use crate::libraries::go::{GoFixSyntax, Named, engine, program, render, rows};
use crate::paths::{file_name, has_extension};
use crate::site::{Sink, Site};
use crate::unit::Unit;
use crate::value::{Kind, Value};
use crate::{File, FileId};

pub(super) static HOST: Host = Host {
    id: "go",
    marks: &[],
    templates: &[],
    sources: &[],
    definitions: &[],
    load: |_| Vec::new(),
    recognises,
    analyse_alone,
};

/// Many programs add Sprig, so its functions are understood. A fix uses only Go's own.
static ENGINE: Engine = engine(
    "go",
    "Go",
    LazyLock::new(|| Table::new(rows(), &[])),
    &GoFixSyntax { name: |name| matches!(name, "printf" | "print" | "urlquery" | "html").then_some(name) },
);

/// Whether it reads the dot, as no other dialect does.
pub(super) fn is_go(file: &File) -> bool {
    let is_dot = |expr: &Expr| matches!(&expr.kind, ExprKind::Name(name) if name == go::DOT || name == go::ROOT);
    has_expression(&go::parse(Source::file(file.text()), &Options::default()).body, &is_dot)
}

fn recognises(file: &File, named: bool) -> Option<u8> {
    let (inner, _) = file_name(file.path()).rsplit_once('.')?;
    // `html/template` escapes by itself.
    let is_marked = has_extension(file.path(), super::ANY_TEMPLATE) && !has_extension(inner, &["html", "htm"]);
    (named && is_marked && is_go(file)).then_some(40)
}

struct Definitions(Named);

impl Scope for Definitions {
    fn call(&self, interpreter: &mut Interpreter<'_>, call: &Call) -> Option<Value> {
        (call.name == "template").then(|| self.0.call(interpreter, call))
    }
}

fn analyse_alone(unit: &Unit<'_>, file: FileId) {
    let Some(program) = program(unit, file, &Options::default()) else { return };
    let mut scope = Definitions(Named::default());
    scope.0.add(None, &program);
    let output = render(&Interpreter::new(unit, &ENGINE, &scope, file), &program, &Value::data(Kind::Map));
    unit.add_site(Site { template: Some(file), ..Site::new(&ENGINE, output, Sink::Unknown) });
}
