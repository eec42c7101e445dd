"""Checks of the JSON against the reference."""

from collections import Counter

from reference import formats, match, ratings, run
from reference.samples import by_pairing, is_exhausted, pairs_of

from ..story import MAX_FAILURES
from .compare import differences, interval_tolerance, ranked, rating_of


def pairings_match_the_reference(scene):
    summary = scene.now.summary
    pairings = by_pairing(pairs_of(scene.now.games))
    listed = [frozenset(pairing["engines"]) for pairing in summary["pairings"]]
    if Counter(listed) != Counter(pairings.keys()):
        yield f"the pairings are {listed}, and should be {list(pairings)}"
        return
    yield from differences("the run", summary, {"games": len(scene.now.games)})
    matches = [summary[key] for key in ("confirmation", "retest") if summary.get(key)]
    for actual in summary["pairings"] + matches:
        expected = match.pairing(pairings[frozenset(actual["engines"])], *actual["engines"])
        tolerance = interval_tolerance(sum(expected["pentanomial"]))
        if expected["margin_low"] is not None:
            # joust has Student's quantiles to 0.02%.
            width = expected["margin_high"] - expected["margin_low"]
            tolerance |= dict.fromkeys(("margin_low", "margin_high"), 1e-9 + 1e-4 * width)
        yield from differences(" against ".join(actual["engines"]), actual, expected, tolerance)
    expected = match.first_mover(pairings)
    if expected and summary["first_mover"]:
        tolerance = interval_tolerance(sum(sum(own["pentanomial"]) for own in summary["pairings"]))
        yield from differences("the first mover", summary["first_mover"], expected, tolerance)
    else:
        yield from differences("the run", summary, {"first_mover": expected})


def pairs_that_differ_all_count(scene):
    pairings = by_pairing(pairs_of(scene.now.games))
    for pairing in scene.now.summary["pairings"]:
        pairs = pairings.get(frozenset(pairing["engines"]), ())
        different = len({(pair.opening, pair.play) for pair in pairs})
        if sum(pairing["pentanomial"]) < different:
            yield f"{pairing['engines']} played {different} different pairs, and fewer count"


def the_right_engines_are_listed(scene):
    # A launch that was stopped at once may not have stored its file.
    if scene.setup.is_tuning or scene.is_midway:
        return
    gone = set()
    if scene.setup.is_contest:
        gone = formats.withdrawn(pairs_of(scene.now.stored), MAX_FAILURES)
    expected = {
        name: {"withdrawn": name in gone, "retired": engine not in scene.setup.engines}
        for name, engine in scene.cast.items()
    }
    for engine in set(scene.setup.engines).difference(scene.setup.starters):
        expected[engine.name] = {"withdrawn": True, "retired": False}
    actual = {
        own["engine"]: {"withdrawn": bool(own["withdrawn"]), "retired": own["retired"]}
        for own in scene.now.summary["standings"]
    }
    if actual.keys() != expected.keys():
        yield f"the engines are {sorted(actual)}, and should be {sorted(expected)}"
        return
    for name in expected:
        yield from differences(name, actual[name], expected[name])


def ratings_match_the_reference(scene):
    summary, games = scene.now.summary, scene.now.games
    standings = ranked(summary)
    if not games:
        return
    # Which of two equally busy engines a group is rated around is joust's choice.
    held = [name for name, own in standings.items() if own["elo_low"] == own["elo_high"] == 0]
    anchors = sorted(held, key=lambda name: name != summary["anchor"])
    results = run.results_of(games)
    expected = ratings.rate(results, list(standings), anchors)
    tolerance = {}
    if len(standings) == 2:
        tolerance = interval_tolerance(sum(summary["pairings"][0]["pentanomial"]))
    for name, actual in standings.items():
        yield from differences(name, actual, run.totals(games, name))
        yield from differences(name, rating_of(actual), expected.ratings[name], tolerance)
        group = {other for other, own in standings.items() if own["group"] == actual["group"]}
        if group not in expected.groups:
            yield f"{name} is in the group {sorted(group)}, and the groups are {expected.groups}"
    for engine, opponent in results:
        is_lower = standings[engine]["group"] > standings[opponent]["group"]
        if is_lower and ratings.took_points(results, engine, opponent):
            yield f"{engine} won every game against {opponent}, and is in a lower group"
    merits = [run.merit(standing) for standing in standings.values()]
    if merits != sorted(merits, reverse=True):
        yield f"the standings are out of order: {list(standings)}"
    winner = None if scene.setup.is_tuning else expected.winner
    yield from differences("the run", summary, {"anchor": expected.anchor, "winner": winner})


def the_anchor_is_the_one_due(scene):
    summary, setup = scene.now.summary, scene.setup
    standings = ranked(summary)
    if not scene.now.games or setup.is_tuning:
        return

    def group_of(name):
        return [
            other for other in standings if standings[other]["group"] == standings[name]["group"]
        ]

    def samples(name):
        own = (pairing for pairing in summary["pairings"] if name in pairing["engines"])
        return sum(sum(pairing["pentanomial"]) for pairing in own)

    anchor = summary["anchor"]
    if setup.anchor in standings and len(group_of(setup.anchor)) > 1:
        yield from differences("the run", summary, {"anchor": setup.anchor})
    elif (
        anchor and setup.goal != "league" and samples(anchor) < max(map(samples, group_of(anchor)))
    ):
        yield f"the anchor is {anchor}, which is not the busiest of its group"


def the_sprt_matches_the_reference(scene):
    setup, pairs = scene.setup, pairs_of(scene.now.games)
    if setup.goal != "sprt" or not pairs:
        return

    def test(pairs):
        return formats.sprt(pairs, setup.engines[0].name, *setup.hypotheses)

    def is_over(pairs):
        return test(pairs)["verdict"] or is_exhausted(pairs)

    expected = test(pairs)
    yield from differences("the SPRT", scene.now.summary["sprt"], expected, {"llr": 1e-4})
    if len(pairs) > 1 and is_over(pairs[:-1]):
        yield "the SPRT played on after its verdict, or after its book ran out"
    if not scene.is_midway and not is_over(pairs) and len(pairs) != setup.pairs:
        yield f"the SPRT stopped after {len(pairs)} pairs without a verdict"


def the_swiss_matches_the_reference(scene):
    if scene.setup.goal != "swiss":
        return
    table = scene.now.summary["swiss"]
    pairs = pairs_of(scene.now.stored)
    expected = formats.swiss(pairs, list(scene.cast), scene.setup.pairs)
    actual = {place["engine"]: place for place in table}
    for place in expected:
        yield from differences(place["engine"], actual[place["engine"]], place)
    if list(map(formats.swiss_merit, table)) != list(map(formats.swiss_merit, expected)):
        yield f"the Swiss table is out of order: {list(actual)}"
    rounds = (len(scene.cast) - 1).bit_length()
    if not scene.is_midway and len(pairs) != rounds * (len(scene.cast) // 2) * scene.setup.pairs:
        yield f"{len(pairs)} pairs are not {rounds} rounds"


def the_knockout_matches_the_reference(scene):
    if scene.setup.goal != "knockout" or scene.is_midway:
        return
    bracket = scene.now.summary["knockout"]
    winners = formats.knockout(pairs_of(scene.now.stored), list(scene.cast))
    played = (own for own in bracket["matches"] if own["loser"])
    actual = {frozenset((own["winner"], own["loser"])): own["winner"] for own in played}
    if actual != winners:
        yield f"the matches' winners are {actual}, and should be {winners}"
    unbeaten = set(scene.cast).difference(*(two - {winner} for two, winner in winners.items()))
    if unbeaten != {bracket["winner"]}:
        yield f"the winner is {bracket['winner']}, and the unbeaten are {unbeaten}"


CHECKS = (
    pairings_match_the_reference,
    pairs_that_differ_all_count,
    the_right_engines_are_listed,
    ratings_match_the_reference,
    the_anchor_is_the_one_due,
    the_sprt_matches_the_reference,
    the_swiss_matches_the_reference,
    the_knockout_matches_the_reference,
)
