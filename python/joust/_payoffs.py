"""Telling from finished games whether seats are opposed, on their own or cooperating."""

import math
from collections.abc import Sequence

from joust._game import Payoffs, listed
from joust._protocol import RefusalError

# After so many ties at differing rewards, and no other result, a game is taken to be cooperative.
_MOST_TIES = 50


def _is_close(one: float, other: float) -> bool:
    """Allows for rewards that were added up in single precision."""
    return math.isclose(one, other, rel_tol=1e-5, abs_tol=1e-4)


class PayoffRecord:
    """What the games so far have shown, for rules that do not declare their payoffs."""

    def __init__(self, given: Payoffs | None, spelling: str = "`--payoffs {}`") -> None:
        """`spelling` is how the user gives the payoffs, for messages."""
        self._option = spelling.format
        self._given = given
        self._settled: Payoffs | None = None
        self._games = 0
        self._first: list[float] = []
        self._other_sum: list[float] | None = None
        """The first game whose rewards had another sum than those of the first."""
        self._unequal: list[float] | None = None
        """The first game in which the seats did not all get the same."""

    def is_open(self, players: int) -> bool:
        """Whether trial games are needed."""
        return self._given is None and players > 1

    def settle(self, players: int) -> Payoffs:
        """Fixes the payoffs, so that a game which contradicts them is refused from now on."""
        if players == 1:
            return "own"
        self._settled = self._given or self._shown()
        return self._settled

    def add(self, rewards: Sequence[float]) -> None:
        """Takes the rewards of a finished game."""
        self._games += 1
        self._first = self._first or list(rewards)
        if self._other_sum is None and not _is_close(sum(rewards), sum(self._first)):
            self._other_sum = list(rewards)
        if self._unequal is None and not _is_close(min(rewards), max(rewards)):
            self._unequal = list(rewards)
        self._check()

    def _shown(self) -> Payoffs:
        if self._other_sum is None:
            return "opposed"
        return "shared" if self._unequal is None else "own"

    def _check(self) -> None:
        if self._settled is None:
            return
        shown = self._shown()
        if self._settled == "shared":
            if self._unequal is not None:
                raise RefusalError(
                    f"the rewards were taken to be shared, but a game gave {listed(self._unequal)}"
                    f"; add {self._option('own')} to go by each agent's own, or "
                    f"{self._option('opposed')} to go by their order"
                )
        elif self._settled == "opposed" and self._given is None:
            if self._other_sum is not None:
                raise RefusalError(
                    "the rewards were taken to sum to a constant, but one game gave "
                    f"{listed(self._first)}, and another {listed(self._other_sum)}; add "
                    f"{self._option(shown)}, or {self._option('opposed')} if only their order "
                    "counts"
                )
        elif shown == "shared" and self._games >= _MOST_TIES:
            raise RefusalError(
                f"all agents got the same reward in each of {self._games} games, so "
                f"{self._option(self._settled)} can tell no engines apart; use "
                f"{self._option('shared')}"
            )
