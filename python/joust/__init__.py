"""Games and bots for the joust tournament harness, and its runs as plain records.

Subclass `Game` or `Bot` and call its `main`, to make a program that joust can start.
`compare` and `tune` judge players that are objects of this process.
`run` plays a tournament file, and `load` reads a run's folder.
"""

import importlib
from typing import TYPE_CHECKING

from joust._bot import Bot, Decision, Limit, Request, Retry
from joust._game import Game, NotatedGame, Notation, Result
from joust._runs import JoustError, Run, load, run

if TYPE_CHECKING:
    from joust._compare import Played, Report, compare, tune
else:

    def __getattr__(name):
        # A bot needs none of these, and may be started for every game.
        if name in ("openspiel", "pettingzoo"):
            return importlib.import_module(f"joust.{name}")
        if name not in __all__:
            raise AttributeError(f"module 'joust' has no attribute {name!r}")
        from joust import _compare

        return getattr(_compare, name)


__all__ = [
    "Bot",
    "Decision",
    "Game",
    "JoustError",
    "Limit",
    "NotatedGame",
    "Notation",
    "Played",
    "Report",
    "Request",
    "Result",
    "Retry",
    "Run",
    "compare",
    "load",
    "run",
    "tune",
]
