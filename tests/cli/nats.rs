//! A NATS server of a test's own, on loopback.

use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};

use crate::support::{Running, Sandbox, wait_until};

pub(crate) struct Server {
    pub(crate) port: u16,
    command: Command,
    process: Option<Running>,
}

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

impl Server {
    /// Starts a server with these lines in its configuration.
    pub(crate) fn start(sandbox: &Sandbox, configuration: &str) -> Self {
        Self::start_named(sandbox, "nats", free_port(), configuration)
    }

    /// Starts three servers that form a cluster.
    pub(crate) fn start_cluster(sandbox: &Sandbox) -> [Self; 3] {
        let listeners = [(); 6].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let ports = listeners.map(|listener| listener.local_addr().unwrap().port());
        let routes: Vec<String> =
            ports[3..].iter().map(|port| format!("\"nats://127.0.0.1:{port}\"")).collect();
        [0, 1, 2].map(|node| {
            let configuration = format!(
                "server_name: n{node}\ncluster {{ name: test, listen: \"127.0.0.1:{}\", routes: [{}] }}",
                ports[3 + node],
                routes.join(", ")
            );
            Self::start_named(sandbox, &format!("n{node}"), ports[node], &configuration)
        })
    }

    fn start_named(sandbox: &Sandbox, name: &str, port: u16, configuration: &str) -> Self {
        let file = format!("{name}.conf");
        sandbox.write(&file, format!("{configuration}\n"));
        let mut command = Command::new("nats-server");
        command.env("PATH", format!("{}:/usr/sbin", std::env::var("PATH").unwrap()));
        command.args(["-js", "-a", "127.0.0.1", "-p", &port.to_string(), "-sd", name, "-c", &file]);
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
