//! A pattern for a file's name or for the end of its path, in which a star stands for anything.

use memchr::memmem::FinderRev;

use super::Verdict;

pub struct Pattern {
    pub verdict: Verdict,
    is_for_path: bool,
    /// What follows the last star.
    end: &'static [u8],
    /// The `tail` of that, and which of its bits count.
    tail: (u64, u64),
    /// The parts before that, from the last to the first.
    parts: Vec<FinderRev<'static>>,
}

/// The last eight bytes.
pub fn tail(text: &[u8]) -> u64 {
    text[text.len().saturating_sub(8)..].iter().fold(0, |tail, byte| tail << 8 | u64::from(*byte))
}

impl Pattern {
    pub fn new(text: &'static str, verdict: Verdict) -> Self {
        let mut parts = text.rsplit('*');
        let end = parts.next().unwrap_or_default().as_bytes();
        Self {
            verdict,
            is_for_path: text.starts_with('/'),
            end,
            tail: (tail(end), tail(&[u8::MAX; 8][..end.len().min(8)])),
            parts: parts.map(FinderRev::new).collect(),
        }
    }

    /// A quick look that rules out nearly all.
    #[inline]
    pub fn may_match(&self, tail_of_path: u64) -> bool {
        tail_of_path & self.tail.1 == self.tail.0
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
