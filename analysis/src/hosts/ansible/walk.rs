//! Goes through tasks in the order in which they run, and evaluates only those that can bear on a render.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use renderlint_parser::Span;
use rustc_hash::FxHashSet;

use super::arguments::Module;
use super::datum::Datum;
use super::frame::{Context, Frame, Subject, TaskRun};
use super::layout::{is_data, is_yaml};
use super::modules::Writer;
use super::search::is_open;
use super::{alone, loops, texts, writes};
use crate::libraries::jinja::has_tags;
use crate::paths::{file_name, is_within, join};
use crate::{File, FileId, Location, limits};

pub(super) const BLOCKS: [&str; 3] = ["block", "rescue", "always"];

pub(super) const PLAY_TASKS: [&str; 4] = ["pre_tasks", "tasks", "post_tasks", "handlers"];

fn mentions_template_lookup(source: &str) -> bool {
    static WORD: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("template"));
    WORD.find_iter(source.as_bytes()).any(|at| source[at + WORD.needle().len()..].starts_with(['\'', '"']))
}

/// The words of a text that are names of YAML files.
fn mentioned_files(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices(".y").filter_map(|(at, _)| {
        let start = text[..at].trim_end_matches(|c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | '.')).len();
        let end = [".yml", ".yaml"].iter().find(|end| text[at..].starts_with(**end))?;
        Some(&text[start..at + end.len()])
    })
}

impl TaskRun<'_> {
    pub fn walk_role(&self, role: usize) {
        let (unit, root) = (self.unit, self.root());
        let role = &self.repository.roles[role];
        let files = ["tasks", "handlers"].iter().flat_map(|part| unit.under(&format!("{}/{part}", role.directory)));
        let mut files: Vec<&File> =
            files.filter(|file| is_yaml(file.path())).map(|file| unit.file(file.id())).collect();
        // Any file can be an entry point. Those that another includes come last, so that they get its variables.
        let mentioned: FxHashSet<&str> = files.iter().flat_map(|file| mentioned_files(file.text())).collect();
        files.sort_by_key(|file| match file_name(file.path()) {
            name if name.starts_with("main.") => 0,
            name => 1 + u8::from(mentioned.contains(name)),
        });
        for file in files {
            if !self.progress.walked.borrow().contains_key(&file.id()) {
                let is_reaction = is_within(file.path(), &format!("{}/handlers", role.directory));
                root.within(Frame { is_reaction, ..Frame::default() }).walk_file(file.id());
            }
        }
        let last = root.enter(Frame::default());
        if unit.is_whole() {
            role.variables.iter().for_each(|variables| last.render_unused(variables));
            last.read_asked_variables(role.variables.iter().chain(self.repository.definitions.overrides()));
        }
        last.render_guesses();
        last.compare_writes();
        last.analyse_leftovers(&role.directory, alone::may_be_template);
    }

    pub fn walk_playbook(&self, playbook: usize) {
        let (root, playbook) = (self.root(), &self.repository.playbooks[playbook]);
        for play in playbook.plays.iter().map(|&play| &self.repository.plays[play].datum) {
            self.unit.file(play.file);
            let inside = root.enter(Frame { holder: Some(play.clone()), file: Some(play.file), ..Frame::default() });
            for entry in play.list("roles") {
                let name = entry.get("role").or_else(|| entry.get("name")).unwrap_or(entry);
                inside.entry_point(name.text().unwrap_or_default(), "main", name.at());
            }
            inside.read_asked(play);
            PLAY_TASKS.iter().for_each(|key| inside.walk_under(play, key));
        }
        let last = root.enter(Frame::default());
        last.read_asked_variables(self.repository.definitions.overrides());
        last.render_guesses();
        last.compare_writes();
        if playbook.has_leftovers {
            last.analyse_leftovers(&playbook.directory, |file| alone::has_jinja_name(file.path()));
        }
    }
}

impl Context<'_> {
    /// Evaluates the variables that render a template, and that no task has used.
    fn render_unused(&self, variables: &Datum) {
        let unit = self.run.unit;
        unit.look_for(variables.file, mentions_template_lookup);
        for (name, value) in variables.entries().filter(|(_, value)| mentions_template_lookup(value.source(unit))) {
            unit.look_up(name);
            if !self.run.memory.evaluated.borrow().contains(&value.at()) {
                self.guarded(&value);
            }
        }
    }

    fn walk_file(&self, file: FileId) {
        {
            let mut walked = self.run.progress.walked.borrow_mut();
            let earlier = walked.entry(file).or_default();
            let start = Location { file, span: Span::default() };
            let is_running = self.frames().any(|frame| frame.file == Some(file));
            if self.frames().filter(|frame| frame.file.is_some()).count() > limits::DEPTH.most {
                return self.run.unit.past(limits::DEPTH, start);
            }
            if is_running || earlier.contains(&self.frame.bindings) {
                return;
            }
            if earlier.len() >= limits::WALKS.most {
                return self.run.unit.past(limits::WALKS, start);
            }
            earlier.push(self.frame.bindings);
        }
        if let Some(tasks) = Datum::read(self.run.unit, file).filter(|tasks| !tasks.is_map()) {
            self.enter(Frame { file: Some(file), ..Frame::default() }).walk(&tasks.listed());
        }
    }

    /// The tasks under a key of a play or block.
    fn walk_under(&self, holder: &Datum, key: &str) {
        let is_reaction = matches!(key, "handlers" | "rescue");
        self.enter(Frame { is_reaction, ..Frame::default() }).walk(&holder.list(key));
    }

    fn walk(&self, tasks: &[Datum]) {
        for task in tasks {
            let walked = self.run.progress.tasks_walked.replace(self.run.progress.tasks_walked.get() + 1);
            if walked >= limits::TASKS.most {
                if walked == limits::TASKS.most {
                    self.run.unit.past(limits::TASKS, task.at());
                }
                return;
            }
            if self.run.unit.is_asked_about(task.at()) {
                self.holding(task).read_asked(task);
            }
            match Module::of(task) {
                Some(module) if task.node.get("block").is_none() => self.task(task, module),
                _ => {
                    let block = self.holding(task);
                    BLOCKS.iter().for_each(|key| block.walk_under(task, key));
                }
            }
        }
    }

    fn task(&self, task: &Datum, mut module: Module) {
        let inside = std::cell::LazyCell::new(|| self.holding(task));
        let is_wanted = self.run.unit.wants(module.at);
        let is_whole = self.run.unit.is_whole();
        if is_whole && loops::source(task).is_some() {
            inside.check_loop_log(task, &module, Writer::of(&module, self.run.unit.policy).is_some());
        }
        match module.name() {
            "include_tasks" | "import_tasks" | "include" => inside.include_tasks(task, &module),
            "include_role" | "import_role" => inside.include_role(task, &module),
            "include_vars" => inside.passes().iter().for_each(|pass| pass.include_variable_files(&module)),
            "set_fact" => inside.set_facts(&module),
            "assert" | "fail" => inside.note_stop(&module),
            _ => {
                let writer = Writer::of(&module, self.run.unit.policy).filter(|_| is_wanted);
                if writer.is_some() || is_wanted && super::steps::may_be_step(&module) {
                    module.holders.extend(inside.module_defaults(&module));
                    for pass in inside.passes() {
                        match &writer {
                            Some(writer) => pass.render(&module, writer),
                            None => pass.step(&module),
                        }
                    }
                }
                if is_whole {
                    let texts = texts::of(&module, self.run.unit);
                    for pass in if texts.is_empty() { Vec::new() } else { inside.passes() } {
                        texts.iter().for_each(|(row, given)| pass.render_text(&module, row, given));
                    }
                    if writes::target(&module).is_some() {
                        self.run.progress.writers.borrow_mut().push((inside.frame.clone(), module.clone()));
                    }
                }
            }
        }
        if is_wanted
            && mentions_template_lookup(task.source(self.run.unit))
            && module.argument("content block line").is_none()
        {
            let (pass, _) = inside.any_pass();
            let given = module.arguments().map(|(_, argument)| argument);
            let vars = task.get("vars");
            let all = given.chain(vars.iter().flat_map(Datum::entries).map(|(_, value)| value.into()));
            all.filter(|argument| mentions_template_lookup(argument.datum.source(self.run.unit)))
                .for_each(|argument| drop(pass.evaluate(&argument)));
        }
        if let Some(name) = task.node.get("register").and_then(|name| name.text()) {
            inside.register(name, &module);
        }
    }

    fn module_defaults(&self, module: &Module) -> Option<Datum> {
        let [Some(defaults), ..] = &self.inherited("module_defaults")[..] else { return None };
        let is_for_module = |name: &str| name.rsplit('.').next() == module.name().rsplit('.').next();
        defaults.listed().iter().flat_map(Datum::entries).find(|(name, _)| is_for_module(name)).map(|(_, given)| given)
    }

    /// The frames in which an include runs its tasks.
    fn include_passes(&self, task: &Datum, module: &Module) -> Vec<Self> {
        let mut passes = vec![self.clone()];
        if loops::source(task).is_some() {
            // The condition is about this loop's item, which an inner loop may hide.
            let outer = Self { run: self.run, frame: self.frame.parent.clone().unwrap_or_default() };
            let settled =
                Frame { holder: Some(task.clone()), vars: task.get("vars"), is_settled: true, ..Frame::default() };
            let settled = outer.enter(settled);
            passes = settled.passes();
            let unsettled = || Frame { holder: Some(task.clone()), ..Frame::default() };
            let reached = |pass: &Self| {
                let (_, condition) = pass.enter(unsettled()).when_reached(task.file, |it| it.condition())?;
                Some(pass.within(Frame { reached: Some(condition), ..Frame::default() }))
            };
            passes = passes.iter().filter_map(reached).collect();
        }
        match module.argument("apply") {
            Some(applied) => passes.iter().map(|pass| pass.holding(&applied.datum)).collect(),
            None => passes,
        }
    }

    fn include_tasks(&self, task: &Datum, module: &Module) {
        let Some(name) = module.free_words("file _raw_params").into_iter().next() else { return };
        let parameters = module.arguments().filter(|(_, given)| given.part.is_some());
        let values: Vec<_> = parameters.map(|(name, given)| (name.into(), self.evaluate(&given))).collect();
        for pass in self.include_passes(task, module) {
            let pass = pass.enter(Frame { values: values.clone(), ..Frame::default() });
            // A role's other files are walked anyway, so a guess is worth making only to pass variables on.
            let is_worth_guessing = pass.frame.bindings != 0 || pass.roles().next().is_none();
            for pattern in
                pass.evaluate(&name).patterns().iter().filter(|pattern| is_worth_guessing || !is_open(pattern))
            {
                for file in pass.find_tasks(pattern, task.file) {
                    if is_data(self.run.unit.path(file)) {
                        self.run.unit.link(name.at(self.run.unit), Location { file, span: Span::default() });
                        pass.walk_file(file);
                    }
                }
            }
        }
    }

    /// The role of a name, and the task file that it starts with.
    fn entry_point(&self, name: &str, tasks_from: &str, at: Location) -> Option<(usize, FileId)> {
        let (unit, repository) = (self.run.unit, self.run.repository);
        let role = repository.find_role(unit, name, unit.path(at.file))?;
        let path = join(&format!("{}/tasks", repository.roles[role].directory), tasks_from);
        let file = ["", ".yml", ".yaml"].iter().find_map(|end| unit.find(&format!("{path}{end}")))?.id();
        unit.link(at, Location { file, span: Span::default() });
        Some((role, file))
    }

    fn include_role(&self, task: &Datum, module: &Module) {
        let Some(name) = module.argument("name role") else { return };
        // A role's own run has the variables of a play that includes it.
        let is_known_there = matches!(self.run.subject, Subject::Playbook(_))
            && self.frame.parent.as_ref().is_some_and(|outer| outer.bindings == 0)
            && self.frames().filter(|frame| frame.file.is_some()).count() == 1
            && loops::source(task).is_none()
            && !has_tags(name.text());
        for pass in self.include_passes(task, module) {
            let tasks_from = module
                .argument("tasks_from")
                .map_or_else(|| vec!["main".to_owned()], |from| pass.evaluate(&from).patterns());
            for (role_name, from) in
                pass.evaluate(&name).patterns().iter().flat_map(|name| tasks_from.iter().map(move |from| (name, from)))
            {
                let Some((role, file)) = pass.entry_point(role_name, from, name.at(self.run.unit)) else { continue };
                let is_test = super::layout::test_directory(self.run.unit.path(task.file))
                    .is_some_and(|tests| !is_within(&self.run.repository.roles[role].directory, tests));
                if !is_known_there && !is_test {
                    let role = Some(role).filter(|role| pass.roles().next() != Some(*role));
                    pass.enter(Frame { role, ..Frame::default() }).walk_file(file);
                }
            }
        }
    }

    fn include_variable_files(&self, module: &Module) {
        let (unit, under) = (self.run.unit, module.argument("name"));
        let directory = module.argument("dir");
        let Some(name) = directory.clone().or_else(|| module.free_words("file").into_iter().next()) else { return };
        let patterns = self.evaluate(&name).patterns();
        let of_pattern = |pattern: &String| match directory {
            Some(_) => self.find("vars", &format!("{}/{{file}}", pattern.trim_end_matches('/'))),
            None => self.find("vars", pattern),
        };
        let files: Vec<_> = patterns.iter().flat_map(of_pattern).filter(|file| is_data(unit.path(*file))).collect();
        let is_certain = matches!(&patterns[..], [only] if !is_open(only));
        for file in files {
            unit.link(name.at(unit), Location { file, span: Span::default() });
            self.include_vars(file, under.as_ref().map(|name| name.text()), is_certain);
        }
    }
}
