"""The manual's links lead somewhere, every page can be found, and the first parts stay short."""

import re

import pytest
from manual_pages import DOCS, PROJECT, README, name_of, pages_in, prose_of

PARTS = ["start", "guides", "reference", "games", "research", "develop"]
PAGES = [*sorted(PROJECT.glob("*.md")), PROJECT / "fuzz" / "README.md", *pages_in(".")]


def links_of(page):
    """The file and the anchor of each link and image that stays within the repository."""
    text = re.sub(r"`[^`\n]*`", "", prose_of(page))
    for link, image in re.findall(r'\]\(([^)]*)\)|src="([^"]*)"', text):
        if not link.startswith(("http://", "https://")):
            file, _, anchor = (link or image).partition("#")
            yield (page.parent / file).resolve() if file else page, anchor


def anchors_of(page):
    """The anchors of the page's headings, as GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def files_linked_from(*pages):
    return {file for page in pages for file, _ in links_of(page)}


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for file, anchor in links_of(page):
        assert file.exists()
        assert not anchor or anchor in anchors_of(file), f"{name_of(file)} has no #{anchor}"


@pytest.mark.parametrize("part", PARTS)
def test_the_readme_leads_to_every_page_of_the_part(part):
    index = DOCS / part / "README.md"
    assert index in files_linked_from(README)
    assert set(pages_in(part)) - files_linked_from(index) == {index}


def test_every_page_is_in_a_part():
    assert pages_in(".") == pages_in(*PARTS)


def test_every_image_is_shown():
    assert set((DOCS / "images").iterdir()) - files_linked_from(*PAGES) == set()


def test_start_and_guides_can_be_read_in_an_evening():
    words = [word for page in pages_in("start", "guides") for word in page.read_text().split()]
    assert len(words) < 6000
