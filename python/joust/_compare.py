"""`compare` and `tune`, for players that are objects of this process."""

import inspect
import math
import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from numbers import Integral
from typing import Any

from joust._playing import Played, Table, with_arguments
from joust._protocol import Scalar
from joust._report import Report
from joust._runs import StrPath, as_settings
from joust._session import play_run

__all__ = ["Played", "Report", "compare", "tune"]

Play = Callable[[list[Any], int], Any]
"""Takes an engine for each seat and a seed, plays a whole game, and returns each seat's points."""

_MOST_WORKERS = 1024
_TUNED = "player"
_OPPONENT = "opponent"


def compare(
    play: Play,
    engines: Mapping[str, Any],
    *,
    pairs: int | None = None,
    sprt: tuple[float, float] | None = None,
    until_clear: bool | float = False,
    against: str | Sequence[str] | None = None,
    measure: str | None = None,
    players: int | None = None,
    payoffs: str | None = None,
    points_range: tuple[float, float] | None = None,
    varies: bool = False,
    seed: int | None = None,
    workers: int = 1,
    out: StrPath | None = None,
    versions: Mapping[str, object] | None = None,
    settings: Mapping[str, object] | None = None,
    quiet: bool = False,
) -> Report:
    """Finds out which of `engines`, a dict of any objects by their names, is the strongest.

    `play(seated, seed)` gets a list with one of them for each seat. It plays a whole game, takes
    all its randomness from `seed`, and returns the points of each seat, where more is better.

    `pairs`: How many seeds are played, each with the engines in every seat.
    `sprt`: Stops once a test of the first engine, between these bounds in Elo, has a verdict.
    `until_clear`: Stops once one is stronger, or both are within 25 Elo, or this many.
    `against`: Names the engines that all others play, in place of a round-robin.
    `measure`: "score" goes by who finished ahead, and "margin" by the points.
    `players`: The number of seats, 2 by default.
    `payoffs`: "opposed", or "own" if points do not sum to a constant, or "shared".
    `points_range`: The least and the most points that a seat can get.
    `varies`: Says that every seed gives another game, even where the points stay the same.
    `workers`: The number of processes that play. With 1, this process does.
    `out`: A folder that keeps the run and its page.
    `versions`: A version of each engine, by its name. Only with these can a run in `out` go on.
    `settings`: Further keys of a tournament file, as in `{"sprt.alpha": 0.01}`.

    An attribute of `play` gives the default of `measure`, `players`, `payoffs` or `points_range`.
    """
    if not isinstance(engines, Mapping) or not all(isinstance(name, str) for name in engines):
        raise TypeError("`engines` must be a dict by names, such as {'new': new, 'old': old}")
    if len(engines) < 2:
        raise ValueError(f"`engines` must have at least two entries, and has {len(engines)}")
    schedule: dict[str, Any] = {"pairs": pairs}
    if until_clear is not False and until_clear is not None:
        schedule |= {"until_clear": True, "precision": None if until_clear is True else until_clear}
    names = list(engines)
    if against is not None:
        schedule["against"] = against
        # `passed` is about the first engine, which must be a challenger.
        opponents = [against] if isinstance(against, str) else against
        names.sort(key=lambda name: name in opponents)
    keys = {"schedule": schedule, "engine": [{"name": name} for name in names]}
    if sprt is not None:
        keys["sprt"] = dict(zip(("elo0", "elo1"), _two_numbers("sprt", sprt), strict=True))
    game = _game(play, players, payoffs, points_range)
    table = Table(play, dict(engines), game["points_range"], varies)
    result = _run(table, game, keys, measure, seed, workers, out, versions, settings, quiet)
    _warn_of_replays(result)
    return result


def tune(
    play: Play,
    make_player: Callable[..., Any],
    options: Mapping[str, Any],
    *,
    against: Any = None,
    start: Mapping[str, Scalar] | None = None,
    method: str = "model",
    pairs: int | None = None,
    measure: str | None = None,
    players: int | None = None,
    payoffs: str | None = None,
    points_range: tuple[float, float] | None = None,
    varies: bool = False,
    seed: int | None = None,
    workers: int = 1,
    out: StrPath | None = None,
    versions: Mapping[str, object] | None = None,
    settings: Mapping[str, object] | None = None,
    quiet: bool = False,
) -> Report:
    """Finds the best values of `options`, which `make_player` takes as keyword arguments.

    `options`: For each, a range as `(low, high)` or `(low, high, step)`, a list of values, or a
        dict with the keys that a tournament file has for it.
    `against`: The player that all values meet. Without one, they play each other.
    `start`: The values to beat. They default to `make_player`'s own, or else the ranges' middles.
    `method`: "model", "sweep", "round-robin", "race" or "spsa".
    `versions`: Of "player", and with `against` of "opponent".

    The other arguments are those of `compare`.
    """
    ranges = {name: _range(name, given) for name, given in options.items()}
    make_player = _taking_keywords(make_player, ranges)
    starts = {name: _middle(given) for name, given in ranges.items()}
    starts |= _defaults(make_player, ranges) | dict(start or {})
    opponents = {} if against is None else {_OPPONENT: against}
    keys = {
        "schedule": {"pairs": pairs},
        "tune": {"method": method, "against": next(iter(opponents), None), "options": ranges},
        "engine": [{"name": _TUNED, "options": starts}, *({"name": name} for name in opponents)],
    }
    game = _game(play, players, payoffs, points_range)
    table = Table(play, opponents, game["points_range"], varies, make_player)
    return _run(table, game, keys, measure, seed, workers, out, versions, settings, quiet)


def _game(play: Play, players: object, payoffs: object, points_range: object) -> dict[str, Any]:
    if not callable(play):
        raise TypeError(f"`play` must be a function of the seated players and a seed, not {play!r}")
    game: dict[str, Any] = {"players": players, "payoffs": payoffs, "points_range": points_range}
    game = {key: getattr(play, key, None) if own is None else own for key, own in game.items()}
    if game["points_range"] is not None:
        game["points_range"] = _two_numbers("points_range", game["points_range"])
    return game


def _run(
    table: Table,
    game: dict[str, Any],
    keys: dict[str, Any],
    measure: str | None,
    seed: int | None,
    workers: int,
    out: StrPath | None,
    versions: Mapping[str, object] | None,
    settings: Mapping[str, object] | None,
    quiet: bool,
) -> Report:
    if not isinstance(workers, Integral) or not 1 <= workers <= _MOST_WORKERS:
        raise ValueError(f"`workers` must be a whole number from 1 to {_MOST_WORKERS}: {workers!r}")
    if out is not None and not os.fspath(out):
        raise ValueError("`out` is empty; give a folder, or None to keep nothing")
    names = [engine["name"] for engine in keys["engine"]]
    if versions is not None:
        if not isinstance(versions, Mapping) or set(versions) != set(names):
            raise ValueError(f"`versions` must be a dict with a version for each of {names}")
        if any(version is None for version in versions.values()):
            raise ValueError("None is no version; to play without versions, leave out `versions`")
    if "schedule.concurrency" in (settings or {}):
        raise ValueError("`workers` takes the place of the setting `schedule.concurrency`")
    play = table.play
    keys["schedule"]["concurrency"] = int(workers)
    request = {
        "keys": {"seed": seed, "measure": measure, "game": game, **keys},
        "settings": as_settings(settings),
        "caller": {
            "game": _name_of(play),
            "call": os.urandom(8).hex(),
            "measure": getattr(play, "measure", None),
            "versions": {name: str(version) for name, version in (versions or {}).items()},
        },
        "out": None if out is None else os.fspath(out),
    }
    return play_run(request, table, int(workers), quiet)


def _name_of(play: object) -> str:
    """What a stored run knows its game by."""
    if isinstance(play, partial) and not hasattr(play, "name"):
        return with_arguments(_name_of(play.func), play.args, play.keywords)
    return str(getattr(play, "name", getattr(play, "__name__", type(play).__name__)))


def _warn_of_replays(result: Report) -> None:
    """A gate may look at nothing but `passed`, and would never learn why that stays false."""
    repeating = [pairing for pairing in result.summary["pairings"] if pairing["replays"]]
    if repeating and result.winner is None:
        warnings.warn(
            f"every pair of {' and '.join(repeating[0]['engines'])} went the same way, and so "
            "they count as one. See that `play` varies its games with the seed, or, if they differ "
            "though their points do not, give `varies=True`",
            RuntimeWarning,
            stacklevel=3,
        )


def _two_numbers(argument: str, given: Any) -> tuple[float, float]:
    try:
        low, high = map(float, given)
    except (TypeError, ValueError):
        raise TypeError(f"`{argument}` must be two numbers, not {given!r}") from None
    if not (math.isfinite(low) and math.isfinite(high)):
        raise ValueError(f"`{argument}` must be two finite numbers, not {given!r}")
    return low, high


def _range(name: str, given: Any) -> dict[str, Any]:
    """An option's table in a tournament file."""
    if isinstance(given, Mapping):
        return dict(given)
    if isinstance(given, tuple) and len(given) in (2, 3) and all(map(_is_number, given)):
        return dict(zip(("from", "to", "step"), given, strict=False))
    if isinstance(given, list | range) or hasattr(given, "tolist"):
        if any(value is None for value in given):
            raise TypeError(f"the values of {name!r} must be numbers, truth values or texts")
        return {"values": list(given)}
    raise TypeError(f"the option {name!r} needs (low, high) or a list of values, not {given!r}")


def _is_number(value: object) -> bool:
    return hasattr(value, "__float__") and not isinstance(value, bool)


def _middle(option: dict[str, Any]) -> Any:
    """joust itself says what is wrong with an option that has none."""
    if values := list(option.get("values", [])):
        return values[(len(values) - 1) // 2]
    low, high = option.get("from"), option.get("to")
    if low is None or high is None or not (_is_number(low) and _is_number(high)):
        return 0
    is_log = option.get("scale") == "log" and min(low, high) > 0
    middle = math.sqrt(low * high) if is_log else (low + high) / 2
    is_whole = hasattr(low, "__index__") and hasattr(high, "__index__")
    return round(middle) if is_whole else float(f"{middle:.12g}")


def _parameters(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    """A function that is written in C may not tell its own."""
    try:
        return inspect.signature(function).parameters
    except ValueError:
        return {}


def _defaults(make_player: Callable[..., Any], names: Mapping[str, Any]) -> dict[str, Any]:
    defaults = {name: own.default for name, own in _parameters(make_player).items()}
    return {
        name: default
        for name, default in defaults.items()
        if name in names and (isinstance(default, Scalar) or _is_number(default))
    }


def _taking_keywords(make: Callable[..., Any], names: Mapping[str, Any]) -> Callable[..., Any]:
    """A function whose one parameter is none of the options gets them all, as a dict."""
    match list(_parameters(make).values()):
        case [only] if only.name not in names and only.kind != only.VAR_KEYWORD:
            return partial(_call_with_dict, make)
    return make


def _call_with_dict(make: Callable[..., Any], /, **options: Scalar) -> Any:
    return make(options)
