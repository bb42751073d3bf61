//! YAML, and the scripts and files that its scalars hold.

pub(super) mod outline;
mod read;

pub(crate) use read::READS_DATE;

use renderlint_parser::yaml::Schema;
use rustc_hash::FxHashMap;

use self::outline::{Kind, Outline, Piece};
use self::read::Position;
use super::common::{COMMENT, DOUBLE_SINGLE_QUOTES, INDENT, INSIDE_JSON, STATEMENT, TO_JSON, TO_QUOTED, keep, own};
use super::compose::{DOUBLED, REMEDIES, interpolated};
use super::lex::{has_mark, indentation, lines, trimmed};
use super::place::Place;
use super::{Booleans, Context, Format, Reading, Role, SHELL, Scan, detect, shell};

pub(crate) static YAML: Format = Format::new("yaml", |text, scan| land(text, &Outline::of(text), &PYYAML, scan));

/// The contexts of one position, by the scalar's style.
struct Styles {
    plain: Context,
    single: Context,
    double: Context,
}

impl Styles {
    const fn new(name: &'static str, role: Role, read: fn(&str, usize) -> Reading) -> Self {
        let plain = Context::new(name, "YAML", read).role(role).booleans(Booleans::Typed);
        Self {
            single: plain
                .variant(
                    "a YAML single-quoted scalar",
                    const { &[own(TO_JSON), own(TO_QUOTED), keep(DOUBLE_SINGLE_QUOTES)] },
                )
                .role(role),
            double: plain
                .variant("a YAML double-quoted scalar", const { &[own(TO_JSON), own(TO_QUOTED), keep(INSIDE_JSON)] })
                .role(role),
            plain: plain.remedies(const { &[own(TO_JSON), own(TO_QUOTED)] }),
        }
    }

    /// Those of a Compose file.
    const fn interpolated(read: fn(&str, usize) -> Reading) -> Self {
        let plain = Context::new("a plain scalar of a Compose file", "Compose", read).booleans(Booleans::Typed);
        Self {
            single: plain.variant("a single-quoted scalar of a Compose file", REMEDIES),
            double: plain.variant("a double-quoted scalar of a Compose file", REMEDIES),
            plain: plain.remedies(REMEDIES),
        }
    }
}

/// The contexts of scalars, as one parser reads them.
pub(super) struct Scalars {
    value: Styles,
    item: Styles,
    key: Styles,
    flow: Styles,
    block: Context,
}

/// A macro, since `Context::read` can capture nothing.
macro_rules! scalars {
    ($schema:expr) => {
        Scalars {
            value: Styles::new(PLAIN, Role::Value, |token, at| read::scalar(token, at, Position::Value, $schema)),
            item: Styles::new(PLAIN, Role::Value, |token, at| read::scalar(token, at, Position::Item, $schema)),
            key: Styles::new("a YAML key", Role::Key, |token, at| read::scalar(token, at, Position::Key, $schema)),
            flow: Styles::new(IN_FLOW, Role::Value, |token, at| read::scalar(token, at, Position::Flow, $schema)),
            block: BLOCK,
        }
    };
}

const PLAIN: &str = "a YAML plain scalar";
const IN_FLOW: &str = "a plain scalar in a YAML flow collection";
static PYYAML: Scalars = scalars!(Schema::Yaml11);
pub(super) static GO_YAML: Scalars = scalars!(Schema::Go);
pub(super) static COMPOSE_YAML: Scalars = Scalars {
    value: Styles::interpolated(|token, at| interpolated(read::scalar(token, at, Position::Value, Schema::Yaml12))),
    item: Styles::interpolated(|token, at| interpolated(read::scalar(token, at, Position::Item, Schema::Yaml12))),
    flow: Styles::interpolated(|token, at| interpolated(read::scalar(token, at, Position::Flow, Schema::Yaml12))),
    block: Context::new("a block scalar of a Compose file", "Compose", |token, at| {
        interpolated(read::block_line(token, at))
    })
    .role(Role::Lines)
    .remedies(&[keep(INDENT), keep(DOUBLED)]),
    ..scalars!(Schema::Yaml12)
};
const BLOCK: Context =
    Context::new("a YAML block scalar", "YAML", read::block_line).role(Role::Lines).remedies(&[keep(INDENT)]);
static ENTRIES: Context =
    Context::new("the entries of a YAML block", "YAML", read::entries).role(Role::Statement).remedies(&[keep(INDENT)]);

/// Lands the holes of each piece in turn. A format that knows what the keys mean can refine the landings.
pub(super) fn land(text: &str, outline: &Outline, scalars: &'static Scalars, scan: &mut Scan) {
    // cloud-init and Butane name a file beside its content.
    let paths: FxHashMap<Option<usize>, &str> = (outline.pieces.iter())
        .filter(|piece| piece.kind == Kind::Value && outline.nodes[piece.node].key == "path")
        .map(|piece| (outline.nodes[piece.node].parent, text[piece.range.clone()].trim_matches(['"', '\''])))
        .collect();
    let mut previous = "";
    for piece in outline.pieces.iter().filter(|piece| !piece.range.is_empty()) {
        let source = &text[piece.range.clone()];
        if has_mark(source) {
            let key = outline.path(piece.node).take(3).find(|key| !key.is_empty()).unwrap_or_default();
            let content = land_piece(text, piece, key, scalars, scan);
            let is_command = outline.nodes[piece.node].key.is_empty()
                && (shell::is_script_option(previous.trim_matches(['"', '\''])) && is_shell_argument(key, piece)
                    || (matches!(key, "runcmd" | "bootcmd")
                        && piece.kind != Kind::Flow
                        && is_direct_item(outline, piece)));
            let format = match (&content, piece.kind) {
                (Some(_), _) if is_command => Some(&SHELL),
                // A ConfigMap's key need not be a file's name.
                (Some(content), Kind::Block { .. }) if is_unnamed_data(outline, piece) => detect::unnamed(content),
                (Some(content), Kind::Block { .. }) => detect::embedded(file_name(outline, piece, &paths), content),
                _ => None,
            };
            scan.nested.extend(content.zip(format));
        }
        previous = if matches!(piece.kind, Kind::Item | Kind::Flow) { source } else { previous };
    }
}

/// After `-c`, a block is a script. One word may be any program's configuration file.
fn is_shell_argument(key: &str, piece: &Piece) -> bool {
    matches!(key, "command" | "args" | "entrypoint") && matches!(piece.kind, Kind::Block { .. })
}

fn is_unnamed_data(outline: &Outline, piece: &Piece) -> bool {
    let path: Vec<_> = outline.path(piece.node).take(4).collect();
    matches!(path[..], [key, "data" | "stringData", ""] if !key.contains('.'))
}

fn is_direct_item(outline: &Outline, piece: &Piece) -> bool {
    outline.path(piece.node).nth(1).is_some_and(|key| !key.is_empty())
}

/// The name of the file that a block scalar holds: a `path` beside it, or else its key.
fn file_name<'t>(outline: &Outline<'t>, piece: &Piece, paths: &FxHashMap<Option<usize>, &'t str>) -> Option<&'t str> {
    let node = &outline.nodes[piece.node];
    let holder = match node.key {
        "content" | "contents" => node.parent,
        "inline" => node.parent.and_then(|parent| outline.nodes[parent].parent),
        key => return Some(key).filter(|key| key.contains('.')),
    };
    paths.get(&holder).copied()
}

/// Gives the decoded text of a scalar.
fn land_piece(text: &str, piece: &Piece, key: &str, scalars: &'static Scalars, scan: &mut Scan) -> Option<String> {
    let place = |context| Place { indent: piece.indent, ..Place::new(context, piece.range.clone()).key(key) };
    let styles = match piece.kind {
        Kind::Key => &scalars.key,
        Kind::Value => &scalars.value,
        Kind::Item => &scalars.item,
        Kind::Flow => &scalars.flow,
        Kind::Block { folded } => return Some(land_block(text, place(&scalars.block), folded, scan)),
        Kind::Entries | Kind::FlowEntries | Kind::Comment => {
            let context = match piece.kind {
                Kind::Entries => &ENTRIES,
                Kind::Comment => &COMMENT,
                _ => &STATEMENT,
            };
            place(context).land(text, scan);
            return None;
        }
    };
    let place = match text.as_bytes()[piece.range.start] {
        b'\'' => place(&styles.single).in_quotes(),
        b'"' => place(&styles.double).in_quotes(),
        _ => place(&styles.plain),
    };
    place.land(text, scan);
    match (piece.kind == Kind::Item).then(|| (place.context.read)(&text[place.token], piece.indent))? {
        Reading::Text(content) => Some(content),
        _ => None,
    }
}

fn land_block(text: &str, block: Place, folded: bool, scan: &mut Scan) -> String {
    let mut content = String::with_capacity(block.token.len());
    let mut was_flush = false;
    for line in lines(&text[..block.token.end], block.token.start) {
        let column = indentation(&text[line.clone()]);
        let is_flush = column == block.indent && column < line.len();
        if !content.is_empty() {
            content.push(if folded && was_flush && is_flush { ' ' } else { '\n' });
        }
        was_flush = is_flush;
        if column >= block.indent {
            content.push_str(&text[line.start + block.indent..line.end]);
            Place { token: trimmed(text, line), ..block.clone() }.land(text, scan);
        }
    }
    content + "\n"
}
