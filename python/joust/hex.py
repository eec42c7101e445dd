"""The rules of Hex, for engines that speak GTP or JSON lines: `python -m joust.hex`.

Black moves first and joins the top row to the bottom one. White joins the left column to the right
one. A cell is a letter and a number, from `a1` at the top left, and no letter is skipped.
"""

import random
from collections.abc import Mapping
from string import ascii_lowercase

from joust._game import NotatedGame, Notation, Result
from joust._protocol import RefusalError, Scalar

SWAP = "swap-pieces"
_NEIGHBOURS = ((0, -1), (0, 1), (-1, 0), (-1, 1), (1, -1), (1, 0))
_STONES = "BW"
_EMPTY = "."

Cell = tuple[int, int]
"""A row and a column. Seat 0 joins the ends of the first, and seat 1 those of the second."""


class Hex(NotatedGame):
    sides = ("Black", "White")
    size = 11
    swap = False
    """Whether White may take Black's first stone, mirrored, in place of a move."""

    def configure(self, settings: Mapping[str, Scalar]) -> None:
        super().configure(settings)
        if not 2 <= self.size <= len(ascii_lowercase):
            raise RefusalError(f"`size` must be from 2 to {len(ascii_lowercase)}, not {self.size}")

    def notations(self) -> list[Notation]:
        return [Notation("gtp", board_size=self.size)]

    def start(self, rng: random.Random) -> None:
        self.stones: dict[Cell, int] = {}
        self.moves: list[str] = []
        self.winner: int | None = None
        lines = range(self.size)
        self.free = {_name((row, column)): (row, column) for row in lines for column in lines}

    def set_up(self, line: str) -> None:
        """A line is moves, with spaces between them."""
        for move in line.lower().split():
            seat = self.turn()
            if isinstance(seat, Result) or move not in self.legal_moves(seat):
                raise RefusalError(f"`{move}` is not a legal move there")
            self.play(seat, move)

    def start_for(self, protocol: str) -> str:
        return " ".join(["startpos moves", *self.moves]) if self.moves else "startpos"

    def turn(self) -> int | Result:
        if self.winner is None:
            return len(self.moves) % 2
        return Result.won_by(self.winner, reason="joined its edges")

    def view(self, seat: int) -> object:
        return {"board": self._rows()}

    def legal_moves(self, seat: int) -> list[str]:
        return [*self.free, SWAP] if self.swap and len(self.moves) == 1 else [*self.free]

    def play(self, seat: int, move: str) -> None:
        self.moves.append(move)
        if move == SWAP:
            (row, column), _ = self.stones.popitem()
            self.free[_name((row, column))] = row, column
            move = _name((column, row))
        cell = self.free.pop(move)
        self.stones[cell] = seat
        if {0, self.size - 1} <= {member[seat] for member in self._group(cell)}:
            self.winner = seat

    def picture(self) -> str:
        rows = (
            f"{' ' * index}{index + 1:2} {' '.join(row)}" for index, row in enumerate(self._rows())
        )
        return "\n".join(["   " + " ".join(ascii_lowercase[: self.size]), *rows])

    def _group(self, cell: Cell) -> set[Cell]:
        group, unvisited = {cell}, [cell]
        while unvisited:
            row, column = unvisited.pop()
            for down, right in _NEIGHBOURS:
                other = row + down, column + right
                if other not in group and self.stones.get(other) == self.stones[cell]:
                    group.add(other)
                    unvisited.append(other)
        return group

    def _rows(self) -> list[str]:
        rows = [[_EMPTY] * self.size for _ in range(self.size)]
        for (row, column), seat in self.stones.items():
            rows[row][column] = _STONES[seat]
        return ["".join(row) for row in rows]


def _name(cell: Cell) -> str:
    row, column = cell
    return f"{ascii_lowercase[column]}{row + 1}"


if __name__ == "__main__":
    Hex.main()
