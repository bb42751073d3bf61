//! What a variable's name says about its value.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::Heuristic;
use super::vocabulary::{Class, NOT_THE_SECRET};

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
}

impl Meaning {
    pub fn is_secret(self) -> bool {
        matches!(self, Self::Secret | Self::SecretLines | Self::SecretHash)
    }
}

/// What the last words of a name say, and the heuristic by which an earlier word casts doubt on that.
type Reading = (Meaning, Option<Heuristic>);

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

pub(crate) fn last_word(name: &str) -> &str {
    let is_letter = |c: char| c.is_ascii_alphabetic();
    let name = name.trim_end_matches(|c| !is_letter(c));
    let letters = &name[name.trim_end_matches(is_letter).len()..];
    if letters.bytes().any(|byte| byte.is_ascii_uppercase()) {
        words(letters).pop().unwrap_or_default()
    } else {
        letters
    }
}

pub(crate) fn ends_in(name: &str, word: &str) -> bool {
    last_word(name).eq_ignore_ascii_case(word)
}

pub(crate) fn read(name: &str) -> Reading {
    thread_local! {
        static KNOWN: RefCell<FxHashMap<SmolStr, Reading>> = RefCell::default();
    }
    KNOWN.with_borrow_mut(|known| {
        if known.len() > 1 << 16 {
            known.clear();
        }
        known.get(name).copied().unwrap_or_else(|| *known.entry(name.into()).or_insert(by_words(name)))
    })
}

/// What a name says beyond doubt.
pub(crate) fn meaning(name: &str) -> Meaning {
    match read(name) {
        (meaning, None) => meaning,
        _ => Meaning::Nothing,
    }
}

/// `rootpassword` is two words.
fn unglued(word: &str) -> Option<(&str, &str)> {
    Class::Glued.words().find_map(|end| {
        let (head, tail) = word.split_at(word.len().checked_sub(end.len())?);
        (head.len() > 1 && tail.eq_ignore_ascii_case(end)).then_some((head, tail))
    })
}

fn by_words(name: &str) -> Reading {
    // The working directory, in any environment.
    if name == "PWD" {
        return (Meaning::Nothing, None);
    }
    let name = words(name).join(" ").to_ascii_lowercase();
    let mut words: Vec<&str> = name.split(' ').collect();
    if words.len() > 1 && words.last().is_some_and(|word| Class::Qualifier.has(word)) {
        words.pop();
    }
    if let Some((head, tail)) = words.last().and_then(|word| unglued(word)) {
        words.splice(words.len() - 1.., [head, tail]);
    }
    let Some((&last, earlier)) = words.split_last() else { return (Meaning::Nothing, None) };
    let (first, before) = (earlier.first().copied().unwrap_or(""), earlier.last().copied().unwrap_or(""));
    let meaning = match (before, last) {
        _ if Class::Password.has(last) || Class::Secret.has(last) => Meaning::Secret,
        _ if Class::Secrets.has(last) => Meaning::Secrets,
        _ if Class::PrivateKey.has(last) => Meaning::SecretLines,
        (_, "key") if Class::Private.has(before) => Meaning::SecretLines,
        (_, "key") if Class::SecretKey.has(before) => Meaning::Secret,
        // Alone, an access key is the public half.
        ("access", "key") | (_, "accesskey") if earlier.contains(&"secret") => Meaning::Secret,
        ("password" | "passwd", _) if Class::Hashed.has(last) => Meaning::SecretHash,
        _ if Class::FreeText.has(last) => {
            let is_switch = Class::LeadingSwitch.has(first) || first == "existing";
            return (Meaning::FreeText, is_switch.then_some(Heuristic::SwitchName));
        }
        _ if Class::Fragment.has(last) => return (Meaning::Fragment, None),
        _ => return (Meaning::Nothing, None),
    };
    (if Class::Hashed.has(before) { Meaning::SecretHash } else { meaning }, doubt(first, before, last))
}

/// Why a name whose last word is a secret's may hold none.
fn doubt(first: &str, before: &str, last: &str) -> Option<Heuristic> {
    let is_existing = [first, before].contains(&"existing");
    Some(match last {
        "secret" | "secrets" if is_existing || Class::StoredSecret.has(before) => Heuristic::SecretReference,
        "secret" if Class::OneStoredSecret.has(before) => Heuristic::SecretReference,
        "secrets" if Class::ManyStoredSecrets.has(before) => Heuristic::SecretReference,
        // As often as not, it names an entry of a store.
        "credential" => Heuristic::SecretReference,
        "pass" if Class::OtherPass.has(before) => Heuristic::OtherSense,
        // The table of accounts.
        "passwd" if matches!(before, "getent" | "nsswitch" | "etc") => Heuristic::OtherSense,
        "token" if Class::OtherToken.has(before) => Heuristic::OtherSense,
        _ if is_existing || matches!(before, "public" | "pub") => Heuristic::OtherSense,
        _ if Class::Switch.has(before) || Class::LeadingSwitch.has(before) || Class::LeadingSwitch.has(first) => {
            Heuristic::SwitchName
        }
        _ => return None,
    })
}

/// Whether a setting's name says that it holds a secret.
pub(crate) fn is_secret(name: &str) -> bool {
    matches!(meaning(name), Meaning::Secret | Meaning::SecretLines | Meaning::SecretHash | Meaning::Secrets)
}

/// Whether a field of this name, in a record that is secret as a whole, is not the secret.
pub(crate) fn is_plain_field(name: &str) -> bool {
    // Vault's AppRole logs in with it.
    let is_secret_id = name.to_ascii_lowercase().ends_with("secret_id");
    !is_secret(name) && !is_secret_id && (NOT_THE_SECRET.iter().any(|class| class.ends(name)) || is_public_key(name))
}

/// Whether it names a host, a path, an account or the like.
pub(crate) fn is_text(name: &str) -> bool {
    let classes = [Class::Identity, Class::Account, Class::Reference, Class::Certificate];
    classes.iter().any(|class| class.ends(name)) && !Class::Measure.ends(name)
}

/// Whether it names digits that count nothing, such as `account_id`.
pub(crate) fn is_digit_string(name: &str) -> bool {
    let is_numbered = matches!(words(name)[..], [.., what, _] if Class::Numbered.has(what));
    Class::DigitCode.ends(name) || is_numbered && (ends_in(name, "id") || ends_in(name, "number"))
}

/// Whether a file of this name, without its directory, holds a private key.
pub(crate) fn is_key_file(name: &str) -> bool {
    let is_key = match name.to_ascii_lowercase().rsplit_once('.') {
        Some((_, "key")) => true,
        Some((stem, "pem")) => ends_in(stem, "key") && !stem.ends_with('}'),
        _ => Class::SshKeyFile.has(name),
    };
    is_key && !Class::PublicFile.occurs_in(name)
}

/// Whether all of a file of this name is a key or a password, with no setting's name to tell so.
pub(crate) fn is_secret_file(name: &str) -> bool {
    let stem = name.strip_suffix(".txt").unwrap_or(name);
    is_key_file(name) || Class::CredentialFile.has(name) || meaning(stem).is_secret()
}

pub(crate) fn is_public_key(name: &str) -> bool {
    (ends_in(name, "key") || ends_in(name, "keys"))
        && matches!(words(name)[..], [.., kind, _] if Class::Public.has(kind))
}

/// Whether the setting on the last line of the text takes a path, a name or a public key, or is no secret's
/// though it ends like one.
pub(crate) fn takes_reference(setting: &str) -> bool {
    let line = setting.rsplit('\n').next().unwrap_or_default();
    let name = line.split_whitespace().next_back().unwrap_or_default();
    Class::Reference.ends(line)
        || ends_in(line, "uuid")
        || is_public_key(line)
        || line.ends_with("certificate_key ")
        || name == "ssl_certificate_key"
        || ends_in(name, "pass") && read(name).1 == Some(Heuristic::OtherSense)
        || matches!(words(line)[..], [.., kind, last] if Class::StoredSecret.has(kind) && last.eq_ignore_ascii_case("secret"))
}

/// Whether what follows the text is the argument of an option, as after `ssh -i ` or `--key=`.
pub(crate) fn ends_in_option(text: &str) -> bool {
    let word = text.strip_suffix([' ', '=']).and_then(|text| text.rsplit(char::is_whitespace).next());
    word.is_some_and(|word| word.starts_with('-') && word.trim_start_matches('-').starts_with(char::is_alphabetic))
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
            (Nothing, "nopassword usepassword existingsecret pullsecret enable_banner cert_subject"),
            (Nothing, "PWD app_version disableUsernamePassword disable_password"),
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
