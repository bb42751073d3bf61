//! The text-to-text steps that a template can apply to a value, each as the real function behaves.
//!
//! We judge an escape by running it on made-up values and reading the result as the consumer would.

use std::borrow::Cow;
use std::fmt::Write;

use base64::prelude::{BASE64_STANDARD, Engine};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Escape {
    /// A JSON serialiser.
    Json(JsonStyle),
    /// A YAML serialiser that picks its own quoting, and folds long text.
    Yaml {
        final_newline: bool,
        flow: Flow,
    },
    /// A double-quoted string with `\xNN` for control characters: Go's `%q`, or YAML's double-quoted style.
    Quoted,
    /// Puts this character on both sides and escapes nothing.
    Wrap(char),
    /// One shell word: bare where that is harmless, else in single quotes.
    ShellWord,
    /// One shell word, with a backslash before each special character.
    ShellBackslash,
    /// XML entities for `&`, `<` and `>`, and with `quotes` for both quote characters.
    Xml {
        quotes: bool,
    },
    /// Percent-encoding of all but unreserved characters and those in `keeps`.
    Url {
        keeps: &'static str,
        space_as_plus: bool,
    },
    Replace(Cow<'static, str>, Cow<'static, str>),
    /// Replaces a character with the first text, all that follows the character, and the second text, as `\'` does in
    /// the replacement of Ruby's `gsub`.
    Echo(char, Cow<'static, str>, Cow<'static, str>),
    /// A backslash before each of these characters.
    Backslash(Cow<'static, str>),
    /// Drops the first and last character, as after a serialiser to get the inside of its string.
    Unwrap,
    /// Drops white space at both ends.
    Trim,
    /// Pads each line after the first, and with `first` that one too. With `newline`, starts on a new line.
    Indent {
        width: usize,
        first: bool,
        newline: bool,
    },
    /// Starts each line with this text, as a comment filter does.
    Prefix(Cow<'static, str>),
    /// The standard alphabet, padded, on one line.
    Base64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct JsonStyle {
    /// Writes all but ASCII as `\uXXXX`, with surrogate pairs.
    pub ascii: bool,
    /// Characters that it writes as `\uXXXX` besides, such as `<>&`. For `#`, only where it opens Ruby's `#{`.
    pub also: &'static str,
    /// Spreads a list or map over several lines.
    pub pretty: bool,
}

/// Which collections a YAML serialiser writes in brackets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Flow {
    Never,
    /// Those of scalars.
    Innermost,
    Always,
}

impl Flow {
    pub fn always_if(holds: bool) -> Self {
        if holds { Self::Always } else { Self::Never }
    }
}

impl Escape {
    /// JSON that keeps all printable text as it is.
    pub const JSON: Self = Self::Json(JsonStyle { ascii: false, also: "", pretty: false });
    pub const ASCII_JSON: Self = Self::Json(JsonStyle { ascii: true, also: "", pretty: false });
    /// Percent-encoding that is right in every part of a URL.
    pub const URL: Self = Self::Url { keeps: "", space_as_plus: false };

    pub const fn replace(from: &'static str, to: &'static str) -> Self {
        Self::Replace(Cow::Borrowed(from), Cow::Borrowed(to))
    }

    pub const fn backslash(characters: &'static str) -> Self {
        Self::Backslash(Cow::Borrowed(characters))
    }

    /// Whether it takes any type and writes it as data.
    pub fn serialises(&self) -> bool {
        matches!(self, Self::Json(_) | Self::Yaml { .. })
    }

    pub fn brings_quotes(&self) -> bool {
        matches!(self, Self::Json(_) | Self::Quoted | Self::Wrap(_) | Self::ShellWord | Self::ShellBackslash)
    }

    /// Whether it only moves white space.
    pub fn is_layout(&self) -> bool {
        matches!(self, Self::Trim | Self::Indent { .. })
    }

    /// What it makes a value fit for. `None` for a step that rewrites a value and protects nothing.
    pub fn purpose(&self) -> Option<&'static str> {
        match self {
            Self::Json(_) => Some("JSON"),
            Self::Yaml { .. } => Some("YAML"),
            Self::Quoted => Some("a double-quoted string"),
            Self::Wrap(_) => Some("no format, and only put in quotes"),
            Self::ShellWord | Self::ShellBackslash => Some("a shell word"),
            Self::Xml { .. } => Some("XML"),
            Self::Url { .. } => Some("a URL"),
            Self::Replace(from, to) if from.len() == 1 && to.len() == 3 && to.starts_with('%') => Some("a URL"),
            Self::Replace(from, to) if is_protected(from, to) => Some("some characters"),
            Self::Backslash(_) | Self::Echo(..) => Some("some characters"),
            _ => None,
        }
    }

    /// What a serialiser writes for a list or map of strings, or for a list of such maps.
    pub fn serialise(&self, data: &serde_json::Value) -> String {
        match self {
            Self::Json(JsonStyle { pretty: true, .. }) => format!("{data:#}"),
            Self::Yaml { final_newline, flow } => yaml_collection(data, *flow) + if *final_newline { "\n" } else { "" },
            _ => data.to_string(),
        }
    }

    pub fn apply(&self, text: &str) -> String {
        match self {
            Self::Json(style) => json_string(text, *style),
            Self::Yaml { final_newline, .. } => yaml_scalar(text) + if *final_newline { "\n" } else { "" },
            Self::Quoted => quoted(text),
            Self::Wrap(quote) => format!("{quote}{text}{quote}"),
            Self::ShellWord if !text.is_empty() && text.chars().all(|c| is_word_or(c, "@%+=:,./-")) => text.to_owned(),
            Self::ShellWord => format!("'{}'", text.replace('\'', "'\"'\"'")),
            Self::ShellBackslash if text.is_empty() => "''".to_owned(),
            Self::ShellBackslash => backslashed(text, |c| !is_word_or(c, "-.,:+/@\n")).replace('\n', "'\n'"),
            Self::Xml { quotes } => {
                let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
                if *quotes { text.replace('"', "&#34;").replace('\'', "&#39;") } else { text }
            }
            Self::Url { keeps, space_as_plus } => percent_encoded(text, keeps, *space_as_plus),
            Self::Replace(from, _) if from.is_empty() => text.to_owned(),
            Self::Replace(from, to) => text.replace(from.as_ref(), to),
            Self::Echo(from, before, after) => {
                // The start of what follows shows the fault, and all of it would take quadratic room.
                let rest = |at: usize| text[at..].chars().skip(1).take(64).collect::<String>();
                let written =
                    |(at, c): (usize, char)| if c == *from { format!("{before}{}{after}", rest(at)) } else { c.into() };
                text.char_indices().map(written).collect()
            }
            Self::Backslash(characters) => backslashed(text, |c| characters.contains(c)),
            Self::Unwrap => {
                let mut inside = text.chars();
                inside.next();
                inside.next_back();
                inside.as_str().to_owned()
            }
            Self::Trim => text.trim().to_owned(),
            Self::Indent { width, first, newline } => {
                let pad = " ".repeat(*width);
                let start = format!("{}{}", if *newline { "\n" } else { "" }, if *first { &pad } else { "" });
                start + &prefix_later_lines(text, &pad)
            }
            Self::Prefix(prefix) => format!("{prefix}{}", prefix_later_lines(text, prefix)),
            Self::Base64 => BASE64_STANDARD.encode(text),
        }
    }
}

pub(crate) fn apply_all<'e>(escapes: impl IntoIterator<Item = &'e Escape>, text: &str) -> String {
    escapes.into_iter().fold(text.to_owned(), |text, escape| escape.apply(&text))
}

/// As `apply_all`, unless the text gets far longer on the way, as it does when each escape doubles it.
pub(crate) fn apply_within_limit<'e>(escapes: impl IntoIterator<Item = &'e Escape>, text: &str) -> Option<String> {
    // No one escape of an engine takes more than six bytes for one.
    let most = (crate::limits::ESCAPED_GROWTH.most + 6 * text.len()).min(crate::limits::OUTPUT_BYTES.most);
    escapes
        .into_iter()
        .try_fold(text.to_owned(), |text, escape| Some(escape.apply(&text)).filter(|it| it.len() <= most))
}

fn is_word_or(c: char, others: &str) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || others.contains(c)
}

fn prefix_later_lines(text: &str, prefix: &str) -> String {
    let lead = |index: usize, line: &str| if index > 0 && line != "\n" { prefix } else { "" };
    text.split_inclusive('\n').enumerate().flat_map(|(index, line)| [lead(index, line), line]).collect()
}

fn backslashed(text: &str, needs_one: impl Fn(char) -> bool) -> String {
    text.chars().flat_map(|c| needs_one(c).then_some('\\').into_iter().chain([c])).collect()
}

fn percent_encoded(text: &str, keeps: &str, space_as_plus: bool) -> String {
    let encoded = |byte: u8| match char::from(byte) {
        c if c.is_ascii() && (is_word_or(c, ".-~") || keeps.contains(c)) => c.into(),
        ' ' if space_as_plus => "+".to_owned(),
        _ => format!("%{byte:02X}"),
    };
    text.bytes().map(encoded).collect()
}

fn double_quoted(text: &str, mut write_other: impl FnMut(&mut String, char)) -> String {
    let mut out = String::from('"');
    for c in text.chars() {
        match c {
            '"' => out.push_str("\\\""),
            '\\' => out.push_str("\\\\"),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            _ => write_other(&mut out, c),
        }
    }
    out + "\""
}

fn json_string(text: &str, style: JsonStyle) -> String {
    let written = double_quoted(text, |out, c| {
        if c < ' ' || (style.ascii && c > '~') || (c != '#' && style.also.contains(c)) {
            for unit in c.encode_utf16(&mut [0; 2]) {
                let _ = write!(out, "\\u{unit:04x}");
            }
        } else {
            out.push(c);
        }
    });
    if style.also.contains('#') { written.replace("#{", "\\u0023{") } else { written }
}

fn quoted(text: &str) -> String {
    double_quoted(text, |out, c| {
        let _ = match c {
            '\0'..='\x1f' | '\x7f' => write!(out, "\\x{:02x}", u32::from(c)),
            '\u{80}'..='\u{9f}' | '\u{2028}' | '\u{2029}' => write!(out, "\\u{:04x}", u32::from(c)),
            _ => write!(out, "{c}"),
        };
    })
}

/// Serialisers differ in when they quote, and all of them read back the same, so this quotes whenever in doubt.
fn yaml_scalar(text: &str) -> String {
    const KEYWORDS: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];
    let plain = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/')
        && !text.ends_with(' ')
        && text.chars().all(|c| is_word_or(c, " ./-"))
        && !KEYWORDS.iter().any(|keyword| text.eq_ignore_ascii_case(keyword));
    match plain {
        true => text.to_owned(),
        false if text.chars().all(|c| matches!(c, ' '..='~')) => format!("'{}'", text.replace('\'', "''")),
        false => quoted(text),
    }
}

fn yaml_collection(data: &serde_json::Value, flow: Flow) -> String {
    use serde_json::Value::{Array, Object};
    let (brackets, lines): (_, Vec<_>) = match data {
        Array(items)
            if flow == Flow::Always || flow == Flow::Innermost && !items.iter().any(|item| item.is_object()) =>
        {
            (Some(('[', ']')), items.iter().map(|item| yaml_collection(item, flow)).collect())
        }
        Array(items) => (None, items.iter().map(|item| format!("- {}", yaml_collection(item, flow))).collect()),
        Object(entries) => {
            let entries = entries.iter().map(|(key, value)| format!("{key}: {}", yaml_collection(value, flow)));
            ((flow != Flow::Never).then_some(('{', '}')), entries.collect())
        }
        _ => return yaml_scalar(data.as_str().unwrap_or_default()),
    };
    brackets.map_or_else(|| lines.join("\n"), |(open, close)| format!("{open}{}{close}", lines.join(", ")))
}

/// Whether a replacement keeps a special character and guards it, as `\"`, `%%` and `&amp;` do.
fn is_protected(from: &str, to: &str) -> bool {
    let is_entity = to.starts_with('&') && to.ends_with(';');
    let is_special = !from.is_empty() && !from.contains(|c: char| c.is_alphanumeric() || c == '\n');
    is_special && to.len() > from.len() && (to.contains(from) || is_entity)
}
