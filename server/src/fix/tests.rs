use std::fs;

use renderlint_analysis::{Location, Rule, Span};

use super::*;
use crate::{fixtures, paths};

/// Each pair is a finding wherever its first text stands, with the second as its fix. `!` is a syntax error.
struct Replace(&'static [(&'static str, &'static str)]);

impl Analysis for Replace {
    fn analyze(&mut self, snapshot: &Snapshot) -> Report {
        const SYNTAX: Rule = Rule { name: "syntax", family: Family::Syntax, docs: "", formerly: None };
        let places = |text: &'static str| {
            snapshot.files().flat_map(move |file| {
                let at = move |(start, _)| Location { file: file.id(), span: Span::new(start, start + text.len()) };
                file.text().match_indices(text).map(at)
            })
        };
        let faults = self.0.iter().flat_map(|&(old, new)| {
            places(old).map(move |at| Finding { fix: Some(fixtures::fix(&[(at, new)])), ..fixtures::finding(at) })
        });
        let errors = places("!").map(|at| Finding { rule: &SYNTAX, ..fixtures::finding(at) });
        Report { findings: faults.chain(errors).collect(), ..Report::default() }
    }

    fn wanted(&self, _: &Snapshot, report: &Report) -> Vec<Finding> {
        report.findings.clone()
    }
}

/// Fixes files on disk, which `meanwhile` may change after they were read. Gives their bytes, and why fixes were
/// dropped.
fn fix(files: &[&[u8]], analysis: Replace, meanwhile: impl Fn(&str)) -> (Vec<Vec<u8>>, Vec<String>) {
    let directory = tempfile::tempdir().unwrap();
    let root = paths::spell(directory.path().to_owned());
    for (index, bytes) in files.iter().enumerate() {
        fs::write(format!("{root}/{index}"), bytes).unwrap();
    }
    let project = Project::list(&root, [], &<_>::default());
    let mut snapshot = project.snapshot(std::sync::Arc::new(crate::project::read));
    assert!(snapshot.files().all(|file| file.content().is_ok()));
    meanwhile(&project.files[0]);
    let fixed = Fixer::new(analysis, &project, &mut snapshot).write();
    let after = Project::list(&root, [], &<_>::default()).files.iter().map(|path| fs::read(path).unwrap()).collect();
    (after, fixed.dropped.into_iter().map(|(_, cause)| cause).collect())
}

#[test]
fn fixes_are_applied_until_none_is_left() {
    let table: [(&str, &[_], &str, &[&str]); 7] = [
        ("a b aa", &[("a", "x"), ("b", "y")], "x y xx", &[]),
        ("a", &[("a", "b"), ("b", "c")], "c", &[]),
        ("abc", &[("ab", "xb"), ("bc", "by")], "xby", &[]),
        ("a", &[("a", "x"), ("a", "x")], "x", &[]),
        ("a !", &[("a", "x")], "x !", &[]),
        ("a b c !", &[("a", "x"), ("b", "!"), ("c", "z")], "x b z !", &["it would leave a file unparsable"]),
        ("a", &[("a", "(a)")], "a", &["the finding comes back after it"]),
    ];
    for (old, replacements, new, causes) in table {
        let (files, dropped) = fix(&[old.as_bytes()], Replace(replacements), |_| ());
        assert_eq!(files, [new.as_bytes()], "{old}");
        assert_eq!(dropped, causes, "{old}");
    }
}

#[test]
fn a_file_that_changed_meanwhile_is_left_alone() {
    let (files, dropped) = fix(&[b"a", b"a"], Replace(&[("a", "x")]), |path| fs::write(path, "a, edited").unwrap());
    assert_eq!(files, [&b"a, edited"[..], b"x"]);
    assert_eq!(dropped, ["the file changed while it was being checked"]);
}

#[test]
fn every_byte_outside_an_edit_is_kept() {
    let table: [(&[u8], &[u8]); 6] = [
        (b"a\rb\r", b"x\ry\rb\r"),
        (b"b\rb\nb\r\nb\ra\rb\r", b"b\rb\nb\r\nb\rx\ry\rb\r"),
        (b"b\rb\na\n", b"b\rb\nx\ny\n"),
        (b"\xe9\xe8 \xe9\xb0 \xc3\xa9 a\xff a", b"\xe9\xe8 \xe9\xb0 \xc3\xa9 x\ny\xff x\ny"),
        (b"\xef\xbb\xbf\xe9a", b"\xef\xbb\xbf\xe9x\ny"),
        (b"\xfe\xff\xd8\x3d\xde\x00\0a\0\xe9", b"\xfe\xff\xd8\x3d\xde\x00\0x\0\n\0y\0\xe9"),
    ];
    for (old, new) in table {
        let (files, dropped) = fix(&[old], Replace(&[("a", "z"), ("z", "x\ny")]), |_| ());
        assert_eq!((files, dropped), (vec![new.to_vec()], vec![]));
    }
}

#[test]
fn words_that_an_edit_moves_keep_their_bytes() {
    let swap = Replace(&[("(b\u{fffd} c\u{fffd})", "[c\u{fffd} b\u{fffd}]")]);
    assert_eq!(fix(&[b"(b\xe9 c\xe8)"], swap, |_| ()).0, [b"[c\xe8 b\xe9]"]);
}

#[test]
fn a_fix_whose_bytes_cannot_be_known_is_dropped() {
    let table: [(&[u8], &[_]); 3] = [
        (b"\xe9 a", &[("a", "→")]),
        (b"(\xe9 \xe8)", &[("(\u{fffd} \u{fffd})", "\u{fffd}")]),
        (b"a", &[("a", "\u{fffd}")]),
    ];
    for (old, replacements) in table {
        let (files, dropped) = fix(&[old], Replace(replacements), |_| ());
        assert_eq!(files, [old]);
        assert_eq!(dropped, ["it has text beyond ASCII, and a file that it touches is not UTF-8"]);
    }
}
