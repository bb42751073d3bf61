//! What a command line shows about whether its output is the same on the next run.

use std::sync::LazyLock;

use crate::interpreter::Call;
use crate::paths::file_name;
use crate::tables::{self, Words};
use crate::value::{Read, Shape, Source, Value};

static PROGRAMS: LazyLock<Programs> = LazyLock::new(|| tables::load(include_str!("commands.toml")));

#[derive(serde::Deserialize)]
struct Programs {
    volatile: Words,
    personal: Words,
    generators: Words,
    readers: Words,
    filters: Words,
    probes: Words,
    keyrings: Words,
}

/// Whether one stage of a pipeline starts a listed program.
fn runs(stage: &str, list: &Words) -> bool {
    stage.split_whitespace().next().is_some_and(|program| list.has(file_name(program)))
}

fn mentions(line: &str, list: &Words) -> bool {
    line.split(|c: char| !c.is_alphanumeric()).any(|word| list.has(word))
}

pub(crate) fn varies_between_users(line: &str) -> bool {
    mentions(line, &PROGRAMS.personal)
}

pub(crate) fn varies_between_runs(line: &str) -> bool {
    mentions(line, &PROGRAMS.volatile)
}

pub(crate) fn is_generator(line: &str) -> bool {
    mentions(line, &PROGRAMS.generators) && (!mentions(line, &PROGRAMS.readers) || line.contains("urandom"))
}

/// The lines that a command can be. Of a list of words, only the program counts.
fn lines(command: &Value) -> Vec<String> {
    let program = command.each(|value| match value.shape() {
        Shape::List(list) => list.items.first().unwrap_or(value).clone(),
        _ => value.clone(),
    });
    program.patterns()
}

fn runs_only(command: &Value, lists: &[&Words]) -> bool {
    let is_listed = |stage: &str| lists.iter().any(|list| runs(stage, list));
    let is_steady = |line: &String| !line.contains(['$', '`', '<', '*']) && line.split(['|', ';', '&']).all(is_listed);
    let lines = lines(command);
    !lines.is_empty() && lines.iter().all(is_steady)
}

/// A command on the machine that renders. One that only filters its arguments is the same anywhere, and one that
/// fetches the operator's keys is meant to differ.
pub(crate) fn on_renderer(call: &Call, command: &Value) -> Read {
    let fetches_keys = |line: &String| line.split_whitespace().next().is_some_and(|first| PROGRAMS.keyrings.has(first));
    let expected = runs_only(command, &[&PROGRAMS.filters]) || lines(command).iter().any(fetches_keys);
    Read { expected, ..Read::new(Source::Command, &call.name, call.spot) }
}

/// A command on the target, where asking how the machine is set up is usual.
pub(crate) fn on_target(call: &Call, command: &Value) -> Read {
    let expected = runs_only(command, &[&PROGRAMS.filters, &PROGRAMS.probes]);
    Read { expected, ..Read::new(Source::Command, &call.name, call.spot) }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_table_loads() {
        assert!(super::varies_between_runs("echo $RANDOM") && !super::varies_between_runs("echo update"));
    }
}
