"""Faults of joust that the stories find, and that wait to be fixed.

Each excuses only the failures that it explains. It has a small story that shows it, and
test_waiting.py fails once that story passes: then delete the entry.
"""

from collections.abc import Callable
from dataclasses import dataclass

from .story import Step


@dataclass
class WaitingFault:
    name: str
    checks: tuple[str, ...]  # Those that it can make fail.
    example: list[Step]
    applies: Callable = lambda failure: True

    def excuses(self, failure):
        return failure.check in self.checks and self.applies(failure)


WAITING = ()
