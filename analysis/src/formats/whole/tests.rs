use super::{Document, Filling, Lines, joint, read};
use crate::formats::by_id;
use crate::formats::exercise::marked;

/// `§` is one word, and `¶` text that we do not know.
fn with_document<T>(text: &str, work: impl FnOnce(Document<'_>) -> T) -> T {
    let filling = |sign| if sign == "§" { Filling::Word } else { Filling::Loose };
    let fillings = Vec::from_iter(text.matches(['§', '¶']).map(filling));
    work(Document::new(&marked(&text.replace('¶', "§")), &fillings))
}

/// The kind of each fault, and its line.
fn faults(format: &str, text: &str) -> String {
    with_document(text, |document| {
        let shown = read(by_id(format).unwrap(), document).faults.into_iter().map(|fault| {
            let kind: String = format!("{:?}", fault.problem).chars().take_while(|c| c.is_alphabetic()).collect();
            format!("{kind}:{}", document.text[..fault.at.start].matches('\n').count() + 1)
        });
        shown.collect::<Vec<_>>().join(" ")
    })
}

#[test]
fn each_reader_finds_what_its_consumer_refuses() {
    let table = [
        ("json", "{\n\"a\": §,\n}", "StrayComma:2"),
        ("json", "[\n,\n1]", "StrayComma:2"),
        ("json", "[\n{}\n{}]", "MissingComma:2"),
        ("json", "[\n§\n§\n]", "MissingComma:2"),
        ("json", "{\n\"a\": \"§,\n\"b\": 1}", "OpenQuote:2"),
        ("json", "{\"a\": [\n1", "Unclosed:1"),
        ("json", "{\"a\": 1,\n\"a\": 2}", "Duplicate:2"),
        ("yaml", "a: §\n  b: 1\n", "Indent:2"),
        ("yaml", "a:\n  b: 1\n\tc: 1\n", "Tab:3"),
        ("yaml", "a: 1 b: 2\n", "SecondKey:1"),
        ("yaml", "a: 1\n b: 1\n---\nc: 1\nc: 2\n", "Indent:2 Duplicate:5"),
        ("yaml", "app.json: |\n  {\"a\": 1,\n  }\n", "StrayComma:2"),
        (
            "kubernetes",
            "apiVersion: v1\nkind: Pod\nspec:\n  volumes:\n    a: b\n  nope: 1\n",
            "WrongShape:5 UnknownField:6",
        ),
        ("toml", "a = §\na = 2\n", "Duplicate:2"),
        ("toml", "a = \"§\nb = 2\n", "OpenQuote:1"),
        ("hcl", "a {\n  b = \"c\n}\n", "OpenQuote:2"),
        ("xml", "<a>\n<b>§\n</a>", "Unopened:3"),
        ("python", "A = {\n  'b': '§''\n}\n", "OpenQuote:2"),
        ("python", "A = [\n  1\n", "Unclosed:1"),
        ("shell", "if a; then\n  # b\nfi\n", "EmptyBody:1"),
        ("shell", "for a in §; do\n  b\n", "Unclosed:1"),
        ("shell", "run \\\n  -a §\n  -b\n", "MissingBackslash:2"),
        ("shell", "echo \"a\n", "OpenQuote:1"),
        ("nginx", "server {\n  listen §\n  root /srv;\n}\n", "MissingSemicolon:2"),
        ("nginx", "server {\n  listen §;;\n}\n", "StraySemicolon:2"),
        ("nginx", "server {\n  location / {\n}\n", "Unclosed:1"),
        ("apache", "<VirtualHost §>\n<Directory />\n</VirtualHost>\n", "Unclosed:2"),
        ("systemd", "[Service]\nExecStart=a \\\n  -b\n  -c\n", "MissingBackslash:3"),
        ("systemd", "[Service]\nExecStart=a \\\nUser=b\n", "StrayBackslash:2"),
        ("configparser", "[a]\nb = 1\nb = 2\n", "Duplicate:3"),
        ("ini", "[a]\nb = 1\n[c]\n[a]\nb = 2\n", "Duplicate:5"),
    ];
    let found = table.map(|(format, text, _)| (format, text, faults(format, text)));
    assert_eq!(Vec::from_iter(found.iter().zip(table).filter(|(own, row)| own.2 != row.2)), []);
}

#[test]
fn what_a_mark_or_a_dialect_may_explain_is_no_fault() {
    let table = [
        ("json", "{\n§\n\"a\": §.§.§ §,\n§: \"§\"\n§\n}"),
        ("json", "[\"a\"¶\n\"b\"¶\n]"),
        ("json", "{\"a\": 1,\n¶\n}"),
        ("json", "// A dialect.\n{\"a\": 1,}"),
        ("json", "{\"//\": 1, \"//\": 2}\n{}\n"),
        ("yaml", "a: 1\n¶\n  b: 1\n  a: 1\n"),
        ("yaml", "a: ¶\n  b: 1\n"),
        ("yaml", "§: 1\n§: 2\nb: *§\n"),
        ("yaml", "a: &a\n  b: 1\nc:\n  <<: *a\n  b: 2\n"),
        ("kubernetes", "  apiVersion: v1\nkind: Pod\n§: 1\n---apiVersion: example.org/v1\nkind: Pod\nnope: 1\n"),
        ("toml", "a = 1\n§\na = §.§.§\n"),
        ("hcl", "a = 1\na = 2\n"),
        ("xml", "<a §>&nbsp;<x:b/></a>"),
        ("python", "A = r'\\'' # it's\nB = \"\"\"\n(\"\"\"\n"),
        ("shell", "case § in\n  -a | if) b ;;\nesac\nA=(\n  -b\n)\nif [[ a &&\n  -f b ]]; then\n  §\nfi\n"),
        ("nginx", "server {\n  §\n  listen ¶\n  server_name a\n    b;\n  content_by_lua_block { a = {} }\n}\n"),
        ("nginx", "server {\n¶}\n"),
        ("apache", "<IfModule §>\n  Options \\\n    a=b\n</ifmodule>\n"),
        ("systemd", "[Service]\nEnvironment=\\\nPATH=a \\\n# b\n  c=d \\\n\n§\nUser=b\n"),
        ("ini", "[a]\nb = 1\nb = 2\n[§]\nb = 3\n"),
    ];
    let found = table.map(|(format, text)| (text, faults(format, text)));
    assert_eq!(Vec::from_iter(found.iter().filter(|(_, faults)| !faults.is_empty())), Vec::<&(_, String)>::new());
}

/// `|` is where a line break was dropped.
#[test]
fn a_joint_is_a_fault_only_between_two_statements() {
    let table = [
        ("ini", "a=§|b=§", "Some(Statements)"),
        ("ini", "a = 1 |b = 2", "Some(Statements)"),
        ("ini", "# Managed|b=§", "Some(Comment)"),
        ("haproxy", "  server a|  server b", "Some(Statements)"),
        ("yaml", "a:|§", "Some(KeyAndValue)"),
        ("yaml", "- a|  - b", "Some(Statements)"),
        ("yaml", "a: 1\n# End|---", "Some(Comment)"),
        ("yaml", "# Licence|---", "None"),
        ("ini", "#|b=§", "None"),
        ("ini", "a=x=1,|y=2", "None"),
        ("systemd", "Environment=A=1 |B=2", "None"),
        ("env", "A=\"x=1|y=2\"", "None"),
        ("haproxy", "  server a| check inter 2", "None"),
        ("yaml", "a: http:|//b", "None"),
    ];
    for (format, text, expected) in table {
        let (style, at) = (Lines::of(by_id(format).unwrap()).unwrap(), marked(text).find('|').unwrap());
        let found = with_document(&text.replace('|', ""), |document| joint(style, document, at, true, true));
        assert_eq!(format!("{found:?}"), expected, "{text}");
    }
}
