"""PettingZoo's environments, against other rules for the same games."""

from pathlib import Path

import gymnasium
import numpy
import pyspiel
import pytest

import joust
from joust._zoo import allowed_moves
from support import EXAMPLES, RANDOM, command, greeting, play, write

# Three agents each name two numbers, twice. `REWARD` is filled in.
PARALLEL = """
from gymnasium.spaces import Discrete, MultiDiscrete, Tuple
from pettingzoo import ParallelEnv

class parallel_env(ParallelEnv):
    possible_agents = ["x", "y", "z"]
    render_mode = None

    def action_space(self, agent):
        return MultiDiscrete([3, 2]) if agent == "y" else Tuple([Discrete(3), Discrete(2, start=0)])

    def reset(self, seed=None, options=None):
        self.agents, self.steps = list(self.possible_agents), 0
        return dict.fromkeys(self.agents, 0), {agent: {} for agent in self.agents}

    def step(self, actions):
        assert all(self.action_space(agent).contains(actions[agent]) for agent in self.agents)
        worth = {agent: int(actions[agent][0] + 3 * actions[agent][1]) for agent in self.agents}
        total = sum(worth.values())
        rewards = {agent: REWARD for agent, own in worth.items()}
        self.steps += 1
        done = dict.fromkeys(worth, self.steps == 2)
        self.agents = [] if self.steps == 2 else self.agents
        return dict.fromkeys(worth, self.steps), rewards, done, done, {agent: {} for agent in worth}
"""
HIGHEST = """
import joust

class Highest(joust.Bot):
    def choose(self, request):
        assert request.players == 3
        return 2, 1

Highest.main()
"""


def rules(*arguments: str) -> str:
    return command("-m", "joust.pettingzoo", *arguments)


def write_parallel(folder: Path, reward: str) -> None:
    (folder / "three.py").write_text(PARALLEL.replace("REWARD", reward))
    (folder / "highest.py").write_text(HIGHEST)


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


HIGHEST_AND_RANDOM = (
    f"engine = [{{ bot = 'random' }}, {{ name = 'highest', command = {command('highest.py')} }}]"
)


@pytest.mark.parametrize(
    ("reward", "payoffs"), [("3 * own - total", "opposed"), ("own", "own"), ("total", "shared")]
)
def test_three_agents_with_tuple_actions_get_their_rewards(tmp_path, reward, payoffs) -> None:
    write_parallel(tmp_path, reward)
    hello = greeting("-m", "joust.pettingzoo", "three", cwd=tmp_path)
    assert (hello["players"], hello["payoffs"], hello["sides"]) == (3, payoffs, ["x", "y", "z"])
    run = play(write(tmp_path, rules("three"), f"schedule.pairs = 30\n{HIGHEST_AND_RANDOM}"))
    for game in run.games:
        worths = [int(move[0]) + 3 * int(move[2]) for move in game["moves"]]
        sums = [worths[seat] + worths[seat + 3] for seat in range(3)]
        assert game["points"] == [eval(reward, {"own": own, "total": sum(sums)}) for own in sums]
    assert run.summary["winner"] == "highest"


@pytest.mark.parametrize(
    ("reward", "flags", "cause"),
    [
        # The random games of the trial never earn this reward, so they show nothing.
        (
            "int(total == 15 and self.steps == 0)",
            [],
            "sum to a constant, but one game gave .* `--payoffs shared`",
        ),
        ("own", ["--payoffs", "shared"], "taken to be shared, but a game gave"),
        ("total", ["--payoffs", "opposed"], "can tell no engines apart; use `--payoffs shared`"),
    ],
)
def test_games_that_contradict_the_payoffs_stop_the_run(tmp_path, reward, flags, cause) -> None:
    write_parallel(tmp_path, reward)
    rest = f"schedule.pairs = 60\n{HIGHEST_AND_RANDOM}"
    with pytest.raises(joust.JoustError, match=cause):
        play(write(tmp_path, rules("three", *flags), rest))


def test_a_mask_is_for_each_part_or_for_each_combination() -> None:
    space = gymnasium.spaces.MultiDiscrete([2, 3], start=[1, 0])
    assert allowed_moves(space, (numpy.array([0, 1]), numpy.array([1, 0, 1]))) == [(2, 0), (2, 2)]
    assert allowed_moves(space, numpy.array([[0, 1, 0], [0, 0, 1]])) == [(1, 1), (2, 2)]
