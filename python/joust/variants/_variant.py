"""What all of pyffish's games share."""

import random
import re
from string import ascii_lowercase

import pyffish

from joust._game import NotatedGame, Notation, Result
from joust._protocol import RefusalError
from joust.variants._board import SQUARE, Board

# The games in which UCI engines castle by taking the rook, which XBoard has no coordinates for.
_SHUFFLED = ("fischerandom", "caparandom")
_PASS = re.compile(r"([a-l]\d+)\1")
# A promotion before the second leg of a move, as in duck chess.
_EARLY_PROMOTION = re.compile(r"([a-z])(,.*)")


class Move(str):
    """A move as the game's usual protocol writes it."""

    plain: str
    """The move as pyffish writes it."""


class Variant(NotatedGame):
    """A game whose usual protocol is UCI. Subclasses add the words and rules of other families."""

    sides = ("White", "Black")

    def __init__(self, name: str) -> None:
        self.name = name
        self._standard = self._normal(pyffish.start_fen(name))
        rows = Board(self._standard).rows()
        self.files, self.ranks = len(rows[0]), len(rows)
        self._usual = self.notations()[0].name
        self._spelled: dict[tuple[str, str], str] = {}

    def __deepcopy__(self, memo: object) -> "Variant":
        """A move replaces what it changes, so copies can share everything."""
        copy = object.__new__(type(self))
        copy.__dict__.update(self.__dict__)
        return copy

    def notations(self) -> list[Notation]:
        xboard = Notation("xboard", "normal" if self.name == "chess" else self.name)
        return [Notation("uci", self.name), *([] if self.name in _SHUFFLED else [xboard])]

    # Notation

    def write_move(self, plain: str, protocol: str) -> str:
        """The spellings in a protocol of a move of pyffish's."""
        if protocol != "xboard":
            return plain
        written = self.from_rank_zero(plain) if self.ranks == 10 else plain
        return f"@@@@ {written}" if is_pass(plain) else _EARLY_PROMOTION.sub(r"\2\1", written)

    @staticmethod
    def from_rank_zero(plain: str) -> str:
        return SQUARE.sub(lambda square: f"{square[1]}{int(square[2]) - 1}", plain)

    def write_position(self, board: Board, protocol: str) -> str:
        return board.fen

    def read_position(self, text: str) -> str:
        """The FEN for pyffish of a position in a book."""
        return text

    def square_names(self) -> tuple[list[str], list[str]]:
        """The files from the left and the ranks from the top, in the usual protocol."""
        return [*ascii_lowercase[: self.files]], [str(self.ranks - n) for n in range(self.ranks)]

    def spell(self, move: Move, protocol: str) -> str:
        return self._spell(move.plain, protocol)

    def _spell(self, plain: str, protocol: str) -> str:
        key = plain, protocol
        if key not in self._spelled:
            self._spelled[key] = self.write_move(plain, protocol)
        return self._spelled[key]

    def start_for(self, protocol: str) -> str:
        # XBoard would count a book's moves towards the period of its clock.
        board, moves = (self.board, []) if protocol == "xboard" else (self.boards[0], self.moves)
        # A UCCI engine need not know `startpos`.
        if board.fen == self._standard and protocol != "ucci":
            start = "startpos"
        else:
            start = (
                f"{'sfen' if protocol == 'usi' else 'fen'} {self.write_position(board, protocol)}"
            )
        spelled = [self._spell(plain, protocol).split()[0] for plain in moves]
        return " ".join([start, "moves", *spelled]) if moves else start

    # The start

    def start(self, rng: random.Random) -> None:
        self.begin_at(self._standard)

    def begin_at(self, fen: str) -> None:
        self.moves: list[str] = []
        self.boards = [Board(fen)]
        """The position at the start, and after each move."""
        self._state: list[Move] | Result | None = None

    def set_up(self, line: str) -> None:
        """A line is what follows `position` in the usual protocol, a bare position, or moves."""
        words = line.split(";")[0].split()
        while words[:1] in (["position"], ["fen"], ["sfen"], ["startpos"]):
            del words[0]
        has_position = bool(words) and "/" in words[0]
        end = words.index("moves") if "moves" in words else len(words) if has_position else 0
        if end:
            text = " ".join(words[:end])
            fen = self.read_position(text)
            if not fen.isascii() or pyffish.validate_fen(fen, self.name) != pyffish.FEN_OK:
                raise RefusalError(f"`{text}` is not a position of {self.name}")
            self.begin_at(self._normal(fen))
        for text in words[end + ("moves" in words) :]:
            legal = self.legal_moves(self.board.seat)
            move = next((it for it in legal if text in self.spell(it, self._usual).split()), None)
            if move is None:
                notation = self._usual.upper()
                raise RefusalError(f"`{text}` is not a legal move there, in {notation}'s notation")
            self.play(self.board.seat, move)

    def _normal(self, fen: str) -> str:
        normal: str = pyffish.get_fen(self.name, fen, [])
        return normal

    # The game

    @property
    def board(self) -> Board:
        return self.boards[-1]

    def history(self, *more: str) -> tuple[str, str, list[str]]:
        """The game, with any more moves, as pyffish's functions take it."""
        return self.name, self.boards[0].fen, [*self.moves, *more]

    def turn(self) -> int | Result:
        state = self._present()
        return state if isinstance(state, Result) else self.board.seat

    def view(self, seat: int) -> object:
        return {"position": self.write_position(self.board, self._usual)}

    def legal_moves(self, seat: int) -> list[Move]:
        state = self._present()
        return [] if isinstance(state, Result) else state

    def play(self, seat: int, move: Move) -> None:
        self.boards = [*self.boards, Board(pyffish.get_fen(*self.history(move.plain)))]
        self.moves = [*self.moves, move.plain]
        self._state = None

    def finish(self, result: Result) -> None:
        self._state = result

    def _present(self) -> list[Move] | Result:
        if self._state is None:
            listed = pyffish.legal_moves(*self.history())
            state = self.ending(listed) or self.allowed(listed)
            self._state = state if isinstance(state, Result) else list(map(self._move, state))
        return self._state

    def _move(self, plain: str) -> Move:
        move = Move(self._spell(plain, self._usual).split()[0])
        move.plain = plain
        return move

    def allowed(self, listed: list[str]) -> list[str] | Result:
        """The legal moves, given those that pyffish lists."""
        return listed

    def ending(self, listed: list[str]) -> Result | None:
        """How the game has ended, if it has. A draw that could be claimed is taken."""
        if not listed:
            return self.result(pyffish.game_result(*self.history()), self._why_no_moves())
        has_ended, value = pyffish.is_optional_game_end(*self.history())
        if has_ended:
            return self.result(value, self._why_claimed(value))
        is_new = len(self.boards) == 1 or self.boards[-2].pieces() != self.board.pieces()
        if is_new and all(pyffish.has_insufficient_material(*self.history())):
            return self.result(0, "insufficient material")
        return None

    def result(self, value: int, reason: str) -> Result:
        """The result that has this value for the side to move."""
        if value == 0:
            return Result(0.5, reason=reason)
        mover = self.board.seat
        return Result.won_by(mover if value > 0 else 1 - mover, reason=reason)

    def _why_no_moves(self) -> str:
        if pyffish.is_immediate_game_end(*self.history())[0]:
            return f"the rules of {self.name}"
        return "checkmate" if self._is_check(self.board) else "stalemate"

    def _why_claimed(self, value: int) -> str:
        positions = [board.fen.split()[:2] for board in self.boards]
        earlier = [ply for ply, position in enumerate(positions[:-1]) if position == positions[-1]]
        if len(earlier) < 2:
            return "no progress"
        if value == 0:
            return "repetition"
        winners_turns = self.boards[earlier[-1] + (value < 0) :: 2]
        if all(map(self._is_check, winners_turns)):
            return "perpetual check"
        return "perpetual chase" if self.name == "xiangqi" else "repetition"

    def _is_check(self, board: Board) -> bool:
        return bool(pyffish.gives_check(self.name, board.fen, []))

    def picture(self) -> str:
        files, ranks = self.square_names()
        rows = [[rank, *row] for rank, row in zip(ranks, self.board.rows(), strict=True)]
        lines = [" ".join(f"{cell:>2}" for cell in row) for row in [*rows, ["", *files]]]
        return "\n".join([*lines, f"In hand: {self.board.hands}"] if self.board.hands else lines)


def is_pass(plain: str) -> bool:
    return _PASS.fullmatch(plain) is not None
