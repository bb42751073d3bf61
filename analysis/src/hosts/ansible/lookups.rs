//! The lookup plugins that need no knowledge of the project.

use renderlint_parser::ast::{Expr, ExprKind};
use renderlint_parser::walk::is_in;
use smol_str::SmolStr;

use super::magic::TABLES;
use crate::evidence::Evidence;
use crate::interpreter::{Call, Interpreter};
use crate::libraries::operations::lists::Flatten;
use crate::libraries::operations::outside::{self, by_name, contents, environment, output};
use crate::libraries::operations::{BY_NAME, Sequence, commands, lists, stores, text, volatile};
use crate::value::{Alphabet, Kind, Read, Source, Standing, Value};

/// The list of a plugin's results. The call's arguments are the terms. The name may have its collection before it.
pub(crate) fn run(interpreter: &mut Interpreter<'_>, plugin: &str, call: &Call) -> Option<Value> {
    let plugin = plugin.rsplit('.').next().unwrap_or(plugin);
    let call = &Call { name: plugin.into(), ..call.clone() };
    let read = |source| Read::new(source, plugin, call.spot);
    let terms = Sequence::of(interpreter, call, &Value::list(call.arguments.clone(), None));
    let flat = |levels| Flatten { levels, drops_null: false }.apply(interpreter, call, terms.clone());
    let for_each_term = |result: &dyn Fn(&Value) -> Value| {
        flat(1).map(|term| result(&term).weakened(Standing::Data).defined_at(call.spot.at)).into_value()
    };
    let many = |item: Value| Value::list_of(item.defined_at(call.spot.at)).weakened(Standing::Data);
    Some(match plugin {
        "list" => terms.into_value(),
        "items" => flat(1).into_value(),
        "flattened" => flat(i64::MAX).into_value(),
        "indexed_items" => lists::enumerated(flat(1)).into_value(),
        "nested" | "cartesian" => lists::product(interpreter, call),
        "together" => lists::zip_longest(interpreter, call),
        "subelements" => lists::subelements(interpreter, call),
        "dict" => {
            let entry = |key, value| Value::map(vec![("key".into(), key), ("value".into(), value)], None);
            let mut entries = Sequence::default();
            let maps = flat(1);
            maps.all().flat_map(Value::alternatives).for_each(|map| entries.append(Sequence::entries(map, entry)));
            maps.stamp(entries.into_value())
        }
        "sequence" => many(Value::spelled_with(Alphabet::Opaque)),
        "inventory_hostnames" => many(Value::spelled_with(Alphabet::HOST_NAME)),
        "env" => for_each_term(&|name| {
            let file = interpreter.unit.part_of(call.spot.at.file);
            // Without `ansible_user`, Ansible itself logs in as the local user.
            let is_login = || file.has_code_around(call.spot.at.span, &|around| is_in(around, &names_login));
            let read = outside::environment_read(plugin, name, call.spot);
            environment(interpreter, name).reading(Read { expected: read.expected || is_login(), ..read })
        }),
        "pipe" => for_each_term(&|command| output(command).reading(commands::read(call, command))),
        "lines" => many(output(&call.subject())).reading(commands::read(call, &call.subject())),
        "file" => for_each_term(&|path| contents(call, path)),
        "unvault" => for_each_term(&|_| volatile::secret(call, Kind::Text, Evidence::AnsibleVault)),
        "ini" => for_each_term(&|term| by_name(interpreter, Value::unknown(Kind::Text), term)),
        "csvfile" | "config" => for_each_term(&|_| Value::unknown(Kind::Any)),
        "url" => many(Value::unknown(Kind::Text)).reading(read(Source::Live)),
        _ if TABLES.live_stores.has(plugin) => many(Value::unknown(Kind::Any)).reading(read(Source::Live)),
        "password" => for_each_term(&|term| password(interpreter, call, term)),
        "random_choice" => Value::list(vec![flat(1).into_value().any_item().reading(read(Source::Random))], None),
        "random_string" | "random_words" | "random_pet" => {
            let value =
                Value::spelled_with(if plugin == "random_string" { random_alphabet(call) } else { Alphabet::Opaque });
            Value::list(vec![volatile::seeded(interpreter, call, value, call.given(BY_NAME, "seed"), None)], None)
        }
        _ if TABLES.record_stores.has(plugin) => for_each_term(&|_| Value::unknown(Kind::Map)),
        _ if TABLES.secret_stores.has(plugin) => {
            Value::list(vec![stores::looked_up(call, interpreter.unit.policy)], None)
        }
        _ => return None,
    })
}

fn names_login(expr: &Expr) -> bool {
    use ExprKind::{Field, Name, Str};
    matches!(&expr.kind, Name(name) | Field(_, name) | Str(name) if name == "ansible_user" || name == "ansible_ssh_user")
}

/// Options stand in the term, as `path length=8 chars=digits`, or are named arguments.
fn password(interpreter: &Interpreter<'_>, call: &Call, term: &Value) -> Value {
    let text = term.first_pattern().unwrap_or_default();
    let option = |name: &str| {
        let inline = text.split_whitespace().skip(1).find_map(|word| word.strip_prefix(name)?.strip_prefix('='));
        let is_known = |inline: &str| !inline.contains('{') || term.constant().is_some();
        let inline =
            inline.map(|inline| if is_known(inline) { Value::str(inline) } else { Value::unknown(Kind::Text) });
        inline.or_else(|| call.given(BY_NAME, name).cloned())
    };
    let alphabet = match option("chars") {
        _ if option("encrypt").is_some() => Alphabet::CRYPT,
        Some(sets) => character_sets(&sets).map_or(Alphabet::Opaque, |characters| text::alphabet_of(&characters)),
        None => Alphabet::only(",-.:_"),
    };
    let value =
        volatile::secret(call, Kind::Text, Evidence::GeneratedPassword).with(|facts| facts.alphabet = alphabet.clone());
    match text.split_whitespace().next() {
        Some("/dev/null") => volatile::seeded(interpreter, call, value, option("seed").as_ref(), None),
        _ => value,
    }
}

const PUNCTUATION: &str = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~";

/// The punctuation of `chars`: names from Python's `string` module, or the characters themselves.
fn character_sets(sets: &Value) -> Option<String> {
    let names = match sets.kind() {
        Kind::List => sets.items().known.iter().map(|(_, name)| name.constant()).collect::<Option<Vec<_>>>()?,
        _ => {
            let text = sets.constant()?;
            let text = text.strip_prefix(['"', '\'']).and_then(|text| text.strip_suffix(['"', '\''])).unwrap_or(&text);
            text.split(',').chain(text.contains(",,").then_some(",")).map(SmolStr::from).collect()
        }
    };
    let characters = names.iter().map(|name| match name.as_str() {
        "punctuation" | "printable" => PUNCTUATION,
        "whitespace" => " \t\n",
        "ascii_letters" | "ascii_lowercase" | "ascii_uppercase" => "",
        literal => literal,
    });
    Some(characters.collect())
}

fn random_alphabet(call: &Call) -> Alphabet {
    let has_special = call.flag(BY_NAME, "special", true);
    let special = if has_special { call.text(BY_NAME, "override_special", PUNCTUATION) } else { Some("".into()) };
    match special.and_then(|special| call.text(BY_NAME, "override_all", &special)) {
        _ if call.flag(BY_NAME, "base64", false) => Alphabet::BASE64,
        Some(characters) => text::alphabet_of(&characters),
        None => Alphabet::Opaque,
    }
}
