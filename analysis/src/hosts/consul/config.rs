//! The `template` blocks of one configuration file.

use renderlint_parser::go;
use renderlint_parser::hcl::{Block, legacy};

use crate::interpreter::Interpreter;
use crate::libraries::consul::ENGINE;
use crate::libraries::go::program;
use crate::paths::has_extension;
use crate::resources::commands;
use crate::resources::consul::scope;
use crate::resources::consul::stanza::{self, Stanza};
use crate::resources::modes::Numbers;
use crate::site::{Sink, Site};
use crate::tracker::Program;
use crate::unit::Unit;
use crate::{FileId, Location, Related};

pub(super) fn run(unit: &Unit<'_>, file: FileId) {
    let (path, text) = (unit.file(file).path(), unit.file(file).text());
    let has_blocks = (text.contains("destination") && text.contains("template")) || text.contains("env_template");
    if !has_blocks || stanza::opens_block(text, "job") {
        return;
    }
    let body = match legacy::parse(text) {
        Ok(body) => body,
        Err(error) if has_extension(path, &["json"]) && text.contains("\"template\"") => {
            return stanza::report_malformed(unit, file, "JSON", &error);
        }
        Err(error) if stanza::opens_block(text, "template") => {
            return stanza::report_malformed(unit, file, "HCL", &error);
        }
        Err(_) => return,
    };
    body.blocks("template").chain(body.blocks("env_template")).for_each(|block| add_site(unit, file, block));
}

fn add_site(unit: &Unit<'_>, file: FileId, block: &Block) {
    let value = |expr: &_| Interpreter::new(unit, &ENGINE, &scope::Queries::default(), file).expression(expr);
    let stanza =
        Stanza { unit, body: &block.body, head: block.head, place: &|span| Location { file, span }, value: &value };
    let Some(program) = template(unit, file, &stanza) else { return };
    let output = scope::render(unit, &ENGINE, &program);
    let Some(destination) = stanza.text("destination") else {
        if block.kind == "env_template" {
            let sink = Sink::Document("the environment of Vault Agent's child process");
            unit.add_site(Site { at: Some(stanza.at()), ..Site::new(&ENGINE, output, sink) });
        }
        return;
    };
    let sink = stanza.sink(&destination, Numbers::AsBits);
    let bodies = [&block.body].into_iter().chain(block.body.blocks("exec").map(|exec| &exec.body));
    let command = bodies.filter_map(|body| body.attribute("command")).last();
    let command = command.map(|command| (value(&command.value), Location { file, span: command.span }));
    unit.add_site(Site {
        on_change: command.iter().map(|&(_, at)| Related { at, message: "each change runs this".to_owned() }).collect(),
        ..stanza.site(&ENGINE, output, Some(&program), sink)
    });
    if let Some((command, at)) = command {
        commands::steps(&command, None, at).into_iter().for_each(|step| unit.add_step(step));
    }
}

fn template(unit: &Unit<'_>, file: FileId, stanza: &Stanza<'_>) -> Option<Program> {
    let options = stanza.options();
    let Some(contents) = stanza.body.attribute("contents") else {
        return program(unit, stanza::find(unit, file, &stanza.text("source")?)?, &options);
    };
    let span = contents.value.span;
    let parse = |text: &str| legacy::with_source(text, span, |source| go::parse(source, &options)).unwrap_or_default();
    Some(unit.inline(file, (span, &options), parse))
}
