//! TOML, XML and HCL, each by its own parser, and what our lexer can prove of Python.

use renderlint_parser::{Source, hcl};

use super::document::{digits, letters};
use super::{Document, Fault, Problem, Reading};
use crate::formats::lex::{has_mark, is_mark, lines};
use crate::formats::{Break, Scan, python};

/// An XML parser recurses for each level.
const XML_NODES: u32 = 100_000;

/// Notes a refusal, unless a mark outside quotes, which may be any expression, is beside it.
fn refuse_unless_bare(document: Document<'_>, fault: Fault, reading: &mut Reading) {
    let line = &document.text[document.line(fault.at.start)];
    let has_bare_mark = line.split('"').step_by(2).any(has_mark);
    match fault.problem {
        Problem::Syntax | Problem::Unopened(_) if has_bare_mark => reading.is_refused = true,
        _ => reading.refuse(document, fault),
    }
}

pub(super) fn toml(document: Document<'_>, reading: &mut Reading) {
    let Ok(text) = String::from_utf8(document.filled(digits)) else { return };
    let Err(error) = toml::de::DeTable::parse(&text) else { return };
    let at = error.span().unwrap_or_default();
    let fault = match document.known(at.clone()).filter(|_| error.message().contains("duplicate key")) {
        // A line that we do not know may start another table.
        Some(_) if lines(&document.text[..at.start], 0).any(|line| document.is_open(line)) => None,
        Some(key) => Some(Fault::refusal(Problem::Duplicate(key.as_ref().into(), true), at)),
        None => Some(document.diagnosed(at.start)),
    };
    reading.is_refused = true;
    fault.into_iter().for_each(|fault| refuse_unless_bare(document, fault, reading));
}

pub(super) fn hcl(document: Document<'_>, reading: &mut Reading) {
    let Ok(text) = String::from_utf8(document.filled(letters)) else { return };
    let parsed = hcl::parse(Source::file(&text));
    // With a body, the errors are those of tags inside strings, which the first version of HCL does not read.
    let is_read = !parsed.body.attributes.is_empty() || !parsed.body.blocks.is_empty();
    let Some(error) = parsed.errors.first().filter(|error| !is_read && !error.past_limit) else { return };
    let fault = document.diagnosed(error.span.start as usize);
    let line = &document.text[document.content(fault.at.start)];
    // That version also takes an attribute twice, a quoted name, and a comma after an attribute.
    let is_older = fault.problem == Problem::Syntax && (line.starts_with('"') || line.ends_with(','));
    // A mark may end in the line break before a heredoc's last line.
    let may_end = line.contains("<<") && has_mark(document.text);
    reading.is_refused = true;
    if !is_older && !may_end && !error.message.contains("redefined") {
        refuse_unless_bare(document, fault, reading);
    }
}

pub(super) fn xml(document: Document<'_>, reading: &mut Reading) {
    use roxmltree::{Error, ParsingOptions};
    let Ok(text) = String::from_utf8(document.filled(letters)) else { return };
    let options = ParsingOptions { allow_dtd: true, nodes_limit: XML_NODES, ..ParsingOptions::default() };
    let Err(error) = roxmltree::Document::parse_with_options(&text, options) else { return };
    let line = lines(&text, 0).nth(error.pos().row as usize - 1).unwrap_or_default();
    let offset = text[line.clone()].char_indices().nth(error.pos().col as usize - 1).map_or(line.len(), |(at, _)| at);
    let at = document.content(document.character(line.start + offset).start);
    let fault = match error {
        // Two marks in the names may stand for one value.
        Error::UnexpectedCloseTag(open, closed, _)
            if [&open, &closed].iter().any(|it| !document.text.contains(*it)) =>
        {
            None
        }
        Error::UnexpectedCloseTag(..) => Some(Fault::refusal(Problem::Unopened("element"), at)),
        Error::UnclosedRootNode => {
            Some(Fault::refusal(Problem::Unclosed("element"), document.content(document.character(text.len()).start)))
        }
        Error::DuplicatedAttribute(name, _) => Some(Fault::refusal(Problem::Duplicate(name.into(), true), at)),
        // These depend on the consumer's parser, or on a file that it reads besides.
        Error::UnknownNamespace(..)
        | Error::UnknownEntityReference(..)
        | Error::NodesLimitReached
        | Error::NoRootNode => None,
        // Inside a tag, a mark may be any attributes.
        _ if document.text[at.clone()].contains(is_mark) => None,
        _ => Some(Fault::refusal(Problem::Syntax, at)),
    };
    reading.is_refused = true;
    fault.into_iter().for_each(|fault| reading.refuse(document, fault));
}

pub(super) fn python(document: Document<'_>, reading: &mut Reading) {
    let mut scan = Scan::default();
    python::CODE.scan(document.text, &mut scan);
    let Some((what, at)) = scan.first_break else { return };
    let fault = match what {
        Break::OpenQuote => document.open_quote(at),
        Break::Unclosed => Fault::refusal(Problem::Unclosed("bracket"), document.character(at)),
        Break::Unopened => Fault::refusal(Problem::Unopened("bracket"), document.character(at)),
    };
    reading.refuse(document, fault);
}
