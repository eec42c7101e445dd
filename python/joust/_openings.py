"""What the ready-made `play` functions share: their generators, and opening with random moves."""

import operator
import random
from abc import ABC, abstractmethod
from typing import Any

from joust._playing import Played

_MOST_OPENINGS = 1000
# A pair's seed has 31 bits, so what is added above them gives a stream that no player has.
_CHANCE_STREAM = 1 << 32


class OpeningPlay(ABC):
    """Chance and the opening have a generator that no player draws from, so that the games of a
    pair begin alike."""

    players: int

    def __init__(self, name: str, random_moves: int) -> None:
        self.random_moves = operator.index(random_moves)
        if self.random_moves < 0:
            raise ValueError(f"`random_moves` must be at least 0, not {random_moves}")
        self.name = f"{name}, random_moves={random_moves}" if random_moves else name

    def __call__(self, seated: list[Any], seed: int) -> Played:
        if len(seated) != self.players:
            raise ValueError(f"{self.name} has {self.players} seats, so leave out `players`")
        own = [it[seat] if type(it) in (list, tuple) else it for seat, it in enumerate(seated)]
        for attempt in range(1, _MOST_OPENINGS + 1):
            played = self._play(own, random.Random(seed), seed + attempt * _CHANCE_STREAM)
            if played is not None:
                return played
        raise ValueError(f"no game of {self.name} outlasts its random moves")

    @abstractmethod
    def _play(self, seated: list[Any], rng: random.Random, chance_seed: int) -> Played | None:
        """Plays a game, or gives `None` if the random moves end it. `rng` is the players'."""
