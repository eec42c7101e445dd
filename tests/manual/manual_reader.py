"""Follows a page as a reader would: saves its files and runs its commands, in order.

docs/develop/manual.md describes the marks in a page that this relies on.
"""

import contextlib
import os
import re
import shlex
import signal
import socket
import subprocess
import textwrap

from manual_pages import PROJECT, README, blocks_of, name_of, pages_in

FOLLOWED_PAGES = [README] + [
    page for page in pages_in("start", "guides") if page.stem not in ("README", "glossary")
]

# What the chess guides expect a reader to have: two builds, a book and a repository.
CHESS_ENGINES = r"""
printf '#!/bin/sh\nexec joust engine chess --bot full-width\n' > dev
printf '#!/bin/sh\nexec joust engine chess --bot random\n' > base
chmod +x dev base
echo 'rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR w KQkq -' > book.epd
git init --quiet --initial-branch main
git config user.name reader
git config user.email reader@example.com
printf 'engine:\n\tcp base engine\n' > Makefile
git add . && git commit --quiet --message base
git switch --quiet --create my-branch
printf 'engine:\n\tcp dev engine\n' > Makefile
git commit --quiet --all --message dev
"""
PREPARATIONS = {"test-a-change": CHESS_ENGINES, "from-fastchess": CHESS_ENGINES}


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def replacements_for(page):
    """What makes a page small enough for a test. It must not change what the page quotes."""
    match page.stem:
        case "test-a-change":
            return {
                "--clock 10+0.1": "--depth 2",
                'clock = "10+0.1"': "depth = 2",
                'clock = "60+0.6"': "depth = 3",
                "--sprt 0,5": "--sprt 0,100",
                "elo1 = 5": "elo1 = 100",
            }
        case "from-fastchess":
            return {"tc=10+0.1": "depth=2", "-rounds 10000": "-rounds 2"}
        case "other-games":
            return {
                "--clock 10+0.1": "--depth 1 --set referee.move_limit=6 --strict",
                "--pairs 50": "--pairs 1",
                "schedule.pairs = 50": "schedule.pairs = 1",
                "move_limit = 512": "move_limit = 2",
                'clock = "60"': 'clock = "1"',
            }
        case "contest":
            return {'"1s"': '"30s"'}
        case "many-machines":
            port = free_port()
            run = "joust run long.toml --cluster nats://alpha:4222"
            worker = "joust worker long.toml --cluster nats://alpha:4222"
            return {
                "pairs = 500": "pairs = 4",
                "nats-server -js": f"nats-server -a 127.0.0.1 -p {port} -js",
                run: f"{run} & coordinator=$!",
                worker: f"{worker}; wait $coordinator",
                "alpha:4222": f"127.0.0.1:{port}",
            }
    return {}


def shell_for(block, text):
    """The shell commands that do what the page asks the reader to do with this block."""
    if block.introduction.startswith(("<!-- not run:", "<!-- output:")):
        return None
    if block.language == "sh":
        return text
    if saved := re.search(r"[Ss]ave [\w ]+ as `([^`]+)`:$", block.introduction):
        return f"printf %s {shlex.quote(text)} > {saved[1]}\n"
    if extended := re.search(r"Add this to the end of `([^`]+)`:$", block.introduction):
        return f"printf %s {shlex.quote(text)} >> {extended[1]}\n"
    raise AssertionError(f"nothing says what to do with the block after: {block.introduction}")


def run_script(script, home):
    environment = os.environ | {
        "HOME": str(home),
        "XDG_CACHE_HOME": str(home / "cache"),
        "PYTHONPATH": str(PROJECT / "python"),
    }
    log = home.parent / "log"
    with log.open("w") as output:
        shell = subprocess.Popen(
            ["bash", "-e", "-c", script],
            cwd=home,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        status = shell.wait(timeout=900)
    finally:
        # A page may leave a server running in the background.
        with contextlib.suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGKILL)
    assert status == 0, log.read_text()


def excerpt(output, mark):
    """The paragraphs of a command's output that a mark asks for, wrapped to fit a page."""
    paragraphs = output.strip("\n").split("\n\n")
    places = {"first": 0, "second": 1, "next-to-last": -2, "last": -1}
    wanted = mark.removeprefix("<!-- output:").removesuffix("-->").split(",")
    chosen = "\n...\n".join(paragraphs[places[place.strip()]] for place in wanted)
    return "".join(textwrap.fill(line, 110) + "\n" for line in chosen.splitlines())


def follow(page, folder):
    """Follows the page in `folder`/home. Returns each quotation with what it should say."""
    replacements = replacements_for(page)
    for old in replacements:
        assert old in page.read_text(), f"{name_of(page)} no longer has {old}"

    script = PREPARATIONS.get(page.stem, "")
    quotations = []
    for number, block in enumerate(blocks_of(page)):
        text = block.text
        for old, new in replacements.items():
            text = text.replace(old, new)
        if commands := shell_for(block, text):
            output = folder / f"output-{number}"
            script += f"{{\n{commands}}} > {shlex.quote(str(output))}\n"
        elif block.introduction.startswith("<!-- output:"):
            quotations.append((block, output))

    home = folder / "home"
    home.mkdir()
    run_script(script, home)
    return [(block, excerpt(file.read_text(), block.introduction)) for block, file in quotations]
