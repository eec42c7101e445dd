"""`python -m joust` is the `joust` command."""

import os
import sys

from joust._runs import program

if __name__ == "__main__":
    os.execv(program(), ["joust", *sys.argv[1:]])
