//! Renders one source directory.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use renderlint_parser::ast::Name;
use renderlint_parser::go::definitions;

use super::data::{self, BUILT_IN};
use super::directives::{self, MODIFY_TEMPLATE, program};
use super::functions::ENGINE;
use super::names::{self, Kind, Target};
use crate::interpreter::{Call, FieldRead, Interpreter, Scope};
use crate::libraries::go::{Named, SPRIG_ARGUMENTS, check_functions, render};
use crate::libraries::operations::{outside, stores};
use crate::paths::{below, file_name, join};
use crate::site::{Declared, FileSink, Mode, Setting, Sink, Site};
use crate::tracker::DirEntry;
use crate::tracker::Program;
use crate::unit::Unit;
use crate::value::{self, Piece, SettingPath, Shape, Spot, Standing, Value};
use crate::{File, FileId, Related, Span};

pub(super) struct SourceRender<'a> {
    pub unit: &'a Unit<'a>,
    pub root: &'a str,
    pub files: Vec<DirEntry<'a>>,
    /// From `.chezmoitemplates`.
    shared: Named,
    dot: Value,
}

/// The render of one file, whose own definitions no other file sees.
struct InFile<'f> {
    run: &'f SourceRender<'f>,
    program: &'f Program,
    own: Named,
}

fn shared_name(path: &str) -> Option<&str> {
    path.split_once("/.chezmoitemplates/").map(|(_, name)| name).filter(|name| !file_name(name).starts_with('.'))
}

pub(super) fn is_config(path: &str) -> bool {
    file_name(path).starts_with(".chezmoi.") && path.ends_with(".tmpl")
}

impl<'a> SourceRender<'a> {
    pub fn new(unit: &'a Unit<'a>, root: &'a str, files: Vec<DirEntry<'a>>) -> Self {
        let built_in = (BUILT_IN.into(), Value::handle(BUILT_IN));
        let mut dot = Value::map(vec![built_in], Some(Value::unknown(value::Kind::Any))).weakened(Standing::Data);
        let mut shared = Named::default();
        for file in &files {
            if let Some(name) = shared_name(file.path()) {
                let Some(program) = program(unit, file.id()) else { continue };
                check_functions(unit, &ENGINE, &program, |_| None);
                shared.add(Some(name), &program);
            } else if file.path()[root.len()..].contains("/.chezmoidata") {
                let data = data::of_file(unit, file.id()).filter(|data| data.kind() == value::Kind::Map);
                dot = data.iter().fold(dot, |dot, data| data::merged(&dot, data));
            }
        }
        Self { unit, root, files, shared, dot }
    }

    fn output(&self, file: FileId) -> Option<Value> {
        let program = &program(self.unit, file)?;
        check_functions(self.unit, &ENGINE, program, |_| None);
        let mut scope = InFile { run: self, program, own: Named::default() };
        scope.own.add(None, program);
        Some(render(
            &Interpreter::new(self.unit, &ENGINE, &scope, file),
            program,
            &self.dot.clone().into_setting(|| SettingPath::root(false)),
        ))
    }

    fn site(&self, file: FileId, sink: Sink) -> Option<Site> {
        let (output, file) = (self.output(file)?, self.unit.file(file));
        let bom = Setting::byte_order_mark(file);
        Some(Site { template: Some(file.id()), crlf: directives::crlf(file), bom, ..Site::new(&ENGINE, output, sink) })
    }

    pub fn render(mut self) {
        self.unit.set_root(Some(self.root.into()));
        for file in self.files.clone().into_iter().filter(|file| is_config(file.path())) {
            let Some(site) = self.site(file.id(), Sink::Document("chezmoi's configuration")) else { continue };
            let data = data::of_config(self.unit, file.id(), &site.output);
            self.dot = data.iter().fold(self.dot, |dot, data| data::merged(&dot, data));
            self.unit.add_site(Site { keeps_first: true, ..site });
        }
        let ignored = self.ignored();
        let sources = self.files.iter().filter(|file| shared_name(file.path()).is_none());
        for (file, source) in sources.filter_map(|file| Some((file, below(file.path(), self.root)?))) {
            let name = file_name(source);
            let site = if name.starts_with(".chezmoiignore") || name.starts_with(".chezmoiremove") {
                self.site(file.id(), Sink::Data).map(|site| Site { template: None, ..site })
            } else if name.starts_with(".chezmoiexternal.") || source.contains(".chezmoiexternals/") {
                self.site(file.id(), Sink::Document("chezmoi's list of externals"))
            } else {
                let is_wanted = |target: &Target| {
                    !std::path::Path::new(&target.path).ancestors().any(|path| ignored.is_match(path))
                };
                names::target(source).filter(is_wanted).and_then(|target| self.target_site(*file, target))
            };
            site.into_iter().for_each(|site| self.unit.add_site(site));
        }
        for file in self.files.iter().filter(|file| shared_name(file.path()).is_some()) {
            self.unit.if_unlinked(file.id(), || self.render_unplaced(file.id()));
        }
    }

    pub fn render_unplaced(&self, file: FileId) {
        self.site(file, Sink::Unknown).into_iter().for_each(|site| self.unit.add_site(site));
    }

    /// The targets that are ignored on every machine. With an exception in the list, we take none to be.
    fn ignored(&self) -> GlobSet {
        let lists = [".chezmoiignore", ".chezmoiignore.tmpl"].map(|name| self.unit.find(&join(self.root, name)));
        let mut globs = GlobSetBuilder::new();
        for file in lists.into_iter().flatten().filter(|file| !self.unit.file(file.id()).text().contains('!')) {
            let Some(output) = self.output(file.id()) else { continue };
            let Shape::Text(text) = output.shape() else { continue };
            let certain = String::from_iter(text.pieces.iter().map(|piece| match piece {
                Piece::Literal(text, _) => text.as_str(),
                Piece::Hole(_) => "\0",
                Piece::Branch(_) | Piece::Loop(_) => "",
            }));
            let patterns =
                certain.lines().filter_map(|line| line.split('#').next()).map(|line| line.trim().trim_end_matches('/'));
            let glob = |line| GlobBuilder::new(line).literal_separator(true).build();
            patterns.filter(|line| !line.is_empty()).flat_map(glob).for_each(|glob| _ = globs.add(glob));
        }
        globs.build().unwrap_or_default()
    }

    fn target_site(&self, file: DirEntry<'_>, target: Target) -> Option<Site> {
        let writes_target = target.kind == Kind::Modify && self.unit.file(file.id()).text().contains(MODIFY_TEMPLATE);
        if !target.is_template && !writes_target {
            return None;
        }
        let at = file.at(Span::default());
        // The name of a link or a modifying script says nothing of its own text.
        let unnamed = |place| self.site(file.id(), Sink::Document(place)).map(|site| Site { template: None, ..site });
        let path = match target.kind {
            Kind::Symlink => return unnamed("a symbolic link's target"),
            Kind::Modify if !writes_target => return unnamed("a script that modifies the target"),
            Kind::Script | Kind::ScriptOnChange => file_name(&target.path).to_owned(),
            _ => format!("~/{}", target.path),
        };
        let declared = if target.bits == 0o644 { Declared::No } else { Declared::Yes };
        let mode = (!target.in_private_directory).then_some(Mode { bits: target.bits, at, declared });
        let sink = FileSink { path: Some(path), mode, ..FileSink::default() };
        let reruns = (target.kind == Kind::ScriptOnChange)
            .then(|| Related { at, message: "each change runs the script again".to_owned() });
        Some(Site {
            at: Some(at),
            keeps_first: matches!(target.kind, Kind::Create | Kind::Script),
            on_change: reruns.into_iter().collect(),
            secret_help: Some(format!("rename the file to `{}`", target.private_name)),
            ..self.site(file.id(), Sink::File(Box::new(sink)))?
        })
    }

    fn find(&self, call: &Call, directories: &[&str]) -> Option<&'a File> {
        let path = call.subject().constant()?;
        let file =
            directories.iter().find_map(|directory| self.unit.find(&join(&join(self.root, directory), &path)))?;
        self.unit.link(call.spot_of(0).at, file.at(Span::default()));
        Some(self.unit.file(file.id()))
    }
}

impl Scope for InFile<'_> {
    fn fields(&self, _: &Interpreter<'_>, handle: &str) -> Vec<Name> {
        super::references::BUILT_IN_FIELDS.split_whitespace().filter(|_| handle == BUILT_IN).map(Name::new).collect()
    }

    fn template_names(&self, _: &Interpreter<'_>) -> Vec<Name> {
        [self.own.names(), self.run.shared.names()].concat()
    }

    fn field(&self, interpreter: &mut Interpreter<'_>, handle: &str, key: &Value, spot: Spot) -> Option<Value> {
        match handle {
            BUILT_IN => Some(data::built_in(&key.constant()?, spot)),
            _ => stores::field(handle, key, spot.at, interpreter.unit.policy),
        }
    }

    fn field_read(&self, interpreter: &Interpreter<'_>, read: &FieldRead<'_>) {
        self.run.misspelt_key(read).into_iter().for_each(|bad| interpreter.report(bad));
    }

    fn call(&self, interpreter: &mut Interpreter<'_>, call: &Call) -> Option<Value> {
        let run = self.run;
        // chezmoi's own versions of these take more.
        if !matches!(call.name.as_str(), "toPrettyJson" | "toStrings") {
            SPRIG_ARGUMENTS.check(interpreter, call);
        }
        run.missing_file(interpreter, call).into_iter().for_each(|bad| interpreter.report(bad));
        Some(match call.name.as_str() {
            "template" => {
                let name = call.subject().constant();
                let is_own = definitions(&self.program.template).any(|function| Some(&function.name) == name.as_ref());
                // An included file has definitions of its own.
                let file = call.spot.at.file;
                let is_included = file != self.program.file && shared_name(run.unit.path(file)).is_none();
                if !is_own && !is_included && !run.files.is_empty() {
                    run.shared.check_name(interpreter, call);
                }
                if is_own { &self.own } else { &run.shared }.call(interpreter, call)
            }
            "includeTemplate" if run.find(call, &[".chezmoitemplates"]).is_some() => run.shared.call(interpreter, call),
            "includeTemplate" => {
                let mut named = Named::default();
                let name = call.subject().constant();
                let found = run.find(call, &[""]).and_then(|file| program(run.unit, file.id()));
                found.iter().for_each(|program| named.add(name.as_deref(), program));
                named.call(interpreter, call)
            }
            "include" => {
                let contents = outside::contents(call, &call.subject());
                match run.find(call, &[""]).filter(|file| file.content().is_ok() && !contents.has_secret()) {
                    Some(file) => Value::str(file.text()).weakened(Standing::Data).defined_at(file.at(Span::default())),
                    None => contents,
                }
            }
            _ => return None,
        })
    }
}
