use super::{Candidate, rule};
use crate::tracker::{Clash, Conflict, Record};
use crate::{Finding, Level};

rule!(CONFLICTING_WRITES, "conflicting-writes", Determinism);

pub(super) fn check(record: &Record, found: &mut Vec<Candidate>) {
    found.extend(record.conflicts.iter().map(finding).map(Candidate::from));
}

fn finding(conflict: &Conflict) -> Finding {
    let (what, help) = match conflict.clash {
        Clash::Whole => ("write different content to one file".to_owned(), "give the file one writer"),
        Clash::Edit => (
            "write a whole file and edit it".to_owned(),
            "put the edit into the file's template, or write the file only where it is missing",
        ),
        Clash::Part => (
            "put different text into one place of a file".to_owned(),
            "set it once, or give each text a marker or pattern of its own",
        ),
        Clash::Modes(first, second) => {
            (format!("give one path the modes {first:04o} and {second:04o}"), "give both the same mode")
        }
    };
    let who =
        if conflict.earlier == conflict.later { "the passes of this step" } else { "this step and an earlier one" };
    let message = format!("{who} {what}, so every run reports a change");
    let mut finding = Finding::new(&CONFLICTING_WRITES, Level::Warning, conflict.later, message);
    finding.relate(Some(conflict.earlier), "the next run undoes it here");
    conflict.on_change.iter().for_each(|related| finding.relate(Some(related.at), &related.message));
    finding.help = Some(help.to_owned());
    finding
}
