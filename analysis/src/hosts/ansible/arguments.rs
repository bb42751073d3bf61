//! A task's module and its arguments, as YAML or as `key=value` words.

use std::ops::Range;

use renderlint_parser::Source;

use super::datum::Datum;
use super::magic::TABLES;
use crate::Location;
use crate::unit::Unit;

#[derive(Clone)]
pub(super) struct Module {
    /// As it is written.
    pub full_name: smol_str::SmolStr,
    /// The key that names it.
    pub at: Location,
    /// The module's own value, then the task's `args`, then any defaults.
    pub holders: Vec<Datum>,
    /// How many words of the module's own value are its name, as in `action: copy src=a`.
    skipped_words: usize,
}

#[derive(Clone)]
pub(super) struct Argument {
    pub datum: Datum,
    /// Its place in the scalar's decoded text, when it is only a part of that.
    pub part: Option<Range<usize>>,
}

pub(super) fn is_keyword(key: &str) -> bool {
    key.starts_with("with_") || key.starts_with("become") || TABLES.keywords.has(key)
}

/// Splits at spaces that are outside quotes and Jinja tags.
pub(super) fn words(text: &str) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let (mut words, mut start, mut quote, mut depth, mut at) = (Vec::new(), 0, None, 0u32, 0);
    while at < bytes.len() {
        let mut step = 1;
        match (bytes[at], bytes.get(at + 1)) {
            (b'{', Some(b'{' | b'%')) => (depth, step) = (depth + 1, 2),
            (b'}' | b'%', Some(b'}')) if depth > 0 => (depth, step) = (depth - 1, 2),
            _ if depth > 0 => {}
            (b'\\', Some(b'"' | b'\'')) => step = 2,
            (mark @ (b'"' | b'\''), _) if quote.is_none_or(|open| open == mark) => quote = quote.xor(Some(mark)),
            (byte, _) if byte.is_ascii_whitespace() && quote.is_none() => {
                words.extend((start < at).then_some(start..at));
                start = at + 1;
            }
            _ => {}
        }
        at += step;
    }
    words.extend((start < bytes.len()).then_some(start..bytes.len()));
    words
}

pub(super) fn unquoted(text: &str, range: Range<usize>) -> Range<usize> {
    match text[range.clone()].as_bytes() {
        [open @ (b'"' | b'\''), .., close] if open == close => range.start + 1..range.end - 1,
        _ => range,
    }
}

/// The key of a `key=value` word, and where its value is.
pub(super) fn pair(text: &str, word: Range<usize>) -> Option<(&str, Range<usize>)> {
    let (key, _) = text[word.clone()].split_once('=')?;
    let is_name = !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    is_name.then(|| (key, unquoted(text, word.start + key.len() + 1..word.end)))
}

impl Module {
    pub fn of(task: &Datum) -> Option<Self> {
        let (key, value) =
            task.node.entries().iter().find(|(key, _)| key.text().is_some_and(|key| !is_keyword(key)))?;
        let (full_name, skipped_words) = match key.text()? {
            "action" | "local_action" => (value.get("module").unwrap_or(value).text()?.split_whitespace().next()?, 1),
            name => (name, 0),
        };
        let holders = std::iter::once(task.child(value)).chain(task.get("args")).collect();
        Some(Self { full_name: full_name.into(), at: task.child(key).at(), holders, skipped_words })
    }

    /// Without the collection, if that is one of Ansible's own.
    pub fn name(&self) -> &str {
        let prefixes = ["ansible.builtin.", "ansible.legacy.", "ansible.windows.", "ansible.posix."];
        prefixes.iter().find_map(|prefix| self.full_name.strip_prefix(prefix)).unwrap_or(&self.full_name)
    }

    pub fn includes_role(&self) -> bool {
        matches!(self.name(), "include_role" | "import_role")
    }

    pub fn removes(&self) -> bool {
        self.argument("state").is_some_and(|state| state.text() == "absent")
    }

    pub fn arguments(&self) -> impl Iterator<Item = (&str, Argument)> {
        self.holders.iter().flat_map(|holder| {
            let text = holder.text().unwrap_or_default();
            let pairs = words(text).into_iter().filter_map(|word| pair(text, word));
            let pairs = pairs.map(|(key, part)| (key, Argument { datum: holder.clone(), part: Some(part) }));
            holder.entries().map(|(key, datum)| (key, Argument::from(datum))).chain(pairs)
        })
    }

    /// `names` are its aliases, with spaces between.
    pub fn argument(&self, names: &str) -> Option<Argument> {
        let is_named = |key: &str| names.as_bytes().split(|&byte| byte == b' ').any(|name| name == key.as_bytes());
        self.holders.iter().find_map(|holder| match holder.text() {
            Some(text) if !text.contains('=') => None,
            Some(text) => {
                let (_, part) =
                    words(text).into_iter().filter_map(|word| pair(text, word)).find(|(key, _)| is_named(key))?;
                Some(Argument { datum: holder.clone(), part: Some(part) })
            }
            None => {
                let (_, value) = holder.node.entries().iter().find(|(key, _)| key.text().is_some_and(is_named))?;
                Some(holder.child(value).into())
            }
        })
    }

    /// The argument that needs no key, which can also be given under `names`, with any `key=value` words in it.
    pub fn free_form(&self, names: &str) -> Argument {
        self.argument(names).unwrap_or_else(|| {
            let text = self.holders[0].text().unwrap_or_default();
            let name = words(text).into_iter().take(self.skipped_words).next_back();
            Argument { datum: self.holders[0].clone(), part: name.map(|name| name.end..text.len()) }
        })
    }

    /// The words of that argument that have no key.
    pub fn free_words(&self, names: &str) -> Vec<Argument> {
        let (datum, skipped) = match self.argument(names) {
            Some(argument) if argument.part.is_some() => return vec![argument],
            Some(argument) => (argument.datum, 0),
            None => (self.holders[0].clone(), self.skipped_words),
        };
        let text = datum.text().unwrap_or_default();
        let free = words(text).into_iter().skip(skipped).filter(|word| pair(text, word.clone()).is_none());
        let whole = |part: &Range<usize>| *part == (0..text.len());
        let parts = free.map(|word| Some(unquoted(text, word)).filter(|part| !whole(part)));
        parts
            .map(|part| Argument { datum: datum.clone(), part })
            .chain(datum.node.items().iter().map(|item| datum.child(item).into()))
            .collect()
    }
}

impl From<Datum> for Argument {
    fn from(datum: Datum) -> Self {
        Self { datum, part: None }
    }
}

impl Argument {
    /// Empty for a list or map.
    pub fn text(&self) -> &str {
        let whole = self.datum.text().unwrap_or_default();
        self.part.clone().map_or(whole, |part| &whole[part])
    }

    /// Gives `read` the text, mapped back to the file.
    pub fn with_source<T>(&self, file_text: &str, read: impl FnOnce(Source<'_>) -> T) -> Option<T> {
        self.datum.node.with_source(file_text, |whole| {
            let Some(part) = self.part.clone() else { return read(whole) };
            let (start, end) = (whole.span(part.start..part.start).start, whole.span(part.end..part.end).start);
            if (end - start) as usize == part.len() && !whole.text[part.clone()].contains(['\\', '\n']) {
                return read(Source { text: &whole.text[part], anchors: &[(0, start)], embedding: whole.embedding });
            }
            // Ansible takes the backslash from a quote before it sees any tag.
            let is_dropped =
                |at: usize| whole.text[at..part.end].starts_with("\\\"") || whole.text[at..part.end].starts_with("\\'");
            let (mut text, mut anchors) = (String::new(), Vec::<(u32, u32)>::new());
            for (at, c) in whole.text[part.clone()].char_indices().map(|(at, c)| (part.start + at, c)) {
                let (here, there) = (text.len() as u32, whole.span(at..at).start);
                if anchors.last().is_none_or(|last| last.1 + (here - last.0) != there) {
                    anchors.push((here, there));
                }
                text.extend((!is_dropped(at)).then_some(c));
            }
            anchors.push((text.len() as u32, end));
            read(Source { text: &text, anchors: &anchors, embedding: whole.embedding })
        })
    }

    pub fn at(&self, unit: &Unit<'_>) -> Location {
        let file = unit.part_of(self.datum.file);
        let span_of_part = |_| self.with_source(file.text(), |source| source.span(0..source.text.len()));
        file.at(self.part.as_ref().and_then(span_of_part).unwrap_or(self.datum.node.span))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn words_end_at_spaces_outside_quotes_and_tags() {
        let text = r#"src=a  dest={{ b | d("x y") }}/c line='d "e' when="it's {{ f }}" g"#;
        let words: Vec<_> = super::words(text).into_iter().map(|word| &text[word]).collect();
        assert_eq!(words, ["src=a", r#"dest={{ b | d("x y") }}/c"#, r#"line='d "e'"#, r#"when="it's {{ f }}""#, "g"]);
    }
}
