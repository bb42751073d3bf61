//! What stands in a hole: the template's own text, one word, a serialised block, or text that we do not know.

use std::cell::Cell;
use std::rc::Rc;

use smol_str::SmolStr;

use super::build::Builder;
use super::tree::{Block, Call, Content, Indent, Node, Source};
use crate::Location;
use crate::escape::{Escape, Flow};
use crate::evidence::names::Meaning;
use crate::value::{
    Ask, Basis, Branch, Condition, Derivation, Escaped, Hole, Kind, Piece, Shape, Standing, Test, Tested, Text, Value,
};

impl Builder {
    pub fn hole(&mut self, hole: &Hole, out: &mut Vec<Node>) {
        if self.is_word(&hole.value) {
            return self.word(&hole.value, hole.tag, out);
        }
        let outer = self.call.replace(self.tree.calls.len());
        self.tree.calls.push(Call { tag: hole.tag, within: outer, indent: None });
        self.value(&hole.value, hole.tag, out);
        self.call = outer;
    }

    fn value(&mut self, value: &Value, tag: Location, out: &mut Vec<Node>) {
        if !self.has_room(tag) {
            return;
        }
        if self.is_word(value) {
            return self.word(value, tag, out);
        }
        if let Some((serialised, passes_strings)) = sole_block(value) {
            return self.block(serialised, passes_strings, tag, out);
        }
        if let Some(Basis::Derived(derivation, _)) = value.basis()
            && let Derivation::Choice(arms) = &**derivation
            && value.alternatives().len() > 1
        {
            let conditions = arms.iter().map(|(condition, _)| condition);
            self.fork(tag, conditions, &|this, arm, out| this.value(&arms[arm].1, tag, out), out);
            return;
        }
        match value.shape() {
            _ if let Some(text) = own_text(value) => self.text(&text, tag, out),
            Shape::Escaped(escaped) => self.escaped(escaped, tag, out),
            Shape::Text(text) if text.is_output && value.facts().standing < Standing::Vague => {
                self.pieces(&text.pieces, out);
            }
            _ => self.leaf(Content::Loose, tag, out),
        }
    }

    fn escaped(&mut self, escaped: &Escaped, tag: Location, out: &mut Vec<Node>) {
        let mut inner = Vec::new();
        match &escaped.escape {
            Escape::Trim => {
                self.value(&escaped.inner, tag, &mut inner);
                out.push(Node::Trimmed(inner));
            }
            &Escape::Indent { width, first, newline } => {
                let indent = Indent { width, first, newline, at: escaped.call.at };
                self.value(&escaped.inner, tag, &mut inner);
                self.call.inspect(|&call| self.tree.calls[call].indent = Some(indent));
                out.push(Node::Indented(indent, inner));
            }
            Escape::Prefix(prefix) => {
                self.text(&prefix.as_ref().into(), tag, out);
                self.leaf(Content::Word(None, Source::Nothing), tag, out);
            }
            escape => {
                self.leaf(Content::Loose, tag, out);
                if matches!(escape, Escape::Yaml { final_newline: true, .. }) {
                    self.text(&"\n".into(), tag, out);
                }
            }
        }
    }

    fn word(&mut self, value: &Value, tag: Location, out: &mut Vec<Node>) {
        let mut bare = value;
        while let Shape::Escaped(escaped) = bare.shape()
            && escaped.escape.brings_quotes()
        {
            bare = &escaped.inner;
        }
        let is_known = !self.is_copy && !value.has_secret() && bare.standing() <= Standing::Data;
        let source = match bare.setting() {
            Some(path) if !self.is_copy => Source::Setting(path.clone()),
            _ if bare.standing() == Standing::Fixed => Source::Nothing,
            _ => Source::AnySetting,
        };
        self.leaf(Content::Word(is_known.then(|| bare.constant()).flatten(), source), tag, out);
    }

    /// A setting that is empty today is written both as it is and filled.
    fn block(&mut self, serialised: &Escaped, passes_strings: bool, tag: Location, out: &mut Vec<Node>) {
        let data = &serialised.inner;
        let mut todays = data.alternatives().iter().filter(|it| it.standing() <= Standing::Data);
        let value = match (todays.next(), todays.next()) {
            (Some(only), None) if !self.refuses_undefined || !matches!(only.shape(), Shape::Undefined) => only.clone(),
            _ => Value::unknown(data.kind()).weakened(Standing::Supposed),
        };
        let setting = data.setting().filter(|_| data.alternatives().len() == 1).cloned();
        let block = Block {
            name: setting.as_ref().and_then(|path| path.name()).or(data.subject().facts().name.as_ref()).cloned(),
            ends_line: matches!(serialised.escape, Escape::Yaml { final_newline: true, .. }),
            fitting: Cell::new(None),
            value,
            setting,
            passes_strings,
        };
        let write =
            |this: &mut Self, _, out: &mut Vec<Node>| this.leaf(Content::Block(Box::new(block.clone())), tag, out);
        match &block.setting {
            Some(path) if Ask::Filled.of(&block.value) == Some(false) => {
                let test = Test::new(Tested::Setting(path.clone()), Ask::Filled);
                let filled = Condition::Test(Rc::new(Test { today: Some(false), kind: block.value.kind(), ..test }));
                self.fork(tag, [&filled, &Condition::Always(true)].into_iter(), &write, out);
            }
            _ => write(self, 0, out),
        }
    }

    /// Whether all that it can be is one scalar, with nothing of the target's syntax.
    fn is_word(&mut self, value: &Value) -> bool {
        value.alternatives().iter().all(|value| match value.shape() {
            Shape::Escaped(escaped) => match &escaped.escape {
                Escape::Yaml { final_newline, .. } => {
                    !final_newline && matches!(escaped.inner.kind(), Kind::Bool | Kind::Number | Kind::Text)
                }
                Escape::Indent { .. } | Escape::Prefix(_) => false,
                Escape::Base64 | Escape::Url { .. } => true,
                escape => escape.brings_quotes() || self.is_word(&escaped.inner),
            },
            _ if value.facts().standing == Standing::Vague || value.facts().meaning == Meaning::Fragment => false,
            Shape::Str(text) => is_plain(text),
            Shape::Text(text) => self.is_one_word(text),
            Shape::Undefined => !value.facts().is_omitted,
            Shape::Unknown(kind) => !matches!(kind, Kind::List | Kind::Map),
            Shape::Null | Shape::Bool(_) | Shape::Int { .. } | Shape::Float(_) | Shape::Handle(_) => true,
            Shape::List(_) | Shape::Map(_) | Shape::OneOf(_) | Shape::Function(_) => false,
        })
    }

    fn is_one_word(&mut self, text: &Rc<Text>) -> bool {
        let address = Rc::as_ptr(text).addr();
        if let Some(&known) = self.words.get(&address) {
            return known;
        }
        let answer = !text.pieces.is_empty() && self.are_parts_of_word(&text.pieces);
        self.words.insert(address, answer);
        answer
    }

    fn are_parts_of_word(&mut self, pieces: &[Piece]) -> bool {
        pieces.iter().all(|piece| match piece {
            Piece::Literal(text, _) => text.bytes().all(is_word_byte) && !(text.ends_with(':') && pieces.len() == 1),
            Piece::Hole(hole) => self.is_word(&hole.value),
            Piece::Branch(branch) => branch.arms.iter().all(|arm| self.are_parts_of_word(&arm.pieces)),
            Piece::Loop(_) => false,
        })
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"-_./:@+".contains(&byte)
}

fn is_plain(text: &str) -> bool {
    text.bytes().all(|byte| is_word_byte(byte) || byte == b' ')
        && text.contains(char::is_alphanumeric)
        && !text.starts_with([' ', '-', ':'])
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
}

/// Text that the code spells out, such as the comma of `{{ "," if more }}`.
fn own_text(value: &Value) -> Option<SmolStr> {
    let facts = value.facts();
    match value.shape() {
        Shape::Undefined if facts.is_omitted => Some(SmolStr::default()),
        Shape::Str(text) if facts.standing == Standing::Fixed && !value.has_secret() => {
            (facts.name.is_none() || !text.contains(char::is_alphanumeric)).then(|| text.clone())
        }
        _ => None,
    }
}

/// The serialised data that is all that a value writes, and whether a string would be written as it is instead. A
/// helper that renders a setting gives this by many ways, which need no forks.
fn sole_block(value: &Value) -> Option<(&Escaped, bool)> {
    match value.shape() {
        _ if value.facts().standing == Standing::Vague => None,
        Shape::Escaped(escaped) => {
            let is_known = escaped.inner.standing() < Standing::Vague;
            (is_known && matches!(escaped.escape, Escape::Yaml { flow: Flow::Never, .. })).then_some((escaped, false))
        }
        Shape::Text(text) => sole_block_of(&text.pieces),
        Shape::OneOf(all) => {
            let mut blocks = all.iter().filter(|it| matches!(it.shape(), Shape::Escaped(_) | Shape::Text(_)));
            let (block, _) = sole_block(blocks.next()?)?;
            let is_other = |it: &Value| sole_block(it).is_none_or(|(other, _)| !is_same(block, other));
            let is_string = |it: &Value| matches!(it.shape(), Shape::Str(text) if !text.is_empty());
            (!blocks.any(is_other) && !all.iter().any(is_string)).then_some((block, true))
        }
        _ => None,
    }
}

fn sole_block_of(pieces: &[Piece]) -> Option<(&Escaped, bool)> {
    match pieces {
        [Piece::Hole(hole)] => sole_block(&hole.value),
        [Piece::Branch(branch)] => {
            let Branch { arms, .. } = &**branch;
            let (last, earlier) = arms.split_last()?;
            earlier.iter().try_fold(sole_block_of(&last.pieces)?, |(block, passes_strings), arm| {
                let (other, passes) = sole_block_of(&arm.pieces)?;
                is_same(block, other).then_some((block, passes_strings || passes))
            })
        }
        _ => None,
    }
}

/// Whether both are one expression on the same data, of which one may have had its strings rendered.
fn is_same(a: &Escaped, b: &Escaped) -> bool {
    let origin = |it: &Escaped| it.inner.subject().facts().origin;
    a.call.at == b.call.at && a.inner.kind() == b.inner.kind() && origin(a) == origin(b)
}
