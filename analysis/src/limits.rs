//! Every bound on the analysis, in three groups by what becomes of the work past it.
/// How many of the maps behind a merged one a message names.
pub(crate) const NAMED_SOURCES: usize = 6;

#[cfg(test)]
use renderlint_parser::{MAX_CHAIN, MAX_HCL_ENTRIES, MAX_NESTING, MAX_TOKENS, yaml};

/// Larger files are refused unread.
pub const MAX_FILE_BYTES: usize = 8 << 20;
/// What one packed chart may unpack to.
pub(crate) const MAX_ARCHIVE_BYTES: usize = 64 << 20;
pub(crate) const MAX_ARCHIVE_FILES: usize = 5000;
/// How deep includes, macro calls and variables defined by other variables may nest.
pub const MAX_DEPTH: u32 = 64;

/// A bound that can hide a finding. Whoever meets one reports it, with `Unit::past` or `Value::past`.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Limit {
    pub most: usize,
    /// What it counts. It follows the number in a message.
    pub what: &'static str,
}

macro_rules! reported {
    ($($name:ident = $most:expr, $what:literal;)* @elsewhere $($other:expr, $other_what:literal;)*) => {
        $(pub(crate) const $name: &Limit = &Limit { most: $most, what: $what };)*
        #[cfg(test)]
        const REPORTED: &[&Limit] = &[$(&Limit { most: $other, what: $other_what },)* $($name),*];
    };
}

// Reported: the work past these is left out. `docs/cli.md` lists them.
reported! {
    DEPTH = MAX_DEPTH as usize, "levels of includes, calls and definitions";
    STEPS = 3_000_000, "steps in one render";
    VALUE_DEPTH = 600, "levels in one value";
    KINDS = 256, "kinds of value in one expression";
    READS = 64, "volatile reads in one value";
    STRING_PARTS = 20_000, "parts in one string";
    ESCAPED_GROWTH = 64 << 10, "bytes that a chain of escapes makes of a short text";
    SAMPLE_BYTES = 64 << 20, "bytes of the texts that are tried in one hole";
    HOLES = 0xFFFD, "holes in one render";
    OUTPUT_BYTES = 4 * MAX_FILE_BYTES, "bytes of output from one render, over all of its branches";
    DOCUMENTS = 1000, "arms that exclude each other in one render";
    LAID_OUT_PIECES = 1_000_000, "texts, tags and branches in one render, with its named templates in their places";
    FAULTS = 64, "faults of structure in one render";
    TOKEN_BYTES = 64 << 10, "bytes of one token on the lines around a hole";
    NESTED_FORMATS = 16, "formats or shell substitutions inside each other";
    BLANKED_LINES = 64, "malformed lines in one entry of YAML that is rendered and then read";
    RENDERS = 1000, "different renders of one template by one task or resource";
    TASKS = 100_000, "tasks that one role or playbook leads to";
    WALKS = 1000, "includes of one task file";
    SETTERS = 256, "conditional tasks that set one variable";
    RESOURCES = 5000, "resources in one Chef recipe";
    DECLARATIONS = 1000, "different declarations of one Puppet class or type";
    TITLES = 1000, "titles or names in one Puppet list";
    MODULE_CALLS = 2000, "module calls of one Terraform root";
    RELEASES = 1000, "releases of one chart or ApplicationSet";
    SUPPRESSIONS = 1000, "suppression comments in a file";
    // The readers of files word these themselves.
    @elsewhere
    MAX_FILE_BYTES, "bytes in a file";
    MAX_ARCHIVE_BYTES, "bytes that a packed chart unpacks to";
    MAX_ARCHIVE_FILES, "files in a packed chart";
    MAX_NESTING, "levels of tags, brackets or YAML collections";
    MAX_CHAIN, "operators, fields and filters in one expression";
    MAX_TOKENS, "tokens of code in a file";
    yaml::MAX_NODES, "nodes in a YAML or JSON file";
    yaml::MAX_EXPANDED_NODES, "nodes that a YAML file's aliases stand for";
    MAX_HCL_ENTRIES, "entries of one HCL object";
}

// Grouped: so many are taken one by one. Past that, one stands for all that behave alike: see `Value::behaviour`.

/// The alternatives of one value.
pub(crate) const ALTERNATIVES: usize = 48;
/// The lists that conditional tasks may leave in one variable.
pub(crate) const GROWING_LISTS: usize = 8;
/// The things that one hole can hold, through its escapes.
pub(crate) const CASES: usize = 48;
/// The documents that one render is laid out as.
pub(crate) const FIRST_DOCUMENTS: usize = 8;
/// The arms that write one key to one map, of which each further one is laid out with so many.
pub(crate) const PAIRED_WRITERS: usize = 8;
/// The documents in which one fault of structure is looked into, while no settings are found for it.
pub(crate) const WAYS_TO_A_FLAW: usize = 3;
/// The documented values of one setting that are all tried.
pub(crate) const EXAMPLES: usize = 16;
/// The texts that are tried for a string of several parts, if it is short.
pub(crate) const SAMPLES: usize = 128;
pub(crate) const SAMPLED_BYTES: usize = 1024;
/// The items of a list that a template builds. The others are alternatives of its rest.
pub(crate) const LIST_ITEMS: usize = 256;
/// The items of a collection that is printed.
pub(crate) const PRINTED_ITEMS: usize = 12;
/// The passes of nested loops in all, and the steps that one loop spends on them.
pub(crate) const UNROLL: usize = 128;
pub(crate) const LOOP_STEPS: u64 = 2500;
/// The renders of one template by one task or resource, and the steps that they take in all.
pub(crate) const TASK_RENDERS: usize = 64;
pub(crate) const TASK_STEPS: u64 = 30_000;
/// The items of an Ansible loop.
pub(crate) const TASK_PASSES: usize = 1000;
/// The items that a Puppet block is run on.
pub(crate) const LAMBDA_ITEMS: usize = 64;
/// The declarations of one Puppet class or type: of those with a template or secret, and of the others.
pub(crate) const TELLING_DECLARATIONS: usize = 64;
pub(crate) const PLAIN_DECLARATIONS: usize = 2;
/// The items of a Terraform `for`, and of a `for_each`.
pub(crate) const TERRAFORM_FOR: usize = 64;
pub(crate) const TERRAFORM_EACH: usize = 12;
/// The `for_each` loops around each other. Inside them, one pass has all items as its alternatives.
pub(crate) const TERRAFORM_LOOPS: usize = 2;
/// The calls of one macro or template inside each other. A further one runs if it goes deeper into known data.
pub(crate) const RECURSION: usize = 2;
/// The same in Go, where a template that expands its argument may be called again from inside it.
pub(crate) const GO_RECURSION: usize = 3;

// Widened: the result past these is unknown, and keeps its secrecy and its reads.

/// A string that is joined or computed, since a loop could double one without end.
pub(crate) const CONSTANT_BYTES: usize = 1 << 14;
/// A string that is escaped, since a chain of escapes can double it at each step.
pub(crate) const ESCAPED_BYTES: usize = 1 << 16;
/// A replacement or an indentation that counts as an escape.
pub(crate) const INSERTED_BYTES: usize = 128;
/// A string that a regular expression is run on. Finding all matches takes quadratic time at worst.
pub(crate) const REGEX_BYTES: usize = 1024;
/// A file that Terraform reads as a string.
pub(crate) const FILE_TEXT_BYTES: usize = 1 << 16;
/// The values in a string that is parsed as data.
pub(crate) const PARSED_NODES: u32 = 2000;
/// The values in a collection that is printed.
pub(crate) const PRINTED_NODES: usize = 2000;
/// The numbers of a range.
pub(crate) const RANGE_ITEMS: usize = 16;
pub(crate) const PREVIEWED_RANGE: usize = 4096;
/// The spellings of a path, and the steps to find them. Past either, it has an unknown part.
pub(crate) const PATTERNS: usize = 48;
pub(crate) const PATTERN_STEPS: u32 = 2000;
/// The variables that one condition narrows. The others keep all of their values in both arms.
pub(crate) const NARROWED_PLACES: usize = 4;
/// The tests behind one computed value, and the steps by which it was computed. Past either, no setting decides it.
pub(crate) const CONDITION_TESTS: usize = 64;
pub(crate) const DERIVATIONS: u8 = 16;
/// The search for settings that make a condition hold. Past it, none are known.
pub(crate) const SOLVER_STEPS: u32 = 20_000;
/// The conditions that are kept for one wrong name, and those under which one piece of work gives up on purpose.
pub(crate) const WAYS_TO_A_FAULT: usize = 8;
pub(crate) const STOPS: usize = 2000;
/// The environments that a unit runs in one by one. Past it, a finding names those whose values its hole can hold.
pub(crate) const ENVIRONMENT_RUNS: usize = 6;
/// The fields that are added to made-up settings, one for each further render, so that the code accepts them.
pub(crate) const COMPLETIONS: usize = 8;
/// The blocks of one document that are given another form. Past that, a refusal is left as it is.
pub(crate) const FITTED_BLOCKS: usize = 32;
/// The malformed top-level entries of one YAML document that are left out, so that the others can be read.
pub(crate) const SKIPPED_ENTRIES: usize = 8;
/// The faults of structure in one render that an edit is looked for.
pub(crate) const MENDED_FAULTS: usize = 8;
/// And the bytes of documents that may have been read by then.
pub(crate) const MENDING_BYTES: usize = 4 << 20;
/// The arms that one fault of structure needs. No settings are known for one that needs more.
pub(crate) const NEEDED_ARMS: usize = 12;
/// The different values of one name that a hover is made from.
pub(crate) const READINGS: usize = 64;
/// The completions that are offered at once. Typing on brings others.
pub(crate) const OFFERS: usize = 200;
/// The characters of a value that an editor is shown.
pub(crate) const SHOWN_CHARACTERS: usize = 160;
/// The calls of functions written in Puppet inside each other. A further one is as a function that we do not know.
pub(crate) const PUPPET_CALLS: usize = 2;
/// The levels of a literal in a program's source that are read as data. The consumer is taken to refuse more.
pub(crate) const LITERAL_DEPTH: usize = 32;

#[cfg(test)]
mod tests {
    #[test]
    fn the_docs_list_the_reported_limits() {
        let section = include_str!("../../docs/cli.md").split("\n## ").find(|it| it.starts_with("Limits")).unwrap();
        let row = |line: &'static str| {
            let (most, what) = line.strip_prefix("| ")?.strip_suffix(" |")?.split_once(" | ")?;
            let (number, unit) = most.split_once(' ').unwrap_or((most, ""));
            let shift = 10 * ["", "Ki", "Mi"].iter().position(|known| *known == unit)?;
            Some((number.replace(',', "").parse::<usize>().ok()? << shift, what))
        };
        let documented: Vec<_> = section.lines().filter_map(row).collect();
        assert_eq!(documented, super::REPORTED.iter().map(|limit| (limit.most, limit.what)).collect::<Vec<_>>());
    }
}
