//! A small editor without a screen: it holds buffers, applies edits and answers the server's requests.
//! The tour, the server's tests and the benchmarks all drive the server with it.

// Each of those uses its own share.
#![allow(dead_code)]

use std::collections::HashMap;
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use ropey::Rope;
use serde_json::{Value, json};
use tower_lsp::lsp_types::Url;

/// Only a server that has hung takes this long.
fn patience() -> Duration {
    Duration::from_millis(std::env::var("STATEWARD_PATIENCE_MS").ok().and_then(|ms| ms.parse().ok()).unwrap_or(60_000))
}

pub struct Editor {
    pub process: Child,
    /// What the server announced.
    pub server: Value,
    /// The server's requests and notifications so far, but for diagnostics.
    pub received: Vec<Value>,
    /// The latest pushed diagnostics of each file.
    pub published: HashMap<PathBuf, Value>,
    root: PathBuf,
    inbox: Receiver<Value>,
    buffers: HashMap<PathBuf, (Rope, i64)>,
    counter: i64,
}

/// An editor that takes pushed diagnostics, counts in UTF-16 and watches no files.
pub fn usual_capabilities() -> Value {
    json!({
        "textDocument": {
            "publishDiagnostics": {"relatedInformation": true},
            "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}},
        },
        "workspace": {"applyEdit": true, "workspaceEdit": {"documentChanges": true}},
        "window": {"showDocument": {"support": true}},
    })
}

fn read_message(output: &mut impl BufRead) -> Option<Value> {
    let mut header = String::new();
    while !header.ends_with("\r\n\r\n") {
        output.read_line(&mut header).ok().filter(|&read| read > 0)?;
    }
    let length = header.strip_prefix("Content-Length:").expect("only frames go to standard output");
    let mut body = vec![0; length.trim().parse().ok()?];
    output.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}

fn path_of(uri: &Value) -> PathBuf {
    Url::parse(uri.as_str().expect("a URI is a string"))
        .ok()
        .and_then(|uri| uri.to_file_path().ok())
        .expect("a file's URI")
}

impl Editor {
    pub fn start(server: Command, root: &Path, capabilities: Value) -> Self {
        Self::start_for(Some(std::process::id()), server, root, capabilities)
    }

    /// Tells the server that the editor is the process `id`.
    pub fn start_for(id: Option<u32>, mut server: Command, root: &Path, capabilities: Value) -> Self {
        let mut process = server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("the server starts");
        let (mut output, (sender, inbox)) = (BufReader::new(process.stdout.take().expect("a pipe")), channel());
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut output)).try_for_each(|message| sender.send(message))
        });
        let mut editor = Self {
            process,
            server: Value::Null,
            received: Vec::new(),
            published: HashMap::new(),
            root: root.into(),
            inbox,
            buffers: HashMap::new(),
            counter: 0,
        };
        let start = json!({"processId": id, "rootUri": editor.uri(""), "capabilities": capabilities});
        editor.server = editor.request("initialize", start)["capabilities"].take();
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn uri(&self, name: impl AsRef<Path>) -> Value {
        Url::from_file_path(self.root.join(name)).expect("an absolute path").as_str().into()
    }

    pub fn send_bytes(&mut self, body: &[u8]) {
        let mut pipe = BufWriter::new(self.process.stdin.as_mut().expect("a pipe"));
        let sent = write!(pipe, "Content-Length: {}\r\n\r\n", body.len()).and_then(|()| pipe.write_all(body));
        sent.and_then(|()| pipe.flush()).expect("the server reads");
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.send_bytes(message.to_string().as_bytes());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(Value::from_iter([("method", method.into()), ("params", params)]));
    }

    /// Handles one message, and gives it if it is a response.
    fn receive(&mut self) -> Option<Value> {
        let mut message = self.inbox.recv_timeout(patience()).unwrap_or_else(|cause| {
            panic!("{cause}; the server has published {} and sent {}", json!(self.published), json!(self.received))
        });
        match message["method"].as_str() {
            None => return Some(message),
            Some("textDocument/publishDiagnostics") => {
                self.published.insert(path_of(&message["params"]["uri"]), message["params"].take());
                return None;
            }
            Some("workspace/applyEdit") => {
                self.apply(&message["params"]["edit"]);
                self.send(json!({"id": message["id"], "result": {"applied": true}}));
            }
            Some(_) if message.get("id").is_some() => self.send(json!({"id": message["id"], "result": null})),
            Some(_) => {}
        }
        self.received.push(message);
        None
    }

    /// Handles messages until `is_done`.
    pub fn until(&mut self, is_done: impl Fn(&Self) -> bool) {
        while !is_done(self) {
            self.receive();
        }
    }

    /// The parameters of each `method` that the server has sent.
    pub fn all_received(&self, method: &str) -> Vec<&Value> {
        self.received.iter().filter(|message| message["method"] == method).map(|message| &message["params"]).collect()
    }

    /// The whole response, which may be an error.
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.counter += 1;
        let id = self.counter;
        self.send(json!({"id": id, "method": method, "params": params}));
        loop {
            if let Some(response) = self.receive().filter(|response| response["id"] == id) {
                return response;
            }
        }
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let mut response = self.ask(method, params);
        assert!(response.get("error").is_none(), "{method}: {response}");
        response["result"].take()
    }

    /// A request about a file, with more parameters.
    pub fn about(&mut self, method: &str, name: &str, mut params: Value) -> Value {
        params["textDocument"] = json!({"uri": self.uri(name)});
        self.request(&format!("textDocument/{method}"), params)
    }

    pub fn execute(&mut self, command: &str, arguments: Value) -> Value {
        self.request("workspace/executeCommand", json!({"command": command, "arguments": arguments}))
    }

    pub fn open(&mut self, name: impl AsRef<Path>, text: &str) {
        self.counter += 1;
        let document = json!({"uri": self.uri(&name), "languageId": "json", "version": self.counter, "text": text});
        self.notify("textDocument/didOpen", Value::from_iter([("textDocument", document)]));
        self.buffers.insert(self.root.join(name), (text.into(), self.counter));
    }

    pub fn open_from_disk(&mut self, name: impl AsRef<Path>) {
        let text = std::fs::read_to_string(self.root.join(&name)).expect("the file is text");
        self.open(name, text.trim_start_matches('\u{feff}'));
    }

    pub fn close(&mut self, name: &str) {
        self.buffers.remove(&self.root.join(name));
        self.notify("textDocument/didClose", json!({"textDocument": {"uri": self.uri(name)}}));
    }

    pub fn save(&mut self, name: &str) {
        std::fs::write(self.root.join(name), self.text(name)).expect("the file can be written");
        self.notify("textDocument/didSave", json!({"textDocument": {"uri": self.uri(name)}}));
    }

    fn rope(&self, name: impl AsRef<Path>) -> &Rope {
        &self.buffers[&self.root.join(name)].0
    }

    pub fn text(&self, name: &str) -> String {
        self.rope(name).to_string()
    }

    pub fn position(&self, name: impl AsRef<Path>, offset: usize) -> Value {
        let (text, in_utf_8) = (self.rope(name), self.server["positionEncoding"] == "utf-8");
        let (line, units) = (text.byte_to_line(offset), |at: usize| text.char_to_utf16_cu(text.byte_to_char(at)));
        let start = text.line_to_byte(line);
        json!({"line": line, "character": if in_utf_8 { offset - start } else { units(offset) - units(start) }})
    }

    /// The bytes of a buffer that a range of the protocol's covers.
    pub fn span(&self, name: impl AsRef<Path>, range: &Value) -> Range<usize> {
        let (text, in_utf_8) = (self.rope(name), self.server["positionEncoding"] == "utf-8");
        let offset = |position: &Value| {
            let [line, column] = ["line", "character"].map(|part| position[part].as_u64().expect("a number") as usize);
            let columns = text.line(line);
            text.line_to_byte(line)
                + if in_utf_8 { column } else { columns.char_to_byte(columns.utf16_cu_to_char(column)) }
        };
        offset(&range["start"])..offset(&range["end"])
    }

    pub fn marked(&self, name: &str, range: &Value) -> String {
        self.rope(name).byte_slice(self.span(name, range)).into()
    }

    /// Types `new` over the bytes in `span`.
    pub fn edit(&mut self, name: impl AsRef<Path>, span: Range<usize>, new: &str) {
        let range = json!({"start": self.position(&name, span.start), "end": self.position(&name, span.end)});
        self.counter += 1;
        let (text, version) = self.buffers.get_mut(&self.root.join(&name)).expect("the file is open");
        let start = text.byte_to_char(span.start);
        text.remove(start..text.byte_to_char(span.end));
        text.insert(start, new);
        *version = self.counter;
        let document = json!({"uri": self.uri(&name), "version": self.counter});
        self.notify(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": [{"range": range, "text": new}]}),
        );
    }

    /// Types `new` over the first `old`.
    pub fn replace(&mut self, name: &str, old: &str, new: &str) {
        let start = self.text(name).find(old).unwrap_or_else(|| panic!("{name} has no {old}"));
        self.edit(name, start..start + old.len(), new);
    }

    pub fn apply_edits(&mut self, name: impl AsRef<Path>, edits: &[Value]) {
        let mut placed: Vec<_> =
            edits.iter().map(|edit| (self.span(&name, &edit["range"]), &edit["newText"])).collect();
        placed.sort_by_key(|(span, _)| span.start);
        for (span, new) in placed.into_iter().rev() {
            self.edit(&name, span, new.as_str().expect("an edit has a text"));
        }
    }

    /// Applies a workspace edit, which must be for the versions that are open.
    pub fn apply(&mut self, edit: &Value) {
        for change in edit["documentChanges"].as_array().expect("the edit names its versions") {
            let path = path_of(&change["textDocument"]["uri"]);
            assert_eq!(
                change["textDocument"]["version"].as_i64(),
                self.buffers.get(&path).map(|(_, version)| *version)
            );
            if !self.buffers.contains_key(&path) {
                self.open_from_disk(&path);
            }
            self.apply_edits(path, change["edits"].as_array().expect("a list"));
        }
    }

    /// Waits for pushed diagnostics, of the buffer's present version if the file is open, that satisfy `is_wanted`.
    pub fn diagnostics_when(&mut self, name: &str, is_wanted: impl Fn(&[Value]) -> bool) -> Vec<Value> {
        let path = self.root.join(name);
        let current = |editor: &Self| {
            let version = editor.buffers.get(&path).map(|(_, version)| *version);
            let pushed = editor.published.get(&path).filter(|pushed| pushed["version"].as_i64() == version)?;
            pushed["diagnostics"].as_array().filter(|diagnostics| is_wanted(diagnostics)).cloned()
        };
        self.until(|editor| current(editor).is_some());
        current(self).unwrap_or_default()
    }

    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        self.diagnostics_when(name, |_| true)
    }

    pub fn pull(&mut self, name: &str) -> Vec<Value> {
        serde_json::from_value(self.about("diagnostic", name, json!({}))["items"].take()).expect("a full report")
    }

    pub fn actions(&mut self, name: &str, diagnostic: &Value) -> Vec<Value> {
        let params = json!({"range": diagnostic["range"], "context": {"diagnostics": [diagnostic]}});
        serde_json::from_value(self.about("codeAction", name, params)).expect("a list")
    }

    /// Does what a code action says, and gives its command's result.
    pub fn run(&mut self, action: &Value) -> Value {
        action.get("edit").into_iter().for_each(|edit| self.apply(edit));
        let Some(command) = action.get("command") else { return Value::Null };
        self.execute(command["command"].as_str().expect("a name"), command["arguments"].clone())
    }

    /// The first action, on any of the file's diagnostics, whose `data.action` is `kind`.
    pub fn action(&mut self, name: &str, kind: &str) -> Value {
        let mut offered = self.diagnostics(name).into_iter().flat_map(|diagnostic| self.actions(name, &diagnostic));
        offered.find(|action| action["data"]["action"] == kind).unwrap_or_else(|| panic!("{name} is offered no {kind}"))
    }

    pub fn act(&mut self, name: &str, kind: &str) -> Value {
        let action = self.action(name, kind);
        self.run(&action)
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        drop(self.process.kill());
        drop(self.process.wait());
    }
}
