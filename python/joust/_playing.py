"""Playing jobs with the user's `play` function, in whichever process calls it."""

import re
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass, field
from functools import lru_cache
from reprlib import repr as brief
from typing import Any, NamedTuple
from zlib import crc32

from joust._protocol import Scalar

Job = tuple[int, int, list[list[str]], dict[str, dict[str, Scalar]]]
"""A number, a seed, the names in the seats of each game, and the options of any that are tuned."""
Answer = tuple[int, list[list[float]], list[int]]
"""A job's number, the points of each game, and a checksum of each game's moves where known."""

SLICE_SECONDS = 0.01
"""Answers are sent this often, or after each job if that takes longer."""

_PLAYERS_KEPT = 32
_LONGEST_ARGUMENTS = 50
_ANY_NUMBER = (-sys.float_info.max, sys.float_info.max)


class Played(NamedTuple):
    """What `play` may return in place of the points, so that joust can recognise a replay."""

    points: Any
    """A number for each seat."""
    moves: object
    """Anything whose `repr` is the same for the same game, and differs for another."""


@dataclass
class Slice:
    """The jobs that were played in one go, and what cut that short, if anything did."""

    answers: list[Answer] = field(default_factory=list)
    seconds: float = 0.0
    error: BaseException | None = None

    def jobs_in(self, seconds: float) -> int:
        """How many jobs take so long at this pace, but at least one."""
        return max(1, int(seconds * len(self.answers) / self.seconds)) if self.seconds else 1


def add_note(error: BaseException, note: str) -> None:
    """Does what `error.add_note` does from Python 3.11 on."""
    vars(error).setdefault("__notes__", []).append(note)


def with_arguments(name: str, values: Iterable[Any], keywords: Mapping[str, Any]) -> str:
    """A game's name with its parameters, as a call would be written."""
    parts = [_as_text(value) for value in values]
    parts += [f"{key}={_as_text(value)}" for key, value in sorted(keywords.items())]
    text = ", ".join(parts)
    if len(text) > _LONGEST_ARGUMENTS:
        text = f"{text[:_LONGEST_ARGUMENTS]}... {crc32(ascii(text).encode()):08x}"
    return f"{name}({text})" if text else name


def _as_text(value: object) -> str:
    """An object's address is left out, as it is another in every process."""
    return re.sub(r" at 0x[0-9a-f]+", "", " ".join(repr(value).split()))


@dataclass
class Table:
    """A game and its players. Each worker has a copy."""

    play: Callable[[list[Any], int], Any]
    engines: Mapping[str, Any]
    points_range: tuple[float, float] | None
    varies: bool = False
    make_player: Callable[..., Any] | None = None
    _made: Callable[..., Any] | None = None

    def play_slice(self, jobs: deque[Job]) -> Slice:
        """Takes jobs from the front and plays them, until the time of a slice is up."""
        done = Slice()
        started = time.perf_counter()
        try:
            while jobs and done.seconds < SLICE_SECONDS:
                done.answers.append(self._play_job(*jobs.popleft()))
                done.seconds = time.perf_counter() - started
        except BaseException as error:
            done.error = error
        return done

    def _play_job(
        self, number: int, seed: int, lineups: list[list[str]], tuned: dict[str, dict[str, Scalar]]
    ) -> Answer:
        engines = self.engines
        if tuned:
            engines = {**engines, **{name: self._make(own) for name, own in tuned.items()}}
        points = []
        checksums = []
        for names in lineups:
            try:
                returned = self.play([engines[name] for name in names], seed)
                if type(returned) is Played:
                    checksums.append(crc32(ascii(returned.moves).encode()))
                    returned = returned.points
                points.append(self._checked(returned, len(names)))
            except Exception as error:
                add_note(error, f"joust: this game had the seats {names} and the seed {seed}.")
                raise
        return number, points, [seed] * len(points) if self.varies else checksums

    def _make(self, options: dict[str, Scalar]) -> Any:
        assert self.make_player is not None
        # The cache is made here, since it could not be pickled for a worker.
        if self._made is None:
            self._made = lru_cache(_PLAYERS_KEPT, typed=True)(self.make_player)
        return self._made(**options)

    def _checked(self, returned: Any, seats: int) -> list[float]:
        """A copy of the points, as `play` may fill the same list again."""
        numbers = returned if type(returned) is list else _in_seat_order(returned, seats)
        try:
            points = [*map(float, numbers)]
        except (TypeError, ValueError, OverflowError):
            raise _not_points(returned) from None
        if len(points) != seats:
            raise ValueError(
                f"`play` returned {brief(returned)}, but the game has {seats} seats (`players`)"
            )
        least, most = self.points_range or _ANY_NUMBER
        for own in points:
            if not least <= own <= most:
                rule = f"within {self.points_range}" if self.points_range else "finite"
                raise ValueError(f"`play` returned {brief(returned)}, but points must be {rule}")
        return points


def _in_seat_order(returned: Any, seats: int) -> Any:
    if type(returned) is tuple:
        return returned
    # Going through these would give keys, characters, or numbers in no order.
    if isinstance(returned, Mapping | Set | str | bytes):
        raise _not_points(returned)
    is_number = not isinstance(returned, Iterable) or getattr(returned, "ndim", None) == 0
    return [returned] if is_number and seats == 1 else returned


def _not_points(returned: object) -> TypeError:
    return TypeError(
        f"`play` returned {brief(returned)}, but must return a list with a number for each seat, "
        "such as [1, -1]"
    )
