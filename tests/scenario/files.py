"""Writes the files of a setup: the tournament file, its book and a contest's entrants."""

import gzip
import json
import shutil
import subprocess
import zipfile
from pathlib import Path

from .story import MAX_FAILURES, TESTS

TOURNAMENT = "story.toml"
BRAKE = Path("common/brake")
# The entrants that hand in sources to be built, and those that hand in an archive.
BUILT = ("cy", "eve")
ZIPPED = ("bo", "eve")
OPENINGS = {"book": 60, "short book": 3}
RULES_VARIANTS = {"bids": "plain", "bids with chance": "chance", "hidden bids": "hidden"}
# The least and the most that a seat's bid can be worth, with its start and its luck.
WORTH = (-3, 12)
# Positions from random games of Othello, as boards and as moves, with little left to play.
OTHELLO_BOOK = Path(__file__).with_name("othello.txt")

# For a game and a style: the bot, the option that holds its strength, and that option's values.
BOTS = {
    ("tictactoe", "random"): ("fallible", "attention", (0.0, 0.2, 0.4, 0.6, 0.8, 1.0)),
    ("tictactoe", "learning"): ("bayes", "window", (5.0, 10.0, 15.0, 20.0, 25.0, 30.0)),
    ("othello", "random"): ("uct", "playouts", (1, 5, 9, 13, 17, 21)),
    ("othello", "deterministic"): ("probcut", "t", (0.0, 0.3, 0.6, 0.9, 1.2, 1.5)),
}
FIXED_OPTIONS = {"probcut": {"table_mb": 1, "s": 0, "d": 2}}
SCRIPT = """import os, sys
from skill_of_{name} import SKILL
os.execve(sys.argv[1], sys.argv[1:], dict(os.environ, SKILL=str(SKILL)))
"""


def toml(value):
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {toml(item)}" for key, item in value.items()) + " }"
    return json.dumps(value)


def keys(table):
    return "".join(f"{key} = {toml(value)}\n" for key, value in table.items() if value is not None)


def strength_option(setup, engine):
    """The option that holds an engine's strength, and its value at each strength."""
    return BOTS[setup.game, engine.style][1:] if engine.is_builtin else ("skill", range(6))


def engine_table(setup, engine):
    if engine.is_builtin and setup.has_rules_program:
        return {"bot": "random"}
    option, values = strength_option(setup, engine)
    options = {option: values[engine.strength]}
    if not engine.is_builtin:
        fault = [engine.fault, str(engine.forfeit_percent)] if engine.fault else []
        kind = ("clumsy" if setup.is_contest else "client") if setup.has_retries else "engine"
        protocol = setup.protocol_of(engine)
        role = [kind, engine.style, *fault] if protocol == "jsonl" else ["dialect", protocol]
        command = ["./mock", *role]
        if engine.is_script:
            # The system's Python is one that a contest's entrant may read.
            command = ["/usr/bin/python3", "-BS", f"log_{engine.name}.py", *command]
            options = None
        if setup.has_referee:
            return {
                "command": [*command, *(["skill={skill}"] if options else [])],
                "options": options,
            }
        return {"command": command, "protocol": protocol, "options": options}
    bot = BOTS[setup.game, engine.style][0]
    must_be_frozen = engine.style == "learning" and setup.goal in (*TESTS, "league")
    options.update(FIXED_OPTIONS.get(bot, {}))
    return {"bot": bot, "options": options, "frozen": must_be_frozen or None}


def points_range(setup):
    seats, payoffs = setup.table
    least, most = WORTH
    return {
        "opposed": [seats * (least - most), seats * (most - least)],
        "own": [least, most],
        "shared": [seats * least, seats * most],
    }[payoffs]


def game_table(setup):
    seats, payoffs = setup.table
    known_range = points_range(setup) if setup.has_range else None
    if setup.has_referee:
        start = "{start}" if setup.book in OPENINGS else "0"
        play = ["./mock", "referee", payoffs, "{seed}", start, "{players}"]
        return {"play": play, "players": seats, "payoffs": payoffs, "points_range": known_range}
    if not setup.is_head_to_head:
        says = {"players": seats, "payoffs": payoffs, "points_range": known_range}
        says["measure"] = "margin" if setup.measure == "margin by the rules" else None
        says = json.dumps({key: value for key, value in says.items() if value}, separators=",:")
        return {"command": ["./mock", "table", RULES_VARIANTS[setup.game], says[1:-1]]}
    if setup.has_rules_program:
        stakes = ["stakes"] if setup.measure == "margin by the rules" else []
        return {"command": ["./mock", "rules", RULES_VARIANTS[setup.game], *stakes]}
    return {"kind": setup.game, "size": 3 if setup.game == "tictactoe" else None}


def tune_table(setup):
    tuned, *others = setup.engines
    option, values = strength_option(setup, tuned)
    return {
        "method": setup.goal.removeprefix("tune "),
        "against": others[0].name if others else None,
        "options": {option: {"from": values[0], "to": values[-1], "step": values[1] - values[0]}},
        "confirmation_pairs": 8,
    }


def tournament(setup):
    tables = {
        "game": game_table(setup),
        "schedule": {"pairs": setup.pairs, "seats": setup.seats},
        "limit": {"depth": 2},
        "referee": {"max_failures": MAX_FAILURES if setup.is_contest else 0},
    }
    tables["referee"]["illegal_retries"] = 1 if setup.has_retries else None
    tables["openings"] = {"random_moves": setup.random_moves or None}
    if setup.game != "tictactoe":
        tables["openings"]["file"] = (
            f"book.txt{setup.packing}" if setup.book in OPENINGS else "none"
        )
    if setup.has_referee:
        del tables["limit"]
        tables["openings"] = {
            "file": f"book.txt{setup.packing}" if setup.book in OPENINGS else None
        }
    if setup.against:
        tables["schedule"]["against"] = setup.against
    if setup.anchor:
        tables["rating"] = {"anchor": setup.anchor}
    if setup.goal == "sprt":
        tables["sprt"] = dict(zip(("elo0", "elo1", "model"), setup.hypotheses, strict=True))
    elif setup.goal == "until clear":
        tables["schedule"]["until_clear"] = True
    elif setup.is_tuning:
        tables["tune"] = tune_table(setup)
    else:
        tables["schedule"]["format"] = setup.goal
    if setup.goal in ("league", "until clear"):
        tables["schedule"]["precision"] = setup.precision
    if setup.is_contest:
        tables["contest"] = {"sandbox": False} if setup.has_referee else {"read": str(BRAKE.parent)}
    if submissions(setup):
        tables["engines"] = {"dir": "entrants"}
    measure = None if setup.measure == "margin by the rules" else setup.measure
    text = keys({"seed": setup.seed, "measure": measure})
    text += "".join(f"\n[{name}]\n{keys(table)}" for name, table in tables.items())
    for engine in setup.engines:
        if engine not in submissions(setup):
            text += "\n[[engine]]\n" + keys({"name": engine.name, **engine_table(setup, engine)})
    return text


def submissions(setup):
    return [engine for engine in setup.engines if setup.is_contest and not engine.is_builtin]


def book(setup):
    count = OPENINGS[setup.book]
    if setup.has_rules_program:
        return [f"{number % 5 - 2} for seat 0, deal {number}" for number in range(count)]
    return OTHELLO_BOOK.read_text().splitlines()[:count]


def write_book(setup, path):
    data = ("\n".join(book(setup)) + "\n").encode()
    if setup.packing == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("book.txt", data)
    elif setup.packing == ".zst":
        subprocess.run(["zstd", "-qfo", path], input=data, check=True)
    else:
        path.write_bytes(gzip.compress(data) if setup.packing else data)


def write(setup, folder):
    """Makes the folder, which holds the program `mock`, that of this setup."""
    (folder / TOURNAMENT).write_text(tournament(setup))
    (folder / BRAKE.parent).mkdir(exist_ok=True)
    if setup.book in OPENINGS:
        write_book(setup, folder / f"book.txt{setup.packing}")
    shutil.rmtree(folder / "entrants", ignore_errors=True)
    for engine in submissions(setup):
        own = folder / "entrants" / engine.name
        own.mkdir(parents=True)
        shutil.copy(folder / "mock", own)
        table = engine_table(setup, engine)
        if not setup.has_referee:
            table["env"] = {"BRAKE": str(folder / BRAKE)}
        if engine.name in BUILT:
            (own / "mock").rename(own / "source")
            table["build"] = ["cp", "source", "mock"]
        (own / "engine.toml").write_text(keys(table))
    for engine in setup.engines:
        if engine.is_script:
            is_entrant = engine in submissions(setup)
            write_script(engine, folder / "entrants" / engine.name if is_entrant else folder)
    for engine in submissions(setup):
        if engine.name in ZIPPED:
            own = folder / "entrants" / engine.name
            shutil.make_archive(own, "zip", own.parent, own.name)
            shutil.rmtree(own)


def write_script(engine, folder):
    (folder / f"log_{engine.name}.py").write_text(SCRIPT.format(name=engine.name))
    (folder / f"skill_of_{engine.name}.py").write_text(f"SKILL = {engine.strength}\n")
