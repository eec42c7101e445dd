"""Faults of joust that the stories find, and that wait to be fixed.

Each excuses only the failures that it explains. It has a small story that shows it, and
test_waiting.py fails once that story passes: then delete the entry.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from reference.samples import by_pairing, pairs_of

from .story import NAMES, Engine, Setup, Step


@dataclass
class WaitingFault:
    name: str
    checks: tuple[str, ...]  # Those that it can make fail.
    example: list[Step]
    applies: Callable = lambda failure: True
    spoils_the_run: bool = False  # Whether the rest of the story would only fail for it again.

    def excuses(self, failure):
        return failure.check in self.checks and self.applies(failure)


def pairings_in(failure):
    return by_pairing(pairs_of(failure.scene.now.games)).values()


def has_an_opening_from_each_side_in_turn(failure):
    def has_one(pairs):
        return len({pair.opening for pair in pairs}) < len({pair.situation for pair in pairs})

    return failure.scene.setup.seats == "alternate" and any(
        has_one(pairs) and not pairs[0].games[0]["repeats_count"] for pairs in pairings_in(failure)
    )


def has_pairs_that_differ_by_a_forfeit(failure):
    return any(pair.has_forfeit for pairs in pairings_in(failure) for pair in pairs)


def may_only_replay(failure):
    """Whether it is a test or a league in which two engines may have nothing new to show."""
    setup = failure.scene.setup
    steady = [own for own in setup.engines if own.style == "deterministic" or own.fault]
    return setup.goal in ("sprt", "league") and setup.pairs is None and len(steady) >= 2


def has_a_retired_winner(failure):
    summary = failure.scene.now.summary
    return any(
        own["retired"] and own["engine"] == summary["winner"] for own in summary["standings"]
    )


def is_rated_around_other_engines(failure):
    def held(summary):
        standings = summary["standings"]
        return {own["engine"] for own in standings if own["elo_low"] == own["elo_high"] == 0}

    scene = failure.scene
    is_edited = any(step.setup.engines != scene.setup.engines for step in scene.steps)
    is_free = scene.setup.goal == "round-robin" and is_edited
    return is_free and held(scene.now.rated) != held(scene.now.summary)


def has_a_confirmation_won_but_for_replays(failure):
    confirmation = failure.scene.now.summary["confirmation"]
    return not any(confirmation["pentanomial"][:4]) and confirmation["score"] < 1


ADA, BO, CY = Engine("ada", strength=3), Engine("bo", strength=2), Engine("cy", strength=2)
STEADY = tuple(replace(engine, style="deterministic") for engine in (ADA, BO))
FORFEITER = Engine("ada", strength=1, fault="illegal", forfeit_percent=30)
LEAGUE = Setup((ADA, BO), "league", pairs=None)

WAITING = (
    WaitingFault(
        "with alternating seats, an opening played from the other side is taken for variation",
        (
            "pairings_match_the_reference",
            "ratings_match_the_reference",
            "the_sprt_matches_the_reference",
            "pairs_that_differ_all_count",
            "rate_matches_the_json",
        ),
        [Step(Setup(STEADY, book="short book", seats="alternate", pairs=20))],
        has_an_opening_from_each_side_in_turn,
    ),
    WaitingFault(
        "pairs with a forfeit are dropped as replays, though their moves differ",
        ("pairs_that_differ_all_count",),
        [Step(Setup((replace(ADA, fault="illegal", forfeit_percent=100), BO), book="no book"))],
        has_pairs_that_differ_by_a_forfeit,
    ),
    WaitingFault(
        "a test or a league plays on though its book has nothing new to show",
        ("the_run_ends",),
        [Step(Setup(STEADY, "sprt", book="no book", pairs=None))],
        may_only_replay,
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
    WaitingFault(
        "an edited round-robin and its export take different ones of equally busy anchors",
        ("rate_matches_the_json",),
        [Step(Setup((ADA, BO, CY))), Step(Setup((BO, CY)), "remove")],
        is_rated_around_other_engines,
    ),
    WaitingFault(
        "a pick that won every pair that counts is not recommended, if it lost in a replay",
        ("the_pick_is_recommended_just_if_it_won",),
        [Step(Setup((FORFEITER,), "tune sweep", book="no book", pairs=2, seed=19))],
        has_a_confirmation_won_but_for_replays,
    ),
    WaitingFault(
        "the top rating is named across groups that the games do not order",
        ("the_top_rating_is_a_rating_above_the_others",),
        [
            Step(
                Setup(
                    (replace(ADA, strength=5), *(replace(own, strength=0) for own in (BO, CY))),
                    book="no book",
                    pairs=2,
                )
            )
        ],
    ),
)
