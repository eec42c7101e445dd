"""The figures of a whole run, under the keys of joust's JSON and of `marks.csv`."""

import math
from collections import Counter
from dataclasses import replace
from statistics import fmean

import numpy as np

from . import evidence, match, ratings
from .evidence import Terms
from .means import Leads
from .samples import by_pairing, duels_of, forfeits_in, is_head_to_head, pairs_of
from .seats import Solo, seats_in, withdrawn_from


def engines_of(games):
    """The engines in the order of the tournament file, as far as an export shows it."""
    places = {}
    for pair in pairs_of(games):
        listed = {}
        for game in pair.games:
            listed |= zip(game["players"], game.get("order", ()), strict=False)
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


def least_points(games):
    """What a seat that was given up counts for."""
    counted = ((game, seat) for game in games for seat in range(len(game["players"])))
    seen = [
        game["points"][seat]
        for game, seat in counted
        if game["points"][seat] is not None and seat not in game.get("withdrawn", ())
    ]
    return games[0].get("points_range", [min(seen)])[0] if seen else None


def mean_points(games, engine):
    """An engine's mean points for a seat."""
    least = least_points(games)
    seats = [seat.points for game in games for seat in seats_in(game, engine)]
    counted = [points for points in seats if points not in (None, math.inf)]
    return (
        fmean(max(points, least) for points in counted) if counted and least is not None else None
    )


def points_alone(games, engine):
    """An engine's mean points in a game of one seat, with the ends of their interval."""
    solos = [Solo(job, engine) for job in pairs_of(games) if engine in job.engines]
    # A seed that is played again, with the same result, counts once.
    firsts = {}
    for solo in solos:
        firsts.setdefault((solo.round, solo.start, solo.points), solo)
    solos = list(firsts.values())
    finished = [solo for solo in solos if solo.points not in (None, -math.inf)]
    if not finished:
        return mean_points(games, engine), None, None
    values, weights = evidence.weighted(finished, lambda solo: solo.points, engine)
    given_up = sum(solo.points == -math.inf for solo in solos) * weights.sum() / len(finished)
    least, most = games[0].get("points_range", (0, 0))
    centre = (least + most) / 2
    values = np.append(values, least_points(games)) - centre
    leads = Leads(values, np.append(weights, given_up), most - centre, is_bounded=least < most)
    return [None if end is None else centre + end for end in (leads.mean, *leads.interval())]


def counted_games(games):
    return sum(set(game["players"]) != withdrawn_from(game) for game in games)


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
            if len(games[0]["players"]) == 1:
                known = zip(ratings.MARGIN_KEYS, points_alone(games, engine), strict=True)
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
    duels = (duel for duel in duels_of(games) if engine in duel.engines and duel.level is None)
    results = [result for duel in duels for result in duel.results(engine)]
    return {
        "engine": engine,
        "games": len(own),
        "score": fmean(results) if results else None,
        **({} if is_head_to_head(games[0]) else {"points": mean_points(games, engine)}),
        "forfeits": dict(
            Counter(forfeits_in(game)[engine] for game in own if engine in forfeits_in(game))
        ),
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
        "games": counted_games(games),
        "players": len(games[0]["players"]),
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


def shows_own_means(figures):
    return figures["players"] == 1 and figures["measure"] == "margin"


def shown_ratings(figures):
    """The ratings that people are shown: of two engines without an anchor, the second is one."""
    keys = ratings.MARGIN_KEYS if figures["measure"] == "margin" else ratings.KEYS

    def shown(entry):
        return dict(zip(ratings.KEYS, map(entry.get, keys), strict=True))

    is_match = figures["anchor"] is None and len(figures["standings"]) == 2
    if is_match and figures["pairings"] and not shows_own_means(figures):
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
    sweeps = (own for own in figures["pairings"] if own["score"] in (0, 1))
    met = {tuple(sorted(map(group_of.get, own["engines"]))) for own in sweeps}

    def above(group):
        uppers = (upper for upper, lower in met if upper < lower == group)
        return max((above(upper) + sizes[upper] for upper in uppers), default=0)

    def leads(engine):
        """Of two engines with the same mean, one that forfeited is behind in their pairing."""
        pairings = figures["pairings"] if shows_own_means(figures) else ()
        signs = ((own["engines"][0] == engine) - (own["engines"][1] == engine) for own in pairings)
        margins = (sign * (own["margin"] or 0) for sign, own in zip(signs, pairings, strict=True))
        return round(sum(margins), 3)

    def order(own):
        return merit(own), leads(own["engine"])

    peers = (own for own in figures["standings"] if own["group"] == standing["group"])
    return above(standing["group"]) + sum(order(own) > order(standing) for own in peers)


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
