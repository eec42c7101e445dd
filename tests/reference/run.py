"""The figures of a whole run, under the keys of joust's JSON and of `marks.csv`."""

import math
from collections import Counter
from dataclasses import replace
from statistics import fmean

from . import match, ratings
from .evidence import Terms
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


def scored_in(games):
    """Each `(engine, opponent)` of which the first is not infinitely far behind."""
    terms = Terms.of(games)
    return ratings.took_points(ratings.rows_of(by_pairing(pairs_of(games)), terms), terms)


def rated(games, engines, anchors):
    """The list by the run's measure, and each engine's figures under the JSON's keys."""
    terms = Terms.of(games)
    pairings = by_pairing(pairs_of(games))
    own = in_elo = ratings.rate(pairings, engines, anchors, terms)
    figures = {engine: dict.fromkeys(ratings.KEYS) for engine in engines}
    if terms.is_by_margin:
        in_elo = ratings.rate(pairings, engines, [own.anchor], replace(terms, measure="score"))
        for engine in engines:
            known = zip(ratings.MARGIN_KEYS, own.ratings[engine], strict=True)
            figures[engine].update({key: figure for key, figure in known if figure is not None})
    if own is in_elo or len(in_elo.groups) == 1:
        for engine in engines:
            figures[engine].update(zip(ratings.KEYS, in_elo.ratings[engine], strict=True))
    return replace(own, fits=in_elo.fits), figures


def first_mover(games, rating_list):
    """The first mover's advantage: as fitted with the ratings, or else as the pairs show it."""
    fitted = [fit.advantage() for fit in rating_list.fits if fit.has_advantage]
    if not fitted:
        return match.first_mover(by_pairing(pairs_of(games)))
    elo, low, high = min(fitted, key=lambda ends: max(ends[0] - ends[1], ends[2] - ends[0]))
    return {"score": 1 / (1 + 10 ** (-elo / 400)), "elo": elo, "elo_low": low, "elo_high": high}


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
    terms = Terms.of(games)
    scored = scored_in(games)
    listed, figures = rated(games, engines, anchors_of(games) if anchors is None else anchors)
    groups = sorted(listed.groups, key=lambda group: -len(ratings.at_or_below(scored, min(group))))
    standings = [
        {**totals(games, engine), **figures[engine], "group": number}
        for number, group in enumerate(groups)
        for engine in sorted(group, key=engines.index)
    ]
    pairings = by_pairing(pairs_of(games))
    return {
        "games": len(games),
        "winner": listed.winner,
        "anchor": listed.anchor,
        "measure": terms.measure or "score",
        "verdict_rule": terms.rule,
        "standings": sorted(standings, key=merit, reverse=True),
        "pairings": [match.pairing(met, *met[0].engines, terms) for met in pairings.values()],
        "first_mover": first_mover(games, listed),
    }


def merit(standing):
    """What a list is sorted by. Ratings that differ only by rounding are equal."""
    known = (standing.get(key) for key in ("margin", "elo", "score"))
    return -standing["group"], round(next((it for it in known if it is not None), 0), 3)


def shown_ratings(figures):
    """The ratings that people are shown: of two engines without an anchor, the second is one."""
    keys = ratings.MARGIN_KEYS if figures["measure"] == "margin" else ratings.KEYS

    def shown(entry):
        return dict(zip(ratings.KEYS, map(entry.get, keys), strict=True))

    if figures["anchor"] is None and len(figures["standings"]) == 2 and figures["pairings"]:
        (pairing,) = figures["pairings"]
        first, second = pairing["engines"]
        return {first: shown(pairing), second: dict.fromkeys(ratings.KEYS, 0.0)}
    return {own["engine"]: shown(own) for own in figures["standings"]}


def place(standing, figures):
    """What a contest ranks an entrant by. Lower is better."""
    engine = standing["engine"]
    if figures.get("swiss"):
        (own,) = (own for own in figures["swiss"] if own["engine"] == engine)
        return [-(own[key] or 0) for key in ("points", "buchholz", "sonneborn_berger", "score")]
    if figures.get("knockout", {}).get("winner"):
        lost = (own["round"] for own in figures["knockout"]["matches"] if own["loser"] == engine)
        return -next(lost, math.inf)
    if not standing["games"]:
        return math.inf
    group_of = {own["engine"]: own["group"] for own in figures["standings"]}
    sizes = Counter(group_of.values())
    met = {tuple(sorted(map(group_of.get, own["engines"]))) for own in figures["pairings"]}

    def above(group):
        uppers = (upper for upper, lower in met if upper < lower == group)
        return max((above(upper) + sizes[upper] for upper in uppers), default=0)

    peers = (own for own in figures["standings"] if own["group"] == standing["group"])
    return above(standing["group"]) + sum(merit(own) > merit(standing) for own in peers)


def marks(figures, retired=()):
    """The lines of `marks.csv` for the entrants that were not withdrawn, from a `summary`."""
    current = [own for own in figures["standings"] if own["engine"] not in retired]
    places = {own["engine"]: place(own, figures) for own in current}
    shown = shown_ratings(figures)
    for rating in shown.values():
        # An anchor has no interval.
        if rating["elo_low"] == rating["elo_high"]:
            rating.update(elo_low=None, elo_high=None)
    columns = ratings.MARGIN_KEYS if figures["measure"] == "margin" else ratings.KEYS

    def line(standing):
        entrant, _, version = standing["engine"].partition("#")
        return {
            "entrant": entrant,
            "version": int(version or 1),
            "rank": 1 + sum(other < places[standing["engine"]] for other in places.values()),
            "score": standing["score"],
            **dict(zip(columns, shown[standing["engine"]].values(), strict=True)),
            "group": standing["group"] + 1,
            "games": standing["games"],
            "forfeits": sum(standing["forfeits"].values()),
        }

    return [line(standing) for standing in current]
