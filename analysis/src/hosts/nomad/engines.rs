//! The three languages around a `template` block: a job's HCL, a pack's Go templates, and consul-template.

use std::sync::LazyLock;

use renderlint_parser::Embedding;

use crate::engine::{Code, Engine, FixSyntax, Intent, NullBecomes, Part, Table, row};
use crate::escape::Escape;
use crate::libraries::consul::{FIX_SYNTAX, UNKNOWN_WORD, looked_up, table};
use crate::libraries::go::{self, GoFixSyntax};
use crate::libraries::hcl::HclFixSyntax;
use crate::libraries::operations::{data, outside};
use crate::value::{Kind, Source, Spot, Value};
use crate::{Edit, File};

/// For a block's text that has no tag of an outer language.
pub(super) static TEMPLATE: Engine = go::engine("nomad", "Nomad", LazyLock::new(in_task), &FIX_SYNTAX);
pub(super) static IN_JOB: Engine = go::engine("nomad", "Nomad", LazyLock::new(in_task), &Layered(&HclFixSyntax));
pub(super) static IN_PACK: Engine = go::engine("nomad", "Nomad", LazyLock::new(in_task), &Layered(&SPRIG));

pub(super) static PACK: Engine = go::engine("nomad", "nomad-pack", LazyLock::new(pack_table), &SPRIG);

static SPRIG: GoFixSyntax = GoFixSyntax { name: |name| (name != "toYaml").then_some(name) };

/// The environment is the task's own, which the job declares.
fn in_task() -> Table {
    table(vec![row("env mustEnv envOrDefault").runs(looked_up), row(UNKNOWN_WORD).returns(Kind::Any)])
}

fn pack_table() -> Table {
    let own = [
        row("toStringList").runs(|_, call| data::serialised(call, Escape::JSON, true)),
        row("fileContents").runs(|_, call| outside::contents(call, &call.subject())),
        row("nomadNamespaces nomadNamespace nomadRegions nomadVariable nomadVariables")
            .returns(Kind::Any)
            .reads(Source::Live),
        row("meta must_meta packPath fileRelative").runs(|_, _| Value::unknown(Kind::Text)),
        row("metas deps deps_tree vars var must_var tpl").runs(|_, _| Value::unknown(Kind::Any)),
        row("spewDump spewPrintf").returns(Kind::Text),
        row(
            "customSpew withIndent withMaxDepth withDisableMethods withDisablePointerMethods withSortKeys withSpewKeys \
             withDisablePointerAddresses withDisableCapacities withContinueOnMethod",
        )
        .returns(Kind::Any),
    ];
    Table::new(go::rows().chain(own), &[])
}

/// For text with tags of two languages. Only the inner ones are embedded in a string.
struct Layered(&'static dyn FixSyntax);

impl Layered {
    fn at(&self, spot: &Spot) -> &'static dyn FixSyntax {
        if spot.embedding == Embedding::File { self.0 } else { &FIX_SYNTAX }
    }
}

impl FixSyntax for Layered {
    fn apply(&self, code: Code, intent: Intent<'_>, spot: &Spot, file: &File) -> Option<Code> {
        self.at(spot).apply(code, intent, spot, file)
    }

    fn null_through(&self, escape: &Escape) -> NullBecomes {
        FIX_SYNTAX.null_through(escape)
    }

    /// The parts may be of both languages.
    fn concat(&self, _: Vec<Part>, _: &Spot, _: &File) -> Option<Code> {
        None
    }

    fn finish(&self, code: Code, spot: &Spot, file: &File) -> (String, Vec<Edit>) {
        self.at(spot).finish(code, spot, file)
    }
}
