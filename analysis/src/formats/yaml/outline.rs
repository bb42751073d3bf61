//! A tolerant pass over a YAML stream that finds each scalar and the keys above it.

use std::ops::Range;

use crate::formats::lex::quoting::Quoting;
use crate::formats::lex::{
    char_len, indentation, is_mark, line_end, lines, next_line, only_marks, run_len, skip_blanks, trimmed,
};

use super::read::{DOUBLE_QUOTES, SINGLE_QUOTES};

#[derive(Default)]
pub struct Outline<'t> {
    /// Documents, map entries and list items. Each one's chain of parents is its path.
    pub nodes: Vec<Node<'t>>,
    /// In the order of the text.
    pub pieces: Vec<Piece>,
}

pub struct Node<'t> {
    /// A document has none.
    pub parent: Option<usize>,
    /// Empty for a document or a list item.
    pub key: &'t str,
}

pub struct Piece {
    /// The node whose value it is, or for a key, the map that holds it.
    pub node: usize,
    pub range: Range<usize>,
    pub kind: Kind,
    pub indent: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Key,
    Value,
    Item,
    Flow,
    /// The lines of a block scalar.
    Block {
        folded: bool,
    },
    /// A line of holes that stand for entries, with its indentation.
    Entries,
    /// Holes that are all there is between two brackets.
    FlowEntries,
    Comment,
}

impl<'t> Outline<'t> {
    pub fn of(text: &'t str) -> Self {
        let mut walk = Walk { text, outline: Self::default(), open: Vec::new(), document: 0 };
        walk.start_document();
        let mut at = if text.starts_with('\u{feff}') { 3 } else { 0 };
        while at < text.len() {
            at = walk.line(at);
        }
        walk.outline
    }

    /// The keys from a node up to its document, the nearest first. A list item gives an empty one.
    pub fn path(&self, node: usize) -> impl Iterator<Item = &'t str> {
        std::iter::successors(Some(node), |&node| self.nodes[node].parent).map(|node| self.nodes[node].key)
    }
}

struct Walk<'t> {
    text: &'t str,
    outline: Outline<'t>,
    /// The entries and items around this line, outermost first.
    open: Vec<Open>,
    document: usize,
}

struct Open {
    node: usize,
    column: usize,
    is_item: bool,
}

impl<'t> Walk<'t> {
    fn add_node(&mut self, parent: Option<usize>, key: &'t str) -> usize {
        self.outline.nodes.push(Node { parent, key: key.trim_matches(['"', '\'']) });
        self.outline.nodes.len() - 1
    }

    fn start_document(&mut self) {
        self.open.clear();
        self.document = self.add_node(None, "");
    }

    /// The innermost of the first `depth` open nodes, and the column that its content must reach.
    fn parent(&self, depth: usize) -> (usize, usize) {
        self.open[..depth].last().map_or((self.document, 0), |open| (open.node, open.column + 1))
    }

    fn push(&mut self, kind: Kind, range: Range<usize>) {
        let (node, indent) = self.parent(self.open.len());
        self.outline.pieces.push(Piece { node, range, kind, indent });
    }

    /// Closes what an entry or item at `column` is not inside. A list may stand at the column of its key.
    fn close(&mut self, column: usize, is_item: bool) {
        let stays = |open: &Open| open.column < column || (open.column == column && is_item && !open.is_item);
        self.open.truncate(self.open.partition_point(stays));
    }

    fn open(&mut self, column: usize, key: &'t str, is_item: bool) {
        let node = self.add_node(Some(self.parent(self.open.len()).0), key);
        self.open.push(Open { node, column, is_item });
    }

    /// Reads the line at `start` and any that continue it. Gives the start of the next.
    fn line(&mut self, start: usize) -> usize {
        let text = self.text;
        let end = line_end(text, start);
        let first = skip_blanks(text, start);
        if ["---", "..."].iter().any(|marker| starts_with_indicator(&text[start..end], marker)) {
            self.start_document();
            return self.value(start + 3, Kind::Item);
        }
        if first == end || text[first..].starts_with('#') {
            return self.finish_line(first);
        }
        let mut at = first;
        while ["-", "?", ":"].iter().any(|indicator| starts_with_indicator(&text[at..end], indicator)) {
            self.close(at - start, true);
            self.open(at - start, "", true);
            at = skip_blanks(text, at + 1);
        }
        let key_start = skip_properties(text, at);
        if let Some(length) = key_len(&text[key_start..end]) {
            let key = trimmed(text, key_start..key_start + length);
            self.close(at - start, false);
            self.push(Kind::Key, key.clone());
            self.open(at - start, &text[key], false);
            return self.value(key_start + length + 1, Kind::Value);
        }
        if at == first && text[at..].starts_with(is_mark) {
            // The entries may be empty, so what was open stays open.
            let (node, indent) = self.parent(self.open.partition_point(|open| open.column < at - start));
            self.outline.pieces.push(Piece { node, range: start..end, kind: Kind::Entries, indent });
            return next_line(text, end);
        }
        if at == first {
            self.close(at - start, false);
        }
        self.value(at, Kind::Item)
    }

    fn finish_line(&mut self, at: usize) -> usize {
        let end = line_end(self.text, at);
        if let Some(offset) = self.text[at..end].find('#') {
            self.push(Kind::Comment, at + offset..end);
        }
        next_line(self.text, end)
    }

    fn value(&mut self, at: usize, kind: Kind) -> usize {
        let text = self.text;
        let properties = skip_blanks(text, at);
        let start = skip_properties(text, properties);
        let end = match text.as_bytes().get(start) {
            None | Some(b'\n' | b'#' | b'*') => start,
            Some(b'|' | b'>') => return self.block(start),
            Some(b'[' | b'{') => self.flow(start),
            Some(_) => {
                let end = quoted_len(&text[start..]).map_or_else(|| self.plain_end(start), |length| start + length);
                // A tag changes what the scalar is read as.
                if !text[properties..start].contains('!') {
                    self.push(kind, start..end);
                }
                end
            }
        };
        self.finish_line(end)
    }

    fn plain_end(&self, start: usize) -> usize {
        let (text, indent) = (self.text, self.parent(self.open.len()).1);
        let content = |line: Range<usize>| {
            trimmed(text, line.start..text[line.clone()].find(" #").map_or(line.end, |at| line.start + at))
        };
        let mut end = content(start..line_end(text, start)).end;
        for line in lines(text, next_line(text, start)).take_while(|_| indent > 0) {
            let source = text[line.clone()].trim_ascii_start();
            if source.is_empty()
                || indentation(&text[line.clone()]) < indent
                || source.starts_with(|c| c == '#' || is_mark(c))
                || starts_with_indicator(source, "-")
                || key_len(source).is_some()
            {
                break;
            }
            end = content(line).end;
        }
        end
    }

    fn block(&mut self, header: usize) -> usize {
        let text = self.text;
        let (node, least) = self.parent(self.open.len());
        let digit = text[header + 1..].chars().take(2).find_map(|c| c.to_digit(10));
        let mut indent = digit.map(|digit| least.max(1) + digit as usize - 1);
        let start = self.finish_line(header);
        let mut end = start;
        for line in lines(text, start) {
            let (source, column) = (text[line.clone()].trim_ascii(), indentation(&text[line.clone()]));
            if source.is_empty() {
                continue;
            } else if column >= indent.unwrap_or(least) && !text[line.start..].starts_with("---") {
                indent.get_or_insert(column);
                end = line.end;
            } else if !only_marks(source) {
                // A hole further left may bring its own indentation, so only text ends the block.
                break;
            }
        }
        let kind = Kind::Block { folded: text[header..].starts_with('>') };
        self.outline.pieces.push(Piece { node, range: start..end, kind, indent: indent.unwrap_or(least) });
        if end == start { start } else { next_line(text, end) }
    }

    fn flow(&mut self, mut at: usize) -> usize {
        let text = self.text;
        let (outer, indent) = self.parent(self.open.len());
        // The node of each open collection, and that of the entry being read.
        let (mut collections, mut node) = (Vec::new(), outer);
        let mut previous = b' ';
        while let Some(&byte) = text.as_bytes().get(at) {
            let (rest, collection) = (&text[at..], collections.last().copied().unwrap_or(outer));
            let mut length = 1;
            match byte {
                b'[' | b'{' => {
                    collections.push(node);
                    node = self.add_node(Some(node), "");
                }
                b',' => node = self.add_node(Some(collection), ""),
                b']' | b'}' if collections.len() == 1 => return at + 1,
                b']' | b'}' => drop(collections.pop()),
                b'\n' if leaves_flow(&text[at + 1..line_end(text, at + 1)], indent) => return at,
                b'\n' | b' ' | b'\t' | b'\r' | b':' => {}
                b'#' => {
                    length = line_end(rest, 0);
                    self.push(Kind::Comment, at..at + length);
                }
                _ => {
                    length = quoted_len(rest).unwrap_or_else(|| flow_plain_len(rest)).max(char_len(rest));
                    let next = rest[length..].trim_ascii_start();
                    let is_alone =
                        matches!(previous, b'[' | b'{') && !next.starts_with(',') && only_marks(&rest[..length]);
                    let (kind, owner) = if next.starts_with(':') {
                        node = self.add_node(Some(collection), &rest[..length]);
                        (Kind::Key, collection)
                    } else {
                        (if is_alone { Kind::FlowEntries } else { Kind::Flow }, node)
                    };
                    self.outline.pieces.push(Piece { node: owner, range: at..at + length, kind, indent });
                }
            }
            previous = if byte.is_ascii_whitespace() { previous } else { byte };
            at += length;
        }
        at
    }
}

/// Whether a line cannot belong to a flow collection, whose closing bracket must then be missing.
fn leaves_flow(line: &str, indent: usize) -> bool {
    let source = line.trim_ascii_start();
    line.starts_with("---")
        || (indentation(line) < indent && !source.starts_with(['"', '\'', '[', '{']) && key_len(source).is_some())
}

fn starts_with_indicator(text: &str, indicator: &str) -> bool {
    text.strip_prefix(indicator).is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '\t', '\n', '\r']))
}

/// Passes over anchors and tags.
fn skip_properties(text: &str, mut at: usize) -> usize {
    while text[at..].starts_with(['&', '!']) {
        at = skip_blanks(text, at + run_len(&text[at..], |c| !c.is_ascii_whitespace()));
    }
    at
}

fn quoted_len(text: &str) -> Option<usize> {
    let string = [SINGLE_QUOTES, DOUBLE_QUOTES].iter().find_map(|quoting: &Quoting| quoting.take(text))?;
    Some(if string.closed { string.len } else { line_end(text, 0) })
}

/// If the line starts with a key, the offset of its colon.
pub(super) fn key_len(line: &str) -> Option<usize> {
    if line.starts_with(['[', '{', '|', '>', '#']) {
        return None;
    }
    if let Some(length) = quoted_len(line) {
        return Some(skip_blanks(line, length)).filter(|&at| starts_with_indicator(&line[at..], ":"));
    }
    let colon = memchr::memchr_iter(b':', line.as_bytes()).find(|&at| starts_with_indicator(&line[at..], ":"))?;
    (!line[..colon].contains(" #")).then_some(colon)
}

fn flow_plain_len(text: &str) -> usize {
    let bytes = text.as_bytes();
    let end = (0..bytes.len()).find(|&at| {
        matches!(
            bytes[at..],
            [b',' | b'[' | b']' | b'{' | b'}' | b'\n', ..] | [b':', b' ' | b'\n', ..] | [b' ', b'#', ..]
        )
    });
    text[..end.unwrap_or(text.len())].trim_ascii_end().len()
}
