//! Chef's engine, and those of its functions that need to know nothing of the project.

use std::sync::LazyLock;

use super::data_bags;
use crate::engine::{Engine, MapItem, Row, Table, function, method};
use crate::escape::Escape;
use crate::evidence::Evidence;
use crate::interpreter::{Call, Interpreter};
use crate::libraries::operations::maps::Merge;
use crate::libraries::operations::{commands, data, logic, volatile};
use crate::libraries::ruby::{self, RubyFixSyntax};
use crate::value::{Alphabet, Kind, Read, Reads, Source, Standing, Value};
use crate::{Edit, Span};

pub(super) static ENGINE: Engine = Engine {
    host: "chef",
    title: "Chef",
    functions: LazyLock::new(|| Table::new(ruby::rows().chain(rows()), &[])),
    notation: &ruby::NOTATION,
    empty_is_false: false,
    map_item: MapItem::Pair,
    sorts_maps: false,
    pads_empty_lines: false,
    loop_variable: None,
    fix_syntax: &RubyFixSyntax { loaded: &["json", "shellwords", "cgi"] },
};

fn rows() -> Vec<Row> {
    vec![
        function("lazy Chef::DelayedEvaluator.new").runs(|interpreter, call| match ruby::block(call) {
            Some(block) => interpreter.invoke(block, interpreter.local("new_resource").as_slice(), &[]),
            None => Value::unknown(Kind::Any),
        }),
        function("set_unless").runs(|_, call| {
            let first = call.after(1).first().cloned().unwrap_or_else(|| Value::unknown(Kind::Any));
            logic::defined_or(&call.subject(), &first.with(|facts| facts.reads = Reads::default()))
        }),
        function("value_for_platform value_for_platform_family").runs(|_, call| {
            let choices = call.subject().any_item();
            if call.name.ends_with("family") { choices } else { choices.weakened(Standing::Vague) }
        }),
        function("Chef::Config.[] data_bag").runs(|_, _| Value::data(Kind::Any)),
        function("Chef::Log.debug Chef::Log.info Chef::Log.warn Chef::Log.error Chef::Log.fatal").returns(Kind::Null),
        function("Chef::JSONCompat.to_json").escapes(Escape::JSON),
        function("Chef::JSONCompat.to_json_pretty").runs(|_, call| data::serialised(call, data::PRETTY_JSON, false)),
        function("Mash.new Chef::Mash.new").runs(|_, call| match call.arguments.first() {
            Some(map) => map.clone(),
            None => Value::map(Vec::new(), None).weakened(Standing::Data),
        }),
        function("Chef::Mixin::DeepMerge.merge Chef::Mixin::DeepMerge.hash_only_merge")
            .runs(|interpreter, call| Merge::DEEP.all(interpreter, call)),
        function(
            "chef_vault_item chef_vault_item_for_environment ChefVault::Item.load Chef::EncryptedDataBagItem.load",
        )
        .runs(|_, call| data_bags::secret_item(call, Evidence::EncryptedItem)),
        function("secret Chef::EncryptedDataBagItem.load_secret")
            .runs(|_, call| volatile::secret(call, Kind::Any, Evidence::Store)),
        method("raw_data stdout stderr run_command"),
        function("shell_out shell_out! powershell_out powershell_out! Mixlib::ShellOut.new %x IO.popen").runs(command),
        // Chef renders on the target.
        function("Socket.gethostname").spells(Alphabet::HOST_NAME).reads(Source::TargetIdentity),
        function("secure_password random_password")
            .spells(Alphabet::only("_"))
            .secret(Evidence::GeneratedPassword)
            .reads(Source::Random),
        function("search").runs(search),
    ]
}

fn command(_: &mut Interpreter<'_>, call: &Call) -> Value {
    ruby::command_output(call).reading(commands::on_target(call, &call.subject()))
}

/// The server answers in no particular order. Asking it is what Chef is for.
fn search(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let (found, block) = (Value::data(Kind::Any), ruby::block(call));
    let (mut spot, file) = (call.spot, interpreter.unit.file(call.spot.at.file));
    if let Some(head) =
        block.and_then(|it| file.text().get(spot.at.span.start as usize..it.function.span.start as usize))
    {
        spot.at.span.end = spot.at.span.start + head.trim_end().len() as u32;
    }
    let live = Read { expected: true, ..Read::new(Source::Live, &call.name, spot) };
    // Roles and data bag items cannot be compared, so a plain sort would fail.
    let span = spot.at.span;
    let has_names = call.named.is_empty() && call.arguments.len() <= 2 + usize::from(block.is_some());
    let is_closed = file.text().get(span.range()).is_some_and(|text| text.ends_with(')'));
    let text = if block.is_some() { ".sort_by(&:name).each" } else { ".sort_by(&:name)" }.to_owned();
    let edits = (has_names && is_closed).then(|| Edit { at: file.at(Span { start: span.end, end: span.end }), text });
    let cure = Some(("Sort the results by their names", Vec::from_iter(edits)));
    let order = Read { cure, ..Read::new(Source::SetOrder, &call.name, spot) };
    let list = Value::list_of(found.clone()).weakened(Standing::Data).reading(live).reading(order);
    if let Some(block) = block {
        interpreter.in_order_of(&list.facts().reads, |interpreter| interpreter.invoke(block, &[found], &[]));
    }
    list
}
