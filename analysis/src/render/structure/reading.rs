//! Reads one variant: with the reader of its format, and for the lines that white space control has joined.

use std::ops::Range;

use super::search::Search;
use crate::formats::whole::{self, Document, Fault, Joint, Lines, Problem, Reading};
use crate::layout::variants::{Content, Form, Sheet, Tree, Variant};
use crate::{Location, limits};

impl Search<'_> {
    /// A block whose data does not show its form is given each, until one fits.
    pub fn examine(&self, tree: &Tree, variant: &mut Variant) -> (Sheet, Reading) {
        let ((mut sheet, mut reading), mut tried) = (self.read(tree, variant), Vec::new());
        while tried.len() < limits::FITTED_BLOCKS
            && let Some(&(leaf, own, may_be_scalar)) =
                sheet.made_up.iter().find(|(leaf, ..)| !tried.contains(leaf) && is_misfit(&sheet, &reading, *leaf))
            && let Content::Block(block) = &tree.leaves[leaf].content
        {
            tried.push(leaf);
            let forms = [Form::List, Form::Map].into_iter().chain(may_be_scalar.then_some(Form::Scalar));
            let before = block.fitting.get();
            let better = forms.filter(|form| *form != own).find_map(|form| {
                block.fitting.set(Some(form));
                Some(self.read(tree, variant)).filter(|(sheet, reading)| !is_misfit(sheet, reading, leaf))
            });
            match better {
                Some(better) => (sheet, reading) = better,
                None => block.fitting.set(before),
            }
        }
        let is_made_up = |leaf: usize| sheet.made_up.iter().any(|(own, ..)| *own == leaf);
        reading.faults.retain(|fault| {
            !matches!(fault.problem, Problem::WrongShape { .. }) || !sheet.leaves_in(fault.at.clone()).any(is_made_up)
        });
        (sheet, reading)
    }

    fn read(&self, tree: &Tree, variant: &mut Variant) -> (Sheet, Reading) {
        let sheet = Sheet::of(tree, variant);
        self.spent.update(|spent| spent + sheet.text.len() + tree.forks.len());
        let document = Document::new(&sheet.text, &sheet.fillings);
        let mut reading = self.format.filter(|_| !sheet.is_cut).map(|it| whole::read(it, document)).unwrap_or_default();
        let Reading { faults, parts, .. } = &mut reading;
        faults.retain(|fault| {
            let is_block = |leaf: usize| matches!(tree.leaves[leaf].content, Content::Block(_));
            match (&fault.problem, fault.part) {
                (_, Some(part)) => !sheet.leaves_in(parts[part].range.clone()).any(is_block),
                (problem, _) => !self.may_be_fragment || !problem.needs_whole(),
            }
        });
        for mut joined in self.joints(tree, &sheet, &reading) {
            // The joint is the cause of what the consumer finds on its line, or on the next.
            let line = document.content(joined.at.start);
            let meets = |range: &Range<usize>| range.start <= line.end && line.start <= range.end;
            reading.faults.retain(|fault| {
                let is_effect = !matches!(fault.problem, Problem::Joined(_))
                    && (meets(&fault.at) || fault.is_refusal && fault.other.as_ref().is_some_and(meets));
                joined.is_refusal |= is_effect && fault.is_refusal;
                !is_effect
            });
            reading.faults.push(joined);
        }
        (sheet, reading)
    }

    fn joints(&self, tree: &Tree, sheet: &Sheet, reading: &Reading) -> Vec<Fault> {
        let (text, mut found) = (&sheet.text, Vec::from_iter(self.late_shebang(tree, sheet)));
        let document = Document::new(text, &sheet.fillings);
        let ends = sheet.runs.iter().skip(1).map(|(start, _)| *start).chain([text.len()]);
        // Where the text of the line in hand starts, and the leaf that wrote the last of it.
        let mut line: Option<(usize, usize)> = None;
        for (&(start, origin), end) in sheet.runs.iter().zip(ends) {
            let own = &text[start..end];
            let shown = own.trim_start_matches([' ', '\t']);
            let at = end - shown.len();
            if let Some((line_start, last)) = line.filter(|_| !shown.is_empty() && !shown.starts_with('\n'))
                && last != origin.leaf
                && let Some(was_apart) = self.gap(tree, last, origin.leaf)
            {
                let part = reading.parts.iter().position(|part| part.range.contains(&at));
                let style = part.map_or(self.format, |part| reading.parts[part].format).and_then(Lines::of);
                let indent = |at| self.source_indent(tree, sheet, at);
                let joint =
                    style.and_then(|it| whole::joint(it, document, start, was_apart, indent(at) == indent(line_start)));
                found.extend(joint.map(|joint| {
                    let before = text[..start].trim_ascii_end().len();
                    let other = Some(text.floor_char_boundary(before - 1)..before);
                    Fault { other, part, ..Fault::new(Problem::Joined(joint), at..document.content(at).end.min(end)) }
                }));
            }
            let tail = own.rfind('\n').map(|at| &own[at + 1..]);
            let shown = tail.unwrap_or(own).trim_start_matches([' ', '\t']);
            line = match line.filter(|_| tail.is_none()) {
                earlier if shown.is_empty() => earlier,
                Some((line_start, _)) => Some((line_start, origin.leaf)),
                None => Some((end - shown.len(), origin.leaf)),
            };
        }
        found
    }

    /// Whether the template has a line break between two leaves. `None` if it has nothing at all there.
    fn gap(&self, tree: &Tree, before: usize, after: usize) -> Option<bool> {
        let lifted =
            |leaf, other| self.own_call(tree, leaf, other).map_or(tree.leaves[leaf].at, |it| tree.calls[it].tag);
        let (before, after): (Location, Location) = (lifted(before, after), lifted(after, before));
        let source = self.render.file(after.file).text();
        let (end, start) = (before.span.range().end, after.span.range().start);
        match source.get(end..start).filter(|_| before.file == after.file) {
            Some("") => None,
            Some(gap) => Some(gap.contains('\n')),
            // A loop starts again.
            None => source.get(..start)?.trim_end_matches([' ', '\t']).ends_with('\n').then_some(true),
        }
    }

    /// The kernel takes `#!` only as a file's first two bytes.
    fn late_shebang(&self, tree: &Tree, sheet: &Sheet) -> Option<Fault> {
        let text = &sheet.text;
        let at = text.len() - text.trim_ascii_start().len();
        let is_late = at > 0 && text[at..].starts_with("#!/") && !self.may_be_fragment;
        // Blank lines that no tag leaves are as the author wrote them, for a file that may never be run by its name.
        let has_tag = |leaf: usize| {
            tree.leaves[leaf].at.span.start > 0 && self.render.site.template == Some(tree.leaves[leaf].at.file)
        };
        (is_late && has_tag(sheet.origin(at)?.leaf))
            .then(|| Fault::new(Problem::Joined(Joint::Shebang), at..at + "#!".len()))
    }
}

/// Whether a fault lies in a block, or clashes with it. The items of a made-up list may be of any shape.
fn is_misfit(sheet: &Sheet, reading: &Reading, leaf: usize) -> bool {
    let is_list = sheet.made_up.iter().any(|(own, form, _)| (*own, *form) == (leaf, Form::List));
    let faults = reading
        .faults
        .iter()
        .filter(|it| !is_list || !matches!(it.problem, Problem::WrongShape { found: "a map", .. }));
    let mut places = faults.flat_map(|fault| [&fault.at].into_iter().chain(&fault.other));
    places.any(|place| sheet.leaves_in(place.clone()).any(|own| own == leaf))
}
