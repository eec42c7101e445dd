"""All that a user can see of a run's folder at one moment."""

import csv
import itertools
import json
from dataclasses import dataclass, field

from reference.samples import read_export

# What differs between two plays of the same game.
CIRCUMSTANCES = ("figures", "worker")

USERS_TEXT = "A user wrote this.\n"


@dataclass
class Observation:
    games: list  # The export.
    summary: dict  # The JSON.
    terminal: str = ""
    brief: str = ""
    move_figures: list = field(default_factory=list)  # For each game, those of its moves.
    positions: list | None = None  # The lines of the training data, unless it is refused.
    rated: dict | None = None  # The JSON of `rate` on the export.
    marks: list | None = None
    uncounted: list = field(default_factory=list)  # The games of withdrawn entrants.
    rerun: dict | None = None  # The JSON of `rerun` on one pair.
    changed_by_rerun: list = field(default_factory=list)  # Files of the run's folder.
    users_files: dict = field(default_factory=dict)  # Their contents after a report among them.

    @property
    def stored(self):
        return sorted(self.games + self.uncounted, key=lambda game: (game["pair"], game["game"]))


def games_in(export):
    games = read_export(export)
    return [{key: game[key] for key in game if key not in CIRCUMSTANCES} for game in games]


def save_export(shell, path, *arguments):
    export = shell.joust("export", *arguments).stdout
    (shell.folder / path).write_text(export)
    shell.transcript[-1] += f" > {path}"
    return export


def observe_games(shell, run, summary):
    return Observation(games_in(save_export(shell, f"{run}.jsonl", run, "--figures")), summary)


def observe(shell, run, rated_from, terminal=None):
    """Looks at a run in every way. `terminal` is what its launch printed, if it got so far."""
    if terminal is None:
        terminal = shell.joust("report", run).stdout
    # The marks come first, since a report writes them anew.
    marks = shell.folder / run / "marks.csv"
    marks = (
        list(csv.DictReader(marks.read_text("utf-8-sig").splitlines())) if marks.exists() else None
    )
    seen = observe_games(shell, run, json.loads(shell.joust("report", run, "--json").stdout))
    seen.terminal = terminal
    seen.marks = marks
    seen.brief = shell.joust("report", run, "--brief").stdout
    export = read_export((shell.folder / f"{run}.jsonl").read_text())
    seen.move_figures = [game["figures"] for game in export]
    positions = shell.joust("export", run, "--format", "positions", "--unscored", statuses=(0, 2))
    seen.positions = positions.stdout.splitlines() if positions.status == 0 else None
    if seen.games:
        seen.rated = rate(shell, run, rated_from)
    if any(standing["withdrawn"] for standing in seen.summary["standings"]):
        seen.uncounted = uncounted_games(shell, run, {game["pair"] for game in seen.games})
    return seen


def pairs_without(engines, games):
    """The pair of each game, unless one of these engines played in any game of that pair."""
    touched = {game["pair"] for game in games if engines.intersection(game["players"])}
    return [game["pair"] for game in games if game["pair"] not in touched]


def observe_rerun(shell, run, seen, moment):
    """Plays a pair again whose engines are still there."""
    retired = {own["engine"] for own in seen.summary["standings"] if own["retired"]}
    pairs = pairs_without(retired, seen.games)
    if not pairs:
        return

    def contents():
        paths = (shell.folder / run).iterdir()
        # A reader of a killed run may rebuild the index of SQLite's log.
        paths = (path for path in paths if path.is_file() and not path.name.endswith("-shm"))
        return {(path.name, path.read_bytes()) for path in paths}

    before = contents()
    pair = pairs[round(moment * (len(pairs) - 1))]
    seen.rerun = json.loads(shell.joust("rerun", run, "--pair", pair, "--json").stdout)
    seen.changed_by_rerun = sorted({name for name, _ in before ^ contents()})


def observe_users_files(shell, run, seen):
    """Has a report written into a folder in which a user has files with joust's names."""
    paths = [shell.folder / "mine" / name for name in ("best.toml", "marks.csv")]
    for path in paths:
        path.parent.mkdir(exist_ok=True)
        path.write_text(USERS_TEXT)
    shell.joust("report", run, "--out", "mine", statuses=(0, 2))
    seen.users_files = {path.name: path.read_text() for path in paths}


def rate(shell, run, source):
    """The JSON of `rate` on one of `RATED_FROM`."""
    path = run if source == "folder" else f"{run}.jsonl"
    if source in ("jsonl", "csv"):
        path = f"plain.{source}"
        save_export(shell, path, run, "--format", source)
    return json.loads(shell.joust("rate", path, "--json").stdout)


def uncounted_games(shell, run, counted):
    """The games that an export gives only when it is asked for their pair."""
    games = []
    for pair in (pair for pair in itertools.count() if pair not in counted):
        output = shell.joust("export", run, "--figures", "--pair", pair, statuses=(0, 2))
        shell.transcript.pop()
        if output.status == 2:
            return games
        games += games_in(output.stdout)
    return games
