//! Conditions that let a task write its file only while the file is missing.

use renderlint_parser::ast::Name;

use super::arguments::Module;
use super::frame::Context;
use crate::interpreter::Truth;
use crate::value::{Kind, Shape, Value};

impl Context<'_> {
    pub fn note_stat(&self, variable: &str, module: &Module) {
        if let Some(path) = module.argument("path").filter(|_| module.name() == "stat") {
            self.run.progress.stats.borrow_mut().insert(variable.into(), (self.frame.clone(), path));
        }
    }

    /// Whether a `when` asks what an earlier task has found, as one does that makes an object only once.
    pub fn depends_on_results(&self) -> bool {
        self.holders()
            .flat_map(|holder| holder.list("when"))
            .any(|it| it.text().is_some_and(|it| self.uses_results(it)))
    }

    /// Whether a `when` is false once an earlier `stat` finds the file at `path`.
    pub fn runs_only_without(&self, path: &str) -> bool {
        let stats = self.run.progress.stats.borrow().clone();
        let conditions = Vec::from_iter(self.holders().flat_map(|holder| holder.list("when")));
        let record = |key: &str, value| Value::map(vec![(Name::from(key), value)], Some(Value::unknown(Kind::Any)));
        stats.into_iter().any(|(variable, (frame, argument))| {
            let mut tests = conditions.iter().filter(|it| it.text().is_some_and(|text| text.contains(&*variable)));
            tests.any(|condition| {
                let mut interpreter = self.interpreter(condition.file);
                interpreter.bind(variable.clone(), record("stat", record("exists", Value::of(Shape::Bool(true)))));
                matches!(interpreter.assume(&self.inline(&condition.clone().into(), true)), Truth::Always(false))
            }) && Context { frame, ..self.clone() }.paths(&argument).iter().any(|own| own == path)
        })
    }
}
