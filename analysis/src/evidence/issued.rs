//! Credentials that a machine makes, and that so hold less punctuation than a password which a person chooses.

use super::Heuristic;
use super::names::words;
use super::vocabulary::Class;

const TOKEN_PUNCTUATION: &str = "-._~+/=";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Maker {
    /// Any generator of keys leaves out quotes, backslashes and spaces.
    Generator,
    /// A service hands out URL-safe text or base64, whichever service it is.
    Issuer,
}

impl Maker {
    /// By the name of a variable or setting.
    pub fn of(name: &str) -> Option<Self> {
        let mut words = words(name);
        words.pop_if(|last| Class::Qualifier.has(last));
        let (last, before) = (words.pop()?, words.pop().unwrap_or_default());
        let is = |word: &str| last.eq_ignore_ascii_case(word);
        if Class::Token.has(last) || (is("key") || is("secret")) && Class::Issued.has(before) {
            return Some(Self::Issuer);
        }
        (is("key") && Class::GeneratedKey.has(before)).then_some(Self::Generator)
    }

    /// A UUID or a long run of hex digits shows what is expected in its place.
    pub fn by_example(text: &str) -> Option<Self> {
        let is_generated = text.len() >= 32 && text.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
        is_generated.then_some(Self::Issuer)
    }

    pub fn heuristic(self) -> Heuristic {
        match self {
            Self::Generator => Heuristic::GeneratedKey,
            Self::Issuer => Heuristic::IssuedToken,
        }
    }

    pub fn can_make(self, text: &str) -> bool {
        match self {
            Self::Generator => !text.contains(['"', '\'', '\\', ' ', '`']),
            Self::Issuer => text.chars().all(|c| c.is_ascii_alphanumeric() || TOKEN_PUNCTUATION.contains(c)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Maker;

    #[test]
    fn the_end_of_a_name_tells_the_maker() {
        let table = [
            (Some(Maker::Issuer), "GITHUB_TOKEN aws_secret_access_key NEW_RELIC_LICENSE_KEY app.slackBotToken token"),
            (Some(Maker::Issuer), "api_key apikey anyone_api_secret enrol_token_value"),
            (Some(Maker::Generator), "tgc.signing.key"),
            (None, "github_password token_password secret_key client_secret github_api"),
        ];
        for (maker, names) in table {
            names.split(' ').for_each(|name| assert_eq!(Maker::of(name), maker, "{name}"));
        }
    }
}
