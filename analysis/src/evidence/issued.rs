//! Credentials that a machine makes, and that so hold less punctuation than a password which a person chooses.

use super::names::words;
use super::vocabulary::Class;

pub(crate) const TOKEN_PUNCTUATION: &str = "-._~+/=";

/// Whether the name of a variable or setting is that of a token or a key.
pub(crate) fn is_named_so(name: &str) -> bool {
    let mut words = words(name);
    words.pop_if(|last| Class::Qualifier.has(last));
    let (last, before) = (words.pop().unwrap_or_default(), words.pop().unwrap_or_default());
    let is_glued = |owner: &str| !owner.is_empty() && !Class::TypedKey.has(owner) && !Class::PrivateKey.has(last);
    let is = |word: &str| last.eq_ignore_ascii_case(word);
    Class::Token.has(last)
        || last.to_ascii_lowercase().strip_suffix("key").is_some_and(is_glued)
        || is("secret") && Class::Issued.has(before)
        || is("key") && !before.is_empty() && !Class::TypedKey.has(before)
}

/// Whether it is named like what is presented as it is, as against a key that signs.
pub(crate) fn is_token(name: &str) -> bool {
    match words(name)[..] {
        [.., before, last] if last.eq_ignore_ascii_case("key") => before.eq_ignore_ascii_case("api"),
        _ => Class::Token.ends(name),
    }
}

/// A UUID or a long run of hex digits shows what is expected in its place.
pub(crate) fn is_example(text: &str) -> bool {
    text.len() >= 32 && text.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}

/// As `$6$salt$digest` and `sha1:salt:digest` are.
pub(crate) fn is_hash(text: &str) -> bool {
    const SHORTEST_DIGEST: usize = 22;
    let parts = Vec::from_iter(text.trim_start_matches('$').split(['$', ':']));
    let [scheme, _, .., digest] = parts[..] else { return false };
    scheme.contains(|c: char| c.is_ascii_digit()) && can_be(scheme) && digest.len() >= SHORTEST_DIGEST && can_be(digest)
}

/// A service or a generator hands out URL-safe text or base64, whichever it is.
pub(crate) fn can_be(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || TOKEN_PUNCTUATION.contains(c))
}

/// Whether the names are of a secret and of the id that is issued with it, as `s3_secret_key` and `s3_access_key` are.
pub(crate) fn are_pair(secret: &str, id: &str) -> bool {
    let ((owner, role), (other_owner, other_role)) = (owner_and_role(secret), owner_and_role(id));
    role.contains("secret") && !other_role.is_empty() && !other_role.contains("secret") && owner == other_owner
}

/// Splits a name before the words that tell which half of a credential it is.
fn owner_and_role(name: &str) -> (String, String) {
    let words = Vec::from_iter(words(name).into_iter().map(str::to_ascii_lowercase));
    let is_role = |word: &&String| {
        let kind = word.strip_suffix("key").unwrap_or(word);
        matches!(kind, "" | "id" | "secret") || Class::Issued.has(kind) || Class::Public.has(kind)
    };
    let (owner, role) = words.split_at(words.len() - words.iter().rev().take_while(is_role).count());
    (owner.concat(), role.concat())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_end_of_a_name_tells_what_is_issued() {
        let table = [
            (true, "GITHUB_TOKEN aws_secret_access_key NEW_RELIC_LICENSE_KEY app.slackBotToken token"),
            (true, "api_key apikey vpn_authkey anyone_api_secret enrol_token_value consumer_secret tgc.signing.key"),
            (false, "github_password token_password secret_key secretkey privkey client_secret github_api key"),
        ];
        for (is_issued, names) in table {
            names.split(' ').for_each(|name| assert_eq!(super::is_named_so(name), is_issued, "{name}"));
        }
    }

    #[test]
    fn a_pair_has_one_owner_and_one_secret() {
        for (secret, id, is_pair) in [
            ("S3_SECRET_KEY", "S3_ACCESS_KEY", true),
            ("secretKey", "accessKeyId", true),
            ("captcha_secretkey", "captcha_sitekey", true),
            ("sso_client_secret", "sso_client_id", true),
            ("django_secret_key", "maps_api_key", false),
            ("shop_secret", "shop_secret_key", false),
            ("shop_secret", "shop", false),
            ("db_password", "db_id", false),
        ] {
            assert_eq!(super::are_pair(secret, id), is_pair, "{secret} {id}");
        }
    }
}
