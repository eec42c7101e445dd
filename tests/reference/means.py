"""What weighted results show of their mean. What is unbounded or unknown is `None`."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import optimize, special

TAIL = 0.025
FEWEST_UNBOUNDED = 30
NORMALIZED_ELO = 800 / math.log(10)
# The shares of wealth that the any-time test stakes.
STAKES = 0.9 * (2 / 3) ** np.arange(16)


@dataclass(frozen=True)
class Leads:
    """Results less an even one. None lies further from 0 than `reach`, for sure if `is_bounded`."""

    values: np.ndarray
    weights: np.ndarray
    reach: float = 0.5
    is_bounded: bool = True

    @classmethod
    def merged(cls, parts):
        values = np.concatenate([part.values for part in parts])
        return replace(
            parts[0], values=values, weights=np.concatenate([it.weights for it in parts])
        )

    def __neg__(self):
        return replace(self, values=-self.values)

    @property
    def total(self):
        return round(float(self.weights.sum()), 9)

    @property
    def mean(self):
        return float(np.average(self.values, weights=self.weights))

    @property
    def scatter(self):
        return float(self.weights @ (self.values - self.mean) ** 2)

    @property
    def is_enough(self):
        return self.is_bounded or self.total >= FEWEST_UNBOUNDED

    def normalized_unit(self, games_per_sample):
        """The margin that is worth one normalized Elo, after one more worst result."""
        variance = (self.scatter + self.reach**2) / (self.total + 1)
        return math.sqrt(games_per_sample * variance) / NORMALIZED_ELO

    def chance_at_most(self, mean):
        """The chance that Gaffke's weighted mean, with one more worst result, is at most `mean`.

        The weights are gamma variables over their sum, so this is the chance that a combination of
        gamma variables is negative. Gil-Pelaez's formula gives it from the characteristic function.
        """
        values, places = np.unique(np.append(self.values, -self.reach), return_inverse=True)
        shapes = np.bincount(places, np.append(self.weights, 1))
        factors = (values - mean)[shapes > 0]
        shapes = shapes[shapes > 0]
        if factors.max() <= 0:
            return 1.0
        if factors.min() >= 0:
            return 0.0
        factors = factors / math.sqrt(shapes @ factors**2)
        # Over log t the integrand is smooth and dies away at both ends: the trapezoid rule suits.
        step = 1 / (5 + 2 * math.sqrt(shapes.sum()))
        t = np.exp(np.arange(-25, 40, step))
        arguments = np.outer(t, factors)
        modulus = np.exp(-np.log1p(arguments**2) @ shapes / 2)
        phase = np.arctan(arguments) @ shapes
        return float(0.5 - step * modulus @ np.sin(phase) / math.pi)

    def student(self):
        """The mean's standard error and its degrees of freedom."""
        return math.sqrt(self.scatter / (self.total - 1) / self.total), math.floor(self.total) - 1

    def lower_bound(self):
        """The lower end of the mean's 95% interval."""
        if not self.is_bounded:
            if self.total < 2:
                return None
            error, freedom = self.student()
            return self.mean - float(special.stdtrit(freedom, 1 - TAIL)) * error
        lowest = -self.reach * (1 - 1e-12)
        if self.mean <= lowest or self.chance_at_most(lowest) >= TAIL:
            return -self.reach
        return optimize.brentq(lambda it: self.chance_at_most(it) - TAIL, lowest, self.mean)

    def interval(self):
        low, mirrored = self.lower_bound(), (-self).lower_bound()
        return low, None if mirrored is None else -mirrored

    def likelihood_of_superiority(self):
        """The confidence at which an end of the interval is 0, or a half if neither can be."""
        if not self.is_bounded:
            if self.total < 2:
                return None
            error, freedom = self.student()
            return float(special.stdtr(freedom, self.mean / max(error, 1e-100)))
        ahead = 1 - self.chance_at_most(0)
        return ahead if ahead > 0.5 else min((-self).chance_at_most(0), 0.5)

    def is_shown_above(self, floor):
        """Whether betting on results above `floor` has multiplied a gambler's wealth by 40."""
        if floor <= -self.reach:
            return True
        returns = (self.values - floor) / (floor + self.reach)
        growth = np.log1p(np.outer(STAKES, returns)) @ self.weights
        wealth = special.logsumexp(growth, b=np.sqrt(STAKES) / np.sqrt(STAKES).sum())
        return self.mean > floor and wealth >= -math.log(TAIL)

    def is_clearly_ahead(self, rule="fixed"):
        if not self.is_enough or self.mean <= 0 or not (rule == "fixed" or self.is_shown_above(0)):
            return False
        return self.chance_at_most(0) < TAIL if self.is_bounded else self.lower_bound() > 0

    def normal_llr(self, elo0, elo1, games_per_sample, model="normalized"):
        """That of normal distributions, after two more samples against the likelier hypothesis."""

        def log_likelihood(elo, further):
            t_value = elo / NORMALIZED_ELO * math.sqrt(games_per_sample)
            values, weights = np.append(self.values, further), np.append(self.weights, 2)
            if model == "logistic":
                t_value, values = 0, values - (1 / (1 + 10 ** (-elo / 400)) - 0.5)

            def cost(log_deviation):
                errors = values / math.exp(log_deviation) - t_value
                return weights @ (log_deviation + errors**2 / 2)

            return -optimize.minimize_scalar(cost, tol=1e-10).fun

        if not self.is_enough:
            return 0.0
        for_h1, for_h0 = (
            log_likelihood(elo1, further) - log_likelihood(elo0, further)
            for further in (-self.reach, self.reach)
        )
        return float(max(for_h1, 0) + min(for_h0, 0))
