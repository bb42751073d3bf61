//! Terraform's `helm_release`, as far as it is written out. What a variable or a call gives is unknown.

use renderlint_parser::Source;
use renderlint_parser::ast::{Expr, ExprKind, Stmt};
use renderlint_parser::hcl::{self, Block};
use renderlint_parser::yaml::Style;

use super::{Layer, Release, chart_at};
use crate::paths::{has_extension, join, parent};
use crate::tracker::{Outline, Tracker};
use crate::{File, FileId, Location};

const TYPE: &str = "helm_release";

struct Resource<'a> {
    unit: &'a Tracker<'a>,
    file: FileId,
    block: &'a Block,
}

pub(super) fn releases(unit: &Tracker<'_>) -> Vec<Release> {
    let unrelated = |file: &File| (!file.text().contains(TYPE)).then(Outline::default);
    let mut all = Vec::new();
    for entry in unit.files().filter(|file| has_extension(file.path(), &["tf", "tofu"])) {
        if unrelated(unit.part_of(entry.id())).is_some() {
            unit.watch(entry.id(), unrelated);
            continue;
        }
        // Terraform's own host reports a file that is malformed.
        let file = unit.file(entry.id());
        let document = file.derived((), || hcl::parse(Source::file(file.text())));
        let blocks = document.body.blocks("resource").filter(|block| block.labels.first().is_some_and(|it| it == TYPE));
        all.extend(blocks.filter_map(|block| Resource { unit, file: entry.id(), block }.release()));
    }
    all
}

/// A string that is written out, with the module's directory as `.`.
fn constant(expr: &Expr) -> Option<String> {
    match &expr.kind {
        ExprKind::Str(text) => Some(text.to_string()),
        ExprKind::Int { value, .. } => Some(value.to_string()),
        ExprKind::Float(value) => Some(value.to_string()),
        ExprKind::Bool(holds) => Some(holds.to_string()),
        ExprKind::Group(inner) => constant(inner),
        ExprKind::Field(object, _) if matches!(&object.kind, ExprKind::Name(name) if name == "path") => {
            Some(".".to_owned())
        }
        ExprKind::Capture(parts) => {
            let part = |part: &Stmt| match part {
                Stmt::Text { text, .. } => Some(text.to_string()),
                Stmt::Emit { expr, .. } => constant(expr),
                _ => None,
            };
            parts.iter().map(part).collect()
        }
        _ => None,
    }
}

impl Resource<'_> {
    fn at(&self, expr: &Expr) -> Location {
        Location { file: self.file, span: expr.span }
    }

    fn attribute(&self, name: &str) -> Option<&Expr> {
        self.block.body.attribute(name).map(|attribute| &attribute.value)
    }

    fn directory(&self) -> &str {
        parent(self.unit.path(self.file))
    }

    fn release(&self) -> Option<Release> {
        let home = self.attribute("repository").map_or_else(|| Some(".".to_owned()), constant)?;
        let chart = chart_at(self.unit, &join(self.directory(), &home), &constant(self.attribute("chart")?)?)?;
        let at = Location { file: self.file, span: self.block.head };
        let mut layers = self.items("values", |item| self.document(item));
        for kind in ["set", "set_list", "set_sensitive", "set_wo"] {
            let set = |field: &dyn Fn(&str) -> Option<Expr>| self.setting(kind, field).unwrap_or(Layer::Unknown(at));
            let blocks = self.block.body.blocks(kind);
            layers.extend(blocks.map(|block| set(&|name| Some(block.body.attribute(name)?.value.clone()))));
            layers.extend(self.items(kind, |item| {
                let entries = if let ExprKind::Map(entries) = &item.kind { &entries[..] } else { &[] };
                set(&|name| Some(entries.iter().find(|(key, _)| constant(key).as_deref() == Some(name))?.1.clone()))
            }));
        }
        layers.extend(self.block.body.blocks("dynamic").map(|_| Layer::Unknown(at)));
        let name = self.attribute("name").and_then(constant);
        Some(Release::new(name.as_deref().or(self.block.labels.get(1).map(|it| it.as_str()))?, at, chart, layers))
    }

    fn items(&self, attribute: &str, layer: impl Fn(&Expr) -> Layer) -> Vec<Layer> {
        match self.attribute(attribute) {
            Some(Expr { kind: ExprKind::List(items), .. }) => items.iter().map(layer).collect(),
            other => Vec::from_iter(other.map(|expr| Layer::Unknown(self.at(expr)))),
        }
    }

    fn setting(&self, kind: &str, field: &dyn Fn(&str) -> Option<Expr>) -> Option<Layer> {
        let (name, value) = (field("name")?, field("value")?);
        let is_string = field("type").as_ref().and_then(constant).as_deref() == Some("string");
        let flag = |expr: &Expr| match constant(expr).filter(|_| matches!(kind, "set" | "set_list")) {
            Some(text) => Layer::flag(self.at(expr), &text, is_string),
            None => Layer::Unknown(self.at(expr)),
        };
        let layer = match &value.kind {
            ExprKind::List(items) => Layer::List(self.at(&value), items.iter().map(flag).collect()),
            _ => flag(&value),
        };
        Some(layer.at_path(&constant(&name)?, self.at(&name)))
    }

    /// An item of `values`, which is a string of YAML.
    fn document(&self, expr: &Expr) -> Layer {
        let at = self.at(expr);
        let known = match &expr.kind {
            ExprKind::Group(inner) => Some(self.document(inner)),
            ExprKind::Call(call) => match (call.name.as_str(), &call.arguments[..]) {
                ("file", [path]) => {
                    constant(path).map(|path| Layer::file(self.unit, &join(self.directory(), &path), at))
                }
                ("yamlencode" | "jsonencode", [data]) => Some(self.data(data)),
                _ => None,
            },
            _ => constant(expr).and_then(|text| {
                let documents = renderlint_parser::yaml::parse(&text).ok()?;
                Some(Layer::all_at(at, documents.first()?))
            }),
        };
        known.unwrap_or(Layer::Unknown(at))
    }

    fn data(&self, expr: &Expr) -> Layer {
        let at = self.at(expr);
        let known = match &expr.kind {
            ExprKind::Null => Some(Layer::scalar(at, "null", Style::Plain)),
            ExprKind::Bool(_) | ExprKind::Int { .. } | ExprKind::Float(_) => {
                constant(expr).map(|text| Layer::scalar(at, text, Style::Plain))
            }
            ExprKind::Str(text) => Some(Layer::scalar(at, text.clone(), Style::Double)),
            ExprKind::List(items) => Some(Layer::List(at, items.iter().map(|item| self.data(item)).collect())),
            ExprKind::Map(entries) => {
                let entry = |(key, value): &(Expr, Expr)| Some((constant(key)?.into(), self.at(key), self.data(value)));
                entries.iter().map(entry).collect::<Option<_>>().map(|entries| Layer::Map(at, entries))
            }
            _ => None,
        };
        known.unwrap_or(Layer::Unknown(at))
    }
}
