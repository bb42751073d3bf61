//! Clears the code beside a finding for showing. Its names are no secrets. A literal is none where the analysis has
//! seen no secret in its tag or its place, and elsewhere only if it says where a value is read from.

use std::ops::Range;
use std::sync::Arc;

use renderlint_parser::ast::Template;
use renderlint_parser::tags::Tag;
use renderlint_parser::{Source as Text, hcl, jinja};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Mask, beside, copies, elided, is_word, runs, words};
use crate::evidence::names::Meaning;
use crate::evidence::vocabulary::Class;
use crate::formats::{HoleId, Wants};
use crate::paths::{file_name, has_extension};
use crate::policy::Policy;
use crate::render::{Flows, Landed, Render};
use crate::rules::syntax::SYNTAX_ERROR;
use crate::site::Sink;
use crate::tracker::Tracker;
use crate::value::{Source, Value};
use crate::{Family, File, FileId, Finding, Location, Span, TemplateSummary, Witness};

type Parse = fn(Text<'_>) -> Template;
/// What reads the tags in a host's own files, by their extensions.
const INLINE: [(&[&str], Parse); 2] = [
    (&["yml", "yaml", "sls"], |text| jinja::parse(text, &jinja::Options::default())),
    (&["tf", "pp"], hcl::parse_template),
];
/// How many bytes to each side of a finding are searched for such tags.
const ENTRY_REACH: usize = 2048;
const OPENERS: [&str; 5] = ["{{", "{%", "<%", "${", "#{"];
/// So few letters or digits are a width, a separator or a directive of `printf`.
const MAX_HARMLESS: usize = 3;

/// What the analysis knows of the findings of one render, or of those that belong to none.
pub(crate) struct Clearance<'a> {
    pub unit: &'a Tracker<'a>,
    pub templates: &'a FxHashMap<FileId, TemplateSummary>,
    pub render: Option<&'a Render<'a>>,
}

impl Clearance<'_> {
    /// Notes the finding's public code, and takes all other source text out of its title and witness.
    pub fn apply(&self, finding: &mut Finding) {
        let edits = finding.fix.iter().flat_map(|fix| &fix.edits).map(|edit| edit.at);
        let file = self.unit.part_of(finding.at.file);
        // A title quotes what lies between the edits too. A whole new line is an import, which may be far away.
        let own = finding.fix.iter().flat_map(|fix| &fix.edits).filter(|edit| edit.at.file == file.id());
        let quoted = own.filter(|edit| !edit.text.ends_with('\n')).fold(finding.at.span, |all, it| all.to(it.at.span));
        let code_beside = |at: Location| self.code_beside(at, finding).into_iter().map(move |code| (at.file, code));
        let is_mode = |at: &Location| {
            let replaced = self.unit.part_of(at.file).text().get(at.span.range()).unwrap_or_default();
            let digits = replaced.trim_matches(['"', '\'']);
            (3..=5).contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_digit())
        };
        let modes = Vec::from_iter(edits.clone().filter(|at| finding.rule.family == Family::Secrets && is_mode(at)));
        let mut code: Vec<_> = edits.chain([finding.at]).flat_map(code_beside).collect();
        code.sort_by_key(|(file, code)| (*file, code.start, code.end));
        code.dedup();
        finding.public.extend(modes);
        for (file, code) in code {
            finding.public.extend(self.public_parts(self.unit.part_of(file), code));
        }

        let (text, mask) = (file.text(), Mask::new(file, [&*finding]));
        if let Some(fix) = &mut finding.fix
            && let Some((start, end)) = fix.title.find('`').zip(fix.title.rfind('`'))
        {
            let hidden = mask.hidden(quoted.range()).into_iter();
            let mut copies = copies(&fix.title, hidden.map(|part| &text[part]));
            copies.retain(|copy| start < copy.start && copy.end <= end);
            fix.title = elided(&fix.title, 0..fix.title.len(), &copies);
        }
        if let Some((witness, render)) = finding.witness.as_mut().zip(self.render) {
            witness.outcome = without_own_text(witness, render, finding.at);
        }
    }

    /// The tags on the lines of `at`, and the finding's own expression.
    fn code_beside(&self, at: Location, finding: &Finding) -> Vec<Range<usize>> {
        let file = self.unit.part_of(at.file);
        let (text, own) = (file.text(), at.span.range());
        let inline = || INLINE.iter().find(|(extensions, _)| has_extension(file.path(), extensions)).map(|row| row.1);
        let tags = match (self.templates.get(&at.file), inline()) {
            (Some(template), _) => template.tags.clone(),
            (None, Some(parse)) => {
                let entry = entry(text, own.clone());
                let source = Text { anchors: &[(0, entry.start as u32)], ..Text::file(&text[entry.clone()]) };
                Arc::unwrap_or_clone(file.derived(entry, || parse(source).tags))
            }
            (None, None) => Default::default(),
        };
        let lines = beside(text, own.clone());
        let near = tags.all[tags.all.partition_point(|tag| tag.span.range().end <= lines.start)..].iter();
        let mut near = near.take_while(|tag| tag.span.range().start < lines.end).filter(|tag| tag.is_code());
        if finding.rule.family == Family::Syntax {
            // A password may hold an opener, and a broken tag's end is unknown.
            let is_in_secret = |tag: &Tag| {
                let key = &text[lines.start.min(tag.span.range().start)..tag.span.range().start];
                !self.templates.contains_key(&at.file)
                    && (key.ends_with(renderlint_parser::is_alphanumeric)
                        || [key, file_name(file.path())].iter().any(|name| self.unit.policy.names_secret(name)))
            };
            let is_meant =
                |tag: &&Tag| text[tag.inside as usize..].starts_with([' ', '-', '~', '\t']) && !is_in_secret(tag);
            let tag = near.find(|tag| tag.span.range().contains(&own.start)).filter(is_meant);
            let names = |tag: &Tag| {
                let is_plain = |c: char| c.is_alphanumeric() || " _-~.$@|(".contains(c);
                tag.span.range().start..text.len() - text[tag.inside as usize..].trim_start_matches(is_plain).len()
            };
            return Vec::from_iter(tag.filter(|_| *finding.rule == SYNTAX_ERROR).map(names));
        }
        // A tag that is not closed runs on into the next.
        let is_closed = |tag: &&Tag| {
            let (opener, code) =
                (&text[tag.span.range().start..tag.inside as usize], &text[tag.inside as usize..tag.span.range().end]);
            code.ends_with(|c: char| c.is_ascii_punctuation()) && !(code.contains('\n') && code.contains(opener))
        };
        let mut code: Vec<_> = near.filter(is_closed).map(|tag| tag.span.range()).collect();
        let is_read = || self.render.is_some_and(|it| it.flows.reads.iter().any(|used| used.read.spot.at == at));
        let (before, marked) = (text.get(..own.start).unwrap_or_default(), text.get(own.clone()).unwrap_or_default());
        // A hole in a program's string is marked without its braces.
        let is_tag =
            || OPENERS.iter().any(|it| before.ends_with(it) || marked.starts_with(it) && marked.ends_with(['}', '>']));
        let is_covered = code.iter().any(|tag| tag.start <= own.start && own.end <= tag.end);
        if at == finding.at && !is_covered && is_tag() {
            code.push(own);
        } else if at == finding.at && !is_covered && is_read() {
            // In a program, the code goes on at least up to the next string or brace.
            let is_code = |c: char| c.is_alphanumeric() || " _.,:&|()$@".contains(c);
            let rest = if has_extension(file.path(), &["rb", "pp", "tf"]) { &text[own.end..lines.end] } else { "" };
            code.push(own.start..own.end + rest.find(|c| !is_code(c)).unwrap_or(rest.len()));
        }
        code
    }

    /// All of `code` but the literals that may be secret.
    fn public_parts(&self, file: &File, code: Range<usize>) -> Vec<Location> {
        let text = file.text();
        let mut withheld = literals(text, code.clone());
        withheld.retain(|literal| !is_harmless(text, literal.clone()) && !self.is_parameter(file, literal));
        if !withheld.is_empty() && !self.may_hold_secret(file, code.clone()) {
            withheld.retain(|literal| text[literal.clone()].split_once("://").is_some_and(|url| url.1.contains('@')));
        }
        let starts = [code.start].into_iter().chain(withheld.iter().map(|literal| literal.end));
        let ends = withheld.iter().map(|literal| literal.start).chain([code.end]);
        starts.zip(ends).filter(|(start, end)| start < end).map(|(start, end)| file.at(Span::new(start, end))).collect()
    }

    fn is_parameter(&self, file: &File, literal: &Range<usize>) -> bool {
        // The noted place has the quotes too.
        let [first, last] = [literal.start.saturating_sub(2), literal.start].map(|at| file.at(Span::new(at, at)));
        self.unit.parameters.borrow().range(first..last).next().is_some()
    }

    fn may_hold_secret(&self, file: &File, code: Range<usize>) -> bool {
        let Some(render) = self.render else { return true };
        let (text, policy, Flows { secrets, reads, .. }) = (file.text(), self.unit.policy, &render.flows);
        let meets =
            |at: Location| at.file == file.id() && at.span.range().start < code.end && code.start < at.span.range().end;
        let destination = match &render.site.sink {
            Sink::File(sink) => sink.path.as_deref().unwrap_or_default(),
            _ => "",
        };
        let place = [file_name(file.path()), file_name(destination), &text[beside(text, code.clone())]];
        place.into_iter().chain(headings(text, code.start)).any(|text| policy.names_secret(text))
            || secrets.iter().any(|used| meets(used.hole.tag) || used.part.facts().origin.is_some_and(meets))
            || reads.iter().any(|it| meets(it.read.spot.at) && (it.gives_secret || it.read.source == Source::Command))
            || render.landed.iter().any(|landed| meets(landed.placed().hole.tag) && is_secret_place(landed, policy))
    }
}

/// What the consumer reads may hold the template's text around the hole at `at`, run together with the value.
fn without_own_text(Witness { value, outcome }: &Witness, render: &Render<'_>, at: Location) -> String {
    let Some(start) = outcome.find(|c: char| c == '`' || c.is_ascii_digit()) else { return outcome.clone() };
    let layers = render.landings(at).flat_map(|it| &it.layers);
    let texts = layers.flat_map(|layer| layer.token.split(|c| HoleId::of(c).is_some()));
    let own: FxHashSet<&str> = texts.flat_map(|text| words(text).map(|word| &text[word])).collect();
    let end = outcome.rfind('`').unwrap_or(outcome.len());
    let is_own = |word: &Range<usize>| {
        let read = &outcome[word.clone()];
        // A long reading is cut short.
        let holds = |own: &&str| read == *own || own.len() > 2 && (read.contains(own) || own.starts_with(read));
        start < word.end && word.start < end && !value.contains(read) && own.iter().any(holds)
    };
    elided(outcome, 0..outcome.len(), &Vec::from_iter(words(outcome).filter(is_own)))
}

fn is_secret_place(landed: &Landed, policy: &Policy) -> bool {
    let takes_secret = |wants| matches!(wants, Wants::Base64 | Wants::Unencoded | Wants::Hash);
    landed.layers.iter().any(|layer| takes_secret(layer.wants) || policy.names_secret(&layer.key))
}

/// The outermost entry or block of a host's file around `range`, as far as `ENTRY_REACH`.
fn entry(text: &str, range: Range<usize>) -> Range<usize> {
    let starts_entry = |&at: &usize| {
        at > 0 && text.as_bytes()[at - 1] == b'\n' && text.as_bytes().get(at).is_some_and(u8::is_ascii_alphabetic)
    };
    let [first, last] =
        [range.start.saturating_sub(ENTRY_REACH), range.end + ENTRY_REACH].map(|at| text.floor_char_boundary(at));
    (first..=range.start).rfind(starts_entry).unwrap_or(first)..(range.end..last).find(starts_entry).unwrap_or(last)
}

/// The line before the one at `offset`, which may name its value, and the lines that it is indented under.
fn headings(text: &str, offset: usize) -> impl Iterator<Item = &str> {
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let mut lines = text[..offset].rsplit('\n');
    let own = lines.next().unwrap_or_default();
    let mut depth = indent(own) + usize::from(own.trim_start().starts_with('-'));
    let keys = lines.filter(|line| line.trim_start().starts_with(|c| !"#{%".contains(c)));
    let parents = keys.clone().map_while(move |line| {
        let is_parent = (depth > 0).then(|| indent(line) < depth)?;
        depth = depth.min(indent(line) + usize::from(line.trim_start().starts_with('-')));
        Some(is_parent.then_some(line))
    });
    keys.take(usize::from(indent(own) > 0)).filter(|line| line.contains("name")).chain(parents.flatten())
}

/// The insides of the strings and comments in code, and its numbers.
fn literals(text: &str, code: Range<usize>) -> Vec<Range<usize>> {
    // The first two are quotes as they are written inside a YAML string.
    const PAIRS: [(&str, &str); 5] = [("\\\"", "\\\""), ("''", "''"), ("`", "`"), ("# ", "\n"), ("<<", "\0")];
    let (bytes, mut at, mut found) = (&text.as_bytes()[..code.end], code.start, Vec::new());
    while at < code.end {
        let rest = &bytes[at..];
        let is_empty_string = rest.starts_with(b"''") && rest.get(2).is_none_or(|next| b" ,)]}|~'".contains(next));
        let pair = PAIRS.iter().find(|(opener, _)| rest.starts_with(opener.as_bytes()));
        // A bare `%` before a bracket is an operator or a directive here.
        let is_operator = rest[0] == b'%' && !rest.get(1).is_some_and(u8::is_ascii_alphabetic);
        let pair = pair.map(|&(opener, closer)| (opener.len(), closer)).or(opening(rest).filter(|_| !is_operator));
        if is_empty_string {
            at += 2;
        } else if let Some((opener, closer)) = pair {
            let start = at + opener;
            let mut end = start;
            while end < code.end && !bytes[end..].starts_with(closer.as_bytes()) {
                end += 1 + usize::from(bytes[end] == b'\\');
            }
            found.push(start..end.min(code.end));
            at = end + closer.len();
        } else if is_word(rest[0]) {
            let word = runs(at..code.end, |at| is_word(bytes[at])).next().unwrap_or(at..code.end);
            found.extend(rest[0].is_ascii_digit().then_some(word.clone()));
            at = word.end;
        } else {
            at += 1;
        }
    }
    found
}

/// The length of what opens a string or a block comment in Ruby, Puppet or HCL, and what closes it.
pub(crate) fn opening(code: &[u8]) -> Option<(usize, &'static str)> {
    let bracket = |byte| [(b'(', ")"), (b'[', "]"), (b'{', "}")].iter().find(|pair| pair.0 == byte).map(|pair| pair.1);
    match *code {
        [b'"', ..] => Some((1, "\"")),
        [b'\'', ..] => Some((1, "'")),
        [b'/', b'*', ..] => Some((2, "*/")),
        [b'%', b'w' | b'W' | b'q' | b'Q' | b'i' | b'I' | b'r', open, ..] => Some((3, bracket(open)?)),
        [b'%', open, ..] => Some((2, bracket(open)?)),
        _ => None,
    }
}

/// Whether the literal is too short to be a secret, or is a subscript.
fn is_harmless(text: &str, literal: Range<usize>) -> bool {
    let opening = text[..literal.start].trim_end_matches(['"', '\'', '\\']).strip_suffix('[');
    let is_subscript =
        opening.and_then(|it| it.bytes().last()).is_some_and(|last| is_word(last) || b"])".contains(&last));
    let own = &text[literal];
    is_subscript
        || own.len() <= 2 * MAX_HARMLESS + 2 && words(own).map(|word| word.len()).sum::<usize>() <= MAX_HARMLESS
}

/// Whether a finding may quote `written`, the value of a scalar that looks like a number or a switch. A password of
/// digits is no secret by its name, so this takes a name that says what the number is, or a round one.
pub(crate) fn is_telling_number(render: &Render<'_>, landed: &Landed, value: &Value, written: &str) -> bool {
    let policy = render.unit.policy;
    let names = || value.facts().name.as_deref().into_iter().chain(landed.layers.last().map(|layer| &*layer.key));
    if value.facts().meaning == Meaning::Secret || names().any(|name| policy.judge(name).meaning == Meaning::Secret) {
        return false;
    }
    let is_round = written.bytes().filter(|byte| (b'1'..=b'9').contains(byte)).count() <= 2;
    let file = value.facts().origin.map_or("", |at| file_name(render.file(at.file).path()));
    names().any(|name| [Class::Version, Class::Mode, Class::Measure].iter().any(|class| class.ends(name)))
        || is_round && !is_secret_place(landed, policy) && !names().chain([file]).any(|it| policy.names_secret(it))
}
