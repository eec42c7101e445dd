"""What games and bots share: the loop over JSON lines, and settings as attributes."""

import dataclasses
import json
import os
import sys
import traceback
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, BinaryIO

Message = dict[str, Any]
Scalar = bool | int | float | str


class RefusalError(Exception):
    """A mistake of the user's, which needs no traceback."""


@cache
def take_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Moves joust's pipes out of reach of `print`, `input` and C libraries."""
    messages = open(os.dup(0), "rb")  # noqa: SIM115
    answers = open(os.dup(1), "wb")  # noqa: SIM115
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout.flush()
    sys.stdout = sys.stderr
    # Ends any line that was printed before.
    answers.write(b"\n")
    return messages, answers


# Where joust started this program, even what it prints while it loads is kept apart.
if os.environ.pop("JOUST_PROTOCOL", None) == "jsonl":
    take_pipes()


def serve(make_answerer: Callable[[], Callable[[Message], Message]]) -> None:
    """Answers joust's messages until it quits."""
    messages, answers = take_pipes()
    # `json.loads` and `json.dumps` would take longer than all the rest of a simple move.
    decode = json.JSONDecoder().raw_decode
    encode = json.JSONEncoder(default=_plain, allow_nan=False, check_circular=False).encode
    answer = None
    with messages, answers:
        for line in messages:
            message = decode(line.decode().lstrip())[0]
            if message["type"] == "quit":
                return
            try:
                answer = answer or make_answerer()
                answered = answer(message)
                text = encode(answered) if answered else "{}"
            except RefusalError as refusal:
                print(refusal, file=sys.stderr)
                text = json.dumps({"error": str(refusal)})
            except Exception as error:
                traceback.print_exc()
                text = json.dumps({"error": f"{type(error).__name__}: {error}"})
            answers.write(f"{text}\n".encode())
            answers.flush()


def _plain(value: Any) -> object:
    if hasattr(value, "tolist"):
        return value.tolist()
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    if isinstance(value, set | frozenset):
        # A set of strings has another order in every process.
        return sorted(value)
    raise TypeError(f"a {type(value).__name__} cannot be sent as JSON")


def move_text(move: Any) -> str:
    """A move as bots see it: its `str`, or for a tuple such as `(1, 2)`, its parts as `1,2`."""
    text = str(move)
    if " " in text:
        parts = move.tolist() if hasattr(move, "tolist") else move
        if isinstance(parts, tuple | list):
            return ",".join(map(move_text, parts))
    return text


def set_attributes(target: object, base: type, values: Mapping[str, Scalar], noun: str) -> None:
    """Sets those attributes that the class of `target` adds to `base`, and refuses any other."""
    own = type(target)
    names = (name for name in dir(own) if not name.startswith("_") and not hasattr(base, name))
    defaults = {name: getattr(own, name) for name in names}
    defaults = {name: value for name, value in defaults.items() if isinstance(value, Scalar)}
    for name, value in checked(values, defaults, noun).items():
        setattr(target, name, value)


def checked(values: Mapping[str, Scalar], defaults: Mapping[str, object], noun: str) -> Message:
    """The values, each in the type of its default."""
    unknown = [name for name in values if name not in defaults]
    if unknown:
        known = ", ".join(defaults) or "none"
        raise RefusalError(f"there is no {noun} `{unknown[0]}`; there are: {known}")
    return {name: _converted(name, value, defaults[name]) for name, value in values.items()}


def _converted(name: str, value: Scalar, default: object) -> Scalar:
    if isinstance(default, bool):
        if isinstance(value, bool):
            return value
        wanted = "true or false"
    elif isinstance(default, int):
        if not isinstance(value, bool | str) and value == int(value):
            return int(value)
        wanted = "a whole number"
    elif isinstance(default, float):
        if not isinstance(value, bool | str) or value in ("inf", "-inf"):
            return float(value)
        wanted = "a number"
    else:
        return value if isinstance(value, str) else json.dumps(value)
    raise RefusalError(f"`{name}` must be {wanted}, not {json.dumps(value)}")
