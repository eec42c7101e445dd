"""The figures of a whole run, under the keys of joust's JSON and of `marks.csv`."""

from collections import Counter
from statistics import fmean

from . import match, ratings
from .samples import by_pairing, forfeiter, pairs_of, points


def engines_of(games):
    """The engines in the order of the tournament file, as far as an export shows it."""
    places = {}
    for pair in pairs_of(games):
        game = pair.games[0]
        listed = dict(zip(game["players"], game.get("order", ()), strict=False))
        for engine in pair.engines:
            places.setdefault(engine, listed.get(engine, len(places)))
    return sorted(places, key=places.get)


def anchors_of(games):
    """The anchor that an export names, in a list."""
    return [game["players"][game["anchor"]] for game in games if "anchor" in game][:1]


def results_of(games):
    """The pentanomial under each `(engine, opponent)`."""
    results = {}
    for (one, other), pairs in by_pairing(pairs_of(games)).items():
        results[one, other] = match.counts_of(pairs, one)
        results[other, one] = results[one, other][::-1]
    return results


def totals(games, engine):
    """An engine's games, score and forfeits. Replays are among them."""
    own = [game for game in games if engine in game["players"]]
    return {
        "engine": engine,
        "games": len(own),
        "score": fmean(points(game, engine) for game in own) if own else None,
        "forfeits": dict(Counter(game["termination"] for game in own if forfeiter(game) == engine)),
    }


def summary(games, engines=None, anchors=None):
    """What `--json` prints for any format. `engines` may add some that have played no game."""
    engines = engines or engines_of(games)
    results = results_of(games)
    rated = ratings.rate(results, engines, anchors_of(games) if anchors is None else anchors)
    groups = sorted(rated.groups, key=lambda group: -len(ratings.at_or_below(results, min(group))))
    standings = [
        {**totals(games, engine), **rated.ratings[engine], "group": number}
        for number, group in enumerate(groups)
        for engine in sorted(group, key=engines.index)
    ]
    pairings = by_pairing(pairs_of(games))
    return {
        "games": len(games),
        "winner": rated.winner,
        "anchor": rated.anchor,
        "standings": sorted(standings, key=merit, reverse=True),
        "pairings": [match.pairing(pairs, *pairs[0].engines) for pairs in pairings.values()],
        "first_mover": match.first_mover(pairings),
    }


def merit(standing):
    """What a list is sorted by. Ratings that differ only by rounding are equal."""
    strength = standing["score"] if standing["elo"] is None else standing["elo"]
    return -standing["group"], round(strength or 0, 3)


def shown_ratings(figures):
    """The ratings that people are shown: of two engines without an anchor, the second is one."""
    if figures["anchor"] is None and len(figures["standings"]) == 2 and figures["pairings"]:
        (pairing,) = figures["pairings"]
        first, second = pairing["engines"]
        lead = {key: pairing[key] for key in ratings.KEYS}
        return {first: lead, second: dict.fromkeys(ratings.KEYS, 0.0)}
    return {own["engine"]: {key: own[key] for key in ratings.KEYS} for own in figures["standings"]}


def marks(figures, retired=()):
    """The lines of `marks.csv` for the entrants that were not withdrawn, from a `summary`."""
    current = [own for own in figures["standings"] if own["engine"] not in retired]
    shown = shown_ratings(figures)

    def line(standing):
        entrant, _, version = standing["engine"].partition("#")
        return {
            "entrant": entrant,
            "version": int(version or 1),
            "rank": 1 + sum(merit(other) > merit(standing) for other in current),
            "score": standing["score"],
            **shown[standing["engine"]],
            "group": standing["group"] + 1,
            "games": standing["games"],
            "forfeits": sum(standing["forfeits"].values()),
        }

    return [line(standing) for standing in current]
