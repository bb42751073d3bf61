//! The mode that a task gives a file, and the edit that changes it.

use renderlint_parser::yaml::Node;

use super::arguments::{Argument, Module};
use super::datum::Datum;
use super::edits;
use super::frame::Context;
use super::modules::{Style, Writer};
use crate::Location;
use crate::libraries::jinja::has_tags;
use crate::resources::modes::{self, NEW_FILE, Numbers};
use crate::site::{Mode, Slot};
use crate::value::{Shape, Value};

/// The node of a document that lies at a span.
fn node_at(node: &Node, at: Location) -> Option<&Node> {
    let inner = node.children().find(|child| child.span.contains(at.span));
    inner.and_then(|child| node_at(child, at)).or((node.span == at.span).then_some(node))
}

impl Context<'_> {
    /// `before` is `None` for a file that exists, with a mode that we do not know.
    pub fn mode(&self, argument: &Argument, before: Option<u32>) -> Option<Mode> {
        let without_omit = |value: &Value| match value.shape() {
            Shape::Handle(name) if name == "omit" => value.reshaped(Shape::Null),
            _ => value.clone(),
        };
        modes::choose(&self.evaluate(argument).each(without_omit), Numbers::AsBits, before, argument.at(self.run.unit))
    }

    pub fn written_mode(&self, module: &Module, writer: &Writer) -> (Option<Mode>, Option<Slot>) {
        let creates = match writer.style {
            _ if module.name().starts_with("win_") => return (None, None),
            Style::Template | Style::Content => true,
            Style::Fragment => module.argument("create").is_some_and(|create| self.flag(&create) == Some(true)),
            Style::Custom | Style::Manifest => false,
        };
        let before = creates.then_some(NEW_FILE);
        let given = module.argument(&writer.mode);
        let mode = match &given {
            Some(given) => self.mode(given, before),
            None => before.map(|bits| Mode::by_default(bits, module.at)),
        };
        let edit =
            mode.filter(|mode| mode.others_can_read()).and_then(|mode| self.mode_edit(module, writer, given, mode));
        (mode, edit)
    }

    fn mode_edit(&self, module: &Module, writer: &Writer, given: Option<Argument>, mode: Mode) -> Option<Slot> {
        let (unit, task) = (self.run.unit, self.holders().next()?);
        let is_own = |datum: &Datum| datum.file == task.file && task.node.span.contains(datum.node.span);
        if self.is_shared(module, writer) {
            return self.item_mode_edit(&given.filter(|given| has_tags(given.text()))?, mode);
        }
        match given.filter(|given| is_own(&given.datum)) {
            Some(given) => edits::replace_mode(unit, &given),
            None => {
                let own = module.holders.first().filter(|own| is_own(own))?;
                let word = module.argument(&writer.destination).filter(|path| path.part.is_some());
                edits::add_mode(unit, &word.unwrap_or_else(|| own.clone().into()), &writer.mode)
            }
        }
    }

    /// Changes the loop's item, when the mode is or can be one of its fields.
    fn item_mode_edit(&self, given: &Argument, mode: Mode) -> Option<Slot> {
        let unit = self.run.unit;
        let (name, item) = self.frame.values.first()?;
        let origin = item.facts().origin?;
        let document = Datum::try_read(unit, origin.file)?;
        let datum_at = |at| node_at(&document.node, at).map(|node| document.child(node));
        let written = datum_at(origin).filter(Datum::is_map)?;
        if mode.at.file == origin.file && origin.span.contains(mode.at.span) {
            return edits::replace_mode(unit, &datum_at(mode.at)?.into());
        }
        let path = given.text().trim_start_matches(['{', ' ']).strip_prefix(name.as_str())?.strip_prefix('.')?;
        let (field, fallback) = path.split_once('|')?;
        let field = field.trim();
        let has_default = ["default(", "d("].iter().any(|filter| fallback.trim_start().starts_with(filter));
        let can_add = has_default && !field.contains(['.', '[']) && written.get(field).is_none();
        edits::add_mode(unit, &written.into(), field).filter(|_| can_add)
    }
}
