//! The values that a project documents for its settings: in comments, tables, schemas and files of test values.

use std::collections::BTreeMap;

use renderlint_parser::ast::Name;
use renderlint_parser::yaml::{Kind, Node, Style};
use smol_str::SmolStr;

use crate::Span;

/// The keys that lead to a setting. An empty one stands for any item of a list.
pub(crate) type Path = Vec<Name>;

/// A longer plain scalar in a comment is a sentence.
const MOST_WORDS: usize = 2;

pub(crate) struct Example {
    /// One line of YAML.
    pub written: SmolStr,
    pub span: Span,
}

#[derive(Default)]
pub(crate) struct Examples {
    by_path: BTreeMap<Path, Vec<Example>>,
    by_key: BTreeMap<Name, Vec<Path>>,
}

impl Examples {
    pub fn all(&self) -> impl Iterator<Item = (&Path, &Example)> {
        self.below(&[])
    }

    /// Those at the path and at any depth below it.
    pub fn below<'e>(&'e self, path: &'e [Name]) -> impl Iterator<Item = (&'e Path, &'e Example)> {
        let range = self.by_path.range(path.to_vec()..).take_while(move |(own, _)| own.starts_with(path));
        range.flat_map(|(path, all)| all.iter().map(move |example| (path, example)))
    }

    /// Those whose path ends in the key.
    pub fn named(&self, key: &str) -> impl Iterator<Item = (&Path, &Example)> {
        let paths = self.by_key.get(key).into_iter().flatten();
        paths.flat_map(|path| self.by_path[path].iter().map(move |example| (path, example)))
    }

    fn add(&mut self, path: Path, written: &str, span: Span) {
        let Some(key) = path.last().filter(|_| !written.is_empty()) else { return };
        if !self.by_path.contains_key(&path) {
            self.by_key.entry(key.clone()).or_default().push(path.clone());
        }
        self.by_path.entry(path).or_default().push(Example { written: written.into(), span });
    }

    /// The entries that are commented out in a YAML file. Each lies below the keys that are indented less.
    pub fn in_comments(text: &str) -> Self {
        let mut examples = Self::default();
        let (mut real, mut commented) = (OpenKeys::default(), None);
        for line in text.lines() {
            let source = line.trim_start_matches(' ');
            let column = line.len() - source.len();
            if !source.starts_with('#') && !source.is_empty() {
                real.read(column, source);
                commented = None;
                continue;
            }
            let comment = source.trim_start_matches('#');
            let comment = comment.strip_prefix(' ').unwrap_or(comment);
            let source = comment.trim_start_matches(' ');
            let keys = commented.get_or_insert_with(|| real.clone());
            if source.is_empty() {
                keys.is_past_gap = true;
            } else if let Some(value) = keys.read(column + comment.len() - source.len(), source).filter(is_value) {
                examples.add(keys.path(), value.trim_end(), span_in(text, value));
            }
        }
        examples
    }

    /// The rows of Markdown tables that start with a setting's path: their default, and any code after "e.g.".
    pub fn in_tables(text: &str) -> Self {
        let (mut examples, mut headings) = (Self::default(), None);
        for line in text.lines().map(str::trim) {
            if !line.contains('|') {
                headings = None;
                continue;
            }
            let cells: Vec<_> = line.trim_matches('|').split('|').map(str::trim).collect();
            let holds_values = |heading: &&str| ["default", "example", "value"].iter().any(|it| has_word(heading, it));
            let columns: &Vec<bool> = headings.get_or_insert_with(|| cells.iter().map(holds_values).collect());
            let name = cells[0].trim_matches(['`', '*']);
            if name.contains(' ') {
                continue;
            }
            for (cell, holds_value) in cells.iter().zip(columns).skip(1) {
                let code = match cell.split_once("e.g") {
                    Some((_, after)) => after.split('`').nth(1),
                    None => cell.strip_prefix('`').and_then(|it| it.strip_suffix('`')).filter(|_| *holds_value),
                };
                if let Some(code) = code.filter(is_value) {
                    examples.add(dotted(name), code, span_in(text, code));
                }
            }
        }
        examples
    }

    /// Each scalar of a file of values.
    pub fn in_data(root: &Node) -> Self {
        let mut examples = Self::default();
        walk(root, &mut Vec::new(), &mut |path, node| examples.add_node(path, node));
        examples
    }

    /// What a JSON Schema or an argument specification gives as a setting's default, examples and choices.
    pub fn in_schema(root: &Node) -> Self {
        let mut examples = Self::default();
        let entry_points = root.get("argument_specs").map_or(&[][..], Node::entries);
        for schema in entry_points.iter().map(|(_, schema)| schema).chain([root]) {
            examples.add_described(schema, &mut Vec::new());
        }
        examples
    }

    fn add_described(&mut self, schema: &Node, path: &mut Path) {
        let depth = path.len();
        if let Some(default) = schema.get("default") {
            walk(default, path, &mut |path, node| self.add_node(path, node));
        }
        // An argument specification describes the items of a list as it would the list.
        path.extend((schema.get("type").and_then(Node::text) == Some("list")).then(Name::default));
        for example in ["examples", "choices"].iter().filter_map(|key| schema.get(key)).flat_map(Node::items) {
            walk(example, path, &mut |path, node| self.add_node(path, node));
        }
        let fields = ["properties", "options"].into_iter().filter_map(|key| schema.get(key)).flat_map(Node::entries);
        let fields = fields.filter_map(|(key, field)| Some((key.text()?, field)));
        for (key, part) in fields.chain(schema.get("items").map(|item| ("", item))) {
            path.push(key.into());
            self.add_described(part, path);
            path.pop();
        }
        path.truncate(depth);
    }

    fn add_node(&mut self, path: &Path, node: &Node) {
        match &node.kind {
            Kind::Scalar(_) if node.tag.is_some() => {}
            Kind::Scalar(it) if it.style == Style::Plain => self.add(path.clone(), &it.text, node.span),
            Kind::Scalar(it) => self.add(path.clone(), &serde_json::json!(&*it.text).to_string(), node.span),
            Kind::List(_) | Kind::Map(_) => {}
        }
    }
}

/// Shows `visit` each node with its path.
pub(crate) fn walk(node: &Node, path: &mut Path, visit: &mut dyn FnMut(&Path, &Node)) {
    visit(path, node);
    let entries = node.entries().iter().filter_map(|(key, value)| Some((key.text()?, value)));
    for (key, part) in entries.chain(node.items().iter().map(|item| ("", item))) {
        path.push(key.into());
        walk(part, path, visit);
        path.pop();
    }
}

/// The keys and list items around a line, each with its column.
#[derive(Clone, Default)]
struct OpenKeys<'t> {
    keys: Vec<(usize, &'t str)>,
    /// After a blank line, a dash at a key's column is a bullet of the next comment.
    is_past_gap: bool,
}

impl<'t> OpenKeys<'t> {
    /// Gives the value of a line that is an entry or an item.
    fn read(&mut self, mut column: usize, mut line: &'t str) -> Option<&'t str> {
        let is_item = line.starts_with("- ");
        let may_align = is_item && !std::mem::take(&mut self.is_past_gap);
        self.keys.retain(|&(own, key)| own < column || own == column && may_align && !key.is_empty());
        if is_item {
            self.keys.push((column, ""));
            let item = line[1..].trim_start_matches(' ');
            (column, line) = (column + line.len() - item.len(), item);
        }
        let entry = line.split_once(": ").or_else(|| Some((line.trim_end().strip_suffix(':')?, "")));
        let Some((key, value)) = entry.filter(|(key, _)| !key.is_empty() && !key.contains(' ')) else {
            return is_item.then_some(line);
        };
        self.keys.push((column, key.trim_matches(['"', '\''])));
        Some(value.trim_start())
    }

    fn path(&self) -> Path {
        self.keys.iter().map(|(_, key)| Name::from(*key)).collect()
    }
}

fn is_value(text: &&str) -> bool {
    let words = text.split(" #").next().unwrap_or_default().split_whitespace().count();
    words > 0 && (words <= MOST_WORDS || text.starts_with(['"', '\'']))
}

fn has_word(text: &str, word: &str) -> bool {
    text.split(|c: char| !c.is_ascii_alphabetic()).any(|own| own.eq_ignore_ascii_case(word))
}

/// The path that is written `hosts[0].name`.
fn dotted(name: &str) -> Path {
    name.split(['.', '[']).map(|key| if key.ends_with(']') { "" } else { key }.into()).collect()
}

/// `part` is a slice of `text`.
fn span_in(text: &str, part: &str) -> Span {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    Span::new(start, start + part.trim_end().len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listed(examples: &Examples) -> Vec<String> {
        examples.all().map(|(path, example)| format!("{}={}", path.join("/"), example.written)).collect()
    }

    #[test]
    fn a_commented_entry_lies_below_the_keys_that_are_indented_less() {
        let text = "a:\n  # b: 1\n  c: []\n  # - d: x\n  #   e: true\n\n  # - bullet\n  f: {}\n    # g: 'y z w'\n\
            ## Note: this is prose\n## h:\n##   - 2\nh: []\n";
        let found = listed(&Examples::in_comments(text));
        assert_eq!(found, ["a/=bullet", "a/b=1", "a/c//d=x", "a/c//e=true", "a/f/g='y z w'", "h/=2"]);
    }

    #[test]
    fn a_table_gives_defaults_and_examples() {
        let text = "| Name | Type | Default |\n|---|---|---|\n| `a.b[0]` | `int` | `1` |\n| c | Say, e.g. `on` | |\n";
        assert_eq!(listed(&Examples::in_tables(text)), ["a/b/=1", "c=on"]);
    }
}
