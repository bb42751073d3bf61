//! HCL 1 and its JSON form, which consul-template and Vault read. Strings hold no tags here, keys may be quoted or
//! repeated, and line breaks mean nothing. An object, or each one in a list, becomes a block.

use super::{Attribute, Block, Body};
use crate::ast::{Expr, ExprKind, Name, SyntaxError};
use crate::{Embedding, MAX_NESTING, Source, Span};

type Parsed<T> = Result<T, SyntaxError>;

pub fn parse(text: &str) -> Parsed<Body> {
    let mut reader = Reader::new(text, 0);
    let body = if reader.is_json { reader.object()? } else { reader.items()? };
    if reader.peek().is_some() { Err(reader.expected("a key")) } else { Ok(body) }
}

/// The body of the one block whose brace is at `at`, and where it ends.
pub fn block_at(text: &str, at: usize) -> Parsed<(Body, usize)> {
    let mut reader = Reader::new(text, at);
    Ok((reader.object()?, reader.at))
}

/// For the quoted string or heredoc at `span` of `file_text`, gives `read` its decoded text, mapped back to the file.
pub fn with_source<T>(file_text: &str, span: Span, read: impl FnOnce(Source<'_>) -> T) -> Option<T> {
    let is_quoted = file_text.get(span.range())?.starts_with('"');
    let Decoded { text, anchors } = Reader::new(file_text, span.start as usize).string().ok()??;
    let embedding = if is_quoted { Embedding::Backslashed('"') } else { Embedding::Block };
    Some(read(Source { text: &text, anchors: &anchors, embedding }))
}

#[derive(Default)]
struct Decoded {
    text: String,
    anchors: Vec<(u32, u32)>,
}

impl Decoded {
    fn anchor(&mut self, at: usize) {
        self.anchors.push((self.text.len() as u32, at as u32));
    }
}

struct Reader<'t> {
    text: &'t str,
    at: usize,
    depth: usize,
    is_json: bool,
}

impl<'t> Reader<'t> {
    fn new(text: &'t str, at: usize) -> Self {
        Self { text, at, depth: 0, is_json: text.trim_ascii_start().starts_with('{') }
    }

    fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    fn expected(&self, what: &str) -> SyntaxError {
        let width = self.rest().chars().next().map_or(0, char::len_utf8);
        SyntaxError::new(Span::new(self.at, self.at + width), format!("expected {what}"))
    }

    /// The next character that is no white space or comment.
    fn peek(&mut self) -> Option<char> {
        loop {
            self.at = self.text.len() - self.rest().trim_start().len();
            let rest = self.rest();
            let closer = match rest.as_bytes() {
                [b'#', ..] | [b'/', b'/', ..] => "\n",
                [b'/', b'*', ..] => "*/",
                _ => return rest.chars().next(),
            };
            self.at += rest.find(closer).map_or(rest.len(), |at| at + closer.len());
        }
    }

    fn take(&mut self, wanted: char) -> bool {
        let is_next = self.peek() == Some(wanted);
        self.at += usize::from(is_next);
        is_next
    }

    fn enclosed<T>(&mut self, [open, close]: [char; 2], inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_NESTING {
            let message = format!("brackets are nested more than {MAX_NESTING} deep");
            return Err(SyntaxError::past_limit(Span::new(self.at, self.at), message));
        }
        if !self.take(open) {
            return Err(self.expected(&format!("`{open}`")));
        }
        self.depth += 1;
        let value = inside(self)?;
        self.depth -= 1;
        if self.take(close) { Ok(value) } else { Err(self.expected(&format!("`{close}`"))) }
    }

    fn object(&mut self) -> Parsed<Body> {
        self.enclosed(['{', '}'], Self::items)
    }

    fn items(&mut self) -> Parsed<Body> {
        let mut body = Body::default();
        while self.peek().is_some_and(|next| next != '}') {
            let (name, mut head) = self.key()?;
            let mut labels = Vec::new();
            while !self.take('=') && !self.take(':') && self.peek() != Some('{') {
                let (label, span) = self.key().map_err(|_| self.expected("`=` or `{`"))?;
                labels.push(label);
                head = head.to(span);
            }
            let mut objects = Vec::new();
            if let Some(value) = self.value(&mut objects)? {
                body.attributes.push(Attribute { name: name.clone(), span: head.to(value.span), value });
            }
            let block = |(body, span)| Block { kind: name.clone(), labels: labels.clone(), body, head, span };
            body.blocks.extend(objects.into_iter().map(block));
            self.take(',');
        }
        Ok(body)
    }

    fn key(&mut self) -> Parsed<(Name, Span)> {
        let start = self.at;
        let name = match self.string()? {
            Some(string) => string.text.into(),
            None => self.word().ok_or_else(|| self.expected("a key"))?.into(),
        };
        Ok((name, Span::new(start, self.at)))
    }

    fn word(&mut self) -> Option<&'t str> {
        let rest = self.rest();
        let is_part = |c: char| c.is_ascii_alphanumeric() || "_-+.".contains(c) || !(c.is_ascii() || c.is_whitespace());
        let word = &rest[..rest.len() - rest.trim_start_matches(is_part).len()];
        self.at += word.len();
        (!word.is_empty()).then_some(word)
    }

    /// An object goes to `objects`, and is no value.
    fn value(&mut self, objects: &mut Vec<(Body, Span)>) -> Parsed<Option<Expr>> {
        let (next, start) = (self.peek(), self.at);
        let kind = match next {
            Some('{') => {
                objects.push((self.object()?, Span::new(start, self.at)));
                return Ok(None);
            }
            Some('[') => ExprKind::List(self.enclosed(['[', ']'], |this| {
                let mut items = Vec::new();
                while this.peek().is_some_and(|next| next != ']') {
                    items.extend(this.value(objects)?);
                    this.take(',');
                }
                Ok(items)
            })?),
            _ => match self.string()? {
                Some(string) => ExprKind::Str(string.text.into()),
                None => literal(self.word().ok_or_else(|| self.expected("a value"))?),
            },
        };
        Ok(Some(Expr { kind, span: Span::new(start, self.at) }))
    }

    fn string(&mut self) -> Parsed<Option<Decoded>> {
        match self.rest().as_bytes() {
            [b'"', ..] => self.quoted().ok_or_else(|| self.expected("a string that ends on its line")).map(Some),
            [b'<', b'<', ..] => self.heredoc().ok_or_else(|| self.expected("a heredoc that ends")).map(Some),
            _ => Ok(None),
        }
    }

    /// Between `${` and `}`, all text stands as it is written.
    fn quoted(&mut self) -> Option<Decoded> {
        let (mut string, mut at, mut braces) = (Decoded::default(), self.at + 1, 0);
        string.anchor(at);
        loop {
            let c = self.text[at..].chars().next()?;
            at += c.len_utf8();
            match c {
                '"' if braces == 0 => break,
                '\n' if braces == 0 => return None,
                '\\' if braces == 0 => {
                    let (c, length) = escape(&self.text[at..])?;
                    at += length;
                    string.text.push(c);
                    string.anchor(at);
                    continue;
                }
                '{' if braces > 0 || (!self.is_json && string.text.ends_with('$')) => braces += 1,
                '}' if braces > 0 => braces -= 1,
                _ => {}
            }
            string.text.push(c);
        }
        self.at = at;
        Some(string)
    }

    /// `<<-` takes away the indentation of the closing line, if every line has it.
    fn heredoc(&mut self) -> Option<Decoded> {
        let (opener, rest) = self.rest().split_once('\n')?;
        let name = opener[2..].trim_start_matches('-').trim_end();
        let lines: Vec<_> = rest.split_inclusive('\n').take_while(|line| line.trim() != name).collect();
        let closer = &rest[lines.iter().map(|line| line.len()).sum()..];
        let indent = &closer[..closer.find(name).filter(|_| !name.is_empty())?];
        let is_shared = opener.starts_with("<<-") && lines.iter().all(|line| line.starts_with(indent));
        let (mut string, mut at) = (Decoded::default(), self.at + opener.len() + 1);
        for line in lines {
            let skipped = if is_shared { indent.len() } else { 0 };
            string.anchor(at + skipped);
            string.text.push_str(&line[skipped..]);
            at += line.len();
        }
        string.anchor(at);
        self.at = at + indent.len() + name.len();
        Some(string)
    }
}

fn literal(word: &str) -> ExprKind {
    let octal = word.len() > 1 && word.starts_with('0');
    match (word, i64::from_str_radix(word, if octal { 8 } else { 10 })) {
        ("true" | "false", _) => ExprKind::Bool(word == "true"),
        (_, Ok(value)) => ExprKind::Int { value, octal },
        _ => ExprKind::Name(word.into()),
    }
}

/// The character that follows a backslash, and how long it is written.
fn escape(rest: &str) -> Option<(char, usize)> {
    let c = rest.chars().next()?;
    let digits = match c {
        'x' => 2,
        'u' => 4,
        'U' => 8,
        _ => return Some(("abfnrtv".find(c).map_or(c, |at| b"\x07\x08\x0c\n\r\t\x0b"[at].into()), c.len_utf8())),
    };
    let code = u32::from_str_radix(rest.get(1..=digits)?, 16).ok()?;
    Some((char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER), 1 + digits))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::show;

    #[test]
    fn each_form_gives_the_same_block() {
        for (text, value) in [
            ("t { a = \"x\\n${f(\"a\")}\" b = 1 }", r#""x\n${f(\"a\")}""#),
            ("# c\nt = { \"a\" = [1, \"é\",], /* c */ }", r#"[1 "é"]"#),
            ("t \"label\" {\r\n a = <<-E\r\n  ${x:-y}\r\n  E\r\n}", r#""${x:-y}\r\n""#),
            (r#"{"t": [{"a": "\u00e9\/${"}, {}]}"#, r#""é/${""#),
        ] {
            let body = parse(text).unwrap();
            assert_eq!(show::expr(&body.blocks("t").next().unwrap().body.attribute("a").unwrap().value), value);
        }
    }

    #[test]
    fn broken_and_deep_text_is_refused() {
        for text in ["t {", "a = \"x\nb = 1", "a = <<E\nx", "a = ", "}", "a = [1"] {
            assert!(!parse(text).unwrap_err().past_limit, "{text}");
        }
        assert!(parse(&format!("a = {}", "[".repeat(999))).unwrap_err().past_limit);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(2000) })]

        #[test]
        fn any_text_gives_spans_inside_it(text in r#"a = (<<-?[Eé]\n|\n *[Eé]\n|\$\{|\\u00e9|[a1é,:=*/#\[\]{}"\\ \r\n\u{a0}]|\PC){0,12}"#) {
            let spans = match parse(&text) {
                Ok(body) => body.attributes.iter().map(|attribute| attribute.value.span).collect(),
                Err(error) => vec![error.span],
            };
            for span in spans {
                let inside = with_source(&text, span, |source| source.span(0..source.text.len())).unwrap_or(span);
                prop_assert!(text.get(span.range()).and(text.get(inside.range())).is_some(), "{span:?}");
            }
        }
    }
}
