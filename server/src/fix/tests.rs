use std::fs;

use renderlint_analysis::{Rule, Span};

use super::*;
use crate::{fixtures, paths};

/// Each pair is a finding wherever its first text stands, with the second as its fix. `!` is a syntax error.
struct Replace(&'static [(&'static str, &'static str)]);

impl Analysis for Replace {
    fn analyze(&mut self, snapshot: &Snapshot) -> Report {
        const SYNTAX: Rule = Rule { name: "syntax", family: Family::Syntax, docs: "" };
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

/// Fixes files on disk, which `meanwhile` may change after they were read. Gives their bytes, and why fixes were dropped.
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
fn lone_crs_are_kept_unless_other_line_endings_are_among_them() {
    let (files, dropped) = fix(&[b"a\rb\r", b"a\rb\rc\n"], Replace(&[("a", "x\ny")]), |_| ());
    assert_eq!(files, [&b"x\ry\rb\r"[..], b"a\rb\rc\n"]);
    assert_eq!(dropped, ["the file mixes lone CRs with other line endings"]);
}

#[test]
fn a_fix_that_the_encoding_cannot_hold_is_dropped() {
    let (files, dropped) = fix(&[b"\xe9 a", b"a"], Replace(&[("a", "→")]), |_| ());
    assert_eq!(files, [b"\xe9 a", "→".as_bytes()]);
    assert_eq!(dropped, ["the file's encoding lacks a character of it"]);
}
