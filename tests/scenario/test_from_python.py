"""Plays stories through `joust.compare` and `joust.tune`, with and without a mishap."""

import json
import random
import shutil
import signal
import sys
import time
from pathlib import Path

import pytest

from .checks import figures, outputs, verdict
from .observation import observe
from .play import Scene
from .story import HYPOTHESES, NAMES, STRENGTHS, Engine, Setup, Step

GOALS = ("round-robin", "gauntlet", "league", "sprt", "until clear", "tune race", "tune model")
MISHAPS = ("exception", signal.SIGINT, signal.SIGKILL)
CHECKS = (
    figures.pairings_match_the_reference,
    figures.pairs_that_differ_all_count,
    figures.ratings_match_the_reference,
    figures.the_test_matches_the_reference,
    outputs.the_terminal_matches_the_json,
    outputs.rate_matches_the_json,
    verdict.the_verdict_agrees_with_the_figures,
    verdict.the_winner_clearly_lost_no_match,
)
SCRIPT = Path(__file__).with_name("caller.py")


def draw_setup(dice, goal):
    count = 2 if goal in ("sprt", "until clear") else dice.randint(2, 4)
    return Setup(
        engines=tuple(Engine(name, strength=dice.choice(STRENGTHS)) for name in NAMES[:count]),
        goal=goal,
        pairs=dice.randint(35, 60),
        hypotheses=HYPOTHESES[0],
        measure=dice.choice([None, "score", "margin"]),
        seed=dice.randrange(10**9),
    )


def launch_of(setup, ignores_seed):
    """The arguments of the script."""
    strengths = {engine.name: engine.strength for engine in setup.engines}
    names = ["player", "opponent"] if setup.is_tuning else strengths
    keywords = {"pairs": setup.pairs, "measure": setup.measure, "seed": setup.seed}
    keywords["versions"] = dict.fromkeys(names, 1)
    keywords |= {
        "gauntlet": {"against": setup.engines[-1].name},
        "league": {"settings": {"schedule.format": "league"}},
        "sprt": {"sprt": setup.hypotheses[:2]},
        "until clear": {"until_clear": setup.precision},
        "tune race": {"method": "race"},
    }.get(setup.goal, {})
    tuned = {"skill": list(STRENGTHS)} if setup.is_tuning else None
    return {
        "strengths": strengths,
        "keywords": keywords,
        "ignores_seed": ignores_seed,
        "tuned": tuned,
    }


def call(shell, launch, statuses=(0,), **keywords):
    launch = {**launch, "keywords": launch["keywords"] | keywords}
    with shell.start(sys.executable, SCRIPT, json.dumps(launch)) as process:
        return process.finish(statuses)


def call_once_free(shell, launch, **keywords):
    """After its caller was killed, joust takes a moment to store the last games and leave."""
    for _ in range(100):
        output = call(shell, launch, statuses=(0, 1), **keywords)
        if "another run is using" not in output.stderr:
            break
        time.sleep(0.1)
    assert output.status == 0, output.stderr
    return output


@pytest.mark.parametrize("seed", range(len(GOALS) + 2))
def test_a_story_from_python(seed, new_shell):
    dice = random.Random(seed)
    shell = new_shell(f"python-{seed}")
    setup = draw_setup(dice, GOALS[3 * seed % len(GOALS)])
    launch = launch_of(setup, ignores_seed=seed >= len(GOALS))
    terminal, calm = json.loads(call(shell, launch).stdout)

    workers = dice.randint(1, 3)
    mishap = MISHAPS[seed % len(MISHAPS)]
    # Some worker is sure to play so many games.
    moment = dice.randint(1, calm["games"] // workers)
    status = 1 if mishap == "exception" else -mishap
    rough = launch | {"mishap": mishap, "mishap_at": moment}
    call(shell, rough, statuses=(status,), out="rough", workers=workers)
    resumed = call_once_free(shell, launch, out="rough", workers=dice.randint(1, 3))
    assert json.loads(resumed.stdout) == [terminal, calm]

    scene = Scene([Step(setup)], observe(shell, "rough", "jsonl", terminal))
    assert scene.now.summary == calm
    failures = [f"{check.__name__}: {message}" for check in CHECKS for message in check(scene)]
    assert not failures, "\n".join(failures + shell.transcript)
    shutil.rmtree(shell.folder)
