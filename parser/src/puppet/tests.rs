use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Literal, parse_epp, parse_manifest};
use crate::{Source, show};

#[test]
fn manifests_lower_to_the_shared_tree() {
    let cases = [
        ("$a = [0644, 0x1F, 1e3, a-b, undef]", r#"$a:=[0o644 31 1000.0 "a-b" #null]"#),
        ("$a = $b [1]", "$a:=$b do [1]"),
        ("$a = $b[1] / 2 / $c[1, -2]", "$a:=(Divide (Divide $b[1] 2) $c[1:-1:_])"),
        (r"$a = $b =~ /x\/#/ # c", r#"$a:=Test:{match}($b Function:{regex}("x/#"))"#),
        ("$a = !$b in $c", "$a:=(In (Not $b) $c)"),
        (
            r#"$a = "x$b::c ${d[0]}\$${e('}')}$""#,
            r#"$a:=Function:{string}("x" $b::c " " $d[0] "$" Function:e("}") "$")"#,
        ),
        (r#"$a = ['\n\'\\', "\s\u{41}\q"]"#, r#"$a:=["\\n'\\" " A\\q"]"#),
        (
            "f(@(A), @(\"B\"/L))\n  a$x\n  |- A\n b\\\n $x\n | B\n",
            r#"do Function:f("a$x" Function:{string}("b" $x "\n"))"#,
        ),
        ("include a, ::b", r#"do Function:include("a" "::b")"#),
        ("f(1, type => 2, b => 3)", r#"do Function:f(1 {"type":2 "b":3})"#),
        ("$a = Sensitive[String].new($b).unwrap", "$a:=Method:unwrap(Function:Sensitive($b))"),
        ("$a.each |$v| { next() }", "for $v $a _ {continue} {}"),
        ("$a.map |Integer $v| { $v }", "do Method:map($a ($v=_) {do $v})"),
        ("unless $a { f() } else { }", "if (Not $a) {do Function:f()} {}"),
        ("$a = $b ? { default => 1, x => 2 }", r#"$a:=sequence {if Test:{case}($b "x") {do 2} {do 1}}"#),
        ("case f() { 1, 2: {} }", "{case}:=Function:f() if Test:{case}({case} 1 2) {} {}"),
        (
            "@file { a: unless => 1, * => $h; b:, }",
            r#"do Function:{resource}("file" ":" "a" "unless" 1 "*" $h ":" "b")"#,
        ),
        ("class { a: } -> A[b]", r#"do Function:{resource}("class" ":" "a") do Function:{type}("A" "b")"#),
        ("A { b +> 1 }", r#"do Function:{amend}(Function:{type}("A") "b" 1)"#),
        ("A <<| b == 1 |>>", r#"do Function:{collect}(Function:{type}("A"))"#),
    ];
    for (text, expected) in cases {
        let manifest = parse_manifest(text);
        assert_eq!((show::block(&manifest.body).as_str(), manifest.error), (expected, None), "{text}");
    }
}

#[test]
fn definitions_have_full_names() {
    let text = "class a (Optional[B] $c = 1, $d,) inherits ::e { define f {} } type G::H = I[1] node /j/, k.l {}";
    let found: Vec<_> = parse_manifest(text)
        .definitions
        .iter()
        .map(|found| format!("{:?} {} {:?} {}", found.kind, found.name, found.parent, found.parameters.len()))
        .collect();
    assert_eq!(found, ["DefinedType a::f None 0", "Class a Some(\"e\") 2", "TypeAlias g::h None 0", "Node  None 0"]);
}

#[test]
fn templates_are_trimmed_as_puppet_trims_them() {
    let cases = [
        ("a <%- $x = 1 -%> \r\nb", r#""a" $x:=1 "b""#),
        ("<%% a %%> <%#- c -%>\n<%= '%>' %>", r#""<%" " a %>" <"%>">"#),
        ("<% if $a { %>x<% } else { -%>\ny<% } %>", r#"if $a {"x"} {"y"}"#),
        ("<%# c -%>\n <%- | $a = 1, | -%>\n", r#"$a:=Function:{parameter}("$a" #null 1)"#),
        ("<%= if $a { 'x' } %>", r#"<sequence {if $a {do "x"} {}}>"#),
    ];
    for (text, expected) in cases {
        let template = parse_epp(Source::file(text));
        assert_eq!((show::block(&template.body).as_str(), template.errors), (expected, Vec::new()), "{text}");
    }
}

#[test]
fn a_broken_tag_gives_one_error_and_the_rest_is_kept() {
    let cases = [
        ("<%= $a + %>x<%= $z %>", "unexpected end of the expression"),
        ("<%= $a = 1 %><%= $z %>", "unexpected `=`"),
        ("<%= 089 %><%= $z %>", "this is no valid number"),
        ("<% if $a == { %><%= $z %><% } %>", "unexpected"),
        ("<% if $a { %><%= $z %>", "this `{` has no `}`"),
        ("<% } %><%= $z %>", "unexpected `}`"),
        ("<%= 'a %><%= $z %>", "this string has no closing quote"),
        ("\n<%- | $a | -%><%= $z %>", "unexpected `|`"),
        ("<%= $z %><%= $a", "this tag has no `%>`"),
    ];
    for (text, expected) in cases {
        let template = parse_epp(Source::file(text));
        assert!(matches!(&template.errors[..], [only] if only.message.starts_with(expected)), "{text}: {template:?}");
        assert!(show::block(&template.body).contains("<$z>"), "{text}");
    }
}

#[test]
fn a_literal_knows_its_place() {
    for text in [r"f('a\'b <%= $x %>')", "f(@(E))\n  a\n  b <%= $x %>\n  | E\n"] {
        let literal = Literal::at(text, 2).unwrap();
        let start = literal.source().text.find("$x").unwrap();
        assert_eq!(&text[literal.source().span(start..start + 2).range()], "$x");
    }
}

#[test]
fn deep_input_is_refused() {
    let check = || {
        for piece in ["(", "if ", "\"${", "f() |$a = ", "a { b: c => [", "!", "1 + ", "$a = ", "a -> ", "a.b."] {
            let error = parse_manifest(&format!("{}z", piece.repeat(5000))).error;
            assert!(error.is_some_and(|error| error.past_limit), "{piece}");
        }
    };
    std::thread::Builder::new().stack_size(64 << 20).spawn(check).unwrap().join().unwrap();
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_gives_spans_inside_it(
        text in r#"(<%[-=#%]?|-?%>|<%= \$a %>|\$\{|@\("?E"?/?\)|\n *\|?-?E\n| (if|else|case|class|=>) |\\u|[-+a1é$.,:|=?/*#()\[\]{}'"\\ \r\n\u{a0}]|\PC){0,24}"#,
    ) {
        let trees = format!("{:?} {:?}", parse_manifest(&text), parse_epp(Source::file(&text)));
        for span in trees.split("Span { start: ").skip(1) {
            let (start, end) = span.split_once(" }").unwrap().0.split_once(", end: ").unwrap();
            prop_assert!(text.get(start.parse().unwrap()..end.parse().unwrap()).is_some(), "{start}..{end}");
        }
    }
}
