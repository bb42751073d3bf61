//! Gets past a template's broken tags, so that the rest is still analysed. Like Puppet, it reports the first only.

use super::lex::Lexeme;
use super::statement;
use super::token::Token;
use crate::ast::{Block, SyntaxError};

/// Each repair parses the whole template again.
const MAX_REPAIRS: usize = 8;

pub(super) fn template(mut lexemes: Vec<Lexeme>) -> (Block, Option<SyntaxError>) {
    let mut first = None;
    for _ in 0..=MAX_REPAIRS {
        match statement::template(lexemes) {
            Ok(body) => return (body, first),
            Err(failure) => {
                lexemes = failure.lexemes;
                repair(&mut lexemes, failure.at);
                if first.get_or_insert(failure.error).past_limit {
                    break;
                }
            }
        }
    }
    (Block::new(), first)
}

/// Leaves of the tag at `at` only the blocks that it opens or closes. At the end of the text, closes a block.
fn repair(lexemes: &mut Vec<Lexeme>, at: usize) {
    // A tag that is cut short fails only at the next one.
    let at = at - usize::from(at > 0 && lexemes.get(at).is_some_and(|found| found.token == Token::OpenHole));
    let Some(mut model) = lexemes.get(at).or(lexemes.last()).cloned() else { return };
    model.value = "$".into();
    let made = |token| Lexeme { token, ..model.clone() };
    if at >= lexemes.len() {
        return lexemes.push(made(Token::CloseBrace));
    }
    let start = lexemes.partition_point(|lexeme| lexeme.tag < model.tag);
    let after = lexemes.partition_point(|lexeme| lexeme.tag <= model.tag);
    let end =
        lexemes[start..after].iter().rposition(|lexeme| lexeme.token != Token::Text).map_or(after, |i| start + i + 1);
    let (mut closed, mut opened) = (0, 0);
    for lexeme in &lexemes[start..end] {
        match lexeme.token {
            Token::OpenBrace => opened += 1,
            Token::CloseBrace if opened > 0 => opened -= 1,
            Token::CloseBrace => closed += 1,
            _ => {}
        }
    }
    if model.token == Token::CloseBrace && end - start == closed {
        closed -= 1;
    }
    let mut skeleton = vec![Token::CloseBrace; closed];
    skeleton.extend([Token::If, Token::Variable, Token::OpenBrace].repeat(opened));
    lexemes.splice(start..end, skeleton.into_iter().map(made));
}
