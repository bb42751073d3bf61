//! Input variables: their values, types, `sensitive` and `validation`.

use std::rc::Rc;

use renderlint_parser::ast::{Expr, ExprKind, Name, Operator};
use renderlint_parser::hcl::Block;
use renderlint_parser::yaml::Schema;

use super::modules;
use super::run::{Instance, RootPlan};
use crate::evidence::Evidence;
use crate::evidence::vocabulary::Class;
use crate::libraries::hcl::{Constraint, sensitive, vague};
use crate::libraries::operations::alphabet;
use crate::paths::{file_name, parent};
use crate::value::{self, Alphabet, Kind, Shape, Standing, Value};
use crate::{FileId, Location};

pub(super) fn is_set(block: &Block, name: &str) -> bool {
    block.body.attribute(name).is_some_and(|flag| match &flag.value.kind {
        ExprKind::Str(text) => text == "true",
        kind => matches!(kind, ExprKind::Bool(true)),
    })
}

impl<'a> RootPlan<'a> {
    pub fn variable(&self, instance: &Rc<Instance<'a>>, name: &Name) -> Value {
        let address = format!("var.{name}");
        let Some((file, block)) = instance.module.block(&address) else { return vague() };
        let mut is_first_use = false;
        let value =
            instance.values.get(address.as_str().into(), vague, || {
                is_first_use = true;
                let at = Location { file, span: block.head };
                let constant = |expr: &Expr| self.evaluate(instance, file, &[], expr);
                let default = instance.module.attribute(file, block, "default");
                let default = default.map(|(file, default)| self.evaluate(instance, file, &[], &default.value));
                // A validation is the usual way to ask for such a variable with a message of one's own.
                let default =
                    default.filter(|default| default.kind() != Kind::Null || self.allows_null(instance, file, block));
                let given = match instance.caller.and_then(|caller| self.object(caller)) {
                    Some(caller) => {
                        let is_trial = caller.instance.module.only_tries(instance.module);
                        let standing = if is_trial { Standing::Supposed } else { Standing::Fixed };
                        self.argument(&caller, name).map(|value| value.weakened(standing)).or(default)
                    }
                    None => self.supplied(instance, name, default),
                };
                let mut value = given.unwrap_or_else(|| Value::unknown(Kind::Any));
                if let Some(declared) = block.body.attribute("type") {
                    value = Constraint { file, constant: &constant, closed: &|object| self.closed.add(object) }
                        .conformed(name, &value, &declared.value);
                }
                let tests = block.body.blocks("validation").filter_map(|rule| rule.body.attribute("condition"));
                if let Some(alphabet) = tests.filter_map(|test| allowed_by(&test.value, name)).next() {
                    value = value.with(|facts| facts.alphabet = alphabet.clone());
                }
                if is_set(block, "sensitive") || is_set(block, "ephemeral") {
                    self.note_hidden(at);
                    let is_record = value.alternatives().iter().any(|it| it.keys().nth(1).is_some());
                    let why = if is_record { Evidence::SensitiveRecord } else { Evidence::SensitiveVariable };
                    value = sensitive(&value, why, at, self.unit.policy);
                }
                let value = value.weakened(Standing::Data).defined_at(at);
                if instance.caller.is_none() { value.into_input(name) } else { value }
            });
        if is_first_use {
            block.body.blocks("validation").for_each(|rule| self.stop_unless(instance, file, &[], rule));
        }
        value
    }

    /// Whether each of a variable's validations surely holds for null.
    fn allows_null(&self, instance: &Rc<Instance<'a>>, file: FileId, variable: &Block) -> bool {
        let nulls = variable.labels.iter().map(|name| (name.clone(), Value::of(Shape::Null)));
        let names = [("var".into(), Value::map(nulls.collect(), Some(vague())))];
        let mut tests = variable.body.blocks("validation").filter_map(|rule| rule.body.attribute("condition"));
        tests.all(|test| matches!(self.evaluate(instance, file, &names, &test.value).shape(), Shape::Bool(true)))
    }

    /// Each `.tfvars` file is one way to run the root. Of the default and the files that are always read, the last
    /// counts.
    fn supplied(&self, root: &Rc<Instance<'a>>, name: &str, default: Option<Value>) -> Option<Value> {
        let (mut values, mut always) = (Vec::new(), (0, default));
        for &id in &root.module.value_files {
            let path = self.unit.file(id).path();
            let found = root.values.get(path.into(), vague, || self.value_file(root, id)).field(name);
            let stem = file_name(path).trim_end_matches(".json");
            let environment = environment(path, &root.module.directory);
            // Files of one rank come in the order of their names.
            let rank = match stem {
                _ if matches!(found.shape(), Shape::Undefined) || !self.unit.sees(id, environment.as_slice()) => {
                    continue;
                }
                // `-var-file` beats the files that are always read.
                _ if environment.is_some() && self.unit.chosen().is_some() => 3,
                _ if parent(path) != root.module.directory => 0,
                "terraform.tfvars" => 1,
                _ => 2 * u8::from(stem.ends_with(".auto.tfvars")),
            };
            let found = found.weakened(if Class::Sample.occurs_in(stem) { Standing::Supposed } else { Standing::Data });
            if rank == 0 {
                values.push(found);
            } else if rank >= always.0 {
                always = (rank, Some(found));
            }
        }
        Value::any_of(values.into_iter().chain(always.1))
    }

    fn value_file(&self, root: &Rc<Instance<'a>>, id: FileId) -> Value {
        if self.unit.file(id).path().ends_with(".json") {
            let documents = self.unit.yaml(id).unwrap_or_default();
            let read = |node| value::from_yaml(node, id, Schema::Yaml12, self.unit.policy, &mut |_| None);
            return Value::one_of(documents.first().map(read));
        }
        let document = modules::document(self.unit, id);
        let entries = document.body.attributes.iter().map(|a| (a.name.clone(), self.evaluate(root, id, &[], &a.value)));
        Value::map(entries.collect(), None)
    }
}

/// What a file of values is called, if it is read only on request and is no mere sample.
pub(super) fn environment(path: &str, root: &str) -> Option<Name> {
    let stem = file_name(path).trim_end_matches(".json").trim_end_matches(".tfvars");
    let name = match stem {
        _ if Class::Sample.occurs_in(stem) => return None,
        _ if stem != "terraform" && !stem.ends_with(".auto") => stem,
        _ if parent(path) == root => return None,
        _ => file_name(parent(path)),
    };
    Some(name.into())
}

/// The characters that a condition lets the variable hold: by `contains` on a list, or by a pattern of plain classes.
fn allowed_by(condition: &Expr, name: &str) -> Option<Alphabet> {
    let is_it = |expr: &Expr| matches!(&expr.kind, ExprKind::Field(_, field) if field == name);
    let text = |expr: &Expr| if let ExprKind::Str(text) = &expr.kind { Some(text.to_string()) } else { None };
    let characters = match &condition.kind {
        ExprKind::Group(inner) => return allowed_by(inner, name),
        ExprKind::Binary(Operator::And, left, right) => return allowed_by(left, name).or(allowed_by(right, name)),
        ExprKind::Call(call) => match (call.name.as_str(), call.arguments.as_slice()) {
            ("can", [inner]) => return allowed_by(inner, name),
            ("regex", [pattern, subject]) if is_it(subject) => alphabet::punctuation(&text(pattern)?)?,
            ("contains", [Expr { kind: ExprKind::List(items), .. }, subject]) if is_it(subject) => {
                items.iter().map(text).collect::<Option<_>>()?
            }
            _ => return None,
        },
        _ => return None,
    };
    let punctuation = (' '..='~').filter(|c| !c.is_ascii_alphanumeric() && characters.contains(*c));
    Some(Alphabet::Only(punctuation.collect()))
}
