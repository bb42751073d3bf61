//! An editor, as far as the tests need one. Files are named by their paths in a project, or by whole URIs.

use std::collections::BTreeMap;
use std::ops::Range;

use renderlint_tests::Project;
use serde_json::{Value, json};

use crate::connection::Connection;
use crate::text::{self, Unit};

pub struct Client<'a> {
    pub connection: Connection,
    pub unit: Unit,
    /// The last diagnostics of each URI.
    pub diagnostics: BTreeMap<String, Vec<Value>>,
    /// All that the server sent.
    pub log: Vec<Value>,
    pub buffers: BTreeMap<String, Buffer>,
    project: &'a Project,
    last_id: u64,
}

pub struct Buffer {
    pub text: String,
    pub version: u64,
}

impl<'a> Client<'a> {
    /// With the project as its one folder, and no capability but that for code actions.
    pub fn start(project: &'a Project) -> Self {
        Self::start_with(project, &[""], json!({}))
    }

    pub fn start_with(project: &'a Project, folders: &[&str], mut capabilities: Value) -> Self {
        capabilities["textDocument"]["codeAction"]["codeActionLiteralSupport"] =
            json!({"codeActionKind": {"valueSet": []}});
        let mut client = Self::connect(project);
        client.initialize(json!({"capabilities": capabilities, "workspaceFolders": client.folders(folders)}));
        client
    }

    pub fn connect(project: &'a Project) -> Self {
        let (diagnostics, log, buffers) = Default::default();
        let connection = Connection::open(&["lsp"]);
        Self { connection, unit: Unit::Utf16, diagnostics, log, buffers, project, last_id: 0 }
    }

    /// Gives the server's capabilities.
    pub fn initialize(&mut self, params: Value) -> Value {
        let capabilities = self.request("initialize", params)["capabilities"].take();
        if capabilities["positionEncoding"] == "utf-8" {
            self.unit = Unit::Utf8;
        }
        self.notify("initialized", json!({}));
        capabilities
    }

    pub fn uri(&self, file: &str) -> String {
        if file.contains(':') {
            return file.to_owned();
        }
        let path = self.project.path(file).to_str().unwrap().replace('\\', "/");
        format!("file:///{}", path.trim_start_matches('/'))
    }

    pub fn folders(&self, folders: &[&str]) -> Value {
        folders.iter().map(|folder| json!({"uri": self.uri(folder), "name": folder})).collect()
    }

    pub fn text(&self, file: &str) -> String {
        self.buffers.get(file).map_or_else(|| self.project.read(file), |buffer| buffer.text.clone())
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.connection.send(json!({"jsonrpc": "2.0", "method": method, "params": params}));
    }

    /// The whole response.
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        let id = self.last_id;
        self.connection.send(json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}));
        self.response(json!(id))
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let response = self.call(method, params);
        response.get("result").unwrap_or_else(|| panic!("{method}: {response}")).clone()
    }

    pub fn response(&mut self, id: Value) -> Value {
        self.wait_for(|message| message.get("method").is_none() && message["id"] == id)
    }

    pub fn wait_for(&mut self, is_it: impl Fn(&Value) -> bool) -> Value {
        loop {
            let message = self.connection.receive().expect("the server has ended");
            if message["method"] == "textDocument/publishDiagnostics" {
                let Value::Array(all) = message["params"]["diagnostics"].clone() else { panic!("{message}") };
                self.diagnostics.insert(message["params"]["uri"].as_str().unwrap().to_owned(), all);
            } else if message.get("method").is_some() && message.get("id").is_some() {
                let result = (message["method"] == "workspace/applyEdit").then(|| json!({"applied": true}));
                self.connection.send(json!({"jsonrpc": "2.0", "id": message["id"], "result": result}));
            }
            self.log.push(message.clone());
            if is_it(&message) {
                return message;
            }
        }
    }

    /// The server answers for a document that is not open only after it has published all that follows from the messages
    /// before.
    pub fn settle(&mut self) {
        let params = json!({"textDocument": {"uri": "untitled:none"}, "position": {"line": 0, "character": 0}});
        self.request("textDocument/hover", params);
    }

    /// Each error and warning in a file, as `line rule`.
    pub fn faults(&mut self, file: &str) -> Vec<String> {
        self.settle();
        self.known_faults(file)
    }

    /// For changes that the server has to notice by itself.
    pub fn await_faults(&mut self, file: &str, expected: &[&str]) {
        while self.known_faults(file) != expected {
            self.wait_for(|_| true);
        }
    }

    fn known_faults(&self, file: &str) -> Vec<String> {
        let loud = self.diagnostics.get(&self.uri(file)).into_iter().flatten().filter(|it| it["severity"] != 3);
        loud.map(|it| {
            format!("{} {}", it["range"]["start"]["line"].as_u64().unwrap() + 1, it["code"].as_str().unwrap())
        })
        .collect()
    }

    pub fn diagnostic(&mut self, file: &str, rule: &str) -> Value {
        self.settle();
        let all = &self.diagnostics[&self.uri(file)];
        all.iter().find(|it| it["code"] == rule).unwrap_or_else(|| panic!("no {rule} in {all:?}")).clone()
    }

    pub fn open(&mut self, file: &str) {
        self.open_with(file, &self.project.read(file));
    }

    pub fn open_with(&mut self, file: &str, text: &str) {
        self.buffers.insert(file.to_owned(), Buffer { text: text.to_owned(), version: 1 });
        let document = json!({"uri": self.uri(file), "languageId": "", "version": 1, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    pub fn close(&mut self, file: &str) {
        self.buffers.remove(file);
        self.notify("textDocument/didClose", json!({"textDocument": {"uri": self.uri(file)}}));
    }

    /// One notification. Each edit applies to the text that the one before left.
    pub fn edit(&mut self, file: &str, edits: &[(Range<usize>, &str)]) {
        let (uri, unit) = (self.uri(file), self.unit);
        let buffer = self.buffers.get_mut(file).unwrap();
        buffer.version += 1;
        let mut changes = Vec::new();
        for (span, new) in edits {
            let [start, end] = [span.start, span.end].map(|offset| text::position(&buffer.text, offset, unit));
            changes.push(json!({"range": {"start": start, "end": end}, "text": new}));
            buffer.text.replace_range(span.clone(), new);
        }
        let params = json!({"textDocument": {"uri": uri, "version": buffer.version}, "contentChanges": changes});
        self.notify("textDocument/didChange", params);
    }

    pub fn replace(&mut self, file: &str, old: &str, new: &str) {
        let start = self.text(file).find(old).unwrap();
        self.edit(file, &[(start..start + old.len(), new)]);
    }

    /// Asks with the cursor at the start of `needle`.
    pub fn ask(&mut self, method: &str, file: &str, needle: &str, context: Value) -> Value {
        let text = self.text(file);
        let position = text::position(&text, text.find(needle).unwrap(), self.unit);
        let range = json!({"start": position, "end": position});
        let params =
            json!({"textDocument": {"uri": self.uri(file)}, "position": position, "range": range, "context": context});
        self.request(&format!("textDocument/{method}"), params)
    }

    /// The text of the hover at the start of `needle`.
    pub fn hover(&mut self, file: &str, needle: &str) -> String {
        self.ask("hover", file, needle, json!({}))["contents"]["value"].as_str().unwrap_or_default().to_owned()
    }

    /// What a request at the start of `needle` gives, each as `file:line`.
    pub fn places(&mut self, method: &str, file: &str, needle: &str) -> Vec<String> {
        let found = self.ask(method, file, needle, json!({"includeDeclaration": false}));
        found.as_array().into_iter().flatten().map(|it| self.place(it)).collect()
    }

    /// Types before `needle`, with the cursor at the `‸` in `typed`, and takes it back.
    pub fn complete(&mut self, file: &str, needle: &str, typed: &str) -> Vec<Value> {
        let (start, inserted) = (self.text(file).find(needle).unwrap(), typed.replace('‸', ""));
        self.edit(file, &[(start..start, &inserted)]);
        let position = text::position(&self.text(file), start + typed.find('‸').unwrap(), self.unit);
        let found = self
            .request("textDocument/completion", json!({"textDocument": {"uri": self.uri(file)}, "position": position}));
        self.edit(file, &[(start..start + inserted.len(), "")]);
        found["items"].as_array().cloned().unwrap_or_default()
    }

    pub fn execute(&mut self, command: &Value) -> Value {
        self.request(
            "workspace/executeCommand",
            json!({"command": command["command"], "arguments": command["arguments"]}),
        )
    }

    /// Applies a workspace edit, opening the files that it touches.
    pub fn apply(&mut self, edit: &Value) {
        for (uri, edits) in edit["changes"].as_object().unwrap() {
            let file = self.file(uri);
            if !self.buffers.contains_key(&file) {
                self.open(&file);
            }
            let (text, edits) = (self.text(&file), edits.as_array().unwrap().iter());
            let mut edits: Vec<_> =
                edits.map(|it| (text::span(&text, &it["range"], self.unit), it["newText"].as_str().unwrap())).collect();
            edits.sort_by_key(|(span, _)| span.start);
            edits.reverse();
            self.edit(&file, &edits);
        }
    }

    pub fn file(&self, uri: &str) -> String {
        uri.strip_prefix(&self.uri("")).unwrap_or(uri).to_owned()
    }

    /// A location as `file:line`.
    pub fn place(&self, location: &Value) -> String {
        let line = location["range"]["start"]["line"].as_u64().unwrap() + 1;
        format!("{}:{line}", self.file(location["uri"].as_str().unwrap()))
    }
}
