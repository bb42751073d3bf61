//! What a command line shows about whether its output is the same on the next run.

use std::sync::LazyLock;

use crate::interpreter::Call;
use crate::tables::{self, Words};
use crate::value::{Read, Shape, Source, Value};

static PROGRAMS: LazyLock<Programs> = LazyLock::new(|| tables::load(include_str!("commands.toml")));

#[derive(serde::Deserialize)]
struct Programs {
    volatile: Words,
    personal: Words,
    generators: Words,
    readers: Words,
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

/// Whoever runs a command wants its answer, and may overlook only that it differs by run or by operator.
pub(crate) fn read(call: &Call, command: &Value) -> Read {
    let expected = !lines(command).iter().any(|line| varies_between_runs(line) || varies_between_users(line));
    Read { expected, ..Read::new(Source::Command, &call.name, call.spot) }
}

/// On the target, the user and the host are the same each time.
pub(crate) fn on_target(call: &Call, command: &Value) -> Read {
    Read { expected: !lines(command).iter().any(|line| varies_between_runs(line)), ..read(call, command) }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_table_loads() {
        assert!(super::varies_between_runs("echo $RANDOM") && !super::varies_between_runs("echo update"));
    }
}
