//! Keeps a user's text from being read as Markdown.

/// Escapes a phrase for one line of Markdown. What stands between backticks stays a code span, which is inert too.
pub fn phrase(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    let pieces: Vec<&str> = text.split('`').collect();
    // Adjacent backticks would make a longer fence, which pairs up differently.
    let paired = pieces.len() % 2 == 1 && !text.contains("``");
    if !paired {
        return escape(&text);
    }
    let piece = |(index, piece): (usize, &&str)| if index % 2 == 0 { escape(piece) } else { format!("`{piece}`") };
    pieces.iter().enumerate().map(piece).collect()
}

fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    let mut previous = ' ';
    for character in text.chars() {
        let special = match character {
            // These two only start the links that renderers find in bare text.
            '.' => previous.eq_ignore_ascii_case(&'w'),
            '/' => previous == ':',
            _ => "\\`*_[]<>&~|#!$@".contains(character),
        };
        if special {
            escaped.push('\\');
        }
        escaped.push(character);
        previous = character;
    }
    escaped
}

#[cfg(test)]
mod tests {
    #[test]
    fn markup_stays_text() {
        for (text, markdown) in [
            ("written to /etc/a.yml", "written to /etc/a.yml"),
            ("`db_password` is *a* <b>", r"`db_password` is \*a\* \<b\>"),
            ("![a](b)\n# c", r"\!\[a\](b) \# c"),
            ("`a` and `[b](c)", r"\`a\` and \`\[b\](c)"),
            ("`[a](b)``c`", r"\`\[a\](b)\`\`c\`"),
            (r"\`[a](b)`", r"\\`[a](b)`"),
            ("http://a www.b", r"http:\//a www\.b"),
        ] {
            assert_eq!(super::phrase(text), markdown);
        }
    }
}
