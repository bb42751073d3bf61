//! helmfile's state files. Its own host checks what they render, and Helm's takes their releases as environments.

mod engine;
mod releases;
mod scope;
mod state;

pub(crate) use engine::ENGINE;
pub(crate) use scope::{Context, Renderer};
pub(crate) use state::{DEFAULT, Helmfile};

use super::releases::Release;
use crate::FileId;
use crate::paths::{file_name, has_extension, parent};
use crate::tracker::Tracker;

/// Whether helmfile takes the file for a state without being told.
fn is_state(path: &str) -> bool {
    let name = file_name(path);
    let name = name.strip_suffix(".gotmpl").unwrap_or(name);
    has_extension(name, &["yaml", "yml"]) && (name.starts_with("helmfile.") || file_name(parent(path)) == "helmfile.d")
}

pub(crate) fn states(unit: &Tracker<'_>) -> Vec<FileId> {
    // One of CI's workflows is often named after the tool that it runs.
    let is_own = |path: &str| is_state(path) && !matches!(file_name(parent(path)), "workflows" | "tasks" | "templates");
    unit.files().filter(|file| is_own(file.path())).map(|file| file.id()).collect()
}

pub(super) fn releases(unit: &Tracker<'_>) -> Vec<Release> {
    let mut all = Vec::<Release>::new();
    let of_state = |state| {
        let helmfile = Helmfile::new(unit, state, false);
        Vec::from_iter(helmfile.environments().iter().flat_map(|name| helmfile.deploy(name).releases))
    };
    // What is wrong in these files is for their own host to report.
    for release in unit.traced(|| unit.exactly(|| Vec::from_iter(states(unit).into_iter().flat_map(of_state)))).0 {
        // A state that another includes is met twice, and may lack its values alone.
        match all.iter_mut().find(|known| (known.at, &known.name) == (release.at, &release.name)) {
            Some(known) => known.layers.push(super::releases::Layer::Unknown(known.at)),
            None => all.push(release),
        }
    }
    all
}
