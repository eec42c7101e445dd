"""Referees one of Fairy-Stockfish's games for joust, with the rules of pyffish."""

import argparse
import importlib.util
import sys
from pathlib import Path

from joust._game import serve_game


def _main() -> None:
    parser = argparse.ArgumentParser("python -m joust.variants", description=__doc__)
    parser.add_argument("name", nargs="?", help="the game; without it, all are listed")
    parser.add_argument("--file", type=Path, help="a variants.ini that defines more games")
    arguments = parser.parse_args()
    if importlib.util.find_spec("pyffish") is None:
        sys.exit(f"joust.variants needs pyffish (GPL): {sys.executable} -m pip install pyffish")
    from joust.variants import _games

    if arguments.file:
        if not arguments.file.is_file():
            parser.error(f"there is no file {arguments.file}")
        _games.load(arguments.file.read_bytes().decode("utf-8-sig", errors="replace"))
    if arguments.name:
        serve_game(lambda: _games.named(arguments.name))
    else:
        print(*_games.names(), sep="\n")


if __name__ == "__main__":
    _main()
