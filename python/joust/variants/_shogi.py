"""Shogi and its smaller relatives, whose usual protocol is USI."""

import re
from collections import Counter
from string import ascii_lowercase

import pyffish

from joust._game import Notation, Result
from joust.variants._board import EMPTY, SQUARE, Board, seat_of
from joust.variants._variant import Move, Variant

NAMES = (
    "dobutsu",
    "euroshogi",
    "gorogoro",
    "judkins",
    "kyotoshogi",
    "micro",
    "minishogi",
    "shogi",
    "torishogi",
    "yarishogi",
)
DECLARATION = "win"
_ORDER_IN_HAND = "RBGSNLP"
# What a declaration needs by the 27-point rule of computer shogi.
_POINTS_TO_DECLARE = (28, 27)
_PIECES_TO_DECLARE = 10
_RANKS_OF_CAMP = 3


class Shogi(Variant):
    sides = ("Sente", "Gote")

    def notations(self) -> list[Notation]:
        return [Notation("usi", self.name), *super().notations()]

    def square_names(self) -> tuple[list[str], list[str]]:
        return [str(self.files - n) for n in range(self.files)], [*ascii_lowercase[: self.ranks]]

    def write_move(self, plain: str, protocol: str) -> str:
        if protocol == "usi":
            return SQUARE.sub(self._usi_square, plain).replace("@", "*")
        # Some engines mark a move that could have promoted.
        is_unpromoted = protocol == "xboard" and plain[-1].isdigit() and "@" not in plain
        return f"{plain} {plain}=" if is_unpromoted else plain

    def _usi_square(self, square: re.Match[str]) -> str:
        files, ranks = self.square_names()
        return files[ascii_lowercase.index(square[1])] + ranks[-int(square[2])]

    def write_position(self, board: Board, protocol: str) -> str:
        if protocol != "usi":
            return (
                f"{board.placement}[{board.hands or '-'}] {'wb'[board.seat]} 0 {board.move_number}"
            )
        held = sorted(board.hands, key=lambda it: (seat_of(it), _ORDER_IN_HAND.find(it.upper())))
        hands = "".join(f"{n if n > 1 else ''}{piece}" for piece, n in Counter(held).items())
        ply = 2 * board.move_number - 1 + board.seat
        return f"{board.placement} {'bw'[board.seat]} {hands or '-'} {ply}"

    def read_position(self, text: str) -> str:
        sfen = re.fullmatch(r"([^ \[]+) ([bw]) (-|(?:\d{0,2}[A-Za-z])+)(?: (\d{1,6}))?", text)
        if not sfen:
            return text
        placement, mover, hands, ply = sfen.groups("1")
        held = re.sub(r"(\d+)(.)", lambda it: it[2] * int(it[1]), hands)
        return f"{placement}[{held}] {'w' if mover == 'b' else 'b'} 0 {max(1, (int(ply) + 1) // 2)}"

    def allowed(self, listed: list[str]) -> list[str] | Result:
        moves = [plain for plain in listed if not self._is_forbidden_mate(plain)]
        if self.name == "shogi" and self._may_declare():
            moves.append(DECLARATION)
        return moves or self.result(-1, "stalemate")

    def _is_forbidden_mate(self, plain: str) -> bool:
        """Whether it mates with a dropped pawn, which pyffish lists as a move that loses."""
        pawn = "S" if self.name == "torishogi" else "P"
        if not plain.startswith(f"{pawn}@"):
            return False
        forward, king = ((1, "k"), (-1, "K"))[self.board.seat]
        if self.board.piece_at(plain[2], int(plain[3]) + forward) != king:
            return False
        after = self.history(plain)
        return not pyffish.legal_moves(*after) and pyffish.game_result(*after) > 0

    def _may_declare(self) -> bool:
        seat, rows = self.board.seat, self.board.rows()
        camp = rows[:_RANKS_OF_CAMP] if seat == 0 else rows[-_RANKS_OF_CAMP:]
        entered = [
            it[-1].upper() for row in camp for it in row if it != EMPTY and seat_of(it) == seat
        ]
        if "K" not in entered or len(entered) - 1 < _PIECES_TO_DECLARE:
            return False
        held = [piece.upper() for piece in self.board.hands if seat_of(piece) == seat]
        points = sum(5 if piece in "RB" else 1 for piece in entered + held if piece != "K")
        return points >= _POINTS_TO_DECLARE[seat] and not pyffish.gives_check(*self.history())

    def play(self, seat: int, move: Move) -> None:
        if move == DECLARATION:
            self.finish(Result.won_by(seat, reason="declaration"))
        else:
            super().play(seat, move)
