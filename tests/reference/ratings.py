"""A rating list of some pairings, its intervals, and the winner that it shows."""

import itertools
import math
from dataclasses import dataclass, field, replace
from functools import cache
from operator import methodcaller

import numpy as np
from scipy import optimize, special

from . import evidence, match
from .fit import ELO_PER_LOGIT, Fit, Row, SharedGames
from .means import TAIL

KEYS = ("elo", "elo_low", "elo_high")
MARGIN_KEYS = ("margin", "margin_low", "margin_high")


@dataclass
class RatingList:
    ratings: dict  # For each engine, its rating and the ends of the interval.
    groups: list  # Sets of engines, in no order.
    anchor: str | None
    winner: str | None = None
    fits: list = field(default_factory=list)
    beaten: set = field(default_factory=set)  # Each clear `(winner, loser)` in a fit that fails.


def has_unequal_sides(pairings):
    extra = {
        (engine, two): evidence.extra_first_moves(met, engine)
        for two, met in pairings.items()
        for engine in two
    }
    totals = (sum(n for (own, _), n in extra.items() if own == engine) for engine, _ in extra)
    return any(abs(count) > evidence.MOST_EXTRA_FIRST_MOVES for count in (*extra.values(), *totals))


def listed(pairings):
    """The pairings that a list is fitted to."""
    return {two: met for two, met in pairings.items() if not evidence.are_of_challengers(met)}


def rows_of(pairings, terms):
    """A row for each pairing, or for each of its sides if the engines had those unequally often."""
    rows = []
    is_by_side = has_unequal_sides(pairings)
    for met in listed(pairings).values():
        engine, opponent = met[0].engines
        leads = match.leads_of(met, engine, terms)
        if not is_by_side:
            weights = leads.weights * evidence.share_in_list(met)
            rows.append(Row(engine, opponent, 0, replace(leads, weights=weights)))
            continue
        result = terms.result(engine)
        for own in evidence.grouped(evidence.sampled(met), methodcaller("side", engine)):
            values = np.array(list(map(result, own))) - (0 if terms.is_by_margin else 0.5)
            weights = np.full(len(own), evidence.discount(met, result))
            own_leads = replace(leads, values=values, weights=weights)
            rows.append(Row(engine, opponent, own[0].side(engine), own_leads))
    return rows


def rows_by_start(pairings, terms):
    rows = []
    for met in pairings.values():
        engine, opponent = met[0].engines
        side = met[0].side(engine) if evidence.is_one_sided(met) else 0
        surpluses = evidence.surpluses_by_start(met, terms.result(engine), engine)
        rows.append(Row(engine, opponent, side, surpluses))
    return rows


def shared_games(pairings, terms):
    """What a list's pairings have in common, if their games had more than two engines."""
    if any(met[0].round is None for met in pairings.values()):
        return None
    by_round, has_many = [], True
    for met in pairings.values():
        engine, opponent = met[0].engines
        own = evidence.surpluses(met, terms.result(engine), engine, lambda it: it.round % 128)
        by_round.append(Row(engine, opponent, 0, own))
        has_many &= match.leads_of(met, engine, terms).total >= max(30, 0.9 * len(met))
    return SharedGames((rows_by_start(pairings, terms), by_round), has_many)


def took_points(rows, terms):
    """Each `(engine, opponent)` of which the first is not infinitely far behind."""
    views = [(row.engine, row.opponent, row.leads) for row in rows]
    views += [(opponent, engine, -leads) for engine, opponent, leads in views]
    return {(a, b) for a, b, leads in views if terms.is_by_margin or leads.mean > -0.5 + 1e-12}


def at_or_below(scored, engine):
    """The engine, and all that it took points from, if only through third ones."""
    reached = [engine]
    for own in reached:
        reached += [b for a, b in scored if a == own and b not in reached]
    return set(reached)


def groups_of(scored, engines):
    """The engines that each took points from each other, if only through third ones."""
    below = {engine: at_or_below(scored, engine) for engine in engines}
    groups = (tuple(b for b in engines if b in below[a] and a in below[b]) for a in engines)
    return list(dict.fromkeys(groups))


def least_rating_to_sweep(opponents):
    """The rating at which it has a chance of 2.5% to win all of `(rating, samples)`."""

    def surprise(rating):
        logs = (n * special.log_expit((rating - own) / ELO_PER_LOGIT) for own, n in opponents)
        return sum(logs) - math.log(TAIL)

    return optimize.brentq(surprise, -1e5, 1e5)


def with_bounds(ratings, sweeps):
    """The ratings, with bounds for each engine that has none and swept others or was swept."""

    @cache
    def end(engine, sign):
        """The lower end, or with a sign of -1 that of the mirrored scale."""
        if ratings[engine][0] is not None:
            return ratings[engine][1] if sign > 0 else -ratings[engine][2]
        swept = [
            (b, n) if sign > 0 else (a, n) for a, b, n in sweeps if engine == (a if sign > 0 else b)
        ]
        known = [(end(other, sign), n) for other, n in swept if end(other, sign) is not None]
        return least_rating_to_sweep(known) if known else None

    highs = {engine: None if end(engine, -1) is None else -end(engine, -1) for engine in ratings}
    return {engine: (own[0], end(engine, 1), highs[engine]) for engine, own in ratings.items()}


def listed_apart(ratings, sweeps, group_of, island):
    """The ratings with each group as far above those it swept as one more drawn pair would put it.

    `island` has the anchor first, whose group stays where it is, and then all linked to it.
    """

    @cache
    def offset(group):
        gaps = (
            offset(group_of[b])
            + (ratings[b][0] or 0)
            - (ratings[a][0] or 0)
            + 400 * math.log10(2 * n + 1)
            for a, b, n in sweeps
            if a in group
        )
        return max(gaps, default=0)

    def moved(engine, rating):
        shift = offset(group_of[engine]) - (offset(group_of[island[0]]) if engine in island else 0)
        return rating if rating[0] is None else tuple(end + shift for end in rating)

    return {engine: moved(engine, rating) for engine, rating in ratings.items()}


def rate_two(met, engines, anchor, terms):
    """Two engines have the figures of their pairing. Without an anchor, Elo is halved."""
    ratings = {}
    for engine in engines:
        if terms.is_by_margin:
            ratings[engine] = tuple(
                match.margin_figures(match.margins_of(met, engine, terms)).values()
            )
        else:
            share = 0.5 if anchor is None else 1
            figures = match.elo_figures(match.counts_of(met, engine)).values()
            ratings[engine] = tuple(None if elo is None else elo * share for elo in figures)
    if anchor is not None:
        ratings[anchor] = (0.0, 0.0, 0.0)
    return RatingList(ratings, [set(engines)], anchor, match.stronger(met, terms))


def rate(pairings, engines, anchors, terms):
    """The list of these engines.

    A group is rated around the first of `anchors` that is in it, or else around its busiest
    engine, of which the first in `engines` is taken.
    """
    all_pairings, pairings = pairings, listed(pairings)
    rows = rows_of(pairings, terms)
    scored = took_points(rows, terms)

    def samples(engine):
        return round(
            sum(row.leads.total for row in rows if engine in (row.engine, row.opponent)), 6
        )

    groups = groups_of(scored, engines)
    group_of = {engine: group for group in groups for engine in group}
    ratings = dict.fromkeys(engines, (None, None, None))
    fits = {}
    for group in (group for group in groups if len(group) > 1):
        anchor = next((own for own in anchors if own in group), max(group, key=samples))
        fits[anchor] = Fit(rows, group, anchor, terms.is_by_margin, rows_by_start(pairings, terms))
        fits[anchor].shared_games = shared_games(pairings, terms)
        ratings.update({engine: fits[anchor].lead(engine, anchor) for engine in group})
    if len(engines) == 2 and pairings:
        (met,) = pairings.values()
        return replace(
            rate_two(met, engines, next(iter(anchors), None), terms), fits=[*fits.values()]
        )

    anchor = next((own for own in (*anchors, *fits) if own in fits), None)

    def sweeps_in(rows):
        return [
            (a, b, row.leads.total)
            for row in rows
            for a, b in itertools.permutations((row.engine, row.opponent))
            if group_of[a] != group_of[b] and (a, b) in scored
        ]

    sweeps = sweeps_in(rows)
    fair_sweeps = sweeps_in(row for row in rows if row.side == 0)
    alone = [group[0] for group in groups if len(group) == 1]
    linked = at_or_below(scored | {two[::-1] for two in scored}, anchor) if anchor else ()
    ratings = listed_apart(ratings, sweeps, group_of, [anchor, *linked] if anchor else [])
    ratings = with_bounds(ratings, fair_sweeps)
    is_one_scale = terms.rule == "fixed" and len(fits) == 1 and not has_unequal_sides(pairings)
    on_scale = ratings if is_one_scale else {}

    def beats(engine, opponent, rule=None):
        met = pairings.get(frozenset((engine, opponent)))
        return bool(met) and match.beats(met, engine, terms, rule)

    def leader(fit):
        if not (fit.fails() or fit.is_confounded):
            return fit.clear_leader(terms.rule)
        others = {own: set(fit.members) - {own} for own in fit.members}
        return next((own for own in others if all(beats(own, it) for it in others[own])), None)

    def is_winner(engine):
        """Whether the leader of a group clearly lost no match, and is clearly ahead of the rest."""
        own_matches = [met for two, met in pairings.items() if engine in two]
        own_pairings = [met for two, met in all_pairings.items() if engine in two]
        if (
            any((-match.leads_of(met, engine, terms)).is_clearly_ahead() for met in own_matches)
            or any(loser in group_of[engine] for _, loser, _ in sweeps)
            or any(match.objection_to_leader(met, terms) for met in own_pairings)
            or match.objection(own_pairings, engine, terms)
        ):
            return False
        low = on_scale.get(engine, [None] * 3)[1]
        behind = set(group_of[engine])
        behind |= {
            own for own, (*_, high) in on_scale.items() if None not in (low, high) and low > high
        }
        # Whoever was clearly swept by one that is behind is behind too.
        for _ in groups:
            behind |= {b for a, b, _ in sweeps if a in behind and beats(a, b)}
        return behind == set(engines)

    leaders = [*alone, *map(leader, fits.values())]
    failed = (fit.members for fit in fits.values() if fit.fails())
    meetings = (two for members in failed for two in itertools.permutations(members, 2))
    return RatingList(
        ratings,
        [set(group) for group in groups],
        anchor,
        next((own for own in leaders if own and is_winner(own)), None),
        [*fits.values()],
        {two for two in meetings if beats(*two, "fixed")},
    )
