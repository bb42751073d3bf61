//! Short ways to declare a format and its contexts, and to report landings.

use std::ops::Range;

use serde_json::Value;

use super::lex::Read;
use super::{Booleans, Context, Format, HoleId, Landing, Reading, Remedy, Role, Scan, Wants};

/// Longer keys are dropped, since each hole of a value gets a copy.
const KEY_LIMIT: usize = 256;

/// What the holes of one token share.
#[derive(Clone)]
pub(super) struct Place<'a> {
    pub context: &'static Context,
    pub token: Range<usize>,
    pub quoted: Option<Range<usize>>,
    pub indent: usize,
    pub key: &'a str,
    pub exposure: Option<&'static str>,
}

impl<'a> Place<'a> {
    pub fn new(context: &'static Context, token: Range<usize>) -> Self {
        Self { context, token, quoted: None, indent: 0, key: "", exposure: None }
    }

    pub fn key(self, key: &'a str) -> Self {
        Self { key, ..self }
    }

    pub fn in_quotes(self) -> Self {
        Self { quoted: Some(self.token.clone()), ..self }
    }

    pub fn land(&self, text: &str, scan: &mut Scan) {
        self.land_part(text, self.token.clone(), scan);
    }

    /// Lands only the holes in `part` of the text.
    pub fn land_part(&self, text: &str, part: Range<usize>, scan: &mut Scan) {
        let Self { context, indent, exposure, .. } = *self;
        let key = if self.key.len() <= KEY_LIMIT { self.key } else { "" };
        scan.landings.extend(HoleId::all_in(&text[part]).map(|(_, hole)| {
            let (token, quoted, key) = (self.token.clone(), self.quoted.clone(), key.to_owned());
            Landing {
                hole,
                context,
                token,
                quoted,
                indent,
                key,
                wants: Wants::Anything,
                field: None,
                accepts: None,
                exposure,
            }
        }));
    }
}

impl Format {
    pub(super) const fn new(id: &'static str, scan: fn(&str, &mut Scan)) -> Self {
        Self { id, scan, generic: false, crlf_fault: None, bom_fault: None }
    }

    pub(super) const fn broken_by_crlf(self, fault: &'static str) -> Self {
        Self { crlf_fault: Some(fault), ..self }
    }

    pub(super) const fn broken_by_bom(self, fault: &'static str) -> Self {
        Self { bom_fault: Some(fault), ..self }
    }
}

impl Context {
    /// One value, with no remedy and any spelling of booleans.
    pub(super) const fn new(name: &'static str, consumer: &'static str, read: fn(&str, usize) -> Reading) -> Self {
        Self { name, consumer, role: Role::Value, read, remedies: &[], advice: "", booleans: Booleans::Any }
    }

    /// The same position, with other quotes and so other remedies.
    pub(super) const fn variant(&self, name: &'static str, remedies: &'static [Remedy]) -> Self {
        Self { name, remedies, role: Role::Value, booleans: Booleans::Any, ..*self }
    }

    pub(super) const fn role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    pub(super) const fn remedies(self, remedies: &'static [Remedy]) -> Self {
        Self { remedies, ..self }
    }

    pub(super) const fn advice(self, advice: &'static str) -> Self {
        Self { advice, ..self }
    }

    pub(super) const fn booleans(self, booleans: Booleans) -> Self {
        Self { booleans, ..self }
    }
}

impl From<Read<String>> for Reading {
    fn from(read: Read<String>) -> Self {
        read.map_or_else(Self::Fault, Self::Text)
    }
}

impl From<Read<&str>> for Reading {
    fn from(read: Read<&str>) -> Self {
        read.map(str::to_owned).into()
    }
}

impl From<Read<Vec<String>>> for Reading {
    fn from(read: Read<Vec<String>>) -> Self {
        match read.map(<[String; 1]>::try_from) {
            Ok(Ok([word])) => Self::Text(word),
            Ok(Err(words)) => Self::Words(words),
            Err(fault) => Self::Fault(fault),
        }
    }
}

impl From<Read<Value>> for Reading {
    fn from(read: Read<Value>) -> Self {
        match read {
            Ok(Value::String(text)) => Self::Text(text),
            Ok(data) => Self::Data(data),
            Err(fault) => Self::Fault(fault),
        }
    }
}
