//! Files and tags that could not be analysed.

use super::Candidate;
use crate::content::LOCKED;
use crate::limits::Limit;
use crate::tracker::{Problem, Record};
use crate::{Finding, Level, Location};

super::rule!(SYNTAX_ERROR, "syntax-error", Syntax);
super::rule!(UNREADABLE_FILE, "unreadable-file", Syntax);
super::rule!(UNUSED_SUPPRESSION, "unused-suppression", Syntax);

pub(super) fn check(record: &Record, found: &mut Vec<Candidate>) {
    found.extend(record.problems.iter().map(|(at, problem)| worded(*at, problem).into()));
}

pub(crate) fn worded(at: Location, problem: &Problem) -> Finding {
    let unreadable = |message| Finding::new(&UNREADABLE_FILE, Level::Warning, at, message);
    match problem {
        Problem::Refused(message) => Finding::new(&SYNTAX_ERROR, Level::Error, at, message.clone()),
        Problem::RefusedByNewer(message) => Finding::new(&SYNTAX_ERROR, Level::Warning, at, message.clone()),
        Problem::Unreadable(cause) => {
            let level = if cause == LOCKED { Level::Note } else { Level::Warning };
            Finding { level, ..unreadable(format!("the file was not checked: {cause}")) }
        }
        Problem::Past(Limit { most, what, .. }) => {
            unreadable(format!("the file was not checked in full: it is past the limit of {most} {what}"))
        }
    }
}
