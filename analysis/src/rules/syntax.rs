//! Files and tags that could not be analysed.

use renderlint_parser::ast::SyntaxError;

use crate::{Family, FileId, Finding, Level, Location, Rule};

pub(super) static SYNTAX_ERROR: Rule = Rule { name: "syntax-error", family: Family::Syntax, docs: "" };
pub(super) static UNREADABLE_FILE: Rule = Rule { name: "unreadable-file", family: Family::Syntax, docs: "" };

pub(crate) fn refused(file: FileId, error: &SyntaxError) -> Finding {
    let at = Location { file, span: error.span };
    match error.past_limit {
        true => unreadable(at, &error.message),
        false => Finding::new(&SYNTAX_ERROR, Level::Error, at, error.message.clone()),
    }
}

/// `cause` is a clause: "it is binary".
pub(crate) fn unreadable(at: Location, cause: &str) -> Finding {
    Finding::new(&UNREADABLE_FILE, Level::Warning, at, format!("the file was not checked: {cause}"))
}
