//! Loads the tables of facts about products: TOML files beside the code that reads them, each parsed at its first use.

use serde::Deserialize;
use serde::de::DeserializeOwned;

pub(crate) fn load<T: DeserializeOwned>(table: &str) -> T {
    T::deserialize(&parse(table)).expect("a test loads each table")
}

/// Apart from `load`, since TOML's deserializer is large, and would be compiled again for each type.
pub(crate) fn parse(table: &str) -> serde_json::Value {
    toml::from_str(table).expect("a test loads each table")
}

/// A list that is written as one string, with white space between the words.
#[derive(Clone, Default, Deserialize)]
#[serde(from = "String")]
pub(crate) struct Words(Vec<String>);

impl From<String> for Words {
    fn from(words: String) -> Self {
        Self(words.split_whitespace().map(str::to_owned).collect())
    }
}

impl Words {
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    pub fn has(&self, word: &str) -> bool {
        self.iter().any(|listed| listed == word)
    }
}
