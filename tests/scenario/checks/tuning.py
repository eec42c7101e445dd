"""Checks of a finished tuning."""

import math

from reference import match
from reference.evidence import Terms
from reference.samples import by_pairing, pairs_of

from ..files import strength_option
from .compare import differences


def is_finished_tuning(scene):
    return scene.setup.is_tuning and not scene.is_midway


def a_sweep_picks_the_highest_score(scene):
    if not is_finished_tuning(scene) or scene.setup.goal != "tune sweep":
        return
    summary = scene.now.summary
    measure = "margin" if scene.setup.is_by_margin else "score"
    scores = {str(own["options"]): own[measure] for own in summary["candidates"]}
    # The counts that stand in for empty ones move a score a little.
    if scores[str(summary["best"])] < max(scores.values()) - 1e-3:
        yield f"the sweep picked {summary['best']}, and the scores are {scores}"


def the_pick_is_confirmed_on_unused_openings(scene):
    if not is_finished_tuning(scene):
        return
    summary = scene.now.summary
    pairs = pairs_of(scene.now.games)
    pick = summary["confirmation"]["engines"][0]
    own = [pair for pair in pairs if pick in pair.engines]
    for game in (game for pair in own for game in pair.games if pick in game["players"]):
        options = game["options"][game["players"].index(pick)]
        yield from differences(f"{pick} in pair {game['pair']}", options, summary["best"])
    searched = {pair.opening for pair in pairs if "(tuned" not in str(pair.engines)}
    if scene.setup.book != "no book" and any(pair.opening in searched for pair in own):
        yield "the confirmation match used an opening of the search"


def the_pick_is_recommended_just_if_it_won(scene):
    if not is_finished_tuning(scene):
        return
    summary = scene.now.summary
    tuned = scene.setup.engines[0]
    option, values = strength_option(scene.setup, tuned)
    two = summary["confirmation"]["engines"]
    met = by_pairing(pairs_of(scene.now.games))[frozenset(two)]
    has_won = match.leads_of(met, two[0], Terms.of(scene.now.games)).mean > 1e-9
    due = summary["best"] if has_won else {option: values[tuned.strength]}
    yield from differences("the recommendation", summary["recommended"], due)


def an_interval_holds_the_pick_or_says_that_it_is_the_whole_range(scene):
    if not is_finished_tuning(scene) or scene.setup.goal not in ("tune model", "tune round-robin"):
        return
    summary = scene.now.summary
    option, values = strength_option(scene.setup, scene.setup.engines[0])
    low, high = summary["intervals"][option]
    if not low <= summary["best"][option] <= high:
        yield f"the pick {summary['best']} lies outside {low} to {high}"
    is_whole = math.isclose(high - low, values[-1] - values[0])
    if is_whole != (option in summary["undetermined"]):
        yield f"the interval is {low} to {high}, and undetermined is {summary['undetermined']}"
    is_said = any(f"{option} is not determined" in note for note in summary["notes"])
    if is_said != (is_whole and option not in summary["no_effect"]):
        yield f"the interval is {low} to {high}, and the notes are {summary['notes']}"


def a_sweep_says_if_its_pick_did_worse_than_promised(scene):
    if not is_finished_tuning(scene) or scene.setup.goal != "tune sweep":
        return
    summary = scene.now.summary
    opponent = scene.setup.engines[:2][-1].name
    (promise,) = (own for own in summary["candidates"] if own["options"] == summary["best"])
    checks = [summary[key] for key in ("confirmation", "retest") if summary[key]]
    key = "margin" if scene.setup.is_by_margin else "score"
    is_due = any(
        promise[key] - check[key]
        > math.hypot(promise[key] - promise[f"{key}_low"], check[f"{key}_high"] - check[key])
        for check in checks
        if check["engines"][1] == opponent
        and None not in (promise[f"{key}_low"], check[f"{key}_high"])
    )
    if is_due != any("than the search promised" in note for note in summary["notes"]):
        yield f"the search promised {promise}, and the notes are {summary['notes']}"


CHECKS = (
    an_interval_holds_the_pick_or_says_that_it_is_the_whole_range,
    a_sweep_says_if_its_pick_did_worse_than_promised,
    a_sweep_picks_the_highest_score,
    the_pick_is_confirmed_on_unused_openings,
    the_pick_is_recommended_just_if_it_won,
)
