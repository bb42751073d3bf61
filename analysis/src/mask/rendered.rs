//! Shows a few lines of output. They are the template's own text, so they are masked as its source is.

use super::{ELISION, Mask, REACH, elided};
use crate::formats::HoleId;
use crate::value::Value;

/// Each mark becomes a made-up word, and the indentation that all lines share is left out. A line comes in two parts,
/// each of which may start with a key.
pub(crate) fn rendered(lines: &[[String; 2]]) -> Vec<String> {
    let indent = |[line, _]: &[String; 2]| line.len() - line.trim_start_matches(' ').len();
    let shared = lines.iter().map(indent).min().unwrap_or(0);
    let shown = |line: &str| {
        let (mut text, mut public) = (String::new(), Vec::new());
        for c in line.trim_ascii_end().chars() {
            match HoleId::of(c) {
                Some(_) => {
                    public.push(text.len()..text.len() + Value::MADE_UP_TEXT.len());
                    text += Value::MADE_UP_TEXT;
                }
                None => text.push(c),
            }
        }
        let (hidden, end) = (Mask { text: &text, public }.hidden(0..text.len()), text.floor_char_boundary(REACH));
        elided(&text, 0..end, &hidden) + if end < text.len() { ELISION } else { "" }
    };
    lines.iter().map(|[start, end]| shown(&start[shared..]) + &shown(end)).collect()
}
