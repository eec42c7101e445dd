"""The games by name, and the families that differ only a little from the rest."""

import difflib
import re

import pyffish

from joust._game import Notation, Result
from joust._protocol import RefusalError
from joust.variants import _shogi
from joust.variants._board import Board
from joust.variants._variant import Variant, is_pass

_MOST_PLIES_WITHOUT_A_NEW_PIECE = 100


class Xiangqi(Variant):
    """Its usual protocol is UCCI, which counts the ranks from 0."""

    sides = ("Red", "Black")

    def notations(self) -> list[Notation]:
        return [Notation("ucci", self.name), *super().notations()]

    def square_names(self) -> tuple[list[str], list[str]]:
        files, ranks = super().square_names()
        return files, [str(int(rank) - 1) for rank in ranks]

    def write_move(self, plain: str, protocol: str) -> str:
        return plain if protocol == "uci" else self.from_rank_zero(plain)

    def write_position(self, board: Board, protocol: str) -> str:
        """XBoard's engines write the horse and the elephant by their initials."""
        if protocol != "xboard":
            return board.fen
        placement = board.placement.translate(str.maketrans("NBnb", "HEhe"))
        return " ".join([placement, "wb"[board.seat], *board.fen.split()[-2:]])

    def read_position(self, text: str) -> str:
        """The horse and the elephant may have their initials, and Red too."""
        placement, _, rest = text.partition(" ")
        return f"{placement.translate(str.maketrans('HEhe', 'NBnb'))} {re.sub('^r', 'w', rest)}"


class Ataxx(Variant):
    """Its usual protocol is UAI, whose engines know no rule on repetition, but one on progress."""

    sides = ("Black", "White")

    def notations(self) -> list[Notation]:
        return [Notation("uai", self.name), *super().notations()]

    def write_move(self, plain: str, protocol: str) -> str:
        if protocol != "uai":
            return super().write_move(plain, protocol)
        return f"0000 pass {plain}" if is_pass(plain) else plain.removeprefix("P@")

    def write_position(self, board: Board, protocol: str) -> str:
        if protocol != "uai":
            return board.fen
        placement = board.placement.translate(str.maketrans("Pp*", "xo-"))
        return " ".join([placement, "xo"[board.seat], *board.fen.split()[-2:]])

    def read_position(self, text: str) -> str:
        found = re.fullmatch(r"([xo1-7/-]+) ([xo])(?: (\d{1,6}))?(?: (\d{1,6}))?", text, re.I)
        if not found:
            return text
        placement = found[1].lower().translate(str.maketrans("xo-", "Pp*"))
        mover = "w" if found[2].lower() == "x" else "b"
        return f"{placement} {mover} - - {found[3] or 0} {found[4] or 1}"

    def ending(self, listed: list[str]) -> Result | None:
        if all(map(is_pass, listed)):
            replies = pyffish.legal_moves(*self.history(listed[0])) if listed else []
            if all(map(is_pass, replies)):
                lead = self.board.placement.count("P") - self.board.placement.count("p")
                return Result(Result.by_margin(lead).score, reason="the count of pieces")
        if int(self.board.fen.split()[-2]) >= _MOST_PLIES_WITHOUT_A_NEW_PIECE:
            return self.result(0, "no progress")
        return None

    def picture(self) -> str:
        return super().picture().translate(str.maketrans("Pp*", "xo-"))


_FAMILIES = {"xiangqi": Xiangqi, "ataxx": Ataxx} | dict.fromkeys(_shogi.NAMES, _shogi.Shogi)


def load(definitions: str) -> None:
    """Adds the games that the text of a variants.ini defines."""
    pyffish.load_variant_config(definitions.replace("\r\n", "\n"))


def names() -> list[str]:
    return [name for name in pyffish.variants() if not pyffish.two_boards(name)]


def named(name: str) -> Variant:
    if name not in pyffish.variants():
        alike = difflib.get_close_matches(name.lower(), names(), 1)
        hint = f"did you mean `{alike[0]}`?" if alike else "`python -m joust.variants` lists them"
        raise RefusalError(f"pyffish has no game `{name}`; {hint}")
    if pyffish.two_boards(name):
        raise RefusalError(f"{name} is played on two boards, which joust cannot referee")
    return _FAMILIES.get(name, Variant)(name)
