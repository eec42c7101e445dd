"""Faults of joust that the stories find, and that wait to be fixed.

Each excuses only the failures that it explains. It has a small story that shows it, and
test_waiting.py fails once that story passes: then delete the entry.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from .story import NAMES, Engine, Setup, Step


@dataclass
class WaitingFault:
    name: str
    checks: tuple[str, ...]  # Those that it can make fail.
    example: list[Step]
    applies: Callable = lambda failure: True

    def excuses(self, failure):
        return failure.check in self.checks and self.applies(failure)


def has_a_retired_winner(failure):
    summary = failure.scene.now.summary
    return any(
        own["retired"] and own["engine"] == summary["winner"] for own in summary["standings"]
    )


ADA, BO, CY = Engine("ada", strength=3), Engine("bo", strength=2), Engine("cy", strength=2)

WAITING = (
    WaitingFault(
        "the winner of a Swiss or a knockout is not first in the marks",
        ("the_marks_rank_the_winner_first",),
        [Step(Setup(tuple(map(Engine, NAMES[:4])), "swiss", pairs=3, is_contest=True, seed=20))],
        lambda failure: failure.scene.setup.goal in ("swiss", "knockout"),
    ),
    WaitingFault(
        "a retired entrant is the winner of a contest",
        ("the_marks_rank_the_winner_first",),
        [
            Step(Setup((replace(ADA, strength=5), BO, CY), is_contest=True, pairs=12)),
            Step(Setup((BO, CY), is_contest=True, pairs=12), "remove"),
        ],
        has_a_retired_winner,
    ),
)
