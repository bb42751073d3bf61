//! Compiles ERB to Ruby with the same line breaks as the real engine, so that the same templates are refused.

use std::fmt::Write;
use std::ops::Range;

use memchr::memmem;
use smol_str::SmolStr;

use super::Flavor;

/// The function that the script calls with the index of an `Output`, and for a tag with its value.
pub(super) const WRITE: &str = "__write__";

pub(super) struct Output {
    /// Empty for a tag.
    pub text: SmolStr,
    pub range: Range<usize>,
}

#[derive(Default)]
pub(super) struct Script {
    pub code: String,
    pub outputs: Vec<Output>,
    pub tags: Vec<Range<usize>>,
    /// Where each run of the code starts, and the template text that it stands for.
    runs: Vec<(usize, Range<usize>)>,
}

impl Script {
    pub fn plain(text: &str) -> Self {
        Self { code: text.to_owned(), runs: vec![(0, 0..text.len())], ..Self::default() }
    }

    pub fn compile(text: &str, flavor: Flavor) -> Self {
        let mut compiler = Compiler { text, flavor, script: Self::default() };
        // A first statement, or the template's own code could open with a shebang or an encoding comment.
        compiler.glue("nil;", 0);
        match flavor {
            Flavor::Puppet => compiler.erb(),
            Flavor::Erubis => compiler.erubis(),
        }
        compiler.script
    }

    /// The first tag of code that has another's opening inside, up to that or to the end of its line.
    pub fn unclosed(&self, text: &str) -> Option<Range<usize>> {
        self.tags.iter().find_map(|tag| {
            let inside = Some(&text[tag.start + 2..tag.end]).filter(|inside| !inside.starts_with('#'))?;
            let before = &inside[..inside.find("<%")?];
            Some(tag.start..tag.start + 2 + before.find(['\r', '\n']).unwrap_or(before.len()))
        })
    }

    /// The place in the template of a place in the code.
    pub fn origin(&self, offset: usize) -> usize {
        let index = self.runs.partition_point(|(start, _)| *start <= offset).saturating_sub(1);
        self.runs.get(index).map_or(0, |(start, range)| (range.start + offset - start).min(range.end))
    }
}

struct Compiler<'t> {
    text: &'t str,
    flavor: Flavor,
    script: Script,
}

impl Compiler<'_> {
    fn find(&self, needle: &str, from: usize) -> Option<usize> {
        memmem::find(&self.text.as_bytes()[from..], needle.as_bytes()).map(|at| from + at)
    }

    /// Code of the engine's own, which stands at `at`.
    fn glue(&mut self, code: &str, at: usize) {
        self.script.runs.push((self.script.code.len(), at..at));
        self.script.code.push_str(code);
    }

    fn copy(&mut self, range: Range<usize>) {
        self.script.runs.push((self.script.code.len(), range.clone()));
        self.script.code.push_str(&self.text[range]);
    }

    fn code(&mut self, range: Range<usize>) {
        let mut start = range.start;
        if self.flavor == Flavor::Puppet {
            for at in memmem::find_iter(&self.text.as_bytes()[range.clone()], "%%>") {
                self.copy(start..range.start + at);
                start = range.start + at + 1;
            }
        }
        self.copy(start..range.end);
    }

    fn open_write(&mut self, text: SmolStr, range: Range<usize>) {
        self.glue(WRITE, range.start);
        let _ = write!(self.script.code, "({}", self.script.outputs.len());
        self.script.outputs.push(Output { text, range });
    }

    fn literal(&mut self, range: Range<usize>) {
        let text = &self.text[range.clone()];
        if text.is_empty() {
            return;
        }
        let converted = self.flavor == Flavor::Erubis && text.contains("\r\n");
        self.open_write(if converted { text.replace("\r\n", "\n").into() } else { text.into() }, range);
        // Where the line break stands decides how far a comment before it reaches.
        self.script.code.push_str(match (text.contains('\n'), self.flavor) {
            (false, _) => ");",
            (true, Flavor::Puppet) => ")\n;",
            (true, Flavor::Erubis) => ",'\n');",
        });
    }

    fn value(&mut self, function: &str, code: Range<usize>, tag: Range<usize>) {
        self.open_write(SmolStr::default(), tag);
        let _ = write!(self.script.code, ",({function}{}", if function.is_empty() { "" } else { "(" });
        self.code(code.clone());
        self.glue(if function.is_empty() { "));" } else { ")));" }, code.end);
    }

    /// The start of the line, when only blanks lie between it and `at`, and none of them before `earliest`.
    fn indent_before(&self, at: usize, earliest: usize) -> Option<usize> {
        let start = earliest + self.text[earliest..at].trim_end_matches([' ', '\t']).len();
        (start == 0 || self.text.as_bytes()[start - 1] == b'\n').then_some(start)
    }

    fn after_line_break(&self, at: usize) -> Option<usize> {
        ["\n", "\r\n"].iter().find(|end| self.text[at..].starts_with(**end)).map(|end| at + end.len())
    }

    fn erb(&mut self) {
        let bytes = self.text.as_bytes();
        let mut position = 0;
        while let Some(open) = self.find("<%", position) {
            let mark = bytes.get(open + 2).copied().filter(|mark| b"%=#-".contains(mark));
            let start = open + 2 + usize::from(mark.is_some());
            self.literal(match mark {
                Some(b'%') => position..open + 2,
                Some(b'-') => position..self.indent_before(open, position).unwrap_or(open),
                _ => position..open,
            });
            position = start;
            if mark == Some(b'%') {
                continue;
            }
            let mut closers = memmem::find_iter(&bytes[start..], "%>").map(|at| start + at);
            let Some(close) = closers.find(|&at| at == start || bytes[at - 1] != b'%') else { break };
            let trims = close > start && bytes[close - 1] == b'-';
            let code = start..close - usize::from(trims);
            position = close + 2;
            self.script.tags.push(open..position);
            match mark {
                Some(b'=') => self.value("", code, open..position),
                Some(b'#') => {}
                _ => {
                    self.code(code.clone());
                    self.glue(";", code.end);
                }
            }
            if let Some(next) = self.after_line_break(position).filter(|_| trims) {
                self.glue("\n", position);
                position = next;
            }
        }
        self.literal(position..bytes.len());
    }

    fn erubis(&mut self) {
        let bytes = self.text.as_bytes();
        let mut position = 0;
        while let Some(open) = self.find("<%", position) {
            let equals = bytes[open + 2..].iter().take_while(|byte| **byte == b'=').count();
            let mark = bytes.get(open + 2).copied().filter(|mark| b"%=#-".contains(mark));
            let start = open + 2 + equals.max(usize::from(mark.is_some()));
            let Some(close) = self.find("%>", start) else { break };
            let trims = close > start && b"-=".contains(&bytes[close - 1]);
            let (code, tag) = (start..close - usize::from(trims), open..close + 2);
            if mark != Some(b'%') {
                self.script.tags.push(tag.clone());
            }
            let blanks = bytes[tag.end..].iter().take_while(|byte| b" \t".contains(byte)).count();
            let next_line = self.after_line_break(tag.end + blanks);
            let whole_line = self.indent_before(open, position).zip(next_line);
            position = match (mark, whole_line) {
                (Some(b'%'), _) => {
                    self.literal(position..open + 2);
                    self.literal(start..tag.end);
                    tag.end
                }
                (Some(b'='), _) => {
                    self.literal(position..open);
                    // More signs write to standard error.
                    if let Some(function) = ["", "Erubis::XmlHelper.escape_xml"].get(equals - 1) {
                        self.value(function, code, tag.clone());
                    }
                    next_line.filter(|_| trims).unwrap_or(tag.end)
                }
                _ => {
                    self.literal(position..whole_line.map_or(open, |(indent, _)| indent));
                    let is_comment = mark == Some(b'#');
                    if !is_comment {
                        self.code(code.clone());
                    }
                    let breaks = whole_line.is_some() || (is_comment && self.text[code.clone()].contains('\n'));
                    self.glue(if breaks { "\n" } else { ";" }, code.end);
                    whole_line.map_or(tag.end, |(_, next)| next)
                }
            };
        }
        self.literal(position..bytes.len());
    }
}
