"""Rewrites what the manual quotes from the `joust` that is on PATH.

Arguments, if any, are the names of the pages to rewrite, such as `tutorial` or `game-tools`.
"""

import sys
import tempfile
from pathlib import Path

from manual_help import help_of_game_tools
from manual_pages import DOCS
from manual_reader import FOLLOWED_PAGES, follow


def refresh_quotations(page):
    text = page.read_text()
    if "<!-- output:" not in text:
        return
    with tempfile.TemporaryDirectory() as folder:
        quotations = follow(page, Path(folder))
    for block, printed in reversed(quotations):
        start, end = block.span
        text = text[:start] + printed + text[end:]
    page.write_text(text)


def refresh_game_tools(page):
    text = page.read_text().partition("\n## ")[0]
    for command, help_text in help_of_game_tools().items():
        lines = "\n".join(line.rstrip() for line in help_text.splitlines())
        text += f"\n## `joust {command}`\n\n```text\n{lines}\n```\n"
    page.write_text(text)


if __name__ == "__main__":
    refreshers = dict.fromkeys(FOLLOWED_PAGES, refresh_quotations)
    refreshers[DOCS / "reference" / "game-tools.md"] = refresh_game_tools
    for page, refresh in refreshers.items():
        if len(sys.argv) == 1 or page.stem in sys.argv[1:]:
            refresh(page)
