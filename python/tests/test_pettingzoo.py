"""PettingZoo's environments, against other rules for the same games."""

from pathlib import Path

import pyspiel
import pytest

import joust
from support import EXAMPLES, RANDOM, command, play, write


def rules(name: str) -> str:
    return command("-m", "joust.pettingzoo", name)


def test_connect_four_agrees_with_openspiel(tmp_path: Path) -> None:
    run = play(write(tmp_path, rules("connect_four_v3"), f"schedule.pairs = 10\n{RANDOM}"))
    assert len(run.games) == 20
    for game in run.games:
        state = pyspiel.load_game("connect_four").new_initial_state()
        for move in game["moves"]:
            state.apply_action_with_legality_check(int(move))
        assert state.is_terminal()
        assert game["margin"] == state.returns()[0] == 2 * game["score"] - 1
    assert ". . . . . . .\\n. . . . . . ." in (tmp_path / "run" / "report.html").read_text()


def test_rock_paper_scissors_is_played_at_once(tmp_path: Path) -> None:
    bot = f"{{ name = 'bot', command = {command(EXAMPLES / 'bot.py')} }}"
    rest = "game.max_cycles = 5\nschedule.pairs = 5\nreferee.transcript = true"
    run = play(write(tmp_path, rules("rps"), f"{rest}\nengine = [{{ bot = 'random' }}, {bot}]"))
    for game in run.games:
        moves = [int(move) for move in game["moves"]]
        rounds = list(zip(moves[::2], moves[1::2], strict=True))
        assert len(rounds) == 5
        assert game["margin"] == sum((first - second + 1) % 3 - 1 for first, second in rounds)
    transcript = (tmp_path / "run" / "transcript.log").read_text()
    assert '"seat":1,"view":3,"legal_moves":["0","1","2"],"history":[]' in transcript


def test_an_unknown_name_is_refused(tmp_path: Path) -> None:
    with pytest.raises(joust.JoustError, match="neither in PettingZoo's registry nor a module"):
        play(write(tmp_path, rules("conect_four"), RANDOM))
