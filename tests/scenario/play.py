"""Plays a story twice through the command line: in `calm` without its mishaps, and in `rough`."""

import json
import os
import shutil
import signal
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property

from . import files
from .observation import (
    Observation,
    observe,
    observe_games,
    observe_rerun,
    observe_users_files,
    pairs_without,
)
from .shell import CommandError
from .story import Step, cast_of

CALM, ROUGH, FRESH = "calm", "rough", "fresh"
# The engines and the precisions are such that a launch has its answer long before this.
MOST_GAMES = 2500
# A run that is to be stopped is slowed down to last so long, and so commits several times.
BRAKED_MICROSECONDS = 300_000
SIGNALS = {"kill": signal.SIGKILL, "interrupt": signal.SIGINT}


@dataclass
class Scene:
    """A moment of the rough run, with all that it is checked against."""

    steps: list[Step]  # The story so far.
    now: Observation | None = None
    before: Observation | None = None
    calm: Observation | None = None  # The calm run at the end of this step.
    fresh: Observation | None = None  # A run that had this step's file from its start.
    is_midway: bool = False

    @cached_property
    def setup(self):
        """The last file that was not refused."""
        return next(step.setup for step in reversed(self.steps) if not step.is_refused)

    @cached_property
    def cast(self):
        return cast_of(self.steps)


def damage(store, pair):
    """Takes a pair's games out of a store. Nothing else here knows what a store looks like."""
    with closing(sqlite3.connect(store)) as connection, connection:
        deleted = connection.execute("DELETE FROM games WHERE pair = ?", [pair]).rowcount
    assert deleted > 0


class Player:
    def __init__(self, shell):
        self.shell = shell
        self.steps = []
        self.calm = None
        self.rough = None

    def play(self, story):
        """Yields each scene as soon as it has been played."""
        for step in story:
            self.steps = [*self.steps, step]
            files.write(step.setup, self.shell.folder)
            self.note_step(step)
            if step.is_refused:
                self.launch(ROUGH, statuses=(2,))
                yield self.scene()
                continue
            games_before = self.logged_games(CALM)
            self.calm = self.play_calmly(CALM)
            if step.mishap in SIGNALS:
                yield from self.stop_midway(step, self.logged_games(CALM) - games_before)
            scene = self.scene(self.play_roughly(step))
            observe_rerun(self.shell, ROUGH, scene.now, step.moment)
            if step is story[-1]:
                observe_users_files(self.shell, ROUGH, scene.now)
            if step is story[-1] and step.edit != "none":
                scene.fresh = self.play_afresh(step.setup)
            yield scene

    def note_step(self, step):
        """Keeps the step's file, so that the commands of a failure can be given again."""
        kept = f"step-{len(self.steps)}.toml"
        shutil.copy(self.shell.folder / files.TOURNAMENT, self.shell.folder / kept)
        self.shell.note(f"Step {len(self.steps)}: edit: {step.edit}; mishap: {step.mishap}")
        for engine in files.submissions(step.setup):
            self.shell.note(f"entrants/{engine.name} is {engine}")
        for engine in step.setup.engines:
            if engine.is_script:
                self.shell.note(f"skill_of_{engine.name}.py has SKILL = {engine.strength}")
        self.shell.transcript.append(f"cp {kept} {files.TOURNAMENT}")

    def scene(self, terminal=None, is_midway=False):
        before = self.rough
        self.rough = observe(self.shell, ROUGH, self.steps[-1].rated_from, terminal)
        return Scene(self.steps, self.rough, before, self.calm, is_midway=is_midway)

    def logged_games(self, run):
        """About how many games a run has played: its log has a line for each, and few others."""
        log = self.shell.folder / run / "joust.log"
        return log.read_bytes().count(b"\n") if log.exists() else 0

    def start(self, run, *flags):
        step = self.steps[-1]
        command = "tune" if step.setup.is_tuning else "run"
        concurrency = step.concurrency if run == ROUGH else 1
        flags = ("--out", run, "--concurrency", concurrency, *flags)
        return self.shell.start("joust", command, files.TOURNAMENT, *flags)

    def launch(self, run, *flags, statuses=(0,)):
        most = self.logged_games(run) + MOST_GAMES
        with self.start(run, *flags) as process:
            process.wait_until(lambda: self.logged_games(run) > most)
            if process.child.poll() is None:
                raise CommandError("the_run_ends", f"it goes on after {MOST_GAMES} games")
            return process.finish(statuses).stdout

    def play_calmly(self, run):
        return observe_games(self.shell, run, json.loads(self.launch(run, "--json")))

    def play_afresh(self, setup):
        """The run of the last file alone, where the manual promises the same games."""
        names = [engine.name for engine in setup.engines]
        # A later version has another name, and so other seeds.
        if any("#" in name for name in cast_of(self.steps)):
            return None
        if setup.goal not in ("round-robin", "gauntlet", "sprt") or setup.anchor not in (
            None,
            *names,
        ):
            return None
        return self.play_calmly(FRESH)

    def play_roughly(self, step):
        """Plays the step to its end, and gives what was printed."""
        if step.mishap == "worker":
            return self.play_on_a_worker(step)
        # A tuner that is extended goes on from the pairs that it has, and so without a damaged one.
        is_extended = step.setup.is_tuning and step.edit != "none"
        if step.mishap == "damage before" and not is_extended:
            return self.damage_and_repair(step, self.rough)
        terminal = self.launch(ROUGH)
        if step.mishap in ("damage before", "damage after"):
            return self.damage_and_repair(step, self.calm)
        return terminal

    def damage_and_repair(self, step, seen):
        """Damages a pair whose engines still play, since no other can be played again."""
        standings = self.calm.summary["standings"]
        retired = {standing["engine"] for standing in standings if standing["retired"]}
        pairs = pairs_without(retired, seen.stored)
        if not pairs:
            return self.launch(ROUGH, "--repair")
        pair = pairs[round(step.moment * (len(pairs) - 1))]
        self.shell.note(f"Delete the rows of pair {pair} from the table `games` of {ROUGH}.")
        damage(self.shell.folder / ROUGH / "games.sqlite", pair)
        self.shell.joust("report", ROUGH, statuses=(2,))
        return self.launch(ROUGH, "--repair")

    def play_on_a_worker(self, step):
        with self.shell.nats_server() as address:
            flags = ("--cluster", address, "--concurrency", step.concurrency)
            with self.shell.start("joust", "worker", files.TOURNAMENT, *flags):
                return self.launch(ROUGH, "--cluster", address)

    def stop_midway(self, step, games):
        last = self.logged_games(ROUGH) + max(2, step.moment * games)
        brake = self.shell.folder / files.BRAKE
        brake.touch()
        os.truncate(brake, BRAKED_MICROSECONDS // max(games, 10))
        with self.start(ROUGH) as process:
            process.wait_until(lambda: self.logged_games(ROUGH) >= last)
            self.shell.note(f"Send it {SIGNALS[step.mishap].name} at line {last:.0f} of its log.")
            process.child.send_signal(SIGNALS[step.mishap])
            # It may have come to its end first.
            output = process.finish((0, 130, -SIGNALS[step.mishap]))
        brake.unlink()
        # A first launch may be stopped before it has a store.
        if not self.rough and self.shell.joust("export", ROUGH, statuses=(0, 2)).status == 2:
            return
        yield self.scene(output.stdout if output.status >= 0 else None, is_midway=True)
