//! The lines that tell chezmoi how to read a template. It removes them first.

use renderlint_parser::go::{self, Options};
use renderlint_parser::{Source, Span};

use crate::site::Setting;
use crate::tracker::Program;
use crate::unit::Unit;
use crate::{Dialect, Edit, File, FileId};

const DIRECTIVE: &str = "chezmoi:template:";
pub(super) const MODIFY_TEMPLATE: &str = "chezmoi:modify-template";

/// The last value of a setting, and its place.
fn setting<'t>(text: &'t str, key: &str) -> Option<(&'t str, Span)> {
    let values = text.match_indices(DIRECTIVE).filter_map(|(start, _)| {
        let line = text[start..].lines().next()?;
        let at = line.find(key)? + key.len();
        let rest = line[at..].trim_start_matches('s').strip_prefix('=')?;
        let (rest, end) = rest.strip_prefix('"').map_or((rest, ' '), |quoted| (quoted, '"'));
        let (value, at) = (rest.split(end).next()?, start + line.len() - rest.len());
        Some((value, Span::new(at, at + value.len())))
    });
    values.last()
}

pub(super) fn program(unit: &Unit<'_>, file: FileId) -> Option<Program> {
    unit.program(file, Dialect::Go, DIRECTIVE, |source| {
        if !source.text.contains("chezmoi:") {
            return go::parse(source, &Options::default());
        }
        let value = |key| setting(source.text, key).map_or("", |(value, _)| value);
        let converts = !value("line-ending").is_empty();
        let (mut text, mut anchors, mut at) = (String::new(), Vec::new(), 0);
        for line in source.text.split_inclusive('\n') {
            if !line.contains(DIRECTIVE) && !line.contains(MODIFY_TEMPLATE) {
                anchors.push((text.len() as u32, at as u32));
                text.extend(line.strip_suffix("\r\n").filter(|_| converts).map_or([line, ""], |line| [line, "\n"]));
            }
            at += line.len();
        }
        let options = Options { left: value("left-delimiter").into(), right: value("right-delimiter").into() };
        go::parse(Source { text: &text, anchors: &anchors, ..source }, &options)
    })
}

pub(super) fn crlf(file: &File) -> Option<Setting> {
    let at = file.at(setting(file.text(), "line-ending").filter(|(value, _)| *value == "crlf")?.1);
    Some(Setting { at, undo: vec![Edit { at, text: "lf".to_owned() }] })
}
