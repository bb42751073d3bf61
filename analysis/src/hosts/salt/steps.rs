//! States that make directories, change modes or copy files on the minion.

use super::states::State;
use crate::paths::file_name;
use crate::site::{Declared, Mode, Step, chmod};

pub(super) const NEW_FILE: u32 = 0o644;

pub(super) fn of(state: &State) -> Vec<Step> {
    let paths = || state.paths().into_iter();
    let directory = |key: &str| {
        let bits = state.mode(key)?.bits;
        Some(paths().map(|path| Step::Directory { path: path.trim_end_matches('/').to_owned(), bits }).collect())
    };
    let steps = match state.function.as_str() {
        "file.directory" => directory("dir_mode").or_else(|| directory("mode")),
        "file.recurse" => directory("dir_mode"),
        "file.managed" if !state.has_content() => {
            state.mode("mode").map(|mode| paths().map(|path| Step::Chmod { path, mode }).collect())
        }
        "file.managed" | "file.copy" | "file.rename" => copy(state),
        "cmd.run" | "cmd.wait" => Some(paths().flat_map(|script| commands(state, &script)).collect()),
        _ => None,
    };
    steps.unwrap_or_default()
}

fn copy(state: &State) -> Option<Vec<Step>> {
    let source = state.argument("source")?.patterns().into_iter().next()?;
    let from = Some(source.trim_start_matches("file://")).filter(|path| path.starts_with('/'))?.to_owned();
    Some(vec![Step::Copy { from, mode: state.mode("mode")? }])
}

fn commands(state: &State, script: &str) -> Vec<Step> {
    let steps = script.split(['\n', ';', '&', '|']).filter_map(|command| {
        let words = command.split_whitespace().map(|word| word.trim_matches(['"', '\'']));
        let mut words = words.filter(|word| !word.starts_with('-'));
        let ("chmod", Some(bits)) = (file_name(words.next()?), chmod(NEW_FILE, words.next()?)) else { return None };
        let mode = Mode { bits, at: state.at, declared: Declared::Yes };
        Some(words.map(move |path| Step::Chmod { path: path.to_owned(), mode }))
    });
    steps.flatten().collect()
}
