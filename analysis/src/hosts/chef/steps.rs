//! Modes, and the resources that make directories, change modes or copy files.

use super::resources::Resource;
use crate::resources::commands;
use crate::resources::modes::{self, NEW_FILE, Numbers};
use crate::site::{Mode, Step};

/// `before` is the mode of a file that the resource gives none.
pub(super) fn mode(resource: &Resource, before: Option<u32>) -> Option<Mode> {
    let Some(call) = resource.settings("mode").next() else { return Some(Mode::by_default(before?, resource.at)) };
    modes::choose(&resource.get("mode")?, Numbers::AsBits, before, call.spot_of(0).at)
}

pub(super) fn of(resource: &Resource) -> Vec<Step> {
    let paths = resource.paths();
    let copied =
        resource.get("source").and_then(|source| Some(source.patterns().pop()?.strip_prefix("file://")?.to_owned()));
    match (resource.kind.as_str(), mode(resource, copied.as_ref().map(|_| NEW_FILE)), copied) {
        ("directory" | "remote_directory", Some(mode), _) => {
            paths.iter().map(|path| Step::directory(path, mode.bits)).collect()
        }
        ("file", Some(mode), _) if resource.get("content").is_none() => {
            paths.into_iter().map(|path| Step::set_mode(path, mode)).collect()
        }
        ("remote_file", Some(mode), Some(from)) => Vec::from_iter(Step::copy(&from, &paths, mode)),
        ("execute" | "bash" | "sh" | "script", ..) => {
            let given = resource.settings("command").chain(resource.settings("code")).next();
            let (script, at) =
                given.map_or((resource.name.clone(), resource.at), |call| (call.subject(), call.spot.at));
            commands::steps(&script, resource.get("cwd").as_ref(), at)
        }
        _ => Vec::new(),
    }
}
