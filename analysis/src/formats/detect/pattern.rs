//! A pattern for a file's name or for the end of its path, in which a star stands for anything.

use memchr::memmem::FinderRev;

use super::Verdict;

pub struct Pattern {
    pub verdict: Verdict,
    is_for_path: bool,
    /// What follows the last star.
    end: &'static [u8],
    /// The parts before that, from the last to the first.
    parts: Vec<FinderRev<'static>>,
}

impl Pattern {
    pub fn new(text: &'static str, verdict: Verdict) -> Self {
        let mut parts = text.rsplit('*');
        let end = parts.next().unwrap_or_default().as_bytes();
        Self { verdict, is_for_path: text.starts_with('/'), end, parts: parts.map(FinderRev::new).collect() }
    }

    /// A quick look that rules out nearly all.
    #[inline]
    pub fn may_match(&self, name: &str) -> bool {
        self.end.iter().rev().zip(name.bytes().rev()).take(3).all(|(own, other)| *own == other)
    }

    pub fn matches(&self, path: &str, name: &str) -> bool {
        let text = if self.is_for_path { path } else { name }.as_bytes();
        let Some(mut rest) = text.strip_suffix(self.end) else { return false };
        for (index, part) in self.parts.iter().enumerate() {
            if !self.is_for_path && index + 1 == self.parts.len() {
                return rest.starts_with(part.needle());
            }
            let Some(at) = part.rfind(rest) else { return false };
            rest = &rest[..at];
        }
        self.is_for_path || rest.is_empty()
    }
}
