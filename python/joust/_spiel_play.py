"""OpenSpiel's games for `joust.compare`, between its policies and bots."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from joust._openings import OpeningPlay
from joust._playing import Played
from joust._protocol import RefusalError
from joust._spiel import (
    SEED_BITS,
    draw,
    is_sampled,
    load,
    measure_of,
    payoffs_of,
    points_range_of,
    pyspiel,
)

Chooser = Callable[[Any, int, random.Random], int]
"""Takes the state, the seat and a generator, and returns an action."""

_CHANCE = int(pyspiel.PlayerId.CHANCE)
_TERMINAL = int(pyspiel.PlayerId.TERMINAL)
_FOR_EACH_SEAT = "give a list with a bot for each seat, or a `joust.openspiel.NewBot`"


def random_player(state: Any, seat: int, rng: random.Random) -> int:
    """Plays each legal action equally often."""
    legal: list[int] = state.legal_actions(seat)
    # This takes half as long as `rng.choice`.
    return legal[int(rng.random() * len(legal))]


@dataclass(frozen=True)
class NewBot:
    """A player that is a new `pyspiel.Bot` in each game, so that its games follow from the seed."""

    make: Callable[[Any, int, int], Any]
    """Takes the game, the seat and a seed."""


class Play(OpeningPlay):
    """A `play` function for a `pyspiel.Game` or its name, such as `"kuhn_poker(players=3)"`.

    A player is a policy, a `pyspiel.Bot`, a `NewBot`, a function like `random_player`, or a list
    with one of these for each seat. Each game opens with `random_moves` random plies.
    """

    def __init__(self, game: Any, *, random_moves: int = 0) -> None:
        try:
            self.game = load(game, {}) if isinstance(game, str) else game
        except RefusalError as refusal:
            raise ValueError(*refusal.args) from None
        super().__init__(str(self.game).removesuffix("()"), random_moves)
        self.players = self.game.num_players()
        self.payoffs = payoffs_of(self.game)
        self.points_range = points_range_of(self.game)
        self.measure = measure_of(self.game)
        kind = self.game.get_type()
        self._needs_seed = is_sampled(self.game) and "rng_seed" in kind.parameter_specification
        self._has_chance = kind.chance_mode != pyspiel.GameType.ChanceMode.DETERMINISTIC

    def __call__(self, seated: list[Any], seed: int) -> Played:
        # Such a bot cannot say which seat it was made for, and crashes Python in another.
        if self.players > 1 and pyspiel.Bot in map(type, seated):
            raise TypeError(f"this bot may be made for one seat only; {_FOR_EACH_SEAT}")
        return super().__call__(seated, seed)

    def _play(self, seated: list[Any], rng: random.Random, chance_seed: int) -> Played | None:
        # Seeding a generator takes a third as long as a random game of Connect Four.
        chance = random.Random(chance_seed) if self._has_chance or self.random_moves else rng
        game = self.game
        if self._needs_seed:
            seeded = game.get_parameters() | {"rng_seed": chance.getrandbits(SEED_BITS)}
            game = pyspiel.load_game(game.get_type().short_name, seeded)
        bots: dict[int, Any] = {}
        choosers = [_chooser(own, game, seat, rng, bots) for seat, own in enumerate(seated)]
        state = game.new_initial_state()
        if self.random_moves:
            openers = [random_player] * len(seated)
            _advance(state, openers, chance, chance, bots, self.random_moves)
            if state.is_terminal():
                return None
        _advance(state, choosers, rng, chance, bots, -1)
        return Played(state.returns(), state.history())


def _advance(
    state: Any,
    choosers: list[Any],
    rng: random.Random,
    chance: random.Random,
    bots: dict[int, Any],
    plies: int,
) -> None:
    """Plays so many plies, or with -1 the whole game."""
    is_opening = plies > 0
    while plies:
        seat = state.current_player()
        if seat >= 0:
            action = choosers[seat](state, seat, rng)
            plies -= 1
        elif seat == _TERMINAL:
            return
        elif seat == _CHANCE:
            action = draw(state.chance_outcomes(), chance)
        else:
            _move_at_once(state, choosers, rng, bots)
            plies -= 1
            continue
        if bots:
            _inform(bots, state, seat, action, is_opening)
        state.apply_action(action)


def _inform(bots: dict[int, Any], state: Any, seat: int, action: int, is_opening: bool) -> None:
    """Tells the bots of an action that they did not choose themselves."""
    chooser = None if is_opening else bots.get(seat)
    for bot in _distinct(bots):
        if bot is not chooser:
            bot.inform_action(state, seat, action)


def _distinct(bots: dict[int, Any]) -> list[Any]:
    """One bot may have several seats."""
    return list({id(bot): bot for bot in bots.values()}.values())


def _move_at_once(
    state: Any, choosers: list[Any], rng: random.Random, bots: dict[int, Any]
) -> None:
    actions = [
        choose(state, seat, rng) if state.legal_actions(seat) else pyspiel.INVALID_ACTION
        for seat, choose in enumerate(choosers)
    ]
    for bot in _distinct(bots):
        bot.inform_actions(state, actions)
    state.apply_actions(actions)


def _chooser(player: Any, game: Any, seat: int, rng: random.Random, bots: dict[int, Any]) -> Any:
    """Seats a player for one game, and adds it to `bots` if it is one."""
    if player is random_player:
        return player
    if isinstance(player, NewBot):
        bots[seat] = player.make(game, seat, rng.getrandbits(SEED_BITS))
        return partial(_by_bot, bots[seat])
    if isinstance(player, pyspiel.Bot):
        if hasattr(player, "player_id") and player.player_id() != seat:
            raise TypeError(f"this bot plays only the seat {player.player_id()}; {_FOR_EACH_SEAT}")
        player.restart()
        bots[seat] = player
        return partial(_by_bot, player)
    if isinstance(player, pyspiel.Policy):
        return partial(_by_compiled_policy, player)
    if hasattr(player, "action_probabilities"):
        return partial(_by_policy, player)
    if callable(player):
        return partial(_by_function, player)
    raise TypeError(f"{player!r} is no policy, no pyspiel.Bot, and no function (state, seat, rng)")


def _by_bot(bot: Any, state: Any, seat: int, rng: random.Random) -> int:
    return _legal(bot.step(state), state, seat)


def _by_compiled_policy(policy: Any, state: Any, seat: int, rng: random.Random) -> int:
    # Its subclasses hide this overload.
    odds = pyspiel.Policy.get_state_policy(policy, state, seat)
    return _legal(draw(odds, rng), state, seat)


def _by_policy(policy: Any, state: Any, seat: int, rng: random.Random) -> int:
    return _legal(draw(policy.action_probabilities(state, seat).items(), rng), state, seat)


def _by_function(choose: Chooser, state: Any, seat: int, rng: random.Random) -> int:
    return _legal(choose(state, seat, rng), state, seat)


def _legal(action: int, state: Any, seat: int) -> int:
    """OpenSpiel does not check this. It may play the action anyway, or crash."""
    legal = state.legal_actions(seat)
    if action not in legal:
        raise ValueError(f"the player in seat {seat} chose {action!r}, which is not among {legal}")
    return action
