//! A NATS server of a test's own, on loopback.

use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};

use crate::support::{Running, Sandbox, wait_until};

pub(crate) struct Server {
    pub(crate) port: u16,
    command: Command,
    process: Option<Running>,
}

impl Server {
    /// Starts a server with these lines in its configuration.
    pub(crate) fn start(sandbox: &Sandbox, configuration: &str) -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        sandbox.write("nats.conf", format!("{configuration}\n"));
        let mut command = Command::new("nats-server");
        command.env("PATH", format!("{}:/usr/sbin", std::env::var("PATH").unwrap()));
        command.args([
            "-js",
            "-a",
            "127.0.0.1",
            "-p",
            &port.to_string(),
            "-sd",
            "nats",
            "-c",
            "nats.conf",
        ]);
        command.current_dir(sandbox.path("")).stderr(Stdio::null());
        let mut server = Self { port, command, process: None };
        server.revive();
        server
    }

    pub(crate) fn url(&self) -> String {
        format!("nats://127.0.0.1:{}", self.port)
    }

    pub(crate) fn kill(&mut self) {
        self.process = None;
    }

    pub(crate) fn revive(&mut self) {
        let process =
            self.process.insert(Running(self.command.spawn().expect("nats-server is installed")));
        wait_until("the server listens", || {
            assert_eq!(process.0.try_wait().unwrap(), None, "the server exited");
            TcpStream::connect(("127.0.0.1", self.port)).is_ok()
        });
    }
}
