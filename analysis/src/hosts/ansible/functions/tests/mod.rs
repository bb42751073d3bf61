//! Evaluates Jinja with a few variables, and describes the value in one line.

mod constants;
mod facts;
mod spelling;

use std::sync::Arc;

use renderlint_parser::ast::Name;
use renderlint_parser::yaml::Schema;
use renderlint_parser::{Source, jinja};

use super::ENGINE;
use crate::hosts::ansible::lookups;
use crate::interpreter::{Call, Interpreter, Scope};
use crate::policy::Policy;
use crate::unit::Unit;
use crate::value::{self, Alphabet, Piece, Shape, Spot, Standing, Value};
use crate::{Encoding, Settings, Snapshot};

const VARIABLES: &str = "
enabled: true
nothing: null
port: 80
names: [b, a]
empty: []
db: {user: app, password: hunter2}
users: [{name: ann, admin: true, keys: [k1, k2]}, {name: bob, admin: false, keys: []}]
";

struct Variables(Value);

impl Scope for Variables {
    fn variable(&self, _: &mut Interpreter<'_>, name: &Name, _: Spot) -> Option<Value> {
        Some(self.0.field(name))
    }

    fn call(&self, interpreter: &mut Interpreter<'_>, call: &Call) -> Option<Value> {
        let plugin = call.subject().constant().filter(|_| call.name == "query")?;
        let terms = Call { arguments: call.after(1).to_vec(), spots: call.spots[1..].to_vec(), ..call.clone() };
        lookups::run(interpreter, &plugin, &terms)
    }
}

fn snapshot() -> Snapshot {
    Snapshot::new(Arc::new(|_| Err("it is not there".to_owned())))
}

/// An expression gets its `{{ }}` here. Text that starts with a tag is a whole template.
fn template(source: &str) -> String {
    if source.starts_with("{%") { source.to_owned() } else { format!("{{{{ {source} }}}}") }
}

fn evaluate(source: &str) -> Value {
    let mut snapshot = snapshot();
    let data = snapshot.set_text("/vars.yml", VARIABLES.to_owned(), Encoding::Utf8);
    let file = snapshot.set_text("/a.j2", template(source), Encoding::Utf8);
    let policy = Policy::new(&Settings::default());
    let unit = Unit::new(&snapshot, &policy, None);
    let variables = value::from_yaml(&unit.yaml(data).unwrap()[0], data, Schema::Yaml11, &policy, &mut |_| None);
    let scope = Variables(variables.weakened(Standing::Data));
    let program = unit.inline(file, 0, |text| jinja::parse(Source::file(text), &jinja::Options::ansible()));
    assert_eq!(program.template.errors, [], "{source}");
    let value = Interpreter::new(&unit, &ENGINE, &scope, file).evaluate(&program);
    assert!(unit.take_record().unknown_functions.is_empty(), "{source}");
    value
}

/// `?` is supposed, `!` is secret, `@` starts a read and `/../` is an alphabet.
fn describe(value: &Value) -> String {
    let all = |values: &mut dyn Iterator<Item = String>, between| values.collect::<Vec<_>>().join(between);
    let rest = |rest: &Option<Value>| rest.as_ref().map(|rest| format!("..{}", describe(rest)));
    let facts = value.facts();
    let shape = match value.shape() {
        Shape::Unknown(kind) => match &facts.alphabet {
            Alphabet::Unknown => format!("{kind:?}"),
            Alphabet::Only(punctuation) => format!("{kind:?}/{punctuation}/"),
            Alphabet::Any { lines, .. } => format!("{kind:?}/{}/", if *lines { "lines" } else { "any" }),
            Alphabet::Opaque => format!("{kind:?}/opaque/"),
        },
        Shape::Str(text) => format!("'{text}'"),
        Shape::Bool(holds) => holds.to_string(),
        Shape::Int { value, .. } => value.to_string(),
        Shape::List(list) => format!("[{}]", all(&mut list.items.iter().map(describe).chain(rest(&list.rest)), ", ")),
        Shape::Map(map) => {
            let entries = map.entries.iter().map(|(key, value)| format!("{key}: {}", describe(value)));
            format!("{{{}}}", all(&mut entries.chain(rest(&map.rest)), ", "))
        }
        Shape::OneOf(values) => all(&mut values.iter().map(describe), " | "),
        Shape::Escaped(escaped) => format!("{:?} of {}", escaped.escape, describe(&escaped.inner)),
        Shape::Text(text) => {
            let piece = |piece: &Piece| match piece {
                Piece::Literal(text, _) => text.to_string(),
                Piece::Hole(hole) => format!("<{}>", describe(&hole.value)),
                _ => "<block>".to_owned(),
            };
            format!("`{}`", all(&mut text.pieces.iter().map(piece), ""))
        }
        shape => format!("{shape:?}"),
    };
    let supposed = if facts.standing == Standing::Supposed { "?" } else { "" };
    let secret = if facts.secret.is_some() { "!" } else { "" };
    let reads = all(&mut facts.reads.iter().map(|read| format!("@{:?}", read.source)), "");
    format!("{shape}{supposed}{secret}{reads}")
}

/// Each line of the table is an input, ` => `, and what `outcome` makes of it.
fn check(table: &str, outcome: impl Fn(&str) -> String) {
    let rows = table.trim().lines().map(|row| row.trim().split_once(" => ").unwrap());
    let outcomes = rows.map(|(input, expected)| (input, expected, outcome(input)));
    let wrong: Vec<_> = outcomes.filter(|(_, expected, actual)| expected != actual).collect();
    let lines = wrong.iter().map(|(input, expected, actual)| format!("{input}\n  want {expected}\n  have {actual}\n"));
    assert!(wrong.is_empty(), "\n{}", lines.collect::<String>());
}
