"""Kills a queue again and again, and checks its stages against the reference and plain runs."""

import json
import random
import re
import shutil
import subprocess

import pytest

from reference import formats
from reference.evidence import Terms
from reference.samples import pairs_of

from .observation import games_in

# The skill of each branch's engine.
BRANCHES = {"main": 2, "better": 3, "equal": 2, "worse": 1}
# The nodes and the upper bound of each stage.
STAGES = {"short": (100, 80), "long": (1000, 60)}
BOOK_LINES = 2000


def make_repository(folder, play):
    repository = folder / "repo"
    repository.mkdir()
    shutil.copy(folder / "mock", repository)

    def git(*arguments):
        author = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        subprocess.run(["git", *author, *arguments], cwd=repository, check=True)

    git("init", "--quiet")
    for name, skill in BRANCHES.items():
        git("checkout", "--quiet", "-B", name)
        script = repository / "engine"
        script.write_text(f"#!/bin/sh\nSKILL={skill} exec ./mock engine {play}\n")
        script.chmod(0o755)
        git("add", ".")
        git("commit", "--quiet", "--allow-empty", "--message", name)


def engine_table(*keys):
    return "\n".join(["[[engine]]", "command = ['./engine']", "protocol = 'jsonl'", *keys, ""])


def stage_keys(stage):
    nodes, elo1 = STAGES[stage]
    return f"limit.nodes = {nodes}\nsprt = {{ elo0 = 0, elo1 = {elo1} }}\n"


def listed(shell):
    return json.loads(shell.joust("queue", "list", "--json").stdout)["tests"]


def games_of(shell, folder):
    """The games of a run that may not have begun."""
    return games_in(shell.joust("export", folder, statuses=(0, 2)).stdout)


def pairs_logged(shell):
    logs = (shell.folder / "logs").glob("*/joust.log")
    return sum(log.read_text().count(" against ") for log in logs)


def without_marks(games):
    """The games without what says whether their run had ended."""
    return [{key: game[key] for key in game if key != "verdict_rule"} for game in games]


def work_through_with_kills(shell, dice):
    """Gives the games that each folder held after each kill."""
    kept = []
    brake = shell.folder / "common" / "brake"
    brake.parent.mkdir()
    brake.write_bytes(bytes(10_000))
    for _ in range(5):
        moment = pairs_logged(shell) + dice.randint(1, 120)
        with shell.start("joust", "queue", "run", "--concurrency", dice.randint(1, 3)) as queue:
            queue.wait_until(lambda moment=moment: pairs_logged(shell) >= moment)
        assert "running" not in {test["state"] for test in listed(shell)}
        kept += [(test["folder"], games_of(shell, test["folder"])) for test in listed(shell)]
    brake.unlink()
    shell.joust("queue", "run")
    return kept


@pytest.mark.parametrize(
    ("seed", "rules", "play"),
    [
        pytest.param(1, "plain", "deterministic", marks=pytest.mark.slow),
        (2, "chance", "random"),
        pytest.param(3, "hidden", "random", marks=pytest.mark.slow),
    ],
)
def test_a_killed_queue_plays_what_plain_runs_do(seed, rules, play, new_shell):
    shell = new_shell(f"queue-{seed}")
    make_repository(shell.folder, play)
    (shell.folder / "book.txt").write_text("".join(f"0 {line}\n" for line in range(BOOK_LINES)))
    common = f"game.command = ['./mock', 'rules', '{rules}']\nopenings.file = 'book.txt'\n"
    stages = [f"[[stage]]\nname = '{stage}'\n{stage_keys(stage)}" for stage in STAGES]
    text = f"seed = {seed}\n" + common + engine_table("git.repo = 'repo'") + "".join(stages)
    (shell.folder / "tests.toml").write_text(text)
    shell.joust("queue", "add", "tests.toml", "better", "equal", "worse")

    kept = work_through_with_kills(shell, random.Random(seed))
    assert any(0 < len(games) < len(games_of(shell, folder)) for folder, games in kept)
    for folder, games in kept:
        assert without_marks(games_of(shell, folder)[: len(games)]) == without_marks(games)

    for test in listed(shell):
        revision = test["revision"]
        earlier = []
        for stage, (_, elo1) in STAGES.items():
            folder = f"logs/{test['id']}-{revision}-{stage}"
            games = games_of(shell, folder)
            keys = f"seed = {seed}\n"
            if earlier:
                # The later stage's own seed is on its page.
                page = (shell.folder / folder / "report.html").read_text()
                keys = re.search(r"\bseed = \d{10,}\n", page)[0]
                keys += f"openings.seed = {seed}\nopenings.start = {len(earlier) // 2 + 1}\n"
                for key in ("seed", "start"):
                    assert {game[key] for game in games}.isdisjoint(game[key] for game in earlier)
            engines = [
                engine_table(f"name = '{name}'", f"git = {{ repo = 'repo', revision = '{name}' }}")
                for name in (revision, "main")
            ]
            plain = keys + common + stage_keys(stage) + "".join(engines)
            (shell.folder / "plain.toml").write_text(plain)
            shell.joust("run", "plain.toml", "--out", f"plain-{folder}")
            assert games == games_of(shell, f"plain-{folder}")

            expected = formats.sprt(pairs_of(games), revision, Terms.of(games), 0, elo1)
            earlier = games
            if expected["verdict"] != "H1":
                break
        state = {"H1": "passed", "H0": "failed", None: "undecided"}[expected["verdict"]]
        assert (test["stage"], test["state"], test["games"]) == (stage, state, len(games))
        assert test["llr"] == pytest.approx(expected["llr"], abs=2e-3)
    assert [test["state"] for test in listed(shell)] == ["passed", "failed", "failed"]
    shutil.rmtree(shell.folder)
