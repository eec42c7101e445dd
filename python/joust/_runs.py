"""Playing and reading runs, through the `joust` program."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import IO, Any, TextIO

Record = dict[str, Any]
StrPath = str | os.PathLike[str]

_ERROR_LINES = 40
_SECONDS_TO_STOP = 2


class JoustError(Exception):
    """joust failed. `status` is its exit status: 2 for bad input, 1 for a failure while running."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message, status)
        self.status = status

    def __str__(self) -> str:
        return str(self.args[0])


@dataclass(frozen=True)
class Run:
    """A stored run, finished or not."""

    summary: Record
    """The object that `joust report --json` prints."""
    games: list[Record]
    """The records of `joust export --format jsonl`, which `pandas.DataFrame` takes as they are."""


def run(
    file: StrPath | Mapping[str, Any],
    out: StrPath | None = None,
    *,
    settings: Mapping[str, object] | None = None,
    concurrency: int | None = None,
    quiet: bool = False,
) -> Record:
    """Plays or resumes a tournament file, and returns the object that `--json` prints.

    A dict with a file's keys may stand in its place. `settings` change keys as `--set` does, as in
    `{"schedule.pairs": 100}`. Progress and warnings go to standard error, unless `quiet`.
    """
    flags = [f"--set={setting}" for setting in as_settings(settings)]
    if out is not None:
        flags.append(f"--out={os.fspath(out)}")
    if concurrency is not None:
        flags.append(f"--concurrency={concurrency}")
    path, keys = ("-", as_json(file)) if isinstance(file, Mapping) else (os.fspath(file), "")
    printed = _call(["run", "--json", *flags, "--", path], None if quiet else sys.stderr, keys)
    summary: Record = json.loads(printed)
    return summary


def load(folder: StrPath, *, figures: bool = False) -> Run:
    """Reads a run's folder. With `figures`, games have each move's time, nodes, depth and score."""
    path = os.fspath(folder)
    exported = _call(["export", "--format=jsonl", *(["--figures"] if figures else []), "--", path])
    summary = json.loads(_call(["report", "--json", "--", path]))
    return Run(summary, [json.loads(line) for line in exported.splitlines()])


def as_settings(settings: Mapping[str, object] | None) -> list[str]:
    """Each setting as `--set` takes it."""
    return [f"{key}={_as_toml(_plain(value))}" for key, value in (settings or {}).items()]


def _as_toml(value: Any) -> str:
    """JSON is TOML too, but for the colons of an object."""
    return json.dumps(value, ensure_ascii=False, separators=(", ", " = "))


def as_json(keys: Mapping[str, Any]) -> str:
    """A tournament's keys on one line. Those that are `None` are left out."""
    return json.dumps(_plain(keys), allow_nan=False)


def _plain(value: Any) -> Any:
    """The value in JSON's types, where it has paths or NumPy's numbers."""
    if isinstance(value, Mapping):
        return {key: _plain(own) for key, own in value.items() if own is not None}
    if isinstance(value, list | tuple):
        return [_plain(own) for own in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.tolist() if hasattr(value, "tolist") else value


def program() -> str:
    """The `joust` program that was installed with this package, or else the one on the path."""
    # Not at the top: it would double the time that a bot takes to start.
    from importlib import metadata

    with contextlib.suppress(metadata.PackageNotFoundError):
        for file in metadata.files("joust-cli") or []:
            if file.parts[-2:] == ("bin", "joust") and os.path.isfile(str(file.locate())):
                return str(file.locate())
    found = shutil.which("joust")
    if found is None:
        raise FileNotFoundError("the `joust` program is not installed")
    return found


def _call(arguments: list[str], echo: TextIO | None = None, given: str = "") -> bytes:
    # So that `python3` in a file means this Python, which has the package.
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ.get("PATH", os.defpath)])
    last_lines: deque[str] = deque(maxlen=_ERROR_LINES)
    with (
        _file_of(given) as keys,
        tempfile.TemporaryFile() as output,
        subprocess.Popen(
            [program(), *arguments],
            env={**os.environ, "PATH": path},
            stdin=keys,
            stdout=output,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        ) as process,
    ):
        try:
            for line in process.stderr or []:
                last_lines.append(line)
                if echo is not None:
                    echo.write(line)
        except BaseException:
            _stop(process)
            raise
        if process.wait() != 0:
            raise JoustError("".join(last_lines).strip(), process.returncode)
        output.seek(0)
        return output.read()


@contextlib.contextmanager
def _file_of(text: str) -> Iterator[IO[bytes]]:
    with tempfile.TemporaryFile() as file:
        file.write(text.encode())
        file.seek(0)
        yield file


def _stop(process: "subprocess.Popen[str]") -> None:
    # Ctrl-C in a terminal has reached it already, and a second signal would cut its end short.
    try:
        process.communicate(timeout=_SECONDS_TO_STOP)
    except subprocess.TimeoutExpired:
        process.terminate()
        process.communicate()
