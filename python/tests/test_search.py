"""`uct` and `joust play`, with rules that can save a game."""

import subprocess
from pathlib import Path

import pytest

import joust
from joust._runs import program
from support import EXAMPLES, command, play, write

UCT = "engine = [{ bot = 'uct', options.playouts = 200 }, { bot = 'random' }]"

# Calling a coin gives 10 or nothing, and passing gives 7. Whoever foresees the coin calls it.
COIN = """
import joust

class Coin(joust.Game):
    players = 1
    early = False

    def start(self, rng):
        self.rng, self.points = rng, None
        self.coin = rng.choice("HT") if self.early else None

    def turn(self):
        return 0 if self.points is None else joust.Result.by_points([self.points])

    def view(self, seat):
        return None

    def legal_moves(self, seat):
        return ["H", "T", "pass"]

    def play(self, seat, move):
        coin = self.coin or self.rng.choice("HT")
        self.points = 7 if move == "pass" else 10 * (move == coin)
"""
RESAMPLE = """
    def resample(self, rng):
        self.coin = rng.choice("HT")
"""
# A die is rolled and shown, and then each of three seats names it, for a point.
ECHO = """
import joust

class Echo(joust.Game):
    players = 3
    payoffs = "own"

    def start(self, rng):
        self.rng, self.die, self.points = rng, None, []

    def turn(self):
        if len(self.points) == 3:
            return joust.Result.by_points(self.points)
        return 0 if self.die is None else (0, 1, 2)

    def view(self, seat):
        return self.die

    def legal_moves(self, seat):
        return ["roll", "skip"] if self.die is None else range(1, 4)

    def play(self, seat, move):
        if self.die is None:
            self.die = self.rng.randint(1, 3) if move == "roll" else 0
        else:
            self.points.append(1 if move == self.die else 0 if self.die else 0.5)

Echo.main()
"""


def own_moves(games) -> list[str]:
    return [game["moves"][0] for game in games if game["players"][0] == "uct"]


@pytest.mark.parametrize(("early", "more"), [("false", ""), ("true", RESAMPLE)])
def test_uct_does_not_foresee_chance(tmp_path: Path, early: str, more: str) -> None:
    (tmp_path / "coin.py").write_text(f"{COIN}{more}\nCoin.main()")
    rest = f"game.early = {early}\nschedule.pairs = 10\n{UCT.replace('200', '1000')}"
    assert own_moves(play(write(tmp_path, command("coin.py"), rest)).games) == ["pass"] * 10


def test_chance_that_is_drawn_at_the_start_is_not_foreseen_without_resample(tmp_path: Path) -> None:
    # No view has shown the coin, so the search can start games of its own.
    (tmp_path / "coin.py").write_text(f"{COIN}\nCoin.main()")
    rest = f"game.early = true\nschedule.pairs = 10\n{UCT.replace('200', '1000')}"
    assert own_moves(play(write(tmp_path, command("coin.py"), rest)).games) == ["pass"] * 10
    (tmp_path / "coin.py").write_text(
        f"{COIN}\nCoin.main()".replace("return None", "return self.coin")
    )
    with pytest.raises(joust.JoustError, match="needs a `resample` method"):
        play(write(tmp_path, command("coin.py"), rest), "shown")


def test_uct_plans_for_what_chance_will_show_with_three_seats_at_once(tmp_path: Path) -> None:
    (tmp_path / "echo.py").write_text(ECHO)
    rest = f"schedule.pairs = 3\n{UCT.replace('200', '1000')}"
    games = play(write(tmp_path, command("echo.py"), rest)).games
    assert set(own_moves(games)) == {"roll"}
    rolled = [game for game in games if game["moves"][0] == "roll"]
    seats = [seat for game in rolled for seat in zip(game["players"], game["points"], strict=True)]
    points = [own for name, own in seats if name == "uct"]
    assert sum(points) >= 0.85 * len(points)


@pytest.mark.parametrize(
    "rules",
    [
        command(EXAMPLES / "nim.py"),
        command("-m", "joust.openspiel", "pig(winscore=20)"),
        command("-m", "joust.openspiel", "python_tic_tac_toe"),
    ],
)
def test_uct_beats_random_in_the_same_games_at_any_concurrency(tmp_path: Path, rules: str) -> None:
    file = write(tmp_path, rules, f"schedule.pairs = 10\n{UCT.replace('200', '30')}")
    run = play(file)
    scores = [
        game["score"] if game["players"][0] == "uct" else 1 - game["score"] for game in run.games
    ]
    assert sum(scores) >= 13
    assert play(file, "wide", concurrency=2).games == run.games


def test_a_person_plays_one_of_three_seats(tmp_path: Path) -> None:
    (tmp_path / "echo.py").write_text(ECHO)
    call = [program(), "play", "./echo.py", "--nodes", "20"]
    printed = subprocess.check_output(call, cwd=tmp_path, input="skip\n2\nn\n", text=True)
    assert printed.count("uct as ") == 2
    assert "The game is over (by the rules; your points: 0.5)." in printed
