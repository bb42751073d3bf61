//! Credentials that a machine makes, and that so hold less punctuation than a password which a person chooses.

use crate::names::{is_in, words};

/// Services whose tokens and keys are URL-safe text or base64.
#[rustfmt::skip]
const ISSUERS: &[&str] = &[
    "aws", "github", "gh", "gitlab", "bitbucket", "phabricator", "slack", "discord", "datadog", "newrelic", "relic",
    "pagerduty", "opsgenie", "victorops", "sentry", "cloudflare", "turnstile", "recaptcha", "hcaptcha", "akamai",
    "digitalocean", "hcloud", "hetzner", "linode", "stripe", "twilio", "sendgrid", "mailgun", "maxmind", "npm",
    "tailscale", "openai",
];
const TOKEN_PUNCTUATION: &str = "-._~+/=";
/// The last word of a credential's name,
const CREDENTIALS: &[&str] = &["token", "key", "secret", "apikey", "secretkey"];
/// and what else may stand between its issuer and that.
const KINDS: &[&str] = &["api", "access", "auth", "bot", "personal", "oauth", "client", "license"];
/// Before `key`, these name one that is issued or generated. A `secret_key` is as often typed.
const MADE_KEYS: &[&str] = &["api", "signing", "encryption", "session", "routing", "totp"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Maker {
    /// Any generator leaves out quotes, backslashes and spaces.
    Machine,
    KnownIssuer,
}

impl Maker {
    /// By the name of a variable or setting.
    pub fn of(name: &str) -> Option<Self> {
        let words = words(name);
        let kinds = words.iter().rev().take_while(|word| is_in(word, CREDENTIALS) || is_in(word, KINDS)).count();
        let is_credential = words.last().is_some_and(|last| is_in(last, CREDENTIALS));
        match words[..] {
            _ if is_credential && words.iter().nth_back(kinds).is_some_and(|word| is_in(word, ISSUERS)) => {
                Some(Self::KnownIssuer)
            }
            [.., kind, last] if is_in(last, &["key"]) && is_in(kind, &["license", "licence"]) => {
                Some(Self::KnownIssuer)
            }
            [.., last] if is_in(last, &["apikey"]) => Some(Self::Machine),
            [.., kind, last] if is_in(last, &["key"]) && is_in(kind, MADE_KEYS) => Some(Self::Machine),
            _ => None,
        }
    }

    /// A UUID or a long run of hex digits shows what is expected in its place.
    pub fn by_example(text: &str) -> Option<Self> {
        let is_generated = text.len() >= 32 && text.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
        is_generated.then_some(Self::KnownIssuer)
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
