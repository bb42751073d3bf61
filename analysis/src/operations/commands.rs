//! What a command line shows about whether its output is the same on the next run.

use crate::interpreter::Call;
use crate::paths::file_name;
use crate::value::{Read, Shape, Source, Value};

/// Anywhere in a line, these bring in the time, chance or the network.
const RESTLESS: &str = "date uptime uuidgen mktemp rand RANDOM urandom pwgen curl wget";
/// Programs that only work on their arguments and their input.
const FILTERS: &str = "printf echo cut tr rev base64 md5sum sha1sum sha256sum sha512sum basename dirname";
/// Programs that tell how a machine is built or set up, as its facts do.
const PROBES: &str = "arch blkid dmidecode dpkg dpkg-query findmnt getconf getent id lsb_release lsblk lscpu lspci \
                      mdadm nproc readlink rpm stat uname which whoami";

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

pub(crate) fn is_restless(line: &str) -> bool {
    line.split(|c: char| !c.is_alphanumeric()).any(|word| is_among(word, RESTLESS))
}

/// The lines that a command can be. Of a list of words, only the program counts.
fn lines(command: &Value) -> Vec<String> {
    let program = command.each(|value| match value.shape() {
        Shape::List(list) => list.items.first().unwrap_or(value).clone(),
        _ => value.clone(),
    });
    program.patterns()
}

fn runs_only(command: &Value, lists: &[&str]) -> bool {
    let is_listed = |stage: &str| {
        let program = stage.split_whitespace().next().map(file_name);
        program.is_some_and(|program| lists.iter().any(|list| is_among(program, list)))
    };
    let is_steady = |line: &String| !line.contains(['$', '`', '<', '*']) && line.split(['|', ';', '&']).all(is_listed);
    let lines = lines(command);
    !lines.is_empty() && lines.iter().all(is_steady)
}

/// A command on the machine that renders. One that only filters its arguments is the same anywhere.
pub(crate) fn on_renderer(call: &Call, command: &Value) -> Read {
    Read { expected: runs_only(command, &[FILTERS]), ..Read::new(Source::Command, &call.name, call.spot) }
}

/// A command on the target, where asking how the machine is set up is usual.
pub(crate) fn on_target(call: &Call, command: &Value) -> Read {
    Read { expected: runs_only(command, &[FILTERS, PROBES]), ..Read::new(Source::Command, &call.name, call.spot) }
}
