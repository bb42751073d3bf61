//! nginx's braces, quotes and semicolons.

use std::ops::Range;

use super::{Document, Fault, Problem, Reading};
use crate::formats::lex::{bracketed_len, char_len, is_mark, line_end, lines};
use crate::formats::nginx::WORDS;

pub(super) fn read(document: Document<'_>, reading: &mut Reading) {
    if let Err(fault) = check(document) {
        reading.refuse(document, *fault);
    }
}

fn check(document: Document<'_>) -> Result<(), Box<Fault>> {
    let (text, mut at, mut open) = (document.text, 0, Vec::new());
    // The first and last word of the directive in hand.
    let mut directive: Option<(Range<usize>, Range<usize>)> = None;
    let unended = |last: Range<usize>, next: Range<usize>| {
        Box::new(
            Fault::refusal(Problem::MissingSemicolon, last.clone())
                .beside(Some(next))
                .cured_by(last.end..last.end, ";"),
        )
    };
    // A mark may bring the semicolon, or be whole directives.
    let may_be_ended = |(first, last): &(Range<usize>, Range<usize>)| {
        text[first.clone()].starts_with(is_mark) || text[last.clone()].ends_with(|c| document.is_loose(c))
    };
    while let Some(&byte) = text.as_bytes().get(at) {
        let sign = at..at + 1;
        match byte {
            b'#' => at = line_end(text, at),
            b';' if directive.take().is_none() && !text[..at].trim_ascii_end().ends_with(is_mark) => {
                return Err(Fault::refusal(Problem::StraySemicolon, sign.clone()).cured_by(sign, "").into());
            }
            b'{' => match directive.take().filter(|(name, _)| text[name.clone()].ends_with("_block")) {
                // Lua or another language.
                Some(_) => at += bracketed_len(&text[at..], b'{', b'}').map_or(text.len() - at, |length| length - 1),
                None => open.push(sign),
            },
            b'}' => {
                if let Some((_, last)) = directive.take().filter(|own| !may_be_ended(own)) {
                    return Err(unended(last, sign));
                }
                open.pop().ok_or_else(|| Fault::refusal(Problem::Unopened("brace"), sign))?;
            }
            _ if byte == b';' || byte.is_ascii_whitespace() => {}
            _ => {
                // Unknown text may end in a line break, so a brace right after it is no part of a word.
                let ends_block = text[at..].trim_start_matches(|c| document.is_loose(c)).starts_with('}');
                let end = if ends_block { at } else { WORDS.bounds(text, at).range.end };
                let word = at..end.max(at + char_len(&text[at..]));
                if matches!(byte, b'"' | b'\'') && word.end == text.len() && !text[at + 1..].ends_with(char::from(byte))
                {
                    return Err(document.open_quote(at).into());
                }
                let starts_line = directive.as_ref().is_some_and(|(_, last)| text[last.end..at].contains('\n'));
                directive = match directive.filter(|own| !starts_line || !may_be_ended(own)) {
                    Some((first, last)) if starts_line && is_next_directive(document, &first, &word) => {
                        return Err(unended(last, word));
                    }
                    Some((first, _)) => Some((first, word.clone())),
                    None => Some((word.clone(), word.clone())),
                };
                at = word.end - 1;
            }
        }
        at += 1;
    }
    match (directive.filter(|own| !may_be_ended(own)), open.pop()) {
        (Some((_, last)), _) => Err(unended(last.clone(), last)),
        (None, Some(opener)) => Err(Fault::refusal(Problem::Unclosed("brace"), opener).into()),
        (None, None) => Ok(()),
    }
}

/// Whether a word that starts a line is a directive's name, and no further argument of the one at `first`.
fn is_next_directive(document: Document<'_>, first: &Range<usize>, word: &Range<usize>) -> bool {
    let (text, name) = (document.text, &document.text[word.clone()]);
    let starts_another = || {
        let mut others = lines(text, 0).filter(|line| !line.contains(&word.start));
        others.any(|line| text[line].split_ascii_whitespace().next() == Some(name))
    };
    document.column(word.start) == document.column(first.start)
        && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_')
        && text[word.end..].starts_with([' ', '\t'])
        && (name.contains('_') || text[word.end..line_end(text, word.end)].ends_with([';', '{']) || starts_another())
}
