"""Checks of the JSON against the reference."""

import math
from collections import Counter
from dataclasses import replace

from reference import evidence, formats, match, run
from reference.evidence import Terms
from reference.ratings import at_or_below
from reference.samples import by_pairing, duels_of, pairs_of

from ..files import points_range
from ..story import MAX_FAILURES, TESTS
from .compare import (
    differences,
    interval_tolerance,
    is_undiscounted,
    ranked,
    rating_of,
    tolerance_of,
)


def pairings_match_the_reference(scene):
    summary = scene.now.summary
    pairings = by_pairing(pairs_of(scene.now.games))
    listed = [frozenset(pairing["engines"]) for pairing in summary["pairings"]]
    if Counter(listed) != Counter(pairings.keys()):
        yield f"the pairings are {listed}, and should be {list(pairings)}"
        return
    yield from differences("the run", summary, {"games": run.counted_games(scene.now.games)})
    matches = [summary[key] for key in ("confirmation", "retest") if summary.get(key)]
    terms = Terms.of(scene.now.games)
    for actual in summary["pairings"] + matches:
        met = pairings[frozenset(actual["engines"])]
        expected = match.pairing(met, *actual["engines"], terms)
        tolerance = tolerance_of(expected, terms)
        yield from differences(" against ".join(actual["engines"]), actual, expected, tolerance)


def the_terms_are_those_due(scene):
    """The measure, the range and the rule, in the JSON and in the export."""
    setup, summary = scene.setup, scene.now.summary
    lengths = {step.setup.pairs for step in scene.steps if not step.is_refused}
    if scene.is_midway and len(scene.steps) > 1:
        # A launch that was stopped at once leaves the run at its earlier end.
        return
    is_planned = summary["complete"] and len(lengths) == 1 and setup.goal != "until clear"
    rule = "sprt" if setup.goal == "sprt" else "fixed" if is_planned else "any-time"
    measure = "margin" if setup.is_by_margin else setup.measure
    yield from differences(
        "the run", summary, {"verdict_rule": rule, "measure": measure or "score"}
    )
    limit = 12 if setup.measure == "margin by the rules" else None
    limit = 64 if setup.is_by_margin and setup.game == "othello" else limit
    if not setup.is_head_to_head:
        least, most = points_range(setup)
        limit = most - least if setup.has_range and setup.is_by_margin else None
    due = {"rule": rule if summary["complete"] else "any-time", "measure": measure, "limit": limit}
    if scene.is_midway and summary["complete"]:
        # A launch may be stopped between its last pair and noting its end.
        del due["rule"]
    if scene.now.games:
        yield from differences("the export", vars(Terms.of(scene.now.games)), due)


def pairs_that_differ_all_count(scene):
    pairings = by_pairing(pairs_of(scene.now.games))
    for pairing in scene.now.summary["pairings"]:
        pairs = pairings.get(frozenset(pairing["engines"]), ())
        different = len({(pair.start, pair.play) for pair in pairs})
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


def first_mover_differences(summary, expected, starts):
    if not (expected and summary["first_mover"]):
        return differences("the run", summary, {"first_mover": expected})
    pairs = [sum(own["pentanomial"]) for own in summary["pairings"]]
    is_whole = pairs == [own["openings"] for own in summary["pairings"]]
    is_whole = is_whole and (len(pairs) == 1 or starts < 10)
    tolerance = interval_tolerance(sum(pairs) if is_whole else 0, is_whole)
    tolerance |= {} if is_whole else {"score": 1e-4, "elo": 0.1}
    return differences("the first mover", summary["first_mover"], expected, tolerance)


def cycle_differences(cycles, beaten):
    for cycle in cycles:
        if not beaten.issuperset(zip(cycle, [*cycle[1:], cycle[0]], strict=True)):
            yield f"{cycle} do not each clearly beat the next"
    tangled = [winner for winner, loser in beaten if winner in at_or_below(beaten, loser)]
    if tangled and not cycles:
        yield f"{tangled} are in a cycle, and none is named"


def ratings_match_the_reference(scene):
    summary, games = scene.now.summary, scene.now.games
    standings = ranked(summary)
    if not games:
        return
    # Which of two equally busy engines a group is rated around is joust's choice.
    terms = Terms.of(games)
    low, high = ("margin_low", "margin_high") if terms.is_by_margin else ("elo_low", "elo_high")
    held = [name for name, own in standings.items() if own.get(low, 0) == own.get(high) is not None]
    held = [summary["anchor"]] if run.shows_own_means(summary) and summary["anchor"] else held
    held = [] if len(standings) == 2 and not summary["anchor"] else held
    anchors = sorted(held, key=lambda name: name != summary["anchor"])
    expected, figures = run.rated(games, list(standings), anchors)
    pairings = summary["pairings"]
    is_whole = all(map(is_undiscounted, pairings))
    tolerance = {}
    if len(standings) == 2:
        tolerance = tolerance_of(pairings[0], terms)
    elif terms.is_by_margin or not is_whole or any(it.shared is not None for it in expected.fits):
        tolerance = dict.fromkeys(("elo", "elo_low", "elo_high"), 0.2)
        tolerance |= dict.fromkeys(("margin", "margin_low", "margin_high"), 1e-3 * terms.worst)
    elif not scene.setup.is_head_to_head:
        # joust has Student's quantiles to 0.02%, and an interval by clusters rests on one.
        tolerance = dict.fromkeys(("elo_low", "elo_high"), 0.2)
    for name, actual in standings.items():
        yield from differences(name, actual, run.totals(games, name))
        yield from differences(name, actual, rating_of(figures[name]), tolerance)
        group = {other for other, own in standings.items() if own["group"] == actual["group"]}
        if group not in expected.groups:
            yield f"{name} is in the group {sorted(group)}, and the groups are {expected.groups}"
    for engine, opponent in run.scored_in(games):
        if standings[engine]["group"] > standings[opponent]["group"]:
            yield f"{engine} won every game against {opponent}, and is in a lower group"
    starts = len({pair.start for pair in pairs_of(games)})
    yield from first_mover_differences(summary, run.first_mover(games, expected), starts)
    yield from cycle_differences(summary["cycles"], expected.beaten)
    merits = [run.merit(standing) for standing in standings.values()]
    if run.shows_own_means(summary):
        # They are listed by their paired differences, which the JSON does not give.
        leads = {name: round(expected.ratings[name][0] or 0, 2) for name in standings}
        merits = [(-own["group"], leads[name]) for name, own in standings.items()]
    has_own_order = summary.get("swiss") or summary.get("knockout", {}).get("winner")
    if scene.setup.is_contest and has_own_order:
        merits = [-standing["rank"] for standing in standings.values()]
    if merits != sorted(merits, reverse=True):
        yield f"the standings are out of order: {list(standings)}"
    winner = None if scene.setup.is_tuning else expected.winner
    if scene.setup.is_contest and winner and standings[winner]["retired"]:
        winner = None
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
        return round(sum(share(pairing) * pairing["effective_pairs"] for pairing in own), 5)

    def share(pairing):
        return evidence.share_in_list(met[frozenset(pairing["engines"])])

    met = by_pairing(pairs_of(scene.now.games))
    anchor = summary["anchor"]
    if setup.anchor in standings and len(group_of(setup.anchor)) > 1:
        yield from differences("the run", summary, {"anchor": setup.anchor})
    elif (
        anchor and setup.goal != "league" and samples(anchor) < max(map(samples, group_of(anchor)))
    ):
        yield f"the anchor is {anchor}, which is not the busiest of its group"


def the_test_matches_the_reference(scene):
    setup, pairs = scene.setup, duels_of(scene.now.games)
    if setup.goal not in TESTS or not pairs:
        return
    engine = setup.engines[0].name

    def terms_of(pairs):
        return Terms.of([game for pair in pairs for game in pair.games])

    def sprt(pairs):
        return formats.sprt(pairs, engine, terms_of(pairs), *setup.hypotheses)

    def has_answer(pairs):
        terms = terms_of(pairs)
        decided = replace(terms, measure=terms.measure or "score")
        if setup.goal == "sprt":
            test = formats.sprt(pairs, engine, decided, *setup.hypotheses)
            # A test from one side only ends at a bound, but accepts nothing.
            is_one_sided = evidence.is_one_sided(pairs)
            answer = formats.bound_reached(test) if is_one_sided else test["verdict"]
        else:
            answer = formats.clear(pairs, setup.precision, decided)
        if setup.has_rules_program and formats.awaits_a_first_loss(pairs, terms):
            return False
        # Where score and margin clearly disagree, more games would not help.
        return answer and formats.objection(pairs, engine, terms, answer) != "open"

    def room(pairs):
        """The share of all that its book can supply which the match has not used yet."""
        most = evidence.most_effective_pairs(pairs, terms_of(pairs).result(engine))
        return 1 - match.leads_of(pairs, engine, terms_of(pairs)).total / (most or math.inf)

    summary = scene.now.summary
    if setup.goal == "sprt":
        yield from differences("the SPRT", summary["sprt"], sprt(pairs), {"llr": 2e-3})
    else:
        clear = formats.clear(pairs, setup.precision, terms_of(pairs))
        yield from differences("the run", summary, {"clear": clear})
    if len(pairs) > 1 and (has_answer(pairs[:-1]) or room(pairs[:-1]) < 0.099):
        yield "the test played on after its answer, or after its book was used up"
    if not (scene.is_midway or has_answer(pairs) or room(pairs) < 1 or len(pairs) == setup.pairs):
        yield f"the test stopped after {len(pairs)} pairs without an answer"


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
    the_terms_are_those_due,
    pairs_that_differ_all_count,
    the_right_engines_are_listed,
    ratings_match_the_reference,
    the_anchor_is_the_one_due,
    the_test_matches_the_reference,
    the_swiss_matches_the_reference,
    the_knockout_matches_the_reference,
)
