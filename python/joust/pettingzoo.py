"""PettingZoo's environments as rules: `python -m joust.pettingzoo connect_four_v3`.

A move is the number of a discrete action, or several as in `1,2`. A view is the agent's
observation.
"""

import argparse
import importlib
import itertools
import math
import random
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, get_args

from joust._game import MOST_PLAYERS, Game, Payoffs, Result, listed, play_out, serve_game
from joust._payoffs import PayoffRecord
from joust._protocol import RefusalError, Scalar

try:
    import gymnasium
    import numpy
    import pettingzoo
    from pettingzoo.utils.conversions import parallel_to_aec
except ModuleNotFoundError as missing:
    missing.msg += "; it comes with: pip install pettingzoo pygame-ce"
    raise

# An environment does not say whether it hides anything, so all others are taken to.
_HIDE_NOTHING = {"chess_v6", "connect_four_v3", "go_v6", "rps_v2", "tictactoe_v3"}
_SEED_BITS = 31
# Each move is listed on a line, which has at most 1 MiB.
_MOST_ACTIONS = 50_000
# Random games show how the rewards are shared out. After two games, few turns are enough.
_TRIAL_GAMES = 30
_ENOUGH_TRIAL_TURNS = 2_000
_MOST_TURNS_IN_A_TRIAL_GAME = 10_000


def _find(name: str) -> Callable[..., Any]:
    """What makes the environment of this name: a registered one, or that of a module."""
    wanted = name.replace("-v", "_v")
    for key, spec in reversed(pettingzoo.aec_registry.items()):
        names = (key.replace("-v", "_v"), f"{spec.name}_v{spec.version}", spec.name)
        if wanted in names:
            return partial(pettingzoo.make, "aec", spec)
    try:
        module = importlib.import_module(name)
    except ModuleNotFoundError as missing:
        if not name.startswith(missing.name or ""):
            raise
        raise RefusalError(f"`{name}` is neither in PettingZoo's registry nor a module") from None
    if hasattr(module, "env"):
        return partial(module.env)
    if hasattr(module, "parallel_env"):
        return lambda **settings: _in_turns(module.parallel_env(**settings))
    raise RefusalError(f"the module `{name}` has neither `env` nor `parallel_env`")


def _in_turns(parallel_env: Any) -> Any:
    # PettingZoo's conversion needs this, though its base class does not have it.
    if not hasattr(parallel_env, "metadata"):
        parallel_env.metadata = {}
    return parallel_to_aec(parallel_env)


def _parts(space: Any) -> list[Any]:
    """The spaces that an action of several parts is made of."""
    spaces = gymnasium.spaces
    if isinstance(space, spaces.Tuple):
        return list(space.spaces)
    if isinstance(space, spaces.MultiDiscrete):
        return [space[index] for index in range(len(space.nvec))]
    if isinstance(space, spaces.MultiBinary) and len(space.shape) == 1:
        return [spaces.Discrete(2)] * int(space.shape[0])
    raise RefusalError(f"actions must be discrete, or tuples of such, and {space} is neither")


def _count(space: Any) -> int:
    if isinstance(space, gymnasium.spaces.Discrete):
        return int(space.n)
    return math.prod(map(_count, _parts(space)))


def _moves(space: Any, mask: Any) -> list[Any]:
    """The numbers, or tuples of them, that a mask allows. It may be a mask for each part."""
    if isinstance(space, gymnasium.spaces.Discrete):
        indices = range(space.n) if mask is None else numpy.flatnonzero(mask)
        return [int(space.start + index) for index in indices]
    parts = _parts(space)
    if isinstance(mask, tuple | list) and len(mask) == len(parts):
        return list(itertools.product(*map(_moves, parts, mask)))
    moves = list(itertools.product(*(_moves(part, None) for part in parts)))
    if mask is None:
        return moves
    if numpy.size(mask) != len(moves):
        raise RefusalError(
            f"an action mask of {space} must be a tuple with a mask for each part, "
            "or an array with an entry for each combination"
        )
    return [moves[index] for index in numpy.flatnonzero(mask)]


def _action(space: Any, move: Any) -> Any:
    """A move in the type that its space holds."""
    if isinstance(space, gymnasium.spaces.Discrete):
        return move
    if isinstance(space, gymnasium.spaces.Tuple):
        return tuple(map(_action, space.spaces, move))
    return numpy.array(move, dtype=space.dtype)


class PettingZooGame(Game):
    """An environment, whose keyword arguments are its settings.

    Without `payoffs`, random games show how its rewards are shared out. A later game that
    contradicts them stops the run.
    """

    margin_unit = "points"

    def __init__(self, name: str, payoffs: Payoffs | None = None) -> None:
        self.name = name
        self._record = PayoffRecord(payoffs)

    def configure(self, settings: Mapping[str, Scalar]) -> None:
        make = partial(_find(self.name), **settings)
        self._env = env = make()
        self._agents = list(env.possible_agents)
        self.players = len(self._agents)
        if not 1 <= self.players <= MOST_PLAYERS:
            raise RefusalError(
                f"{self.name} has {self.players} agents, and joust takes 1 to {MOST_PLAYERS}"
            )
        actions = max(_count(env.action_space(agent)) for agent in self._agents)
        if actions > _MOST_ACTIONS:
            raise RefusalError(
                f"{self.name} has {actions} actions, and joust lists at most {_MOST_ACTIONS}"
            )
        self.sides = [str(agent) for agent in self._agents]
        self.hidden = env.metadata.get("name") not in _HIDE_NOTHING
        # The games that are known to hide nothing are known to be zero-sum too.
        if self.hidden and self._record.is_open(self.players):
            self._play_trial_games()
        self.payoffs = self._record.settle(self.players)
        is_drawn = "ansi" in env.metadata.get("render_modes", []) and "render_mode" not in settings
        self._env = make(render_mode="ansi") if is_drawn else make()

    def _play_trial_games(self) -> None:
        rng, turns = random.Random(0), 0
        for number in range(_TRIAL_GAMES):
            if number >= 2 and turns >= _ENOUGH_TRIAL_TURNS:
                return
            self.start(rng)
            turns += play_out(self, rng, _MOST_TURNS_IN_A_TRIAL_GAME)[1]

    def start(self, rng: random.Random) -> None:
        self._env.reset(seed=rng.getrandbits(_SEED_BITS))
        self._rewards = [0.0] * self.players

    def _is_done(self, agent: Any) -> bool:
        return bool(self._env.terminations[agent] or self._env.truncations[agent])

    def _selected(self) -> Any:
        """The next agent to act. Those that are done and come before it leave the game."""
        while self._is_done(self._env.agent_selection):
            self._env.step(None)
        return self._env.agent_selection

    def turn(self) -> int | Sequence[int] | Result:
        env = self._env
        live = [agent for agent in env.agents if not self._is_done(agent)]
        if not live:
            self._record.add(self._rewards)
            # Shared rewards may differ by rounding, and shared points may not.
            is_shared = self.payoffs == "shared"
            points = self._rewards[:1] * self.players if is_shared else self._rewards
            return Result.by_points(points, f"rewards of {listed(self._rewards)}")
        first = live.index(self._selected())
        # Such an environment changes only when every agent has acted.
        if env.metadata.get("is_parallelizable"):
            return [self._agents.index(agent) for agent in live[first:] + live[:first]]
        return self._agents.index(live[first])

    def view(self, seat: int) -> Any:
        return self._env.observe(self._agents[seat])

    def legal_moves(self, seat: int) -> list[Any]:
        agent, seen = self._agents[seat], self.view(seat)
        holder = (
            seen if isinstance(seen, dict) and "action_mask" in seen else self._env.infos[agent]
        )
        return _moves(self._env.action_space(agent), holder.get("action_mask"))

    def play(self, seat: int, move: Any) -> None:
        if self._selected() != self._agents[seat]:
            raise RefusalError(f"{self.name} is parallelizable, but its agents do not take turns")
        self._env.step(_action(self._env.action_space(self._agents[seat]), move))
        for each, agent in enumerate(self._agents):
            self._rewards[each] += float(self._env.rewards.get(agent, 0))

    def picture(self) -> str:
        if getattr(self._env, "render_mode", None) == "ansi":
            return str(self._env.render())
        seen = {agent: _observation(self._env.observe(agent)) for agent in self._env.agents}
        first = seen.get(self._agents[0])
        if not self.hidden and numpy.shape(first)[2:] == (2,):
            # A board, with a plane for each side's pieces.
            marks = numpy.array(list(".XO"))[numpy.dot(first, [1, 2])]
            return "\n".join(" ".join(row) for row in marks)
        return "\n".join(f"{agent} sees {observation}" for agent, observation in seen.items())


def _observation(seen: Any) -> Any:
    return seen.get("observation", seen) if isinstance(seen, dict) else seen


def _main() -> None:
    parser = argparse.ArgumentParser("python -m joust.pettingzoo", description=__doc__)
    parser.add_argument(
        "name", help="a registered environment, or a module that has `env` or `parallel_env`"
    )
    parser.add_argument(
        "--payoffs", choices=get_args(Payoffs), help="default: what random games show"
    )
    arguments = parser.parse_args()
    serve_game(lambda: PettingZooGame(arguments.name, arguments.payoffs))


if __name__ == "__main__":
    _main()
