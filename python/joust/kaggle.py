"""A referee for `kaggle-environments`, whose players are agents' files as Kaggle takes them.

    play = ["python3", "-m", "joust.kaggle", "connectx", "--seed", "{seed}", "{players}"]

Each agent has a process of its own, or two versions of it would share the modules that they import.
"""

import argparse
import hashlib
import json
import random
import select
import shlex
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from joust._protocol import Message, serve

SOUND_STATUSES = ("ACTIVE", "INACTIVE", "DONE")
SECONDS_TO_START = 60
AS_AGENT = "--agent"


class _Remote:
    """Stands in the environment for an agent in another process."""

    def __init__(self, command_line: str, seed: int) -> None:
        words = shlex.split(command_line)
        script = next((at for at, word in enumerate(words) if word.endswith(".py")), None)
        if script is None:
            sys.exit(f"a player must be an agent's Python file, and `{command_line}` names none")
        start = words[:script]
        if not any(Path(word).name.startswith(("python", "pypy")) for word in start):
            start.append(sys.executable)
        command = [*start, "-m", "joust.kaggle", AS_AGENT, *words[script:]]
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe)
        self.error: str | None = None
        self.send({"type": "hello", "seed": seed})

    def send(self, message: Message) -> None:
        assert self.process.stdin
        self.process.stdin.write(json.dumps(message).encode() + b"\n")
        self.process.stdin.flush()

    def receive(self, seconds: float) -> Message:
        assert self.process.stdout
        if not select.select([self.process.stdout], [], [], seconds)[0]:
            raise TimeoutError("no answer in time")
        # The first answer comes after an empty line.
        line = self.process.stdout.readline().strip() or self.process.stdout.readline()
        if not line:
            raise EOFError("its process ended")
        answer: Message = json.loads(line)
        if "error" in answer:
            raise RuntimeError(answer["error"])
        return answer

    def __call__(self, observation: Any, configuration: Any) -> Any:
        try:
            self.send({"type": "act", "arguments": [observation, configuration]})
            seconds = configuration.actTimeout + observation.remainingOverageTime
            return self.receive(seconds)["action"]
        except (OSError, EOFError, RuntimeError) as error:
            self.error = self.error or str(error)
            raise


def _make_answerer() -> Callable[[Message], Message]:
    from kaggle_environments.agent import build_agent
    from kaggle_environments.utils import structify

    # As on Kaggle, the file is loaded in the time of its first move.
    agent, _ = build_agent(str(Path(sys.argv[0]).resolve()), {}, "")
    sys.path.insert(0, str(Path(sys.argv[0]).resolve().parent))

    def answer(message: Message) -> Message:
        if message["type"] == "hello":
            _seed_chance(message["seed"])
            return {}
        return {"action": agent(*structify(message["arguments"]))}

    return answer


def _seed_chance(seed: int) -> None:
    random.seed(seed)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(seed)


def _setting(text: str) -> tuple[str, Any]:
    name, value = text.split("=", 1)
    try:
        return name, json.loads(value)
    except ValueError:
        return name, value


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m joust.kaggle")
    parser.add_argument("environment")
    parser.add_argument("players", nargs="+")
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--replay", type=Path, help="a page if it ends in .html, or else JSON")
    parser.add_argument("--set", type=_setting, action="append", default=[], metavar="NAME=VALUE")
    return parser.parse_intermixed_args()


def _play(arguments: argparse.Namespace) -> Message:
    from kaggle_environments import make

    seats = range(len(arguments.players))
    # An agent's seed does not give away the game's.
    seeds = [random.Random(f"{arguments.seed} {seat}").getrandbits(32) for seat in seats]
    agents = [_Remote(*both) for both in zip(arguments.players, seeds, strict=True)]
    for agent in agents:
        agent.receive(SECONDS_TO_START)

    _seed_chance(arguments.seed)
    environment = make(arguments.environment, configuration=dict(arguments.set))
    for name, _ in arguments.set:
        if name not in environment.specification.configuration:
            sys.exit(f"{arguments.environment} has no setting `{name}`")
    steps = environment.run(agents)
    if arguments.replay:
        mode = "html" if arguments.replay.suffix == ".html" else "json"
        arguments.replay.write_text(environment.render(mode=mode), encoding="utf-8")

    def error(seat: int) -> str | None:
        statuses = (step[seat].status for step in steps)
        return agents[seat].error or next((it for it in statuses if it not in SOUND_STATUSES), None)

    actions = json.dumps([[state.action for state in step] for step in steps], default=str)
    return {
        "points": [state.reward for state in steps[-1]],
        "errors": [error(seat) for seat in seats],
        "moves": hashlib.sha256(actions.encode()).hexdigest(),
    }


def main() -> None:
    if sys.argv[1:2] == [AS_AGENT]:
        # The agent finds its own arguments where it would by itself.
        del sys.argv[:2]
        serve(_make_answerer)
    else:
        print("\n" + json.dumps(_play(_parse_arguments()), default=float))


if __name__ == "__main__":
    main()
