//! The lexer for formats made of directives: a name, then words.

use super::words::{Hash, Word, Words};
use super::{char_len, has_mark, is_mark, line_end, skip_blanks};
use crate::formats::common::{COMMENT, STATEMENT};
use crate::formats::place::Place;
use crate::formats::{Context, Scan};

pub struct Directives {
    pub words: &'static Words,
    pub bare: &'static Context,
    /// For a bare word that is the only argument of a directive of this name, if that can be a switch.
    pub switch: fn(&str) -> Option<&'static Context>,
    /// One for each of `Words::quotings`.
    pub quoted: &'static [&'static Context],
    /// Given a directive's name and the offset of its end, passes over a body in another language that it opens.
    pub body: fn(&str, &str, usize, &mut Scan) -> usize,
}

impl Directives {
    pub const fn new(words: &'static Words, bare: &'static Context, quoted: &'static [&'static Context]) -> Self {
        Self { words, bare, switch: |_| None, quoted, body: |_, _, at, _| at }
    }

    pub fn scan(&self, text: &str, scan: &mut Scan) {
        let mut directive: Vec<Word> = Vec::new();
        let mut at = 0;
        loop {
            at = self.words.skip_gap(text, at);
            let next = text[at..].chars().next();
            match next {
                Some('#') if directive.is_empty() || self.words.hash != Hash::LineStart => {
                    let comment = at..line_end(text, at);
                    at = comment.end;
                    Place::new(&COMMENT, comment).land(text, scan);
                }
                Some('}') if directive.is_empty() => at += 1,
                // A line of holes brings its own terminators.
                Some('\n') if self.words.multiline && !is_fragment(text, &directive) => at += 1,
                Some(c) if c != '\n' && !self.words.stops.contains(c) => {
                    let word = self.words.bounds(text, at);
                    at = word.range.end.max(at + char_len(&text[at..]));
                    directive.push(word);
                }
                _ => {
                    if let Some(name) = directive.first().map(|name| &text[name.range.clone()]) {
                        self.land(text, name, &directive, scan);
                        at = (self.body)(name, text, at, scan);
                    }
                    directive.clear();
                    if at >= text.len() {
                        return;
                    }
                    at += char_len(&text[at..]);
                }
            }
        }
    }

    fn land(&self, text: &str, name: &str, directive: &[Word], scan: &mut Scan) {
        let whole = directive[0].range.start..directive[directive.len() - 1].range.end;
        if !has_mark(&text[whole]) {
            return;
        }
        let fragment = is_fragment(text, directive) && self.words.multiline;
        for (index, word) in directive.iter().enumerate() {
            let mut token = word.range.clone();
            // The bracket that closes `<Section word>` or `if (word)` is no part of the word.
            let closer = if name == "if" { Some(')') } else { name.starts_with('<').then_some('>') };
            if index + 1 == directive.len() && closer.is_some_and(|closer| text[token.clone()].ends_with(closer)) {
                token.end -= usize::from(word.quoted.is_empty());
            }
            let context = match (index, directive.len()) {
                _ if fragment => &STATEMENT,
                (0, _) => &STATEMENT,
                (1, 2) if name != "default" && !name.starts_with(is_mark) => (self.switch)(name).unwrap_or(self.bare),
                _ => self.bare,
            };
            let key = if index == 0 { "" } else { name.trim_start_matches('<') };
            word.land(text, Place::new(context, token).key(key), self.quoted, scan);
        }
    }
}

/// Whether the directive so far is only a hole, or a hole and one more word, at the end of its line.
fn is_fragment(text: &str, directive: &[Word]) -> bool {
    let ([first] | [first, _]) = directive else { return false };
    let after = directive.last().map_or(0, |last| skip_blanks(text, last.range.end));
    text[first.range.clone()].starts_with(is_mark) && !text[after..].starts_with([';', '{'])
}
