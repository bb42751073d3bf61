//! What the fuzz targets share.

pub mod projects;

use renderlint_parser::ast::SyntaxError;

pub fn assert_inside<'e>(text: &str, errors: impl IntoIterator<Item = &'e SyntaxError>) {
    for error in errors {
        assert!(text.get(error.span.range()).is_some(), "{error:?}");
    }
}

/// The input's first line is a value, and the rest a document in which `~` is a hole.
pub fn formats(ids: &[&str], input: &str) {
    let (value, document) = input.split_once('\n').unwrap_or(("", input));
    let (value, document) = (value.replace('~', "\n"), document.replace('~', "§"));
    ids.iter().for_each(|id| renderlint_analysis::exercise_format(id, &document, &value));
}
