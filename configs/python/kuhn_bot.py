"""A bot for kuhn.py, which always bets, and calls unless it has the jack."""

import joust


class KuhnBot(joust.Bot):
    def choose(self, request: joust.Request) -> str:
        if "bet" in request.legal_moves:
            return "bet"
        return "fold" if request.view["card"] == "J" else "call"


if __name__ == "__main__":
    KuhnBot.main()
