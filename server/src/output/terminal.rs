//! Keeps users' text from acting on a terminal or a CI log.

use std::io::{self, IsTerminal, Write};
use std::{env, fmt};

/// Control characters, and those that reorder or break a line unseen.
pub fn is_unsafe(c: char) -> bool {
    c.is_control() && c != '\t'
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Shows each unsafe character as one visible character, so columns stay.
pub fn visible(text: &str) -> String {
    let picture = |c: char| char::from_u32(0x2400 + c as u32).filter(|_| c < ' ');
    text.chars().map(|c| if is_unsafe(c) { picture(c).unwrap_or(char::REPLACEMENT_CHARACTER) } else { c }).collect()
}

/// CI runners take commands from a line that starts with `::`, and from `##[` or `##vso[` anywhere in a line.
fn without_commands(line: &str) -> String {
    let line = line.replace("##[", "##⟦").replace("##vso[", "##vso⟦");
    if line.trim_start().starts_with("::") { line.replacen("::", "∶∶", 1) } else { line }
}

/// One line of users' text, for a place that is no `Page`.
pub fn inert(line: &str) -> String {
    without_commands(&visible(line))
}

#[derive(Clone, Copy)]
pub enum Style {
    Plain = 0,
    Red = 31,
    Green = 32,
    Yellow = 33,
    Cyan = 36,
}

/// Text for people to read. All that is added is taken to be users' text.
#[derive(Default)]
pub struct Page {
    text: String,
    pub has_colour: bool,
}

impl Page {
    pub fn for_stdout() -> Self {
        let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
        let is_capable = io::stdout().is_terminal() && env::var_os("TERM").is_none_or(|name| name != "dumb");
        let is_forced = env::var_os("CLICOLOR_FORCE").is_some_and(|value| !value.is_empty() && value != "0");
        Self { text: String::new(), has_colour: !is_set("NO_COLOR") && (is_capable || is_forced) }
    }

    pub fn line(&mut self, text: impl fmt::Display) {
        self.styled(Style::Plain, "", text);
    }

    /// A line whose start stands out.
    pub fn styled(&mut self, style: Style, start: impl fmt::Display, rest: impl fmt::Display) {
        let (start, rest) = (visible(&start.to_string()), visible(&rest.to_string()));
        let is_painted = self.has_colour && !start.is_empty();
        self.drawn(&if is_painted { format!("\x1b[{}m{start}\x1b[0m{rest}", style as u8) } else { start + &rest });
    }

    /// A line with colours of its own, whose other text has been through `visible`.
    pub fn drawn(&mut self, line: &str) {
        self.text += &without_commands(line);
        self.text.push('\n');
    }

    pub fn into_text(self) -> String {
        self.text
    }
}

/// A reader that has seen enough, such as `head`, is no error.
pub fn print(text: &str) -> Result<(), String> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(format!("cannot write the output: {error}")),
        _ => Ok(()),
    }
}

/// One line on stderr. If that is closed, there is nobody left to tell.
pub fn tell(message: impl fmt::Display) {
    let mut page = Page::default();
    page.line(message);
    io::stderr().write_all(page.text.as_bytes()).ok();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn users_text_stays_text() {
        let table = [
            ("a\x1b[2Jb\r\n", "a␛[2Jb␍␊"),
            ("a\u{9b}\u{202e}\x7f\tb", "a���\tb"),
            ("  ::error::x", "  ∶∶error::x"),
            ("x ##[error] ##vso[task]", "x ##⟦error] ##vso⟦task]"),
            ("apache::vhost", "apache::vhost"),
        ];
        for (text, shown) in table {
            let mut page = Page::default();
            page.line(text);
            assert_eq!(page.into_text(), format!("{shown}\n"));
        }
    }
}
