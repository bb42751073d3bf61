//! Modes, and the resources that make directories, change modes or copy files.

use super::resources::Resource;
use crate::Location;
use crate::paths::file_name;
use crate::site::{Declared, Mode, Step, chmod};
use crate::value::{Shape, Standing, Value};

/// What a new file has under the usual umask.
pub(super) const NEW_FILE: u32 = 0o644;

fn mode_of(value: &Value, at: Location) -> Option<Mode> {
    let (bits, declared) = match value.shape() {
        _ if value.standing() == Standing::Vague => return None,
        Shape::Int { value, octal } => Mode::of_integer(*value, *octal)?,
        _ => (u32::from_str_radix(&value.constant()?, 8).ok()?, Declared::Yes),
    };
    Some(Mode { bits, at: value.facts().origin.unwrap_or(at), declared })
}

/// The declared mode. Of several, a condition is taken to pick the one that fits the content.
pub(super) fn mode(resource: &Resource) -> Option<Mode> {
    let mut modes = Vec::new();
    for call in resource.settings("mode") {
        for value in call.subject().alternatives() {
            // What a user might set in its place is no reason to doubt today's.
            modes.extend(match mode_of(value, call.spot_of(0).at) {
                None if value.standing() != Standing::Supposed => return None,
                mode => mode,
            });
        }
    }
    modes.into_iter().min_by_key(|mode| (mode.bits & 0o4, mode.bits & 0o77))
}

pub(super) fn of(resource: &Resource) -> Vec<Step> {
    let (paths, mode) = (resource.paths().into_iter(), mode(resource));
    let copied =
        resource.get("source").and_then(|source| Some(source.patterns().pop()?.strip_prefix("file://")?.to_owned()));
    match (resource.kind.as_str(), mode, copied) {
        ("directory" | "remote_directory", Some(mode), _) => {
            paths.map(|path| Step::Directory { path: path.trim_end_matches('/').to_owned(), bits: mode.bits }).collect()
        }
        ("file", Some(mode), _) if resource.get("content").is_none() => {
            paths.map(|path| Step::Chmod { path, mode }).collect()
        }
        ("remote_file", Some(mode), Some(from)) => vec![Step::Copy { from, mode }],
        ("execute" | "bash" | "sh" | "script", ..) => {
            let given = resource.settings("command").chain(resource.settings("code")).next();
            let (script, at) =
                given.map_or((resource.name.clone(), resource.at), |call| (call.subject(), call.spot.at));
            let scripts = script.patterns();
            let commands = scripts.iter().flat_map(|script| script.split(['\n', ';', '&', '|']));
            commands.flat_map(|command| command_steps(command, at)).flatten().collect()
        }
        _ => Vec::new(),
    }
}

fn command_steps(command: &str, at: Location) -> Option<Vec<Step>> {
    let words = command.split_whitespace().map(|word| word.trim_matches(['\'', '"']));
    let words: Vec<_> = words.filter(|word| !word.starts_with('-') && *word != "sudo").collect();
    let [program, given, paths @ ..] = &words[..] else { return None };
    let bits = chmod(NEW_FILE, given).filter(|_| file_name(program) == "chmod")?;
    let mode = Mode { bits, at, declared: Declared::Yes };
    Some(paths.iter().map(|path| Step::Chmod { path: (*path).to_owned(), mode }).collect())
}
