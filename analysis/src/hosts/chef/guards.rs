//! Whether `not_if` or `only_if` skips a resource once its file exists. A guard's block is run as if it did.

use super::resources::Resource;
use super::run::Run;
use crate::interpreter::{Call, Interpreter, Truth};
use crate::libraries::ruby;
use crate::resources::commands;
use crate::resources::history::may_be_same;
use crate::value::{Kind, Shape, Value};

/// The tests of `File`, `FileTest` and `Pathname` that hold for a file which Chef has written.
const HOLDING: [&str; 5] = ["exist?", "exists?", "file?", "readable?", "size?"];

pub(super) struct Trial {
    paths: Vec<String>,
    /// The guard has tested the file.
    is_tested: bool,
}

impl Run<'_> {
    pub fn is_written_once(&self, interpreter: &mut Interpreter<'_>, resource: &Resource) -> bool {
        let mut skips = |guard: &Call, skips_when: bool| {
            let paths = resource.paths();
            let Some(block) = ruby::block(guard) else {
                return paths.iter().any(|path| commands::skips_once_written(&guard.subject(), skips_when, path));
            };
            self.guard.replace(Some(Trial { paths, is_tested: false }));
            // The block may ask for the resource's own `path` or `name`.
            self.open.borrow_mut().push(resource.clone());
            let result = interpreter.invoke(block, &[], &[]);
            self.open.borrow_mut().pop();
            let runs = interpreter.truth(&result) == Truth::Always(!skips_when);
            self.guard.take().is_some_and(|trial| trial.is_tested) && !runs
        };
        let may_write = matches!(resource.kind.as_str(), "template" | "file") || resource.get("source").is_some();
        may_write
            && (resource.settings("not_if").any(|guard| skips(guard, true))
                || resource.settings("only_if").any(|guard| skips(guard, false)))
    }

    /// The answer to a guard's test of the resource's own file.
    pub fn file_test(&self, call: &Call) -> Option<Value> {
        let mut guard = self.guard.borrow_mut();
        let trial = guard.as_mut().filter(|_| call.name.rsplit('.').next().is_some_and(|it| HOLDING.contains(&it)))?;
        let tested = call.subject().patterns();
        let is_own = tested.iter().any(|tested| trial.paths.iter().any(|path| may_be_same(tested, path)));
        trial.is_tested |= is_own;
        Some(if is_own { Value::of(Shape::Bool(true)) } else { Value::unknown(Kind::Bool) })
    }
}
