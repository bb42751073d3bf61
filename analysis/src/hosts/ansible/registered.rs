//! What `register` keeps. A result that can vary is a handle, so that each read has the place where it is used.

use renderlint_parser::Span;
use smol_str::format_smolstr;

use super::arguments::{Argument, Module};
use super::frame::Context;
use super::magic::TABLES;
use crate::libraries::operations::commands;
use crate::value::{Alphabet, Kind, Read, Source, Spot, Standing, Value};
use crate::{Edit, Location};

/// A handle's name is this, the kind of result, a dot, and the variable.
pub(super) const PREFIX: &str = "registered.";
/// Comes before the kind when the task has a loop.
const LOOPED: &str = "each ";

/// A field of the handle whose name goes on with `handle`.
pub(super) fn field(handle: &str, key: &str, spot: Spot) -> Value {
    let (kind, variable) = handle.split_once('.').unwrap_or((handle, ""));
    let read = |source| Read::new(source, &format!("{variable}.{key}"), spot);
    // The target's state is most often read in order to be written down, so it is only worth a note.
    let expected = |source| Read { expected: true, ..read(source) };
    let output = |read| {
        let alphabet = if kind == "command" { Alphabet::Unknown } else { Alphabet::Opaque };
        let text = Value::spelled_with(alphabet).weakened(Standing::Data).reading(read);
        if key == "stdout" { text } else { Value::list_of(text) }
    };
    match (kind, key) {
        (_, "results") if kind.starts_with(LOOPED) => {
            Value::list_of(Value::handle(format_smolstr!("{PREFIX}{}", &handle[LOOPED.len()..])))
        }
        ("command" | "generator", "stdout" | "stdout_lines") => output(expected(Source::Command)),
        ("clock", "stdout" | "stdout_lines") => output(read(Source::Clock)),
        ("random", "stdout" | "stdout_lines") => output(read(Source::Random)),
        ("slurp", "content") => Value::spelled_with(Alphabet::BASE64).reading(read(Source::Stored)),
        ("uri", "json" | "content") => Value::data(Kind::Any).reading(expected(Source::Live)),
        ("find", "files") => {
            let insert = |at: u32, text: &str| Edit {
                at: Location { span: Span { start: at, end: at }, ..spot.at },
                text: text.to_owned(),
            };
            let quote = if spot.embedding == renderlint_parser::Embedding::YamlSingle { '"' } else { '\'' };
            let sort = format!(" | sort(attribute={quote}path{quote}))");
            let edits = vec![insert(spot.at.span.start, "("), insert(spot.at.span.end, &sort)];
            let listing = Read { cure: Some(("Sort the files by their paths", edits)), ..read(Source::DirectoryOrder) };
            Value::list_of(Value::data(Kind::Any)).weakened(Standing::Data).reading(listing)
        }
        (_, "rc" | "matched" | "status") => Value::unknown(Kind::Number),
        _ => Value::data(Kind::Any),
    }
}

impl Context<'_> {
    pub fn result(&self, variable: &str, module: &Module) -> Value {
        let kind = match module.name() {
            "command" | "shell" | "raw" | "script" | "win_command" | "win_shell" => {
                let line = module.argument("cmd").map_or_else(|| module.holders[0].clone(), |given| given.datum);
                let is_generator = line.text().is_some_and(commands::is_generator);
                self.volatility(module).unwrap_or(if is_generator { "generator" } else { "command" })
            }
            name @ ("slurp" | "uri" | "find") => name,
            _ => return Value::data(Kind::Any).defined_at(module.at),
        };
        let looped = if self.frame.holder.as_ref().and_then(super::loops::source).is_some() { LOOPED } else { "" };
        Value::handle(format_smolstr!("{PREFIX}{looped}{kind}.{variable}")).defined_at(module.at)
    }

    /// The clock or chance, when a command reads it on every run.
    fn volatility(&self, module: &Module) -> Option<&'static str> {
        if module.argument("creates").is_some() || self.holders().any(|holder| holder.node.get("when").is_some()) {
            return None;
        }
        let words = module.free_words("cmd argv");
        let program = crate::paths::file_name(words.first()?.text());
        let with_verb = format!("{program} {}", words.get(1).map_or("", Argument::text));
        [program, &with_verb].iter().find_map(|name| TABLES.volatile_programs.get(*name)).map(String::as_str)
    }
}
