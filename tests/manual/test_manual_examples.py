"""The manual's commands and files work, and print what the manual says."""

import csv
import shutil
import subprocess

import pytest
from manual_pages import PROJECT, blocks_of, name_of, pages_in
from manual_reader import FOLLOWED_PAGES, follow

TOURNAMENT_FILES = [
    pytest.param(block.text, id=name_of(page))
    for page in pages_in("reference", "games", "research")
    for block in blocks_of(page)
    if block.language == "toml" and "[game]" in block.text and "[[engine]]" in block.text
    if "[[stage]]" not in block.text and "./referee" not in block.text
]


@pytest.mark.parametrize("page", FOLLOWED_PAGES, ids=name_of)
def test_a_reader_can_follow_the_page(page, tmp_path):
    for block, printed in follow(page, tmp_path):
        assert block.text == printed, "run tests/manual/refresh.py, and reread the text around it"

    for block in blocks_of(page):
        assert block.text.strip()
    if page.stem == "contest":
        check_the_marks(tmp_path / "home" / "logs" / "class")


def check_the_marks(run):
    with (run / "marks.csv").open() as file:
        marks = {row["entrant"]: row for row in csv.DictReader(file)}
    ann, bo = marks["ann"], marks["bo"]
    assert ann["withdrawn"] == bo["withdrawn"] == ""
    assert "NameError" in marks["cy"]["withdrawn"]
    assert float(marks["random"]["elo"]) == 0

    # The guide's rule must give these two copies of one bot the same mark.
    assert ann["rank"] != bo["rank"]
    assert float(ann["elo_low"]) < float(bo["elo_high"])
    assert float(bo["elo_low"]) < float(ann["elo_high"])
    assert (run / "entrants" / "ann.html").exists()


@pytest.mark.parametrize("text", TOURNAMENT_FILES)
def test_a_whole_tournament_file_plays(text, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(PROJECT / "python"))
    shutil.copytree(PROJECT / "configs" / "python", tmp_path, dirs_exist_ok=True)
    (tmp_path / "t.toml").write_text(text)
    command = "joust run t.toml --set schedule.pairs=1 --set referee.move_limit=2 --strict"
    outcome = subprocess.run(command.split(), cwd=tmp_path, capture_output=True, text=True)
    assert outcome.returncode == 0, outcome.stderr
