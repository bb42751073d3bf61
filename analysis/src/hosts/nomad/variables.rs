//! HCL's side: a file's `variable` and `locals` blocks, and the files that it reads.

use std::sync::Arc;

use renderlint_parser::Source;
use renderlint_parser::ast::{Expr, ExprKind, Name};
use renderlint_parser::hcl::{self, Block, Body, Document};

use crate::hosts::memo::Memo;
use crate::interpreter::{Call, Interpreter, Scope};
use crate::libraries::hcl::{Constraint, ENGINE};
use crate::libraries::operations::outside;
use crate::resources::consul::stanza;
use crate::tracker::Tracker;
use crate::unit::Unit;
use crate::value::{Kind, Spot, Standing, Value};
use crate::{FileId, Location, Span};

pub(super) fn document(unit: &Tracker<'_>, file: FileId) -> Arc<Document> {
    let file = unit.file(file);
    file.derived((), || hcl::parse(Source::file(file.text())))
}

pub(super) struct Variables<'a> {
    unit: &'a Unit<'a>,
    file: FileId,
    body: &'a Body,
    /// Each that has been asked for. One that refers to itself finds an unknown value.
    known: Memo<(bool, Name)>,
}

impl<'a> Variables<'a> {
    pub fn new(unit: &'a Unit<'a>, file: FileId, body: &'a Body) -> Self {
        Self { unit, file, body, known: Memo::default() }
    }

    pub fn evaluate(&self, expr: &Expr) -> Value {
        let value = self.unit.nested(Location { file: self.file, span: expr.span }, || {
            Interpreter::new(self.unit, &ENGINE, self, self.file).expression(expr)
        });
        value.unwrap_or_else(|| Value::unknown(Kind::Any))
    }

    /// Every `variable`, as a map.
    pub fn all(&self) -> Value {
        let entry = |block: &Block| {
            let name = block.labels.first()?;
            Some((name.clone(), self.declared(block).into_input(name).named(name, None, self.unit.policy)))
        };
        Value::map(self.body.blocks("variable").filter_map(entry).collect(), None)
    }

    fn declared(&self, block: &Block) -> Value {
        let kind = match block.body.attribute("type").map(|attribute| &attribute.value.kind) {
            Some(ExprKind::Name(name)) if name == "string" => Kind::Text,
            Some(ExprKind::Name(name)) if name == "number" => Kind::Number,
            Some(ExprKind::Name(name)) if name == "bool" => Kind::Bool,
            Some(ExprKind::Call(call)) if matches!(call.name.as_str(), "list" | "set" | "tuple") => Kind::List,
            Some(ExprKind::Call(_)) => Kind::Map,
            _ => Kind::Any,
        };
        let default = block.body.attribute("default").map(|default| self.evaluate(&default.value));
        // A default is converted to the declared type.
        let default = default.filter(|value| kind == Kind::Any || value.kind() == kind);
        let value = default.unwrap_or_else(|| {
            let constraint = Constraint { file: self.file, constant: &|expr| self.evaluate(expr), closed: &|_| () };
            let (unknown, name) = (Value::unknown(kind), block.labels.first().map_or("", Name::as_str));
            block.body.attribute("type").map_or(unknown.clone(), |it| constraint.conformed(name, &unknown, &it.value))
        });
        value.defined_at(Location { file: self.file, span: block.head }).weakened(Standing::Data)
    }

    fn look_up(&self, is_local: bool, name: &Name) -> Option<Value> {
        let plural = if is_local { "locals" } else { "variables" };
        let short = self.body.blocks(plural).find_map(|block| block.body.attribute(name));
        let short =
            short.map(|it| self.evaluate(&it.value).weakened(if is_local { Standing::Fixed } else { Standing::Data }));
        let long = || self.body.blocks("variable").find(|block| !is_local && block.labels.first() == Some(name));
        short.or_else(|| Some(self.declared(long()?)))
    }
}

impl Scope for Variables<'_> {
    fn fields(&self, _: &Interpreter<'_>, handle: &str) -> Vec<Name> {
        let short = self.body.blocks(if handle == "local" { "locals" } else { "variables" });
        let long = self.body.blocks("variable").filter(|_| handle == "var").filter_map(|block| block.labels.first());
        short.flat_map(|block| &block.body.attributes).map(|it| &it.name).chain(long).cloned().collect()
    }

    /// HCL leaves a name that it does not know as it is written, for the client to fill in.
    fn variable(&self, _: &mut Interpreter<'_>, name: &Name, _: Spot) -> Option<Value> {
        Some(match name.as_str() {
            "var" | "local" => Value::handle(name.clone()),
            _ => Value::unknown(Kind::Any),
        })
    }

    fn field(&self, _: &mut Interpreter<'_>, handle: &str, key: &Value, _: Spot) -> Option<Value> {
        let (is_local, name, unknown) = (handle == "local", key.constant()?, || Value::unknown(Kind::Any));
        let look_up = || self.look_up(is_local, &name).unwrap_or_else(unknown);
        Some(self.known.get((is_local, name.clone()), unknown, look_up))
    }

    /// A job has Terraform's functions, but for these.
    fn call(&self, interpreter: &mut Interpreter<'_>, call: &Call) -> Option<Value> {
        if call.name == "uuidv4" {
            return Some(interpreter.apply(Call { name: "uuid".into(), ..call.clone() }));
        }
        (call.name == "file").then(|| {
            let contents = outside::contents(call, &call.subject());
            let found = call.subject().constant().and_then(|path| stanza::find(self.unit, self.file, &path));
            let Some(file) = found.filter(|_| !contents.has_secret()) else { return contents };
            Value::str(self.unit.file(file).text()).defined_at(Location { file, span: Span::default() })
        })
    }
}
