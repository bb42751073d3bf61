//! What the shell's lexer can prove of a script: its quotes, its compound commands, and its continued lines.

use std::ops::Range;

use super::lines::missing_backslash;
use super::{Document, Fault, Problem, Reading};
use crate::formats::shell::command_heads;

const PAIRS: [(&str, &str); 3] = [("if", "fi"), ("do", "done"), ("case", "esac")];

pub(super) fn read(document: Document<'_>, reading: &mut Reading) {
    let (heads, open_quote) = command_heads(document.text);
    if let Some(quote) = open_quote {
        // An earlier quote may be the stray one, so there is no cure.
        return reading.refuse(document, Fault { cures: Vec::new(), ..document.open_quote(quote) });
    }
    let (text, mut open, mut before) = (document.text, Vec::<Range<usize>>::new(), 0..0);
    for head in heads {
        let (word, last) = (&text[head.clone()], std::mem::replace(&mut before, head.clone()));
        let is_empty =
            matches!(&text[last.clone()], "then" | "else" | "do") && matches!(word, "fi" | "else" | "elif" | "done");
        let has_no_command = || {
            text[last.end..head.start].lines().all(|line| matches!(line.trim_ascii().chars().next(), None | Some('#')))
        };
        if is_empty && has_no_command() {
            return reading.refuse(document, Fault::refusal(Problem::EmptyBody, last).beside(Some(head)));
        }
        if PAIRS.iter().any(|(opener, _)| word == *opener) {
            open.push(head);
        } else if let Some((wanted, _)) = PAIRS.iter().find(|(_, closer)| word == *closer) {
            let fault = match open.pop() {
                Some(opener) if text[opener.clone()] == **wanted => continue,
                Some(opener) => Fault::refusal(Problem::Unclosed("compound command"), opener).beside(Some(head)),
                None => Fault::refusal(Problem::Unopened("compound command"), head),
            };
            return reading.refuse(document, fault);
        } else if let Some(fault) = stray_option(document, head).filter(|fault| !document.may_explain(fault)) {
            reading.faults.push(fault);
        }
    }
    if let Some(opener) = open.pop() {
        reading.refuse(document, Fault::refusal(Problem::Unclosed("compound command"), opener));
    }
}

/// systemd may be the reader, and takes a continued line as a part of the value.
pub(super) fn read_defaults(document: Document<'_>, reading: &mut Reading) {
    read(document, reading);
    let is_continued = |fault: &Fault| document.text[..fault.at.start].trim_end_matches([' ', '\t']).ends_with("\\\n");
    reading.faults.retain(|fault| fault.problem != Problem::NoStatement || !is_continued(fault));
}

/// An option that starts a line is run as a command.
fn stray_option(document: Document<'_>, head: Range<usize>) -> Option<Fault> {
    let text = document.text;
    let line = text[head.clone()].starts_with('-').then(|| document.content(head.start))?;
    let before = document.lines_before(head.start).next().filter(|_| line.start == head.start)?;
    match text[before.clone()].chars().next_back()? {
        '&' | '|' | '(' | '[' => None,
        _ if document.is_open(before.clone()) => None,
        '\\' if text[before.start..before.end - 1].trim_end().ends_with(['&', '|']) => None,
        // A blank line or a comment has ended the command.
        '\\' => Some(Fault::new(Problem::NoStatement, line).beside(Some(before))),
        _ => Some(missing_backslash(line, before)),
    }
}
