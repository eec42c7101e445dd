"""A bot as a program."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from joust._protocol import Message, Scalar, move_text, serve, set_attributes

Move = str | int | tuple[Any, ...]


@dataclass(frozen=True)
class Limit:
    """How long a bot may think. What does not apply is `None`."""

    depth: int | None = None
    nodes: int | None = None
    move_time_ms: int | None = None
    clock_ms: int | None = None
    increment_ms: int | None = None
    moves_to_go: int | None = None


@dataclass(frozen=True)
class Request:
    """What a bot is told when it is to move."""

    seat: int
    view: Any
    legal_moves: list[str]
    history: list[str] | None
    """The moves of earlier turns, or `None` in a game with hidden information."""
    limit: Limit
    start: str | None = None
    """The line that the game began from, or `None` at the standard start and in a hidden game."""
    players: int = 2
    """The number of seats."""
    rejected: str | None = None
    """Its last answer, if that was illegal and `referee.illegal_retries` lets it try again."""


@dataclass(frozen=True)
class Retry:
    """In place of a move: the bot is asked again after this time, none of which is on its clock."""

    seconds: float


@dataclass(frozen=True)
class Decision:
    """A move with figures for the report. A `move` of `None` resigns."""

    move: Move | None
    score: float | None = None
    depth: int | None = None
    nodes: int | None = None


class Bot(ABC):
    """A player of one seat, in any game. One instance may play many games, one at a time.

    A class attribute that holds a number, a flag or a text is an option, with that default.
    """

    name: str = ""
    """Default: that of the class."""
    game: str = ""
    """The game's name. It is set after `__init__`, as are `settings` and `rng`."""
    settings: Mapping[str, Scalar] = {}
    rng: random.Random
    """Seeded anew for each game. Take all chance from it, and runs can be reproduced."""

    def configure(self, options: Mapping[str, Scalar]) -> None:
        """Takes all its options before the first game, and again if a tuner changes any."""
        set_attributes(self, Bot, options, "option")

    def new_game(self, seat: int) -> None:  # noqa: B027
        """Forgets the last game."""

    @abstractmethod
    def choose(self, request: Request) -> Move | Decision | Retry:
        """One of the legal moves."""

    def game_over(self, score: float) -> None:  # noqa: B027
        """Hears the share of the other seats that it beat, with a tie as half."""

    @classmethod
    def main(cls) -> None:
        """Plays for joust, on standard input and output."""
        serve_bot(cls)


def serve_bot(make: Callable[[], Bot]) -> None:
    def make_answerer() -> Callable[[Message], Message]:
        return _Answerer(make()).answer

    serve(make_answerer)


@dataclass
class _Answerer:
    bot: Bot
    start: str | None = None
    players: int = 2
    # Without a clock the limit stays the same, so the last one is kept with its message.
    limit: Limit = field(default_factory=Limit)
    written_limit: Message | None = None

    def answer(self, message: Message) -> Message:
        bot = self.bot
        match message["type"]:
            case "move":
                return _written(bot.choose(self._request(message)))
            case "hello":
                bot.game, bot.settings = message["game"], message["settings"]
                if not message.get("has_options"):
                    bot.configure({})
                return {"name": bot.name or type(bot).__name__}
            case "options":
                bot.configure(message["options"])
            case "new_game":
                self.start, self.players = message.get("start"), message.get("players", 2)
                bot.rng = random.Random(message["seed"])
                bot.new_game(message["seat"])
            case "game_over":
                bot.game_over(message["score"])
        return {}

    def _request(self, message: Message) -> Request:
        written = message["limit"]
        if written != self.written_limit:
            self.limit = Limit(**{each.name: written.get(each.name) for each in fields(Limit)})
            self.written_limit = written
        seat, view, legal_moves = message["seat"], message["view"], message["legal_moves"]
        history, rejected = message.get("history"), message.get("rejected")
        return Request(
            seat, view, legal_moves, history, self.limit, self.start, self.players, rejected
        )


def _written(choice: Move | Decision | Retry | None) -> Message:
    if choice is None:
        raise TypeError("`choose` returned None in place of a move")
    if isinstance(choice, Retry):
        return {"retry": choice.seconds}
    if not isinstance(choice, Decision):
        return {"move": move_text(choice)}
    if choice.move is None:
        return {"resign": True}
    return {**vars(choice), "move": move_text(choice.move)}
