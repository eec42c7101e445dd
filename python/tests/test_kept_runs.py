"""What tells the runs of `compare` apart, when they go on or are rated together."""

import json
import random
import subprocess
from functools import partial
from pathlib import Path
from typing import Any

import pytest

import joust
from support import luck

VERSIONS = {"new": 1, "old": 1}


def rate(*arguments: Any) -> Any:
    return json.loads(subprocess.check_output(["joust", "rate", *arguments, "--json"]))


def test_results_that_agree_by_chance_do_not_bend_a_list(tmp_path: Path) -> None:
    rng = random.Random(1)

    def unseeded(seated: list[str], seed: int) -> list[int]:
        # To leave out just the pairs that went as before would favour the rare wins of `new`.
        weights = [0.05, 0.6, 0.35]
        result = rng.choices([1, 0, -1], weights)[0] * (1 if seated[0] == "new" else -1)
        return [result, -result]

    runs = [tmp_path / str(number) for number in range(4)]
    engines = {"new": "new", "old": "old"}
    results = [joust.compare(unseeded, engines, pairs=500, out=r, versions=VERSIONS) for r in runs]
    assert rate(*runs)["pairings"][0]["score"] == results[0].summary["pairings"][0]["score"]


def test_objects_without_versions_are_not_taken_for_those_of_another_run(tmp_path: Path) -> None:
    runs = [tmp_path / "weak", tmp_path / "strong"]
    for seed, (run, strength) in enumerate(zip(runs, [-1.0, 1.0], strict=True)):
        joust.compare(luck, {"new": strength, "old": 0.0}, pairs=50, out=run, seed=seed)
    assert {own["engine"] for own in rate(*runs)["standings"]} == {"new", "old", "new#2", "old#2"}
    assert len(rate(*runs, "--merge")["standings"]) == 2


def test_a_run_does_not_go_on_with_other_arguments_of_its_game(tmp_path: Path) -> None:
    def scaled(seated: list[float], seed: int, sign: int) -> Any:
        return luck([sign * strength for strength in seated], seed)

    call = partial(joust.compare, engines={"new": 1.0, "old": 0.0}, out=tmp_path, versions=VERSIONS)
    call(partial(scaled, sign=1), pairs=10)
    assert call(partial(scaled, sign=1), pairs=20).summary["games"] == 40
    with pytest.raises(joust.JoustError, match="sign=-1"):
        call(partial(scaled, sign=-1), pairs=20)
