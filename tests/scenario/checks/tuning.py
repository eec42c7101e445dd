"""Checks of a finished tuning."""

from reference.match import SCORES
from reference.samples import pairs_of

from ..files import strength_option
from .compare import differences


def is_finished_tuning(scene):
    return scene.setup.is_tuning and not scene.is_midway


def a_sweep_picks_the_highest_score(scene):
    if not is_finished_tuning(scene) or scene.setup.goal != "tune sweep":
        return
    summary = scene.now.summary
    scores = {str(own["options"]): own["score"] for own in summary["candidates"]}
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
    for game in (game for pair in own for game in pair.games):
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
    has_won = (SCORES - 0.5) @ summary["confirmation"]["pentanomial"] > 0
    due = summary["best"] if has_won else {option: values[tuned.strength]}
    yield from differences("the recommendation", summary["recommended"], due)


CHECKS = (
    a_sweep_picks_the_highest_score,
    the_pick_is_confirmed_on_unused_openings,
    the_pick_is_recommended_just_if_it_won,
)
