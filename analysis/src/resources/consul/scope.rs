//! One render: its named templates, its scratch pad, and the files that it writes on the side.

use std::cell::RefCell;

use renderlint_parser::ast::Name;
use rustc_hash::FxHashMap;

use crate::Location;
use crate::engine::Engine;
use crate::evidence::names;
use crate::interpreter::{Call, Interpreter, Scope};
use crate::libraries::consul::{ARGUMENTS, SYNONYMS, UNKNOWN_WORD, VARIABLE_ITEMS, bad_functions};
use crate::libraries::go::{self, Named};
use crate::libraries::operations::stores;
use crate::paths::has_extension;
use crate::resources::modes::{self, Numbers};
use crate::site::{FileSink, Mode, Sink, Site, Slot};
use crate::tracker::Program;
use crate::unit::Unit;
use crate::value::{Kind, Piece, Shape, Spot, Standing, Value};

#[derive(Default)]
pub(crate) struct Queries {
    /// Its calls are known to be for consul-template.
    is_own: bool,
    named: Named,
    scratch: RefCell<FxHashMap<Name, Value>>,
    /// What `writeToFile` has written.
    files: RefCell<Vec<Site>>,
}

pub(crate) fn render(unit: &Unit<'_>, engine: &'static Engine, program: &Program) -> Value {
    // A lone template of another name may be for a tool that only looks like consul-template.
    let is_own = !unit.is_lone() || has_extension(unit.path(program.file), &["ctmpl"]);
    let refused = if is_own { bad_functions(unit, program) } else { Vec::new() };
    refused.into_iter().filter(|bad| !bad.name.contains(UNKNOWN_WORD)).for_each(|bad| unit.add_bad_name(bad));
    let mut queries = Queries { is_own, ..Queries::default() };
    queries.named.add(None, program);
    let output =
        go::render(&Interpreter::new(unit, engine, &queries, program.file), program, &Value::unknown(Kind::Any));
    queries.files.take().into_iter().for_each(|site| unit.add_site(site));
    output
}

impl Queries {
    /// A key holds anything that has been stored under it.
    fn use_scratch(&self, method: &str, call: &Call, is_trial: bool) -> Option<Value> {
        let key = call.subject().constant().unwrap_or_default();
        let stored = self.scratch.borrow().get(&key).cloned();
        let new = match (method, call.after(1)) {
            ("Set" | "SetX", [value]) => Value::one_of(stored.into_iter().chain([value.clone()])),
            ("MapSet" | "MapSetX", [name, value]) => {
                stored.unwrap_or_else(|| Value::map(Vec::new(), None)).with_field(name.constant().as_ref(), value)
            }
            ("Get", []) => return Some(stored.unwrap_or_else(|| Value::unknown(Kind::Any))),
            ("MapValues", []) => return Some(Value::list(Vec::new(), stored.map(|map| map.any_item()))),
            ("Key", []) => return Some(Value::unknown(Kind::Bool)),
            _ => return None,
        };
        if !is_trial && !key.is_empty() {
            self.scratch.borrow_mut().insert(key, new.weakened(Standing::Data));
        }
        Some(Value::str(""))
    }
}

/// `writeToFile path user group perms flag... content`
fn write_to_file(interpreter: &Interpreter<'_>, call: &Call) -> Option<Site> {
    let [path, _, _, perms, .., content] = &call.arguments[..] else { return None };
    let at = call.spot_of(3).at;
    let is_written =
        interpreter.unit.file(at.file).text().get(at.span.range()).is_some_and(|text| text.starts_with('"'));
    let sink = FileSink {
        path: path.first_pattern(),
        mode: modes::choose(perms, Numbers::AsOctalDigits, None, at).map(|mode| Mode { at, ..mode }),
        set_mode: is_written.then(|| Slot::replacing(at).quoted("\"")),
        ..FileSink::default()
    };
    let output = Value::output(vec![Piece::operand(content.clone(), call.spot_of(call.arguments.len() - 1))]);
    let site = Site::new(interpreter.engine, output, Sink::File(Box::new(sink)));
    Some(Site { at: Some(call.spot.at), ..site })
}

impl Scope for Queries {
    fn template_names(&self, _: &Interpreter<'_>) -> Vec<Name> {
        self.named.names()
    }

    fn template_place(&self, name: &str) -> Option<Location> {
        self.named.place_of(name)
    }

    /// Nomad's variables hold plain settings too, so an item's name must say that it is secret.
    fn field(&self, interpreter: &mut Interpreter<'_>, handle: &str, key: &Value, spot: Spot) -> Option<Value> {
        match (handle, key.constant()) {
            (VARIABLE_ITEMS, Some(name)) if names::is_secret(&name) => {
                Some(stores::text(Some(key), spot.at, interpreter.unit.policy).reshaped(Shape::Unknown(Kind::Any)))
            }
            (VARIABLE_ITEMS, _) => Some(Value::data(Kind::Any)),
            _ => stores::field(handle, key, spot.at, interpreter.unit.policy),
        }
    }

    fn call(&self, interpreter: &mut Interpreter<'_>, call: &Call) -> Option<Value> {
        let renamed = |name: &str| Call { name: name.into(), ..call.clone() };
        if self.is_own {
            ARGUMENTS.check(interpreter, call);
        }
        match call.name.as_str() {
            "template" | "executeTemplate" => {
                if self.is_own {
                    self.named.check_name(interpreter, call);
                }
                Some(self.named.call(interpreter, call))
            }
            "writeToFile" => {
                if !interpreter.is_trial() {
                    self.files.borrow_mut().extend(write_to_file(interpreter, call));
                }
                Some(Value::str(""))
            }
            "regexReplaceAll" if call.arguments.len() == 3 => {
                let mut call = renamed("sprig_regexReplaceAll");
                call.arguments.swap(1, 2);
                call.spots.swap(1, 2);
                Some(interpreter.apply(call))
            }
            name => match name.strip_prefix("scratch.") {
                Some(method) => self.use_scratch(method, call, interpreter.is_trial()),
                None => Some(interpreter.apply(renamed(SYNONYMS.get(name)?))),
            },
        }
    }
}
