//! `loop`, the `with_` keywords and `loop_control`.

use renderlint_parser::ast::{CallStyle, Name};

use super::datum::Datum;
use super::frame::{Context, Frame, Pass};
use crate::interpreter::Call;
use crate::limits;
use crate::value::{Ask, Condition, Kind, Reads, Shape, Spot, Standing, Value, representatives};

/// The lookup plugin that a task loops with, which is empty for `loop`, and its terms.
pub(super) fn source(task: &Datum) -> Option<(&str, Datum)> {
    task.node.entries().iter().find_map(|(key, terms)| {
        let plugin = key.text().and_then(|key| if key == "loop" { Some("") } else { key.strip_prefix("with_") })?;
        Some((plugin, task.child(terms)))
    })
}

/// The items of a list, and one for all that are not known.
fn members(list: &Value) -> Vec<Value> {
    let items = list.items();
    let known = items.known.into_iter().map(|(_, item)| item).chain(items.rest);
    known.flat_map(|item| item.alternatives().to_vec()).collect()
}

impl Context<'_> {
    /// The items of the task's loop, and the value of its terms.
    fn items(&self) -> Option<(Vec<Value>, Value)> {
        let (plugin, terms) = source(self.frame.holder.as_ref()?)?;
        let spot = Spot::at(terms.at());
        let value = self.data(&terms);
        let looked_up = |terms_value: &Value| {
            let arguments: Vec<_> = match terms_value.shape() {
                Shape::List(list) => list.items.iter().chain(&list.rest).map(|term| terms_value.part(term)).collect(),
                _ => vec![terms_value.clone()],
            };
            let (name, style, spots) = ("query".into(), CallStyle::Function, vec![spot; arguments.len()]);
            let call = Call { name, style, arguments, spots, named: Vec::new(), spot };
            members(&self.lookup(&mut self.interpreter(terms.file), plugin, &call))
        };
        let mut items = match plugin {
            "" | "list" => members(&value),
            "items" | "dict" => value.alternatives().iter().flat_map(looked_up).collect(),
            _ => looked_up(&value),
        };
        let is_written_out = !terms.source(self.run.unit).contains("{{");
        if items.is_empty() && !is_written_out {
            items.push(Value::unknown(Kind::Any).weakened(Standing::Supposed));
        }
        Some((items, value))
    }

    fn pass(&self, item: Value, has_siblings: bool, reached: Option<Condition>) -> Self {
        let control = self.frame.holder.as_ref().and_then(|task| task.get("loop_control"));
        let name = |key| control.as_ref().and_then(|control| control.node.get(key)?.text()).map(Name::from);
        let mut values = vec![(name("loop_var").unwrap_or(Name::new_static("item")), item.clone())];
        values.extend(name("index_var").map(|name| (name, Value::unknown(Kind::Number))));
        self.within(Frame { values, reached, pass: Some(Pass { item, has_siblings }), ..Frame::default() })
    }

    /// A frame for each item of the task's loop, or the task's own.
    pub fn passes(&self) -> Vec<Self> {
        let Some((items, source)) = self.items() else { return vec![self.clone()] };
        let at = self.frame.holder.as_ref().map(Datum::at).filter(|_| source.basis().is_some());
        let reached = at.map(|at| self.interpreter(at.file).asked(&source, &Ask::Filled, at));
        let has_siblings = items.len() > 1;
        let (items, _) = representatives(items, limits::TASK_PASSES, Value::behaviour);
        items.into_iter().map(|item| self.pass(item, has_siblings, reached.clone())).collect()
    }

    /// One frame that stands for every pass, and what the order of the passes depends on.
    pub fn any_pass(&self) -> (Self, Reads) {
        match self.items() {
            Some((items, source)) => (self.pass(Value::one_of(items), true, None), source.items().reads),
            None => (self.clone(), Reads::default()),
        }
    }
}
