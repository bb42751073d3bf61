//! Looks words up in `vocabulary.toml`, which says what each class means.

use std::sync::LazyLock;

macro_rules! classes {
    ($($class:ident)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Class { $($class,)* }

        const KEYS: &[&str] = &[$(stringify!($class),)*];
    };
}

classes! {
    Password Secret Secrets Glued SecretKey Private Public PrivateKey Hashed Qualifier Stem
    Switch LeadingSwitch OtherPass OtherToken StoredSecret OneStoredSecret ManyStoredSecrets SecretOwner
    ReferencePhrase Identity Account Reference Certificate Detail Carrier Group
    Token Issued TypedKey
    FreeText Fragment Label Figure Version Mode Measure Base64 SwitchValue
    Markup Numbered DigitCode
    SshKeyFile CredentialFile CredentialExtension PublicKeyDirectory PublicFile Sample SessionVariable
}

/// The classes of the fields that stand beside a secret, and are not the secret.
pub(crate) const NOT_THE_SECRET: [Class; 5] =
    [Class::Identity, Class::Account, Class::Reference, Class::Certificate, Class::Detail];

const SOURCE: &str = include_str!("vocabulary.toml");

static WORDS: LazyLock<Vec<Vec<String>>> = LazyLock::new(|| {
    let table = crate::tables::parse(SOURCE);
    let words = |key: &&str| match &table[*key] {
        serde_json::Value::String(words) => words.split_whitespace().map(str::to_owned).collect(),
        phrases => serde_json::from_value(phrases.clone()).expect("a class is words, or a list of phrases"),
    };
    KEYS.iter().map(words).collect()
});

impl Class {
    pub fn words(self) -> impl Iterator<Item = &'static str> {
        WORDS[self as usize].iter().map(String::as_str)
    }

    pub fn has(self, word: &str) -> bool {
        self.words().any(|listed| listed.eq_ignore_ascii_case(word))
    }

    /// Whether the last word of the name is in the class.
    pub fn ends(self, name: &str) -> bool {
        self.has(super::names::last_word(name))
    }

    pub fn occurs_in(self, text: &str) -> bool {
        let text = text.to_ascii_lowercase();
        self.words().any(|word| text.contains(word))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn each_row_is_a_class_of_distinct_words_in_lower_case() {
        let table: toml::Table = SOURCE.parse().unwrap();
        assert_eq!(BTreeSet::from_iter(table.keys().map(String::as_str)), KEYS.iter().copied().collect());
        let not_the_secret = NOT_THE_SECRET.iter().flat_map(|class| WORDS[*class as usize].clone()).collect();
        for words in WORDS.iter().chain([&not_the_secret]) {
            let distinct: BTreeSet<_> = words.iter().filter(|word| **word == word.to_lowercase()).collect();
            assert_eq!(distinct.len(), words.len(), "{words:?}");
        }
    }
}
