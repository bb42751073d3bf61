//! YAML, by granit-parser: its syntax, repeated keys, Kubernetes' schema, and the files in its block scalars.

use std::ops::Range;

use renderlint_parser::ast::SyntaxError;
use renderlint_parser::yaml::{self, Kind, Node, Style};
use rustc_hash::FxHashMap;

use super::document::{MARK_BYTES, letters};
use super::{Document, Fault, Part, Problem, Reading, schema};
use crate::formats::lex::{has_mark, indentation, is_mark, lines, next_line};
use crate::formats::{Format, HoleId, SHELL, detect, shell};
use crate::limits;

/// With `is_manifest`, the text is split and trimmed as Helm does it, and each document must be a map.
pub(super) fn read(document: Document<'_>, is_manifest: bool, reading: &mut Reading) {
    let Ok(mut filled) = String::from_utf8(filled(document)) else { return };
    for range in documents(document.text, is_manifest) {
        // Directives come before the marker of their document.
        if filled[range.clone()].trim_ascii_start().starts_with('%') {
            continue;
        }
        let mut rounds = 0..=limits::SKIPPED_ENTRIES;
        let is_done = rounds.any(|_| match parsed(&filled, range.clone(), is_manifest) {
            Ok((base, nodes)) => {
                for node in &nodes {
                    Walk { document, base, reading }.root(node, is_manifest);
                    schema::check(document, base, node, reading);
                }
                true
            }
            // The other entries are read without those around the fault, unless it may reach into them.
            Err(error) => {
                let fault = diagnosed(document, &error, range.clone()).filter(|fault| !document.may_explain(fault));
                let entries = entries_around(&filled, range.clone(), range.start + error.span.start as usize);
                let is_last =
                    entries.is_empty() || ["quote", "flow", "bracket"].iter().any(|it| error.message.contains(it));
                filled.replace_range(entries.clone(), &"\n".repeat(entries.len()));
                reading.is_refused |= is_last || fault.is_some();
                reading.faults.extend(fault);
                is_last
            }
        });
        reading.is_refused |= !is_done;
    }
}

/// With the offset that the spans count from.
fn parsed(text: &str, range: Range<usize>, is_trimmed: bool) -> Result<(usize, Vec<Node>), SyntaxError> {
    let parse = |text: &str| yaml::parse_with_repeats(text).map(|nodes| (range.end - text.len(), nodes));
    let (whole, trimmed) = (&text[range.clone()], text[range.clone()].trim_ascii_start());
    match parse(whole) {
        Err(error) if is_trimmed && whole[..whole.len() - trimmed.len()].ends_with(' ') => {
            parse(trimmed).or(Err(error))
        }
        result => result,
    }
}

/// The top-level entries that hold a place and the line before it.
fn entries_around(text: &str, within: Range<usize>, at: usize) -> Range<usize> {
    let starts_entry =
        |line: &Range<usize>| text[line.clone()].starts_with(|c: char| c.is_alphanumeric() || "_\"'".contains(c));
    let (mut start, mut all) = (within.start, lines(&text[..within.end], within.start).filter(starts_entry));
    let next = all.find(|line| {
        start = if line.end < at { line.start } else { start };
        line.start > at
    });
    start..next.map_or(within.end, |line| line.start)
}

/// Without their markers. Each is read alone, so that a fault in one hides none in the next.
fn documents(text: &str, is_manifest: bool) -> Vec<Range<usize>> {
    let (mut all, mut start) = (Vec::new(), 0);
    let first = text.starts_with("---").then_some(0);
    for at in first.into_iter().chain(memchr::memmem::find_iter(text.as_bytes(), "\n---").map(|at| at + 1)) {
        if is_manifest || text.as_bytes().get(at + 3).is_none_or(u8::is_ascii_whitespace) {
            all.push(start..at);
            start = at + 3;
        }
    }
    all.push(start..text.len());
    all
}

/// Leaves out each line that has only marks, with the deeper lines after it, whose parent it may hold.
fn filled(document: Document<'_>) -> Vec<u8> {
    let (text, mut bytes, mut done) = (document.text, document.text.as_bytes().to_vec(), 0);
    for (at, hole) in HoleId::all_in(text) {
        if at < done {
            continue;
        }
        let (before, after) = (text[..at].trim_end_matches(' '), text[at + MARK_BYTES..].trim_start_matches(' '));
        let starts_line = before.is_empty() || before.ends_with('\n');
        let is_loose_end = document.is_loose(hole.mark()) && (after.is_empty() || after.starts_with('\n'));
        if starts_line && document.is_open(document.line(at)) {
            done = block_end(text, next_line(text, at), at - before.len());
            bytes[before.len()..done].fill(b'\n');
        } else if is_loose_end && before.ends_with([':', '"', '\'', ']', '}', '|', '>', '-']) {
            bytes[at..at + MARK_BYTES].fill(b' ');
        } else {
            bytes[at..at + MARK_BYTES].copy_from_slice(&letters(hole));
        }
    }
    bytes
}

/// The start of the first line from `start` on that is no deeper than `column`.
fn block_end(text: &str, start: usize, column: usize) -> usize {
    let ends = |line: &str| indentation(line) <= column && !line.trim_ascii().is_empty();
    lines(text, start).find(|line| ends(&text[line.clone()])).map_or(text.len(), |line| line.start)
}

fn diagnosed(document: Document<'_>, error: &SyntaxError, within: Range<usize>) -> Option<Fault> {
    let says = |words: &str| error.message.contains(words);
    // An anchor may be in text that we do not know, and a merge may take it.
    if error.past_limit || says("anchor") || says("merge key") {
        return None;
    }
    let text = &document.text[..within.end];
    let at = Document { text, ..document }.character(within.start + error.span.start as usize).start;
    // A tab that follows a plain scalar is told at that scalar.
    let is_tabbed = |line: &Range<usize>| text[line.clone()].trim_start_matches(' ').starts_with('\t');
    let tabbed = lines(text, document.line(at).start).take(2).find(is_tabbed).filter(|_| says("tab"));
    let at = tabbed.map_or(at, |line| line.start);
    let (line, content) = (document.line(at), document.content(at));
    let before = document.lines_before(at).next().filter(|before| before.start >= within.start);
    // A mark that starts a line and is no key may bring any indentation.
    let is_shifted = |line: &Range<usize>| {
        let own = &document.text[line.clone()];
        own.starts_with(is_mark) && !own.trim_start_matches(is_mark).starts_with(':')
    };
    if document.text[line.start..content.start].contains('\t') {
        let width = before.as_ref().map_or(0, |before| document.column(before.start));
        let fault = Fault::refusal(Problem::Tab, line.start..content.end);
        return Some(fault.cured_by(line.start..content.start, &" ".repeat(width)));
    }
    // Parsers differ on tabs elsewhere, and on comments inside a scalar.
    if says("tab") || says("whitespace") || is_shifted(&content) || before.as_ref().is_some_and(is_shifted) {
        return None;
    }
    let lead = document.text.get(content.start..at).unwrap_or_default();
    let problem = match () {
        () if says("unclosed quote") => return Some(document.open_quote(at)),
        () if says("unclosed bracket") => Problem::Unclosed("bracket"),
        () if says("flow") && says("expected") && lead.is_empty() => Problem::MissingComma,
        () if says("not allowed in this context") && lead.contains(": ") => Problem::SecondKey,
        () if says("not allowed in this context") || says("indent") => Problem::Indent,
        () if lead.trim_matches(['-', ' ']).is_empty() && (says("block") || says("document start")) => Problem::Indent,
        () => Problem::Syntax,
    };
    Some(Fault::refusal(problem, content).beside(before))
}

struct Walk<'w, 'd> {
    document: Document<'d>,
    base: usize,
    reading: &'w mut Reading,
}

impl<'d> Walk<'_, 'd> {
    fn range(&self, node: &Node) -> Range<usize> {
        self.base + node.span.start as usize..self.base + node.span.end as usize
    }

    fn root(&mut self, node: &Node, is_manifest: bool) {
        let range = self.range(node);
        let is_map = matches!(node.kind, Kind::Map(_)) || matches!(node.text(), Some("" | "null" | "~"));
        if is_manifest && !is_map && !has_mark(&self.document.text[range.clone()]) {
            let fault = Fault::refusal(Problem::NoStatement, self.document.content(range.start));
            self.reading.refuse(self.document, fault);
        }
        self.node(node, range.start);
    }

    /// `opener` is where the node's key starts, or the node itself.
    fn node(&mut self, node: &Node, opener: usize) {
        // An alias, and an entry that is merged in, lie before what holds them.
        let is_own = |inner: &Node| node.span.start <= inner.span.start;
        for (index, item) in node.items().iter().enumerate().filter(|(_, item)| is_own(item)) {
            let before = index.checked_sub(1).and_then(|before| node.items()[before].text());
            let start = self.range(item).start;
            let dash = self.document.lines_before(start).next().filter(|_| is_block(item));
            match dash.filter(|line| self.document.text[line.clone()].starts_with("- ")) {
                Some(dash) => {
                    self.block(item, dash, &|_| before.is_some_and(shell::is_script_option).then_some(&SHELL))
                }
                None => self.node(item, start),
            }
        }
        // Entries that are repeated in a row, or from the first on, have one cause, such as a missing `---`.
        let (mut seen, mut follows_repeat, mut has_restarted) = (FxHashMap::default(), false, false);
        for (key, value) in node.entries().iter().filter(|(key, _)| is_own(key)) {
            let at = self.range(key);
            if let Some(name) = key.text().and_then(|_| self.document.known(at.clone())) {
                let first = seen.insert(name.clone(), at.clone());
                if first.is_some() && !follows_repeat && !has_restarted {
                    has_restarted = first == node.entries().first().map(|(key, _)| self.range(key));
                    let problem = Problem::Duplicate(name.as_ref().into(), false);
                    self.reading.faults.push(Fault::new(problem, at.clone()).beside(first.clone()));
                }
                follows_repeat = first.is_some();
                self.reading.keys.push((opener, at.clone()));
            }
            if value.span.start < key.span.start {
                continue;
            }
            if is_block(value) {
                let name = self.file_name(node, at.clone());
                self.block(value, at, &|content| detect::embedded(name, content));
            } else {
                self.node(value, at.start);
            }
        }
    }

    /// That of the file in a block scalar: its key, or a `path` beside it in `map`.
    fn file_name(&self, map: &Node, key: Range<usize>) -> Option<&'d str> {
        let name = match &self.document.text[key] {
            "content" | "contents" => &self.document.text[self.range(map.get("path")?)],
            own => Some(own).filter(|own| own.contains('.'))?,
        };
        Some(name.trim_matches(['"', '\'']))
    }

    /// Reads the block scalar after a key or a dash, in the format that its content is found to have.
    fn block(&mut self, scalar: &Node, key: Range<usize>, format: &dyn Fn(&str) -> Option<&'static Format>) {
        let (document, text) = (self.document, self.document.text);
        let start = next_line(text, key.end);
        let range = start..block_end(text, start, document.column(key.start));
        let is_literal = matches!(&scalar.kind, Kind::Scalar(scalar) if scalar.style == Style::Literal);
        let (inner, starts) = dedented(text, range.clone());
        let is_read = is_literal && document.depth + 1 < limits::NESTED_FORMATS.most;
        let format = is_read.then(|| format(&inner)).flatten();
        let nested = Document { text: &inner, depth: document.depth + 1, ..document };
        let Reading { faults, keys, is_refused, .. } = format.map(|it| super::read(it, nested)).unwrap_or_default();
        let offset = |at: usize| {
            let line = starts.partition_point(|(inner, _)| *inner <= at).checked_sub(1);
            line.map_or(start, |line| (starts[line].1 + at - starts[line].0).min(range.end))
        };
        let moved = |inner: Range<usize>| offset(inner.start)..offset(inner.end);
        let part = Some(self.reading.parts.len());
        self.reading.faults.extend(faults.into_iter().filter(|fault| fault.part.is_none()).map(|fault| Fault {
            at: moved(fault.at),
            other: fault.other.map(moved),
            cures: fault.cures.into_iter().map(|(range, text)| (moved(range), text)).collect(),
            part,
            ..fault
        }));
        self.reading.keys.extend(keys.into_iter().map(|(opener, key)| (offset(opener), moved(key))));
        self.reading.parts.push(Part { range, key: key.start, format, is_refused });
    }
}

fn is_block(node: &Node) -> bool {
    matches!(&node.kind, Kind::Scalar(scalar) if matches!(scalar.style, Style::Literal | Style::Folded))
}

/// The lines without the indentation of the first, and where each starts in the result and in `text`.
fn dedented(text: &str, range: Range<usize>) -> (String, Vec<(usize, usize)>) {
    let all = || lines(&text[..range.end], range.start);
    let first = all().map(|line| &text[line]).find(|line| !line.trim_ascii().is_empty());
    let (width, mut inner, mut starts) = (first.map_or(0, indentation), String::new(), Vec::new());
    for line in all() {
        let start = line.start + indentation(&text[line.clone()]).min(width);
        starts.push((inner.len(), start));
        inner.extend([&text[start..line.end], "\n"]);
    }
    (inner, starts)
}
