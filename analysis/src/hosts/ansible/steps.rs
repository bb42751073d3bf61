//! Tasks that make directories, change modes or copy files on the target.

use super::arguments::{Module, pair, words};
use super::frame::Context;
use super::modules::MODULES;
use crate::resources::commands;
use crate::resources::modes::{NEW_DIRECTORY, NEW_FILE};
use crate::site::{Mode, Step};

/// A cheap look, with nothing evaluated.
pub(super) fn may_be_step(module: &Module) -> bool {
    match module.name() {
        "file" => module.argument("mode").is_some(),
        "copy" => module.argument("remote_src").is_some(),
        "assemble" => true,
        "command" | "shell" => module.free_words("cmd argv").iter().any(|word| commands::may_have_steps(word.text())),
        _ => false,
    }
}

impl Context<'_> {
    pub fn step(&self, module: &Module) {
        let steps = match module.name() {
            "file" => self.file_steps(module),
            "copy" | "assemble" => self.copy_steps(module),
            _ => Some(self.command_steps(module)),
        };
        steps.into_iter().flatten().for_each(|step| self.run.unit.add_step(step));
    }

    fn file_steps(&self, module: &Module) -> Option<Vec<Step>> {
        let state = module.argument("state").map_or_else(Vec::new, |state| self.evaluate(&state).patterns());
        let is_directory = state.iter().any(|state| state == "directory");
        let mode = self.mode(&module.argument("mode")?, is_directory.then_some(NEW_DIRECTORY))?;
        let step =
            |path: String| if is_directory { Step::directory(&path, mode.bits) } else { Step::set_mode(path, mode) };
        Some(self.paths(&module.argument("path dest name")?).into_iter().map(step).collect())
    }

    fn copy_steps(&self, module: &Module) -> Option<Vec<Step>> {
        let is_remote = module.argument("remote_src").map_or(Some(true), |remote| self.flag(&remote))?;
        let from = self.paths(&module.argument("src")?).into_iter().next().filter(|_| is_remote)?;
        let mode = match module.argument("mode") {
            Some(given) => self.mode(&given, Some(NEW_FILE))?,
            None => Mode::by_default(NEW_FILE, module.at),
        };
        Some(vec![Step::copy(&from, &self.paths(&module.argument("dest")?), mode)?])
    }

    fn command_steps(&self, module: &Module) -> Vec<Step> {
        let (command, checkout) = (module.free_form("cmd argv"), &self.run.repository.checkout);
        let without_options = |script: String| {
            let is_option =
                |word: &_| pair(&script, Clone::clone(word)).is_some_and(|(key, _)| MODULES.command_options.has(key));
            let mut rest = script.clone();
            words(&script).into_iter().rev().filter(is_option).for_each(|word| rest.replace_range(word, ""));
            rest
        };
        let scripts: Vec<_> = commands::scripts(&self.evaluate(&command)).into_iter().map(without_options).collect();
        let directory = module.argument("chdir").and_then(|given| self.evaluate(&given).first_pattern());
        commands::script_steps(&scripts, directory, command.at(self.run.unit), &|path| checkout.shown(&path))
    }
}
