"""A bot for nim.py, which leaves a multiple of four whenever it can."""

import joust


class NimBot(joust.Bot):
    slips = 0.0  # an option, as in ./nim_bot.py:slips=0.1

    def choose(self, request: joust.Request) -> str | int:
        best: int = request.view["heap"] % 4
        if best == 0 or self.rng.random() < self.slips:
            return self.rng.choice(request.legal_moves)
        return best


if __name__ == "__main__":
    NimBot.main()
