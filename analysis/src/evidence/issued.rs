//! Credentials that a machine makes, and that so hold less punctuation than a password which a person chooses.

use super::Heuristic;
use super::names::words;
use super::vocabulary::Class;

const TOKEN_PUNCTUATION: &str = "-._~+/=";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Maker {
    /// Any generator leaves out quotes, backslashes and spaces.
    Machine,
    KnownIssuer,
}

impl Maker {
    /// By the name of a variable or setting.
    pub fn of(name: &str) -> Option<Self> {
        let words = words(name);
        let kinds = words
            .iter()
            .rev()
            .take_while(|word| Class::Credential.has(word) || Class::CredentialKind.has(word))
            .count();
        let is_credential = words.last().is_some_and(|last| Class::Credential.has(last));
        match words[..] {
            _ if is_credential && words.iter().nth_back(kinds).is_some_and(|word| Class::Issuer.has(word)) => {
                Some(Self::KnownIssuer)
            }
            [.., kind, last] if last.eq_ignore_ascii_case("key") && Class::License.has(kind) => Some(Self::KnownIssuer),
            [.., last] if last.eq_ignore_ascii_case("apikey") => Some(Self::Machine),
            [.., kind, last] if last.eq_ignore_ascii_case("key") && Class::GeneratedKey.has(kind) => {
                Some(Self::Machine)
            }
            _ => None,
        }
    }

    /// A UUID or a long run of hex digits shows what is expected in its place.
    pub fn by_example(text: &str) -> Option<Self> {
        let is_generated = text.len() >= 32 && text.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
        is_generated.then_some(Self::KnownIssuer)
    }

    pub fn heuristic(self) -> Heuristic {
        match self {
            Self::Machine => Heuristic::GeneratedKey,
            Self::KnownIssuer => Heuristic::IssuedToken,
        }
    }

    pub fn can_make(self, text: &str) -> bool {
        match self {
            Self::Machine => !text.contains(['"', '\'', '\\', ' ', '`']),
            Self::KnownIssuer => text.chars().all(|c| c.is_ascii_alphanumeric() || TOKEN_PUNCTUATION.contains(c)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Maker;

    #[test]
    fn the_end_of_a_name_tells_the_maker() {
        let table = [
            (Some(Maker::KnownIssuer), "GITHUB_TOKEN aws_secret_access_key NEW_RELIC_LICENSE_KEY app.slackBotToken"),
            (Some(Maker::KnownIssuer), "hcaptcha_secretkey gh-access-token licenseKey"),
            (Some(Maker::Machine), "api_key apikey tgc.signing.key"),
            (None, "github_password slack_bridge_token vault_token secret_key api_token github_api token"),
        ];
        for (maker, names) in table {
            names.split(' ').for_each(|name| assert_eq!(Maker::of(name), maker, "{name}"));
        }
    }
}
