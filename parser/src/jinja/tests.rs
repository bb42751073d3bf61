use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::ast::ExprKind;
use crate::{MAX_CHAIN, MAX_ERRORS, MAX_NESTING, show, yaml};

fn read(text: &str, options: &Options) -> Template {
    parse(Source::file(text), options)
}

fn check(options: &Options, cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        let template = read(text, options);
        assert_eq!((show::block(&template.body).as_str(), &template.errors), (*expected, &Vec::new()), "{text:?}");
    }
}

#[test]
fn expressions_bind_as_in_jinja() {
    for (text, expected) in [
        ("a.b.c", "a.b.c"),
        ("True or none and false", "(Or #true (And #null #false))"),
        ("not a == b and c", "(And (Not (Equal a b)) c)"),
        ("a + b ~ c * d ** e ** f", "(Add a (Concat b (Multiply c (Power (Power d e) f))))"),
        ("a - b // c % d", "(Subtract a (Remainder (FloorDivide b c) d))"),
        ("-a.b | abs ** 2", "(Power Filter:abs((Negate a.b)) 2)"),
        ("a < b <= c", "(And (Less a b) (LessOrEqual b c))"),
        ("a not in (b)", "(Not (In a (group b)))"),
        ("a if b else c if d else e", "(if b a (if d c e))"),
        ("a if b if c", "(if c (if b a _) _)"),
        ("x | a.b.c(1, k=2) | d", "Filter:d(Filter:a.b.c(x 1 k=2))"),
        ("x is not divisibleby y.z | f or w", "(Or Filter:f((Not Test:divisibleby(x y.z))) w)"),
        ("x.f(a,).g", "Method:f(x a).g"),
        ("t[k](a, *b, c=1, **d)", "Function:(t[k] a ?(b) ?(d) c=1)"),
        ("x.0.1[1:][::2][a, b]", "x[0][1][1:_:_][_:_:2][[a b]]"),
        ("[(), (a,), {'k': {b: 1},}]", r#"[(group []) (group [a]) {"k":{b:1}}]"#),
        ("[1_0, 0o644, 0xF, 1e3, 1.5, 99999999999999999999]", "[10 0o644 15 1000.0 1.5 ?()]"),
        (r#"'a\n\x41\u00e9\101\d' "\"}}""#, r#""a\nAéA\\d\"}}""#),
        ("größe.in ~ context ~ é", "(Concat (Concat größe.in context) é)"),
    ] {
        check(&Options::default(), &[(&format!("{{{{ {text} }}}}"), &format!("<{expected}>"))]);
        assert_eq!(
            show::block(&parse_expression(Source::file(text), &Options::default()).body),
            format!("<{expected}>")
        );
    }
}

#[test]
fn statements_lower_to_the_shared_tree() {
    check(
        &Options::default(),
        &[
            ("{% if a: %}1{% elif b %}2{% else %}3{% endif %}", r#"if a {"1"} b {"2"} {"3"}"#),
            (
                "{% for k, (a, b) in m if k recursive %}{% break %}{% else %}{% continue %}{% endfor %}",
                "for [k [a b]] m k {break} {continue}",
            ),
            ("{% set a, b = 1, 2 %}{% set ns.a = 3 %}{% do a.f() %}", "[a b]:=[1 2] ns.a:=3 do Method:f(a)"),
            ("{% set a | f | g(1) %}x{% endset %}", r#"a:=Filter:g(Filter:f(capture {"x"}) 1)"#),
            ("{% filter f | g %}x{% endfilter %}", r#"<Filter:g(Filter:f(capture {"x"}))>"#),
            ("{% with a = 1, b = 2 %}x{% endwith %}", r#"scope {a:=1 b:=2 "x"}"#),
            ("{% autoescape true %}x{% endautoescape %}{% trans %}y{% endtrans %}", r#""x" "y""#),
            ("{% trans n=1 %}a{% pluralize %}b{% endtrans %}", r#"scope {n:=1 if ?() {"a"} {"b"}}"#),
            ("{% macro m(a, b=1) %}x{% endmacro %}", r#"macro m(a=_ b=1) {"x"}"#),
            ("{% call(a) m(1) %}x{% endcall %}", r#"<Function:m(1 caller=caller(a=_) {"x"})>"#),
            ("{% extends p %}{% block b scoped %}x{% endblock b %}", r#"extends p block b() {"x"}"#),
            ("{% include a %}{% include [b] ignore missing without context %}", "include a true include [b] false"),
            ("{% import f as m %}{% from f import a, b as c with context %}", "import f m import f [a:a b:c]"),
            ("{% raw %}{{ {% endif %}{% endraw %}{# {{ #}{% print a, b %}", r#""{{ {% endif %}" <a> <b>"#),
        ],
    );
}

#[test]
fn salt_adds_tags_and_a_json_header() {
    check(
        &Options::salt(),
        &[
            ("{% import_yaml f as x with context %}", "x:=Function:import_yaml(f)"),
            ("{% load_json as x %}1{% endload %}", r#"x:=Filter:load_json(capture {"1"})"#),
            ("{% profile as 'n' %}1{% endprofile %}", r#""1""#),
            ("#!jinja\n#jinja2: {\"trim_blocks\": true}\n{##}\na", r##""#!jinja\n" "a""##),
            ("#jinja2: trim_blocks: True\n", r##""#jinja2: trim_blocks: True\n""##),
        ],
    );
    assert_eq!(read("{% import_yaml f as x %}", &Options::ansible()).errors.len(), 1);
}

#[test]
fn text_is_what_the_engine_writes() {
    check(
        &Options::ansible(),
        &[
            ("a \n {{- b -}} \n c\r\nd\r", r#""a" <b> "c\nd\n""#),
            ("  {% do a %}\r\n{{ b }}\n{# c #}\n{% do d +%}\n", r#""  " do a <b> "\n" do d "\n""#),
            ("{% raw %}\n a {%- endraw %}\nb{% raw -%} c{% endraw %}", r#""\n a" "b" "c""#),
            (
                "#jinja2: lstrip_blocks: True\n {# a #} {% do b %}\n {%+ do c %}\n {{ d }}",
                r#"" " do b " " do c " " <d>"#,
            ),
            ("#jinja2:trim_blocks: False, newline_sequence: '\\r\\n'\r\n{##}\n", r#""\r\n""#),
            ("#jinja2: keep_trailing_newline: False\na\n\n", r#""a\n""#),
            ("#jinja2: variable_start_string: '[%', variable_end_string: '%]'\n{{ [% a[0] %]", r#""{{ " <a[0]>"#),
            (
                "#jinja2: line_statement_prefix: '%', line_comment_prefix: '%%'\n % if (a\n):\n1 % 2 %% c\n% endif",
                r#"if (group a) {"1 % 2" "\n"} {}"#,
            ),
            ("\n#jinja2: x\n", r#""\n#jinja2: x\n""#),
        ],
    );
}

#[test]
fn backslashes_are_literal_only_in_output_tags() {
    let options = Options { literal_backslashes: true, ..Options::default() };
    check(&options, &[(r"{{ '\1' }}{% do '\t' %}", r#"<"\\1"> do "\t""#)]);
}

#[test]
fn a_broken_tag_gives_one_error_and_spares_the_rest() {
    for (text, place, message) in [
        ("{{ }}", "}}", "expected an expression"),
        ("{{ a + }}", "}}", "expected an expression"),
        ("{{ a 'secret' }}", "'secret'", "expected the end of the expression, found a string"),
        ("{{ 0644 }}", "644", "expected the end of the expression, found a number"),
        ("{{ not }}", "}}", "expected an expression"),
        ("{{ {'a' b} }}", "b", "expected `:`, found a name"),
        ("{% set a, = b %}", "=", "expected an expression after `,`"),
        ("{{ a | }}", "}}", "expected a name"),
        ("{{ f(a b) }}", "b", "expected `,` or `)`, found a name"),
        ("{{ f(a }}", "}", "expected `)`"),
        ("{{ a) }}", ")", "`)` closes no bracket"),
        ("{{ $a }}", "$", "this character is not allowed in an expression"),
        ("{{ 'a }}", "'", "this string is not closed"),
        (r"{{ '\x' }}", r"'\x'", "this string has a malformed escape"),
        ("{{ 'a }}{{ 'b' }}", "{{ 'a }}", "a string or bracket in this tag is not closed"),
        ("{{ a is b is c }}", "is", "a test needs parentheses before another `is`"),
        ("{{ a is b if c else d }}", "c", "expected the end of the expression, found a name"),
        ("{{ f(a=1, b) }}", "b", "expected positional arguments first, then named ones or `*`, then `**`"),
        ("{{ x ", "{{", "expected `}}` to close this"),
        ("{{ x }\n", "{{", "expected `}}` to close this"),
        ("${#a[@]}", "{#", "expected `#}` to close this"),
        ("{% if a b %}{% else %}{% endif %}", "b", "expected the end of the expression, found a name"),
        ("{% if a\n{% endif %}", "{%", "expected `%}` to close this"),
        ("{% if {{ a }} %}{% endif %}", "}", "expected `:`, found `}`"),
        ("{% for a b %}{% else %}{% endfor %}", "b", "expected `in`, found a name"),
        ("{% if a %}{% else if b %}{% else %}{% endif %}", "if", "expected the end of the expression, found `if`"),
        ("{% if a %}{% else %}{% elif b %}{% endif %}", "{% elif b %}", "expected `endif`, found `elif`"),
        ("{% if a %}", "{% if a %}", "this block has no `endif`"),
        ("{% if a %}{% endfor %}", "{% endfor %}", "expected `endif`, found `endfor`"),
        ("{% if a %}{% for b in c %}{% endif %}{% endfor %}", "{% for b in c %}", "this block has no `endfor`"),
        ("{% endif %}", "{% endif %}", "`endif` belongs to no open block"),
        ("{% iff a %}{% else %}{% endif %}", "iff", "expected the name of a Jinja statement"),
        ("{% cache %}{% endcache %}", "cache", "expected the name of a Jinja statement"),
        ("{% set %}", "%}", "expected an expression"),
        ("{% set 1 = a %}", "1", "expected a name to assign to"),
        ("{% macro m(a=1, b) %}{% endmacro %}", "b", "expected a default, as an earlier parameter has one"),
        ("{% call m %}{% endcall %}", "m", "expected a call"),
        ("{% block a %}{% endblock b %}", "{% endblock b %}", "expected the name of the block that ends here"),
        ("{% from f import _a %}", "_a", "a name that starts with `_` cannot be imported"),
        (
            "#jinja2: trim: True\n",
            "#jinja2: trim: True",
            "expected the name of a Jinja option in the `#jinja2:` header",
        ),
        (
            "#jinja2: block_start_string: '<%', block_end_string: '%>'\n<% if a <% endif %>",
            "%",
            "expected an expression, found `%`",
        ),
    ] {
        let text = format!("{text}{{{{ after }}}}");
        let template = read(&text, &Options::ansible());
        let errors: Vec<_> = template.errors.iter().map(|error| (&text[error.span.range()], &*error.message)).collect();
        assert_eq!(errors, [(place, message)], "{text:?}");
        assert!(show::block(&template.body).contains("<after>") && !template.errors[0].past_limit, "{text:?}");
    }
}

#[test]
fn a_bare_expression_is_whole_or_absent() {
    for text in ["", "a b", "(a", "a }}", "{{ a }}"] {
        let template = parse_expression(Source::file(text), &Options::default());
        assert_eq!((template.body.len(), template.errors.len()), (0, 1), "{text:?}");
    }
}

#[test]
fn spans_are_places_in_the_host_file() {
    let file = "é: 'it''s {{ (a ~ ''b'').c | f(1) }}'";
    let document = &yaml::parse(file).unwrap()[0];
    let template = document.get("é").unwrap().with_source(file, |source| parse(source, &Options::default())).unwrap();
    let [Stmt::Text { span, .. }, Stmt::Emit { expr, tag }] = &template.body[..] else { panic!("{template:?}") };
    let ExprKind::Call(call) = &expr.kind else { panic!("{expr:?}") };
    assert_eq!(
        [*span, *tag, expr.span, call.arguments[0].span].map(|span| &file[span.range()]),
        ["it''s ", "{{ (a ~ ''b'').c | f(1) }}", "(a ~ ''b'').c | f(1)", "(a ~ ''b'').c"]
    );
}

fn nested(count: usize, open: &str, middle: &str, close: &str) -> String {
    format!("{}{middle}{}", open.repeat(count), close.repeat(count))
}

#[test]
fn depth_is_bounded() {
    let output = |count, open, close| format!("{{{{ {} }}}}", nested(count, open, "a", close));
    let shapes = |deep, long| {
        [
            nested(deep, "{% if a %}", "", "{% endif %}"),
            output(deep, "(", ")"),
            output(deep, "f(k=", ")"),
            output(deep, "a is f(", ")"),
            output(deep, "a < (", ") < a"),
            output(long, "not ", ""),
            output(long, "-", ""),
            output(long, "", ".b"),
            output(long, "", "()"),
            output(long, "", " | f"),
            output(long - 2, "", " + b.c | f"),
            output(long, "a if b else ", ""),
        ]
    };
    for text in shapes(MAX_NESTING, MAX_CHAIN) {
        assert_eq!(read(&text, &Options::default()).errors, [], "{text:.30}");
    }
    for text in [shapes(MAX_NESTING + 1, MAX_CHAIN + 1), shapes(5_000, 5_000)].concat() {
        let errors = read(&text, &Options::default()).errors;
        assert!(matches!(&errors[..], [error] if error.past_limit), "{text:.30} {errors:?}");
    }
}

#[test]
fn an_error_deep_inside_is_not_retried_at_each_level() {
    for open in ["a is f(", "a | f(", "a or b and c + f("] {
        let text = format!("{{{{ {} }}}}", nested(60, open, "+", ")"));
        assert_eq!(read(&text, &Options::default()).errors[0].message, "expected an expression, found `)`");
    }
}

#[test]
fn reading_stops_after_too_many_errors() {
    let errors = read(&"{{ ".repeat(10_000), &Options::default()).errors;
    assert_eq!(errors.iter().position(|error| error.past_limit), Some(MAX_ERRORS));
    assert_eq!(errors.len(), MAX_ERRORS + 1);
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
        text in r#"(#jinja2:)?(\{[{%#][-+]?|[-+]?[}%#]\}|\{\{ a\.é \}\}|\{% (end)?(if|for|set|raw|call|block) (a |a in a )?(%\})?| (else|is|not|in) |[-+a1é.,:|=()\[\]{}'"\\ \r\n\u{a0}]|\PC){0,24}"#,
        odd in "[%é{]{0,2}",
    ) {
        let odd = Options {
            lstrip_blocks: true,
            keep_trailing_newline: false,
            block_end_string: odd.as_str().into(),
            comment_start_string: odd.as_str().into(),
            line_statement_prefix: Some("a".into()),
            line_comment_prefix: Some("é".into()),
            ..Options::salt()
        };
        let source = Source::file(&text);
        for template in [parse(source, &Options::ansible()), parse(source, &odd), parse_expression(source, &odd)] {
            for span in show::spans(&template) {
                prop_assert!(text.get(span.range()).is_some(), "{span:?}");
            }
        }
    }
}
