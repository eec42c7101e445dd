"""Kuhn poker, a game with hidden cards: joust match ./kuhn.py ./kuhn_bot.py random

Each seat puts in a chip and gets one of three cards. There is one round of betting, of one chip.
"""

import random

import joust

CARDS = ["J", "Q", "K"]


class Kuhn(joust.Game):
    hidden = True
    margin_unit = "chips"
    measure = "margin"
    points_range = (-2, 2)

    def start(self, rng: random.Random) -> None:
        self.cards = rng.sample(CARDS, 2)
        self.betting: list[str] = []

    def turn(self) -> int | joust.Result:
        mover = len(self.betting) % 2
        higher = int(CARDS.index(self.cards[1]) > CARDS.index(self.cards[0]))
        match self.betting:
            case [*_, "fold"]:
                return joust.Result.won_by(mover, 1, "a fold")
            case [*_, "call"]:
                return joust.Result.won_by(higher, 2, "the higher card")
            case ["check", "check"]:
                return joust.Result.won_by(higher, 1, "the higher card")
        return mover

    def view(self, seat: int) -> dict[str, object]:
        # In a hidden game bots are sent no history, so the view has what is public too.
        return {"card": self.cards[seat], "betting": self.betting}

    def legal_moves(self, seat: int) -> list[str]:
        return ["call", "fold"] if "bet" in self.betting else ["bet", "check"]

    def play(self, seat: int, move: str) -> None:
        self.betting.append(move)

    def picture(self) -> str:
        return f"{self.cards[0]} against {self.cards[1]}\n{' '.join(self.betting)}"


if __name__ == "__main__":
    Kuhn.main()
