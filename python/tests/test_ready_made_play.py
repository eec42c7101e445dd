"""`openspiel.Play` and `pettingzoo.Play`, against exact values and the libraries' own loops."""

import random
from typing import Any

import gymnasium
import numpy
import pyspiel
import pytest
from open_spiel.python import policy
from open_spiel.python.algorithms import expected_game_score, mcts
from open_spiel.python.bots.uniform_random import UniformRandomBot
from pettingzoo import ParallelEnv

import joust
from joust import openspiel, pettingzoo


def first_action(state: Any, seat: int, rng: random.Random) -> Any:
    return state.legal_actions(seat)[0]


def last_action(state: Any, seat: int, rng: random.Random) -> Any:
    return state.legal_actions(seat)[-1]


@pytest.mark.parametrize("workers", [1, 2])
def test_policies_get_their_exact_value(workers: int) -> None:
    play = openspiel.Play("kuhn_poker")
    bold = policy.TabularPolicy(play.game)
    bold.action_probability_array[:] = [0.2, 0.8]
    start = play.game.new_initial_state()
    uniform = policy.UniformRandomPolicy(play.game)
    first = expected_game_score.policy_value(start, [bold, uniform])[0]
    second = expected_game_score.policy_value(start, [uniform, bold])[1]
    engines = {"bold": bold, "uniform": pyspiel.UniformRandomPolicy(play.game)}
    result = joust.compare(play, engines, pairs=4000, workers=workers)
    [pairing] = result.summary["pairings"]
    assert (result.winner, result.summary["measure"]) == ("bold", "margin")
    assert pairing["margin"] == pytest.approx((first + second) / 2, abs=0.04)


def test_both_games_of_a_pair_have_the_same_deal_and_opening() -> None:
    play = openspiel.Play("leduc_poker", random_moves=1)
    starts = set()
    for seed in range(50):
        one: Any = play([openspiel.random_player, last_action], seed).moves
        other: Any = play([last_action, openspiel.random_player], seed).moves
        assert one[:3] == other[:3]
        assert len(one) > 3
        starts.add(tuple(one[:3]))
    assert len(starts) > 20


def test_deterministic_players_need_random_moves() -> None:
    engines = {"first": first_action, "last": last_action}
    with pytest.warns(RuntimeWarning, match="varies"):
        same = joust.compare(openspiel.Play("connect_four"), engines, pairs=30)
    assert same.summary["pairings"][0]["replays"] == 29
    varied = joust.compare(openspiel.Play("connect_four", random_moves=4), engines, pairs=30)
    assert varied.summary["pairings"][0]["replays"] == 0


def test_an_opening_never_ends_the_game() -> None:
    play = openspiel.Play("tic_tac_toe", random_moves=8)
    for seed in range(30):
        moves: Any = play([first_action] * 2, seed).moves
        assert len(moves) == 9
    with pytest.raises(ValueError, match="outlasts its random moves"):
        openspiel.Play("tic_tac_toe", random_moves=9)([first_action] * 2, 1)


def test_a_new_bot_follows_from_the_seed_and_wins_every_game() -> None:
    def search(game: Any, seat: int, seed: int) -> Any:
        evaluator = pyspiel.RandomRolloutEvaluator(1, seed)
        return pyspiel.MCTSBot(game, evaluator, 2.0, 200, 100, True, seed, False)

    play = openspiel.Play("connect_four")
    engines = {"mcts": openspiel.NewBot(search), "random": openspiel.random_player}
    alone, shared = (joust.compare(play, engines, pairs=12, workers=count) for count in (1, 2))
    assert (alone.winner, alone.summary) == ("mcts", shared.summary)


class Follower(pyspiel.Bot):  # type: ignore[misc]
    """It keeps a state of its own, from what it is told."""

    def __init__(self, game: Any) -> None:
        pyspiel.Bot.__init__(self)
        self.game = game

    def restart(self) -> None:
        self.state = self.game.new_initial_state()

    def inform_action(self, state: Any, seat: int, action: int) -> None:
        self.state.apply_action(action)

    def step(self, state: Any) -> Any:
        assert self.state.history() == state.history()
        action = self.state.legal_actions()[-1]
        self.state.apply_action(action)
        return action


def test_a_bot_hears_each_action_once() -> None:
    play = openspiel.Play("leduc_poker(players=3)", random_moves=2)
    bot = Follower(play.game)
    for seed in range(20):
        assert play([bot, openspiel.random_player, bot], seed).moves == bot.state.history()


def test_a_bot_is_kept_out_of_a_seat_that_it_was_not_made_for() -> None:
    play = openspiel.Play("tic_tac_toe")
    compiled = [pyspiel.make_uniform_random_bot(seat, 1) for seat in (0, 1)]
    rng = numpy.random.RandomState(1)
    searcher = mcts.MCTSBot(play.game, 2, 20, mcts.RandomRolloutEvaluator(1, rng), random_state=rng)
    assert joust.compare(play, {"a": compiled, "b": searcher}, pairs=10).summary["games"] == 20
    for bot in (compiled[0], UniformRandomBot(0, rng)):
        with pytest.raises(TypeError, match="a bot for each seat"):
            joust.compare(play, {"a": bot, "b": first_action})


@pytest.mark.parametrize("name", ["goofspiel(num_cards=4,players=3)", "negotiation", "catch"])
def test_other_kinds_of_game_follow_from_the_seed(name: str) -> None:
    play = openspiel.Play(name)
    engines = {"a": openspiel.random_player, "b": first_action}
    alone, shared = (joust.compare(play, engines, pairs=20, workers=count) for count in (1, 2))
    assert alone.summary == shared.summary
    assert (alone.summary["players"], alone.summary["pairings"][0]["replays"]) == (play.players, 0)


def test_mistakes_are_named() -> None:
    with pytest.raises(ValueError, match="no game `connect_five`"):
        openspiel.Play("connect_five")
    with pytest.raises(ValueError, match="random_moves"):
        pettingzoo.Play("connect_four_v3", random_moves=-1)
    with pytest.raises(TypeError, match="no policy"):
        openspiel.Play("connect_four")([first_action, 5], 1)
    for play in (openspiel.Play("connect_four"), pettingzoo.Play("connect_four_v3")):
        with pytest.raises(ValueError, match=r"chose 0, which is not among \[1, 2"):
            play([lambda *_: 0] * 2, 1)


def test_pettingzoo_agrees_with_openspiel() -> None:
    play = pettingzoo.Play("connect_four_v3", random_moves=2)
    assert (play.players, play.payoffs) == (2, "opposed")
    for seed in range(10):
        points, moves = play([pettingzoo.random_player, lambda _, legal, rng: legal[0]], seed)
        other: Any = play([pettingzoo.random_player] * 2, seed).moves
        state = pyspiel.load_game("connect_four").new_initial_state()
        assert isinstance(moves, list)
        for move in moves:
            state.apply_action(move)
        assert (state.is_terminal(), state.returns(), other[:2]) == (True, points, moves[:2])


class Guess(ParallelEnv):  # type: ignore[misc]
    """Three agents each guess a number twice, and lose by how far off they are."""

    def __init__(self) -> None:
        self.possible_agents = ["x", "y", "z"]
        self.render_mode = None
        self.space = gymnasium.spaces.Box(0, 1, (1,))

    def action_space(self, agent: str) -> Any:
        return self.space

    def reset(self, seed: int | None = None, options: Any = None) -> Any:
        self.agents, self.steps = list(self.possible_agents), 0
        self.number = random.Random(seed).random()
        return dict.fromkeys(self.agents, 0), {agent: {} for agent in self.agents}

    def step(self, actions: dict[str, Any]) -> Any:
        rewards = {agent: -abs(float(own[0]) - self.number) for agent, own in actions.items()}
        self.steps += 1
        done = dict.fromkeys(actions, self.steps == 2)
        self.agents = [] if self.steps == 2 else self.agents
        return dict.fromkeys(actions, 0), rewards, done, done, {agent: {} for agent in actions}


def test_a_parallel_environment_with_continuous_actions() -> None:
    play = pettingzoo.Play(Guess())
    assert (play.name, play.players, play.payoffs) == ("Guess", 3, "own")
    engines = {"middle": lambda *_: numpy.array([0.5]), "random": pettingzoo.random_player}
    result = joust.compare(play, engines, pairs=300, measure="margin", workers=2)
    means = {own["engine"]: own["points"] for own in result.summary["standings"]}
    # Two uniform numbers lie a third apart on average, and one lies a quarter from the middle.
    assert means == pytest.approx({"middle": -2 / 4, "random": -2 / 3}, abs=0.05)
    assert result.winner == "middle"
