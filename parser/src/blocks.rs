//! Builds nested blocks from a flat run of tags, so that one misplaced tag gives one error.

use crate::ast::{Block, Stmt, SyntaxError};
use crate::{MAX_ERRORS, MAX_NESTING, Span};

/// What a dialect remembers of an opening tag until its block ends.
pub(crate) trait Head {
    /// How much deeper the body lies in the tree.
    fn levels(&self) -> usize;

    /// Adds the finished statement to `parent`. `whole` runs from the opening `tag` to the block's end.
    fn finish(self, body: Block, tag: Span, whole: Span, parent: &mut Block);
}

pub(crate) struct Open<H> {
    pub head: H,
    /// The statements since the opening tag, or since a clause took them.
    pub body: Block,
    /// The name of the tag that ends it.
    pub closer: &'static str,
    tag: Span,
    depth: usize,
    /// An error has been given that would explain a missing end.
    excused: bool,
}

pub(crate) struct Blocks<H> {
    root: Block,
    open: Vec<Open<H>>,
    errors: Vec<SyntaxError>,
    /// How many end tags may turn up without a block because of errors already given.
    orphans: usize,
    stopped: bool,
}

impl<H: Head> Blocks<H> {
    pub(crate) fn new() -> Self {
        Self { root: Block::new(), open: Vec::new(), errors: Vec::new(), orphans: 0, stopped: false }
    }

    /// A limit was passed, and the rest of the template is to be left unread.
    pub(crate) fn stopped(&self) -> bool {
        self.stopped
    }

    pub(crate) fn push(&mut self, statement: Stmt) {
        self.body().push(statement);
    }

    pub(crate) fn report(&mut self, error: SyntaxError) {
        if error.is_too_large() {
            self.stop(error);
        } else if self.errors.len() < MAX_ERRORS {
            self.errors.push(error);
        } else {
            self.stop(SyntaxError::past_limit(error.span, format!("more than {MAX_ERRORS} tags are broken")));
        }
    }

    /// Reports a tag that could have been meant to open or to end any block.
    pub(crate) fn report_unknown(&mut self, error: SyntaxError) {
        self.report(error);
        self.orphans += 1;
        self.excuse_innermost();
    }

    /// A `broken` tag has its error already.
    pub(crate) fn open(&mut self, head: H, closer: &'static str, tag: Span, broken: bool) {
        let depth = self.open.last().map_or(0, |outer| outer.depth) + head.levels();
        if depth > MAX_NESTING {
            return self.stop(SyntaxError::too_deep(tag));
        }
        self.open.push(Open { head, body: Block::new(), closer, tag, depth, excused: broken });
    }

    /// The block that a clause such as `else` belongs to. Blocks left open inside it end here.
    pub(crate) fn clause(&mut self, name: &str, tag: Span, fits: impl Fn(&Open<H>) -> bool) -> Option<&mut Open<H>> {
        if !self.unwind(tag, fits) {
            if self.orphans == 0 {
                self.report(self.stray(name, tag));
            }
            return None;
        }
        self.open.last_mut()
    }

    /// Ends the innermost block whose closer is `name`, after showing it to `check`.
    pub(crate) fn close(&mut self, name: &str, tag: Span, check: impl FnOnce(&Open<H>) -> Option<SyntaxError>) {
        if self.unwind(tag, |open| open.closer == name) {
            if let Some(error) = self.open.last().and_then(check) {
                self.report(error);
            }
            self.end_innermost(tag);
        } else {
            self.stray_end(self.stray(name, tag));
        }
    }

    /// The body, and the errors in the order of the text. `end` is where the text ends.
    pub(crate) fn finish(mut self, end: Span) -> (Block, Vec<SyntaxError>) {
        self.abandon(0, end);
        self.errors.sort_by_key(|error| error.span.start);
        self.root.shrink_to_fit();
        (self.root, self.errors)
    }

    fn body(&mut self) -> &mut Block {
        self.open.last_mut().map_or(&mut self.root, |open| &mut open.body)
    }

    fn stop(&mut self, error: SyntaxError) {
        if !std::mem::replace(&mut self.stopped, true) {
            self.errors.push(error);
        }
    }

    /// Reports an end tag that fits no open block, unless an earlier error explains it.
    pub(crate) fn stray_end(&mut self, error: SyntaxError) {
        match self.orphans.checked_sub(1) {
            Some(fewer) => self.orphans = fewer,
            None => {
                self.report(error);
                self.excuse_innermost();
            }
        }
    }

    fn stray(&self, name: &str, tag: Span) -> SyntaxError {
        let message = match self.open.last() {
            Some(open) => format!("expected `{}`, found `{name}`", open.closer),
            None => format!("`{name}` belongs to no open block"),
        };
        SyntaxError::new(tag, message)
    }

    fn excuse_innermost(&mut self) {
        if let Some(open) = self.open.last_mut() {
            open.excused = true;
        }
    }

    /// Makes the nearest block that fits the innermost, if there is one.
    fn unwind(&mut self, at: Span, fits: impl Fn(&Open<H>) -> bool) -> bool {
        self.open.iter().rposition(fits).map(|index| self.abandon(index + 1, at)).is_some()
    }

    fn abandon(&mut self, keep: usize, at: Span) {
        while let Some(open) = self.open[keep..].last() {
            if !open.excused && !self.stopped {
                self.report(SyntaxError::new(open.tag, format!("this block has no `{}`", open.closer)));
            }
            self.orphans += 1;
            self.end_innermost(Span { start: at.start, end: at.start });
        }
    }

    fn end_innermost(&mut self, end: Span) {
        if let Some(Open { head, mut body, tag, .. }) = self.open.pop() {
            // Trees are kept for the whole run, and most blocks are short.
            body.shrink_to_fit();
            head.finish(body, tag, tag.to(end), self.body());
        }
    }
}
