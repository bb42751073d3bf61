//! Tasks that make directories, change modes or copy files on the target.

use super::arguments::{Argument, Module};
use super::frame::Context;
use super::modes::NEW_FILE;
use crate::paths::file_name;
use crate::site::{Declared, Mode, Step};

const NEW_DIRECTORY: u32 = 0o755;

/// A cheap look, with nothing evaluated.
pub(super) fn may_be_step(module: &Module) -> bool {
    match module.name() {
        "file" => module.argument("mode").is_some(),
        "copy" => module.argument("remote_src").is_some(),
        "assemble" => true,
        "command" | "shell" => module.free_words("cmd argv").iter().any(|word| file_name(word.text()) == "chmod"),
        _ => false,
    }
}

impl Context<'_> {
    pub fn step(&self, module: &Module) {
        let steps = match module.name() {
            "file" => self.file_steps(module),
            "copy" | "assemble" => self.copy_steps(module),
            _ => {
                let words = module.free_words("cmd argv");
                let commands = words.split(|word| matches!(word.text(), "&&" | "||" | ";" | "|"));
                Some(commands.flat_map(|command| self.command_steps(command)).flatten().collect())
            }
        };
        steps.into_iter().flatten().for_each(|step| self.run.unit.add_step(step));
    }

    fn file_steps(&self, module: &Module) -> Option<Vec<Step>> {
        let state = module.argument("state").map_or_else(Vec::new, |state| self.evaluate(&state).patterns());
        let is_directory = state.iter().any(|state| state == "directory");
        let mode = self.mode(&module.argument("mode")?, is_directory.then_some(NEW_DIRECTORY))?;
        let step = |path: String| match is_directory {
            true => Step::Directory { path: path.trim_end_matches('/').to_owned(), bits: mode.bits },
            false => Step::Chmod { path, mode },
        };
        Some(self.paths(&module.argument("path dest name")?).into_iter().map(step).collect())
    }

    fn copy_steps(&self, module: &Module) -> Option<Vec<Step>> {
        let is_remote = module.argument("remote_src").map_or(Some(true), |remote| self.flag(&remote))?;
        let from = self.paths(&module.argument("src")?).into_iter().next().filter(|_| is_remote)?;
        let mode = match module.argument("mode") {
            Some(given) => self.mode(&given, Some(NEW_FILE))?,
            None => Mode { bits: NEW_FILE, at: module.at, declared: Declared::No },
        };
        Some(vec![Step::Copy { from: from.trim_end_matches('/').to_owned(), mode }])
    }

    fn command_steps(&self, command: &[Argument]) -> Option<Vec<Step>> {
        let mut words = command.iter().filter(|word| !word.text().starts_with('-') && word.text() != "sudo");
        let program = file_name(words.next()?.text());
        match (program, &words.collect::<Vec<_>>()[..]) {
            ("chmod", [mode, paths @ ..]) => {
                let mode = self.mode(mode, None)?;
                Some(paths.iter().flat_map(|path| self.paths(path)).map(|path| Step::Chmod { path, mode }).collect())
            }
            _ => None,
        }
    }
}
