use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Options, definitions, parse};
use crate::ast::Template;
use crate::{MAX_CHAIN, MAX_NESTING, Source, show};

fn read(text: &str) -> Template {
    parse(Source::file(text), &Options::default())
}

#[test]
fn actions_lower_to_the_shared_tree() {
    let table = [
        ("a \n{{- .b.c -}}\r\n d", r#""a" <..b.c> "d""#),
        (
            "{{-3}} {{ 0644 }}{{ 0x1F }}{{ 1_000 }}{{ .5 }}{{ 1e6 }}{{ 'a' }}",
            r#"<-3> " " <0o644> <31> <1000> <0.5> <1000000.0> <97>"#,
        ),
        ("{{ \"}}\\t\\u00e9\\x41\\101\" }}{{ `a\n\\` }}", r#"<"}}\téAA"> <"a\n\\">"#),
        ("a {{- /* }} \n */ -}} b{{/**/}}", r#""a" "b""#),
        ("{{ .a | default 1 | quote | }}", "<Filter:quote(Filter:default(1 ..a))>"),
        ("{{ f (g nil).a now.Unix\n true }}", "<Function:f((group Function:g(#null)).a Function:now().Unix #true)>"),
        ("{{ $.Files.Get \"a\" }}", r#"<Function:($.Files.Get "a")>"#),
        ("{{ and .a (not .b) .c }}", "<(And ..a (And (group (Not ..b)) ..c))>"),
        ("{{ .a | ternary 1 2 }}", "<(if ..a 1 2)>"),
        ("{{$é:=1}}{{ $é = 2 }}", "$é:=1 $é=2"),
        ("{{if(1)}}a{{else if 2}}{{$x := 1}}{{else}}c{{end}}", r#"if (group 1) {"a"} 2 {scope {$x:=1}} {"c"}"#),
        ("{{if 1}}{{else if $x := 2}}{{$x}}{{end}}a", r#"if 1 {} {scope {$x:=2 if $x {<$x>} {}}} "a""#),
        (
            "{{with .a}}{{.}}{{else with f}}b{{end}}",
            r#"if ..a {scope {.:=..a <.>}} {scope {::=Function:f() if : {scope {.:=: "b"}} {}}}"#,
        ),
        ("{{range $k, $v := .}}{{break}}{{else}}a{{end}}", r#"for . . _ {$v:=. break} {"a"}"#),
        (
            "{{define `a`}}b{{end}}{{template \"a\" . | f}}",
            r#"do a(.=_ $=_) {"b"} <Function:template("a" Filter:f(.))>"#,
        ),
    ];
    for (text, tree) in table {
        let template = read(text);
        assert_eq!((show::block(&template.body).as_str(), &template.errors[..]), (tree, &[][..]), "{text}");
    }
}

#[test]
fn a_broken_action_gives_one_error_and_the_rest_is_read() {
    let table = [
        ("{{}}", "expected a value"),
        ("{{ .a\nb: ", "this action has no `}}`"),
        ("{{ .a-b }}", "a field's name cannot hold `-`: use `index`"),
        ("{{ .a.0 }}", "expected a space, found a number"),
        ("{{ print(1) }}", "expected a space, found `(`"),
        ("{{ \"a }}\n", "this string is not closed"),
        ("{{ 'ab' }}", "this is no valid character: a string takes `\"`"),
        ("{{ \"\\d\" }}", "this string has an escape that Go does not know"),
        ("{{ /* a */ }}", "a comment must start right after `{{`"),
        ("{{/* a */ }}", "a comment must end right before `}}`"),
        ("{{ (f }}", "expected `)`"),
        ("{{ f | 1 }}", "expected a function after `|`"),
        ("{{ $x := 1 }}{{ $x=2 }}", "expected a space before `=`"),
        ("{{ if 1 }}{{ $x := 1 }}{{ end }}{{ $x }}{{ $x }}", "this variable is not declared here"),
        ("{{ $x := 1 }}{{ define \"a\" }}{{ $x }}{{ end }}{{ $x }}", "this variable is not declared here"),
        ("{{ range $x := }}{{ $x }}{{ end }}", "expected a value"),
        ("{{ if 1 }}{{ else with 2 }}{{ else }}{{ end }}", "`else with` cannot continue this block"),
        ("{{ if 1 }}{{ end x }}", "expected the end of the action, found a name"),
        ("{{ range . }}{{ else }}{{ break }}{{ end }}", "`break` is outside `range`"),
        ("{{ if 1 }}{{ define \"a\" }}{{ end }}{{ end }}", "`define` cannot stand inside a block"),
        ("{{ template .a }}", "expected a template's name in quotes, found a field"),
        ("{{ end }}", "`end` belongs to no open block"),
        ("{{ with 1 }}{{ else with 2 }}", "this block has no `end`"),
    ];
    for (text, message) in table {
        let template = read(&format!("{text}{{{{ .after }}}}"));
        assert_eq!(template.errors.iter().map(|error| &error.message).collect::<Vec<_>>(), [message], "{text}");
        assert!(show::block(&template.body).contains("<..after>"), "{text}");
    }
}

#[test]
fn other_delimiters_leave_braces_as_text() {
    let template = parse(Source::file("{{ a }} [[- .b -]] c"), &Options { left: "[[".into(), right: "]]".into() });
    assert_eq!(show::block(&template.body), r#""{{ a }}" <..b> "c""#);
}

#[test]
fn a_block_defines_its_template_wherever_it_stands() {
    let template = read(r#"{{define "a"}}{{end}}{{if .}}{{block "b" .}}{{end}}{{end}}"#);
    assert_eq!(definitions(&template).map(|function| function.name.as_str()).collect::<Vec<_>>(), ["a", "b"]);
}

#[test]
fn depth_is_limited_and_width_is_not() {
    let (deep, long) = (MAX_NESTING + 1, MAX_CHAIN + 1);
    let refused = [
        format!("{{{{ {}1{} }}}}", "(".repeat(deep), ")".repeat(deep)),
        format!("{{{{ {} }}}}", ".a".repeat(long)),
        format!("{{{{ 1{} }}}}", " | f".repeat(long)),
        format!("{{{{ with 1 }}}}{}", "{{ else with 1 }}".repeat(deep)),
    ];
    for text in refused {
        assert!(matches!(&read(&text).errors[..], [error] if error.past_limit), "{text:.30}");
    }
    assert_eq!(read(&format!("{{{{ or{} }}}}", " .a.b".repeat(5000))).errors, []);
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
        text in r#"(\{\{(- )?|( -)?\}\}|\{\{ ?(else |)(if|with|range|block "a"|end|break) (\$a,? |:= |\.é )*(\}\})?|/\*|\*/|"\\[xu0]?é?"|[-+a1é.,:|=()$'"`\\ \r\n]|\PC){0,24}"#,
        odd in "[%é{]{0,2}",
    ) {
        for options in [Options::default(), Options { left: odd.as_str().into(), right: "é".into() }] {
            for span in show::spans(&parse(Source::file(&text), &options)) {
                prop_assert!(text.get(span.range()).is_some(), "{span:?}");
            }
        }
    }
}
