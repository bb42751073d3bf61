//! The files under analysis, with unsaved text laid over them. Each is read and parsed once, when first needed.

use std::any::{Any, TypeId};
use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;
use std::ops::Bound;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock};

use renderlint_parser::Span;
use renderlint_parser::ast::{Expr, Stmt, Template};
use renderlint_parser::walk::has_expression;
use rustc_hash::FxHashMap;

use crate::archive::{is_archive, unpack};
use crate::cache_key::{Bytes, CacheKey};
use crate::content::{Content, Encoding};
use crate::paths::below;

/// The caller's way to a file's bytes. It need not give more than one byte past `MAX_FILE_BYTES`.
pub type Loader = Arc<dyn Fn(&str) -> Result<Vec<u8>, String> + Send + Sync>;

/// Stays the same for a path as long as the snapshot lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub(crate) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Location {
    pub file: FileId,
    pub span: Span,
}

impl Location {
    /// Stands for a whole file.
    pub(crate) fn start_of(file: FileId) -> Self {
        Self { file, span: Span::default() }
    }
}

type Derived = FxHashMap<CacheKey, Arc<dyn Any + Send + Sync>>;

pub struct File {
    id: FileId,
    path: Arc<str>,
    /// Differs for each text that any file has had.
    pub(crate) revision: u64,
    /// The packed chart that it lies in. Its path goes on from that one's.
    pub(crate) archive: Option<FileId>,
    loader: Loader,
    content: OnceLock<Result<Content, String>>,
    pub(crate) has_comment_mark: OnceLock<bool>,
    derived: RwLock<Derived>,
}

impl File {
    pub fn id(&self) -> FileId {
        self.id
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    /// The error completes "the file was not checked: ...".
    pub fn content(&self) -> Result<&Content, &str> {
        let load = || (self.loader)(&self.path).and_then(Content::decode);
        self.content.get_or_init(load).as_ref().map_err(String::as_str)
    }

    /// Empty when the file cannot be read.
    pub fn text(&self) -> &str {
        self.content().map_or("", |content| &content.text)
    }

    pub(crate) fn at(&self, span: Span) -> Location {
        Location { file: self.id, span }
    }

    /// The `#` comments that describe a value in a data file: those right above its line, and one after it.
    pub(crate) fn comment_at(&self, span: Span) -> String {
        let (before, after) = self.text().split_at_checked(span.start as usize).unwrap_or_default();
        let above = before.rsplit('\n').skip(1).take(12).take_while(|line| line.trim_start().starts_with('#'));
        above.chain(after.lines().next().and_then(|line| Some(line.split_once(" #")?.1))).collect()
    }

    /// The comment that a reader takes to describe a definition, without its signs.
    pub(crate) fn description_at(&self, span: Span) -> String {
        let (before, after) = self.text().split_at_checked(span.start as usize).unwrap_or_default();
        let mut lines = before.rsplit('\n').map(str::trim).peekable();
        let is_on_own_line = matches!(lines.next(), Some("" | "-")) && !after.starts_with(['{', '$']);
        if is_on_own_line && crate::paths::has_extension(&self.path, &["yaml", "yml", "sls"]) {
            // A block starts below its key.
            lines.find(|line| !line.is_empty() && !line.starts_with('#'));
        }
        let mut above = Vec::from_iter(std::iter::from_fn(|| lines.next_if(|line| line.starts_with('#'))).take(12));
        if lines.peek().is_some_and(|line| line.ends_with("}}") && line.contains("*/")) {
            above = Vec::from_iter(lines.take(12));
            above.truncate(above.iter().position(|line| line.contains("/*")).map_or(0, |opening| opening + 1));
        }
        let beside = after.lines().next().filter(|_| !is_on_own_line).and_then(|line| Some(line.split_once(" # ")?.1));
        let words = above.into_iter().rev().chain(beside).map(|line| line.trim_matches(|c| "#{}/*- ".contains(c)));
        Vec::from_iter(words.filter(|line| !line.is_empty())).join("\n")
    }

    /// Something computed from this file's text alone, such as a syntax tree. It is kept until the text changes.
    pub(crate) fn derived<T: Any + Send + Sync>(&self, key: impl Hash, compute: impl FnOnce() -> T) -> Arc<T> {
        let bytes = Bytes::of((TypeId::of::<T>(), key));
        let known = self.derived.read().unwrap_or_else(PoisonError::into_inner).get(bytes.as_slice()).cloned();
        let value = known.unwrap_or_else(|| {
            let (key, fresh) = (bytes.key(), Arc::new(compute()));
            self.derived.write().unwrap_or_else(PoisonError::into_inner).entry(key).or_insert(fresh).clone()
        });
        value.downcast().expect("the key holds the type")
    }

    /// Whether an expression that covers the span passes the test. The span must be of a template that has been run.
    pub(crate) fn has_code_around(&self, span: Span, test: &dyn Fn(&Expr) -> bool) -> bool {
        self.has_template(&|body| has_expression(body, &|expr| expr.span.contains(span) && test(expr)))
    }

    /// The same for any expression of the template that has this tag.
    pub(crate) fn has_code_beside(&self, tag: Span, test: &dyn Fn(&Expr) -> bool) -> bool {
        self.has_template(&|body| has_expression(body, &|expr| tag.contains(expr.span)) && has_expression(body, test))
    }

    fn has_template(&self, test: &dyn Fn(&[Stmt]) -> bool) -> bool {
        let derived = self.derived.read().unwrap_or_else(PoisonError::into_inner);
        derived.values().filter_map(|value| value.downcast_ref::<Template>()).any(|template| test(&template.body))
    }
}

/// Paths are absolute, with `/` between their parts and no `.` or `..`. Cloning is cheap, and shares parsed files.
#[derive(Clone)]
pub struct Snapshot {
    loader: Loader,
    files: Vec<Arc<File>>,
    present: Arc<BTreeMap<Arc<str>, FileId>>,
    removed: FxHashMap<Arc<str>, FileId>,
    /// The files in archives. Only who asks for a path below an archive finds them.
    packed: Arc<BTreeMap<Arc<str>, FileId>>,
    /// From a file that is reached through a symbolic link to the file itself.
    pub links: Arc<BTreeMap<String, String>>,
    /// See `want`.
    wanted: Arc<Mutex<BTreeSet<String>>>,
}

impl Snapshot {
    pub fn new(loader: Loader) -> Self {
        let (present, removed, packed, links, wanted) = Default::default();
        Self { loader, files: Vec::new(), present, removed, packed, links, wanted }
    }

    /// Adds a file that the loader can read, or forgets what was read of it, unsaved text included.
    pub fn load(&mut self, path: &str) -> FileId {
        if is_archive(path) {
            return self.put_archive(path, (self.loader)(path));
        }
        self.put(path, OnceLock::new())
    }

    /// Lays text over a file, which need not exist. The encoding is that of the file that it would be saved as.
    pub fn set_text(&mut self, path: &str, text: String, encoding: Encoding) -> FileId {
        let mut content = Content::decode(text.into_bytes());
        if let Ok(Content { encoding: own @ Encoding::Utf8, .. }) = &mut content {
            *own = encoding;
        }
        self.put(path, OnceLock::from(content))
    }

    /// Lays bytes over a file, which need not exist.
    pub fn set_bytes(&mut self, path: &str, bytes: Vec<u8>) -> FileId {
        if is_archive(path) {
            return self.put_archive(path, Ok(bytes));
        }
        self.put(path, OnceLock::from(Content::decode(bytes)))
    }

    pub fn remove(&mut self, path: &str) {
        self.remove_packed(path);
        if let Some((path, id)) = Arc::make_mut(&mut self.present).remove_entry(path) {
            self.removed.insert(path, id);
        }
    }

    pub fn file(&self, id: FileId) -> &File {
        &self.files[id.0 as usize]
    }

    /// The same for every name of one file.
    pub(crate) fn real_path(&self, id: FileId) -> &str {
        let path = self.file(id).path();
        self.links.get(path).map_or(path, String::as_str)
    }

    pub fn find(&self, path: &str) -> Option<&File> {
        self.present.get(path).or_else(|| self.packed.get(path)).map(|&id| self.file(id))
    }

    /// See `Tracker::want`.
    pub(crate) fn want(&self, path: String) {
        self.wanted.lock().unwrap_or_else(PoisonError::into_inner).insert(path);
    }

    /// The files and directories where the hosts have missed templates since the last call.
    pub fn take_wanted(&self) -> BTreeSet<String> {
        std::mem::take(&mut self.wanted.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Every file, in the order of the paths.
    pub fn files(&self) -> impl Iterator<Item = &File> {
        self.present.values().map(|&id| self.file(id))
    }

    /// The first and the last of those paths.
    pub(crate) fn ends(&self) -> impl Iterator<Item = &str> {
        [self.present.first_key_value(), self.present.last_key_value()].into_iter().flatten().map(|(path, _)| &**path)
    }

    /// For each id, the file's place in that order. Comparing these is quicker than comparing paths.
    pub(crate) fn ranks(&self) -> Vec<u32> {
        let mut ranks = vec![0; self.files.len()];
        self.present.values().chain(self.packed.values()).zip(0..).for_each(|(id, rank)| ranks[id.0 as usize] = rank);
        ranks
    }

    /// The files at any depth below a directory, in the order of the paths.
    pub fn under(&self, directory: &str) -> impl Iterator<Item = &File> + use<'_> {
        let first = [directory, "/"].concat();
        let is_packed = !self.packed.is_empty() && first.match_indices('/').any(|(at, _)| is_archive(&first[..at]));
        let all = if is_packed { &self.packed } else { &self.present };
        let from = all.range::<str, _>((Bound::Included(first.as_str()), Bound::Unbounded));
        from.take_while(move |(path, _)| path.starts_with(&first)).map(|(_, &id)| self.file(id))
    }

    /// `None` when an id means another file in `earlier`.
    pub(crate) fn edited_since(&self, earlier: &Self) -> Option<Vec<FileId>> {
        let pairs = self.files.get(..earlier.files.len())?.iter().zip(&earlier.files);
        pairs
            .filter(|(new, old)| !Arc::ptr_eq(new, old))
            .map(|(new, old)| (new.path == old.path).then_some(new.id))
            .collect()
    }

    pub(crate) fn come_or_gone_since<'s>(&'s self, earlier: &'s Self) -> Vec<&'s str> {
        if Arc::ptr_eq(&self.present, &earlier.present) {
            return Vec::new();
        }
        let [new, old] = [self, earlier].map(|snapshot| BTreeSet::from_iter(snapshot.present.keys()));
        new.symmetric_difference(&old).map(|path| &***path).collect()
    }

    /// The archive itself has no text, or else the reason why it cannot be read.
    fn put_archive(&mut self, path: &str, bytes: Result<Vec<u8>, String>) -> FileId {
        self.remove_packed(path);
        let files = bytes.and_then(|bytes| unpack(&bytes));
        let own = files.as_ref().map_err(String::clone).and_then(|_| Content::decode(Vec::new()));
        let archive = self.put(path, OnceLock::from(own));
        for (name, bytes) in BTreeMap::from_iter(files.unwrap_or_default()) {
            let path: Arc<str> = format!("{path}/{name}").into();
            let id = self.removed.remove(&path).unwrap_or(FileId(self.files.len() as u32));
            Arc::make_mut(&mut self.packed).insert(path.clone(), id);
            self.store(id, path, Some(archive), OnceLock::from(Content::decode(bytes)));
        }
        archive
    }

    fn remove_packed(&mut self, archive: &str) {
        if is_archive(archive) {
            let is_inside = |path: &Arc<str>, _: &mut FileId| below(path, archive).is_some();
            self.removed.extend(Arc::make_mut(&mut self.packed).extract_if(.., is_inside));
        }
    }

    fn put(&mut self, path: &str, content: OnceLock<Result<Content, String>>) -> FileId {
        let path: Arc<str> = path.into();
        let fresh = FileId(self.files.len() as u32);
        // A snapshot is mostly filled in the order of the paths.
        let is_last = self.present.last_key_value().is_none_or(|(last, _)| *last < path);
        let known = if is_last { None } else { self.present.get(&path).copied() };
        let id = known.unwrap_or_else(|| {
            let id = self.removed.remove(&path).unwrap_or(fresh);
            Arc::make_mut(&mut self.present).insert(path.clone(), id);
            id
        });
        self.store(id, path, None, content);
        id
    }

    fn store(
        &mut self,
        id: FileId,
        path: Arc<str>,
        archive: Option<FileId>,
        content: OnceLock<Result<Content, String>>,
    ) {
        let (loader, (has_comment_mark, derived)) = (self.loader.clone(), Default::default());
        let file =
            Arc::new(File { id, path, revision: next_revision(), archive, loader, content, has_comment_mark, derived });
        match self.files.get_mut(id.0 as usize) {
            Some(slot) => *slot = file,
            None => self.files.push(file),
        }
    }
}

/// Counted across snapshots, so that two clones that went different ways never share a revision.
fn next_revision() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_add(1, Ordering::Relaxed) + 1
}
