"""Runs commands in a story's folder, and keeps them for the report of a failure."""

import json
import os
import shlex
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass

# No story needs so long, even on a busy machine.
PATIENCE_SECONDS = 300
POLL_SECONDS = 0.005


class CommandError(Exception):
    """A command that did not end as it must. The story cannot go on."""

    def __init__(self, check, message):
        super().__init__(message)
        self.check = check


@dataclass
class Output:
    status: int
    stdout: str
    stderr: str


class Process:
    def __init__(self, command, folder, stdout, stderr):
        self.command = shlex.join(command)
        self.streams = (stdout, stderr)
        environment = {**os.environ, "XDG_CACHE_HOME": str(folder / "cache")}
        self.child = subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
        )

    def wait_until(self, condition):
        """Returns once the condition holds or the process has ended."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.child.poll() is None and not condition():
            if time.monotonic() > deadline:
                raise CommandError("commands_end", f"`{self.command}` hangs")
            time.sleep(POLL_SECONDS)

    def finish(self, statuses=(0,)):
        self.wait_until(lambda: False)
        for stream in self.streams:
            stream.seek(0)
        output = Output(self.child.returncode, *(stream.read() for stream in self.streams))
        if output.status not in statuses:
            message = f"`{self.command}` exited with {output.status}: {output.stderr[-600:]}"
            raise CommandError("exit_status", message)
        return output


class Shell:
    def __init__(self, folder):
        self.folder = folder
        self.transcript = [f"cd {shlex.quote(str(folder))}"]

    def note(self, text):
        self.transcript.extend(f"# {line}" for line in text.splitlines())

    @contextmanager
    def start(self, *command):
        """A running process, which is killed at the end of the block if it still runs."""
        command = [str(word) for word in command]
        self.transcript.append(shlex.join(command))
        with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
            process = Process(command, self.folder, stdout, stderr)
            try:
                yield process
            finally:
                process.child.kill()
                process.child.wait()

    def joust(self, *arguments, statuses=(0,)):
        with self.start("joust", *arguments) as process:
            return process.finish(statuses)

    @contextmanager
    def nats_server(self):
        """The address of a new server on a free port of the loopback interface."""
        with tempfile.TemporaryDirectory(dir=self.folder) as data:
            listen = ("--addr", "127.0.0.1", "--port", "-1", "--ports_file_dir", data)
            with self.start("nats-server", "--jetstream", "--store_dir", data, *listen) as server:
                ports = self.folder / data / f"nats-server_{server.child.pid}.ports"
                server.wait_until(lambda: ports.exists() and ports.stat().st_size > 0)
                yield json.loads(ports.read_text())["nats"][0]
