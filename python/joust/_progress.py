"""Draws a run's progress: a bar in a terminal or a notebook, and otherwise a line now and then."""

import html
import shutil
import sys
import time
from datetime import timedelta
from typing import Any

_FIRST_AFTER_SECONDS = 0.5
_BAR_INTERVAL = 0.2
_LINE_INTERVAL = 10.0
_BAR_WIDTH = 20
_CLEAR_LINE = "\r\x1b[K"


class Progress:
    """A short run draws nothing."""

    def __init__(self, quiet: bool) -> None:
        self._quiet = quiet
        self._in_notebook = _in_notebook()
        self._in_terminal = not self._in_notebook and sys.stderr.isatty()
        has_bar = self._in_notebook or self._in_terminal
        self._interval = _BAR_INTERVAL if has_bar else _LINE_INTERVAL
        self._started = time.monotonic()
        self._due = self._started + max(self._interval, _FIRST_AFTER_SECONDS)
        self._stored: int | None = None
        self._played = 0
        self._total = 0
        self._status = ""
        self._is_drawn = False
        self._display: Any = None

    def hear(self, games: int, total: int, status: str) -> None:
        """Takes joust's own figures. The first of them tell how many games were stored before."""
        if self._stored is None:
            self._stored = games
        self._total = total
        self._status = status

    def add(self, games: int) -> None:
        self._played += games

    def say(self, line: str) -> None:
        if not self._quiet:
            self._clear_line()
            print(line, file=sys.stderr, flush=True)

    def draw(self) -> None:
        now = time.monotonic()
        if self._quiet or now < self._due or not self._played:
            return
        self._due = now + self._interval
        done = (self._stored or 0) + self._played
        total = max(self._total, done)
        rate = self._played / (now - self._started)
        left = timedelta(seconds=round((total - done) / rate))
        parts = [f"{done}/{total} games", f"{rate:.{2 if rate < 10 else 0}f}/s", f"ETA {left}"]
        text = ", ".join(filter(None, [*parts, self._status]))
        if self._in_notebook:
            self._show(f'<progress value="{done}" max="{total}"></progress> {html.escape(text)}')
        elif self._in_terminal:
            bar = ("#" * (_BAR_WIDTH * done // total)).ljust(_BAR_WIDTH, "-")
            line = f"[{bar}] {text}"[: shutil.get_terminal_size().columns - 1]
            print(_CLEAR_LINE + line, end="", file=sys.stderr, flush=True)
            self._is_drawn = True
        else:
            self.say(text)

    def close(self) -> None:
        self._clear_line()
        if self._display is not None:
            self._show("")

    def _clear_line(self) -> None:
        if self._is_drawn:
            print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)
            self._is_drawn = False

    def _show(self, markup: str) -> None:
        bundle = {"text/html": markup, "text/plain": ""}
        if self._display is None:
            display = sys.modules["IPython.display"].display
            self._display = display(bundle, raw=True, display_id=True)
        else:
            self._display.update(bundle, raw=True)


def _in_notebook() -> bool:
    """A notebook's kernel has imported IPython already."""
    if "IPython.display" not in sys.modules:
        return False
    return hasattr(sys.modules["IPython"].get_ipython(), "kernel")
