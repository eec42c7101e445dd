"""The log-likelihood ratio of the generalized SPRT, from its definition.

A hypothesis stands for the likeliest distribution over the five cells that satisfies it. Only the
height of that likelihood is computed here, as in Owen's empirical likelihood, and never the
distribution. Every function works on many counts at once.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize.elementwise import find_minimum

Floats = NDArray[np.float64]

# The score of each cell less an even score, as a column.
LEADS = np.linspace(-0.5, 0.5, 5)[:, None]
EMPTY_CELL = 0.001
SCANNED_SIZES = 64


def llr(
    counts: ArrayLike, elo0: float, elo1: float, model: str, games_per_sample: int = 2
) -> float | Floats:
    """The ratio of H1 to H0: a number for five counts, or an array for rows of five counts."""
    rows = np.atleast_2d(np.asarray(counts, dtype=float))
    cells = np.where(rows == 0, EMPTY_CELL, rows).T.copy()

    def cost(elo: float) -> Floats:
        if model == "logistic":
            return np.abs(signed_cost(cells, LEADS + 0.5 - 1 / (1 + 10 ** (-elo / 400))))
        if model == "normalized":
            return cost_of_t_value(cells, elo * np.log(10) / 800 * np.sqrt(games_per_sample))
        raise ValueError(f"no model is named {model}")

    ratios = np.where(rows.any(axis=1), cost(elo0) - cost(elo1), 0.0)
    return ratios if np.ndim(counts) == 2 else float(ratios[0])


def signed_cost(cells: Floats, terms: Floats) -> Floats:
    """The log-likelihood lost if `terms` must average 0, with the sign of their observed mean.

    It is the most that a gambler's log-wealth can grow by staking a fixed part of it on the terms.
    """
    sign = np.where((cells * terms).sum(axis=0) < 0, -1.0, 1.0)
    returns = sign * terms / -(sign * terms).min(axis=0)
    weighted = cells * returns
    stake = np.zeros(cells.shape[1])
    for digit in range(1, 53):
        raised = stake + 0.5**digit
        stake = np.where((weighted / (1 + raised * returns)).sum(axis=0) > 0, raised, stake)
    return np.asarray(sign * (cells * np.log1p(stake * returns)).sum(axis=0))


def cost_of_t_value(cells: Floats, t_value: float) -> Floats:
    """The log-likelihood lost if the mean lead must be `t_value` standard deviations.

    Then the mean lead is `slope` times the leads' root mean square, which is the least value of
    E[lead² / size + size] / 2 over all sizes. A fixed size makes the hypothesis linear. The cost
    can have several peaks over the sizes, so these are scanned, and every peak is refined.
    """
    if t_value == 0:
        return np.abs(signed_cost(cells, LEADS))
    if t_value < 0:
        return cost_of_t_value(cells[::-1], -t_value)
    slope = t_value / np.hypot(1, t_value)

    def depth(size: Floats, *columns: Floats) -> Floats:
        return -signed_cost(np.array(columns), LEADS - slope * (LEADS**2 / size + size) / 2)

    # No distribution that satisfies the hypothesis has a size outside slope / 4 to 1 / 2.
    sizes = np.geomspace(slope / 5, 0.6, SCANNED_SIZES)
    scan = np.array([depth(size, *cells) for size in sizes])
    place, column = np.nonzero((scan[1:-1] < scan[:-2]) & (scan[1:-1] <= scan[2:]))
    bracket = (sizes[place], sizes[place + 1], sizes[place + 2])
    refined = find_minimum(depth, bracket, args=tuple(cells[:, column]))
    deepest = scan.min(axis=0)
    np.fmin.at(deepest, column, refined.f_x)
    return np.asarray(np.abs(deepest))
