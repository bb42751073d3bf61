//! What a recipe's resources do to a file on every run.

use super::resources::Resource;
use super::steps;
use crate::Location;
use crate::paths::file_name;
use crate::resources::writes::{Change, Write, known_path, text_of};
use crate::value::Condition;

pub(super) fn of(resource: &Resource) -> Option<Write> {
    let is_writer = matches!(resource.kind.as_str(), "template" | "cookbook_file" | "file" | "directory");
    if !is_writer || !resource.callers.is_empty() {
        return None;
    }
    let path = known_path(&resource.get("path").unwrap_or_else(|| resource.name.clone()))?;
    let actions = resource.actions();
    let is_guarded = resource.get("not_if").or(resource.get("only_if")).is_some();
    let change = match (resource.kind.as_str(), resource.get("content")) {
        _ if actions.iter().any(|action| action == "delete") => Change::Delete,
        _ if is_guarded || resource.get("action").is_some() && actions != ["create"] => return None,
        ("file", Some(content)) => Change::Whole { source: text_of(&content), text: None },
        ("file" | "directory", _) => Change::Nothing,
        (kind, _) => {
            let usual = || Some(format!("{}{}", file_name(&path), if kind == "template" { ".erb" } else { "" }));
            Change::Whole { source: resource.get("source").map_or_else(usual, |it| known_path(&it))?, text: None }
        }
    };
    let is_certain = resource.get("mode").is_some_and(|mode| mode.constant().is_some());
    let mode = steps::mode(resource, None).filter(|_| is_certain).map(|mode| format!("{:o}", mode.bits));
    // The condition under which a recipe is included is not kept.
    let reached = resource.reached.clone().and(Condition::unknown(Location::start_of(resource.at.file), 0));
    Some(Write { mode, ..Write::new(resource.at, path, reached, change) })
}
