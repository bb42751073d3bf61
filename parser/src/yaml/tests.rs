use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::MAX_NESTING;

fn show(node: &Node) -> String {
    let body = match &node.kind {
        Kind::Scalar(scalar) => scalar.text.to_string(),
        Kind::List(items) => format!("[{}]", items.iter().map(show).collect::<Vec<_>>().join(" ")),
        Kind::Map(entries) => {
            let pairs: Vec<_> = entries.iter().map(|(key, value)| format!("{}={}", show(key), show(value))).collect();
            format!("{{{}}}", pairs.join(" "))
        }
    };
    format!("{}{body}", node.tag.as_deref().unwrap_or_default())
}

fn value(text: &str) -> Node {
    parse(text).unwrap()[0].get("k").unwrap().clone()
}

#[test]
fn builds_trees() {
    for (text, expected) in [
        ("# nothing\n", ""),
        ("a:\nb: ~\n---\n- 1", "{a= b=~}; [1]"),
        ("{\"a\":[1,\t\"\\ud83d\\ude00\"]}", "{a=[1 😀]}"),
        ("\u{feff}a: !vault x\nb: !!str 1\nc: !!binary y", "{a=!vaultx b=!!str1 c=!!binaryy}"),
        ("a: 1\nb: 2\na: 3\n1: x\n'1': y", "{a=3 b=2 1=x 1=y}"),
        ("- &a {x: 1, y: 1}\n- &b {y: 2, z: 2}\n- {x: 3, <<: [*a, *b]}", "[{x=1 y=1} {y=2 z=2} {y=1 z=2 x=3}]"),
        ("a: &x b\n*x: 'c'#d\ne:\n  *x:\n    f: [g]#h", "{a=b b=c e={b={f=[g]}}}"),
        ("'<<': 1", "{<<=1}"),
        ("a:\n  b: [\n1,\n]\n  c: 'x\ny'", "{a={b=[1] c=x y}}"),
        ("a: |\n  x", "{a=x}"),
    ] {
        assert_eq!(parse(text).unwrap().iter().map(show).collect::<Vec<_>>().join("; "), expected, "{text:?}");
    }
}

#[test]
fn spans_cover_what_is_written() {
    for (text, expected) in [
        ("é: ü\nk: añb  # c\n", "añb"),
        ("k: 'a'  # c\n", "'a'"),
        ("k: !unsafe \"a\"\r\n", "\"a\""),
        ("k: |\n  a\n  b\n\n\nz: 1", "a\n  b"),
        ("k: [a, b]  # c\n", "[a, b]"),
        ("a: &a 1\nk:\n  x: 1\n  y: *a\n\n# c\nz: 1", "x: 1\n  y: *a"),
        ("k:\n  - a\n  - b\nz: 1", "- a\n  - b"),
        ("k:\nz: 1", ""),
        ("a: &x b\n*x: 'c'#d\nk: 'e'#f", "'e'"),
    ] {
        assert_eq!(&text[value(text).span.range()], expected, "{text:?}");
    }
}

#[test]
fn decoded_text_maps_back_to_the_file() {
    // Each scalar holds `<`, then `>`. What lies between them is written as in the second column.
    for (text, expected) in [
        ("k: é\n  <a\n\n  b> c", "<a\n\n  b>"),
        ("k: 'it''s <''a''>'", "<''a''>"),
        ("k: \"\\t\\u00e9\\x41\\U0001F600\\ud83d\\ude00\\N <\\\"a\\\">\"", "<\\\"a\\\">"),
        ("k: \"a \\\n   \\ b  \r\n  <c>\"", "<c>"),
        ("k: |\r\n\r\n  a\r\n\r\n    <b\r\n  c>\r\n", "<b\r\n  c>"),
        ("k: >-\n  a  \n  b\n\n     c\n  <d\n  e>\n", "<d\n  e>"),
        ("k: |2\n    <a>\n", "<a>"),
    ] {
        let span = value(text).with_source(text, |source| {
            source.span(source.text.find('<').unwrap()..source.text.find('>').unwrap() + 1)
        });
        assert_eq!(&text[span.unwrap().range()], expected, "{text:?}");
    }
}

#[test]
fn each_schema_types_scalars_its_own_way() {
    use Typed::{Bool, Date, Float, Null, Text};
    let int = |value| Typed::Int { value, octal: false };
    let octal = |value| Typed::Int { value, octal: true };
    for (text, expected) in [
        ("~", [Null; 4]),
        ("Off", [Bool(false), Bool(false), Text, Bool(false)]),
        ("y", [Text, Text, Text, Bool(true)]),
        ("0", [int(0); 4]),
        ("0644", [octal(420), int(644), int(644), octal(420)]),
        ("0o644", [Text, Text, octal(420), octal(420)]),
        ("089", [Text, Text, int(89), Float(89.0)]),
        ("0x1F", [int(31); 4]),
        ("-1_000", [int(-1000), int(-1000), Text, int(-1000)]),
        ("22:22", [int(1342), int(1342), Text, Text]),
        ("1.10", [Float(1.1); 4]),
        ("1e3", [Text, Text, Float(1e3), Float(1e3)]),
        ("1.0e+3", [Float(1e3); 4]),
        ("100000000000000000000", [Float(1e20); 4]),
        ("2024-01-02", [Date, Date, Text, Text]),
        ("2024-01-02 3:04:05.6 +1", [Date, Date, Text, Text]),
        ("1.2.3", [Text; 4]),
        ("-inf", [Text; 4]),
        ("'1'", [Text; 4]),
        ("!!str 1", [Text; 4]),
        ("!!int '1'", [int(1); 4]),
    ] {
        let node = value(&format!("k: {text}"));
        let schemas = [Schema::Yaml11, Schema::Salt, Schema::Yaml12, Schema::Go];
        assert_eq!(schemas.map(|schema| node.typed(schema).unwrap()), expected, "{text}");
    }
}

#[test]
fn refuses_without_quoting_the_text() {
    for text in ["a: @secret", "a: *secret", "a: 'secret", "a: secret: b", "<<: secret", "a: !secret!x y"] {
        let error = parse(text).unwrap_err();
        assert!(!error.past_limit && !error.message.contains("secret") && !error.message.contains('@'), "{error:?}");
    }
}

#[test]
fn refuses_what_is_past_a_limit() {
    let aliases = |count, item: &str| {
        let lines = (0..count).map(|n| format!("- &a{} [{}]\n", n + 1, item.replace('N', &n.to_string())));
        format!("- &a0 x\n{}", lines.collect::<String>())
    };
    assert!(parse(&"- ".repeat(MAX_NESTING)).is_ok());
    for text in [
        "- ".repeat(MAX_NESTING + 1),
        "[".repeat(100_000),
        aliases(30, "*aN, *aN"),
        aliases(200, "*aN"),
        "&a [*a]".into(),
        "- 'a'#\n".repeat(200),
    ] {
        assert!(parse(&text).unwrap_err().past_limit, "{text:.40}");
    }
}

fn check_places(node: &Node, text: &str) {
    assert!(text.get(node.span.range()).is_some(), "{node:?}");
    node.with_source(text, |source| {
        for (at, character) in source.text.char_indices() {
            let written = &text[source.span(at..at + character.len_utf8()).range()];
            let kept = written.starts_with(character) || written.starts_with('\\');
            assert!(kept || character.is_ascii_whitespace(), "{character:?} is not written {written:?}");
        }
    });
    let children = node.items().iter().chain(node.entries().iter().flat_map(|(key, value)| [key, value]));
    children.for_each(|child| check_places(child, text));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_gives_true_places(
        opening in "(k: |- )?(|\"|'|[|>][-+2]?\n  )",
        body in r#"([aé😀 ~]|\r?\n {0,3}|\n  |\\[n \n"]|\\u00e9|''|[-:,\[\]{}#\t]|: |&a |\*a){0,12}"#,
    ) {
        let closing = opening.chars().last().filter(|last| matches!(last, '"' | '\'')).unwrap_or('\n');
        let text = format!("{opening}{body}{closing}");
        match parse(&text) {
            Ok(documents) => documents.iter().for_each(|document| check_places(document, &text)),
            Err(error) => prop_assert!(text.get(error.span.range()).is_some()),
        }
    }

    #[test]
    fn the_fast_path_agrees_with_the_full_parser(
        text in r#"(---\n)?((| |  |  |    )(- |- |-|- - )?(a:|b: |c: |"d": |"d":|'e f': |1: |)(|||x|x y|-1|--x|---|-a: b|\$x|\^|\{\}|\[\]:|\{\} #c|x #c|x#c|a: b|x:|'q'|'it''s'|"q" #c|"a\\n"|"q|\[\]|\[x,|\]|\{a: b\}|[|>][-+]?|&a x|\*a|!t x|#c|é|---) ?\n){1,7}"#,
    ) {
        prop_assert_eq!(format!("{:?}", parse(&text)), format!("{:?}", super::parse_in_full(&text)));
    }
}

#[test]
fn usual_files_take_the_fast_path() {
    let text = "---\n# c\n- name: a b # c\n  list:\n  - 'x'\n  - - y\n  none:\n  text: |\n    a\n\n  flow: [1]\n";
    let document = super::simple::parse(text, false).unwrap();
    assert_eq!(format!("{:?}", [document]), format!("{:?}", super::parse_in_full(text).unwrap()));
}
