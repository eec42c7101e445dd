"""PettingZoo's environments for `joust.compare`."""

import random
from typing import Any

from joust._game import Payoffs
from joust._openings import OpeningPlay
from joust._payoffs import PayoffRecord
from joust._playing import Played, with_arguments
from joust._protocol import RefusalError
from joust._zoo import (
    MOST_ACTIONS,
    MOST_TURNS_IN_A_TRIAL_GAME,
    SEED_BITS,
    allowed_moves,
    as_action,
    count_actions,
    find,
    in_turns,
    mask_of,
    numpy,
    pettingzoo,
    play_trial_games,
)


def random_player(observation: Any, actions: Any, rng: random.Random) -> Any:
    """Plays each legal action equally often."""
    if isinstance(actions, list):
        return rng.choice(actions)
    actions.seed(rng.getrandbits(SEED_BITS))
    return actions.sample()


class Play(OpeningPlay):
    """A `play` function for an AEC or a parallel environment, or for the name of one.

    A player is a function like `random_player`, or a list with one for each seat. Its `actions` are
    the legal ones, or the action space if they cannot be listed. Its points are its total reward.

    Each game opens with `random_moves` random plies. Without `payoffs`, random games show how the
    rewards are shared out, and a later game that contradicts them is an error.
    """

    def __init__(self, env: Any, *, random_moves: int = 0, payoffs: Payoffs | None = None) -> None:
        try:
            env = find(env)() if isinstance(env, str) else env
        except RefusalError as refusal:
            raise ValueError(*refusal.args) from None
        self.env = in_turns(env) if isinstance(env, pettingzoo.ParallelEnv) else env
        name = getattr(self.env, "metadata", {}).get("name") or type(env.unwrapped).__name__
        # PettingZoo's environments keep the arguments that they were made with.
        values = getattr(env.unwrapped, "_ezpickle_args", ())
        keywords = getattr(env.unwrapped, "_ezpickle_kwargs", {})
        super().__init__(with_arguments(name, values, keywords), random_moves)
        self._seats = {agent: seat for seat, agent in enumerate(self.env.possible_agents)}
        self._is_listed = {agent: _can_list(self.env.action_space(agent)) for agent in self._seats}
        self.players = len(self._seats)
        self._record = PayoffRecord(payoffs, '`payoffs="{}"` in `Play`')
        if self._record.is_open(self.players):
            play_trial_games(self._play_trial_game)
        self.payoffs = self._record.settle(self.players)

    def _play_trial_game(self, rng: random.Random) -> int:
        self._start(rng)
        if self._advance([random_player] * self.players, rng, MOST_TURNS_IN_A_TRIAL_GAME):
            self._record.add(self._rewards)
        return len(self._actions)

    def _play(self, seated: list[Any], rng: random.Random, chance_seed: int) -> Played | None:
        chance = random.Random(chance_seed)
        self._start(chance)
        is_over = self._advance([random_player] * self.players, chance, self.random_moves)
        if is_over and self.random_moves:
            return None
        self._advance(seated, rng, -1)
        self._record.add(self._rewards)
        # Shared rewards may differ by rounding, and shared points may not.
        points = self._rewards[:1] * self.players if self.payoffs == "shared" else self._rewards
        return Played(points, self._actions)

    def _start(self, chance: random.Random) -> None:
        self.env.reset(seed=chance.getrandbits(SEED_BITS))
        self._rewards = [0.0] * self.players
        self._actions: list[Any] = []

    def _advance(self, seated: list[Any], rng: random.Random, plies: int) -> bool:
        """Plays so many plies, or with -1 the whole game. Returns whether the game is over."""
        env = self.env
        while env.agents:
            agent = env.agent_selection
            if env.terminations[agent] or env.truncations[agent]:
                env.step(None)
                continue
            if plies == 0:
                return False
            plies -= 1
            action = self._choose(seated[self._seats[agent]], agent, rng)
            self._actions.append(action.tolist() if hasattr(action, "tolist") else action)
            env.step(action)
            for rewarded, reward in env.rewards.items():
                self._rewards[self._seats[rewarded]] += float(reward)
        return True

    def _choose(self, player: Any, agent: Any, rng: random.Random) -> Any:
        observation = self.env.observe(agent)
        space = self.env.action_space(agent)
        if not self._is_listed[agent]:
            return player(observation, space, rng)
        legal = allowed_moves(space, mask_of(observation, self.env.infos[agent]))
        move = player(observation, list(legal), rng)
        # An environment may take an illegal action as a loss, which would hide the player's fault.
        if (move := _as_listed(move)) not in legal:
            raise ValueError(f"the player of {agent} chose {move!r}, which is not among {legal}")
        return as_action(space, move)


def _can_list(space: Any) -> bool:
    try:
        return count_actions(space) <= MOST_ACTIONS
    except RefusalError:
        return False


def _as_listed(move: Any) -> Any:
    """An action as a number or a tuple of such, where it is an array or a list."""
    if isinstance(move, numpy.ndarray | numpy.generic):
        move = move.tolist()
    return tuple(map(_as_listed, move)) if isinstance(move, list | tuple) else move
