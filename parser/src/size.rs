//! Bounds the size of a tree that another crate's parser would build, from the text alone.

use crate::ast::SyntaxError;
use crate::{MAX_TOKENS, Span};

/// About how many tokens the code has: one for each word, and for each mark of punctuation.
pub(crate) fn tokens(code: &[u8]) -> usize {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    code.chunk_by(|a, b| is_word(a) && is_word(b)).filter(|token| !token[0].is_ascii_whitespace()).count()
}

pub fn check_size(code: &str) -> Result<(), SyntaxError> {
    if code.len() > MAX_TOKENS && tokens(code.as_bytes()) > MAX_TOKENS {
        return Err(SyntaxError::too_large(Span::default()));
    }
    Ok(())
}
