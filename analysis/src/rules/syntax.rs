//! Files and tags that could not be analysed.

use renderlint_parser::ast::SyntaxError;

use crate::limits::Limit;
use crate::{FileId, Finding, Level, Location};

super::rule!(SYNTAX_ERROR, "syntax-error", Syntax);
super::rule!(UNREADABLE_FILE, "unreadable-file", Syntax);
super::rule!(UNUSED_SUPPRESSION, "unused-suppression", Syntax);

pub(crate) fn refused(file: FileId, error: &SyntaxError) -> Finding {
    let at = Location { file, span: error.span };
    match error.past_limit {
        true => unreadable(at, &error.message),
        false => Finding::new(&SYNTAX_ERROR, Level::Error, at, error.message.clone()),
    }
}

pub(crate) fn past(limit: &Limit, at: Location) -> Finding {
    let message = format!("the file was not checked in full: it is past the limit of {} {}", limit.most, limit.what);
    Finding::new(&UNREADABLE_FILE, Level::Warning, at, message)
}

/// `cause` is a clause: "it is binary".
pub(crate) fn unreadable(at: Location, cause: &str) -> Finding {
    Finding::new(&UNREADABLE_FILE, Level::Warning, at, format!("the file was not checked: {cause}"))
}
