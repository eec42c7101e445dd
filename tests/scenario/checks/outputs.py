"""Checks of the terminal, `marks.csv` and `rate` against the JSON."""

from reference import run

from .. import terminal
from ..observation import USERS_TEXT
from .compare import differences, lead_of, ranked, rating_of


def counted(summary):
    return {**summary, "standings": list(ranked(summary).values())}


def is_a_match(scene):
    """Whether two engines only played each other, so that the verdict alone gives the Elo."""
    summary = scene.now.summary
    has_own_table = scene.setup.is_tuning or scene.setup.goal in ("league", "swiss", "knockout")
    is_of_two = len(ranked(summary)) == 2 and len(summary["pairings"]) == 1
    has_own_table = has_own_table or run.shows_own_means(summary)
    return is_of_two and summary["anchor"] is None and not has_own_table


def rows_due(scene):
    """For each of the terminal's tables, the JSON's entries that it must show."""
    summary = scene.now.summary
    shown = run.shown_ratings(counted(summary))
    standings = [own | shown[name] for name, own in ranked(summary).items()]
    pairings = summary["pairings"]
    if scene.setup.is_tuning:
        standings = []
        pairings = [summary[key] for key in ("confirmation", "retest") if summary[key]]
    is_match = is_a_match(scene)
    return {
        "standings": [] if is_match else standings,
        "match" if is_match else "pairings": pairings,
        "margins": [pairing for pairing in pairings if pairing["margin"] is not None],
        "sprt": [summary["sprt"]] if summary.get("sprt") else [],
        "swiss": summary.get("swiss") or [],
    }


def the_terminal_matches_the_json(scene):
    for name, due in rows_due(scene).items():
        rows = terminal.table(scene.now.terminal, name)
        if len(rows) != len(due):
            yield f"the table of {name} has {len(rows)} rows, and should have {len(due)}"
        for row, entry in zip(rows, due, strict=False):
            yield from differences(f"the table of {name}", row, {key: entry[key] for key in row})
    if scene.now.summary["verdict"] not in scene.now.terminal:
        yield "the terminal has another verdict than the JSON"


def the_marks_match_the_json(scene):
    summary = scene.now.summary
    if not scene.setup.is_contest:
        return
    lines = {line["entrant"]: line for line in scene.now.marks}
    current = [own for own in summary["standings"] if not own["retired"]]
    entrants = sorted(own["engine"].partition("#")[0] for own in current)
    if sorted(line["entrant"] for line in scene.now.marks) != entrants:
        yield f"the marks are of {list(lines)}, and should be of {entrants}"
        return
    retired = [own["engine"] for own in summary["standings"] if own["retired"]]
    for expected in run.marks(counted(summary), retired):
        entrant = expected.pop("entrant")
        actual = {key: terminal.figure(lines[entrant][key]) for key in expected}
        yield from differences(f"the marks of {entrant}", actual, expected)
    for own in current:
        line = lines[own["engine"].partition("#")[0]]
        if line["rank"] != str(own.get("rank", "")):
            yield f"the marks and the JSON give {own['engine']} different ranks: {line}"
        if bool(line["withdrawn"]) != bool(own["withdrawn"]) or (own["withdrawn"] and line["rank"]):
            yield f"the marks and the JSON differ on whether {own['engine']} is withdrawn: {line}"


def the_marks_rank_the_winner_first(scene):
    summary = scene.now.summary
    if not scene.setup.is_contest or scene.is_midway:
        return
    winner = summary["winner"]
    if scene.setup.goal == "swiss":
        winner = summary["swiss"][0]["engine"]
    elif scene.setup.goal == "knockout":
        winner = summary["knockout"]["winner"]
    first = [line for line in scene.now.marks if line["rank"] == "1"]
    names = [f"{line['entrant']}#{line['version']}".removesuffix("#1") for line in first]
    # In a Swiss or a knockout, a withdrawn entrant's earlier results stand.
    if winner in ranked(summary) and winner not in names:
        yield f"{winner} wins, and the marks rank {names} first"


def rate_matches_the_json(scene):
    summary, rated = scene.now.summary, scene.now.rated
    if not scene.now.games:
        return
    standings = {name: own for name, own in ranked(summary).items() if own["games"]}
    listed = {name for name, own in ranked(rated).items() if own["games"]}
    if listed != standings.keys():
        yield f"rate lists {sorted(listed)}, and the run {sorted(standings)}"
        return
    for pairing in summary["pairings"]:
        two = pairing["engines"]
        yield from differences(f"rate on {two}", lead_of(rated, *two), lead_of(summary, *two))
    yield from differences("rate", rated, {"games": summary["games"], "skipped": 0})
    yield from differences("rate", rated, {"measure": summary["measure"]})
    # An export cannot show an engine that has played no game.
    if len(standings) < len(ranked(summary)):
        return
    yield from differences("rate", rated, {"anchor": summary["anchor"]})
    if not scene.setup.is_tuning:
        expected = {key: summary[key] for key in ("winner", "cycles")}
        # An export does not say who has left a contest.
        if scene.setup.is_contest and rated["winner"] and standings[rated["winner"]]["retired"]:
            del expected["winner"]
        yield from differences("rate", rated, expected)
    for name, own in standings.items():
        expected = {key: own[key] for key in ("games", "score", "forfeits")} | rating_of(own)
        expected |= {} if scene.setup.is_head_to_head else {"points": own.get("points")}
        yield from differences(f"rate on {name}", ranked(rated)[name], expected)


def no_file_of_a_users_is_replaced(scene):
    for name, text in scene.now.users_files.items():
        if text != USERS_TEXT:
            yield f"a user's {name} was replaced"


CHECKS = (
    no_file_of_a_users_is_replaced,
    the_terminal_matches_the_json,
    the_marks_match_the_json,
    the_marks_rank_the_winner_first,
    rate_matches_the_json,
)
