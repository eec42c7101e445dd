"""PettingZoo's environments as rules: `python -m joust.pettingzoo connect_four_v3`.

A move is the number of a discrete action, or several as in `1,2`. A view is the agent's
observation. `Play` is for `joust.compare`.
"""

import argparse
import random
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, get_args

from joust._game import MOST_PLAYERS, Game, Payoffs, Result, listed, play_out, serve_game
from joust._payoffs import PayoffRecord
from joust._protocol import RefusalError, Scalar
from joust._zoo import (
    MOST_ACTIONS,
    MOST_TURNS_IN_A_TRIAL_GAME,
    SEED_BITS,
    allowed_moves,
    as_action,
    count_actions,
    find,
    mask_of,
    numpy,
    play_trial_games,
)
from joust._zoo_play import Play, random_player

__all__ = ["PettingZooGame", "Play", "random_player"]

# An environment does not say whether it hides anything, so all others are taken to.
_HIDE_NOTHING = {"chess_v6", "connect_four_v3", "go_v6", "rps_v2", "tictactoe_v3"}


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
        make = partial(find(self.name), **settings)
        self._env = env = make()
        self._agents = list(env.possible_agents)
        self.players = len(self._agents)
        if not 1 <= self.players <= MOST_PLAYERS:
            raise RefusalError(
                f"{self.name} has {self.players} agents, and joust takes 1 to {MOST_PLAYERS}"
            )
        actions = max(count_actions(env.action_space(agent)) for agent in self._agents)
        if actions > MOST_ACTIONS:
            raise RefusalError(
                f"{self.name} has {actions} actions, and joust lists at most {MOST_ACTIONS}"
            )
        self.sides = [str(agent) for agent in self._agents]
        self.hidden = env.metadata.get("name") not in _HIDE_NOTHING
        # The games that are known to hide nothing are known to be zero-sum too.
        if self.hidden and self._record.is_open(self.players):
            play_trial_games(self._play_trial_game)
        self.payoffs = self._record.settle(self.players)
        is_drawn = "ansi" in env.metadata.get("render_modes", []) and "render_mode" not in settings
        self._env = make(render_mode="ansi") if is_drawn else make()

    def _play_trial_game(self, rng: random.Random) -> int:
        self.start(rng)
        return play_out(self, rng, MOST_TURNS_IN_A_TRIAL_GAME)[1]

    def start(self, rng: random.Random) -> None:
        self._env.reset(seed=rng.getrandbits(SEED_BITS))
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
        agent = self._agents[seat]
        mask = mask_of(self.view(seat), self._env.infos[agent])
        return allowed_moves(self._env.action_space(agent), mask)

    def play(self, seat: int, move: Any) -> None:
        if self._selected() != self._agents[seat]:
            raise RefusalError(f"{self.name} is parallelizable, but its agents do not take turns")
        self._env.step(as_action(self._env.action_space(self._agents[seat]), move))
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
