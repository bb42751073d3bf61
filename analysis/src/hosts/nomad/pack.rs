//! A nomad-pack pack: Go templates with `[[ ]]` that write jobs.

use std::hash::BuildHasher;
use std::rc::Rc;

use renderlint_parser::ast::{Expr, ExprKind, Name};
use renderlint_parser::go::Options;
use renderlint_parser::hcl::{self, legacy};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::block::{self, Rendered};
use super::engines::{IN_PACK, PACK};
use super::layers::Laid;
use super::scope::InPack;
use super::variables::{Variables, document};
use crate::formats::{HoleId, NOMAD_JOB};
use crate::interpreter::Interpreter;
use crate::layout::{Layout, Planner};
use crate::libraries::go::{Named, check_functions, program, render};
use crate::paths::{file_name, has_extension, parent};
use crate::resources::consul::stanza::Stanza;
use crate::site::{Sink, Site};
use crate::tracker::DirEntry;
use crate::unit::Unit;
use crate::value::{Kind, Piece, Shape, Value};
use crate::{FileId, Span};

/// The key of the dot under which a pack finds its own variables, in the older syntax. Ours keeps them there for both.
pub(super) const OWN: &str = "my";

#[derive(Default, Hash)]
pub(super) struct Pack {
    pub name: String,
    pub metadata: Option<FileId>,
    pub variables: Option<FileId>,
    pub templates: Vec<FileId>,
    /// The helpers of the packs that it depends on.
    pub borrowed: Vec<FileId>,
}

fn is_helper(path: &str) -> bool {
    file_name(path).starts_with('_')
}

impl Pack {
    pub fn at(unit: &Unit<'_>, directory: &str) -> Self {
        let find = |name| unit.find(&format!("{directory}/{name}"));
        let under =
            |name| unit.under(&format!("{directory}/{name}")).filter(|file| has_extension(file.path(), &["tpl"]));
        Self {
            name: file_name(directory).to_owned(),
            metadata: find("metadata.hcl").map(DirEntry::id),
            variables: find("variables.hcl").map(DirEntry::id),
            templates: under("templates").chain(find("outputs.tpl")).map(DirEntry::id).collect(),
            borrowed: under("deps").filter(|file| is_helper(file.path())).map(DirEntry::id).collect(),
        }
    }

    pub fn run(&self, unit: &Unit<'_>) {
        unit.set_root(self.metadata.map(|file| parent(unit.path(file)).into()));
        let options = Options { left: "[[".into(), right: "]]".into() };
        let programs =
            |files: &[FileId]| files.iter().filter_map(|&file| program(unit, file, &options)).collect::<Vec<_>>();
        let (own, mut named) = (programs(&self.templates), Named::default());
        programs(&self.borrowed).iter().chain(&own).for_each(|program| named.add(None, program));
        let variables = self.variables(unit).unwrap_or_else(|| Value::unknown(Kind::Any));
        let names = [OWN.into(), self.name.as_str().into()].into_iter().chain(self.declared_name(unit));
        let dot = Value::map(names.map(|name| (name, variables.clone())).collect(), Some(Value::unknown(Kind::Any)));
        let scope =
            InPack { pack: self, programs: &own, named, dot: dot.clone(), dependencies: self.dependencies(unit) };
        for program in &own {
            let path = unit.file(program.file).path();
            check_functions(unit, &PACK, program, |_| None);
            if is_helper(path) {
                unit.enter(program);
                continue;
            }
            let output = render(&Interpreter::new(unit, &PACK, &scope, program.file), program, &dot);
            let site = |sink| Site { template: Some(program.file), ..Site::new(&PACK, output.clone(), sink) };
            unit.add_site(match file_name(path) {
                "outputs.tpl" => {
                    Site { keeps_first: true, ..site(Sink::Exposed("the text that nomad-pack prints after each run")) }
                }
                name if name.ends_with(".nomad.tpl") => {
                    Site { format: Some(&NOMAD_JOB), ..site(Sink::Document("a Nomad job")) }
                }
                _ => site(Sink::Unknown),
            });
            let mut seen = FxHashSet::default();
            Planner::to_read_back(unit, &output).for_each(|layout| add_blocks(unit, &layout, &mut seen));
        }
    }

    /// What the metadata calls the pack, where its directory has another name.
    fn declared_name(&self, unit: &Unit<'_>) -> Option<Name> {
        let document = document(unit, self.metadata.filter(|file| unit.text(*file).is_some())?);
        match &document.body.blocks("pack").next()?.body.attribute("name")?.value.kind {
            ExprKind::Str(name) if *name != self.name && name != OWN => Some(name.clone()),
            _ => None,
        }
    }

    /// The names and aliases of the packs that it depends on. `None` where the metadata does not tell.
    fn dependencies(&self, unit: &Unit<'_>) -> Option<Vec<Name>> {
        let document = document(unit, self.metadata?);
        document.body.blocks("pack").next().filter(|_| document.errors.is_empty())?;
        let names = document.body.blocks("dependency").flat_map(|block| {
            let given = block.body.attributes.iter().filter(|it| matches!(it.name.as_str(), "name" | "alias"));
            let given = given.filter_map(|it| if let ExprKind::Str(name) = &it.value.kind { Some(name) } else { None });
            block.labels.iter().chain(given).cloned()
        });
        Some(names.collect())
    }

    fn variables(&self, unit: &Unit<'_>) -> Option<Value> {
        let file = self.variables?;
        unit.text(file)?;
        let document = document(unit, file);
        document.errors.first().into_iter().for_each(|error| unit.malformed(file, "HCL", error));
        (!document.body.blocks.is_empty()).then(|| Variables::new(unit, file, &document.body).all())
    }
}

/// Each `template` block is parsed alone, since a hole elsewhere in the job may stand for any syntax.
fn add_blocks(unit: &Unit<'_>, layout: &Layout, seen: &mut FxHashSet<u64>) {
    let (text, laid) = (layout.text.as_str(), std::cell::LazyCell::new(|| Laid::new(unit, layout)));
    let (mut next, mut block_end, mut driver) = (0, 0, String::new());
    for line in text.split_inclusive('\n') {
        let (start, statement) = (next + line.len() - line.trim_start().len(), line.trim());
        next += line.len();
        if let Some(value) = statement.strip_prefix("driver").and_then(|rest| rest.trim_start().strip_prefix('=')) {
            driver = value.trim_matches([' ', '"']).to_owned();
        }
        let opens = start >= block_end
            && statement.strip_prefix("template").is_some_and(|rest| rest.trim_start().starts_with('{'));
        let head = Span::new(start, start + "template".len());
        let Some((body, end)) = opens.then(|| legacy::block_at(text, head.end as usize).ok()).flatten() else {
            continue;
        };
        block_end = end;
        let (at, Some(data)) = (laid.place(head), body.attribute("data")) else { continue };
        let hole = |c| HoleId::of(c).map(|id| Rc::as_ptr(&layout.holes[id.0 as usize].hole).addr());
        let content: Vec<_> = text[start..end].chars().map(|c| hole(c).unwrap_or(c as usize)).collect();
        if !seen.insert(FxBuildHasher.hash_one((at, content))) {
            continue;
        }
        let value = |expr: &Expr| match &expr.kind {
            ExprKind::Bool(holds) => Value::of(Shape::Bool(*holds)),
            ExprKind::Str(string) => Value::concat(layout.pieces(string, at, &Rc::clone)),
            _ => match &layout.pieces(&text[expr.span.range()], at, &Rc::clone)[..] {
                [Piece::Hole(hole)] => hole.value.subject().clone(),
                pieces => Value::concat(pieces.to_vec()),
            },
        };
        let stanza = Stanza { unit, body: &body, head, place: &|span| laid.place(span), value: &value };
        // In a quoted string, HCL's own escapes come between the pack and the file, so no hole is judged by the file.
        let is_judged = text[data.value.span.range()].starts_with("<<")
            || HoleId::all_in(&text[data.span.range()]).next().is_none();
        let output =
            hcl::with_source(text, data.value.span, |source| laid.render(source, &IN_PACK, &stanza.options(), false));
        if let Some(output) = output.flatten().filter(|_| is_judged) {
            block::add_site(
                &stanza,
                &driver,
                Rendered { engine: &IN_PACK, output, program: None, in_job: laid.tags() },
            );
        }
    }
}
