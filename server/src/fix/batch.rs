//! The edits of several fixes that can be made together.

use std::collections::BTreeMap;

use renderlint_analysis::{Content, Fix, Snapshot, Span};

use crate::project::Project;

/// Edits by the real path of their file, so that two names of one file cannot get different texts.
#[derive(Default)]
pub struct Batch<'a> {
    files: BTreeMap<&'a str, Edits<'a>>,
}

struct Edits<'a> {
    content: &'a Content,
    replacements: BTreeMap<Span, &'a str>,
}

impl<'a> Batch<'a> {
    /// Takes all of a fix's edits, or none if one of them meets a different edit.
    pub fn add(&mut self, fix: &'a Fix, project: &'a Project, snapshot: &'a Snapshot) -> bool {
        let edits = fix.edits.iter().map(|edit| {
            let file = snapshot.file(edit.at.file);
            (project.real_path(file.path()), file.content().ok(), edit.at.span, edit.text.as_str())
        });
        let fits = edits.clone().all(|(path, content, span, new)| {
            content.is_some_and(|content| content.text.get(span.range()).is_some())
                && self.files.get(path).is_none_or(|edits| edits.has_room(span, new))
        });
        if fits {
            for (path, content, span, new) in edits {
                let Some(content) = content else { continue };
                let edits = self.files.entry(path).or_insert(Edits { content, replacements: BTreeMap::new() });
                edits.replacements.insert(span, new);
            }
        }
        fits
    }

    /// Pairs of (real path, new bytes). A file with an edit that it cannot encode is left out.
    pub fn bytes(&self) -> impl Iterator<Item = (&'a str, Vec<u8>)> {
        self.files.iter().filter_map(|(path, edits)| Some((*path, edits.apply()?)))
    }
}

impl Edits<'_> {
    /// An insertion also meets an edit that it only touches, since their order would be a guess.
    fn has_room(&self, span: Span, new: &str) -> bool {
        if let Some(known) = self.replacements.get(&span) {
            return *known == new;
        }
        let before = self.replacements.range(..span).next_back();
        let after = self.replacements.range(span..).next();
        let apart = |first: Span, second: Span| {
            first.end < second.start
                || first.end == second.start && first.start < first.end && second.start < second.end
        };
        before.is_none_or(|(&other, _)| apart(other, span)) && after.is_none_or(|(&other, _)| apart(span, other))
    }

    /// Every byte outside the edits stays as it is.
    fn apply(&self) -> Option<Vec<u8>> {
        let old = self.content.bytes();
        let mut bytes = Vec::with_capacity(old.len());
        let mut done = 0;
        for (&span, new) in &self.replacements {
            bytes.extend(&old[done..self.content.byte_offset(span.range().start).max(done)]);
            bytes.extend(self.content.encode(span, new)?);
            done = self.content.byte_offset(span.range().end).max(done);
        }
        bytes.extend(&old[done..]);
        Some(bytes)
    }
}
