"""PettingZoo's two-player environments as rules: `python -m joust.pettingzoo connect_four_v3`.

A move is the number of a discrete action, and a view is the agent's observation.
"""

import argparse
import importlib
import random
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from joust._game import Game, Result, serve_game
from joust._protocol import RefusalError, Scalar

try:
    import gymnasium
    import numpy
    import pettingzoo
except ModuleNotFoundError as missing:
    missing.msg += "; it comes with: pip install pettingzoo pygame-ce"
    raise

# An environment does not say whether it hides anything, so all others are taken to.
_HIDE_NOTHING = {"chess_v6", "connect_four_v3", "go_v6", "rps_v2", "tictactoe_v3"}
_SEED_BITS = 31


def _find(name: str) -> Callable[..., Any]:
    """What makes the environment of this name: a registered one, or a module's `env`."""
    wanted = name.replace("-v", "_v")
    for key, spec in reversed(pettingzoo.aec_registry.items()):
        names = (key.replace("-v", "_v"), f"{spec.name}_v{spec.version}", spec.name)
        if wanted in names:
            return partial(pettingzoo.make, "aec", spec)
    try:
        make: Callable[..., Any] = importlib.import_module(name).env
    except ModuleNotFoundError as missing:
        if not name.startswith(missing.name or ""):
            raise
        raise RefusalError(f"`{name}` is neither in PettingZoo's registry nor a module") from None
    return make


class PettingZooGame(Game):
    """An AEC environment, whose keyword arguments are its settings."""

    margin_unit = "points"

    def __init__(self, name: str) -> None:
        self.name = name

    def configure(self, settings: Mapping[str, Scalar]) -> None:
        make = _find(self.name)
        self._env = env = make(**settings)
        if "ansi" in env.metadata.get("render_modes", []) and "render_mode" not in settings:
            self._env = env = make(**settings, render_mode="ansi")
        self._agents = list(env.possible_agents)
        if len(self._agents) != 2:
            raise RefusalError(f"{self.name} has {len(self._agents)} agents, and joust takes two")
        spaces = map(env.action_space, self._agents)
        if not all(isinstance(space, gymnasium.spaces.Discrete) for space in spaces):
            raise RefusalError(f"the actions of {self.name} are not discrete")
        self.sides = (str(self._agents[0]), str(self._agents[1]))
        self.hidden = env.metadata.get("name") not in _HIDE_NOTHING

    def start(self, rng: random.Random) -> None:
        self._env.reset(seed=rng.getrandbits(_SEED_BITS))
        self._rewards = [0.0, 0.0]

    def _is_done(self, agent: Any) -> bool:
        return bool(self._env.terminations[agent] or self._env.truncations[agent])

    def turn(self) -> int | Sequence[int] | Result:
        env = self._env
        if all(map(self._is_done, env.agents)):
            first, second = self._rewards
            return Result.by_margin((first - second) / 2, f"rewards of {first:g} and {second:g}")
        while self._is_done(env.agent_selection):
            env.step(None)
        seat = self._agents.index(env.agent_selection)
        # Such an environment changes only when every agent has acted.
        at_once = env.metadata.get("is_parallelizable") and len(env.agents) == 2
        return [seat, 1 - seat] if at_once else seat

    def view(self, seat: int) -> Any:
        return self._env.observe(self._agents[seat])

    def legal_moves(self, seat: int) -> list[int]:
        agent, seen = self._agents[seat], self.view(seat)
        space = self._env.action_space(agent)
        holder = (
            seen if isinstance(seen, dict) and "action_mask" in seen else self._env.infos[agent]
        )
        mask = holder.get("action_mask", [True] * space.n)
        return [int(space.start + index) for index in numpy.flatnonzero(mask)]

    def play(self, seat: int, move: int) -> None:
        if self._env.agent_selection != self._agents[seat]:
            raise RefusalError(f"{self.name} is parallelizable, but its agents do not alternate")
        self._env.step(move)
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
    parser.add_argument("name", help="a registered environment, or a module that has `env`")
    name = parser.parse_args().name
    serve_game(lambda: PettingZooGame(name))


if __name__ == "__main__":
    _main()
