//! One reader for every syntax of quoted strings.

use super::{ENDS_EARLY, JOINS_LINES, OPEN_QUOTE, REFUSES, Read, is_name_char, run_len};

/// If the text starts with an expansion: its length, and what it reads as.
pub type Expansion = for<'t> fn(&'t str) -> Option<Read<(usize, &'t str)>>;

#[derive(Clone, Copy)]
pub struct Quoting {
    pub open: &'static str,
    pub close: &'static str,
    /// Two closing quotes stand for one.
    pub doubled: bool,
    pub multiline: bool,
    pub backslash: Option<Backslash>,
    pub expansion: Option<Expansion>,
    pub refuses: fn(char) -> bool,
}

/// What may follow a backslash.
#[derive(Clone, Copy)]
pub struct Backslash {
    /// Characters that stand for themselves.
    pub literal: &'static str,
    /// Letters with their usual meaning, such as `n`. Also `x`, `u` and `U` before hexadecimal digits, `o` for octal
    /// digits, `D` for surrogate pairs, and a line break that vanishes.
    pub codes: &'static str,
    pub other: Other,
}

/// What becomes of a backslash before any other character.
#[derive(Clone, Copy)]
pub enum Other {
    Kept,
    Dropped,
    Refused,
}

/// A string as far as it could be read.
#[derive(Default)]
pub struct Taken {
    pub text: String,
    /// Of the source, quotes included.
    pub len: usize,
    pub closed: bool,
    pub fault: Option<&'static str>,
}

impl Quoting {
    /// Text outside quotes.
    pub const BARE: Self = Self::new("");

    /// A string on one line, in which nothing is special.
    pub const fn new(quote: &'static str) -> Self {
        let (doubled, multiline) = (false, false);
        Self { open: quote, close: quote, doubled, multiline, backslash: None, expansion: None, refuses: |_| false }
    }

    pub const fn opened_by(self, open: &'static str) -> Self {
        Self { open, ..self }
    }

    pub const fn quoted_by(self, quote: &'static str) -> Self {
        Self { open: quote, close: quote, ..self }
    }

    pub const fn doubled(self) -> Self {
        Self { doubled: true, ..self }
    }

    pub const fn multiline(self) -> Self {
        Self { multiline: true, ..self }
    }

    pub const fn backslash(self, literal: &'static str, codes: &'static str, other: Other) -> Self {
        Self { backslash: Some(Backslash { literal, codes, other }), ..self }
    }

    pub const fn expands(self, expansion: Expansion) -> Self {
        Self { expansion: Some(expansion), ..self }
    }

    pub const fn refuses(self, refuses: fn(char) -> bool) -> Self {
        Self { refuses, ..self }
    }

    /// Reads the string that starts `text`, if one does.
    #[inline]
    pub fn take(&self, text: &str) -> Option<Taken> {
        let opens = text.bytes().next() == self.open.bytes().next() && text.starts_with(self.open);
        (opens || self.open.is_empty()).then(|| self.take_opened(text))
    }

    fn take_opened(&self, text: &str) -> Taken {
        let mut taken = Taken { len: self.open.len(), ..Taken::default() };
        loop {
            self.extend(&mut taken, text, |rest| {
                rest.starts_with(self.close) || (!self.multiline && rest.starts_with('\n'))
            });
            if !text[taken.len..].starts_with(self.close) {
                taken.fault = Some(OPEN_QUOTE);
                return taken;
            }
            taken.len += self.close.len();
            if !(self.doubled && text[taken.len..].starts_with(self.close)) {
                taken.closed = true;
                return taken;
            }
            taken.len += self.close.len();
            taken.text.push_str(self.close);
        }
    }

    /// Reads a token that should be one string of this kind, if it starts as one.
    pub fn whole(&self, token: &str) -> Option<Read<String>> {
        let taken = self.take(token)?;
        let fault = taken.fault.or((!token[taken.len..].trim_ascii().is_empty()).then_some(ENDS_EARLY));
        Some(fault.map_or(Ok(taken.text), Err))
    }

    /// Decodes text that has no quotes around it.
    pub fn decode(&self, text: &str) -> Read<String> {
        let mut taken = Taken::default();
        self.extend(&mut taken, text, |_| false);
        taken.fault.map_or(Ok(taken.text), Err)
    }

    /// Decodes from `taken.len` until `stop` accepts what is left. It goes on past a fault, as a lexer must.
    pub fn extend(&self, taken: &mut Taken, text: &str, stop: impl Fn(&str) -> bool) {
        while let Some(c) = text[taken.len..].chars().next() {
            let rest = &text[taken.len..];
            // No format gives a letter or a digit a meaning here.
            let plain = rest.bytes().take_while(u8::is_ascii_alphanumeric).count();
            if plain > 0 {
                taken.text.push_str(&rest[..plain]);
                taken.len += plain;
                continue;
            }
            if stop(rest) {
                return;
            }
            let step = if let ('\\', Some(backslash)) = (c, &self.backslash) {
                backslash.decode(&rest[1..], &mut taken.text).map(|length| length + 1)
            } else if let Some(expansion) = self.expansion.and_then(|expansion| expansion(rest)) {
                let Ok((length, reads_as)) = expansion else {
                    // Searching again from each later character would take quadratic time.
                    taken.fault = taken.fault.or(expansion.err());
                    taken.len = if self.multiline { text.len() } else { super::line_end(text, taken.len) };
                    continue;
                };
                taken.text.push_str(reads_as);
                Ok(length)
            } else if (self.refuses)(c) {
                Err(REFUSES)
            } else {
                taken.text.push(c);
                Ok(c.len_utf8())
            };
            taken.fault = taken.fault.or(step.err());
            taken.len += step.unwrap_or(c.len_utf8());
        }
    }
}

impl Backslash {
    /// Takes the text after a backslash, and gives how much of it was used.
    fn decode(&self, text: &str, out: &mut String) -> Read<usize> {
        const BAD_ESCAPE: &str = "refuses the backslash as a bad escape";
        let Some(c) = text.chars().next() else {
            out.push('\\');
            return if self.codes.contains('\n') { Err(JOINS_LINES) } else { Ok(0) };
        };
        if self.literal.contains(c) {
            out.push(c);
            return Ok(c.len_utf8());
        }
        if c == '\n' && self.codes.contains(c) {
            return Ok(1);
        }
        if let Some((decoded, length)) = self.code(c, text) {
            out.push(decoded);
            return Ok(length);
        }
        match self.other {
            Other::Refused => return Err(BAD_ESCAPE),
            Other::Kept if c == '\n' => {
                out.push('\\');
                return Ok(0);
            }
            Other::Kept => out.extend(['\\', c]),
            Other::Dropped => out.push(c),
        }
        Ok(c.len_utf8())
    }

    fn code(&self, c: char, text: &str) -> Option<(char, usize)> {
        if c.is_digit(8) && self.codes.contains('o') {
            let length = text.bytes().take(3).take_while(|digit| matches!(digit, b'0'..=b'7')).count();
            return Some((char::from_u32(u32::from_str_radix(&text[..length], 8).ok()?)?, length));
        }
        let hex = |at: usize, digits: usize| {
            let digits = text.get(at..at + digits).filter(|digits| !digits.starts_with('+'))?;
            u32::from_str_radix(digits, 16).ok()
        };
        let (code, length) = match self.codes.contains(c).then_some(c)? {
            'x' => (hex(1, 2)?, 3),
            'U' => (hex(1, 8)?, 9),
            'u' => match (hex(1, 4)?, text.get(5..7), hex(7, 4)) {
                (high @ 0xD800..0xDC00, Some("\\u"), Some(low @ 0xDC00..0xE000)) if self.codes.contains('D') => {
                    (0x1_0000 + ((high - 0xD800) << 10) + (low - 0xDC00), 11)
                }
                (unit, ..) => (unit, 5),
            },
            _ => return Some((CODES.iter().find(|(letter, _)| *letter == c)?.1, 1)),
        };
        Some((char::from_u32(code)?, length))
    }
}

const CODES: [(char, char); 14] = [
    ('n', '\n'),
    ('t', '\t'),
    ('r', '\r'),
    ('0', '\0'),
    ('a', '\x07'),
    ('b', '\x08'),
    ('v', '\x0b'),
    ('f', '\x0c'),
    ('e', '\x1b'),
    ('s', ' '),
    ('N', '\u{85}'),
    ('_', '\u{a0}'),
    ('L', '\u{2028}'),
    ('P', '\u{2029}'),
];

/// `sigil{...}` on one line, which reads as nothing.
pub fn braced(text: &str, sigil: char) -> Option<Read<(usize, &str)>> {
    let braces = text.strip_prefix(sigil).filter(|rest| rest.starts_with('{'))?;
    let last = braces.find(['\n', '}']).filter(|&at| braces[at..].starts_with('}'));
    Some(last.map(|last| (last + 2, "")).ok_or(REFUSES))
}

/// `${name}`, which reads as nothing.
pub fn braced_variable(text: &str) -> Option<Read<(usize, &str)>> {
    braced(text, '$')
}

/// `$name` or `${name}`, which reads as nothing.
pub fn variable(text: &str) -> Option<Read<(usize, &str)>> {
    let name = text.strip_prefix('$')?;
    if name.starts_with(|c: char| is_name_char(c) && !c.is_ascii_digit()) {
        return Some(Ok((1 + run_len(name, is_name_char), "")));
    }
    braced_variable(text)
}

/// As `braced_variable`, but see `meant`.
pub fn braced_reference(text: &str) -> Option<Read<(usize, &str)>> {
    Some(braced_variable(text)?.map(|(length, _)| meant(&text[..length])))
}

/// A name of several words, such as `${LOG_DIR}`, is no accident: it is meant to expand, so it reads as written.
pub fn meant(expansion: &str) -> (usize, &str) {
    (expansion.len(), if expansion.contains(['_', '.']) { expansion } else { "" })
}
