"""`compare` and `tune`, against plain loops over the games that they asked for."""

import itertools
import multiprocessing
import os
import pty
import random
import signal
import statistics
import subprocess
import sys
import time
import traceback
import types
from pathlib import Path
from typing import Any

import numpy
import pytest
from scipy import stats

import joust
from support import luck

STRENGTHS = {"new": 0.3, "old": 0.0}


def slow(seated: list[float], seed: int) -> list[float]:
    time.sleep(0.02)
    return luck(seated, seed)


def logged(play: Any) -> Any:
    """A `play` that also lists its calls."""
    calls = []

    def logging(seated: list[float], seed: int) -> Any:
        calls.append((seated, seed, play(seated, seed)))
        return calls[-1][2]

    return logging, calls


def script(tmp_path: Path, body: str, **pipes: Any) -> Any:
    path = tmp_path / "script.py"
    path.write_text(f"import os, random, sys, time\nimport joust\n{body}")
    return subprocess.Popen([sys.executable, path], cwd=tmp_path, text=True, **pipes)


def test_the_figures_are_those_of_a_plain_loop() -> None:
    play, calls = logged(luck)
    result = joust.compare(play, STRENGTHS, pairs=2000, measure="margin")
    assert len(calls) == result.summary["games"] == 4000
    margins, wins = [], 0
    for (one, seed, first), (other, same, second) in zip(calls[::2], calls[1::2], strict=True):
        assert (one, other, same) == ([0.3, 0.0], [0.0, 0.3], seed)
        assert 0 <= seed < 2**31
        margins.append((first[0] - first[1] + second[1] - second[0]) / 4)
        wins += (first[0] > first[1]) + (second[1] > second[0])
    assert len({seed for _, seed, _ in calls}) == 2000
    [pairing] = result.summary["pairings"]
    assert (pairing["wins"], pairing["losses"]) == (wins, 4000 - wins)
    assert pairing["margin"] == pytest.approx(statistics.mean(margins))
    low, high = stats.ttest_1samp(margins, 0).confidence_interval()
    assert pairing["margin_high"] - pairing["margin_low"] == pytest.approx(high - low, rel=0.1)
    assert (result.winner, result.passed, result.recommended) == ("new", True, None)
    assert result.summary["verdict"] in " ".join(str(result).split())


@pytest.mark.parametrize(
    "goal", [{"pairs": 300}, {"sprt": (0, 30)}, {"until_clear": True}, {"players": 3}], ids=str
)
def test_workers_and_pace_change_nothing(goal: dict[str, Any]) -> None:
    def halting(seated: list[float], seed: int) -> Any:
        time.sleep(0.012 * (seed % 50 == 0))
        return luck(seated, seed)

    alone = joust.compare(luck, STRENGTHS, **goal).summary
    for workers in (1, 3):
        other = joust.compare(halting, STRENGTHS, workers=workers, **goal).summary
        assert {**other, "name": "luck", "game": "luck"} == alone


def test_a_gate_passes_only_the_stronger_engine() -> None:
    assert joust.compare(luck, STRENGTHS, sprt=(0, 30)).passed
    assert not joust.compare(luck, {"new": 0.0, "old": 0.3}, sprt=(0, 30)).passed
    assert not joust.compare(luck, {"new": 0.0, "old": 0.3}, pairs=1000).passed
    undecided = joust.compare(luck, STRENGTHS, sprt=(0, 30), pairs=3)
    assert (undecided.passed, undecided.summary["sprt"]["verdict"]) == (False, None)


def test_a_slow_game_is_not_played_past_the_end() -> None:
    play, calls = logged(slow)
    result = joust.compare(play, {"new": 3.0, "old": 0.0}, until_clear=True)
    assert (result.winner, len(calls)) == ("new", result.summary["games"])


@pytest.mark.parametrize(("players", "payoffs"), [(1, None), (4, None), (3, "own")])
def test_any_number_of_seats(players: int, payoffs: str | None) -> None:
    engines = {"a": 0.0, "b": 1.0, "c": 0.2}
    play, calls = logged(luck)
    result = joust.compare(play, engines, players=players, payoffs=payoffs, pairs=200)
    assert (result.winner, result.summary["players"]) == ("b", players)
    assert result.summary["games"] == len(calls)
    if players == 1:
        for standing in result.summary["standings"]:
            own = [
                points[0] for seated, _, points in calls if seated == [engines[standing["engine"]]]
            ]
            assert standing["margin"] == pytest.approx(statistics.mean(own))


def test_a_gauntlet_plays_only_against_its_field() -> None:
    play, calls = logged(luck)
    joust.compare(play, {"a": 1, "b": 2, "c": 3}, against="c", pairs=5)
    assert {tuple(sorted(seated)) for seated, _, _ in calls} == {(1, 3), (2, 3)}


@pytest.mark.parametrize(
    "goal", [{"pairs": 100}, {"sprt": (0, 30)}, {"until_clear": True}], ids=str
)
def test_a_play_that_may_ignore_its_seed_proves_nothing(goal: dict[str, Any]) -> None:
    with pytest.warns(RuntimeWarning, match="every pair of new and old") as warned:
        result = joust.compare(lambda seated, seed: seated, STRENGTHS, **goal)
    assert warned[0].filename == __file__
    assert (result.winner, result.passed) == (None, False)
    assert result.summary["pairings"][0]["replays"] == result.summary["games"] / 2 - 1
    assert "varies=True" in str(result)
    assert joust.compare(lambda seated, seed: seated, STRENGTHS, varies=True, **goal).passed


def test_moves_tell_games_with_the_same_points_apart() -> None:
    with pytest.warns(RuntimeWarning):
        same = joust.compare(lambda seated, _: joust.Played(seated, [1, 2]), STRENGTHS, pairs=100)
    assert (same.winner, same.summary["pairings"][0]["replays"]) == (None, 99)
    varied = joust.compare(lambda seated, seed: joust.Played(seated, seed % 7), STRENGTHS)
    assert (varied.winner, varied.summary["pairings"][0]["replays"]) == ("new", 0)


def test_workers_that_share_a_generators_state_are_noticed() -> None:
    def play(seated: list[float], seed: int) -> Any:
        return [rng.random() < 0.5, 0.5]

    rng: Any = random.Random(1)
    with pytest.raises(RuntimeError, match="copy of the same random generator"):
        joust.compare(play, STRENGTHS, pairs=2000, workers=3)
    rng = numpy.random
    rng.seed(1)
    assert joust.compare(play, STRENGTHS, pairs=2000, workers=3).summary["complete"]


class UnpicklableError(Exception):
    def __init__(self, one: Any, other: Any) -> None:
        super().__init__(f"{one} {other}")


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("error", [KeyError("lost"), UnpicklableError("lost", 2)], ids=repr)
def test_an_exception_reaches_the_caller_and_the_games_are_kept(
    tmp_path: Path, workers: int, error: Exception
) -> None:
    count = itertools.count()
    vars(error).clear()

    def luck_that_ends(seated: list[float], seed: int) -> Any:
        if next(count) == 41:
            raise error
        return luck(seated, seed)

    luck_that_ends.__name__ = "luck"
    keeping: dict[str, Any] = {"pairs": 100, "out": tmp_path, "versions": {"new": 2, "old": 1}}
    with pytest.raises(Exception, match="lost") as caught:
        joust.compare(luck_that_ends, STRENGTHS, workers=workers, **keeping)
    assert "in luck_that_ends" in "".join(traceback.format_exception(caught.value))
    assert isinstance(caught.value, type(error)) or type(error) is UnpicklableError
    kept = vars(caught.value)["result"].summary
    assert kept == joust.load(tmp_path).summary
    assert kept["games"] == 40 or workers > 1
    assert multiprocessing.active_children() == []

    play, calls = logged(luck)
    play.__name__ = "luck"
    resumed = joust.compare(play, STRENGTHS, **keeping).summary
    assert len(calls) <= 160
    assert resumed["pairings"] == joust.compare(luck, STRENGTHS, pairs=100).summary["pairings"]


def test_a_worker_that_dies_is_told_of() -> None:
    with pytest.raises(RuntimeError, match="exit code 7"):
        joust.compare(lambda seated, seed: os._exit(7), STRENGTHS, workers=2)


@pytest.mark.parametrize(
    ("returned", "cause"),
    [
        ([1], "2 seats"),
        ((1, 2, 3), "2 seats"),
        ([1, float("nan")], "within"),
        ([0, 11], r"within \(0.0, 10.0\)"),
        (None, "a number for each seat"),
        (1, "a number for each seat"),
        ("10", "a number for each seat"),
        ({0: 5, 1: 3}, "a number for each seat"),
        ([[1], [2]], "a number for each seat"),
    ],
    ids=repr,
)
def test_what_is_no_points_is_refused(returned: Any, cause: str) -> None:
    with pytest.raises((TypeError, ValueError), match=cause):
        joust.compare(lambda seated, seed: returned, STRENGTHS, points_range=(0, 10))


def test_shared_points_must_be_the_same() -> None:
    with pytest.raises(joust.JoustError, match="though they are shared"):
        joust.compare(luck, STRENGTHS, payoffs="shared")


def test_numpy_values_and_a_list_that_is_used_again_are_taken() -> None:
    buffer = numpy.zeros(2)

    def play(seated: list[float], seed: int) -> Any:
        buffer[:] = luck(seated, seed)
        return buffer

    given = joust.compare(play, STRENGTHS, pairs=numpy.int64(50), seed=numpy.int32(3)).summary
    plain = joust.compare(luck, STRENGTHS, pairs=50, seed=3).summary
    assert given["pairings"] == plain["pairings"]
    alone = joust.compare(
        lambda seated, seed: numpy.float32(luck(seated, seed)[0]), {"a": 0, "b": 2}, players=1
    )
    assert alone.summary["standings"][0]["margin"] == pytest.approx(3, abs=0.5)
    with pytest.raises(ValueError, match="finite"):
        joust.compare(lambda seated, seed: [numpy.inf, 0], STRENGTHS)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"pairs": 0}, "pairs"),
        ({"measure": "elo"}, "margin"),
        ({"players": 17}, "players"),
        ({"payoffs": "zero-sum"}, "opposed"),
        ({"points_range": (1, 1)}, "points_range"),
        ({"sprt": 5}, "two numbers"),
        ({"sprt": (0, 5), "until_clear": True}, "until_clear"),
        ({"against": "older"}, "older"),
        ({"workers": 0}, "workers"),
        ({"workers": 2.0}, "workers"),
        ({"workers": 10**6}, "workers"),
        ({"out": ""}, "`out`"),
        ({"until_clear": 0.0}, "precision"),
        ({"points_range": (0, numpy.inf)}, "points_range"),
        ({"versions": {"new": 1}}, "for each"),
        ({"settings": {"limit.nodes": 5}}, "limit"),
        ({"settings": {"openings.random_moves": 5}}, "openings"),
        ({"settings": {"game.kind": "othello"}}, "kind"),
        ({"settings": {"engine.new.bot": "random"}}, "bot"),
        ({"settings": {"schedule.concurrency": 5}}, "workers"),
    ],
    ids=str,
)
def test_bad_arguments_are_refused_by_name(arguments: dict[str, Any], cause: str) -> None:
    with pytest.raises((joust.JoustError, TypeError, ValueError), match=cause):
        joust.compare(lambda seated, seed: pytest.fail("a game was played"), STRENGTHS, **arguments)


def test_stored_games_are_used_only_for_the_same_versions(tmp_path: Path) -> None:
    joust.compare(luck, STRENGTHS, pairs=10, out=tmp_path / "plain")
    assert (tmp_path / "plain" / "report.html").is_file()
    assert len(joust.load(tmp_path / "plain").games) == 20
    with pytest.raises(joust.JoustError, match="`versions`"):
        joust.compare(luck, STRENGTHS, pairs=20, out=tmp_path / "plain")

    play, calls = logged(luck)
    for pairs in (10, 10, 30):
        result = joust.compare(
            play, STRENGTHS, pairs=pairs, out=tmp_path / "run", versions={"new": "b", "old": "a"}
        )
        assert len(calls) == result.summary["games"] == 2 * pairs
    exported = [(game["seed"], game["points"]) for game in joust.load(tmp_path / "run").games]
    assert exported == [(seed, points) for _, seed, points in calls]
    for versions in ({"new": "c", "old": "a"}, None):
        with pytest.raises(joust.JoustError, match="another folder"):
            joust.compare(play, STRENGTHS, pairs=40, out=tmp_path / "run", versions=versions)


def test_a_league_rates_each_version(tmp_path: Path) -> None:
    league: dict[str, Any] = {"schedule.format": "league", "schedule.precision": 40}
    for step, strength in enumerate((0.0, 2.0)):
        versions = {"net": step, "old": 0}
        engines = {"net": strength, "old": 0.5}
        result = joust.compare(luck, engines, out=tmp_path, versions=versions, settings=league)
    assert [own["engine"] for own in result.summary["standings"]] == ["net#2", "old", "net"]


@pytest.mark.parametrize("workers", [1, 2])
def test_an_interrupt_keeps_the_games_and_leaves_nothing_else(tmp_path: Path, workers: int) -> None:
    body = f"""
def play(seated, seed):
    os.write(1, b"game\\n")
    time.sleep(0.02)
    return [random.Random(seed).random(), 0.5]
try:
    joust.compare(play, dict(a=1, b=2), pairs=10000, workers={workers})
except KeyboardInterrupt as interrupt:
    print(interrupt.result.summary["games"])
"""
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    folders = {"TMPDIR": str(scratch), "HOME": str(scratch), "XDG_CACHE_HOME": str(scratch)}
    process = script(
        tmp_path, body, stdout=subprocess.PIPE, start_new_session=True, env=os.environ | folders
    )
    assert [process.stdout.readline() for _ in range(30)] == 30 * ["game\n"]
    os.killpg(process.pid, signal.SIGINT)
    *later, kept = process.stdout.read().split()
    assert process.wait() == 0
    assert 30 + len(later) - 2 <= int(kept) or (workers > 1 and int(kept) > 0)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["scratch", "script.py"]


def test_workers_can_be_spawned(tmp_path: Path) -> None:
    body = """
import multiprocessing
def play(seated, seed):
    return [own + random.Random(seed + seat).random() for seat, own in enumerate(seated)]
if __name__ == "__main__":
    multiprocessing.set_start_method("spawn")
    alone, shared = (joust.compare(play, dict(a=0.1, b=0), workers=n).summary for n in (1, 2))
    assert alone == shared
"""
    assert script(tmp_path, body).wait() == 0


def test_a_terminal_gets_a_bar_that_moves(tmp_path: Path) -> None:
    body = (
        "joust.compare(lambda s, seed: time.sleep(0.1) or [seed % 2, 0], dict(a=1, b=2), pairs=8)"
    )
    ours, theirs = pty.openpty()
    assert script(tmp_path, body, stderr=theirs).wait() == 0
    *bars, last = os.read(ours, 1 << 16).decode().split("\r\x1b[K")[1:]
    assert last == ""
    assert len({bar.split("] ")[1].split("/16 games")[0] for bar in bars}) > 2


def test_a_notebook_gets_a_bar_and_draws_the_result(monkeypatch: pytest.MonkeyPatch) -> None:
    shown = []

    def display(bundle: Any, raw: bool, display_id: Any = None) -> Any:
        shown.append(bundle["text/html"])
        return types.SimpleNamespace(update=display)

    shell = types.SimpleNamespace(kernel=None)
    monkeypatch.setitem(sys.modules, "IPython", types.SimpleNamespace(get_ipython=lambda: shell))
    monkeypatch.setitem(sys.modules, "IPython.display", types.SimpleNamespace(display=display))
    result = joust.compare(
        slow,
        {"<b>new": 1.0, "old": 0.0},
        sprt=(0, 5),
        pairs=25,
    )
    assert 'max="50"' in shown[0]
    assert shown[-1] == ""
    html = result._repr_html_()
    assert all(part in html for part in ("<table", "<svg"))
    field = joust.compare(slow, {"a": 1.0, "b": 0.5, "c": 0.0}, pairs=4)
    assert 'class="track"' in field._repr_html_()
    assert "<b>new" not in html
    assert "<script" not in html
    assert list(result.table()["engine"]) == ["<b>new", "old"]
    assert result.table("pairings")["wins"][0] == result.summary["pairings"][0]["wins"]


class TwoPartError(Exception):
    def __init__(self, move: int, reason: str) -> None:
        super().__init__(f"{move}: {reason}")
        self.move = move


def test_an_exception_with_arguments_of_its_own_leaves_a_worker_as_it_is() -> None:
    def failing(seated: list[float], seed: int) -> Any:
        raise TwoPartError(7, "no such move")

    with pytest.raises(TwoPartError, match="7: no such move") as caught:
        joust.compare(failing, STRENGTHS, workers=2)
    assert caught.value.move == 7


@pytest.mark.parametrize("length", [{"pairs": 500}, {"sprt": (0, 20)}])
def test_passed_is_about_the_challenger(length: Any) -> None:
    assert joust.compare(luck, {"old": 0.0, "new": 1.0}, against="old", **length).passed


def test_a_setting_may_be_a_table_and_small_margins_keep_their_digits() -> None:
    def small(seated: list[float], seed: int) -> Any:
        return [points / 1000 for points in luck(seated, seed)]

    anchors: Any = {"rating.anchors": {"old": 1500}}
    assert "1500" in repr(joust.compare(luck, STRENGTHS, pairs=20, settings=anchors))
    result = joust.compare(small, STRENGTHS, pairs=500, measure="margin")
    assert f"{result.summary['pairings'][0]['margin']:+.5f}" in result.summary["verdict"]
