//! Lines a scalar's decoded text up with the way it is written.

use super::{Scalar, Style};
use crate::Span;

/// The anchors of a `Source` for the scalar at `span`.
pub(super) fn align(scalar: &Scalar, span: Span, file_text: &str) -> Vec<(u32, u32)> {
    let quote = u32::from(matches!(scalar.style, Style::Single | Style::Double));
    let start = span.start + quote;
    let mut walk = Walk {
        decoded: scalar.text.as_bytes(),
        file: file_text.as_bytes(),
        in_decoded: 0,
        in_file: start as usize,
        anchors: vec![(0, start)],
    };
    if file_text.get(start as usize..span.end.saturating_sub(quote) as usize) != Some(&scalar.text) {
        if quote == 0 {
            // A block scalar's leading empty lines lie before its span.
            scalar.text.bytes().take_while(|&byte| byte == b'\n').for_each(|_| walk.advance(1, 0));
        }
        while walk.in_decoded < walk.decoded.len() && walk.in_file < walk.file.len() {
            walk.step(scalar.style);
        }
    }
    walk.anchors
}

struct Walk<'a> {
    decoded: &'a [u8],
    file: &'a [u8],
    in_decoded: usize,
    in_file: usize,
    anchors: Vec<(u32, u32)>,
}

impl Walk<'_> {
    fn step(&mut self, style: Style) {
        let decoded = &self.decoded[self.in_decoded..];
        let written = &self.file[self.in_file..];
        match (style, written) {
            (Style::Single, [b'\'', ..]) => self.advance(1, 2),
            (Style::Double, [b'\\', b'\r' | b'\n', ..]) => {
                let gap = leading_space(&written[1..]);
                self.advance(0, 1);
                self.cross(line_ends(gap).count() - 1, gap);
            }
            (Style::Double, [b'\\', letter, ..]) => {
                let width = (decoded[0].leading_ones() as usize).max(1);
                let escape = match letter {
                    b'x' => 4,
                    // A surrogate pair, as JSON writes it.
                    b'u' if width == 4 => 12,
                    b'u' => 6,
                    b'U' => 10,
                    _ => 2,
                };
                self.advance(width, escape);
            }
            (Style::Literal | Style::Folded, _) if decoded[0].is_ascii_whitespace() => {
                self.cross(leading_space(decoded).len(), leading_space(written));
            }
            (_, [first, ..]) if first.is_ascii_whitespace() => {
                let gap = leading_space(written);
                match line_ends(gap).count() {
                    0 => self.advance(gap.len(), gap.len()),
                    breaks => self.cross((breaks - 1).max(1), gap),
                }
            }
            _ => self.advance(1, 1),
        }
    }

    /// Steps over the white space `gap`, which decodes to `length` bytes.
    fn cross(&mut self, length: usize, gap: &[u8]) {
        let (decoded_start, gap_start) = (self.in_decoded, self.in_file);
        let decoded = self.decoded.get(decoded_start..decoded_start + length).unwrap_or_default();
        let mut written_ends = line_ends(gap);
        // The part of a line's indentation that is content lies at the gap's end.
        let mut indentation = 0;
        for end in line_ends(decoded) {
            indentation = length - end;
            self.jump(decoded_start + end, written_ends.next().map_or(self.in_file, |end| gap_start + end));
        }
        if decoded_start + length < self.decoded.len() {
            let indentation = indentation.min(gap.len());
            self.jump(decoded_start + length - indentation, gap_start + gap.len() - indentation);
        }
        (self.in_decoded, self.in_file) = (decoded_start + length, gap_start + gap.len());
    }

    fn advance(&mut self, decoded: usize, written: usize) {
        self.jump(self.in_decoded + decoded, self.in_file + written);
    }

    fn jump(&mut self, in_decoded: usize, in_file: usize) {
        if in_decoded + self.in_file != in_file + self.in_decoded {
            self.anchors.push((in_decoded as u32, in_file as u32));
        }
        (self.in_decoded, self.in_file) = (in_decoded, in_file);
    }
}

fn leading_space(text: &[u8]) -> &[u8] {
    &text[..text.len() - text.trim_ascii_start().len()]
}

/// The offset after each line break.
fn line_ends(text: &[u8]) -> impl Iterator<Item = usize> {
    (1..=text.len()).filter(|&end| text[end - 1] == b'\n' || (text[end - 1] == b'\r' && text.get(end) != Some(&b'\n')))
}
