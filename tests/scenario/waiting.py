"""Faults of joust that the stories find, and that wait to be fixed.

Each excuses only the failures that it explains. It has a small story that shows it, and
test_waiting.py fails once that story passes: then delete the entry.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from reference.samples import by_pairing, pairs_of

from .story import NAMES, Engine, Setup, Step, draw_story


@dataclass
class WaitingFault:
    name: str
    checks: tuple[str, ...]  # Those that it can make fail.
    example: list[Step]
    applies: Callable = lambda failure: True

    def excuses(self, failure):
        return failure.check in self.checks and self.applies(failure)


def pairings_in(failure):
    return by_pairing(pairs_of(failure.scene.now.games)).values()


def has_forfeits_among_replays(failure):
    return any(
        any(pair.has_forfeit for pair in pairs)
        and len({(pair.opening, pair.play) for pair in pairs}) < len(pairs)
        for pairs in pairings_in(failure)
    )


def is_a_league_of_steady_engines(failure):
    setup = failure.scene.setup
    steady = [own for own in setup.engines if own.style == "deterministic" or own.fault]
    return setup.goal == "league" and setup.pairs is None and len(steady) >= 2


def has_a_pairing_in_both_orders(failure):
    setup = failure.scene.setup
    is_steady_model = setup.goal == "tune model" and setup.engines[0].style == "deterministic"
    return is_steady_model and any(
        len({tuple(pair.engines) for pair in pairs}) > 1 for pairs in pairings_in(failure)
    )


def has_a_retired_winner(failure):
    summary = failure.scene.now.summary
    return any(
        own["retired"] and own["engine"] == summary["winner"] for own in summary["standings"]
    )


ADA, BO, CY = Engine("ada", strength=3), Engine("bo", strength=2), Engine("cy", strength=2)
BROKEN = replace(ADA, fault="illegal", forfeit_percent=100)

WAITING = (
    WaitingFault(
        "among many replays, a pair with a forfeit is dropped too, though its moves differ",
        ("pairs_that_differ_all_count",),
        [Step(Setup((BROKEN, BO), book="no book", pairs=40))],
        has_forfeits_among_replays,
    ),
    WaitingFault(
        "a league plays on though two of its engines have nothing new to show",
        ("the_run_ends",),
        draw_story(557)[:1],
        is_a_league_of_steady_engines,
    ),
    WaitingFault(
        "replays count in a tuner's pairing once its two candidates have met in both orders",
        ("pairings_match_the_reference", "ratings_match_the_reference", "rate_matches_the_json"),
        draw_story(316)[:2],
        has_a_pairing_in_both_orders,
    ),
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
