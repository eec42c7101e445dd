"""Checks of the games themselves."""

import itertools
import math
from collections import Counter

from reference.samples import FORFEITS, by_pairing, forfeiters, pairs_of
from reference.seats import withdrawn_from

from ..files import OPENINGS, book
from ..story import TESTS
from .compare import differences, ranked
from .seats import bids_of

# These keys of an exported game describe its run as it is now.
LABELS = ("order", "anchor", "verdict_rule", "withdrawn")
# These figures depend on the machine.
TIMINGS = ("seconds_per_move", "overruns")


def numbered(games):
    return {
        f"game {game['pair']}.{game['game']}": {key: game[key] for key in game if key not in LABELS}
        for game in games
    }


def missing_or_changed(expected, actual):
    actual = numbered(actual)
    for name, game in numbered(expected).items():
        if name not in actual:
            yield f"{name} is missing"
        elif game != actual[name]:
            keys = sorted(game.keys() | actual[name].keys())
            old, new = ({key: own.get(key) for key in keys} for own in (game, actual[name]))
            yield from differences(name, new, old)


def no_stored_game_is_lost_or_changes(scene):
    if scene.before:
        yield from missing_or_changed(scene.before.stored, scene.now.stored)


def mishaps_change_no_game(scene):
    if scene.is_midway:
        # An entrant whose games count now may yet be withdrawn.
        gone = ranked(scene.now.summary).keys() - ranked(scene.calm.summary).keys()
        lasting = [game for game in scene.now.games if not gone.intersection(game["players"])]
        yield from missing_or_changed(lasting, scene.calm.games)
        return
    yield from missing_or_changed(scene.calm.games, scene.now.games)
    if len(scene.now.games) > len(scene.calm.games):
        yield f"there are {len(scene.now.games)} games, and {len(scene.calm.games)} without mishaps"


def mishaps_change_no_result(scene):
    def result(summary):
        standings = [
            {key: own[key] for key in own if key not in TIMINGS} for own in summary["standings"]
        ]
        notes = [note for note in summary["notes"] if not note.startswith("The worker ")]
        return {**summary, "standings": standings, "workers": None, "notes": notes}

    if not scene.is_midway:
        yield from differences("the JSON", result(scene.now.summary), result(scene.calm.summary))


def a_grown_run_has_the_games_of_a_fresh_one(scene):
    def plays(games):
        keys = ("players", "seed", "start", "opening", "moves", "score", "termination")
        among_both = (game for game in games if both.issuperset(game["players"]))
        return {str([game[key] for key in keys]) for game in among_both}

    # With more seats, who sits at a table depends on who was there to be chosen.
    if scene.fresh and (scene.setup.is_head_to_head or len(scene.cast) == 2):
        # Who is withdrawn depends on the order of the games.
        both = ranked(scene.now.summary).keys() & ranked(scene.fresh.summary).keys()
        for game in sorted(plays(scene.fresh.games) - plays(scene.now.games)):
            yield f"only the fresh run has {game}"


def the_schedule_is_played_out(scene):
    if scene.is_midway:
        return
    if not scene.now.summary["complete"]:
        yield "the run is not complete"
    setup = scene.setup
    pairs = pairs_of(scene.now.stored)
    if [pair.number for pair in pairs] != list(range(len(pairs))):
        yield "the pairs' numbers have a gap"
    for pair in pairs if setup.is_head_to_head else ():
        sides = {tuple(game["players"]) for game in pair.games}
        if not len(pair.games) == len(sides) == (2 if setup.seats == "swap" else 1):
            yield f"pair {pair.number} has the games {sides}"
    if setup.goal in (*TESTS, "league") and len(pairs) > (setup.pairs or math.inf):
        yield f"{len(pairs)} pairs were played, where {setup.pairs} is the most"
    first, *others = names = [engine.name for engine in setup.starters]
    due = {
        "round-robin": itertools.combinations(names, 2),
        "gauntlet": itertools.product([first], others),
    }
    pairings = by_pairing(pairs)
    playing = [name for name, own in ranked(scene.now.summary).items() if not own["retired"]]
    versions = {name.partition("#")[0]: name for name in playing}
    for two in due.get(setup.goal, ()) if setup.is_head_to_head else ():
        played = len(pairings.get(frozenset(versions.get(name) for name in two), ()))
        if played != setup.pairs and versions.keys() >= set(two):
            yield f"{' and '.join(two)} played {played} pairs of {setup.pairs}"


def engine_behind(scene, name):
    """The engine that played under a name. A tuner makes up names for the first one."""
    return scene.cast.get(name, scene.setup.engines[0] if scene.setup.is_tuning else None)


def is_plain(setup):
    """Whether joust sees the moves of two opposed seats, so that a forfeit ends their game."""
    return setup.is_head_to_head and not setup.has_referee


def games_are_played_by_the_engines_named(scene):
    for game in scene.now.games:
        where = f"game {game['pair']}.{game['game']}"
        for side, name in enumerate(game["players"]):
            engine = engine_behind(scene, name)
            if engine is None:
                yield f"{where}: no engine is named {name}"
            elif name in forfeiters(game) and not engine.fault:
                yield f"{where}: {name} is sound, and forfeited: {game['reason']}"
            elif name in forfeiters(game) | withdrawn_from(game) and not is_plain(scene.setup):
                continue
            elif scene.setup.has_rules_program and not engine.is_builtin:
                options = game["options"][side] if "options" in game else {}
                skill = options.get("skill", engine.strength)
                for bid in (
                    bids_of(game, scene.setup)[side : side + 1]
                    if side >= len(game["opening"])
                    else ()
                ):
                    if int(bid[0]) != int(float(skill) + 0.5):
                        yield f"{where}: {name} has the skill {skill}, and bid {bid}"


def retries_and_nodes_are_those_that_the_bids_show(scene):
    setup = scene.setup
    for name, standing in ranked(scene.now.summary).items():
        engine = engine_behind(scene, name)
        if engine is None or engine.is_builtin or not setup.has_retries:
            yield from differences(name, standing, {"retries": 0, "illegal_retries": 0})
        elif not engine.fault:
            digits = Counter(
                bid[1]
                for game in scene.now.games
                for player, bid in zip(
                    game["players"][len(game["opening"]) :], game["moves"], strict=False
                )
                if player == name
            )
            due = {
                "retries": 0 if setup.is_contest else digits["0"],
                "illegal_retries": digits["1"],
                "nodes": digits.total() + digits["1"] or None,
            }
            yield from differences(name, standing, due)


def results_follow_from_the_moves(scene):
    for game in scene.now.games if scene.setup.has_rules_program and is_plain(scene.setup) else ():
        moves = game["opening"] + game["moves"]
        if game["termination"] in FORFEITS:
            # Whoever was to move has lost.
            expected = {"score": len(moves), "margin": None}
        elif game["termination"] != "normal":
            expected = {"termination": "normal"}
        else:
            first, second = (sum(map(int, bid)) for bid in moves)
            luck = 0 if scene.setup.game == "bids" else game["seed"] % 3 - 1
            margin = first - second + luck + int((game["start"] or "0").split()[0])
            expected = {"score": 1 if margin > 0 else 0 if margin < 0 else 0.5, "margin": margin}
        yield from differences(f"game {game['pair']}.{game['game']}", game, expected)


def a_rerun_gives_the_stored_games_and_stores_nothing(scene):
    rerun = scene.now.rerun
    if rerun is None:
        return
    keys = ("players", "start", "opening", "moves", "score", "termination")
    stored = [game for game in scene.now.games if game["pair"] == rerun["pair"]]
    if len(rerun["games"]) != len(stored):
        yield f"the rerun has {len(rerun['games'])} games, and the pair {len(stored)}"
    for again, game in zip(rerun["games"], stored, strict=False):
        expected = {key: game[key] for key in keys} | {"same": True}
        yield from differences(f"the rerun of game {game['pair']}.{game['game']}", again, expected)
    for name in scene.now.changed_by_rerun:
        yield f"the rerun changed {name}"


def starts_are_book_lines_and_random_moves(scene):
    setup = scene.setup
    lines = book(setup) if setup.book in OPENINGS else [""]
    random_lines = {}
    for pair in pairs_of(scene.now.games):
        first, *others = ((game["start"], game["opening"]) for game in pair.games)
        if any(other != first for other in others):
            yield f"the games of pair {pair.number} begin differently"
        start, moves = first
        from_book = len(moves) - setup.random_moves
        line = (start or "") + "".join(moves[:from_book])
        if from_book < 0 or line not in lines:
            yield f"pair {pair.number} begins with {start} and {moves}"
        is_empty = any(game["termination"] == "normal" and not game["moves"] for game in pair.games)
        if is_empty and not setup.has_referee:
            yield f"pair {pair.number} was over before the engines moved"
        random_lines.setdefault(frozenset(pair.games[0]["players"]), []).append(moves[from_book:])
    for names, drawn in random_lines.items() if setup.random_moves else ():
        if len(drawn) >= 12 and all(moves == drawn[0] for moves in drawn):
            yield f"{' and '.join(sorted(names))} always got the random moves {drawn[0]}"


CHECKS = (
    a_rerun_gives_the_stored_games_and_stores_nothing,
    no_stored_game_is_lost_or_changes,
    mishaps_change_no_game,
    mishaps_change_no_result,
    a_grown_run_has_the_games_of_a_fresh_one,
    the_schedule_is_played_out,
    games_are_played_by_the_engines_named,
    retries_and_nodes_are_those_that_the_bids_show,
    results_follow_from_the_moves,
    starts_are_book_lines_and_random_moves,
)
