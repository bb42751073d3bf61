//! Data files that only some environments read, such as one inventory's variables.

use renderlint_parser::ast::Name;

use super::Tracker;
use crate::FileId;

impl Tracker<'_> {
    /// The one environment whose data counts. Without it, a variable has the values of all of them.
    pub fn chosen(&self) -> Option<&Name> {
        self.chosen.as_ref()
    }

    pub fn choose(&mut self, environment: Name) {
        self.chosen = Some(environment);
    }

    /// Notes that only these environments read a file, or with none that all do. Gives whether its data counts.
    pub fn sees(&self, file: FileId, environments: &[Name]) -> bool {
        if environments.is_empty() {
            return true;
        }
        self.readers.borrow_mut().entry(file).or_insert_with(|| environments.to_vec());
        self.chosen.as_ref().is_none_or(|chosen| environments.contains(chosen))
    }

    /// The environments that read a file, unless all do.
    pub fn readers(&self, file: FileId) -> Vec<Name> {
        self.readers.borrow().get(&file).cloned().unwrap_or_default()
    }

    /// Whether some data so far is not that of all environments.
    pub fn has_seen_environments(&self) -> bool {
        !self.readers.borrow().is_empty()
    }
}
