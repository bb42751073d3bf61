//! Comments that silence findings: `renderlint: ignore[rule, family] reason`, and `ignore-file[...]`.
//!
//! Users keep these for ever. One counts in any kind of comment, so that no delimiter can hide it.

mod insert;
mod remove;
mod statements;

use std::ops::Range;

pub use insert::{Suppression, suppressions};
use memchr::memmem;
use renderlint_parser::tags::Tags;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::paths::has_extension;
use crate::rules::syntax::{self, UNUSED_SUPPRESSION};
use crate::tracker::Problem;
use crate::{Family, File, FileId, Finding, Fix, Level, Location, RULES, Rule, Span, limits};

const MARK: &str = "renderlint:";
const MAX_NAMES_BYTES: usize = 1000;
const CLOSERS: [&str; 6] = ["#}", "#]", "#>", "#)", "*/", "%>"];

struct Comment {
    span: Span,
    /// Empty when the brackets are missing.
    names: Vec<Span>,
    covers: Range<usize>,
}

/// The comments of a project, and which of their names have silenced something.
#[derive(Default)]
pub(crate) struct Comments<'a> {
    files: FxHashMap<FileId, (&'a File, Option<&'a Tags>, Vec<Comment>)>,
    used: FxHashSet<Location>,
}

impl<'a> Comments<'a> {
    /// Each file comes with its tags, if it is a template.
    pub fn read(files: impl Iterator<Item = (&'a File, Option<&'a Tags>)>) -> Self {
        // A README is read for its examples, and may show such a comment as one.
        let is_prose = |file: &File| has_extension(file.path(), &["md"]);
        let read = files.filter(|(file, tags)| tags.is_some() || !is_prose(file)).filter_map(|(file, tags)| {
            let comments = comments(file, tags);
            (!comments.is_empty()).then(|| (file.id(), (file, tags, comments)))
        });
        Self { files: read.collect(), ..Self::default() }
    }

    /// Whether a comment covers the finding, or one of its related places.
    pub fn silence(&mut self, finding: &Finding) -> bool {
        let mut is_silenced = false;
        for at in finding.related.iter().map(|related| related.at).chain([finding.at]) {
            let Some((file, _, comments)) = self.files.get(&at.file) else { continue };
            let covering = comments.iter().filter(|comment| comment.covers.contains(&(at.span.start as usize)));
            for &name in covering.flat_map(|comment| &comment.names) {
                if finding.rule.answers_to(&file.text()[name.range()]) {
                    self.used.insert(file.at(name));
                    is_silenced = true;
                }
            }
        }
        is_silenced
    }

    /// Findings for the comments that silenced nothing. In a file that does not parse, that proves nothing.
    pub fn unused(mut self, findings: &[Finding]) -> Vec<Finding> {
        let broken = findings.iter().filter(|finding| finding.rule.family == Family::Syntax);
        let broken: FxHashSet<FileId> = broken.map(|finding| finding.at.file).collect();
        let mut unused = Vec::new();
        for (file, tags, comments) in self.files.values().filter(|(file, ..)| !broken.contains(&file.id())) {
            if let Some(last) = comments.get(limits::SUPPRESSIONS.most) {
                let cause = format!("it has more than the limit of {} suppression comments", limits::SUPPRESSIONS.most);
                unused.push(syntax::worded(file.at(last.span), &Problem::Unreadable(cause)));
                continue;
            }
            let mut report = |span, message: String, help: &str, fix: Option<Fix>| {
                let finding = Finding::new(&UNUSED_SUPPRESSION, Level::Warning, file.at(span), message);
                unused.push(Finding { help: fix.is_none().then(|| help.to_owned()), fix, ..finding });
            };
            for comment in comments.iter() {
                if comment.names.is_empty() {
                    report(
                        comment.span,
                        "this comment names no rule".to_owned(),
                        "write `renderlint: ignore[RULE]`",
                        None,
                    );
                }
                for &span in comment.names.iter().filter(|&&name| !self.used.contains(&file.at(name))) {
                    let name = &file.text()[span.range()];
                    if RULES.iter().any(|rule| rule.answers_to(name)) {
                        report(
                            span,
                            format!("there is no `{name}` finding to ignore here"),
                            "remove it",
                            remove::fix(file, *tags, comment, span),
                        );
                    } else {
                        report(span, "this is no rule or family".to_owned(), "`renderlint explain` lists them", None);
                    }
                }
            }
        }
        unused.retain(|finding| !self.silence(finding));
        unused
    }
}

impl Rule {
    /// Whether a name is the rule's own or its family's, now or formerly.
    pub fn answers_to(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
            || self.family.name().eq_ignore_ascii_case(name)
            || self.formerly.is_some_and(|former| former.answers_to(name))
    }
}

/// A quick look, which spares most files a closer one.
pub(crate) fn may_have_comments(file: &File) -> bool {
    *file.has_comment_mark.get_or_init(|| memmem::find(file.text().as_bytes(), MARK.as_bytes()).is_some())
}

fn comments(file: &File, tags: Option<&Tags>) -> Vec<Comment> {
    let text = file.text();
    let found = memmem::find_iter(text.as_bytes(), MARK).filter_map(|start| read(text, start));
    let mut comments: Vec<Comment> = found.take(limits::SUPPRESSIONS.most + 1).collect();
    if comments.is_empty() {
        return comments;
    }
    let tag_at = |offset: usize| tags?.at(offset);
    let statements = file.derived(MARK, || statements::lines(file));
    for comment in comments.iter_mut().filter(|comment| comment.covers.is_empty()) {
        let own = line_at(text, comment.span.start as usize);
        let mut last = own.clone();
        while last.end < text.len() && holds_only_a_comment(&text[last.clone()]) {
            last = line_at(text, last.end);
        }
        let opener = text[own.start..comment.span.start as usize].trim_end();
        let is_in_tag = tag_at(comment.span.start as usize).is_some();
        let is_host_comment = !is_in_tag && opener.ends_with(['#', '/']);
        let tag_end = tag_at(last.end - 1).map_or(last.end, |tag| tag.span.range().end);
        let end = if is_host_comment { statements::block_end(text, &statements, last) } else { tag_end };
        comment.covers = own.start..end;
    }
    comments
}

/// A comment for a line covers nothing yet.
fn read(text: &str, start: usize) -> Option<Comment> {
    let words = text[start + MARK.len()..].trim_start_matches(is_blank);
    let (rest, covers) = match words.strip_prefix("ignore-file") {
        Some(rest) => (rest, 0..usize::MAX),
        None => (words.strip_prefix("ignore")?, 0..0),
    };
    // A YAML key of this name, or a longer word, is no comment of ours.
    let before = text[..start].trim_end_matches(is_blank);
    if !before.ends_with(|c: char| c.is_ascii_punctuation()) || rest.starts_with(char::is_alphanumeric) {
        return None;
    }
    let mut end = text.len() - rest.len();
    let mut names = Vec::new();
    let rest = rest[..rest.floor_char_boundary(MAX_NAMES_BYTES)].lines().next().unwrap_or_default();
    if let Some((opening, list)) = rest.split_once('[').filter(|(gap, _)| gap.trim().is_empty())
        && let Some((list, _)) = list.split_once(']')
    {
        end += opening.len() + 1;
        for part in list.split(',') {
            let first = end + part.len() - part.trim_start().len();
            names.extend((!part.trim().is_empty()).then(|| Span::new(first, first + part.trim().len())));
            end += part.len() + 1;
        }
    }
    Some(Comment { span: Span::new(start, end), names, covers })
}

/// With its line break, which may be a lone CR.
fn line_at(text: &str, offset: usize) -> Range<usize> {
    let bytes = text.as_bytes();
    let ends_line = |at: &usize| !bytes[*at..].starts_with(b"\r\n");
    let start = memchr::memrchr2_iter(b'\n', b'\r', &bytes[..offset]).find(ends_line);
    let end = memchr::memchr2_iter(b'\n', b'\r', &bytes[offset..]).map(|length| offset + length).find(ends_line);
    start.map_or(0, |at| at + 1)..end.map_or(text.len(), |at| at + 1)
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() && !matches!(c, '\n' | '\r')
}

/// True for a line with a suppression comment and no word outside it.
fn holds_only_a_comment(line: &str) -> bool {
    let Some((before, rest)) = line.split_once(MARK) else { return false };
    let after = CLOSERS.iter().filter_map(|closer| rest.find(closer)).min().map_or("", |end| &rest[end..]);
    !before.contains(char::is_alphanumeric) && !after.contains(char::is_alphanumeric)
}

#[cfg(test)]
mod tests;
