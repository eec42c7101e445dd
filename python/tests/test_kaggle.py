"""The referee for kaggle-environments, against that package's own way of running agents."""

import json
import os
import subprocess
import sys

import pytest

from support import cli, command, play

pytestmark = pytest.mark.slow

LEFTMOST = """
from helper import SIDE
def agent(observation):
    return [column for column in range(7) if observation.board[column] == 0][SIDE]
"""


def write(folder, arguments, agents, rest=""):
    engines = []
    for name, (text, *more) in agents.items():
        (folder / name).mkdir(exist_ok=True)
        (folder / name / "main.py").write_text(text)
        engines.append(f"{{ name = '{name}', command = {command(f'{name}/main.py', *more)} }}")
    referee = command("-m", "joust.kaggle", *arguments, "--seed", "{seed}", "{players}")
    file = folder / "t.toml"
    file.write_text(f"game.play = {referee}\n{rest}\nengine = [{', '.join(engines)}]")
    return file


def test_agents_with_modules_of_one_name_play_as_they_do_in_the_package(tmp_path):
    agents = {"left": [LEFTMOST], "right": [LEFTMOST]}
    arguments = ["connectx", "--replay", "{replay}.json"]
    file = write(tmp_path, arguments, agents, "schedule.pairs = 2")
    (tmp_path / "left" / "helper.py").write_text("SIDE = 0")
    (tmp_path / "right" / "helper.py").write_text("SIDE = -1")
    run = play(file)
    assert run.summary["pairings"][0]["replays"] == 1

    script = (
        "from kaggle_environments import make\n"
        "steps = make('connectx').run([lambda: 0, lambda: 6])\n"
        "print([[state.action for state in step] for step in steps[1:]], end='|')\n"
        "print([state.reward for state in steps[-1]])"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], text=True, env=os.environ)
    actions, rewards = map(json.loads, printed.splitlines()[-1].split("|"))
    assert run.games[0]["points"] == rewards == [1, -1]
    cli("export", "run", "--split", "replays", cwd=tmp_path)
    steps = json.loads((tmp_path / "replays" / "000000-0.json").read_text())["steps"]
    assert [[state["action"] for state in step] for step in steps[1:]] == actions


def test_four_geese_play_the_same_games_again(tmp_path):
    greedy = "from kaggle_environments.envs.hungry_geese.hungry_geese import greedy_agent"
    wanderer = "import random, sys\ndef agent():\n    return random.choice(sys.argv[1:])"
    agents = {"greedy": [greedy], "wanderer": [wanderer, "NORTH", "EAST"]}
    arguments = ["hungry_geese", "--set", "episodeSteps=30"]
    file = write(tmp_path, arguments, agents, "game.players = 4\nschedule.pairs = 2")
    games = play(file).games
    assert len({tuple(game["points"]) for game in games}) > 2
    assert play(file, "again", concurrency=2).games == games


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("__import__('os')._exit(1)", "its process ended"),
        ("return 99", "INVALID"),
        ("return (", "SyntaxError"),
    ],
)
def test_an_agent_that_fails_forfeits(tmp_path, body, cause):
    agents = {"bad": [f"def agent():\n    {body}"], "good": ["def agent():\n    return 3"]}
    file = write(tmp_path, ["connectx"], agents, "schedule.pairs = 1")
    cli("run", file, "--out", "run", cwd=tmp_path)
    for game in map(json.loads, cli("export", "run", cwd=tmp_path).splitlines()):
        assert game["reason"].startswith("bad failed")
        assert cause in game["reason"]
        assert game["score"] == (game["players"][0] == "good")
