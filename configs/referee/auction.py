"""A referee for a sealed-bid auction: auction.py SEED REPLAY PLAYER...

For each lot, every player is sent a line with what the lot is worth to it, and answers with a
line that holds its bid. The highest bidder pays its bid, and gains the difference.
"""

import json
import random
import select
import shlex
import subprocess
import sys
from pathlib import Path

LOTS = 200
SECONDS_TO_BID = 10


class Bidder:
    def __init__(self, command_line: str) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            shlex.split(command_line), stdin=pipe, stdout=pipe, bufsize=0
        )
        self.points = 0.0
        self.error: str | None = None

    def bid(self, worth: float) -> float:
        """A bidder that has once failed bids nothing."""
        stdin, stdout = self.process.stdin, self.process.stdout
        if self.error or not stdin or not stdout:
            return 0.0
        try:
            stdin.write(f"{worth}\n".encode())
            if not select.select([stdout], [], [], SECONDS_TO_BID)[0]:
                raise TimeoutError("no bid in time")
            bid = float(stdout.readline())
            if not 0 <= bid <= 100:
                raise ValueError(f"{bid} is not a bid from 0 to 100")
        except (OSError, ValueError) as error:
            self.error = str(error)
            return 0.0
        return bid


def main() -> None:
    seed, replay, *command_lines = sys.argv[1:]
    rng = random.Random(int(seed))
    bidders = [Bidder(command_line) for command_line in command_lines]
    log = []
    for lot in range(LOTS):
        worths = [round(rng.uniform(0, 100), 2) for _ in bidders]
        bids = [bidder.bid(worth) for bidder, worth in zip(bidders, worths, strict=True)]
        winner = bids.index(max(bids))
        bidders[winner].points += worths[winner] - bids[winner]
        log.append(f"lot {lot}: worth {worths}, bids {bids}, sold to seat {winner}\n")
    Path(replay).write_text("".join(log))
    points = [round(bidder.points, 2) for bidder in bidders]
    print(json.dumps({"points": points, "errors": [bidder.error for bidder in bidders]}))


if __name__ == "__main__":
    main()
