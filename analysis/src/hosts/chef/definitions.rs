//! Definitions: macros that a recipe calls as it declares a resource, and whose block fills their `params`.

use renderlint_parser::ruby::PARAMS;

use super::custom::{block_of, calls, literal};
use super::resources::Resource;
use super::run::Run;
use crate::FileId;
use crate::value::{Kind, Standing, Value};

impl Run<'_> {
    /// Runs the definition that a caller names. Without one, runs all in the file with their defaults.
    pub fn expand_definitions(&self, file: FileId, caller: Option<&Resource>) {
        for define in calls(&self.script(file), &["define"]) {
            let (Some(kind), Some(block)) = (literal(define.arguments.first()), block_of(define)) else { continue };
            if caller.is_some_and(|caller| caller.kind != *kind) {
                continue;
            }
            let mut interpreter = self.interpreter(file);
            let defaults = define.arguments.get(1).map(|defaults| interpreter.expression(defaults));
            let defaults = defaults.filter(|it| it.kind() == Kind::Map).unwrap_or_else(|| Value::map(Vec::new(), None));
            let params = match caller {
                Some(caller) => {
                    let given =
                        caller.properties.iter().filter_map(|call| Some((call.name.clone(), caller.get(&call.name)?)));
                    [("name".into(), caller.name.clone())]
                        .into_iter()
                        .chain(given)
                        .fold(defaults, |all, (key, value)| {
                            all.with_field(Some(&key), &value.named(&key, None, self.unit.policy))
                        })
                }
                None => defaults.with_field(None, &Value::data(Kind::Any)).weakened(Standing::Data),
            };
            interpreter.bind(PARAMS, params);
            interpreter.execute(&block.body);
        }
    }
}
