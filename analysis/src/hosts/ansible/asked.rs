//! Evaluates the code that an editor asks about, where no render needs it.

use super::datum::Datum;
use super::frame::Context;
use super::walk::{BLOCKS, PLAY_TASKS};

/// The keywords whose values are expressions with no tag around them.
pub(crate) const CONDITIONS: [&str; 5] = ["when", "changed_when", "failed_when", "until", "that"];

impl Context<'_> {
    /// The keywords and arguments of a task, block or play. The tasks inside it have their own turn.
    pub fn read_asked(&self, holder: &Datum) {
        if self.run.unit.is_asked_about(holder.at()) {
            self.any_pass().0.read_entries(holder);
        }
    }

    fn read_entries(&self, map: &Datum) {
        let holds_tasks = |key: &str| BLOCKS.contains(&key) || PLAY_TASKS.contains(&key);
        let asked = map.entries().filter(|(_, value)| self.run.unit.is_asked_about(value.at()));
        for (key, value) in asked.filter(|(key, _)| !holds_tasks(key)) {
            if CONDITIONS.contains(&key) {
                let run = |it: Datum| self.interpreter(map.file).evaluate(&self.inline(&it.into(), true));
                value.listed().into_iter().map(run).for_each(drop);
            } else if value.is_map() {
                self.read_entries(&value);
            } else {
                self.data(&value);
            }
        }
    }

    /// The variables of the files in scope.
    pub fn read_asked_variables<'d>(&self, files: impl Iterator<Item = &'d Datum>) {
        let unit = self.run.unit;
        let entries = files
            .take_while(|_| unit.is_query())
            .filter(|file| unit.is_asked_about(file.at()))
            .flat_map(Datum::entries);
        entries.filter(|(_, value)| unit.is_asked_about(value.at())).for_each(|(_, value)| drop(self.guarded(&value)));
    }
}
