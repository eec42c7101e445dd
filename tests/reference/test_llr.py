"""The LLR of `joust stats` against the reference, and the reference against a direct search."""

import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import softmax

from reference.llr import llr

COUNTS_PER_TEST = 1000
MOST_PAIRS = 10**7
HYPOTHESES = [(0, 5), (-5, 0), (0.5, 2.5), (-100, 100), (-1.75, 0.25), (-3, 1), (0, 50), (20, 120)]
TESTS = [
    *[(model, *elos) for model in ("normalized", "logistic") for elos in HYPOTHESES],
    ("normalized", 0, 200),
    ("normalized", -200, -150),
    ("logistic", -1000, 0),
    ("logistic", 400, 1000),
]


def pairs(rng):
    return int(MOST_PAIRS ** rng.random())


def at_random(rng):
    return rng.multinomial(pairs(rng), rng.dirichlet([1, 3, 6, 3, 1]))


def lopsided(rng):
    return rng.multinomial(pairs(rng), rng.dirichlet([0.2] * 5))


def with_empty_cells(rng):
    return [pairs(rng) // 5 * (rng.random() < 0.5) for _ in range(5)]


def nearly_all_even(rng):
    """Here a normalized hypothesis can have two local optima."""
    counts = rng.integers(4, size=5) * rng.integers(2, size=5)
    counts[2] = pairs(rng) // 2
    return counts


def in_small_ratios(rng):
    return rng.integers(9, size=5) * max(1, pairs(rng) // 40)


def on_a_line(rng):
    """One count is a sum of small multiples of two others, where rounding hides no coincidence."""
    counts = rng.integers(1 + pairs(rng) // 25, size=5)
    total, one, other = rng.permutation(5)[:3]
    counts[total] = rng.integers(9) * counts[one] + rng.integers(9) * counts[other]
    return counts


def at_a_pole(rng):
    """Newton's first step for a hypothesis of 0 lands on a pole of the multiplier."""
    counts = rng.integers(1 + pairs(rng) // 25, size=5)
    counts[3] = 8 * counts[0] + 3 * counts[1]
    return counts if rng.random() < 0.5 else counts[::-1]


KINDS = [
    at_random,
    lopsided,
    with_empty_cells,
    nearly_all_even,
    in_small_ratios,
    on_a_line,
    at_a_pole,
]


def draw_counts(rng, number):
    drawn = {}
    while len(drawn) < number:
        counts = tuple(int(count) for count in KINDS[len(drawn) % len(KINDS)](rng))
        if any(counts):
            drawn[counts] = None
    return list(drawn)


def joust_llr(counts, elo0, elo1, model):
    flags = [f"--pentanomial={','.join(map(str, counts))}", f"--elo0={elo0}", f"--elo1={elo1}"]
    printed = subprocess.check_output(["joust", "stats", "--json", f"--model={model}", *flags])
    return json.loads(printed)["llr"]


@pytest.mark.parametrize(("model", "elo0", "elo1"), TESTS)
def test_the_llr_is_that_of_the_reference(model, elo0, elo1):
    rng = np.random.default_rng(TESTS.index((model, elo0, elo1)))
    counts = draw_counts(rng, COUNTS_PER_TEST)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        ours = list(pool.map(lambda cells: joust_llr(cells, elo0, elo1, model), counts))
    right = llr(counts, elo0, elo1, model)
    errors = np.abs(ours - right)
    worst = errors.argmax()
    print(f"largest error {errors[worst]:.1e}, at {counts[worst]}")
    assert errors[worst] <= 1e-4, f"{counts[worst]}: {ours[worst]}, not {right[worst]}"


def searched_log_likelihood(counts, elo, model):
    """The definition itself: the best of many searches over the distributions, with no duality."""
    cells = np.maximum(counts, 0.001)
    scores = np.linspace(0, 1, 5)

    def miss(logits):
        shares = softmax(logits)
        mean = shares @ scores
        if model == "logistic":
            return mean - 1 / (1 + 10 ** (-elo / 400))
        return mean - 0.5 - elo * np.log(10) / 800 * np.sqrt(2 * shares @ (scores - mean) ** 2)

    searches = [
        minimize(
            lambda logits: -cells @ np.log(softmax(logits)) / cells.sum(),
            np.log(cells + cells.sum() * raised),
            method="SLSQP",
            bounds=[(-20, 20)] * 5,
            constraints={"type": "eq", "fun": miss},
            options={"ftol": 1e-13, "maxiter": 500},
        )
        for raised in np.eye(5)
    ]
    return max(-found.fun * cells.sum() for found in searches if abs(miss(found.x)) < 1e-9)


@pytest.mark.parametrize(
    "counts", [(2, 2, 24, 22, 82), (2, 14, 3, 2, 1), (0, 0, 20, 1, 0), (0, 1, 40, 1, 0)]
)
@pytest.mark.parametrize("model", ["normalized", "logistic"])
def test_the_reference_is_the_best_that_a_direct_search_finds(counts, model):
    for elo0, elo1 in [(-5, 0), (100, 200)]:
        h0, h1 = (searched_log_likelihood(counts, elo, model) for elo in (elo0, elo1))
        assert llr(counts, elo0, elo1, model) == pytest.approx(h1 - h0, abs=1e-5)
