"""Nim on one heap: joust match ./nim.py ./nim_bot.py random"""

import random

import joust


class Nim(joust.Game):
    heap = 21  # a setting, as in ./nim.py:heap=10

    def start(self, rng: random.Random) -> None:
        self.left = self.heap
        self.mover = 0

    def set_up(self, line: str) -> None:
        self.left = int(line)  # a book has a heap on each line

    def turn(self) -> int | joust.Result:
        if self.left == 0:
            return joust.Result.won_by(1 - self.mover, reason="took the last")
        return self.mover

    def view(self, seat: int) -> dict[str, int]:
        return {"heap": self.left}

    def legal_moves(self, seat: int) -> range:
        return range(1, min(3, self.left) + 1)

    def play(self, seat: int, move: int) -> None:
        self.left -= move
        self.mover = 1 - seat

    def picture(self) -> str:
        return "| " * self.left


if __name__ == "__main__":
    Nim.main()
