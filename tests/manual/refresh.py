"""Rewrites what the manual quotes from the `joust` that is on PATH.

Arguments, if any, are the names of the pages to rewrite, such as `tutorial` or `game-tools`.
"""

import re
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


def section_for(command, help_text):
    """A command's help as a heading, a summary and a table of its arguments and flags."""
    summary = " ".join(help_text.partition("Usage:")[0].split())
    section = f"\n## `joust {command}`\n\n{summary}.\n\n| Argument | Meaning |\n|---|---|\n"
    for entry in re.findall(r"^ {2,6}([-\[<].*(?:\n+ {7,}.*)*)", help_text, re.MULTILINE):
        name, meaning = re.split(r"\s{2,}", entry.replace("|", "\\|"), maxsplit=1)
        if "--help" not in name:
            section += f"| `{name}` | {' '.join(meaning.split())} |\n"
    return section


def refresh_game_tools(page):
    introduction = page.read_text().partition("\n## ")[0]
    sections = [section_for(command, text) for command, text in help_of_game_tools().items()]
    page.write_text(introduction + "".join(sections))


if __name__ == "__main__":
    refreshers = dict.fromkeys(FOLLOWED_PAGES, refresh_quotations)
    refreshers[DOCS / "reference" / "game-tools.md"] = refresh_game_tools
    for page, refresh in refreshers.items():
        if len(sys.argv) == 1 or page.stem in sys.argv[1:]:
            refresh(page)
