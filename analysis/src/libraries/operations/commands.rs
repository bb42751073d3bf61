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
/// Programs that print a plain name, path, number or date.
const PLAIN: &str = "arch date getconf hostname id logname lsb_release nproc pwd stat uname uuid uuidgen which whoami";
/// At the end of a pipeline, these pick a field, count or encode.
const PLAIN_STAGES: &str = "awk cut wc base64";
const KEYRINGS: &str = "ssh-add gpg gpg2";
/// Anywhere in a line, these make a key or password, of an alphabet that is fit for use.
const GENERATORS: &str = "rand urandom secret pwgen uuidgen genkey pubkey keygen";

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// Whether one stage of a pipeline starts a listed program.
fn runs(stage: &str, list: &str) -> bool {
    stage.split_whitespace().next().is_some_and(|program| is_among(file_name(program), list))
}

fn mentions(line: &str, list: &str) -> bool {
    let is_word = |listed| line.split(|c: char| !c.is_alphanumeric()).any(|word| word == listed);
    list.split(' ').any(|listed| line.contains(listed) && is_word(listed))
}

pub(crate) fn is_restless(line: &str) -> bool {
    mentions(line, RESTLESS)
}

pub(crate) fn is_generator(line: &str) -> bool {
    mentions(line, GENERATORS) && (!mentions(line, "get read show cat") || mentions(line, "urandom"))
}

pub(crate) fn prints_a_word(line: &str) -> bool {
    runs(line, PLAIN) || line.rsplit_once('|').is_some_and(|(_, last)| runs(last, PLAIN_STAGES))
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
    let is_listed = |stage: &str| lists.iter().any(|list| runs(stage, list));
    let is_steady = |line: &String| !line.contains(['$', '`', '<', '*']) && line.split(['|', ';', '&']).all(is_listed);
    let lines = lines(command);
    !lines.is_empty() && lines.iter().all(is_steady)
}

/// A command on the machine that renders. One that only filters its arguments is the same anywhere, and one that
/// fetches the operator's keys is meant to differ.
pub(crate) fn on_renderer(call: &Call, command: &Value) -> Read {
    let fetches_keys = |line: &String| line.split_whitespace().next().is_some_and(|first| is_among(first, KEYRINGS));
    let expected = runs_only(command, &[FILTERS]) || lines(command).iter().any(fetches_keys);
    Read { expected, ..Read::new(Source::Command, &call.name, call.spot) }
}

/// A command on the target, where asking how the machine is set up is usual.
pub(crate) fn on_target(call: &Call, command: &Value) -> Read {
    Read { expected: runs_only(command, &[FILTERS, PROBES]), ..Read::new(Source::Command, &call.name, call.spot) }
}
