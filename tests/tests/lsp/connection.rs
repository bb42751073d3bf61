//! The server's process, and the framing of messages.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use renderlint_tests::binary;
use serde_json::Value;

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Connection {
    pub process: Child,
    messages: Receiver<Value>,
}

impl Connection {
    pub fn open(arguments: &[&str]) -> Self {
        let mut process =
            Command::new(binary()).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut stdout = BufReader::new(process.stdout.take().unwrap());
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || std::iter::from_fn(|| read(&mut stdout)).try_for_each(|it| sender.send(it)));
        Self { process, messages }
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.process.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn send(&mut self, message: Value) {
        self.write(&frame(message.to_string().as_bytes()));
    }

    /// `None` once the server has ended.
    pub fn receive(&mut self) -> Option<Value> {
        match self.messages.recv_timeout(PATIENCE) {
            Err(RecvTimeoutError::Timeout) => panic!("the server stays silent"),
            received => received.ok(),
        }
    }

    pub fn exit_code(&mut self) -> Option<i32> {
        while self.receive().is_some() {}
        self.process.wait().unwrap().code()
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

pub fn frame(body: &[u8]) -> Vec<u8> {
    [format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat()
}

fn read(stdout: &mut BufReader<ChildStdout>) -> Option<Value> {
    let header = stdout.lines().next()?.unwrap();
    let mut rest = vec![0; "\r\n".len() + header.strip_prefix("Content-Length: ").unwrap().parse::<usize>().unwrap()];
    stdout.read_exact(&mut rest).ok()?;
    Some(serde_json::from_slice(&rest).unwrap())
}
