//! A job's file.

use renderlint_parser::ast::SyntaxError;
use renderlint_parser::hcl::{Block, Body, legacy};
use renderlint_parser::{Embedding, Source, go};

use super::block::{self, Rendered};
use super::engines::{IN_JOB, TEMPLATE};
use super::layers::{self, Laid};
use super::variables::{Variables, document};
use crate::layout::Planner;
use crate::libraries::go::program;
use crate::resources::consul::scope::render;
use crate::resources::consul::stanza::{self, Stanza};
use crate::tracker::Program;
use crate::unit::Unit;
use crate::value::{Piece, Shape, Spot, Value};
use crate::{FileId, Location};

struct Job<'j> {
    unit: &'j Unit<'j>,
    file: FileId,
    variables: Variables<'j>,
    /// Broken tags inside strings. `None` for a file that only HCL 1 reads, where strings have no tags.
    errors: Option<&'j [SyntaxError]>,
}

pub(super) fn run(unit: &Unit<'_>, file: FileId) {
    let text = unit.file(file).text();
    if !stanza::opens_block(text, "job") {
        return;
    }
    let document = document(unit, file);
    let run = |body: &Body, errors: Option<&[SyntaxError]>| {
        Job { unit, file, variables: Variables::new(unit, file, body), errors }.walk(body, "");
    };
    match document.errors.first().filter(|_| document.body.blocks.is_empty()).map(|error| (error, legacy::parse(text)))
    {
        None => run(&document.body, Some(&document.errors)),
        Some((_, Ok(body))) => run(&body, None),
        Some((error, Err(_))) => stanza::report_malformed(unit, file, "HCL", error),
    }
}

impl Job<'_> {
    fn walk(&self, body: &Body, driver: &str) {
        let own = body.attribute("driver").and_then(|driver| self.variables.evaluate(&driver.value).constant());
        let driver = own.as_deref().unwrap_or(driver);
        for block in &body.blocks {
            let (kind, bodies): (_, Vec<_>) = match (block.kind.as_str(), block.labels.first()) {
                ("dynamic", Some(kind)) => (kind.as_str(), block.body.blocks("content").map(|it| &it.body).collect()),
                (kind, _) => (kind, vec![&block.body]),
            };
            match kind {
                "template" => bodies.into_iter().for_each(|body| self.template(block, body, driver)),
                "job" | "group" | "task" => bodies.into_iter().for_each(|body| self.walk(body, driver)),
                _ => {}
            }
        }
    }

    fn template(&self, block: &Block, body: &Body, driver: &str) {
        let (unit, file) = (self.unit, self.file);
        let (place, value) = (|span| Location { file, span }, |expr: &_| self.variables.evaluate(expr));
        let stanza = Stanza { unit, body, head: block.head, place: &place, value: &value };
        let options = stanza.options();
        let whole = |program: Program| Rendered {
            engine: &TEMPLATE,
            output: render(unit, &TEMPLATE, &program),
            program: Some(program),
            in_job: Vec::new(),
        };
        let add = |rendered| block::add_site(&stanza, driver, rendered);
        let Some(data) = body.attribute("data").map(|data| &data.value) else {
            let source = stanza.text("source").and_then(|path| stanza::find(unit, file, &path));
            return source.and_then(|source| program(unit, source, &options)).map(whole).into_iter().for_each(add);
        };
        let Some(errors) = self.errors else {
            let parse = |text: &str| legacy::with_source(text, data.span, |source| go::parse(source, &options));
            return add(whole(unit.inline(file, (data.span, &options), |text| parse(text).unwrap_or_default())));
        };
        let errors = errors.iter().filter(|error| data.span.contains(error.span));
        errors.for_each(|error| unit.refuse(file, error));
        for text in value(data).alternatives() {
            if let Some(program) = layers::program_of(unit, text, &options) {
                add(whole(program));
            } else if matches!(text.shape(), Shape::Text(_)) {
                let layouts: Vec<_> = Planner::to_read_back(unit, text).collect();
                let is_quoted = unit.file(file).text()[data.span.range()].starts_with('"');
                let embedding = if is_quoted { Embedding::Backslashed('"') } else { Embedding::Block };
                for layout in &layouts {
                    let source = Source { embedding, ..Source::file(&layout.text) };
                    let laid = Laid::new(unit, layout);
                    if let Some(output) = laid.render(source, &IN_JOB, &options, layouts.len() == 1) {
                        add(Rendered { engine: &IN_JOB, output, program: None, in_job: laid.tags() });
                    }
                }
            } else {
                let output = Value::output(vec![Piece::operand(text.clone(), Spot::at(place(data.span)))]);
                add(Rendered { engine: &IN_JOB, output, program: None, in_job: vec![place(data.span)] });
            }
        }
    }
}
