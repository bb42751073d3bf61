//! Writes one variant as text, with a mark for each value, and the way back from each byte to the template.

use std::ops::Range;

use smol_str::SmolStr;

use super::plan::Variant;
use super::tree::{Block, Content, Form, Node, Source, Tree};
use crate::formats::HoleId;
use crate::formats::whole::Filling;
use crate::limits;
use crate::value::{Ask, Kind, Shape, Standing, Value};

/// So many of a map's own keys are written.
const KEYS: usize = 32;

#[derive(Default)]
pub(crate) struct Sheet {
    pub text: String,
    /// By `HoleId`.
    pub fillings: Vec<Filling>,
    /// Where each stretch of the text starts, and where it comes from. Padding belongs to the stretch before it.
    pub runs: Vec<(usize, Origin)>,
    /// The leaves of the blocks whose form is made up, each with that form, and whether it could be a scalar.
    pub made_up: Vec<(usize, Form, bool)>,
    /// The text has more holes or bytes than the limits allow, and is cut short.
    pub is_cut: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Origin {
    pub leaf: usize,
    /// In the leaf's text.
    pub offset: usize,
}

impl Sheet {
    pub fn of(tree: &Tree, variant: &mut Variant) -> Self {
        let has_changes = variant.state.changes().next().is_some();
        let mut writer = Writer { tree, variant, has_changes, sheet: Self::default(), pad: 0, is_trimming: false };
        writer.nodes(&tree.root);
        writer.sheet
    }

    /// The index of the run that holds a byte.
    fn run_at(&self, at: usize) -> usize {
        self.runs.partition_point(|(start, _)| *start <= at).saturating_sub(1)
    }

    /// The leaves that have written a part of the text.
    pub fn leaves_in(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let runs = self.runs.iter().skip(self.run_at(range.start));
        runs.take_while(move |(start, _)| *start < range.end).map(|(_, origin)| origin.leaf)
    }

    pub fn origin(&self, at: usize) -> Option<Origin> {
        let (start, origin) = self.runs.get(self.run_at(at))?;
        Some(Origin { offset: origin.offset + at.saturating_sub(*start), ..*origin })
    }
}

struct Writer<'w> {
    tree: &'w Tree,
    variant: &'w mut Variant,
    has_changes: bool,
    sheet: Sheet,
    pad: usize,
    /// White space is dropped until other text comes.
    is_trimming: bool,
}

impl Writer<'_> {
    fn nodes(&mut self, nodes: &[Node]) {
        for node in nodes {
            self.sheet.is_cut |= self.sheet.text.len() > limits::MAX_FILE_BYTES;
            match node {
                _ if self.sheet.is_cut => return,
                Node::Leaf(leaf) => self.leaf(*leaf),
                Node::Fork(fork) => {
                    let arm = self.variant.arm(self.tree, *fork);
                    self.nodes(&self.tree.forks[*fork].arms[arm].1);
                }
                Node::Trimmed(inner) => {
                    let (start, outer) = (self.sheet.text.len(), std::mem::replace(&mut self.is_trimming, true));
                    self.nodes(inner);
                    self.is_trimming &= outer;
                    self.truncate(self.sheet.text.trim_ascii_end().len().max(start));
                }
                Node::Indented(indent, inner) => {
                    if !self.is_trimming {
                        self.sheet.text.extend(indent.newline.then_some('\n'));
                        self.spaces(usize::from(indent.newline) * self.pad + usize::from(indent.first) * indent.width);
                    }
                    self.pad += indent.width;
                    self.nodes(inner);
                    self.pad -= indent.width;
                    let kept = self.sheet.text.trim_end_matches(' ');
                    if !self.tree.pads_empty_lines && kept.ends_with('\n') {
                        self.truncate(self.sheet.text.len().min(kept.len() + self.pad));
                    }
                }
            }
        }
    }

    fn spaces(&mut self, count: usize) {
        self.sheet.text.extend(std::iter::repeat_n(' ', count));
    }

    fn truncate(&mut self, length: usize) {
        self.sheet.text.truncate(length);
        self.sheet.runs.truncate(self.sheet.runs.partition_point(|(start, _)| *start < length));
    }

    fn text(&mut self, leaf: usize, whole: &str) {
        let mut rest = if self.is_trimming { whole.trim_ascii_start() } else { whole };
        while !rest.is_empty() {
            let end = if self.pad == 0 { None } else { rest.find('\n') };
            let (line, later) = rest.split_at(end.map_or(rest.len(), |end| end + 1));
            self.is_trimming = false;
            self.sheet.runs.push((self.sheet.text.len(), Origin { leaf, offset: whole.len() - rest.len() }));
            self.sheet.text.push_str(line);
            self.spaces(if end.is_some() && !later.starts_with('\n') { self.pad } else { 0 });
            rest = later;
        }
    }

    fn mark(&mut self, filling: Filling) -> char {
        self.sheet.is_cut |= self.sheet.fillings.len() + 1 >= limits::HOLES.most;
        self.sheet.fillings.push(filling);
        HoleId(self.sheet.fillings.len() as u32 - 1).mark()
    }

    fn leaf(&mut self, leaf: usize) {
        let filling = match &self.tree.leaves[leaf].content {
            Content::Text(text) => return self.text(leaf, text),
            Content::Block(block) => {
                let text = self.block(leaf, block) + if block.ends_line { "\n" } else { "" };
                return self.text(leaf, &text);
            }
            Content::Loose => Filling::Loose,
            Content::Word(today, source) => {
                let known = match source {
                    Source::Setting(path) if let Some(given) = self.variant.state.given(path) => {
                        given.constant().filter(|text| text != Value::MADE_UP_TEXT && !text.is_empty())
                    }
                    Source::AnySetting if self.has_changes => None,
                    _ => today.clone(),
                };
                known.map_or(Filling::Word, Filling::Known)
            }
        };
        let mark = self.mark(filling);
        self.text(leaf, mark.encode_utf8(&mut [0; 4]));
    }

    /// Whether the line that is begun is in line with a list's items, or with the key right above it.
    fn is_among_items(&self) -> bool {
        let indent = |line: &str| line.len() - line.trim_start_matches(' ').len();
        let mut lines = self.sheet.text.rsplit('\n');
        let column = lines.next().map_or(0, str::len);
        let mut earlier = lines.filter(|line| !line.trim_ascii().is_empty()).enumerate();
        earlier.find(|(_, line)| indent(line) <= column).is_some_and(|(index, line)| {
            indent(line) == column && (line[column..].starts_with('-') || index == 0 && line.ends_with(':'))
        })
    }

    fn block(&mut self, leaf: usize, block: &Block) -> String {
        let given = block.setting.as_ref().and_then(|path| self.variant.state.given(path)).cloned();
        let is_today = given.is_none() && block.value.standing() <= Standing::Data;
        let is_sure = is_today && (block.setting.is_some() || !self.has_changes);
        let value = given.as_ref().unwrap_or(&block.value);
        let starts_line = self.sheet.text.trim_end_matches(' ').ends_with('\n');
        let keys: Vec<Option<SmolStr>> = match value.shape() {
            Shape::Str(_) if block.passes_strings => return self.mark(Filling::Loose).into(),
            _ if Ask::Filled.of(value) == Some(false) => {
                return match value.kind() {
                    _ if given.is_none() && !is_sure => self.mark(Filling::Loose).into(),
                    Kind::Map => "{}".to_owned(),
                    Kind::List => "[]".to_owned(),
                    Kind::Null | Kind::Any => "null".to_owned(),
                    _ => self.mark(Filling::Word).into(),
                };
            }
            Shape::Map(map) if is_today && !map.entries.is_empty() => {
                let is_shown = is_sure && block.value.facts().secret.is_none();
                map.entries.iter().take(KEYS).map(|(key, _)| is_shown.then(|| key.clone())).collect()
            }
            Shape::List(list) if is_today && list.items.len() == 1 => vec![None],
            _ => vec![None; 2],
        };
        let own = match value.kind() {
            Kind::Map => Form::Map,
            Kind::List => Form::List,
            _ if starts_line && self.is_among_items() => Form::List,
            _ if starts_line => Form::Map,
            _ => Form::Scalar,
        };
        let form = match value.shape() {
            Shape::Map(_) | Shape::List(_) if is_today => own,
            _ => {
                let form = block.fitting.get().unwrap_or(own);
                self.sheet.made_up.push((leaf, form, !starts_line && value.kind() != Kind::List));
                form
            }
        };
        if form == Form::Scalar {
            return self.mark(Filling::Word).into();
        }
        let has_scalars = matches!(value.shape(), Shape::List(list) if is_today && list.items.iter().all(|it| it.kind() != Kind::Map));
        let lines = keys.into_iter().map(|key| {
            if has_scalars {
                return format!("- {}", self.mark(Filling::Part(block.name.clone())));
            }
            let key = self.mark(key.map_or_else(|| Filling::Part(block.name.clone()), Filling::Known));
            format!("{}{key}: {}", if form == Form::List { "- " } else { "" }, self.mark(Filling::Word))
        });
        lines.collect::<Vec<_>>().join("\n")
    }
}
