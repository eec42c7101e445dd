"""The guide's workflow lets a sound pull request through, and stops any other."""

import os
import re
import subprocess

import pytest
from manual_pages import PROJECT, blocks_of
from manual_reader import CHESS_ENGINES

GUIDE = PROJECT / "docs" / "guides" / "test-a-change.md"
ENGINE_FILE = """build = ["make"]
command = ["./engine"]
bench = ["echo", "1000 nodes 5000 nps"]
"""


def steps():
    """The shell command of each step, made short enough for a test."""
    (workflow,) = (block.text for block in blocks_of(GUIDE) if block.language == "yaml")
    workflow = workflow.replace("--clock 10+0.1 --sprt=-5,0", "--depth 2 --sprt=-150,0")
    found = re.findall(r"run: (?:>\n((?: {10}.*\n)+)|(.*))", workflow)
    return [" ".join((folded or line).split()) for folded, line in found]


@pytest.mark.parametrize(
    ("base", "head", "bench", "status", "summary"),
    [
        ("base", "dev", 1000, 0, "Elo: passed"),
        ("dev", "base", 1000, 3, "Elo: failed"),
        ("base", "dev", 1001, 2, None),
    ],
)
def test_the_workflow_gates_a_pull_request(base, head, bench, status, summary, tmp_path):
    environment = os.environ | {
        "HOME": str(tmp_path),
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
        "GITHUB_BASE_REF": "main",
        "GITHUB_STEP_SUMMARY": str(tmp_path / "summary"),
        "RUNNER_TEMP": str(tmp_path),
    }

    def shell(script, folder):
        command = ["bash", "-e", "-c", script]
        return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)

    origin = tmp_path / "origin"
    origin.mkdir()
    (origin / "engine.toml").write_text(ENGINE_FILE)
    bots = {"base": base, "dev": head}
    history = re.sub(r"cp (base|dev) ", lambda found: f"cp {bots[found[1]]} ", CHESS_ENGINES)
    history += f"git commit --quiet --amend --message 'Bench: {bench}'\n"
    # As in CI, the checkout is at no branch, and knows the base only as `origin/main`.
    history += "git clone --quiet . ../checkout && git -C ../checkout switch --quiet --detach\n"
    shell(history, origin).check_returncode()

    gate, report = (shell(step, tmp_path / "checkout") for step in steps())
    assert gate.returncode == status, gate.stderr
    if summary is None:
        assert "the commit's message says 1001" in gate.stderr
    else:
        assert summary in (tmp_path / "summary").read_text(), report.stderr
