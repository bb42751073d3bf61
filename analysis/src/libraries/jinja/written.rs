//! What a mention of a name is, in a file that may be of any kind and that nothing need have parsed.

use memchr::memmem;

use crate::File;
use crate::paths::has_extension;

/// A tag that opens further back is taken to be closed.
const TAG_BYTES: usize = 4000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mention {
    /// In a Jinja tag.
    Code,
    /// In a comment, or in a manual.
    Prose,
    /// Before a colon.
    Key,
    Other,
}

/// That of the `length` bytes at `offset`.
pub(crate) fn mention(file: &File, offset: usize, length: usize) -> Mention {
    let (before, after) = (&file.text()[..offset], &file.text()[offset + length..]);
    let near = &before.as_bytes()[offset.saturating_sub(TAG_BYTES)..];
    let is_inside = |open: &str, close: &str| {
        memmem::rfind(near, open.as_bytes()).is_some_and(|at| memmem::find(&near[at..], close.as_bytes()).is_none())
    };
    let line = before.rsplit('\n').next().unwrap_or_default();
    if has_extension(file.path(), &["adoc", "md", "rst"]) || is_inside("{#", "#}") {
        Mention::Prose
    } else if is_inside("{{", "}}") || is_inside("{%", "%}") {
        Mention::Code
    } else if line.trim_start().starts_with('#') {
        Mention::Prose
    } else if after
        .trim_start_matches(['"', '\''])
        .strip_prefix(':')
        .is_some_and(|rest| rest.starts_with(char::is_whitespace))
    {
        Mention::Key
    } else {
        Mention::Other
    }
}
