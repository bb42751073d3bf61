//! Entries of a secret store or password manager. Each field is a secret, unless its name says that it is plain.

use crate::Location;
use crate::names::{self, Meaning};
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

/// Fields that hold more fields.
const GROUPS: &[&str] = &["data", "auth", "wrapinfo", "login", "sshkey", "fields", "note"];
const CERTIFICATE: &[&str] = &["certificate", "cert", "crt", "ca", "cacert", "certpem"];
/// No secrets even as the name of a whole entry.
const IDENTITY: &[&str] = &["user", "username", "pub", "pubkey", "fingerprint", "url", "host", "hostname", "port"];
#[rustfmt::skip]
const PLAIN: &[&str] = &[
    "user", "username", "account", "email", "mail", "name", "title", "label", "id", "uuid", "accessor", "role",
    "host", "hostname", "server", "address", "addr", "ip", "port", "url", "urls", "uri", "uris", "endpoint", "domain",
    "database", "dbname", "db", "schema", "bucket", "region", "zone", "project", "tenant", "namespace", "realm",
    "chain", "serial", "number", "fingerprint", "pubkey", "publickey", "pub", "signingkey", "recipient", "issuer",
    "metadata", "version", "type", "ttl", "duration", "expiration", "time", "date", "renewable", "policies",
    "warnings", "path", "file", "dir", "level", "mode", "timeout", "enabled", "env", "environment", "tags", "dn",
];

impl Entry {
    /// As the call at `at` fetches it.
    pub fn at(self, at: Location) -> Value {
        self.group(at).defined_at(at)
    }

    fn group(self, at: Location) -> Value {
        secret(Value::of(Shape::Handle(ENTRIES[self as usize].1.into())), at)
    }

    fn value(self, name: &str, at: Location) -> Value {
        let value = Value::unknown(Kind::Any).weakened(Standing::Data);
        let name = name.trim_end_matches("_pem").trim_end_matches("PEM").trim_end_matches(".pem");
        let is_named_secret = names::is_secret(name) || name.to_ascii_lowercase().ends_with("secret_id");
        if names::ends_in(name, CERTIFICATE) {
            return value.with(|facts| facts.meaning = Meaning::SecretLines);
        }
        if !is_named_secret && (names::ends_in(name, PLAIN) || names::is_public_key(name) || name == "access_key") {
            return value;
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
    value.weakened(Standing::Data).secret(&Secret::new("it comes from a secret store", Some(at)))
}

/// For `Scope::field`. `None` when the handle is no entry.
pub(crate) fn field(handle: &str, key: &Value, at: Location) -> Option<Value> {
    let &(entry, _) = ENTRIES.iter().find(|(_, name)| *name == handle)?;
    let key = key.constant().unwrap_or_default();
    Some(if GROUPS.iter().any(|group| group.eq_ignore_ascii_case(&key)) {
        entry.group(at)
    } else {
        entry.value(&key, at)
    })
}

fn last_part(reference: Option<&Value>) -> String {
    let reference = reference.and_then(|reference| reference.patterns().into_iter().next()).unwrap_or_default();
    let name = crate::paths::file_name(reference.split('?').next().unwrap_or_default());
    if name.ends_with('}') { String::new() } else { name.to_owned() }
}

/// The text of one field, which the last part of `reference` names.
pub(crate) fn text(reference: Option<&Value>, at: Location) -> Value {
    let name = last_part(reference);
    let value = Entry::Stored.value(&name, at).reshaped(Shape::Unknown(Kind::Text));
    value.with(|facts| facts.name = (!name.is_empty()).then(|| name.as_str().into()))
}

/// The text of a whole entry. Its name mostly says what the secret is for: `mail` holds a password.
pub(crate) fn whole(reference: Option<&Value>, at: Location) -> Value {
    let name = last_part(reference);
    let is_plain =
        [IDENTITY, CERTIFICATE].iter().any(|words| names::ends_in(&name, words)) || names::is_public_key(&name);
    if is_plain { text(reference, at) } else { secret(text(reference, at), at) }
}
