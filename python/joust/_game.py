"""A game's rules as a program."""

import copy
import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from joust._protocol import Message, RefusalError, Scalar, move_text, serve, set_attributes

Payoffs = Literal["opposed", "own", "shared"]
MOST_PLAYERS = 16


@dataclass(frozen=True)
class Result:
    """How a game ended: the `points` of each seat, where more is better.

    A game of two opposed seats may instead give seat 0's `score` of 1, 0.5 or 0, and any finer
    result as its `margin`.
    """

    score: float | None = None
    margin: float | None = None
    reason: str | None = None
    points: Sequence[float] | None = None

    @classmethod
    def by_points(cls, points: Iterable[float], reason: str | None = None) -> "Result":
        """A result for any number of seats."""
        return cls(reason=reason, points=tuple(points))

    @classmethod
    def won_by(cls, seat: int, margin: float | None = None, reason: str | None = None) -> "Result":
        """A win for one of two seats, by that seat's own margin."""
        return cls(1 - seat, -margin if margin and seat == 1 else margin, reason)

    @classmethod
    def by_margin(cls, margin: float, reason: str | None = None) -> "Result":
        """A result that follows from the sign of seat 0's margin."""
        return cls(0.5 if margin == 0 else float(margin > 0), margin, reason)


Turn = int | Sequence[int] | Result


class Game(ABC):
    """The rules of a game of 1 to 16 seats. One instance plays many games, one at a time.

    A class attribute that holds a number, a flag or a text is a setting, with that default.
    """

    name: str = ""
    """Default: that of the class, in lower case."""
    players: int
    """The number of seats, which are counted from 0. It is 2 unless it is given, and a setting."""
    payoffs: Payoffs = "opposed"
    """`"own"` if the points do not sum to a constant, and `"shared"` if the seats cooperate."""
    hidden: bool = False
    """Whether a seat may not see everything. Bots are then not told of the moves played."""
    sides: Sequence[str] | None = None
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
    def turn(self) -> Turn:
        """The seat that moves, the seats that move at once, or how the game ended."""

    @abstractmethod
    def view(self, seat: int) -> object:
        """All that a seat may know, as anything that JSON can hold."""

    @abstractmethod
    def legal_moves(self, seat: int) -> Iterable[Any]:
        """The seat's moves. Bots see each as its `str`, with no white space, or as `1,2`."""

    @abstractmethod
    def play(self, seat: int, move: Any) -> None:
        """Plays one of the legal moves. Of moves made at once, it gets one after the other."""

    def picture(self) -> str | None:
        """The whole game as text, for the report. No bot sees it."""
        return None

    def resample(self, rng: random.Random) -> None:
        """Draws again what `start` drew and no view shows yet, so that `uct` cannot foresee it.

        Only `uct` needs it, and only if `start` draws from `rng`.
        """
        raise NotImplementedError

    @classmethod
    def main(cls) -> None:
        """Referees for joust, on standard input and output."""
        serve_game(cls)


@dataclass(frozen=True)
class Notation:
    """An engine protocol that a game is played in, and what its engines are told of the game."""

    name: Literal["uci", "usi", "uai", "ucci", "xboard", "gtp", "jsonl"]
    variant: str | None = None
    """The game's name for an engine that plays several."""
    board_size: int | None = None
    """The argument of GTP's `boardsize`."""


class NotatedGame(Game):
    """A game of two opposed seats that existing engines play in their own protocols."""

    @abstractmethod
    def notations(self) -> Sequence[Notation]:
        """Its protocols. The first is that of an engine which names none."""

    @abstractmethod
    def start_for(self, protocol: str) -> str:
        """The game just after `start` and `set_up`, as engines of a protocol are sent it."""

    def spell(self, move: Any, protocol: str) -> str:
        """A legal move in a protocol. Other spellings that are accepted may follow after spaces."""
        return move_text(move)


def listed(points: Sequence[float]) -> str:
    """Points for a sentence, as in `2, -1 and -1`."""
    *earlier, last = (f"{each:g}" for each in points)
    return f"{', '.join(earlier)} and {last}" if earlier else last


def play_out(game: Game, rng: random.Random, most_turns: int) -> tuple[Turn, int]:
    """Plays random moves until the game or the turns end. Gives the last `turn` and a count."""
    for turns in range(most_turns):
        turn = game.turn()
        if isinstance(turn, Result):
            return turn, turns
        chosen = [(seat, rng.choice(list(game.legal_moves(seat)))) for seat in _seats(turn)]
        for seat, move in chosen:
            game.play(seat, move)
    return game.turn(), most_turns


def _seats(turn: int | Sequence[int]) -> list[int]:
    # The first test is only for speed. A seat may also be one of NumPy's numbers.
    if isinstance(turn, int) or not isinstance(turn, Sequence):
        return [int(turn)]
    return [int(seat) for seat in turn]


def serve_game(make: Callable[[], Game]) -> None:
    serve(lambda: _Referee(make()).answer)


class _Referee:
    def __init__(self, game: Game) -> None:
        self.game = game
        self.rng = random.Random(0)
        self.line: str | None = None
        """The line of the book that this game began from."""
        self.offered: dict[int, tuple[list[str], list[Any]]] = {}
        """Each seat's legal moves, as text and as the game gave them."""
        self.saved: Game | None = None
        """The game that a search returns to. Until the next game, no pictures are drawn."""
        self.protocols: list[str] = []

    def answer(self, message: Message) -> Message:
        match message["type"]:
            case "play":
                for played in message["moves"]:
                    texts, moves = self.offered[played["seat"]]
                    self.game.play(played["seat"], moves[texts.index(played["move"])])
            case "new_game":
                self.rng.seed(message["seed"])
                self.line, self.saved = message["start"], None
                self.begin(self.game, self.rng)
                return self.state(self.game.turn()) | _starts(self.game)
            case "restore" if self.saved is not None:
                self.rng.seed(message["seed"])
                self.game = self.copy(self.saved)
                if _resamples(self.game):
                    self.game.resample(self.rng)
            case "play_out":
                end = play_out(self.game, self.rng, message["most_turns"])[0]
                return self.state(end)
            case "save":
                return {"saved": self.save()}
            case "hello":
                self.game.configure(message["settings"])
                notations = self.game.notations() if isinstance(self.game, NotatedGame) else ()
                self.protocols = [notation.name for notation in notations]
                return _description(self.game) | {"protocols": notations}
            case other:
                raise RefusalError(f"the message `{other}` is not known")
        return self.state(self.game.turn())

    def begin(self, game: Game, rng: random.Random) -> None:
        game.start(rng)
        if self.line is not None:
            game.set_up(self.line)

    def state(self, turn: Turn) -> Message:
        state: Message
        if isinstance(turn, Result):
            state = {"over": _written(turn)}
        else:
            state = {"turn": list(map(self.prompt, _seats(turn)))}
        if self.saved is None:
            state["picture"] = self.game.picture()
        return state

    def prompt(self, seat: int) -> Message:
        moves = list(self.game.legal_moves(seat))
        texts = list(map(str, moves))
        if " " in "".join(texts):
            texts = list(map(move_text, moves))
        self.offered[seat] = texts, moves
        prompt = {"seat": seat, "view": self.game.view(seat), "legal_moves": texts}
        if self.protocols and self.saved is None and isinstance(self.game, NotatedGame):
            spell = self.game.spell
            spellings = {name: [spell(move, name) for move in moves] for name in self.protocols}
            prompt["spellings"] = {name: own for name, own in spellings.items() if own != texts}
        return prompt

    def copy(self, game: Game) -> Game:
        """The copy shares the generator, which is seeded anew for each playout."""
        return copy.deepcopy(game, {id(self.rng): self.rng})

    def save(self) -> bool:
        """Keeps the game for a search, unless a copy would fail or would hold chance to come."""
        try:
            saved, probe = self.copy(self.game), self.copy(self.game)
        except (TypeError, copy.Error):
            return False
        rng = random.Random(0)
        self.begin(probe, rng)
        has_drawn = rng.getstate() != random.Random(0).getstate()
        if has_drawn and not _resamples(saved):
            return False
        self.saved = saved
        return True


def _starts(game: Game) -> Message:
    if not isinstance(game, NotatedGame):
        return {}
    starts = {notation.name: game.start_for(notation.name) for notation in game.notations()}
    return {"position": next(iter(starts.values()), None), "positions": starts}


def _resamples(game: Game) -> bool:
    return type(game).resample is not Game.resample


def _description(game: Game) -> Message:
    return {
        "name": game.name or type(game).__name__.lower(),
        "players": _declared(game, "players"),
        "payoffs": _declared(game, "payoffs"),
        "hidden": game.hidden,
        "sides": game.sides,
        "margin_unit": game.margin_unit,
        "measure": game.measure,
        "points_range": game.points_range,
        "can_save": True,
    }


def _declared(game: Game, name: str) -> object:
    """An attribute for `hello`, unless the game uses that name for a table of its own."""
    value = getattr(game, name, None)
    return None if isinstance(value, Collection) and not isinstance(value, str) else value


def _written(result: Result) -> Message:
    over: Message = {"margin": result.margin, "reason": result.reason}
    if result.score is not None:
        over["score"] = float(result.score)
    if result.points is not None:
        over["points"] = [float(each) for each in result.points]
    return over
