//! Entries of a secret store or password manager. Each field is a secret, unless its name says that it is plain.

use crate::Location;
use crate::evidence::names::{self, Meaning};
use crate::evidence::vocabulary::Class;
use crate::evidence::{Evidence, Heuristic, Heuristics};
use crate::interpreter::Call;
use crate::policy::Policy;
use crate::value::{Alphabet, Kind, Secret, Shape, Standing, Value};

/// Who chose an entry's values.
#[derive(Clone, Copy)]
pub(crate) enum Entry {
    Stored,
    /// The store, which makes passwords and tokens of letters, digits and dashes.
    Generated,
    /// The store, in the alphabet of base64.
    Encoded,
    /// The store, as a certificate and its key.
    Issued,
}

const ENTRIES: [(Entry, &str); 4] = [
    (Entry::Stored, "stored entry"),
    (Entry::Generated, "generated entry"),
    (Entry::Encoded, "encoded entry"),
    (Entry::Issued, "issued entry"),
];

impl Entry {
    /// As the call at `at` fetches it.
    pub fn at(self, at: Location) -> Value {
        self.group(at).defined_at(at)
    }

    fn group(self, at: Location) -> Value {
        secret(Value::handle(ENTRIES[self as usize].1), at)
    }

    fn value(self, name: &str, at: Location, policy: &Policy) -> Value {
        let value = Value::data(Kind::Any);
        let name = name.trim_end_matches("_pem").trim_end_matches("PEM").trim_end_matches(".pem");
        // In a store, `access_key` is the id that goes with a `secret_key`.
        if policy.is_plain_field(name) || name == "access_key" && policy.uses(Heuristic::PlainField) {
            let meaning = if Class::Certificate.ends(name) { Meaning::SecretLines } else { Meaning::Nothing };
            return value.with(|facts| facts.meaning = meaning).silenced_by(Heuristic::PlainField);
        }
        secret(value, at).with(|facts| match self {
            _ if names::meaning(name) == Meaning::SecretLines => facts.meaning = Meaning::SecretLines,
            Self::Issued => facts.meaning = Meaning::SecretLines,
            Self::Generated => facts.alphabet = Alphabet::only("-"),
            Self::Encoded => facts.alphabet = Alphabet::BASE64,
            Self::Stored => {}
        })
    }
}

fn secret(value: Value, at: Location) -> Value {
    value.weakened(Standing::Data).secret(&Secret::new(Evidence::Store, Some(at)))
}

/// For `Scope::field`. `None` when the handle is no entry.
pub(crate) fn field(handle: &str, key: &Value, at: Location, policy: &Policy) -> Option<Value> {
    let &(entry, _) = ENTRIES.iter().find(|(_, name)| *name == handle)?;
    let key = key.constant().unwrap_or_default();
    Some(if Class::Group.has(&key) { entry.group(at) } else { entry.value(&key, at, policy) })
}

fn last_part(reference: Option<&Value>) -> String {
    let reference = reference.and_then(|reference| reference.first_pattern()).unwrap_or_default();
    let name = crate::paths::file_name(reference.split('?').next().unwrap_or_default());
    // Where the reference is not known, the name of its variable tells as much.
    match name.strip_suffix('}') {
        Some(rest) => rest.strip_prefix('{').filter(|name| *name != "value").unwrap_or_default().to_owned(),
        None => name.to_owned(),
    }
}

/// The text of one field, which the last part of `reference` names.
pub(crate) fn text(reference: Option<&Value>, at: Location, policy: &Policy) -> Value {
    let name = last_part(reference);
    let value = Entry::Stored.value(&name, at, policy).reshaped(Shape::Unknown(Kind::Text));
    value.with(|facts| facts.name = (!name.is_empty()).then(|| name.as_str().into()))
}

/// The text of a whole entry. Its name mostly says what the secret is for: `mail` holds a password.
pub(crate) fn whole(reference: Option<&Value>, at: Location, policy: &Policy) -> Value {
    let name = last_part(reference);
    let is_plain = Class::Identity.ends(&name) || Class::Certificate.ends(&name) || names::is_public_key(&name);
    let text = text(reference, at, policy);
    if is_plain { text } else { secret(text, at).with(|facts| facts.silenced_by = Heuristics::default()) }
}

/// What a lookup gives. A later argument, or else the end of the path, names the field.
pub(crate) fn looked_up(call: &Call, policy: &Policy) -> Value {
    let name = last_part(call.keyword("field").or(call.arguments.last()));
    match (Class::Identity.ends(&name) || names::is_public_key(&name)) && policy.is_surely_plain_field(&name) {
        true => Value::data(Kind::Any).defined_at(call.spot.at).silenced_by(Heuristic::PlainField),
        false => super::volatile::secret(call, Kind::Any, Evidence::Store),
    }
}
