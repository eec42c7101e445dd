"""A bot for auction.py, which bids a fixed share of what each lot is worth to it."""

import sys

share = float(sys.argv[1])
for line in sys.stdin:
    print(round(share * float(line), 2), flush=True)
