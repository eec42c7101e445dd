"""The base classes, the examples, `run` and `load`."""

import json
import re
import shutil
from pathlib import Path
from typing import Any

import pandas
import pytest

import joust
from support import EXAMPLES, RANDOM, cli, command, play, write

NOISY = """
import os, sys, numpy, joust
print({"printed": "on import"}, flush=True)

class Noisy(joust.Bot):
    take = 1

    def choose(self, request):
        print({"move": "nonsense"}, flush=True)
        os.system("echo '{}'")
        assert sys.stdin.read() == ""
        move = min(self.take, request.view["heap"])
        return joust.Decision(numpy.int64(move), score=numpy.float32(0.5), nodes=7)

Noisy.main()
"""


def test_match_needs_no_file(tmp_path: Path) -> None:
    for name in ("nim.py", "nim_bot.py"):
        shutil.copy(EXAMPLES / name, tmp_path)
    players = ["./nim.py:heap=14", "./nim_bot.py:slips=0", "random"]
    summary = json.loads(cli("match", *players, "--json", "--out", "run", cwd=tmp_path))
    assert summary["standings"][0]["engine"] == "nim_bot:slips=0"
    games = joust.load(tmp_path / "run").games
    assert all(sum(map(int, game["moves"])) == 14 for game in games)
    assert all(game["score"] == 1 for game in games if game["players"][1] == "random")


def test_run_and_load_give_what_the_commands_print(tmp_path: Path) -> None:
    bot = command(EXAMPLES / "kuhn_bot.py")
    engines = f"engine = [{{ name = 'bold', command = {bot} }}, {{ bot = 'random' }}]"
    file = write(tmp_path, command(EXAMPLES / "kuhn.py"), engines)
    summary = joust.run(file, out=tmp_path / "-a run", settings={"schedule.pairs": 4, "name": "é"})
    run = joust.load(tmp_path / "-a run")
    assert summary == run.summary == json.loads(cli("report", tmp_path / "-a run", "--json"))
    assert (summary["name"], summary["games"]) == ("é", 8)
    table = pandas.DataFrame(run.games)
    assert list(table["pair"]) == [0, 0, 1, 1, 2, 2, 3, 3]
    stakes = [2 if moves[-1] == "call" else 1 for moves in table["moves"]]
    assert list(table["margin"] / (2 * table["score"] - 1)) == stakes
    assert "they use chance" in cli("check", file)


def test_printing_does_not_break_the_protocol(tmp_path: Path) -> None:
    (tmp_path / "noisy.py").write_text(NOISY)
    noisy = f"{{ name = 'noisy', command = {command('noisy.py')}, options.take = 2 }}"
    rest = f"schedule.pairs = 1\nengine = [{noisy}, {{ bot = 'random' }}]"
    play(write(tmp_path, command(EXAMPLES / "nim.py"), rest))
    game = joust.load(tmp_path / "run", figures=True).games[0]
    assert game["moves"][0] == "2"
    assert (game["figures"][0]["score"], game["figures"][0]["nodes"]) == (0.5, 7)


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("game.haep", 3, "there is no setting `haep`; there are: heap"),
        ("game.heap", 2.5, "`heap` must be a whole number, not 2.5"),
        ("engine.bot.options.slips", "often", '`slips` must be a number, not "often"'),
        ("engine.bot.options.rng", 1, "there is no option `rng`"),
    ],
)
def test_a_bad_setting_is_refused(tmp_path: Path, key: str, value: str, cause: str) -> None:
    bot = f"{{ name = 'bot', command = {command(EXAMPLES / 'nim_bot.py')} }}"
    file = write(tmp_path, command(EXAMPLES / "nim.py"), f"engine = [{bot}, {{ bot = 'random' }}]")
    with pytest.raises(joust.JoustError, match=re.escape(cause)) as raised:
        joust.run(file, tmp_path / "run", settings={key: value}, quiet=True)
    assert raised.value.status == 2


def test_an_exception_in_the_rules_stops_the_run_with_its_line(tmp_path: Path) -> None:
    nim = (EXAMPLES / "nim.py").read_text()
    (tmp_path / "nim.py").write_text(nim.replace("self.left -= move", "self.left -= move // 0"))
    with pytest.raises(joust.JoustError, match="ZeroDivisionError") as raised:
        play(write(tmp_path, command("nim.py"), RANDOM))
    assert raised.value.status == 1
    assert re.search(r'nim\.py", line \d+, in play.*after the moves: \d', str(raised.value), re.S)


def test_a_folder_without_a_run_is_refused(tmp_path: Path) -> None:
    with pytest.raises(joust.JoustError, match="holds no run"):
        joust.load(tmp_path)


def test_a_contest_plays_python_bots_at_a_python_game(tmp_path: Path) -> None:
    sound = (EXAMPLES / "nim_bot.py").read_text()
    for name, text in [("ann", sound), ("bo", sound.replace("0.0", "0.5")), ("cy", "def")]:
        folder = tmp_path / "entrants" / name
        folder.mkdir(parents=True)
        (folder / "bot.py").write_text(text)
        (folder / "engine.toml").write_text('command = ["python3", "bot.py"]')
    file = write(
        tmp_path, command(EXAMPLES / "nim.py"), "seed = 1\nengines.dir = 'entrants'\n[contest]"
    )
    cli("run", file, "--out", tmp_path / "run")
    marks = pandas.read_csv(tmp_path / "run" / "marks.csv")
    assert list(marks["entrant"]) == ["ann", "bo", "cy"]
    assert "SyntaxError" in marks["withdrawn"][2]


CONFIGURED = """
import json, joust

class Configured(joust.Bot):
    take = 1
    style = "calm"
    calls = []

    def configure(self, options):
        super().configure(options)
        self.calls.append(options)

    def choose(self, request):
        with open(f"{self.take}.json", "w") as seen:
            json.dump([self.calls, request.start], seen)
        return request.legal_moves[0]

Configured.main()
"""


def test_a_bot_is_configured_once_and_is_told_the_start(tmp_path: Path) -> None:
    (tmp_path / "bot.py").write_text(CONFIGURED)
    (tmp_path / "book.txt").write_text("f5d6\n")
    players = ["othello", "./bot.py", "./bot.py:take=2,style=wild"]
    cli("match", *players, "--openings", "book.txt", "--pairs", "1", "--strict", cwd=tmp_path)
    seen = [json.loads((tmp_path / f"{take}.json").read_text()) for take in (1, 2)]
    assert seen == [[[{}], "f5 d6"], [[{"take": 2, "style": "wild"}], "f5 d6"]]


RACE = """
import joust

class Race(joust.Game):
    players = 3
    payoffs = "own"

    def start(self, rng):
        self.points = []

    def turn(self):
        return joust.Result.by_points(self.points) if self.points else range(self.players)

    def view(self, seat):
        return None

    def legal_moves(self, seat):
        return [(tens, seat) for tens in range(3)]

    def play(self, seat, move):
        self.points.append(10 * move[0] + move[1])

Race.main()
"""


@pytest.mark.parametrize("players", [1, 3, 16])
def test_a_game_has_any_number_of_seats_and_tuples_as_moves(tmp_path: Path, players: int) -> None:
    (tmp_path / "race.py").write_text(RACE)
    rest = f"game.players = {players}\nschedule.pairs = 2\n{RANDOM}"
    games = play(write(tmp_path, command("race.py"), rest)).games
    assert len(games) >= 4
    for game in games:
        parts = [move.split(",") for move in game["moves"]]
        assert [int(seat) for _, seat in parts] == list(range(players))
        assert game["points"] == [10 * int(tens) + int(seat) for tens, seat in parts]


def test_a_game_may_keep_its_own_tables_as_players_and_payoffs(tmp_path: Path) -> None:
    own = "players = ['me', 'you']\n    payoffs = {'take': 1}\n    heap = 21"
    (tmp_path / "nim.py").write_text((EXAMPLES / "nim.py").read_text().replace("heap = 21", own))
    games = play(write(tmp_path, command("nim.py"), f"schedule.pairs = 1\n{RANDOM}")).games
    assert [len(game["players"]) for game in games] == [2, 2]


def test_run_takes_a_dict(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    engines = [{"bot": "random", "name": name} for name in ("ä", "b")]
    keys: dict[str, Any] = {
        "game": {"kind": "othello"},
        "schedule": {"pairs": 3},
        "engine": engines,
    }
    (tmp_path / "t.toml").write_text(
        "game.kind = 'othello'\nschedule.pairs = 3\n"
        "engine = [{ bot = 'random', name = 'ä' }, { bot = 'random', name = 'b' }]"
    )
    assert joust.run(keys, quiet=True)["pairings"] == joust.run("t.toml", quiet=True)["pairings"]
    assert joust.run(keys | {"seed": 5}, quiet=True)["games"] == 6
    assert joust.run(keys | {"name": "mine"}, quiet=True) == joust.load("logs/mine").summary
    with pytest.raises(joust.JoustError, match="shedule"):
        joust.run(keys | {"shedule": {}}, quiet=True)
