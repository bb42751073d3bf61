//! YAML as libyaml lays it out. Go's, Python's and Ruby's libraries differ in the style that they ask it for.

use renderlint_parser::yaml::{self, Schema, Typed};
use serde_json::Value as Data;

use crate::engine::{Floats, Notation};
use crate::escape::Flow;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum YamlWriter {
    Go,
    Python,
    Ruby,
}

#[derive(Clone, Copy)]
pub(crate) struct YamlLayout {
    pub writer: YamlWriter,
    pub indent: usize,
    /// A line is folded at the first space past this column.
    pub width: usize,
    pub flow: Flow,
    pub sorts_keys: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    Plain,
    Single,
    Double,
    Literal,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Item,
    Key,
    Value,
}

struct Emitter {
    layout: YamlLayout,
    text: String,
    column: usize,
    /// The line has only indentation and dashes so far.
    is_leading: bool,
    in_flow: bool,
}

impl YamlLayout {
    pub fn of(writer: YamlWriter) -> Self {
        Self { writer, indent: 2, width: 80, flow: Flow::Never, sorts_keys: writer != YamlWriter::Ruby }
    }

    pub fn write(self, data: &Data) -> String {
        let mut emitter = Emitter { layout: self, text: String::new(), column: 0, is_leading: true, in_flow: false };
        // Before a string, the template's own step writes the marker.
        if self.writer == YamlWriter::Ruby && !data.is_string() {
            emitter.word("---");
        }
        emitter.node(data, None, Place::Item);
        if emitter.column > 0 {
            emitter.put('\n');
        }
        emitter.text
    }
}

/// Go puts signs before numbers, which it compares by their value, and those before letters.
fn natural_order(key: &str) -> Vec<(u8, u64)> {
    let mut parts: Vec<(u8, u64)> = Vec::new();
    for c in key.chars() {
        match (c.to_digit(10), parts.last_mut()) {
            (Some(digit), Some((1, number))) => *number = number.saturating_mul(10).saturating_add(digit.into()),
            (Some(digit), _) => parts.push((1, digit.into())),
            (None, _) => parts.push((if c.is_alphabetic() { 2 } else { 0 }, c.into())),
        }
    }
    parts
}

const BREAKS: [char; 3] = ['\n', '\u{2028}', '\u{2029}'];

fn is_printable(c: char) -> bool {
    matches!(c, '\n' | ' '..='~' | '\u{a0}'..='\u{fffd}') && c != '\u{feff}'
}

/// Whether it would be read as something else if it had no quotes.
fn is_retyped(text: &str, writer: YamlWriter) -> bool {
    let may_be = !text.starts_with(char::is_alphabetic) || text.len() <= "false".len();
    let schemas = if writer == YamlWriter::Go { &[Schema::Go, Schema::Yaml11][..] } else { &[Schema::Yaml11] };
    let is_other = |node: &yaml::Node| {
        node.text() == Some(text) && schemas.iter().any(|it| !matches!(node.typed(*it), Some(Typed::Text) | None))
    };
    text.is_empty() || may_be && yaml::parse(text).is_ok_and(|documents| documents.first().is_some_and(is_other))
}

fn can_be_plain(text: &str, in_flow: bool) -> bool {
    let opens = |sign: &str| text.strip_prefix(sign).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '));
    !(text.starts_with(|c| " #,[]{}&*!|>'\"%@`".contains(c))
        || text.ends_with([' ', ':'])
        || opens("-")
        || opens("?")
        || ["---", "..."].iter().any(|marker| text.starts_with(marker))
        || [": ", " #"].iter().any(|sign| text.contains(sign))
        || text.contains(BREAKS)
        || in_flow && text.contains([',', '?', '[', ']', '{', '}', ':']))
}

impl Emitter {
    fn put(&mut self, c: char) {
        self.text.push(c);
        self.column = if BREAKS.contains(&c) { 0 } else { self.column + 1 };
        self.is_leading = self.column == 0 || self.is_leading && c == ' ';
    }

    fn puts(&mut self, text: &str) {
        text.chars().for_each(|c| self.put(c));
    }

    /// With a space before it, unless it follows one or a bracket.
    fn word(&mut self, text: &str) {
        if self.column > 0 && !self.text.ends_with([' ', '[', '{']) {
            self.put(' ');
        }
        self.puts(text);
    }

    fn start_line(&mut self, indent: usize) {
        if !self.is_leading || self.column > indent || self.column == indent && self.text.ends_with('-') {
            self.put('\n');
        }
        while self.column < indent {
            self.put(' ');
        }
    }

    /// `outer` is the indentation of the collection around it.
    fn node(&mut self, data: &Data, outer: Option<usize>, place: Place) {
        let YamlLayout { writer, flow, indent: step, .. } = self.layout;
        let deeper = outer.unwrap_or(0) + step;
        let mut parts: Vec<(Option<&str>, &Data)> = match data {
            Data::Array(items) => items.iter().map(|item| (None, item)).collect(),
            Data::Object(entries) => entries.iter().map(|(key, value)| (Some(key.as_str()), value)).collect(),
            Data::String(text) => return self.scalar(text, deeper, place),
            Data::Null if writer == YamlWriter::Ruby => return,
            Data::Number(number) => {
                let floats = Floats { exponent_from: 16, keeps_point: writer != YamlWriter::Go };
                return self.word(&Notation { floats, ..Notation::PYTHON }.serialised_number(number));
            }
            _ => return self.word(&data.to_string()),
        };
        match (self.layout.sorts_keys, writer) {
            (true, YamlWriter::Go) => parts.sort_by_cached_key(|(key, _)| key.map(natural_order)),
            (true, _) => parts.sort_by_key(|(key, _)| *key),
            (false, _) => {}
        }
        let is_innermost = parts.iter().all(|(_, part)| !part.is_array() && !part.is_object());
        if self.in_flow || parts.is_empty() || flow == Flow::Always || flow == Flow::Innermost && is_innermost {
            return self.in_brackets(if data.is_array() { ["[", "]"] } else { ["{", "}"] }, &parts, deeper);
        }
        // A list stands right below its key.
        let indent = outer.map_or(0, |outer| if data.is_array() && place == Place::Value { outer } else { deeper });
        for (key, part) in parts {
            self.start_line(indent);
            if key.is_none() {
                self.put('-');
                self.is_leading = true;
            }
            self.part(key, part, indent);
        }
    }

    fn part(&mut self, key: Option<&str>, part: &Data, indent: usize) {
        if let Some(key) = key {
            self.scalar(key, indent, Place::Key);
            self.put(':');
        }
        self.node(part, Some(indent), if key.is_some() { Place::Value } else { Place::Item });
    }

    fn in_brackets(&mut self, [open, close]: [&str; 2], parts: &[(Option<&str>, &Data)], indent: usize) {
        self.word(open);
        let outer = std::mem::replace(&mut self.in_flow, true);
        for (index, (key, part)) in parts.iter().enumerate() {
            if index > 0 {
                self.put(',');
            }
            if self.column > self.layout.width {
                self.start_line(indent);
            }
            self.part(*key, part, indent);
        }
        self.in_flow = outer;
        self.puts(close);
    }

    fn style(&self, text: &str, place: Place) -> Style {
        let writer = self.layout.writer;
        let starts_with_sign = text.starts_with(|c: char| !c.is_alphanumeric() && c != '_' && c != super::marks::OPEN);
        let wanted = match writer {
            YamlWriter::Go if text.contains('\n') => Style::Literal,
            YamlWriter::Go if is_retyped(text, writer) => Style::Double,
            YamlWriter::Ruby if text.strip_suffix('\n').unwrap_or(text).contains('\n') => Style::Literal,
            YamlWriter::Ruby if matches!(text, "y" | "Y" | "n" | "N") => Style::Double,
            YamlWriter::Ruby if starts_with_sign && !text[text.ceil_char_boundary(1)..].contains('"') => Style::Double,
            YamlWriter::Python | YamlWriter::Ruby if is_retyped(text, writer) => Style::Single,
            _ => Style::Plain,
        };
        match wanted {
            _ if !text.chars().all(is_printable) || text.contains(" \n") => Style::Double,
            _ if place == Place::Key && text.contains('\n') => Style::Double,
            Style::Plain if can_be_plain(text, self.in_flow) => Style::Plain,
            Style::Plain | Style::Single if !text.contains("\n ") => Style::Single,
            Style::Literal if !self.in_flow && !text.ends_with(' ') => Style::Literal,
            _ => Style::Double,
        }
    }

    fn scalar(&mut self, text: &str, indent: usize, place: Place) {
        let style = self.style(text, place);
        let quote = match style {
            Style::Literal => return self.literal(text, indent),
            Style::Plain => "",
            Style::Single => "'",
            Style::Double => "\"",
        };
        self.word(quote);
        let mut previous = None;
        for (at, c) in text.char_indices() {
            let next = text[at + c.len_utf8()..].chars().next();
            let may_fold = c == ' ' && place != Place::Key && self.column > self.layout.width;
            let folds = may_fold && previous.is_some_and(|it| it != ' ') && next.is_some();
            match (c, style) {
                (' ', Style::Double) if folds && next == Some(' ') => {
                    self.start_line(indent);
                    self.put('\\');
                }
                (' ', _) if folds && next != Some(' ') => self.start_line(indent),
                ('\n', Style::Single) => {
                    self.puts(if previous == Some('\n') { "\n" } else { "\n\n" });
                    if next != Some('\n') {
                        self.start_line(indent);
                    }
                }
                (_, Style::Single) if BREAKS.contains(&c) => {
                    self.put(c);
                    self.start_line(indent);
                }
                ('\'', Style::Single) => self.puts("''"),
                (_, Style::Double) if matches!(c, '"' | '\\') || BREAKS.contains(&c) || !is_printable(c) => {
                    self.puts(&escape(c))
                }
                _ => self.put(c),
            }
            previous = Some(c);
        }
        self.puts(quote);
    }

    fn literal(&mut self, text: &str, indent: usize) {
        self.word("|");
        if text.starts_with([' ', '\n']) {
            self.puts(&self.layout.indent.to_string());
        }
        match text.strip_suffix('\n') {
            None => self.put('-'),
            Some(rest) if rest.is_empty() || rest.ends_with('\n') => self.put('+'),
            Some(_) => {}
        }
        self.put('\n');
        for line in text.split_inclusive('\n') {
            if line != "\n" {
                self.start_line(indent);
            }
            self.puts(line);
        }
    }
}

fn escape(c: char) -> String {
    let named = "\0\x07\x08\t\n\x0b\x0c\r\x1b\"\\\u{85}\u{2028}\u{2029}".chars().zip("0abtnvfre\"\\NLP".chars());
    match (named.into_iter().find(|(own, _)| *own == c), u32::from(c)) {
        (Some((_, letter)), _) => format!("\\{letter}"),
        (None, code @ ..=0xff) => format!("\\x{code:02X}"),
        (None, code @ ..=0xffff) => format!("\\u{code:04X}"),
        (None, code) => format!("\\U{code:08X}"),
    }
}
