"""Plays the story of each seed with the `joust` on the PATH.

pytest tests/scenario -n 4                          # all but the slow seeds
SEEDS="17 2345" pytest tests/scenario -k test_story # these alone, whatever they are
"""

import os
import shutil

import pytest

from .judge import judge
from .story import FIRST_SEATED_SEED, draw_story

# Those past 100 add the combinations that test_coverage.py would miss, and a one-sided SPRT.
QUICK_SEEDS = (*range(100), 118, 126, 134, 142, 163, 241, 340)
# The seeds from FIRST_SEATED_SEED on have other seats or a referee. These have every combination.
SEATED = (64, 90, 138, 156, 213, 218, 225, 249, 284, 305, 323, 326, 335, 361, 393)
# These have once shown a fault.
SEATED += (8, 48, 55, 177, 258, 320, 338, 339)
QUICK_SEEDS += tuple(FIRST_SEATED_SEED + offset for offset in SEATED)
ALL_SEEDS = (*range(2100), *range(FIRST_SEATED_SEED, FIRST_SEATED_SEED + 400))
SLOW_SEEDS = [seed for seed in ALL_SEEDS if seed not in QUICK_SEEDS]
MOST_SHOWN = 8


def seeds():
    if chosen := os.environ.get("SEEDS"):
        return [int(seed) for seed in chosen.split()]
    return [*QUICK_SEEDS, *(pytest.param(seed, marks=pytest.mark.slow) for seed in SLOW_SEEDS)]


@pytest.mark.parametrize("seed", seeds())
def test_story(seed, new_shell):
    shell = new_shell(f"seed-{seed}")
    for failures in judge(draw_story(seed), shell):
        if failures:
            again = f"SEEDS={seed} pytest tests/scenario -k test_story"
            shown = map(str, failures[:MOST_SHOWN])
            lines = [f"Seed {seed} fails. To play it alone: {again}", *shown]
            pytest.fail("\n".join([*lines, "", *shell.transcript]), pytrace=False)
    shutil.rmtree(shell.folder)
