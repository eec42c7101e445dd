"""Games and bots for the joust tournament harness, and its runs as plain records.

Subclass `Game` or `Bot` and call its `main`, to make a program that joust can start.
`run` plays a tournament file, and `load` reads a run's folder.
"""

from joust._bot import Bot, Decision, Limit, Request, Retry
from joust._game import Game, Result
from joust._runs import JoustError, Run, load, run

__all__ = [
    "Bot",
    "Decision",
    "Game",
    "JoustError",
    "Limit",
    "Request",
    "Result",
    "Retry",
    "Run",
    "load",
    "run",
]
