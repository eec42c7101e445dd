"""`tune`, on players whose best values are known."""

from pathlib import Path
from typing import Any

import pytest

import joust
from support import luck


def strength_at(c: float, style: str = "bold") -> Any:
    return -3 * (c - 2.0) ** 2 - (style != "calm")


@pytest.mark.parametrize("method", ["model", "race", "spsa"])
def test_tuning_finds_the_known_optimum_with_any_workers(method: str) -> None:
    one, other = (
        joust.tune(
            luck,
            strength_at,
            {"c": (0.1, 3.0)},
            against=-1.0,
            start={"c": 1.0},
            method=method,
            pairs=600,
            workers=workers,
        )
        for workers in (1, 2)
    )
    assert one.summary == other.summary
    assert one.recommended is not None
    assert one.recommended["c"] == pytest.approx(2.0, abs=0.3)
    assert "options.c" in one.table()
    assert "<svg" in one._repr_html_()


def test_options_keep_their_types_and_start_at_the_defaults(tmp_path: Path) -> None:
    made = []

    def make(c: float, style: str = "bold") -> Any:
        made.append((c, style))
        return strength_at(c, style) / 4

    result = joust.tune(
        luck, make, {"c": (0, 8), "style": ["calm", "bold"]}, out=tmp_path, pairs=300
    )
    assert result.recommended == {"c": 2, "style": "calm"}
    assert (4, "bold") in made
    assert {type(c) for c, _ in made} == {int}
    of_dict = joust.tune(luck, lambda values: strength_at(**values) / 10, {"c": [0, 2, 4, 6, 8]})
    assert of_dict.recommended == {"c": 2}


def test_a_step_with_a_fraction_gives_fractions_between_whole_ends() -> None:
    result = joust.tune(luck, lambda c: c, {"c": (0, 1, 0.25)}, method="sweep", pairs=5)
    tried = [candidate["options"]["c"] for candidate in result.summary["candidates"]]
    assert sorted(tried) == [0, 0.25, 0.5, 0.75, 1]


def test_a_pick_within_a_log_range_is_not_at_its_edge() -> None:
    options = {"c": {"from": 0.001, "to": 1000.0, "step": 10, "scale": "log"}}
    result = joust.tune(luck, lambda c: 2.0 * (c == 0.1), options, method="sweep", pairs=100)
    assert result.recommended == {"c": 0.1}
    assert not any("edge" in note for note in result.summary["notes"])
