//! A `joust report --serve` of a test's own.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Stdio;

use serde_json::Value;

use crate::support::{Running, Sandbox};

pub(crate) struct ReportServer {
    /// As it was printed.
    pub(crate) address: String,
    _process: Running,
}

impl ReportServer {
    pub(crate) fn start(sandbox: &Sandbox, folder: &str) -> Self {
        let mut command = sandbox.command(&format!("report {folder} --serve"));
        let mut process = Running(command.stdout(Stdio::piped()).spawn().unwrap());
        let line = BufReader::new(process.0.stdout.take().unwrap()).lines().next();
        Self { address: line.expect("it prints its address").unwrap(), _process: process }
    }

    pub(crate) fn host(&self) -> &str {
        self.address.split('/').nth(2).unwrap()
    }

    /// The path that has the token, without its last slash.
    pub(crate) fn root(&self) -> &str {
        self.address.split_once(self.host()).unwrap().1.trim_end_matches('/')
    }

    /// The status and content of the answer to a request such as `GET /`, made in the name of a host.
    pub(crate) fn ask(&self, request: &str, host: &str) -> (u16, String) {
        self.ask_as_written(&request.replacen('/', &format!("{}/", self.root()), 1), host)
    }

    /// Asks without adding the token to the path.
    pub(crate) fn ask_as_written(&self, request: &str, host: &str) -> (u16, String) {
        let (mut stream, mut answer) = (TcpStream::connect(self.host()).unwrap(), String::new());
        stream.write_all(format!("{request} HTTP/1.0\r\nHost: {host}\r\n\r\n").as_bytes()).unwrap();
        stream.read_to_string(&mut answer).unwrap();
        let (head, content) = answer.split_once("\r\n\r\n").unwrap();
        (head.split(' ').nth(1).unwrap().parse().unwrap(), content.to_owned())
    }

    /// The page at an address that is relative to the printed one, once it is whole.
    pub(crate) fn page(&self, address: &str) -> String {
        loop {
            let (status, page) = self.ask(&format!("GET /{address}"), self.host());
            assert_eq!(status, 200, "{address}: {page}");
            if !page.contains("data-state=\"reading\"") && !page.contains(" still to read") {
                return page;
            }
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
    }

    pub(crate) fn json(&self, path: &str) -> Value {
        let (status, content) = self.ask(&format!("GET {path}"), self.host());
        assert_eq!(status, 200, "{path}: {content}");
        serde_json::from_str(&content).unwrap()
    }
}
