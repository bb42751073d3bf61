//! Starting, stopping, progress, cancellation and bad messages.

use renderlint_tests::Project;
use serde_json::{Value, json};

use crate::client::Client;
use crate::connection::{Connection, frame};
use crate::*;

#[test]
fn the_exit_code_tells_whether_shutdown_came_first() {
    let project = Project::new(ROLE);
    for (shutdown, sends_exit, code) in
        [(Some(Value::Null), true, 0), (Some(json!({})), false, 0), (None, true, 1), (None, false, 1)]
    {
        let mut client = Client::start(&project);
        if let Some(params) = shutdown {
            assert_eq!(client.request("shutdown", params), Value::Null);
            assert_eq!(client.call("shutdown", Value::Null)["error"]["code"], -32600);
        }
        if sends_exit {
            client.notify("exit", Value::Null);
        } else {
            client.connection.process.stdin.take();
        }
        assert_eq!(client.connection.exit_code(), Some(code));
    }
}

#[test]
fn only_initialize_is_taken_first_and_a_root_uri_serves_as_the_folder() {
    let project = Project::new(ROLE);
    let root = Client::start_with(&project, &[], json!({})).uri("");
    let mut connection = Connection::open(&["lsp", "--stdio"]);
    connection.send(json!({"jsonrpc": "2.0", "id": 1, "method": "shutdown"}));
    assert_eq!(connection.receive().unwrap()["error"]["code"], -32002);
    let unknown = json!({"textDocument": {"hover": {"contentFormat": ["later"]}}, "workspace": {"workspaceEdit": {"failureHandling": "later"}}});
    let params = json!({"capabilities": unknown, "trace": "compact", "rootUri": root, "workspaceFolders": []});
    connection.send(json!({"jsonrpc": "2.0", "id": 2, "method": "initialize", "params": params}));
    connection.send(json!({"jsonrpc": "2.0", "method": "initialized", "params": {}}));
    assert_eq!(connection.receive().unwrap()["result"]["serverInfo"]["name"], "renderlint");
    assert_eq!(connection.receive().unwrap()["params"]["uri"], format!("{root}{TEMPLATE}"));
}

#[test]
fn bad_messages_are_refused_and_the_server_goes_on() {
    let project = Project::new(ROLE);
    let mut client = Client::start(&project);
    let table: [(&[u8], Value, i32); 9] = [
        (b"{", Value::Null, -32700),
        (b"", Value::Null, -32700),
        (b"\xff\xfe", Value::Null, -32700),
        (&[b'['; 100_000], Value::Null, -32700),
        (b"[1]", Value::Null, -32600),
        (br#"{"jsonrpc": "2.0", "id": "a", "method": 1}"#, json!("a"), -32600),
        (br#"{"jsonrpc": "2.0", "id": "b", "method": "nothing"}"#, json!("b"), -32601),
        (br#"{"jsonrpc": "2.0", "id": "d", "method": "$/nothing"}"#, json!("d"), -32601),
        (br#"{"jsonrpc": "2.0", "id": "c", "method": "textDocument/hover", "params": {}}"#, json!("c"), -32602),
    ];
    for (body, id, code) in table {
        client.connection.write(&frame(body));
        assert_eq!(client.response(id)["error"]["code"], code);
    }

    client.connection.write(b"Content-Length: many\r\n\r\nnoise");
    client.connection.send(json!({"jsonrpc": "2.0", "id": 99, "result": null}));
    client.notify("textDocument/didOpen", json!({}));
    let (document, far) = (json!({"uri": client.uri(TEMPLATE), "version": 2}), json!({"line": 99, "character": 99}));
    let change = json!({"range": {"start": far, "end": far}, "text": "again: {{ db_password }}\n"});
    let change = json!({"textDocument": document, "contentChanges": [change]});
    client.notify("textDocument/didChange", change.clone());
    client.open(TEMPLATE);
    client.notify("textDocument/didChange", change);
    assert_eq!(client.faults(TEMPLATE), [UNESCAPED, "3 unescaped-value"]);
}

#[test]
fn progress_begins_and_ends_if_the_client_shows_it() {
    let project = Project::new(ROLE);
    let mut client = Client::start_with(&project, &[""], json!({"window": {"workDoneProgress": true}}));
    let token = &client.wait_for(|it| it["method"] == "window/workDoneProgress/create")["params"]["token"];
    for kind in ["begin", "end"] {
        let step = &client.wait_for(|it| it["method"] == "$/progress")["params"];
        assert_eq!((&step["token"], &step["value"]["kind"]), (token, &json!(kind)));
    }

    let mut plain = Client::start(&project);
    plain.settle();
    assert!(!json!(plain.log).to_string().contains("rogress"));
}

#[test]
fn a_request_that_waits_for_the_analysis_can_be_cancelled() {
    let project = Project::new(ROLE);
    let mut client = Client::start(&project);
    let params = json!({"textDocument": {"uri": client.uri(TEMPLATE)}, "position": {"line": 0, "character": 0}});
    let request = json!({"jsonrpc": "2.0", "id": "slow", "method": "textDocument/hover", "params": params});
    let cancel = json!({"jsonrpc": "2.0", "method": "$/cancelRequest", "params": {"id": "slow"}});
    // The answer is allowed to win the race, but it cannot win every time.
    let was_cancelled = (1..50).any(|size| {
        client.open_with(TEMPLATE, &"a: {{ region }}\n".repeat(size * 1000));
        client.connection.write(&[&request, &cancel].map(|it| frame(it.to_string().as_bytes())).concat());
        client.response(json!("slow"))["error"]["code"] == -32800
    });
    assert!(was_cancelled);
    client.open(TEMPLATE);
    assert_eq!(client.faults(TEMPLATE), [UNESCAPED]);
}
