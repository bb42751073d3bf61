//! What every host that runs Ruby shares. Its engine takes a map's items as pairs, and only null and `false` as false.

mod collections;
mod exact;
mod fix_syntax;
mod library;
mod objects;
mod strings;

use std::rc::Rc;
use std::sync::LazyLock;

pub(crate) use fix_syntax::RubyFixSyntax;
pub(crate) use library::command_output;
pub(crate) use objects::to_yaml;
pub(crate) use strings::substitute_matches;

use crate::engine::print::YamlWriter;
use crate::engine::{Floats, Notation, Row, Strings, Undefined, signatures};
use crate::evidence::names::Meaning;
use crate::interpreter::{Call, Interpreter};
use crate::tables::{self, Words};
use crate::value::{Closure, Kind, Shape, Value};

pub(crate) const NOTATION: Notation = Notation {
    language: "Ruby",
    booleans: ("true", "false"),
    null: "",
    inner_null: "nil",
    strings: Strings::Ruby,
    floats: Floats { exponent_from: 16, keeps_point: true },
    list: ["[", ", ", "]"],
    map: ["{", ", ", "}"],
    key_separator: "=>",
    undefined: Undefined::Open,
    yaml: Some(YamlWriter::Ruby),
    divides_whole: true,
};

/// The classes and modules of the standard library whose names look like those of data.
const MODULES_IN_CAPITALS: &str =
    "ENV JSON YAML CGI URI IO ERB MD5 SHA1 SHA2 SHA256 SHA384 SHA512 HMAC HTTP DNS DEFAULT_PARSER TOML";

/// Ruby's core and standard library.
pub(crate) fn rows() -> impl Iterator<Item = Row> {
    let computed = [objects::rows(), strings::rows(), collections::rows(), library::rows()];
    computed
        .into_iter()
        .flatten()
        .chain(signatures(include_str!("functions.toml")))
        .map(|row| row.computed_by(exact::compute))
}

/// The class or module that a name stands for, if it is spelled as a constant.
pub(crate) fn constant(name: &str) -> Option<Value> {
    let handle = || Value::handle(name);
    // One in capitals alone, such as `App::VERSION`, is data that we have not seen.
    let last = name.rsplit("::").next().unwrap_or(name);
    let is_class =
        last.contains(|c: char| c.is_ascii_lowercase()) || MODULES_IN_CAPITALS.split(' ').any(|it| it == last);
    name.starts_with(|c: char| c.is_ascii_uppercase())
        .then(|| if is_class { handle() } else { Value::unknown(Kind::Any) })
}

#[derive(serde::Deserialize)]
struct Methods {
    built_in: Words,
    adding: Words,
}

static METHODS: LazyLock<Methods> = LazyLock::new(|| tables::load(include_str!("methods.toml")));

/// Whether any object answers to the bare name. A question or a command is never taken for a variable.
pub(crate) fn is_built_in(name: &str) -> bool {
    METHODS.built_in.has(name) || !name.chars().all(|c| c.is_alphanumeric() || c == '_')
}

pub(crate) fn adds_methods(call: &str) -> bool {
    METHODS.adding.has(call)
}

/// The block that a call is given.
pub(crate) fn block(call: &Call) -> Option<&Rc<Closure>> {
    match call.arguments.last()?.shape() {
        Shape::Function(closure) => Some(closure),
        _ => None,
    }
}

/// A string whose own text is the target's syntax, and not part of one value.
pub(crate) fn as_output(string: &Value) -> Value {
    string.each(|string| match string.shape() {
        Shape::Text(text) => string.reshaped(Value::output(text.pieces.clone()).shape().clone()),
        _ => string.clone().with(|facts| facts.meaning = Meaning::Fragment),
    })
}

/// An argument that is not the block.
fn plain(call: &Call, position: usize) -> Option<&Value> {
    call.arguments.get(position).filter(|value| !matches!(value.shape(), Shape::Function(_)))
}

fn argument(call: &Call, position: usize) -> Value {
    plain(call, position).cloned().unwrap_or_else(|| Value::unknown(Kind::Any))
}

/// What the call's block gives for an item, which is spread over several parameters. Without a block, the item.
fn yielded(interpreter: &mut Interpreter<'_>, call: &Call, item: &Value) -> Value {
    let Some(closure) = block(call) else { return item.clone() };
    let arguments = match closure.function.parameters.len() {
        0 | 1 => vec![item.clone()],
        count => (0..count as i64).map(|index| item.item(index)).collect(),
    };
    interpreter.invoke(closure, &arguments, &[])
}
