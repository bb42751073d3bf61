//! Takes in what a variable's or key's name says about its value.

use renderlint_parser::ast::Name;

use super::{Alphabet, Kind, Piece, Secret, Shape, Standing, Value};
use crate::Location;
use crate::names::{self, Meaning};
use crate::policy::Policy;

/// Fields that stand beside a secret, and say whose it is or where it is used.
const LABELS: &[&str] =
    &["user", "username", "login", "name", "email", "server", "region", "bucket", "cert", "certificate", "chain", "ca"];

fn is_plain_word(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || matches!(c, '-' | '_'))
}

impl Value {
    /// The value as reached by `name`, in the expression at `used_at`.
    pub fn named(self, name: &Name, used_at: Option<Location>, policy: &Policy) -> Self {
        if self.alternatives().iter().all(|value| value.facts().name.as_ref() == Some(name)) {
            return if used_at.is_some() { self.with(|facts| facts.used_at = used_at) } else { self };
        }
        let value = self.with(|facts| (facts.name, facts.used_at) = (Some(name.clone()), used_at));
        let (meaning, declared) = policy.judge(name);
        let value = match meaning {
            Meaning::Word
                if value.alternatives().iter().any(|it| matches!(it.facts().alphabet, Alphabet::Any { .. })) =>
            {
                value.with(|facts| facts.alphabet = Alphabet::Unknown)
            }
            Meaning::Nothing | Meaning::Word if value.has_secret() && names::is_identity(name) => {
                value.each(Self::as_identity)
            }
            Meaning::Nothing | Meaning::Word => value,
            Meaning::FreeText
                if value.alternatives().iter().any(|it| it.is_switch_number_or_path() || it.is_slug()) =>
            {
                value
            }
            Meaning::FreeText | Meaning::Fragment | Meaning::Secrets => value.with(|facts| facts.meaning = meaning),
            Meaning::Secret | Meaning::SecretLines | Meaning::SecretHash => value.secret_by_name(meaning, used_at),
        };
        let is_in_item = |value: &Self| value.facts().secret.as_ref().is_some_and(|it| it.why == Secret::IN_ITEM);
        let is_label = value.alternatives().iter().any(is_in_item)
            && value.kind() != Kind::Map
            && (meaning == Meaning::Word || names::ends_in(name, LABELS) || names::is_public_key(name));
        let value = if is_label || declared.is_public { value.with(|facts| facts.secret = None) } else { value };
        if declared.is_safe { value.each(Self::declared_safe) } else { value }
    }

    /// As `site-admin` is.
    fn is_slug(&self) -> bool {
        matches!(self.shape(), Shape::Str(text) if text.contains(['-', '_']) && is_plain_word(text))
    }

    /// As `shop/prod/key` is.
    fn is_path_in_store(&self) -> bool {
        matches!(self.shape(), Shape::Str(text) if text.matches('/').count() > 1 && text.split('/').all(is_plain_word))
    }

    /// A user's or host's name stays plain, even where it is kept encrypted.
    fn as_identity(&self) -> Self {
        let facts = self.facts();
        let is_only_marked = matches!(self.shape(), Shape::Unknown(_))
            && facts.secret.is_some()
            && facts.meaning == Meaning::Nothing
            && facts.alphabet == Alphabet::Unknown;
        if is_only_marked { self.clone().with(|facts| facts.alphabet = Alphabet::Opaque) } else { self.clone() }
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

    fn secret_by_name(self, meaning: Meaning, used_at: Option<Location>) -> Self {
        // A number is as likely a lifetime or a count, so it gets no finding. Its meaning keeps it out of messages.
        let is_number = |value: &Self| value.kind() == Kind::Number;
        if meaning == Meaning::Secret && self.alternatives().iter().any(is_number) {
            return self
                .each(|it| if is_number(it) { it.clone().with(|facts| facts.meaning = meaning) } else { it.clone() });
        }
        let is_reference = |value: &Self| value.constant().is_some_and(|text| is_expanded_later(&text));
        if self.alternatives().iter().any(|value| value.is_switch_number_or_path() || value.is_path_in_store())
            || self.alternatives().iter().all(|value| value.facts().standing != Standing::Data && is_reference(value))
        {
            return self;
        }
        self.each(|value| {
            if matches!(value.kind(), Kind::Map | Kind::List | Kind::Bool)
                || matches!(value.shape(), Shape::Function(_))
            {
                return value.clone();
            }
            let is_secret_already = value.has_secret();
            let is_nothing = matches!(value.shape(), Shape::Undefined | Shape::Null);
            value.clone().with(|facts| {
                facts.meaning = meaning;
                let is_never_set = is_nothing && facts.standing == Standing::Fixed;
                if !is_secret_already && !is_never_set {
                    facts.secret = Some(Secret::new(Secret::BY_NAME, facts.origin.or(used_at)));
                }
                if meaning == Meaning::SecretHash && facts.alphabet == Alphabet::Unknown {
                    facts.alphabet = Alphabet::CRYPT;
                }
            })
        })
    }

    /// `false` may only stand for "not set", but then we cannot tell.
    pub fn is_switch_number_or_path(&self) -> bool {
        const SWITCHES: [&str; 8] = ["yes", "no", "true", "false", "on", "off", "enabled", "disabled"];
        let is_path = |text: &str| ["/", "./", "../", "~/"].iter().any(|start| text.starts_with(start));
        match self.shape() {
            Shape::Str(text) => is_path(text) || SWITCHES.iter().any(|word| text.eq_ignore_ascii_case(word)),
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
