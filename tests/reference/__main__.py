"""Prints the figures of an export as JSON, to be compared with those of `joust report --json`.

joust export logs/my | PYTHONPATH=tests python -m reference --sprt 0 5
"""

import argparse
import json
import sys
from pathlib import Path

from . import formats, run
from .evidence import Terms
from .samples import duels_of, read_export

parser = argparse.ArgumentParser(
    "python -m reference", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
)
parser.add_argument("export", nargs="?", type=Path, help="JSON lines; by default, standard input")
parser.add_argument("--anchor", help="the engine rated 0")
parser.add_argument("--sprt", nargs=2, type=float, metavar=("ELO0", "ELO1"), help="add the LLR")
parser.add_argument("--model", choices=["normalized", "logistic"], default="normalized")
parser.add_argument("--swiss", type=int, metavar="PAIRS", help="add a Swiss of so long matches")
parser.add_argument("--marks", nargs="*", metavar="RETIRED", help="add the marks, but for these")
arguments = parser.parse_args()

games = read_export(arguments.export.read_text("utf-8") if arguments.export else sys.stdin.read())
if not games:
    parser.error("the export has no games")
engines = run.engines_of(games)
if arguments.anchor not in (None, *engines):
    parser.error(f"no engine is named {arguments.anchor}")
pairs = duels_of(games)
figures = run.summary(games, anchors=arguments.anchor and [arguments.anchor])
if arguments.sprt:
    figures["sprt"] = formats.sprt(
        pairs, engines[0], Terms.of(games), *arguments.sprt, arguments.model
    )
if arguments.swiss:
    figures["swiss"] = formats.swiss(pairs, engines, arguments.swiss)
if arguments.marks is not None:
    figures["marks"] = run.marks(figures, arguments.marks)
print(json.dumps(figures, indent=2))
