//! Each spelling is one that ansible-core reads as meant.

use renderlint_parser::{Embedding, Span};

use super::{ENGINE, snapshot};
use crate::Encoding;
use crate::engine::{Code, Intent};
use crate::escape::Escape;
use crate::value::{Binding, Kind, Spot};

/// The spelling for `v`, which follows the opening `tag`.
fn spell(intent: Intent<'_>, kind: Kind, embedding: Embedding, tag: &str) -> String {
    let mut snapshot = snapshot();
    let id = snapshot.set_text("/a", format!("{tag}v"), Encoding::Utf8);
    let file = snapshot.file(id);
    let spot = Spot { embedding, ..Spot::at(file.at(Span::new(tag.len(), tag.len() + 1))) };
    let code = Code { text: "v".to_owned(), binding: Binding::Atom, kind, marked: false, requires: Vec::new() };
    ENGINE.fix_syntax.apply(code, intent, &spot, file).unwrap().text
}

#[test]
fn backslashes_follow_the_place() {
    let table = [
        (
            Escape::backslash("\"\\"),
            r#"v | replace('\\', '\\\\') | replace('"', '\\"')"#,
            r#"v | regex_replace('\\', '\\\\') | replace('"', '\"')"#,
        ),
        (Escape::backslash("'"), r#"v | replace("'", "\\'")"#, r#"v | replace("'", "\'")"#),
        (Escape::replace("\n", "\\n"), r"v | replace('\n', '\\n')", r"v | regex_replace('\n', '\\n')"),
        (
            Escape::replace("\x7f", "\\u007f"),
            r"v | replace('\x7f', '\\u007f')",
            r"v | regex_replace('\x7f', '\\u007f')",
        ),
        (
            Escape::replace("'", "'\"'\"'"),
            r#"v | replace("'", "'\"'\"'")"#,
            r#"v | replace("'", "'" ~ '"' ~ "'" ~ '"' ~ "'")"#,
        ),
    ];
    for (escape, python, raw) in table {
        let spelled = |embedding, tag| spell(Intent::Escape(&escape), Kind::Text, embedding, tag);
        assert_eq!(spelled(Embedding::File, "{{ "), python);
        assert_eq!(spelled(Embedding::Block, "{{ a }}{% set b = "), python);
        assert_eq!(spelled(Embedding::Block, "{{ "), raw);
    }
}

#[test]
fn intents() {
    let table = [
        (Intent::Escape(&Escape::JSON), Kind::Any, "v | to_json(ensure_ascii=false)"),
        (Intent::Escape(&Escape::Quoted), Kind::Any, "v | string | to_yaml(default_style='\"', width=1000000) | trim"),
        (Intent::Escape(&Escape::URL), Kind::Text, "v | urlencode | replace('/', '%2F')"),
        (Intent::Boolean { yes: "true", no: "false" }, Kind::Bool, "v | lower"),
        (Intent::Boolean { yes: "on", no: "off" }, Kind::Any, "v | bool | ternary('on', 'off')"),
        (Intent::Join(", "), Kind::List, "v | join(', ')"),
    ];
    for (intent, kind, expected) in table {
        assert_eq!(spell(intent, kind, Embedding::File, "{{ "), expected);
    }
}
