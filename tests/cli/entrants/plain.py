"""Plays its last legal move. So do the other bots in this folder, each in its own language."""

import json
import sys


def play(choose=lambda moves: moves[-1]):
    for line in sys.stdin:
        moves = json.loads(line).get("legal_moves")
        print(json.dumps({"move": choose(moves)} if moves else {}), flush=True)


if __name__ == "__main__":
    play()
