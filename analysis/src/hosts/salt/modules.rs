//! Execution modules, as `salt['module.function'](...)` calls them, and the methods of `pillar` and `grains`.

use renderlint_parser::ast::Name;

use super::{data, grains};
use crate::engine::{Row, function};
use crate::escape::{Escape, Flow, JsonStyle};
use crate::evidence::vocabulary::Class;
use crate::evidence::{Evidence, Heuristic};
use crate::interpreter::{Call, Interpreter};
use crate::libraries::operations::maps::Merge;
use crate::libraries::operations::{BY_NAME, commands, lists, logic, outside, paths, text, volatile};
use crate::value::{Alphabet, Kind, Shape, Source, Standing, Value};

const PUNCTUATION: &str = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~";

pub(super) fn rows() -> Vec<Row> {
    vec![
        function("pillar.get pillar.fetch").runs(|interpreter, call| get(interpreter, call, "pillar")),
        function("grains.get grains.fetch").runs(|interpreter, call| get(interpreter, call, "grains")),
        function("config.get config.option").runs(|interpreter, call| {
            let key = call.text(0, "key", "").unwrap_or_default();
            get(interpreter, call, if grains::core(&key, call.spot).is_some() { "grains" } else { "pillar" })
        }),
        function("grains.filter_by pillar.filter_by").runs(filter_by),
        function("defaults.merge").runs(|interpreter, call| {
            let merged = merged(interpreter, call, ["dest", "src"], call.flag(2, "merge_lists", false));
            if call.flag(3, "in_place", true) {
                interpreter.change_subject(merged.clone());
            }
            merged
        }),
        function("slsutil.update").runs(|interpreter, call| {
            let merged = merged(interpreter, call, ["dest", "upd"], call.flag(3, "merge_lists", false));
            interpreter.change_subject(merged.clone());
            merged
        }),
        function("slsutil.merge").runs(|interpreter, call| {
            merged(interpreter, call, ["obj_a", "obj_b"], call.flag(4, "merge_lists", false))
        }),
        function("slsutil.merge_all").runs(|interpreter, call| {
            let maps = call.subject().items().known.into_iter().map(|(_, map)| map);
            let merged = maps.reduce(|earlier, later| Merge::DEEP.apply(interpreter, call, &earlier, &later));
            merged.unwrap_or_else(|| Value::unknown(Kind::Map))
        }),
        function("defaults.update").runs(|_, call| call.subject().weakened(Standing::Data)),
        function("slsutil.serialize").runs(serialize),
        function("slsutil.deserialize").runs(|interpreter, call| match call.argument(1, "stream_or_string") {
            Some(text) => data::loaded(interpreter, call, text),
            None => call.derived(Kind::Any),
        }),
        function("slsutil.boolstr").runs(|interpreter, call| {
            let word = |position, name| call.argument(position, name).cloned().unwrap_or_else(|| Value::str(name));
            logic::choice(interpreter, &call.subject(), &word(1, "true"), &word(2, "false"))
        }),
        function("log.debug log.info log.warning log.error log.critical").runs(|_, _| Value::of(Shape::Bool(true))),
        function("cmd.run cmd.shell cmd.run_stdout cmd.run_stderr cmd.powershell cmd.exec_code").runs(|_, call| {
            let command = call.argument(0, "cmd").cloned().unwrap_or_else(Value::absent);
            outside::output(&command).reading(commands::on_target(call, &command))
        }),
        function("cmd.script")
            .runs(|_, call| Value::unknown(Kind::Map).reading(commands::on_target(call, &call.subject()))),
        function("environ.get").runs(|interpreter, call| {
            let read = outside::environment_read(&call.name, &call.subject(), call.spot);
            outside::environment(interpreter, &call.subject()).reading(read)
        }),
        function("file.read cp.get_file_str").runs(|_, call| outside::contents(call, &call.subject())),
        function("file.basename").runs(paths::basename),
        function("file.dirname").runs(paths::dirname),
        function("vault.read_secret").runs(|interpreter, call| match call.given(1, "key").and_then(Value::constant) {
            Some(key) if Class::Identity.has(&key) && interpreter.unit.policy.uses(Heuristic::PlainField) => {
                Value::unknown(Kind::Any).silenced_by(Heuristic::PlainField)
            }
            Some(key) => volatile::secret(call, Kind::Any, Evidence::Store).named(&key, None, interpreter.unit.policy),
            None => Value::unknown(Kind::Map),
        }),
        // A store of any kind of data, so the key's name decides.
        function("sdb.get").runs(|interpreter, call| {
            let uri = call.subject().first_pattern().unwrap_or_default();
            let key = uri.rsplit(['/', '?', ':']).next().unwrap_or_default();
            Value::unknown(Kind::Any).named(&Name::from(key), Some(call.spot.at), interpreter.unit.policy)
        }),
        function("gpg.decrypt nacl.dec nacl.sealedbox_decrypt nacl.secretbox_decrypt")
            .runs(|_, call| volatile::secret(call, Kind::Any, Evidence::Decrypted)),
        function("random.get_str").runs(|_, call| Value::spelled_with(random_alphabet(call))).reads(Source::Random),
        function("random.rand_int")
            .runs(|interpreter, call| seeded(interpreter, call, Value::unknown(Kind::Number), 2)),
        function("random.shuffle").runs(|interpreter, call| shuffled(interpreter, call, 1)),
        function("random.sample").runs(|interpreter, call| shuffled(interpreter, call, 2)),
        function("shadow.gen_password").runs(|interpreter, call| salted(interpreter, call, 0, 1)),
        function("random.shadow_hash").runs(|interpreter, call| salted(interpreter, call, 1, 0)),
        function("grains.get_or_set_hash sdb.get_or_set_hash").runs(|_, call| {
            let characters = call.text(2, "chars", "!@#$%^&*(-_=+)");
            let alphabet = characters.map_or(Alphabet::Opaque, |all| text::alphabet_of(&all));
            volatile::secret(call, Kind::Text, Evidence::GeneratedPassword)
                .with(|facts| facts.alphabet = alphabet.clone())
        }),
    ]
}

/// The value at the path that the argument at `position` gives, such as `app:db:password`.
pub(super) fn follow(interpreter: &mut Interpreter<'_>, call: &Call, whole: &Value, position: usize) -> Value {
    let Some(key) = call.argument(position, "key") else { return Value::unknown(Kind::Any) };
    let delimiter = call.text(BY_NAME, "delimiter", ":").filter(|text| !text.is_empty()).unwrap_or(":".into());
    let mut at_path = |path: &String| {
        let last = path.rsplit(delimiter.as_str()).next().unwrap_or_default();
        let found = path.split(delimiter.as_str()).fold(whole.clone(), |whole, step| match step.parse() {
            _ if step.contains('{') => whole.any_item().weakened(Standing::Supposed),
            Ok(index) if whole.kind() == Kind::List => whole.item(index),
            _ => interpreter.field(&whole, &step.into(), call.spot),
        });
        // Which entry it is may matter, so no one of them is evidence.
        if last.contains('{') { found.weakened(Standing::Vague) } else { found }
    };
    Value::one_of(key.patterns().iter().map(&mut at_path).collect::<Vec<_>>())
}

fn get(interpreter: &mut Interpreter<'_>, call: &Call, store: &'static str) -> Value {
    let found = follow(interpreter, call, &Value::handle(store), 0);
    let Some(default) = call.argument(1, "default") else { return found };
    let merges = store == "pillar" && call.flag(if call.name.contains("config") { BY_NAME } else { 2 }, "merge", false);
    match default.kind() {
        Kind::Map if merges => Merge::DEEP.apply(interpreter, call, default, &found).weakened(Standing::Data),
        Kind::List if merges => default.chained(&found),
        // A key with a generated default stores an earlier run's: else the file would change on every run.
        Kind::Text => or_named_default(interpreter, call, &logic::stored_like(&found, default), default),
        _ => or_named_default(interpreter, call, &found, default),
    }
}

fn or_named_default(interpreter: &Interpreter<'_>, call: &Call, found: &Value, default: &Value) -> Value {
    let name = found.subject().facts().name.clone();
    let named = name.map(|name| default.clone().named(&name, Some(call.spot.at), interpreter.unit.policy));
    or_default(found, &named.unwrap_or_else(|| default.clone()))
}

/// Pillar is often kept elsewhere, so a key that a default map lacks is not known to be missing.
pub(super) fn or_default(found: &Value, default: &Value) -> Value {
    let default = default.each(|default| match default.shape() {
        Shape::Map(_) => default.with_field(None, &Value::unknown(Kind::Any).weakened(Standing::Supposed)),
        _ => default.clone(),
    });
    logic::defined_or(found, &default.weakened(Standing::Data))
}

fn merged(interpreter: &Interpreter<'_>, call: &Call, names: [&str; 2], joins_lists: bool) -> Value {
    match (call.argument(0, names[0]), call.argument(1, names[1])) {
        (Some(earlier), Some(later)) => Merge { joins_lists, ..Merge::DEEP }.apply(interpreter, call, earlier, later),
        _ => call.derived(Kind::Map),
    }
}

/// Any entry of the table, laid over the base entry and under `merge`.
fn filter_by(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let table = call.argument(0, "lookup_dict").cloned().unwrap_or_else(|| Value::unknown(Kind::Map));
    let items = table.items();
    let entry = |name: Option<Name>| items.known.iter().find(|(key, _)| key.constant() == name).map(|(_, entry)| entry);
    let base = call.given(4, "base").and_then(|base| entry(base.constant()));
    let mut entries: Vec<Value> = items.known.iter().map(|(_, entry)| with_unused_nulls(entry)).collect();
    // The grain may match no key.
    if entry(call.text(3, "default", "default")).is_none() && entries.iter().all(|entry| entry.kind() == Kind::Map) {
        entries.push(Value::map(Vec::new(), None));
    }
    let chosen = Value::one_of(entries.into_iter().chain(items.rest.clone())).weakened(Standing::Data);
    let chosen = match base.filter(|base| base.kind() == Kind::Map) {
        Some(base) => Merge::DEEP.apply(interpreter, call, base, &chosen),
        None => chosen,
    };
    match call.given(2, "merge") {
        Some(over) => Merge::DEEP.apply(interpreter, call, &chosen, over),
        None => chosen,
    }
}

/// A null in one system's entry marks a setting that the system lacks, and other conditions keep it from being used.
fn with_unused_nulls(entry: &Value) -> Value {
    match entry.shape() {
        Shape::Null => entry.clone().weakened(Standing::Supposed),
        Shape::Map(_) => entry.map_parts(|_, value| with_unused_nulls(value)),
        _ => entry.clone(),
    }
}

fn serialize(_: &mut Interpreter<'_>, call: &Call) -> Value {
    let Some(data) = call.argument(1, "obj") else { return call.derived(Kind::Text) };
    let escape = match call.text(0, "serializer", "").as_deref() {
        Some("json") => Escape::Json(JsonStyle { ascii: false, also: "", pretty: call.keyword("indent").is_some() }),
        Some("yaml") => {
            Escape::Yaml { final_newline: false, flow: Flow::always_if(call.flag(BY_NAME, "default_flow_style", true)) }
        }
        _ => return call.derived(Kind::Text),
    };
    data.escaped(escape, call.spot, call.spot_of(1))
}

fn random_alphabet(call: &Call) -> Alphabet {
    match call.given(1, "chars").map(Value::constant) {
        Some(characters) => characters.map_or(Alphabet::Opaque, |all| text::alphabet_of(&all)),
        None if call.flag(5, "punctuation", true) => Alphabet::only(PUNCTUATION),
        None => Alphabet::ALPHANUMERIC,
    }
}

fn seeded(interpreter: &Interpreter<'_>, call: &Call, value: Value, position: usize) -> Value {
    let cure = ("Seed it with the minion's id", "seed=grains.id");
    volatile::seeded(interpreter, call, value, call.given(position, "seed"), Some(cure))
}

pub(super) fn shuffled(interpreter: &mut Interpreter<'_>, call: &Call, seed_position: usize) -> Value {
    let list = lists::scrambled(interpreter, call);
    seeded(interpreter, call, list, seed_position)
}

fn salted(interpreter: &Interpreter<'_>, call: &Call, password: usize, salt: usize) -> Value {
    let hash = volatile::password_hash(&call.argument(password, "password").cloned().unwrap_or_else(Value::absent));
    let cure = ("Take the salt from the minion's id", "crypt_salt=(grains.id | sha256)[:16]");
    let is_sha = call.text(2, "algorithm", "sha512").is_some_and(|name| name.starts_with("sha"));
    let cure = (is_sha && call.arguments.len() <= salt).then_some(cure);
    volatile::seeded(interpreter, call, hash, call.given(salt, "crypt_salt"), cure)
}
