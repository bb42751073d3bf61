//! The files that a machine writes at its first boot: cloud-init's `write_files`, and Butane's `storage.files`.

use renderlint_parser::yaml::Schema;

use super::run::RootPlan;
use super::sinks::Target;
use crate::layout::document::{Node, read_yaml};
use crate::libraries::hcl::ENGINE;
use crate::resources::commands;
use crate::resources::edits::{self, Place, Syntax};
use crate::resources::modes::{self, NEW_FILE, Numbers};
use crate::site::{FileSink, Mode, Sink, Site, Slot, Step};
use crate::value::{Kind, Piece, Shape, Spot, Value};

/// How one tool describes a file.
struct Vocabulary {
    /// The keys that lead to the list of files, and from a file to its text.
    list: &'static [&'static str],
    content: &'static [&'static str],
    mode: &'static str,
    /// What stands around the digits of a mode.
    quote: &'static str,
}

const VOCABULARIES: [Vocabulary; 2] = [
    Vocabulary { list: &["write_files"], content: &["content"], mode: "permissions", quote: "'" },
    Vocabulary { list: &["storage", "files"], content: &["contents", "inline"], mode: "mode", quote: "" },
];

fn descend(node: &Node, keys: &[&str]) -> Option<Node> {
    keys.iter().try_fold(node.clone(), |node, key| node.get(key))
}

fn mode_of(node: &Node) -> Option<Mode> {
    modes::choose(&node.value(), Numbers::AsBits, Some(NEW_FILE), node.at).map(|mode| Mode { at: node.at, ..mode })
}

impl RootPlan<'_> {
    /// As `write`, for text that may describe further files.
    pub fn write_boot(&self, value: &Value, target: Target, sink: &dyn Fn(bool) -> Sink) {
        // Text that is wholly unknown is the caller's document, not a secret in one.
        for payload in self.payloads(value).iter().filter(|text| !matches!(text.value.shape(), Shape::Unknown(_))) {
            self.add_site(payload, target, sink);
            if self.lists_files(&payload.value) {
                let documents = read_yaml(self.unit, &payload.value, Schema::Yaml11);
                documents.iter().for_each(|top| self.write_files(top, target));
            }
        }
    }

    fn lists_files(&self, text: &Value) -> bool {
        let is_list = |line: &str| VOCABULARIES.iter().any(|words| line.starts_with(words.list[0]));
        let starts_list = |piece: &Piece| match piece {
            Piece::Literal(text, _) => text.lines().any(is_list) || text.contains("#cloud-config"),
            _ => false,
        };
        match text.shape() {
            Shape::Text(text) => text.pieces.iter().any(starts_list),
            Shape::Escaped(escaped) => escaped.escape.serialises(),
            _ => false,
        }
    }

    fn write_files(&self, top: &Node, target: Target) {
        let listed = |keys| descend(top, keys).map(|list| list.items()).unwrap_or_default();
        let path_of = |file: &Node| file.get("path")?.value().first_pattern();
        for words in &VOCABULARIES {
            for file in listed(words.list).iter().filter(|file| file.is_new) {
                let Some(content) = descend(file, words.content) else { continue };
                let sink = |_| Sink::File(Box::new(FileSink { path: path_of(file), ..self.mode_in(file, words) }));
                let (at, spot, dormant) = (file.at, Spot::at(content.at), target.dormant || file.dormant);
                self.write_content(&content, Target { at, spot, dormant, format: None, ..target }, &sink);
            }
        }
        for directory in listed(&["storage", "directories"]) {
            let found = path_of(&directory).zip(directory.get("mode").as_ref().and_then(mode_of));
            found.into_iter().for_each(|(path, mode)| self.unit.add_step(Step::Directory { path, bits: mode.bits }));
        }
        for command in listed(&["runcmd"]) {
            let words = if command.value().kind() == Kind::List { command.items() } else { vec![command.clone()] };
            let spelled = |word: &Node| word.text().map_or_else(|| word.value().patterns().concat(), String::from);
            let script = Value::str(words.iter().map(spelled).collect::<Vec<_>>().join(" "));
            commands::steps(&script, None, command.at).into_iter().for_each(|step| self.unit.add_step(step));
        }
    }

    fn mode_in(&self, file: &Node, words: &Vocabulary) -> FileSink {
        let (mode, slot) = match file.get(words.mode) {
            Some(mode) => (mode_of(&mode), mode.literal().map(|_| Slot::replacing(mode.at))),
            None if file.entries().iter().any(|(key, _)| key.text().is_none()) => (None, None),
            None => (Some(Mode::by_default(NEW_FILE, file.at)), self.new_entry(file, words)),
        };
        let owner = FileSink::owned_by(["owner", "group"], |name| Some(file.get(name)?.value()));
        FileSink { owner, mode, set_mode: slot.map(|slot| slot.quoted(words.quote)), ..FileSink::default() }
    }

    /// A new line before the key of the content.
    fn new_entry(&self, file: &Node, words: &Vocabulary) -> Option<Slot> {
        let is_content = |key: &Node| key.literal().is_some_and(|(key, _)| key == words.content[0]);
        let (key, _) = file.entries().into_iter().find(|(key, _)| is_content(key))?;
        let syntax = Syntax { shares_lines: false, ..Syntax::YAML };
        edits::insert(self.unit.part_of(key.at.file), Place::Before(key.at.span.range().start), syntax, words.mode)
    }

    /// A whole value is a document of its own. Text that is written in place has been judged in place, with both
    /// layers, so that only its secrets are left to judge.
    fn write_content(&self, content: &Node, target: Target, sink: &dyn Fn(bool) -> Sink) {
        let value = content.value();
        let text = match value.shape() {
            Shape::Text(text) if value.facts().origin == Some(content.at) => text,
            _ => return self.write(&value, target, sink),
        };
        match text.pieces.as_slice() {
            [Piece::Hole(hole)] => self.write(&hole.value, target, sink),
            [Piece::Hole(hole), Piece::Literal(end, _)] if end == "\n" => self.write(&hole.value, target, sink),
            all if value.has_secret() => {
                let secrets = Piece::refilled(all, |hole| Value::derived(Kind::Text, [&hole.value]));
                let site = Site::new(&ENGINE, Value::output(secrets), sink(false));
                self.unit.add_site(Site { at: Some(target.at), keeps_first: true, ..site });
            }
            _ => {}
        }
    }
}
