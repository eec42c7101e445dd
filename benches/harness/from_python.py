"""`joust.compare`, back to back with a plain loop. `from_python.rs` runs it.

CPU times include every process, so the rates are those of one core.
"""

import random
import resource
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import pyspiel

import joust
from joust import openspiel

REPETITIONS = 5
GAMES = 40_000
GATE_GAMES = 200
CONNECT_FOUR = pyspiel.load_game("connect_four")
RANDOM = {"a": openspiel.random_player, "b": openspiel.random_player}
CHOOSERS = {"a": random.Random.choice, "b": random.Random.choice}


def cpu_seconds(work: Callable[[], object]) -> float:
    def used() -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    before = used()
    work()
    return used() - before


def plain_loop() -> None:
    rng = random.Random(1)
    total = 0.0
    for _ in range(GAMES):
        state = CONNECT_FOUR.new_initial_state()
        while not state.is_terminal():
            state.apply_action(rng.choice(state.legal_actions()))
        total += state.returns()[0]


def own_play(seated: list[Any], seed: int) -> Any:
    """What a user would make of the plain loop."""
    rng = random.Random(seed)
    state = CONNECT_FOUR.new_initial_state()
    while not state.is_terminal():
        state.apply_action(seated[state.current_player()](rng, state.legal_actions()))
    return state.returns()


def no_game(seated: list[Any], seed: int) -> list[int]:
    return [seed % (3 + seated[0]), seed % (3 + seated[1])]


def middle_and_range(figures: list[float], form: str) -> str:
    return f"{statistics.median(figures):{form}} ({min(figures):{form}} to {max(figures):{form}})"


def connect_four() -> None:
    contenders = {
        "a `play` of one's own": (own_play, CHOOSERS),
        "openspiel.Play": (openspiel.Play(CONNECT_FOUR), RANDOM),
    }
    plain = []
    shares: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(REPETITIONS):
        plain.append(GAMES / cpu_seconds(plain_loop))
        for name, (play, engines) in contenders.items():
            seconds = cpu_seconds(partial(joust.compare, play, engines, pairs=GAMES // 2))
            shares[name].append(GAMES / seconds / plain[-1])
    print(f"Connect Four, a plain loop: {middle_and_range(plain, '.0f')} games a second")
    for name, own in shares.items():
        print(f"  compare with {name}: {middle_and_range(own, '.2f')} of that")


def own_cost() -> None:
    goals: dict[str, Any] = {
        "a fixed length": {},
        "by margin": {"measure": "margin"},
        "an SPRT": {"sprt": (-0.01, 0.01)},
        "with `out`": {"out": None},
    }
    for name, keywords in goals.items():
        costs = []
        for _ in range(REPETITIONS):
            with tempfile.TemporaryDirectory() as folder:
                given = keywords | ({"out": folder} if "out" in keywords else {})
                compare = partial(joust.compare, no_game, {"a": 0, "b": 1}, **given)
                costs.append(1e6 * cpu_seconds(partial(compare, pairs=GAMES)) / (2 * GAMES))
        print(f"CPU time of a game that takes none, {name}: {middle_and_range(costs, '.1f')} µs")


def gate() -> None:
    """Its games take 2 ms each, and so go in small batches."""
    in_games = 0.0

    def play(seated: list[Any], seed: int) -> list[int]:
        nonlocal in_games
        started = time.perf_counter()
        time.sleep(0.002)
        in_games += time.perf_counter() - started
        return no_game(seated, seed)

    for is_kept in (False, True):
        extra = []
        for _ in range(REPETITIONS):
            with tempfile.TemporaryDirectory() as folder:
                in_games = 0.0
                started = time.perf_counter()
                out = folder if is_kept else None
                joust.compare(play, {"a": 0, "b": 0}, sprt=(0, 5), pairs=GATE_GAMES // 2, out=out)
                extra.append(time.perf_counter() - started - in_games)
        kept = "with" if is_kept else "without"
        print(f"A gate of 200 games, {kept} `out`: {middle_and_range(extra, '.3f')} s above them")


if __name__ == "__main__":
    connect_four()
    own_cost()
    gate()
