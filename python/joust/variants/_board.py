"""A position as pyffish writes it, taken apart."""

import re
from dataclasses import dataclass
from string import ascii_lowercase

EMPTY = "."
SQUARE = re.compile(r"([a-l])(\d+)")


@dataclass(frozen=True)
class Board:
    fen: str

    @property
    def placement(self) -> str:
        return re.split(r"[ \[]", self.fen)[0]

    @property
    def hands(self) -> str:
        """A letter for each piece in hand. Seat 0's are capitals."""
        found = re.search(r"\[([A-Za-z]*)\]", self.fen)
        return found[1] if found else ""

    @property
    def seat(self) -> int:
        return "wb".index(self.fen.split()[1])

    @property
    def move_number(self) -> int:
        return int(self.fen.split()[-1])

    def rows(self) -> list[list[str]]:
        """The pieces, such as `P` or `+r`, from the top row down."""
        spread = re.sub(r"\d+", lambda gap: EMPTY * int(gap[0]), self.placement)
        return [re.findall(r"\+?[^+~]", row) for row in spread.split("/")]

    def pieces(self) -> list[str]:
        return sorted(re.findall(r"\+?[A-Za-z]", self.placement))

    def piece_at(self, file: str, rank: int) -> str:
        rows = self.rows()
        return rows[-rank][ascii_lowercase.index(file)] if 1 <= rank <= len(rows) else EMPTY


def seat_of(piece: str) -> int:
    return 0 if piece.isupper() else 1
