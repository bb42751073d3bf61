//! What names mean in a pack. nomad-pack refuses a variable that the pack does not declare, so no user can add one.

use renderlint_parser::ast::{Expr, ExprKind, Name, Operator};
use renderlint_parser::walk::has_expression;

use super::pack::{OWN, Pack};
use super::variables::document;
use crate::Location;
use crate::interpreter::{Call, FieldRead, Interpreter, Scope};
use crate::libraries::go::{Named, SPRIG_ARGUMENTS};
use crate::tracker::{BadName, Fault, NameKind, Program};
use crate::value::{Kind, Shape, Standing, Value};

/// The key of the dot under which the older syntax has the metadata.
const METADATA: &str = "nomad_pack";

pub(super) struct InPack<'p> {
    pub pack: &'p Pack,
    pub programs: &'p [Program],
    pub named: Named,
    pub dot: Value,
    pub dependencies: Option<Vec<Name>>,
}

impl InPack<'_> {
    /// Another pack's helper may read what only some of its users declare.
    fn check_variable(&self, interpreter: &Interpreter<'_>, holder: &Value, name: &Name, at: Location, fault: Fault) {
        let (unit, variables) = (interpreter.unit, self.dot.field(OWN));
        let is_missing = holder.identity() == variables.identity()
            && matches!(variables.shape(), Shape::Map(map) if map.get(name).is_none());
        let file = self.pack.variables.filter(|_| is_missing && self.pack.templates.contains(&at.file));
        if file.is_some_and(|file| document(unit, file).errors.is_empty()) {
            let bad = BadName::new(NameKind::Variable, name.clone(), at, fault).near(unit, variables.keys());
            if bad.fault == Fault::Tolerated && bad.nearest.is_none() && self.has_fallback(at) {
                return;
            }
            interpreter.report(BadName { advice: Some("`variables.hcl` does not declare it".to_owned()), ..bad });
        }
    }

    /// Whether the template gives a value of its own for what it reads there.
    fn has_fallback(&self, at: Location) -> bool {
        let falls_back = |expr: &Expr| match &expr.kind {
            ExprKind::Binary(Operator::Or, first, _) => first.span.contains(at.span),
            ExprKind::Call(call) => matches!(call.name.as_str(), "default" | "coalesce") && expr.span.contains(at.span),
            _ => false,
        };
        self.programs
            .iter()
            .any(|program| program.file == at.file && has_expression(&program.template.body, &falls_back))
    }

    /// `.other.port`, where `other` is neither this pack nor one that it depends on.
    fn check_pack_name(&self, interpreter: &Interpreter<'_>, read: &FieldRead<'_>) {
        let (Some(next), Some(dependencies)) = (read.next, &self.dependencies) else { return };
        if read.key == METADATA || dependencies.contains(read.key) || self.dot.keys().any(|own| own == *read.key) {
            return;
        }
        let bad = BadName::new(NameKind::Field, read.key.clone(), read.at, Fault::NoParent(next.clone()));
        let bad = BadName { advice: Some("it is the name of neither this pack nor a dependency".to_owned()), ..bad };
        interpreter.report(match self.dot.field(OWN).keys().any(|own| own == *next) {
            true => bad.meaning(interpreter.unit, OWN.into(), true),
            false => {
                bad.near(interpreter.unit, self.dot.keys().chain(dependencies.iter().cloned()).chain([METADATA.into()]))
            }
        });
    }
}

impl Scope for InPack<'_> {
    fn template_names(&self, _: &Interpreter<'_>) -> Vec<Name> {
        self.named.names()
    }

    fn template_place(&self, name: &str) -> Option<Location> {
        self.named.place_of(name)
    }

    fn field_read(&self, interpreter: &Interpreter<'_>, read: &FieldRead<'_>) {
        if read.holder.identity() == self.dot.identity() && self.pack.templates.contains(&read.at.file) {
            return self.check_pack_name(interpreter, read);
        }
        let fault = read.next.map_or(Fault::Tolerated, |next| Fault::NoParent(next.clone()));
        self.check_variable(interpreter, read.holder, read.key, read.at, fault);
    }

    fn call(&self, interpreter: &mut Interpreter<'_>, call: &Call) -> Option<Value> {
        SPRIG_ARGUMENTS.check(interpreter, call);
        match (call.name.as_str(), &call.arguments[..]) {
            ("template", _) => {
                // All packs of a run share their templates, among which each file has its path for a name.
                let is_alone = self.dependencies.as_ref().is_some_and(Vec::is_empty)
                    && !interpreter.unit.path(call.spot.at.file).contains("/deps/");
                if is_alone && call.subject().constant().is_some_and(|name| !name.ends_with(".tpl")) {
                    self.named.check_name(interpreter, call);
                }
                Some(self.named.call(interpreter, call))
            }
            ("vars", [dot]) => Some(dot.field(OWN)),
            ("var" | "must_var", [path, dot]) => Some(match path.constant() {
                Some(written) => {
                    if path.standing() == Standing::Fixed {
                        let name = written.split('.').next().unwrap_or_default().into();
                        let fault = if call.name == "var" { Fault::Tolerated } else { Fault::Undefined };
                        self.check_variable(interpreter, &dot.field(OWN), &name, call.spot_of(0).at, fault);
                    }
                    let step = |whole, key: &str| interpreter.field(&whole, &key.into(), call.spot);
                    // Messages then give the variable's name, not the call.
                    written.split('.').fold(dot.field(OWN), step).used(None)
                }
                None => Value::unknown(Kind::Any),
            }),
            ("tpl", [text, _]) => Some(Value::derived(Kind::Text, [text])),
            _ => None,
        }
    }
}
