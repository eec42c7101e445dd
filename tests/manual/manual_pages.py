"""Reads the manual's pages and their code blocks."""

import re
from dataclasses import dataclass
from pathlib import Path

PROJECT = Path(__file__).parents[2]
DOCS = PROJECT / "docs"
README = PROJECT / "README.md"
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


@dataclass
class Block:
    language: str
    text: str
    introduction: str
    """The paragraph or the comment before the block, on one line."""
    span: tuple[int, int]
    """Where its text is in the page."""


def name_of(page):
    return page.relative_to(PROJECT).as_posix()


def pages_in(*parts):
    return sorted(page for part in parts for page in (DOCS / part).rglob("*.md"))


def blocks_of(page):
    text = page.read_text()
    blocks = []
    for fence in FENCE.finditer(text):
        paragraph = text[: fence.start()].rstrip().rpartition("\n\n")[2]
        blocks.append(Block(fence[1], fence[2], " ".join(paragraph.split()), fence.span(2)))
    return blocks


def prose_of(page):
    """The page without its code blocks."""
    return FENCE.sub("", page.read_text())


def names_in_tables(page):
    """For each heading, the names in backticks in the first column of the tables under it."""
    sections = {}
    for line in prose_of(page).splitlines():
        if line.startswith("#"):
            names = sections.setdefault(line.lstrip("# "), set())
        elif line.startswith("| `"):
            names.update(re.findall(r"`([^`]+)`", line.split(" | ")[0]))
    return sections
