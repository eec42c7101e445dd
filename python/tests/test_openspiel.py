"""OpenSpiel's games and bots, against OpenSpiel itself."""

import json
import random
from pathlib import Path

import pyspiel
import pytest

import joust
from joust._runs import Record
from joust.openspiel import OpenSpielGame
from support import RANDOM, cli, command, games_after_a_kill, play, write

MCTS = (
    f"{{ name = 'mcts', command = {command('-m', 'joust.openspiel', '--bot', 'mcts')}, "
    "options.simulations = 50, startup_timeout = '120s' }"
)
# Each with the reason.
UNPLAYABLE: dict[str, str] = {}


def rules(name: str) -> str:
    return command("-m", "joust.openspiel", name)


def zero_sum_games() -> list[str]:
    zero_sum = pyspiel.GameType.Utility.ZERO_SUM
    kinds = [kind for kind in pyspiel.registered_games() if kind.default_loadable]
    games = {kind.short_name: pyspiel.load_game(kind.short_name) for kind in kinds}
    return [
        name
        for name, game in games.items()
        if game.num_players() == 2 and game.get_type().utility == zero_sum
    ]


def check_against_a_replay(name: str, game: Record) -> None:
    state = pyspiel.load_game(name).new_initial_state()
    moves, chance = [int(move) for move in game["moves"]], random.Random(game["seed"])
    while not state.is_terminal() and (moves or state.is_chance_node()):
        if state.is_chance_node():
            actions, odds = zip(*state.chance_outcomes(), strict=True)
            state.apply_action(chance.choices(actions, odds)[0])
        elif state.is_simultaneous_node():
            state.apply_actions_with_legality_checks([moves.pop(0), moves.pop(0)])
        else:
            state.apply_action_with_legality_check(moves.pop(0))
    assert not moves
    assert game["termination"] == ("normal" if state.is_terminal() else "move-limit")
    if state.is_terminal():
        first = state.returns()[0]
        assert game["score"] == (0.5 if first == 0 else first > 0)
        assert game["margin"] == first or (game["margin"] is None and abs(first) <= 1)


@pytest.mark.parametrize(
    ("name", "pairs"),
    [("connect_four", 300), ("kuhn_poker", 1500), ("backgammon", 20), ("goofspiel", 200)],
)
def test_results_equal_a_replay_at_any_concurrency_and_after_a_kill(
    tmp_path: Path, name: str, pairs: int
) -> None:
    file = write(tmp_path, rules(name), f"schedule.pairs = {pairs}\n{RANDOM}")
    games = play(file).games
    assert len(games) == 2 * pairs
    assert {game["score"] for game in games} >= {0, 1}
    for game in games:
        check_against_a_replay(name, game)
    assert play(file, "wide", concurrency=3).games == games
    assert games_after_a_kill(file) == games


@pytest.mark.slow
def test_every_two_player_zero_sum_game_plays(tmp_path: Path) -> None:
    names = zero_sum_games()
    assert len(names) == 65
    assert len(UNPLAYABLE) <= len(names) / 10
    for name in names:
        if name not in UNPLAYABLE:
            file = write(tmp_path, rules(name), f"schedule.pairs = 1\n{RANDOM}")
            games = play(file, name).games
            assert len(games) == 2
            for game in games:
                check_against_a_replay(name, game)


def test_a_view_of_a_hidden_game_does_not_depend_on_the_other_card() -> None:
    def view(line: str) -> Record:
        game = OpenSpielGame("kuhn_poker", tensors=True)
        game.configure({})
        assert game.hidden
        game.start(random.Random(1))
        game.set_up(line)
        assert game.turn() == 0
        return game.view(0)

    assert view("0 1") == view("0 2") != view("1 2")


def test_settings_are_parameters_and_a_game_with_its_own_generator_is_seeded(
    tmp_path: Path,
) -> None:
    file = write(tmp_path, rules("nim"), f"game.pile_sizes = 1\nschedule.pairs = 1\n{RANDOM}")
    assert [len(game["moves"]) for game in play(file).games] == [1, 1]
    with pytest.raises(joust.JoustError, match="no setting `piles`"):
        joust.run(file, tmp_path / "bad", settings={"game.piles": 2})
    assert "they use chance" in cli("check", write(tmp_path, rules("negotiation"), RANDOM))


def test_mcts_passes_an_sprt_against_random(tmp_path: Path) -> None:
    rest = f"sprt = {{ elo0 = 0, elo1 = 100 }}\nengine = [{MCTS}, {{ bot = 'random' }}]"
    file = write(tmp_path, rules("connect_four"), rest)
    cli("run", file, "--out", tmp_path / "run", "--require", "h1", "--strict")
    with pytest.raises(joust.JoustError, match="needs the whole state"):
        play(write(tmp_path, rules("kuhn_poker"), rest), "hidden")


def test_tuning_finds_that_more_simulations_are_better(tmp_path: Path) -> None:
    tune = "tune.options.simulations = { from = 2, to = 200, step = 198 }"
    file = write(tmp_path, rules("connect_four"), f"schedule.pairs = 20\n{tune}\nengine = [{MCTS}]")
    summary = json.loads(cli("tune", file, "--out", tmp_path / "run", "--json", "--strict"))
    assert summary["best"] == {"simulations": 200}


@pytest.mark.parametrize("name", ["backgammon", "goofspiel"])
def test_a_bot_follows_chance_and_moves_made_at_once(tmp_path: Path, name: str) -> None:
    bot = command("-m", "joust.openspiel", "--bot", "uniform_random")
    engines = f"engine = [{{ command = {bot}, startup_timeout = '120s' }}, {{ bot = 'random' }}]"
    for game in play(write(tmp_path, rules(name), f"schedule.pairs = 2\n{engines}")).games:
        check_against_a_replay(name, game)
