//! Files and tags that could not be analysed.

use crate::limits::Limit;
use crate::tracker::Problem;
use crate::{Finding, Level, Location};

super::rule!(SYNTAX_ERROR, "syntax-error", Syntax);
super::rule!(UNREADABLE_FILE, "unreadable-file", Syntax);
super::rule!(UNUSED_SUPPRESSION, "unused-suppression", Syntax);

pub(crate) fn worded(at: Location, problem: Problem) -> Finding {
    let unreadable = |message| Finding::new(&UNREADABLE_FILE, Level::Warning, at, message);
    match problem {
        Problem::Refused(message) => Finding::new(&SYNTAX_ERROR, Level::Error, at, message),
        Problem::Unreadable(cause) => unreadable(format!("the file was not checked: {cause}")),
        Problem::Past(Limit { most, what, .. }) => {
            unreadable(format!("the file was not checked in full: it is past the limit of {most} {what}"))
        }
    }
}
