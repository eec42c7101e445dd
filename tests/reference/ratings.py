"""A Bradley-Terry rating list, its intervals, and the winner that it shows.

`results` has the pentanomial of each two engines that met, under `(engine, opponent)`, both ways.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from .match import SCORES, TAIL, elo_figures, is_clearly_ahead

ELO_PER_LOGIT = 400 / math.log(10)
KEYS = ("elo", "elo_low", "elo_high")


@dataclass
class RatingList:
    ratings: dict  # For each engine, the figures under `KEYS`.
    groups: list  # Sets of engines, in no order.
    anchor: str | None
    winner: str | None


class Fit:
    """The likeliest ratings of one group, as a logistic regression with a row for each pairing."""

    def __init__(self, results, members, anchor):
        self.members = members
        self.free = [engine for engine in members if engine != anchor]
        met = [(a, b) for a, b in results if a < b and a in members and b in members]
        self.design = np.array([self.unit(a) - self.unit(b) for a, b in met])
        counts = np.array([results[pairing] for pairing in met])
        samples = counts.sum(axis=1)

        def unexplained_points(logits):
            return self.design.T @ (counts @ SCORES - samples * special.expit(self.design @ logits))

        self.logits = optimize.root(unexplained_points, np.zeros(len(self.free)), tol=1e-12).x
        if np.abs(unexplained_points(self.logits)).max() > 1e-8 * samples.sum():
            raise ArithmeticError(f"the ratings of {members} did not converge")
        self.expected = special.expit(self.design @ self.logits)
        coin = self.expected * (1 - self.expected)
        self.information = samples * coin
        covariance = np.linalg.inv(self.design.T @ np.diag(self.information) @ self.design)
        # How far each rating moves when the first engine of a pairing takes one more point.
        self.influence = self.design @ covariance
        # The scatter that the pairs had, and the most that the fit can have absorbed of it.
        leverage = self.information * np.diag(self.influence @ self.design.T)
        squares = (SCORES - self.expected[:, None]) ** 2
        self.scatter = (counts * squares).sum(axis=1) + leverage * coin

    def unit(self, engine):
        return np.array([float(engine == own) for own in self.free])

    def lead(self, engine, other):
        """One engine's lead over another, with its interval."""
        contrast = self.unit(engine) - self.unit(other)
        if not contrast.any():
            return dict.fromkeys(KEYS, 0.0)
        lead = contrast @ self.logits
        slopes = self.influence @ contrast
        ends = (lead, lead - self.reach(-slopes), lead + self.reach(slopes))
        return {key: float(end * ELO_PER_LOGIT) for key, end in zip(KEYS, ends, strict=True)}

    def reach(self, slopes):
        """The distance to the upper end of the interval of a figure with these influences."""
        one_more_pair = max(np.outer(slopes, [0, 1]).ravel() - np.repeat(slopes * self.expected, 2))
        plain = special.ndtri(1 - TAIL) * math.sqrt(self.scatter @ slopes**2 + one_more_pair**2)
        # The end is nearer where the information grows on the way to it, and further otherwise.
        third_moment = self.information @ (slopes**3 * (1 - 2 * self.expected))
        growth = third_moment / (self.information @ slopes**2) ** 2
        change = abs(growth) * plain / 2
        shortening = 1 - math.log1p(change) / change if change else 0
        return plain * (1 - math.copysign(shortening, growth))

    def clear_leader(self):
        for engine in self.members:
            others = (other for other in self.members if other != engine)
            if all(self.lead(engine, other)["elo_low"] > 0 for other in others):
                return engine
        return None


def took_points(results, engine, opponent):
    return any(results.get((engine, opponent), ())[1:])


def at_or_below(results, engine):
    """The engine, and all that it took points from, if only through third ones."""
    reached = [engine]
    for own in reached:
        reached += [
            b for a, b in results if a == own and b not in reached and took_points(results, a, b)
        ]
    return set(reached)


def groups_of(results, engines):
    """The engines that each took points from each other, if only through third ones."""
    below = {engine: at_or_below(results, engine) for engine in engines}
    groups = (tuple(b for b in engines if b in below[a] and a in below[b]) for a in engines)
    return list(dict.fromkeys(groups))


def least_rating_to_sweep(opponents):
    """The rating at which it has a chance of 2.5% to win all of `(rating, samples)`."""

    def surprise(rating):
        logs = (n * special.log_expit((rating - own) / ELO_PER_LOGIT) for own, n in opponents)
        return sum(logs) - math.log(TAIL)

    return optimize.brentq(surprise, -1e5, 1e5)


def bound_of_sweep(results, engine, rated):
    """The one-sided bound of an engine that won, or lost, all its games against those rated."""
    met = {other: results[engine, other] for other in rated if (engine, other) in results}
    if not met:
        return {}
    if took_points(results, engine, next(iter(met))):
        opponents = [(rated[other]["elo_low"], sum(counts)) for other, counts in met.items()]
        return {"elo_low": least_rating_to_sweep(opponents)}
    opponents = [(-rated[other]["elo_high"], sum(counts)) for other, counts in met.items()]
    return {"elo_high": -least_rating_to_sweep(opponents)}


def rate_two(results, engines, anchor):
    """Two engines have the figures of their pairing, or half of them each without an anchor."""
    ratings = {}
    winner = None
    for (engine, _), counts in results.items():
        share = 0.5 if anchor is None else 1
        figures = elo_figures(counts).items()
        ratings[engine] = {key: None if elo is None else elo * share for key, elo in figures}
        if is_clearly_ahead(counts):
            winner = engine
    if anchor is not None:
        ratings[anchor] = dict.fromkeys(KEYS, 0.0)
    return RatingList(ratings, [set(engines)], anchor, winner)


def rate(results, engines, anchors=()):
    """The list of these engines.

    A group is rated around the first of `anchors` that is in it, or else around its busiest
    engine, of which the first in `engines` is taken.
    """
    if len(engines) == 2 and results:
        return rate_two(results, engines, next(iter(anchors), None))

    def samples(engine):
        return sum(sum(counts) for (own, _), counts in results.items() if own == engine)

    groups = groups_of(results, engines)
    ratings = {engine: dict.fromkeys(KEYS) for engine in engines}
    leaders = [group[0] for group in groups if len(group) == 1]
    anchored = {}
    for group in (group for group in groups if len(group) > 1):
        anchor = next((own for own in anchors if own in group), max(group, key=samples))
        anchored[anchor] = group
        fit = Fit(results, group, anchor)
        ratings.update({engine: fit.lead(engine, anchor) for engine in group})
        leaders.append(fit.clear_leader())

    anchor = next((own for own in (*anchors, *anchored) if own in anchored), None)
    main = {engine: ratings[engine] for engine in anchored.get(anchor, ())}
    alone = [group[0] for group in groups if len(group) == 1]
    for engine in alone:
        ratings[engine].update(bound_of_sweep(results, engine, main))
    on_scale = {engine: ratings[engine] for engine in (*main, *alone)}
    groups = [set(group) for group in groups]
    winners = (own for own in leaders if own and is_winner(results, groups, on_scale, own))
    return RatingList(ratings, groups, anchor, next(winners, None))


def is_winner(results, groups, on_scale, leader):
    """Whether the leader of a group clearly lost no match, and is clearly ahead of all the rest."""
    group_of = {engine: group for group in groups for engine in group}
    for (engine, opponent), counts in results.items():
        if opponent == leader and is_clearly_ahead(counts):
            return False
        is_from_outside = opponent in group_of[leader] and engine not in group_of[leader]
        if is_from_outside and took_points(results, engine, opponent):
            return False
    low = on_scale.get(leader, {}).get("elo_low")
    behind = set(group_of[leader])
    for engine, rating in on_scale.items():
        if None not in (low, rating["elo_high"]) and low > rating["elo_high"]:
            behind.add(engine)
    # Whoever was clearly swept by one that is behind is behind too.
    for _ in groups:
        behind |= {
            loser
            for (engine, loser), counts in results.items()
            if engine in behind and loser not in group_of[engine] and is_clearly_ahead(counts)
        }
    return behind == set(group_of)
