"""Processes that play slices of jobs beside each other."""

import contextlib
import math
import multiprocessing
import pickle
import signal
import sys
import traceback
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from typing import Any

from joust._playing import SLICE_SECONDS, Answer, Job, Slice, Table, add_note

# Workers are taken for copies of each other once chance would explain it this rarely.
_LOG_CHANCE_OF_COPIES = math.log(1e-7)
_JOBS_COMPARED = 200


class WorkerTracebackError(Exception):
    """The traceback of an exception in a worker, which is given as that exception's cause."""


class Workers:
    """They are forked, unless the user has called `multiprocessing.set_start_method`."""

    def __init__(self) -> None:
        self._processes: dict[Connection, Any] = {}
        self._busy: dict[Connection, list[Job]] = {}
        self._copies = _Copies()
        self._share = 1

    def start(self, table: Table, count: int) -> None:
        method = multiprocessing.get_start_method(allow_none=True) or "fork"
        context: Any = multiprocessing.get_context(method)
        for _ in range(count):
            ours, theirs = context.Pipe()
            inherited = [ours, *self._processes] if method == "fork" else []
            process = context.Process(target=_work, args=(table, theirs, inherited))
            try:
                process.start()
            except (pickle.PicklingError, AttributeError, TypeError) as error:
                add_note(error, f"joust: under {method!r}, workers get their arguments by pickle.")
                raise
            self._processes[ours] = process
            theirs.close()

    def stop(self) -> None:
        """Ends them at once, since nothing that they are playing is wanted any more."""
        for process in self._processes.values():
            process.kill()
        for connection, process in self._processes.items():
            process.join()
            connection.close()
        self._processes.clear()

    def play(self, jobs: deque[Job], link: int) -> Iterator[Slice]:
        """Hands out jobs, and waits for a slice to end or for the file `link` to have news."""
        idle = [connection for connection in self._processes if connection not in self._busy]
        while idle and jobs:
            share = min(self._share, math.ceil(len(jobs) / len(idle)))
            connection = idle.pop()
            self._busy[connection] = [jobs.popleft() for _ in range(share)]
            connection.send(self._busy[connection])
        ready = wait([link, *self._busy])
        for connection in [each for each in self._busy if each in ready]:
            given = self._busy.pop(connection)
            done = self._receive(connection)
            jobs.extendleft(reversed(given[len(done.answers) :]))
            self._share = done.jobs_in(SLICE_SECONDS)
            self._copies.check(connection, given, done.answers)
            yield done

    def _receive(self, connection: Connection) -> Slice:
        try:
            received: tuple[Slice, str] = connection.recv()
        except (EOFError, ConnectionError):
            process = self._processes[connection]
            process.join()
            raise RuntimeError(f"a worker died, with the exit code {process.exitcode}") from None
        done, trace = received
        if done.error is not None:
            done.error.__cause__ = WorkerTracebackError(f"\n{trace}")
        return done


def _work(table: Table, connection: Connection, inherited: list[Connection]) -> None:
    # With these closed, each worker sees its pipe end if the parent is killed.
    for other in inherited:
        other.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _reseed_global_generators()
    try:
        while True:
            done = table.play_slice(deque(connection.recv()))
            trace = "".join(traceback.format_exception(done.error)) if done.error else ""
            done.error = done.error and _picklable(done.error)
            sys.stdout.flush()
            sys.stderr.flush()
            connection.send((done, trace))
    except (EOFError, ConnectionError):
        return


def _reseed_global_generators() -> None:
    """A fork copies their state. Python itself sees to that of `random`."""
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed()
    if "torch" in sys.modules:
        sys.modules["torch"].default_generator.seed()


def _picklable(error: BaseException) -> Any:
    """The error, or something that is unpickled as the nearest thing to it."""
    for candidate in (error, _Unconstructed(error)):
        with contextlib.suppress(Exception):
            pickle.loads(pickle.dumps(candidate))
            return candidate
    return RuntimeError(f"{type(error).__name__}: {error}")


@dataclass
class _Unconstructed:
    """Pickles an error whose `__init__` takes other arguments than the error's `args`."""

    error: BaseException

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (type(self.error), self.error.args), vars(self.error)


def _rebuild(kind: type[BaseException], arguments: tuple[Any, ...]) -> BaseException:
    return kind.__new__(kind, *arguments)


class _Copies:
    """Notices workers that play the same games, whatever the seed.

    That happens if a player draws from a generator of its own, of which each worker got a copy.
    Each game would then count once for each worker.
    """

    def __init__(self) -> None:
        self._seen: dict[Connection, list[tuple[str, str]]] = {}
        self._have_differed = False

    def check(self, worker: Connection, jobs: list[Job], answers: list[Answer]) -> None:
        own = self._seen.setdefault(worker, [])
        if self._have_differed or len(own) >= _JOBS_COMPARED:
            return
        own += [(repr(job[2]), repr(got[1])) for job, got in zip(jobs, answers, strict=False)]
        *others, longest = sorted(self._seen.values(), key=len)
        if any(other != longest[: len(other)] for other in others):
            self._have_differed = True
        elif sum(map(_log_chance, others)) < _LOG_CHANCE_OF_COPIES:
            raise RuntimeError(
                "the workers play the same games on different seeds, because each has a copy of "
                "the same random generator; have `play` seed it from `seed`, or use one worker"
            )


def _log_chance(results: list[tuple[str, str]]) -> float:
    """A bound on the chance that independent games of these lineups have just these points."""
    lineups = Counter(lineup for lineup, _ in results)
    counts = Counter(results).items()
    return sum(count * math.log(count / lineups[lineup]) for (lineup, _), count in counts)
