//! What names mean in a module, and in a template.

use std::rc::Rc;

use renderlint_parser::ast::{self, Name};
use smol_str::format_smolstr;

use super::run::{Instance, RootPlan};
use crate::Location;
use crate::interpreter::{Call, FieldRead, Interpreter, Scope};
use crate::libraries::hcl::bad_call;
use crate::tracker::Refusal;
use crate::value::{Kind, Piece, Read, Shape, Source, Spot, Standing, Value};

/// Every name that is not bound is a handle: `var`, `data.http`, a resource type. An object's handle is its number.
pub(super) struct InModule<'r, 'a> {
    pub run: &'r RootPlan<'a>,
    pub instance: &'r Rc<Instance<'a>>,
    /// Set in a template, which sees only this map.
    pub variables: Option<Value>,
    /// The call that surely gives this map to this template, so that the engine refuses a name that it lacks.
    pub certain_call: Option<Location>,
}

impl Scope for InModule<'_, '_> {
    fn fields(&self, _: &Interpreter<'_>, handle: &str) -> Vec<Name> {
        self.instance.module.names_under(handle).collect()
    }

    fn variable(&self, _: &mut Interpreter<'_>, name: &Name, _: Spot) -> Option<Value> {
        let Some(all) = &self.variables else { return Some(Value::handle(name.clone())) };
        let value = all.field(name);
        // An argument that fails, such as a field of null, stops the call. Where the template runs, it has a value.
        let has_failed = value.alternatives().iter().all(|it| matches!(it.shape(), Shape::Undefined))
            && matches!(all.shape(), Shape::Map(map) if map.get(name).is_some());
        Some(if has_failed { Value::vague(Kind::Any) } else { value })
    }

    fn names(&self, _: &Interpreter<'_>) -> Vec<Name> {
        match &self.variables {
            Some(all) => all.keys().collect(),
            None => ["var", "local", "module", "data", "path"].map(Name::new_static).into(),
        }
    }

    fn refusal(&self) -> Option<Refusal> {
        let variables = self.variables.as_ref().filter(|all| all.standing() == Standing::Fixed)?;
        let refusal = Refusal { call: self.certain_call?, advice: "a literal `${` is written `$${`" };
        matches!(variables.shape(), Shape::Map(map) if map.rest.is_none()).then_some(refusal)
    }

    fn field_read(&self, interpreter: &Interpreter<'_>, read: &FieldRead<'_>) {
        self.run.check_field(self.instance, interpreter, read);
    }

    fn key_read(&self, interpreter: &Interpreter<'_>, read: &FieldRead<'_>) {
        self.field_read(interpreter, read);
    }

    fn call_written(&self, interpreter: &Interpreter<'_>, call: &ast::Call, at: Location) {
        // A template that no module renders may be Terragrunt's or Packer's, which have more functions.
        if !self.instance.module.files.is_empty() {
            bad_call(self.run.unit, call, at).into_iter().for_each(|name| interpreter.report(name));
        }
    }

    fn catches(&self, function: &str) -> bool {
        matches!(function.trim_start_matches("core::"), "try" | "can")
    }

    fn field(&self, _: &mut Interpreter<'_>, handle: &str, key: &Value, spot: Spot) -> Option<Value> {
        let Self { run, instance, .. } = *self;
        let key = key.constant()?;
        if let Ok(index) = handle.parse() {
            return Some(run.attribute(&*run.object(index)?, &key, spot));
        }
        let address = format_smolstr!("{handle}.{key}");
        if run.unit.wants_links(spot.at.file)
            && let Some((file, block)) = instance.module.block(&address)
        {
            let span = block.body.attribute(&key).filter(|_| handle == "local").map_or(block.head, |local| local.span);
            run.unit.link(spot.at, Location { file, span });
        }
        Some(match (handle, key.as_str()) {
            ("data" | "ephemeral", _) => return None,
            ("resource", _) => Value::handle(key),
            ("var", _) => run.variable(instance, &key),
            ("local", _) => run.local(instance, &key),
            ("path", "module") => Value::str(instance.path.as_str()),
            // A module that is written to be called does not know its root.
            ("path", "root") if run.root.is_library => Value::str(".").weakened(Standing::Data),
            ("path", "root") => Value::str("."),
            ("path", _) => Value::str(".").reading(Read::new(Source::Host, &address, spot)),
            ("terraform" | "tofu", _) => Value::data(Kind::Text),
            _ => run.block_value(instance, &address),
        })
    }

    fn captured(&self, interpreter: &Interpreter<'_>, pieces: Vec<Piece>, at: Location) -> Value {
        self.run.interpolated(self.instance, &pieces, at, interpreter.is_trial())
    }

    fn call(&self, interpreter: &mut Interpreter<'_>, call: &Call) -> Option<Value> {
        self.run.call(self.instance, interpreter, call)
    }
}
