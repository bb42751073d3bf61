//! EPP's text and tags.

use memchr::memmem;

use super::lex::{Fault, Lexeme, Lexer, Until};
use super::token::Token;
use crate::MAX_ERRORS;
use crate::tags::Tags;

const BLANKS: [char; 2] = [' ', '\t'];

impl Lexer<'_> {
    pub(super) fn template(mut self) -> (Vec<Lexeme>, Tags) {
        let (mut faults, mut tags) = (0, Tags::default());
        while faults < MAX_ERRORS && self.text(&mut tags) {
            self.tag += 1;
            let start = self.at;
            if let Err(fault) = self.tag(&mut tags) {
                faults += 1;
                self.broken(fault);
                (self.at, self.next_line) = (start + 2, None);
                self.at = self.rest().find("%>").map_or(self.end, |closer| self.at + closer + 2);
                tags.push_embedded(self.source, start..self.at);
            }
        }
        (self.lexemes, tags)
    }

    /// Reads text and comments. True when a tag follows.
    fn text(&mut self, tags: &mut Tags) -> bool {
        loop {
            let (start, rest) = (self.at, self.rest());
            let (mut text, tag) = rest.split_at(memmem::find(rest.as_bytes(), b"<%").unwrap_or(rest.len()));
            self.at += text.len();
            let is_escaped = tag.starts_with("<%%");
            if is_escaped {
                text = &rest[..text.len() + 2];
            } else if tag.starts_with("<%-") || tag.starts_with("<%#-") {
                text = text.trim_end_matches(BLANKS);
            }
            if !text.is_empty() {
                self.push(Token::Text, start..start + text.len(), text.replace("%%>", "%>"));
            }
            if is_escaped {
                self.at += 3;
            } else if let Some(length) = comment_length(tag) {
                tags.push_embedded(self.source, self.at..self.at + length);
                self.at += length;
                if tag[..length].ends_with("-%>") {
                    self.trim();
                }
            } else {
                return !tag.is_empty();
            }
        }
    }

    fn tag(&mut self, tags: &mut Tags) -> Result<(), Fault> {
        let (start, sign) = (self.at, self.rest().as_bytes().get(2));
        self.at += if matches!(sign, Some(b'-' | b'=')) { 3 } else { 2 };
        let opener = start..self.at;
        let prints = sign == Some(&b'=');
        if prints {
            self.push(Token::OpenHole, opener.clone(), "");
        }
        if sign == Some(&b'#') || !self.code(Until::Tag)? {
            return Err(Fault(opener, "this tag has no `%>`"));
        }
        let trims = self.rest().starts_with('-');
        let closer = self.at..self.at + 2 + usize::from(trims);
        self.at = closer.end;
        tags.push_embedded(self.source, start..self.at);
        if prints {
            self.push(Token::CloseHole, closer, "");
        }
        if trims {
            self.trim();
        }
        Ok(())
    }

    fn trim(&mut self) {
        let rest = self.rest().trim_start_matches(BLANKS);
        let rest = rest.strip_prefix('\r').unwrap_or(rest);
        self.at = self.end - rest.strip_prefix('\n').unwrap_or(rest).len();
    }
}

/// `%%>` does not end a comment.
fn comment_length(text: &str) -> Option<usize> {
    let bytes = text.starts_with("<%#").then_some(text.as_bytes())?;
    memmem::find_iter(bytes, b"%>").find(|closer| bytes[closer - 1] != b'%').map(|closer| closer + 2)
}
