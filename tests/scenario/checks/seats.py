"""Checks of the games of a referee, and of those with other than two opposed seats."""

import itertools
import re
from collections import Counter

from reference.samples import forfeiters, pairs_of
from reference.seats import compared, withdrawn_from

from .compare import differences, ranked


def bids_of(game, setup):
    """Each seat's bid, as far as the game got. A referee gives -1 for a player that failed."""
    if setup.has_referee and setup.is_head_to_head and forfeiters(game):
        # The reason of such a game is the forfeit alone.
        return []
    if setup.has_referee:
        return re.search(r"bids((?: -?\d+)+)", game["reason"])[1].split()
    return game["opening"] + game["moves"]


def points_due(game, setup):
    seats, payoffs = setup.table
    bids = bids_of(game, setup)
    if len(bids) < seats:
        return None
    worths = [0 if bid == "-1" else sum(map(int, bid)) for bid in bids]
    worths[0] += 0 if setup.game == "bids" else game["seed"] % 3 - 1
    worths[0] += int((game["start"] or "0").split()[0])
    if payoffs == "shared":
        return [sum(worths)] * seats
    return worths if payoffs == "own" else [seats * worth - sum(worths) for worth in worths]


def seats_get_their_points_and_forfeits_come_last(scene):
    setup = scene.setup
    for game in scene.now.games if setup.has_referee or not setup.is_head_to_head else ():
        where = f"game {game['pair']}.{game['game']}"
        players = game["players"]
        out = forfeiters(game) | withdrawn_from(game)
        due = points_due(game, setup)
        if due is None and (not out or len(set(players) - out) > 1):
            yield f"{where} ended early, with {set(players) - out} still in it"
        if withdrawn_from(game) or (setup.is_head_to_head and out):
            # An entrant that is withdrawn now may have played this game.
            continue
        merits = [
            (own not in out, due[seat] if due and own not in out else 0)
            for seat, own in enumerate(players)
        ]
        scores = [
            (sum(compared(own, other) for other in merits) - 0.5) / (len(merits) - 1)
            if len(merits) > 1
            else 0.5
            for own in merits
        ]
        expected = {"points": [merit if is_in and due else None for is_in, merit in merits]}
        expected |= {"score": scores[0]} if setup.is_head_to_head else {"scores": scores}
        yield from differences(where, game, expected)


def every_engine_has_every_seat_equally_often(scene):
    seats, _ = scene.setup.table
    for job in () if scene.setup.is_head_to_head else pairs_of(scene.now.games):
        times = Counter(taken for game in job.games for taken in enumerate(game["players"]))
        for engine in job.entrants:
            if len({times[seat, engine] for seat in range(seats)}) > 1:
                yield f"in pair {job.number}, {engine} has the seats unequally often"
        if len({game["seed"] for game in job.games}) > 1:
            yield f"the games of pair {job.number} have different seeds"


def all_that_are_due_have_met(scene):
    setup = scene.setup
    if setup.is_head_to_head or scene.is_midway or setup.goal not in ("round-robin", "gauntlet"):
        return
    names = [engine.name for engine in setup.starters]
    field = setup.against or names[1:]
    due = itertools.combinations(names, 2)
    if setup.goal == "gauntlet":
        due = itertools.product(set(names).difference(field), field)
    jobs = pairs_of(scene.now.games)
    for two in (two for two in due if ranked(scene.now.summary).keys() >= set(two)):
        shared = sum(set(two) <= set(job.engines) for job in jobs)
        # Where not all fit at one table, they meet only about so often.
        is_exact = len(scene.cast) <= setup.table[0] or setup.table[1] != "opposed"
        is_over = shared > setup.pairs and is_exact and len(scene.steps) == 1
        if is_over or shared < (setup.pairs if is_exact else setup.pairs - 2):
            yield f"{' and '.join(two)} shared {shared} pairs of {setup.pairs}"


CHECKS = (
    seats_get_their_points_and_forfeits_come_last,
    every_engine_has_every_seat_equally_often,
    all_that_are_due_have_met,
)
