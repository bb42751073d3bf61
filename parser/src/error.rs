//! How every front end words a refusal.

use crate::ast::SyntaxError;
use crate::{MAX_NESTING, MAX_TOKENS, Span};

impl SyntaxError {
    pub(crate) fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), past_limit: false }
    }

    pub(crate) fn past_limit(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), past_limit: true }
    }

    pub(crate) fn too_large(span: Span) -> Self {
        Self::past_limit(span, format!("it has more than {MAX_TOKENS} tokens of code"))
    }

    /// Nothing after it is to be read.
    pub(crate) fn is_too_large(&self) -> bool {
        self.past_limit && self.message == Self::too_large(self.span).message
    }

    pub(crate) fn too_deep(span: Span) -> Self {
        Self::past_limit(span, format!("nested more than {MAX_NESTING} levels deep"))
    }
}
