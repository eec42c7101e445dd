"""Plays tournaments with the `joust` program that is on the path."""

import json
import random
import subprocess
import sys
import time
from pathlib import Path

import joust
from joust._runs import Record, program

PROJECT = Path(__file__).parents[2]
EXAMPLES = PROJECT / "configs" / "python"
RANDOM = "engine = [{ bot = 'random', name = 'a' }, { bot = 'random', name = 'b' }]"


def command(*arguments: str | Path) -> str:
    """A command that runs this Python, as a tournament file has it."""
    return json.dumps([sys.executable, *map(str, arguments)])


def write(folder: Path, rules: str, rest: str) -> Path:
    """A tournament file whose waits allow for a busy machine."""
    file = folder / "t.toml"
    file.write_text(f"game.command = {rules}\nreferee.rules_timeout = '120s'\n{rest}")
    return file


def play(file: Path, out: str = "run", concurrency: int = 1) -> joust.Run:
    joust.run(file, file.parent / out, settings={"referee.strict": True}, concurrency=concurrency)
    return joust.load(file.parent / out)


def cli(*arguments: str | Path, cwd: Path | None = None) -> str:
    call = [program(), *map(str, arguments)]
    return subprocess.run(call, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def greeting(*arguments: str | Path, cwd: Path | None = None) -> Record:
    """A rules program's answer to `hello`."""
    hello = '{"type": "hello", "protocol": 1, "settings": {}}\n'
    call = [sys.executable, *map(str, arguments)]
    printed = subprocess.run(call, cwd=cwd, input=hello, stdout=subprocess.PIPE, text=True).stdout
    answer: Record = json.loads(printed.splitlines()[-1])
    return answer


def games_after_a_kill(file: Path) -> list[Record]:
    """Kills a run as soon as it has stored a pair, and resumes it."""
    folder = file.parent / "killed"
    start = [program(), "run", str(file), "--out", str(folder), "--concurrency", "1"]
    export = [program(), "export", str(folder), "--pair", "0"]
    with subprocess.Popen(start, stdout=subprocess.DEVNULL) as process:
        while subprocess.run(export, capture_output=True).returncode and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    assert not joust.load(folder).summary["complete"]
    return play(file, "killed").games


def luck(seated: list[float], seed: int) -> list[float]:
    """Each seat's points are its strength and some luck. The first seat has an advantage."""
    rng = random.Random(f"{seed} {seated}")
    return [strength + rng.gauss(0, 1) + (seat == 0) for seat, strength in enumerate(seated)]
