//! The commands of `execute` and the scripts of `bash`, as render sites.

use super::edits;
use super::resources::Resource;
use super::run::Run;
use crate::formats::SHELL;
use crate::interpreter::Truth;
use crate::resources::texts;
use crate::site::{Diff, Sink, Site};
use crate::value::{Kind, Spot};

/// A resource, the property that holds its text, when Chef prints that, and whether it does on an ordinary run.
const RUNNERS: [(&str, &str, &str, bool); 3] = [
    ("execute", "command", "with the command, each time that Chef runs it", true),
    ("bash", "code", "with the resource, when the script fails", false),
    ("sh", "code", "with the resource, when the script fails", false),
];

impl Run<'_> {
    pub fn run_command(&self, resource: &Resource) {
        let Some(&(_, property, printed, by_default)) = RUNNERS.iter().find(|row| resource.kind == row.0) else {
            return;
        };
        let given = resource.settings(property).next();
        let command = resource.get(property).unwrap_or_else(|| resource.name.clone());
        let spot = given.map_or(Spot::at(resource.at), |call| call.spot_of(0));
        // A list is run without a shell.
        let Some(output) = texts::script(&command, spot).filter(|_| command.kind() != Kind::List) else { return };
        let log = self.is_shown(resource).then(|| Diff {
            idle: None,
            printed,
            by_default,
            remedy: "Add `sensitive true`",
            hide: edits::set(self.unit, resource, "sensitive", "true"),
        });
        let site = self.site(None, output, Sink::Document("a shell command"));
        self.unit.add_site(Site { at: Some(resource.at), format: Some(&SHELL), keeps_first: true, log, ..site });
    }

    /// Whether the resource lacks `sensitive true`.
    pub fn is_shown(&self, resource: &Resource) -> bool {
        let truth = resource.get("sensitive").map(|value| self.interpreter(resource.at.file).truth(&value));
        truth.is_none_or(|truth| matches!(truth, Truth::Always(false) | Truth::Today(false)))
    }
}
