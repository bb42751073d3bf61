//! States that make directories, change modes or copy files on the minion.

use super::states::State;
use crate::resources::commands;
use crate::resources::history::may_be_same;
use crate::site::Step;
use crate::value::{Kind, Value};

pub(super) fn of(state: &State) -> Vec<Step> {
    let paths = || state.paths().into_iter();
    let directory = |key: &str| {
        let bits = state.mode(key)?.bits;
        Some(paths().map(|path| Step::directory(&path, bits)).collect())
    };
    let steps = match state.function.as_str() {
        "file.directory" => directory("dir_mode").or_else(|| directory("mode")),
        "file.recurse" => directory("dir_mode"),
        "file.managed" if !state.has_content() => {
            state.mode("mode").map(|mode| paths().map(|path| Step::set_mode(path, mode)).collect())
        }
        "file.managed" | "file.copy" | "file.rename" => copy(state),
        "cmd.run" | "cmd.wait" => Some(commands::steps(&state.name(), state.argument("cwd").as_ref(), state.at)),
        _ => None,
    };
    steps.unwrap_or_default()
}

fn copy(state: &State) -> Option<Vec<Step>> {
    let source = state.argument("source")?.first_pattern()?;
    let from = Some(source.trim_start_matches("file://")).filter(|path| path.starts_with('/'))?;
    Some(vec![Step::copy(from, &state.paths(), state.mode("mode")?)?])
}

/// Whether `creates`, `unless` or `onlyif` skips the state once the file that it writes exists.
pub(super) fn is_written_once(state: &State, path: &str) -> bool {
    let names_it = |value: &Value| value.patterns().iter().any(|named| may_be_same(named, path));
    let has_part = |whole: &Value, test: &dyn Fn(&Value) -> bool| whole.items().known.iter().any(|(_, it)| test(it));
    // A guard is a command, or a function with its arguments.
    let skips = |guard: &Value, skips_on_success| match guard.kind() {
        Kind::Map => skips_on_success && has_part(guard, &|it| names_it(it) || has_part(it, &names_it)),
        _ => commands::skips_once_written(guard, skips_on_success, path),
    };
    state.listed("creates").iter().any(names_it)
        || state.listed("unless").iter().any(|guard| skips(guard, true))
        || state.listed("onlyif").iter().any(|guard| skips(guard, false))
}
