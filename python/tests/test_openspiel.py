"""OpenSpiel's games and bots, against OpenSpiel itself."""

import json
import random
from pathlib import Path

import open_spiel.python.games
import pyspiel
import pytest

import joust
from joust._runs import Record
from joust.openspiel import OpenSpielGame
from support import PROJECT, RANDOM, cli, command, games_after_a_kill, greeting, play, write

MCTS = (
    f"{{ name = 'mcts', command = {command('-m', 'joust.openspiel', '--bot', 'mcts')}, "
    "options.simulations = 50, startup_timeout = '120s' }"
)
# The manual lists these, with the reasons.
UNPLAYABLE = {"crossword"}


def rules(name: str) -> str:
    return command("-m", "joust.openspiel", name)


def loadable_games() -> list[str]:
    mean_field = pyspiel.GameType.Dynamics.MEAN_FIELD
    kinds = [kind for kind in pyspiel.registered_games() if kind.default_loadable]
    return [kind.short_name for kind in kinds if kind.dynamics != mean_field]


def replayed(name: str, game: Record):
    loaded, chance = pyspiel.load_game(name), random.Random(game["seed"])
    if loaded.get_type().chance_mode == pyspiel.GameType.ChanceMode.SAMPLED_STOCHASTIC:
        loaded = pyspiel.load_game(name, {"rng_seed": chance.getrandbits(31)})
    state, moves = loaded.new_initial_state(), [int(move) for move in game["moves"]]
    while not state.is_terminal() and (moves or state.is_chance_node()):
        if state.is_chance_node():
            actions, odds = zip(*state.chance_outcomes(), strict=True)
            state.apply_action(chance.choices(actions, odds)[0])
        elif state.is_simultaneous_node():
            legal = [state.legal_actions(seat) for seat in range(loaded.num_players())]
            if len(moves) < sum(map(bool, legal)):
                return state
            joint = [moves.pop(0) if own else pyspiel.INVALID_ACTION for own in legal]
            assert all(move in own for move, own in zip(joint, legal, strict=True) if own)
            state.apply_actions(joint)
        else:
            state.apply_action_with_legality_check(moves.pop(0))
    assert not moves
    return state


def check_against_a_replay(name: str, game: Record) -> None:
    state = replayed(name, game)
    assert game["termination"] == ("normal" if state.is_terminal() else "move-limit")
    assert len(game["players"]) == state.num_players()
    if not state.is_terminal():
        return
    loaded, returns = state.get_game(), list(state.returns())
    is_duel = len(returns) == 2 and loaded.get_type().utility == pyspiel.GameType.Utility.ZERO_SUM
    is_won_or_lost = is_duel and (loaded.min_utility(), loaded.max_utility()) == (-1, 1)
    if is_duel:
        assert game["score"] == (0.5 if returns[0] == 0 else returns[0] > 0)
        assert game["margin"] == (None if is_won_or_lost else returns[0])
    if not is_won_or_lost:
        assert game["points"] == returns


@pytest.mark.parametrize(
    ("name", "pairs"),
    [
        ("connect_four", 300),
        ("kuhn_poker", 1500),
        ("backgammon", 20),
        ("goofspiel", 200),
        ("kuhn_poker(players=3)", 400),
        ("hearts", 20),
        ("2048", 40),
    ],
)
def test_results_equal_a_replay_at_any_concurrency_and_after_a_kill(
    tmp_path: Path, name: str, pairs: int
) -> None:
    file = write(tmp_path, rules(name), f"schedule.pairs = {pairs}\n{RANDOM}")
    games = play(file).games
    assert {game["pair"] for game in games} == set(range(pairs))
    assert len({(game["score"], str(game.get("points"))) for game in games}) > 1
    for game in games:
        check_against_a_replay(name, game)
    assert play(file, "wide", concurrency=3).games == games
    assert games_after_a_kill(file) == games


@pytest.mark.slow
def test_every_game_plays_but_those_that_the_manual_lists(tmp_path: Path) -> None:
    names = loadable_games()
    manual = (PROJECT / "docs" / "reference" / "python.md").read_text()
    assert f"{len(names) - len(UNPLAYABLE)} of the {len(names)} games" in manual
    assert len(UNPLAYABLE) <= len(names) / 10
    for name in names:
        file = write(tmp_path, rules(name), f"schedule.pairs = 1\n{RANDOM}")
        if name in UNPLAYABLE:
            assert f"`{name}`" in manual
            with pytest.raises(joust.JoustError):
                play(file, name)
            continue
        games = play(file, name).games
        assert len(games) >= 2
        for game in games:
            check_against_a_replay(name, game)


@pytest.mark.parametrize(
    ("name", "players", "payoffs", "points_range"),
    [
        ("leduc_poker(players=4)", 4, "opposed", [-13, 39]),
        ("matrix_pd", 2, "own", [0, 10]),
        ("tiny_hanabi", 2, "shared", [0, 10]),
        ("2048", 1, "own", None),
    ],
)
def test_a_game_tells_of_its_seats(name, players, payoffs, points_range) -> None:
    hello = greeting("-m", "joust.openspiel", name)
    assert (hello["players"], hello["payoffs"]) == (players, payoffs)
    assert hello["points_range"] == points_range


@pytest.mark.parametrize(
    ("name", "cause"),
    [("mfg_garnet", "is a mean-field game"), ("goofspiel(players=17)", "at most 16")],
)
def test_a_game_without_such_seats_is_refused(name: str, cause: str) -> None:
    assert cause in greeting("-m", "joust.openspiel", name)["error"]


def test_games_that_are_written_in_python_play(tmp_path: Path) -> None:
    file = write(tmp_path, rules("python_team_dominoes"), f"schedule.pairs = 1\n{RANDOM}")
    for game in play(file).games:
        check_against_a_replay("python_team_dominoes", game)
    source = Path(open_spiel.python.games.tic_tac_toe.__file__).read_text()
    (tmp_path / "mine.py").write_text(source.replace('"python_tic_tac_toe"', '"mine"'))
    own = command("-m", "joust.openspiel", "mine", "--file", "mine.py")
    for game in play(write(tmp_path, own, f"schedule.pairs = 2\n{RANDOM}"), "own").games:
        check_against_a_replay("tic_tac_toe", game)


def test_players_is_a_setting_and_mcts_plays_three_seats(tmp_path: Path) -> None:
    rest = f"game.players = 3\ngame.winscore = 10\nengine = [{MCTS}, {{ bot = 'random' }}]"
    for game in play(write(tmp_path, rules("pig"), f"schedule.pairs = 1\n{rest}")).games:
        check_against_a_replay("pig(players=3,winscore=10)", game)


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
