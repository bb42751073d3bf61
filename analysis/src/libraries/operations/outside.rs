//! Text from outside the project: a command's output, a variable of the environment, a file's contents.

use smol_str::SmolStr;

use super::commands;
use crate::evidence::names::{self, Meaning};
use crate::evidence::vocabulary::Class;
use crate::evidence::{Evidence, issued};
use crate::interpreter::{Call, Interpreter};
use crate::paths::{file_name, has_extension};
use crate::value::{Alphabet, Kind, Read, Secret, Source, Spot, Value};

/// The first word of what a term is known to say.
fn first_word(term: &Value) -> Option<SmolStr> {
    term.patterns().first()?.split_whitespace().next().filter(|word| !word.contains('{')).map(SmolStr::from)
}

/// The value takes in what the name that it is looked up by says.
pub(crate) fn by_name(interpreter: &Interpreter<'_>, value: Value, term: &Value) -> Value {
    match first_word(term) {
        Some(name) => value.named(&name, None, interpreter.unit.policy),
        None => value,
    }
}

/// Whether every session has the variable, so that nobody set it for this run.
fn is_ambient(name: &Value) -> bool {
    first_word(name).is_some_and(|name| Class::SessionVariable.has(&name))
}

pub(crate) fn environment(interpreter: &Interpreter<'_>, name: &Value) -> Value {
    by_name(interpreter, Value::unknown(Kind::Text), name)
}

/// A variable that someone has to set for the run is a parameter of it, so the output is meant to depend on it.
pub(crate) fn environment_read(what: &str, name: &Value, spot: Spot) -> Read {
    Read { expected: !is_ambient(name), ..Read::new(Source::Environment, what, spot) }
}

pub(crate) fn output(command: &Value) -> Value {
    let is_generated = command.patterns().iter().any(|line| commands::is_generator(line));
    Value::spelled_with(if is_generated { Alphabet::Opaque } else { Alphabet::Unknown })
}

/// What a file's name says of its contents.
fn meaning_of_file(path: &str) -> Meaning {
    let name = file_name(path);
    let stem = name.rsplit_once('.').filter(|_| has_extension(name, &["txt", "pem"])).map_or(name, |(stem, _)| stem);
    if names::is_key_file(name) { Meaning::SecretLines } else { names::meaning(stem) }
}

/// The contents depend on nothing that the path does.
pub(crate) fn contents(call: &Call, path: &Value) -> Value {
    let path = path.first_pattern().unwrap_or_default();
    // An SSH public key is one line: its type, base64 and a comment.
    if has_extension(&path, &["pub"]) {
        return Value::spelled_with(Alphabet::only(" +/=@.-"));
    }
    let meaning = meaning_of_file(&path);
    let is_one_line = matches!(meaning, Meaning::Secret | Meaning::SecretHash);
    let value = Value::spelled_with(match is_one_line {
        true if issued::is_token(file_name(&path)) => Alphabet::only(issued::TOKEN_PUNCTUATION),
        true => Alphabet::Unknown,
        false => Alphabet::FILE,
    });
    match meaning {
        Meaning::Secret | Meaning::SecretLines | Meaning::SecretHash => {
            value.secret(&Secret::new(Evidence::FileName, Some(call.spot.at))).with(|facts| facts.meaning = meaning)
        }
        _ if has_extension(&path, &["crt", "pem"]) => value.with(|facts| facts.meaning = Meaning::SecretLines),
        _ => value,
    }
}
