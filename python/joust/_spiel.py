"""Loading an OpenSpiel game, and what joust needs to know of it."""

import importlib
import math
import random
from collections.abc import Iterable, Mapping
from typing import Any, Literal

from joust._game import MOST_PLAYERS, Payoffs
from joust._protocol import RefusalError, Scalar, checked

try:
    import pyspiel as pyspiel
except ModuleNotFoundError as missing:
    missing.msg += "; it comes with: pip install open_spiel"
    raise

SEED_BITS = 31


def load(name: str, settings: Mapping[str, Scalar]) -> Any:
    parameters = pyspiel.game_parameters_from_string(name)
    short_name = parameters.pop("name", "")
    if short_name not in pyspiel.registered_names() or "python_" in name:
        # This registers the games that are written in Python, and takes longer than all the rest.
        importlib.import_module("open_spiel.python.games")
    kinds = {kind.short_name: kind for kind in pyspiel.registered_games()}
    if short_name not in kinds:
        raise RefusalError(f"OpenSpiel has no game `{short_name}`; see pyspiel.registered_names()")
    parameters |= checked(settings, kinds[short_name].parameter_specification, "setting")
    game = pyspiel.load_game(short_name, parameters)
    if game.get_type().dynamics == pyspiel.GameType.Dynamics.MEAN_FIELD:
        raise RefusalError(f"{name} is a mean-field game, which a population plays and not seats")
    if game.num_players() > MOST_PLAYERS:
        count = game.num_players()
        raise RefusalError(f"{name} has {count} players, and joust takes at most {MOST_PLAYERS}")
    return game


def payoffs_of(game: Any) -> Payoffs:
    utility, kinds = game.get_type().utility, pyspiel.GameType.Utility
    if game.num_players() == 1 or utility == kinds.GENERAL_SUM:
        return "own"
    return "shared" if utility == kinds.IDENTICAL else "opposed"


def points_range_of(game: Any) -> tuple[float, float] | None:
    least, most = game.min_utility(), game.max_utility()
    adds_rewards = game.get_type().reward_model == pyspiel.GameType.RewardModel.REWARDS
    # Such bounds are estimates: a good player of 2048 gets more than that game's.
    if adds_rewards and payoffs_of(game) != "opposed":
        return None
    return (least, most) if 0 < most - least < math.inf else None


def is_hidden(game: Any) -> bool:
    return bool(game.get_type().information == pyspiel.GameType.Information.IMPERFECT_INFORMATION)


def is_sampled(game: Any) -> bool:
    return bool(game.get_type().chance_mode == pyspiel.GameType.ChanceMode.SAMPLED_STOCHASTIC)


def measure_of(game: Any) -> Literal["margin"] | None:
    """A game that is not just won or lost is played for its points."""
    return None if (game.min_utility(), game.max_utility()) in ((-1, 1), (0, 1)) else "margin"


def draw(odds: Iterable[tuple[int, float]], rng: random.Random) -> int:
    """One of the actions, by their probabilities."""
    actions, weights = zip(*odds, strict=True)
    action: int = rng.choices(actions, weights)[0]
    return action
