"""Finding a PettingZoo environment, and listing its actions."""

import importlib
import itertools
import math
import random
from collections.abc import Callable
from functools import partial
from typing import Any

from joust._protocol import RefusalError

try:
    import gymnasium
    import numpy as numpy
    import pettingzoo as pettingzoo
    from pettingzoo.utils.conversions import parallel_to_aec
except ModuleNotFoundError as missing:
    missing.msg += "; it comes with: pip install pettingzoo pygame-ce"
    raise

SEED_BITS = 31
# Each move is listed on a line, which has at most 1 MiB.
MOST_ACTIONS = 50_000
# Random games show how the rewards are shared out. After two games, few turns are enough.
_TRIAL_GAMES = 30
_ENOUGH_TRIAL_TURNS = 2_000
MOST_TURNS_IN_A_TRIAL_GAME = 10_000


def find(name: str) -> Callable[..., Any]:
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
        return lambda **settings: in_turns(module.parallel_env(**settings))
    raise RefusalError(f"the module `{name}` has neither `env` nor `parallel_env`")


def in_turns(parallel_env: Any) -> Any:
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


def count_actions(space: Any) -> int:
    if isinstance(space, gymnasium.spaces.Discrete):
        return int(space.n)
    return math.prod(map(count_actions, _parts(space)))


def allowed_moves(space: Any, mask: Any) -> list[Any]:
    """The numbers, or tuples of them, that a mask allows. It may be a mask for each part."""
    if isinstance(space, gymnasium.spaces.Discrete):
        indices = range(space.n) if mask is None else numpy.flatnonzero(mask)
        return [int(space.start + index) for index in indices]
    parts = _parts(space)
    if isinstance(mask, tuple | list) and len(mask) == len(parts):
        return list(itertools.product(*map(allowed_moves, parts, mask)))
    moves = list(itertools.product(*(allowed_moves(part, None) for part in parts)))
    if mask is None:
        return moves
    if numpy.size(mask) != len(moves):
        raise RefusalError(
            f"an action mask of {space} must be a tuple with a mask for each part, "
            "or an array with an entry for each combination"
        )
    return [moves[index] for index in numpy.flatnonzero(mask)]


def as_action(space: Any, move: Any) -> Any:
    """A move in the type that its space holds."""
    if isinstance(space, gymnasium.spaces.Discrete):
        return move
    if isinstance(space, gymnasium.spaces.Tuple):
        return tuple(map(as_action, space.spaces, move))
    return numpy.array(move, dtype=space.dtype)


def mask_of(observation: Any, info: Any) -> Any:
    """An agent's action mask, which an environment may keep in either place, or `None`."""
    is_observed = isinstance(observation, dict) and "action_mask" in observation
    return (observation if is_observed else info).get("action_mask")


def play_trial_games(play_one: Callable[[random.Random], int]) -> None:
    """Has random games played, always the same. `play_one` returns its number of turns."""
    rng, turns = random.Random(0), 0
    for number in range(_TRIAL_GAMES):
        if number >= 2 and turns >= _ENOUGH_TRIAL_TURNS:
            return
        turns += play_one(rng)
