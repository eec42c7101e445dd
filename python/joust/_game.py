"""A game's rules as a program."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from joust._protocol import Message, RefusalError, Scalar, serve, set_attributes


@dataclass(frozen=True)
class Result:
    """How a game ended, for seat 0: a `score` of 1, 0.5 or 0, and any finer result as `margin`."""

    score: float
    margin: float | None = None
    reason: str | None = None

    @classmethod
    def won_by(cls, seat: int, margin: float | None = None, reason: str | None = None) -> "Result":
        """A win for a seat, by that seat's own margin."""
        return cls(1 - seat, -margin if margin and seat == 1 else margin, reason)

    @classmethod
    def by_margin(cls, margin: float, reason: str | None = None) -> "Result":
        """A result that follows from the sign of seat 0's margin."""
        return cls(0.5 if margin == 0 else float(margin > 0), margin, reason)


class Game(ABC):
    """The rules of a game for seats 0 and 1. One instance plays many games, one at a time.

    A class attribute that holds a number, a flag or a text is a setting, with that default.
    """

    name: str = ""
    """Default: that of the class, in lower case."""
    hidden: bool = False
    """Whether a seat may not see everything. Bots are then not told of the moves played."""
    sides: tuple[str, str] | None = None
    margin_unit: str | None = None
    measure: Literal["score", "margin"] | None = None
    """What engines are compared by, unless the user says. A game for stakes takes `"margin"`."""
    points_range: tuple[float, float] | None = None
    """The least and the most that a seat can get, which makes the intervals of margins exact."""

    def configure(self, settings: Mapping[str, Scalar]) -> None:
        """Takes the other keys of `[game]`, once."""
        set_attributes(self, Game, settings, "setting")

    @abstractmethod
    def start(self, rng: random.Random) -> None:
        """Begins a game. All its chance must come from `rng`."""

    def set_up(self, line: str) -> None:
        """Goes to the position that a line of the book stands for, just after `start`."""
        raise RefusalError("this game takes no book, as it has no `set_up`")

    @abstractmethod
    def turn(self) -> int | Sequence[int] | Result:
        """The seat that moves, both seats if they move at once, or how the game ended."""

    @abstractmethod
    def view(self, seat: int) -> object:
        """All that a seat may know, as anything that JSON can hold."""

    @abstractmethod
    def legal_moves(self, seat: int) -> Iterable[Any]:
        """The seat's moves. Bots see each as its `str`, which must have no white space."""

    @abstractmethod
    def play(self, seat: int, move: Any) -> None:
        """Plays one of the legal moves. Of moves made at once, it gets one and then the other."""

    def picture(self) -> str | None:
        """The whole game as text, for the report. No bot sees it."""
        return None

    @classmethod
    def main(cls) -> None:
        """Referees for joust, on standard input and output."""
        serve_game(cls)


def serve_game(make: Callable[[], Game]) -> None:
    serve(lambda: _Referee(make()).answer)


class _Referee:
    def __init__(self, game: Game) -> None:
        self.game = game
        self.offered: dict[int, dict[str, Any]] = {}

    def answer(self, message: Message) -> Message:
        game = self.game
        match message["type"]:
            case "hello":
                game.configure(message["settings"])
                return {
                    "name": game.name or type(game).__name__.lower(),
                    "hidden": game.hidden,
                    "sides": game.sides,
                    "margin_unit": game.margin_unit,
                    "measure": game.measure,
                    "points_range": game.points_range,
                }
            case "new_game":
                game.start(random.Random(message["seed"]))
                if message["start"] is not None:
                    game.set_up(message["start"])
            case "play":
                for played in message["moves"]:
                    game.play(played["seat"], self.offered[played["seat"]][played["move"]])
            case other:
                raise RefusalError(f"the message `{other}` is not known")
        return {**self.state(), "picture": game.picture()}

    def state(self) -> Message:
        turn = self.game.turn()
        if isinstance(turn, Result):
            return {"over": {**asdict(turn), "score": float(turn.score)}}
        movers = []
        for seat in map(int, turn if isinstance(turn, Sequence) else [turn]):
            moves = list(self.game.legal_moves(seat))
            texts = [str(move) for move in moves]
            self.offered[seat] = dict(zip(texts, moves, strict=True))
            movers.append({"seat": seat, "view": self.game.view(seat), "legal_moves": texts})
        return {"turn": movers}
