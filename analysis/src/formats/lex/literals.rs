//! Reads a literal of a data or programming language: a string, number, keyword, list or map.

use serde_json::{Map, Value};

use super::code::Code;
use super::{ENDS_EARLY, REFUSES, Read, is_name_char, only_marks, run_len};
use crate::formats::Reading;
use crate::limits;

pub struct Literals {
    pub code: &'static Code,
    pub booleans: [&'static str; 2],
    pub null: Option<&'static str>,
    pub ignore_case: bool,
    /// The base of a number with a leading zero, unless that is refused.
    pub leading_zero: Option<u32>,
    /// What may stand between a key and its value.
    pub pairs: &'static [&'static str],
    /// Whether the language has calls and constants.
    pub expressions: bool,
}

impl Literals {
    /// As most programming languages have them.
    pub const fn new(code: &'static Code, null: &'static str, pairs: &'static [&'static str]) -> Self {
        let (booleans, null) = (["true", "false"], Some(null));
        Self { code, booleans, null, ignore_case: false, leading_zero: Some(8), pairs, expressions: true }
    }

    pub fn read(&self, token: &str) -> Reading {
        let mut rest = token;
        let value = self.value(&mut rest, 0).and_then(|value| match value {
            _ if rest.trim_ascii().is_empty() => Ok(value),
            Value::String(_) => Err(ENDS_EARLY),
            _ => Err(REFUSES),
        });
        match value {
            Err(_) if only_marks(token) || (self.expressions && is_expression(token)) => {
                Reading::Text(token.to_owned())
            }
            value => value.into(),
        }
    }

    fn value(&self, rest: &mut &str, depth: usize) -> Read<Value> {
        *rest = rest.trim_ascii_start();
        if let Some(string) = self.code.strings.iter().find_map(|(quoting, _)| quoting.take(rest)) {
            *rest = &rest[string.len..];
            return string.fault.map_or(Ok(string.text.into()), Err);
        }
        match rest.chars().next() {
            Some(_) if depth > limits::LITERAL_DEPTH => Err(REFUSES),
            Some('[') => self.collection(rest, ']', depth),
            Some('{') => self.collection(rest, '}', depth),
            Some('(') if self.expressions => self.collection(rest, ')', depth),
            _ => {
                let (word, after) = rest.split_at(run_len(rest, |c| is_name_char(c) || "+-.".contains(c)));
                *rest = after;
                let is_key = depth > 0 && self.pairs.iter().any(|pair| after.trim_ascii_start().starts_with(pair));
                self.word(word).or(is_key.then(|| word.into())).ok_or("takes it for code, and fails")
            }
        }
    }

    fn collection(&self, rest: &mut &str, closer: char, depth: usize) -> Read<Value> {
        let (mut items, mut entries) = (Vec::new(), Map::new());
        *rest = &rest[1..];
        loop {
            if let Some(after) = rest.trim_ascii_start().strip_prefix(closer) {
                *rest = after;
                return match (items.is_empty(), entries.is_empty()) {
                    (_, true) if closer != '}' => Ok(items.into()),
                    (true, _) => Ok(entries.into()),
                    _ => Err(REFUSES),
                };
            }
            let item = self.value(rest, depth + 1)?;
            if let Some(after) = self.pairs.iter().find_map(|pair| rest.trim_ascii_start().strip_prefix(pair)) {
                *rest = after;
                let key = item.as_str().map_or_else(|| item.to_string(), str::to_owned);
                entries.insert(key, self.value(rest, depth + 1)?);
            } else {
                items.push(item);
            }
            let after = rest.trim_ascii_start();
            *rest = after.strip_prefix(',').or(after.starts_with(closer).then_some(after)).ok_or(REFUSES)?;
        }
    }

    fn word(&self, word: &str) -> Option<Value> {
        let is = |keyword: &str| word == keyword || (self.ignore_case && word.eq_ignore_ascii_case(keyword));
        if let Some(index) = self.booleans.into_iter().position(is) {
            return Some((index == 0).into());
        } else if self.null.is_some_and(is) {
            return Some(Value::Null);
        }
        word.trim_start_matches(['+', '-']).starts_with(|c: char| c.is_ascii_digit()).then_some(())?;
        let number = word.replace('_', "");
        let integer = match number.as_bytes() {
            [b'0', b'x', ..] => i64::from_str_radix(&number[2..], 16),
            [b'0', b'o', ..] => i64::from_str_radix(&number[2..], 8),
            [b'0', b'0'..=b'9', ..] => i64::from_str_radix(&number, self.leading_zero?),
            _ => number.parse(),
        };
        integer.map(Value::from).ok().or_else(|| number.parse::<f64>().ok().map(Value::from))
    }
}

/// A call, a look-up, a variable, a symbol, a constant or a product: code that is meant as code.
fn is_expression(token: &str) -> bool {
    let (path, rest) = token.split_at(run_len(token, |c| is_name_char(c) || ".:$\\".contains(c)));
    let last = path.rsplit(['.', ':']).next().unwrap_or(path);
    let is_constant = last.starts_with(char::is_uppercase) && !last.contains(char::is_lowercase);
    match rest.chars().next() {
        Some('(') => !path.is_empty() && rest.ends_with(')'),
        Some('[') => !path.is_empty() && rest.ends_with(']'),
        Some(_) => token.contains('*') && token.split('*').all(|factor| factor.trim().parse::<u64>().is_ok()),
        None => path.starts_with(['$', ':']) || (is_constant && path.contains(['.', ':', '_'])),
    }
}
