//! `--diff`: a unified diff to read. Its secrets are masked, so it is not one to apply.

use std::time::Duration;

use renderlint_analysis::mask_secrets;
use similar::{ChangeTag, TextDiff};

use super::terminal::{Page, Style};

/// After this, the diff stays right but may not be the shortest.
const PATIENCE: Duration = Duration::from_secs(1);

pub fn render(page: &mut Page, path: &str, old: &str, new: &str) {
    let diff = TextDiff::configure().timeout(PATIENCE).diff_lines(old, new);
    let masked = [old, new].map(mask_secrets);
    let [old_lines, new_lines] = [0, 1].map(|side| similar::DiffableStr::tokenize_lines(masked[side].as_str()));
    let shows_returns = old.contains('\r') != new.contains('\r');
    page.line(format_args!("--- {path}"));
    page.line(format_args!("+++ {path}"));
    for hunk in diff.unified_diff().context_radius(2).iter_hunks() {
        page.styled(Style::Cyan, hunk.header(), "");
        for change in hunk.iter_changes() {
            let line =
                change.old_index().map(|index| old_lines[index]).or(change.new_index().map(|index| new_lines[index]));
            let line = line.unwrap_or("").trim_end_matches(|c| c == '\n' || c == '\r' && !shows_returns);
            let style = match change.tag() {
                ChangeTag::Equal => Style::Plain,
                ChangeTag::Delete => Style::Red,
                ChangeTag::Insert => Style::Green,
            };
            page.styled(style, format_args!("{}{line}", change.tag()), "");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changed_lines_and_their_neighbours_are_masked() {
        let mut page = Page::default();
        render(&mut page, "a.j2", "token: abc\r\n::x\r\npw: old\r\n", "token: abc\r\n::x\r\npw: newer\r\n");
        assert_eq!(page.into_text(), "--- a.j2\n+++ a.j2\n@@ -1,3 +1,3 @@\n token: ***\n ∶∶x\n-pw: ***\n+pw: *****\n");
    }
}
