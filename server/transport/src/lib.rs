//! Carries messages between stdio and the service.
//!
//! tower-lsp's own loop ends at the first malformed message, lets notifications overtake each other, and outlives
//! `exit` while stdin is open.
//!
//! It is a crate of its own because tower-lsp's router, with a decoder for each method, is compiled where it is made.
//! Here that is done without optimisation, which saves a tenth of a release build.

use std::io::{self, BufRead, Read};
use std::pin::pin;

use futures::stream::FuturesUnordered;
use futures::{FutureExt, SinkExt, StreamExt};
use serde::Serialize;
use serde_json::Value;
use tokio::io::{AsyncWriteExt, Stdout};
use tokio::sync::mpsc;
use tower_lsp::jsonrpc::{Error, Id, Request, Response};
use tower_lsp::{Client, ClientSocket, LanguageServer, LspService};
use tower_service::Service;

const LENGTH_HEADER: &str = "content-length:";
/// Room for the largest file that we check, with every byte escaped.
const MAX_MESSAGE_BYTES: u64 = 64 << 20;

enum Incoming {
    Call(Request),
    Reply(Response),
    Refused(Response),
}

type Server = Box<dyn LanguageServer>;

/// Runs until `exit`, or until the client closes a pipe. Tells whether `shutdown` came first.
pub fn serve(server: Box<dyn FnOnce(Client) -> Server>) -> io::Result<bool> {
    let runtime = tokio::runtime::Builder::new_current_thread().build()?;
    let was_shut_down = runtime.block_on(async { carry(LspService::new(server)).await });
    runtime.shutdown_background();
    Ok(was_shut_down)
}

async fn carry((mut service, socket): (LspService<Server>, ClientSocket)) -> bool {
    let (mut outgoing, replies) = socket.split();
    let mut replies = pin!(replies);
    let mut incoming = read_stdin();
    let mut answers = FuturesUnordered::new();
    let mut stdout = tokio::io::stdout();
    let mut was_shut_down = false;
    loop {
        let written = tokio::select! {
            biased;
            Some(message) = outgoing.next() => write(&mut stdout, message).await,
            Some(answer) = answers.next() => write_answer(&mut stdout, answer).await,
            message = incoming.recv() => match message {
                None => return was_shut_down,
                Some(Incoming::Call(call)) if call.method() == "exit" => return was_shut_down,
                Some(Incoming::Call(call)) => {
                    was_shut_down |= call.method() == "shutdown";
                    // Handlers change state before they first wait, so one poll keeps the messages in order.
                    // tower-lsp leaves a request unanswered if its method starts with `$/`.
                    let unknown = call.id().map(|id| Response::from_error(id.clone(), Error::method_not_found()));
                    let mut answer = service.call(call).map(|answer| answer.ok().flatten().or(unknown));
                    match (&mut answer).now_or_never() {
                        Some(answer) => write_answer(&mut stdout, answer).await,
                        None => {
                            answers.push(answer);
                            Ok(())
                        }
                    }
                }
                Some(Incoming::Reply(reply)) => replies.send(reply).await.map_err(io::Error::other),
                Some(Incoming::Refused(refusal)) => write(&mut stdout, refusal).await,
            },
        };
        if written.is_err() {
            return was_shut_down;
        }
    }
}

async fn write_answer(stdout: &mut Stdout, answer: Option<Response>) -> io::Result<()> {
    match answer {
        Some(answer) => write(stdout, answer).await,
        None => Ok(()),
    }
}

async fn write(stdout: &mut Stdout, message: impl Serialize) -> io::Result<()> {
    let body = serde_json::to_string(&message)?;
    stdout.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes()).await?;
    stdout.flush().await
}

/// Reads on a thread of its own, so that a client which writes without reading cannot block both sides.
fn read_stdin() -> mpsc::UnboundedReceiver<Incoming> {
    let (sender, receiver) = mpsc::unbounded_channel();
    std::thread::spawn(move || {
        let mut stdin = io::stdin().lock();
        while let Ok(Some(message)) = read_message(&mut stdin) {
            if sender.send(message).is_err() {
                break;
            }
        }
    });
    receiver
}

fn read_message(input: &mut impl BufRead) -> io::Result<Option<Incoming>> {
    let Some(length) = read_headers(input)? else { return Ok(None) };
    if length > MAX_MESSAGE_BYTES {
        io::copy(&mut input.take(length), &mut io::sink())?;
        let message = format!("the message is larger than the limit of {} MiB", MAX_MESSAGE_BYTES >> 20).into();
        return Ok(Some(refuse(Id::Null, Error { message, ..Error::invalid_request() })));
    }
    let mut body = vec![0; length as usize];
    input.read_exact(&mut body)?;
    Ok(Some(decode(&mut body)))
}

/// Skips whatever precedes a length, which finds the next message after one that was framed wrongly.
fn read_headers(input: &mut impl BufRead) -> io::Result<Option<u64>> {
    let (mut line, mut length) = (Vec::new(), None);
    loop {
        line.clear();
        if input.take(MAX_MESSAGE_BYTES).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let header = String::from_utf8_lossy(line.trim_ascii()).to_ascii_lowercase();
        if let Some((_, value)) = header.rsplit_once(LENGTH_HEADER) {
            length = value.trim().parse().ok();
        } else if header.is_empty() && length.is_some() {
            return Ok(length);
        }
    }
}

fn decode(body: &mut [u8]) -> Incoming {
    let parsed = serde_json::from_slice(body).or_else(|_| {
        replace_lone_surrogates(body);
        serde_json::from_str(&String::from_utf8_lossy(body))
    });
    let mut message = match parsed {
        Ok(Value::Object(message)) => message,
        Ok(_) => return refuse(Id::Null, Error::invalid_request()),
        Err(_) => return refuse(Id::Null, Error::parse_error()),
    };
    let id = message.get("id").and_then(|id| serde_json::from_value(id.clone()).ok()).unwrap_or(Id::Null);
    let decoded = if message.contains_key("method") {
        // tower-lsp refuses a `shutdown` that has parameters, and clients send `null` or `{}`.
        if message["method"] == "shutdown" {
            message.remove("params");
        }
        if message["method"] == "initialize" {
            message.get_mut("params").into_iter().for_each(set_capabilities_aside);
        }
        serde_json::from_value(message.into()).map(Incoming::Call)
    } else {
        serde_json::from_value(message.into()).map(Incoming::Reply)
    };
    decoded.unwrap_or_else(|_| refuse(id, Error::invalid_request()))
}

/// `lsp_types` refuses an enumeration's value that it does not know, where the protocol asks to ignore it.
fn set_capabilities_aside(params: &mut Value) {
    let Value::Object(params) = params else { return };
    params.remove("trace");
    if let Some(capabilities) = params.get_mut("capabilities") {
        *capabilities = serde_json::json!({"experimental": capabilities.take()});
    }
}

/// An editor's buffer can hold half of a UTF-16 pair. Dropping that edit would shift every later one.
fn replace_lone_surrogates(json: &mut [u8]) {
    let unit = |json: &[u8], at: usize| {
        let digits = json.get(at..at + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut at = 0;
    while at < json.len() {
        at += match (unit(json, at), unit(json, at + 6)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => 12,
            (Some(0xD800..=0xDFFF), _) => {
                json[at..at + 6].copy_from_slice(b"\\ufffd");
                6
            }
            _ if json[at] == b'\\' => 2,
            _ => 1,
        };
    }
}

fn refuse(id: Id, error: Error) -> Incoming {
    Incoming::Refused(Response::from_error(id, error))
}
