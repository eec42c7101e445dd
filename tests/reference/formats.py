"""What a sequential test, a Swiss, a knockout and a contest make of their pairs."""

import math
from collections import Counter, defaultdict
from statistics import fmean

from .llr import llr
from .match import counts_of
from .samples import by_pairing, forfeiter


def sprt(pairs, engine, elo0, elo1, model="normalized", alpha=0.05, beta=0.05):
    """The JSON's `sprt`, for the engine under test."""
    counts = counts_of(pairs, engine)
    ratio = float(llr(counts, elo0, elo1, model, len(pairs[0].games)))
    lower = math.log(beta / (1 - alpha))
    upper = math.log((1 - beta) / alpha)
    verdict = "H1" if ratio >= upper else "H0" if ratio <= lower else None
    return {"llr": ratio, "lower": lower, "upper": upper, "verdict": verdict, "pairs": sum(counts)}


def lead(pairs, engine):
    return sum(pair.score(engine) - 0.5 for pair in pairs)


def swiss(pairs, engines, pairs_per_match):
    """The table, best first. A round gives its points once all its matches are over."""
    per_round = pairs_per_match * (len(engines) // 2)
    taken = {engine: [] for engine in engines}
    byes = Counter()
    for end in range(per_round, len(pairs) + 1, per_round):
        matches = by_pairing(pairs[end - per_round : end])
        byes.update(set(engines).difference(*matches))
        for (one, other), met in matches.items():
            ahead = lead(met, one)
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
        margin = sum(pair.margin(engine) or 0 for pair in met)
        return lead(met, engine), margin, -seeding.index(engine)

    matches = by_pairing(pairs).items()
    return {two: max(two, key=lambda engine: merit(engine, met)) for two, met in matches}


def withdrawn(pairs, max_failures):
    """The entrants that forfeited so many games without getting through one in between."""
    streaks = defaultdict(int)
    gone = set()
    for game in (game for pair in pairs for game in pair.games):
        if gone.intersection(game["players"]):
            continue
        if culprit := forfeiter(game):
            streaks[culprit] += 1
            if streaks[culprit] == max_failures:
                gone.add(culprit)
        else:
            streaks.update(dict.fromkeys(game["players"], 0))
    return gone
