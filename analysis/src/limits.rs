//! The bounds on the analysis, which keep its time and memory finite.

pub(crate) const READS: usize = 12;
/// Past this many, alternatives with no secret and no read are dropped.
pub(crate) const ALTERNATIVES: usize = 24;
/// Longer strings are not joined into a constant, since a loop could double one without end.
pub(crate) const CONSTANT_BYTES: usize = 1 << 14;
/// A list that a template builds keeps this many items apart.
pub(crate) const LIST_ITEMS: usize = 256;
/// How many spellings `Value::patterns` gives at most.
pub(crate) const PATTERNS: usize = 48;
/// Longer text is taken as unknown, since a chain of escapes or joins can double it at each step.
pub(crate) const ESCAPED_BYTES: usize = 1 << 16;
pub(crate) const SUPPRESSIONS: usize = 1000;
/// Only so many items and levels of a collection are printed. The rest would show nothing new.
pub(crate) const PRINTED_ITEMS: usize = 12;
pub(crate) const PRINTED_DEPTH: usize = 3;
/// How often one template may be running at once. A recursive one shows all of its text by then, and one that expands
/// its argument may be called again from inside it.
pub(crate) const GO_RECURSION: usize = 3;
/// How many expressions one render may evaluate.
pub(crate) const STEPS: u32 = 3_000_000;
pub(crate) const SAMPLES: usize = 128;
pub(crate) const CASES: usize = 48;
/// How many lines of one top-level entry may be left out before the whole entry is.
pub(crate) const BLANKED_LINES: usize = 8;
/// A chain of more arms than this, each with a hole to judge, is not laid out to its end.
pub(crate) const DOCUMENTS: usize = 32;
/// Output that is shared can be far longer than its source.
pub(crate) const OUTPUT_BYTES: usize = 2 * crate::MAX_FILE_BYTES;
/// A token longer than this is not read: each of its holes would read all of it.
pub(crate) const TOKEN_BYTES: usize = 4096;
/// Formats nested deeper than this are not looked into.
pub(crate) const NESTED_FORMATS: usize = 4;
pub(crate) const LITERAL_DEPTH: usize = 32;
/// Substitutions nested deeper than this are not looked into.
pub(crate) const SUBSTITUTION_DEPTH: usize = 16;
/// A longer file is unknown text.
pub(crate) const FILE_TEXT_BYTES: usize = 1 << 16;
/// A `for` takes this many items one by one, and one more pass stands for the others.
pub(crate) const TERRAFORM_FOR: usize = 64;
/// How many items of a `for_each` are taken one by one. One more pass stands for the others.
pub(crate) const TERRAFORM_EACH: usize = 12;
/// Inside this many loops, one pass stands for all items.
pub(crate) const TERRAFORM_LOOPS: usize = 2;
/// Calls multiply, since each module may call the next one many times.
pub(crate) const MODULE_CALLS: usize = 2000;
/// How many definitions of one name are evaluated.
pub(crate) const DEFINITIONS: usize = 32;
/// How often one task renders one template. Later passes count only if their item holds a secret.
pub(crate) const TASK_RENDERS: usize = 12;
/// The same for their work in all. A long template shows little that is new after its first passes.
pub(crate) const TASK_STEPS: u64 = 12_000;
/// How many of the tasks that may have set a name are looked at, from the last one back.
pub(crate) const SETTERS: usize = 16;
/// How many tasks one role or playbook may lead to, with each include counted anew.
pub(crate) const TASKS: usize = 100_000;
/// Under how many sets of variables one task file is walked.
pub(crate) const WALKS: usize = 64;
/// How many items of one loop are taken.
pub(crate) const TASK_PASSES: usize = 200;
/// How often one declaration renders a template, for a loop's items or a custom resource's callers. Past that, only
/// a render with a secret or a volatile read is likely to show something new.
pub(crate) const CHEF_RENDERS: usize = 24;
/// How many files one resource may be put together from.
pub(crate) const RESOURCE_PARTIALS: usize = 16;
/// How many resources one recipe may declare. Loops within loops could make millions.
pub(crate) const RESOURCES: usize = 5000;
/// How many templates one name may stand for, and how deep they may render each other.
pub(crate) const TEMPLATE_CANDIDATES: usize = 32;
pub(crate) const PUPPET_NESTING: usize = 3;
/// How many items a block is run on.
pub(crate) const LAMBDA_ITEMS: usize = 16;
/// How deep functions written in Puppet are followed into each other.
pub(crate) const PUPPET_CALLS: usize = 2;
/// How many of a key's values are looked at.
pub(crate) const HIERA_VALUES: usize = 12;
/// How many keys may lead to each other by interpolation.
pub(crate) const HIERA_ALIASES: usize = 3;
/// How many declarations deep a value is followed.
pub(crate) const DECLARATION_DEPTH: usize = 4;
/// How many of a definition's declarations one unit follows: of all, and of those with a template or secret.
pub(crate) const PLAIN_DECLARATIONS: usize = 2;
pub(crate) const DECLARATIONS: usize = 64;
/// How many of the files that a pattern matches are read.
pub(crate) const GLOB_MATCHES: usize = 8;
/// How far `tpl` looks into a value for strings with actions.
pub(crate) const TPL_DEPTH: usize = 8;
/// A longer range has this many known items, and a rest.
pub(crate) const RANGE_ITEMS: usize = 16;
/// A constant with more values than this is read as unknown data.
pub(crate) const PARSED_NODES: u32 = 2000;
/// A longer replacement or indentation is no escape, and a chain of them could fill the memory.
pub(crate) const INSERTED_BYTES: usize = 128;
/// Finding all matches takes quadratic time at worst.
pub(crate) const REGEX_BYTES: usize = 1024;
/// How often a macro or template may be running at once. A recursive one shows all of its text by then.
pub(crate) const RECURSION: usize = 2;
/// How many variables of one condition are narrowed.
pub(crate) const NARROWED_PLACES: usize = 4;
/// How many passes nested loops may make in all over known items.
pub(crate) const UNROLL: usize = 96;
/// How many steps a loop may spend on them. A long body shows little that is new after its first passes.
pub(crate) const LOOP_STEPS: u64 = 2500;
/// Past either limit, so many items that hold a secret or a volatile read still get a pass.
pub(crate) const LATE_PASSES: usize = 4;
