"""Checks of what the verdict says, against the figures and against the engines' known strength."""

from reference import ratings, run

from .. import terminal
from .compare import differences, lead_of, ranked, rating_of

SPRT_VERDICTS = {"passed": "H1", "failed": "H0", "undecided": None}
# A verdict makes at least one claim of another kind.
ASIDES = ("games", "forfeits", "measures", "sweep", "few starts", "cycle")


def claims_of(scene):
    names = [own["engine"] for own in scene.now.summary["standings"]]
    return list(terminal.claims(scene.now.summary["verdict"], [*names, *scene.cast]))


def figures_in(claim, lead):
    """Those figures of a lead that a claim gives."""
    return {key: figure for key, figure in rating_of(lead).items() if key in claim}


def facts(kind, claim, summary):
    """What the figures have for the parts of a claim, and whether they bear out the rest."""
    engine = claim.get("engine")
    standing = ranked(summary).get(engine)
    match kind:
        case "games":
            return {"count": summary["games"]}, True
        case "no games":
            return {}, summary["games"] == 0
        case "winner":
            score = {"score": standing["score"]} if claim["score"] else {}
            return {"engine": summary["winner"], **score}, True
        case "no winner":
            return {}, summary["winner"] is None
        case "top rating":
            score = {"score": standing["score"]} if claim["score"] else {}
            return {"engine": summary["standings"][0]["engine"], **score}, True
        case "stronger" | "far stronger" | "level":
            lead = lead_of(summary, engine, claim["other"])
            return figures_in(claim, lead), lead["stronger"] == (
                None if kind == "level" else engine
            )
        case "equal":
            return {}, summary["clear"] == "equal"
        case "contested" if len(summary["pairings"]) > 1:
            return {}, summary["winner"] is None
        case "doubted" | "guessed" | "contested":
            return {}, any(pairing["stronger"] is None for pairing in summary["pairings"])
        case "cycle":
            return {}, bool(summary["cycles"])
        case "few starts":
            starts = max(pairing["openings"] for pairing in summary["pairings"])
            return {}, (claim["count"] or 1) == starts
        case "lucky":
            return {}, lead_of(summary, engine, claim["other"])["stronger"] is None
        case "sweep":
            lead = lead_of(summary, engine, claim["other"])
            return {}, lead["elo"] is None and lead["elo_low"] is not None
        case "measures":
            leads = filter(None, (lead_of(summary, engine, other) for other in ranked(summary)))
            return {}, any(figures_in(claim, claim) == figures_in(claim, lead) for lead in leads)
        case "passed" | "failed" | "undecided":
            return {}, summary["sprt"]["verdict"] == SPRT_VERDICTS[kind]
        case "swiss":
            top = summary["swiss"][0]
            return {"engine": top["engine"], "count": top["points"]}, True
        case "first":
            count = sum("rank" in own for own in summary["standings"])
            return {"count": count}, engine is None or standing["rank"] == 1
        case "knockout":
            return {"engine": summary["knockout"]["winner"]}, True
        case "best values" | "starting values":
            (value,) = summary["recommended"].values()
            return {"value": value}, summary["complete"]
        case "best so far":
            return {}, not summary["complete"]
        case "forfeits":
            return {"count": sum(standing["forfeits"].values()), "games": standing["games"]}, True


def the_verdict_agrees_with_the_figures(scene):
    summary = scene.now.summary
    claims = claims_of(scene)
    if all(kind in ASIDES for kind, _ in claims):
        yield f"terminal.py cannot read the verdict: {summary['verdict']}"
    for kind, claim in claims:
        expected, holds = facts(kind, claim, summary)
        what = f"the claim `{kind}` in “{summary['verdict']}”"
        yield from differences(what, claim, expected)
        if not holds:
            yield f"the figures contradict {what}"
    if summary["cycles"] and not scene.setup.is_tuning and "cycle" not in dict(claims):
        yield f"the verdict is silent about a cycle: {summary['verdict']}"
    culprits = sum(bool(own["forfeits"]) for own in ranked(summary).values())
    if sum(kind == "forfeits" for kind, _ in claims) < min(culprits, terminal.MOST_NAMED):
        yield f"the verdict is silent about forfeits: {summary['verdict']}"


def the_top_rating_is_a_rating_above_the_others(scene):
    standings = ranked(scene.now.summary)
    for top in (claim["engine"] for kind, claim in claims_of(scene) if kind == "top rating"):
        if standings[top].get("margin", standings[top]["elo"]) is None:
            yield f"{top} has the top rating, and no rating"
        elif apart := standings.keys() - ratings.at_or_below(run.scored_in(scene.now.games), top):
            yield f"{top} has the top rating, and no games put it above {sorted(apart)}"


def the_winner_clearly_lost_no_match(scene):
    winner = scene.now.summary["winner"]
    for pairing in scene.now.summary["pairings"]:
        if winner in pairing["engines"] and pairing["stronger"] not in (None, winner):
            yield f"{winner} is the winner, and clearly lost to {pairing['stronger']}"


def a_far_weaker_engine_is_never_called_stronger(scene):
    def has_known_strength(engine):
        if engine is None or engine.fault or scene.setup.seats in ("first", "second"):
            return False
        if scene.setup.has_rules_program:
            return not engine.is_builtin
        return engine.is_builtin and engine.style == "random"

    for pairing in scene.now.summary["pairings"]:
        names = sorted(pairing["engines"], key=lambda name: name != pairing["stronger"])
        stronger, other = map(scene.cast.get, names)
        is_known = (
            pairing["stronger"] and has_known_strength(stronger) and has_known_strength(other)
        )
        if is_known and stronger.strength <= other.strength - 2:
            yield f"{stronger} is called stronger than {other}"


CHECKS = (
    the_verdict_agrees_with_the_figures,
    the_top_rating_is_a_rating_above_the_others,
    the_winner_clearly_lost_no_match,
    a_far_weaker_engine_is_never_called_stronger,
)
