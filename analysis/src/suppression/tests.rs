use std::sync::Arc;

use proptest::prelude::*;
use renderlint_parser::{Source, go, hcl, jinja, puppet, ruby};

use super::*;
use crate::Dialect::{self, *};
use crate::{Encoding, Snapshot, TemplateSummary};

fn one_file(name: &str, text: &str) -> (Snapshot, FileId) {
    let mut snapshot = Snapshot::new(Arc::new(|_| Err(String::new())));
    let file = snapshot.set_text(&format!("/{name}"), text.to_owned(), Encoding::Utf8);
    (snapshot, file)
}

/// The file as a host reads it, if it has a dialect. A `.tpl` file is given Go's other usual delimiters.
fn parsed(file: &File, dialect: Option<Dialect>) -> Option<TemplateSummary> {
    let source = Source::file(file.text());
    let template = match dialect? {
        Jinja => jinja::parse(source, &jinja::Options::ansible()),
        Go if file.path().ends_with(".tpl") => {
            go::parse(source, &go::Options { left: "[[".into(), right: "]]".into() })
        }
        Go => go::parse(source, &go::Options::default()),
        Erb => ruby::parse_erb(source, ruby::Flavor::Puppet),
        Epp => puppet::parse_epp(source),
        Terraform => hcl::parse_template(source),
    };
    Some(TemplateSummary::new(file.id(), dialect?, template.tags))
}

fn comments_of(file: &File, dialect: Option<Dialect>) -> Comments<'_> {
    let template = parsed(file, dialect).map(|template| &*Box::leak(Box::new(template)));
    Comments::read([(file, template.map(|template| &*template.tags))].into_iter())
}

fn finding(file: FileId, offset: usize) -> Finding {
    let rule = RULES.iter().find(|rule| rule.name == "clock-read").unwrap();
    Finding::new(rule, Level::Warning, Location { file, span: Span::new(offset, offset) }, String::new())
}

/// The forms that users have stored. Each `IN` is covered, and no `OUT` is.
#[test]
fn a_comment_covers_its_line_or_block() {
    let table = [
        ("t", Some(Jinja), "{{ OUT }}\na: {# renderlint: ignore[clock-read] #}{{ IN }} {{ IN }}\n  {{ OUT }}"),
        ("t", Some(Jinja), "{# renderlint: ignore[map-order, Clock-Read] why #}\r\n{{ IN }}\r\n  {{ OUT }}"),
        ("t", Some(Jinja), "{# renderlint: ignore[determinism] #}\n{# renderlint: ignore[types] #}\n{{ IN }}\nOUT"),
        ("t", Some(Jinja), "{# renderlint: ignore[clock-read] #}{% set a = {'%}': 1,\n IN: 2} %}\n{{ OUT }}"),
        ("t", Some(Jinja), "{{ IN }}\n{# renderlint: ignore-file[clock-read] #}\n\n{{ IN }}"),
        ("t", Some(Jinja), "{# renderlint: ignore[types] #}{{ OUT }} {# renderlint: ignore #}"),
        ("t", Some(Go), "{{- /* renderlint: ignore[clock-read] it's meant */}}\n{{ IN }}\n{{ OUT }}"),
        ("t", Some(Jinja), "OUT\r{#\u{a0}renderlint:\u{a0}ignore[clock-read] #}\r{{ IN }}\r{{ OUT }}"),
        ("a.yml", None, "- OUT: 1\r# renderlint: ignore[clock-read]\r- a: 1\r  IN: 2\r- OUT: 1"),
        ("t", Some(Erb), "<%# renderlint: ignore[clock-read] -%>\n<%= IN %>\n<%= OUT %>"),
        ("t", Some(Epp), "<%= /* renderlint: ignore[clock-read] */ IN %>\n<%= OUT %>"),
        ("t", Some(Terraform), "${/* renderlint: ignore[clock-read] */ f(\n IN)}\n${OUT}"),
        ("a.yml", None, "- OUT: 1\n# renderlint: ignore[clock-read]\n- IN: 1\n\n  b:\n    IN: 2\n- OUT: 1"),
        ("a.yml", None, "- a: 1\n  b: # renderlint: ignore[clock-read]\n    IN: 2\n  OUT: 1"),
        ("a.yml", None, "# renderlint: ignore[clock-read]\na:\n- IN\n- IN: 1\nOUT: 1"),
        ("a.yml", None, "renderlint: ignore[clock-read]\nOUT: 1"),
        ("a.rb", None, "# renderlint: ignore[clock-read]\nfile 'a' do\n  content <<E\nIN\nE\n  IN\nend\nOUT"),
        ("a.pp", None, "file { 'a': # renderlint: ignore[clock-read]\n  content => IN,\n}\nOUT"),
        ("a.tf", None, "// renderlint: ignore[clock-read]\na = <<E\nIN\nE\nb = OUT"),
    ];
    for (name, dialect, text) in table {
        let (snapshot, file) = one_file(name, text);
        let mut comments = comments_of(snapshot.file(file), dialect);
        for (offset, word) in text.match_indices("IN").chain(text.match_indices("OUT")) {
            assert_eq!(comments.silence(&finding(file, offset)), word == "IN", "at {offset} in {text}");
        }
    }
}

/// Each row is the text with the comment, whose words are `@`, between `«` and `»`. The finding is at `HERE`.
#[test]
fn a_comment_is_written_where_it_renders_nothing() {
    let table = [
        ("t", Some(Jinja), "a: «{# @ #}»{{ '{{' ~ HERE }}"),
        ("t", Some(Jinja), "a:\n  «{#+ @ #}»{{ HERE }}"),
        ("t", Some(Jinja), "  «{# @ #}»{% if\nHERE %}"),
        ("t", Some(Jinja), "{% raw %}{{ '{% endraw %}{# it's #} «{#- @ #}»{{- HERE }}"),
        (
            "t",
            Some(Jinja),
            "#jinja2:variable_start_string:'[%',variable_end_string:'%]',comment_start_string:'[#',comment_end_string:'#]'\n{{ «[# @ #]»[% HERE %]",
        ),
        ("t", Some(Go), "{{/* it's */}}a: «{{/* @ */}}»{{ `}}` | HERE }}"),
        ("t", Some(Go), "a:\n  «{{- /* @ */}}»{{- HERE }}"),
        ("a.nomad.tpl", Some(Go), "[[ var \"a\" . ]] {{ b }} «[[/* @ */]]»[[ HERE ]]"),
        ("t", Some(Go), "if [[ . = «{{/* @ */}}»{{ HERE }} ]]"),
        ("t", Some(Erb), "<%% a «<%# @ %>»<%= HERE %>"),
        ("t", Some(Erb), "a\r\n  <%-« # @\r\n» if HERE -%>"),
        ("t", Some(Epp), "<%=« /* @ */» HERE %>"),
        ("t", Some(Terraform), "$${a ${~«/* @ */ » f({a = \"}\"}, HERE)}"),
        ("a.yml", None, "- copy:\n«    # @\n»    content: |\n      a: b\n      c: HERE"),
        ("a.yml", None, "- a: 1\n«# @\n»- copy: {content: \"a\n    b: HERE\"}"),
        ("a.rb", None, "file 'a' do # it's\n«  # @\n»  content <<~'E'\n    HERE\n  E\nend"),
        ("a.rb", None, "a = <<E\n'\nE\n«# @\n»b = %w(\n  HERE\n)"),
        ("a.pp", None, "«# @\n»$a = @(\"E\"/L)\n  HERE\n  | E"),
        ("t", Some(Jinja), "a: {# renderlint: ignore[types«, clock-read»] why #}{{ HERE }}"),
        ("a.yml", None, "# renderlint: ignore[types«, clock-read»]\n- a: HERE"),
        ("a.pp", None, "«# @\n»$a = \"b\\\"\n  HERE\""),
    ];
    for (name, dialect, marked) in table {
        let (before, rest) = marked.split_once('«').unwrap();
        let (comment, after) = rest.split_once('»').unwrap();
        let text = format!("{before}{after}");
        let (snapshot, file) = one_file(name, &text);
        let edit = suppressions(
            &snapshot,
            &finding(file, text.find("HERE").unwrap()),
            parsed(snapshot.file(file), dialect).as_slice(),
        )
        .remove(0)
        .edit;
        let comment = comment.replace('@', "renderlint: ignore[clock-read]");
        assert_eq!((edit.at.span.start as usize, &edit.text), (before.len(), &comment), "{marked}");

        let text = format!("{before}{comment}{after}");
        let (snapshot, file) = one_file(name, &text);
        let mut comments = comments_of(snapshot.file(file), dialect);
        assert!(comments.silence(&finding(file, text.find("HERE").unwrap())), "{marked}");
    }
}

#[test]
fn a_comment_for_the_whole_file_goes_at_the_top() {
    let table = [
        ("t", Some(Jinja), "«{# @ -#}\n»a: 1\n{{ HERE }}"),
        ("t", Some(Jinja), "#!/bin/sh\r\n«{# @ -#}\r\n»a {{ HERE }}"),
        ("t", Some(Jinja), "\n a: «{# @ #}»{{ b }} {{ HERE }}"),
        ("t", Some(Go), "«{{/* @ */ -}}\n»a: {{ HERE }}"),
        ("t", Some(Erb), "«<%# @ -%>\n»a: <%= HERE %>"),
        ("t", Some(Terraform), "a ${«/* @ */ »b} ${HERE}"),
        ("a.yml", None, "---\n«# @\n»- a: 1\n- b: HERE"),
        ("a.rb", None, "# encoding: utf-8\n«# @\n»a = 1\nHERE"),
        ("t", Some(Jinja), "{# renderlint: ignore-file[types«, clock-read»] #}\n\n{{ HERE }}"),
    ];
    for (name, dialect, marked) in table {
        let (before, rest) = marked.split_once('«').unwrap();
        let (comment, after) = rest.split_once('»').unwrap();
        let text = format!("{before}{after}");
        let (snapshot, file) = one_file(name, &text);
        let template = parsed(snapshot.file(file), dialect);
        let edit =
            suppressions(&snapshot, &finding(file, text.find("HERE").unwrap()), template.as_slice()).remove(1).edit;
        let comment = comment.replace('@', "renderlint: ignore-file[clock-read]");
        assert_eq!((edit.at.span.start as usize, edit.text), (before.len(), comment), "{marked}");
    }
}

#[test]
fn an_unused_name_or_comment_is_removed() {
    let table = [
        ("t", Some(Jinja), "a: «{# @ why #}»{{ b }}"),
        ("t", Some(Jinja), "a\n«  {# @ #}\n»b"),
        ("t", Some(Jinja), "{# renderlint: ignore[«types, »clock-read] #}{{ b }}"),
        ("t", Some(Go), "a: «{{/* @ */}}»{{ b }}"),
        ("t", Some(Erb), "<%-« # @»\n if a -%><% end %>"),
        ("t", Some(Terraform), "${«/* @ */» b}"),
        ("a.yml", None, "a: 1\r\n«# @\r\n»b: 1"),
        ("a.tf", None, "a = 1« // @»\n"),
    ];
    for (name, dialect, marked) in table {
        let marked = marked.replace('@', "renderlint: ignore[types]");
        let (snapshot, file) = one_file(name, &marked.replace(['«', '»'], ""));
        let edit = comments_of(snapshot.file(file), dialect).unused(&[]).remove(0).fix.expect(&marked).edits.remove(0);
        let expected = marked.find('«').unwrap()..marked.find('»').unwrap() - '«'.len_utf8();
        assert_eq!((edit.at.span.range(), edit.text), (expected, String::new()), "{marked}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn no_text_causes_a_panic(text in r#"(# renderlint: ignore|\[|\]|\{\{|\}\}|\{%|%\}|<%|%>|\$\{|<<E|raw|a: |[-,"'\\é \r\n])*"#) {
        let dialects = [Jinja, Go, Erb, Terraform].map(|dialect| ("t", Some(dialect)));
        for (name, dialect) in dialects.into_iter().chain([("a.yml", None), ("a.rb", None)]) {
            let (snapshot, file) = one_file(name, &text);
            comments_of(snapshot.file(file), dialect).unused(&[]);
            for offer in suppressions(&snapshot, &finding(file, text.floor_char_boundary(text.len() / 2)), parsed(snapshot.file(file), dialect).as_slice()) {
                prop_assert!(text.is_char_boundary(offer.edit.at.span.start as usize));
            }
        }
    }
}
