use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Flavor, parse, parse_erb};
use crate::ast::{Stmt, Template};
use crate::{Source, show};

fn erb(text: &str, flavor: Flavor) -> Template {
    parse_erb(Source::file(text), flavor)
}

/// What a template without branches writes, with `@` for each value. `None` when it is refused.
fn written(text: &str, flavor: Flavor) -> Option<String> {
    let template = erb(text, flavor);
    let parts = template.body.iter().map(|statement| match statement {
        Stmt::Text { text, .. } => text.as_str(),
        Stmt::Emit { .. } => "@",
        _ => "",
    });
    template.errors.is_empty().then(|| parts.collect())
}

#[test]
fn each_engine_trims_and_refuses_in_its_own_way() {
    let table = [
        ("a\n  <% x %>\nb", Some("a\n  \nb"), Some("a\nb")),
        ("a\n  <%- x -%>\r\nb", Some("a\nb"), Some("a\nb")),
        ("a <%- x -%>\nb", Some("a b"), Some("a \nb")),
        ("<%= x -%> \nb", Some("@ \nb"), Some("@b")),
        ("<%= x =%>\nb", None, Some("@b")),
        ("<%== x %>", None, Some("@")),
        ("<%=== x %>", None, Some("")),
        ("<%-= x %>", None, None),
        ("<%% a %%>", Some("<% a %%>"), Some("<% a %%>")),
        ("<%= '%%>' %>", Some("@"), None),
        ("<%# c %>\nb", Some("\nb"), Some("b")),
        ("<% # c -%>\nb", Some("b"), Some("b")),
        ("<% # c %>a\nb<%= x %>", Some("@"), None),
        ("<% case x %>\n<% when 1 %>\n<% end %>\n", None, Some("")),
        ("a <% b", Some("a  b"), Some("a <% b")),
        ("a\r\nb", Some("a\r\nb"), Some("a\nb")),
        ("<% if x %>", None, None),
    ];
    for (text, puppet, erubis) in table {
        assert_eq!(written(text, Flavor::Puppet).as_deref(), puppet, "ERB: {text}");
        assert_eq!(written(text, Flavor::Erubis).as_deref(), erubis, "Erubis: {text}");
    }
}

#[test]
fn ruby_lowers_to_the_shared_tree() {
    let table = [
        ("@a[:b].join ','", r#"do Method:join(@a["b"] ",")"#),
        ("::ERB::Util.u(x)", "do Method:u(ERB::Util Function:x())"),
        ("ENV['A']", r#"do Method:[](ENV "A")"#),
        ("mode 0644", "do Function:mode(0o644)"),
        (r#""a#{@b}""#, r#"do (group (Concat "a" @b))"#),
        ("@a[1..-2]", "do @a[1:-1:_]"),
        ("@a.each { |x| next }", "for x @a _ {do #null continue} {}"),
        ("@a.each { |k, v| }", "for [k v] Method:each_pair(@a) _ {} {}"),
        ("@a.map(&:b)", "do Method:map(@a (it=_) {do Method:b(it)})"),
        ("x = @a ? 1 : 2", "x:=(if @a 1 2)"),
        ("@a ||= 1", "@a=(Or @a 1)"),
        ("f(a: 1, **@b)", r#"do Function:f(Method:merge({"a":1} @b {}))"#),
        ("case @a when 1, 2 then 3 end", "if (Or (Equal @a 1) (Equal @a 2)) {do 3} {}"),
        ("def f(a) = (a)", "macro f(a=_) {do (group a)}"),
        ("def f\nreturn 1 if @a\n2\nend", "macro f() {if @a {do 1} {do 2}}"),
        ("node.override['a'] = new_resource.b", r#"default["a"]=new_resource.b"#),
    ];
    for (text, lowered) in table {
        let template = parse(Source::file(text));
        assert_eq!((show::block(&template.body).as_str(), &template.errors[..]), (lowered, &[][..]), "{text}");
    }
}

#[test]
fn spans_are_places_in_the_template() {
    let text = "é <%= @a.b -%>\n";
    let Some(Stmt::Emit { expr, tag }) = erb(text, Flavor::Puppet).body.pop() else { panic!("no tag") };
    assert_eq!((&text[expr.span.range()], &text[tag.range()]), ("@a.b", "<%= @a.b -%>"));
}

#[test]
fn deep_code_is_past_the_limit() {
    let deep = [
        "(".repeat(50_000),
        "!".repeat(200_000),
        format!("{}{}", "[".repeat(200), "]".repeat(200)),
        format!("{}{}", "if a\n".repeat(200), "end\n".repeat(200)),
        format!("a{}", ".b".repeat(50_000)),
        format!("a{}", " + a".repeat(50_000)),
        format!("{}1{}", "a[".repeat(60), "] ||= 1".repeat(60)),
    ];
    let check = move || deep.iter().all(|text| parse(Source::file(text)).errors.iter().any(|error| error.past_limit));
    assert!(std::thread::Builder::new().stack_size(256 << 20).spawn(check).unwrap().join().unwrap());
}

#[test]
fn a_heredoc_without_an_end_is_one_error() {
    for text in ["<<m\n#{b\"\"{", "a = <<~END\n  #{b"] {
        let template = parse(Source::file(text));
        assert_eq!(template.errors.len(), 1, "{text}");
        assert!(text.get(template.errors[0].span.range()).is_some());
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_gives_spans_on_character_boundaries(
        text in r##"(<%|<%=|<%-|<%#|-%>|%>|%|\n|\r| |é|@a|\.each|do|end|if|case|when|[(){}\[\]|,"'#=/:*&1\\]){0,40}"##
    ) {
        for template in [erb(&text, Flavor::Puppet), erb(&text, Flavor::Erubis), parse(Source::file(&text))] {
            let outputs = template.body.iter().flat_map(|statement| match statement {
                Stmt::Text { span, .. } => vec![*span],
                Stmt::Emit { expr, tag } => vec![expr.span, *tag],
                Stmt::Do(expr) => vec![expr.span],
                _ => Vec::new(),
            });
            for span in outputs.chain(template.errors.iter().map(|error| error.span)) {
                prop_assert!(text.get(span.range()).is_some());
            }
        }
    }
}
