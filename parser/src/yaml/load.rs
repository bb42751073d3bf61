//! Builds the tree from granit-parser's events.

use std::borrow::Cow;
use std::collections::hash_map::Entry;

use granit_parser::{ErrorKind, Event, Parser, ScalarKind, ScalarStyle, StructureStyle, Tag};
use rustc_hash::FxHashMap;
use smol_str::{SmolStr, format_smolstr};

use super::{Kind, Node, Scalar, Schema, Style, Typed, simple};
use crate::ast::{Name, SyntaxError};
use crate::{MAX_NESTING, Span};

/// A file whose aliases stand for more nodes than this, all told, is refused.
pub const MAX_EXPANDED_NODES: usize = 1_000_000;

/// So is one with more nodes of its own, since their values would not fit in memory.
pub const MAX_NODES: usize = 1_750_000;

/// Each of these costs one more pass over the file.
const MAX_MISSING_SPACES: usize = 100;

/// One node for each document.
pub fn parse(text: &str) -> Result<Vec<Node>, SyntaxError> {
    parse_quickly(text, false)
}

fn parse_quickly(text: &str, keeps_repeats: bool) -> Result<Vec<Node>, SyntaxError> {
    // The fast path counts no nodes.
    match (text.len() <= 2 * MAX_NODES).then(|| simple::parse(text, keeps_repeats)).flatten() {
        Some(document) => Ok(vec![document]),
        None => load(text, keeps_repeats, 0).map(|loader| loader.finished),
    }
}

/// As `parse`, without the fast path.
pub fn parse_in_full(text: &str) -> Result<Vec<Node>, SyntaxError> {
    load(text, false, 0).map(|loader| loader.finished)
}

/// As `parse`, but a map keeps every entry of a key that it repeats.
pub fn parse_with_repeats(text: &str) -> Result<Vec<Node>, SyntaxError> {
    parse_quickly(text, true)
}

/// A part of a file that starts at `offset`, if it is one document that needs no other part.
pub(super) fn load_part(text: &str, offset: usize, max_depth: usize, keeps_repeats: bool) -> Option<Node> {
    let mut loader = load(text, keeps_repeats, offset).ok()?;
    let stands_alone = loader.finished.len() == 1 && loader.anchored.is_empty() && loader.depth < max_depth;
    loader.finished.pop().filter(|_| stands_alone && !loader.needs_whole_file)
}

fn load(text: &str, keeps_repeats: bool, offset: usize) -> Result<Loader<'_>, SyntaxError> {
    let mut options = granit_parser::Options::default();
    options.strict_indentation = false;
    options.emit_comments = false;
    options.bom_inside_document_as_content = true;
    options.block_scalar_eof_without_line_feed = true;
    let mut spaced = Cow::Borrowed(text);
    let mut inserted: Vec<usize> = Vec::new();
    'pass: loop {
        let original = |at: usize| at - inserted.iter().filter(|&&space| space < at).count();
        let mut loader =
            Loader { text, offset, keeps_repeats, needs_whole_file: !inserted.is_empty(), ..Loader::default() };
        let mut events = Parser::new_from_str_with_options(&spaced, options.clone());
        let error = loop {
            let (event, span) = match events.next() {
                None => break 'pass Ok(loader),
                Some(Err(error)) => break error,
                Some(Ok(event)) => event,
            };
            let range = span.byte_range().unwrap_or_default();
            loader.take(event, Span::new(offset + original(range.start), offset + original(range.end)))?;
        };
        drop(events);
        let at = spaced.floor_char_boundary(error.marker().byte_offset().unwrap_or_default());
        let span = Span::new(original(at), text.ceil_char_boundary(original(at) + 1));
        let space = at + missing_space(error.kind(), &spaced[at..]).ok_or_else(|| explain(error.kind(), span))?;
        if inserted.len() == MAX_MISSING_SPACES {
            let message =
                format!("more than {MAX_MISSING_SPACES} comments and alias keys lack the space that YAML asks for");
            break Err(SyntaxError::past_limit(span, message));
        }
        inserted.iter_mut().filter(|later| **later >= space).for_each(|later| *later += 1);
        inserted.push(space);
        spaced.to_mut().insert(space, ' ');
    }
}

/// libyaml reads `*alias: value` and `"text"#comment`, where the standard and granit-parser need a space. Gives the
/// place for it in the `rest` of the text from an error on.
fn missing_space(error: &ErrorKind, rest: &str) -> Option<usize> {
    if *error == ErrorKind::CommentNotSeparated {
        return rest.starts_with('#').then_some(0);
    }
    let name = rest.strip_prefix('*')?;
    let after = name.trim_start_matches(|letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-'));
    (after.len() < name.len() && after.starts_with(':')).then_some(rest.len() - after.len())
}

#[derive(Default)]
struct Loader<'a> {
    text: &'a str,
    /// Where the text starts in its file.
    offset: usize,
    /// Of the deepest collection so far.
    depth: usize,
    keeps_repeats: bool,
    /// Spaces were put in, or a span depends on what follows the text.
    needs_whole_file: bool,
    /// The documents so far, then the children of each open collection.
    finished: Vec<Node>,
    open: Vec<Collection>,
    anchored: FxHashMap<usize, (Node, Extent)>,
    nodes: usize,
    aliased_nodes: usize,
    /// Where the last thing written ends.
    end: u32,
}

struct Collection {
    start: u32,
    tag: Option<Name>,
    anchor: usize,
    bracketed: bool,
    first_child: usize,
    extent: Extent,
}

/// How large a node is with its aliases expanded.
#[derive(Clone, Copy)]
struct Extent {
    nodes: usize,
    depth: usize,
}

impl Loader<'_> {
    fn take(&mut self, event: Event<'_>, span: Span) -> Result<(), SyntaxError> {
        if self.nodes > MAX_NODES {
            return Err(SyntaxError::past_limit(span, format!("it has more than {MAX_NODES} nodes")));
        }
        match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let (scalar, span) = self.scalar(&value, style, span);
                self.needs_whole_file |=
                    matches!(scalar.style, Style::Literal | Style::Folded) && value.trim().is_empty();
                self.end = span.end;
                let node = Node { span, tag: tag.as_deref().map(tag_name), kind: Kind::Scalar(scalar) };
                self.add(node, Extent { nodes: 1, depth: 0 }, anchor_id);
            }
            Event::SequenceStart { style, anchor_id, tag, .. } | Event::MappingStart { style, anchor_id, tag, .. } => {
                if self.open.len() == MAX_NESTING {
                    return Err(SyntaxError::too_deep(span));
                }
                (self.end, self.depth) = (span.end, self.depth.max(self.open.len()));
                self.open.push(Collection {
                    start: span.start,
                    tag: tag.as_deref().map(tag_name),
                    anchor: anchor_id,
                    bracketed: style == StructureStyle::Flow && span.start < span.end,
                    first_child: self.finished.len(),
                    extent: Extent { nodes: 1, depth: 1 },
                });
            }
            Event::SequenceEnd { .. } => self.close(span, |items| Ok(Kind::List(items.collect())))?,
            Event::MappingEnd { .. } => {
                let finish = if self.keeps_repeats { std::convert::identity } else { without_duplicates };
                self.close(span, |children| Ok(Kind::Map(finish(entries(children)?).into())))?;
            }
            Event::Alias { anchor_id, .. } => self.alias(anchor_id, span)?,
            Event::DocumentStart { explicit: true, .. } => self.end = span.end,
            _ => {}
        }
        Ok(())
    }

    fn scalar(&self, value: &str, style: ScalarStyle, span: Span) -> (Scalar, Span) {
        // A value that is left out arrives as `~`, with the span of some token nearby.
        if style.is_omitted() {
            return (Scalar { text: SmolStr::default(), style: Style::Plain }, Span { start: self.end, end: self.end });
        }
        let style = match style.kind() {
            ScalarKind::SingleQuoted => Style::Single,
            ScalarKind::DoubleQuoted => Style::Double,
            ScalarKind::Literal => Style::Literal,
            ScalarKind::Folded => Style::Folded,
            _ => Style::Plain,
        };
        let written =
            self.text.get(span.range().start - self.offset..span.range().end - self.offset).unwrap_or_default();
        let end = span.start + written.trim_ascii_end().len() as u32;
        (Scalar { text: value.into(), style }, Span { start: span.start, end })
    }

    fn alias(&mut self, anchor: usize, span: Span) -> Result<(), SyntaxError> {
        let Some((node, extent)) = self.anchored.get(&anchor).cloned() else {
            return Err(SyntaxError::past_limit(span, "an alias is inside the node that it names"));
        };
        self.aliased_nodes += extent.nodes;
        if self.aliased_nodes > MAX_EXPANDED_NODES {
            return Err(SyntaxError::past_limit(
                span,
                format!("aliases expand to more than {MAX_EXPANDED_NODES} nodes"),
            ));
        }
        if self.open.len() + extent.depth > MAX_NESTING {
            return Err(SyntaxError::too_deep(span));
        }
        self.end = span.end;
        self.add(node, extent, 0);
        Ok(())
    }

    fn close(
        &mut self,
        closer: Span,
        build: impl FnOnce(std::vec::Drain<'_, Node>) -> Result<Kind, SyntaxError>,
    ) -> Result<(), SyntaxError> {
        let Some(collection) = self.open.pop() else { return Ok(()) };
        if collection.bracketed {
            self.end = closer.end;
        }
        let kind = build(self.finished.drain(collection.first_child..))?;
        let span = Span { start: collection.start, end: self.end.max(collection.start) };
        self.add(Node { span, tag: collection.tag, kind }, collection.extent, collection.anchor);
        Ok(())
    }

    /// `anchor` is zero when the node has none.
    fn add(&mut self, node: Node, extent: Extent, anchor: usize) {
        if anchor != 0 {
            self.anchored.insert(anchor, (node.clone(), extent));
        }
        if let Some(parent) = self.open.last_mut() {
            parent.extent.nodes += extent.nodes;
            parent.extent.depth = parent.extent.depth.max(extent.depth + 1);
        }
        self.nodes += 1;
        self.finished.push(node);
    }
}

/// Pairs up keys and values in PyYAML's order: merged entries come first, so that the map's own replace them.
fn entries(mut children: impl ExactSizeIterator<Item = Node>) -> Result<Vec<(Node, Node)>, SyntaxError> {
    let mut own = Vec::with_capacity(children.len() / 2);
    let mut merged = Vec::new();
    while let (Some(key), Some(value)) = (children.next(), children.next()) {
        if !key.scalar().is_some_and(|key| key.text == "<<" && key.style == Style::Plain) {
            own.push((key, value));
            continue;
        }
        let sources = if let Kind::List(items) = &value.kind { items } else { std::slice::from_ref(&value) };
        for source in sources.iter().rev() {
            let Kind::Map(entries) = &source.kind else {
                return Err(SyntaxError::new(key.span, "a merge key needs a map or a list of maps"));
            };
            merged.extend_from_slice(entries);
        }
    }
    own.splice(0..0, merged);
    Ok(own)
}

/// The last of equal keys takes the place of the first.
pub(super) fn without_duplicates(entries: Vec<(Node, Node)>) -> Vec<(Node, Node)> {
    const FEW: usize = 16;
    let repeats = |at: usize| entries[..at].iter().any(|(key, _)| key.text() == entries[at].0.text());
    if entries.len() <= FEW && !(1..entries.len()).any(repeats) {
        return entries;
    }
    let mut places = FxHashMap::with_capacity_and_hasher(entries.len(), Default::default());
    let mut unique = Vec::with_capacity(entries.len());
    for entry in entries {
        let is_text = entry.0.typed(Schema::Yaml12) == Some(Typed::Text);
        match entry.0.scalar().map(|key| places.entry((key.text.clone(), is_text))) {
            Some(Entry::Occupied(place)) => unique[*place.get()] = entry,
            Some(Entry::Vacant(place)) => {
                place.insert(unique.len());
                unique.push(entry);
            }
            None => unique.push(entry),
        }
    }
    unique
}

fn tag_name(tag: &Tag) -> Name {
    match tag.suffix_in_namespace("tag:yaml.org,2002:") {
        Some(suffix) => format_smolstr!("!!{suffix}"),
        None => format_smolstr!("{}{}", tag.handle(), tag.suffix()),
    }
}

fn explain(error: &ErrorKind, span: Span) -> SyntaxError {
    match error {
        ErrorKind::RecursionLimitExceeded => SyntaxError::too_deep(span),
        // The only message that would quote the text.
        ErrorKind::UnexpectedCharacter { .. } => SyntaxError::new(span, "this character is not allowed here"),
        kind => SyntaxError::new(span, kind.to_string()),
    }
}
