"""The figures of two engines' pairs. What is unbounded or unknown is `None`."""

import math
from functools import cache

import numpy as np
from scipy import optimize, special

from .samples import evidence, pentanomial, points

TAIL = 0.025
SCORES = np.linspace(0, 1, 5)
EMPTY_COUNT = 0.001


def elo(score):
    return 400 * math.log10(score / (1 - score)) if 0 < score < 1 else None


def chance_at_most(counts, score):
    """The chance that Gaffke's weighted mean, with one more sample at 0, is at most `score`.

    The weights are gamma variables over their sum, so this is the chance that a combination of
    gamma variables is negative. Gil-Pelaez's formula gives it from the characteristic function.
    """
    shapes = np.add(counts, [1, 0, 0, 0, 0])
    factors = (SCORES - score)[shapes > 0]
    shapes = shapes[shapes > 0]
    if factors.max() <= 0:
        return 1.0
    if factors.min() >= 0:
        return 0.0
    factors = factors / math.sqrt(shapes @ factors**2)
    # Over log t the integrand is smooth and dies away at both ends, which suits the trapezoid rule.
    step = 1 / (5 + 2 * math.sqrt(shapes.sum()))
    t = np.exp(np.arange(-25, 16, step))
    arguments = np.outer(t, factors)
    modulus = np.exp(-np.log1p(arguments**2) @ shapes / 2)
    phase = np.arctan(arguments) @ shapes
    return float(0.5 - step * modulus @ np.sin(phase) / math.pi)


@cache
def lower_bound(counts):
    """The lower end of the mean score's 95% interval."""
    mean = np.average(SCORES, weights=counts)
    if mean == 0:
        return 0.0
    return optimize.brentq(lambda score: chance_at_most(counts, score) - TAIL, 0, mean, xtol=1e-11)


def interval(counts):
    return lower_bound(counts), 1 - lower_bound(counts[::-1])


def is_clearly_ahead(counts):
    return lower_bound(counts) > 0.5


def mean_and_deviation(counts):
    """Fishtest's, in which no count is quite empty, unless all the samples are alike."""
    if np.count_nonzero(counts) == 1:
        return float(SCORES[np.argmax(counts)]), 0.0
    weights = [count or EMPTY_COUNT for count in counts]
    mean = float(np.average(SCORES, weights=weights))
    return mean, math.sqrt(np.average((SCORES - mean) ** 2, weights=weights))


def likelihood_of_superiority(counts):
    """The confidence at which an end of the interval is 50%, or a half if neither can be."""
    ahead = 1 - chance_at_most(counts, 0.5)
    behind = 1 - chance_at_most(counts[::-1], 0.5)
    return ahead if ahead > 0.5 else min(1 - behind, 0.5)


def elo_figures(counts):
    low, high = interval(counts)
    return {"elo": elo(mean_and_deviation(counts)[0]), "elo_low": elo(low), "elo_high": elo(high)}


def margin_figures(margins):
    """The mean with Student's interval, if every pair has a margin."""
    mean = low = high = None
    if None not in margins:
        mean = float(np.mean(margins))
    if None not in margins and len(margins) > 1:
        error = np.std(margins, ddof=1) / math.sqrt(len(margins))
        radius = float(special.stdtrit(len(margins) - 1, 1 - TAIL) * error)
        low, high = mean - radius, mean + radius
    known = len(margins) - margins.count(None)
    return {"margin": mean, "margin_low": low, "margin_high": high, "margins": known}


def counts_of(pairs, engine):
    """The pentanomial of one pairing, from this engine's side."""
    return pentanomial(pair.score(engine) for pair in evidence(pairs))


def pairing(pairs, engine, opponent):
    """An entry of the JSON's `pairings`."""
    results = [points(game, engine) for pair in pairs for game in pair.games]
    counts = counts_of(pairs, engine)
    low, high = interval(counts)
    mean, deviation = mean_and_deviation(counts)
    game_deviation = deviation * math.sqrt(len(pairs[0].games))
    return {
        "engines": [engine, opponent],
        "wins": results.count(1),
        "draws": results.count(0.5),
        "losses": results.count(0),
        "score": sum(results) / len(results),
        "score_low": low,
        "score_high": high,
        "pentanomial": list(counts),
        "replays": len(pairs) - sum(counts),
        **elo_figures(counts),
        "nelo": (mean - 0.5) / game_deviation * 800 / math.log(10) if deviation else None,
        "los": likelihood_of_superiority(counts),
        "stronger": engine if low > 0.5 else opponent if high < 0.5 else None,
        **margin_figures([pair.margin(engine) for pair in evidence(pairs)]),
    }


def first_mover(pairings):
    """How the first side did, over the pairs in which both engines had it."""
    pairs = [pair for met in pairings.values() for pair in evidence(met) if len(pair.games) == 2]
    if not pairs:
        return None
    counts = pentanomial(sum(game["score"] for game in pair.games) / 2 for pair in pairs)
    return {"score": mean_and_deviation(counts)[0], **elo_figures(counts)}
