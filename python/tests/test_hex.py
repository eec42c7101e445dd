"""Hex: its rules against OpenSpiel's, and a match between GTP engines."""

import random
from pathlib import Path

import pyspiel
import pytest

import support
from joust import Result
from joust._protocol import RefusalError
from joust.hex import Hex

# It keeps its own board in OpenSpiel, and so fails unless it is told the whole game.
ENGINE = """
import random, sys, pyspiel
for line in sys.stdin:
    command, *words = line.split()
    reply = ""
    if command == "boardsize":
        game = pyspiel.load_game("hex", {"board_size": int(words[0])})
    elif command == "clear_board":
        state = game.new_initial_state()
    elif command in ("play", "genmove"):
        assert words[0] == "bw"[state.current_player()]
        legal = {state.action_to_string(action): action for action in state.legal_actions()}
        move = words[1] if command == "play" else random.choice(list(legal))
        state.apply_action(legal[move])
        reply = move.upper()
    print("=", reply, end="\\n\\n", flush=True)
"""


def begin(line: str = "", **settings: int) -> Hex:
    game = Hex()
    game.configure(settings)
    game.start(random.Random(0))
    game.set_up(line)
    return game


@pytest.mark.parametrize("size", [2, 3, 6, 11])
def test_games_end_when_and_as_they_do_in_openspiel(size: int) -> None:
    rng = random.Random(size)
    for _ in range(20):
        game = begin(size=size)
        state = pyspiel.load_game("hex", {"board_size": size}).new_initial_state()
        while not state.is_terminal():
            seat = state.current_player()
            legal = {state.action_to_string(action): action for action in state.legal_actions()}
            assert (game.turn(), game.legal_moves(seat)) == (seat, list(legal))
            move = rng.choice(list(legal))
            game.play(seat, move)
            state.apply_action(legal[move])
        assert game.turn() == Result((state.returns()[0] + 1) / 2, reason="joined its edges")


def test_a_swap_mirrors_the_first_stone() -> None:
    game = begin("B1 swap-pieces", size=3, swap=True)
    assert (game.turn(), game.view(0)) == (0, {"board": ["...", "W..", "..."]})
    assert "b1" in game.legal_moves(0)
    with pytest.raises(RefusalError, match="`swap-pieces` is not a legal move"):
        begin("b1 swap-pieces")


def test_gtp_engines_play_from_a_book(tmp_path: Path) -> None:
    (tmp_path / "engine").write_text(ENGINE)
    (tmp_path / "book.txt").write_text("a2\ni9 c3\n")
    engine = support.command("engine")
    rest = f"""game.size = 9
        openings.file = 'book.txt'
        schedule.pairs = 2
        engine = [{{ name = 'a', command = {engine} }}, {{ name = 'b', command = {engine} }}]"""
    games = support.play(support.write(tmp_path, support.command("-m", "joust.hex"), rest)).games
    assert [game["reason"] for game in games] == ["joined its edges"] * 4
