//! The lookup plugins that need no knowledge of the project.

use crate::interpreter::{Call, Interpreter};
use crate::value::Value;

/// The list of a plugin's results. The call's arguments are the terms.
pub(crate) fn run(_: &mut Interpreter<'_>, plugin: &str, call: &Call) -> Option<Value> {
    (plugin == "list").then(|| Value::list(call.arguments.clone(), None))
}
