#!/usr/bin/env python3
"""A bot for any game, over joust's JSON-lines protocol. It needs no rules of its own."""

import json
import random
import sys
from typing import Any

Message = dict[str, Any]


def answer(message: Message, luck: random.Random) -> Message:
    if message["type"] == "hello":
        return {"name": "example bot"}
    if message["type"] == "new_game":
        luck.seed(message["seed"])  # so that a run can be reproduced
    if message["type"] == "move":
        # message["view"] is what this seat can see, and message["limit"] how long it may think.
        return {"move": luck.choice(message["legal_moves"])}
    return {}


def main() -> None:
    luck = random.Random()
    for line in sys.stdin:
        message: Message = json.loads(line)
        if message["type"] == "quit":
            break
        print(json.dumps(answer(message, luck)), flush=True)


if __name__ == "__main__":
    main()
