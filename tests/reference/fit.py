"""The ratings of one group, as a regression with a row for each pairing, or for each of its sides.

Scores have a logistic regression, in logits. Margins have a linear one, in multiples of the worst.
"""

import itertools
import math
from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy import optimize, special, stats

from .means import NORMALIZED_ELO, TAIL, Leads

ELO_PER_LOGIT = 400 / math.log(10)
Z95 = special.ndtri(1 - TAIL)


@dataclass
class Row:
    engine: str
    opponent: str
    side: int  # 1 if the engine moved first throughout, -1 if the opponent did, and otherwise 0.
    leads: Leads | dict


@dataclass
class SharedGames:
    clusterings: tuple  # Each has a row for each pairing, with the surplus of each of its clusters.
    has_many_rounds: bool


def widening(clusters):
    return (special.stdtrit(clusters - 1, 1 - TAIL) / Z95) ** 2 * clusters / (clusters - 1)


class Fit:
    shared_games = None

    def __init__(self, rows, members, anchor, is_of_margins=False, by_start=()):
        """`by_start` has a row for each pairing, with the surplus of each start for its leads."""
        self.members = members
        self.free = [engine for engine in members if engine != anchor]
        self.rows = rows = [row for row in rows if {row.engine, row.opponent} <= set(members)]
        self.is_of_margins = is_of_margins
        self.unit = rows[0].leads.reach if is_of_margins else ELO_PER_LOGIT
        # Results are scores from 0 to 1, or margins from -1 to 1.
        factor, even = (1 / self.unit, 0) if is_of_margins else (1, 0.5)
        self.samples = np.array([row.leads.total for row in rows])
        means = np.array([even + factor * row.leads.mean for row in rows])
        self.inner_scatter = np.array([factor**2 * row.leads.scatter for row in rows])

        sides = np.array([row.side for row in rows])
        gaps = np.array([self.contrast(row.engine, row.opponent) for row in rows])
        self.design = np.column_stack([gaps[:, :-1], sides])
        is_one_circle = len(rows) == len(members) == len({(it.engine, it.opponent) for it in rows})
        self.is_confounded = sides.any() and (is_one_circle or self.is_advantage_unbounded(means))
        self.has_advantage = sides.any() and not self.is_confounded
        self.design = self.design if self.has_advantage else self.design[:, :-1]
        link = (lambda gap: gap) if is_of_margins else special.expit

        def unexplained(values):
            return self.design.T @ (self.samples * (means - link(self.design @ values)))

        self.values = optimize.root(unexplained, np.zeros(self.design.shape[1]), tol=1e-12).x
        if np.abs(unexplained(self.values)).max() > 1e-8 * self.samples.sum():
            raise ArithmeticError(f"the ratings of {members} did not converge")
        self.expected = link(self.design @ self.values)
        self.slope = np.ones(len(rows)) if is_of_margins else self.expected * (1 - self.expected)
        self.information = self.samples * self.slope
        covariance = np.linalg.inv(self.design.T @ np.diag(self.information) @ self.design)
        # How far each figure moves when the first engine of a row takes one more point.
        self.influence = self.design @ covariance
        self.leverage = self.information * np.diag(self.influence @ self.design.T)
        self.surplus = self.samples * (means - self.expected)
        self.scatter = self.inner_scatter + self.surplus**2 / self.samples

        by_start = [row for row in by_start if {row.engine, row.opponent} <= set(members)]
        starts = Counter(start for row in by_start for start in row.leads)
        shared = [start for start, pairings in starts.items() if pairings > 1]
        # For each pairing: its surplus from each shared start, and its row of the design.
        self.shared = np.array(
            [[factor * row.leads.get(it, 0) for it in shared] for row in by_start]
        )
        design = [[*self.contrast(row.engine, row.opponent)[:-1], row.side] for row in by_start]
        self.shared_design = np.array(design)[:, : len(self.values)] if shared else None
        self.covariance = covariance
        if len(shared) < 3 or not self.go_together(by_start):
            self.shared = None

    def go_together(self, by_start):
        """Whether an engine's surpluses from one start have the same sign more than by chance."""
        products = [
            one * other
            for engine in self.members
            for one, other in itertools.combinations(
                [
                    surpluses if row.engine == engine else -surpluses
                    for row, surpluses in zip(by_start, self.shared, strict=True)
                    if engine in (row.engine, row.opponent)
                ],
                2,
            )
        ]
        return np.sum(products) > 2 * math.sqrt(np.sum(np.square(products))) + 1e-9

    def variance_of_shared_starts(self, contrast):
        if self.shared is None:
            return 0
        effects = (self.shared_design @ self.covariance @ contrast)[:, None] * self.shared
        products = np.sum(effects.sum(axis=0) ** 2) - np.sum(effects**2)
        return widening(effects.shape[1]) * max(0, products)

    def variance_of_clusters(self, rows, contrast):
        effects = Counter()
        for row in (row for row in rows if {row.engine, row.opponent} <= set(self.members)):
            slope = self.contrast(row.engine, row.opponent)[:-1] @ self.covariance @ contrast
            for cluster, surplus in row.leads.items():
                effects[cluster] += slope * surplus / (self.unit if self.is_of_margins else 1)
        squares = np.square(list(effects.values()))
        return widening(len(squares)) * squares.sum() if len(squares) >= 3 else 0

    def variance(self, contrast):
        # The scatter that the pairs had, and the most that the fit can have absorbed of it.
        apart = (self.scatter + self.leverage * self.slope) @ (self.influence @ contrast) ** 2
        if not self.shared_games:
            return apart + self.variance_of_shared_starts(contrast)
        together = (self.variance_of_clusters(it, contrast) for it in self.shared_games.clusterings)
        return max(*together, 0 if self.shared_games.has_many_rounds else apart)

    def is_advantage_unbounded(self, means):
        """Whether the first mover's advantage can change for ever without losing likelihood."""
        is_sweep = np.isin(means, (0, 1)) & (not self.is_of_margins)
        upwards = (self.design * (1 - 2 * means)[:, None])[is_sweep]
        level = self.design[~is_sweep]
        return any(
            optimize.linprog(
                np.zeros(self.design.shape[1]),
                *((upwards, np.zeros(len(upwards))) if len(upwards) else (None, None)),
                *((level, np.zeros(len(level))) if len(level) else (None, None)),
                bounds=[(None, None)] * len(self.free) + [(sign, sign)],
            ).success
            for sign in (1, -1)
        )

    def contrast(self, engine, other):
        """The last place is that of the first mover's advantage."""
        return np.array([float(engine == own) - float(other == own) for own in self.free] + [0])

    @property
    def one_elo(self):
        """In the fit's unit. For margins it is one normalized Elo."""
        if not self.is_of_margins:
            return 1 / ELO_PER_LOGIT
        variance = (self.inner_scatter.sum() + 1) / (self.samples.sum() + 1)
        return math.sqrt(2 * variance) / NORMALIZED_ELO

    def estimate(self, contrast, rule="fixed"):
        """A figure with the two ends of its interval."""
        contrast = contrast[: len(self.values)]
        if not contrast.any():
            return 0.0, 0.0, 0.0
        value = contrast @ self.values
        slopes = self.influence @ contrast
        variance = self.variance(contrast)
        down, up = (self.reach(sign * slopes, variance, rule) for sign in (-1, 1))
        ends = (value, value - down, value + up)
        return tuple(float(end * self.unit) for end in ends)

    def lead(self, engine, other, rule="fixed"):
        return self.estimate(self.contrast(engine, other), rule)

    def advantage(self):
        return self.estimate(np.eye(len(self.values))[-1])

    def reach(self, slopes, variance, rule):
        """The distance to the upper end of the interval of a figure with these influences."""
        extremes = np.array([-1 if self.is_of_margins else 0, 1])
        one_more_pair = (slopes[:, None] * (extremes - self.expected[:, None])).max()
        if self.is_of_margins and self.rows[0].leads.is_bounded:
            one_more_pair *= -math.log(TAIL) / Z95
        error = math.sqrt(variance + max(one_more_pair, 0) ** 2)
        ratio = (100 * self.one_elo / error) ** 2
        any_time = math.sqrt((1 + 1 / ratio) * math.log((1 + ratio) / (2 * TAIL) ** 2))
        plain = error * (Z95 if rule == "fixed" else any_time)
        if self.is_of_margins:
            return plain
        # The end is nearer where the information grows on the way to it, and further otherwise.
        third_moment = self.information @ (slopes**3 * (1 - 2 * self.expected))
        growth = third_moment / (self.information @ slopes**2) ** 2
        change = abs(growth) * plain / 2
        shortening = 1 - math.log1p(change) / change if change else 0
        return plain * (1 - math.copysign(shortening, growth))

    def fails(self):
        """Whether Pearson's test rejects the ratings, where each row may be about 10 Elo off."""
        usual = self.scatter.sum() / self.information.sum() * self.information
        tolerated = 10 * self.one_elo * self.information
        errors = self.surplus**2 / (np.maximum(self.scatter, usual) + self.slope + tolerated**2)
        freedom = len(self.rows) - len(self.values)
        return (
            freedom > 0 and stats.chi2.sf(errors.sum(), freedom) < 1e-3 and errors.max() >= Z95**2
        )

    def clear_leader(self, rule):
        for engine in self.members:
            own = (row.leads.total for row in self.rows if engine in (row.engine, row.opponent))
            if sum(own) < 30 and not self.rows[0].leads.is_bounded:
                return None
        for engine in self.members:
            others = (other for other in self.members if other != engine)
            if all(self.lead(engine, other, rule)[1] > 0 for other in others):
                return engine
        return None
