//! Where a template's tags lie, comments included. The statements of the tree keep only what a render needs.

use std::ops::Range;

use smol_str::SmolStr;

use crate::{Source, Span};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Tags {
    /// In order. A broken tag ends where the parser took up reading again.
    pub all: Vec<Tag>,
    /// What Jinja and Go write around a comment in this template.
    pub comment_delimiters: (SmolStr, SmolStr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tag {
    pub kind: TagKind,
    /// With its delimiters.
    pub span: Span,
    /// Where the opening delimiter ends, before any sign of white space control.
    pub inside: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TagKind {
    /// In Go, every action.
    Value,
    Statement,
    Comment,
    /// A whole `raw` block of Jinja.
    Raw,
}

impl Tags {
    pub fn at(&self, offset: usize) -> Option<&Tag> {
        let first = self.all.partition_point(|tag| tag.span.range().end <= offset);
        self.all.get(first).filter(|tag| tag.span.range().start <= offset)
    }

    /// `opener` is the length of the opening delimiter.
    pub(crate) fn push(&mut self, source: Source<'_>, kind: TagKind, range: Range<usize>, opener: usize) {
        let inside = source.span(range.start..range.start + opener).end;
        self.all.push(Tag { kind, span: source.span(range), inside });
    }

    /// A tag of ERB or EPP.
    pub(crate) fn push_embedded(&mut self, source: Source<'_>, range: Range<usize>) {
        let (kind, opener) = match source.text.as_bytes().get(range.start + 2) {
            Some(b'=') => (TagKind::Value, "<%="),
            Some(b'#') => (TagKind::Comment, "<%#"),
            _ => (TagKind::Statement, "<%"),
        };
        self.push(source, kind, range, opener.len());
    }
}

impl Tag {
    pub fn is_code(&self) -> bool {
        matches!(self.kind, TagKind::Value | TagKind::Statement)
    }
}

#[cfg(test)]
mod tests {
    use crate::ast::Template;
    use crate::ruby::Flavor;
    use crate::{Source, go, hcl, jinja, puppet, ruby};

    #[test]
    fn every_front_end_keeps_its_tags_and_comments() {
        let embedded = "<%% a %> <%# it's %><% if 1 %><%= 2 -%>\n<% end %>";
        let embedded_tags = "Comment <%#| it's %>, Statement <%| if 1 %>, Value <%=| 2 -%>, Statement <%| end %>";
        type Parse = fn(Source<'_>) -> Template;
        let table: [(Parse, _, _); 6] = [
            (
                |source| jinja::parse(source, &<_>::default()),
                "{#- it's #}{{ '}}' }} {% raw %}{{ {% endraw %}{%- set a = 1 -%} {{ b c }}",
                "Comment {#|- it's #}, Value {{| '}}' }}, Raw {%| raw %}{{ {% endraw %}, \
                 Statement {%|- set a = 1 -%}, Value {{| b c }}",
            ),
            (
                |source| go::parse(source, &go::Options { left: "[[".into(), right: "]]".into() }),
                "{{ a }} [[- /* it's */]][[ `]]` ]]",
                "Comment [[|- /* it's */]], Value [[| `]]` ]]",
            ),
            (|source| ruby::parse_erb(source, Flavor::Puppet), embedded, embedded_tags),
            (|source| ruby::parse_erb(source, Flavor::Erubis), embedded, embedded_tags),
            (
                puppet::parse_epp,
                "<%% <%# it's -%>\n<% $a = 1 -%>\n<%= $a %>",
                "Comment <%#| it's -%>, Statement <%| $a = 1 -%>, Value <%=| $a %>",
            ),
            (
                hcl::parse_template,
                "$${a} %{~ if b }${ \"${c}\" }%{ endif }",
                "Statement %{|~ if b }, Value ${| \"${c}\" }, Statement %{| endif }",
            ),
        ];
        for (parse, text, expected) in table {
            let tags = parse(Source::file(text)).tags;
            let shown = tags.all.iter().map(|tag| {
                let (opener, rest) = text[tag.span.range()].split_at((tag.inside - tag.span.start) as usize);
                format!("{:?} {opener}|{rest}", tag.kind)
            });
            assert_eq!(shown.collect::<Vec<_>>().join(", "), expected);
        }
    }
}
