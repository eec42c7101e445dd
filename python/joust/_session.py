"""A run whose games this process plays, while the `joust` program does all the rest.

The two exchange lines of JSON, which src/cli/caller.rs describes. That is no public protocol.
"""

import contextlib
import json
import os
import select
import subprocess
from collections import deque
from typing import Any

from joust._playing import SLICE_SECONDS, Job, Slice, Table, add_note
from joust._progress import Progress
from joust._report import Report
from joust._runs import JoustError, as_json, program

# With this much in hand, a fast game never waits for joust. A slow one gets one job at a time.
_SECONDS_IN_HAND = 3 * SLICE_SECONDS
_READ_BYTES = 1 << 16
_MESSAGE_STARTS = tuple(
    f'{{"{key}":'.encode() for key in ("jobs", "progress", "say", "over", "report", "failed")
)


def play_run(request: dict[str, Any], table: Table, workers: int, quiet: bool) -> Report:
    """Plays a run to its end. An exception gets the `result` of the games before it."""
    first_line = as_json(request)
    with contextlib.ExitStack() as stack:
        crew = None
        if workers > 1:
            # Not at the top: importing `multiprocessing` takes longer than many a run.
            from joust._workers import Workers

            crew = Workers()
            stack.callback(crew.stop)
            crew.start(table, workers)
        session = stack.enter_context(contextlib.closing(_Session(workers, quiet)))
        try:
            session.send(first_line)
            while session.is_playing:
                if crew is not None:
                    for done in crew.play(session.jobs, session.link):
                        session.answer(done)
                elif session.jobs:
                    session.answer(table.play_slice(session.jobs))
                session.listen(wait=crew is None and not session.jobs)
        except BaseException as error:
            session.stop_at(error)
            raise
        if crew is not None:
            crew.stop()
        return session.report()


class _Session:
    def __init__(self, workers: int, quiet: bool) -> None:
        self.jobs: deque[Job] = deque()
        self.is_playing = True
        self._workers = workers
        self._progress = Progress(quiet)
        self._unread = b""
        self._last_word: dict[str, Any] | None = None
        # In a session of its own it does not get Ctrl-C, and so can be sent the last games.
        self._process = subprocess.Popen(
            [program(), "caller"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        assert self._process.stdin is not None
        assert self._process.stdout is not None
        self._input = self._process.stdin
        self._output = self._process.stdout
        self.link = self._output.fileno()
        self._poll = select.poll()
        self._poll.register(self.link, select.POLLIN)

    def close(self) -> None:
        self._progress.close()
        with contextlib.suppress(BrokenPipeError):
            self._input.close()
        self._output.close()
        self._process.wait()

    def send(self, line: str) -> None:
        # If it has ended, what it wrote says why.
        with contextlib.suppress(BrokenPipeError):
            self._input.write(f"{line}\n".encode())
            self._input.flush()

    def answer(self, done: Slice) -> None:
        """Sends what was played, and raises whatever cut it short."""
        capacity = self._workers * done.jobs_in(_SECONDS_IN_HAND)
        self.send(json.dumps({"answers": done.answers, "capacity": capacity}, check_circular=False))
        self._progress.add(sum([len(points) for _, points, _ in done.answers]))
        if done.error is not None:
            raise done.error

    def listen(self, wait: bool) -> None:
        """Takes in what joust has written."""
        while self._last_word is None and (wait or self._poll.poll(0)):
            wait = False
            data = os.read(self.link, _READ_BYTES)
            *lines, self._unread = (self._unread + data).split(b"\n")
            for line in lines:
                # An interrupt just after a read loses the start of a line that is no longer needed.
                if line.startswith(_MESSAGE_STARTS):
                    self._take(json.loads(line))
            if not data:
                reason = f"joust ended unexpectedly, with the status {self._process.wait()}"
                self._take({"failed": [reason, 1]})
        self._progress.draw()

    def _take(self, message: dict[str, Any]) -> None:
        if "jobs" in message:
            self.jobs.extend(message["jobs"])
        elif "progress" in message:
            self._progress.hear(*message["progress"])
        elif "say" in message:
            self._progress.say(message["say"])
        else:
            self.is_playing = False
            if "over" not in message:
                self._last_word = message

    def report(self) -> Report:
        while self._last_word is None:
            self.listen(wait=True)
        if "failed" in self._last_word:
            raise JoustError(*self._last_word["failed"])
        return Report(*self._last_word["report"])

    def stop_at(self, error: BaseException) -> None:
        """Has the games so far stored and summed up, and leaves their result with the error."""
        # Closing the pipe would not do, since a process that `play` has forked may hold it too.
        self.send("")
        try:
            result = self.report()
        except JoustError as failure:
            add_note(error, f"joust: {failure}")
            return
        vars(error).setdefault("result", result)
        if games := result.summary["games"]:
            add_note(error, f"joust: this exception's `result` has the {games} games before it.")
