"""Checks of `report --brief` against the JSON."""

from reference import run

from .. import terminal
from .compare import differences, ranked
from .outputs import counted


def state_due(summary):
    """The word for an SPRT's verdict. A forfeit other than on time keeps an engine from passing."""
    (pairing,) = summary["pairings"]
    forfeits = ranked(summary)[pairing["engines"][0]]["forfeits"]
    verdict = summary["sprt"]["verdict"]
    if verdict == "H1" and forfeits.keys() - {"time"}:
        return "not passed"
    return {"H1": "passed", "H0": "failed", None: "no verdict"}[verdict]


def differences_of_match(brief, summary, setup):
    (pairing,) = summary["pairings"]
    lead = "margin" if summary["measure"] == "margin" else "elo"
    due = ["engines", lead, f"{lead}_low", f"{lead}_high"]
    if setup.is_head_to_head:
        due += ["wins", "draws", "losses", "pentanomial"]
    yield from differences("the brief", brief, {key: pairing[key] for key in due})
    if summary["sprt"]:
        keys = ("llr", "lower", "upper", "elo0", "elo1", "model")
        yield from differences("the brief", brief, {key: summary["sprt"][key] for key in keys})
        # Where the sides or the margins leave a doubt, a note takes the place of the verdict.
        doubts = {kind for kind, _ in terminal.claims(summary["verdict"], pairing["engines"])}
        state = "no verdict" if doubts & {"doubted", "contested"} else state_due(summary)
        yield from differences("the brief", brief, {"state": state})
    else:
        is_equal = summary["clear"] == "equal"
        expected = {"stronger": None if is_equal else pairing["stronger"], "is_equal": is_equal}
        yield from differences("the brief", brief, expected)
    for name, own in ranked(summary).items():
        if own["forfeits"] and f"{name} forfeited " not in brief["notes"]:
            yield f"the brief does not say that {name} forfeited"


def the_brief_matches_the_json(scene):
    summary = scene.now.summary
    brief = terminal.brief(scene.now.brief)
    limit = "the referee's own" if scene.setup.has_referee else "depth 2"
    yield from differences("the brief", brief, {"games": summary["games"], "limit": limit})
    if ("not finished" in brief["notes"]) == summary["complete"]:
        yield "the brief and the JSON differ on whether the run is finished"
    if "engines" in brief:
        yield from differences_of_match(brief, summary, scene.setup)
        return
    if summary["sprt"] and summary["pairings"]:
        yield "the brief of an SPRT is not that of a match"
    yield from differences("the brief", brief, {"verdict": summary["verdict"]})
    shown = run.shown_ratings(counted(summary))
    played = [name for name, own in ranked(summary).items() if own["games"]]
    due = [] if scene.setup.is_tuning else played[:5]
    if list(brief["top"]) != due:
        yield f"the brief lists {list(brief['top'])}, and should list {due}"
        return
    for name, rating in brief["top"].items():
        yield from differences(f"the brief on {name}", rating, {k: shown[name][k] for k in rating})


CHECKS = (the_brief_matches_the_json,)
