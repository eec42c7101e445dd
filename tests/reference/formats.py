"""What a sequential test, a Swiss, a knockout and a contest make of their pairs."""

import math
from collections import Counter, defaultdict
from statistics import fmean

from . import evidence, match
from .llr import llr
from .samples import by_pairing, forfeiters, is_head_to_head


def sprt(pairs, engine, terms, elo0, elo1, model="normalized", alpha=0.05, beta=0.05):
    """The JSON's `sprt`, for the engine under test."""
    games = evidence.games_per_sample(pairs)
    if terms.is_by_margin or len(match.counts_of(pairs, engine)) > len(evidence.SCORES):
        ratio = match.leads_of(pairs, engine, terms).normal_llr(elo0, elo1, games, model)
    else:
        ratio = float(llr(match.counts_of(pairs, engine), elo0, elo1, model, games))
    lower = math.log(beta / (1 - alpha))
    upper = math.log((1 - beta) / alpha)
    test = {"llr": ratio, "lower": lower, "upper": upper}
    verdict = bound_reached(test)
    if verdict and (evidence.is_one_sided(pairs) or objection(pairs, engine, terms, verdict)):
        verdict = None
    return test | {"verdict": verdict, "pairs": len(evidence.without_replays(pairs))}


def bound_reached(test):
    """The hypothesis that the ratio alone would accept."""
    return "H1" if test["llr"] >= test["upper"] else "H0" if test["llr"] <= test["lower"] else None


def objection(pairs, engine, terms, answer):
    """What the margins have against the answer that the scores give to a test."""
    if answer == "H1":
        return match.objection([pairs], engine, terms)
    return match.objection_to_leader(pairs, terms)


def awaits_a_first_loss(pairs, terms):
    """Whether a test with a rules program plays on, as one engine has won every game so far."""
    engine = pairs[0].engines[0]
    signs = {margin > 0 for pair in pairs for margin in pair.known_margins(engine) if margin}
    return terms.measure is None and len(signs) == 1 and len(pairs) < 30


def clear(pairs, precision, terms):
    """The JSON's `clear`."""
    if match.stronger(pairs, terms):
        return "stronger"
    return "equal" if match.are_within(pairs, precision, terms) else None


def lead(met, engine, pairs):
    """By how much an engine won a match, as far as the run's `pairs` up to then show the worst."""
    terms = evidence.Terms.of([game for pair in pairs for game in pair.games])
    return sum(map(terms.result(engine), met)) - (0 if terms.is_by_margin else len(met) / 2)


def swiss(pairs, engines, pairs_per_match):
    """The table, best first. A round gives its points once all its matches are over."""
    per_round = pairs_per_match * (len(engines) // 2)
    taken = {engine: [] for engine in engines}
    byes = Counter()
    for end in range(per_round, len(pairs) + 1, per_round):
        matches = by_pairing(pairs[end - per_round : end])
        byes.update(set(engines).difference(*matches))
        for (one, other), met in matches.items():
            ahead = lead(met, one, pairs[:end])
            point = 1 if ahead > 0 else 0 if ahead < 0 else 0.5
            taken[one].append((other, point))
            taken[other].append((one, 1 - point))
    points = {own: byes[own] + sum(point for _, point in taken[own]) for own in engines}

    def place(engine):
        scores = [pair.score(engine) for pair in pairs if engine in pair.engines]
        return {
            "engine": engine,
            "points": points[engine],
            "buchholz": sum(points[other] for other, _ in taken[engine]),
            "sonneborn_berger": sum(point * points[other] for other, point in taken[engine]),
            "score": fmean(scores) if scores else None,
            "byes": byes[engine],
        }

    return sorted(map(place, engines), key=swiss_merit, reverse=True)


def swiss_merit(place):
    score = round(place["score"] or 0, 9)
    return place["points"], place["buchholz"], place["sonneborn_berger"], score


def knockout(pairs, seeding):
    """The winner of each match, under the set of its two engines."""

    def merit(engine, met):
        later = (pair for pair in pairs[met[-1].number + 1 :] if rounds[pair] > rounds[met[0]])
        so_far = pairs[: next((pair.number for pair in later), len(pairs))]
        margin = sum(pair.margin(engine) or 0 for pair in met)
        is_by_margin = met[0].games[0].get("measure") == "margin"
        return lead(met, engine, so_far), 0 if is_by_margin else margin, -seeding.index(engine)

    rounds = {}
    played = Counter()
    for two, met in by_pairing(pairs).items():
        number = 1 + max(played[engine] for engine in two)
        played.update({engine: number - played[engine] for engine in two})
        rounds.update(dict.fromkeys(met, number))

    matches = by_pairing(pairs).items()
    return {two: max(two, key=lambda engine: merit(engine, met)) for two, met in matches}


def withdrawn(pairs, max_failures):
    """The entrants that forfeited so many games without getting through one in between."""
    streaks = defaultdict(int)
    gone = set()
    for game in (game for pair in pairs for game in pair.games):
        # A withdrawn entrant resigns each game, but only from its next pair on.
        is_walkover = game["termination"] == "resign" and gone.intersection(game["players"])
        if is_walkover and is_head_to_head(game):
            continue
        culprits = forfeiters(game) - gone
        for culprit in culprits:
            streaks[culprit] += 1
            if streaks[culprit] == max_failures:
                gone.add(culprit)
        # A game that a forfeit ended shows nothing of the others.
        if not culprits or any(points is not None for points in game.get("points", ())):
            streaks.update(dict.fromkeys(set(game["players"]) - culprits, 0))
    return gone
