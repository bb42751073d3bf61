//! Takes in what a variable's or key's name says about its value.

use std::rc::Rc;

use renderlint_parser::ast::Name;

use super::{Alphabet, Escaped, Facts, Kind, Piece, Secret, Shape, Standing, Value};
use crate::Location;
use crate::escape::Escape;
use crate::evidence::names::{self, Meaning};
use crate::evidence::vocabulary::Class;
use crate::evidence::{Evidence, Heuristic, Heuristics, Strength};
use crate::policy::Policy;

pub(super) fn is_plain_word(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || matches!(c, '-' | '_'))
}

impl Value {
    /// The value as reached by `name`, in the expression at `used_at`.
    pub fn named(self, name: &Name, used_at: Option<Location>, policy: &Policy) -> Self {
        if self.alternatives().iter().all(|value| value.facts().name.as_ref() == Some(name) && !value.became_blank()) {
            return if used_at.is_some() { self.used(used_at) } else { self };
        }
        let said = policy.judge(name);
        // `signing_key = key.fingerprint` names a key, and holds none.
        let is_identity = || self.facts().name.as_ref().is_some_and(|earlier| Class::Identity.ends(earlier));
        if said.meaning == Meaning::Secret
            && !said.is_secret
            && names::ends_in(name, "key")
            && is_identity()
            && policy.uses(Heuristic::PlainField)
        {
            return self.used(used_at).silenced_by(Heuristic::PlainField);
        }
        let value = self.with(|facts| {
            // A secret keeps the name that tells what it is, in a loop or a macro too.
            let is_told = facts.secret.is_some() && facts.meaning.is_secret() && facts.name.is_some();
            if !is_told || said.meaning != Meaning::Nothing {
                facts.name = Some(name.clone());
            }
        });
        let value = value.used(used_at);
        let (meaning, all) = (said.meaning, value.alternatives());
        let value = match meaning {
            Meaning::Nothing if all.iter().any(Self::is_only_marked) && policy.is_surely_plain_field(name) => {
                value.each(Self::as_plain_field)
            }
            Meaning::Nothing
                if let Some(doubt) = said.doubt
                    && !value.has_secret() =>
            {
                value.doubted(name, doubt, policy)
            }
            Meaning::Nothing => value,
            Meaning::FreeText if all.iter().any(|it| it.is_switch_number_or_path() || it.is_slug()) => value,
            Meaning::Secrets if all.iter().any(Self::holds_settings) && policy.uses(Heuristic::PlainValue) => value,
            Meaning::FreeText | Meaning::Fragment | Meaning::Secrets => value.with(|facts| facts.meaning = meaning),
            Meaning::Secret | Meaning::SecretLines | Meaning::SecretHash => value.secret_by_name(
                meaning,
                if said.is_secret { Evidence::ConfiguredName } else { Evidence::Name },
                policy,
            ),
        };
        let is_of_item = |secret: &Secret| {
            matches!(
                secret.why,
                Evidence::GeneratedPassword
                    | Evidence::EncryptedItem
                    | Evidence::ItemName
                    | Evidence::NoLogRecord
                    | Evidence::VaultVariable
            )
        };
        let is_in_item = |value: &Self| value.facts().secret.as_deref().is_some_and(is_of_item);
        let value = if said.is_public {
            value.with(|facts| (facts.secret, facts.silenced_by) = Default::default())
        } else if value.alternatives().iter().any(is_in_item)
            && value.kind() != Kind::Map
            && policy.is_surely_plain_field(name)
        {
            value.with(|facts| facts.secret = None).silenced_by(Heuristic::PlainField)
        } else {
            value
        };
        if said.is_safe { value.each(Self::declared_safe) } else { value }
    }

    /// A null that was no secret as a literal, but has become data since, and so is for a user to fill in.
    fn became_blank(&self) -> bool {
        let Facts { meaning, secret, standing, .. } = self.facts();
        matches!(self.shape(), Shape::Null)
            && matches!(meaning, Meaning::Secret | Meaning::SecretLines | Meaning::SecretHash)
            && secret.is_none()
            && *standing != Standing::Fixed
    }

    /// A default as it stands in for `missing`. That of a password gets no finding, and is not shown either.
    pub fn in_place_of(self, missing: &Self) -> Self {
        let is_password = missing.facts().meaning == Meaning::Secret && self.facts().meaning == Meaning::Nothing;
        let is_literal = matches!(self.shape(), Shape::Str(_) | Shape::Int { .. });
        if is_password && is_literal { self.with(|facts| facts.meaning = Meaning::Secret) } else { self }
    }

    pub fn silenced_by(self, heuristic: Heuristic) -> Self {
        self.with(|facts| facts.silenced_by.insert(heuristic))
    }

    /// A doubt about a name is a guess, so a value that looks like a credential overrules it.
    fn doubted(self, name: &str, doubt: Heuristic, policy: &Policy) -> Self {
        let is_credential = |value: &Self| {
            matches!(value.shape(), Shape::Str(text) if text.len() >= 8
                && !text.contains(char::is_whitespace)
                && text.contains(|c: char| c.is_ascii_digit())
                && text.contains(char::is_alphabetic)
                // `app-token-v2` is as likely the name of one.
                && (Class::Password.ends(name) || !is_plain_word(text)))
        };
        if doubt == Heuristic::SwitchName
            && self.alternatives().iter().any(is_credential)
            && names::read(name).0 == Meaning::Secret
            && policy.uses(Heuristic::SecretValue)
        {
            return self.secret_by_name(Meaning::Secret, Evidence::NameAndValue, policy);
        }
        self.silenced_by(doubt)
    }

    /// The value as it is written after `before`. A setting that takes a secret overrules a doubt about the name.
    pub fn written_after(self, before: &str, policy: &Policy) -> Self {
        // No password falls back on `false` or `true` as it is written out.
        let is_boolean = |it: &Self| {
            it.kind() == Kind::Bool
                || it.constant().is_some_and(|it| ["false", "true"].iter().any(|word| it.eq_ignore_ascii_case(word)))
        };
        let is_named = |it: &Self| {
            it.constant().is_none() && it.facts().secret.as_ref().is_some_and(|it| it.why == Evidence::Name)
        };
        let all = self.alternatives();
        if self.has_secret() && all.iter().any(is_boolean) && policy.uses(Heuristic::PlainValue) {
            let plain = |it: &Self| it.clone().with(|facts| facts.secret = None).silenced_by(Heuristic::PlainValue);
            return self.each(|it| if is_named(it) { plain(it) } else { it.clone() });
        }
        let doubts = self.subject().facts().silenced_by;
        let is_switch = doubts.contains(Heuristic::SwitchName);
        if !is_switch && !doubts.contains(Heuristic::OtherSense) {
            return self;
        }
        let line = before.rsplit('\n').next().unwrap_or_default().trim_end_matches(|c: char| !c.is_alphanumeric());
        let setting = line.rsplit(|c: char| !c.is_alphanumeric() && !"_-".contains(c)).next().unwrap_or_default();
        // `token: {{ page_token }}` may use the word in the same other sense. A password has only one.
        let takes_secret =
            policy.judge(setting).meaning == Meaning::Secret && (is_switch || Class::Password.ends(setting));
        if takes_secret { self.secret_by_setting(policy) } else { self }
    }

    fn secret_by_setting(&self, policy: &Policy) -> Self {
        if !self.alternatives().iter().any(|value| matches!(value.shape(), Shape::Escaped(_))) {
            return self.clone().secret_by_name(Meaning::Secret, Evidence::NameAndSetting, policy);
        }
        self.each(|value| match value.shape() {
            Shape::Escaped(it) => {
                let (inner, escape) = (it.inner.secret_by_setting(policy), it.escape.clone());
                value.reshaped(Shape::Escaped(Rc::new(Escaped { inner, escape, ..**it })))
            }
            _ => value.secret_by_setting(policy),
        })
    }

    /// A map with a switch or a `secretName` among its entries is a record of settings, not a collection of secrets.
    fn holds_settings(&self) -> bool {
        let is_setting = |(key, value): &(Name, Self)| value.kind() == Kind::Bool || key == "secretName";
        matches!(self.shape(), Shape::Map(map) if map.entries.iter().any(is_setting))
    }

    /// As the item `db_root_password` does, which stands under no key.
    pub(super) fn names_secret(&self) -> bool {
        let is_variable = |text: &str| text.contains('_') && is_plain_word(text) && names::read(text).0.is_secret();
        self.facts().name.is_none() && matches!(self.shape(), Shape::Str(text) if is_variable(text))
    }

    /// As `site-admin` is.
    fn is_slug(&self) -> bool {
        matches!(self.shape(), Shape::Str(text) if text.contains(['-', '_']) && is_plain_word(text))
    }

    /// As `shop/prod/key` is.
    fn is_path_in_store(&self) -> bool {
        matches!(self.shape(), Shape::Str(text) if text.matches('/').count() > 1 && text.split('/').all(is_plain_word))
    }

    /// As `server.key` is, and any file's name where the value is called a key.
    fn is_key_file_name(&self) -> bool {
        let Shape::Str(text) = self.shape() else { return false };
        let is_extension = |it: &str| (3..=4).contains(&it.len()) && it.starts_with(|c: char| c.is_ascii_lowercase());
        let is_file =
            text.split_once('.').is_some_and(|(stem, it)| is_plain_word(stem) && is_plain_word(it) && is_extension(it));
        is_file && self.facts().name.as_ref().is_some_and(|name| names::ends_in(name, "key"))
            || !text.contains(char::is_whitespace) && names::is_key_file(text)
    }

    fn is_only_marked(&self) -> bool {
        let Facts { secret, meaning, alphabet, .. } = self.facts();
        let is_plain = *meaning == Meaning::Nothing && *alphabet == Alphabet::Unknown;
        match self.shape() {
            Shape::Escaped(escaped) if escaped.escape == Escape::Trim => escaped.inner.is_only_marked(),
            shape => secret.is_some() && is_plain && matches!(shape, Shape::Unknown(_)),
        }
    }

    /// A name, an id or an address stays plain, even where it is kept encrypted.
    fn as_plain_field(&self) -> Self {
        let value = match self.shape() {
            Shape::Escaped(escaped) if self.is_only_marked() => self.part(&escaped.inner),
            _ => self.clone(),
        };
        value.with(|facts| facts.alphabet = Alphabet::Opaque).silenced_by(Heuristic::PlainField)
    }

    /// Text becomes harmless. A plain constant stays, since it may name a file, and so does what is no text.
    fn declared_safe(&self) -> Self {
        let is_plain = |text: &str| text.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
        let is_text = matches!(self.kind(), Kind::Any | Kind::Text) && !matches!(self.shape(), Shape::Function(_));
        if !is_text || !self.has_secret() && self.constant().is_some_and(|text| is_plain(&text)) {
            return self.clone();
        }
        Self::derived(Kind::Any, [self]).with(|facts| facts.alphabet = Alphabet::ALPHANUMERIC)
    }

    fn secret_by_name(self, meaning: Meaning, why: Evidence, policy: &Policy) -> Self {
        let heeds_value = policy.uses(Heuristic::PlainValue);
        // A number is as likely a lifetime or a count, so it gets no finding. Its meaning keeps it out of messages.
        let is_number = |value: &Self| value.kind() == Kind::Number;
        if heeds_value && meaning == Meaning::Secret && self.alternatives().iter().any(is_number) {
            return self
                .each(|it| if is_number(it) { it.clone().with(|facts| facts.meaning = meaning) } else { it.clone() })
                .silenced_by(Heuristic::PlainValue);
        }
        let is_reference = |value: &Self| value.constant().is_some_and(|text| is_expanded_later(&text));
        let is_plain = self
            .alternatives()
            .iter()
            .any(|value| value.is_switch_number_or_path() || value.is_path_in_store() || value.is_key_file_name())
            || self.alternatives().iter().all(|value| value.facts().standing != Standing::Data && is_reference(value));
        if heeds_value && is_plain {
            return self.silenced_by(Heuristic::PlainValue);
        }
        self.each(|value| {
            if matches!(value.kind(), Kind::Map | Kind::List | Kind::Bool)
                || matches!(value.shape(), Shape::Function(_))
            {
                return value.clone();
            }
            let is_guess = value.facts().secret.as_ref().is_some_and(|it| it.why.strength() == Strength::Guessed);
            let is_secret_already = value.has_secret() && !is_guess;
            let is_nothing = matches!(value.shape(), Shape::Undefined | Shape::Null);
            value.clone().with(|facts| {
                facts.meaning = meaning;
                let is_never_set = is_nothing && facts.standing == Standing::Fixed;
                if !is_secret_already && !is_never_set {
                    facts.secret = Some(Secret::new(why, facts.origin.or(value.used_at)));
                    facts.silenced_by = Heuristics::default();
                }
                if meaning == Meaning::SecretHash && facts.alphabet == Alphabet::Unknown {
                    facts.alphabet = Alphabet::CRYPT;
                }
                // An encoded key has neither lines nor a password's punctuation.
                let is_encoded = facts.name.as_deref().is_some_and(|name| Class::Base64.occurs_in(name));
                if is_encoded && meaning == Meaning::SecretLines && facts.alphabet == Alphabet::Unknown {
                    facts.alphabet = Alphabet::Opaque;
                }
            })
        })
    }

    /// `false` may only stand for "not set", but then we cannot tell.
    pub fn is_switch_number_or_path(&self) -> bool {
        let is_path = |text: &str| ["/", "./", "../", "~/"].iter().any(|start| text.starts_with(start));
        match self.shape() {
            Shape::Str(text) => is_path(text) || Class::SwitchValue.has(text) || matches!(text.as_str(), "0" | "1"),
            Shape::Text(text) if !self.has_secret() => text.pieces.iter().take(2).any(|piece| match piece {
                Piece::Literal(text, _) => is_path(text),
                Piece::Hole(hole) => hole.value.constant().is_some_and(|text| is_path(&text)),
                _ => false,
            }),
            _ => matches!(self.kind(), Kind::Bool | Kind::Number),
        }
    }
}

/// `$TOKEN`, `${token}` or `$(cat file)`: the consumer fetches the secret itself.
fn is_expanded_later(text: &str) -> bool {
    let Some(rest) = text.strip_prefix('$') else { return false };
    let is_variable = rest.starts_with(|c: char| c.is_ascii_uppercase())
        && rest.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
    is_variable || [('{', '}'), ('(', ')')].iter().any(|&(open, close)| rest.starts_with(open) && rest.ends_with(close))
}
