"""Compares figures."""

from reference.ratings import KEYS as RATING_KEYS

# joust's interval is exact up to this many pairs, and a saddlepoint approximation beyond.
MOST_EXACT_PAIRS = 64


def differences(what, actual, expected, tolerance=None):
    """A sentence for each key of `expected` under which `actual` has something else."""
    for key, value in expected.items():
        found = actual[key]
        if isinstance(value, float) and isinstance(found, int | float):
            is_same = abs(found - value) <= (tolerance or {}).get(key, 1e-6 * max(1, abs(value)))
        else:
            is_same = found == value
        if not is_same:
            yield f"{what}: {key} is {found}, and should be {value}"


def interval_tolerance(pairs):
    """How far the approximation may be from the exact interval of so many pairs."""
    if pairs <= MOST_EXACT_PAIRS:
        return {"elo_low": 1e-3, "elo_high": 1e-3}
    return {"score_low": 5e-4, "score_high": 5e-4, "los": 3e-3, "elo_low": 3, "elo_high": 3}


def ranked(summary):
    """The standings without the entrants that were withdrawn, by name."""
    return {own["engine"]: own for own in summary["standings"] if not own["withdrawn"]}


def rating_of(standing):
    return {key: standing[key] for key in RATING_KEYS}


def negated(elo):
    return None if elo is None else -elo


def lead_of(summary, engine, opponent):
    """A pairing's Elo from this engine's side, and who is stronger, if the two have met."""
    for pairing in summary["pairings"]:
        lead = {"stronger": pairing["stronger"], **rating_of(pairing)}
        if pairing["engines"] == [engine, opponent]:
            return lead
        if pairing["engines"] == [opponent, engine]:
            mirrored = (lead["elo"], lead["elo_high"], lead["elo_low"])
            return lead | dict(zip(RATING_KEYS, map(negated, mirrored), strict=True))
    return None
