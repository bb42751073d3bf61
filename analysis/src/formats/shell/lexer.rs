//! Finds the words, comments and heredocs of a script.

use std::ops::Range;

use super::{ASSIGNMENT, C_QUOTES, HEREDOC, HEREDOC_TEXT, QUOTED_HEREDOC, SHELL, SINGLE_QUOTES, WORD, WORDS};
use crate::formats::common::{COMMENT, STATEMENT};
use crate::formats::lex::{
    bracketed_len, char_len, has_mark, is_mark, is_name_char, line_end, lines, next_line, only_marks, run_len,
    skip_blanks, trimmed,
};
use crate::formats::place::Place;
use crate::formats::{Format, Reading, Scan, detect, sql};
use crate::limits;
use crate::paths::file_name;

/// Words after which another command starts.
const KEYWORDS: [&str; 10] = ["if", "then", "else", "elif", "do", "while", "until", "!", "{", "time"];
const DECLARATIONS: [&str; 5] = ["export", "local", "declare", "readonly", "typeset"];

pub(super) fn scan(text: &str, scan: &mut Scan) {
    let first = scan.landings.len();
    Lexer::new(text, scan).commands(None);
    super::switches::mark(text, &mut scan.landings[first..]);
}

pub(super) fn simple_commands(text: &str) -> Vec<Vec<&str>> {
    let scan = &mut Scan::default();
    let mut lexer = Lexer { words: Some(vec![Vec::new()]), ..Lexer::new(text, scan) };
    lexer.commands(None);
    lexer.words.unwrap_or_default()
}

/// The first word of each command outside substitutions and parentheses, and a quote that is never closed.
pub(in crate::formats) fn command_heads(text: &str) -> (Vec<Range<usize>>, Option<usize>) {
    let scan = &mut Scan::default();
    let mut lexer = Lexer { heads: Some(Vec::new()), ..Lexer::new(text, scan) };
    lexer.commands(None);
    (lexer.heads.unwrap_or_default(), lexer.open_quote)
}

struct Lexer<'a, 's> {
    text: &'a str,
    at: usize,
    depth: usize,
    scan: &'s mut Scan,
    /// Those whose bodies start on the next line.
    heredocs: Vec<Heredoc>,
    /// Those of each simple command outside substitutions, where they are wanted.
    words: Option<Vec<Vec<&'a str>>>,
    heads: Option<Vec<Range<usize>>>,
    open_quote: Option<usize>,
}

struct Heredoc {
    delimiter: String,
    is_quoted: bool,
    strips_tabs: bool,
}

/// The simple command being read.
#[derive(Default)]
struct Command<'a> {
    name: &'a str,
    /// The last two words, the latest first.
    recent: [&'a str; 2],
}

/// A hole's mark, and the quoted run around it.
type Found = (Range<usize>, Option<Range<usize>>);

impl<'a, 's> Lexer<'a, 's> {
    fn new(text: &'a str, scan: &'s mut Scan) -> Self {
        Self { text, at: 0, depth: 0, scan, heredocs: Vec::new(), words: None, heads: None, open_quote: None }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn commands(&mut self, closer: Option<u8>) {
        let mut command = Command::default();
        let (mut parentheses, mut cases) = (0_usize, 0_usize);
        // What tells the format of the line's heredoc: where its output goes, or the client that it runs.
        let (mut output, mut client) = (None, None);
        loop {
            self.at = WORDS.skip_gap(self.text, self.at);
            let rest = self.rest();
            let Some(byte) = rest.bytes().next() else { return };
            if Some(byte) == closer && (byte == b'`' || parentheses + cases == 0) {
                self.at += 1;
                return;
            }
            match byte {
                b'#' => {
                    let comment = self.at..line_end(self.text, self.at);
                    self.at = comment.end;
                    Place::new(&COMMENT, comment).land(self.text, self.scan);
                }
                b'(' if rest.starts_with("((") => self.at += bracketed_len(rest, b'(', b')').unwrap_or(rest.len()),
                b'<' if rest.starts_with("<<<") => self.at += 3,
                b'<' if rest.starts_with("<<") => self.heredoc_start(),
                b'<' | b'>' => {
                    self.at += 1 + usize::from(rest[1..].starts_with('&'));
                    command.recent = [&rest[..1], ""];
                }
                b'\n' | b';' | b'&' | b'|' | b'(' | b')' => {
                    self.at += 1;
                    parentheses = (parentheses + usize::from(byte == b'(')).saturating_sub(usize::from(byte == b')'));
                    command = Command::default();
                    if let Some(words) = self.words.as_mut().filter(|_| self.depth == 0) {
                        words.push(Vec::new());
                    }
                    if byte == b'\n' {
                        let (output, client) = (output.take(), client.take());
                        std::mem::take(&mut self.heredocs)
                            .iter()
                            .for_each(|heredoc| self.heredoc_body(heredoc, output, client));
                    }
                }
                _ => {
                    let is_target = command.recent[0] == ">" || command.name == "tee" || command.recent[0] == "tee";
                    let starts_command = command.name.is_empty();
                    let is_redirected = matches!(command.recent[0], "<" | ">");
                    let word = self.word(&mut command, closer);
                    let is_descriptor = self.rest().starts_with(['<', '>']) && word.parse::<u8>().is_ok();
                    if let Some(words) = self.words.as_mut().and_then(|all| all.last_mut())
                        && self.depth == 0
                        && (word == "!" || !(command.name.is_empty() || is_redirected || is_descriptor))
                    {
                        words.push(word);
                    }
                    let is_pattern = cases > 0
                        && word != "esac"
                        && self.rest().trim_start_matches(' ').starts_with([')', '|'])
                        && word != "done";
                    if starts_command && !is_redirected && !is_pattern && self.depth + parentheses == 0 {
                        self.heads.iter_mut().for_each(|heads| heads.push(self.at - word.len()..self.at));
                    }
                    client = client.or(sql_dialect(file_name(word)).filter(|_| !is_target));
                    match word {
                        "case" if starts_command => cases += 1,
                        "esac" if starts_command => cases = cases.saturating_sub(1),
                        _ if is_target && !word.starts_with(['-', '1', '2']) && word != "/dev/null" => {
                            output = Some(word.trim_matches(['"', '\'']));
                        }
                        _ => {}
                    }
                }
            }
        }
    }

    fn word(&mut self, command: &mut Command<'a>, closer: Option<u8>) -> &'a str {
        let (start, rest) = (self.at, self.rest());
        let name = &rest[..run_len(rest, is_name_char)];
        let operator = ["=", "+="].into_iter().find(|operator| rest[name.len()..].starts_with(operator));
        let may_assign = !name.is_empty() && (command.name.is_empty() || DECLARATIONS.contains(&command.name));
        let assignment = operator.filter(|_| may_assign);
        if let Some(operator) = assignment {
            Place::new(&STATEMENT, start..start + name.len()).land(self.text, self.scan);
            self.at += name.len() + operator.len();
        }
        let token_start = self.at;
        let found = self.runs(closer);
        let (token, word) = (token_start..self.at, &self.text[start..self.at]);

        let position = if assignment.is_some() { &ASSIGNMENT } else { &WORD };
        let is_code = assignment.is_none() && command.name.is_empty() && command.recent[0] != ">" && only_marks(word);
        let key = match assignment {
            Some(_) => name,
            None => super::option_name(command.recent[0], word.trim_start_matches(['"', '\''])).unwrap_or_default(),
        };
        for (mark, quoted) in &found {
            let context = match quoted.as_ref().map(|run| self.text.as_bytes()[run.start]) {
                Some(b'\'') => &position.single,
                Some(_) => &position.double,
                None if is_code => &STATEMENT,
                None => &position.bare,
            };
            let place = Place { quoted: quoted.clone(), ..Place::new(context, token.clone()).key(key) };
            place.land_part(self.text, mark.clone(), self.scan);
        }
        if !found.is_empty()
            && let Some(format) = command.language_of_next_word()
            && let Reading::Text(script) = super::read_word(word, 0)
        {
            self.scan.nested.push((script, format));
        }
        if command.name.is_empty() && assignment.is_none() && !KEYWORDS.contains(&word) {
            command.name = word;
        }
        command.recent = [word, command.recent[0]];
        word
    }

    /// Passes over the bare and quoted runs of one word.
    fn runs(&mut self, closer: Option<u8>) -> Vec<Found> {
        let mut found = Vec::new();
        while let Some(byte) = self.rest().bytes().next() {
            let (start, first) = (self.at, found.len());
            if b" \t\n;&|<>()".contains(&byte) || Some(byte) == closer {
                break;
            } else if let Some(string) = C_QUOTES.take(self.rest()) {
                self.at += string.len;
            } else if let Some(string) = SINGLE_QUOTES.take(self.rest()) {
                self.at += string.len;
                self.open_quote = self.open_quote.or((!string.closed).then_some(start));
                let marks = self.text[start..self.at].match_indices(is_mark);
                found.extend(marks.map(|(at, mark)| (start + at..start + at + mark.len(), Some(start..self.at))));
            } else if byte == b'"' {
                self.at += 1;
                while !self.rest().is_empty() && !self.rest().starts_with('"') {
                    self.step(&mut found);
                }
                self.open_quote = self.open_quote.or(self.rest().is_empty().then_some(start));
                self.at += char_len(self.rest());
                found[first..].iter_mut().for_each(|(_, quoted)| *quoted = Some(start..self.at));
            } else {
                self.step(&mut found);
            }
        }
        found
    }

    /// Passes over one character, escape or expansion. A hole in a variable's name or default lands nowhere.
    fn step(&mut self, found: &mut Vec<Found>) {
        let rest = self.rest();
        let substitution = match rest.as_bytes() {
            [b'$', b'(', b'(', ..] => None,
            [b'$', b'(', ..] => Some((2, b')')),
            [b'`', ..] => Some((1, b'`')),
            _ => None,
        };
        let has_room = self.depth < limits::NESTED_FORMATS.most;
        self.scan.is_too_deep |= substitution.is_some() && !has_room;
        if let Some((length, closer)) = substitution.filter(|_| has_room) {
            self.at += length;
            self.depth += 1;
            self.commands(Some(closer));
            self.depth -= 1;
        } else if let Some(escaped) = rest.strip_prefix('\\') {
            self.at += 1 + char_len(escaped);
        } else if let Some(expansion) = super::expansion(rest) {
            self.at += expansion.map_or(rest.len(), |(length, _)| length);
        } else {
            let character = self.at..self.at + char_len(rest);
            self.at = character.end;
            found.extend(rest.starts_with(is_mark).then_some((character, None)));
        }
    }

    fn heredoc_start(&mut self) {
        let strips_tabs = self.rest().starts_with("<<-");
        let word = WORDS.word(self.text, skip_blanks(self.text, self.at + 2 + usize::from(strips_tabs)));
        self.at = word.range.end;
        let is_quoted = self.text[word.range].contains(['"', '\'', '\\']);
        if !word.text.is_empty() {
            self.heredocs.push(Heredoc { delimiter: word.text, is_quoted, strips_tabs });
        }
    }

    fn heredoc_body(&mut self, heredoc: &Heredoc, output: Option<&str>, client: Option<&'static Format>) {
        let (text, start) = (self.text, self.at);
        let tabs: &[char] = if heredoc.strips_tabs { &['\t'] } else { &[] };
        let last = lines(text, start).find(|line| text[line.clone()].trim_start_matches(tabs) == heredoc.delimiter);
        let end = last.map_or(text.len(), |line| line.start);
        self.at = next_line(text, end);
        let body = &text[start..end];
        if !has_mark(body) {
            return;
        }
        if heredoc.is_quoted {
            for line in lines(&text[..end], start) {
                Place::new(&QUOTED_HEREDOC, trimmed(text, line)).land(text, self.scan);
            }
        } else {
            let depth = self.depth + 1;
            Lexer { at: start, depth, ..Lexer::new(&text[..end], self.scan) }.expanded_lines();
        }
        let body: String = body.split_inclusive('\n').map(|line| line.trim_start_matches(tabs)).collect();
        let decoded = if heredoc.is_quoted { Ok(body) } else { HEREDOC_TEXT.decode(&body) };
        if let Ok(content) = decoded
            && let Some(format) = client.or_else(|| detect::embedded(output, &content))
        {
            self.scan.nested.push((content, format));
        }
    }

    fn expanded_lines(&mut self) {
        while !self.rest().is_empty() {
            let (start, mut found) = (self.at, Vec::new());
            while !self.rest().is_empty() && !self.rest().starts_with('\n') {
                self.step(&mut found);
            }
            let place = Place::new(&HEREDOC, trimmed(self.text, start..self.at));
            found.into_iter().for_each(|(mark, _)| place.land_part(self.text, mark, self.scan));
            self.at += char_len(self.rest());
        }
    }
}

impl Command<'_> {
    fn language_of_next_word(&self) -> Option<&'static Format> {
        let [option, before] = self.recent;
        match (file_name(self.name), option) {
            ("su" | "runuser", "-c") => Some(&SHELL),
            (program, "-c" | "-e") if sql_dialect(program).is_some() => sql_dialect(program),
            _ => super::takes_script(before, option).then_some(&SHELL),
        }
    }
}

fn sql_dialect(client: &str) -> Option<&'static Format> {
    match client {
        "mysql" | "mariadb" => Some(&sql::MYSQL),
        "psql" | "sqlite3" => Some(&sql::SQL),
        _ => None,
    }
}
