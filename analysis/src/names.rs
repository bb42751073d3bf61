//! What a variable's name says about its value.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

/// The evidence that a name gives. Its last word mostly decides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Meaning {
    #[default]
    Nothing,
    Secret,
    /// A private key: a secret of several lines. A certificate has the lines, and is no secret.
    SecretLines,
    /// A hash of a password: secret, and in the alphabet of `crypt`.
    SecretHash,
    /// A collection whose items are secrets.
    Secrets,
    /// Prose that a person types.
    FreeText,
    /// Text in the target's own syntax, meant to be raw.
    Fragment,
    /// One word, such as a version or a path, wherever it comes from.
    Word,
}

#[rustfmt::skip]
const SECRET: &[&str] = &[
    "password", "passwd", "pass", "pwd", "pw", "passphrase", "secret", "token", "apikey", "credential", "psk",
    "secretkey", "accesskey", "authkey", "bindpw", "rootpw", "requirepass", "masterauth", "keypass", "storepass",
    "dbpass", "authtoken", "apitoken", "authpass", "privpass", "pepper", "passcode",
];
const SECRETS: &[&str] = &["passwords", "secrets", "apikeys"];
/// Words that make a following `key` a secret.
#[rustfmt::skip]
const SECRET_KEY: &[&str] = &[
    "api", "secret", "auth", "encryption", "signing", "license", "licence", "master", "shared", "hmac", "session",
    "crypt", "cipher", "jwt", "routing", "integration", "app", "application", "rndc", "tsig", "unseal", "encrypt",
];
const PRIVATE: &[&str] = &["private", "priv"];
/// A name that starts or goes on with one of these is a switch, or names a secret without holding it.
#[rustfmt::skip]
const DISOWNING: &[&str] = &[
    "use", "enable", "enabled", "disable", "allow", "permit", "require", "has", "is", "no", "show", "hide", "update",
    "change", "check", "ask", "create", "generate", "reset", "manage", "store", "force", "skip", "empty", "existing",
    "automount", "mount", "num", "max", "min", "public", "pub", "log", "print", "with", "without", "expose",
    "insecure", "dummy", "fake",
];
/// Before `pass`, `token` or `secret`, these mean something else: `proxy_pass`, `pull_secret`.
const OTHER_SENSE: &[(&str, &[&str])] = &[
    ("pass", &["proxy", "fastcgi", "uwsgi", "scgi", "grpc", "memcached", "first", "second", "by", "fsck", "no"]),
    ("secret", &["pull", "tls", "cert", "certs", "certificate", "ca", "ssl", "vars", "env", "from", "external"]),
    ("secrets", &["pull", "tls", "extra", "env", "from", "external", "ingress"]),
    ("token", &["initial", "server", "cancellation", "page", "totem"]),
];
#[rustfmt::skip]
const FREE_TEXT: &[&str] = &[
    "description", "comment", "message", "msg", "motd", "banner", "greeting", "notice", "title", "slogan", "tagline",
    "summary", "desc", "disclaimer", "signature", "gecos", "subject",
];
#[rustfmt::skip]
const FRAGMENT: &[&str] = &[
    "opts", "options", "args", "arguments", "flags", "params", "parameters", "config", "configuration", "conf",
    "snippet", "snippets", "raw", "block", "directives", "command", "commands", "cmd", "cmdline", "script", "content",
    "contents", "extra", "extras", "custom", "fragment", "rule", "rules", "line", "lines", "expression", "expr",
    "yaml", "json", "xml", "sql", "code", "append", "prepend", "extension", "stanza", "template", "definition",
];
#[rustfmt::skip]
const WORD: &[&str] = &[
    "version", "release", "path", "dir", "directory", "root", "home", "id", "uid", "gid", "uuid", "ip", "address",
    "port", "host", "hostname", "fqdn", "domain", "arch", "count", "size", "checksum", "digest", "fingerprint", "bin",
    "binary", "cidr", "subnet", "interface", "device", "driver", "type", "name", "namespace", "slug", "user",
    "username", "region", "zone", "cabundle", "mb", "gb", "bytes", "seconds",
];
/// They say how a value is stored, and leave the meaning to the word before.
const QUALIFIERS: &[&str] = &["value", "plain", "plaintext", "clear", "cleartext", "string", "default", "base"];

/// The words of a name in any usual style, as they are spelled there.
pub(crate) fn words(name: &str) -> Vec<&str> {
    let bytes = name.as_bytes();
    let mut words = Vec::with_capacity(8);
    let mut start = 0;
    for at in 0..=bytes.len() {
        let is_letter = bytes.get(at).is_some_and(u8::is_ascii_alphabetic);
        let starts_word = is_letter
            && at > start
            && bytes[at].is_ascii_uppercase()
            && (bytes[at - 1].is_ascii_lowercase() || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase));
        if !is_letter || starts_word {
            if at > start {
                words.push(&name[start..at]);
            }
            start = if is_letter { at } else { at + 1 };
        }
    }
    words
}

pub(crate) fn is_in(word: &str, list: &[&str]) -> bool {
    list.iter().any(|listed| listed.eq_ignore_ascii_case(word))
}

pub(crate) fn meaning(name: &str) -> Meaning {
    thread_local! {
        static KNOWN: RefCell<FxHashMap<Box<str>, Meaning>> = RefCell::default();
    }
    KNOWN.with_borrow_mut(|known| {
        if known.len() > 1 << 16 {
            known.clear();
        }
        known.get(name).copied().unwrap_or_else(|| *known.entry(name.into()).or_insert(by_words(name)))
    })
}

/// `rootpassword` is two words.
fn unglued(word: &str) -> Option<(&str, &str)> {
    let split = |end: &&str| {
        let (head, tail) = word.split_at(word.len().checked_sub(end.len())?);
        (head.len() > 1 && tail.eq_ignore_ascii_case(end)).then_some((head, tail))
    };
    ["password", "passphrase", "secret"].iter().find_map(split)
}

fn by_words(name: &str) -> Meaning {
    // The working directory, in any environment.
    if name == "PWD" {
        return Meaning::Word;
    }
    let mut words = words(name);
    if words.len() > 1 && words.last().is_some_and(|word| is_in(word, QUALIFIERS)) {
        words.pop();
    }
    if let Some((head, tail)) = words.last().and_then(|word| unglued(word)) {
        words.splice(words.len() - 1.., [head, tail]);
    }
    let Some((&last, earlier)) = words.split_last() else { return Meaning::Nothing };
    let before = earlier.last().copied().unwrap_or("");
    let said = match () {
        _ if is_in(last, SECRET) => Meaning::Secret,
        _ if is_in(last, SECRETS) => Meaning::Secrets,
        _ if is_in(last, &["privatekey", "privkey"]) => Meaning::SecretLines,
        _ if is_in(last, &["key"]) && is_in(before, PRIVATE) => Meaning::SecretLines,
        _ if is_in(last, &["key"]) && is_in(before, SECRET_KEY) => Meaning::Secret,
        _ if is_in(last, &["key"]) && is_in(before, &["access"]) && earlier.iter().any(|w| is_in(w, &["secret"])) => {
            Meaning::Secret
        }
        _ if is_in(last, &["hash", "hashed", "crypted"]) && is_in(before, &["password", "passwd"]) => {
            Meaning::SecretHash
        }
        _ if is_in(last, FREE_TEXT) => Meaning::FreeText,
        _ if is_in(last, WORD) => return Meaning::Word,
        _ if is_in(last, FRAGMENT) => return Meaning::Fragment,
        _ => return Meaning::Nothing,
    };
    let other_sense = OTHER_SENSE.iter().any(|(word, senses)| is_in(last, &[word]) && is_in(before, senses));
    let switch = said != Meaning::FreeText && is_in(before, DISOWNING) && !is_in(before, &["store"]);
    let leading = earlier
        .first()
        .is_some_and(|word| is_in(word, &["use", "enable", "is", "has", "existing", "automount", "verify"]));
    match () {
        _ if other_sense || switch || leading => Meaning::Nothing,
        _ if said != Meaning::FreeText && is_in(before, &["hashed", "crypted"]) => Meaning::SecretHash,
        _ => said,
    }
}

/// Whether a setting's name says that it holds a secret.
pub(crate) fn is_secret(name: &str) -> bool {
    matches!(meaning(name), Meaning::Secret | Meaning::SecretLines | Meaning::SecretHash | Meaning::Secrets)
}

/// Whether it names an account or an address. `dbuser` does too.
pub(crate) fn is_identity(name: &str) -> bool {
    const IDENTITIES: &[&str] =
        &["user", "username", "account", "email", "host", "hostname", "port", "domain", "fqdn", "url", "bucket"];
    let last = words(name).pop().unwrap_or_default().to_ascii_lowercase();
    IDENTITIES.iter().any(|identity| last.ends_with(identity))
}

pub(crate) fn is_public_key(name: &str) -> bool {
    ends_in(name, &["key"]) && matches!(words(name)[..], [.., kind, _] if is_in(kind, &["public", "pub", "site"]))
}

/// Whether the name's last word is one of these.
pub(crate) fn ends_in(name: &str, list: &[&str]) -> bool {
    let is_letter = |c: char| c.is_ascii_alphabetic();
    let name = name.trim_end_matches(|c| !is_letter(c));
    let letters = &name[name.trim_end_matches(is_letter).len()..];
    match letters.bytes().any(|byte| byte.is_ascii_uppercase()) {
        true => words(letters).last().is_some_and(|word| is_in(word, list)),
        false => is_in(letters, list),
    }
}

#[cfg(test)]
mod tests {
    use super::Meaning::*;

    #[test]
    fn the_last_words_decide() {
        let table = [
            (Secret, "db_password dbPassword DB_PASS apiKey APIKey api-token secret_key_base password2"),
            (Secret, "aws_secret_access_key keystore_password trust_store_password directorpassword sharedsecret"),
            (SecretLines, "ssh_private_key privateKey"),
            (SecretHash, "root_password_hash hashed_password"),
            (Secrets, "passwords"),
            (Nothing, "password_file token_ttl existingSecret public_key server_tokens proxy_pass key bypass"),
            (Nothing, "use_password update_password imagePullSecrets automountToken existingSecretPasswordKey"),
            (Nothing, "nopassword usepassword existingsecret pullsecret verify_signature enable_banner"),
            (Word, "PWD app_version"),
            (FreeText, "welcomeMessage site_description log_message"),
            (Fragment, "extra_config java_opts"),
        ];
        for (meaning, names) in table {
            for name in names.split(' ') {
                assert_eq!(super::meaning(name), meaning, "{name}");
            }
        }
    }
}
