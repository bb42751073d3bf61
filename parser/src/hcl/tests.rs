use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::ast::{ExprKind, Stmt};
use crate::show;

fn value_of(code: &str) -> String {
    let text = format!("a = {code}\n");
    let document = parse(Source::file(&text));
    assert_eq!(document.errors, [], "{code}");
    let value = &document.body.attributes[0].value;
    assert_eq!(&text[value.span.range()], code);
    show::expr(value)
}

#[test]
fn expressions() {
    for (code, expected) in [
        ("0644", "644"),
        ("-9223372036854775808", "-9223372036854775808"),
        ("1.10", "1.1"),
        ("a-b.c[0].0", "a-b.c[0][0]"),
        ("!a && b > 1 ? null : -c", "(if (And (Not a) (Greater b 1)) #null (Negate c))"),
        ("[a\n? b # why\n: c]", "[(if a b c)]"),
        ("{ a = 1, \"b\" : 2, (c) = 3\n a = 4, \"b\" = 5 }", r#"{"a":1 "b":2 (group c):3 "a":4 "b":5}"#),
        ("p::f(a, b...)", "Function:p::f(a Function:...(b))"),
        ("[for v in a : v if v]", "Function:[for](a (=_ v=_) {do v} (=_ v=_) {do v})"),
        ("{\r\nfor k, v in a :\r\nk => v\r\n? 1 : 2...}", "Function:{for...}(a (k=_ v=_) {do [k (if v 1 2)]})"),
        ("a[*].b[0]", "Function:[*](a (=_ *=_) {do *.b[0]})"),
        ("a.*.b[0]", "Function:[*](a (=_ *=_) {do *.b})[0]"),
        (r#""é\"\u00e9\n$${a}%%{b}$$${c}$$""#, r#""é\"é\n${a}%{b}$${c}$$""#),
        (r#""${a}""#, "(group a)"),
        (r#""x${f("}${b}")}""#, r#"capture {"x" <Function:f(capture {"}" <b>})>}"#),
        (r#""a \n ${~ b ~} \n c""#, r#"capture {"a" <b> "c"}"#),
        (r#""%{ if a }\"%{ endif }""#, r#"capture {if a {"\""} {}}"#),
        ("<<E\n a\\n\nE x\n  E", r#"" a\\n\nE x\n""#),
        ("<<-E\r\n    a\r\n\r\n  b\r\n  E", r#""  a\r\n\r\nb\r\n""#),
        ("<<-E\n  a\n${b}\n  E", r#"capture {"  a\n" <b> "\n"}"#),
        ("<<-E\n  %{ if a ~}\n  b\n  c\n  %{ endif ~}\n  E", r#"capture {if a {"  b\n" "c\n"} {}}"#),
    ] {
        assert_eq!(value_of(code), expected, "{code}");
    }
}

#[test]
fn blocks_keep_their_places() {
    let text = "# é\nresource \"é\" b { /* c */\n  inner { x = { key = 1 } }\n}\n";
    let document = parse(Source::file(text));
    let block = &document.body.blocks[0];
    assert_eq!(block.labels, ["é", "b"]);
    assert_eq!(&text[block.head.range()], "resource \"é\" b");
    assert_eq!(&text[block.span.range()], text[5..].trim_end());
    let attribute = block.body.blocks("inner").next().unwrap().body.attribute("x").unwrap();
    assert_eq!(&text[attribute.span.range()], "x = { key = 1 }");
    let ExprKind::Map(entries) = &attribute.value.kind else { panic!() };
    assert_eq!(&text[entries[0].0.span.range()], "key");
}

#[test]
fn templates() {
    for (text, expected, errors) in [
        ("a\\${ b /* } */\n}\r\n", r#""a\\" <b> "\r\n""#, &[][..]),
        ("%{ for k, v in m ~}  \n  x\n\n%{~ endfor }", r#"for v m _ {"  x\n"} {}"#, &[]),
        ("a \n  %{~ if b }c%{ else }d%{ endif }", r#""a \n" if b {"c"} {"d"}"#, &[]),
        ("${a:-b} ${c}", r#"<?()> " " <c>"#, &["${a:-b}"]),
        ("${#a[@]}\n${c}", r#"<?()> "\n" <c>"#, &["${#a[@]}"]),
        ("${a\n${c}", r#"<?()> "\n" <c>"#, &["${a"]),
        ("%{http_code}${c}", "<?()> <c>", &["%{http_code}"]),
        ("%{ if }${c}%{ endif }", "if ?() {<c>} {}", &["%{ if }"]),
        ("%{ if a }%{ else if b }%{ endif }", "if a {<?()>} {}", &["%{ else if b }"]),
        ("%{ for a in b }${a}", "for a b _ {<a>} {}", &["%{ for a in b }"]),
        ("%{ endif }${}", "<?()>", &["%{ endif }", "${}"]),
    ] {
        let template = parse_template(Source::file(text));
        let found: Vec<_> = template.errors.iter().map(|error| &text[error.span.range()]).collect();
        assert_eq!((show::block(&template.body).as_str(), found.as_slice()), (expected, errors), "{text}");
    }
}

#[test]
fn a_string_maps_back_to_its_file() {
    for (code, decoded) in [
        (r#""\t{{ \"k\" }} $${a} ${b} here""#, "\t{{ \"k\" }} ${a} ${b} here"),
        ("<<-E\n    {{ \"k\" }}\n  here\n  E", "  {{ \"k\" }}\nhere\n"),
    ] {
        let text = format!("a = {code}\n");
        let span = parse(Source::file(&text)).body.attributes[0].value.span;
        let word = with_source(&text, span, |source| {
            assert_eq!(source.text, decoded);
            let at = decoded.find("here").unwrap();
            source.span(at..at + 4)
        });
        assert_eq!(&text[word.unwrap().range()], "here");
    }
    assert!(with_source("a = b", Span::new(4, 5), |_| ()).is_none());
}

#[test]
fn deep_input_is_refused() {
    let cases = [("(", ")"), ("\"${", "}\""), ("!", ""), ("a ? b : ", ""), ("", ".b"), ("", "[*]"), ("", " + 1")];
    let refuse = move || {
        for (before, after) in cases {
            let text = format!("a = {}a{}\n", before.repeat(20_000), after.repeat(20_000));
            assert!(parse(Source::file(&text)).errors[0].past_limit, "{before}{after}");
        }
        assert!(parse_template(Source::file(&"%{ if a }".repeat(20_000))).errors.iter().any(|e| e.past_limit));
    };
    std::thread::Builder::new().stack_size(32 << 20).spawn(refuse).unwrap().join().unwrap();
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_gives_spans_inside_it(
        text in r#"([$%]\{~?|~?\}|\$\{é\.a\}|%\{ (end)?(if|for) (a |é in a )?\}|<<-?[Eé]\n|\n[Eé]\n| (else|for|in) |[-+a1é.,:=*/#$%()\[\]{}"\\ \r\n\u{a0}]|\PC){0,16}"#,
    ) {
        let template = parse_template(Source::file(&text));
        let tags = template.body.iter().filter_map(|statement| match statement {
            Stmt::Text { span, .. } | Stmt::Emit { expr: Expr { span, .. }, .. } => Some(*span),
            _ => None,
        });
        for span in tags.chain(template.errors.iter().map(|error| error.span)) {
            prop_assert!(text.get(span.range()).is_some(), "{span:?}");
        }
        for text in [format!("a = {text}\n"), format!("a = \"{text}\"\n"), format!("a = <<-E\n{text}\nE\n")] {
            let document = parse(Source::file(&text));
            let values = document.body.attributes.iter().map(|attribute| attribute.value.span);
            for span in values.chain(document.errors.iter().map(|error| error.span)) {
                prop_assert!(text.get(span.range()).is_some(), "{span:?}");
                with_source(&text, span, |source| source.span(0..source.text.len()));
            }
        }
    }
}

#[test]
fn a_name_may_hold_a_letter_of_a_latin_1_file() {
    let document = parse(Source::file("caf\u{fffd} = 1\n"));
    assert!(document.errors.is_empty() && document.body.attribute("caf\u{fffd}").is_some());
    let template = parse_template(Source::file("${caf\u{fffd}.th\u{fffd}}"));
    assert_eq!((show::block(&template.body).as_str(), template.errors.len()), ("<caf\u{fffd}.th\u{fffd}>", 0));
}
