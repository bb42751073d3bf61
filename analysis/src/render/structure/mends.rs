//! Small edits for a fault. One is offered only if all variants have been read again with it, and none got worse.

use std::ops::Range;

use super::places::Blame;
use super::search::{Found, Outcome, Search};
use crate::formats::whole::{Document, Joint, Problem};
use crate::layout::variants::{Content, Lean, Origin, Patch, Tree, Variant};
use crate::{Edit, Location, Span};

/// How far a line is moved to meet the column of another.
const MAX_SHIFT: usize = 4;
/// What closes a tag and drops the line break after it, whatever the engine's options.
const TRIMMING_CLOSERS: [&str; 4] = ["-}}", "-%>", "-]]", "~}"];

#[derive(Default)]
pub(super) struct Mend {
    pub title: String,
    pub edits: Vec<Edit>,
    patches: Vec<Patch>,
}

impl Mend {
    fn titled(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    fn edit(mut self, file: Location, range: Range<usize>, text: &str, patch: Patch) -> Self {
        self.edits
            .push(Edit { at: Location { span: Span::new(range.start, range.end), ..file }, text: text.to_owned() });
        self.patches.push(patch);
        self
    }
}

impl Search<'_> {
    /// With the tree that it gives, and what is found in that. `known` are the faults so far.
    pub fn mended(&self, tree: &Tree, found: &Found, known: &[Found]) -> Option<(Mend, Tree, Outcome)> {
        let blame = self.blame(tree, &found.sheet, &found.fault)?;
        self.mends(tree, found, &blame).into_iter().find_map(|mend| {
            let patched = tree.patched(&mend.patches);
            (!self.shows(&patched, &found.picks, found.id)).then_some(())?;
            let after = self.run(&patched);
            // A wrong column moves a fault rather than uncovering one.
            let was_hidden = |new: &Found| {
                let variant = Variant::with(tree, &new.picks, Lean::Usual);
                !matches!(found.fault.problem, Problem::Indent | Problem::Syntax | Problem::SecondKey)
                    && (new.id.1, new.id.2) != (found.id.1, found.id.2)
                    && variant.is_some_and(|mut it| {
                        let (sheet, reading) = self.examine(tree, &mut it);
                        reading
                            .faults
                            .iter()
                            .filter(|it| it.at.start < new.fault.at.start)
                            .any(|it| self.blame(tree, &sheet, it).is_some_and(|it| it.id == found.id))
                    })
            };
            let is_older =
                |new: &Found| new.id != found.id && (known.iter().any(|it| it.id == new.id) || was_hidden(new));
            let is_cure =
                after.found.iter().all(is_older) && (!after.found.is_empty() || after.read.contains(&found.part));
            is_cure.then_some((mend, patched, after))
        })
    }

    fn mends(&self, tree: &Tree, found: &Found, blame: &Blame) -> Vec<Mend> {
        let replaced = |(range, text): &(Range<usize>, String)| {
            let title = match (&found.fault.problem, text.trim()) {
                (Problem::Tab, _) => "Indent with spaces".to_owned(),
                (Problem::UnknownField { .. }, name) => format!("Change to `{name}`"),
                (_, "") => format!("Remove the `{}`", found.sheet.text.get(range.clone())?.trim()),
                (_, sign) => format!("Add the `{sign}`"),
            };
            self.replaced(tree, found, Mend::titled(title), range.clone(), text)
        };
        match found.fault.problem {
            Problem::Joined(Joint::Shebang) => Vec::from_iter(self.trimmed(tree, found)),
            Problem::Joined(_) => self.parted(tree, blame),
            Problem::Indent if let Some(call) = blame.call => self.rewidened(tree, found, blame, call),
            Problem::Indent => {
                self.unindented_tags(tree, found, blame).into_iter().chain(self.shifted(tree, found, blame)).collect()
            }
            _ => found.fault.cures.iter().filter_map(replaced).collect(),
        }
    }

    /// The mend with a part of the output replaced, if that is the template's own text, or an insertion right after it.
    fn replaced(&self, tree: &Tree, found: &Found, mend: Mend, range: Range<usize>, text: &str) -> Option<Mend> {
        let sheet = &found.sheet;
        let before = sheet.origin(range.start.saturating_sub(1)).filter(|_| range.is_empty());
        let before = before.map(|origin| Origin { offset: origin.offset + 1, ..origin });
        let origin = before.filter(|it| matches!(tree.leaves[it.leaf].content, Content::Text(_)));
        self.in_literal(tree, mend, origin.or_else(|| sheet.origin(range.start))?, range.len(), text)
    }

    fn in_literal(&self, tree: &Tree, mend: Mend, origin: Origin, length: usize, text: &str) -> Option<Mend> {
        let (leaf, start) = (&tree.leaves[origin.leaf], self.position(tree, origin)?);
        let (Content::Text(own), range) = (&leaf.content, origin.offset..origin.offset + length) else { return None };
        let source = self.render.file(leaf.at.file).text();
        // Inside a string of a host's file, an edit would need that string's escapes.
        let is_plain = self.render.source(leaf.at).replace("\r\n", "\n").lines().count() == own.lines().count()
            && (leaf.call.is_some() || self.render.site.template.is_some() || !text.contains(['"', '\'', '\\', '\n']));
        (is_plain && own.get(range.clone()) == Some(source.get(start..start + length)?)).then_some(())?;
        let written = if source.contains("\r\n") { text.replace('\n', "\r\n") } else { text.to_owned() };
        Some(mend.edit(
            leaf.at,
            start..start + length,
            &written,
            Patch::Text { literal: leaf.at, range, text: text.to_owned() },
        ))
    }

    /// Takes the trim mark off a tag at the joint, or adds the line break that the engine drops after a block's tag.
    fn parted(&self, tree: &Tree, blame: &Blame) -> Vec<Mend> {
        let literal = |leaf: usize| match &tree.leaves[leaf] {
            own if let Content::Text(text) = &own.content => {
                let (source, range) = (self.render.file(own.at.file).text(), own.at.span.range());
                Some((own.at, text.len(), source.get(..range.start)?, source.get(range.end..)?))
            }
            _ => None,
        };
        let restored =
            |literal, at: usize, blanks: &str| Patch::Text { literal, range: at..at, text: blanks.replace('\r', "") };
        let untrimmed = || Mend::titled("Remove the trim mark");
        let after_closer = literal(blame.leaf).and_then(|(at, _, before, _)| {
            let code = before.trim_ascii_end();
            let mark = code.len() - TRIMMING_CLOSERS.iter().find(|closer| code.ends_with(**closer))?.len();
            Some(untrimmed().edit(at, mark..mark + 1, "", restored(at, 0, &before[code.len()..])))
        });
        let before_opener = blame.other.and_then(literal).and_then(|(at, length, _, after)| {
            let blanks = &after[..after.len() - after.trim_ascii_start().len()];
            let code = &after[blanks.len()..];
            let mark = at.span.range().end + blanks.len() + "{{".len();
            ["{{-", "{%-", "[[-"].iter().any(|opener| code.starts_with(opener)).then_some(())?;
            Some(untrimmed().edit(at, mark..mark + 1, "", restored(at, length, blanks)))
        });
        let after_block =
            literal(blame.leaf).filter(|(_, _, before, _)| before.trim_end_matches(['\r', '\n']).ends_with(" %}"));
        let after_block = after_block.and_then(|_| {
            let mend = Mend::titled("Add the line break that the engine drops after the tag");
            self.in_literal(tree, mend, Origin { leaf: blame.leaf, offset: 0 }, 0, "\n")
        });
        [after_closer, before_opener, after_block].into_iter().flatten().collect()
    }

    /// Makes each tag before `#!` drop the white space after it.
    fn trimmed(&self, tree: &Tree, found: &Found) -> Option<Mend> {
        let mut leaves = found.sheet.leaves_in(0..found.fault.at.end).map(|leaf| &tree.leaves[leaf]);
        leaves.try_fold(Mend::titled("Trim the white space after the tags"), |mend, leaf| {
            let Content::Text(text) = &leaf.content else { return None };
            let (start, blanks) = (leaf.at.span.range().start, text.len() - text.trim_ascii_start().len());
            if blanks == 0 {
                return Some(mend);
            }
            let before = self.render.file(leaf.at.file).text().get(..start)?;
            [" }}", " %}", " %>"].iter().any(|closer| before.ends_with(closer)).then_some(())?;
            let patch = Patch::Text { literal: leaf.at, range: 0..blanks, text: String::new() };
            Some(mend.edit(leaf.at, start - 2..start - 2, "-", patch))
        })
    }

    /// How far the blamed line is from the columns of the lines around it, nearest first.
    fn shifts(found: &Found, blame: &Blame) -> Vec<isize> {
        let document = Document::new(&found.sheet.text, &[]);
        let column = |line: Range<usize>| document.column(line.start);
        let (own, mut least) = (column(document.content(blame.range.start)), usize::MAX);
        let beside =
            [&found.fault.at].into_iter().chain(&found.fault.other).map(|it| column(document.content(it.start)));
        let open = document.lines_before(blame.range.start).map(column).filter(|&it| {
            let is_outer = it < least;
            least = least.min(it);
            is_outer
        });
        let shifts = beside.chain(open).map(|column| column as isize - own as isize);
        let mut shifts = Vec::from_iter(shifts.filter(|shift| (1..=MAX_SHIFT).contains(&shift.unsigned_abs())));
        shifts.sort_by_key(|shift| (shift.abs(), -shift));
        shifts.dedup();
        shifts
    }

    fn rewidened(&self, tree: &Tree, found: &Found, blame: &Blame, call: usize) -> Vec<Mend> {
        let Some(indent) = tree.calls[call].indent else { return Vec::new() };
        let digits = indent.width.to_string();
        let source = self.render.source(indent.at).trim_end_matches([' ', ')']);
        let Some(before) = source.strip_suffix(&digits).filter(|it| it.ends_with([' ', '('])) else {
            return Vec::new();
        };
        let start = indent.at.span.range().start + before.len();
        let widths = Self::shifts(found, blame).into_iter().filter_map(|shift| indent.width.checked_add_signed(shift));
        let mend = |width: usize| {
            let (mend, patch) = (Mend::titled(format!("Indent by {width}")), Patch::Width { call: indent.at, width });
            mend.edit(indent.at, start..start + digits.len(), &width.to_string(), patch)
        };
        widths.map(mend).collect()
    }

    /// Moves the blamed line, with the lines after it in its literal that are no further left.
    fn shifted(&self, tree: &Tree, found: &Found, blame: &Blame) -> Vec<Mend> {
        let (Content::Text(text), Some(origin)) =
            (&tree.leaves[blame.leaf].content, found.sheet.origin(blame.range.start))
        else {
            return Vec::new();
        };
        let literal = Document::new(text, &[]);
        let lines = std::iter::successors(Some(literal.line(origin.offset)), |line| {
            (line.end < text.len()).then(|| literal.line(line.end + 1))
        });
        let indent = |line: &Range<usize>| literal.content(line.start).start - line.start;
        let mut lines = Vec::from_iter(lines.filter(|line| !literal.content(line.start).is_empty()));
        let own = lines.first().map_or(0, indent);
        let mend = |shift: isize| {
            // An arm is moved as a whole. In other text, the next line that is no deeper is right as it is.
            let is_arm = blame.other.is_some_and(|other| tree.leaves[other].within != tree.leaves[blame.leaf].within);
            let end = lines.iter().skip(1).position(|line| indent(line) < own + usize::from(!is_arm));
            lines.truncate(end.map_or(usize::MAX, |end| end + 1));
            let title = format!("Indent by {} {}", shift.abs(), if shift > 0 { "more" } else { "less" });
            lines.iter().try_fold(Mend::titled(title), |mend, line| {
                let (origin, spaces) =
                    (Origin { offset: line.start, ..origin }, " ".repeat(shift.max(0).unsigned_abs()));
                let dropped = Some(shift.min(0).unsigned_abs()).filter(|dropped| *dropped <= indent(line))?;
                self.in_literal(tree, mend, origin, dropped, &spaces)
            })
        };
        Self::shifts(found, blame).into_iter().filter_map(mend).collect()
    }

    /// The spaces before a block's tag stay in the output, where they indent the next line once more.
    fn unindented_tags(&self, tree: &Tree, found: &Found, blame: &Blame) -> Option<Mend> {
        let tail = |leaf: usize| {
            let Content::Text(text) = &tree.leaves[leaf].content else { return None };
            let (kept, at) = (text.trim_end_matches(' '), tree.leaves[leaf].at);
            let is_before_tag = self.render.file(at.file).text().get(at.span.range().end..)?.starts_with("{%");
            let is_tail = is_before_tag && kept.len() < text.len() && (kept.is_empty() || kept.ends_with('\n'));
            is_tail.then(|| (Origin { leaf, offset: kept.len() }, text.len() - kept.len()))
        };
        let line = Document::new(&found.sheet.text, &[]).line(blame.range.start);
        let on_line = Vec::from_iter(found.sheet.leaves_in(line.start..blame.range.start));
        on_line.iter().find(|leaf| tail(**leaf).is_some())?;
        let fork = |leaf: usize| tree.leaves[leaf].within.map(|pick| pick.fork);
        let is_in_fork = |leaf: usize| fork(leaf).is_some() && fork(leaf) == fork(blame.leaf);
        let leaves = (0..tree.leaves.len()).filter(|leaf| on_line.contains(leaf) || is_in_fork(*leaf));
        let mut tails = Vec::from_iter(leaves.filter_map(tail));
        tails.sort_by_key(|(origin, _)| tree.leaves[origin.leaf].at);
        tails.dedup_by_key(|(origin, _)| tree.leaves[origin.leaf].at);
        let mend = Mend::titled("Move the tags to the start of their lines");
        tails.into_iter().try_fold(mend, |mend, (origin, length)| self.in_literal(tree, mend, origin, length, ""))
    }
}
