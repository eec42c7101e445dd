"""Plays a story, and finds what goes wrong in it."""

import traceback
from dataclasses import dataclass

from .checks import CHECKS
from .play import Player, Scene
from .shell import CommandError


@dataclass
class Failure:
    check: str
    message: str
    scene: Scene

    def __str__(self):
        when = f"step {len(self.scene.steps)}" + (", midway" if self.scene.is_midway else "")
        return f"{when}: {self.check}: {self.message}"


def failures_in(scene):
    for check in CHECKS:
        try:
            messages = list(check(scene))
        except Exception:
            # An output that lacks what a check looks for is reported with its story too.
            messages = [traceback.format_exc()]
        yield from (Failure(check.__name__, message, scene) for message in messages)


def judge(story, shell):
    """Yields the failures of each scene in a list, and plays on only when asked for more."""
    player = Player(shell)
    try:
        for scene in player.play(story):
            yield list(failures_in(scene))
    except CommandError as error:
        yield [Failure(error.check, str(error), Scene(player.steps, before=player.rough))]
